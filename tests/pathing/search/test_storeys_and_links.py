"""Every search on grids with storeys, links or both, held to scipy's Dijkstra over directed moves."""

import numpy as np
import pytest

from pathing import find_path, flow_field
from pathing.routing.ends import place_of
from tests.support.grids import random_grid
from tests.support.towers import all_costs, assert_moves, moves_of, random_tower, with_links


def random_case(seed):
    """A tower, a tower with no links or a flat grid with some; rules; and some walkable cells."""
    rng = np.random.default_rng(seed)
    if seed % 3:
        grid = random_tower(seed, most=7, links=rng.choice([0, 3, 12]), costs=rng.random() < 0.5)
    else:
        grid = random_grid(seed, most=12, costs=rng.random() < 0.3)
        pairs = rng.integers(0, grid.walkable.size, (8, 2)).tolist()
        grid = with_links(grid, *((*pair, rng.choice([0.1, 1, 3, 5, 8])) for pair in pairs))
    rules = {"moves": rng.choice([4, 8, 8]), "cut_corners": rng.random() < 0.3}
    return grid, rules, rng.choice(np.flatnonzero(grid._inner.cells.walkable), 12).tolist()


def between(grid, start, goal, **options):
    return find_path(grid, place_of(grid, start), place_of(grid, goal), **options)


@pytest.mark.parametrize("algorithm", ["auto", "astar", "dijkstra"])
def test_exact_searches_find_the_least_cost(algorithm):
    taken = 0
    for seed in range(60):
        grid, rules, cells = random_case(seed)
        least, moves = all_costs(grid, **rules), moves_of(grid, **rules)
        for start, goal in zip(cells, cells[::-1], strict=True):
            route = between(grid, start, goal, algorithm=algorithm, **rules)
            assert route.cost == pytest.approx(least[start, goal]), seed
            if route:
                assert route.optimal
                assert route._inner.cells[[0, -1]].tolist() == [start, goal]
                assert_moves(route, moves)
            taken += len(route.links)
    assert taken > 100


def test_reachability_follows_links_one_way():
    for seed in range(40):
        grid, rules, cells = random_case(seed)
        graph, leads = grid._inner.graph(**rules), np.isfinite(all_costs(grid, **rules))
        moves = moves_of(grid, **rules)
        for cell in cells:
            assert graph.reaches(cell, slice(None)).tolist() == leads[cell].tolist()
            assert graph.reached_from(cell, slice(None)).tolist() == leads[:, cell].tolist()
            assert [graph.known_apart(cell, other) for other in cells] == (~leads[cell, cells]).tolist()
            allowed = graph.allows(np.array([(cell, other) for other in range(len(leads))]).reshape(-1))[::2]
            assert allowed.tolist() == [(cell, other) in moves for other in range(len(leads))]


def test_flow_fields_follow_links_backwards():
    for seed in range(40):
        grid, rules, cells = random_case(seed)
        goals, least, moves = cells[:2], all_costs(grid, **rules), moves_of(grid, **rules)
        field = flow_field(grid, [place_of(grid, goal) for goal in goals], **rules)
        assert field._inner.cost == pytest.approx(least[:, goals].min(axis=1)), seed
        for start in cells:
            route = field.route(place_of(grid, start))
            assert route.cost == pytest.approx(field._inner.cost[start])
            if route:
                assert_moves(route, moves)
            if route and start < grid.walkable.size:
                column = tuple(route.cells[0])
                assert goals[field.nearest[column]] == route._inner.cells[-1]
                by_step = len(route.cells) > 1 and not (route.links and route.links[0].index == 0)
                assert field.direction[column].tolist() == (route.cells[int(by_step)] - column).tolist()
