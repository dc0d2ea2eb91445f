"""Making an object wider, taller or longer, a cell at a time, while it stands where it did."""

import numpy as np

from pathing.view.editor.edits import Handle, moved
from scene import Scene, SceneObject
from scene.support.arrays import Floats

SIDES = ("width", "height", "length")
_THINNEST = 1 / 16  # Steps.


def resized(level: Scene, path: str, side: str, step: float) -> Scene:
    """Add `step` metres, which may be negative, to one of SIDES. What is under two steps doubles or halves instead."""
    item = level[path]
    axis = _axes_of(item)[SIDES.index(side)]
    before = size_of(level, path)[SIDES.index(side)]
    if before < 1e-9:
        raise ValueError(f"{item.name!r} has no {side} to change")
    after = min(before + step, 2 * before) if step > 0 else max(before + step, before / 2)
    if step < 0 and after < -step * _THINNEST:
        raise ValueError(f"The {side} of {item.name!r} is only {before:.3g} m already")
    is_lone_box = item.shape == "box" and item._inner.bake_parts is None and len(level._inner.solids_under(path)) == 1
    key = "size" if is_lone_box and item.size != (1, 1, 1) else "scale"
    factors = list(getattr(item, key))
    for stretched in _axes_with(item, axis):
        factors[stretched] = round(factors[stretched] * after / before, 9)
    stretched_level = level.update(path, **{key: factors})
    slip = (_foot_of(level, path) - _foot_of(stretched_level, path)).round(9)
    return moved(stretched_level, Handle("object", path), slip) if slip.any() else stretched_level


def size_of(level: Scene, path: str) -> list[float]:
    """The metres along each of SIDES that an object spans with all that is under it."""
    item = level[path]
    assert item._inner.pose is not None
    spans = np.ptp(_vertices(level, path) @ item._inner.pose.rotation, axis=0)
    return [float(spans[axis]) for axis in _axes_of(item)]


def _axes_of(item: SceneObject) -> list[int]:
    """The object's own axes, in the order of SIDES. A model often stands on its Z."""
    assert item._inner.pose is not None
    up = int(np.abs(item._inner.pose.rotation[1]).argmax())
    across, along = (axis for axis in range(3) if axis != up)
    return [across, up, along]


def _axes_with(item: SceneObject, axis: int) -> list[int]:
    """The axes that stretch together, as a sphere and a capsule stay round."""
    round_axes = [own for own in range(3) if "xyz"[own] != item.direction]
    return round_axes if item.shape in ("sphere", "capsule") and axis in round_axes else [axis]


def _vertices(level: Scene, path: str) -> Floats:
    solids = level._inner.solids_under(path)
    if not solids:
        raise ValueError(f"{level[path].name!r} has no collider to resize")
    return np.vstack([solid.triangles()[0] for solid in solids])


def _foot_of(level: Scene, path: str) -> Floats:
    """The middle of the underside of its bounds."""
    corners = np.reshape([solid.bounds for solid in level._inner.solids_under(path)], (-1, 3))
    low, high = corners.min(axis=0), corners.max(axis=0)
    return np.array([(low[0] + high[0]) / 2, low[1], (low[2] + high[2]) / 2])
