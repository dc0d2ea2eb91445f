"""Stack: the cells of a grid that lie over or under its face, and the neighbours that do not follow from a number."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pathing.cells.neighbours import NO_CELL
from scene.support.arrays import Bools, Floats, Ints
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
