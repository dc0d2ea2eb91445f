"""BakePart: what an object gives to a NavMesh bake, where that is not simply its collider."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

from scene.errors import located
from scene.support import values

WALKABLE, NOT_WALKABLE, JUMP_AREA = "Walkable", "Not Walkable", "Jump"  # Unity's first three areas.
SOURCE, VOLUME, CARVER, MOVER = ROLES = ("source", "volume", "carver", "mover")
EVERY_BAKE = ""


class BakePart(NamedTuple):
    """A source's triangles are baked, a volume gives its area to what is inside it, and a carver cuts a hole later.

    A mover gives nothing. It marks a collider that is no wall for agents: a trigger, or the body of a thing that moves.
    """

    role: str
    shape: Mapping[str, Any]  # An object's keys for a shape, in its own space. Empty for the object's collider.
    areas: Mapping[str, str]  # Its area's name, by the name of each bake that uses it, or by EVERY_BAKE.
    generates_links: bool = True  # Whether drops and jumps may start on a source.

    def area_in(self, bake: str) -> str | None:
        """None if that bake does not use it."""
        return self.areas.get(bake, self.areas.get(EVERY_BAKE))


def read_parts(key: str, value: Any, read_shape: Callable[[Any], Mapping[str, Any]]) -> tuple[BakePart, ...]:
    """An object's `navmesh` key: one table or a list of them, each with a BakePart's keys and a shape's."""
    items = [value] if isinstance(value, Mapping) else values.sequence(key, value)
    with located(key):
        return tuple(item if isinstance(item, BakePart) else _read_part(item, read_shape) for item in items)


def _read_part(item: Any, read_shape: Callable[[Any], Mapping[str, Any]]) -> BakePart:
    if not isinstance(item, Mapping):
        raise values.wrong("each part", "a table of keys", item)
    own = values.table({key: value for key, value in item.items() if values.folded(str(key)) in _READERS}, _READERS)
    shape = {key: value for key, value in item.items() if values.folded(str(key)) not in _READERS}
    areas = {EVERY_BAKE: own.get("area", WALKABLE)}
    return BakePart(
        own.get("role", SOURCE), read_shape(shape) if shape else {}, areas, own.get("generates_links", True)
    )


_READERS: dict[str, values.Reader] = {
    "role": partial(values.keyword, choices=ROLES),
    "area": values.layer_name,
    "generates_links": values.flag,
}
