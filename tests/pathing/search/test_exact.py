"""The exact searches against scipy's Dijkstra, on seeded random grids with random rules."""

import numpy as np
import pytest

from pathing import Grid, find_path
from pathing.search import best_first
from pathing.search.jps import jps
from tests.support import seeds
from tests.support.grids import assert_walks, least_costs, random_grid


def assert_shortest(grid, seed, algorithms, **rules):
    start, *goals = grid.sample(9, seed=seed).tolist()
    least = least_costs(grid, start, **rules)
    for goal in goals:
        for algorithm in algorithms:
            route = find_path(grid, start, goal, algorithm=algorithm, **rules)
            assert route.cost == pytest.approx(least[tuple(goal)], rel=1e-9), (seed, algorithm, start, goal)
            assert route.optimal == bool(route) == np.isfinite(least[tuple(goal)])
            if route:
                assert_walks(grid, route, start, goal, **rules)


@pytest.mark.parametrize("seed", range(96))
def test_any_grid_under_any_rules(seed):
    grid = random_grid(seed, costs=seed & 1, heights=seed & 2, barred=seed & 4)
    rules = [{}, {"moves": 4}, {"cut_corners": True}][seed % 3]
    assert_shortest(grid, seed, ["auto", "astar", "dijkstra"], **rules)


@pytest.mark.parametrize("seed", seeds(40, quick=5))
def test_jump_point_search_before_and_after_prepare(seed):
    grid = random_grid(seed, most=90 if seed % 5 == 0 else 30)
    assert_shortest(grid, seed, ["auto", "jps"])
    assert_shortest(grid.prepare(), seed, ["auto", "jps"])


@pytest.mark.parametrize("seed", range(30))
def test_jump_tables_change_neither_the_route_nor_the_work(seed):
    scanned, tabled = (random_grid(seed, most=400) for _ in range(2))
    jps.tables_for(tabled._inner.graph(), queries=1000)
    for start, goal in scanned.sample(40, seed=seed).reshape(-1, 2, 2):
        scanned._inner.graph().tables.clear()
        slow, fast = (find_path(grid, start, goal, algorithm="jps", max_expanded=10**9) for grid in (scanned, tabled))
        assert (slow.cells.tolist(), slow.expanded) == (fast.cells.tolist(), fast.expanded)
        assert slow.cost == pytest.approx(find_path(scanned, start, goal, algorithm="astar").cost)


def test_landmarks_stay_exact_where_routes_outgrow_the_first_grain():
    free = np.ones((201, 200), bool)
    free[1::4, :-2] = free[3::4, 2:] = False  # One corridor, 20,000 cells long.
    plain, prepared = Grid.from_array(free), Grid.from_array(free).prepare()
    for start, goal in plain.sample(60, seed=1).reshape(-1, 2, 2):
        assert find_path(prepared, start, goal).cost == pytest.approx(
            find_path(plain, start, goal, algorithm="astar").cost
        )


@pytest.mark.parametrize("costs", [False, True])
def test_queues_that_fill_up_are_grown(costs):
    rng = np.random.default_rng(5)
    grid = Grid.from_array(rng.random((150, 150)) > 0.05, cost=rng.uniform(1, 2, (150, 150)) if costs else None)
    sources = np.flatnonzero(grid.walkable)[::997].copy()
    cramped = best_first.new_scratch(rows=2)
    graph = grid._inner.graph()
    task = best_first.task_for(graph)
    _, expected_count, expected, *_ = best_first.explore(graph, task, sources)
    _, count, grown, stamp, *_ = best_first.explore(graph, task, sources, scratch=cramped)
    nodes, expected_nodes = (each.view(best_first.WHOLE_NODE) for each in (grown, expected))
    reached = np.flatnonzero(nodes["mark"] >= stamp)
    assert cramped.rows > 2
    assert count == expected_count == len(reached)
    assert (nodes["cost_so_far"][reached] == expected_nodes["cost_so_far"][reached]).all()


@pytest.mark.parametrize("seed", seeds(30, quick=6))
def test_diagonal_first_pruning_loses_no_cell_of_a_flood(seed, monkeypatch):
    monkeypatch.setattr(best_first, "_TEXTBOOK_CELLS", 0)
    grid = random_grid(seed, most=32)
    sources = grid.sample(1 + seed % 3, seed=seed)
    costs, *_ = best_first.flood(grid._inner.graph(), sources @ (grid.shape[1], 1))
    assert costs == pytest.approx(np.min([least_costs(grid, source) for source in sources], axis=0).ravel())
    assert_shortest(grid, seed, ["astar", "dijkstra"])


@pytest.mark.parametrize("shape", [(1, 40_000), (40_000, 1), (1, 1)])
def test_grids_one_cell_wide(shape):
    grid, far = Grid.from_array(np.ones(shape, bool)), (shape[0] - 1, shape[1] - 1)
    for _ in ("as it is", "prepared"):
        assert [find_path(grid, (0, 0), far, algorithm=name).length for name in ("auto", "astar", "jps")] == [
            sum(far)
        ] * 3
        grid.prepare()


@pytest.mark.parametrize("seed", range(6))
def test_costs_of_any_spread_are_closed_in_order(seed):
    rng, free = np.random.default_rng(seed), random_grid(seed, most=40).walkable
    grid = Grid.from_array(free, cost=10.0 ** rng.integers(-seed, 2 * seed + 2, free.shape))
    assert_shortest(grid, seed, ["astar", "dijkstra"])
    trace = find_path(grid, *grid.sample(2, seed=seed), algorithm="dijkstra", trace=True).trace
    assert (np.diff(trace.g[trace.closed]) >= 0).all()
