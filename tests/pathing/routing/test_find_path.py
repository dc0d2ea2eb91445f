"""Ends, snapping and partial routes, which all algorithms share."""

import numpy as np
import pytest

from pathing import Grid, build_grid, check, find_path, load_scene
from tests.support.grids import drawn, least_costs, random_grid
from tests.support.twins import box


@pytest.mark.parametrize("seed", range(20))
def test_snap_and_partial_pick_the_nearest_cell(seed):
    rng, grid = np.random.default_rng(seed), random_grid(seed, most=40, costs=seed % 2)
    start = grid.sample(1, seed=seed)[0]
    least = least_costs(grid, start)
    for goal in rng.integers(-30, 70, (6, 2)):
        away = np.hypot(*(np.indices(grid.shape) - goal[:, None, None]))
        snapped = find_path(grid, start, goal, snap=True)._inner.ends[1].column
        assert grid.walkable[snapped]
        assert away[snapped] == pytest.approx(away[grid.walkable].min())
        route, nearest = find_path(grid, start, goal, partial=True), away[np.isfinite(least)].min()
        assert route.status == ("partial" if nearest else "found")
        assert route.cost == pytest.approx(least[np.isclose(away, nearest)].min())


def test_a_position_snaps_from_where_it_is_within_its_cell():
    grid, _, _ = drawn(".#.")
    assert [find_path(grid, (x, 0, 0.5), (0, 0), snap=True)._inner.ends[0].column for x in (1.2, 1.8)] == [
        (0, 0),
        (2, 0),
    ]
    assert find_path(drawn("##")[0], (0, 0), (1, 0), snap=True).status == "start_blocked"


def test_ends_may_be_cells_positions_or_names():
    level = load_scene("tutorial")
    grid = build_grid(level)
    starts = [level.player, np.array(level.player), "player", (2, 2), [2, 2], np.array([2, 2], np.uint8)]
    assert len({find_path(grid, start, "Crate", snap=True).length for start in starts}) == 1


@pytest.mark.parametrize(
    ("start", "options", "cause"),
    [
        ((0.5, 1.0), {}, "a cell .two integers., a position"),
        ((0, float("nan"), 0), {}, "finite"),
        (None, {}, "the scene has no player"),
        ("Crate", {}, "no scene"),
        ((0, 0), {"algorithm": "a*"}, "algorithm must be one of 'auto'"),
        ((0, 0), {"moves": 6}, "moves must be 4 or 8"),
        ((0, 0), {"weight": -1}, "weight must be"),
        ((0, 0), {"algorithm": "jps", "moves": 4}, "jps cannot honour moves=4; auto, astar, dijkstra"),
    ],
)
def test_bad_queries_name_their_cause(start, options, cause):
    with pytest.raises(ValueError, match=cause):
        find_path(drawn("..")[0], start, (1, 0), **options)


def test_an_answer_never_depends_on_earlier_queries():
    used = Grid.from_array(np.kron(random_grid(10).walkable, np.ones((12, 12), bool)))
    for start, goal in used.sample(400, seed=0).reshape(-1, 2, 2):
        warm, cold = find_path(used, start, goal), find_path(Grid.from_array(used.walkable), start, goal)
        assert (warm.status, warm.cells.tolist()) == (cold.status, cold.cells.tolist())
    assert len(used._inner.graph().tables["jps"].jumps)


def test_a_name_means_where_the_mesh_is_when_its_place_is_baked_into_its_vertices(tmp_path):
    square = "v {0} 0 {1}; v {0} 0 {3}; v {2} 0 {3}; v {2} 0 {1}; f -4 -3 -2 -1"
    places = {"Floor": (-6, -4, 6, 4), "Chest": (4.4, 2.4, 4.6, 2.6), "Exit": (-4.6, 2.4, -4.4, 2.6)}
    lines = "; ".join(f"o {name}; {square.format(*corners)}" for name, corners in places.items())
    (tmp_path / "yard.obj").write_text(lines.replace("; ", "\n"))
    level = load_scene(tmp_path / "yard.obj")
    assert find_path(build_grid(level), "Chest", level["Exit"]).points[[0, -1], 0].tolist() == [-4.5, 4.5]
    fenced = level.add(box("Fence", [0, 1, 0], [1, 2, 9]))  # On UnWalk, which the file itself does not use.
    assert find_path(build_grid(fenced), "Chest", "Exit").status == "no_route"
    assert not check(fenced.replace(checks=[{"from": "Chest", "to": "Ex*"}]))
