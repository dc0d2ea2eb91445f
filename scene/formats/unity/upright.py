"""Levels that are built in the XY plane, facing a camera that looks along Z."""

import math

import numpy as np

from scene.formats.unity.tree import GameObject
from scene.notes import Note, about_colliders
from scene.objects import solids_of
from scene.scene import Scene
from scene.shapes.transforms import quaternion
from scene.support.arrays import rows_of

_LEAST_COLLIDERS = 3
_THIN = 0.25  # The most depth, as a share of the width and of the height.


def lay_flat(objects: list[GameObject]) -> None:
    """Turn the level a quarter about X, before any pose is read. Its Y becomes Z, and the camera's side is up."""
    for item in objects:
        if item.parent is None and item.transform:
            x, y, z = item.transform["position"]
            a, b, c, w = (part * math.sqrt(0.5) for part in quaternion(item.transform["rotation"]))
            item.transform |= {"position": (x, 0.0 - z, y), "rotation": (a + w, b - c, c + b, w - a)}


def upright_notes(level: Scene) -> list[Note]:
    """A warning if the obstacles spread over X and Y, and hardly over Z."""
    solids = solids_of(level.objects)
    mask = {layer.casefold() for layer in level.settings.unwalkable}
    if len(solids) < _LEAST_COLLIDERS:
        return []
    bounds = rows_of([solid.bounds for solid in solids])
    on_mask = np.array([solid.layer in mask for solid in solids])
    obstacles = bounds[on_mask] if on_mask.any() else bounds
    middles = (obstacles[:, :3] + obstacles[:, 3:]) / 2
    width, height, depth = bounds[:, 3:].max(axis=0) - bounds[:, :3].min(axis=0)
    _, rise, spread = np.ptp(middles, axis=0)
    if depth > _THIN * min(width, height) or rise < _THIN * height or spread > _THIN * rise:
        return []
    text = "the level stands upright, in the XY plane, and a grid lies in XZ; --up z lays it flat, with its Y as Z"
    return [about_colliders(Note(text, "unread", keys=("ground", "floor")))]
