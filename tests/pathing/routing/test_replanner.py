"""D* Lite against a fresh search, after every batch of edits and moves."""

import pickle

import numpy as np
import pytest

from pathing import Grid, Replanner, Scene, SceneObject, build_grid, find_path, rescan
from pathing.cells.cells import ARRAYS
from pathing.grid import with_arrays
from pathing.search.scratch import Scratch
from tests.support.grids import assert_walks, drawn, random_grid


def edited(grid, rng):
    """A few cells blocked, freed, raised, repriced or fenced; now and then a whole array comes or goes."""
    cells = grid._inner.cells
    arrays = dict.fromkeys(ARRAYS) | {name: cells.face(array).copy() for name, array in cells.arrays.items()}
    values = {"walkable": [True, False], "height": [0.0, 0.3, 2], "cost": [0.2, 1, 1.3, 9], "barred": range(16)}
    for _ in range(rng.integers(0, 6)):
        name = rng.choice([name for name, array in arrays.items() if array is not None])
        (x, z), (wide, deep) = rng.integers(0, grid.shape), rng.integers(1, 4, 2)
        arrays[name][x : x + wide, z : z + deep] = rng.choice(values[name])
    if rng.random() < 0.1:
        arrays["cost"] = np.full(grid.shape, rng.choice([0.1, 1, 3])) if arrays["cost"] is None else None
    return with_arrays(grid, **arrays)


@pytest.mark.parametrize("seed", range(72))
def test_after_any_edits_and_moves_the_cost_is_a_fresh_search_s(seed):
    rng, grid = (
        np.random.default_rng(seed),
        random_grid(seed, most=16, costs=seed & 1, heights=seed & 2, barred=seed & 4),
    )
    rules = [{}, {"moves": 4}, {"cut_corners": True}][seed % 3]
    start, goal = grid.sample(2, seed=seed)
    planner = Replanner(grid, goal, **rules)
    for batch in range(20):
        route, fresh = planner.plan(start, grid=grid), find_path(grid, start, goal, algorithm="dijkstra", **rules)
        assert (route.status, route.cost) == (fresh.status, pytest.approx(fresh.cost, rel=1e-9)), batch
        if route and batch % 5 == 0:
            assert_walks(grid, route, start, goal, **rules)
        walks_on = len(route.cells) > 3 and rng.random() < 0.8
        start = route.cells[rng.integers(0, 3)] if walks_on else rng.integers(0, grid.shape)
        grid = edited(grid, rng)


def test_a_small_change_near_the_character_is_repaired_with_a_tenth_of_the_work():
    rng = np.random.default_rng(0)
    free = rng.random((512, 512)) > 0.2
    free[:8, :8] = free[-8:, -8:] = True
    planner = Replanner(Grid.from_array(free), (508, 508))
    route, repaired, afresh = planner.plan((3, 3)), 0, 0
    for _ in range(10):
        start, free[tuple(route.cells[8])] = route.cells[4], False
        grid = Grid.from_array(free)
        route, fresh = planner.plan(start, grid=grid), find_path(grid, start, (508, 508), algorithm="astar")
        assert route.cost == pytest.approx(fresh.cost)
        repaired, afresh = repaired + route.expanded, afresh + fresh.expanded
    assert 0 < repaired * 10 <= afresh


def test_being_shut_in_and_let_out_again_costs_no_flood():
    free = np.ones((200, 200), bool)
    free[5, :6] = free[:5, 5] = False
    shut, free[5, 2] = Grid.from_array(free), True
    opened = Grid.from_array(free)
    planner = Replanner(opened, (199, 20))
    before, during, after = (planner.plan((1, 1), grid=grid) for grid in (opened, shut, opened))
    assert (during.status, after.cost) == ("no_route", before.cost)
    assert during.expanded + after.expanded < free.size / 10


def test_walking_on_along_the_route_needs_next_to_no_search():
    grid, start, goal = drawn("S.#.... ..#.#.. ....#.G")
    planner = Replanner(grid, goal)
    first = planner.plan(start)
    assert [planner.plan(cell).expanded for cell in first.cells] == [0] * len(first.cells)


@pytest.mark.parametrize("dear", [1e6, 1e12, 1e30, 1e99])
def test_costs_far_apart_neither_hang_nor_mislead(dear):
    rng = np.random.default_rng(3)
    free, planner = np.ones((14, 11), bool), None
    cost = np.ones(free.shape)
    cost[10] = dear
    for _ in range(25):
        cost[rng.integers(0, 10), rng.integers(0, 11)] = rng.choice([1, dear])
        grid, start = Grid.from_array(free, cost=cost), rng.integers(0, free.shape)
        planner = planner or Replanner(grid, (13, 5))
        assert planner.plan(start, grid=grid).cost == pytest.approx(find_path(grid, start, (13, 5)).cost, rel=1e-9)


def test_a_named_goal_is_followed_as_it_moves_and_so_is_a_new_layout():
    level = Scene([SceneObject("Flag", position=[2.5, 0, 0.5])])
    grid = build_grid(level, size=[8, 4])
    planner = Replanner(grid, "Flag")
    assert planner.plan((0, 2)).length == 6
    assert planner.plan((0, 2), grid=rescan(grid, level.update("Flag", position=[0.5, 0, 0.5]))).length == 4
    assert planner.plan((0, 2)).length == 4
    assert planner.plan((0, 5), grid=build_grid(level, size=[8, 4], node_radius=0.25)).length == 6.5


def test_a_door_that_shuts_and_opens_all_day_does_not_fill_memory():
    grids = [drawn(f"S...#.... ....{door}.... ....#...G")[0] for door in ".#"]
    planner = Replanner(grids[0], (8, 0))
    planner._scratch = Scratch(rows=128)
    statuses = [planner.plan((turn % 4, turn % 3), grid=grids[turn % 2], trace=True).status for turn in range(200)]
    assert statuses == ["found", "no_route"] * 100
    assert planner._scratch.rows == 128


def test_a_pickled_planner_keeps_its_work():
    grid, start, goal = drawn("S.#.. ..#.. ....G")
    planner = Replanner(grid, goal)
    length = planner.plan(start).length
    again = pickle.loads(pickle.dumps(planner)).plan(start)
    assert (again.length, again.expanded) == (length, 0)


def test_bad_input_is_refused_and_loses_nothing():
    grid, start, goal = drawn("S.#.. ..#.. ....G")
    with pytest.raises(ValueError, match="moves must be 4 or 8"):
        Replanner(grid, goal, moves=6)
    planner = Replanner(grid, goal)
    with pytest.raises(TypeError, match="a Grid is needed"):
        planner.plan(start, grid=grid.walkable)
    assert planner.plan((2, 2)).status == "start_blocked"
    assert planner.plan((2, 2), snap=True)
