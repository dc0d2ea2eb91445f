"""Which steps are worth trying from a cell of a uniform grid, by how it was entered and by its parent's steps.

Each table is indexed [direction of arrival, the parent's byte], and holds a byte of directions.
"""

import numpy as np

from pathing.cells.neighbours import DX, DZ
from scene.support.arrays import Bytes

_PARENTS_STEPS = np.arange(256)


def _beyond_parent() -> Bytes:
    """Skip the cells that the parent steps to itself. It could not improve them, so A* is just the textbook's."""
    direction_of = {step: direction for direction, step in enumerate(zip(DX.tolist(), DZ.tolist(), strict=True))}
    table = np.zeros((8, 256), np.uint8)
    for (dx, dz), arrival in direction_of.items():
        for (next_dx, next_dz), onward in direction_of.items():
            shortcut = direction_of.get((dx + next_dx, dz + next_dz), 8)
            if onward != arrival ^ 4:
                table[arrival, _PARENTS_STEPS >> shortcut & 1 == 0] |= 1 << onward
    return table


def _diagonal_first() -> Bytes:
    """Of equally short routes keep the one that goes diagonally first, so most cells are reached just once.

    Sturtevant and Rabin 2016, "Canonical Orderings on Grids". It needs eight moves, no corner cutting and no
    barred steps. A straight run turns only round a corner that the cell behind could not cut across to.
    """
    table = np.zeros((8, 256), np.uint8)
    for arrival in range(8):
        table[arrival] = 1 << arrival
        for turn in (1, -1):
            half, full = (arrival + turn) % 8, (arrival + 2 * turn) % 8
            if arrival & 1:
                table[arrival] |= 1 << half
            else:
                table[arrival, _PARENTS_STEPS >> half & 1 == 0] |= 1 << half | 1 << full
    return table


BEYOND_PARENT, DIAGONAL_FIRST = _beyond_parent(), _diagonal_first()
