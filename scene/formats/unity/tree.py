"""A scene's GameObjects as a tree, each with its components."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from scene.errors import SceneError
from scene.formats.unity.records import (
    GAME_OBJECT,
    RECT_TRANSFORM,
    TRANSFORMS,
    Fields,
    Record,
    flag,
    ref,
    vector,
    whole,
)
from scene.shapes.transforms import Pose, pose_of
from scene.support.limits import MAX_DEPTH
from scene.support.values import Vector
from scene.support.words import chained


@dataclass(eq=False)
class GameObject:
    name: str
    parent: "GameObject | None"
    components: list[Record]
    active: bool
    live: bool  # Active, as are all its ancestors.
    depth: int
    unplaced: str  # Why its place in the world is unknown, if it is.
    fields: Fields  # Its own record's.
    is_ui: bool  # Whether it has a RectTransform.
    layer: int = 0
    transform: dict[str, Any] = field(default_factory=dict)  # As a SceneObject's keys.

    @property
    def path(self) -> str:
        return f"{self.parent.path}/{self.name}" if self.parent else self.name

    @cached_property
    def pose(self) -> Pose:
        return pose_of(**self.transform, parent=self.parent.pose if self.parent else None)

    @property
    def world_position(self) -> Vector:
        x, y, z = self.pose.origin.tolist()
        return x, y, z


def game_objects(records: dict[int, Record]) -> tuple[list[GameObject], dict[int, GameObject]]:
    """Return the GameObjects, parents first, and each by its own id and by that of its Transform."""
    components: dict[int, list[Record]] = defaultdict(list)
    owners: dict[int, int] = {}  # Each Transform's GameObject.
    transforms: dict[int, Record] = {}
    for key, record in records.items():
        owner = ref(record.fields, "m_GameObject").id
        if record.kind in TRANSFORMS and owner in records and records[owner].kind == GAME_OBJECT:
            owners[key], transforms[owner] = owner, record
        else:
            components[owner].append(record)
    fathers: dict[int, int | None] = {}
    children: dict[int | None, list[int]] = defaultdict(list)
    for key, record in records.items():
        if record.kind == GAME_OBJECT:
            fathers[key] = owners.get(ref(transforms[key].fields, "m_Father").id) if key in transforms else None
            children[fathers[key]].append(key)

    made: dict[int, GameObject] = {}
    reached = list(children[None])
    for key in reached:
        reached += children.get(key, ())
        father = fathers[key]
        if "removed" not in records[key].fields and (father is None or father in made):
            parent = None if father is None else made[father]
            made[key] = _game_object(records[key].fields, transforms.get(key), parent, components[key])
    if len(reached) < len(fathers):
        raise _cycle_error(records, fathers, min(fathers.keys() - reached))
    return list(made.values()), made | {key: made[owner] for key, owner in owners.items() if owner in made}


def _game_object(fields: Fields, placing: Record | None, parent: GameObject | None, parts: list[Record]) -> GameObject:
    transform = placing.fields if placing else None
    name = fields.get("m_Name", "")
    active = flag(fields, "m_IsActive", True)
    item = GameObject(
        name.encode(errors="replace").decode() if isinstance(name, str) else str(name),
        parent,
        parts,
        active,
        live=active and (parent is None or parent.live),
        depth=parent.depth + 1 if parent else 1,
        unplaced=str(fields.get("unplaced", parent.unplaced if parent else "")),
        fields=fields,
        is_ui=placing is not None and placing.kind == RECT_TRANSFORM,
    )
    if item.depth > MAX_DEPTH:
        raise SceneError(f"parents nest more than {MAX_DEPTH} deep: {item.path[:60]} … {item.path[-60:]}")
    try:
        item.layer = whole(fields, "m_Layer") & 31
        if transform is None or (parent is None and ref(transform, "m_Father").id):
            raise SceneError("its Transform or its parent is missing from the file; restore the file")
        rotation = vector(transform, "m_LocalRotation", (0, 0, 0, 1))
        item.transform = {
            "position": vector(transform, "m_LocalPosition"),
            "rotation": rotation if any(rotation[:3]) else (0.0, 0.0, 0.0),
            "scale": vector(transform, "m_LocalScale", (1, 1, 1)),
        }
    except SceneError as error:
        item.unplaced = item.unplaced or f"{item.name!r} has no known place: {error}"
    return item


def _cycle_error(records: dict[int, Record], fathers: dict[int, int | None], start: int | None) -> SceneError:
    chain: dict[int, str] = {}
    while start is not None and start not in chain:
        chain[start] = str(records[start].fields.get("m_Name"))
        start = fathers[start]
    return SceneError(f"parents form a cycle: {chained([*chain.values(), chain[start or 0]])}")
