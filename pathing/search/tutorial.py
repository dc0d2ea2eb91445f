"""The A* of the Unity tutorial, faults included. `docs/tutorial-faults.md` shows each fault and its fix.

It keeps the tutorial's names and its costs of 10 and 14. Its list of open nodes is a heap here, in the same order:
by F, then H, then when a node was first added.
"""

import numpy as np

from pathing.search.contract import EXHAUSTED, FOUND, FULL, GAVE_UP, Found, Options
from pathing.search.graph import Graph
from pathing.search.queues import heap
from pathing.search.recording import in_cell_widths, record
from pathing.search.scratch import CLOSED, COST_SO_FAR, MARK, OWN, PARENT, SCRATCH, lineage
from scene.support.arrays import Bools, Floats
from scene.support.interrupts import checkpoint
from scene.support.kernels import kernel

G_COST, ADDED = COST_SO_FAR, OWN  # Columns of a node. ADDED is its place in the order of opening.


def search(graph: Graph, start: int, goal: int, options: Options) -> Found:
    def attempt(log: Floats | None) -> tuple[int, int, int]:
        memory = SCRATCH.nodes, SCRATCH.stamp, SCRATCH.queue[0]
        return _find_path(graph.cells.face(graph.cells.walkable), start, goal, options.max_expanded, *memory, log)

    (outcome, closed, _), events = SCRATCH.run(attempt, len(graph.steps), options.trace)
    events = in_cell_widths(events, 1 / 10)
    if outcome != FOUND:
        return Found(outcome, closed, events=events)
    return graph.walked(lineage(SCRATCH.nodes, goal), closed, events)


@kernel(inner=True)
def _get_distance(dx: int, dz: int) -> int:
    return 14 * min(abs(dx), abs(dz)) + 10 * abs(abs(dx) - abs(dz))


@kernel
def _find_path(
    walkable: Bools,
    start: int,
    goal: int,
    max_expanded: int,
    nodes: Floats,
    stamp: int,
    open_set: Floats,
    log: Floats | None,
) -> tuple[int, int, int]:
    nx, nz = walkable.shape
    goal_x, goal_z = divmod(goal, nz)
    nodes[start, MARK], nodes[start, G_COST], nodes[start, PARENT], nodes[start, ADDED] = stamp, 0, -1, 1
    size, added, closed = heap.push(open_set, 0, 0.0, 0.0, float(start)), 1, 0
    logged = record(log, 0, False, start, -1, 0, 0)
    work = 0
    while size:
        work = checkpoint(work + 1)
        if size + 8 > len(open_set):
            return FULL, 0, 0
        f_cost = int(open_set[0, heap.KEY])
        current, size = heap.pop(open_set, size)
        if nodes[current, MARK] == stamp + CLOSED:
            continue
        if closed == max_expanded:
            return GAVE_UP, closed, logged
        nodes[current, MARK] = stamp + CLOSED
        closed += 1
        g_cost = nodes[current, G_COST]
        logged = record(log, logged, True, current, nodes[current, PARENT], g_cost, f_cost - g_cost)
        if current == goal:
            return FOUND, closed, logged
        here_x, here_z = divmod(current, nz)
        for x in range(max(here_x - 1, 0), min(here_x + 2, nx)):
            for z in range(max(here_z - 1, 0), min(here_z + 2, nz)):
                node = x * nz + z
                if not walkable[x, z] or nodes[node, MARK] == stamp + CLOSED:
                    continue
                new_g_cost = f_cost + _get_distance(x - here_x, z - here_z)  # The fault: F where G belongs.
                if nodes[node, MARK] < stamp:
                    added += 1
                    nodes[node, MARK], nodes[node, ADDED] = stamp, added
                elif new_g_cost >= nodes[node, G_COST]:
                    continue
                h_cost = _get_distance(x - goal_x, z - goal_z)
                nodes[node, G_COST], nodes[node, PARENT] = new_g_cost, current
                tie = h_cost * (nx * nz + 1.0) + nodes[node, ADDED]
                size = heap.push(open_set, size, float(new_g_cost + h_cost), tie, float(node))
                logged = record(log, logged, False, node, current, new_g_cost, h_cost)
    return EXHAUSTED, closed, logged


def get_node_from_position(
    position: tuple[float, ...], size: tuple[float, ...], shape: tuple[int, ...]
) -> tuple[int, ...]:
    """The tutorial's cell for a position, in its float32. It ignores where the grid stands, and clamps."""
    along, extent = np.array(position[::2], np.float32), np.array(size, np.float32)
    percent = np.clip((along + extent / 2) / extent, 0, 1)
    return tuple(np.rint(percent * (np.array(shape, np.float32) - 1)).astype(int).tolist())
