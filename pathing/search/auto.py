"""The fastest exact search for this graph and query. The choice never depends on what was asked before."""

from typing import Any

import numpy as np

from pathing.search import astar
from pathing.search.contract import GAVE_UP, NO_LIMIT, Found, Options
from pathing.search.graph import Graph
from pathing.search.jps import jps

# Up to this many cells A* is quick enough, and spares a first run the compiling of a second search.
_SMALL_GRID = 64 * 64
# Scanning for jumps can cross the whole map, so ends this many cells apart get a short A* first.
_NEAR, _NEAR_BUDGET = 32, 400
# The share of walkable cells beside a wall above which jumps are too short to pay.
_CLUTTERED = 0.6


def search(graph: Graph, start: int, goal: int, options: Options) -> Found:
    if not suits_jumps(graph, options):
        return astar.search(graph, start, goal, options)
    if not graph.prepared and are_near(graph, start, goal) and options.max_expanded == NO_LIMIT:
        found = astar.search(graph, start, goal, options._replace(max_expanded=_NEAR_BUDGET))
        if found.outcome != GAVE_UP:
            return found
    return jps.search(graph, start, goal, options)


def prepare(graph: Graph) -> None:
    """Build every table that would make a query on this graph quicker."""
    graph.label_regions()
    graph = graph.simplest
    if graph.plain and not graph.prepared:
        jps.prepare(graph)
    graph.prepared = True


def suits_jumps(graph: Graph, options: Options) -> bool:
    if not graph.plain or options.heuristic or options.weight != 1:
        return False
    return graph.prepared or (len(graph.steps) > _SMALL_GRID and not _is_cluttered(graph))


def are_near(graph: Graph, start: Any, goal: Any) -> Any:
    """For one pair of cells, or for arrays of them."""
    depth = graph.cells.layout.shape[1]
    (start_x, start_z), (goal_x, goal_z) = divmod(start, depth), divmod(goal, depth)
    return (abs(start_x - goal_x) <= _NEAR) & (abs(start_z - goal_z) <= _NEAR)


def _is_cluttered(graph: Graph) -> bool:
    if "cluttered" not in graph.tables:
        # A fixed sample, at a stride that no row length is likely to share a factor with.
        sample = graph.steps[np.arange(1024) * 15485863 % len(graph.steps)]
        graph.tables["cluttered"] = np.count_nonzero(sample % 255) > _CLUTTERED * np.count_nonzero(sample)
    return graph.tables["cluttered"]
