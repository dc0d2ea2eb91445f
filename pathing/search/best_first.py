"""The one loop behind A*, Dijkstra, flow fields and their traces: `textbook.astar`, made fast.

It always expands the open cell with the least f = g + h. Its nodes are stamped, so nothing is cleared between
searches, and a node's mark says from which direction it was entered, in place of `came_from`. The loop is compiled
once for each way that it is called, and an argument that is None drops its branch.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pathing.cells.neighbours import DX, DZ, NO_CELL, NO_DIRECTION, Lattice, column_of, neighbour, prefetch_neighbours
from pathing.cells.steps import FIRST_DIRECTION, STRAIGHT, WHOLE_UNITS, GraphArrays, measure, step_cost
from pathing.search.contract import EXHAUSTED, FOUND, FULL, GAVE_UP, NO_LIMIT
from pathing.search.graph import Graph
from pathing.search.heuristic import Heuristic, estimate
from pathing.search.landmarks.bounds import Landmarks, at_least_bound, prefetch_row, turned_round
from pathing.search.link_table import Grouped, link_at, rows_of
from pathing.search.pruning import BEYOND_PARENT, DIAGONAL_FIRST
from pathing.search.queues import buckets, frontier, heap, lanes
from pathing.search.queues.frontier import OVERFLOW, Buckets, Lanes
from pathing.search.recording import in_cell_widths, record
from pathing.search.scratch import CLOSED, Scratch, ThreadScratch
from scene.support.arrays import Bytes, Floats, Ints
from scene.support.interrupts import checkpoint
from scene.support.kernels import kernel, prefetch, signed, unsigned

# Costs are whole numbers where the queue is `lanes` (uniform cells, no links, a fitting heuristic), and else floats.
# A mark is the stamp, plus a direction, plus CLOSED.
WHOLE_NODE = np.dtype([("cost_so_far", np.int64), ("mark", np.int64)], align=True)
_FLOAT_NODE = np.dtype([("cost_so_far", np.float64), ("mark", np.int64)], align=True)
# Up to this many cells, where people watch a search step by step, it opens every neighbour as a textbook does.
_TEXTBOOK_CELLS = 128 * 128
# In a mark, in place of a direction. The cell's parent is then in `linked_from`, which is None without links.
_BY_LINK = NO_DIRECTION + 1


class Task(NamedTuple):
    """What the loop is told, whatever its ends are. Working this out is a fair share of a short query."""

    arrays: GraphArrays
    links: Grouped | None
    link_unit: float
    pruning: Bytes
    factors: tuple[Any, Any, float | None, float | None]
    landmarks: Landmarks | None
    per_unit: float | None  # Buckets to a unit of f, or None if the queue is lanes.


# What the loop left behind, which holds good only until this thread's next search: its outcome, the cells expanded,
# two numbers for each cell to be viewed as one of the nodes above, their stamp, `linked_from` and the events.
Explored = tuple[int, int, Ints, int, Ints | None, Floats | None]


def _new_queues(rows: int) -> tuple[Any, ...]:
    return lanes.new_lanes(rows), heap.new_heap(4 * rows), *buckets.new_ring()


def new_scratch(rows: int = 1 << 12) -> Scratch:
    return ThreadScratch(np.dtype(np.int64), _new_queues, rows)


_SCRATCH = new_scratch()
_NO_HEURISTIC = Heuristic()


def task_for(
    graph: Graph, heuristic: Heuristic = _NO_HEURISTIC, landmarks: Landmarks | None = None, *, backwards: bool = False
) -> Task:
    """h is `heuristic`, or any `landmarks`' bound where that is more. `backwards` takes links from head to tail."""
    links = None if graph.links is None else graph.links.by_head if backwards else graph.links.by_tail
    if landmarks and backwards:
        landmarks = turned_round(landmarks)
    whole = heuristic.fits_lanes and graph.uniform and links is None and landmarks is None
    number = int if whole else float
    factors = number(heuristic.longer), number(heuristic.shorter), heuristic.direct, heuristic.cap
    arrays = graph.steps, graph.lattice, graph.cost, graph.height
    pruning = DIAGONAL_FIRST if whole and graph.plain and len(graph.steps) > _TEXTBOOK_CELLS else BEYOND_PARENT
    per_unit = None if whole else buckets.PER_STEP / (STRAIGHT * graph.usual_cost)
    return Task(arrays, links, STRAIGHT / graph.common_cost, pruning, factors, landmarks, per_unit)


