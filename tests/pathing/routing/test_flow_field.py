"""Flow fields against scipy's Dijkstra from each goal."""

import pickle

import numpy as np
import pytest

from pathing import Grid, build_grid, find_path, flow_field, load_scene
from tests.support.grids import assert_walks, drawn, least_costs, random_grid


@pytest.mark.parametrize("seed", range(24))
def test_following_the_arrows_costs_the_least(seed):
    grid = random_grid(seed, most=14, costs=seed & 1, heights=seed & 2, barred=seed & 4)
    rules = [{}, {"moves": 4}, {"cut_corners": True}][seed % 3]
    goals = grid.sample(1 + seed % 4, seed=seed)
    field = flow_field(grid, goals, **rules)
    assert field.cost == pytest.approx(np.min([least_costs(grid, goal, **rules) for goal in goals], axis=0))
    unreachable = np.isinf(field.cost)
    assert not field.direction[unreachable].any()
    assert ((field.nearest == -1) == unreachable).all()
    for cell in map(tuple, grid.sample(12, seed=seed + 1).tolist()):
        route = field.route(cell)
        assert route.cost == pytest.approx(field.cost[cell])
        if route:
            assert_walks(grid, route, cell, goals[field.nearest[cell]], **rules)
            assert (route.cells[:-1] + field.direction[tuple(route.cells[:-1].T)] == route.cells[1:]).all()


def test_goals_may_be_names_positions_or_cells_and_costs_are_metres():
    level = load_scene("tutorial")
    grid = build_grid(level, node_radius=0.25)
    cost = find_path(grid, "player", "target").cost
    for goals in ("target", level.target, [level.target], grid.cell_at(level.target), ["target", "target"]):
        assert flow_field(grid, goals).cost[grid.cell_at(level.player)] == pytest.approx(cost)


def test_a_route_says_why_there_is_none():
    grid, start, goal = drawn("S..#.. ...#.G ...#..")
    field = flow_field(grid, goal)
    statuses = [field.route(cell).status for cell in (start, (3, 1), (-1, 1), (2**70, 0), goal)]
    assert statuses == ["no_route", "start_blocked", "start_outside", "start_outside", "found"]


def test_a_goal_that_cannot_be_stood_on_is_named_or_snapped():
    grid = Grid.from_array([[True, True, False]])
    with pytest.raises(ValueError, match=r"blocked cell \(0, 2\).*snap=True"):
        flow_field(grid, [(0, 0), (0, 2)])
    with pytest.raises(ValueError, match=r"\(0, -1\) is outside"):
        flow_field(grid, (0, -1))
    with pytest.raises(ValueError, match="at least one goal"):
        flow_field(grid, [])
    assert flow_field(grid, [(0, 2), (0, -1)], snap=True).goals.tolist() == [[0, 1], [0, 0]]


def test_every_cell_may_be_a_goal():
    grid = Grid.from_array(np.ones((190, 190), bool))
    assert not flow_field(grid, np.argwhere(grid.walkable)).cost.any()


def test_a_field_outlives_later_searches_and_pickling():
    grid, start, goal = drawn("S.#.. ..#.. ....G")
    field = flow_field(grid, goal)
    find_path(grid, goal, start)
    for kept in (field, pickle.loads(pickle.dumps(field))):
        assert [kept.route(start).length, kept.cost[start]] == pytest.approx([5.4142] * 2, abs=1e-4)
        assert not kept.cost.flags.writeable
