"""From convex polygons to plump triangles that meet edge to edge."""

from typing import NamedTuple

import numpy as np

from pathing.search.polyanya.mesh import WALL, Way, cross, following, offset, preceding, side_of, vertices_of
from scene.support.arrays import Floats, Ints
from scene.support.interrupts import checkpoint
from scene.support.kernels import kernel

_ROUNDING = 1e-14  # Four points on a circle must not flip back and forth.


class Rings(NamedTuple):
    """The sides of convex polygons, anticlockwise. A side has one neighbour at most, so several may be in line."""

    firsts: Ints  # The row at which each polygon's sides begin, and the number of rows.
    places: Floats  # (sides, 2): where each side starts.
    twins: Ints  # The same side in the polygon across it, or WALL.


class Triangles(NamedTuple):
    """As in `Mesh`. One with no area joins nothing."""

    points: Floats
    corners: Ints
    twins: Ints
    owners: Ints  # Each triangle's polygon.
    sides: Ints  # For each vertex, a side of the rings that starts from it.


def triangles_of(rings: Rings) -> Triangles:
    sizes = np.diff(rings.firsts)
    owners = np.repeat(np.arange(len(sizes)), sizes - 2)
    starts, twins = np.empty(3 * len(owners), np.int64), np.full(3 * len(owners), WALL)
    _clip_ears(rings.firsts, rings.twins, starts, twins)
    corners, spokes = vertices_of(twins)
    points = rings.places[starts[spokes]]
    flip(points, corners, twins, owners)
    _detach_slivers(points, corners, twins)
    return Triangles(points, corners, twins, owners, starts[spokes])


@kernel(inner=True)
def _join(twins: Ints, one: int, other: int) -> None:
    twins[one] = other
    if other != WALL:
        twins[other] = one


@kernel(allocates=True)
def _clip_ears(firsts: Ints, ring_twins: Ints, starts: Ints, twins: Ints) -> None:
    """Cut off every other corner, round after round. Flipping mends the triangles whose corners are in line."""
    left = np.empty(len(ring_twins), np.int64)  # The sides that start at the corners which are left.
    diagonals = np.empty(len(ring_twins), np.int64)  # The edge that has taken each side's place, if one has.
    edges = np.empty(len(ring_twins), np.int64)  # The edge that each side became.
    for side in range(len(ring_twins)):
        left[side], diagonals[side] = side, WALL
    edge = 0
    for polygon in range(len(firsts) - 1):
        first, stop = firsts[polygon], firsts[polygon + 1]
        count = stop - first
        read = write = first
        while count > 2:
            if read + 1 >= stop:  # The next round.
                if read < stop:
                    left[write] = left[read]
                    write += 1
                stop = write
                read = write = first
            a, b = left[read], left[read + 1]
            c = left[read + 2] if read + 2 < stop else left[first]
            starts[edge], starts[edge + 1], starts[edge + 2] = a, b, c
            for own in range(edge, edge + (3 if count == 3 else 2)):
                if diagonals[starts[own]] == WALL:
                    edges[starts[own]] = own
                else:
                    _join(twins, own, diagonals[starts[own]])
            left[write], diagonals[a] = a, edge + 2
            read, write = read + 2, write + 1
            edge, count = edge + 3, count - 1
    for side, twin in enumerate(ring_twins):
        if twin != WALL:
            twins[edges[side]] = edges[twin]


@kernel(inner=True)
def _angle(points: Floats, apex: int, first: int, second: int) -> Way:
    """The cosine and sine of an angle, times the same positive number."""
    x, z = points[apex, 0], points[apex, 1]
    a, b = offset(points, first, x, z), offset(points, second, x, z)
    return a[0] * b[0] + a[1] * b[1], cross(a, b)


@kernel(allocates=True)
def flip(points: Floats, corners: Ints, twins: Ints, owners: Ints) -> None:
    """Flip each edge whose two opposite angles add up to more than a half turn, until there is none.

    Lawson 1977, "Software for C1 Surface Interpolation". An edge between two owners stays, unless one has no area.
    """
    stack, size = np.empty(len(corners), np.int64), len(corners)
    stacked = np.empty(len(corners), np.bool_)
    for edge in range(size):
        stack[edge], stacked[edge] = size - 1 - edge, True
    work = 0
    while size:
        work = checkpoint(work + 1)
        size -= 1
        edge = stack[size]
        stacked[edge], twin = False, twins[edge]
        if twin == WALL:
            continue
        before, twin_before = preceding(edge), preceding(twin)
        a, b, c, d = corners[edge], corners[twin], corners[before], corners[twin_before]
        (cosine, sine), (other_cosine, other_sine) = _angle(points, c, a, b), _angle(points, d, b, a)
        if min(sine, other_sine) > 0:
            is_plump = cosine * other_sine + other_cosine * sine >= -_ROUNDING * abs(cosine * other_sine)
            if is_plump or owners[edge // 3] != owners[twin // 3]:
                continue
        if min(_angle(points, a, d, c)[1], _angle(points, b, c, d)[1]) <= 0:
            continue
        owners[edge // 3] = owners[twin // 3] = owners[(edge if sine > 0 else twin) // 3]
        corners[edge], corners[twin] = d, c
        for one, other in ((edge, twins[twin_before]), (twin, twins[before]), (before, twin_before)):
            _join(twins, one, other)
        for side in (edge, twin, following(edge), following(twin)):
            if not stacked[side]:
                stack[size], stacked[side], size = side, True, size + 1


@kernel
def _detach_slivers(points: Floats, corners: Ints, twins: Ints) -> None:
    """A ray always gets further across triangles that have area, so a search of those alone must end."""
    for first in range(0, len(corners), 3):
        apex = corners[first + 2]
        if side_of(points, corners, first, points[apex, 0], points[apex, 1]) <= 0:
            for edge in range(first, first + 3):
                if twins[edge] != WALL:
                    twins[twins[edge]] = WALL
                    twins[edge] = WALL
