"""Theta*: A* in which a cell takes its parent's parent when it can see it, so that routes run at any angle.

Nash, Daniel, Koenig and Felner 2007, "Theta*: Any-Angle Path Planning on Grids", in the lazy form of Nash, Koenig and
Tovey 2010: a cell is queued as if the line were clear, and the line is checked only when the cell comes first. A cell
that turns out dearer goes back in the queue, which keeps the route from ever costing more than A*'s.
"""

import math

import numpy as np

from pathing.cells.steps import DX, DZ, FIRST_DIRECTION
from pathing.search import astar
from pathing.search.contract import EXHAUSTED, FOUND, FULL, GAVE_UP, Found, Options, step_cost
from pathing.search.graph import Graph, Terrain
from pathing.search.line_of_sight import ROUNDING, along, bumps, laid_out, pulled
from pathing.search.queues import heap
from pathing.search.recording import record
from pathing.search.scratch import CHECKED, CLOSED, COST_SO_FAR, MARK, PARENT, SCRATCH, lineage, x_and_z
from scene.support.arrays import Bools, Floats, Ints
from scene.support.kernels import kernel


def search(graph: Graph, start: int, goal: int, options: Options) -> Found:
    own, (least, unit) = SCRATCH, (1.0, graph.least_cost) if graph.cost is None else (graph.least_cost, 1.0)
    outcome, expanded, events = own.run(
        lambda log: _theta_star(
            graph.terrain, graph.plain, least, start, goal, options.max_expanded, own.nodes, own.stamp, own.heap, log
        ),
        len(graph.steps),
        options.trace,
        unit,
    )
    if outcome != FOUND:
        return Found(outcome, expanded, events=events)
    ways = [lineage(own.nodes, goal)]
    if graph.swept and start != goal and (hit := bumps(graph, ways[0][:-1], ways[0][1:])).any():
        # The search saw only cells. Go back to steps where the body does not fit, which may lose to A*'s own.
        ways = [_in_steps(graph, ways[0], hit), graph.indices(astar.search(graph, start, goal, Options()).cells)]
    return min((laid_out(graph, pulled(graph, way), expanded, events) for way in ways), key=lambda found: found.cost)


def _in_steps(graph: Graph, turns: Ints, hit: Bools) -> Ints:
    """The turns, with every cell of each line that was hit."""
    pairs = np.column_stack([turns[:-1], turns[1:]])
    parts = [graph.indices(laid_out(graph, pair).cells) if bad else pair for pair, bad in zip(pairs, hit, strict=True)]
    return np.concatenate([turns[:1], *(part[1:] for part in parts)])


@kernel(inner=True)
def _distance(dx: int, dz: int) -> float:
    return math.sqrt(dx * dx + dz * dz)


@kernel
def _theta_star(
    terrain: Terrain,
    plain: bool,
    least_cost: float,
    start: int,
    goal: int,
    max_expanded: int,
    nodes: Floats,
    stamp: float,
    frontier: Floats,
    log: Floats | None,
) -> tuple[int, int, int]:
    steps, depth, cost, height = terrain
    goal_x, goal_z = divmod(goal, depth)
    witness = stamp + CLOSED if plain else 0.0
    nodes[start, MARK], nodes[start, COST_SO_FAR], nodes[start, PARENT] = stamp + CHECKED, 0.0, -1
    h = least_cost * _distance(start // depth - goal_x, start % depth - goal_z)
    size, expanded, logged = heap.push(frontier, 0, h, h, float(start)), 0, record(log, 0, False, start, -1, 0.0, h)
    while size:
        if size + 8 > len(frontier):
            return FULL, 0, 0
        f, h = frontier[0, heap.KEY], frontier[0, heap.TIE]
        current, size = heap.pop(frontier, size)
        cell = np.uint64(current)
        g, parent = nodes[cell, COST_SO_FAR], int(nodes[cell, PARENT])
        if nodes[cell, MARK] == stamp + CLOSED or f != g + h:  # It has been queued again since.
            continue

        if nodes[cell, MARK] != stamp + CHECKED:
            hoped, g = g, nodes[parent, COST_SO_FAR] + along(terrain, current, parent, None, nodes, witness)[1]
            if g > hoped * ROUNDING:  # A plain step from a closed neighbour may now be better.
                for direction in range(8):
                    neighbour = current + DX[direction] * depth + DZ[direction]
                    if steps[cell] >> direction & 1 and nodes[neighbour, MARK] == stamp + CLOSED:
                        by_step = nodes[neighbour, COST_SO_FAR] + step_cost(cost, height, neighbour, current, direction)
                        if by_step * ROUNDING < g:
                            g, parent = by_step, neighbour
                nodes[cell, MARK], nodes[cell, COST_SO_FAR], nodes[cell, PARENT] = stamp + CHECKED, g, parent
                size = heap.push(frontier, size, g + h, h, float(current))
                logged = record(log, logged, False, current, parent, g, h)
                continue
        if expanded == max_expanded:
            return GAVE_UP, expanded, logged
        nodes[cell, MARK], nodes[cell, COST_SO_FAR], expanded = stamp + CLOSED, g, expanded + 1
        logged = record(log, logged, True, current, parent, g, h)
        if current == goal:
            return FOUND, expanded, logged

        anchor = current if parent < 0 else parent
        (x, z), (anchor_x, anchor_z) = x_and_z(current, depth), x_and_z(anchor, depth)
        reach, onward = _distance(x - anchor_x, z - anchor_z), np.uint64(steps[cell])
        while onward:
            direction = FIRST_DIRECTION[onward]
            onward &= onward - np.uint64(1)
            next_x, next_z = x + DX[direction], z + DZ[direction]
            neighbour = next_x * depth + next_z
            other = np.uint64(neighbour)
            if nodes[other, MARK] == stamp + CLOSED:
                continue
            # The line from the anchor grows by this much, at about the price of this step.
            price = step_cost(cost, height, current, neighbour, direction) / (math.sqrt(2) if direction & 1 else 1)
            new_g = g + (_distance(next_x - anchor_x, next_z - anchor_z) - reach) * price
            if nodes[other, MARK] < stamp or new_g * ROUNDING < nodes[other, COST_SO_FAR]:
                nodes[other, MARK], nodes[other, COST_SO_FAR], nodes[other, PARENT] = stamp, new_g, anchor
                new_h = least_cost * _distance(next_x - goal_x, next_z - goal_z)
                size = heap.push(frontier, size, new_g + new_h, new_h, float(other))
                logged = record(log, logged, False, neighbour, anchor, new_g, new_h)
    return EXHAUSTED, expanded, logged
