"""Checking the arguments of a scene's queries, and shaping a raycast's answer for one ray or many."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from scene.objects import SceneObject
from scene.physics import probes
from scene.physics.index import Index
from scene.shapes.solids import Solid
from scene.support import values
from scene.support.arrays import Floats, read_only
from scene.support.limits import MAX_MAGNITUDE
from scene.support.tables import unlabelled


@dataclass(frozen=True, eq=False)
class RayHit:
    """What a ray hit first; true when it hit. For many rays, each field holds one entry per ray."""

    hit: Any
    distance: Any  # Metres; infinite on a miss.
    point: Any  # NaN on a miss, as is the normal.
    normal: Any  # Of unit length, facing the ray's origin.
    object: Any  # None on a miss.

    def __bool__(self) -> bool:
        return bool(self.hit)


def raycast(
    index: Index,
    owners: Mapping[Solid, SceneObject],
    origin: ArrayLike,
    direction: ArrayLike,
    layers: Any,
    max_distance: float,
) -> RayHit:
    origins, one_origin = read_points("origin", origin)
    directions, one_direction = read_points("direction", direction)
    if len(origins) != len(directions) and not (one_origin or one_direction):
        raise ValueError(f"origin has shape {origins.shape} but direction has shape {directions.shape}")
    lengths = np.linalg.norm(directions, axis=1, keepdims=True)
    if not lengths.all():
        raise ValueError(f"direction {np.argmin(lengths)} has no length")
    origins, directions = (np.array(rows) for rows in np.broadcast_arrays(origins, directions / lengths))
    reach = math.inf if max_distance == math.inf else values.not_negative("max_distance", max_distance)
    distance, normal, solids = probes.cast(index, read_mask(layers), origins, directions, reach)
    hit = np.isfinite(distance)
    point = origins + directions * np.where(hit, distance, np.nan)[:, None]
    objects = tuple(solid and owners[solid] for solid in solids)
    if one_origin and one_direction:
        return RayHit(bool(hit[0]), float(distance[0]), tuple(point[0].tolist()), tuple(normal[0].tolist()), objects[0])
    return RayHit(read_only(hit), read_only(distance), read_only(point), read_only(normal), objects)


def read_mask(layers: Any) -> tuple[str, ...] | None:
    return None if layers is None else values.layer_names("layers", layers)


def read_points(key: str, value: ArrayLike) -> tuple[Floats, bool]:
    """Return (n, 3) finite points, and whether just one was given."""
    points = np.array(unlabelled(key, value), dtype=np.float64, order="C")
    if points.ndim not in (1, 2) or points.shape[-1] != 3:
        raise ValueError(f"{key} must have shape (3,) or (n, 3), not {points.shape}")
    rows = points.reshape(-1, 3)
    unusable = np.flatnonzero(~(np.abs(rows) <= MAX_MAGNITUDE).all(axis=1))
    if unusable.size:
        raise ValueError(f"{key} {unusable[0]} is not finite: {rows[unusable[0]].tolist()}")
    return rows, points.ndim == 1
