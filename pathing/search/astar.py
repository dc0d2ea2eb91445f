"""A* and Dijkstra: the loop of `best_first`, with a heuristic or without one."""

from functools import lru_cache

import numpy as np

from pathing.cells.steps import DIAGONAL, STRAIGHT
from pathing.search.best_first import Guide, came_from, explore
from pathing.search.contract import FOUND, Found, Options
from pathing.search.graph import Graph

# What each cell of the longer and of the shorter offset to the goal adds to h.
_OFFSET_COSTS = {
    "octile": (STRAIGHT, DIAGONAL - STRAIGHT),
    "manhattan": (STRAIGHT, STRAIGHT),
    "chebyshev": (STRAIGHT, 0),
    "none": (0, 0),
}


def search(graph: Graph, start: int, goal: int, options: Options) -> Found:
    # No step is cheaper than one between the cheapest cells, which keeps h from overestimating.
    guide = _guide(options.heuristic, graph.moves, options.weight * (1.0 if graph.cost is None else graph.least_cost))
    outcome, expanded, _, marks, stamp, _, events = explore(
        graph, np.array([start]), goal, guide, max_expanded=options.max_expanded, trace=options.trace
    )
    if outcome != FOUND:
        return Found(outcome, expanded, events=events)
    return graph.walked(came_from(marks, stamp, graph.depth, goal), expanded, events)


def dijkstra(graph: Graph, start: int, goal: int, options: Options) -> Found:
    return search(graph, start, goal, options._replace(heuristic="none"))


@lru_cache(maxsize=64)
def _guide(heuristic: str | None, moves: int, factor: float) -> Guide:
    tightest = "octile" if moves == 8 else "manhattan"
    name = heuristic or tightest
    if name == "euclidean":
        return Guide(direct=STRAIGHT * factor, fits_lanes=False)
    longer, shorter = _OFFSET_COSTS[name]
    return Guide(longer * factor, shorter * factor, fits_lanes=name == "none" or (name == tightest and factor == 1))
