"""A* as a textbook has it, in plain Python. `best_first` is this same loop made fast, and the tests compare the two.

Hart, Nilsson and Raphael 1968, "A Formal Basis for the Heuristic Determination of Minimum Cost Paths".
"""

import heapq
from collections.abc import Callable, Iterable
from typing import Any

Cell = Any  # Whatever names a place and can be sorted, such as (x, z).


def astar(
    start: Cell,
    goal: Cell,
    neighbours: Callable[[Cell], Iterable[tuple[Cell, float]]],
    heuristic: Callable[[Cell, Cell], float],
) -> list[Cell] | None:
    """Return the cells from `start` to `goal`, both included, or None if no route leads there.

    `neighbours(cell)` gives each cell that is one step away, with that step's cost, which must be above 0.
    `heuristic(cell, goal)` guesses the cost that is left. If it never guesses too high, the route is the cheapest.

    >>> roads = {"A": [("B", 1), ("C", 5)], "B": [("C", 1)], "C": []}
    >>> astar("A", "C", roads.get, lambda cell, goal: 0)
    ['A', 'B', 'C']
    """
    frontier = [(heuristic(start, goal), 0.0, start)]  # The open cells as (F, G, cell), with the least F first.
    came_from = {start: None}
    cost_so_far = {start: 0.0}  # G: the cost of the best way to each cell that is known so far.

    while frontier:
        _, cost, current = heapq.heappop(frontier)
        if cost > cost_so_far[current]:
            continue  # A cheaper way to this cell was found after this entry was queued.
        if current == goal:
            route = [goal]
            while route[-1] != start:
                route.append(came_from[route[-1]])
            return route[::-1]

        for neighbour, step_cost in neighbours(current):
            new_cost = cost + step_cost
            if neighbour not in cost_so_far or new_cost < cost_so_far[neighbour]:
                cost_so_far[neighbour] = new_cost
                came_from[neighbour] = current
                heapq.heappush(frontier, (new_cost + heuristic(neighbour, goal), new_cost, neighbour))
    return None
