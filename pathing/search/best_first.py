"""The one loop behind A*, Dijkstra, flow fields and their traces: `textbook.astar`, made fast.

It always expands the open cell with the least f = g + h. Its nodes are stamped, so nothing is cleared between
searches, and a node's mark says from which direction it was entered, in place of `came_from`. The loop is compiled
once for each way that it is called, and an argument that is None drops its branch.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pathing.cells.neighbours import DX, DZ, NO_CELL, NO_DIRECTION, Lattice, column_of, neighbour
from pathing.cells.steps import FIRST_DIRECTION, STRAIGHT, WHOLE_UNITS, Terrain, step_cost
from pathing.search.contract import EXHAUSTED, FOUND, FULL, GAVE_UP, NO_LIMIT
from pathing.search.graph import Graph
from pathing.search.pruning import BEYOND_PARENT, DIAGONAL_FIRST
from pathing.search.queues import buckets, frontier, heap, lanes
from pathing.search.queues.frontier import OVERFLOW, Buckets, Lanes
from pathing.search.recording import in_cell_widths, record
from pathing.search.scratch import CLOSED, Scratch, ThreadScratch
from scene.support.arrays import Bytes, Floats, Ints
from scene.support.kernels import kernel, prefetch, signed, unsigned

# Costs are whole numbers in lanes, and floats in buckets. A mark is the stamp, plus a direction, plus CLOSED.
_WHOLE_NODE = np.dtype([("cost_so_far", np.int64), ("mark", np.int64)], align=True)
_FLOAT_NODE = np.dtype([("cost_so_far", np.float64), ("mark", np.int64)], align=True)
# Up to this many cells, where people watch a search step by step, it opens every neighbour as a textbook does.
_TEXTBOOK_CELLS = 128 * 128


class Heuristic(NamedTuple):
    """h, as factors on the longer and the shorter offset to the goal, or else on the straight line."""

    longer: float = 0
    shorter: float = 0
    direct: float | None = None
    fits_lanes: bool = True


class Explored(NamedTuple):
    """What the loop left behind, which holds good only until this thread's next search."""

    outcome: int
    expanded: int
    nodes: NDArray[Any]
    stamp: int
    events: Floats | None


def new_scratch(rows: int = 1 << 12) -> Scratch:
    return ThreadScratch(_WHOLE_NODE, lambda n: (lanes.new_lanes(n), heap.new_heap(4 * n), *buckets.new_ring()), rows)


_SCRATCH = new_scratch()
_NO_HEURISTIC = Heuristic()


def explore(
    graph: Graph,
    sources: Ints,
    goal: int = NO_CELL,
    heuristic: Heuristic = _NO_HEURISTIC,
    *,
    max_expanded: int = NO_LIMIT,
    trace: bool = False,
    scratch: Scratch = _SCRATCH,
) -> Explored:
    """Search from walkable `sources` until `goal` is closed."""
    whole = heuristic.fits_lanes and graph.uniform
    number = int if whole else float
    factors = number(heuristic.longer), number(heuristic.shorter), heuristic.direct
    terrain = graph.steps, graph.lattice, graph.cost, graph.height
    pruning = DIAGONAL_FIRST if whole and graph.plain and len(graph.steps) > _TEXTBOOK_CELLS else BEYOND_PARENT

    def attempt(log: Floats | None) -> tuple[int, int, int, NDArray[Any]]:
        queues: tuple[Any, Any]
        if whole:
            nodes, queues = scratch.nodes, (scratch.queue[0], None)
        else:
            per_unit = buckets.PER_STEP / (STRAIGHT * graph.usual_cost)
            nodes, queues = scratch.nodes.view(_FLOAT_NODE), (None, (*scratch.queue[1:], per_unit))
        memory = nodes, scratch.stamp, queues[0], queues[1]
        return *_best_first(terrain, pruning, sources, goal, factors, max_expanded, *memory, log), nodes

    (outcome, expanded, _, nodes), events = scratch.run(attempt, len(graph.steps), trace)
    return Explored(outcome, expanded, nodes, scratch.stamp, in_cell_widths(events, graph.common_cost / STRAIGHT))


