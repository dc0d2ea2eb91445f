"""The open cells of a best-first search: in `lanes` where costs allow that, and otherwise in `buckets`.

Each function takes both queues, one of them None, and compiles to the other's code alone. `size` is the caller's to
keep, and becomes OVERFLOW when the queue is too small.
"""

from typing import Any

from pathing.search.queues import buckets, heap, lanes
from pathing.search.queues.lanes import EMPTY
from scene.support.arrays import Floats, Ints
from scene.support.kernels import kernel

Lanes = tuple[Ints, Ints]  # The entries and their ends.
Buckets = tuple[Floats, Floats, Ints, float]  # The heap, the ring, its ends, and the buckets to a unit of f.
OVERFLOW = -1


@kernel(inner=True)
def clear(in_lanes: Lanes | None, in_buckets: Buckets | None) -> None:
    if in_lanes is not None:
        lanes.clear(in_lanes[0], in_lanes[1])
    if in_buckets is not None:
        buckets.clear(in_buckets[2])


@kernel(inner=True)
def push_source(in_lanes: Lanes | None, in_buckets: Buckets | None, size: int, cell: int, h: Any) -> int:
    if in_buckets is not None:
        near, _, _, per_unit = in_buckets
        return OVERFLOW if size == len(near) else heap.push(near, size, h * per_unit, float(h), float(cell))
    return push(in_lanes, None, size, cell, h, h, 0)


@kernel(inner=True)
def push(in_lanes: Lanes | None, in_buckets: Buckets | None, size: int, cell: int, f: Any, h: Any, rise: Any) -> int:
    """Add a cell whose f lies `rise` above that of the cell being expanded."""
    if in_lanes is not None and lanes.enqueue(in_lanes[0], in_lanes[1], int(rise), int(f), cell):
        return OVERFLOW
    if in_buckets is not None:
        near, ring, ends, per_unit = in_buckets
        if size == len(near):
            return OVERFLOW
        # Of two cells with equal f, the one nearer the goal is likelier to be on the route.
        return buckets.push(near, size, ring, ends, f * per_unit, float(h), float(cell))
    return size


@kernel(inner=True)
def pop(in_lanes: Lanes | None, in_buckets: Buckets | None, size: int) -> tuple[int, int]:
    """The cell with the least f, or EMPTY, and the new size."""
    if in_lanes is not None:
        return lanes.dequeue(in_lanes[0], in_lanes[1]), size
    if in_buckets is not None:
        near, ring, ends, _ = in_buckets
        if size + buckets.CAPACITY > len(near):
            return EMPTY, OVERFLOW
        size = buckets.bring_forward(near, size, ring, ends)
        if size:
            return heap.pop(near, size)
    return EMPTY, size
