"""D* Lite: a search from the goal that is repaired, not repeated, when the start moves or the graph changes.

Koenig and Likhachev 2002, "D* Lite". Each cell has its cost to the goal, g, and `rhs`, the best that its neighbours
offer. The queue holds the cells where the two differ. As the start moves, `km` is added to new keys, so that old ones
stay lower bounds and nothing is sorted again. Costs are whole numbers, so that keys tie exactly.
Links are followed backwards, and h is scaled down until none of them is cheaper than its estimate.
"""

import math
from typing import NamedTuple

import numpy as np

from pathing.cells.neighbours import NO_CELL, column_of, neighbour
from pathing.cells.steps import CELL_WIDTHS, DIAGONAL, FIRST_DIRECTION, STRAIGHT, GraphArrays, is_legal, step_cost
from pathing.search.contract import EXHAUSTED, FOUND, FULL, GAVE_UP, NO_CELLS, Found, Options
from pathing.search.graph import Graph
from pathing.search.heuristic import named
from pathing.search.link_table import Grouped, link_at, rows_of
from pathing.search.queues import heap
from pathing.search.recording import in_cell_widths, new_log, record
from pathing.search.scratch import COST_SO_FAR, MARK, OWN, SCRATCH, Scratch
from scene.support.arrays import Floats, Ints
from scene.support.interrupts import checkpoint
from scene.support.kernels import kernel, signed, unsigned

G, RHS = COST_SO_FAR, OWN
# What a repair counts, and resumes from after FULL: the heap's entries, changed cells updated, expansions and events.
QUEUED, UPDATED, EXPANDED, LOGGED = range(4)
_ROOM_TO_EXPAND = 16
# The cheapest straight and diagonal steps. Dearer ones are rounded up, by at most a part in a billion.
_UNIT, _DIAGONAL = 2048.0 * STRAIGHT, 2048.0 * DIAGONAL
# Huge costs outgrow the whole numbers that a float holds. Beyond those, sums are rounded up and ties are loose.
_EXACT, _ROUND_UP, _TIE = 2.0**53, 1 + 2.0**-51, 1 + 1e-14


class Task(NamedTuple):
    """What every kernel here works on."""

    arrays: GraphArrays
    by_tail: Grouped | None
    by_head: Grouped | None
    scale: float  # From the graph's costs to multiples of the cheapest.
    link_unit: float  # From links' costs to whole numbers.
    longer: float  # What h adds for each cell along the longer axis,
    shorter: float  # and along the shorter.
    room: int  # The most entries that one expansion adds.
    start: int
    goal: int
    km: float
    nodes: Floats
    stamp: int
    frontier: Floats
    counts: Ints


class Tree:
    """The costs to one goal, as far as they are known, on any graph that it `suits`."""

    def __init__(self, graph: Graph, start: int, goal: int, scratch: Scratch) -> None:
        scratch.begin(len(graph.steps))
        self.goal = goal
        self._least_cost, self._least_price = graph.least_cost, _least_price(graph)
        self._scratch, self._counts = scratch, np.zeros(4, np.int64)
        self._start, self._km = start, 0.0
        self._changed = np.array([goal])

    def suits(self, graph: Graph) -> bool:
        """Whether no cell or link of a graph is so cheap that this tree's h would overestimate."""
        return graph.least_cost >= self._least_cost and _least_price(graph) >= self._least_price

    def note(self, cells: Ints) -> None:
        """The steps or links from these cells, or their costs or heights, will differ in the next graph."""
        self._changed = np.concatenate([self._changed, cells])

    def search(self, graph: Graph, start: int, options: Options) -> Found:
        scratch, counts = self._scratch, self._counts
        share = self._least_price / self._least_cost
        longer = share * _UNIT // 1
        shorter = share * (_DIAGONAL - _UNIT if graph.moves == 8 else _UNIT) // 1
        (x, z), (last_x, last_z) = graph.cells.column(start), graph.cells.column(self._start)
        dx, dz = abs(x - last_x), abs(z - last_z)
        self._km += longer * max(dx, dz) + shorter * min(dx, dz)
        self._start = start
        counts[[UPDATED, EXPANDED, LOGGED]] = 0
        by_tail, by_head = (graph.links.by_tail, graph.links.by_head) if graph.links else (None, None)
        units = graph.common_cost / self._least_cost, _UNIT / self._least_cost, longer, shorter
        room = _ROOM_TO_EXPAND + (graph.links.most_to_one_cell if graph.links else 0)
        log = new_log() if options.trace else None
        while True:  # Unlike other searches, this one must keep its queue when that grows.
            memory = scratch.nodes, scratch.stamp, scratch.queue[0], counts
            task = Task(graph.arrays, by_tail, by_head, *units, room, start, self.goal, self._km, *memory)
            outcome = _repair(task, self._changed, options.max_expanded, log)
            if outcome != FULL:
                break
            if log is not None and counts[LOGGED] + room > len(log):
                log = np.vstack([log, new_log(len(log))])
            else:
                self._make_room(room)
        self._changed = NO_CELLS
        events = None if log is None else in_cell_widths(log[: counts[LOGGED]], self._least_cost / _UNIT)
        if outcome != FOUND:
            return Found(outcome, int(counts[EXPANDED]), events=events)
        return graph.walked(_descend(task), int(counts[EXPANDED]), events)

    def _make_room(self, room: int) -> None:
        """Drop the entries that have been superseded, so that a long life does not fill memory."""
        scratch = self._scratch
        entries = scratch.queue[0][: self._counts[QUEUED]]
        g, rhs = scratch.nodes[entries[:, heap.ITEM].astype(np.int64)][:, [G, RHS]].T
        # A sorted array is already a valid binary heap.
        entries = np.unique(entries[(g != rhs) & (entries[:, heap.TIE] == np.minimum(g, rhs))], axis=0)
        if 2 * (len(entries) + room) > scratch.rows:
            scratch.grow()
        self._counts[QUEUED] = len(entries)
        scratch.queue[0][: len(entries)] = entries


