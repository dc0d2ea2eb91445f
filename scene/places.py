"""Places: the part of a scene's state that says where a named object, or the end of a link, is."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from scene.errors import SceneError
from scene.hierarchy import Hierarchy
from scene.link_ends import object_at
from scene.navigation import Navigation
from scene.objects import solids_of
from scene.scan_choice import ScanChoice
from scene.sections import Link, link_label
from scene.shapes.solids import Solid
from scene.support import values
from scene.support.values import Vector


class Places(ScanChoice):
    tree: Hierarchy

    @cached_property
    def extras(self) -> dict[str, list[int]]:
        """The positions of the objects that a twin has beyond its tree, by the path that they share."""
        found = defaultdict(list)
        for position in range(len(self.tree.paths), len(self.objects)):
            found[self.objects[position].path].append(position)
        return found

    def place_of(self, name: str) -> Vector:
        """Where an object is: its origin, or the middle of its meshes if they were modelled away from that."""
        family = [self.objects[member] for member in self.tree.family(self.tree.find(name))]
        origin = family[0].world_position
        bounds = np.array([item._inner.solid.bounds for item in family if item._inner.solid and item.shape == "mesh"])
        if not len(bounds):
            return origin
        low, high = bounds[:, :3].min(axis=0), bounds[:, 3:].max(axis=0)
        if any(origin) and ((low <= origin) & (high >= origin))[::2].all():
            return origin
        x, y, z = ((low + high) / 2).tolist()
        return x, y, z

    def solids_under(self, name: str) -> list[Solid]:
        """The active colliders of an object and of all that is under it."""
        family = [self.objects[member] for member in self.tree.family(self.tree.find(name))]
        paths = [item.path for item in family]
        return solids_of(
            [*family, *(self.objects[position] for path in paths for position in self.extras.get(path, ()))]
        )

    def position_of(self, end: Vector | str) -> Vector:
        """Where an end is. "player" and "target" mean the scene's own, unless an object has that very name."""
        if not isinstance(end, str):
            return end
        is_role = values.folded(end) in ("player", "target") and end not in self.tree.named
        own: Vector | None = self.fields[values.folded(end)] if is_role else None
        return own or self.place_of(end)

    def ends_of(self, link: Link, number: int) -> tuple[Vector, Vector]:
        """Where a link starts and ends. A name that means no object, or several, is an error that names the link."""
        try:
            return self.position_of(link.start), self.position_of(link.goal)
        except SceneError as error:
            raise SceneError(f"{link_label(link.name, number)}: {error}") from None

    def check_links(self) -> None:
        """Refuse a link whose object is missing. Edits do not, as the object may be added next."""
        for number, link in enumerate(self.fields["links"], 1):
            self.ends_of(link, number)

    def active_links(self, navigation: Navigation | None = None) -> Iterator[tuple[int, Link, tuple[Vector, Vector]]]:
        """Each of those that names no inactive object, with its number from 1 and its ends."""
        for number, link in enumerate(self.links_of(navigation), 1):
            ends = self.ends_of(link, number)
            named = (object_at(self.tree, end) for end in (link.start, link.goal))
            if all(position is None or self.objects[position]._inner.live for position in named):
                yield number, link, ends
