"""A scene's NavMesh bakes as navigations, and the parts that its objects play in them."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from scene.bake_parts import EVERY_BAKE, MOVER, NOT_WALKABLE, SOURCE, WALKABLE, BakePart
from scene.errors import SceneError
from scene.formats.unity.assets import Assets
from scene.formats.unity.colliders import ObjectBuilder
from scene.formats.unity.navmesh_agents import Destinations, NavMeshAgent, find_agents
from scene.formats.unity.navmesh_components import SURFACE, running
from scene.formats.unity.navmesh_links import find_links
from scene.formats.unity.navmesh_project import JUMP_AREA, NOT_WALKABLE_AREA, NavMeshProject, read_navmesh_project
from scene.formats.unity.navmesh_shapes import Shapes
from scene.formats.unity.navmesh_sources import Sources, Use
from scene.formats.unity.navmesh_surfaces import Surface, component_surface, legacy_surface
from scene.formats.unity.project import distinct
from scene.formats.unity.records import (
    CHARACTER,
    NAVMESH_AGENT,
    NAVMESH_OBSTACLE,
    NAVMESH_SETTINGS,
    RIGIDBODY,
    Record,
    ref,
)
from scene.formats.unity.tree import GameObject
from scene.navigation import Navigation
from scene.notes import Note, as_note
from scene.objects import SceneObject, with_keys
from scene.settings import Settings, read_settings
from scene.support.values import folded
from scene.support.words import counted, listing

_MOVING = (CHARACTER, NAVMESH_AGENT, NAVMESH_OBSTACLE, RIGIDBODY)


class Bakes:
    """Finds the bakes, and what each is made from. `notes` are for the scene as a whole."""

    def __init__(
        self, objects: list[GameObject], records: dict[int, Record], builder: ObjectBuilder, assets: Assets
    ) -> None:
        self._objects, self._records, self._builder, self._project = objects, records, builder, assets.project
        self._agents = find_agents(objects)
        self._left_out: list[str] = []
        self._earlier_notes = len(self._project.notes)  # Later ones are about files that only a bake needs.
        shapes = Shapes(builder, assets, records)
        found = {surface: Sources(surface, objects, shapes) for surface in self._surfaces()}
        # Every scene has legacy settings. They are no bake until they have been used, or could be.
        kept = [surface for surface in found if surface.owner or surface.is_baked or found[surface].count]
        kept.sort(key=lambda surface: self._rank(surface, found[surface]), reverse=True)
        self._sources = {surface: found[surface] for surface in kept}

    @property
    def notes(self) -> list[Note]:
        if self._sources or not (self._left_out or self._agents):
            return []
        lacks = self._left_out or [f"the scene has {counted(len(self._agents), 'NavMeshAgent')} but no NavMesh"]
        return [
            Note(f"{text}; --method navmesh predicts one from the colliders", "unsure", keys=("method",))
            for text in lacks
        ]

    def navigations(self, taken: list[str], by_id: dict[int, GameObject]) -> tuple[list[Navigation], list[SceneObject]]:
        """The bakes, likeliest first and with names that are not `taken`, and the scene's objects with their parts."""
        if not self._sources:
            return [], self._builder.objects
        names = distinct([*taken, *(surface.name for surface in self._sources)])[len(taken) :]
        owners = {key: by_id.get(ref(record.fields, "m_GameObject").id) for key, record in self._records.items()}
        by_id = {key: owner for key, owner in owners.items() if owner} | by_id
        destinations = Destinations(self._objects, by_id, self._agents)
        named = dict(zip(names, self._sources, strict=True))
        navigations = [self._navigation(name, surface, by_id, destinations) for name, surface in named.items()]
        uses = {name: self._sources[surface].uses for name, surface in named.items()}
        return navigations, _with_parts(self._builder.objects, uses, self._shared.areas, self._movers())

    def _movers(self) -> set[int]:
        """The triggers, and whatever is or belongs to a character, a rigid body or an obstacle that agents avoid."""
        builder = self._builder
        moving = (item for item in self._objects if any(component.kind in _MOVING for component in item.components))
        movers = {builder.positions[item] for item in moving if item in builder.positions}
        for position, parent in enumerate(builder.parents):
            if parent in movers:
                movers.add(position)
        return movers | builder.triggers

    @cached_property
    def _shared(self) -> NavMeshProject:
        return read_navmesh_project(self._project)

    def _surfaces(self) -> list[Surface]:
        surfaces = []
        for item, fields in running(self._objects, SURFACE):
            try:
                surfaces.append(component_surface(item, fields, self._project, self._shared))
            except SceneError as error:
                self._left_out.append(f"the NavMeshSurface on {item.path!r} is left out: {error}")
        is_needed = any(agent.agent_type == 0 for agent in self._agents) and all(s.agent_type for s in surfaces)
        for fields in [record.fields for record in self._records.values() if record.kind == NAVMESH_SETTINGS][:1]:
            try:
                if is_needed or ref(fields, "m_NavMeshData").id:
                    surfaces.append(legacy_surface(fields, self._project))
            except SceneError as error:
                self._left_out.append(f"the scene's own NavMesh is left out: {error}")
        return surfaces

    def _users(self, surface: Surface) -> list[NavMeshAgent]:
        return [agent for agent in self._agents if agent.agent_type == surface.agent_type]

    def _rank(self, surface: Surface, sources: Sources) -> tuple[int, ...]:
        users = self._users(surface)
        has_first_agent = bool(users) and users[0] is self._agents[0]
        is_likely = (bool(users), sources.count > 0, surface.is_baked, surface.owner is not None)
        return *is_likely, has_first_agent, surface.agent_type == 0, sources.count

    def _navigation(
        self, name: str, surface: Surface, by_id: dict[int, GameObject], destinations: Destinations
    ) -> Navigation:
        sources, users, shared = self._sources[surface], self._users(surface), self._shared
        costs = [
            math.inf if users and not any(agent.area_mask >> area & 1 for agent in users) else cost
            for area, cost in enumerate(shared.costs)
        ]
        areas = {use.area for use in sources.uses} - {NOT_WALKABLE_AREA}
        generates = any(use.generates_links for use in sources.uses if use.role == SOURCE)
        keys = dict(surface.keys)
        if generates and surface.link_keys:
            areas.add(JUMP_AREA)
            keys |= surface.link_keys if costs[JUMP_AREA] < math.inf else {}
        if areas - {0} or costs[0] != 1:
            keys["costs"] = {shared.areas[area]: costs[area] for area in sorted(areas)}
        # The usual mask means nothing to Unity's bake.
        names = {*(self._project.layers[item.layer] for item in self._objects), *shared.areas}
        if not set(map(folded, names)).isdisjoint(map(folded, Settings.unwalkable)):
            keys["unwalkable"] = [NOT_WALKABLE]

        links, unread_links = find_links(self._objects, by_id, surface.agent_type, costs)
        notes = [*shared.notes, *surface.notes, *sources.notes, *unread_links, *map(Note, self._left_out)]
        notes += map(as_note, self._project.notes[self._earlier_notes :])
        notes += _disagreements(users, {area: shared.areas[area] for area in sorted(areas)})
        if not sources.count and not sources.unread:
            cause = "its NavMeshSurface collects no object" if surface.owner else "no object is Navigation Static"
            notes.append(Note(f"a new bake of {name!r} would be empty, as {cause}"))
        bake = replace(surface.bake, areas=shared.areas, unread=sources.unread)
        walkers = destinations.walkers(users)
        return Navigation(name, read_settings(keys), bake, links=tuple(links), notes=tuple(notes), **walkers)


