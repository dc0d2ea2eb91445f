"""Jump point search: A* over only those cells where a shortest route may have to turn.

Harabor and Grastien 2011, "Online Graph Pruning for Pathfinding on Grid Maps", here without corner cutting, and with
the pruning of their 2014 paper: cells along a diagonal are passed through, not queued. Of all equally short routes
only those that go diagonally first are tried. Jumps are scanned for until a table would have paid for itself;
both give the same jump points in the same order, and so the same route. Jumps run along rows of the flat arrays, so
this folder works out neighbours from `depth`, the number of cells in a row.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pathing.cells.neighbours import NO_CELL, NO_DIRECTION
from pathing.cells.steps import DIAGONAL, STRAIGHT
from pathing.search.contract import EXHAUSTED, FOUND, FULL, GAVE_UP, Found, Options
from pathing.search.graph import Graph
from pathing.search.jps.jumps import MOST_SUCCESSORS, NO_JUMPS, Jumps, build_jumps, successors
from pathing.search.landmarks.bounds import NO_LANDMARKS, Landmarks, at_least_bound, favour_backwards
from pathing.search.queues import heap
from pathing.search.recording import in_cell_widths, record
from pathing.search.scratch import CLOSED, ThreadScratch
from scene.support.arrays import Bytes, Floats, Ints
from scene.support.interrupts import checkpoint
from scene.support.kernels import kernel, prefetch, unsigned

# The columns of a node; the first four are also those of a successor. ARRIVAL is a direction or CLOSED.
X, Z, G, ARRIVAL, CELL, H, PARENT = range(7)
# Cells scanned, per cell of the grid, that cost about as much as building the table.
_TABLE_COST, _QUERIES_THAT_PAY = 12, 32


class _Tables:
    """What is kept with a graph."""

    def __init__(self) -> None:
        self.jumps = NO_JUMPS
        self.scanned = 0


def _new_queue(rows: int) -> tuple[Ints, Floats, Ints]:
    """The nodes of the jump points, their heap, and room for a route."""
    return np.empty((rows, 8), np.int64), heap.new_heap(rows), np.empty(rows, np.int64)


# A cell has only the row of its node, which counts if that node points back to the cell.
SCRATCH = ThreadScratch(np.dtype(np.uint32), _new_queue, 1 << 14)


def prepare(graph: Graph) -> None:
    tables_for(graph, _QUERIES_THAT_PAY)


def tables_for(graph: Graph, queries: int = 1) -> _Tables:
    """The graph's tables, with the jumps built if past queries, or these, would pay for them."""
    tables = graph.tables.get("jps") or graph.tables.setdefault("jps", _Tables())
    if tables.scanned > _TABLE_COST * len(graph.steps) or (queries >= _QUERIES_THAT_PAY and not len(tables.jumps)):
        tables.scanned, tables.jumps = 0, build_jumps(graph)
    return tables


def search(graph: Graph, start: int, goal: int, options: Options) -> Found:
    tables, steps = tables_for(graph), graph.steps
    query = steps, graph.lattice[0], tables.jumps, graph.landmarks or NO_LANDMARKS, start, goal, options.max_expanded
    result, events = SCRATCH.run(_attempt, len(steps), options.trace, query)
    outcome, expanded, _, scanned, count, length = result
    tables.scanned += scanned
    events = None if events is None else in_cell_widths(events, graph.common_cost / STRAIGHT)
    if outcome != FOUND:
        return Found(outcome, expanded, events=events)
    return graph.found(SCRATCH.queue[2][-count:].copy(), expanded, length, length, events)


def _attempt(log: Floats | None, query: tuple[Any, ...]) -> tuple[int, int, int, int, int, float]:
    steps, depth, jumps, landmarks, start, goal, most = query
    nodes, frontier, cells = SCRATCH.queue
    return jump_point_search(
        steps, depth, jumps, landmarks, start, goal, most, SCRATCH.nodes, nodes, frontier, cells, log
    )


@kernel(inner=True)
def _walk_back(nodes: Ints, depth: int, node: int, cells: Ints) -> tuple[int, float]:
    """Write the route at the end of `cells`. Returns how many it has (0 if they do not fit) and its length."""
    row, diagonals = len(cells) - 1, 0
    cell = cells[row] = nodes[node, CELL]
    while nodes[node, PARENT] >= 0:
        parent = nodes[node, PARENT]
        dx, dz = nodes[parent, X] - nodes[node, X], nodes[parent, Z] - nodes[node, Z]
        if max(abs(dx), abs(dz)) > row:
            return 0, 0.0
        # The way out was diagonal first, so the way back is straight first.
        for left in range(max(abs(dx), abs(dz)), 0, -1):
            cell += np.sign(dx) * depth * (left <= abs(dx)) + np.sign(dz) * (left <= abs(dz))
            row -= 1
            cells[unsigned(row)] = cell
        diagonals += min(abs(dx), abs(dz))
        node = parent
    count = len(cells) - row
    return count, (count - 1 - diagonals) + diagonals * math.sqrt(2)


@kernel(inner=True)
def _reverse(cells: Ints) -> None:
    for row in range(len(cells) // 2):
        cells[row], cells[-1 - row] = cells[-1 - row], cells[row]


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
    backwards = favour_backwards(landmarks, start, goal)
    if backwards:
        start, goal = goal, start
    goal_x, goal_z = divmod(goal, depth)
    size = count = expanded = logged = scanned = work = 0
    # Successors are written just past the last node, and those that are new are then moved up to join the nodes.
    nodes[0, X], nodes[0, Z], nodes[0, G], nodes[0, ARRIVAL] = start // depth, start % depth, 0, NO_DIRECTION
    current = cell = NO_CELL
    stop = 1
    while True:
        fresh = range(unsigned(count), unsigned(stop))
        for row in fresh:  # Apart from the loop below, so that its reads from memory overlap.
            there = nodes[row, CELL] = nodes[row, X] * depth + nodes[row, Z]
            prefetch(node_of, there)
            for beside in (there - depth, there, there + depth):
                prefetch(jumps, beside)
            dx, dz = abs(nodes[row, X] - goal_x), abs(nodes[row, Z] - goal_z)
            h = STRAIGHT * max(dx, dz) + (DIAGONAL - STRAIGHT) * min(dx, dz)
            nodes[row, H] = at_least_bound(h, landmarks, there, goal)
        for row in fresh:
            there, g, h = nodes[row, CELL], nodes[row, G], nodes[row, H]
            node = node_of[unsigned(there)]
            if node >= count or nodes[node, CELL] != there:
                node = node_of[unsigned(there)] = np.uint32(count)
                nodes[node, X], nodes[node, Z] = nodes[row, X], nodes[row, Z]
                nodes[node, CELL], nodes[node, H] = there, h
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
            walked, length = _walk_back(nodes, depth, current, cells)
            if backwards:
                _reverse(cells[len(cells) - walked :])
            return FOUND if walked else FULL, expanded, logged, scanned, walked, length
        if max(size, count) + MOST_SUCCESSORS > len(nodes):
            return FULL, 0, 0, 0, 0, 0.0
        here = nodes[current, X], nodes[current, Z]
        stop, looked_at = successors(steps, depth, jumps, here, g, arrival, (goal_x, goal_z), nodes, count)
        scanned += looked_at
        work = checkpoint(work + 1 + stop - count + looked_at)
