"""What lies under a line across a grid's rectangles: the cells, their heights and their costs."""

import math
from typing import Any

import numpy as np

from pathing.cells.neighbours import DIRECTION_OF, NO_CELL, Lattice, column_of, neighbour
from pathing.cells.steps import GraphArrays, joins
from pathing.search.polyanya.mesh import Mesh, Way, norm
from pathing.search.polyanya.polyanya import Ends, corridor_to, place_of
from pathing.search.polyanya.polyline import extend
from pathing.search.polyanya.rectangles import DEPTH, WIDTH, Numbers, X, Z, beside, cell_in
from pathing.search.polyanya.relief import height_near
from scene.support.arrays import Bytes, Floats, Ints
from scene.support.kernels import kernel

_IN_LINE = 1e-9  # Cell widths.


@kernel(inner=True)
def _way_round(steps: Bytes, lattice: Lattice, tail: int, head: int) -> tuple[int, int, int]:
    """The shortest way round the corner that two cells share: its first direction, its turn and how many steps."""
    best = 0, 0, 0
    for way in range(8):
        first, turn = way & 6, 2 if way & 1 else 6
        cell, count = beside(steps, lattice, tail, first), 1
        while cell != head and cell != tail and cell != NO_CELL:  # A ramp may wind round it many times.
            cell = beside(steps, lattice, cell, (first + count * turn) & 7)
            count += 1
        if cell == head and (best[2] == 0 or count < best[2]):
            best = first, turn, count
    return best


@kernel(inner=True)
def _has_both_ways_round(steps: Bytes, lattice: Lattice, tail: int, head: int) -> bool:
    """Whether two cells are diagonal neighbours, joined by straight steps on either side."""
    x, z = column_of(lattice, tail)
    head_x, head_z = column_of(lattice, head)
    if abs(head_x - x) != 1 or abs(head_z - z) != 1:
        return False
    one, other = DIRECTION_OF[head_x - x + 1, 1], DIRECTION_OF[1, head_z - z + 1]
    by_one, by_other = beside(steps, lattice, tail, one), beside(steps, lattice, tail, other)
    return beside(steps, lattice, by_one, other) == head and beside(steps, lattice, by_other, one) == head


@kernel(inner=True)
def _height_at(arrays: GraphArrays, cell: int, spot: Way) -> float:
    if not len(arrays[3]):
        return 0.0
    x, z = column_of(arrays[1], cell)
    return height_near(arrays, cell, (spot[0] - 1) / 2 - x, (spot[1] - 1) / 2 - z)


@kernel(inner=True)
def _next_border(start: float, along: float) -> float:
    return 2.0 * (math.floor(start / 2) + 1 if along >= 0 else math.ceil(start / 2) - 1)


@kernel(inner=True)
def _holds(box: Ints, x: float, z: float) -> bool:
    return box[X] <= x <= box[X] + box[WIDTH] and box[Z] <= z <= box[Z] + box[DEPTH]


@kernel(allocates=True)
def follow(
    arrays: GraphArrays, boxes: Ints, box_cells: Numbers, owners: Ints, mesh_fields: Any, end_fields: Any,
    nodes: Floats, intervals: Floats, chain: Ints, first_cell: int,
) -> tuple[Ints, Floats, float, float, bool]:  # fmt: skip
    """Follow a chain of a finished search's nodes that takes no link. `owners` are the triangles' boxes.

    Returns its cells, line, length and cost as `Found` has them, and whether it runs along a barred diagonal.
    """
    steps, lattice, costs, _ = arrays
    mesh, ends = Mesh(*mesh_fields), Ends(*end_fields)
    most = 2
    for row in range(1, len(chain)):
        tail, head = place_of(mesh, ends, chain[row - 1]), place_of(mesh, ends, chain[row])
        most += int(abs(head[0] - tail[0]) + abs(head[1] - tail[1])) // 2 + 4
    cells, line = [first_cell], np.empty((most, 3))
    corridor = np.empty(len(owners), np.int64)
    points = 0
    length = cost = 0.0
    is_barred = False

    # A point is added once the cell after it is known, since its height is the mean of those on either side.
    spot = place_of(mesh, ends, chain[0])
    run = last_y = 0.0

    def add_point(cell: int) -> None:
        nonlocal points, length, cost, last_y
        last = cells[-1]
        y = (_height_at(arrays, last, spot) + _height_at(arrays, cell, spot)) / 2
        step = norm(run, y - last_y) if points else 0.0
        length += step
        cost += step * costs[last] if len(costs) else step
        points = extend(line, 0, points, ((spot[0] - 1) / 2, (spot[1] - 1) / 2, y), _IN_LINE)
        last_y = y

    for row in range(1, len(chain)):
        x, z = spot
        head = place_of(mesh, ends, chain[row])
        dx, dz = head[0] - x, head[1] - z
        triangles = corridor_to(mesh, ends, nodes, intervals, chain[row], corridor)
        border_x, border_z = _next_border(x, dx), _next_border(z, dz)
        at = 0
        done = 0.0 if dx or dz else 1.0
        while done < 1:
            to_x, to_z = (border_x - x) / dx if dx else math.inf, (border_z - z) / dz if dz else math.inf
            until = min(to_x, to_z, 1.0)
            middle_x, middle_z = (x + dx * (done + until) / 2) / 2, (z + dz * (done + until) / 2) / 2
            while at < triangles - 1 and not _holds(boxes[owners[corridor[at]]], middle_x, middle_z):
                at += 1
            box = boxes[owners[corridor[at]]]  # Along a border, this tells which side the route is on.
            across = max(min(int(middle_x) - box[X], box[WIDTH] - 1), 0)
            cell = cell_in(box, box_cells, across, max(min(int(middle_z) - box[Z], box[DEPTH] - 1), 0))
            add_point(cell)
            if cell != cells[-1]:
                if not joins(steps, lattice, cells[-1], cell):
                    is_barred |= _has_both_ways_round(steps, lattice, cells[-1], cell)
                    first, turn, count = _way_round(steps, lattice, cells[-1], cell)
                    for step in range(count - 1):
                        cells.append(neighbour(lattice, cells[-1], (first + step * turn) & 7))
                cells.append(cell)
            spot = head if until == 1 else (x + dx * until, z + dz * until)
            run = norm(dx, dz) * (until - done) / 2
            border_x += math.copysign(2, dx) * (to_x == until)
            border_z += math.copysign(2, dz) * (to_z == until)
            done = until
    add_point(cells[-1])
    return np.array(cells), line[:points], length, cost, is_barred
