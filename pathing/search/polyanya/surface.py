"""Surface: the detail triangles of a bake, which say where an end stands and how high a route runs."""

import math
from typing import Any, NamedTuple

import numpy as np

from pathing.cells.stack import SUNK
from pathing.search.link_table import grouped
from pathing.search.polyanya.mesh import norm
from scene.support.arrays import Bools, Floats, Ints
from scene.support.kernels import kernel, unsigned

Point = tuple[float, float, float]
NO_POLYGON = -1
_BESIDE = 0.01  # Metres by which an end may miss the mesh from above, as a rounded point of its border does.
_FLOATS = 1.0  # Metres by which a bake may float over stairs.
_TOUCHES = 1e-4  # Metres.
_LEVEL = 1e-5  # Metres. A bake's heights are 32-bit numbers.


class Surface(NamedTuple):
    triangles: Floats  # (n, 3, 3)
    owners: Ints  # Each triangle's polygon, ascending.
    firsts: Ints  # Each polygon's first triangle, and the number of triangles.
    levels: Floats  # Each polygon's height, or NaN if it is not level.
    # Square buckets cover the triangles from above: their least X and Z and their width, and how many along X and Z.
    frame: tuple[float, float, float]
    shape: tuple[int, int]
    first_members: Ints
    members: Ints  # The triangles whose bounds reach into each bucket.


def surface_of(triangles: Floats, owners: Ints, polygons: int) -> Surface:
    lows, highs = triangles[:, :, ::2].min(axis=1) - _BESIDE, triangles[:, :, ::2].max(axis=1) + _BESIDE
    low, high = (lows.min(axis=0), highs.max(axis=0)) if len(triangles) else (np.zeros(2), np.ones(2))
    width = float((high - low).max()) / (1 + 2 * math.isqrt(len(triangles)))
    while True:
        first, last = (((bound - low) / width).astype(np.int64) for bound in (lows, highs))
        spans = last - first + 1
        counts = spans.prod(axis=1)
        if counts.sum() <= 32 * len(triangles):  # Long slanting triangles reach into many.
            break
        width *= 2
    nx, nz = (((high - low) / width).astype(np.int64) + 1).tolist()
    members = np.repeat(np.arange(len(triangles)), counts)
    across, up = np.divmod(np.arange(len(members)) - (np.cumsum(counts) - counts)[members], spans[members, 1])
    first_members, members = grouped((first[members, 0] + across) * nz + first[members, 1] + up, nx * nz, members)
    firsts = np.searchsorted(owners, np.arange(polygons + 1))
    frame = float(low[0]), float(low[1]), width
    lowest, highest = np.full(polygons, np.inf), np.full(polygons, -np.inf)
    np.minimum.at(lowest, owners, triangles[:, :, 1].min(axis=1))
    np.maximum.at(highest, owners, triangles[:, :, 1].max(axis=1))
    levels = np.where(highest - lowest <= _LEVEL, lowest, np.nan)
    return Surface(triangles, owners, firsts, levels, frame, (nx, nz), first_members.astype(np.int64), members)


@kernel(inner=True)
def _height_within(triangles: Floats, triangle: int, x: float, z: float) -> float:
    """A triangle's height at a spot, or NaN if the spot is outside it."""
    a, b, c = _corner(triangles, triangle, 0), _corner(triangles, triangle, 1), _corner(triangles, triangle, 2)
    of_a, of_b, of_c = _weight(b, c, x, z), _weight(c, a, x, z), _weight(a, b, x, z)
    total = of_a + of_b + of_c
    is_inside = (min(of_a, of_b, of_c) >= 0) & (total > 1e-9)
    return (of_a * a[1] + of_b * b[1] + of_c * c[1]) / total if is_inside else math.nan


@kernel(inner=True)
def _weight(a: Point, b: Point, x: float, z: float) -> float:
    """Twice the area between an edge and a spot, which is below 0 on its outer side."""
    return (a[2] - z) * (b[0] - x) - (a[0] - x) * (b[2] - z)


