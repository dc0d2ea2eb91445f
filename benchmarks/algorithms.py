"""The algorithms side by side, and D* Lite's repairs against A* from scratch. Times are CPU time, in milliseconds."""

import time
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from statistics import fmean, geometric_mean
from typing import NamedTuple, TypeVar

import numpy as np

from pathing import Grid, Replanner, Route, find_path
from pathing.search.table import ALGORITHMS
from scene.support.arrays import Bools, Ints

# By name: the walkable cells, indexed [x, z], and (n, 4) queries as start x, start z, goal x, goal z.
Maps = Mapping[str, tuple[Bools, Ints]]
Result = TypeVar("Result")
# `tutorial` is a record of faults, and plays by other rules.
COMPARED = tuple(name for name in ALGORITHMS if name != "tutorial")


class AlgorithmFigures(NamedTuple):
    """One algorithm on one map, over the queries that have a route of at least one step."""

    map: str
    algorithm: str
    queries: int
    setup_ms: float  # Making the grid and answering a first query of no steps, which builds the navmesh.
    query_ms: float  # The geometric mean of each query's best time.
    expanded: float  # The mean.
    excess: float  # The mean; 0.1 is 10% longer than the shortest by steps or, for any-angle routes, at any angle.


class RepairFigures(NamedTuple):
    """Means over the edits on one map. Neither time includes making the edited grid and its table of steps."""

    map: str
    edits: int
    first_ms: float  # The Replanner's first plan.
    repair_expanded: float
    repair_ms: float
    astar_expanded: float
    astar_ms: float


def measure_algorithms(maps: Maps, *, passes: int = 2) -> list[AlgorithmFigures]:
    """A row for each map and algorithm. Set-up is timed on a fresh grid, and nothing is prepared."""
    for algorithm in COMPARED:
        _compile(partial(find_path, algorithm=algorithm))
    rows = []
    for name, (walkable, queries) in maps.items():
        reference = Grid.from_array(walkable)
        pairs = [pair for pair in queries.reshape(-1, 2, 2).tolist() if len(find_path(reference, *pair).cells) > 1]
        shortest = {
            any_angle: [find_path(reference, *pair, algorithm=exact).length for pair in pairs]
            for any_angle, exact in ((False, "auto"), (True, "navmesh"))
        }
        for algorithm in COMPARED if pairs else ():
            grid, setup_ms = _timed(partial(_set_up, walkable, pairs[0][0], algorithm))
            asks = [partial(find_path, grid, *pair, algorithm=algorithm) for pair in pairs]
            runs = [[_timed(ask) for ask in asks] for _ in range(passes)]
            routes, times = [route for route, _ in runs[0]], np.min([[ms for _, ms in run] for run in runs], axis=0)
            ratios = np.array([route.length for route in routes]) / shortest[ALGORITHMS[algorithm].any_angle]
            expanded, excess = fmean(route.expanded for route in routes), round(fmean(ratios) - 1, 9) + 0.0
            rows.append(
                AlgorithmFigures(name, algorithm, len(pairs), setup_ms, geometric_mean(times), expanded, excess)
            )
    return rows


def measure_repairs(maps: Maps, *, walks: int = 4, edits: int = 10) -> list[RepairFigures]:
    """Walk each map's longest queries. Every 4 steps, the cell of the route 4 steps further on is blocked."""
    _compile(partial(find_path, algorithm="astar"))
    _compile(lambda grid, start, goal: Replanner(grid, goal).plan(start))
    rows = []
    for name, (walkable, queries) in maps.items():
        grid, firsts = Grid.from_array(walkable), []
        figures: list[tuple[int, float, int, float]] = []
        pairs = sorted(queries.reshape(-1, 2, 2).tolist(), key=lambda pair: len(find_path(grid, *pair).cells))
        for start, goal in pairs[-walks:]:
            planner = Replanner(grid, goal)
            route, first_ms = _timed(partial(planner.plan, start))
            firsts.append(first_ms)
            figures += _walk(planner, route, walkable.copy(), edits)
        if figures:
            repaired, repair_ms, afresh, astar_ms = np.mean(figures, axis=0).tolist()
            rows.append(RepairFigures(name, len(figures), fmean(firsts), repaired, repair_ms, afresh, astar_ms))
    return rows


def _walk(planner: Replanner, route: Route, walkable: Bools, edits: int) -> Iterator[tuple[int, float, int, float]]:
    for _ in range(edits):
        if len(route.cells) < 10:
            return
        start, goal = route.cells[[4, -1]].tolist()
        walkable[tuple(route.cells[8])] = False
        grid = Grid.from_array(walkable)
        find_path(grid, start, start, algorithm="astar")  # Builds the steps that both need.
        route, repair_ms = _timed(partial(planner.plan, start, grid=grid))
        # The limit keeps region labels out of it, when the edit has closed the only way.
        fresh, astar_ms = _timed(partial(find_path, grid, start, goal, algorithm="astar", max_expanded=walkable.size))
        if not np.isclose(route.cost, fresh.cost, rtol=1e-9):
            raise AssertionError(f"from {start} the repair costs {route.cost}, and A* {fresh.cost}")
        yield route.expanded, repair_ms, fresh.expanded, astar_ms


def _set_up(walkable: Bools, cell: list[int], algorithm: str) -> Grid:
    grid = Grid.from_array(walkable)
    find_path(grid, cell, cell, algorithm=algorithm)
    return grid


def _compile(ask: Callable[[Grid, tuple[int, int], tuple[int, int]], Route]) -> None:
    """On a grid large enough, and often enough, for every kernel that a search may turn to."""
    walkable = np.ones((100, 100), bool)
    walkable[50, 1:] = False
    grid = Grid.from_array(walkable)
    for goal in [(1, 98)] + [(99, 99)] * 30:
        ask(grid, (0, 99), goal)


def _timed(work: Callable[[], Result]) -> tuple[Result, float]:
    began = time.process_time()
    result = work()
    return result, max(time.process_time() - began, 1e-6) * 1e3  # Windows may count no time at all.