def search(graph: Graph, start: int, goal: int, options: Options) -> Found:
    return Tree(graph, start, goal, SCRATCH).search(graph, start, options)


def _least_price(graph: Graph) -> float:
    """The least that any step or link costs for each cell width that the heuristic counts for it."""
    if graph.links is None:
        return graph.least_cost
    if "least price" not in graph.tables:
        spans = named(None, graph.moves, 1.0).over(graph.links.offsets) / STRAIGHT
        prices = graph.links.cost[spans > 0] / spans[spans > 0]
        graph.tables["least price"] = float(prices.min(initial=graph.least_cost))
    return graph.tables["least price"]


@kernel(inner=True)
def _estimate(task: Task, cell: int) -> float:
    x, z = column_of(task.arrays[1], cell)
    start_x, start_z = column_of(task.arrays[1], task.start)
    dx, dz = abs(x - start_x), abs(z - start_z)
    return task.longer * max(dx, dz) + task.shorter * min(dx, dz)


@kernel(inner=True)
def _plus_step(task: Task, g: float, cell: int, other: int, direction: int) -> float:
    """`g` plus the step between two cells, which costs the same both ways."""
    _, _, cost, height = task.arrays
    step = _DIAGONAL if direction & 1 else _UNIT
    if len(cost) or len(height) or task.scale != 1:
        step = max(step, np.ceil(step_cost(cost, height, cell, other, direction, CELL_WIDTHS) * task.scale * _UNIT))
    return _plus(g, step)


@kernel(inner=True)
def _plus_link(task: Task, g: float, cost: float) -> float:
    """No link is free, or a route could go round and round a pair of them."""
    return _plus(g, max(1.0, np.ceil(cost * task.link_unit)))


@kernel(inner=True)
def _plus(g: float, move: float) -> float:
    return g + move if g + move < _EXACT else (g + move) * _ROUND_UP


@kernel(inner=True)
def _best_offer(task: Task, cell: int) -> tuple[float, int]:
    """The least cost to the goal by way of a step or a link, and the cell that it leads to or NO_CELL."""
    steps, lattice, _, _ = task.arrays
    if cell == task.goal:
        return 0.0, NO_CELL
    best, chosen = math.inf, NO_CELL
    onward = signed(steps[unsigned(cell)])
    while onward:
        direction = FIRST_DIRECTION[onward & 255]
        onward &= onward - 1
        other = neighbour(lattice, cell, direction)
        if task.nodes[unsigned(other), MARK] == task.stamp:
            offer = _plus_step(task, task.nodes[unsigned(other), G], cell, other, direction)
            if offer < best:
                best, chosen = offer, other
    first, stop = rows_of(task.by_tail, cell)
    for row in range(first, stop):
        other, cost = link_at(task.by_tail, row)
        if task.nodes[unsigned(other), MARK] == task.stamp:
            offer = _plus_link(task, task.nodes[unsigned(other), G], cost)
            if offer < best:
                best, chosen = offer, other
    return best, chosen


@kernel(inner=True)
def _costs_of(task: Task, cell: int) -> tuple[float, float]:
    """A cell's g and rhs, which are infinite when it is first seen."""
    nodes, at = task.nodes, unsigned(cell)
    if nodes[at, MARK] != task.stamp:
        nodes[at, MARK], nodes[at, G], nodes[at, RHS] = task.stamp, math.inf, math.inf
    return nodes[at, G], nodes[at, RHS]


@kernel(inner=True)
def _push(task: Task, cell: int, least: float, h: float) -> None:
    """An earlier entry for the cell stays, and is known by its tie-break when it comes up."""
    task.counts[QUEUED] = heap.push(task.frontier, task.counts[QUEUED], least + h + task.km, least, float(cell))


