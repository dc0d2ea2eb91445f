"""Theta*: A* in which a cell takes its parent's parent when it can see it, so that routes run at any angle.

Nash, Daniel, Koenig and Felner 2007, "Theta*: Any-Angle Path Planning on Grids", in the lazy form of Nash, Koenig and
Tovey 2010: a cell is queued as if the line were clear, and the line is checked only when the cell comes first. A cell
that turns out dearer goes back in the queue, which keeps the route from ever costing more than A*'s.
No line runs through a link: the cell where one arrives is the parent of those beyond it.
"""

import math

import numpy as np

from pathing.cells.neighbours import DX, DZ, NO_CELL, column_of, neighbour
from pathing.cells.steps import CELL_WIDTHS, FIRST_DIRECTION, STRAIGHT, GraphArrays, is_legal, step_cost
from pathing.search import astar
from pathing.search.contract import EXHAUSTED, FOUND, FULL, GAVE_UP, Found, Options
from pathing.search.graph import Graph
from pathing.search.heuristic import estimate, heuristic_for
from pathing.search.line_of_sight import ROUNDING, length_by_witnesses, measure_line
from pathing.search.link_table import Grouped, link_at, rows_of
from pathing.search.queues import heap
from pathing.search.recording import in_cell_widths, record
from pathing.search.scratch import CLOSED, COST_SO_FAR, MARK, OWN, PARENT, SCRATCH, lineage
from pathing.search.string_pulling import Legs, legs_of, taut
from scene.support.arrays import Floats
from scene.support.interrupts import checkpoint
from scene.support.kernels import kernel, signed, unsigned

CHECKED = 1  # In the mark of an open node: the line to its parent is known to be clear.
BY_LINK = OWN  # The column of a node that says whether a link leads to it from its parent, and not a line.
# The links by tail and by head, and the factor from their costs to the graph's.
Linked = tuple[Grouped | None, Grouped | None, float]


def search(graph: Graph, start: int, goal: int, options: Options) -> Found:
    _, _, direct, cap, _ = heuristic_for(graph, goal, "euclidean")
    assert direct is not None
    factors = 0.0, 0.0, direct / STRAIGHT, None if cap is None else cap / STRAIGHT
    by_tail, by_head = (graph.links.by_tail, graph.links.by_head) if graph.links else (None, None)
    task = graph.arrays, (by_tail, by_head, 1 / graph.common_cost), graph.plain, factors, start, goal

    def attempt(log: Floats | None) -> tuple[int, int, int]:
        return _theta_star(*task, options.max_expanded, SCRATCH.nodes, SCRATCH.stamp, SCRATCH.queue[0], log)

    def by_steps() -> Legs:
        """The search saw only cells. Going back to steps where a collider is in the way may lose to A*'s own."""
        found = astar.search(graph, start, goal, Options())
        return legs_of(found.cells, found.links.rows, found.links.at_cells)

    (outcome, expanded, _), events = SCRATCH.run(attempt, len(graph.steps), options.trace)
    events = in_cell_widths(events, graph.common_cost)
    if outcome != FOUND:
        return Found(outcome, expanded, events=events)
    turns = lineage(SCRATCH.nodes, goal)
    legs = Legs([turns])
    if graph.links:
        starts = np.flatnonzero(SCRATCH.nodes[turns[1:], BY_LINK])
        legs = legs_of(turns, graph.links.between(turns[starts], turns[starts + 1]), starts)
    return taut(graph, legs, by_steps)._replace(expanded=expanded, events=events)


@kernel(inner=True)
def _distance(dx: int, dz: int) -> float:
    return math.sqrt(dx * dx + dz * dz)


@kernel(inner=True)
def _best_parent(
    arrays: GraphArrays, links: Linked, nodes: Floats, closed: int, cell: int, g: float, parent: int
) -> tuple[float, int, bool]:
    """The given cost and parent, unless a step or a link from a closed cell is cheaper; and whether a link is."""
    steps, lattice, cost, height = arrays
    for direction in range(8):
        other = neighbour(lattice, cell, direction)
        if is_legal(steps, cell, direction) and nodes[other, MARK] == closed:
            by_step = nodes[other, COST_SO_FAR] + step_cost(cost, height, other, cell, direction, CELL_WIDTHS)
            if by_step * ROUNDING < g:
                g, parent = by_step, other
    _, by_head, link_unit = links
    by_link = False
    first, stop = rows_of(by_head, cell)
    for row in range(first, stop):
        other, link_cost = link_at(by_head, row)
        if nodes[other, MARK] == closed and nodes[other, COST_SO_FAR] + link_cost * link_unit < g:
            g, parent, by_link = nodes[other, COST_SO_FAR] + link_cost * link_unit, other, True
    return g, parent, by_link


