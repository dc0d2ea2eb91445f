"""Unity's transforms: rotation order, parents, and the lossy scale that keeps primitives from shearing."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from scene.support.arrays import Floats, Rows, read_only, rows_of
from scene.support.frozen import quickly

_UNTURNED = read_only(np.eye(3))  # Shared, as most objects are not rotated.


class Pose(NamedTuple):
    """Where an object stands in the world. The poses of many objects are one Pose, with a further axis in front."""

    origin: Floats  # (3,)
    linear: Floats  # (3, 3): the matrix that a mesh's vertices are multiplied by, shear included
    rotation: Floats  # (3, 3): what a primitive is turned by
    scale: Floats  # (3,): what a primitive is stretched by, signed

    def apply(self, points: Floats) -> Floats:
        """Take local points, (3,) or (n, 3), into the world."""
        return points @ self.linear.T + self.origin

    def apply_each(self, points: Floats) -> Floats:
        """Take one local point for each pose into the world."""
        return (points[..., None, :] @ self.linear.swapaxes(-1, -2))[..., 0, :] + self.origin

    def rows(self, chosen: Any) -> "Pose":
        """Some of many poses. None makes a single pose into a batch of one."""
        return Pose(self.origin[chosen], self.linear[chosen], self.rotation[chosen], self.scale[chosen])

    def each(self) -> list["Pose"]:
        return [quickly(Pose, fields) for fields in zip(*self, strict=True)]


def pose_of(
    position: Sequence[float], rotation: Sequence[float], scale: Sequence[float], parent: Pose | None = None
) -> Pose:
    """Return the world pose of a local transform under its parent's."""
    return _under(parent, np.array(position), rotation_matrix(rotation), np.array(scale))


def poses_of(positions: Rows, rotations: Rows, scales: Rows, parents: Sequence[Pose] | None = None) -> Pose:
    """`pose_of` for many at once. Either all have a parent or none has."""
    if len(positions) == 1:  # An edit mostly moves one object, and arrays of one number are slow.
        return pose_of(positions[0], rotations[0], scales[0], parents[0] if parents else None).rows(None)
    turns = _quaternions(rotations)
    above = Pose(*map(np.array, zip(*parents, strict=True))) if parents else None
    return _under(above, rows_of(positions), _matrix(*turns.T).transpose(2, 0, 1).copy(), rows_of(scales))


def _quaternions(rotations: Rows) -> Floats:
    """(n, 4): the `quaternion` of each."""
    if set(map(len, rotations)) != {3}:
        return rows_of([quaternion(rotation) if any(rotation) else (0, 0, 0, 1) for rotation in rotations])
    angles = rows_of(rotations)
    halves = (angles * math.pi / 360).T.ravel().tolist()
    # numpy's own sines may differ in the last bit, and an object stands in the same place alone or among many.
    sines, cosines = (np.fromiter(map(ratio, halves), np.float64).reshape(3, -1) for ratio in (math.sin, math.cos))
    return np.where(angles.any(axis=1), _from_halves(*sines, *cosines), np.array([[0], [0], [0], [1]])).T


def _under(parent: Pose | None, origin: Floats, turn: Floats, stretch: Floats) -> Pose:
    linear = turn * stretch[..., None, :]
    if parent is None:
        return Pose(origin, linear, turn, stretch)
    linear = parent.linear @ linear
    mirror = np.copysign(1.0, parent.scale)  # A mirroring parent reverses its child's turn.
    turn = parent.rotation @ (mirror[..., None] * turn * mirror[..., None, :])
    return Pose(parent.apply_each(origin), linear, turn, (turn * linear).sum(axis=-2))


def quaternion(rotation: Sequence[float]) -> tuple[float, float, float, float]:
    """Return the unit quaternion (x, y, z, w) for a quaternion, or for Euler degrees applied Z, then X, then Y."""
    if len(rotation) == 4:
        norm = math.hypot(*rotation)
        return rotation[0] / norm, rotation[1] / norm, rotation[2] / norm, rotation[3] / norm
    x, y, z = rotation[0] * math.pi / 360, rotation[1] * math.pi / 360, rotation[2] * math.pi / 360
    return _from_halves(math.sin(x), math.sin(y), math.sin(z), math.cos(x), math.cos(y), math.cos(z))


def _from_halves(sx: Any, sy: Any, sz: Any, cx: Any, cy: Any, cz: Any) -> tuple[Any, Any, Any, Any]:
    """The quaternion for the sines and cosines of half of each Euler angle."""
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
    return _matrix(*quaternion(rotation)) if any(rotation) else _UNTURNED


def _matrix(x: Any, y: Any, z: Any, w: Any) -> Floats:
    """(3, 3) for the numbers of a unit quaternion, or (3, 3, n) for arrays of them."""
    return np.array(
        [
            [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
            [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
            [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
        ]
    )
