"""A* and Dijkstra: the loop of `best_first`, with a heuristic or without one. `textbook` has it in plain Python."""

from functools import lru_cache

import numpy as np

from pathing.cells.steps import DIAGONAL, STRAIGHT
from pathing.search.best_first import Heuristic, came_from, explore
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
    heuristic = _heuristic(options.heuristic, graph.moves, options.weight * (graph.least_cost / graph.common_cost))
    outcome, expanded, nodes, stamp, events = explore(
        graph, np.array([start]), goal, heuristic, max_expanded=options.max_expanded, trace=options.trace
    )
    if outcome != FOUND:
        return Found(outcome, expanded, events=events)
    return graph.walked(came_from(nodes, stamp, graph.lattice, goal), expanded, events)


def dijkstra(graph: Graph, start: int, goal: int, options: Options) -> Found:
    return search(graph, start, goal, options._replace(heuristic="none"))


@lru_cache(maxsize=64)
def _heuristic(name: str | None, moves: int, factor: float) -> Heuristic:
    tightest = "octile" if moves == 8 else "manhattan"
    name = name or tightest
    if name == "euclidean":
        return Heuristic(direct=STRAIGHT * factor, fits_lanes=False)
    longer, shorter = _OFFSET_COSTS[name]
    return Heuristic(longer * factor, shorter * factor, fits_lanes=name == "none" or (name == tightest and factor == 1))