def explore(
    graph: Graph,
    task: Task,
    sources: Ints,
    goal: int = NO_CELL,
    max_expanded: int = NO_LIMIT,
    trace: bool = False,
    scratch: Scratch = _SCRATCH,
) -> Explored:
    """Search from walkable `sources` until `goal` is closed."""
    count = len(graph.steps)
    linked_from = None if graph.links is None else np.empty(count, np.int64)
    query = task, sources, goal, max_expanded, linked_from, scratch
    (outcome, expanded, _), events = scratch.run(_attempt, 2 * count, trace, query)
    events = in_cell_widths(events, graph.common_cost / STRAIGHT) if trace else None
    return outcome, expanded, scratch.nodes, scratch.stamp, linked_from, events


def _attempt(log: Floats | None, query: tuple[Any, ...]) -> tuple[int, int, int]:
    task, sources, goal, most, linked_from, scratch = query
    arrays, links, link_unit, pruning, factors, landmarks, per_unit = task
    in_lanes, near, ring, ends = scratch.queue
    in_lanes, in_buckets = (in_lanes, None) if per_unit is None else (None, (near, ring, ends, per_unit))
    return _best_first(
        arrays, links, link_unit, pruning, sources, goal, factors, landmarks, most,
        scratch.nodes, scratch.stamp, linked_from, in_lanes, in_buckets, log,
    )  # fmt: skip


def flood(graph: Graph, goals: Ints) -> tuple[Floats, Bytes, NDArray[np.int32]]:
    """Dijkstra backwards from all `goals` at once, over everything that leads to them.

    Returns each cell's cost in cell widths, or infinity; the direction of its next move, or NO_DIRECTION if that is
    no step; and its next cell, or NO_CELL.
    """
    _, _, nodes, stamp, linked_from, _ = explore(graph, task_for(graph, backwards=True), goals)
    count = len(graph.steps)
    cost, directions, next_cells = np.empty(count), np.empty(count, np.uint8), np.empty(count, np.int32)
    records = nodes.view(WHOLE_NODE if graph.uniform and graph.links is None else _FLOAT_NODE)
    _read_out(records, stamp, graph.lattice, linked_from, cost, directions, next_cells)
    cost *= graph.common_cost / STRAIGHT
    return cost, directions, next_cells


@kernel(inner=True)
def _parent_of(lattice: Lattice, linked_from: Ints | None, cell: int, arrival: int) -> int:
    if linked_from is not None and arrival == _BY_LINK:
        return linked_from[unsigned(cell)]
    return NO_CELL if arrival == NO_DIRECTION else neighbour(lattice, cell, arrival ^ 4)


