"""Heuristics, weights, `Route.optimal`, `max_expanded` and traces."""

import math
import pickle

import numpy as np
import pytest

from pathing import Grid, Replanner, Scene, build_grid, find_path
from pathing.search.table import ALGORITHMS, HEURISTICS
from tests.support.grids import assert_walks, drawn, is_legal, least_costs, random_grid, step_cost

FORMULAS = {
    "octile": lambda dx, dz: np.maximum(dx, dz) + (math.sqrt(2) - 1) * np.minimum(dx, dz),
    "manhattan": np.add,
    "euclidean": np.hypot,
    "chebyshev": np.maximum,
    "none": lambda dx, dz: 0 * dx,
}
every_algorithm = pytest.mark.parametrize("name", ALGORITHMS)


def cluttered(seed, shape=(40, 30)):
    """A grid and two cells far apart in its largest region."""
    grid = Grid.from_array(np.random.default_rng(seed).random(shape) > 0.25)
    cells = np.argwhere(grid.regions == np.bincount(grid.regions[grid.walkable]).argmax())
    return grid, *map(tuple, cells[[0, -1]].tolist())


@pytest.mark.parametrize("heuristic", HEURISTICS)
@pytest.mark.parametrize("weight", [0.5, 1, 2.5])
def test_h_is_the_formula_times_the_weight_and_the_least_cost(heuristic, weight):
    grid, start, goal = drawn("..r.... S.##... ...#..G", r=0.25)
    trace = find_path(grid, start, goal, algorithm="astar", heuristic=heuristic, weight=weight, trace=True).trace
    assert trace.h == pytest.approx(0.25 * weight * FORMULAS[heuristic](*np.abs(trace.cells - goal).T))


@pytest.mark.parametrize("seed", range(16))
def test_optimal_is_claimed_just_when_h_cannot_overestimate(seed):
    grid, moves = random_grid(seed, costs=seed & 1, heights=seed & 2), 4 if seed & 4 else 8
    start, goal = grid.sample(2, seed=seed).tolist()
    least = least_costs(grid, start, moves=moves)[tuple(goal)]
    for algorithm in ("astar", "auto"):
        for heuristic, weight in ((h, w) for h in (None, *HEURISTICS) for w in (0, 0.6, 1, 1.5, 4)):
            route = find_path(grid, start, goal, algorithm=algorithm, moves=moves, heuristic=heuristic, weight=weight)
            overestimate = weight * (
                0 if heuristic == "none" else math.sqrt(2) if (heuristic, moves) == ("manhattan", 8) else 1
            )
            assert bool(route) == math.isfinite(least)
            if route:
                assert_walks(grid, route, start, goal, moves=moves)
                assert route.cost <= least * max(overestimate, 1) * (1 + 1e-9)
                # Manhattan with diagonals is never vouched for, however it is weighted.
                assert route.optimal == (overestimate <= 1 and (heuristic, moves) != ("manhattan", 8))


def test_a_tighter_heuristic_expands_less_and_a_weight_trades_length_for_less_still():
    query = cluttered(1)
    names = ("none", "chebyshev", "euclidean", "octile")
    counts = [find_path(*query, algorithm="astar", heuristic=name).expanded for name in names]
    assert counts == sorted(set(counts), reverse=True)
    exact, hasty = find_path(*query, algorithm="astar"), find_path(*query, algorithm="astar", weight=3)
    assert hasty.expanded < exact.expanded == counts[-1]
    assert hasty.length > exact.length


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"algorithm": "a*"}, "algorithm must be one of 'auto'"),
        ({"heuristic": "taxi"}, "heuristic must be one of 'octile'"),
        ({"weight": -1}, "weight must be"),
        ({"weight": math.nan}, "weight must be"),
        ({"weight": math.inf}, "weight must be"),
        ({"max_expanded": -1}, "max_expanded must be"),
        ({"max_expanded": 2.5}, "max_expanded must be"),
        ({"moves": 6}, "moves must be 4 or 8"),
    ],
)
def test_a_bad_option_is_named(options, words):
    with pytest.raises(ValueError, match=words):
        find_path(*drawn("S.G"), **options)


