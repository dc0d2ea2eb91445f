"""Boxes and triangles as flat faces, for the tests that need more of a part than its distance."""

import math

from scene.physics.parts import Pack, corners, has_area
from scene.physics.vectors import Vec, add, cross, dot, load, sub, times
from scene.shapes.kinds import BOX
from scene.support.kernels import kernel


@kernel(inner=True)
def face_count(kind: int) -> int:
    return 12 if kind == BOX else 1


@kernel(inner=True)
def face_of(pack: Pack, kind: int, part: int, face: int) -> tuple[Vec, Vec, Vec]:
    """A triangle of a part's surface. Those of a box face outwards."""
    if kind != BOX:
        return corners(pack, part)
    boxes, axis = pack.boxes, face // 4
    side, half = 1.0 - (face & 2), 1.0 - 2 * (face & 1)
    out = times(load(boxes, part, 6 + 3 * axis), side * boxes[part, 3 + axis])
    u = times(load(boxes, part, 6 + 3 * ((axis + 1) % 3)), half * side * boxes[part, 3 + (axis + 1) % 3])
    v = times(load(boxes, part, 6 + 3 * ((axis + 2) % 3)), half * boxes[part, 3 + (axis + 2) % 3])
    middle = add(load(boxes, part, 0), out)
    return sub(sub(middle, u), v), sub(add(middle, u), v), add(add(middle, u), v)


@kernel(inner=True)
def unit_normal(a: Vec, b: Vec, c: Vec) -> Vec:
    """Zero for a triangle of no area."""
    normal = cross(sub(b, a), sub(c, a))
    return times(normal, 1 / math.sqrt(dot(normal, normal)) if has_area(a, b, c) else 0.0)
