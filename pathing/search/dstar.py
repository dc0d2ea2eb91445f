"""D* Lite: a search from the goal that is repaired, not repeated, when the start moves or the graph changes.

Koenig and Likhachev 2002, "D* Lite". Each cell has its cost to the goal, g, and `rhs`, the best that its neighbours
offer. The queue holds the cells where the two differ. As the start moves, `km` is added to new keys, so that old ones
stay lower bounds and nothing is sorted again. Costs are whole numbers, so that keys tie exactly.
"""

import math
from typing import NamedTuple

import numpy as np

from pathing.cells.steps import DIAGONAL, DX, DZ, FIRST_DIRECTION, STRAIGHT
from pathing.search.contract import EXHAUSTED, FOUND, FULL, GAVE_UP, Found, Options, step_cost
from pathing.search.graph import Graph, Terrain
from pathing.search.queues import heap
from pathing.search.recording import finished, new_log, record
from pathing.search.scratch import COST_SO_FAR, MARK, OWN, SCRATCH, Buffers, x_and_z
from scene.support.arrays import Floats, Ints
from scene.support.kernels import kernel

G, RHS = COST_SO_FAR, OWN
_ROOM_TO_EXPAND = 16
# The cheapest straight and diagonal steps. Dearer ones are rounded up, by at most a part in a billion.
_UNIT, _DIAGONAL = 2048.0 * STRAIGHT, 2048.0 * DIAGONAL
# Huge costs outgrow the whole numbers that a float holds. Beyond those, sums are rounded up and ties are loose.
_EXACT, _ROUND_UP, _TIE = 2.0**53, 1 + 2.0**-51, 1 + 1e-14


class Task(NamedTuple):
    """What every kernel here needs to know."""

    terrain: Terrain
    scale: float  # From the terrain's costs to multiples of the cheapest.
    diagonal_extra: float  # What h adds for each cell along the shorter axis.
    start: int
    goal: int
    km: float
    stamp: float


class Tree:
    """The costs to one goal, as far as they are known, on graphs with no cell cheaper than `least_cost`."""

    def __init__(self, graph: Graph, start: int, goal: int, buffers: Buffers) -> None:
        buffers.begin(len(graph.steps))
        self.goal, self.least_cost = goal, graph.least_cost
        self._buffers, self._start, self._km, self._size = buffers, start, 0.0, 0
        self._changed = np.array([goal])

    def note(self, cells: Ints) -> None:
        """The steps from these cells, or their costs or heights, will differ in the next graph."""
        self._changed = np.concatenate([self._changed, cells])

    def search(self, graph: Graph, start: int, options: Options) -> Found:
        extra = _DIAGONAL - _UNIT if graph.moves == 8 else _UNIT
        (x, z), (last_x, last_z) = divmod(start, graph.depth), divmod(self._start, graph.depth)
        shorter, longer = sorted((abs(x - last_x), abs(z - last_z)))
        self._start, self._km = start, self._km + _UNIT * longer + extra * shorter
        scale = (graph.least_cost if graph.cost is None else 1.0) / self.least_cost
        task = Task(graph.terrain, scale, extra, start, self.goal, self._km, self._buffers.stamp)
        nodes, log = self._buffers.nodes, new_log() if options.trace else None
        counts = 0, 0, 0  # Cells updated, cells expanded and events logged, from which the kernel resumes.
        while True:
            outcome, self._size, counts = _repair(
                task, self._changed, options.max_expanded, nodes, self._buffers.heap, self._size, counts, log
            )
            if outcome != FULL:
                break
            if log is not None and 2 * counts[2] > len(log):
                log = np.vstack([log, new_log(len(log))])
            else:
                self._make_room()
        self._changed, (_, expanded, logged) = np.empty(0, np.int64), counts
        events = finished(log, logged, self.least_cost / _UNIT)
        if outcome != FOUND:
            return Found(outcome, expanded, events=events)
        return graph.walked(_descend(task, nodes), expanded, events)

    def _make_room(self) -> None:
        """Drop the entries that have been superseded, so that a long life does not fill memory. Sorted is heaped."""
        buffers = self._buffers
        entries = buffers.heap[: self._size]
        g, rhs = buffers.nodes[entries[:, heap.ITEM].astype(np.int64)][:, [G, RHS]].T
        entries = np.unique(entries[(g != rhs) & (entries[:, heap.TIE] == np.minimum(g, rhs))], axis=0)
        if 2 * (len(entries) + _ROOM_TO_EXPAND) > len(buffers.heap):
            buffers.resize(4 * len(buffers.heap))
        self._size = len(entries)
        buffers.heap[: self._size] = entries


def search(graph: Graph, start: int, goal: int, options: Options) -> Found:
    return Tree(graph, start, goal, SCRATCH).search(graph, start, options)


@kernel(inner=True)
def _estimate(task: Task, cell: int) -> float:
    (x, z), (start_x, start_z) = x_and_z(cell, task.terrain[1]), x_and_z(task.start, task.terrain[1])
    dx, dz = abs(x - start_x), abs(z - start_z)
    return _UNIT * max(dx, dz) + task.diagonal_extra * min(dx, dz)