@kernel(inner=True)
def _is_clear_of(triangles: Floats, triangle: int, x: float, z: float) -> bool:
    """A quick test that holds for most spots that are over _BESIDE from a triangle, and for no others."""
    a, b, c = _corner(triangles, triangle, 0), _corner(triangles, triangle, 1), _corner(triangles, triangle, 2)
    is_clear = False
    for tail, head in ((a, b), (b, c), (c, a)):
        is_clear |= _weight(tail, head, x, z) < -2 * _BESIDE * (abs(head[0] - tail[0]) + abs(head[2] - tail[2]))
    return is_clear and _weight(b, c, a[0], a[2]) >= 0


@kernel
def _nearest_from_above(triangles: Floats, triangle: int, x: float, z: float) -> Point:
    """The point of a triangle that is nearest to a spot, seen from above."""
    height = _height_within(triangles, triangle, x, z)
    if not math.isnan(height):
        return x, height, z
    corners = triangles[triangle]
    least, best = math.inf, (x, 0.0, z)
    for corner in range(3):
        a, b = corners[corner - 1], corners[corner]
        dx, dz = b[0] - a[0], b[2] - a[2]
        share = min(max(((x - a[0]) * dx + (z - a[2]) * dz) / max(dx * dx + dz * dz, 1e-30), 0.0), 1.0)
        point = a[0] + share * dx, a[1] + share * (b[1] - a[1]), a[2] + share * dz
        if norm(point[0] - x, point[2] - z) < least:
            least, best = norm(point[0] - x, point[2] - z), point
    return best


@kernel(inner=True)
def _buckets(surface: Surface, axis: int, at: float, reach: float) -> tuple[int, int]:
    low, width, count = surface.frame[axis], surface.frame[2], float(surface.shape[axis])
    first, last = (at - reach - low) / width, (at + reach - low) / width
    return int(min(max(first, 0.0), count)), int(min(max(last + 1, 0.0), count))


@kernel
def nearest(surface: Surface, allowed: Bools, point: Point, reach: float, rise: float) -> tuple[int, Point, float]:
    """The allowed polygon that is nearest within `reach` sideways and `rise` up or down, its point and the distance."""
    x, y, z = point
    found, best, least = NO_POLYGON, point, math.inf
    first_x, stop_x = _buckets(surface, 0, x, reach)
    first_z, stop_z = _buckets(surface, 1, z, reach)
    for across in range(first_x, stop_x):
        row = across * surface.shape[1]
        for triangle in surface.members[surface.first_members[row + first_z] : surface.first_members[row + stop_z]]:
            if allowed[surface.owners[triangle]]:
                near = _nearest_from_above(surface.triangles, triangle, x, z)
                aside = norm(near[0] - x, near[2] - z)
                if aside <= reach and abs(near[1] - y) <= rise and norm(aside, near[1] - y) < least:
                    found, best, least = surface.owners[triangle], near, norm(aside, near[1] - y)
    return found, best, least


@kernel(inner=True)
def nearest_anywhere(surface: Surface, allowed: Bools, point: Point) -> tuple[int, Point]:
    low_x, low_z, reach = surface.frame
    everything = norm(point[0] - low_x, point[2] - low_z) + reach * (surface.shape[0] + surface.shape[1])
    while True:
        polygon, near, distance = nearest(surface, allowed, point, reach, math.inf)
        if distance <= reach or reach > everything:
            return polygon, near
        reach = min(4 * reach, distance)


