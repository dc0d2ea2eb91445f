"""Scene: an immutable tree of objects, with its edits and its physics queries."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from scene.arranging import arrange, place_generation, renew_paths, triangles_in
from scene.errors import emit, located
from scene.hierarchy import ROOT, Hierarchy
from scene.keys import following_keys, without_keys
from scene.link_ends import followed, object_at, with_ends
from scene.notes import as_note
from scene.objects import SceneObject, solids_of, with_keys
from scene.physics import probes
from scene.physics.index import Index
from scene.places import Places
from scene.queries import RayHit, raycast, read_points
from scene.scan_choice import Layers, is_leaky
from scene.sections import Agent, Check, Link, Patrol, link_label, read_agents, read_checks, read_links, read_patrol
from scene.settings import Settings, read_settings
from scene.shapes.solids import Solid
from scene.support import values
from scene.support.files import Stamp
from scene.support.frozen import Frozen, replaced
from scene.support.limits import check_triangles
from scene.support.values import Vector
from scene.support.words import point


class Scene(Frozen):
    """Objects on layers, a player, a target, and the `[grid]` keys. An edit returns a new scene.

    Positions are (x, y, z) in metres, with Y up and left-handed as in Unity. `agents`, `checks`, `links` and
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
    links: tuple[Link, ...]
    target_patrol: Patrol | None
    _inner: "SceneInner"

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
        links: Iterable[Any] = (),
    ) -> None:
        rest = {"agents": agents, "checks": checks, "target_patrol": target_patrol, "links": links}
        fields = _read_fields(player=player, target=target, settings=settings, **rest)
        inner = SceneInner(fields, [_checked(item) for item in objects])
        self._set(_inner=inner, objects=inner.objects, **fields)

    @property
    def warnings(self) -> tuple[str, ...]:
        """What could not be read or had to be guessed, in words."""
        return self._inner.warnings_for(self.settings)

    @property
    def layers(self) -> tuple[str, ...]:
        """The layers that hold an active collider."""
        return self._inner.layers

    @property
    def navigations(self) -> tuple[str, ...]:
        """The names of what a Unity scene navigates by. `load_scene(navigation=)` chooses one."""
        return tuple(navigation.name for navigation in self._inner.navigations)

    def __getitem__(self, name: str) -> SceneObject:
        return self.objects[self._inner.tree.find(name)]

    def __contains__(self, name: object) -> bool:
        return name in self._inner.tree.at_path or name in self._inner.tree.named

    def add(self, item: SceneObject) -> "Scene":
        """Return the scene with one more object, under its `parent` if it names one."""
        tree = self._inner.tree
        parent = tree.parent_of(_checked(item))
        if grown := tree.grown(item.name, parent):
            return self._inner.appended(item, grown)
        objects = [*self.objects, item]
        return self._inner.rearranged(objects, Hierarchy(objects, [*tree.parents, parent]), moved=len(self.objects))

    def remove(self, name: str) -> "Scene":
        """Return the scene without an object and its children.

        A link that names one of them keeps that end where it is now, as a position, with a warning. A door that
        one of them opened stays shut, with a warning too.
        """
        tree = self._inner.tree
        gone = set(tree.family(tree.find(name)))
        kept = [position for position in range(len(self.objects)) if position not in gone]
        renumbered = {old: new for new, old in enumerate(kept)} | {ROOT: ROOT}
        parents = [renumbered[tree.parents[position]] for position in kept]
        level, warnings = self._inner.detached_from(gone)
        objects, keyless = without_keys([self.objects[position] for position in kept], tree, gone)
        emit([*warnings, *keyless])
        return level._inner.rearranged(objects, Hierarchy(objects, parents), gone=gone, renumbered=renumbered)

    def update(self, name: str, /, **keys: Any) -> "Scene":
        """Return the scene with some keys of an object changed; None resets a key. Children follow their parent."""
        tree = self._inner.tree
        position = tree.find(name)
        objects = list(self.objects)
        old = objects[position]
        new = objects[position] = replaced(with_keys(old, keys), path=old.path)
        family = tree.family(position)
        if (new.name, new.parent) != (old.name, old.parent):
            parents = list(tree.parents)
            parents[position] = tree.parent_of(new)
            renamed = tree.renamed(position, new.name) if new.parent == old.parent else None
            return self._inner.rearranged(objects, renamed or Hierarchy(objects, parents), gone=family, moved=position)
        if new._inner.geometry is not old._inner.geometry:
            check_triangles(triangles_in(objects))
        return self._inner.placed_again(objects, family)

    def replace(self, **fields: Any) -> "Scene":
        """Return the scene with other sections, which are named as the keywords of `Scene` are."""
        # Asking for the index makes it, so that both scenes share one.
        return self._inner.but(index=self._inner.index, fields=self._inner.fields | _read_fields(**fields))

    def check_sphere(self, center: ArrayLike, radius: float, layers: Layers = None) -> Any:
        """Unity's `Physics.CheckSphere`: whether a sphere overlaps an active object on `layers` (None for any).

        Returns a bool for one centre, and a bool array for (n, 3) centres. Touching counts.
        """
        centers, single = read_points("center", center)
        touched = probes.touching(
            self._inner.index, self._inner.mask_of(layers), centers, values.not_negative("radius", radius)
        )
        return bool(touched[0]) if single else touched

    def overlap_sphere(self, center: ArrayLike, radius: float, layers: Layers = None) -> Any:
        """Unity's `Physics.OverlapSphere`: a list of the objects overlapped, by path, or one list for each centre."""
        centers, single = read_points("center", center)
        contacts = probes.contacts(
            self._inner.index, self._inner.mask_of(layers), centers, values.not_negative("radius", radius)
        )
        found: list[list[SceneObject]] = [[] for _ in centers]
        for row, solid, _ in contacts:
            found[row].append(self._inner.owners[solid])
        found = [sorted(objects, key=lambda item: item.path) for objects in found]
        return found[0] if single else found

    def raycast(
        self, origin: ArrayLike, direction: ArrayLike, layers: Layers = None, *, max_distance: float = math.inf
    ) -> RayHit:
        """Unity's `Physics.Raycast`, for one ray or for (n, 3) origins or directions.

        A ray does not hit a solid shape that it starts inside. Triangles are hit from either side.

        >>> hit = Scene([SceneObject("Floor", shape="plane")]).raycast([1, 3, 2], [0, -1, 0])
        >>> hit.distance, hit.point, hit.object.name
        (3.0, (1.0, 0.0, 2.0), 'Floor')
        """
        return raycast(
            self._inner.index, self._inner.owners, origin, direction, self._inner.mask_of(layers), max_distance
        )

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        from scene.thumbnail import captioned, top_view

        return captioned(top_view(self), repr(self)[1:-1])

    def __repr__(self) -> str:
        return f"<Scene of {len(self.objects)} objects on {self.layers}, player {self.player}, target {self.target}>"


