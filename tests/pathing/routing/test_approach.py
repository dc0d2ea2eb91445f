import numpy as np
import pytest

from pathing.routing.approach import route_to_any
from pathing.routing.ends import place_of
from tests.support.grids import random_grid
from tests.support.towers import all_costs, assert_moves, moves_of, random_tower


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("rules", [{}, {"moves": 4}, {"cut_corners": True}])
def test_the_route_to_any_cell_is_the_cheapest_of_all(seed, rules):
    grid = random_tower(seed, costs=seed % 2) if seed % 3 else random_grid(seed, most=12, costs=seed % 2)
    costs, moves = all_costs(grid, **rules), moves_of(grid, **rules)
    free, rng = np.flatnonzero(grid._inner.cells.walkable), np.random.default_rng(seed)
    for start in rng.choice(free, 8):
        goals = np.unique(rng.choice(free, 3))
        route = route_to_any(grid, place_of(grid, start), goals, **rules)
        assert (route.cost if route else np.inf) == pytest.approx(costs[start, goals].min())
        if route:
            assert_moves(route, moves)
            assert route._inner.cells[0] == start
            assert route._inner.cells[-1] in goals
