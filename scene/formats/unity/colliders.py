"""GameObjects and their colliders as the scene's objects."""

from collections import Counter, defaultdict
from functools import partial

import numpy as np

from scene.errors import SceneError
from scene.formats.unity import records as unity
from scene.formats.unity.assets import Assets
from scene.formats.unity.meshes import probuilder_shape
from scene.formats.unity.omissions import Omissions
from scene.formats.unity.primitives import Keys, is_tilted, primitive, stood_upright
from scene.formats.unity.records import COLLIDERS, Fields, Record, Ref, entries, flag, ref
from scene.formats.unity.terrain import TerrainData, Window, triangles_in
from scene.formats.unity.terrain_trees import MOST_TREES, placing, tree_colliders
from scene.formats.unity.tree import GameObject
from scene.hierarchy import ROOT
from scene.objects import SceneObject, with_keys
from scene.settings import Settings
from scene.shapes.geometry import Geometry
from scene.shapes.solids import solid_of
from scene.support.limits import MAX_TRIANGLES
from scene.support.words import counted

_ANY_COLLIDER = {*COLLIDERS, *unity.COLLIDERS_2D}
_WIDEST_BODY = 3.0  # Metres.
_WHOLE_TERRAINS = 4_000_000  # Triangles. Up to this, terrains are kept whole, so that the grid can be moved.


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
        self.trees: dict[GameObject, range] = {}  # The positions of each terrain's painted trees.
        self.notes: list[str] = []
        self._assets, self._records, self._omissions = assets, records, omissions
        self._layers = assets.project.layers
        self._children: dict[GameObject | None, list[GameObject]] = defaultdict(list)
        self._doubts: dict[GameObject | None, str] = {}  # Objects in or under a model whose own scale is unknown.
        self._terrains: list[tuple[GameObject, TerrainData]] = []
        self._wooded: list[tuple[GameObject, TerrainData]] = []

    def add(self, item: GameObject) -> None:
        """Add an object after its parent. It takes its first collider's shape, and the others become children."""
        if item.parent in self._doubts:
            self._doubts[item] = self._doubts[item.parent]
        for component in item.components:
            if component.kind == unity.UNREAD_PREFAB:
                self._report_unread_prefab(item, component.fields)
        shapes = [(c, keys) for c in item.components if c.kind in _ANY_COLLIDER and (keys := self._shape(item, c))]
        if item.unplaced:
            return
        layer = self._layers[item.layer]
        own = [pair for pair in shapes if "rotation" not in pair[1]][:1]  # One that is turned needs its own object.
        further = [pair for pair in shapes if pair not in own]
        self.positions[item] = len(self.objects)
        self._children[item.parent].append(item)
        made = SceneObject(item.name, layer=layer, active=item.active, **item.transform, **(own[0][1] if own else {}))
        self._append(made, self.positions[item.parent])
        for component, keys in further:
            self._append(SceneObject(COLLIDERS[component.kind], layer=layer, **keys), self.positions[item])
        for position, (component, _) in enumerate([*own, *further], self.positions[item] + (not own)):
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
            if not (surface := terrain.surface(window)):
                continue
            keys: Keys = {"layer": self._layers[item.layer], "mesh": surface}
            position = self.positions[item]
            if self.objects[position].shape is None and np.array_equal(item.pose.linear, np.eye(3)):
                self.objects[position] = with_keys(self.objects[position], keys)
            else:  # A terrain ignores rotation and scale, so it cannot stay under them.
                position = len(self.objects)
                name = f"{item.name} (TerrainCollider)"
                self._append(SceneObject(name, position=item.world_position, active=item.live, **keys), ROOT)
            if window == terrain.everywhere:
                self.holders[item, terrain] = position
        for item, terrain in self._wooded:
            self._add_trees(item, terrain)

    def is_scenery(self, item: GameObject) -> bool:
        """Whether an object's colliders, with its children's, spread like a floor or a level and not like a body."""
        family, bounds = [item], []
        for member in family:
            family += self._children[member]
            if any(component.kind == unity.TERRAIN for component in member.components):
                return True
            position = self.positions[member]
            if position not in self.triggers and (solid := solid_of(self.objects[position], member.pose)):
                bounds.append(solid.bounds)
        width, height, depth = np.ptp(np.reshape(bounds, (-1, 3)), axis=0) if bounds else (0, 0, 0)
        return bool(min(width, depth) > max(_WIDEST_BODY, 3 * height))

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
        keys = primitive(kind, fields)
        # A CharacterController stands upright however its object is turned.
        return stood_upright(keys, item.pose) if kind == unity.CHARACTER and is_tilted(item.pose) else keys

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
        if flag(fields, "m_EnableTreeColliders", True):
            self._wooded.append((item, terrain))

    def _add_trees(self, item: GameObject, terrain: TerrainData) -> None:
        """Trees stand under a root of their own, as they ignore the terrain's rotation and scale too."""
        settings = [part.fields for part in item.components if part.kind == unity.TERRAIN_RENDERER]
        keeps_layers = any(flag(fields, "m_PreserveTreePrototypeLayers") for fields in settings)
        trees: list[SceneObject] = []
        lost: Counter[str] = Counter()
        for tree in terrain.trees:
            try:
                guid = terrain.prefab_of(tree)
                for name, layer, keys in self._assets.project.once(
                    (guid, "tree"), partial(tree_colliders, guid, self._assets)
                ):
                    if len(trees) == MOST_TREES:
                        raise SceneError(f"only {MOST_TREES:,} are read")
                    layer = layer if keeps_layers else item.layer
                    trees.append(SceneObject(name, layer=self._layers[layer], **placing(tree, terrain), **keys))
                    self.solid_layers.update([layer] if item.live else [])
            except SceneError as error:
                lost[str(error)] += 1
        for why, count in lost.items():
            layer_lost = None if keeps_layers else item.layer
            self._omissions.add(
                item, layer_lost, "the TerrainCollider of", why, f"lacks {counted(count, 'painted tree')}"
            )
        if trees:
            root = len(self.objects)
            name, layer_name = f"{item.name} (trees)", self._layers[item.layer]
            self._append(SceneObject(name, layer=layer_name, position=item.world_position, active=item.live), ROOT)
            for made in trees:
                self._append(made, root)
            self.trees[item] = range(root + 1, len(self.objects))

    def _report_unread_prefab(self, item: GameObject, unread: Fields) -> None:
        if "layers" not in unread:
            self._omissions.add(item, None, "the prefab instance", unread["why"])
            return
        layers = {int(layer) & 31 for layer in entries(unread, "layers", object) if str(layer) in map(str, range(32))}
        for layer in layers | {item.layer} if 0 in layers else layers:
            self._omissions.add(item, layer, "a MeshCollider in", unread["why"])
        if not layers and not unread["has_meshes"]:
            self._doubts[item] = unread["why"]


def _under_grid(item: GameObject, terrain: TerrainData, settings: Settings) -> Window:
    middle = np.subtract(settings["center"], item.world_position)[::2]
    reach = np.array(settings.size) / 2 + 4 * settings.node_radius
    return terrain.under(tuple(middle - reach), tuple(middle + reach))
