"""Searches as learners write them, right and wrong. The commands' tests load this file by its path."""

import heapq
import math
import queue
from collections import deque


def way_to(goal, came_from):
    route = [goal]
    while came_from[route[-1]] is not None:
        route.append(came_from[route[-1]])
    return route[::-1]


def dijkstra(graph, start, goal, guess=lambda cell, goal: 0, stops_on_sight=False):
    frontier, came_from, so_far = [(0, start)], {start: None}, {start: 0}
    while frontier:
        _, current = heapq.heappop(frontier)
        if current == goal or (stops_on_sight and goal in came_from):
            return way_to(goal, came_from)
        for cell, cost in graph.neighbors(current):
            if so_far[current] + cost < so_far.get(cell, math.inf):
                came_from[cell], so_far[cell] = current, so_far[current] + cost
                heapq.heappush(frontier, (so_far[cell] + guess(cell, goal), cell))
    return None


def manhattan(cell, goal):
    return abs(cell[0] - goal[0]) + abs(cell[1] - goal[1])


def astar(graph, start, goal):
    print("thinking")
    return dijkstra(graph, start, goal, math.dist)


def overconfident(graph, start, goal):
    return dijkstra(graph, start, goal, manhattan)


def hasty(graph, start, goal):
    return dijkstra(graph, start, goal, stops_on_sight=True)


def beeline(graph, start, goal):
    route = [start]
    while route[-1] != goal:
        graph.neighbors(route[-1])
        route.append(tuple(at + (to > at) - (to < at) for at, to in zip(route[-1], goal, strict=True)))
    return route


def forgetful(graph, start, goal):
    frontier = deque([start])
    while frontier:
        try:
            frontier.extend(cell for cell, _ in graph.neighbors(frontier.popleft())[:2])
        except Exception:
            frontier.append(start)


def circling(graph, start, goal):
    return way_to(start, {start: start})


def waiting(graph, start, goal):
    return queue.PriorityQueue().get()


def remembering(graph, start, goal, calls=[]):  # noqa: B006
    calls.append(start)
    return dijkstra(graph, start, goal) if len(calls) == 1 else None


def dividing(graph, start, goal):
    graph.neighbors(start)
    return 1 / 0


def interrupted(graph, start, goal):
    raise KeyboardInterrupt


def hopeless(graph, start, goal):
    return None
