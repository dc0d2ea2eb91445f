"""The shapes that an object offers to a bake: what it draws, or its colliders."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from scene.errors import SceneError
from scene.formats.unity import records as unity
from scene.formats.unity.assets import Assets
from scene.formats.unity.colliders import ObjectBuilder
from scene.formats.unity.meshes import BUILT_IN_GUID, drawn_mesh, probuilder_shape
from scene.formats.unity.navmesh_components import enabled
from scene.formats.unity.primitives import Keys
from scene.formats.unity.records import Fields, Record, Ref, flag, ref
from scene.formats.unity.tree import GameObject
from scene.models.nodes import affine, transformed
from scene.objects import SHAPE_KEYS, SceneObject
from scene.shapes.geometry import Geometry
from scene.support.words import counted

# The built-in meshes that a collider can match, by id.
_PRIMITIVES: dict[int, Keys] = {10202: {"shape": "box"}, 10207: {"shape": "sphere"}, 10208: {"shape": "capsule"}}
_BAKED_COLLIDERS = (unity.BOX, unity.SPHERE, unity.CAPSULE, unity.MESH_COLLIDER, unity.TERRAIN)


class Shape(NamedTuple):
    position: int  # Of the scene's object that holds it.
    keys: Keys  # Empty for that object's collider.


class Problem(NamedTuple):
    """Something of an object's that a bake would use, and that was left out."""

    what: str
    why: str
    is_spread: bool = False  # Whether it may lie far from its object.


class Shapes:
    """Reads an object's shapes when a bake first asks for them."""

    def __init__(self, builder: ObjectBuilder, assets: Assets, records: dict[int, Record]) -> None:
        self._builder, self._assets, self._records = builder, assets, records
        self._known: dict[tuple[GameObject, bool], list[Shape | Problem]] = {}

    def of(self, item: GameObject, *, colliders: bool) -> list[Shape | Problem]:
        if (item, colliders) not in self._known:
            self._known[item, colliders] = list(self._colliders(item) if colliders else self._drawn(item))
        return self._known[item, colliders]

    def placed(self, item: GameObject, keys: Keys) -> Shape:
        """A shape in an object's own space. One that is just like the collider becomes it, to be resized with it."""
        position = self._position(item)
        return Shape(position, {} if _has_shape(self._builder.objects[position], keys) else keys)

    def _position(self, item: GameObject) -> int:
        if item.unplaced:
            raise SceneError(item.unplaced)
        return self._builder.positions[item]

    def _drawn(self, item: GameObject) -> Iterator[Shape | Problem]:
        try:
            for fields in enabled(item, unity.MESH_FILTER)[:1] if enabled(item, unity.MESH_RENDERER) else ():
                yield from self._mesh(item, ref(fields, "m_Mesh"))
        except SceneError as error:
            yield Problem("the mesh of", str(error))
        for fields in enabled(item, unity.TERRAIN_RENDERER):
            yield from self._terrain(item, fields)

    def _mesh(self, item: GameObject, named: Ref) -> Iterator[Shape | Problem]:
        if not named.id and not probuilder_shape(item.components):
            return
        collider = self._builder.objects[self._position(item)]
        if named.guid == BUILT_IN_GUID and _fills_collider(item, named.id, collider):
            yield Shape(self._position(item), {})
            return
        if named.guid == BUILT_IN_GUID:
            mesh: Geometry | None = drawn_mesh(named.id)
        elif named.id:
            mesh, doubts = self._assets.mesh(named, self._records)
            yield from (Problem("part of the mesh of", doubt) for doubt in doubts)
        else:
            mesh = self._assets.probuilder(item.components)
        yield self.placed(item, {"shape": "mesh", "mesh": mesh})

    def _colliders(self, item: GameObject) -> Iterator[Shape | Problem]:
        for component in item.components:
            fields = component.fields
            if component.kind not in _BAKED_COLLIDERS or flag(fields, "m_IsTrigger"):
                continue
            if component.kind == unity.TERRAIN and flag(fields, "m_Enabled", True):
                yield from self._terrain(item, fields)
            elif why := self._builder.unread.get((item, component)):
                yield Problem(f"the {unity.COLLIDERS[component.kind]} of", why)
            elif (position := self._builder.holders.get((item, component))) is not None:
                holder = self._builder.objects[position]
                # A bake is handed a convex collider's mesh, and not its hull.
                is_hull = holder.collider == "convex"
                yield Shape(position, {"shape": "mesh", "mesh": holder._inner.geometry} if is_hull else {})

    def _terrain(self, item: GameObject, fields: Fields) -> Iterator[Shape | Problem]:
        if not ref(fields, "m_TerrainData").id:
            return
        try:
            terrain = self._assets.terrain(ref(fields, "m_TerrainData"), self._records)
            if (position := self._builder.holders.get((item, terrain))) is not None:
                yield Shape(position, {})
            elif surface := terrain.whole_surface():
                yield Shape(self._position(item), {"shape": "mesh", "mesh": _unturned(surface, item)})
        except SceneError as error:
            yield Problem("the terrain of", str(error), is_spread=True)
            return
        yield from (Shape(position, {}) for position in self._builder.trees.get(item, ()))
        if terrain.trees:
            why = f"of its {counted(len(terrain.trees), 'painted tree')}, only the colliders are used"
            yield Problem("part of the terrain of", why, is_spread=True)


def _has_shape(item: SceneObject, keys: Keys) -> bool:
    own = vars(item) | {"mesh": item._inner.geometry}
    return all(own[key] == value for key, value in (SHAPE_KEYS[keys["shape"]] | keys).items())


def _fills_collider(item: GameObject, built_in: int, collider: SceneObject) -> bool:
    """A mesh can be sheared, and a round one squashed, while a primitive collider cannot."""
    if built_in not in _PRIMITIVES or not _has_shape(collider, _PRIMITIVES[built_in]):
        return False
    pose = item.pose
    stretch = pose.scale if collider.shape == "box" else np.copysign(pose.scale[0], pose.scale)
    return bool(np.abs(pose.linear - pose.rotation * stretch).max() <= 1e-4)


def _unturned(terrain: Geometry, item: GameObject) -> Geometry:
    """A terrain in its object's space, as it ignores that object's rotation and scale."""
    linear = item.pose.linear
    if np.array_equal(linear, np.eye(3)):
        return terrain
    if abs(np.linalg.det(linear)) < 1e-12:
        raise SceneError("its object has a scale of 0; set that to 1")
    return transformed(terrain, affine(np.linalg.inv(linear).astype(float)))
