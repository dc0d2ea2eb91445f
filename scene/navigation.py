"""Navigation: one of the things that a Unity scene navigates by, such as a grid script or a NavMesh bake."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from scene.errors import located
from scene.grid_graph import GridGraph
from scene.notes import Note
from scene.sections import Agent, Link
from scene.settings import Settings
from scene.support import values
from scene.support.values import Vector

COLLIDERS = "colliders"  # Stands for none of them.


class Unread(NamedTuple):
    """An object that a bake may be made from, but whose shape could not be read."""

    path: str
    position: Vector | None  # None if that is unknown too.


@dataclass(frozen=True)
class Bake:
    """How Unity would bake a NavMesh now, beyond what the `[grid]` keys say."""

    origin: Vector = (0.0, 0.0, 0.0)  # Voxels and tiles are counted from here, and the asset is placed here.
    rotation: tuple[float, ...] = (0.0, 0.0, 0.0, 1.0)
    tile_size: int = 256  # Voxels.
    min_region_area: float = 2.0  # Square metres.
    # The box that sources are collected within, relative to the origin and its rotation. No size means everywhere.
    center: Vector = (0.0, 0.0, 0.0)
    size: Vector | None = None
    asset: Path | None = None  # What Unity saved when it last baked.
    areas: tuple[str, ...] = ()  # The names of the asset's areas, by number.
    unread: tuple[Unread, ...] = ()
    agent_is_unknown: bool = False  # Whether its size could not be read, so that the keys are only defaults.
    layers: tuple[str, ...] | None = None  # If set, the sources are the colliders on these, and no object's parts.


@dataclass(frozen=True)
class Navigation:
    """A scene takes these settings, walkers and links when it is loaded by this name."""

    name: str
    settings: Settings
    bake: Bake | None = None
    player: Vector | None = None
    target: Vector | None = None
    agents: tuple[Agent, ...] = ()
    links: tuple[Link, ...] = ()  # Their ends are positions.
    notes: tuple[Note, ...] = ()  # Warnings that matter only while it is used.
    graph: GridGraph | None = None


def read_bake_keys(key: str, value: Any) -> dict[str, Any]:
    """A scene file's `[navmesh]` table: a name, and the fields of a Bake."""
    with located(f"[{key}]"):
        return values.table(value, _READERS)


def _tile_size(key: str, value: Any) -> int:
    if values.positive(key, value) % 1:
        raise values.wrong(key, "a whole number of voxels", value)
    return int(value)


def _unread(key: str, value: Any) -> tuple[Unread, ...]:
    rows = [values.table(row, {"path": values.text, "position": values.vector}) for row in values.sequence(key, value)]
    return tuple(Unread(row.get("path", "an object"), row.get("position")) for row in rows)


_READERS: dict[str, values.Reader] = {
    "name": values.text,
    "origin": values.vector,
    "rotation": values.rotation,
    "tile_size": _tile_size,
    "min_region_area": values.not_negative,
    "center": values.vector,
    "size": lambda key, value: values.numbers(key, value, "xyz", each=values.not_negative),
    "asset": values.text,
    "areas": lambda key, value: tuple(values.text(key, name) for name in values.sequence(key, value)),
    "unread": _unread,
    "agent_is_unknown": values.flag,
    "layers": values.layer_names,
}
