"""A ring of buckets in front of a `heap`, which keeps that heap tiny when keys mostly rise by small amounts.

After Dial 1969, "Algorithm 360: Shortest-path forest with topological ordering". An item waits unsorted in the bucket
for its key, and joins the heap only when its bucket's turn comes. One that fits no bucket goes straight to the heap,
so the order is exactly the heap's whatever the keys are. `ends` holds each bucket's size, then two more numbers.
"""

import numpy as np

from pathing.search.queues import heap
from scene.support.arrays import Floats, Ints
from scene.support.kernels import kernel, unsigned

RING, CAPACITY = 2048, 16
PER_STEP = 256  # Buckets that a step of ordinary cost spans.
_NEXT, _WAITING = RING, RING + 1  # The number of the bucket whose turn is next, and the items in all of them.


def new_ring() -> tuple[Floats, Ints]:
    # An odd number of rows each, so that the buckets do not compete for the same lines of the cache.
    return np.empty((RING, CAPACITY + 1, 3)), np.empty(RING + 2, np.int64)


@kernel(inner=True)
def clear(ends: Ints) -> None:
    for place in range(RING + 2):
        ends[place] = 0


@kernel(inner=True)
def push(near: Floats, size: int, ring: Floats, ends: Ints, key: float, tie: float, item: float) -> int:
    """Add an item whose key counts in buckets. Returns the heap's new size."""
    ahead = key - ends[_NEXT]
    if ahead >= 0 and ahead < RING:
        bucket = unsigned(int(key) & (RING - 1))
        row = unsigned(ends[bucket])
        if row < CAPACITY:
            ring[bucket, row, 0], ring[bucket, row, 1], ring[bucket, row, 2] = key, tie, item
            ends[bucket] += 1
            ends[_WAITING] += 1
            return size
    return heap.push(near, size, key, tie, item)


@kernel(inner=True)
def bring_forward(near: Floats, size: int, ring: Floats, ends: Ints) -> int:
    """Make the heap's first item the first of all, adding at most CAPACITY. Returns its new size."""
    turn = ends[_NEXT]
    while ends[_WAITING] and (size == 0 or near[0, heap.KEY] >= turn):
        bucket = unsigned(turn & (RING - 1))
        for row in range(unsigned(ends[bucket])):
            size = heap.push(near, size, ring[bucket, row, 0], ring[bucket, row, 1], ring[bucket, row, 2])
        ends[_WAITING] -= ends[bucket]
        ends[bucket], turn = 0, turn + 1
    if size and not ends[_WAITING]:
        turn = int(min(near[0, heap.KEY], 2.0**52)) + 1
    ends[_NEXT] = turn
    return size
