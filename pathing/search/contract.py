"""What a search is given, and what it hands back.

Every search is `search(graph, start, goal, options) -> Found`. Its ends are the numbers of walkable cells.
"""

import math
from typing import NamedTuple

import numpy as np

from scene.support.arrays import Floats, Ints

# FULL asks the caller to grow the kernel's queue and run it again.
FOUND, EXHAUSTED, GAVE_UP, FULL = range(4)
NO_LIMIT = 2**62
NO_CELLS = np.empty(0, np.int64)


class Options(NamedTuple):
    heuristic: str | None = None
    weight: float = 1.0
    max_expanded: int = NO_LIMIT
    trace: bool = False


class Taken(NamedTuple):
    """The links that a route takes, in order."""

    rows: Ints = NO_CELLS  # Of `cells.links`.
    at_cells: Ints = NO_CELLS  # Where in the route's cells each one starts,
    at_points: Ints = NO_CELLS  # and where in its points.


class Found(NamedTuple):
    """Lengths and costs are in cell widths."""

    outcome: int
    expanded: int
    cells: Ints = NO_CELLS  # From start to goal.
    length: float = math.inf
    cost: float = math.inf
    # (m, 2) turning points, with column (x, z) centred on (x, z); None for a route that steps from cell to cell.
    # Where cells differ in height each point has its height too, and there is one wherever the slope changes.
    line: Floats | None = None
    events: Floats | None = None  # A trace, laid out as in `recording`.
    links: Taken = Taken()
    optimal: bool = True  # False where a search fell short of its usual promise.


NOTHING = Found(EXHAUSTED, 0)
