"""Steps between neighbouring cells: which are legal, what one costs, and the regions that they connect."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pathing.cells.cells import Cells
from pathing.cells.neighbours import NO_CELL, REGULAR, Lattice, column_of, neighbour
from pathing.cells.stack import Numbers
from scene.support.arrays import Bools, Bytes, Floats, Ints
from scene.support.interrupts import checkpoint
from scene.support.kernels import kernel, unsigned

# A cell's legal steps are a byte, with a bit for each direction.
ALL_STEPS, STRAIGHT_STEPS = 0b11111111, 0b01010101
_TO_EARLIER_CELLS = 0b01111000  # On a grid with no stack.
FIRST_DIRECTION = np.array([max((bits & -bits).bit_length() - 1, 0) for bits in range(256)], np.uint8)  # By byte.
# The lengths of a straight and a diagonal step. Whole numbers make ties exact; their ratio is √2 to twelve digits.
STRAIGHT, DIAGONAL = 470832, 665857
WHOLE_UNITS = np.array([STRAIGHT, DIAGONAL])
CELL_WIDTHS = np.array([1.0, math.sqrt(2)])
NO_REGION = -1

# A graph as kernels read it: the legal steps, the lattice, and the cells' costs and heights (in cell widths).
# Uniform costs or heights are None, which compiles their code away, or empty, which shares one compiled kernel.
GraphArrays = tuple[Bytes, Lattice, Any, Any]


def legal_steps(cells: Cells, moves: int, cut_corners: bool) -> Bytes:
    """A byte per cell, with bit d set when the step in direction d is legal. Steps are legal both ways or neither.

    Without corner cutting, a diagonal needs both L-shaped ways round it, so eight moves reach just what four do.
    """
    allowed = STRAIGHT_STEPS if moves == 4 else ALL_STEPS
    nx, nz = cells.layout.shape
    padded = np.zeros((nx + 2, nz + 2), np.uint8)
    padded[1:-1, 1:-1] = cells.face(cells.walkable)
    steps = np.empty(len(cells), np.uint8)
    _free_neighbours(padded, int(cut_corners or cells.stack is not None), allowed, cells.face(steps))
    if cells.stack is not None:
        _free_neighbours_in_table(cells.stack.rows, cells.stack.table, cells.walkable, allowed, steps)
    if cells.barred is not None:
        _remove_barred(cells.barred, cells.lattice, steps)
    if not cut_corners and cells.stack is not None:
        _remove_diagonals_with_no_way_round(steps, cells.lattice)
    elif not cut_corners and cells.barred is not None:
        _remove_unflanked_diagonals(cells, steps)
    return steps


@kernel
def _free_neighbours_in_table(rows: Numbers, table: Numbers, walkable: Bools, allowed: int, steps: Bytes) -> None:
    for cell, row in enumerate(rows):
        if row != REGULAR:
            bits = 0
            for direction in range(8 if walkable[cell] else 0):
                other = table[row, direction]
                if other != NO_CELL and walkable[other]:
                    bits |= 1 << direction
            steps[cell] = bits & allowed


@kernel(inner=True)
def _remove_step(steps: Bytes, lattice: Lattice, cell: int, direction: int) -> None:
    """Take away a legal step, both ways."""
    steps[cell] &= ALL_STEPS ^ 1 << direction
    steps[neighbour(lattice, cell, direction)] &= ALL_STEPS ^ 1 << (direction ^ 4)


@kernel(inner=True)
def _after_two(steps: Bytes, lattice: Lattice, cell: int, first: int, second: int) -> int:
    """The cell that two steps lead to, or NO_CELL if one is not legal."""
    corner = neighbour(lattice, cell, first)
    if is_legal(steps, cell, first) and is_legal(steps, corner, second):
        return neighbour(lattice, corner, second)
    return NO_CELL


@kernel
def _remove_diagonals_with_no_way_round(steps: Bytes, lattice: Lattice) -> None:
    """Between storeys, it is not enough that the straight steps are legal: they must end where the diagonal does."""
    for cell in range(len(steps)):
        for diagonal in range(1, 4, 2):
            if is_legal(steps, cell, diagonal):
                one = _after_two(steps, lattice, cell, diagonal - 1, diagonal + 1)
                other = _after_two(steps, lattice, cell, diagonal + 1, diagonal - 1)
                if one != other or one != neighbour(lattice, cell, diagonal):
                    _remove_step(steps, lattice, cell, diagonal)


@kernel
def _remove_barred(barred: Bytes, lattice: Lattice, steps: Bytes) -> None:
    for cell in range(len(steps)):
        for direction in range(4 if barred[cell] else 0):
            if is_legal(steps, cell, direction) and barred[cell] >> direction & 1:
                _remove_step(steps, lattice, cell, direction)


def _remove_unflanked_diagonals(cells: Cells, steps: Bytes) -> None:
    """Keep a diagonal only if, at each of its ends, the straight steps on either side of it are legal."""
    for diagonal in (1, 3):
        flanks = np.uint8(0b101 << (diagonal - 1))
        far_flanks = np.uint8(sum(1 << ((diagonal + turn) % 8) for turn in (3, 5)))
        far_steps = cells.of_neighbours(steps, diagonal, 0)
        broken = (((steps & flanks) != flanks) | ((far_steps & far_flanks) != far_flanks)).view(np.uint8)
        steps &= ~(broken << diagonal | cells.of_neighbours(broken, diagonal + 4, 0) << (diagonal + 4))


@kernel
def _free_neighbours(free: Bytes, cut: int, allowed: int, steps: Bytes) -> None:
    """`free` holds 0 or 1, with a blocked ring round it. Branch-free, so that it runs on many cells at once."""
    for x in range(steps.shape[0]):
        west, middle, east, row = free[x], free[x + 1], free[x + 2], steps[x]
        for z in range(steps.shape[1]):
            e, n, w, s = east[z + 1], middle[z + 2], west[z + 1], middle[z]
            bits = e | n << 2 | w << 4 | s << 6
            bits |= (east[z + 2] & (e & n | cut)) << 1 | (west[z + 2] & (w & n | cut)) << 3
            bits |= (west[z] & (w & s | cut)) << 5 | (east[z] & (e & s | cut)) << 7
            row[z] = (bits & allowed) * middle[z + 1]


@kernel(inner=True)
def is_legal(steps: Bytes, cell: int, direction: int) -> bool:
    return steps[unsigned(cell)] >> direction & 1 != 0


def are_steps(steps: Bytes, lattice: Lattice, tails: Ints, heads: Ints) -> Bools:
    """Whether one legal step leads from each tail to its head."""
    legal = np.empty(len(tails), dtype=bool)
    _mark_legal(steps, lattice, np.array(tails, np.int64), np.array(heads, np.int64), legal)
    return legal


@kernel
def _mark_legal(steps: Bytes, lattice: Lattice, tails: Ints, heads: Ints, legal: Bools) -> None:
    for row, tail in enumerate(tails):
        legal[row] = joins(steps, lattice, tail, heads[row])


@kernel(inner=True)
def joins(steps: Bytes, lattice: Lattice, tail: int, head: int) -> bool:
    found = False
    for direction in range(8):
        found |= is_legal(steps, tail, direction) and neighbour(lattice, tail, direction) == head
    return found


@kernel(inner=True)
def step_cost(cost: Floats | None, height: Floats | None, tail: int, head: int, direction: int, units: Any) -> Any:
    """A step's 3D length times the mean cost of its two cells, in WHOLE_UNITS or CELL_WIDTHS."""
    step = units[direction & 1]
    if height is not None and len(height):
        rise = units[0] * (height[unsigned(head)] - height[unsigned(tail)])
        step = math.sqrt(step * step + rise * rise)
    if cost is not None and len(cost):
        step = step * (cost[unsigned(tail)] + cost[unsigned(head)]) / 2
    return step


