"""Prepared searches against scipy's Dijkstra, and the table of landmarks against the rule that makes them exact."""

import numpy as np
import pytest

from pathing import Grid, find_path, find_paths
from pathing.cells.steps import STRAIGHT
from pathing.routing.ends import place_of
from pathing.search.landmarks import building
from pathing.search.landmarks.flooding import costs_in_grains
from tests.support.grids import random_grid
from tests.support.towers import all_costs, assert_moves, moves_of, random_tower, with_links

pytestmark = pytest.mark.slow  # The search is compiled anew for each kind of grid.


def random_level(seed):
    """A tower, or a flat grid with costs of any spread; with no links, one-way links, or links both ways."""
    rng = np.random.default_rng(seed)
    if seed % 2:
        grid = random_tower(seed, most=7, costs=True)
    else:
        free = random_grid(seed, most=14).walkable
        spread = rng.choice([1, 3, 7])
        grid = Grid.from_array(free, cost=10.0 ** rng.uniform(-spread / 2, spread, free.shape).round(seed % 4))
    pairs = rng.integers(0, len(grid._inner.cells), (8, 2)).tolist()
    links = [(*pair, rng.choice([1e-9, 0.1, 1, 5, 1e6])) for pair in pairs]
    back = [(head, tail, cost) for tail, head, cost in links]
    return with_links(grid, *[[], links, links + back][seed % 3])


def test_prepared_routes_are_the_cheapest():
    for seed in range(120):
        grid = random_level(seed).prepare()
        least, moves = all_costs(grid), moves_of(grid)
        cells = np.flatnonzero(grid._inner.cells.walkable)
        for start, goal in np.random.default_rng(seed).choice(cells, (12, 2)).tolist():
            route = find_path(grid, place_of(grid, start), place_of(grid, goal))
            assert route.cost == pytest.approx(least[start, goal], rel=1e-10), seed
            if route:
                assert route.optimal
                assert_moves(route, moves)


def test_no_column_falls_by_more_than_a_move_costs():
    kinds = set()
    for seed in range(120):
        grid = random_level(seed).prepare()
        graph = grid._inner.graph().simplest
        table, grain, _, symmetric = graph.landmarks
        moves = moves_of(grid)
        tails, heads = np.array(list(moves), int).reshape(-1, 2).T
        falls = (table[tails].astype(int) - table[heads]) * (grain * graph.common_cost / STRAIGHT)
        assert (np.array(list(moves.values())) * (1 + 1e-11) >= (np.abs(falls) if symmetric else falls).T).all(), seed
        kinds.add(symmetric)
    assert kinds == {False, True}


def comb(side=96):
    """Walls that the usual heuristic cannot see, and a full one that parts two islands."""
    free = np.ones((side, side), bool)
    free[4::8, 6:] = free[8::8, :-6] = free[side // 2] = False
    return Grid.from_array(free, cost=np.random.default_rng(0).uniform(1, 5, free.shape))


@pytest.mark.parametrize("links", [[], [((2, 2), (90, 90), 3.0), ((30, 30), (10, 10), 1.0)]])
def test_landmarks_save_work_on_every_island(links):
    plain, prepared = with_links(comb(), *links), with_links(comb(), *links).prepare()
    for start, goal in [((1, 50), (45, 50)), ((93, 9), (50, 50))]:
        before, after = find_path(plain, start, goal), find_path(prepared, start, goal, trace=True)
        assert after.cost == pytest.approx(before.cost, rel=1e-10)
        assert after.trace.closed.sum() == after.expanded < before.expanded / 2


def test_a_search_that_is_asked_for_by_name_is_not_changed():
    plain, prepared = comb(), comb().prepare()
    for options in ({"algorithm": "astar"}, {"heuristic": "octile"}, {"weight": 2}):
        assert len({find_path(grid, (1, 50), (45, 50), **options).expanded for grid in (plain, prepared)}) == 1


def test_a_batch_gets_the_same_routes():
    grid = comb().prepare()
    starts, goals = grid.sample(80, seed=0).reshape(2, 40, 2)
    singly = [find_path(grid, *ends).expanded for ends in zip(starts, goals, strict=True)]
    assert find_paths(grid, starts, goals).expanded.tolist() == singly


def test_a_flood_with_too_few_entries_gets_more():
    grid = with_links(Grid.from_array(np.ones((30, 30), bool)), *((0, cell, 1.0) for cell in range(900)))
    costs = costs_in_grains(grid._inner.graph(), np.array([0]), 1.0, towards=False)
    assert costs.tolist() == [0] + [STRAIGHT] * 899


def test_a_huge_grid_gets_fewer_columns(monkeypatch):
    monkeypatch.setattr(building, "_MOST_ENTRIES", 20 * 96 * 96)
    assert comb().prepare()._inner.graph().landmarks[0].shape == (96 * 96, 16)


def test_a_grid_with_no_walkable_cell_can_be_prepared():
    assert find_path(Grid.from_array(np.zeros((3, 3), bool)).prepare(), (0, 0), (1, 1)).status == "start_blocked"
