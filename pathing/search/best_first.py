"""The one loop behind A*, Dijkstra, flow fields and their traces.

Hart, Nilsson and Raphael 1968, "A Formal Basis for the Heuristic Determination of Minimum Cost Paths": always expand
the open cell with the least f = g + h. Each cell carries the stamp of the search that last saw it, so nothing is
cleared between searches. An argument that is None compiles its branch away.
"""

import math
import threading
from typing import NamedTuple

import numpy as np

from pathing.search import heap, lanes
from pathing.search.contract import EXHAUSTED, FOUND, FULL, GAVE_UP, NO_LIMIT
from pathing.search.graph import Graph
from pathing.search.recording import finished, new_log, record
from pathing.search.steps import DIAGONAL, DX, DZ, FIRST_DIRECTION, STRAIGHT
from scene.frozen import Bytes, Floats, Ints
from scene.kernels import kernel

# A cell's row holds its g and a mark: the stamp, plus the direction that it was entered in, plus CLOSED.
COST_SO_FAR, MARK = range(2)
FROM_NOWHERE, CLOSED, NEXT_STAMP = 8, 16, 32
NO_GOAL = -1
# h = guide[0] * the longer offset + guide[1] * the shorter + guide[2] * the straight-line distance.
Guide = tuple[float, float, float]
NO_GUIDE = (0.0, 0.0, 0.0)


def _worth_trying() -> Bytes:
    """By the direction of arrival and the parent's steps: the steps to cells that the parent cannot reach itself."""
    direction_of = {step: direction for direction, step in enumerate(zip(DX.tolist(), DZ.tolist(), strict=True))}
    parents_steps, table = np.arange(256), np.zeros((8, 256), np.uint8)
    for (dx, dz), arrival in direction_of.items():
        for (next_dx, next_dz), onward in direction_of.items():
            shortcut = direction_of.get((dx + next_dx, dz + next_dz), 8)
            if onward != arrival ^ 4:
                table[arrival, parents_steps >> shortcut & 1 == 0] |= 1 << onward
    return table


_WORTH_TRYING = _worth_trying()
_RUNS = np.array([STRAIGHT, DIAGONAL] * 4, np.float64)


class Scratch(threading.local):
    """One thread's buffers. The pages of `nodes` take memory only once a search touches them."""

    def __init__(self) -> None:
        self.nodes = np.zeros((0, 2))
        self.stamp = 0.0
        self.heap = heap.new_heap(1 << 14)
        self.lanes = np.empty((lanes.LANES, 1 << 15, 2))
        self.lane_ends = np.empty((lanes.LANES, 2), np.int64)


_SCRATCH = Scratch()


class Explored(NamedTuple):
    """What the loop left behind. `nodes` holds good only until this thread's next search."""

    outcome: int
    expanded: int
    nodes: Floats
    stamp: float
    unit: float  # The size of g's unit, in cell widths.
    events: Floats | None


def explore(
    graph: Graph,
    sources: Ints,
    goal: int = NO_GOAL,
    guide: Guide = NO_GUIDE,
    *,
    in_lanes: bool = True,
    max_expanded: int = NO_LIMIT,
    trace: bool = False,
    scratch: Scratch = _SCRATCH,
) -> Explored:
    """Search from walkable `sources`. `in_lanes` promises that `guide` is one which `lanes` can serve."""
    if len(scratch.nodes) < len(graph.steps):
        scratch.nodes = np.zeros((len(graph.steps), 2))
    in_lanes = in_lanes and graph.uniform
    log = new_log() if trace else None
    while True:
        stamp = scratch.stamp = scratch.stamp + NEXT_STAMP
        queues = (None, scratch.lanes) if in_lanes else (scratch.heap, None)
        outcome, expanded, logged = _best_first(
            graph.steps, graph.depth, graph.cost, graph.height, sources, goal, guide, max_expanded,
            scratch.nodes, stamp, *queues, scratch.lane_ends, log,
        )  # fmt: skip
        if outcome == FULL and in_lanes:
            scratch.lanes = np.empty((lanes.LANES, 4 * scratch.lanes.shape[1], 2))
        elif outcome == FULL:
            scratch.heap = heap.new_heap(4 * len(scratch.heap))
        elif log is not None and logged > len(log):
            log = new_log(logged)
        else:
            unit = (graph.least_cost if graph.cost is None else 1.0) / STRAIGHT
            return Explored(outcome, expanded, scratch.nodes, stamp, unit, finished(log, logged, unit))


def flood(graph: Graph, sources: Ints) -> tuple[Floats, Bytes]:
    """Dijkstra from all `sources` at once, over everything that they reach.

    Returns each cell's cost in cell widths, or infinity, and the direction of its step back towards the nearest
    source, or FROM_NOWHERE.
    """
    _, _, nodes, stamp, unit, _ = explore(graph, sources)
    cost_so_far, marks = nodes[: len(graph.steps)].T
    reached = marks >= stamp
    arrival = np.where(reached, marks - (stamp + CLOSED), FROM_NOWHERE).astype(np.uint8)
    return np.where(reached, cost_so_far * unit, np.inf), np.where(arrival == FROM_NOWHERE, arrival, arrival ^ 4)


