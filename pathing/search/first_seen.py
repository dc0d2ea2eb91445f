"""Breadth-first and greedy best-first search. In both, a cell keeps the parent that saw it first, whatever that costs.

They differ only in the cell that they expand next: the one seen earliest, or the one with the least h.
"""

from typing import Any

from pathing.cells.neighbours import NO_CELL, column_of, neighbour
from pathing.cells.steps import FIRST_DIRECTION, STRAIGHT, WHOLE_UNITS, GraphArrays, step_cost
from pathing.search.contract import EXHAUSTED, FOUND, FULL, GAVE_UP, Found, Options
from pathing.search.graph import Graph
from pathing.search.heuristic import Heuristic, estimate, named
from pathing.search.link_table import Grouped, link_at, rows_of
from pathing.search.queues import heap
from pathing.search.recording import in_cell_widths, record
from pathing.search.scratch import COST_SO_FAR, MARK, PARENT, SCRATCH, lineage
from scene.support.arrays import Floats
from scene.support.interrupts import checkpoint
from scene.support.kernels import kernel, signed


def breadth_first(graph: Graph, start: int, goal: int, options: Options) -> Found:
    return _search(graph, start, goal, options, Heuristic())


def greedy(graph: Graph, start: int, goal: int, options: Options) -> Found:
    factor = options.weight * graph.least_cost / graph.common_cost
    return _search(graph, start, goal, options, named(options.heuristic, graph.moves, factor))


def _search(graph: Graph, start: int, goal: int, options: Options, heuristic: Heuristic) -> Found:
    links = None if graph.links is None else graph.links.by_tail
    factors = float(heuristic.longer), float(heuristic.shorter), heuristic.direct, None
    query = graph.arrays, links, STRAIGHT / graph.common_cost, start, goal, factors, options.max_expanded

    def attempt(log: Floats | None) -> tuple[int, int, int]:
        return _first_seen(*query, SCRATCH.nodes, SCRATCH.stamp, SCRATCH.queue[0], log)

    (outcome, expanded, _), events = SCRATCH.run(attempt, len(graph.steps), options.trace)
    events = in_cell_widths(events, graph.common_cost / STRAIGHT)
    if outcome != FOUND:
        return Found(outcome, expanded, events=events)
    return graph.walked(lineage(SCRATCH.nodes, goal), expanded, events)


@kernel(inner=True)
def _h(factors: Any, lattice: Any, cell: int, goal: int) -> float:
    (x, z), (goal_x, goal_z) = column_of(lattice, cell), column_of(lattice, goal)
    return estimate(factors, x - goal_x, z - goal_z)


@kernel
def _first_seen(
    arrays: GraphArrays,
    links: Grouped | None,
    link_unit: float,
    start: int,
    goal: int,
    factors: Any,
    max_expanded: int,
    nodes: Floats,
    stamp: int,
    frontier: Floats,
    log: Floats | None,
) -> tuple[int, int, int]:
    steps, lattice, cost, height = arrays
    nodes[start, MARK], nodes[start, COST_SO_FAR], nodes[start, PARENT] = stamp, 0, NO_CELL
    logged = record(log, 0, False, start, NO_CELL, 0, _h(factors, lattice, start, goal))
    size = heap.push(frontier, 0, 0.0, 0.0, float(start))
    seen = expanded = work = 0
    while size:
        if expanded == max_expanded:
            return GAVE_UP, expanded, logged
        current, size = heap.pop(frontier, size)
        expanded += 1
        work = checkpoint(work + 1)
        g = nodes[current, COST_SO_FAR]
        logged = record(log, logged, True, current, int(nodes[current, PARENT]), g, _h(factors, lattice, current, goal))
        if current == goal:
            return FOUND, expanded, logged

        onward = signed(steps[current])
        row, stop = rows_of(links, current)
        while onward or row < stop:
            if onward:
                direction = FIRST_DIRECTION[onward & 255]
                onward &= onward - 1
                cell = neighbour(lattice, current, direction)
                step = step_cost(cost, height, current, cell, direction, WHOLE_UNITS)
            else:
                cell, link_cost = link_at(links, row)
                step = link_cost * link_unit
                row += 1
            if nodes[cell, MARK] < stamp:
                if size == len(frontier):
                    return FULL, 0, 0
                nodes[cell, MARK], nodes[cell, COST_SO_FAR], nodes[cell, PARENT] = stamp, g + step, current
                h = _h(factors, lattice, cell, goal)
                logged = record(log, logged, False, cell, current, g + step, h)
                seen += 1
                size = heap.push(frontier, size, h, float(seen), float(cell))
    return EXHAUSTED, expanded, logged
