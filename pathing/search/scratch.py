"""The memory that B*, D* Lite, Theta* and Polyanya work in. Nodes are stamped, so nothing is cleared between runs."""

import threading
from collections.abc import Callable

import numpy as np

from pathing.search.contract import FULL
from pathing.search.queues.heap import new_heap
from pathing.search.recording import finished, new_log
from scene.support.arrays import Floats, Ints
from scene.support.kernels import kernel

# The columns of a node, which counts only if its MARK is at least the stamp. OWN is each search's to use.
MARK, COST_SO_FAR, PARENT, OWN = range(4)
# What may be added to the stamp in a mark.
OPEN, CHECKED, CLOSED, NEXT_STAMP = range(4)


class Buffers:
    """The pages of `nodes` take memory only once a search touches them. `spare` has as many rows as `heap`."""

    def __init__(self) -> None:
        self.nodes, self.stamp = np.zeros((0, 4)), 0.0
        self.resize(1 << 12)

    def resize(self, rows: int) -> None:
        self.heap, self.spare = new_heap(rows), np.empty((rows, 8))

    def begin(self, nodes: int) -> None:
        """Forget the last search, and make room for this many nodes."""
        if len(self.nodes) < nodes:
            self.nodes = np.zeros((nodes, 4))
        self.stamp += NEXT_STAMP

    def run(
        self, attempt: Callable[[Floats | None], tuple[int, int, int]], nodes: int, trace: bool, unit: float
    ) -> tuple[int, int, Floats | None]:
        """Call `attempt(log)` until everything fits. Returns the outcome, the nodes expanded and the events."""
        log = new_log() if trace else None
        while True:
            self.begin(nodes)
            outcome, expanded, logged = attempt(log)
            if outcome == FULL:
                self.resize(4 * len(self.heap))
            elif log is not None and logged > len(log):
                log = new_log(logged)
            else:
                return outcome, expanded, finished(log, logged, unit)


class _PerThread(Buffers, threading.local):
    pass


SCRATCH: Buffers = _PerThread()


@kernel(inner=True)
def x_and_z(cell: int, depth: int) -> tuple[int, int]:
    """As divmod, but unsigned division is several times quicker."""
    x = int(np.int64(np.uint32(cell) // np.uint32(depth)))
    return x, cell - x * depth


@kernel(allocates=True)
def lineage(nodes: Floats, last: int) -> Ints:
    """The nodes from the one that has no parent down to `last`."""
    count, node = 0, last
    while node >= 0:
        count, node = count + 1, int(nodes[node, PARENT])
    chain, node = np.empty(count, np.int64), last
    for row in range(count - 1, -1, -1):
        chain[row], node = node, int(nodes[node, PARENT])
    return chain