@kernel
def _best_first(
    arrays: GraphArrays,
    links: Grouped | None,
    link_unit: float,
    pruning: Bytes,
    sources: Ints,
    goal: int,
    factors: tuple[Any, Any, float | None, float | None],
    landmarks: Landmarks | None,
    max_expanded: int,
    numbers: Ints,
    stamp: int,
    linked_from: Any,
    in_lanes: Lanes | None,
    in_buckets: Buckets | None,
    log: Floats | None,
) -> tuple[int, int, int]:
    steps, lattice, cost, height = arrays
    # The nodes come as plain numbers, which numba recognises several times as fast as records.
    if in_lanes is not None:
        nodes = numbers.view(WHOLE_NODE)
    if in_buckets is not None:
        nodes = numbers.view(_FLOAT_NODE)
    goal_x, goal_z = column_of(lattice, max(goal, 0))
    size = expanded = logged = work = 0
    frontier.clear(in_lanes, in_buckets)
    for source in sources:
        nodes[source]["cost_so_far"], nodes[source]["mark"] = 0, stamp + NO_DIRECTION
        x, z = column_of(lattice, source)
        h = at_least_bound(estimate(factors, x - goal_x, z - goal_z), landmarks, source, goal)
        logged = record(log, logged, False, source, NO_CELL, 0, h)
        size = frontier.push_source(in_lanes, in_buckets, size, source, h)
        if size == OVERFLOW:
            return FULL, 0, 0

    while True:
        current, size = frontier.pop(in_lanes, in_buckets, size)
        if current == lanes.EMPTY:
            return FULL if size == OVERFLOW else EXHAUSTED, expanded, logged
        node = nodes[unsigned(current)]
        arrival = node["mark"] - stamp
        if arrival >= CLOSED:  # It was queued again with a better g, and that entry came first.
            continue
        if expanded == max_expanded:
            return GAVE_UP, expanded, logged
        node["mark"] += CLOSED
        expanded += 1
        work = checkpoint(work + 1)
        x, z = column_of(lattice, current)
        g = node["cost_so_far"]
        h = at_least_bound(estimate(factors, x - goal_x, z - goal_z), landmarks, current, goal)
        onward, parent = signed(steps[unsigned(current)]), _parent_of(lattice, linked_from, current, arrival)
        if cost is None and height is None and arrival < NO_DIRECTION:
            onward &= pruning[arrival & 7, steps[unsigned(parent)]]
        logged = record(log, logged, True, current, parent, g, h)
        if current == goal:
            return FOUND, expanded, logged

        row, stop = rows_of(links, current)
        while onward or row < stop:
            if links is not None and not onward:
                cell, link_cost = link_at(links, row)
                row += 1
                arrival, new_g = _BY_LINK, g + link_cost * link_unit
                next_x, next_z = column_of(lattice, cell)
            else:
                direction = FIRST_DIRECTION[onward & 255]
                onward &= onward - 1
                cell = neighbour(lattice, current, direction)
                arrival, new_g = signed(direction), g + step_cost(cost, height, current, cell, direction, WHOLE_UNITS)
                next_x, next_z = x + DX[direction], z + DZ[direction]
            node = nodes[unsigned(cell)]
            unseen, still_open = node["mark"] < stamp, node["mark"] < stamp + CLOSED
            if unseen | (still_open & (new_g < node["cost_so_far"])):
                node["cost_so_far"], node["mark"] = new_g, stamp + arrival
                if links is not None and arrival == _BY_LINK:
                    linked_from[unsigned(cell)] = current
                new_h = at_least_bound(estimate(factors, next_x - goal_x, next_z - goal_z), landmarks, cell, goal)
                logged = record(log, logged, False, cell, current, new_g, new_h)
                prefetch(nodes, 2 * cell - current)  # The cell beyond is likely to be wanted next.
                prefetch(cost, 2 * cell - current)
                prefetch(height, 2 * cell - current)
                prefetch_neighbours(lattice, cell)
                prefetch_row(landmarks, 2 * cell - current)
                size = frontier.push(in_lanes, in_buckets, size, cell, new_g + new_h, new_h, new_g + new_h - g - h)
                if size == OVERFLOW:
                    return FULL, 0, 0


@kernel(allocates=True)
def came_from(
    numbers: Ints, stamp: int, arrays: GraphArrays, linked_from: Ints | None, goal: int
) -> tuple[Ints, float, float]:
    """The cells from a source to the closed cell `goal`, and what `measure` makes of them, which spares a call."""
    lattice = arrays[1]
    nodes = numbers.view(WHOLE_NODE)

    def parent_of(cell: int) -> int:
        return _parent_of(lattice, linked_from, cell, nodes[unsigned(cell)]["mark"] - stamp - CLOSED)

    count, cell = 0, goal
    while cell != NO_CELL:
        count, cell = count + 1, parent_of(cell)
    cells, cell = np.empty(count, np.int64), goal
    for row in range(count - 1, -1, -1):
        cells[row], cell = cell, parent_of(cell)
    length, cost = measure(arrays, cells)
    return cells, length, cost


@kernel
def _read_out(
    nodes: NDArray[Any],
    stamp: int,
    lattice: Lattice,
    linked_from: Ints | None,
    cost: Floats,
    directions: Bytes,
    parents: NDArray[np.int32],
) -> None:
    """Fill in each cell's cost and its way back, after a search that closed all that it reached."""
    work = 0
    for cell in range(len(cost)):
        work = checkpoint(work + 1)
        reached = nodes[cell]["mark"] >= stamp
        arrival = nodes[cell]["mark"] - stamp - CLOSED if reached else NO_DIRECTION
        cost[cell] = nodes[cell]["cost_so_far"] if reached else np.inf
        directions[cell] = arrival ^ 4 if arrival < NO_DIRECTION else NO_DIRECTION
        parents[cell] = _parent_of(lattice, linked_from, cell, arrival)
