"""Finding points on a bake: the ends of routes and of links."""

import math
from typing import Any, NamedTuple

import numpy as np

from pathing.search.polyanya.mesh import Way, cross, following, norm, offset, side_of
from pathing.search.polyanya.surface import NO_POLYGON, Surface, nearest, nearest_anywhere, standing_on
from scene.support.arrays import Bools, Floats, Ints
from scene.support.kernels import kernel, unsigned
from scene.support.threads import on_all_cores

# How a point is found: from above, or as the nearest that is anywhere or within reach.
STANDING, NEAREST, WITHIN_REACH = range(3)
_POINTS_A_JOB = 2048


class Plan(NamedTuple):
    """The triangles of the searched mesh that have room for a point, by polygon."""

    points: Floats
    corners: Ints
    firsts: Ints  # For each polygon, the row of `triangles` at which its own begin.
    triangles: Ints
    grain: float


class Located(NamedTuple):
    """A row for each point. Where none was found the polygon is NO_POLYGON, and the point is as it was given."""

    polygons: Ints
    points: Floats  # (n, 3), on the surface.
    triangles: Ints
    spots: Floats  # (n, 2): the same from above, rounded to the grain, and strictly within the triangle.

    def where(self, rows: Any) -> "Located":
        return Located(*(column[rows] for column in self))

    def put(self, rows: Any, others: "Located") -> None:
        for column, values in zip(self, others, strict=True):
            column[rows] = values


def locate(
    surface: Surface, plan: Plan, allowed: Bools, points: Floats, how: int, rise: float = 0.0, reach: float = 0.0
) -> Located:
    """`rise` is the headroom when STANDING, and with `reach` gives the bounds WITHIN_REACH."""
    count = len(points)
    found = Located(np.empty(count, np.int64), points.copy(), np.zeros(count, np.int64), np.zeros((count, 2)))
    given = tuple(surface), tuple(plan), allowed, how, float(rise), float(reach)
    size = _POINTS_A_JOB
    on_all_cores(lambda first: _locate(*given, *found.where(slice(first, first + size))), range(0, count, size))
    return found


@kernel(inner=True)
def _depth(plan: Plan, triangle: int, x: float, z: float) -> float:
    """How far a spot is inside a triangle's nearest edge; below 0 outside."""
    least = math.inf
    for edge in range(3 * triangle, 3 * triangle + 3):
        a, b = plan.points[plan.corners[edge]], plan.points[plan.corners[following(edge)]]
        least = min(least, side_of(plan.points, plan.corners, edge, x, z) / norm(b[0] - a[0], b[1] - a[1]))
    return least


@kernel(inner=True)
def _is_inside(plan: Plan, triangle: int, x: float, z: float) -> bool:
    """Whether its `_depth` is above 0, which is quicker to tell."""
    edge = unsigned(3 * triangle)
    a, b = offset(plan.points, plan.corners[edge], x, z), offset(plan.points, plan.corners[edge + unsigned(1)], x, z)
    c = offset(plan.points, plan.corners[edge + unsigned(2)], x, z)
    return min(cross(a, b), cross(b, c), cross(c, a)) > 0


@kernel(inner=True)
def _deepest(plan: Plan, polygon: int, x: float, z: float) -> int:
    """The triangle of a polygon that a spot is furthest inside, or least outside."""
    triangles = plan.triangles[plan.firsts[polygon] : plan.firsts[polygon + 1]]
    for triangle in triangles:
        if _is_inside(plan, triangle, x, z):
            return triangle
    found, deepest = 0, -math.inf
    for triangle in triangles:
        depth = _depth(plan, triangle, x, z)
        if depth > deepest:
            found, deepest = triangle, depth
    return found


@kernel(inner=True)
def within(plan: Plan, triangle: int, x: float, z: float) -> Way:
    """A spot in or near a triangle, rounded to the grain, and moved towards the middle until it is strictly inside."""
    middle_x = middle_z = 0.0
    for edge in range(3 * triangle, 3 * triangle + 3):
        middle_x += plan.points[plan.corners[edge], 0] / 3
        middle_z += plan.points[plan.corners[edge], 1] / 3
    share = 0.0
    while True:
        near_x = np.rint((x + share * (middle_x - x)) / plan.grain) * plan.grain
        near_z = np.rint((z + share * (middle_z - z)) / plan.grain) * plan.grain
        if share == 1 or _is_inside(plan, triangle, near_x, near_z):
            return near_x, near_z
        share = min(max(2 * share, plan.grain / norm(middle_x - x, middle_z - z)), 1.0)


@kernel
def move_within(plan_fields: Any, triangles: Ints, spots: Floats) -> None:
    plan = Plan(*plan_fields)
    for row, triangle in enumerate(triangles):
        spots[row, 0], spots[row, 1] = within(plan, triangle, spots[row, 0], spots[row, 1])


@kernel
def _locate(
    surface_fields: Any, plan_fields: Any, allowed: Bools, how: int, rise: float, reach: float, polygons: Ints,
    points: Floats, triangles: Ints, spots: Floats,
) -> None:  # fmt: skip
    surface, plan = Surface(*surface_fields), Plan(*plan_fields)
    for row in range(len(points)):
        point = points[row, 0], points[row, 1], points[row, 2]
        if how == STANDING:
            polygon, point = standing_on(surface, allowed, point, rise)
        elif how == NEAREST:
            polygon, point = nearest_anywhere(surface, allowed, point)
        else:
            polygon, point, _ = nearest(surface, allowed, point, reach, rise)
        polygons[row] = polygon
        if polygon == NO_POLYGON:
            continue
        points[row, 0], points[row, 1], points[row, 2] = point
        triangles[row] = _deepest(plan, polygon, point[0], point[2])
        spots[row, 0], spots[row, 1] = within(plan, triangles[row], point[0], point[2])
