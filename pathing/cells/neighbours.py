"""The eight directions, and how kernels get from a cell's number to its column and its neighbours."""

import numpy as np

from scene.support.arrays import Ints
from scene.support.kernels import kernel, signed, unsigned

# Directions go round from +X towards +Z. Even ones are straight, and d ^ 4 is the opposite of d.
DX = np.array([1, 1, 0, -1, -1, -1, 0, 1])
DZ = np.array([0, 1, 1, 1, 0, -1, -1, -1])
NO_DIRECTION = 8
DIRECTION_OF = np.array([[5, 4, 3], [6, NO_DIRECTION, 2], [7, 0, 1]])  # By [dx + 1, dz + 1].
NO_CELL = -1

# How cells are numbered: cell (x, z) is `x * depth + z`. Kernels only pass this on to the functions below.
Lattice = int


@kernel(inner=True)
def column_of(lattice: Lattice, cell: int) -> tuple[int, int]:
    """A cell's x and z."""
    x = signed(np.uint32(cell) // np.uint32(lattice))  # Several times quicker than divmod.
    return x, cell - x * lattice


@kernel(inner=True)
def neighbour(lattice: Lattice, cell: int, direction: int) -> int:
    """The cell that a legal step leads to."""
    return cell + DX[unsigned(direction)] * lattice + DZ[unsigned(direction)]


@kernel(allocates=True)
def columns_of(lattice: Lattice, cells: Ints) -> Ints:
    columns = np.empty((len(cells), 2), np.int64)
    for row in range(unsigned(len(cells))):
        columns[row, 0], columns[row, 1] = column_of(lattice, cells[row])
    return columns
