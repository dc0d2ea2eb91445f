"""Box, Sphere and Capsule colliders and CharacterControllers, as an object's keys."""

from typing import Any

import numpy as np

from scene.formats.unity import records as unity
from scene.formats.unity.records import Fields, number, vector, whole
from scene.shapes.transforms import Pose, pose_of

Keys = dict[str, Any]
_TINY = 1e-9  # Metres. Unity allows a radius of 0, which still blocks as a point.


def primitive(kind: int, fields: Fields) -> Keys:
    center = vector(fields, "m_Center")
    if kind == unity.BOX:
        return {"shape": "box", "center": center, "size": tuple(map(abs, vector(fields, "m_Size", (1, 1, 1))))}
    keys = {"shape": "sphere", "center": center, "radius": max(abs(number(fields, "m_Radius", 0.5)), _TINY)}
    if kind == unity.SPHERE:
        return keys
    axis = whole(fields, "m_Direction", 1) if kind == unity.CAPSULE else 1
    height = max(abs(number(fields, "m_Height", 2)), _TINY)
    return keys | {"shape": "capsule", "height": height, "direction": {0: "x", 2: "z"}.get(axis, "y")}


def is_tilted(pose: Pose) -> bool:
    return bool(abs(pose.rotation[1, 1]) < 1 - 1e-9)


def stood_upright(capsule: Keys, pose: Pose) -> Keys:
    """The keys of a child that undoes its parent's rotation, and holds the capsule at the size that it had there."""
    from scipy.spatial.transform import Rotation

    mirror = np.copysign(1.0, pose.scale)
    rotation = Rotation.from_matrix(mirror[:, None] * pose.rotation.T * mirror).as_quat().tolist()
    wanted = np.abs(pose.scale)
    got = np.maximum(np.abs(pose_of((0, 0, 0), rotation, (1, 1, 1), pose).scale), _TINY)
    return capsule | {
        "position": capsule["center"],
        "center": None,
        "rotation": rotation,
        "radius": max(capsule["radius"] * wanted[::2].max() / got[::2].max(), _TINY),
        "height": max(capsule["height"] * wanted[1] / got[1], _TINY),
    }