@every_algorithm
def test_max_expanded_is_exact(name):
    query = cluttered(2)
    whole = find_path(*query, algorithm=name)
    enough = find_path(*query, algorithm=name, max_expanded=whole.expanded)
    assert (enough.status, enough.cells.tolist()) == ("found", whole.cells.tolist())
    for limit in (0, 1, whole.expanded - 1):
        route = find_path(*query, algorithm=name, max_expanded=limit, trace=True)
        assert (route.status, route.expanded, route.trace.closed.sum()) == ("gave_up", limit, limit)
        assert (bool(route), route.optimal, len(route.cells), route.length) == (False, False, 0, math.inf)


@every_algorithm
def test_giving_up_does_not_depend_on_what_was_asked_before(name):
    query = drawn("S....#.... .#.#.#.#.. .....#...G")
    before = find_path(*query, algorithm=name, max_expanded=1).status
    assert find_path(*query, algorithm=name).status == "no_route"
    assert find_path(*query, algorithm=name, max_expanded=1).status == before == "gave_up"


@every_algorithm
@pytest.mark.parametrize("shape", [(20, 14), (130, 110)])  # The larger outgrows the first log.
def test_a_trace_tells_of_the_very_search_that_runs_without_it(name, shape):
    grid, start, goal = cluttered(3, shape)
    silent, traced = (find_path(grid, start, goal, algorithm=name, trace=trace) for trace in (False, True))
    trace = traced.trace
    assert silent.trace is None
    assert (traced.cells.tolist(), traced.expanded) == (silent.cells.tolist(), silent.expanded)
    assert trace.closed.sum() == traced.expanded
    assert trace.f == pytest.approx(trace.g + trace.h)
    assert grid.walkable[tuple(trace.cells.T)].all()
    first, last = (goal, start) if name == "dstar" else (start, goal)
    assert (tuple(trace.cells[0]), trace.closed[0], trace.g[0], *trace.parent[0]) == (first, False, 0, -1, -1)
    arrival = np.flatnonzero(trace.closed & (trace.cells == last).all(axis=1))[-1]
    if ALGORITHMS[name].optimal:
        assert trace.g[arrival] == pytest.approx(traced.cost)
        assert np.diff(trace.f[trace.closed]).min() > -1e-6
    opened, closed = set(), {(-1, -1)}
    for cell, is_closing, parent in zip(trace.cells.tolist(), trace.closed, trace.parent.tolist(), strict=True):
        assert tuple(parent) in closed
        assert tuple(cell) in opened or not is_closing
        (closed if is_closing else opened).add(tuple(cell))


@pytest.mark.parametrize("name", ["astar", "dijkstra", "dstar"])
@pytest.mark.parametrize("seed", range(4))
def test_each_g_in_a_trace_is_its_parent_s_plus_a_step(name, seed):
    grid = random_grid(seed, most=12, costs=seed & 1, heights=seed & 2)
    trace, settled = find_path(grid, *grid.sample(2, seed=seed), algorithm=name, trace=True).trace, {}
    least = least_costs(grid, trace.cells[0])
    for cell, closed, parent, g in zip(
        map(tuple, trace.cells), trace.closed, map(tuple, trace.parent), trace.g, strict=True
    ):
        if parent != (-1, -1):
            assert is_legal(grid, parent, cell)
            assert g == pytest.approx(settled[parent] + step_cost(grid, parent, cell))
        if closed:
            assert cell not in settled
            assert g == pytest.approx(least[cell])
            settled[cell] = g


@every_algorithm
def test_a_trace_is_in_metres_and_can_be_pickled(name):
    grid = build_grid(Scene([]), size=[2, 1], node_radius=0.125)
    route = pickle.loads(pickle.dumps(find_path(grid, (0, 1), (6, 1), algorithm=name, trace=True)))
    assert route.trace.g.max() >= route.length == 1.5
    assert route.trace.f[0] == pytest.approx(0 if name in ("dijkstra", "tutorial", "bfs") else 1.5)
    assert not route.trace.g.flags.writeable


def test_a_replanner_s_trace_shows_the_repair_alone():
    grid, start, goal = cluttered(4)
    planner, free = Replanner(grid, goal), grid.walkable.copy()
    first = planner.plan(start, trace=True)
    free[tuple(first.cells[8])] = False
    repair = planner.plan(first.cells[5], grid=Grid.from_array(free), trace=True)
    assert 0 < repair.trace.closed.sum() == repair.expanded < first.expanded
