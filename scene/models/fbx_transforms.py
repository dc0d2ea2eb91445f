"""Where an FBX node's properties put it: pivots, rotation orders, inherited scale, and the header's axes."""

import math
from typing import NamedTuple

import numpy as np

from scene.errors import SceneError
from scene.models.fbx_records import Properties
from scene.models.nodes import IDENTITY, affine
from scene.support import values
from scene.support.arrays import Floats

# The axes in the order in which they are turned about, for each RotationOrder. The last is spherical.
_ORDERS = ("xyz", "xzy", "yzx", "yxz", "zxy", "zyx", "xyz")
# InheritType: the parent's scale acts along the child's own axes, along the parent's, or not at all.
_CHILD_AXES, _PARENT_AXES, _NOT_INHERITED = 0, 1, 2
_ONES = (1.0, 1.0, 1.0)


class Scales(NamedTuple):
    """What a node's children need in order to inherit its scale."""

    whole: Floats  # (3,): along its own axes
    inherited: Floats  # (3,): the share of that which came from its ancestors


UNSCALED = Scales(np.array(_ONES), np.array(_ONES))


def local_matrix(properties: Properties, parent: Scales) -> tuple[Floats, Scales]:
    """The (4, 4) matrix from a node's coordinates to its parent's, and the node's own scales."""
    angles = vector(properties, "Lcl Rotation")
    if number(properties, "RotationActive", 0) and not number(properties, "RotationSpaceForLimitOnly", 0):
        order = number(properties, "RotationOrder", 0)
        if order not in range(len(_ORDERS)):
            raise values.wrong("RotationOrder", "from 0 to 6", order)
        before = _turn(vector(properties, "PreRotation"))
        after = _turn(vector(properties, "PostRotation"))
        turn = before @ _turn(angles, _ORDERS[int(order)]) @ after.T
    else:
        turn = _turn(angles)
    scale = vector(properties, "Lcl Scaling", _ONES)
    turn_pivot = vector(properties, "RotationPivot")
    scale_pivot = vector(properties, "ScalingPivot")
    scaled_origin = vector(properties, "ScalingOffset") + scale_pivot - scale * scale_pivot
    origin = vector(properties, "Lcl Translation") + vector(properties, "RotationOffset")
    origin += turn_pivot + turn @ (scaled_origin - turn_pivot)

    inherits = number(properties, "InheritType", _PARENT_AXES)
    if inherits not in (_CHILD_AXES, _NOT_INHERITED) or not parent.whole.all():
        return affine(turn * scale, origin.tolist()), Scales(scale, UNSCALED.inherited)
    inherited = parent.whole if inherits == _CHILD_AXES else parent.inherited
    linear = turn * (scale * inherited) / parent.whole[:, None]
    return affine(linear, origin.tolist()), Scales(scale * inherited, inherited)


def geometric_matrix(properties: Properties) -> Floats:
    """The (4, 4) matrix that moves a node's mesh and not its children. It ignores the node's RotationOrder."""
    linear = _turn(vector(properties, "GeometricRotation")) * vector(properties, "GeometricScaling", _ONES)
    return affine(linear, vector(properties, "GeometricTranslation").tolist())


def header_axes(settings: Properties) -> Floats:
    """The rotation that takes the header's right, up and front axes to X, Y and Z."""
    axes = np.zeros((3, 3))
    for row, name in enumerate(("CoordAxis", "UpAxis", "FrontAxis")):
        sign = -1 if number(settings, f"{name}Sign", 1) < 0 else 1
        axes[row] = (np.arange(3) == number(settings, name, row)) * sign
    if not np.linalg.det(axes):
        raise SceneError("the header's CoordAxis, UpAxis and FrontAxis are not three different axes")
    return axes


def number(properties: Properties, name: str, default: float) -> float:
    return values.number(name, (properties.get(name) or [default])[0])


def vector(properties: Properties, name: str, default: values.Vector = (0.0, 0.0, 0.0)) -> Floats:
    return np.array(values.vector(name, properties[name][:3]) if name in properties else default)


def _turn(degrees: Floats, order: str = "xyz") -> Floats:
    """The (3, 3) matrix that turns about each fixed axis in `order`.

    >>> (_turn(np.array([90, 0, 90])) @ [0, 0, 1]).round().astype(int).tolist()
    [1, 0, 0]
    """
    turn = IDENTITY[:3, :3]
    for axis in map("xyz".index, order):
        if angle := math.radians(degrees[axis]):
            step = np.eye(3)
            first, second = (axis + 1) % 3, (axis + 2) % 3
            step[first, first] = step[second, second] = math.cos(angle)
            step[second, first] = math.sin(angle)
            step[first, second] = -math.sin(angle)
            turn = step @ turn
    return turn