def flood(graph: Graph, sources: Ints) -> tuple[Floats, Bytes]:
    """Dijkstra from all `sources` at once, over everything that they reach.

    Returns each cell's cost in cell widths, or infinity, and the direction of its step back towards the nearest
    source, or NO_DIRECTION.
    """
    _, _, nodes, stamp, _ = explore(graph, sources)
    nodes = nodes[: len(graph.steps)]
    reached = nodes["mark"] >= stamp
    arrival = np.where(reached, nodes["mark"] - (stamp + CLOSED), NO_DIRECTION).astype(np.uint8)
    cost = np.where(reached, nodes["cost_so_far"], np.inf) * (graph.common_cost / STRAIGHT)
    return cost, np.where(arrival == NO_DIRECTION, arrival, arrival ^ 4)


@kernel(inner=True)
def _estimate(longer: Any, shorter: Any, direct: float | None, dx: int, dz: int) -> Any:
    if direct is not None:
        return direct * math.sqrt(dx * dx + dz * dz)
    return longer * max(abs(dx), abs(dz)) + shorter * min(abs(dx), abs(dz))


@kernel
def _best_first(
    terrain: Terrain,
    pruning: Bytes,
    sources: Ints,
    goal: int,
    factors: tuple[Any, Any, float | None],
    max_expanded: int,
    nodes: NDArray[Any],
    stamp: int,
    in_lanes: Lanes | None,
    in_buckets: Buckets | None,
    log: Floats | None,
) -> tuple[int, int, int]:
    steps, lattice, cost, height = terrain
    longer, shorter, direct = factors
    goal_x, goal_z = column_of(lattice, max(goal, 0))
    size = expanded = logged = 0
    frontier.clear(in_lanes, in_buckets)
    for source in sources:
        nodes[source]["cost_so_far"], nodes[source]["mark"] = 0, stamp + NO_DIRECTION
        x, z = column_of(lattice, source)
        h = _estimate(longer, shorter, direct, x - goal_x, z - goal_z)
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
        x, z = column_of(lattice, current)
        g = node["cost_so_far"]
        h = _estimate(longer, shorter, direct, x - goal_x, z - goal_z)
        onward, parent = signed(steps[unsigned(current)]), NO_CELL
        if arrival != NO_DIRECTION:
            parent = neighbour(lattice, current, arrival ^ 4)
            if cost is None and height is None:
                onward &= pruning[arrival & 7, steps[unsigned(parent)]]
        logged = record(log, logged, True, current, parent, g, h)
        if current == goal:
            return FOUND, expanded, logged

        while onward:
            direction = FIRST_DIRECTION[onward & 255]
            onward &= onward - 1
            cell = neighbour(lattice, current, direction)
            node = nodes[unsigned(cell)]
            new_g = g + step_cost(cost, height, current, cell, direction, WHOLE_UNITS)
            unseen, still_open = node["mark"] < stamp, node["mark"] < stamp + CLOSED
            if unseen | (still_open & (new_g < node["cost_so_far"])):
                node["cost_so_far"], node["mark"] = new_g, stamp + direction
                new_h = _estimate(longer, shorter, direct, x + DX[direction] - goal_x, z + DZ[direction] - goal_z)
                logged = record(log, logged, False, cell, current, new_g, new_h)
                prefetch(nodes, 2 * cell - current)  # The cell beyond is likely to be wanted next.
                prefetch(cost, 2 * cell - current)
                size = frontier.push(in_lanes, in_buckets, size, cell, new_g + new_h, new_h, new_g + new_h - g - h)
                if size == OVERFLOW:
                    return FULL, 0, 0


@kernel(allocates=True)
def came_from(nodes: NDArray[Any], stamp: int, lattice: Lattice, goal: int) -> Ints:
    """The cells from a source to the closed cell `goal`."""

    def parent_of(cell: int) -> int:
        arrival = nodes[unsigned(cell)]["mark"] - stamp - CLOSED
        return NO_CELL if arrival == NO_DIRECTION else neighbour(lattice, cell, arrival ^ 4)

    count, cell = 0, goal
    while cell != NO_CELL:
        count, cell = count + 1, parent_of(cell)
    cells, cell = np.empty(count, np.int64), goal
    for row in range(count - 1, -1, -1):
        cells[row], cell = cell, parent_of(cell)
    return cells
