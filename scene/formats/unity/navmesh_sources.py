"""Which objects one bake is made from, and in which areas."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from scene.bake_parts import CARVER, SOURCE, VOLUME
from scene.errors import SceneError
from scene.formats.unity import records as unity
from scene.formats.unity.navmesh_components import MODIFIER, MODIFIER_VOLUME, affects, enabled
from scene.formats.unity.navmesh_project import NOT_WALKABLE_AREA
from scene.formats.unity.navmesh_shapes import Problem, Shape, Shapes
from scene.formats.unity.navmesh_surfaces import CHILDREN, UNDER_MODIFIERS, Surface
from scene.formats.unity.primitives import Keys, primitive
from scene.formats.unity.records import Fields, entries, flag, vector, whole
from scene.formats.unity.tree import GameObject
from scene.navigation import Unread
from scene.notes import Note
from scene.support.words import listing

_NAVIGATION_STATIC, _GENERATES_LINKS = 8, 32  # Bits of m_StaticEditorFlags.
_OBSTACLE_BOX = 1


class Use(NamedTuple):
    """A shape as one bake uses it."""

    role: str
    shape: Shape
    area: int
    generates_links: bool = True


class Sources:
    """Inactive objects are collected too, so that an edit can switch them on, but their problems are not reported."""

    def __init__(self, surface: Surface, objects: list[GameObject], shapes: Shapes) -> None:
        self.uses: list[Use] = []
        self.count = 0  # Active sources, read or not.
        self._surface, self._shapes = surface, shapes
        self._problems: dict[Problem, list[GameObject]] = defaultdict(list)
        self._inherited: dict[GameObject | None, Fields | None] = {}  # The modifier that each passes to its children.
        for item in objects:
            try:
                self._collect(item)
            except SceneError as error:
                self._report(item, Problem("a NavMesh component of", str(error)))

    @property
    def unread(self) -> tuple[Unread, ...]:
        return tuple(
            dict.fromkeys(
                Unread(item.path, None if item.unplaced or problem.is_spread else item.world_position)
                for problem, items in self._problems.items()
                for item in items
            )
        )

    @property
    def notes(self) -> Iterator[Note]:
        for problem, items in self._problems.items():
            paths = listing((item.path for item in items), most=3)
            remedy = "; restore it from version control" if problem.why.endswith("no such file") else ""
            yield Note(f"{problem.what} {paths} is left out of the NavMesh: {problem.why}{remedy}", "unread")

    def _collect(self, item: GameObject) -> None:
        surface = self._surface
        if surface.owner is None:
            self._collect_static(item)
        elif surface.collects != CHILDREN or item is surface.owner or item.parent in self._inherited:
            self._collect_for_surface(item)
        for fields in enabled(item, unity.NAVMESH_OBSTACLE):
            if flag(fields, "m_Carve"):
                self.uses.append(Use(CARVER, self._shapes.placed(item, _obstacle(fields)), NOT_WALKABLE_AREA))

    def _collect_static(self, item: GameObject) -> None:
        flags = whole(item.fields, "m_StaticEditorFlags")
        if flags & _NAVIGATION_STATIC:
            self._add_sources(item, whole(item.fields, "m_NavMeshLayer"), bool(flags & _GENERATES_LINKS))
        for unread in _unread_prefabs(item):
            overrides = [whole({"flags": value}, "flags") for value in entries(unread, "static_flags", object)]
            # Nothing in a model is static unless the instance says so.
            if "layers" not in unread or any(bits & _NAVIGATION_STATIC for bits in (flags, *overrides)):
                self._report_prefab(item, unread)

    def _collect_for_surface(self, item: GameObject) -> None:
        surface = self._surface
        is_on_mask = self._on_mask(item.layer)
        inherited = self._inherited[item] = self._inherited.get(item.parent)
        own = next(iter(self._affecting(item, MODIFIER)), None)
        if own is not None and flag(own, "m_ApplyToChildren", True):
            self._inherited[item] = own
        for volume in self._affecting(item, MODIFIER_VOLUME):
            box = self._shapes.placed(item, primitive(unity.BOX, volume))
            self.uses.append(Use(VOLUME, box, whole(volume, "m_Area") & 31))

        modifier = inherited if own is None else own
        if modifier is None and surface.collects == UNDER_MODIFIERS:
            return
        modifier = modifier or {}
        if flag(modifier, "m_IgnoreFromBuild"):
            return
        kinds = {component.kind for component in item.components}
        is_mover = (surface.ignores_agents and unity.NAVMESH_AGENT in kinds) or (
            surface.ignores_obstacles and unity.NAVMESH_OBSTACLE in kinds
        )
        if is_on_mask and not is_mover:
            area = whole(modifier, "m_Area") if flag(modifier, "m_OverrideArea") else surface.default_area
            overrides_links = flag(modifier, "m_OverrideGenerateLinks")
            links = flag(modifier, "m_GenerateLinks") if overrides_links else surface.generates_links
            self._add_sources(item, area, links)
        for unread in _unread_prefabs(item):
            if self._may_hold_sources(item, unread):
                self._report_prefab(item, unread)

    def _may_hold_sources(self, item: GameObject, unread: Fields) -> bool:
        if "layers" not in unread:
            return True  # A prefab may hold anything, on any layer.
        lacks_sources = unread["layers"] if self._surface.uses_colliders else not unread["has_meshes"]
        if not lacks_sources:
            return False
        moved_to = (whole({"layer": layer}, "layer") & 31 for layer in unread["layers"])
        return any(map(self._on_mask, (0, item.layer, *moved_to)))

    def _on_mask(self, layer: int) -> bool:
        return bool(self._surface.layer_mask >> layer & 1)

    def _affecting(self, item: GameObject, script: str) -> list[Fields]:
        found = enabled(item, script) if self._on_mask(item.layer) else []
        return [fields for fields in found if affects(fields, self._surface.agent_type)]

    def _add_sources(self, item: GameObject, area: int, generates_links: bool) -> None:
        for shape in self._shapes.of(item, colliders=self._surface.uses_colliders):
            self.count += item.live
            if isinstance(shape, Problem):
                self._report(item, shape)
            else:
                self.uses.append(Use(SOURCE, shape, area & 31, generates_links))

    def _report_prefab(self, item: GameObject, unread: Fields) -> None:
        self._report(item, Problem("the model" if "layers" in unread else "the prefab instance", unread["why"]))

    def _report(self, item: GameObject, problem: Problem) -> None:
        if item.live:
            self._problems[problem].append(item)


def _unread_prefabs(item: GameObject) -> list[Fields]:
    return [component.fields for component in item.components if component.kind == unity.UNREAD_PREFAB]


def _obstacle(fields: Fields) -> Keys:
    x, y, z = vector(fields, "m_Extents", (1, 1, 1))
    sizes = {"m_Size": {"x": 2 * x, "y": 2 * y, "z": 2 * z}, "m_Radius": x, "m_Height": 2 * y}
    return primitive(unity.BOX if whole(fields, "m_Shape") == _OBSTACLE_BOX else unity.CAPSULE, fields | sizes)
