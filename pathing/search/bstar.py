"""B* (branch star): run straight at the goal, and at a wall split into two branches that follow it either way.

It comes from Chinese game development and has no paper; it is not Berliner's B*. A branch leaves its wall only at a
cell nearer the goal than where it met it, as in Lumelsky and Stepanov 1987, "Path-Planning Strategies for a Point
Mobile Automaton Moving Amidst Unknown Obstacles of Arbitrary Shape". That rule is what finds a route whenever there is
one. There is no heap: all branches wait in one queue and take a step each. The route need not be the shortest.
"""

import math

import numpy as np

from pathing.cells.neighbours import DIRECTION_OF, DX, DZ, NO_CELL, Lattice, column_of, neighbour
from pathing.cells.steps import CELL_WIDTHS, is_legal, joins
from pathing.search.contract import EXHAUSTED, FOUND, FULL, GAVE_UP, Found, Options
from pathing.search.graph import Graph
from pathing.search.recording import in_cell_widths, record
from pathing.search.scratch import CLOSED, COST_SO_FAR, MARK, OWN, PARENT, SCRATCH, lineage
from scene.support.arrays import Bytes, Floats, Ints
from scene.support.interrupts import checkpoint
from scene.support.kernels import kernel, unsigned

# The columns of a branch: its cell, its STATE, and the squared distance to the goal from where it met its wall.
CELL, STATE, MET_AT = range(3)
# A follower's state is its heading, an even direction, plus 1 if the wall is on its right hand.
RUNNING = 8


def search(graph: Graph, start: int, goal: int, options: Options) -> Found:
    def attempt(log: Floats | None) -> tuple[int, int, int]:
        branches, followed = SCRATCH.queue
        memory = SCRATCH.nodes, SCRATCH.stamp, branches, followed
        return _branch_star(graph.steps, graph.lattice, start, goal, options.max_expanded, *memory, log)

    (outcome, expanded, _), events = SCRATCH.run(attempt, len(graph.steps), options.trace)
    events = in_cell_widths(events, graph.least_cost)
    if outcome != FOUND:
        return Found(outcome, expanded, events=events)
    return graph.walked(_merged(graph.steps, graph.lattice, lineage(SCRATCH.nodes, goal)), expanded, events)


@kernel
def _branch_star(
    steps: Bytes,
    lattice: Lattice,
    start: int,
    goal: int,
    max_expanded: int,
    nodes: Floats,
    stamp: int,
    branches: Floats,
    followed: Floats,
    log: Floats | None,
) -> tuple[int, int, int]:
    """`branches` is a ring. A cell's OWN is its row of `followed`: the least MET_AT seen there in each state."""
    goal_x, goal_z = column_of(lattice, goal)
    ring = len(branches) - 1
    head = tail = rows = expanded = logged = work = 0

    def queue(cell: int, state: int, met_at: float) -> None:
        """Send a branch on from a cell, unless one has been there that will do all that it would."""
        nonlocal tail, rows
        at = unsigned(cell)
        if state == RUNNING:
            if nodes[at, MARK] == stamp + CLOSED:
                return
            nodes[at, MARK] = stamp + CLOSED
        else:
            if nodes[at, OWN] < 0:
                for other in range(8):
                    followed[rows, other] = math.inf
                nodes[at, OWN], rows = rows, rows + 1
            if followed[unsigned(nodes[at, OWN]), state] <= met_at:
                return
            followed[unsigned(nodes[at, OWN]), state] = met_at
        place = unsigned(tail & ring)
        branches[place, CELL], branches[place, STATE], branches[place, MET_AT] = cell, state, met_at
        tail += 1

    def visit(cell: int, parent: int, g: float, squared: int) -> None:
        """A cell keeps the parent of its first visit, so that routes have no loops."""
        nonlocal logged
        at = unsigned(cell)
        if nodes[at, MARK] < stamp:
            nodes[at, MARK], nodes[at, COST_SO_FAR], nodes[at, PARENT], nodes[at, OWN] = stamp, g, parent, -1
            logged = record(log, logged, False, cell, parent, g, math.sqrt(squared))

    x, z = column_of(lattice, start)
    visit(start, NO_CELL, 0.0, (goal_x - x) ** 2 + (goal_z - z) ** 2)
    queue(start, RUNNING, 0.0)
    while head < tail:
        if max(tail - head, rows) + 2 > ring:
            return FULL, 0, 0
        if expanded == max_expanded:
            return GAVE_UP, expanded, logged
        place = unsigned(head & ring)
        cell, state, met_at = int(branches[place, CELL]), int(branches[place, STATE]), branches[place, MET_AT]
        head, expanded = head + 1, expanded + 1
        work = checkpoint(work + 1)
        x, z = column_of(lattice, cell)
        dx, dz = goal_x - x, goal_z - z
        g = nodes[unsigned(cell), COST_SO_FAR]
        logged = record(log, logged, True, cell, int(nodes[unsigned(cell), PARENT]), g, math.sqrt(dx * dx + dz * dz))
        if cell == goal:
            return FOUND, expanded, logged

        if state == RUNNING:
            direction = DIRECTION_OF[np.sign(dx) + 1, np.sign(dz) + 1]
            if not is_legal(steps, cell, direction):
                direction = DIRECTION_OF[np.sign(dx) + 1, 1] if abs(dx) >= abs(dz) else DIRECTION_OF[1, np.sign(dz) + 1]
            if not is_legal(steps, cell, direction):
                if steps[cell]:
                    for state in ((direction - 2) & 7, (direction + 3) & 7):
                        queue(cell, state, float(dx * dx + dz * dz))
                continue
        else:
            hand = -2 if state & 1 else 2
            direction = ((state & 6) + hand) & 7
            while not is_legal(steps, cell, direction):
                direction = (direction - hand) & 7
        squared = (dx - DX[direction]) ** 2 + (dz - DZ[direction]) ** 2
        onward = neighbour(lattice, cell, direction)
        visit(onward, cell, g + CELL_WIDTHS[direction & 1], squared)
        queue(onward, RUNNING if state == RUNNING or squared < met_at else direction + (state & 1), met_at)
    return EXHAUSTED, expanded, logged


@kernel(allocates=True)
def _merged(steps: Bytes, lattice: Lattice, chain: Ints) -> Ints:
    """The cells of a chain, without each one that a single legal step can skip."""
    cells, count = np.empty_like(chain), 0
    for cell in chain:
        while count > 1 and joins(steps, lattice, cell, cells[count - 2]):
            count -= 1
        cells[count] = cell
        count += 1
    return cells[:count]
