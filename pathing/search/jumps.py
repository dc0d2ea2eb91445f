"""How far one can go from a cell before there is a choice to make: found by scanning, or looked up in a table.

Harabor and Grastien 2014, "Improving Jump Point Search". A jump is the number of steps to the next jump point, or,
if the way ends first, minus the number of steps that it allows.
"""

import numpy as np
from numpy.typing import NDArray

from pathing.search.graph import Graph
from pathing.search.steps import DX, DZ
from scene.frozen import Bytes
from scene.kernels import kernel

Jumps = NDArray[np.int16]  # (cells, 8)
NO_JUMPS = np.empty((0, 8), np.int16)


@kernel(inner=True)
def forced(direction: int, behind: int, here: int) -> int:
    """After a straight step between cells with these bytes: the sides that the cell behind could not cut across to."""
    left, right = (direction + 2) & 7, (direction + 6) & 7
    return (here >> left & ~(behind >> (direction + 1)) & 1) << left | (
        here >> right & ~(behind >> ((direction + 7) & 7)) & 1
    ) << right


@kernel(inner=True)
def scan(steps: Bytes, depth: int, cell: int, direction: int) -> int:
    """The jump in a straight direction, without a table."""
    offset, here, count = DX[direction] * depth + DZ[direction], np.int64(steps[np.uint64(cell)]), 0
    while here >> direction & 1:
        count += 1
        behind, here = here, np.int64(steps[np.uint64(cell + count * offset)])
        if behind != 255 and forced(direction, behind, here):
            return count
    return -count


def build_jumps(graph: Graph) -> Jumps:
    if max(graph.shape) > np.iinfo(np.int16).max:
        return NO_JUMPS
    jumps = np.empty((len(graph.steps), 8), np.int16)
    _fill(graph.steps, graph.depth, jumps)
    return jumps


@kernel(inner=True)
def _extend(steps: Bytes, depth: int, jumps: Jumps, cell: int, direction: int) -> None:
    """Work out a jump from those of the next cell."""
    here, jump = np.int64(steps[np.uint64(cell)]), 0
    if here >> direction & 1:
        ahead = np.uint64(cell + DX[direction] * depth + DZ[direction])
        if direction & 1:
            stops = jumps[ahead, direction - 1] > 0 or jumps[ahead, (direction + 1) & 7] > 0
        else:
            stops = forced(direction, here, np.int64(steps[ahead])) != 0
        onward = jumps[ahead, direction]
        jump = 1 if stops else onward + 1 if onward > 0 else onward - 1
    jumps[np.uint64(cell), direction] = jump


@kernel
def _fill(steps: Bytes, depth: int, jumps: Jumps) -> None:
    """Each pass runs against its directions, so that the cell ahead is ready."""
    for cell in range(len(steps) - 1, -1, -1):
        for direction in (0, 2, 1):
            _extend(steps, depth, jumps, cell, direction)
    for cell in range(len(steps)):
        for direction in (4, 6, 5, 3):
            _extend(steps, depth, jumps, cell, direction)
    for cell in range(len(steps) - 1, -1, -1):
        _extend(steps, depth, jumps, cell, 7)
