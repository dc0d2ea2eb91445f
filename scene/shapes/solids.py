"""An object's collider in world coordinates: boxes, a capsule, or triangles."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scene.errors import SceneError
from scene.shapes import primitives
from scene.shapes.geometry import ANY_WINDING, HOLLOW, Geometry
from scene.shapes.kinds import BOX, CAPSULE, TRIANGLE
from scene.shapes.tiles import tile_boxes
from scene.shapes.transforms import Pose
from scene.support.arrays import Floats
from scene.support.limits import MAX_MAGNITUDE
from scene.support.values import folded


@dataclass(frozen=True, eq=False, slots=True)
class Solid:
    """Parts of one kind, with rows laid out as in `kinds`. Scenes that share an object share its Solid."""

    layer: str  # Folded.
    kind: int
    parts: NDArray[Any]
    bounds: tuple[float, ...]  # The least x, y and z, then the greatest.
    vertices: Floats | None = None
    filling: int = HOLLOW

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


def solid_of(item: Any, pose: Pose) -> Solid | None:
    """Return the collider of a SceneObject that stands at `pose`, or None if it has none."""
    solid = _BUILDERS[item.shape](item, pose) if item.shape else None
    if not all(abs(edge) <= MAX_MAGNITUDE for edge in (solid.bounds if solid else pose.origin.tolist())):
        raise SceneError(f"object {item.name!r} reaches beyond ±{MAX_MAGNITUDE:g} m; check its scale and its parents'")
    return solid


def solid_of_boxes(layer: str, rows: Floats) -> Solid:
    """A solid from the rows of boxes. `layer` is folded."""
    reach = np.einsum("ni,nij->nj", rows[:, 3:6], np.abs(rows[:, 6:]).reshape(-1, 3, 3))
    return Solid(layer, BOX, rows, _bounds(rows[:, :3] - reach, rows[:, :3] + reach))


def _box(item: Any, pose: Pose) -> Solid:
    centre, half = pose.apply(np.array(item.center)), np.abs(pose.scale * item.size) / 2
    reach = np.abs(pose.rotation) @ half
    row = np.concatenate([centre, half, pose.rotation.T.ravel()])
    return Solid(folded(item.layer), BOX, row[None], (*(centre - reach).tolist(), *(centre + reach).tolist()))


def _tiles(item: Any, pose: Pose) -> Solid | None:
    centres, halves = tile_boxes(item.tiles, item.height)
    if not len(centres):
        return None
    centres, halves = pose.apply(centres), halves * np.abs(pose.scale)
    rows = np.hstack([centres, halves, np.broadcast_to(pose.rotation.T.ravel(), (len(centres), 9))])
    return solid_of_boxes(folded(item.layer), rows)


def _capsule(item: Any, pose: Pose) -> Solid:
    """A capsule, or a sphere as a capsule with no length."""
    scale = np.abs(pose.scale).tolist()
    if item.shape == "sphere":
        radius, half_axis = item.radius * max(scale), np.zeros(3)
    else:
        axis = "xyz".index(item.direction)
        radius = item.radius * max(scale[axis - 1], scale[axis - 2])
        half_axis = pose.rotation[:, axis] * max(item.height * scale[axis] / 2 - radius, 0)
    centre = pose.apply(np.array(item.center))
    ends = np.array([centre - half_axis, centre + half_axis])
    return Solid(folded(item.layer), CAPSULE, np.append(ends, radius)[None], _bounds(ends - radius, ends + radius))


def _cylinder(item: Any, pose: Pose) -> Solid:
    return _meshed(item, pose, primitives.cylinder(), ANY_WINDING, (item.radius, item.height / 2, item.radius))


def _plane(item: Any, pose: Pose) -> Solid:
    return _meshed(item, pose, primitives.square(), HOLLOW, (item.size[0] / 2, 1, item.size[1] / 2))


def _mesh(item: Any, pose: Pose) -> Solid:
    geometry = item._inner.geometry.hull if item.collider == "convex" else item._inner.geometry
    return _meshed(item, pose, geometry, HOLLOW if item.collider == "surface" else geometry.filling)


def _meshed(item: Any, pose: Pose, geometry: Geometry, filling: int, stretch: tuple[float, ...] | None = None) -> Solid:
    vertices = pose.apply(geometry.vertices if stretch is None else geometry.vertices * stretch)
    faces = geometry.faces[:, ::-1] if np.linalg.det(pose.linear) < 0 else geometry.faces
    return Solid(folded(item.layer), TRIANGLE, faces, _bounds(vertices, vertices), vertices, filling)


def _bounds(lows: Floats, highs: Floats) -> tuple[float, ...]:
    # Column by column is several times faster than along axis 0.
    return (*(float(column.min()) for column in lows.T), *(float(column.max()) for column in highs.T))


def _frame_about(up: Floats) -> Floats:
    """Rows for X, Y and Z of a rotation that takes Y to `up`."""
    side = np.cross(up, np.eye(3)[np.argmin(np.abs(up))])
    side /= np.linalg.norm(side)
    return np.array([side, up, np.cross(side, up)])


_BUILDERS = {
    "box": _box,
    "tiles": _tiles,
    "sphere": _capsule,
    "capsule": _capsule,
    "cylinder": _cylinder,
    "plane": _plane,
    "mesh": _mesh,
}
