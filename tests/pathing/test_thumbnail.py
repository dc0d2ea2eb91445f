import base64

import numpy as np
import pytest

from pathing import Grid, Scene, SceneObject, find_path
from pathing.view.drawing import palette
from tests.support.levels import box
from tests.support.pictures import middle_of, near, pixels_of
from tests.support.towers import random_tower


def picture_of(value):
    return pixels_of(base64.b64decode(value._repr_mimebundle_()["image/png"]))


def test_a_grid_is_seen_from_above_with_z_up_the_picture():
    walkable = np.random.default_rng(0).random((12, 6)) > 0.4
    pixels = picture_of(Grid.from_array(walkable))
    assert pixels.shape == (180, 360, 3)
    assert np.array_equal(near(pixels[15::30, 15::30], palette.WALKABLE)[::-1].T, walkable)


def test_a_route_has_its_line_its_ends_and_its_summary():
    route = find_path(Grid.from_array(np.ones((12, 6), bool)), (1, 1), (10, 1))
    pixels = picture_of(route)
    spots = [middle_of(pixels, color) for color in (palette.PLAYER, palette.ROUTES[0], palette.TARGET)]
    assert np.ravel(spots) == pytest.approx([45, 135, 180, 135, 315, 135], abs=2)
    assert "found: 9.00 m" in route._repr_mimebundle_()["text/html"]


def test_a_scene_shows_its_objects_under_a_roof_and_its_tiles_in_place():
    roof = box("Roof", [0, 4, 0], [12, 1, 12], "Default")
    tiles = SceneObject("Map", layer="UnWalk", tiles=["#.", ".."], position=[-4, 0, -4], color="black")
    level = Scene([box("Crate", [3, 0, 2], [2, 1, 2], color="magenta"), roof, tiles], settings={"size": [12, 12]})
    pixels = picture_of(level)
    assert middle_of(pixels, "magenta") == pytest.approx((270, 120), abs=2)
    assert middle_of(pixels, "black") == pytest.approx((75, 255), abs=2)


def test_a_summary_stays_text():
    html = Scene([box("Crate", [0, 0, 0], [1, 1, 1], "<b>层")])._repr_mimebundle_()["text/html"]
    assert "&lt;b&gt;层" in html and "<b>" not in html


@pytest.mark.parametrize("ends", [((0, 0), (0, 0)), ((0, 0), (0, 2)), ((0, 0), (-5, 10**9))])
def test_any_route_has_a_picture(ends):
    assert near(picture_of(find_path(Grid.from_array([[True, False, True]]), *ends)), palette.SLAB).any()


def test_an_empty_scene_has_a_picture():
    assert picture_of(Scene()).shape == (360, 360, 3)


def test_a_grid_with_storeys_says_that_it_shows_the_face():
    assert "shows the face" in random_tower(0)._repr_mimebundle_()["text/html"]
    assert "shows the face" not in Grid.from_array([[True]])._repr_mimebundle_()["text/html"]
