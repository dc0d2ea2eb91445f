"""What a search is given, and what it hands back.

Every search is `search(graph, start, goal, options) -> Found`, with ends as walkable indices into the graph.
"""

import math
from typing import NamedTuple

import numpy as np

from scene.support.arrays import Floats, Ints, read_only
from scene.support.kernels import kernel

# How a kernel ends. FULL asks its caller to grow the buffers and run it again.
FOUND, EXHAUSTED, GAVE_UP, FULL = range(4)
NO_LIMIT = 2**62
NO_CELLS = read_only(np.empty((0, 2), np.int64))


class Options(NamedTuple):
    heuristic: str | None = None
    weight: float = 1.0
    max_expanded: int = NO_LIMIT
    trace: bool = False


class Found(NamedTuple):
    """Lengths and costs are in cell widths."""

    outcome: int
    expanded: int
    cells: Ints = NO_CELLS  # (n, 2), from start to goal.
    length: float = math.inf
    cost: float = math.inf
    # (m, 2) turning points, with cell (x, z) centred on (x, z); None from cell to cell.
    # Where cells differ in height there is a third column, the height, and a point wherever the slope changes.
    line: Floats | None = None
    events: Floats | None = None  # A trace, laid out as in `recording`.


NOTHING = Found(EXHAUSTED, 0)


@kernel(inner=True)
def step_cost(cost: Floats, height: Floats, cell: int, neighbour: int, direction: int) -> float:
    """The cost of one step, for the `cost` and `height` of a graph's `terrain`."""
    step = math.sqrt(2) if direction & 1 else 1.0
    if len(height):
        step = math.sqrt(1 + (direction & 1) + (height[cell] - height[neighbour]) ** 2)
    return step * (cost[cell] + cost[neighbour]) / 2 if len(cost) else step


@kernel
def measure(cells: Ints, depth: int, cost: Floats | None, height: Floats | None) -> tuple[float, float]:
    """The length and the cost of steps from cell to cell, for a graph's `depth`, `cost` and `height`."""
    length = total = 0.0
    for row in range(1, len(cells)):
        x, z, last_x, last_z = cells[row, 0], cells[row, 1], cells[row - 1, 0], cells[row - 1, 1]
        cell, last = x * depth + z, last_x * depth + last_z
        squared = float((x - last_x) ** 2 + (z - last_z) ** 2)
        if height is not None:
            squared += (height[cell] - height[last]) ** 2
        step = math.sqrt(squared)
        length += step
        total += step if cost is None else step * (cost[cell] + cost[last]) / 2
    return length, total
