"""SceneObject: one entry of a scene, and the keys that describe it."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from scene.bake_parts import BakePart, read_parts
from scene.errors import SceneError, emit, located
from scene.models.load import read_mesh
from scene.sections import Patrol, read_patrol
from scene.shapes.geometry import Geometry
from scene.shapes.solids import Solid, solid_of, solids_at
from scene.shapes.tiles import read_tiles
from scene.shapes.transforms import Pose, poses_of
from scene.support import values
from scene.support.arrays import Bools
from scene.support.frozen import Frozen, quickly, replaced, set_fields
from scene.support.values import Vector
from scene.support.words import listing

if TYPE_CHECKING:
    from trimesh import Trimesh

_ZERO = (0.0, 0.0, 0.0)
COMMON_KEYS: dict[str, Any] = {
    "layer": "Default",
    "shape": None,
    "position": _ZERO,
    "rotation": _ZERO,
    "scale": (1.0, 1.0, 1.0),
    "color": None,
    "active": True,
    "parent": None,
    "patrol": None,
    "opened_by": None,
}
# Each shape's own keys, with their defaults.
SHAPE_KEYS: dict[str | None, dict[str, Any]] = {
    None: {},
    "box": {"size": (1.0, 1.0, 1.0), "center": _ZERO},
    "sphere": {"radius": 0.5, "center": _ZERO},
    "capsule": {"radius": 0.5, "height": 2.0, "center": _ZERO, "direction": "y"},
    "cylinder": {"radius": 0.5, "height": 2.0},
    "plane": {"size": (10.0, 10.0)},
    "mesh": {"mesh": None, "collider": "surface"},
    "tiles": {"tiles": None, "height": 1.0},
}


class ObjectInner(NamedTuple):
    """What the rest of the product may read of an object. The last three are set by the scene that holds it."""

    geometry: Geometry | None
    bake_parts: tuple[BakePart, ...] | None = None  # None when its collider is a source, in its layer's area.
    pose: Pose | None = None
    solid: Solid | None = None
    live: bool = False  # Active, as are all its ancestors.


_BARE = ObjectInner(None)  # Shared, as most objects have no mesh.


class SceneObject(Frozen):
    """A shape on a layer, or an empty that only groups others. It takes the scene file's keys.

    `mesh` is a model file's path, or a `trimesh.Trimesh` in the scene's own coordinates. Keys are read back as
    attributes, with `position`, `rotation` and `scale` relative to the parent; one that the shape lacks is None.

    >>> wall = SceneObject("Wall", layer="UnWalk", shape="box", position=[0, 1, 0], scale=[4, 2, 1])
    >>> wall.mesh.bounds.tolist()
    [[-2.0, 0.0, -0.5], [2.0, 2.0, 0.5]]
    """

    name: str
    path: str
    layer: str
    shape: str | None
    position: Vector
    rotation: tuple[float, ...]
    scale: Vector
    color: str | None
    active: bool
    parent: str | None
    patrol: Patrol | None
    opened_by: str | None
    size: tuple[float, ...] | None
    radius: float | None
    height: float | None
    center: Vector | None
    direction: str | None
    collider: str | None
    tiles: Bools | None
    _inner: ObjectInner

    def __init__(self, name: str | None = None, **keys: Any) -> None:
        try:
            given = _read_keys(keys)
            name = (given["shape"] or "empty").capitalize() if name is None else values.text("name", name)
        except SceneError:
            with located("an unnamed object" if name is None else f"object {name!r}"):
                raise
        mesh, parts = given.pop("mesh", None), given.pop("navmesh", None)
        inner = _BARE if mesh is None and parts is None else ObjectInner(mesh, parts)
        set_fields(self, {**_DEFAULTS[given["shape"]], **given, "name": name, "path": name, "_inner": inner})

    @property
    def world_position(self) -> Vector:
        """The object's origin in the world, in metres."""
        x, y, z = self.position if self._inner.pose is None else self._inner.pose.origin.tolist()
        return x, y, z

    @property
    def mesh(self) -> "Trimesh":
        """A new Trimesh of the volume that is tested, in world coordinates. An empty's has no faces."""
        from trimesh import Trimesh

        solid = (self._inner if self._inner.pose else placed_under([self], None)[0]).solid
        if solid is None:
            return Trimesh()
        vertices, faces = solid.triangles()
        return Trimesh(vertices.copy(), faces.copy(), process=False)

    def __repr__(self) -> str:
        return f"<SceneObject {self.path!r}: {self.shape or 'empty'} on {self.layer!r} at {self.world_position}>"


