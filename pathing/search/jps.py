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

from pathing.search import heap
from pathing.search.contract import EXHAUSTED, FOUND, FULL, GAVE_UP, Found, Options
from pathing.search.graph import Graph
from pathing.search.jumps import NO_JUMPS, Jumps, build_jumps, forced, scan
from pathing.search.landmarks import NO_LANDMARKS, Landmarks, build_landmarks, lower_bound
from pathing.search.recording import finished, new_log, record
from pathing.search.steps import DIAGONAL, DX, DZ, FIRST_DIRECTION, STRAIGHT
from scene.frozen import Bytes, Floats, Ints
from scene.kernels import kernel

# The columns of a node. ARRIVAL holds the direction of the last step to it, 8 at the start, or CLOSED.
CELL, X, Z, G, H, PARENT, ARRIVAL = range(7)
CLOSED = -1
# A diagonal is queued after this many steps, so that a short query does not follow it across the map.
_LONGEST_DIAGONAL = 128
_ROOM_TO_EXPAND = 8 * _LONGEST_DIAGONAL + 8
# Cells scanned, per cell of the grid, that cost about as much as building the table.
_TABLE_COST = 12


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
    tables.jumps, tables.landmarks = build_jumps(graph), build_landmarks(graph)
    graph.tables["jps"] = tables


def search(graph: Graph, start: int, goal: int, options: Options) -> Found:
    tables, scratch = graph.tables.get("jps") or graph.tables.setdefault("jps", _Tables()), _SCRATCH
    steps = graph.steps
    if tables.scanned > _TABLE_COST * len(steps):
        tables.scanned, tables.jumps = 0, build_jumps(graph)
    if len(scratch.node_of) < len(steps):
        scratch.node_of = np.zeros(len(steps), np.uint32)
    log = new_log() if options.trace else None
    while True:
        cells = scratch.cells
        outcome, expanded, logged, scanned, count, length = _jump_point_search(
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
def _onward(steps: Bytes, depth: int, cell: int, arrival: int) -> int:
    """The directions worth trying from a jump point."""
    here = np.int64(steps[np.uint64(cell)])
    if arrival == 8:
        return here
    left, right = 1 << ((arrival + 1) & 7), 1 << ((arrival + 7) & 7)
    if arrival & 1:
        return here & (1 << arrival | left | right)
    behind = np.int64(steps[np.uint64(cell - DX[arrival & 7] * depth - DZ[arrival & 7])])
    sides = forced(arrival, behind, here)
    # Each forced side brings the diagonal between it and straight on.
    return here & (
        1 << arrival | sides | left * (sides >> ((arrival + 2) & 7) & 1) | right * (sides >> ((arrival + 6) & 7) & 1)
    )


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
def _jump_point_search(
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

    def reach(x: int, z: int, g: int, parent: int, direction: int) -> None:
        """Queue a jump point, unless it has been reached at least as cheaply."""
        nonlocal size, count, logged
        cell = x * depth + z
        node = node_of[np.uint64(cell)]
        if node >= count or nodes[node, CELL] != cell:
            node = node_of[np.uint64(cell)] = np.uint32(count)
            count += 1
            dx, dz = abs(x - goal_x), abs(z - goal_z)
            h = STRAIGHT * max(dx, dz) + (DIAGONAL - STRAIGHT) * min(dx, dz)
            if len(landmarks):
                h = max(h, lower_bound(landmarks, cell, goal))
            nodes[node, CELL], nodes[node, X], nodes[node, Z], nodes[node, H] = cell, x, z, h
        elif g >= nodes[node, G]:
            return
        nodes[node, G], nodes[node, PARENT], nodes[node, ARRIVAL] = g, parent, direction
        size = heap.push(frontier, size, float(g + nodes[node, H]), float(nodes[node, H]), float(node))
        logged = record(log, logged, False, cell, nodes[parent, CELL] if parent >= 0 else -1, g, nodes[node, H])

    def run_straight(x: int, z: int, g: int, parent: int, direction: int) -> None:
        nonlocal scanned
        if len(jumps):
            jump = np.int64(jumps[np.uint64(x * depth + z), np.uint64(direction)])
        else:
            jump = scan(steps, depth, x * depth + z, direction)
            scanned += abs(jump) + 8
        dx, dz = DX[direction & 7], DZ[direction & 7]
        if (goal_x - x) * dz == (goal_z - z) * dx:
            to_goal = (goal_x - x) * dx + (goal_z - z) * dz
            if to_goal > 0 and to_goal <= abs(jump):
                jump = to_goal
        if jump > 0:
            reach(x + jump * dx, z + jump * dz, g + jump * STRAIGHT, parent, direction)

    reach(start // depth, start % depth, 0, -1, 8)
    while size:
        if max(size, count) + _ROOM_TO_EXPAND > len(nodes):
            return FULL, 0, 0, 0, 0, 0.0
        current, size = heap.pop(frontier, size)
        arrival = nodes[current, ARRIVAL]
        if arrival == CLOSED:
            continue
        if expanded == max_expanded:
            return GAVE_UP, expanded, logged, scanned, 0, 0.0
        nodes[current, ARRIVAL] = CLOSED
        expanded += 1
        cell, x, z, g = nodes[current, CELL], nodes[current, X], nodes[current, Z], nodes[current, G]
        came = nodes[current, PARENT]
        logged = record(log, logged, True, cell, nodes[came, CELL] if came >= 0 else -1, g, nodes[current, H])
        if cell == goal:
            walked, length = _walk_back(nodes, current, cells)
            return FOUND if walked else FULL, expanded, logged, scanned, walked, length

        onward = _onward(steps, depth, cell, arrival)
        while onward:
            direction = np.int64(FIRST_DIRECTION[np.uint64(onward)])
            onward &= onward - 1
            if not direction & 1:
                run_straight(x, z, g, current, direction)
                continue
            dx, dz, gone = DX[direction], DZ[direction], 0
            in_line = min((goal_x - x) * dx, (goal_z - z) * dz)  # Steps until the goal is straight ahead.
            while True:
                here = np.uint64(cell + gone * (dx * depth + dz))
                jump = np.int64(jumps[here, direction]) if len(jumps) else np.int64(steps[here]) >> direction & 1
                stop = min(in_line, _LONGEST_DIAGONAL) if in_line > gone else _LONGEST_DIAGONAL
                if stop - gone <= abs(jump):
                    jump = stop - gone
                if jump <= 0:
                    break
                gone += jump
                at_x, at_z, at_g = x + gone * dx, z + gone * dz, g + gone * DIAGONAL
                if gone == _LONGEST_DIAGONAL or (at_x == goal_x and at_z == goal_z):
                    reach(at_x, at_z, at_g, current, direction)
                    break
                for side in (direction - 1, (direction + 1) & 7):
                    run_straight(at_x, at_z, at_g, current, side)
    return EXHAUSTED, expanded, logged, scanned, 0, 0.0
