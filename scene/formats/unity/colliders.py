"""GameObjects and their colliders as the scene's objects."""

from typing import Any

import numpy as np

from scene.errors import SceneError
from scene.formats.unity import records as unity
from scene.formats.unity.assets import Assets
from scene.formats.unity.meshes import probuilder_shape
from scene.formats.unity.omissions import Omissions
from scene.formats.unity.records import COLLIDERS, Fields, Record, Ref, entries, flag, number, ref, vector, whole
from scene.formats.unity.terrain import TerrainData, Window, triangles_in
from scene.formats.unity.tree import GameObject
from scene.hierarchy import ROOT
from scene.objects import SceneObject, with_keys
from scene.settings import Settings
from scene.shapes.geometry import Geometry
from scene.support.limits import MAX_TRIANGLES

_TINY = 1e-9  # Metres. Unity allows a radius of 0, which still blocks as a point.
_WHOLE_TERRAINS = 4_000_000  # Triangles. Up to this, terrains are kept whole, so that the grid can be moved.
Keys = dict[str, Any]


class ObjectBuilder:
    """Fills `objects` and `parents`. `solid_layers` have an active 3D collider, whether read or not."""

    def __init__(self, assets: Assets, records: dict[int, Record], omissions: Omissions) -> None:
        self.objects: list[SceneObject] = []
        self.parents: list[int] = []
        self.solid_layers: set[int] = set()
        self.triggers: set[int] = set()  # Positions in `objects`.
        self.positions: dict[GameObject | None, int] = {None: ROOT}
        # The position of the object that has each collider's shape, and why each of the others was left out.
        self.holders: dict[tuple[GameObject, Record | TerrainData], int] = {}
        self.unread: dict[tuple[GameObject, Record], str] = {}
        self.notes: list[str] = []
        self._assets, self._records, self._omissions = assets, records, omissions
        self._layers = assets.project.layers
        self._doubts: dict[GameObject | None, str] = {}  # Objects in or under a model whose own scale is unknown.
        self._terrains: list[tuple[GameObject, TerrainData]] = []

    def add(self, item: GameObject) -> None:
        """Add an object after its parent. It takes its first collider's shape, and the others become children."""
        if item.parent in self._doubts:
            self._doubts[item] = self._doubts[item.parent]
        for component in item.components:
            if component.kind == unity.UNREAD_PREFAB:
                self._report_unread_prefab(item, component.fields)
        shapes = [(c, keys) for c in item.components if (keys := self._shape(item, c))]
        if item.unplaced:
            return
        layer = self._layers[item.layer]
        own = shapes[0][1] if shapes else {}
        self.positions[item] = len(self.objects)
        made = SceneObject(item.name, layer=layer, active=item.active, **item.transform, **own)
        self._append(made, self.positions[item.parent])
        for component, keys in shapes[1:]:
            self._append(SceneObject(COLLIDERS[component.kind], layer=layer, **keys), self.positions[item])
        for position, (component, _) in enumerate(shapes, self.positions[item]):
            self.holders[item, component] = position
            if flag(component.fields, "m_IsTrigger"):
                self.triggers.add(position)

    def add_terrains(self, settings: Settings) -> None:
        """Add the terrains last: whether they are cut down to the grid depends on how large they all are."""
        windows = [terrain.everywhere for _, terrain in self._terrains]
        if settings.size and sum(map(triangles_in, windows)) > _WHOLE_TERRAINS:
            windows = [_under_grid(item, terrain, settings) for item, terrain in self._terrains]
            self.notes.append("the terrain is so large that only the part under the scene's own grid is loaded")
        if (total := sum(map(triangles_in, windows))) > MAX_TRIANGLES:
            raise SceneError(f"the scene's terrain has {total:,} triangles; the limit is {MAX_TRIANGLES:,}")
        for (item, terrain), window in zip(self._terrains, windows, strict=True):
            if not triangles_in(window):
                continue
            keys: Keys = {"layer": self._layers[item.layer], "mesh": terrain.surface(window)}
            position = self.positions[item]
            if self.objects[position].shape is None and np.array_equal(item.pose.linear, np.eye(3)):
                self.objects[position] = with_keys(self.objects[position], keys)
            else:  # A terrain ignores rotation and scale, so it cannot stay under them.
                position = len(self.objects)
                name = f"{item.name} (TerrainCollider)"
                self._append(SceneObject(name, position=item.world_position, active=item.live, **keys), ROOT)
            if window == terrain.everywhere:
                self.holders[item, terrain] = position

    def _append(self, item: SceneObject, parent: int) -> None:
        self.objects.append(item)
        self.parents.append(parent)

    def _shape(self, item: GameObject, component: Record) -> Keys | None:
        """A component's shape, or None if it has none that can block or can be read."""
        kind, fields = component.kind, component.fields
        if not flag(fields, "m_Enabled", True):
            return None
        if kind in unity.COLLIDERS_2D:
            self._omissions.add_2d(item)
        if kind not in COLLIDERS or (flag(fields, "m_IsTrigger") and not self._assets.project.triggers_block):
            return None
        if kind == unity.TERRAIN and not ref(fields, "m_TerrainData").id:
            return None
        if kind == unity.MESH_COLLIDER and not ref(fields, "m_Mesh").id and not probuilder_shape(item.components):
            return None
        if item.live:
            self.solid_layers.add(item.layer)
        what = f"the {COLLIDERS[kind]} of"
        try:
            if item.unplaced:
                raise SceneError(item.unplaced)
            keys = self._read(item, kind, fields)
        except SceneError as error:
            self._omissions.add(item, item.layer, what, str(error))
            self.unread[item, component] = str(error)
            return None
        if item in self._doubts:
            self._omissions.add(item, item.layer, what, self._doubts[item], "may have the wrong size")
        return keys

    def _read(self, item: GameObject, kind: int, fields: Fields) -> Keys | None:
        if kind == unity.WHEEL:
            raise SceneError("wheels are not read; add a SphereCollider if it should block")
        if kind == unity.MESH_COLLIDER:
            mesh = self._mesh(item, ref(fields, "m_Mesh"))
            return {"mesh": mesh, "collider": "convex" if flag(fields, "m_Convex") else "surface"}
        if kind == unity.TERRAIN:
            self._keep_terrain(item, fields)
            return None
        return primitive(kind, fields)

    def _mesh(self, item: GameObject, named: Ref) -> Geometry | None:
        if not named.id:
            return self._assets.probuilder(item.components)
        mesh, doubts = self._assets.mesh(named, self._records)
        for doubt in doubts:
            self._omissions.add(item, item.layer, "the MeshCollider of", doubt, "may be wrong")
        return mesh

    def _keep_terrain(self, item: GameObject, fields: Fields) -> None:
        terrain = self._assets.terrain(ref(fields, "m_TerrainData"), self._records)
        self._terrains.append((item, terrain))
        what = "the TerrainCollider of"
        if terrain.trees and flag(fields, "m_EnableTreeColliders", True):
            why = f"its {terrain.trees:,} painted trees are left out; place those that matter as objects"
            self._omissions.add(item, item.layer, what, why, "is incomplete, so some cells may read as free")
        if terrain.has_holes:
            self._omissions.add(item, item.layer, what, "its painted holes are left out", "is solid where it is open")

    def _report_unread_prefab(self, item: GameObject, unread: Fields) -> None:
        if "layers" not in unread:
            self._omissions.add(item, None, "the prefab instance", unread["why"])
            return
        layers = {int(layer) & 31 for layer in entries(unread, "layers", object) if str(layer) in map(str, range(32))}
        for layer in layers | {item.layer} if 0 in layers else layers:
            self._omissions.add(item, layer, "a MeshCollider in", unread["why"])
        if not layers:
            self._doubts[item] = unread["why"]


def primitive(kind: int, fields: Fields) -> Keys:
    center = vector(fields, "m_Center")
    if kind == unity.BOX:
        return {"shape": "box", "center": center, "size": [abs(side) for side in vector(fields, "m_Size", (1, 1, 1))]}
    keys = {"shape": "sphere", "center": center, "radius": max(abs(number(fields, "m_Radius", 0.5)), _TINY)}
    if kind == unity.SPHERE:
        return keys
    axis = whole(fields, "m_Direction", 1) if kind == unity.CAPSULE else 1
    height = max(abs(number(fields, "m_Height", 2)), _TINY)
    return keys | {"shape": "capsule", "height": height, "direction": {0: "x", 2: "z"}.get(axis, "y")}


def _under_grid(item: GameObject, terrain: TerrainData, settings: Settings) -> Window:
    middle = np.subtract(settings["center"], item.world_position)[::2]
    reach = np.array(settings.size) / 2 + 4 * settings.node_radius
    return terrain.under(tuple(middle - reach), tuple(middle + reach))
