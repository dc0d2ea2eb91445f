"""Jump point search: A* over only those cells where a shortest route may have to turn.

Harabor and Grastien 2011, "Online Graph Pruning for Pathfinding on Grid Maps", here without corner cutting, and with
the pruning of their 2014 paper: cells along a diagonal are passed through, not queued. Of all equally short routes
only those that go diagonally first are tried. Jumps are scanned for until a table would have paid for itself;
both give the same jump points in the same order, and so the same route.
"""

import math
import threading

import numpy as np
from numpy.typing import NDArray

from pathing.cells.steps import DIAGONAL, STRAIGHT
from pathing.search.contract import EXHAUSTED, FOUND, FULL, GAVE_UP, Found, Options
from pathing.search.graph import Graph
from pathing.search.jps.jumps import MOST_SUCCESSORS, NO_JUMPS, Jumps, build_jumps, successors
from pathing.search.jps.landmarks import NO_LANDMARKS, Landmarks, build_landmarks, lower_bound
from pathing.search.queues import heap
from pathing.search.recording import finished, new_log, record
from scene.support.arrays import Bytes, Floats, Ints
from scene.support.kernels import kernel, prefetch

# The columns of a node; the first four are also those of a successor. ARRIVAL is a direction, NOWHERE or CLOSED.
X, Z, G, ARRIVAL, CELL, H, PARENT = range(7)
NOWHERE, CLOSED = 8, -1
# Cells scanned, per cell of the grid, that cost about as much as building the table.
_TABLE_COST, _QUERIES_THAT_PAY = 12, 32


class _Tables:
    """What is kept with a graph."""

    def __init__(self) -> None:
        self.jumps, self.landmarks, self.scanned = NO_JUMPS, NO_LANDMARKS, 0


class Scratch(threading.local):
    """One thread's buffers. `node_of[cell]` counts only if that node points back, so it is never cleared."""

    def __init__(self) -> None:
        self.node_of = np.zeros(0, np.uint32)
        self.grow(1 << 14)

    def grow(self, rows: int) -> None:
        self.nodes, self.heap = np.empty((rows, 8), np.int64), heap.new_heap(rows)
        self.cells = np.empty((rows, 2), np.int64)


_SCRATCH = Scratch()


def prepare(graph: Graph) -> None:
    tables = _Tables()
    tables.landmarks, tables.jumps = build_landmarks(graph), build_jumps(graph)
    graph.tables["jps"] = tables


def tables_for(graph: Graph, queries: int = 1) -> _Tables:
    """The graph's tables, with the jumps built if past queries, or these, would pay for them."""
    tables = graph.tables.get("jps") or graph.tables.setdefault("jps", _Tables())
    if tables.scanned > _TABLE_COST * len(graph.steps) or (queries >= _QUERIES_THAT_PAY and not len(tables.jumps)):
        tables.scanned, tables.jumps = 0, build_jumps(graph)
    return tables


def scratch_for(graph: Graph) -> Scratch:
    if len(_SCRATCH.node_of) < len(graph.steps):
        _SCRATCH.node_of = np.zeros(len(graph.steps), np.uint32)
    return _SCRATCH


def search(graph: Graph, start: int, goal: int, options: Options) -> Found:
    tables, scratch, steps = tables_for(graph), scratch_for(graph), graph.steps
    log = new_log() if options.trace else None
    while True:
        cells = scratch.cells
        outcome, expanded, logged, scanned, count, length = jump_point_search(
            steps, graph.depth, tables.jumps, tables.landmarks, start, goal, options.max_expanded,
            scratch.node_of, scratch.nodes, scratch.heap, cells, log,
        )  # fmt: skip
        if outcome == FULL:
            scratch.grow(4 * len(cells))
        elif log is not None and logged > len(log):
            log = new_log(logged)
        else:
            break
    tables.scanned += scanned
    events = None if log is None else finished(log, logged, graph.least_cost / STRAIGHT)
    if outcome != FOUND:
        return Found(outcome, expanded, events=events)
    return Found(FOUND, expanded, cells[-count:].copy(), length, length * graph.least_cost, None, events)


