"""The distance from a standing or moving body to one part, by GJK.

A body is a radius round a core. The core is a point (a sphere), that point drawn up by `rise` (a capsule), and
either of those swept along `move`. Core and part are both convex, so one method serves every pair:
Gilbert, Johnson and Keerthi 1988, "A fast procedure for computing the distance between complex objects".
"""

import math

from scene.physics.parts import TOUCH, Pack, along_axes, corners, nearest_on_triangle, part_bounds, point_gap
from scene.physics.vectors import Vec, add, cross, dot, greatest, least, load, sub, times
from scene.shapes.kinds import BOX, CAPSULE
from scene.support.arrays import Floats
from scene.support.kernels import kernel


@kernel(inner=True)
def body_bounds(foot: Vec, rise: float, move: Vec, reach: float) -> tuple[Vec, Vec]:
    end = add(foot, move)
    return sub(least(foot, end), (reach, reach, reach)), add(greatest(foot, end), (reach, reach + rise, reach))


@kernel(inner=True)
def _support(pack: Pack, kind: int, part: int, way: Vec) -> Vec:
    """GJK's support point: a point of the part, or of a capsule's axis, that lies farthest along `way`."""
    if kind == BOX:
        point = load(pack.boxes, part, 0)
        for axis in range(3):
            unit = load(pack.boxes, part, 6 + 3 * axis)
            point = add(point, times(unit, math.copysign(pack.boxes[part, 3 + axis], dot(unit, way))))
        return point
    if kind == CAPSULE:
        a, b = load(pack.capsules, part, 0), load(pack.capsules, part, 3)
    else:
        a, b, c = corners(pack, part)
        if dot(sub(c, b), way) > 0:
            b = c
    return b if dot(sub(b, a), way) > 0 else a


@kernel(inner=True)
def _holds_origin(a: Vec, b: Vec, c: Vec, d: Vec) -> bool:
    """Whether a tetrahedron holds the origin. A flat one does not: its faces decide instead."""
    volumes = dot(b, cross(c, d)), -dot(a, cross(c, d)), dot(a, cross(b, d)), -dot(a, cross(b, c))
    noise = 1e-14 * max(dot(a, a), dot(b, b), dot(c, c), dot(d, d)) ** 1.5
    return (min(volumes) >= 0 and max(volumes) > noise) or (max(volumes) <= 0 and min(volumes) < -noise)


@kernel(inner=True)
def _gap_along_axes(boxes: Floats, box: int, middle: Vec, rise: float, move: Vec) -> float:
    """How far a core is clear of a box along the best of the box's axes. The true distance is no less."""
    offset, way = along_axes(boxes, box, sub(middle, load(boxes, box, 0))), along_axes(boxes, box, move)
    gap = 0.0
    for axis in range(3):
        extent = abs(way[axis]) + rise * abs(boxes[box, 7 + 3 * axis])
        gap = max(gap, abs(offset[axis]) - extent / 2 - boxes[box, 3 + axis])
    return gap


@kernel(inner=True)
def body_gap(pack: Pack, kind: int, part: int, foot: Vec, rise: float, move: Vec, reach: float) -> float:
    """The distance from a body's core to a part if that is within `reach`, and otherwise some greater number."""
    middle = add(add(foot, times(move, 0.5)), (0.0, rise / 2, 0.0))
    clearance = _gap_along_axes(pack.boxes, part, middle, rise, move) if kind == BOX else 0.0
    if clearance > reach + TOUCH:
        return clearance
    spread = (rise + math.sqrt(dot(move, move))) / 2
    gap = point_gap(pack, kind, part, middle)
    if spread == 0 or gap == 0 or gap - spread > reach:
        return gap
    padding = pack.capsules[part, 6] if kind == CAPSULE else 0.0
    # The simplex a, b, c lies in the Minkowski difference of part and core, and closes in on the origin.
    a = b = c = nearest = sub(_support(pack, kind, part, (1.0, 0.0, 0.0)), middle)
    distance = math.sqrt(dot(nearest, nearest))
    for _ in range(64):
        core = add(foot, move) if dot(move, nearest) > 0 else foot
        core = add(core, (0.0, rise if nearest[1] > 0 else 0.0, 0.0))
        new = sub(_support(pack, kind, part, times(nearest, -1.0)), core)
        lower_bound = dot(nearest, new) / distance
        if not lower_bound < distance - TOUCH / 100 or lower_bound - padding > reach:
            break
        if lower_bound <= 0 and _holds_origin(a, b, c, new):
            return 0.0
        before, first, second, third = distance, a, b, c
        for _ in range(3):
            point = nearest_on_triangle(new, first, second)
            if math.sqrt(dot(point, point)) < distance:
                a, b, c, nearest, distance = new, first, second, point, math.sqrt(dot(point, point))
            first, second, third = second, third, first
        if distance == before:
            break
    return max(min(distance - padding, gap), 0.0)


@kernel(inner=True)
def taper_gap(pack: Pack, kind: int, part: int, foot: Vec, move: Vec, reach: float, taper: float | None) -> float:
    """As `body_gap`, for the cone that joins a body's lower sphere to a point `taper` metres under its centre.

    The cone is a row of ever smaller spheres. Their clearance is convex along the row, so bisection finds the least.
    """
    if taper is None or taper <= reach:
        return math.inf
    tip = sub(foot, (0.0, taper, 0.0))
    if part_bounds(pack, kind, part)[1][1] < tip[1] + min(move[1], 0.0):
        return math.inf
    nudge = 1e-4 * taper
    low, high, least_clearance = 0.0, taper - nudge, math.inf
    for trial in range(16):
        # The least is nearly always at one end or the other, so those are tried first.
        up = low if trial == 0 else high if trial == 1 else (low + high) / 2
        change = 0.0
        for at in (up, up + nudge):
            clearance = body_gap(pack, kind, part, add(tip, (0.0, at, 0.0)), 0.0, move, math.inf) - reach * at / taper
            least_clearance, change = min(least_clearance, clearance), clearance - change
        low, high = (low, up) if change >= 0 else (up, high)
        if high - low < nudge:
            break
    return max(reach + least_clearance, 0.0) if least_clearance <= 0 else math.inf
