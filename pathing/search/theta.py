"""Theta*: A* in which a cell takes its parent's parent when it can see it, so that routes run at any angle.

Nash, Daniel, Koenig and Felner 2007, "Theta*: Any-Angle Path Planning on Grids", in the lazy form of Nash, Koenig and
Tovey 2010: a cell is queued as if the line were clear, and the line is checked only when the cell comes first. A cell
that turns out dearer goes back in the queue, which keeps the route from ever costing more than A*'s.
"""

import math

import numpy as np

from pathing.cells.neighbours import DX, DZ, NO_CELL, column_of, neighbour
from pathing.cells.steps import CELL_WIDTHS, FIRST_DIRECTION, Terrain, is_legal, step_cost
from pathing.search import astar
from pathing.search.contract import EXHAUSTED, FOUND, FULL, GAVE_UP, Found, Options
from pathing.search.graph import Graph
from pathing.search.line_of_sight import ROUNDING, length_by_witnesses, measure_line
from pathing.search.queues import heap
from pathing.search.recording import in_cell_widths, record
from pathing.search.scratch import CLOSED, COST_SO_FAR, MARK, PARENT, SCRATCH, lineage
from pathing.search.string_pulling import collides, laid_out, pulled
from scene.support.arrays import Bools, Floats, Ints
from scene.support.kernels import kernel, signed, unsigned

CHECKED = 1  # In the mark of an open node: the line to its parent is known to be clear.


def search(graph: Graph, start: int, goal: int, options: Options) -> Found:
    def attempt(log: Floats | None) -> tuple[int, int, int]:
        least_cost = graph.least_cost / graph.common_cost
        memory = SCRATCH.nodes, SCRATCH.stamp, SCRATCH.queue[0]
        return _theta_star(graph.terrain, graph.plain, least_cost, start, goal, options.max_expanded, *memory, log)

    (outcome, expanded, _), events = SCRATCH.run(attempt, len(graph.steps), options.trace)
    events = in_cell_widths(events, graph.common_cost)
    if outcome != FOUND:
        return Found(outcome, expanded, events=events)
    ways = [lineage(SCRATCH.nodes, goal)]
    if graph.swept and start != goal and (hit := collides(graph, ways[0][:-1], ways[0][1:])).any():
        # The search saw only cells. Go back to steps where the body does not fit, which may lose to A*'s own.
        ways = [_in_steps(graph, ways[0], hit), astar.search(graph, start, goal, Options()).cells]
    return min((laid_out(graph, pulled(graph, way), expanded, events) for way in ways), key=lambda found: found.cost)


def _in_steps(graph: Graph, turns: Ints, hit: Bools) -> Ints:
    """The turns, with every cell of each line that was hit."""
    pairs = np.column_stack([turns[:-1], turns[1:]])
    parts = [laid_out(graph, pair).cells if bad else pair for pair, bad in zip(pairs, hit, strict=True)]
    return np.concatenate([turns[:1], *(part[1:] for part in parts)])


@kernel(inner=True)
def _distance(dx: int, dz: int) -> float:
    return math.sqrt(dx * dx + dz * dz)


@kernel(inner=True)
def _best_parent(terrain: Terrain, nodes: Floats, closed: int, cell: int, g: float, parent: int) -> tuple[float, int]:
    """The given cost and parent, unless a plain step from a closed neighbour is cheaper."""
    steps, lattice, cost, height = terrain
    for direction in range(8):
        other = neighbour(lattice, cell, direction)
        if is_legal(steps, cell, direction) and nodes[other, MARK] == closed:
            by_step = nodes[other, COST_SO_FAR] + step_cost(cost, height, other, cell, direction, CELL_WIDTHS)
            if by_step * ROUNDING < g:
                g, parent = by_step, other
    return g, parent


@kernel
def _theta_star(
    terrain: Terrain,
    plain: bool,
    least_cost: float,
    start: int,
    goal: int,
    max_expanded: int,
    nodes: Floats,
    stamp: int,
    frontier: Floats,
    log: Floats | None,
) -> tuple[int, int, int]:
    steps, lattice, cost, height = terrain
    goal_x, goal_z = column_of(lattice, goal)
    x, z = column_of(lattice, start)
    h = least_cost * _distance(x - goal_x, z - goal_z)
    nodes[start, MARK], nodes[start, COST_SO_FAR], nodes[start, PARENT] = stamp + CHECKED, 0.0, NO_CELL
    size = heap.push(frontier, 0, h, h, float(start))
    expanded, logged = 0, record(log, 0, False, start, NO_CELL, 0.0, h)
    while size:
        if size + 8 > len(frontier):
            return FULL, 0, 0
        f, h = frontier[0, heap.KEY], frontier[0, heap.TIE]
        current, size = heap.pop(frontier, size)
        at = unsigned(current)
        g, parent = nodes[at, COST_SO_FAR], int(nodes[at, PARENT])
        if nodes[at, MARK] == stamp + CLOSED or f != g + h:  # It has been queued again since.
            continue

        if nodes[at, MARK] != stamp + CHECKED:
            hoped, g = g, nodes[parent, COST_SO_FAR]
            if plain:
                g += length_by_witnesses(terrain, current, parent, nodes, stamp + CLOSED)
            else:
                g += measure_line(terrain, current, parent, None)[1]
            if g > hoped * ROUNDING:
                g, parent = _best_parent(terrain, nodes, stamp + CLOSED, current, g, parent)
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

        anchor = current if parent == NO_CELL else parent
        x, z = column_of(lattice, current)
        anchor_x, anchor_z = column_of(lattice, anchor)
        reach = _distance(x - anchor_x, z - anchor_z)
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
                new_h = least_cost * _distance(next_x - goal_x, next_z - goal_z)
                size = heap.push(frontier, size, new_g + new_h, new_h, float(cell))
                logged = record(log, logged, False, cell, anchor, new_g, new_h)
    return EXHAUSTED, expanded, logged
