"""A scene's links as rows between cells."""

import numpy as np
import pytest

from pathing import Grid, Scene, SceneError, SceneObject, build_grid, find_path
from pathing.scan.fitting import fitted
from pathing.scan.written_links import written_links
from tests.support.towers import random_tower

# One row of five cells along X, of which the middle one is blocked.
CELLS = Grid.from_array([[True], [True], [False], [True], [True]])._inner.cells


def link(start, goal, **keys):
    return {"from": start, "to": goal, **keys}


def test_each_way_has_a_row():
    both = link([0.1, 1, 0], [4.9, 0, 0], name="Lift", both_ways=True)
    links, warnings = written_links(Scene(links=[both, link([3, 0, 0], [1, 0, 0], cost=0.5, seconds=0)]), CELLS)
    assert (links.tails.tolist(), links.heads.tolist()) == ([0, 4, 3], [4, 0, 1])
    assert links.cost.tolist() == [4, 4, 0.5]
    assert np.array_equal(links.seconds, [np.nan, np.nan, 0], equal_nan=True)
    assert links.name.tolist() == ["Lift", "Lift", None]
    assert warnings == []


@pytest.mark.parametrize(
    ("goal", "rows", "words"),
    [
        ([7, 0, 0], 0, "link 1 is left out: its 'to' end, at (7, 0, 0), is outside the grid"),
        ([0.9, 0, 0], 0, "are in one cell; move them apart"),
        ([0, 3, 0], 0, "are in one cell; put each end on the ground, and for floors over floors"),
        ([2, 0, 0], 1, "link 1 cannot be taken: its 'to' end, at (2, 0, 0), is on a blocked cell"),
        ([4, 3, 0], 1, "its 'to' end, at (4, 3, 0), is 3 m above its cell"),
        ([4, -3, 0], 1, "is 3 m under its cell"),
    ],
)
def test_a_link_that_will_not_work_as_written_warns(goal, rows, words):
    links, (warning,) = written_links(Scene(links=[link([0, 0, 0], goal)]), CELLS)
    assert len(links.tails) == rows
    assert words in warning


def test_an_inactive_end_switches_its_link_off():
    objects = [SceneObject("Room", active=False), SceneObject("Pad", parent="Room", position=[4, 0, 0])]
    level = Scene(objects, links=[link([0, 0, 0], "Pad")])
    links, warnings = written_links(level, CELLS)
    assert (len(links.tails), warnings) == (0, [])
    assert written_links(level.update("Room", active=True), CELLS)[0].heads.tolist() == [4]


@pytest.mark.parametrize("seed", range(5))
def test_height_picks_the_storey(seed):
    cells = random_tower(seed)._inner.cells
    pair = np.flatnonzero(cells.walkable)[[0, -1]]
    start, goal = cells.centers(pair)
    chest = np.array([0, 1, 0])
    links, warnings = written_links(Scene(links=[link(start + chest, goal + chest)]), cells)
    assert [*links.tails, *links.heads] == pair.tolist()
    assert links.cost[0] == pytest.approx(np.linalg.norm(goal - start))
    assert warnings == []


def test_a_fitted_grid_covers_the_ends():
    level = Scene([SceneObject("Pad", position=[-10, 0, 0])], links=[link("Pad", [30, 0, 6])])
    assert fitted(level, level.settings).size == (44, 10)


@pytest.mark.parametrize("size", [None, [4, 4]])
def test_a_scan_refuses_a_missing_object(size):
    with pytest.raises(SceneError, match=r"^link 'Lift': no object is named 'Pad'"):
        build_grid(Scene(links=[link([0, 0, 0], "Pad", name="Lift")]), size=size)


def slab(position, size, layer="Ground"):
    return SceneObject(shape="box", layer=layer, position=position, size=size)


def test_an_end_is_not_moved_through_a_thin_wall():
    objects = [slab([0, -0.1, 0], [12, 0.2, 4]), slab([0.3, 1, 0], [0.1, 2, 4], "UnWalk")]
    grid = build_grid(Scene(objects, links=[link([-4.5, 0, 0.5], [0.05, 0, 0.5])]), ground="Ground", agent_radius=0.1)
    assert grid._inner.cells.center(grid._inner.cells.links.heads[0]) == (-0.5, 0, 0.5)
    assert not find_path(grid, (-4.5, 0, 0.5), (3.5, 0, 0.5))


def test_an_end_in_a_pen_smaller_than_a_cell_is_named():
    pen = [slab([x, 1, 0.1], [0.02, 2, 0.2], "UnWalk") for x in (0, 0.2)]
    pen += [slab([0.1, 1, z], [0.2, 2, 0.02], "UnWalk") for z in (0, 0.2)]
    level = Scene([slab([0, -0.1, 0], [12, 0.2, 4]), *pen], links=[link([-4.5, 0, 0.5], [0.1, 0, 0.1])])
    (warning,) = build_grid(level, ground="Ground", agent_radius=0.1).warnings
    assert "is left out: its 'to' end, at (0.1, 0, 0.1), is cut off" in warning


@pytest.mark.parametrize("edge", [0.1, 0.2, 0.3, 0.4])
def test_a_ladder_s_top_at_the_brink_is_on_the_deck(edge):
    objects = [slab([0, -0.1, 0], [16, 0.2, 6]), slab([4 + edge, 2.9, 0], [8, 0.2, 6])]
    level = Scene(objects, links=[link([-0.5, 0, 0], [edge + 0.05, 3, 0])])
    assert find_path(build_grid(level, ground="Ground", stacked=True, node_radius=0.25), (-5, 0, 0), (6, 3, 0))
