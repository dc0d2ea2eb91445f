"""Scene: an immutable tree of objects, with its edits and its physics queries."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from scene import queries
from scene.errors import Guess, IdleMask, Unread, Unsure, located
from scene.hierarchy import ROOT, Hierarchy
from scene.objects import SceneObject
from scene.physics.index import Index
from scene.sections import Agent, Check, Patrol, read_agents, read_checks, read_patrol
from scene.settings import Settings, read_settings
from scene.shapes.geometry import HOLLOW
from scene.shapes.solids import Solid
from scene.support import values
from scene.support.frozen import Door, Frozen
from scene.support.limits import check_triangles
from scene.support.values import Vector

# What follows a layer's name in that of the layer where a guess puts its triggers.
TRIGGERS = " triggers"

Layers = str | Collection[str] | None


class Scene(Frozen):
    """Objects on layers, a player, a target, and the `[grid]` keys. An edit returns a new scene.

    Positions are (x, y, z) in metres, with Y up and left-handed as in Unity. `agents`, `checks` and
    `target_patrol` take the tables that a scene file has for them.

    >>> level = Scene([SceneObject("Rock", layer="UnWalk", shape="sphere")], player=[-3, 0, 0])
    >>> level.check_sphere([1, 0, 0], 0.5, "UnWalk")  # Touching counts.
    True
    >>> level.update("Rock", position=[0, 0, 5]).check_sphere([1, 0, 0], 0.5, "UnWalk")
    False
    """

    objects: tuple[SceneObject, ...]
    player: Vector | None
    target: Vector | None
    settings: Settings
    agents: tuple[Agent, ...]
    checks: tuple[Check, ...]
    target_patrol: Patrol | None
    _notes: tuple[str, ...]  # Every warning from the reader, whichever layer it is about.
    _tree: Hierarchy
    _triggers: frozenset[int]  # While a file is being loaded, the positions of its trigger volumes.
    _source: Path | None  # The file that it was loaded from.
    _files: tuple[Path, ...]  # Every file that the load read, or looked for in vain.

    def __init__(
        self,
        objects: Iterable[SceneObject] = (),
        *,
        player: ArrayLike | None = None,
        target: ArrayLike | None = None,
        settings: Mapping[str, Any] | None = None,
        agents: Iterable[Any] = (),
        checks: Iterable[Any] = (),
        target_patrol: Any = None,
    ) -> None:
        rest = {"agents": agents, "checks": checks, "target_patrol": target_patrol}
        self._set(**_read_fields(player=player, target=target, settings=settings, **rest))
        self._set(_notes=(), _triggers=frozenset(), _source=None, _files=())
        self._set(**_arranged([_checked(item) for item in objects], None))

    @property
    def _inner(self) -> Any:
        return Door(self)

    @property
    def warnings(self) -> tuple[str, ...]:
        """What could not be read or had to be guessed, in words."""
        return self._warnings_for(self.settings)

    @property
    def layers(self) -> tuple[str, ...]:
        """The layers that hold an active collider."""
        return tuple({solid.layer: item.layer for solid, item in self._owners.items()}.values())

    def __getitem__(self, name: str) -> SceneObject:
        return self.objects[self._tree.find(name)]

    def __contains__(self, name: object) -> bool:
        return name in self._tree.at_path or name in self._tree.named

    def add(self, item: SceneObject) -> "Scene":
        """Return the scene with one more object, under its `parent` if it names one."""
        parents = [*self._tree.parents, self._parent_of(_checked(item))]
        return self._rearranged([*self.objects, item], parents, moved={len(self.objects)})

    def remove(self, name: str) -> "Scene":
        """Return the scene without an object and its children."""
        gone = set(self._tree.family(self._tree.find(name)))
        kept = [position for position in range(len(self.objects)) if position not in gone]
        renumbered = {ROOT: ROOT} | {old: new for new, old in enumerate(kept)}
        parents = [renumbered[self._tree.parents[position]] for position in kept]
        return self._rearranged([self.objects[position] for position in kept], parents, moved=())

    def update(self, name: str, /, **keys: Any) -> "Scene":
        """Return the scene with some keys of an object changed; None resets a key. Children follow their parent."""
        position = self._tree.find(name)
        objects = list(self.objects)
        old = objects[position]
        new = objects[position] = old._edited(keys)._but(path=old.path)
        family = self._tree.family(position)
        if (new.name, new.parent) != (old.name, old.parent):
            parents = list(self._tree.parents)
            parents[position] = self._parent_of(new)
            return self._rearranged(objects, parents, moved=set(family))
        if new._geometry is not old._geometry:
            _check_size(objects)
        for member in family:
            parent = self._tree.parents[member]
            objects[member] = objects[member]._placed(None if parent == ROOT else objects[parent])
        before, after = _solids(self.objects[m] for m in family), _solids(objects[m] for m in family)
        edited = self._with_objects(self._index.edited(before, after), objects=tuple(objects))
        if not self._leaks and not any(_is_leaky(objects[member]) for member in family):
            edited._set(_leaks=())  # Spares each frame of a drag a look at every object.
        return edited

    def replace(self, **fields: Any) -> "Scene":
        """Return the scene with another `player`, `target`, `settings`, `agents`, `checks` or `target_patrol`."""
        return self._but(_index=self._index, **_read_fields(**fields))

    def check_sphere(self, center: ArrayLike, radius: float, layers: Layers = None) -> Any:
        """Unity's `Physics.CheckSphere`: whether a sphere overlaps an active object on `layers` (None for any).

        Returns a bool for one centre, and a bool array for (n, 3) centres. Touching counts.
        """
        return queries.check_sphere(self._index, center, radius, layers)

    def overlap_sphere(self, center: ArrayLike, radius: float, layers: Layers = None) -> Any:
        """Unity's `Physics.OverlapSphere`: a list of the objects overlapped, by path, or one list for each centre."""
        return queries.overlap_sphere(self._index, self._owners, center, radius, layers)

    def raycast(
        self, origin: ArrayLike, direction: ArrayLike, layers: Layers = None, *, max_distance: float = math.inf
    ) -> queries.RayHit:
        """Unity's `Physics.Raycast`, for one ray or for (n, 3) origins or directions.

        A ray does not hit a solid shape that it starts inside. Triangles are hit from either side.

        >>> hit = Scene([SceneObject("Floor", shape="plane")]).raycast([1, 3, 2], [0, -1, 0])
        >>> hit.distance, hit.point, hit.object.name
        (3.0, (1.0, 0.0, 2.0), 'Floor')
        """
        return queries.raycast(self._index, self._owners, origin, direction, layers, max_distance)

    @cached_property
    def _index(self) -> Index:
        return Index(_solids(self.objects))

    @cached_property
    def _owners(self) -> dict[Solid, SceneObject]:
        """The object behind each active collider."""
        return {item._solid: item for item in self.objects if item._live and item._solid}

    @cached_property
    def _leaks(self) -> tuple[str, ...]:
        return tuple(
            Unread(f"object {item.path!r} has a solid collider but is not closed, so its inside is free", item.layer)
            for item in self.objects
            if _is_leaky(item)
        )

    def _settings_with(self, keys: Mapping[str, Any]) -> Settings:
        """The settings under a scan's keywords. Naming the mask ends a guess, and the node radius that came with it."""
        guessed = any(isinstance(note, Guess) and note.node_radius == self.settings.node_radius for note in self._notes)
        settings = self.settings.overridden(
            {"node_radius": None, **keys} if guessed and keys.get("unwalkable") else keys
        )
        if keys.get("unwalkable") and any(isinstance(note, Guess) for note in self._notes):
            # The guess set triggers aside, but on a mask that someone has named they block, as they do in Unity.
            held = set(map(values.folded, self.layers))
            aside = [name + TRIGGERS for name in settings.unwalkable if values.folded(name + TRIGGERS) in held]
            return settings.overridden({"unwalkable": [*settings.unwalkable, *aside], "floor": settings.floor})
        return settings

    def _settled_by(self, given: Collection[str]) -> "Scene":
        """The scene without the doubts that these `[grid]` keys answer."""
        notes = tuple(n for n in self._notes if not (isinstance(n, Unsure) and set(n.keys).intersection(given)))
        return self if len(notes) == len(self._notes) else self._but(_notes=notes)

    def _warnings_for(self, settings: Settings) -> tuple[str, ...]:
        notes = filter(settings.concerns, (*self._notes, *self._leaks))
        return tuple(note for note in notes if not (isinstance(note, IdleMask) and self._fills(settings.unwalkable)))

    def _fills(self, mask: Collection[str]) -> bool:
        """Whether an active collider lies on the mask. Unlike the index, this compiles nothing."""
        layers = set(map(values.folded, mask))
        return any(solid.layer in layers for solid in self._owners)

    def _place_of(self, name: str) -> Vector:
        """Where an object is: its origin, or the middle of its meshes when their place is baked into the vertices."""
        family = [self.objects[member] for member in self._tree.family(self._tree.find(name))]
        origin = family[0].world_position
        bounds = np.array([item._solid.bounds for item in family if item._solid and item.shape == "mesh"])
        if not len(bounds):
            return origin
        low, high = bounds[:, :3].min(axis=0), bounds[:, 3:].max(axis=0)
        if any(origin) and ((low <= origin) & (high >= origin))[::2].all():
            return origin
        x, y, z = ((low + high) / 2).tolist()
        return x, y, z

    def _parent_of(self, item: SceneObject) -> int:
        with located(f"object {item.name!r}: parent"):
            return ROOT if item.parent is None else self._tree.find(item.parent)

    def _rearranged(self, objects: list[SceneObject], parents: list[int], moved: Collection[int]) -> "Scene":
        fields = _arranged(objects, parents, moved)
        before, after = dict.fromkeys(_solids(self.objects)), dict.fromkeys(_solids(fields["objects"]))
        index = self._index.edited([s for s in before if s not in after], [s for s in after if s not in before])
        return self._with_objects(index, **fields)

    def _with_objects(self, index: Index | None, **fields: Any) -> "Scene":
        """A copy with other `objects`, less the caches that they make stale. Without an `index`, one is made afresh."""
        edited = self._but(_index=index, **fields)
        for cache in ("_owners", "_leaks") if index else ("_owners", "_leaks", "_index"):
            vars(edited).pop(cache, None)
        return edited

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        from scene.thumbnail import bundle_of

        return bundle_of(self)

    def __repr__(self) -> str:
        return f"<Scene of {len(self.objects)} objects on {self.layers}, player {self.player}, target {self.target}>"


