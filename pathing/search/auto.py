"""The fastest exact search for this graph and query. The choice never depends on what was asked before."""

import numpy as np

from pathing.search import astar, jps
from pathing.search.contract import GAVE_UP, NO_LIMIT, Found, Options
from pathing.search.graph import Graph

# Up to this many cells A* is quick enough, and spares a first run the compiling of a second search.
_SMALL_GRID = 64 * 64
# Scanning for jumps can cross the whole map, so ends this many cells apart get a short A* first.
_NEAR, _NEAR_BUDGET = 32, 400
# The share of walkable cells beside a wall above which jumps are too short to pay.
_CLUTTERED = 0.6


def search(graph: Graph, start: int, goal: int, options: Options) -> Found:
    if not graph.plain or options.heuristic or options.weight != 1:
        return astar.search(graph, start, goal, options)
    if graph.prepared:
        return jps.search(graph, start, goal, options)
    if len(graph.steps) <= _SMALL_GRID or _is_cluttered(graph):
        return astar.search(graph, start, goal, options)
    (start_x, start_z), (goal_x, goal_z) = divmod(start, graph.depth), divmod(goal, graph.depth)
    if max(abs(start_x - goal_x), abs(start_z - goal_z)) <= _NEAR and options.max_expanded == NO_LIMIT:
        found = astar.search(graph, start, goal, options._replace(max_expanded=_NEAR_BUDGET))
        if found.outcome != GAVE_UP:
            return found
    return jps.search(graph, start, goal, options)


def _is_cluttered(graph: Graph) -> bool:
    if "cluttered" not in graph.tables:
        # A fixed sample, at a stride that no row length is likely to share a factor with.
        sample = graph.steps[np.arange(1024) * 15485863 % len(graph.steps)]
        graph.tables["cluttered"] = np.count_nonzero(sample % 255) > _CLUTTERED * np.count_nonzero(sample)
    return graph.tables["cluttered"]