def given_keys(item: SceneObject) -> dict[str, Any]:
    """The name, and the keys that differ from their defaults. They make the object again."""
    fields = vars(item) | {"mesh": item._inner.geometry, "navmesh": item._inner.bake_parts}
    defaults = {"name": None} | COMMON_KEYS | SHAPE_KEYS[item.shape] | {"navmesh": None}
    return {
        key: fields[key]
        for key, default in defaults.items()
        if (fields[key] is not None if default is None else fields[key] != default)
    }


def with_keys(item: SceneObject, changes: Mapping[str, Any]) -> SceneObject:
    """An unplaced object with some keys changed. A new shape sheds the keys that it has no use for."""
    if changes.keys() <= _SHAPELESS_KEYS:  # The other keys need not be read again.
        with located(f"object {item.name!r}"):
            given = {key: COMMON_KEYS.get(key) for key in changes} | values.table(changes, READERS)
        inner = ObjectInner(item._inner.geometry, given.pop("navmesh", item._inner.bake_parts))
        return replaced(item, path=item.name, _inner=inner, **given)
    keys = given_keys(item)
    if changes.keys() & {"vertices", "faces"}:
        keys.pop("mesh", None)
    if changes.keys() & {"shape", "mesh", "vertices", "tiles"}:
        with located(f"object {item.name!r}"):
            shape = _shape("shape", changes["shape"]) if changes.get("shape") else _implied_shape(changes)
        if shape != item.shape:
            keys = {key: value for key, value in keys.items() if key != "shape" and key not in _ABSENT}
    return SceneObject(**(keys | dict(changes)))


def placed_under(items: Sequence[SceneObject], parents: Sequence[SceneObject] | None) -> list[ObjectInner]:
    """The `_inner` of each object once it stands in the world: under its parent, which already does, or as a root."""
    poses = poses_of(
        [item.position for item in items],
        [item.rotation for item in items],
        [item.scale for item in items],
        parents and [parent._inner.pose for parent in parents],  # type: ignore[arg-type]
    )
    live = [parent._inner.live for parent in parents] if parents else [True] * len(items)
    return [
        quickly(ObjectInner, (item._inner.geometry, item._inner.bake_parts, pose, solid, item.active and is_under_live))
        for item, pose, solid, is_under_live in zip(items, poses.each(), solids_at(items, poses), live, strict=True)
    ]


def on_layer(item: SceneObject, layer: str) -> SceneObject:
    """A placed object on another layer."""
    solid = item._inner.solid and replace(item._inner.solid, layer=values.folded(layer))
    return replaced(item, layer=layer, _inner=item._inner._replace(solid=solid))


def reshaped(item: SceneObject, shape: Mapping[str, Any], layer: str, parts: tuple[BakePart, ...]) -> SceneObject:
    """A placed object with other parts, its solid on another layer, and another shape if the keys of one are given."""
    geometry, _, pose, solid, live = item._inner
    if shape and pose:
        given = _read_keys(shape)
        fields = _ABSENT | SHAPE_KEYS[given["shape"]] | given
        geometry = fields.pop("mesh")
        item = replaced(item, _inner=ObjectInner(geometry, parts, pose, solid, live), **fields)
        solid = solid_of(item, pose) if live else None
    return replaced(item, _inner=ObjectInner(geometry, parts, pose, solid and solid.on_layer(layer), live))