def assemble(
    objects: Sequence[SceneObject], parents: Sequence[int] | None = None, *, notes: Iterable[str] = (), **fields: Any
) -> Scene:
    """Make a scene as a reader does: with warnings, and with parents by position (or ROOT) where names repeat.

    `fields` are Scene's keyword arguments.
    """
    return Scene(**fields)._but(**_arranged(list(objects), parents), _notes=tuple(dict.fromkeys(notes)))


def _arranged(
    objects: list[SceneObject], parents: Sequence[int] | None, moved: Collection[int] | None = None
) -> dict[str, Any]:
    """Give each object its path, and those that `moved` (all, when None) their place in the world."""
    _check_size(objects)
    tree = Hierarchy(objects, parents)
    for position in tree.family(ROOT)[1:]:
        item = objects[position]
        parent = None if tree.parents[position] == ROOT else objects[tree.parents[position]]
        if moved is None or position in moved:
            item = item._placed(parent)
        path, parent_path = tree.paths[position], parent.path if parent else None
        if (item.path, item.parent) != (path, parent_path):
            item = item._but(path=path, parent=parent_path)
        objects[position] = item
    return {"objects": tuple(objects), "_tree": tree}


def _check_size(objects: Iterable[SceneObject]) -> None:
    check_triangles(sum(len(item._geometry.faces) for item in objects if item._geometry))


def _is_leaky(item: SceneObject) -> bool:
    return item.collider == "solid" and item._live and item._solid is not None and item._solid.filling == HOLLOW


def _checked(item: object) -> SceneObject:
    if not isinstance(item, SceneObject):
        raise values.wrong("each object of a scene", "a SceneObject", item)
    return item


def _solids(objects: Iterable[SceneObject]) -> list[Solid]:
    return [item._solid for item in objects if item._live and item._solid]


def _read_fields(**fields: Any) -> dict[str, Any]:
    empty = {"settings": Settings(), "agents": (), "checks": ()}
    return {key: empty.get(key) for key in fields} | values.table(fields, _READERS)


def _settings(key: str, value: Any) -> Settings:
    with located("[grid]"):
        return read_settings(value)


_READERS: dict[str, values.Reader] = {
    "player": values.vector,
    "target": values.vector,
    "settings": _settings,
    "agents": lambda key, value: read_agents(value),
    "checks": lambda key, value: read_checks(value),
    "target_patrol": read_patrol,
}