class SceneInner(Places):
    """A scene's state, and what the rest of the product may do with it. Each edit returns a new Scene.

    It does not refer back to its Scene, so the scenes of a drag are freed at once, and not by the cycle collector.
    """

    triggers: frozenset[int]  # The positions of the trigger volumes of the file that it was loaded from.
    own_layers: dict[int, str]  # By position, the layers that a guess took bodies and backdrops off.
    source: Path | None  # The file that it was loaded from.
    stamp: Stamp  # That file's, from just before it was read.
    files: tuple[Path, ...]  # Every file that the load read, or looked for in vain.
    is_twin: bool  # See `bake_input`.
    last_twin: Any = None  # A cache.
    last_graph_twin: Any = None  # And that of `graph_input`.

    def __init__(self, fields: dict[str, Any], objects: list[SceneObject]) -> None:
        self._set(fields=fields, notes=(), triggers=frozenset(), source=None, files=(), **arrange(objects, None))
        self._set(navigations=(), navigation=None, navigation_is_asked=False, by_colliders=None, is_twin=False)
        self._set(own_layers={}, stamp=None)

    @cached_property
    def index(self) -> Index:
        return Index(solids_of(self.objects))

    @cached_property
    def triangles(self) -> int:
        return triangles_in(self.objects)

    def detached_from(self, gone: Collection[int]) -> tuple[Scene, list[str]]:
        """The scene with a position for each end of a link that names one of these objects, and a warning for each."""
        warnings = []

        def detach(label: str, end: Vector | str) -> Vector | str:
            if object_at(self.tree, end) not in gone:
                return end
            place = self.position_of(end)
            warnings.append(f"{label} named {end!r}, which was removed; the link stays, and that end is {point(place)}")
            return place

        links = tuple(
            with_ends(link, partial(detach, link_label(link.name, number)))
            for number, link in enumerate(self.fields["links"], 1)
        )
        return self.but(index=self.index, fields=self.fields | {"links": links}), warnings

    def but(self, **changes: Any) -> Scene:
        """The scene with some of this state changed. Caches are kept, so `objects` go through `with_objects`."""
        inner = replaced(self, **changes)
        return replaced(object.__new__(Scene), _inner=inner, objects=inner.objects, **inner.fields)

    def with_notes(self, notes: Iterable[str]) -> Scene:
        """The scene with these warnings in place of its own, each once."""
        return self.but(notes=tuple(dict.fromkeys(map(as_note, notes))))

    def settled_by(self, given: Collection[str]) -> Scene | None:
        """The scene without the doubts that these `[grid]` keys answer, or None if they answer none."""
        kept = [note for note in self.notes if set(note.keys).isdisjoint(given)]
        return self.with_notes(kept) if len(kept) < len(self.notes) else None

    def relocated(self, source: Path, reword: Callable[[str], str]) -> Scene:
        """A scene that was loaded from temporary copies, as if from `source`. `reword` mends the paths in warnings."""
        return self.but(source=source, files=(), notes=tuple(note.reworded(reword(note)) for note in self.notes))

    def without(self, solids: Collection[Solid]) -> Scene:
        """The scene with the owners of some colliders inactive. Their children stay as they are."""
        paths = {self.owners[solid].path for solid in solids}
        gone = solids_of(item for item in self.objects if item.path in paths)
        objects = [
            replaced(item, active=False, _inner=item._inner._replace(live=False)) if item.path in paths else item
            for item in self.objects
        ]
        return self.with_objects(objects, index=self.index.edited(gone, ()))

    def placed_again(self, objects: list[SceneObject], family: list[int]) -> Scene:
        """The scene with `objects` in the same tree, of which only a `family`, parents first, has changed."""
        for generation in self.tree.generations(family[0]):
            place_generation(objects, self.tree, generation)
        before = solids_of(self.objects[member] for member in family)
        after = solids_of(objects[member] for member in family)
        caches: dict[str, Any] = {"index": self.index.edited(before, after)}
        # Keeping these spares each frame of a drag a look at every object.
        if not self.leaks and not any(is_leaky(objects[member]) for member in family):
            caches["leaks"] = ()
        if all(_layer_held(objects[member]) == _layer_held(self.objects[member]) for member in family):
            caches["layers"] = self.layers
        return self.with_objects(objects, **caches)

    def appended(self, item: SceneObject, tree: Hierarchy) -> Scene:
        """The scene with one more object, in a `tree` where no other object's path or name has changed its meaning."""
        triangles = self.triangles + triangles_in([item])
        check_triangles(triangles)
        objects = [*self.objects, item]
        place_generation(objects, tree, [len(self.objects)])
        index = self.index.edited((), solids_of(objects[-1:]))
        return self.with_objects(objects, tree=tree, index=index, triangles=triangles)

    def rearranged(
        self,
        objects: list[SceneObject],
        tree: Hierarchy,
        *,
        gone: Collection[int] = (),
        moved: int | None = None,
        renumbered: dict[int, int] | None = None,
    ) -> Scene:
        """The scene with `objects` in a new tree. Those that were at the positions `gone` have left their places,
        and the one that has `moved` is placed, with all that is under it.

        Links and doors follow the objects that they name, whose new positions are `renumbered` if any has changed.
        """
        generations = [] if moved is None else tree.generations(moved)
        left, placed = [self.objects[position] for position in gone], list(chain.from_iterable(generations))
        triangles = self.triangles - triangles_in(left) + triangles_in(objects[position] for position in placed)
        check_triangles(triangles)
        for generation in generations:
            place_generation(objects, tree, generation)
        renew_paths(objects, tree)
        changes: dict[str, Any] = {
            "index": self.index.edited(solids_of(left), solids_of(objects[position] for position in sorted(placed))),
            "fields": self.fields | {"links": followed(self.fields["links"], self.tree, tree, renumbered)},
        }
        if renumbered:
            changes["triggers"] = frozenset(renumbered[old] for old in self.triggers if old in renumbered)
            changes["own_layers"] = {renumbered[old]: own for old, own in self.own_layers.items() if old in renumbered}
        doors_followed = following_keys(objects, self.tree, tree, renumbered)
        return self.with_objects(doors_followed, tree=tree, triangles=triangles, **changes)

    def with_objects(self, objects: Iterable[SceneObject], **changes: Any) -> Scene:
        """The scene with other objects, already placed. Caches that are not among the `changes` are dropped."""
        level = self.but(objects=tuple(objects), **changes)
        for cache in {"index", "owners", "layers", "leaks", "triangles", "extras"} - changes.keys():
            vars(level._inner).pop(cache, None)
        return level


def assemble(
    objects: Sequence[SceneObject], parents: Sequence[int] | None = None, *, notes: Iterable[str] = (), **fields: Any
) -> Scene:
    """Make a scene as a reader does: with warnings, and with parents by position (or ROOT) where names repeat.

    `fields` are Scene's keyword arguments.
    """
    return Scene(**fields)._inner.with_notes(notes)._inner.with_objects(**arrange(list(objects), parents))


def _layer_held(item: SceneObject) -> str | None:
    return item.layer if item._inner.live and item._inner.solid else None


def _checked(item: object) -> SceneObject:
    if not isinstance(item, SceneObject):
        raise values.wrong("each object of a scene", "a SceneObject", item)
    return item


def _read_fields(**fields: Any) -> dict[str, Any]:
    empty = {"settings": Settings(), "agents": (), "checks": (), "links": ()}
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
    "links": read_links,
    "target_patrol": read_patrol,
}
