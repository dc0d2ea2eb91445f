"""A model file as a whole scene: one object for each node, with layers and ends taken from names and properties."""

import math
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from scene.errors import located
from scene.formats.draft import Draft
from scene.hierarchy import ROOT
from scene.models.load import read_model
from scene.models.nodes import IDENTITY, MIRROR, NO_PARENT, Z_UP, Model, affine, named_like_unwalk, transformed
from scene.objects import SceneObject
from scene.scene import Scene, assemble
from scene.support.arrays import Floats
from scene.support.values import folded
from scene.support.words import listing

# Cosines between a matrix's axes up to this are float32 rounding, not shear.
_SQUARE = 1e-6


def read_model_scene(path: Path, *, up: str, scale: float) -> Draft:
    model = read_model(path)
    # A header that names another up axis has already been obeyed.
    axes = Z_UP @ model.axes if up == "z" and model.axes[1, 1] else model.axes
    objects, parents = _objects(model, affine(axes * model.unit * scale))
    level = assemble(objects, parents, notes=model.notes)
    for end in ("player", "target"):
        level = _with_end(level, end)
    return Draft(level, unsettled=True, blender=model.blender)


def _objects(model: Model, top: Floats) -> tuple[list[SceneObject], list[int]]:
    """The objects and their parents. A shear, which an object's keys cannot hold, is handed down."""
    objects: list[SceneObject] = []
    parents: list[int] = []
    # For each node: the object that its children go under, the transform that they inherit, and their layer.
    inherited: dict[int, tuple[int, Floats, str]] = {NO_PARENT: (ROOT, top, "Default")}
    mirrored = cache(lambda mesh: transformed(mesh, MIRROR))
    for position, node in enumerate(model.nodes):
        parent, matrix, layer = inherited[node.parent]
        matrix = node.matrix if matrix is IDENTITY else matrix @ node.matrix
        layer = node.layer or ("UnWalk" if named_like_unwalk(node.name) else layer)
        keys, rest = split_transform(matrix)
        if node.mesh:
            with located(f"object {node.name!r}"):
                keys["mesh"] = mirrored(node.mesh) if rest is IDENTITY else transformed(node.mesh, MIRROR @ rest)
        inherited[position] = len(objects), rest, layer
        objects.append(SceneObject(node.name, layer=layer, color=node.color, **keys))
        parents.append(parent)
    return objects, parents


def split_transform(matrix: Floats) -> tuple[dict[str, Any], Floats]:
    """A right-handed matrix as an object's left-handed keys, and the matrix that is left over."""
    if matrix is IDENTITY:
        return {}, IDENTITY
    rows = (MIRROR @ matrix @ MIRROR + 0.0).tolist()[:3]
    *axes, position = zip(*rows, strict=True)
    scale = [math.hypot(*axis) for axis in axes]
    if min(scale) > 0:
        turn = np.array(axes).T / scale
        if np.abs(turn.T @ turn - IDENTITY[:3, :3]).max() <= _SQUARE:
            if np.linalg.det(turn) < 0:
                flipped = int(np.argmin(turn.diagonal()))
                turn[:, flipped], scale[flipped] = -turn[:, flipped], -scale[flipped]
            return {"position": position, "rotation": _quaternion(turn), "scale": scale}, IDENTITY
    return {"position": position}, affine(matrix[:3, :3])


def _quaternion(turn: Floats) -> list[float] | None:
    """The (x, y, z, w) of a rotation matrix, or None if it does not turn."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = turn.tolist()
    # Each row is a multiple of the quaternion. The one with the largest diagonal entry loses the least precision.
    rows = [
        [1 + xx - yy - zz, xy + yx, xz + zx, zy - yz],
        [xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx],
        [xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy],
        [zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz],
    ]
    best = rows[max(range(4), key=lambda index: rows[index][index])]
    return [part / math.hypot(*best) + 0.0 for part in best] if any(best[:3]) else None


def _with_end(level: Scene, end: str) -> Scene:
    """Take the player or the target from the object of that name."""
    named = {position for position, item in enumerate(level.objects) if folded(item.name) == end}
    outermost = sorted(position for position in named if level._inner.tree.parents[position] not in named)
    if not outermost:
        return level
    if len(outermost) > 1:
        paths = listing(level.objects[position].path for position in outermost)
        note = f"{len(outermost)} objects could be the {end}, and the first is used: {paths}"
        level = level._inner.with_notes([*level._inner.notes, note])
    return level.replace(**{end: level._inner.place_of(level.objects[outermost[0]].path)})
