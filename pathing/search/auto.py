"""The fastest exact search for this graph and query. The choice never depends on what was asked before."""

from typing import Any

import numpy as np

from pathing.search import astar
from pathing.search.contract import GAVE_UP, NO_LIMIT, Found, Options
from pathing.search.graph import Graph
from pathing.search.jps import jps
from pathing.search.landmarks.building import FEW_COLUMNS, MANY_COLUMNS, build_landmarks

# Up to this many cells A* is quick enough, and spares a first run the compiling of a second search.
_SMALL_GRID = 64 * 64
# Scanning for jumps can cross the whole map, so ends this many cells apart get a short A* first.
_NEAR = 32
_NEAR_OPTIONS = {trace: Options(max_expanded=400, trace=trace) for trace in (False, True)}
# Shares of the walkable cells that are beside a wall. Below the first, jumps are so long that a few landmarks will do.
# Above the second, they are too short to pay without tables.
_OPEN, _CLUTTERED = 0.35, 0.6


def search(graph: Graph, start: int, goal: int, options: Options) -> Found:
    if options.heuristic or options.weight != 1:
        return astar.search(graph, start, goal, options)
    if graph.prepared and graph.plain:
        return jps.search(graph, start, goal, options)
    if not suits_jumps(graph, options):
        return astar.search(graph, start, goal, options, graph.landmarks)
    if are_near(graph, start, goal) and options.max_expanded == NO_LIMIT:
        found = astar.search(graph, start, goal, _NEAR_OPTIONS[options.trace])
        if found.outcome != GAVE_UP:
            return found
    return jps.search(graph, start, goal, options)


def prepare(graph: Graph) -> None:
    """Build every table that would make a query on this graph quicker."""
    graph.label_regions()
    graph = graph.simplest
    if graph.prepared:
        return
    if graph.plain:
        jps.prepare(graph)
    has_long_jumps = graph.plain and _share_beside_walls(graph) < _OPEN
    graph.landmarks = build_landmarks(graph, FEW_COLUMNS if has_long_jumps else MANY_COLUMNS)
    graph.prepared = True


def suits_jumps(graph: Graph, options: Options) -> bool:
    if not graph.plain or options.heuristic or options.weight != 1:
        return False
    return graph.prepared or (len(graph.steps) > _SMALL_GRID and _share_beside_walls(graph) <= _CLUTTERED)


def are_near(graph: Graph, start: Any, goal: Any) -> Any:
    """For one pair of cells, or for arrays of them."""
    depth = graph.lattice[0]
    (start_x, start_z), (goal_x, goal_z) = divmod(start, depth), divmod(goal, depth)
    return (abs(start_x - goal_x) <= _NEAR) & (abs(start_z - goal_z) <= _NEAR)


def _share_beside_walls(graph: Graph) -> float:
    if "beside walls" not in graph.tables:
        # A fixed sample, at a stride that no row length is likely to share a factor with.
        sample = graph.steps[np.arange(1024) * 15485863 % len(graph.steps)]
        graph.tables["beside walls"] = np.count_nonzero(sample % 255) / (np.count_nonzero(sample) or 1)
    return graph.tables["beside walls"]
