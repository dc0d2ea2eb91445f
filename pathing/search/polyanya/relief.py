"""The ground between the centres of a grid's cells, and few triangles that follow it. Heights are in cell widths."""

import numpy as np

from pathing.cells.neighbours import DX, DZ, NO_CELL
from pathing.cells.steps import GraphArrays
from pathing.search.graph import Graph
from pathing.search.polyanya.rectangles import (
    DEPTH,
    EAST,
    FIRST,
    NORTH,
    SOUTH,
    STRIDE,
    WEST,
    WIDTH,
    Numbers,
    Rectangles,
    X,
    Z,
    beside,
    cell_in,
    rings_of,
)
from pathing.search.polyanya.rings import triangles_of
from scene.support.arrays import Floats, Ints
from scene.support.interrupts import checkpoint
from scene.support.kernels import kernel, unsigned

TOLERANCE = 0.1  # Metres by which a patch may stray from the ground; a cell's width, if that is less.


def relief_of(graph: Graph, rectangles: Rectangles) -> tuple[Floats, Ints]:
    """Vertices, laid out as a `Found.line` is, and three of them for each triangle."""
    if graph.height is not None:
        boxes = np.empty((len(rectangles.cells), 6), np.int64)
        boxes[: len(rectangles.boxes)] = rectangles.boxes
        owners = rectangles.owners.copy()
        tolerance = min(TOLERANCE / graph.cells.layout.width, 1.0)
        count = _split(graph.arrays, tolerance, boxes, len(rectangles.boxes), rectangles.cells, owners)
        rectangles = Rectangles(boxes[:count], rectangles.cells, owners)
    rings, starts = rings_of(rectangles, graph.steps, graph.lattice)
    triangles = triangles_of(rings)
    vertices = (triangles.points - 1) / 2
    if graph.height is not None:
        vertices = np.column_stack([vertices, np.empty(len(vertices))])
        _raise_vertices(graph.arrays, starts[triangles.sides], vertices)
    return vertices, triangles.corners


@kernel(inner=True)
def _slope(arrays: GraphArrays, cell: int, direction: int) -> float:
    """The gentler of two rises next to a cell, so that a slope goes on to the cell's rim and a stair stays level."""
    steps, lattice, _, height = arrays
    ahead = beside(steps, lattice, cell, direction)
    if ahead != NO_CELL and height[unsigned(ahead)] == height[unsigned(cell)]:
        return 0.0  # Most ground is level.
    behind, middle = beside(steps, lattice, cell, direction ^ 4), cell
    if ahead == NO_CELL:
        behind, middle, ahead = beside(steps, lattice, behind, direction ^ 4), behind, cell
    elif behind == NO_CELL:
        behind, middle, ahead = cell, ahead, beside(steps, lattice, ahead, direction)
    if behind == NO_CELL or ahead == NO_CELL:
        return 0.0
    one = height[unsigned(middle)] - height[unsigned(behind)]
    other = height[unsigned(ahead)] - height[unsigned(middle)]
    return 0.0 if one * other <= 0 else one if abs(one) < abs(other) else other


@kernel
def height_near(arrays: GraphArrays, cell: int, dx: float, dz: float) -> float:
    """The ground's height this many cell widths from a cell's centre."""
    return arrays[3][cell] + dx * _slope(arrays, cell, EAST) + dz * _slope(arrays, cell, NORTH)


@kernel
def _corner_height(arrays: GraphArrays, cell: int, outwards: int) -> float:
    """Where a cell's side starts, going anticlockwise: the mean over the cells that join round that corner."""
    steps, lattice, _, _ = arrays
    total, count = 0.0, 0
    for turn in (2, -2):
        other, side = cell, outwards
        while count < 4:
            back = (side - 2) & 7  # The other side that meets at the corner.
            if turn > 0 or other != cell:
                total += height_near(arrays, other, (DX[side] + DX[back]) / 2, (DZ[side] + DZ[back]) / 2)
                count += 1
            other = beside(steps, lattice, other, back if turn > 0 else side)
            side = (side + turn) & 7
            if other == NO_CELL:
                break
    return total / count


@kernel
def _raise_vertices(arrays: GraphArrays, starts: Ints, vertices: Floats) -> None:
    work = 0
    for row, start in enumerate(starts):
        work = checkpoint(work + 1)
        vertices[row, 2] = _corner_height(arrays, start[0], start[1])


@kernel(inner=True)
def _where_to_cut(arrays: GraphArrays, tolerance: float, box: Ints, cells: Numbers) -> tuple[int, int]:
    """WIDTH or DEPTH, and how many cells to keep of it; 0 of them if the box is near enough to a plane."""
    width, depth = box[WIDTH], box[DEPTH]
    south_west = _corner_height(arrays, cell_in(box, cells, 0, 0), SOUTH)
    south_east = _corner_height(arrays, cell_in(box, cells, width - 1, 0), EAST)
    north_east = _corner_height(arrays, cell_in(box, cells, width - 1, depth - 1), NORTH)
    north_west = _corner_height(arrays, cell_in(box, cells, 0, depth - 1), WEST)

    def expected(x: float, z: float) -> float:
        south = south_west + (south_east - south_west) * x / width
        north = north_west + (north_east - north_west) * x / width
        return south + (north - south) * z / depth

    worst, axis, kept = tolerance, WIDTH, 0
    for x in range(1, width):
        south = _corner_height(arrays, cell_in(box, cells, x, 0), SOUTH) - expected(x, 0)
        north = _corner_height(arrays, cell_in(box, cells, x - 1, depth - 1), NORTH) - expected(x, depth)
        if max(abs(south), abs(north)) > worst:
            worst, axis, kept = max(abs(south), abs(north)), WIDTH, x
    for z in range(1, depth):
        west = _corner_height(arrays, cell_in(box, cells, 0, z - 1), WEST) - expected(0, z)
        east = _corner_height(arrays, cell_in(box, cells, width - 1, z), EAST) - expected(width, z)
        if max(abs(west), abs(east)) > worst:
            worst, axis, kept = max(abs(west), abs(east)), DEPTH, z
    if kept:
        return axis, kept
    halves = (WIDTH, width // 2) if width > depth else (DEPTH, depth // 2)
    if abs(south_west + north_east - south_east - north_west) > 4 * tolerance:  # Too twisted for two triangles.
        return halves
    for x in range(1, width - 1):
        for z in range(1, depth - 1):
            if abs(arrays[3][cell_in(box, cells, x, z)] - expected(x + 0.5, z + 0.5)) > tolerance:
                return halves
    return axis, 0


@kernel
def _split(arrays: GraphArrays, tolerance: float, boxes: Ints, count: int, cells: Numbers, owners: Numbers) -> int:
    """Cut each box where its rim strays most from a straight line, until none does. Returns the new count."""
    number = work = 0
    while number < count:
        box = boxes[number]
        work = checkpoint(work + box[WIDTH] * box[DEPTH])
        axis, kept = _where_to_cut(arrays, tolerance, box, cells)
        if kept:
            rest = boxes[count]
            for column in range(len(box)):
                rest[column] = box[column]
            box[axis] = kept
            rest[axis] -= kept
            rest[X if axis == WIDTH else Z] += kept
            rest[FIRST] += kept * box[STRIDE] if axis == WIDTH else kept
            count += 1
            continue
        for x in range(box[WIDTH]):
            for z in range(box[DEPTH]):
                owners[cell_in(box, cells, x, z)] = number
        number += 1
    return count
