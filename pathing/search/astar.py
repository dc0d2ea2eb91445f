"""A* and Dijkstra: the loop of `best_first`, with a heuristic or without one."""

import numpy as np

from pathing.search.best_first import came_from, explore
from pathing.search.contract import FOUND, Found, Options
from pathing.search.graph import Graph
from pathing.search.steps import DIAGONAL, STRAIGHT

# As `best_first.Guide` has them.
_GUIDES = {
    "octile": (STRAIGHT, DIAGONAL - STRAIGHT, 0),
    "manhattan": (STRAIGHT, STRAIGHT, 0),
    "euclidean": (0, 0, STRAIGHT),
    "chebyshev": (STRAIGHT, 0, 0),
    "none": (0, 0, 0),
}


def search(graph: Graph, start: int, goal: int, options: Options) -> Found:
    tightest = "octile" if graph.moves == 8 else "manhattan"
    name = options.heuristic or tightest
    # No step is cheaper than one between the cheapest cells, which keeps h from overestimating.
    factor = options.weight * (1.0 if graph.cost is None else graph.least_cost)
    longer, shorter, direct = _GUIDES[name]
    outcome, expanded, nodes, stamp, _, events = explore(
        graph,
        np.array([start]),
        goal,
        (longer * factor, shorter * factor, direct * factor),
        in_lanes=factor == 1 and name in (tightest, "none"),
        max_expanded=options.max_expanded,
        trace=options.trace,
    )
    if outcome != FOUND:
        return Found(outcome, expanded, events=events)
    return graph.walked(came_from(nodes, stamp, graph.depth, goal), expanded, events)


def dijkstra(graph: Graph, start: int, goal: int, options: Options) -> Found:
    return search(graph, start, goal, options._replace(heuristic="none"))