def solids_of(objects: Iterable[SceneObject]) -> list[Solid]:
    """The colliders of those that are active."""
    return [inner.solid for item in objects if (inner := item._inner).live and inner.solid]


def read_size(value: Any, shape: str | None) -> tuple[float, ...]:
    forms = ("xyz",) if shape == "box" else ("xz", "xy")
    return values.lengths("size", value, *forms)


def _read_keys(keys: Mapping[str, Any]) -> dict[str, Any]:
    given = values.table(keys, READERS)
    if "vertices" in given or "faces" in given:
        if "mesh" in given:
            raise SceneError("give either mesh, or vertices and faces, not both")
        values.require(given, "vertices", "faces")
        given["mesh"] = Geometry(given.pop("vertices"), given.pop("faces"))
    shape = given["shape"] = given.get("shape") or _implied_shape(given)
    if not _ALLOWED[shape].issuperset(given):
        key = next(key for key in given if key not in _ALLOWED[shape])
        if shape is None:
            raise SceneError(f"{key!r} needs a shape, and this object has none")
        raise SceneError(f"a {shape} has no {key!r}; its own keys are {listing(SHAPE_KEYS[shape])}")
    if shape in ("mesh", "tiles"):
        values.require(given, shape)
    if "size" in given:
        given["size"] = read_size(given["size"], shape)
    return given


def _read_shape(keys: Mapping[str, Any]) -> dict[str, Any]:
    """The keys of a shape alone, which stands where its object does."""
    allowed = {"shape", "vertices", "faces", *_ABSENT}
    return _read_keys(values.table(keys, dict.fromkeys(allowed, values.anything)))


def _implied_shape(keys: Mapping[str, Any]) -> str | None:
    return "mesh" if keys.keys() & {"mesh", "vertices"} else "tiles" if "tiles" in keys else None


def _shape(key: str, value: Any) -> str:
    shape = values.keyword(key, value, _SHAPE_WORDS)
    return "box" if shape == "cube" else shape


def _mesh(key: str, value: Any) -> Geometry:
    if isinstance(value, Geometry):
        return value
    if isinstance(value, str | os.PathLike):
        mesh, notes = read_mesh(Path(value))
        emit(notes)
        return mesh
    if hasattr(value, "vertices") and hasattr(value, "faces"):
        return Geometry(value.vertices, value.faces)
    raise values.wrong(key, "a model file's path or a trimesh.Trimesh", value)


_ABSENT = {key: None for own in SHAPE_KEYS.values() for key in own}
_SHAPELESS_KEYS = {*COMMON_KEYS, "navmesh"} - {"shape"}
_SHAPE_WORDS = (*filter(None, SHAPE_KEYS), "cube")
_ALLOWED = {shape: {*COMMON_KEYS, *own, "navmesh"} for shape, own in SHAPE_KEYS.items()}
_DEFAULTS = {
    shape: {key: value for key, value in (_ABSENT | COMMON_KEYS | own).items() if key != "mesh"}
    for shape, own in SHAPE_KEYS.items()
}
READERS: dict[str, values.Reader] = {
    "name": values.text,
    "layer": values.layer_name,
    "shape": _shape,
    "position": values.vector,
    "rotation": values.rotation,
    "scale": values.stretch,
    "color": values.color,
    "active": values.flag,
    "parent": values.text,
    "patrol": read_patrol,
    "opened_by": values.text,
    "size": values.anything,
    "radius": values.positive,
    "height": values.positive,
    "center": values.vector,
    "direction": partial(values.keyword, choices=("x", "y", "z")),
    "collider": partial(values.keyword, choices=("surface", "convex", "solid")),
    "mesh": _mesh,
    "vertices": values.anything,
    "faces": values.anything,
    "tiles": read_tiles,
    "navmesh": partial(read_parts, read_shape=_read_shape),
}
