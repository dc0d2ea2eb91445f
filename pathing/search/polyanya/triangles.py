"""The constrained Delaunay triangulation of a flat grid's walkable cells, with no vertices but the corners of walls.

A line sweeps the grid, and each stretch of it between two walls drags a convex chain of vertices, from which every new
vertex clips the triangles that it sees (Hertel and Mehlhorn 1983, "Fast Triangulation of Simple Polygons"). Flipping
edges then makes the triangles plump. Coordinates are whole numbers, so every test is exact, and holes, islands and
cells that meet at a corner need no special care.
"""

import numpy as np
from numpy.typing import NDArray

from pathing.search.polyanya.mesh import WALL, cross, following, offset
from pathing.search.polyanya.rings import flip
from scene.support.arrays import Bools, Bytes, Floats, Ints
from scene.support.interrupts import checkpoint
from scene.support.kernels import kernel

# Which of the four cells round a point are walkable. The sweep meets south-west first and north-east last.
_SW, _NW, _SE, _NE = 1, 2, 4, 8
_ALL = 15
# The columns of a link in a chain, and of a stretch. DOWN and UP name a link's neighbours and a stretch's end links.
_DOWN, _UP, _VERTEX = range(3)
_NEWEST = 2


def triangulate(walkable: Bools) -> tuple[Floats, Ints, Ints]:
    """The points, corners and twins of a `Mesh`, in half cells: cell (x, z) is centred on (2x + 1, 2z + 1)."""
    free = np.pad(walkable, 1).view(np.uint8)
    around = free[:-1, :-1] * _SW | free[:-1, 1:] * _NW | free[1:, :-1] * _SE | free[1:, 1:] * _NE
    is_vertex = np.ones(16, bool)
    is_vertex[[0, _ALL, _SW | _NW, _SE | _NE, _SW | _SE, _NW | _NE]] = False
    points = np.ascontiguousarray(2.0 * np.argwhere(is_vertex[around]))
    corners = _sweep(around, is_vertex, points)
    twins = _twins(corners, len(points))
    flip(points, corners, twins, np.zeros(len(corners) // 3, np.int64))
    return points, corners, twins


def triangles_by_column(points: Floats, corners: Ints, shape: tuple[int, int]) -> NDArray[np.int32]:
    """[x, z]: a triangle that holds the centre of each walkable cell."""
    triangle_at = np.zeros(shape, np.int32)
    _paint(points, corners, triangle_at)
    return triangle_at


def _twins(corners: Ints, vertices: int) -> Ints:
    ends = np.roll(corners.reshape(-1, 3), -1, axis=1).reshape(-1)
    keys = np.minimum(corners, ends) * vertices + np.maximum(corners, ends)
    order = np.argsort(keys)
    shared = np.flatnonzero(np.diff(keys[order]) == 0)
    twins = np.full(len(corners), WALL, np.int64)
    twins[order[shared]], twins[order[shared + 1]] = order[shared + 1], order[shared]
    return twins


@kernel(inner=True)
def _extend(points: Floats, links: Ints, stretch: Ints, end: int, link: int, corners: Ints, count: int) -> int:
    """Put a link at one end of a stretch's chain, clipping what its vertex sees. Returns the new count of corners."""
    vertex, inward, last = links[link, _VERTEX], 1 - end, stretch[end]
    x, z = points[vertex, 0], points[vertex, 1]
    while last != stretch[inward]:
        near, far = links[last, _VERTEX], links[links[last, inward], _VERTEX]
        upper, lower = (near, far) if end == _UP else (far, near)
        if cross(offset(points, upper, x, z), offset(points, lower, x, z)) <= 0:
            break
        corners[count], corners[count + 1], corners[count + 2] = vertex, upper, lower
        count, last = count + 3, links[last, inward]
    links[last, end], links[link, inward] = link, last
    stretch[end] = stretch[_NEWEST] = link
    return count


@kernel(allocates=True)
def _sweep(around: Bytes, is_vertex: Bools, points: Floats) -> Ints:
    """Three vertices for each triangle. Points are met in order of x, then z, as if the line leaned a little."""
    links, stretches = np.empty((3 * len(points), 3), np.int64), np.empty((len(points), 3), np.int64)
    corners = np.empty(6 * len(points), np.int64)
    resting_on = np.zeros(around.shape[1], np.int64)  # The stretch above the wall that runs along each z.
    vertex = count = current = work = 0
    for x in range(around.shape[0]):
        work = checkpoint(work + around.shape[1])
        for z in range(around.shape[1]):
            cells = around[x, z]
            # Going up the line, we stay in one stretch until we step off a wall into the one that rests on it:
            #   NW free    | above
            #   -----------+
            #   SW blocked | below
            below = current
            if cells & (_NW | _SW) == _NW:
                current = resting_on[z]
            above = current
            if not is_vertex[cells]:
                continue
            # A vertex has a link for the stretch below it, one for that above, and one to copy another's into.
            low, high, copy = 3 * vertex, 3 * vertex + 1, 3 * vertex + 2
            links[low, _VERTEX] = links[high, _VERTEX] = vertex
            if cells == _ALL ^ _NE:  # A wall begins, and splits the chain at its newest link.
                above = current = vertex
                newest, top = stretches[below, _NEWEST], stretches[below, _UP]
                links[copy, _VERTEX], links[copy, _UP] = links[newest, _VERTEX], links[newest, _UP]
                if top != newest:
                    links[links[newest, _UP], _DOWN] = copy
                stretches[above, _DOWN], stretches[above, _UP] = copy, copy if top == newest else top
                stretches[below, _UP] = newest
            if cells & _SE or cells & (_SW | _NW) == _SW:
                count = _extend(points, links, stretches[below], _UP, low, corners, count)
            if cells & _NW:
                count = _extend(points, links, stretches[above], _DOWN, high, corners, count)
            if cells == _ALL ^ _SW:  # A wall ends, and two chains join.
                links[low, _UP], links[links[high, _UP], _DOWN] = links[high, _UP], low
                stretches[below, _UP], current = stretches[above, _UP], below
            elif cells & (_NE | _NW | _SE) == _NE:  # A new stretch opens.
                current = vertex
                stretches[current, _DOWN] = stretches[current, _UP] = stretches[current, _NEWEST] = high
            if cells & (_NE | _SE) == _NE:
                resting_on[z] = current
            vertex += 1
    return corners[:count]


@kernel
def _paint(points: Floats, corners: Ints, triangle_at: NDArray[np.int32]) -> None:
    for first in range(0, len(corners), 3):
        xs = points[corners[first], 0], points[corners[first + 1], 0], points[corners[first + 2], 0]
        for x in range(int(min(xs)) // 2, int(max(xs)) // 2):
            low, high = np.inf, -np.inf
            for edge in range(first, first + 3):
                a = offset(points, corners[edge], 2 * x + 1, 1)
                b = offset(points, corners[following(edge)], 2 * x + 1, 1)
                if a[0] * b[0] < 0:
                    z = cross(a, b) / (2 * (a[0] - b[0]))
                    low, high = min(low, z), max(high, z)
            for z in range(int(np.ceil(low)), int(np.floor(high)) + 1):
                triangle_at[x, z] = first // 3
