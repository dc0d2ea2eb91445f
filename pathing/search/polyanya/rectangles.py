"""Any grid as rectangles of cells. Every straight step within one is legal, so walls and storeys lie between them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pathing.cells.cells import Cells
from pathing.cells.neighbours import NO_CELL, Lattice, column_of, neighbour
from pathing.cells.steps import is_legal
from pathing.search.polyanya.mesh import WALL
from pathing.search.polyanya.rings import Rings
from scene.support.arrays import Bools, Bytes, Floats, Ints
from scene.support.interrupts import checkpoint
from scene.support.kernels import kernel, signed

Numbers = NDArray[np.int32]
# The columns of a box. Its cell (x, z) is `cells[FIRST + (x - X) * STRIDE + z - Z]`.
X, Z, WIDTH, DEPTH, FIRST, STRIDE = range(6)
EAST, NORTH, WEST, SOUTH = 0, 2, 4, 6
_UNOWNED = -1


class Rectangles(NamedTuple):
    boxes: Ints  # (n, 6)
    cells: Numbers
    owners: Numbers  # For each walkable cell, its row of `boxes`.


def rectangles_of(cells: Cells, steps: Bytes) -> Rectangles:
    count = int(np.count_nonzero(cells.walkable))
    boxes, table = np.empty((count, 6), np.int64), np.empty(count, np.int32)
    owners = np.full(len(cells), _UNOWNED, np.int32)
    rims = np.empty((2, max(cells.layout.shape) + 1), np.int64)
    used = _cover(steps, cells.lattice, cells.walkable, rims, boxes, table, owners)
    return Rectangles(boxes[:used].copy(), table, owners)


def rings_of(rectangles: Rectangles, steps: Bytes, lattice: Lattice) -> tuple[Rings, Ints]:
    """The rectangles' sides in half cells, and for each the cell at its start and the direction out of it."""
    boxes = rectangles.boxes
    most = 2 * int(boxes[:, WIDTH].sum() + boxes[:, DEPTH].sum())
    firsts, places = np.empty(len(boxes) + 1, np.int64), np.empty((most, 2))
    starts, keys = np.empty((most, 2), np.int64), np.empty(most, np.int64)
    count = _trace(steps, lattice, boxes, rectangles.cells, rectangles.owners, firsts, places, starts, keys)
    shared = np.flatnonzero(keys[:count] != WALL)
    one, other = shared[np.argsort(keys[shared])].reshape(-1, 2).T
    twins = np.full(count, WALL)
    twins[one], twins[other] = other, one
    return Rings(firsts, places[:count], twins), starts[:count]


@kernel(inner=True)
def cell_in(box: Ints, cells: Numbers, across: int, up: int) -> int:
    """A box's cell, counted from its least corner."""
    return signed(cells[box[FIRST] + across * box[STRIDE] + up])


@kernel(inner=True)
def beside(steps: Bytes, lattice: Lattice, cell: int, direction: int) -> int:
    """The cell that a step leads to, or NO_CELL if it is not legal or there is no cell to take it from."""
    return neighbour(lattice, cell, direction) if cell != NO_CELL and is_legal(steps, cell, direction) else NO_CELL


@kernel(inner=True)
def _grows(steps: Bytes, lattice: Lattice, owners: Numbers, rim: Ints, count: int, direction: int) -> bool:
    """Move the east or the north rim of a rectangle outwards, if the cells there are unowned and join in a row."""
    along = NORTH - direction
    last = NO_CELL
    for place in range(count):
        cell = beside(steps, lattice, rim[place], direction)
        if cell == NO_CELL or owners[cell] != _UNOWNED or (place and beside(steps, lattice, last, along) != cell):
            return False
        last = cell
    for place in range(count):
        rim[place] = neighbour(lattice, rim[place], direction)
    return True


@kernel
def _cover(
    steps: Bytes, lattice: Lattice, walkable: Bools, rims: Ints, boxes: Ints, cells: Numbers, owners: Numbers
) -> int:
    """Each rectangle grows east and north in turn, which keeps it from being a sliver along a slanting wall."""
    east, north = rims[0], rims[1]
    count = filled = work = 0
    for seed in range(len(steps)):
        if not walkable[seed] or owners[seed] != _UNOWNED:
            continue
        east[0] = north[0] = seed
        width = depth = 1
        widens = deepens = True
        while widens or deepens:
            widens = widens and _grows(steps, lattice, owners, east, depth, EAST)
            if widens:
                north[width] = east[depth - 1]
                width += 1
            deepens = deepens and _grows(steps, lattice, owners, north, width, NORTH)
            if deepens:
                east[depth] = north[width - 1]
                depth += 1
        work = checkpoint(work + width * depth)
        box = boxes[count]
        box[X], box[Z] = column_of(lattice, seed)
        box[WIDTH], box[DEPTH], box[FIRST], box[STRIDE] = width, depth, filled, depth
        for place in range(width * depth):
            if place < depth:
                cell = neighbour(lattice, signed(cells[filled - 1]), NORTH) if place else seed
            else:
                cell = neighbour(lattice, signed(cells[filled - depth]), EAST)
            cells[filled], owners[cell] = cell, count
            filled += 1
        count += 1
    return count


@kernel
def _trace(
    steps: Bytes, lattice: Lattice, boxes: Ints, cells: Numbers, owners: Numbers, firsts: Ints, places: Floats,
    starts: Ints, keys: Ints,
) -> int:  # fmt: skip
    """Walk round each box, starting a side wherever the neighbour changes. Twins get one key: their lowest step."""
    count = work = 0
    for number, box in enumerate(boxes):
        work = checkpoint(work + 1)
        firsts[number] = count
        width, depth = box[WIDTH], box[DEPTH]
        for outwards, across, up, dx, dz in (
            (SOUTH, 0, 0, 1, 0),
            (EAST, width - 1, 0, 0, 1),
            (NORTH, width - 1, depth - 1, -1, 0),
            (WEST, 0, depth - 1, 0, -1),
        ):
            last_owner = _UNOWNED
            for place in range(width if dx else depth):
                x, z = across + place * dx, up + place * dz
                cell = cell_in(box, cells, x, z)
                other = beside(steps, lattice, cell, outwards)
                owner = _UNOWNED if other == NO_CELL else signed(owners[other])
                is_new = place == 0 or owner != last_owner
                if is_new:
                    places[count, 0] = 2 * (box[X] + x) + 1 - dx + dz
                    places[count, 1] = 2 * (box[Z] + z) + 1 - dz - dx
                    starts[count, 0], starts[count, 1] = cell, outwards
                    count += 1
                if is_new or dx + dz < 0:
                    keys[count - 1] = WALL if other == NO_CELL else 2 * (cell if outwards < WEST else other) + abs(dx)
                last_owner = owner
    firsts[len(boxes)] = count
    return count
