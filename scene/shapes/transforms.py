"""Unity's transforms: rotation order, parents, and the lossy scale that keeps primitives from shearing."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scene.support.arrays import Floats, read_only

_UNTURNED = read_only(np.eye(3))  # Shared, as most objects are not rotated.


class Pose(NamedTuple):
    """Where an object stands in the world."""

    origin: Floats  # (3,)
    linear: Floats  # (3, 3): the matrix that a mesh's vertices are multiplied by, shear included
    rotation: Floats  # (3, 3): what a primitive is turned by
    scale: Floats  # (3,): what a primitive is stretched by, signed

    def apply(self, points: Floats) -> Floats:
        """Take local points, (3,) or (n, 3), into the world."""
        return points @ self.linear.T + self.origin


def pose_of(
    position: Sequence[float], rotation: Sequence[float], scale: Sequence[float], parent: Pose | None = None
) -> Pose:
    """Return the world pose of a local transform under its parent's."""
    origin, turn, stretch = np.array(position), rotation_matrix(rotation), np.array(scale)
    if parent is None:
        return Pose(origin, turn * stretch, turn, stretch)
    linear = parent.linear @ (turn * stretch)
    mirror = np.copysign(1.0, parent.scale)  # A mirroring parent reverses its child's turn.
    turn = parent.rotation @ (mirror[:, None] * turn * mirror)
    return Pose(parent.apply(origin), linear, turn, (turn * linear).sum(axis=0))


def quaternion(rotation: Sequence[float]) -> tuple[float, float, float, float]:
    """Return the unit quaternion (x, y, z, w) for a quaternion, or for Euler degrees applied Z, then X, then Y."""
    if len(rotation) == 4:
        norm = math.hypot(*rotation)
        return rotation[0] / norm, rotation[1] / norm, rotation[2] / norm, rotation[3] / norm
    (sx, cx), (sy, cy), (sz, cz) = [(math.sin(a * math.pi / 360), math.cos(a * math.pi / 360)) for a in rotation]
    return (
        cy * sx * cz + sy * cx * sz,
        sy * cx * cz - cy * sx * sz,
        cy * cx * sz - sy * sx * cz,
        cy * cx * cz + sy * sx * sz,
    )


def rotation_matrix(rotation: Sequence[float]) -> Floats:
    """Return the (3, 3) matrix for Euler degrees or a quaternion.

    >>> (rotation_matrix([0, 90, 0]) @ [0, 0, 1]).round(9).tolist()  # Forward turns to the right.
    [1.0, 0.0, 0.0]
    """
    if not any(rotation):
        return _UNTURNED
    x, y, z, w = quaternion(rotation)
    return np.array(
        [
            [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
            [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
            [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
        ]
    )
