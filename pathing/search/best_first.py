"""The one loop behind A*, Dijkstra, flow fields and their traces.

Hart, Nilsson and Raphael 1968, "A Formal Basis for the Heuristic Determination of Minimum Cost Paths": always expand
the open cell with the least f = g + h. Each cell carries the stamp of the search that last saw it, so nothing is
cleared between searches. The loop is compiled once for each way that it is called: an argument that is None drops
its branch, and costs are whole numbers in `lanes` but floats in `buckets`.
"""

import math
import threading
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pathing.cells.steps import DIAGONAL, DX, DZ, FIRST_DIRECTION, STRAIGHT
from pathing.search.contract import EXHAUSTED, FOUND, FULL, GAVE_UP, NO_LIMIT
from pathing.search.graph import Graph
from pathing.search.pruning import BEYOND_PARENT, DIAGONAL_FIRST
from pathing.search.queues import buckets, heap, lanes
from pathing.search.recording import finished, new_log, record
from scene.support.arrays import Bytes, Floats, Ints
from scene.support.kernels import kernel, prefetch, signed

# Each cell has two numbers side by side: its g, and a mark, which is the search's stamp, plus the direction that
# the cell was entered in, plus CLOSED.
FROM_NOWHERE, CLOSED, NEXT_STAMP = 8, 16, 32
NO_GOAL = -1
# Up to this many cells, where people watch a search step by step, it opens every neighbour as a textbook does.
_TEXTBOOK_CELLS = 128 * 128
_RUNS = np.array([STRAIGHT, DIAGONAL] * 4)
_Z_BITS = 26  # A queued item is x above z, which saves a division for each cell.


class Guide(NamedTuple):
    """The heuristic, as factors on the longer and the shorter offset to the goal and on the straight line."""

    longer: float = 0
    shorter: float = 0
    direct: float | None = None
    fits_lanes: bool = True


class Scratch(threading.local):
    """One thread's buffers. The pages of `marks` take memory only once a search touches them."""

    def __init__(self) -> None:
        self.marks = np.zeros(0, np.int64)
        self.stamp = 0
        self.heap = heap.new_heap(1 << 14)
        self.ring, self.ring_ends = buckets.new_buckets()
        self.lanes, self.lane_ends = lanes.new_lanes(1 << 12)


_SCRATCH = Scratch()
_NO_GUIDE = Guide()


class Explored(NamedTuple):
    """What the loop left behind, which holds good only until this thread's next search."""

    outcome: int
    expanded: int
    costs: NDArray[Any]  # A cell's g is at twice its index.
    marks: Ints  # Its mark is just after that.
    stamp: int
    unit: float  # The size of g's unit, in cell widths.
    events: Floats | None


def explore(
    graph: Graph,
    sources: Ints,
    goal: int = NO_GOAL,
    guide: Guide = _NO_GUIDE,
    *,
    max_expanded: int = NO_LIMIT,
    trace: bool = False,
    scratch: Scratch = _SCRATCH,
) -> Explored:
    """Search from walkable `sources` until `goal` is closed."""
    if len(scratch.marks) < 2 * len(graph.steps):
        scratch.marks = np.zeros(2 * len(graph.steps), np.int64)
    marks, in_lanes = scratch.marks, guide.fits_lanes and graph.uniform
    costs, number = (marks, int) if in_lanes else (marks.view(np.float64), float)
    pruning = DIAGONAL_FIRST if in_lanes and graph.plain and len(graph.steps) > _TEXTBOOK_CELLS else BEYOND_PARENT
    per_unit = buckets.PER_STEP / (STRAIGHT * graph.usual_cost)
    log = new_log() if trace else None
    while True:
        stamp = scratch.stamp = scratch.stamp + NEXT_STAMP
        open_heap, open_lanes = (None, scratch.lanes) if in_lanes else (scratch.heap, None)
        ends = scratch.lane_ends if in_lanes else scratch.ring_ends
        outcome, expanded, logged = _best_first(
            graph.steps, graph.depth, graph.cost, graph.height, pruning, sources, goal,
            number(guide.longer), number(guide.shorter), guide.direct, max_expanded,
            costs, marks, stamp, open_heap, scratch.ring, per_unit, open_lanes, ends, log,
        )  # fmt: skip
        if outcome == FULL and in_lanes:
            scratch.lanes = np.empty(4 * len(scratch.lanes), np.int64)
        elif outcome == FULL:
            scratch.heap = heap.new_heap(4 * len(scratch.heap))
        elif log is not None and logged > len(log):
            log = new_log(logged)
        else:
            unit = (graph.least_cost if graph.cost is None else 1.0) / STRAIGHT
            return Explored(outcome, expanded, costs, marks, stamp, unit, finished(log, logged, unit))


def flood(graph: Graph, sources: Ints) -> tuple[Floats, Bytes]:
    """Dijkstra from all `sources` at once, over everything that they reach.

    Returns each cell's cost in cell widths, or infinity, and the direction of its step back towards the nearest
    source, or FROM_NOWHERE.
    """
    _, _, costs, marks, stamp, unit, _ = explore(graph, sources)
    costs, marks = costs[0 : 2 * len(graph.steps) : 2], marks[1 : 2 * len(graph.steps) : 2]
    reached = marks >= stamp
    arrival = np.where(reached, marks - (stamp + CLOSED), FROM_NOWHERE).astype(np.uint8)
    return np.where(reached, costs, np.inf) * unit, np.where(arrival == FROM_NOWHERE, arrival, arrival ^ 4)


@kernel(inner=True)
def _estimate(longer: Any, shorter: Any, direct: float | None, dx: int, dz: int) -> Any:
    if direct is not None:
        return direct * math.sqrt(dx * dx + dz * dz)
    return longer * max(abs(dx), abs(dz)) + shorter * min(abs(dx), abs(dz))