@kernel(inner=True)
def _walk_back(nodes: Ints, node: int, cells: Ints) -> tuple[int, float]:
    """Write the route at the end of `cells`. Returns how many it has (0 if they do not fit) and its length."""
    row, diagonals = len(cells) - 1, 0
    x, z = nodes[node, X], nodes[node, Z]
    cells[row, 0], cells[row, 1] = x, z
    while nodes[node, PARENT] >= 0:
        node = nodes[node, PARENT]
        far_x, far_z = abs(nodes[node, X] - x), abs(nodes[node, Z] - z)
        if max(far_x, far_z) > row:
            return 0, 0.0
        dx, dz = (1 if nodes[node, X] > x else -1), (1 if nodes[node, Z] > z else -1)
        # The way out was diagonal first, so the way back is straight first.
        for left in range(max(far_x, far_z), 0, -1):
            x, z, row = x + dx * (left <= far_x), z + dz * (left <= far_z), row - 1
            cells[np.uint64(row), 0], cells[np.uint64(row), 1] = x, z
        diagonals += min(far_x, far_z)
    count = len(cells) - row
    return count, (count - 1 - diagonals) + diagonals * math.sqrt(2)


@kernel
def jump_point_search(
    steps: Bytes,
    depth: int,
    jumps: Jumps,
    landmarks: Landmarks,
    start: int,
    goal: int,
    max_expanded: int,
    node_of: NDArray[np.uint32],
    nodes: Ints,
    frontier: Floats,
    cells: Ints,
    log: Floats | None,
) -> tuple[int, int, int, int, int, float]:
    goal_x, goal_z = divmod(goal, depth)
    size = count = expanded = logged = scanned = 0
    # Successors are written just past the last node, and those that are new are then moved up to join the nodes.
    nodes[0, X], nodes[0, Z], nodes[0, G], nodes[0, ARRIVAL] = start // depth, start % depth, 0, NOWHERE
    current, cell, stop = -1, -1, 1
    while True:
        fresh = range(np.uint64(count), np.uint64(stop))
        for row in fresh:  # Apart from the loop below, so that its reads from memory overlap.
            there = nodes[row, CELL] = nodes[row, X] * depth + nodes[row, Z]
            prefetch(node_of, there)
            for beside in (there - depth, there, there + depth):
                prefetch(jumps, beside)
            dx, dz = abs(nodes[row, X] - goal_x), abs(nodes[row, Z] - goal_z)
            h = STRAIGHT * max(dx, dz) + (DIAGONAL - STRAIGHT) * min(dx, dz)
            nodes[row, H] = max(h, lower_bound(landmarks, there, goal)) if len(landmarks) else h
        for row in fresh:
            there, g, h = nodes[row, CELL], nodes[row, G], nodes[row, H]
            node = node_of[np.uint64(there)]
            if node >= count or nodes[node, CELL] != there:
                node = node_of[np.uint64(there)] = np.uint32(count)
                nodes[node, X], nodes[node, Z], nodes[node, CELL], nodes[node, H] = (
                    nodes[row, X],
                    nodes[row, Z],
                    there,
                    h,
                )
                count += 1
            elif g >= nodes[node, G]:
                continue
            nodes[node, G], nodes[node, ARRIVAL], nodes[node, PARENT] = g, nodes[row, ARRIVAL], current
            size = heap.push(frontier, size, float(g + h), float(h), float(node))
            logged = record(log, logged, False, there, cell, g, h)

        arrival = CLOSED
        while arrival == CLOSED:
            if size == 0:
                return EXHAUSTED, expanded, logged, scanned, 0, 0.0
            current, size = heap.pop(frontier, size)
            arrival = nodes[current, ARRIVAL]
        if expanded == max_expanded:
            return GAVE_UP, expanded, logged, scanned, 0, 0.0
        nodes[current, ARRIVAL] = CLOSED
        expanded += 1
        cell, g, came = nodes[current, CELL], nodes[current, G], nodes[current, PARENT]
        logged = record(log, logged, True, cell, nodes[came, CELL] if came >= 0 else -1, g, nodes[current, H])
        if cell == goal:
            walked, length = _walk_back(nodes, current, cells)
            return FOUND if walked else FULL, expanded, logged, scanned, walked, length
        if max(size, count) + MOST_SUCCESSORS > len(nodes):
            return FULL, 0, 0, 0, 0, 0.0
        here = nodes[current, X], nodes[current, Z]
        stop, looked_at = successors(steps, depth, jumps, here, g, arrival, (goal_x, goal_z), nodes, count)
        scanned += looked_at