@kernel(inner=True)
def _through(task: Task, cell: int, neighbour: int, direction: int, g: float) -> float:
    """`g` plus the step between two cells, which costs the same both ways."""
    _, _, cost, height = task.terrain
    step = _DIAGONAL if direction & 1 else _UNIT
    if len(cost) or len(height) or task.scale != 1:
        step = max(step, np.ceil(step_cost(cost, height, cell, neighbour, direction) * task.scale * _UNIT))
    return g + step if g + step < _EXACT else (g + step) * _ROUND_UP


@kernel(inner=True)
def _best_offer(task: Task, nodes: Floats, cell: int) -> tuple[float, int]:
    """The least cost to the goal by way of a neighbour, and that neighbour or -1."""
    steps, depth, _, _ = task.terrain
    if cell == task.goal:
        return 0.0, -1
    best, chosen, onward = math.inf, -1, np.uint64(steps[np.uint64(cell)])
    while onward:
        direction = FIRST_DIRECTION[onward]
        onward &= onward - np.uint64(1)
        neighbour = cell + DX[direction] * depth + DZ[direction]
        if nodes[np.uint64(neighbour), MARK] == task.stamp:
            offer = _through(task, cell, neighbour, direction, nodes[np.uint64(neighbour), G])
            if offer < best:
                best, chosen = offer, neighbour
    return best, chosen


@kernel(inner=True)
def _touch(task: Task, nodes: Floats, cell: int) -> np.uint64:
    at = np.uint64(cell)
    if nodes[at, MARK] != task.stamp:
        nodes[at, MARK], nodes[at, G], nodes[at, RHS] = task.stamp, math.inf, math.inf
    return at


@kernel(inner=True)
def _queue(
    task: Task, nodes: Floats, frontier: Floats, size: int, log: Floats | None, logged: int, cell: int, parent: int
) -> tuple[int, int]:
    """Queue a cell if its two costs differ. An earlier entry stays, and is known by its tie-break when it comes up."""
    g, rhs = nodes[np.uint64(cell), G], nodes[np.uint64(cell), RHS]
    if g == rhs:
        return size, logged
    least, h = min(g, rhs), _estimate(task, cell)
    size = heap.push(frontier, size, least + h + task.km, least, float(cell))
    return size, record(log, logged, False, cell, parent, least, h)


@kernel
def _repair(
    task: Task,
    changed: Ints,
    max_expanded: int,
    nodes: Floats,
    frontier: Floats,
    size: int,
    counts: tuple[int, int, int],
    log: Floats | None,
) -> tuple[int, int, tuple[int, int, int]]:
    steps, depth, _, _ = task.terrain
    updated, expanded, logged = counts
    start = _touch(task, nodes, task.start)
    while True:
        if size + _ROOM_TO_EXPAND > len(frontier) or (log is not None and logged + _ROOM_TO_EXPAND > len(log)):
            return FULL, size, (updated, expanded, logged)
        if updated < len(changed):
            cell, updated, fell = changed[updated], updated + 1, False
        else:
            # Every cell that ties with the start is settled, as any of them may lie on its route.
            start_key = min(nodes[start, G], nodes[start, RHS]) + task.km
            if not size or frontier[0, heap.KEY] > start_key * _TIE:
                return FOUND if start_key < math.inf else EXHAUSTED, size, (updated, expanded, logged)
            key, least = frontier[0, heap.KEY], frontier[0, heap.TIE]
            cell, size = heap.pop(frontier, size)
            g, rhs, h = nodes[np.uint64(cell), G], nodes[np.uint64(cell), RHS], _estimate(task, cell)
            if g == rhs or least != min(g, rhs):
                continue
            if key < least + h + task.km or expanded == max_expanded:
                size = heap.push(frontier, size, least + h + task.km, least, float(cell))
                if key < least + h + task.km:
                    continue
                return GAVE_UP, size, (updated, expanded, logged)
            expanded, fell = expanded + 1, rhs < g
            if log is not None:
                logged = record(log, logged, True, cell, _best_offer(task, nodes, cell)[1], least, h)
            nodes[np.uint64(cell), G] = rhs if fell else math.inf
            if not fell:
                size, logged = _queue(task, nodes, frontier, size, log, logged, cell, _best_offer(task, nodes, cell)[1])

        # A cost that fell is offered to the neighbours. After anything else they, and the cell, look round again.
        onward = np.int64(steps[np.uint64(cell)])
        for direction in range(8 if fell else 9):
            if direction < 8 and not onward >> direction & 1:
                continue
            other = cell + DX[direction] * depth + DZ[direction] if direction < 8 else cell
            at = _touch(task, nodes, other)
            if fell:
                offer, parent = min(_through(task, cell, other, direction, rhs), nodes[at, RHS]), cell
            else:
                offer, parent = _best_offer(task, nodes, other)
            if offer != nodes[at, RHS]:
                nodes[at, RHS] = offer
                size, logged = _queue(task, nodes, frontier, size, log, logged, other, parent)


@kernel(allocates=True)
def _descend(task: Task, nodes: Floats) -> Ints:
    """The (n, 2) cells from the start to the goal."""
    cells, count, cell = np.empty((256, 2), np.int64), 0, task.start
    while cell >= 0:
        if count == len(cells):
            shorter, cells = cells, np.empty((4 * count, 2), np.int64)
            for row in range(count):
                cells[row, 0], cells[row, 1] = shorter[row, 0], shorter[row, 1]
        cells[count, 0], cells[count, 1] = divmod(cell, task.terrain[1])
        count, cell = count + 1, _best_offer(task, nodes, cell)[1]
    return cells[:count]
