"""B* against scipy's Dijkstra: it must find every route that there is, however long its own."""

import numpy as np
import pytest

from pathing import Grid, find_path
from tests.support.grids import assert_walks, drawn, least_costs, random_grid


@pytest.mark.parametrize("seed", range(60))
def test_it_finds_a_route_whenever_there_is_one(seed):
    grid, rules = random_grid(seed, heights=seed & 1, barred=seed & 2), {"moves": 4} if seed % 5 == 0 else {}
    start, *goals = grid.sample(17, seed=seed).tolist()
    least = least_costs(grid, start, **rules)
    for goal in goals:
        # With a limit, the search has to find out for itself that there is no route.
        route = find_path(grid, start, goal, algorithm="bstar", max_expanded=10**9, **rules)
        assert route.status == ("found" if np.isfinite(least[tuple(goal)]) else "no_route"), (start, goal)
        if route:
            assert_walks(grid, route, start, goal, **rules)
            assert len(np.unique(route.cells, axis=0)) == len(route.cells)


def test_in_the_open_it_touches_only_its_route():
    route = find_path(Grid.from_array(np.ones((200, 90), bool)), (3, 80), (190, 2), algorithm="bstar")
    assert route.expanded == len(route.cells) == 188


def test_the_branch_that_gets_round_first_wins():
    grid, start, goal = drawn("..... S.#.G ..#.. ..#.. ..#.. .....")
    cells = find_path(grid, start, goal, algorithm="bstar").cells.tolist()
    assert cells == [[0, 4], [1, 5], [2, 5], [3, 5], [4, 4]]


def test_it_gets_out_of_a_spiral_that_opens_away_from_the_goal():
    grid, start, goal = drawn("......... .#######. .#.....#. .#.###.#. .#.#S#.#. .#.#...#. .#.#####. .#......G")
    assert_walks(grid, find_path(grid, start, goal, algorithm="bstar"), start, goal)
