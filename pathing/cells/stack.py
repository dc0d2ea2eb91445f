"""Stack: the cells of a grid that lie over or under its face, and the neighbours that do not follow from a number."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pathing.cells.neighbours import DX, DZ, NO_CELL, REGULAR
from scene.support.arrays import Bools, Floats, Ints, read_only
from scene.support.kernels import kernel

Numbers = NDArray[np.int32]
# How far, in metres, an end may lie under the surface that it means.
SUNK = 0.5


class Stack(NamedTuple):
    """The face's cells come first, one to a column. The hidden cells follow, in the order of their columns."""

    hidden: Numbers  # For each hidden cell, the face cell of its column.
    rows: Numbers  # For each cell, its row of `table`, or REGULAR if its neighbours are the face cells round it.
    table: Numbers  # (n, 8): the neighbour in each direction, or NO_CELL. Two cells are each other's or neither.
    void: Bools  # For each face cell, whether it is no surface but only stands for its column.


def stack_of(shape: tuple[int, int], hidden: Numbers, forward: Numbers, void: Bools) -> Stack:
    """`forward` is (4, cells): each cell's neighbour in directions 0 to 3, or NO_CELL. No cell is there twice."""
    nx, nz = shape
    rows = np.zeros(forward.shape[1], np.int32)
    rows[: nx * nz] = REGULAR
    _mark_irregular(nx, nz, forward, rows)
    irregular = rows != REGULAR
    rows[irregular] = np.arange(np.count_nonzero(irregular), dtype=np.int32)
    table = np.full((rows.max() + 1, 8), NO_CELL, np.int32)
    _fill_table(forward, rows, table)
    return Stack(*map(read_only, (hidden, rows, table, void)))


@kernel
def _mark_irregular(nx: int, nz: int, forward: Numbers, rows: Numbers) -> None:
    """Two face cells side by side that are not each other's neighbours both need a row."""
    for direction in range(4):
        dx, dz = DX[direction], DZ[direction]
        for x in range(max(-dx, 0), nx - max(dx, 0)):
            for z in range(nz - dz):
                cell, beside = x * nz + z, (x + dx) * nz + z + dz
                if forward[direction, cell] != beside:
                    rows[cell] = rows[beside] = 0


@kernel
def _fill_table(forward: Numbers, rows: Numbers, table: Numbers) -> None:
    for direction in range(4):
        for cell, other in enumerate(forward[direction]):
            if rows[cell] != REGULAR:
                table[rows[cell], direction] = other
            if other != NO_CELL and rows[other] != REGULAR:
                table[rows[other], direction + 4] = cell


@kernel
def pick_surfaces(hidden: Numbers, void: Bools, height: Floats, walkable: Bools, y: Floats, cells: Ints) -> None:
    """Change each face cell to the highest surface of its column that is at most SUNK above `y`, if there is one.

    A walkable cell at just that height wins, so that a cell's own centre means that cell in a level of any scale.
    """
    for row, face in enumerate(cells):
        if face == NO_CELL:
            continue
        first = stop = np.searchsorted(hidden, face)
        while stop < len(hidden) and hidden[stop] == face:
            stop += 1
        best = -np.inf
        for place in range(first - (not void[face]), stop):
            cell = face if place < first else len(void) + place
            merit = np.inf if walkable[cell] and abs(height[cell] - y[row]) < 1e-9 else height[cell]
            if height[cell] <= y[row] + SUNK and merit > best:
                best, cells[row] = merit, cell