@kernel(inner=True)
def _estimate(guide: Guide, dx: int, dz: int) -> float:
    longer, shorter = float(max(abs(dx), abs(dz))), float(min(abs(dx), abs(dz)))
    estimate = guide[0] * longer + guide[1] * shorter
    return estimate + guide[2] * math.sqrt(longer * longer + shorter * shorter) if guide[2] else estimate


@kernel
def _best_first(
    steps: Bytes,
    depth: int,
    cost: Floats | None,
    height: Floats | None,
    sources: Ints,
    goal: int,
    guide: Guide,
    max_expanded: int,
    nodes: Floats,
    stamp: float,
    open_heap: Floats | None,
    open_lanes: Floats | None,
    lane_ends: Ints,
    log: Floats | None,
) -> tuple[int, int, int]:
    goal_x, goal_z = divmod(goal, depth)
    size = expanded = logged = 0
    for lane in range(lanes.LANES):
        lane_ends[lane, lanes.HEAD] = lane_ends[lane, lanes.TAIL] = 0
    for source in sources:
        nodes[source, COST_SO_FAR], nodes[source, MARK] = 0.0, stamp + FROM_NOWHERE
        h = _estimate(guide, source // depth - goal_x, source % depth - goal_z)
        logged = record(log, logged, False, source, -1, 0.0, h)
        if open_lanes is not None:
            lanes.enqueue(open_lanes, lane_ends, 0.0, h, source)
        if open_heap is not None:
            if size == len(open_heap):
                return FULL, 0, 0
            size = heap.push(open_heap, size, h, h, source)

    while True:
        current = -1
        if open_lanes is not None:
            current = lanes.dequeue(open_lanes, lane_ends)
        if open_heap is not None and size:
            current, size = heap.pop(open_heap, size) if size + 8 < len(open_heap) else (-2, size)
        if current < 0:
            return EXHAUSTED if current == -1 else FULL, expanded, logged
        cell = np.uint64(current)
        arrival = int(nodes[cell, MARK] - stamp)
        if arrival >= CLOSED:  # It was queued again with a better g, and that entry came first.
            continue
        if expanded == max_expanded:
            return GAVE_UP, expanded, logged
        nodes[cell, MARK] += CLOSED
        expanded += 1
        column = np.int64(np.uint32(current) // np.uint32(depth))
        dx, dz = column - goal_x, current - column * depth - goal_z
        g, h = nodes[cell, COST_SO_FAR], _estimate(guide, dx, dz)
        onward, parent = np.uint64(steps[cell]), -1
        if arrival != FROM_NOWHERE:
            parent = current - DX[arrival & 7] * depth - DZ[arrival & 7]
            if cost is None and height is None:
                onward &= _WORTH_TRYING[arrival & 7, steps[np.uint64(parent)]]
        logged = record(log, logged, True, current, parent, g, h)
        if current == goal:
            return FOUND, expanded, logged

        while onward:
            direction = FIRST_DIRECTION[onward]
            onward &= onward - np.uint64(1)
            neighbour = np.uint64(current + DX[direction] * depth + DZ[direction])
            step = _RUNS[direction]
            if height is not None:
                step = math.sqrt(step * step + (STRAIGHT * (height[neighbour] - height[cell])) ** 2)
            if cost is not None:
                step *= (cost[cell] + cost[neighbour]) / 2
            new_g, mark = g + step, nodes[neighbour, MARK]
            if (mark < stamp) | ((new_g < nodes[neighbour, COST_SO_FAR]) & (mark < stamp + CLOSED)):
                nodes[neighbour, COST_SO_FAR], nodes[neighbour, MARK] = new_g, stamp + direction
                new_h = _estimate(guide, dx + DX[direction], dz + DZ[direction])
                logged = record(log, logged, False, np.int64(neighbour), current, new_g, new_h)
                if open_lanes is not None:
                    lanes.enqueue(open_lanes, lane_ends, step + new_h - h, new_g + new_h, np.int64(neighbour))
                if open_heap is not None:
                    # Of two cells with equal f, the one nearer the goal is likelier to be on the route.
                    size = heap.push(open_heap, size, new_g + new_h, new_h, np.int64(neighbour))


@kernel(allocates=True)
def came_from(nodes: Floats, stamp: float, depth: int, goal: int) -> Ints:
    """The (n, 2) cells from a source to the closed cell `goal`."""
    cells, count = np.empty((0, 2), np.int64), 0
    for filling in (False, True):  # Count, then fill from the end.
        (x, z), walked = divmod(goal, depth), 0
        while True:
            walked += 1
            if filling:
                cells[count - walked, 0], cells[count - walked, 1] = x, z
            arrival = int(nodes[x * depth + z, MARK] - stamp) - CLOSED
            if arrival == FROM_NOWHERE:
                break
            x, z = x - DX[arrival], z - DZ[arrival]
        if not filling:
            cells, count = np.empty((walked, 2), np.int64), walked
    return cells