@kernel(inner=True)
def _update_vertex(task: Task, log: Floats | None, cell: int, rhs: float, parent: int) -> None:
    """Give a cell a new rhs, and queue it if that is not its g."""
    g = task.nodes[unsigned(cell), G]
    task.nodes[unsigned(cell), RHS] = rhs
    if g != rhs:
        h = _estimate(task, cell)
        _push(task, cell, min(g, rhs), h)
        task.counts[LOGGED] = record(log, task.counts[LOGGED], False, cell, parent, min(g, rhs), h)


@kernel(inner=True)
def _reconsider(task: Task, log: Floats | None, cell: int) -> None:
    """Work out a cell's rhs afresh."""
    _, rhs = _costs_of(task, cell)
    offer, parent = _best_offer(task, cell)
    if offer != rhs:
        _update_vertex(task, log, cell, offer, parent)


@kernel(inner=True)
def _reconsider_around(task: Task, log: Floats | None, cell: int) -> None:
    steps, lattice, _, _ = task.arrays
    for direction in range(8):
        if is_legal(steps, cell, direction):
            _reconsider(task, log, neighbour(lattice, cell, direction))
    first, stop = rows_of(task.by_head, cell)
    for row in range(first, stop):
        _reconsider(task, log, link_at(task.by_head, row)[0])
    _reconsider(task, log, cell)


@kernel(inner=True)
def _offer(task: Task, log: Floats | None, cell: int, offer: float, parent: int) -> None:
    if offer < _costs_of(task, cell)[1]:
        _update_vertex(task, log, cell, offer, parent)


@kernel(inner=True)
def _expand(task: Task, log: Floats | None, cell: int, g: float, rhs: float) -> None:
    steps, lattice, _, _ = task.arrays
    if rhs < g:  # Its cost fell, which its neighbours may gain by.
        task.nodes[unsigned(cell), G] = rhs
        for direction in range(8):
            if is_legal(steps, cell, direction):
                other = neighbour(lattice, cell, direction)
                _offer(task, log, other, _plus_step(task, rhs, cell, other, direction), cell)
        first, stop = rows_of(task.by_head, cell)
        for row in range(first, stop):
            other, cost = link_at(task.by_head, row)
            _offer(task, log, other, _plus_link(task, rhs, cost), cell)
    else:  # Its cost rose, so it and all that relied on it must look again.
        task.nodes[unsigned(cell), G] = math.inf
        _update_vertex(task, log, cell, rhs, _best_offer(task, cell)[1])
        _reconsider_around(task, log, cell)


@kernel(inner=True)
def _is_full(task: Task, log: Floats | None) -> bool:
    if log is not None and task.counts[LOGGED] + task.room > len(log):
        return True
    return task.counts[QUEUED] + task.room > len(task.frontier)


@kernel
def _repair(task: Task, changed: Ints, max_expanded: int, log: Floats | None) -> int:
    """Take in the changed cells, then run the paper's ComputeShortestPath."""
    frontier, counts = task.frontier, task.counts
    work = 0
    while counts[UPDATED] < len(changed):
        work = checkpoint(work + 8)
        if _is_full(task, log):
            return FULL
        _reconsider_around(task, log, changed[counts[UPDATED]])
        counts[UPDATED] += 1
    while not _is_full(task, log):
        work = checkpoint(work + 1)
        # Every cell that ties with the start is settled, as any of them may lie on its route.
        start_key = min(_costs_of(task, task.start)) + task.km
        if not counts[QUEUED] or frontier[0, heap.KEY] > start_key * _TIE:
            return FOUND if start_key < math.inf else EXHAUSTED
        key, least = frontier[0, heap.KEY], frontier[0, heap.TIE]
        cell, counts[QUEUED] = heap.pop(frontier, counts[QUEUED])
        g, rhs = _costs_of(task, cell)
        if g == rhs or least != min(g, rhs):  # A later entry has superseded this one.
            continue
        h = _estimate(task, cell)
        if key < least + h + task.km:  # The start has moved since it was queued.
            _push(task, cell, least, h)
        elif counts[EXPANDED] == max_expanded:
            _push(task, cell, least, h)
            return GAVE_UP
        else:
            counts[EXPANDED] += 1
            if log is not None:
                counts[LOGGED] = record(log, counts[LOGGED], True, cell, _best_offer(task, cell)[1], least, h)
            _expand(task, log, cell, g, rhs)
    return FULL


@kernel(allocates=True)
def _descend(task: Task) -> Ints:
    """The cells from the start to the goal."""
    cells = [task.start]
    while cells[-1] != task.goal:
        cells.append(_best_offer(task, cells[-1])[1])
    return np.array(cells)
