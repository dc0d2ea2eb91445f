"""The search for a refuge: the nearest cell that is clear of every claim."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pathing.cells.neighbours import DX, DZ, NO_CELL, neighbour
from pathing.search.queues.heap import new_heap, pop, push
from pathing.simulation.crowd.bodies import DETOUR_CELLS, Body
from pathing.simulation.crowd.claims import distance_to_segment, is_claimed
from pathing.simulation.crowd.ground import Ground, centre, length, sees
from scene.support.arrays import Floats, Ints
from scene.support.kernels import kernel

SQUEEZE = 0.101  # Cell widths of overlap that a plan may have, since the least slack lets a body slide past.
_SQUEEZE_TOLL = 3.0
# A row of `obstacles`: a disc, and the factor on the cost of a step through it. An infinite one bars the step.
X, Y, Z, RADIUS, TOLL = range(5)


class Search(NamedTuple):
    """Scratch arrays. A cell's entries count only while its stamp is the present one."""

    stamps: NDArray[np.int64]
    cost_so_far: Floats
    came_from: NDArray[np.int32]
    stamp: Ints  # One number.
    frontier: Floats
    way: NDArray[np.int32]  # The way that was found fills the end of this.


def new_search(cells: int, widest: float) -> Search:
    budget = min(int(1500 + 300 * widest**2), 100_000)
    by_cell = np.zeros(cells, np.int64), np.empty(cells), np.empty(cells, np.int32)
    return Search(*by_cell, np.zeros(1, np.int64), new_heap(8 * budget + 16), np.empty(budget + 1, np.int32))


@kernel
def _toll(
    obstacles: Floats,
    count: int,
    headroom: float,
    radius: float,
    squeeze: float,
    step: tuple[float, float, float, float, float],
) -> float:
    """The factor on the cost of a step: from x, y and z, by dx and dz. Stepping away from a disc is free."""
    x, y, z, dx, dz = step
    toll = 1.0
    for row in range(count):
        off_x, off_z = obstacles[row, X] - x, obstacles[row, Z] - z
        if off_x * dx + off_z * dz > 0 and obstacles[row, TOLL] > toll and abs(obstacles[row, Y] - y) < headroom:
            gap = distance_to_segment(off_x, off_z, dx, dz) - radius - obstacles[row, RADIUS]
            if gap < -squeeze:
                toll = obstacles[row, TOLL]
            elif gap < 0:
                toll = max(toll, _SQUEEZE_TOLL)
    return toll


@kernel
def find_refuge(
    ground: Ground,
    search: Search,
    body: Body,
    claims: Floats,
    claim_count: int,
    clearance: float,
    obstacles: Floats,
    obstacle_count: int,
) -> tuple[int, bool]:
    """Dijkstra from a body to the first cell where a disc of radius `clearance` touches no claim.

    Returns that cell and True, or else the farthest cell that was reached and False. A body may squeeze past
    an obstacle by as much as `clearance` is short of its radius.
    """
    search.stamp[0] += 2
    opened, closed = search.stamp[0], search.stamp[0] + 1
    squeeze = max(body.radius - clearance, 0.0)
    size = 0
    cell = NO_CELL  # The first round starts from where the body stands, which is seldom the centre of its cell.
    for _ in range(len(search.way) - 1):
        is_start = cell == NO_CELL
        here = body.cell if is_start else cell
        x, y, z = (body.x, body.y, body.z) if is_start else centre(ground, cell)
        for direction in range(9 if is_start else 8):
            if direction < 8 and not ground.steps[here] >> direction & 1:
                continue
            other = neighbour(ground.lattice, here, direction) if direction < 8 else here
            if search.stamps[other] == closed or (is_start and not sees(ground, body, other, math.inf)):
                continue
            to_x, _, to_z = centre(ground, other)
            step = x, y, z, to_x - x, to_z - z
            toll = _toll(obstacles, obstacle_count, ground.headroom, body.radius, squeeze, step)
            if is_start and direction < 8 and direction % 2 == 0:
                # One that is wedged against a wall can only slide along it, and not head for a cell's centre.
                step = x, y, z, float(DX[direction]), float(DZ[direction])
                slide = _toll(obstacles, obstacle_count, ground.headroom, body.radius, 0.0, step)
                toll = min(toll, _SQUEEZE_TOLL * slide)
            cost = toll * (length(to_x - x, to_z - z) + 1e-9) + (0.0 if is_start else search.cost_so_far[cell])
            if cost < (search.cost_so_far[other] if search.stamps[other] == opened else math.inf):
                search.stamps[other] = opened
                search.cost_so_far[other] = cost
                search.came_from[other] = cell
                size = push(search.frontier, size, cost, other, other)
        following = NO_CELL
        while size and following == NO_CELL:
            popped, size = pop(search.frontier, size)
            following = popped if search.stamps[popped] == opened else NO_CELL
        if following == NO_CELL:
            break
        cell = following
        search.stamps[cell] = closed
        x, y, z = centre(ground, cell)
        if not is_claimed(claims, claim_count, x, y, z, clearance, ground.headroom):
            return cell, True
    return cell, False


@kernel(inner=True)
def take_detour(search: Search, body: Body, refuge: int) -> int:
    """Give a body the start of the way that was just found. Returns the row of `search.way` at which that begins."""
    first = len(search.way)
    cell = refuge
    while cell != NO_CELL:
        first -= 1
        search.way[first] = cell
        cell = search.came_from[cell]
    body.detour_at = 0
    body.detour_last = min(len(search.way) - first, DETOUR_CELLS) - 1
    for at in range(body.detour_last + 1):
        body.detour[at] = search.way[first + at]
    return first
