"""The eight directions, and how kernels get from a cell's number to its column and its neighbours."""

from typing import Any

import numpy as np

from scene.support.arrays import Ints
from scene.support.kernels import kernel, prefetch, signed, unsigned

# Directions go round from +X towards +Z. Even ones are straight, and d ^ 4 is the opposite of d.
DX = np.array([1, 1, 0, -1, -1, -1, 0, 1])
DZ = np.array([0, 1, 1, 1, 0, -1, -1, -1])
NO_DIRECTION = 8
DIRECTION_OF = np.array([[5, 4, 3], [6, NO_DIRECTION, 2], [7, 0, 1]])  # By [dx + 1, dz + 1].
NO_CELL = REGULAR = -1

# How cells are numbered: the depth, by which face cell (x, z) is `x * depth + z`, and the `Stack` if there is one.
# Kernels only pass this on to the functions below. With no stack, their test for one compiles away.
Lattice = tuple[int, Any]


@kernel(inner=True)
def column_of(lattice: Lattice, cell: int) -> tuple[int, int]:
    """A cell's x and z."""
    depth, stack = lattice
    face = _face_of(stack, cell)
    x = signed(np.uint32(face) // np.uint32(depth))  # Several times quicker than divmod.
    return x, face - x * depth


@kernel(inner=True)
def neighbour(lattice: Lattice, cell: int, direction: int) -> int:
    """The cell that a legal step leads to. For any other step, the number may mean nothing."""
    depth, stack = lattice
    return _looked_up(stack, cell, direction, cell + DX[unsigned(direction)] * depth + DZ[unsigned(direction)])


@kernel(inner=True)
def prefetch_neighbours(lattice: Lattice, cell: int) -> None:
    """Start fetching from memory what `neighbour` will need for a cell."""
    _prefetch_row(lattice[1], cell)


@kernel(inner=True)
def _prefetch_row(stack: Any, cell: int) -> None:
    if stack is not None:
        _, rows, table, _ = stack
        prefetch(table, signed(rows[unsigned(cell)]))


@kernel(inner=True)
def _face_of(stack: Any, cell: int) -> int:
    if stack is not None:
        hidden, _, _, void = stack
        if cell >= len(void):
            return signed(hidden[unsigned(cell - len(void))])
    return cell


@kernel(inner=True)
def _looked_up(stack: Any, cell: int, direction: int, regular: int) -> int:
    if stack is not None:
        _, rows, table, _ = stack
        row = rows[unsigned(cell)]
        if row != REGULAR:
            return signed(table[unsigned(row), unsigned(direction)])
    return regular


@kernel
def fill_columns(depth: int, stack: Any, cells: Ints, columns: Ints) -> None:
    for row in range(unsigned(len(cells))):
        columns[row, 0], columns[row, 1] = column_of((depth, stack), cells[row])
