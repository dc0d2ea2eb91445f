"""Picking, hovering and dragging among storeys."""

import numpy as np
import pytest

from pathing import Scene, build_grid, find_path, load_scene
from pathing.view.editor import commands
from pathing.view.editor.controls import widgets_for
from pathing.view.editor.picking import Ray
from pathing.view.editor.state import Editor
from tests.support.editing import Hands
from tests.support.levels import box


def house(*others, player=(-4.5, 0, -3.5), **keys):
    """An upper floor at y = 3 over the half of the ground where z > 0."""
    floors = [box("Ground", [0, -0.1, 0], [12, 0.2, 12], "Ground"), box("Upper", [0, 2.9, 3], [12, 0.2, 6], "Ground")]
    settings = {"ground": "Ground", "stacked": True, "size": [12, 12], "agent_height": 1.8, "agent_radius": 0.3}
    return Scene([*floors, *others], player=player, target=[4.5, 3, 4.5], settings=settings, **keys)


def hovered_at(hands):
    return hands.editor.grid._inner.cells.center(hands.editor.hovered)


def test_the_pointer_is_over_the_floor_that_the_cut_leaves_in_view():
    hands = Hands(house())
    hands.hover(0.5, 2.5)
    assert hovered_at(hands) == pytest.approx((0.5, 3, 2.5))
    hands.do("storey down", "storey down")
    assert hands.editor.hovered is None and "cut at y = 1.4 m" in hands.drawing.caption
    hands.hover(0.5, 2.5)
    hands.do("target")
    assert hands.level.target == pytest.approx((0.5, 0, 2.5))


def test_a_slanting_ray_passes_under_a_floor():
    hands = Hands(house())
    hands.pointer.hover(Ray(np.array([0.5, 5, -8.5]), np.array([0, -1, 2]) / 5**0.5))
    assert hovered_at(hands) == pytest.approx((0.5, 0, 1.5))


def test_a_cut_wall_is_picked_and_what_is_cut_away_is_not():
    wall, crate = box("Wall", [2, 1.4, 2], [1, 2.8, 1]), box("Crate", [-2, 3.5, 2], [1, 1, 1])
    hands = Hands(house(wall, crate), below=1.4)
    hands.click(2, 2)
    assert hands.editor.selected == "Wall" and hovered_at(hands)[1] == 0
    hands.click(-2, 2)
    assert hands.editor.selected == "Ground"


def test_an_end_stays_upstairs_and_is_carried_between_floors():
    hands = Hands(house())
    hands.drag((4.5, 4.5), (1.5, 2.5))
    assert hands.level.target == pytest.approx((1.5, 3, 2.5))
    hands.drag((1.5, 2.5), (1.5, -2.5))
    assert hands.level.target == pytest.approx((1.5, 0, -2.5)) and hands.editor.routes[0]
    hands.drag((-4.5, -3.5), (-4.5, 3.5))
    assert hands.level.player == pytest.approx((-4.5, 3, 3.5))


def test_an_end_that_is_under_a_floor_or_above_the_cut_keeps_its_storey():
    hands = Hands(house(player=(-4.5, 0, 3.5)), below=np.inf)
    hands.drag((-4.5, 3.5), (-1.5, 2.5))
    assert hands.level.player == pytest.approx((-1.5, 0, 2.5))
    hands.editor.cut(1.4)
    hands.drag((4.5, 4.5), (2.5, 2.5))
    assert hands.level.target == pytest.approx((2.5, 3, 2.5))


@pytest.mark.parametrize("layer", ["UnWalk", "Ground"])
def test_an_object_is_carried_between_floors_but_not_onto_itself(layer):
    hands = Hands(house(box("Crate", [0, 3.5, 3], [4, 1, 4], layer)))
    hands.click(0, 3) if layer == "Ground" else None  # Ground moves only once it is selected.
    hands.drag((0, 3), (1, 3))
    assert hands.level["Crate"].position == pytest.approx((1, 3.5, 3))
    hands.drag((1, 3), (1, -3))
    assert hands.level["Crate"].position == pytest.approx((1, 0.5, -3))


def test_the_hovered_cell_is_forgotten_when_cells_are_renumbered():
    hands = Hands(house(), below=1.4)
    hands.hover(0.5, 2.5)
    hands.do("box")
    assert hands.editor.hovered is not None
    hands.editor.edit(hands.level.remove("Upper"))
    assert hands.editor.hovered is None and "hover" not in hands.drawing.parts


def test_the_fixed_ends_of_other_routes_keep_their_storey():
    grid = build_grid(house())
    routes = [find_path(grid, (-4.5, y, 2.5), (4.5, y, 2.5)) for y in (3, 0)]
    for order in (routes, routes[::-1]):
        editor = Editor(grid, order)
        editor.edit(editor.level.add(box("Crate", [0, 0.5, -4], [1, 1, 1])))
        assert [route.points.tolist() for route in editor.routes] == [route.points.tolist() for route in order]


def test_deleting_an_object_that_a_link_names_is_told_in_the_window():
    hands = Hands(house(box("Pad", [0.5, 3, 2.5], [1, 0.1, 1], "Default"), links=[{"from": "player", "to": "Pad"}]))
    hands.editor.selected = "Pad"
    hands.do("delete")
    assert "Pad" not in hands.level and "Pad" in hands.editor.notice.text and hands.editor.routes[0].links


def test_every_algorithm_on_offer_can_be_chosen():
    hands = Hands(load_scene("tower"))
    for choice in commands.choices(hands.editor, "algorithm"):
        hands.editor.notice = None
        hands.do(f"algorithm={choice.label}")
        assert (hands.editor.query.algorithm == choice.label) == choice.enabled
        assert choice.enabled or hands.editor.notice.is_error
        assert "routes" in hands.drawing.parts


@pytest.mark.filterwarnings("error")
def test_a_search_of_the_face_alone_is_on_offer_and_says_so():
    floors = [box("Ground", [0, -0.1, 0], [12, 0.2, 12], "Default"), box("Upper", [0, 2.9, 3], [6, 0.2, 3], "Default")]
    settings = {"floor": "auto", "unwalkable": "Default"}
    hands = Hands(Scene(floors, player=[-4, 0, -4], target=[4, 0, 4], settings=settings))
    assert "notice" not in widgets_for(hands.editor, (1280, 800), 1)
    for algorithm in ("bstar", "jps"):
        hands.do(f"algorithm={algorithm}")
        hands.drag((4.5, 4.5), (4.5, 4.9))
        assert hands.editor.routes[0].algorithm == algorithm and "cannot honour storeys" in hands.editor.search_warning
        assert "notice" in widgets_for(hands.editor, (1280, 800), 1) and "routes" in hands.drawing.parts
