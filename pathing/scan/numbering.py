"""From surfaces to cells: one surface of each column becomes its face, and the others are numbered after those."""

from typing import NamedTuple

import numpy as np

from pathing.cells.cells import Cells
from pathing.cells.layout import Layout
from pathing.cells.neighbours import DX, DZ, NO_CELL
from pathing.cells.stack import Numbers, stack_of
from pathing.cells.steps import legal_steps
from pathing.scan.rules import Rules
from pathing.scan.surfaces import NO_PARTNER, Surfaces
from scene.support.arrays import Bools, Bytes, Floats
from scene.support.interrupts import checkpoint
from scene.support.kernels import kernel
from scene.support.threads import on_all_cores

_FORWARD_STEPS = np.uint8(0b1111)


class Face(NamedTuple):
    surfaces: Numbers  # The one that each column shows, or NO_CELL.
    void_height: Floats | float  # The height of each column that shows none.


def highest(surfaces: Surfaces, rules: Rules) -> Face:
    first = surfaces.first
    return Face(np.where(first[:-1] < first[1:], first[:-1], NO_CELL), rules.default_height)


def numbered(layout: Layout, default_height: float, rules: Rules, surfaces: Surfaces, face: Face) -> Cells:
    void = face.surfaces == NO_CELL
    count = len(surfaces.height) + int(np.count_nonzero(void))
    numbers, hidden = np.empty(len(surfaces.height), np.int32), np.empty(count - len(void), np.int32)
    walkable, passable, height = np.zeros(count, bool), np.zeros(count, np.uint8), np.empty(count)
    height[: len(void)] = face.void_height
    _number(surfaces, face.surfaces, numbers, hidden, walkable, passable, height)
    stack = cost = None
    if len(hidden):
        forward = np.full((4, count), NO_CELL, np.int32)
        on_all_cores(lambda direction: _find_onward(surfaces, numbers, direction, forward[direction]), range(4))
        stack = stack_of(surfaces.shape, hidden, forward, void)
    if rules.costs:
        cost = np.ones(count)
        cost[numbers] = np.array([1.0, *rules.costs.values()])[surfaces.rank]
        walkable &= np.isfinite(cost)
    cells = Cells(layout, default_height, stack=stack, walkable=walkable, height=height, cost=cost)
    return cells.but(barred=legal_steps(cells, 8, cut_corners=True) & _FORWARD_STEPS & ~passable)


@kernel
def _number(
    surfaces: Surfaces, face: Numbers, numbers: Numbers, hidden: Numbers, walkable: Bools, passable: Bytes,
    height: Floats,
) -> None:  # fmt: skip
    """Give each surface its cell's number, each hidden cell its column, and each cell its surface's values."""
    count = 0
    for column in range(len(face)):
        for surface in range(surfaces.first[column], surfaces.first[column + 1]):
            cell = column
            if surface != face[column]:
                cell, hidden[count] = len(face) + count, column
                count += 1
            numbers[surface], height[cell] = cell, surfaces.height[surface]
            walkable[cell], passable[cell] = surfaces.walkable[surface], surfaces.passable[surface]


@kernel
def _find_onward(surfaces: Surfaces, numbers: Numbers, direction: int, onward: Numbers) -> None:
    """Each cell's neighbour in a direction from 0 to 3."""
    (nx, nz), first = surfaces.shape, surfaces.first
    dx, dz = DX[direction], DZ[direction]
    work = 0
    for x in range(max(-dx, 0), nx - max(dx, 0)):
        work = checkpoint(work + nz)
        for column in range(x * nz, x * nz + nz - dz):
            beside = column + dx * nz + dz
            is_taken = False
            for surface in range(first[column], first[column + 1]):
                if surfaces.partner[surface, direction] != NO_PARTNER:
                    other = numbers[first[beside] + surfaces.partner[surface, direction]]
                    onward[numbers[surface]] = other
                    is_taken |= other == beside
            # Two faces that found no other neighbour get each other, as on a grid with no storeys.
            if onward[column] == NO_CELL and not is_taken:
                onward[column] = beside
