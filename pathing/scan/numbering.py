"""From surfaces to cells: one surface of each column becomes its face, and the others are numbered after those."""

from typing import NamedTuple

import numpy as np

from pathing.cells.cells import Cells
from pathing.cells.layout import Layout
from pathing.cells.neighbours import DX, DZ, NO_CELL, REGULAR
from pathing.cells.stack import Numbers, Stack
from pathing.cells.steps import legal_steps
from pathing.scan.rules import Rules
from pathing.scan.surfaces import FORWARD_STEPS, NO_PARTNER, Surfaces
from scene.support.arrays import Bools, Bytes, Floats, Ints, read_only
from scene.support.interrupts import checkpoint
from scene.support.kernels import kernel, signed, unsigned


class Face(NamedTuple):
    surfaces: Numbers  # The one that each column shows, or NO_CELL.
    void_height: Floats | float  # The height of each column that shows none.


def highest(surfaces: Surfaces, rules: Rules) -> Face:
    first = surfaces.first
    return Face(np.where(first[:-1] < first[1:], first[:-1], NO_CELL), rules.default_height)


def numbered(layout: Layout, default_height: float, rules: Rules, surfaces: Surfaces, face: Face) -> Cells:
    void = face.surfaces == NO_CELL
    count = len(surfaces.height) + int(np.count_nonzero(void))
    numbers, hidden = np.empty(len(surfaces.height), np.int32), np.empty(count - len(void), np.int32)
    walkable, passable, height = np.zeros(count, bool), np.zeros(count, np.uint8), np.empty(count)
    height[: len(void)] = face.void_height
    _number(surfaces, face.surfaces, numbers, hidden, walkable, passable, height)
    stack, cost = _stack(surfaces, numbers, hidden, void) if len(hidden) else None, None
    if rules.costs:
        cost = np.ones(count)
        cost[numbers] = np.array([1.0, *rules.costs.values()])[surfaces.rank]
        walkable &= np.isfinite(cost)
    cells = Cells(layout, default_height, stack=stack, walkable=walkable, height=height, cost=cost)
    return cells.but(barred=legal_steps(cells, 8, cut_corners=True) & FORWARD_STEPS & ~passable)


@kernel
def _number(
    surfaces: Surfaces, face: Numbers, numbers: Numbers, hidden: Numbers, walkable: Bools, passable: Bytes,
    height: Floats,
) -> None:  # fmt: skip
    """Give each surface its cell's number, each hidden cell its column, and each cell its surface's values."""
    count = 0
    for column in range(len(face)):
        for surface in range(unsigned(surfaces.first[column]), unsigned(surfaces.first[column + 1])):
            cell = unsigned(column)
            if signed(surface) != face[column]:
                cell, hidden[count] = unsigned(len(face) + count), column
                count += 1
            numbers[surface], height[cell] = cell, surfaces.height[surface]
            walkable[cell], passable[cell] = surfaces.walkable[surface], surfaces.passable[surface]


def _stack(surfaces: Surfaces, numbers: Numbers, hidden: Numbers, void: Bools) -> Stack:
    """Only at or beside a column with hidden cells can neighbours be irregular, so the rest are never looked at."""
    has_hidden = np.zeros(len(void), bool)
    has_hidden[hidden] = True
    rows = np.full(len(void) + len(hidden), REGULAR, np.int32)
    rows[len(void) :] = 0
    _mark_irregular(surfaces, numbers, np.flatnonzero(has_hidden), has_hidden, rows)
    irregular = rows != REGULAR
    table = np.full((np.count_nonzero(irregular), 8), NO_CELL, np.int32)
    rows[irregular] = np.arange(len(table), dtype=np.int32)
    _fill_table(surfaces, numbers, np.flatnonzero(has_hidden | irregular[: len(void)]), rows, table)
    return Stack(read_only(hidden), read_only(rows), read_only(table), read_only(void))


@kernel(inner=True)
def _column_beside(shape: tuple[int, int], x: int, z: int, direction: int) -> int:
    x, z = x + DX[direction], z + DZ[direction]
    return x * shape[1] + z if 0 <= x < shape[0] and 0 <= z < shape[1] else NO_CELL


@kernel(inner=True)
def _cell_onward(surfaces: Surfaces, numbers: Numbers, surface: int, beside: int, direction: int) -> int:
    """A surface's neighbour in a direction from 0 to 3, or NO_CELL. `beside` is the column that lies that way."""
    partner = surfaces.partner[surface, direction]
    return NO_CELL if partner == NO_PARTNER else signed(numbers[unsigned(surfaces.first[unsigned(beside)] + partner)])


@kernel(inner=True)
def _faces_meet(surfaces: Surfaces, numbers: Numbers, column: int, beside: int, direction: int) -> bool:
    """Two faces that found no other neighbour get each other too, as on a grid with no storeys."""
    for surface in range(unsigned(surfaces.first[column]), unsigned(surfaces.first[column + 1])):
        other = _cell_onward(surfaces, numbers, surface, beside, direction)
        if other != NO_CELL and (numbers[surface] == column) != (other == beside):
            return False
    return True


@kernel
def _mark_irregular(surfaces: Surfaces, numbers: Numbers, columns: Ints, has_hidden: Bools, rows: Numbers) -> None:
    """Two face cells side by side that are not each other's neighbours both need a row."""
    work = 0
    for column in columns:
        work = checkpoint(work + 1)
        x, z = divmod(column, surfaces.shape[1])
        for direction in range(8):
            beside = _column_beside(surfaces.shape, x, z, direction)
            if beside == NO_CELL or (direction >= 4 and has_hidden[beside]):
                continue
            tail, head = (column, beside) if direction < 4 else (beside, column)
            if not _faces_meet(surfaces, numbers, tail, head, direction & 3):
                rows[column] = rows[beside] = 0


@kernel(inner=True)
def _join(rows: Numbers, table: Numbers, cell: int, other: int, direction: int) -> None:
    ours, theirs = rows[unsigned(cell)], rows[unsigned(other)]
    if ours != REGULAR:
        table[unsigned(ours), direction] = other
    if theirs != REGULAR:
        table[unsigned(theirs), direction ^ 4] = cell


@kernel
def _fill_table(surfaces: Surfaces, numbers: Numbers, columns: Ints, rows: Numbers, table: Numbers) -> None:
    """`columns` are those in which any cell has a row."""
    work = 0
    for column in columns:
        first, stop = surfaces.first[column], surfaces.first[column + 1]
        work = checkpoint(work + 1 + stop - first)
        x, z = divmod(column, surfaces.shape[1])
        for direction in range(4):
            behind = _column_beside(surfaces.shape, x, z, direction + 4)
            if behind != NO_CELL and rows[behind] == REGULAR:
                _join(rows, table, behind, column, direction)
            beside = _column_beside(surfaces.shape, x, z, direction)
            if beside == NO_CELL:
                continue
            faces_are_free = True
            for surface in range(unsigned(first), unsigned(stop)):
                other = _cell_onward(surfaces, numbers, surface, beside, direction)
                if other != NO_CELL:
                    _join(rows, table, numbers[surface], other, direction)
                    faces_are_free &= (numbers[surface] != column) & (other != beside)
            if faces_are_free:
                _join(rows, table, column, beside, direction)
