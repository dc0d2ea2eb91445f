"""The `[grid]` keys, as a record that `pathing` interprets."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from types import MappingProxyType
from typing import Any

from scene.errors import SceneError
from scene.notes import as_note
from scene.support import values
from scene.support.values import Vector, folded

METHODS = ("colliders", "graph", "navmesh")
COLLIDER_KEYS = ("unwalkable", "ground", "floor")  # Given without a method, they mean colliders.
_HUMANOID = {"agent_radius": 0.5, "agent_height": 2.0}  # Unity's first agent type.
_RADIUS_IN_NODE_RADII = 6  # Unity's voxels are a third of the agent's radius wide.


@dataclass(frozen=True, eq=False, repr=False)
class Settings(Mapping[str, Any]):
    """How to scan a scene. Read a key as an attribute, or as from a dict of those that are set.

    Lengths are in metres and angles in degrees. `docs/scenes.md` explains each key.
    """

    center: Vector | None = None
    size: tuple[float, float] | None = None
    node_radius: float = 0.5
    unwalkable: tuple[str, ...] = ("UnWalk",)
    ground: tuple[str, ...] | None = None
    ground_below: float | None = None
    floor: float | str | None = None
    stacked: bool | None = None
    max_slope: float | None = None
    max_step: float | None = None
    max_drop: float | None = None
    max_jump: float | None = None
    agent_radius: float | None = None
    agent_height: float | None = None
    wall_cost: float | None = None
    wall_distance: float | None = None
    costs: Mapping[str, float] | None = None
    method: str | None = None

    def overridden(self, keys: Mapping[str, Any]) -> "Settings":
        """Return these settings with some keys checked and changed. A key set to None goes back to its default."""
        changes = values.table(keys, _READERS)
        kept = {key: value for key, value in self.items() if key not in keys}
        # `floor` is a fallback for a level with no layers, so naming the layers turns it off.
        if changes.keys() & {"unwalkable", "ground"}:
            kept.pop("floor", None)
            if self.floor is not None and not (kept | changes).keys() & {"ground", "floor"}:
                kept.pop("stacked", None)  # With the floor gone, there is nothing to stack.
        result = Settings(**(kept | changes))
        if result.method == "navmesh":
            return _for_a_bake(result, self, keys)
        if result.method == "graph":
            return result  # Its agent_height lies between the centres of the capsule's ends.
        if result.agent_height is not None and result.agent_height < 2 * result.body_radius:
            raise SceneError(
                f"agent_height ({result.agent_height:g}) is measured tip to tip, so it must be at least twice "
                f"the radius ({result.body_radius:g}); set a smaller agent_radius"
            )
        return result

    @property
    def body_radius(self) -> float:
        """The radius that is tested."""
        return self.node_radius if self.agent_radius is None else self.agent_radius

    def concerns(self, note: str) -> bool:
        """Whether a reader's warning matters to a grid with these settings."""
        return as_note(note).applies(self)

    def __getitem__(self, key: str) -> Any:
        if self.__dict__.get(key) is None:
            raise KeyError(key)
        return self.__dict__[key]

    def __iter__(self) -> Iterator[str]:
        return (key for key, value in self.__dict__.items() if value is not None)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return f"Settings({', '.join(f'{key}={value!r}' for key, value in self.plain().items())})"

    def __reduce__(self) -> tuple[Any, ...]:
        return read_settings, (self.plain(),)

    def plain(self) -> dict[str, Any]:
        """The keys that are set, in types that can be written to a file."""
        return {key: dict(value) if key == "costs" else value for key, value in self.items()}


def _for_a_bake(new: Settings, old: Settings, keys: Mapping[str, Any]) -> Settings:
    """Fill in the agent. Voxels follow its radius, unless they have been given a size of their own."""
    settings = Settings(**(_HUMANOID | dict(new)))  # type: ignore[arg-type]
    given = {folded(key): value for key, value in keys.items()}
    followed = old.method != "navmesh" or old.node_radius == old.body_radius / _RADIUS_IN_NODE_RADII
    if given["node_radius"] is None if "node_radius" in given else followed:
        return replace(settings, node_radius=settings.body_radius / _RADIUS_IN_NODE_RADII)
    return settings


def is_other_method(method: object) -> bool:
    """Whether the value of a `method` key asks for something other than colliders."""
    return isinstance(method, str) and folded(method) != "colliders"


def read_settings(keys: Mapping[str, Any] | None) -> Settings:
    """Check `[grid]` keys and return them as a record."""
    return keys if isinstance(keys, Settings) else Settings().overridden({} if keys is None else keys)


def _size(key: str, value: Any) -> tuple[float, ...]:
    return values.numbers(key, value, "xz", "xy", each=values.positive)


def _slope(key: str, value: Any) -> float:
    if not 0 <= values.number(key, value) <= 90:
        raise values.wrong(key, "between 0 and 90 degrees", value)
    return float(value)


def _floor(key: str, value: Any) -> float | str:
    return (partial(values.keyword, choices=["auto"]) if isinstance(value, str) else values.number)(key, value)


def _costs(key: str, value: Any) -> Mapping[str, float]:
    if not isinstance(value, Mapping):
        raise values.wrong(key, "a table of layers and their cost factors", value)
    costs = {values.layer_name(key, name): values.cost_factor(f"the cost of {name!r}", f) for name, f in value.items()}
    if len(set(map(folded, costs))) < len(value):
        raise SceneError(f"{key} names a layer twice; letter case does not tell layers apart")
    return MappingProxyType(costs)


_READERS: dict[str, values.Reader] = {
    "center": values.vector,
    "size": _size,
    "node_radius": values.positive,
    "unwalkable": values.layer_names,
    "ground": values.layer_names,
    "ground_below": values.number,
    "floor": _floor,
    "stacked": values.flag,
    "max_slope": _slope,
    "max_step": values.not_negative,
    "max_drop": values.not_negative,
    "max_jump": values.not_negative,
    "agent_radius": values.positive,
    "agent_height": values.positive,
    "wall_cost": values.positive,
    "wall_distance": values.positive,
    "costs": _costs,
    "method": partial(values.keyword, choices=METHODS),
}
