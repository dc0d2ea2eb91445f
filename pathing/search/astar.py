"""A* and Dijkstra: the loop of `best_first`, with a heuristic or without one. `textbook` has it in plain Python."""

import numpy as np

from pathing.search.best_first import Task, came_from, explore, task_for
from pathing.search.contract import FOUND, Found, Options
from pathing.search.graph import Graph
from pathing.search.heuristic import heuristic_for
from pathing.search.landmarks.bounds import Landmarks, favour_backwards
from scene.support.arrays import Ints


def search(graph: Graph, start: int, goal: int, options: Options, landmarks: Landmarks | None = None) -> Found:
    backwards = landmarks is not None and favour_backwards(landmarks, start, goal)
    if backwards:
        start, goal = goal, start
    task = _task(graph, goal, options, landmarks, backwards)
    outcome, expanded, nodes, stamp, linked_from, events = explore(
        graph, task, np.array((start,)), goal, options.max_expanded, options.trace
    )
    if outcome != FOUND:
        return Found(outcome, expanded, events=events)
    cells, length, cost = came_from(nodes, stamp, graph.arrays, linked_from, goal)
    if backwards:
        cells = cells[::-1].copy()
    if linked_from is not None:
        return graph.walked(cells, expanded, events)
    return graph.found(cells, expanded, length, cost, events)


def search_to_any(graph: Graph, start: int, goals: Ints) -> Found:
    """The cheapest way to any of some cells: one search from all of them at once, backwards to the start."""
    # Lanes cannot take sources whose estimates differ.
    heuristic = heuristic_for(graph, start, backwards=True)._replace(fits_lanes=False)
    outcome, expanded, nodes, stamp, linked_from, _ = explore(
        graph, task_for(graph, heuristic, backwards=True), goals, start
    )
    if outcome != FOUND:
        return Found(outcome, expanded)
    cells, _, _ = came_from(nodes, stamp, graph.arrays, linked_from, start)
    return graph.walked(cells[::-1].copy(), expanded)


def dijkstra(graph: Graph, start: int, goal: int, options: Options) -> Found:
    return search(graph, start, goal, Options("none", *options[1:]))


def _task(graph: Graph, goal: int, options: Options, landmarks: Landmarks | None, backwards: bool) -> Task:
    """It is kept with the graph, unless there are links, which make it depend on the goal and the direction."""
    key = "astar", options.heuristic, options.weight, landmarks is None
    task = graph.tables.get(key)
    if task is None:
        heuristic = heuristic_for(graph, goal, options.heuristic, options.weight, backwards)
        task = task_for(graph, heuristic, landmarks, backwards=backwards)
        if graph.links is None:
            graph.tables[key] = task
    return task
