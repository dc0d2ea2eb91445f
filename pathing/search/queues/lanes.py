"""A priority queue in constant time, for grids on which a step can raise f by only a few different amounts.

With uniform costs and the octile heuristic, f rises by 0, 2 - √2, 2√2 - 2, √2, 2 or 2√2. Cells are expanded in order
of f, so those queued with the same rise are already in order: each rise gets a first-in-first-out lane, and the
next f is at the head of one of them. Cells with the current f wait on a stack, which sends ties towards the goal.

The lanes are rings in one flat array, interleaved, with two numbers to an entry: a key, which is f with the lane's
number in its low bits, and an item. An END key follows each lane's last entry. Lane 0 is the stack.
"""

import numpy as np

from pathing.cells.steps import STRAIGHT
from scene.support.arrays import Ints
from scene.support.kernels import kernel, unsigned

LANES = 8
EMPTY = -1
_HEAD, _TAIL = 0, LANES  # Where each lane's two ends begin in `ends`.
_END = 2**62
_STRIDE = 2 * LANES
# A rise's lane is 2.5 times its size in cell widths, rounded down. That gives each of the six rises a lane of its own,
# as it does the two of Dijkstra's search, 1 and √2.
_LANE_FACTOR, _LANES_IN_USE = 5 * 2**32 // (2 * STRAIGHT) + 1, (1, 2, 3, 5, 7)


def new_lanes(entries: int) -> tuple[Ints, Ints]:
    """Lanes of `entries` each, a power of two, and the array that holds their ends."""
    return np.empty(entries * _STRIDE, np.int64), np.empty(2 * LANES, np.int64)


@kernel(inner=True)
def clear(lanes: Ints, ends: Ints) -> None:
    for lane in range(LANES):
        ends[_HEAD + lane] = ends[_TAIL + lane] = 2 * lane
        lanes[2 * lane] = _END


@kernel(inner=True)
def enqueue(lanes: Ints, ends: Ints, rise: int, f: int, item: int) -> bool:
    """Add an item, and return whether that overran its lane."""
    lane = rise * _LANE_FACTOR >> 32
    tail = ends[unsigned(_TAIL + lane)]
    lanes[unsigned(tail)], lanes[unsigned(tail + 1)] = f << 3 | lane, item
    tail = ends[unsigned(_TAIL + lane)] = (tail + _STRIDE) & (len(lanes) - 1)
    lanes[unsigned(tail)] = _END
    return tail == ends[unsigned(_HEAD + lane)]


@kernel(inner=True)
def dequeue(lanes: Ints, ends: Ints) -> int:
    """The next item, or EMPTY."""
    if ends[_TAIL]:
        ends[_TAIL] -= _STRIDE
        return lanes[unsigned(ends[_TAIL] + 1)]
    key = _END
    for lane in _LANES_IN_USE:
        key = min(key, lanes[unsigned(ends[_HEAD + lane])])
    if key == _END:
        return EMPTY
    head = ends[unsigned(_HEAD + (key & 7))]
    ends[unsigned(_HEAD + (key & 7))] = (head + _STRIDE) & (len(lanes) - 1)
    return lanes[unsigned(head + 1)]