@kernel
def _theta_star(
    arrays: GraphArrays,
    links: Linked,
    plain: bool,
    factors: tuple[float, float, float, float | None],
    start: int,
    goal: int,
    max_expanded: int,
    nodes: Floats,
    stamp: int,
    frontier: Floats,
    log: Floats | None,
) -> tuple[int, int, int]:
    steps, lattice, cost, height = arrays
    by_tail, _, link_unit = links
    goal_x, goal_z = column_of(lattice, goal)
    x, z = column_of(lattice, start)
    h = estimate(factors, x - goal_x, z - goal_z)
    nodes[start, MARK], nodes[start, COST_SO_FAR], nodes[start, PARENT] = stamp + CHECKED, 0.0, NO_CELL
    nodes[start, BY_LINK] = False
    size = heap.push(frontier, 0, h, h, float(start))
    expanded, logged = 0, record(log, 0, False, start, NO_CELL, 0.0, h)
    work = 0
    while size:
        f, h = frontier[0, heap.KEY], frontier[0, heap.TIE]
        current, size = heap.pop(frontier, size)
        at = unsigned(current)
        g, parent = nodes[at, COST_SO_FAR], int(nodes[at, PARENT])
        if nodes[at, MARK] == stamp + CLOSED or f != g + h:  # It has been queued again since.
            continue

        if nodes[at, MARK] != stamp + CHECKED:
            hoped, g = g, nodes[parent, COST_SO_FAR]
            if plain:
                g += length_by_witnesses(arrays, current, parent, nodes, stamp + CLOSED)
            else:
                g += measure_line(arrays, current, parent, None)[1]
            if g > hoped * ROUNDING:
                g, parent, nodes[at, BY_LINK] = _best_parent(arrays, links, nodes, stamp + CLOSED, current, g, parent)
                nodes[at, MARK], nodes[at, COST_SO_FAR], nodes[at, PARENT] = stamp + CHECKED, g, parent
                size = heap.push(frontier, size, g + h, h, float(current))
                logged = record(log, logged, False, current, parent, g, h)
                continue
        if expanded == max_expanded:
            return GAVE_UP, expanded, logged
        nodes[at, MARK], nodes[at, COST_SO_FAR] = stamp + CLOSED, g
        expanded += 1
        logged = record(log, logged, True, current, parent, g, h)
        if current == goal:
            return FOUND, expanded, logged

        first, stop = rows_of(by_tail, current)
        if size + 8 + stop - first > len(frontier):
            return FULL, 0, 0
        for row in range(first, stop):
            cell, link_cost = link_at(by_tail, row)
            new_g, mark = g + link_cost * link_unit, nodes[cell, MARK]
            if mark < stamp or (mark != stamp + CLOSED and new_g < nodes[cell, COST_SO_FAR]):
                nodes[cell, MARK], nodes[cell, COST_SO_FAR], nodes[cell, PARENT] = stamp + CHECKED, new_g, current
                nodes[cell, BY_LINK] = True
                next_x, next_z = column_of(lattice, cell)
                new_h = estimate(factors, next_x - goal_x, next_z - goal_z)
                size = heap.push(frontier, size, new_g + new_h, new_h, float(cell))
                logged = record(log, logged, False, cell, current, new_g, new_h)

        anchor = current if parent == NO_CELL or nodes[at, BY_LINK] else parent
        x, z = column_of(lattice, current)
        anchor_x, anchor_z = column_of(lattice, anchor)
        reach = _distance(x - anchor_x, z - anchor_z)
        work = checkpoint(work + 1 + int(reach))  # Its line had about that many cells to check.
        onward = signed(steps[at])
        while onward:
            direction = FIRST_DIRECTION[onward & 255]
            onward &= onward - 1
            cell = neighbour(lattice, current, direction)
            at = unsigned(cell)
            if nodes[at, MARK] == stamp + CLOSED:
                continue
            # The line from the anchor grows by this much, at about the price of this step.
            next_x, next_z = x + DX[direction], z + DZ[direction]
            price = step_cost(cost, height, current, cell, direction, CELL_WIDTHS) / CELL_WIDTHS[direction & 1]
            new_g = g + (_distance(next_x - anchor_x, next_z - anchor_z) - reach) * price
            if nodes[at, MARK] < stamp or new_g * ROUNDING < nodes[at, COST_SO_FAR]:
                nodes[at, MARK], nodes[at, COST_SO_FAR], nodes[at, PARENT] = stamp, new_g, anchor
                nodes[at, BY_LINK] = False
                new_h = estimate(factors, next_x - goal_x, next_z - goal_z)
                size = heap.push(frontier, size, new_g + new_h, new_h, float(cell))
                logged = record(log, logged, False, cell, anchor, new_g, new_h)
    return EXHAUSTED, expanded, logged
