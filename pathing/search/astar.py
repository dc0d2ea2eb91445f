"""A* and Dijkstra: the loop of `best_first`, with a heuristic or without one. `textbook` has it in plain Python."""

import numpy as np

from pathing.search.best_first import came_from, explore
from pathing.search.contract import FOUND, Found, Options
from pathing.search.graph import Graph
from pathing.search.heuristic import heuristic_for


def search(graph: Graph, start: int, goal: int, options: Options) -> Found:
    heuristic = heuristic_for(graph, goal, options.heuristic, options.weight)
    outcome, expanded, nodes, stamp, linked_from, events = explore(
        graph, np.array([start]), goal, heuristic, max_expanded=options.max_expanded, trace=options.trace
    )
    if outcome != FOUND:
        return Found(outcome, expanded, events=events)
    return graph.walked(came_from(nodes, stamp, graph.lattice, linked_from, goal), expanded, events)


def dijkstra(graph: Graph, start: int, goal: int, options: Options) -> Found:
    return search(graph, start, goal, options._replace(heuristic="none"))
