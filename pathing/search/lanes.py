"""A priority queue in constant time, for grids on which a step can raise f by only a few different amounts.

With uniform costs and the octile heuristic, f rises by 0, 2 - √2, 2√2 - 2, √2, 2 or 2√2. Cells are expanded in order
of f, so those queued with the same rise are already in order: each rise gets a first-in-first-out lane, and the
next f is at the head of one of them. Cells with the current f wait on a stack, which sends ties towards the goal.

The lanes are rings in a (LANES, a power of two, 2) array of f and cell. Lane 0 is the stack.
"""

import math

import numpy as np

from pathing.search.steps import STRAIGHT
from scene.frozen import Floats, Ints
from scene.kernels import kernel

LANES = 8
HEAD, TAIL = range(2)
_LANES_PER_UNIT = 2.5 / STRAIGHT  # Keeps all those rises apart, as well as Dijkstra's 1 and √2.


@kernel(inner=True)
def enqueue(lanes: Floats, ends: Ints, rise: float, f: float, cell: int) -> None:
    lane = np.uint64(np.int64(rise * _LANES_PER_UNIT))
    place = np.uint64(ends[lane, TAIL] & (lanes.shape[1] - 1))
    lanes[lane, place, 0], lanes[lane, place, 1] = f, cell
    ends[lane, TAIL] += 1


@kernel(inner=True)
def dequeue(lanes: Floats, ends: Ints) -> int:
    """The next cell; -1 when there is none, and -2 when the lanes may have overflowed."""
    capacity = lanes.shape[1]
    if ends[0, TAIL] == 0:
        least = math.inf
        for lane in range(1, LANES):
            waiting = ends[lane, TAIL] - ends[lane, HEAD]
            if waiting * LANES > capacity:  # Leaves room on the stack for all lanes together.
                return -2
            if waiting:
                least = min(least, lanes[lane, np.uint64(ends[lane, HEAD] & (capacity - 1)), 0])
        size = 0
        for lane in range(1, LANES):
            head = ends[lane, HEAD]
            while head < ends[lane, TAIL] and lanes[lane, np.uint64(head & (capacity - 1)), 0] == least:
                lanes[0, np.uint64(size), 1] = lanes[lane, np.uint64(head & (capacity - 1)), 1]
                head, size = head + 1, size + 1
            ends[lane, HEAD] = head
        if size == 0:
            return -1
        ends[0, TAIL] = size
    elif ends[0, TAIL] > capacity:
        return -2
    ends[0, TAIL] -= 1
    return int(lanes[0, np.uint64(ends[0, TAIL]), 1])
