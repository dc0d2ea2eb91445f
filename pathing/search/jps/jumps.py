"""How far one can go from a cell before there is a choice to make: found by scanning, or in a table (JPS+).

Harabor and Grastien 2014, "Improving Jump Point Search". A jump is the number of steps to the next jump point, or,
if the way ends first, minus the number of steps that it allows.
"""

import numpy as np
from numpy.typing import NDArray

from pathing.cells.neighbours import DX, DZ, NO_DIRECTION
from pathing.cells.steps import DIAGONAL, FIRST_DIRECTION, STRAIGHT
from pathing.search.graph import Graph
from pathing.search.pruning import DIAGONAL_FIRST
from scene.support.arrays import Bytes, Ints
from scene.support.interrupts import checkpoint
from scene.support.kernels import kernel, signed, unsigned

Jumps = NDArray[np.int16]  # (cells, 8)
NO_JUMPS = np.empty((0, 8), np.int16)
# A diagonal ends in a jump point after this many steps, so that a short query does not follow it across the map.
_LONGEST_DIAGONAL = 128
MOST_SUCCESSORS = 8 * _LONGEST_DIAGONAL + 8


@kernel(inner=True)
def _may_turn(direction: int, behind: int, here: int) -> bool:
    """Whether a straight step, between cells with these bytes, has just passed a corner."""
    return (DIAGONAL_FIRST[direction & 7, unsigned(behind)] & here & ~(1 << direction)) != 0


@kernel(inner=True)
def _scan(steps: Bytes, depth: int, cell: int, direction: int) -> int:
    """The jump in a straight direction, without a table."""
    offset, here, count = DX[direction] * depth + DZ[direction], signed(steps[unsigned(cell)]), 0
    while here >> direction & 1:
        count += 1
        behind, here = here, signed(steps[unsigned(cell + count * offset)])
        if behind != 255 and _may_turn(direction, behind, here):
            return count
    return -count


@kernel(inner=True)
def successors(
    steps: Bytes,
    depth: int,
    jumps: Jumps,
    here: tuple[int, int],
    g: int,
    arrival: int,
    goal: tuple[int, int],
    out: Ints,
    row: int,
) -> tuple[int, int]:
    """Write the x, z, g and last direction of each jump point that follows `here` into `out`, from `row` on.

    `arrival` is NO_DIRECTION at the start. Returns the next free row, and the cells scanned for want of a table.
    """
    cell, scanned = here[0] * depth + here[1], 0
    onward = signed(steps[unsigned(cell)])
    if arrival != NO_DIRECTION:
        onward &= DIAGONAL_FIRST[arrival & 7, steps[unsigned(cell - DX[arrival & 7] * depth - DZ[arrival & 7])]]
    while onward:
        direction = signed(FIRST_DIRECTION[onward & 255])
        onward &= onward - 1
        if not direction & 1:
            row, looked_at = _run_straight(steps, depth, jumps, here, g, direction, goal, out, row)
            scanned += looked_at
            continue
        dx, dz, gone = DX[direction], DZ[direction], 0
        in_line = min((goal[0] - here[0]) * dx, (goal[1] - here[1]) * dz)  # Steps until the goal is straight ahead.
        while True:
            at = unsigned(cell + gone * (dx * depth + dz))
            jump = signed(jumps[at, direction]) if len(jumps) else signed(steps[at]) >> direction & 1
            stop = min(in_line, _LONGEST_DIAGONAL) if in_line > gone else _LONGEST_DIAGONAL
            if stop - gone <= abs(jump):
                jump = stop - gone
            if jump <= 0:
                break
            gone += jump
            there, there_g = (here[0] + gone * dx, here[1] + gone * dz), g + gone * DIAGONAL
            if gone == _LONGEST_DIAGONAL or there == goal:
                out[row, 0], out[row, 1], out[row, 2], out[row, 3] = there[0], there[1], there_g, direction
                row += 1
                break
            for side in (direction - 1, (direction + 1) & 7):
                row, looked_at = _run_straight(steps, depth, jumps, there, there_g, side, goal, out, row)
                scanned += looked_at
    return row, scanned


@kernel(inner=True)
def _run_straight(
    steps: Bytes,
    depth: int,
    jumps: Jumps,
    here: tuple[int, int],
    g: int,
    direction: int,
    goal: tuple[int, int],
    out: Ints,
    row: int,
) -> tuple[int, int]:
    x, z = here
    dx, dz = DX[direction & 7], DZ[direction & 7]
    cell = x * depth + z
    jump = signed(jumps[unsigned(cell), direction & 7]) if len(jumps) else _scan(steps, depth, cell, direction)
    scanned = 0 if len(jumps) else abs(jump) + 8
    if (goal[0] - x) * dz == (goal[1] - z) * dx:
        to_goal = (goal[0] - x) * dx + (goal[1] - z) * dz
        if to_goal > 0 and to_goal <= abs(jump):
            jump = to_goal
    # Written either way and kept only if there is a jump point, which is quicker than a branch.
    slot = unsigned(row)
    out[slot, 0], out[slot, 1] = x + jump * dx, z + jump * dz
    out[slot, 2], out[slot, 3] = g + jump * STRAIGHT, direction
    return row + (jump > 0), scanned


def build_jumps(graph: Graph) -> Jumps:
    if max(graph.cells.layout.shape) > np.iinfo(np.int16).max:
        return NO_JUMPS
    jumps = np.empty((len(graph.steps), 8), np.int16)
    _fill(graph.steps, graph.cells.layout.shape[1], jumps)
    return jumps


@kernel(inner=True)
def _extend(steps: Bytes, depth: int, jumps: Jumps, cell: int, direction: int) -> None:
    """Work out a jump from those of the next cell."""
    here, jump = signed(steps[unsigned(cell)]), 0
    if here >> direction & 1:
        ahead = unsigned(cell + DX[direction] * depth + DZ[direction])
        if direction & 1:
            stops = jumps[ahead, direction - 1] > 0 or jumps[ahead, (direction + 1) & 7] > 0
        else:
            stops = _may_turn(direction, here, signed(steps[ahead]))
        onward = jumps[ahead, direction]
        jump = 1 if stops else onward + 1 if onward > 0 else onward - 1
    jumps[unsigned(cell), direction] = jump


@kernel
def _fill(steps: Bytes, depth: int, jumps: Jumps) -> None:
    """Each pass runs against its directions, so that the cell ahead is ready."""
    work = 0
    for cell in range(len(steps) - 1, -1, -1):
        work = checkpoint(work + 1)
        for direction in (0, 2, 1):
            _extend(steps, depth, jumps, cell, direction)
    for cell in range(len(steps)):
        work = checkpoint(work + 1)
        for direction in (4, 6, 5, 3):
            _extend(steps, depth, jumps, cell, direction)
    for cell in range(len(steps) - 1, -1, -1):
        work = checkpoint(work + 1)
        _extend(steps, depth, jumps, cell, 7)