@kernel(inner=True)
def standing_on(surface: Surface, allowed: Bools, point: Point, headroom: float) -> tuple[int, Point]:
    """The polygon that an end means, among those over and under it, and the point there.

    It is the nearest, where one just over the end counts as much as one at its feet and any higher counts last.
    An end that is more than `headroom` from it, and much nearer to another, is beside that other and on neither.
    """
    x, y, z = point
    found, best, least = NO_POLYGON, point, math.inf
    across, stop_x = _buckets(surface, 0, x, 0.0)
    up, stop_z = _buckets(surface, 1, z, 0.0)
    if across == stop_x or up == stop_z:
        return found, best
    bucket = across * surface.shape[1] + up
    for triangle in surface.members[surface.first_members[bucket] : surface.first_members[bucket + 1]]:
        if not _is_clear_of(surface.triangles, unsigned(triangle), x, z) and allowed[surface.owners[triangle]]:
            near = _nearest_from_above(surface.triangles, triangle, x, z)
            aside, over = norm(near[0] - x, near[2] - z), near[1] - y
            demerit = 4 * aside + (abs(over) if over <= SUNK else 2 * over if over <= _FLOATS else 1e9 + over)
            if aside <= _BESIDE and demerit < least:
                found, best, least = surface.owners[triangle], near, demerit
    gap = abs(best[1] - y)
    if gap > headroom and nearest(surface, allowed, point, gap / 2, gap / 2)[2] < gap / 2:
        return NO_POLYGON, point
    return found, best


@kernel(inner=True)
def height_in(surface: Surface, polygon: int, x: float, z: float) -> float:
    """The height of a polygon at a spot in or just beside it."""
    least, height = math.inf, 0.0
    for triangle in range(surface.firsts[polygon], surface.firsts[polygon + 1]):
        near = _nearest_from_above(surface.triangles, triangle, x, z)
        if norm(near[0] - x, near[2] - z) < least:
            least, height = norm(near[0] - x, near[2] - z), near[1]
    return height


@kernel
def heights_in(surface_fields: Any, polygons: Ints, spots: Floats, heights: Floats) -> None:
    surface = Surface(*surface_fields)
    for row, polygon in enumerate(polygons):
        heights[row] = height_in(surface, polygon, spots[row, 0], spots[row, 1])


@kernel(inner=True)
def profile(surface: Surface, polygon: int, start: Point, along: tuple[float, float], hits: Floats) -> int:
    """Where a line leaves each of a polygon's triangles, as rows of distance and height in order. Their count.

    `along` is a unit vector, and `hits` has three rows for each triangle.
    """
    count, triangles = 0, surface.triangles
    for triangle in range(unsigned(surface.firsts[polygon]), unsigned(surface.firsts[polygon + 1])):
        a, b, c = _corner(triangles, triangle, 0), _corner(triangles, triangle, 1), _corner(triangles, triangle, 2)
        side_a, side_b, side_c = _aside(start, along, a), _aside(start, along, b), _aside(start, along, c)
        if (min(side_a, side_b, side_c) > _TOUCHES) | (max(side_a, side_b, side_c) < -_TOUCHES):
            continue
        for _ in range(3):
            if abs(side_a) <= _TOUCHES or (side_c < -_TOUCHES and side_a > 0):
                share = 1.0 if abs(side_a) <= _TOUCHES else side_c / (side_c - side_a)
                x, z = c[0] + share * (a[0] - c[0]), c[2] + share * (a[2] - c[2])
                distance = (x - start[0]) * along[0] + (z - start[2]) * along[1]
                _insert_hit(hits, count, distance, c[1] + share * (a[1] - c[1]))
                count += 1
            a, b, c = b, c, a
            side_a, side_b, side_c = side_b, side_c, side_a
    return count


@kernel(inner=True)
def _corner(triangles: Floats, triangle: int, corner: int) -> Point:
    return triangles[triangle, corner, 0], triangles[triangle, corner, 1], triangles[triangle, corner, 2]


@kernel(inner=True)
def _aside(start: Point, along: tuple[float, float], point: Point) -> float:
    return (point[0] - start[0]) * along[1] - (point[2] - start[2]) * along[0]


@kernel(inner=True)
def _insert_hit(hits: Floats, count: int, distance: float, height: float) -> None:
    row, one = unsigned(count), unsigned(1)
    while row and hits[row - one, 0] > distance:
        hits[row, 0], hits[row, 1] = hits[row - one, 0], hits[row - one, 1]
        row -= one
    hits[row, 0], hits[row, 1] = distance, height
