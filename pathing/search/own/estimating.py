"""A* and greedy best-first search with a user's heuristic: `function(cell, goal)`, in metres."""

import heapq
import math
import reprlib
from functools import cache
from numbers import Real
from typing import Any

import numpy as np

from pathing.cells.neighbours import NO_CELL
from pathing.search.contract import EXHAUSTED, Found, Options
from pathing.search.graph import Graph
from pathing.search.neighbourhood import Neighbourhood
from pathing.search.own.faults import SearchError
from pathing.search.own.running import Progress
from pathing.search.table import name_of


def estimate_by(function: Any, around: Neighbourhood, cell: int, goal: int) -> float:
    h = function(around.node(cell), around.node(goal))
    if not isinstance(h, Real) or math.isnan(h):
        at = around.words_for(around.node(cell))
        raise SearchError(f"{name_of(function)} must return a number of metres, but at {at} it gave {reprlib.repr(h)}")
    return float(h)


def search(function: Any, is_greedy: bool, grid: Any, graph: Graph, start: int, goal: int, options: Options) -> Found:
    """A* reopens a cell if it finds a cheaper way there, so never overestimating is enough for least cost."""
    around = Neighbourhood(graph, by_position=grid._inner.is_stacked)
    progress = Progress(around, options)
    frontier: list[tuple[float, float, int, float, int]] = []
    came_from: dict[int, int] = {}
    cost_so_far: dict[int, float] = {}

    @cache
    def h(cell: int) -> float:
        return options.weight and options.weight * estimate_by(function, around, cell, goal)

    def reach(cell: int, parent: int, g: float) -> None:
        came_from[cell], cost_so_far[cell] = parent, g
        progress.open(cell, parent, g, h(cell))
        # Rounded, so that sums that differ only in their order tie. Then the cell nearer the goal goes first.
        priority = round(h(cell) + (0 if is_greedy else g), 9)
        heapq.heappush(frontier, (priority, h(cell), len(came_from), g, cell))

    def run() -> Found:
        reach(start, NO_CELL, 0.0)
        while frontier:
            *_, g, current = heapq.heappop(frontier)
            if g > cost_so_far[current]:
                continue
            progress.close(current, came_from[current], g, h(current))
            if current == goal:
                route = [goal]
                while route[-1] != start:
                    route.append(came_from[route[-1]])
                return graph.walked(np.array(route[::-1]), progress.expanded, progress.events)
            for cell, cost in around.moves(current):
                if cell not in cost_so_far or (not is_greedy and g + cost < cost_so_far[cell] * (1 - 1e-12)):
                    reach(cell, current, g + cost)
        return progress.ended(EXHAUSTED)

    return progress.result_of(run, function)