@kernel(inner=True)
def _step_cost(cost: Floats | None, height: Floats | None, cell: int, neighbour: int, direction: int) -> Any:
    step = _RUNS[direction]
    if height is not None:
        step = math.sqrt(step * step + (STRAIGHT * (height[np.uint64(neighbour)] - height[np.uint64(cell)])) ** 2)
    if cost is not None:
        step = step * (cost[np.uint64(cell)] + cost[np.uint64(neighbour)]) / 2
    return step


@kernel
def _best_first(
    steps: Bytes,
    depth: int,
    cost: Floats | None,
    height: Floats | None,
    pruning: Bytes,
    sources: Ints,
    goal: int,
    longer: Any,
    shorter: Any,
    direct: float | None,
    max_expanded: int,
    costs: NDArray[Any],
    marks: Ints,
    stamp: int,
    open_heap: Floats | None,
    ring: Floats,
    buckets_per_unit: float,
    open_lanes: Ints | None,
    ends: Ints,
    log: Floats | None,
) -> tuple[int, int, int]:
    goal_x, goal_z = divmod(goal, depth)
    size = expanded = logged = 0
    if open_lanes is not None:
        lanes.clear(open_lanes, ends)
    if open_heap is not None:
        buckets.clear(ends)
    for source in sources:
        x, z = divmod(source, depth)
        costs[2 * source], marks[2 * source + 1] = 0, stamp + FROM_NOWHERE
        h = _estimate(longer, shorter, direct, x - goal_x, z - goal_z)
        logged = record(log, logged, False, source, -1, 0, h)
        if open_lanes is not None and lanes.enqueue(open_lanes, ends, 0, int(h), x << _Z_BITS | z):
            return FULL, 0, 0
        if open_heap is not None:
            if size == len(open_heap):
                return FULL, 0, 0
            size = heap.push(open_heap, size, h * buckets_per_unit, float(h), float(x << _Z_BITS | z))

    while True:
        item = lanes.EMPTY
        if open_lanes is not None:
            item = lanes.dequeue(open_lanes, ends)
        if open_heap is not None:
            if size + buckets.CAPACITY + 8 > len(open_heap):
                return FULL, 0, 0
            size = buckets.bring_forward(open_heap, size, ring, ends)
            if size:
                item, size = heap.pop(open_heap, size)
        if item == lanes.EMPTY:
            return EXHAUSTED, expanded, logged
        x, z = item >> _Z_BITS, item & ((1 << _Z_BITS) - 1)
        current = x * depth + z
        arrival = marks[np.uint64(2 * current + 1)] - stamp
        if arrival >= CLOSED:  # It was queued again with a better g, and that entry came first.
            continue
        if expanded == max_expanded:
            return GAVE_UP, expanded, logged
        marks[np.uint64(2 * current + 1)] += CLOSED
        expanded += 1
        g, h = costs[np.uint64(2 * current)], _estimate(longer, shorter, direct, x - goal_x, z - goal_z)
        onward, parent = signed(steps[np.uint64(current)]), -1
        if arrival != FROM_NOWHERE:
            parent = current - DX[arrival & 7] * depth - DZ[arrival & 7]
            if cost is None and height is None:
                onward &= pruning[arrival & 7, steps[np.uint64(parent)]]
        logged = record(log, logged, True, current, parent, g, h)
        if current == goal:
            return FOUND, expanded, logged

        while onward:
            direction = FIRST_DIRECTION[onward & 255]
            onward &= onward - 1
            new_x, new_z = x + DX[direction], z + DZ[direction]
            neighbour = new_x * depth + new_z
            new_g = g + _step_cost(cost, height, current, neighbour, direction)
            mark = marks[np.uint64(2 * neighbour + 1)]
            if (mark < stamp) | ((new_g < costs[np.uint64(2 * neighbour)]) & (mark < stamp + CLOSED)):
                costs[np.uint64(2 * neighbour)], marks[np.uint64(2 * neighbour + 1)] = new_g, stamp + direction
                new_h, item = (
                    _estimate(longer, shorter, direct, new_x - goal_x, new_z - goal_z),
                    new_x << _Z_BITS | new_z,
                )
                logged = record(log, logged, False, neighbour, current, new_g, new_h)
                prefetch(marks, 2 * (2 * neighbour - current))  # The cell beyond is likely to be wanted next.
                if cost is not None:
                    prefetch(cost, 2 * neighbour - current)
                f = new_g + new_h
                if open_lanes is not None and lanes.enqueue(open_lanes, ends, int(f - g - h), int(f), item):
                    return FULL, 0, 0
                if open_heap is not None:
                    # Of two cells with equal f, the one nearer the goal is likelier to be on the route.
                    size = buckets.push(open_heap, size, ring, ends, f * buckets_per_unit, float(new_h), float(item))


@kernel(allocates=True)
def came_from(marks: Ints, stamp: int, depth: int, goal: int) -> Ints:
    """The (n, 2) cells from a source to the closed cell `goal`."""
    cells, count = np.empty((0, 2), np.int64), 0
    for filling in (False, True):  # Count, then fill from the end.
        (x, z), walked = divmod(goal, depth), 0
        while True:
            walked += 1
            if filling:
                cells[count - walked, 0], cells[count - walked, 1] = x, z
            arrival = marks[2 * (x * depth + z) + 1] - stamp - CLOSED
            if arrival == FROM_NOWHERE:
                break
            x, z = x - DX[arrival], z - DZ[arrival]
        if not filling:
            cells, count = np.empty((walked, 2), np.int64), walked
    return cells
