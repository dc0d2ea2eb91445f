"""A scene as a NavMesh bake sees it: a twin whose colliders are the bake's sources, volumes and carvers.

Its objects keep their paths, and its solids lie on the layers below, so whatever reads colliders can read a bake's
input. An object's further parts follow the objects of the tree, under the same path. Only `without` edits a twin.
"""

import dataclasses
from functools import lru_cache
from typing import NamedTuple

from scene.bake_parts import EVERY_BAKE, MOVER, NOT_WALKABLE, SOURCE, VOLUME, BakePart
from scene.graph_input import as_graph_sees, graph_of
from scene.hierarchy import Hierarchy
from scene.navigation import Bake
from scene.notes import TRIGGERS, WALKERS
from scene.objects import SceneObject, reshaped, solids_of
from scene.physics.index import Index
from scene.scene import Scene
from scene.settings import Settings
from scene.support.frozen import replaced
from scene.support.values import folded

GROUND = "sources"
OBSTACLES = "not walkable sources"
VOLUMES = "volumes"
BLOCKING_VOLUMES = "not walkable volumes"
CARVERS = "carvers"
LEFT_OUT = "left out"  # Fixed colliders that the bake does not use.


class _Choice(NamedTuple):
    """All that a twin depends on but for the objects."""

    bake: str
    unwalkable: frozenset[str]
    walkers: frozenset[str]  # Their names.
    layers: frozenset[str] | None  # As a Bake's.


class _Twin(NamedTuple):
    choice: _Choice
    originals: tuple[SceneObject, ...]
    tree: Hierarchy
    made: dict[SceneObject, list[SceneObject]]  # For each original: its own twin, then one for each further part.
    level: Scene


def as_scanned(level: Scene, settings: Settings) -> Scene:
    """The scene whose colliders a scan with these settings reads: the scene itself, or its twin."""
    inner = level._inner
    if graph := graph_of(level, settings):
        return as_graph_sees(level, graph)
    if settings.method != "navmesh" or inner.is_twin:
        return level
    navigation = inner.navigation_for(settings)
    ground = settings.ground or (() if settings.floor is None else settings.unwalkable)
    unwalkable = frozenset(map(folded, settings.unwalkable)) - set(map(folded, ground)) | {folded(NOT_WALKABLE)}
    walkers = frozenset(["player", "target", *(folded(agent.name) for agent in level.agents)])
    layers = navigation.bake.layers if navigation and navigation.bake else None
    mask = None if layers is None else frozenset(map(folded, layers))
    choice = _Choice(navigation.name if navigation else EVERY_BAKE, unwalkable, walkers, mask)
    # An edited scene inherits its parent's twin, which spares remaking the objects that are as they were.
    last: _Twin | None = inner.last_twin
    if last is None or last.choice != choice:
        last = _twin_of(level, choice, None)
    elif last.originals is not level.objects:
        last = _twin_of(level, choice, last)
    vars(inner)["last_twin"] = last
    shared = {"fields": inner.fields, "notes": inner.notes, "navigation": inner.navigation}
    return last.level._inner.but(**shared)


def bake_of(level: Scene, settings: Settings) -> Bake:
    navigation = level._inner.navigation_for(settings)
    return navigation.bake if navigation and navigation.bake else Bake()


def as_colliders(settings: Settings) -> Settings:
    """Settings for whatever tests the solids of `as_scanned`. For a bake, those of the most similar collider scan."""
    if settings.method != "navmesh":
        return settings
    return dataclasses.replace(
        settings,
        method=None,
        ground=(GROUND,),
        unwalkable=(GROUND, OBSTACLES, BLOCKING_VOLUMES, CARVERS),
        floor=None,
        ground_below=None,
        stacked=True,
        agent_height=max(settings["agent_height"], 2 * settings.body_radius),
    )


def opaque_layers(level: Scene) -> tuple[str, ...] | None:
    """The layers that stop the eye, as a mask."""
    return (GROUND, OBSTACLES, CARVERS) if level._inner.is_twin else None


def is_fixed(item: SceneObject) -> bool:
    """Whether an object's collider is solid and stays where it is, so far as is known."""
    is_mover = any(part.role == MOVER for part in item._inner.bake_parts or ())
    return not (is_mover or item.layer.startswith(WALKERS) or item.layer.endswith(TRIGGERS))


def part_of(item: SceneObject) -> BakePart:
    """The one part of a twin's source, volume or carver."""
    assert item._inner.bake_parts
    return item._inner.bake_parts[0]


def area_of(item: SceneObject) -> str:
    return part_of(item).areas[EVERY_BAKE]


def _twin_of(level: Scene, choice: _Choice, last: _Twin | None) -> _Twin:
    tree = level._inner.tree
    known = last.made if last and last.tree is tree else {}
    roots = (positions for name, positions in tree.named.items() if folded(name) in choice.walkers)
    bodies = {member for positions in roots for position in positions for member in tree.family(position)}
    made = {
        item: known.get(item) or _twins(item, choice, is_body=position in bodies)
        for position, item in enumerate(level.objects)
    }
    objects = [*(twins[0] for twins in made.values()), *(twin for twins in made.values() for twin in twins[1:])]
    solids = solids_of(objects)
    if last:
        before, after = set(last.level._inner.owners), set(solids)
        index = last.level._inner.index.edited(before - after, [solid for solid in solids if solid not in before])
    else:
        index = Index(solids)
    twin = level._inner.with_objects(objects, index=index, leaks=(), is_twin=True, last_twin=None)
    _ = twin._inner.owners  # Made now, so that every copy shares it.
    return _Twin(choice, level.objects, level._inner.tree, made, twin)


def _twins(item: SceneObject, choice: _Choice, *, is_body: bool) -> list[SceneObject]:
    parts = item._inner.bake_parts
    if choice.layers is not None:
        parts = None if folded(item.layer) in choice.layers else ()
    if parts is None:
        if item.shape and not is_body and is_fixed(item):
            return [reshaped(item, {}, *_baked_as(SOURCE, item.layer, True, item.layer, choice.unwalkable))]
        parts = ()
    twins = [
        reshaped(item, part.shape, *_baked_as(part.role, area, part.generates_links, item.layer, choice.unwalkable))
        for part in parts
        if part.role != MOVER and (area := part.area_in(choice.bake)) and (part.shape or item.shape)
    ]
    if twins:
        return twins
    is_hidden = item._inner.solid and (is_body or not is_fixed(item))
    return [reshaped(replaced(item, _inner=item._inner._replace(solid=None)) if is_hidden else item, {}, LEFT_OUT, ())]


@lru_cache(maxsize=1024)
def _baked_as(
    role: str, area: str, generates_links: bool, layer: str, unwalkable: frozenset[str]
) -> tuple[str, tuple[BakePart]]:
    """A twin's layer and its one part, which all that are alike share. `layer` is the original's."""
    # A layer that merely has the area's name means nothing to Unity.
    blocks = folded(area) in unwalkable or folded(layer) in unwalkable - {folded(NOT_WALKABLE)}
    layers = {SOURCE: OBSTACLES if blocks else GROUND, VOLUME: BLOCKING_VOLUMES if blocks else VOLUMES}
    return layers.get(role, CARVERS), (BakePart(role, {}, {EVERY_BAKE: area}, generates_links),)
