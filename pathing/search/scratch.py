"""The memory that searches work in, and the loop that grows it. Nodes are stamped, so nothing is ever cleared."""

import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from pathing.search.contract import FULL
from pathing.search.queues.heap import new_heap
from pathing.search.recording import new_log
from scene.support.arrays import Floats, Ints
from scene.support.kernels import kernel

# A node counts only if its mark is at least the search's stamp. Between stamps there is room for a node's state:
# CLOSED, and below that whatever a search wants to note.
CLOSED, NEXT_STAMP = 16, 32
# The columns of the usual node. OWN is each search's to use.
MARK, COST_SO_FAR, PARENT, OWN = range(4)
_USUAL_NODE = np.dtype((np.float64, 4))


def _heap_and_spare(rows: int) -> tuple[Floats, Floats]:
    return new_heap(rows), np.empty((rows, 8))


class Scratch:
    """A node for each cell, whose pages take memory only once they are touched, and a queue of `rows` entries."""

    def __init__(
        self, node: np.dtype[Any] = _USUAL_NODE, new_queue: Callable[[int], Any] = _heap_and_spare, rows: int = 1 << 12
    ) -> None:
        self._node, self._new_queue = node, new_queue
        self.nodes: Any = np.zeros(0, node)
        self.rows, self.queue = rows, new_queue(rows)
        self.stamp = 0

    def begin(self, nodes: int) -> None:
        """Forget the last search, and make room for this many nodes."""
        if len(self.nodes) < nodes:
            self.nodes = np.zeros(nodes, self._node)
        self.stamp += NEXT_STAMP

    def grow(self) -> None:
        """Replace the queue with a larger, empty one."""
        self.rows *= 4
        self.queue = self._new_queue(self.rows)

    def run(self, attempt: Callable[..., Any], nodes: int, trace: bool, query: Any = None) -> tuple[Any, Floats | None]:
        """Call `attempt(log)` until its queue and its log are large enough. Returns its result and its events.

        That result starts with the outcome, the number of nodes expanded and the number of events.
        A `query` is passed on after the log, which is quicker than a closure.
        """
        log = new_log() if trace else None
        while True:
            self.begin(nodes)
            result = attempt(log) if query is None else attempt(log, query)
            if result[0] == FULL:
                self.grow()
            elif log is None:
                return result, None
            elif result[2] <= len(log):
                return result, log[: result[2]]
            else:
                log = new_log(result[2])


class ThreadScratch(Scratch, threading.local):
    """A Scratch of which each thread gets its own."""


SCRATCH = ThreadScratch()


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
