"""The eight directions, the byte that says which of them are legal from a cell, and the regions that follow."""

import numpy as np
from numpy.typing import NDArray

from scene.support.arrays import Bools, Bytes
from scene.support.kernels import kernel

# Directions go round from +X towards +Z. Even ones are straight, and d ^ 4 is the opposite of d.
DX = np.array([1, 1, 0, -1, -1, -1, 0, 1])
DZ = np.array([0, 1, 1, 1, 0, -1, -1, -1])
DIRECTION_OF = np.array([[5, 4, 3], [6, 8, 2], [7, 0, 1]])  # By [dx + 1, dz + 1]; 8 for standing still.
STRAIGHT_BITS = 0b01010101
# The lowest direction in each byte.
FIRST_DIRECTION = np.array([max((bits & -bits).bit_length() - 1, 0) for bits in range(256)], np.uint8)
# Whole step costs make ties exact. Their ratio is √2 to twelve digits.
STRAIGHT, DIAGONAL = 470832, 665857


def neighbour_windows(direction: int) -> tuple[tuple[slice, slice], tuple[slice, slice]]:
    """Two windows of an [x, z] array: the cells that have a neighbour in `direction`, and those neighbours."""
    spans = {1: slice(None, -1), 0: slice(None), -1: slice(1, None)}
    dx, dz = DX[direction], DZ[direction]
    return (spans[dx], spans[dz]), (spans[-dx], spans[-dz])


def legal_steps(walkable: Bools, barred: Bytes | None, moves: int, cut_corners: bool) -> Bytes:
    """A byte per cell, with bit d set when the step in direction d is legal. Steps are legal both ways or neither.

    Without corner cutting, a diagonal needs both L-shaped ways round it, so eight moves reach just what four do.
    """
    nx, nz = walkable.shape
    padded, steps = np.zeros((nx + 2, nz + 2), np.uint8), np.empty((nx, nz), np.uint8)
    padded[1:-1, 1:-1] = walkable
    _link(padded, 255 if cut_corners else 0, STRAIGHT_BITS if moves == 4 else 255, steps)
    if barred is not None:
        for direction in range(4):
            here, there = neighbour_windows(direction)
            bit = barred[here] & np.uint8(1 << direction)
            steps[here] &= ~bit
            steps[there] &= ~(bit << 4)
        if not cut_corners:
            _drop_unflanked_diagonals(steps)
    return steps.reshape(-1)


def _drop_unflanked_diagonals(steps: Bytes) -> None:
    for diagonal in (1, 3):
        here, there = neighbour_windows(diagonal)
        sides = np.uint8(0b101 << (diagonal - 1))
        back = np.uint8(sum(1 << ((diagonal + turn) % 8) for turn in (3, 5)))
        broken = (((steps[here] & sides) != sides) | ((steps[there] & back) != back)).view(np.uint8)
        steps[here] &= ~(broken << diagonal)
        steps[there] &= ~(broken << (diagonal + 4))


@kernel
def _link(free: Bytes, cut: int, allowed: int, steps: Bytes) -> None:
    """`free` holds 0 or 1, with a blocked ring round it. Branch-free, so that it runs on many cells at once."""
    for x in range(steps.shape[0]):
        west, middle, east, row = free[x], free[x + 1], free[x + 2], steps[x]
        for z in range(steps.shape[1]):
            e, n, w, s = east[z + 1], middle[z + 2], west[z + 1], middle[z]
            bits = e | n << 2 | w << 4 | s << 6
            bits |= (east[z + 2] & (e & n | cut)) << 1 | (west[z + 2] & (w & n | cut)) << 3
            bits |= (west[z] & (w & s | cut)) << 5 | (east[z] & (e & s | cut)) << 7
            row[z] = (bits & allowed) * middle[z + 1]


@kernel
def label_regions(steps: Bytes, walkable: Bools, depth: int, labels: NDArray[np.int32]) -> None:
    """Number the sets of cells that steps connect, from 0 in the order of their first cells; -1 where blocked."""
    # Union-find, in which every cell points to an earlier one of its region.
    for cell in range(len(steps)):
        root = labels[cell] = cell
        earlier = steps[cell] & 0b01111000
        while earlier:
            direction = FIRST_DIRECTION[earlier]
            earlier &= earlier - 1
            other = labels[cell + DX[direction] * depth + DZ[direction]]
            while labels[other] != other:
                labels[other] = labels[labels[other]]
                other = labels[other]
            labels[max(root, other)] = min(root, other)
            root = min(root, other)
        labels[cell] = root
    count = 0
    for cell in range(len(steps)):
        if not walkable[cell]:
            labels[cell] = -1
        elif labels[cell] == cell:
            labels[cell] = count
            count += 1
        else:
            labels[cell] = labels[labels[cell]]
