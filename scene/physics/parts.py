"""Colliders packed into arrays by shape, and the exact distance from a point to one part."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scene.physics.vectors import Vec, add, cross, dot, greatest, least, load, sub, times
from scene.shapes.kinds import BOX, CAPSULE, TRIANGLE
from scene.support.arrays import Floats, Ints
from scene.support.kernels import kernel

# The columns of Pack.solids.
KIND, FIRST_PART, PART_COUNT, FIRST_NODE, LEAF_COUNT, FILLING = range(6)
# Metres added to every reach, so that shapes which touch on paper still touch after rounding.
TOUCH = 1e-9


class Pack(NamedTuple):
    """Many solids, as kernels read them. A solid owns a run of rows in one of the first three arrays."""

    boxes: Floats  # (n, 15), laid out as in `shapes.kinds`
    capsules: Floats  # (n, 7)
    faces: NDArray[np.int32]  # (n, 3): rows of `vertices`
    vertices: Floats  # (n, 3)
    solids: Ints  # (n, 6): KIND to FILLING
    nodes: Floats  # (n, 6): the least and greatest corner of each BVH node


@kernel(inner=True)
def corners(pack: Pack, face: int) -> tuple[Vec, Vec, Vec]:
    vertices, faces = pack.vertices, pack.faces
    return load(vertices, faces[face, 0], 0), load(vertices, faces[face, 1], 0), load(vertices, faces[face, 2], 0)


@kernel(inner=True)
def along_axes(boxes: Floats, box: int, vector: Vec) -> Vec:
    """A world vector in a box's own frame."""
    return dot(vector, load(boxes, box, 6)), dot(vector, load(boxes, box, 9)), dot(vector, load(boxes, box, 12))


@kernel(inner=True)
def part_bounds(pack: Pack, kind: int, part: int) -> tuple[Vec, Vec]:
    if kind == TRIANGLE:
        a, b, c = corners(pack, part)
        return least(least(a, b), c), greatest(greatest(a, b), c)
    if kind == CAPSULE:
        a, b, radius = load(pack.capsules, part, 0), load(pack.capsules, part, 3), pack.capsules[part, 6]
        return sub(least(a, b), (radius, radius, radius)), add(greatest(a, b), (radius, radius, radius))
    reach = (0.0, 0.0, 0.0)
    for axis in range(3):
        x, y, z = load(pack.boxes, part, 6 + 3 * axis)
        reach = add(reach, times((abs(x), abs(y), abs(z)), pack.boxes[part, 3 + axis]))
    centre = load(pack.boxes, part, 0)
    return sub(centre, reach), add(centre, reach)


@kernel(inner=True)
def has_area(a: Vec, b: Vec, c: Vec) -> bool:
    """Whether a triangle is wider than the rounding of its coordinates."""
    ab, ac = sub(b, a), sub(c, a)
    normal = cross(ab, ac)
    span = dot(ab, ab) + dot(ac, ac)
    return dot(normal, normal) > 1e-28 * span * (span + dot(a, a))


@kernel(inner=True)
def nearest_on_segment(a: Vec, b: Vec) -> Vec:
    """The point of a segment that is nearest to the origin."""
    ab = sub(b, a)
    length = dot(ab, ab)
    return add(a, times(ab, min(max(-dot(a, ab) / length, 0.0), 1.0))) if length > 0 else a


@kernel(inner=True)
def nearest_on_triangle(a: Vec, b: Vec, c: Vec) -> Vec:
    """The point of a triangle that is nearest to the origin. The triangle may have no area."""
    ab, bc, ca = sub(b, a), sub(c, b), sub(a, c)
    normal = cross(ab, bc)
    area = dot(normal, normal)
    within = min(dot(cross(a, ab), normal), dot(cross(b, bc), normal), dot(cross(c, ca), normal)) >= 0
    if within and area > 1e-24 * dot(ab, ab) * dot(bc, bc):
        return times(normal, dot(a, normal) / area)
    best, second, third = nearest_on_segment(a, b), nearest_on_segment(b, c), nearest_on_segment(c, a)
    if dot(second, second) < dot(best, best):
        best = second
    return third if dot(third, third) < dot(best, best) else best


@kernel(inner=True)
def point_gap(pack: Pack, kind: int, part: int, point: Vec) -> float:
    """The distance from a point to a part: 0 inside it, and infinite for a triangle of no area."""
    if kind == BOX:
        x, y, z = along_axes(pack.boxes, part, sub(point, load(pack.boxes, part, 0)))
        outside = greatest(sub((abs(x), abs(y), abs(z)), load(pack.boxes, part, 3)), (0.0, 0.0, 0.0))
        return math.sqrt(dot(outside, outside))
    if kind == CAPSULE:
        way = nearest_on_segment(sub(load(pack.capsules, part, 0), point), sub(load(pack.capsules, part, 3), point))
        return max(math.sqrt(dot(way, way)) - pack.capsules[part, 6], 0.0)
    a, b, c = corners(pack, part)
    if not has_area(a, b, c):
        return math.inf
    way = nearest_on_triangle(sub(a, point), sub(b, point), sub(c, point))
    return math.sqrt(dot(way, way))
