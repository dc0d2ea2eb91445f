"""A binary heap in the rows of a float array: least key first, then least tie-break. The caller keeps its size."""

import numpy as np

from scene.support.arrays import Floats
from scene.support.kernels import kernel, signed, unsigned

KEY, TIE, ITEM = range(3)


def new_heap(rows: int) -> Floats:
    return np.empty((rows, 3))


@kernel(inner=True)
def _before(key: float, tie: float, other_key: float, other_tie: float) -> bool:
    return (key < other_key) | ((key == other_key) & (tie < other_tie))


@kernel(inner=True)
def _move(heap: Floats, to: int, source: int) -> None:
    heap[to, KEY], heap[to, TIE], heap[to, ITEM] = heap[source, KEY], heap[source, TIE], heap[source, ITEM]


@kernel(inner=True)
def push(heap: Floats, size: int, key: float, tie: float, item: float) -> int:
    """Add an item, for which there must be room, and return the new size."""
    hole = unsigned(size)
    while hole:
        above = (hole - unsigned(1)) >> unsigned(1)
        if not _before(key, tie, heap[above, KEY], heap[above, TIE]):
            break
        _move(heap, hole, above)
        hole = above
    heap[hole, KEY], heap[hole, TIE], heap[hole, ITEM] = key, tie, item
    return size + 1


@kernel(inner=True)
def pop(heap: Floats, size: int) -> tuple[int, int]:
    """Remove the first item from a heap that is not empty. Returns it and the new size."""
    first, last = int(heap[0, ITEM]), unsigned(size - 1)
    # Sink the hole to the bottom without a hard-to-predict test, then let the last item rise from there.
    hole, child = unsigned(0), unsigned(1)
    while child < last:
        sibling = child + unsigned(1)
        child += unsigned(_before(heap[sibling, KEY], heap[sibling, TIE], heap[child, KEY], heap[child, TIE]))
        _move(heap, hole, child)
        hole, child = child, child + child + unsigned(1)
    push(heap, signed(hole), heap[last, KEY], heap[last, TIE], heap[last, ITEM])
    return first, size - 1
