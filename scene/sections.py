"""Patrols, agents, checks and links: plain records that a scene carries and `pathing` interprets."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any, TypeVar

from scene.errors import SceneError, located
from scene.support import values
from scene.support.values import Vector

Record = TypeVar("Record")


@dataclass(frozen=True)
class Patrol:
    """There and back along `points` for ever, at `speed` metres a second, resting `wait` seconds at each end."""

    points: tuple[Vector, ...]
    speed: float = 1.0
    wait: float = 0.0


def patrol_length(patrol: Patrol) -> float:
    """Metres from one end to the other."""
    return sum(math.dist(*leg) for leg in pairwise(patrol.points))


def one_way_time(patrol: Patrol) -> float:
    """Seconds from leaving one end to leaving the other."""
    return patrol_length(patrol) / patrol.speed + patrol.wait


@dataclass(frozen=True)
class Agent:
    """A walker. Its `target` is a position, "player" or an object's name; None means the scene's target."""

    name: str
    position: Vector
    target: Vector | str | None = None
    speed: float = 3.5
    radius: float | None = None  # Metres, by which it keeps apart from others; None means the grid's.


@dataclass(frozen=True)
class Check:
    """A rule about the route between two places. In a file, `start` and `goal` are written `from` and `to`."""

    name: str
    start: Vector | str = "player"
    goal: Vector | str = "target"
    reachable: bool = True
    min_length: float | None = None
    max_length: float | None = None
    agent_radius: float | None = None
    kind: str = "route"


@dataclass(frozen=True)
class Link:
    """A ladder, lift or teleport. In a file, `start` and `goal` are written `from` and `to`."""

    start: Vector | str
    goal: Vector | str
    name: str | None = None
    both_ways: bool = False
    cost: float | None = None  # Metres; its length when None.
    seconds: float | None = None  # In a simulation.
    width: float | None = None  # Metres. Its ends are then lines, across its direction.


def link_label(name: object, number: int) -> str:
    """What messages call a link: its name, or else its number from 1."""
    return f"link {name!r}" if name and isinstance(name, str) else f"link {number}"


def keys_of(record: Patrol | Agent | Check | Link) -> dict[str, Any]:
    """The keys that a file holds for a record."""
    spelled = {"start": "from", "goal": "to"}
    keys = {spelled.get(key, key): value for key, value in vars(record).items() if value is not None}
    if isinstance(record, Check):
        kept = ("name", *_CHECK_KEYS[record.kind], *["kind"] * (record.kind != "route"))
        return {key: value for key, value in keys.items() if key in kept}
    return keys


def read_patrol(key: str, value: Any) -> Patrol:
    if isinstance(value, Patrol):
        return value
    with located(key):
        keys = values.table(value, {"points": _points, "speed": values.positive, "wait": values.not_negative})
        values.require(keys, "points")
        return Patrol(**keys)


def read_agents(items: Iterable[Any]) -> tuple[Agent, ...]:
    def read(item: Any, name: str) -> Agent:
        readers = {"name": values.text, "position": values.vector, "target": values.place}
        keys = values.table(item, readers | {"speed": values.positive, "radius": values.positive})
        values.require(keys, "position")
        return Agent(keys.pop("name", name), **keys)

    return _read_each(items, Agent, read)


def read_checks(items: Iterable[Any]) -> tuple[Check, ...]:
    def read(item: Any, name: str) -> Check:
        keys = values.table(item, _CHECK_READERS)
        kind = keys.get("kind", "route")
        if idle := [key for key in keys if key not in ("name", "kind", *_CHECK_KEYS[kind])]:
            raise SceneError(f"a check of the kind {kind!r} takes no {idle[0]!r}")
        check = Check(keys.pop("name", name), keys.pop("from", "player"), keys.pop("to", "target"), **keys)
        if not check.reachable and keys.keys() & {"min_length", "max_length"}:
            raise SceneError("a place that must not be reachable has no route to measure; drop the lengths")
        if check.max_length is not None and (check.min_length or 0) > check.max_length:
            raise SceneError(f"min_length ({check.min_length:g}) is above max_length ({check.max_length:g})")
        return check

    return _read_each(items, Check, read)


def read_links(key: str, items: Any) -> tuple[Link, ...]:
    if isinstance(items, str | Mapping) or not isinstance(items, Iterable):
        raise values.wrong(key, "a list of tables", items)
    return tuple(read_link(item, number) for number, item in enumerate(items, 1))


def read_link(item: Any, number: int) -> Link:
    # A record is checked again, since `dataclasses.replace` may have given it any cost.
    item = keys_of(item) if isinstance(item, Link) else item
    names = [item[key] for key in item if values.folded(str(key)) == "name"] if isinstance(item, Mapping) else []
    with located(link_label(names[0] if names else None, number)):
        keys = values.table(item, _LINK_READERS)
        values.require(keys, "from", "to")
        return Link(keys.pop("from"), keys.pop("to"), **keys)


def _read_each(items: Iterable[Any], kind: type[Record], read: Callable[[Any, str], Record]) -> tuple[Record, ...]:
    records = []
    for count, item in enumerate(items, 1):
        name = f"{kind.__name__} {count}"
        with located(name.lower()):
            records.append(item if isinstance(item, kind) else read(item, name))
    return tuple(records)


def _points(key: str, value: Any) -> tuple[Vector, ...]:
    points = tuple(values.vector(f"each of {key}", point) for point in values.sequence(key, value))
    if len(points) < 2:
        raise values.wrong(key, "two positions or more", value)
    return points


# The keys that each kind of check takes, beside its name.
_CHECK_KEYS = {
    "route": ("from", "to", "reachable", "min_length", "max_length", "agent_radius"),
    "usual": (),
    "no_traps": ("from", "to", "agent_radius"),
    "no_falls": ("from", "agent_radius"),
    "fresh_bake": (),
}
_CHECK_READERS: dict[str, values.Reader] = {
    "name": values.text,
    "from": values.place,
    "to": values.place,
    "kind": partial(values.keyword, choices=tuple(_CHECK_KEYS)),
    "reachable": values.flag,
    "min_length": values.not_negative,
    "max_length": values.not_negative,
    "agent_radius": values.positive,
}
_LINK_READERS: dict[str, values.Reader] = {
    "name": values.text,
    "from": values.place,
    "to": values.place,
    "both_ways": values.flag,
    "cost": values.positive,
    "seconds": values.not_negative,
    "width": values.not_negative,
}
