"""Straight lines between cell centres: whether one may be walked, what it costs, and the cells that it crosses.

A line is clear when every step between the cells that it crosses is legal. Where it meets a corner that step is a
diagonal, so it can neither clip a blocked cell nor slip between two. It costs its length inside each cell times that
cell's cost. Over uneven cells it follows the ground, with a point on each row or column of centres that it crosses.
Among storeys, those steps must end on the very cell that was asked for, and not over or under it.
"""

import math
from typing import NamedTuple

import numpy as np

from pathing.cells.neighbours import DIRECTION_OF, NO_CELL, Lattice, column_of, neighbour
from pathing.cells.steps import GraphArrays, is_legal
from pathing.search.scratch import MARK, PARENT
from scene.support.arrays import Bytes, Floats, Ints
from scene.support.kernels import kernel, unsigned

# The columns of a trail, which has a row for each point: where it is, its cell, and the cell passed since the last.
X, Z, HEIGHT, CELL, PASSED = range(5)
# Sums along one line in one piece or in several differ by rounding.
ROUNDING = 1 + 1e-12


class Line(NamedTuple):
    """As in Bresenham's algorithm: each of its `pieces` goes one cell in the `major` direction, and over all of them
    it drifts `drift` cells in the `minor` one."""

    pieces: int
    drift: int
    major: int
    minor: int
    diagonal: int
    length: float  # Seen from above.


@kernel(inner=True)
def _line_between(lattice: Lattice, start: int, end: int) -> Line:
    start_x, start_z = column_of(lattice, start)
    end_x, end_z = column_of(lattice, end)
    dx, dz = end_x - start_x, end_z - start_z
    sign_x, sign_z = (-1 if dx < 0 else 1), (-1 if dz < 0 else 1)
    along_x, along_z = DIRECTION_OF[sign_x + 1, 1], DIRECTION_OF[1, sign_z + 1]
    diagonal, length = DIRECTION_OF[sign_x + 1, sign_z + 1], math.sqrt(dx * dx + dz * dz)
    if abs(dz) > abs(dx):
        return Line(abs(dz), abs(dx), along_z, along_x, diagonal, length)
    return Line(abs(dx), abs(dz), along_x, along_z, diagonal, length)


@kernel(inner=True)
def _advance(steps: Bytes, lattice: Lattice, line: Line, cell: int, offset: int) -> tuple[bool, int, int, int]:
    """Follow one piece. Returns whether that is legal, the cell passed on the way, the cell reached and its offset.

    An offset is how far the line lies from a cell's centre in the minor direction, with `pieces` for half a cell.
    """
    room, offset = line.pieces - offset, offset + 2 * line.drift
    if offset <= line.pieces:
        return is_legal(steps, cell, line.major), NO_CELL, neighbour(lattice, cell, line.major), offset
    offset -= 2 * line.pieces
    if room == line.drift:  # Exactly through the corner.
        return is_legal(steps, cell, line.diagonal), NO_CELL, neighbour(lattice, cell, line.diagonal), offset
    first, second = (line.minor, line.major) if room < line.drift else (line.major, line.minor)
    if not is_legal(steps, cell, first):
        return False, NO_CELL, cell, offset
    passed = neighbour(lattice, cell, first)
    return is_legal(steps, passed, second), passed, neighbour(lattice, passed, second), offset


@kernel(inner=True)
def _height_at(arrays: GraphArrays, line: Line, cell: int, offset: int) -> float:
    """It leans towards the height of the cell alongside, unless that is a wall or lies over a ledge."""
    steps, lattice, _, height = arrays
    side = line.minor if offset > 0 else line.minor ^ 4
    if offset == 0 or not is_legal(steps, cell, side):
        return height[cell]
    return height[cell] + (height[neighbour(lattice, cell, side)] - height[cell]) * abs(offset) / (2 * line.pieces)


@kernel(inner=True)
def _mean_cost(cost: Floats, line: Line, last: int, last_offset: int, passed: int, cell: int) -> float:
    """Half of a piece lies in each of its two cells. A passed cell's share comes out of the half that is beside it."""
    if passed == NO_CELL:
        return (cost[last] + cost[cell]) / 2
    room = line.pieces - last_offset
    share = abs(room - line.drift) / (2 * line.drift)
    shortened, whole = (last, cell) if room < line.drift else (cell, last)
    return share * cost[passed] + (0.5 - share) * cost[shortened] + cost[whole] / 2