@kernel
def measure(arrays: GraphArrays, cells: Ints) -> tuple[float, float]:
    """The length and the cost, in cell widths, of steps from cell to cell."""
    _, lattice, cost, height = arrays
    length = total = 0.0
    x, z = column_of(lattice, cells[0])
    for row in range(1, len(cells)):
        last_x, last_z = x, z
        x, z = column_of(lattice, cells[row])
        diagonal = int((x != last_x) & (z != last_z))
        length += step_cost(None, height, cells[row - 1], cells[row], diagonal, CELL_WIDTHS)
        total += step_cost(cost, height, cells[row - 1], cells[row], diagonal, CELL_WIDTHS)
    return length, total


@kernel
def label_regions(steps: Bytes, lattice: Lattice, walkable: Bools, labels: NDArray[np.int32]) -> None:
    """Number the sets of cells that steps connect, from 0 in the order of their first cells."""
    # Union-find, in which every cell points to an earlier one of its region.
    work = 0
    for cell in range(len(steps)):
        work = checkpoint(work + 1)
        root = labels[cell] = cell
        onward = steps[cell] & (_TO_EARLIER_CELLS if lattice[1] is None else ALL_STEPS)
        while onward:
            other = neighbour(lattice, cell, FIRST_DIRECTION[onward])
            onward &= onward - 1
            if other > cell:
                continue
            other = labels[other]
            while labels[other] != other:
                labels[other] = labels[labels[other]]
                other = labels[other]
            labels[max(root, other)] = min(root, other)
            root = min(root, other)
        labels[cell] = root
    count = 0
    for cell in range(len(steps)):
        if not walkable[cell]:
            labels[cell] = NO_REGION
        elif labels[cell] == cell:
            labels[cell] = count
            count += 1
        else:
            labels[cell] = labels[labels[cell]]
