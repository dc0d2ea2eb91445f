"""Rays and spheres cast straight up or down as Unity casts them: through the backs of a mesh's faces."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scene import Scene
from scene.physics.bvh import leaf_parts, next_leaf
from scene.physics.faces import unit_normal
from scene.physics.index import Mask, SolidSet
from scene.physics.parts import KIND, TOUCH, Pack, corners, part_bounds, point_gap
from scene.physics.probes import candidate_pairs
from scene.physics.rays import NO_NORMAL, ray_part, starts_within
from scene.physics.vectors import Vec, add, dot, load, sub, times
from scene.shapes.kinds import TRIANGLE
from scene.support.arrays import Bools, Floats, Ints
from scene.support.kernels import kernel
from scene.support.threads import on_all_cores

UP, DOWN = 1.0, -1.0


class Hits(NamedTuple):
    """What each of n casts met first."""

    met: Bools
    heights: Floats  # Of the points of contact.
    normals: Floats  # (n, 3), towards the cast. Zero for a miss.
    solids: NDArray[Any]  # None for a miss.


def cast(
    level: Scene, mask: Mask, origins: Floats, way: float, reach: float, *, radius: float = 0.0, back_faces: bool
) -> Hits:
    """Cast UP or DOWN for `reach` metres from (n, 3) origins, which are listed near their neighbours."""
    count = len(origins)
    distances, normals, solids = np.full(count, np.inf), np.zeros((count, 3)), np.full(count, None)
    ends = origins + np.array([0.0, way * reach, 0.0])

    def run(job: tuple[SolidSet, Ints, Ints]) -> tuple[Ints, NDArray[Any]]:
        subset, rows, slots = job
        used, which = np.unique(slots, return_inverse=True)
        own = [subset.solids[slot] for slot in used.tolist()]
        # A convex collider has no back, even if it is as flat as a plane.
        two_sided = np.array([back_faces or level._inner.owners[one].collider in ("convex", "solid") for one in own])
        nearer = np.zeros(len(rows), dtype=bool)
        sides = two_sided[which].astype(bool)
        _cast(subset.pack, rows, slots, sides, origins, way, float(reach), float(radius), distances, normals, nearer)
        return rows[nearer], np.array(own, dtype=object)[which[nearer]]

    lows, highs = np.minimum(origins, ends) - radius, np.maximum(origins, ends) + radius
    for jobs in candidate_pairs(level._inner.index, mask, None, lows, highs):
        for rows, struck in on_all_cores(run, jobs):
            solids[rows] = struck  # A row's later entries are nearer, and the last assignment wins.
    return Hits(np.isfinite(distances), origins[:, 1] + way * distances - radius * normals[:, 1], normals, solids)


@kernel
def _cast(
    pack: Pack,
    rows: Ints,
    slots: Ints,
    two_sided: Bools,
    origins: Floats,
    way: float,
    reach: float,
    radius: float,
    distances: Floats,
    normals: Floats,
    nearer: Bools,
) -> None:
    """Shorten `distances`, and mark in `nearer` each pair that did so."""
    direction, margin = (0.0, way, 0.0), radius + TOUCH
    for pair, solid in enumerate(slots):
        row, kind = rows[pair], pack.solids[solid, KIND]
        x, y, z = origin = load(origins, row, 0)
        end = y + way * min(reach, distances[row])
        low, high = (x - margin, min(y, end) - margin, z - margin), (x + margin, max(y, end) + margin, z + margin)
        leaf = 0 if starts_within(pack, solid, origin, direction) else next_leaf(pack, solid, 0, low, high)
        while leaf:
            first, stop = leaf_parts(pack, solid, leaf)
            for part in range(first, stop):
                if kind == TRIANGLE and not two_sided[pair]:
                    a, b, c = corners(pack, part)
                    if unit_normal(a, b, c)[1] * way > 0:
                        continue
                if radius > 0:
                    distance, normal = _sphere_part(pack, kind, part, origin, way, radius)
                else:
                    distance, normal = ray_part(pack, kind, part, origin, direction)
                # On an edge between two surfaces, the flatter one counts.
                gain = distances[row] - distance
                is_flatter = gain >= -TOUCH and abs(normal[1]) > abs(normals[row, 1])
                if distance <= reach + TOUCH and (gain > TOUCH or is_flatter):
                    distances[row], nearer[pair] = distance, True
                    for axis in range(3):
                        normals[row, axis] = -normal[axis] if normal[1] * way > 0 else normal[axis]
            leaf = next_leaf(pack, solid, leaf, low, high)


@kernel(inner=True)
def _sphere_part(pack: Pack, kind: int, part: int, origin: Vec, way: float, radius: float) -> tuple[float, Vec]:
    """How far a sphere moves until it touches a part, and the normal there. It misses one that it starts in.

    The gap to a convex part is convex along the way, so Newton's method never steps past the first contact.
    """
    if not radius < point_gap(pack, kind, part, origin) < math.inf:
        return math.inf, NO_NORMAL
    low, high = part_bounds(pack, kind, part)
    moved = max(way * ((low if way > 0 else high)[1] - origin[1]) - radius, 0.0)
    nudge = 1e-4 * radius
    for _ in range(48):
        centre = add(origin, (0.0, way * moved, 0.0))
        gap = point_gap(pack, kind, part, centre)
        if gap - radius < TOUCH / 10:
            slope = (
                _change(pack, kind, part, centre, (nudge, 0.0, 0.0)),
                _change(pack, kind, part, centre, (0.0, nudge, 0.0)),
                _change(pack, kind, part, centre, (0.0, 0.0, nudge)),
            )
            return moved, times(slope, 1 / math.sqrt(dot(slope, slope)))
        closing = (point_gap(pack, kind, part, sub(centre, (0.0, way * nudge, 0.0))) - gap) / nudge
        if closing < 1e-6:
            break
        moved += (gap - radius) / closing
    return math.inf, NO_NORMAL


@kernel(inner=True)
def _change(pack: Pack, kind: int, part: int, point: Vec, nudge: Vec) -> float:
    return point_gap(pack, kind, part, add(point, nudge)) - point_gap(pack, kind, part, sub(point, nudge))
