"""B* (branch star): run straight at the goal, and at a wall split into two branches that follow it either way.

It comes from Chinese game development and has no paper; it is not Berliner's B*. A branch leaves its wall only at a
cell nearer the goal than where it met it, as in Lumelsky and Stepanov 1987, "Path-Planning Strategies for a Point
Mobile Automaton Moving Amidst Unknown Obstacles of Arbitrary Shape". That rule is what finds a route whenever there is
one. There is no heap: all branches wait in one queue and take a step each. The route need not be the shortest.
"""

import math

import numpy as np

from pathing.cells.steps import DIRECTION_OF, DX, DZ
from pathing.search.contract import EXHAUSTED, FOUND, FULL, GAVE_UP, Found, Options
from pathing.search.graph import Graph
from pathing.search.recording import record
from pathing.search.scratch import CLOSED, COST_SO_FAR, MARK, OWN, PARENT, SCRATCH, lineage, x_and_z
from scene.support.arrays import Bytes, Floats, Ints
from scene.support.kernels import kernel

# The columns of a branch: its cell, its STATE, and the squared distance to the goal from where it met its wall.
CELL, STATE, MET_AT = range(3)
# A follower's state is its heading, an even direction, plus 1 if the wall is on its right hand.
RUNNING = 8


def search(graph: Graph, start: int, goal: int, options: Options) -> Found:
    own = SCRATCH
    outcome, expanded, events = own.run(
        lambda log: _branch_star(
            graph.steps, graph.depth, start, goal, options.max_expanded, own.nodes, own.stamp, own.heap, own.spare, log
        ),
        len(graph.steps),
        options.trace,
        graph.least_cost,
    )
    if outcome != FOUND:
        return Found(outcome, expanded, events=events)
    return graph.walked(_merged(graph.steps, graph.depth, lineage(own.nodes, goal)), expanded, events)


@kernel
def _branch_star(
    steps: Bytes,
    depth: int,
    start: int,
    goal: int,
    max_expanded: int,
    nodes: Floats,
    stamp: float,
    branches: Floats,
    followed: Floats,
    log: Floats | None,
) -> tuple[int, int, int]:
    """`branches` is a ring. A cell's OWN is its row of `followed`: the least MET_AT seen there in each state."""
    goal_x, goal_z = divmod(goal, depth)
    ring = len(branches) - 1
    head = tail = rows = expanded = logged = 0

    def queue(cell: int, state: int, met_at: float) -> None:
        """Send a branch on from a cell, unless one has been there that will do all that it would."""
        nonlocal tail, rows
        at = np.uint64(cell)
        if state == RUNNING:
            if nodes[at, MARK] == stamp + CLOSED:
                return
            nodes[at, MARK] = stamp + CLOSED
        else:
            if nodes[at, OWN] < 0:
                for other in range(8):
                    followed[rows, other] = math.inf
                nodes[at, OWN], rows = rows, rows + 1
            if followed[np.uint64(nodes[at, OWN]), state] <= met_at:
                return
            followed[np.uint64(nodes[at, OWN]), state] = met_at
        place = np.uint64(tail & ring)
        branches[place, CELL], branches[place, STATE], branches[place, MET_AT] = cell, state, met_at
        tail += 1

    def visit(cell: int, parent: int, g: float, squared: int) -> None:
        """A cell keeps the parent of its first visit, so that routes have no loops."""
        nonlocal logged
        at = np.uint64(cell)
        if nodes[at, MARK] < stamp:
            nodes[at, MARK], nodes[at, COST_SO_FAR], nodes[at, PARENT], nodes[at, OWN] = stamp, g, parent, -1
            logged = record(log, logged, False, cell, parent, g, math.sqrt(squared))

    visit(start, -1, 0.0, (goal_x - start // depth) ** 2 + (goal_z - start % depth) ** 2)
    queue(start, RUNNING, 0.0)
    while head < tail:
        if max(tail - head, rows) + 2 > ring:
            return FULL, 0, 0
        if expanded == max_expanded:
            return GAVE_UP, expanded, logged
        place = np.uint64(head & ring)
        cell, state, met_at = int(branches[place, CELL]), int(branches[place, STATE]), branches[place, MET_AT]
        head, expanded = head + 1, expanded + 1
        x, z = x_and_z(cell, depth)
        dx, dz = goal_x - x, goal_z - z
        g, legal = nodes[np.uint64(cell), COST_SO_FAR], np.int64(steps[np.uint64(cell)])
        logged = record(log, logged, True, cell, int(nodes[np.uint64(cell), PARENT]), g, math.sqrt(dx * dx + dz * dz))
        if cell == goal:
            return FOUND, expanded, logged

        if state == RUNNING:
            direction = DIRECTION_OF[np.sign(dx) + 1, np.sign(dz) + 1]
            if not legal >> direction & 1:
                direction = DIRECTION_OF[np.sign(dx) + 1, 1] if abs(dx) >= abs(dz) else DIRECTION_OF[1, np.sign(dz) + 1]
            if not legal >> direction & 1:
                if legal:
                    for state in ((direction - 2) & 7, (direction + 3) & 7):
                        queue(cell, state, float(dx * dx + dz * dz))
                continue
        else:
            hand = -2 if state & 1 else 2
            direction = ((state & 6) + hand) & 7
            while not legal >> direction & 1:
                direction = (direction - hand) & 7
        squared = (dx - DX[direction]) ** 2 + (dz - DZ[direction]) ** 2
        onward = cell + DX[direction] * depth + DZ[direction]
        visit(onward, cell, g + (math.sqrt(2) if direction & 1 else 1.0), squared)
        queue(onward, RUNNING if state == RUNNING or squared < met_at else direction + (state & 1), met_at)
    return EXHAUSTED, expanded, logged


@kernel(allocates=True)
def _merged(steps: Bytes, depth: int, chain: Ints) -> Ints:
    """The (n, 2) cells of a chain, without each one that a single legal step can skip."""
    cells, count = np.empty((len(chain), 2), np.int64), 0
    for cell in chain:
        x, z = divmod(cell, depth)
        while count > 1:
            dx, dz = cells[count - 2, 0] - x, cells[count - 2, 1] - z
            if max(abs(dx), abs(dz)) > 1 or not steps[cell] >> DIRECTION_OF[dx + 1, dz + 1] & 1:
                break
            count -= 1
        cells[count, 0], cells[count, 1] = x, z
        count += 1
    return cells[:count]
