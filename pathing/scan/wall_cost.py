"""The cost of being near a blocked cell."""

import math

import numpy as np
from numpy.typing import NDArray

from pathing.cells.cells import Cells
from pathing.cells.neighbours import DX, DZ, NO_CELL, Lattice, column_of, neighbour
from pathing.grid import clearance_of
from pathing.scan.rules import Rules
from scene.support.arrays import Bools, Floats
from scene.support.interrupts import checkpoint
from scene.support.kernels import kernel
from scene.support.threads import on_all_cores

_FAR = 1 << 14  # Cells.
_CELLS_IN_A_STRIP = 1 << 18


def with_wall_cost(cells: Cells, rules: Rules) -> Cells:
    if rules.wall_cost == 1:
        return cells
    width = cells.layout.width
    clearance = clearance_by_cell(cells, rules.wall_distance + 2 * width)
    nearness = np.maximum(1 - np.maximum(clearance - width, 0) / rules.wall_distance, 0)
    return cells.but(cost=cells.costs * (1 + (rules.wall_cost - 1) * nearness))


def clearance_by_cell(cells: Cells, reach: float = np.inf) -> Floats:
    """Metres to the nearest blocked cell on each cell's own storey. Beyond `reach` metres it may be too great."""
    width = cells.layout.width
    if cells.stack is None:
        return _clearance_in_strips(cells.face(cells.walkable), width, reach).reshape(-1)
    offsets = np.zeros((len(cells), 2), np.int16)
    offsets[cells.walkable] = _FAR
    backwards = False
    while _hand_on(cells.lattice, cells.layout.shape, min(reach / width, _FAR / 2), backwards, offsets):
        backwards = not backwards
    return np.where(offsets[:, 0] == _FAR, np.inf, np.hypot(offsets[:, 0], offsets[:, 1], dtype=np.float64) * width)


def _clearance_in_strips(walkable: Bools, width: float, reach: float) -> Floats:
    """A strip needs only the cells within reach of it. Strips share out the cores, and let Ctrl-C in between them."""
    margin = math.ceil(min(reach / width, len(walkable)))
    rows = max(_CELLS_IN_A_STRIP // walkable.shape[1], 4 * margin)

    def of_strip(first: int) -> Floats:
        low = max(first - margin, 0)
        return clearance_of(walkable[low : first + rows + margin], width)[first - low :][:rows]

    return np.concatenate(on_all_cores(of_strip, range(0, len(walkable), rows)))


@kernel
def _hand_on(
    lattice: Lattice, shape: tuple[int, int], reach: float, backwards: bool, offsets: NDArray[np.int16]
) -> bool:
    """Let each cell take over a neighbour's offset to a blocked cell, if that is nearer. Returns whether any did."""
    changed = False
    work = 0
    for turn in range(len(offsets)):
        work = checkpoint(work + 1)
        cell = len(offsets) - 1 - turn if backwards else turn
        x, z = column_of(lattice, cell)
        least = min(float(offsets[cell, 0]) ** 2 + float(offsets[cell, 1]) ** 2, reach * reach)
        for direction in range(8):
            other = neighbour(lattice, cell, direction)
            if 0 <= x + DX[direction] < shape[0] and 0 <= z + DZ[direction] < shape[1] and other != NO_CELL:
                dx, dz = offsets[other, 0] + DX[direction], offsets[other, 1] + DZ[direction]
                if dx * dx + dz * dz < least:
                    offsets[cell, 0], offsets[cell, 1] = dx, dz
                    least, changed = dx * dx + dz * dz, True
    return changed
