"""Where the centre of a body may be.

A scan tests the centres of cells and the steps between them. So a body keeps to those lines, to the squares that they
enclose, and to a little slack round both. A corridor one cell wide is then a line, on which nobody can pass.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from pathing.cells.neighbours import DX, DZ, REGULAR, column_of, neighbour
from pathing.cells.steps import ALL_STEPS
from pathing.grid import Grid
from scene.support.arrays import Bytes, Floats
from scene.support.kernels import kernel

_SHORT = 1e-7  # Cell widths by which a body stops short of an edge, so that rounding never puts it over.


class Ground(NamedTuple):
    steps: Bytes
    lattice: Any
    heights: Floats  # In cell widths.
    costs: Floats  # Empty if they are all the same.
    headroom: float  # Bodies whose feet differ in height by this much do not meet.


def ground_of(grid: Grid) -> Ground:
    """Every grid gives the same types, so that the kernels are compiled once. That is why all arrays are copies."""
    cells, graph = grid._inner.cells, grid._inner.graph(8, False)
    width, count = cells.layout.width, len(cells)
    depth, stack = cells.lattice
    if stack is None:
        none = np.empty(0, np.int32)
        stack = none, np.full(count, REGULAR, np.int32), none.reshape(0, 8), cells.walkable
    lattice = depth, tuple(array.copy() for array in stack)
    headroom = grid.settings.agent_height or 2 * grid.settings.body_radius
    costs = np.empty(0) if graph.cost is None else graph.cost
    return Ground(graph.steps.copy(), lattice, cells.heights / width, costs.copy(), headroom / width)


@kernel(inner=True)
def centre(ground: Ground, cell: int) -> tuple[float, float, float]:
    x, z = column_of(ground.lattice, cell)
    return float(x), ground.heights[cell], float(z)


@kernel(inner=True)
def length(x: float, z: float) -> float:
    return math.sqrt(x * x + z * z)


@kernel(inner=True)
def _while_over(offset: float, rate: float, limit: float) -> tuple[float, float]:
    """The span of t in which `offset + rate * t` is over a limit."""
    if rate == 0:
        return (-math.inf, math.inf) if offset > limit else (math.inf, -math.inf)
    crossing = (limit - offset) / rate
    return (crossing, math.inf) if rate > 0 else (-math.inf, crossing)


@kernel(inner=True)
def _first_edge(steps: int, u: float, v: float, dx: float, dz: float, slack: float, now: float) -> float:
    """When a line, at (u, v) from a cell's centre at time 0, meets an edge. One that is over an edge may come back."""
    first = math.inf
    if dx != 0 and not steps >> (0 if dx > 0 else 4) & 1:
        first = (math.copysign(slack, dx) - u) / dx
    if dz != 0 and not steps >> (2 if dz > 0 else 6) & 1:
        first = min(first, (math.copysign(slack, dz) - v) / dz)
    for diagonal in range(1, 8, 2):
        if not steps >> diagonal & 1:
            x_from, x_until = _while_over(u * DX[diagonal], dx * DX[diagonal], slack)
            z_from, z_until = _while_over(v * DZ[diagonal], dz * DZ[diagonal], slack)
            enters = max(x_from, z_from)
            if now <= enters < min(x_until, z_until):
                first = min(first, enters)
    return max(first, now)


@kernel
def trace(
    ground: Ground, cell: int, x: float, z: float, dx: float, dz: float, slack: float, dearest: float
) -> tuple[float, int]:
    """The share of a straight move that stays on the ground and off cells dearer than `dearest`, and its last cell."""
    column_x, column_z = column_of(ground.lattice, cell)
    u, v = x - column_x, z - column_z
    sign_x, sign_z = math.copysign(1.0, dx), math.copysign(1.0, dz)
    per_x, per_z = 1 / abs(dx), 1 / abs(dz)
    now = 0.0
    while True:
        leaves_x = (0.5 - u * sign_x) * per_x if dx != 0 else math.inf
        leaves_z = (0.5 - v * sign_z) * per_z if dz != 0 else math.inf
        leaves = min(leaves_x, leaves_z)
        if ground.steps[cell] != ALL_STEPS:
            edge = _first_edge(ground.steps[cell], u, v, dx, dz, slack, now)
            if edge <= min(max(leaves, now), 1.0):
                return max(edge - _SHORT / length(dx, dz), 0.0), cell
        if leaves >= 1:
            return 1.0, cell
        now = max(leaves, now)
        if leaves_x <= leaves_z:
            following = neighbour(ground.lattice, cell, 0 if dx > 0 else 4)
            u -= sign_x
        else:
            following = neighbour(ground.lattice, cell, 2 if dz > 0 else 6)
            v -= sign_z
        if len(ground.costs) and ground.costs[following] > dearest:
            return now, cell
        cell = following


@kernel(inner=True)
def sees(ground: Ground, body: Any, cell: int, dearest: float) -> bool:
    """Whether a body can walk straight to the centre of a cell."""
    x, _, z = centre(ground, cell)
    share, end = trace(ground, body.cell, body.x, body.z, x - body.x, z - body.z, body.slack, dearest)
    return share == 1 and end == cell


@kernel
def height_at(ground: Ground, cell: int, x: float, z: float) -> float:
    """The ground slopes evenly from the centre of a cell to those of its neighbours."""
    middle_x, height, middle_z = centre(ground, cell)
    u, v = x - middle_x, z - middle_z
    diagonal = (1 if v > 0 else 7) if u > 0 else (3 if v > 0 else 5)
    rise_x = _rise(ground, cell, 0 if u > 0 else 4, 0.0)
    rise_z = _rise(ground, cell, 2 if v > 0 else 6, 0.0)
    twist = _rise(ground, cell, diagonal, rise_x + rise_z) - rise_x - rise_z
    return height + abs(u) * rise_x + abs(v) * rise_z + abs(u * v) * twist


@kernel(inner=True)
def _rise(ground: Ground, cell: int, direction: int, otherwise: float) -> float:
    if not ground.steps[cell] >> direction & 1:
        return otherwise
    return float(ground.heights[neighbour(ground.lattice, cell, direction)] - ground.heights[cell])
