"""An object's collider in world coordinates: boxes, a capsule, or triangles."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scene.errors import SceneError
from scene.shapes import primitives
from scene.shapes.geometry import ANY_WINDING, HOLLOW, Geometry
from scene.shapes.kinds import BOX, CAPSULE, TRIANGLE
from scene.shapes.tiles import tile_boxes
from scene.shapes.transforms import Pose
from scene.support.arrays import Floats, rows_of
from scene.support.limits import MAX_MAGNITUDE
from scene.support.values import folded


@dataclass(eq=False, slots=True)  # It is never changed, but a frozen one takes four times as long to make.
class Solid:
    """Parts of one kind, with rows laid out as in `kinds`. Scenes that share an object share its Solid."""

    layer: str  # Folded.
    kind: int
    parts: NDArray[Any]
    bounds: tuple[float, ...]  # The least x, y and z, then the greatest.
    vertices: Floats | None = None
    filling: int = HOLLOW

    def on_layer(self, layer: str) -> "Solid":
        return Solid(layer, self.kind, self.parts, self.bounds, self.vertices, self.filling)

    def triangles(self) -> tuple[Floats, NDArray[Any]]:
        """The surface as (n, 3) world vertices and (m, 3) outward faces, for drawing. Do not write to them."""
        if self.vertices is not None:
            return self.vertices, self.parts
        if self.kind == CAPSULE:
            low, high, radius = self.parts[0, :3], self.parts[0, 3:6], self.parts[0, 6]
            length = float(np.linalg.norm(high - low))
            shape = primitives.capsule(radius, length / 2)
            frame = _frame_about((high - low) / length) if length else np.eye(3)
            return shape.vertices @ frame + (low + high) / 2, shape.faces
        cube = primitives.cube()
        centres, halves, axes = self.parts[:, None, :3], self.parts[:, None, 3:6], self.parts[:, 6:].reshape(-1, 3, 3)
        faces = cube.faces + len(cube.vertices) * np.arange(len(axes))[:, None, None]
        return ((cube.vertices * halves) @ axes + centres).reshape(-1, 3), faces.reshape(-1, 3)


def solids_at(items: Sequence[Any], poses: Pose) -> list[Solid | None]:
    """Return the collider of each SceneObject at its own of the `poses`, or None for one that has none."""
    alike: dict[tuple[Any, ...], list[int]] = defaultdict(list)
    for row, item in enumerate(items):
        alike[item.shape, item._inner.geometry, item.collider].append(row)
    solids: list[Solid | None] = [None] * len(items)
    for (shape, _, _), rows in alike.items():
        if shape:
            made = _BUILDERS[shape]([items[row] for row in rows], poses if len(alike) == 1 else poses.rows(rows))
            for row, solid in zip(rows, made, strict=True):
                solids[row] = solid
    for row, solid in enumerate(solids):
        for edge in solid.bounds if solid else poses.origin[row].tolist():
            if not abs(edge) <= MAX_MAGNITUDE:
                reach = f"reaches beyond ±{MAX_MAGNITUDE:g} m"
                raise SceneError(f"object {items[row].name!r} {reach}; check its scale and its parents'")
    return solids


def solid_of(item: Any, pose: Pose) -> Solid | None:
    return solids_at([item], pose.rows(None))[0]


def solid_of_boxes(layer: str, rows: Floats) -> Solid:
    """A solid from the rows of boxes. `layer` is folded."""
    reach = np.einsum("ni,nij->nj", rows[:, 3:6], np.abs(rows[:, 6:]).reshape(-1, 3, 3))
    return Solid(layer, BOX, rows, tuple(_bounds(rows[:, :3] - reach, rows[:, :3] + reach).tolist()))


def _boxes(items: list[Any], poses: Pose) -> list[Solid]:
    centres = poses.apply_each(rows_of([item.center for item in items]))
    halves = np.abs(poses.scale * rows_of([item.size for item in items])) / 2
    reach = (np.abs(poses.rotation) @ halves[..., None])[..., 0]
    rows = np.concatenate([centres, halves, poses.rotation.swapaxes(1, 2).reshape(-1, 9)], axis=1)
    return _of_one_part(items, BOX, rows, centres - reach, centres + reach)


def _capsules(items: list[Any], poses: Pose) -> list[Solid]:
    """Capsules, or spheres as capsules with no length."""
    scales, radii = np.abs(poses.scale), np.array([item.radius for item in items])
    if items[0].shape == "sphere":
        radii, half_axes = radii * scales.max(axis=1), np.zeros(3)
    else:
        each, axes = np.arange(len(items)), np.array(["xyz".index(item.direction) for item in items])
        radii = radii * np.maximum(scales[each, axes - 1], scales[each, axes - 2])
        half_lengths = np.array([item.height for item in items]) * scales[each, axes] / 2 - radii
        half_axes = poses.rotation[each, :, axes] * np.maximum(half_lengths, 0)[:, None]
    centres, reach = poses.apply_each(rows_of([item.center for item in items])), radii[:, None]
    first, second = centres - half_axes, centres + half_axes
    rows = np.concatenate([first, second, reach], axis=1)
    return _of_one_part(items, CAPSULE, rows, np.minimum(first, second) - reach, np.maximum(first, second) + reach)


def _of_one_part(items: list[Any], kind: int, rows: Floats, lows: Floats, highs: Floats) -> list[Solid]:
    each = zip(items, rows[:, None], np.concatenate([lows, highs], axis=1).tolist(), strict=True)
    return [Solid(_folded(item.layer), kind, parts, tuple(bounds)) for item, parts, bounds in each]


def _tile_maps(items: list[Any], poses: Pose) -> list[Solid | None]:
    return list(map(_tile_map, items, poses.each()))


def _tile_map(item: Any, pose: Pose) -> Solid | None:
    centres, halves = tile_boxes(item.tiles, item.height)
    if not len(centres):
        return None
    centres, halves = pose.apply(centres), halves * np.abs(pose.scale)
    rows = np.hstack([centres, halves, np.broadcast_to(pose.rotation.T.ravel(), (len(centres), 9))])
    return solid_of_boxes(_folded(item.layer), rows)


def _cylinders(items: list[Any], poses: Pose) -> list[Solid]:
    stretches = rows_of([(item.radius, item.height / 2, item.radius) for item in items])
    return _meshed(items, poses, primitives.cylinder(), ANY_WINDING, stretches)


def _planes(items: list[Any], poses: Pose) -> list[Solid]:
    stretches = rows_of([(item.size[0] / 2, 1, item.size[1] / 2) for item in items])
    return _meshed(items, poses, primitives.square(), HOLLOW, stretches)


def _meshes(items: list[Any], poses: Pose) -> list[Solid]:
    """Instances of one mesh, with one kind of collider."""
    collider, geometry = items[0].collider, items[0]._inner.geometry
    geometry = geometry.hull if collider == "convex" else geometry
    return _meshed(items, poses, geometry, HOLLOW if collider == "surface" else geometry.filling)


def _meshed(
    items: list[Any], poses: Pose, mesh: Geometry, filling: int, stretches: Floats | None = None
) -> list[Solid]:
    vertices = (mesh.vertices if stretches is None else mesh.vertices * stretches[:, None]) @ poses.linear.swapaxes(
        1, 2
    )
    vertices += poses.origin[:, None]
    mirrored = mesh.faces[:, ::-1]
    faces = [mirrored if volume < 0 else mesh.faces for volume in np.linalg.det(poses.linear).tolist()]
    each = zip(items, faces, _bounds(vertices, vertices).tolist(), vertices, strict=True)
    return [
        Solid(_folded(item.layer), TRIANGLE, parts, tuple(bounds), own, filling) for item, parts, bounds, own in each
    ]


def _bounds(lows: Floats, highs: Floats) -> Floats:
    """The least of (…, n, 3) `lows`, then the greatest of the `highs`, as (…, 6)."""
    # Column by column is several times faster than along the rows.
    least = [lows[..., axis].min(axis=-1) for axis in range(3)]
    return np.array([*least, *(highs[..., axis].max(axis=-1) for axis in range(3))]).T


def _frame_about(up: Floats) -> Floats:
    """Rows for X, Y and Z of a rotation that takes Y to `up`."""
    side = np.cross(up, np.eye(3)[np.argmin(np.abs(up))])
    side /= np.linalg.norm(side)
    return np.array([side, up, np.cross(side, up)])


_folded = lru_cache(maxsize=1024)(folded)  # Solids on one layer share its name.
_BUILDERS: dict[str, Callable[[list[Any], Pose], Sequence[Solid | None]]] = {
    "box": _boxes,
    "tiles": _tile_maps,
    "sphere": _capsules,
    "capsule": _capsules,
    "cylinder": _cylinders,
    "plane": _planes,
    "mesh": _meshes,
}
