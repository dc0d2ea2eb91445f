"""Many jump point searches in one kernel call. A prepared query is so short that Python would otherwise keep
threads from running side by side."""

import threading
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pathing.search.contract import FOUND, FULL, NO_LIMIT, Found
from pathing.search.graph import Graph
from pathing.search.jps.jps import SCRATCH, jump_point_search, tables_for
from pathing.search.jps.jumps import Jumps
from pathing.search.landmarks.bounds import NO_LANDMARKS, Landmarks
from scene.support.arrays import Bytes, Floats, Ints
from scene.support.interrupts import checkpoint
from scene.support.kernels import kernel, signed
from scene.support.threads import in_chunks

# The columns of an answer. Its cells are the rows from FIRST up to STOP of one block.
_EXPANDED, _FIRST, _STOP, _BLOCK = range(4)
_FIRST_ROWS, _USUAL_ROWS = 1 << 14, 1 << 20


class Answers(NamedTuple):
    """Found routes, in cell widths."""

    length: Floats
    cost: Floats
    answers: Ints
    blocks: dict[int, Ints]

    @property
    def expanded(self) -> Ints:
        return self.answers[:, _EXPANDED]

    def found(self, query: int) -> Found:
        expanded, first, stop, block = self.answers[query].tolist()
        return Found(FOUND, expanded, self.blocks[block][first:stop], self.length.item(query), self.cost.item(query))


class _Room(threading.local):
    """Where a thread stacks its routes. Few large arrays cost far fewer page faults than many small ones."""

    def __init__(self) -> None:
        self.rows = _FIRST_ROWS
        self.free = np.empty(self.rows, np.int64)

    def renew(self, least: int) -> None:
        self.rows = max(min(4 * self.rows, _USUAL_ROWS), least)
        self.free = np.empty(self.rows, np.int64)


def search_many(graph: Graph, starts: Ints, goals: Ints) -> Answers:
    """Search on all cores between pairs of walkable cells that are known to be connected."""
    tables, count = tables_for(graph, len(starts)), len(starts)
    depth = graph.cells.layout.shape[1]
    lengths, answers = np.empty(count), np.empty((count, 4), np.int64)
    blocks: dict[int, Ints] = {}
    room = _Room()

    def run(chunk: slice) -> None:
        SCRATCH.begin(len(graph.steps))
        first = chunk.start
        while first < chunk.stop:
            nodes, frontier, _ = SCRATCH.queue
            stop, top = _search_each(
                graph.steps, depth, tables.jumps, graph.landmarks or NO_LANDMARKS, starts, goals, first, chunk.stop,
                SCRATCH.nodes, nodes, frontier, room.free, lengths, answers,
            )  # fmt: skip
            blocks[first], room.free = room.free[top:], room.free[:top]
            if stop == first and top >= SCRATCH.rows:  # One query alone is too much for the scratch.
                SCRATCH.grow()
            if stop < chunk.stop:
                room.renew(SCRATCH.rows)
            first = stop

    in_chunks(run, count)
    return Answers(lengths, lengths * graph.common_cost, answers, blocks)


@kernel
def _search_each(
    steps: Bytes,
    depth: int,
    jumps: Jumps,
    landmarks: Landmarks,
    starts: Ints,
    goals: Ints,
    first: int,
    stop: int,
    node_of: NDArray[np.uint32],
    nodes: Ints,
    frontier: Floats,
    cells: Ints,
    lengths: Floats,
    answers: Ints,
) -> tuple[int, int]:
    """Stack routes up from the end of `cells` until there is no room. Returns the next query and the top row."""
    query, top = first, len(cells)
    work = 0
    while query < stop and top:
        outcome, expanded, _, _, count, lengths[query] = jump_point_search(
            steps, depth, jumps, landmarks, starts[query], goals[query], signed(NO_LIMIT),
            node_of, nodes, frontier, cells[:top], None,
        )  # fmt: skip
        if outcome == FULL:
            break
        answers[query, _EXPANDED], answers[query, _FIRST], answers[query, _STOP] = expanded, top - count, top
        query, top = query + 1, top - count
        work = checkpoint(work + expanded + count)
    for done in range(first, query):
        answers[done, _FIRST] -= top
        answers[done, _STOP] -= top
        answers[done, _BLOCK] = first
    return query, top
