"""Where a ray first meets a part or a solid. Directions and normals have unit length; a miss is at infinity."""

import math

from scene.physics import parts
from scene.physics.bvh import ROOT, encloses, leaf_parts, skip_subtree
from scene.physics.parts import FIRST_NODE, KIND, LEAF_COUNT, TOUCH, Pack, along_axes, nearest_on_segment
from scene.physics.vectors import Vec, add, cross, dot, load, sub, times
from scene.shapes.kinds import BOX, CAPSULE
from scene.support.kernels import kernel

DOWN = (0.0, -1.0, 0.0)
NO_NORMAL = (math.nan, math.nan, math.nan)
# A share of a triangle's size by which a ray may miss it, so that none slips between two neighbours.
_SEAM = 1e-9


@kernel(inner=True)
def through_box(origin: Vec, direction: Vec, low: Vec, high: Vec) -> tuple[float, float, int]:
    """The slab test: where a line enters and leaves an axis-aligned box, and the axis of the face it enters by."""
    enter, leave, face = -math.inf, math.inf, 0
    for axis in range(3):
        if abs(direction[axis]) > 1e-14:
            near, far = (low[axis], high[axis]) if direction[axis] > 0 else (high[axis], low[axis])
            distance = (near - origin[axis]) / direction[axis]
            if distance > enter:
                enter, face = distance, axis
            leave = min(leave, (far - origin[axis]) / direction[axis] + TOUCH)
        elif not low[axis] - TOUCH <= origin[axis] <= high[axis] + TOUCH:
            leave = -math.inf
    return enter, leave, face


@kernel(inner=True)
def _ray_sphere(offset: Vec, direction: Vec, radius: float) -> float:
    """The multiple of `direction` at which a line from `offset` first comes within `radius` of the origin."""
    speed = dot(direction, direction)
    closest = -dot(offset, direction) / speed
    passing = add(offset, times(direction, closest))
    depth = radius * radius - dot(passing, passing)
    return closest - math.sqrt(depth / speed) if depth >= 0 else math.inf


@kernel(inner=True)
def ray_capsule(a: Vec, b: Vec, radius: float, origin: Vec, direction: Vec) -> tuple[float, Vec]:
    offset, axis = sub(origin, a), sub(b, a)
    distance = min(_ray_sphere(offset, direction, radius), _ray_sphere(sub(origin, b), direction, radius))
    length = dot(axis, axis)
    if length > 0:
        start, pace = dot(offset, axis) / length, dot(direction, axis) / length
        side = _ray_sphere(sub(offset, times(axis, start)), sub(direction, times(axis, pace)), radius)
        if 0 <= start + side * pace <= 1:
            distance = min(distance, side)
    point = add(origin, times(direction, distance))
    return distance, times(nearest_on_segment(sub(a, point), sub(b, point)), -1 / radius)


@kernel(inner=True)
def _ray_triangle(a: Vec, b: Vec, c: Vec, origin: Vec, direction: Vec) -> tuple[float, Vec]:
    """The Möller-Trumbore test, from either side. u and v are the hit's barycentric coordinates."""
    ab, ac, offset = sub(b, a), sub(c, a), sub(origin, a)
    normal = cross(ab, ac)
    facing, turn = -dot(direction, normal), cross(offset, direction)
    u, v = dot(ac, turn) / facing, -dot(ab, turn) / facing
    if u >= -_SEAM and v >= -_SEAM and u + v <= 1 + _SEAM and parts.has_area(a, b, c):
        size = math.sqrt(dot(normal, normal))
        if abs(facing) > 1e-12 * size:
            return dot(offset, normal) / facing, times(normal, 1 / size)
    return math.inf, NO_NORMAL


@kernel(inner=True)
def ray_part(pack: Pack, kind: int, part: int, origin: Vec, direction: Vec) -> tuple[float, Vec]:
    """The distance to a part and its outward normal there. A ray from inside a box or a capsule misses it."""
    if kind == BOX:
        start = along_axes(pack.boxes, part, sub(origin, load(pack.boxes, part, 0)))
        way, half = along_axes(pack.boxes, part, direction), load(pack.boxes, part, 3)
        distance, leave, face = through_box(start, way, times(half, -1.0), half)
        normal = times(load(pack.boxes, part, 6 + 3 * face), -math.copysign(1.0, way[face]))
        if distance > leave:
            distance = math.inf
    elif kind == CAPSULE:
        a, b = load(pack.capsules, part, 0), load(pack.capsules, part, 3)
        distance, normal = ray_capsule(a, b, pack.capsules[part, 6], origin, direction)
    else:
        a, b, c = parts.corners(pack, part)
        distance, normal = _ray_triangle(a, b, c, origin, direction)
    return (max(distance, 0.0) if distance >= -TOUCH else math.inf), normal


@kernel(inner=True)
def starts_within(pack: Pack, solid: int, origin: Vec, direction: Vec) -> bool:
    """Whether a ray starts inside a filled mesh, and not just on it."""
    return encloses(pack, solid, sub(origin, times(direction, TOUCH)))


@kernel(inner=True)
def ray_solid(pack: Pack, solid: int, origin: Vec, direction: Vec, reach: float) -> tuple[float, Vec]:
    """The first hit on any part of a solid within `reach` metres."""
    base, leaves = pack.solids[solid, FIRST_NODE], pack.solids[solid, LEAF_COUNT]
    best, best_normal = math.inf, NO_NORMAL
    node = ROOT
    while node:
        low, high = load(pack.nodes, base + node, 0), load(pack.nodes, base + node, 3)
        enter, leave, _ = through_box(origin, direction, low, high)
        if max(enter, 0.0) <= min(leave, best, reach + TOUCH):
            if node < leaves:
                node *= 2
                continue
            first, stop = leaf_parts(pack, solid, node)
            for part in range(first, stop):
                distance, normal = ray_part(pack, pack.solids[solid, KIND], part, origin, direction)
                if distance < best and distance <= reach + TOUCH:
                    best, best_normal = distance, normal
        node = skip_subtree(node)
    if best < math.inf and starts_within(pack, solid, origin, direction):
        return math.inf, NO_NORMAL
    return best, best_normal