def _disagreements(agents: list[NavMeshAgent], areas: dict[int, str]) -> list[Note]:
    """One grid serves all of a bake's agents, so an area stays open if any of them may enter it."""
    notes = []
    for area, name in areas.items():
        barred = [agent.owner.path for agent in agents if not agent.area_mask >> area & 1]
        if 0 < len(barred) < len(agents):
            text = f"the area {name!r} is open here, though the Area Mask of {listing(barred, most=3)} leaves it out"
            notes.append(Note(f"{text}; a cost of inf closes it", "unsure", keys=("costs",)))
    return notes


def _with_parts(
    objects: list[SceneObject], uses: dict[str, list[Use]], areas: tuple[str, ...], movers: set[int]
) -> list[SceneObject]:
    """Give parts to every object that has a use or a collider. Bakes that use a shape alike share one part."""
    parts: dict[int, list[BakePart]] = defaultdict(list)
    for bake, used in uses.items():
        # Where no source generates links, all may, so that a max_drop or max_jump of the user's has its effect.
        is_selective = any(use.generates_links for use in used if use.role == SOURCE)
        for use in used:
            part = BakePart(use.role, use.shape.keys, {bake: areas[use.area]}, use.generates_links or not is_selective)
            parts[use.shape.position].append(part)
    for position in (position for position in movers if objects[position].shape):
        parts[position].append(BakePart(MOVER, {}, {EVERY_BAKE: WALKABLE}))
    return [
        with_keys(item, {"navmesh": _merged(parts[position])}) if item.shape or position in parts else item
        for position, item in enumerate(objects)
    ]


def _merged(parts: Iterable[BakePart]) -> list[BakePart]:
    merged: list[BakePart] = []
    for part in parts:
        for place, other in enumerate(merged):
            if other._replace(areas=part.areas) == part and other.areas.keys().isdisjoint(part.areas):
                merged[place] = part._replace(areas={**other.areas, **part.areas})
                break
        else:
            merged.append(part)
    return merged