@kernel(inner=True)
def measure_line(arrays: GraphArrays, start: int, end: int, trail: Floats | None) -> tuple[float, float]:
    """The length and the cost of the line between two cells, both infinite if it is not clear.

    With a `trail`, the line is taken as clear, and each point after the first gets its HEIGHT, CELL and PASSED.
    """
    steps, lattice, cost, height = arrays
    line = _line_between(lattice, start, end)
    run = line.length / line.pieces
    y = height[start] if len(height) else 0.0
    cell, offset = start, 0
    length = total = 0.0
    for piece in range(line.pieces):
        last, last_offset, last_y = cell, offset, y
        legal, passed, cell, offset = _advance(steps, lattice, line, cell, offset)
        if trail is None and not legal:
            return math.inf, math.inf
        if trail is not None and piece == line.pieces - 1:  # A step that cuts a corner need not be one of this graph's.
            cell = end
        step = run
        if len(height):
            y = _height_at(arrays, line, cell, offset)
            step = math.sqrt(run * run + (y - last_y) ** 2)
            length += step
        if len(cost):
            total += step * _mean_cost(cost, line, last, last_offset, passed, cell)
        if trail is not None:
            trail[piece, HEIGHT], trail[piece, CELL], trail[piece, PASSED] = y, cell, passed
    if cell != end:
        return math.inf, math.inf
    length = length if len(height) else line.length
    return length, total if len(cost) else length


@kernel(inner=True)
def length_by_witnesses(arrays: GraphArrays, start: int, end: int, nodes: Floats, closed: int) -> float:
    """`measure_line` for Theta* on a plain graph, where each node marked `closed` is known to see its parent.

    Once the line runs between two neighbours that both see its end, the rest is clear: no blocked cell fits between.
    """

    def sees_end(cell: int) -> bool:
        return (nodes[unsigned(cell), MARK] == closed) & (nodes[unsigned(cell), PARENT] == end)

    steps, lattice, _, _ = arrays
    line = _line_between(lattice, start, end)
    cell, offset = start, 0
    for _ in range(line.pieces):
        legal, _passed, cell, offset = _advance(steps, lattice, line, cell, offset)
        if not legal:
            return math.inf
        alongside = neighbour(lattice, cell, line.minor if offset > 0 else line.minor ^ 4) if offset else cell
        if sees_end(cell) & sees_end(alongside):
            break
    return line.length


@kernel(allocates=True)
def trail_through(arrays: GraphArrays, turns: Ints) -> tuple[Floats, Ints, Floats, float]:
    """The trail from turn to turn, the row of it at each turn, the cost up to each turn, and the whole length."""
    _, lattice, _, height = arrays
    rows = np.zeros(len(turns), np.int64)
    for turn in range(1, len(turns)):
        rows[turn] = rows[turn - 1] + _line_between(lattice, turns[turn - 1], turns[turn]).pieces
    trail = np.empty((rows[-1] + 1, 5))
    trail[0, X], trail[0, Z] = column_of(lattice, turns[0])
    trail[0, HEIGHT], trail[0, CELL], trail[0, PASSED] = height[turns[0]] if len(height) else 0.0, turns[0], NO_CELL
    spent, length = np.zeros(len(turns)), 0.0
    for turn in range(1, len(turns)):
        first, pieces = rows[turn - 1], rows[turn] - rows[turn - 1]
        part, cost = measure_line(arrays, turns[turn - 1], turns[turn], trail[first + 1 :])
        length += part
        spent[turn] = spent[turn - 1] + cost
        x, z = column_of(lattice, turns[turn])
        for piece in range(1, pieces + 1):
            trail[first + piece, X] = trail[first, X] + (x - trail[first, X]) * piece / pieces
            trail[first + piece, Z] = trail[first, Z] + (z - trail[first, Z]) * piece / pieces
    return trail, rows, spent, length


@kernel(allocates=True)
def outline(trail: Floats, turns: Ints) -> tuple[Ints, Floats]:
    """The cells that a trail crosses, and its (m, 3) points at the rows `turns` and wherever its slope changes."""
    cells, line = np.empty(2 * len(trail), np.int64), np.empty((len(trail), 3))
    crossed = points = turn = 0
    for row in range(len(trail)):
        for cell in (trail[row, PASSED], trail[row, CELL]):
            cells[crossed] = cell
            crossed += cell != NO_CELL
        is_turn = row == turns[turn]
        if is_turn or abs(trail[row - 1, HEIGHT] + trail[row + 1, HEIGHT] - 2 * trail[row, HEIGHT]) > 1e-7:
            line[points, X], line[points, Z], line[points, HEIGHT] = trail[row, X], trail[row, Z], trail[row, HEIGHT]
            points += 1
            turn += is_turn
    return cells[:crossed], line[:points]
