"""The records of a Unity file, in one form whether it was text or binary, and the reading of their values."""

from dataclasses import dataclass, field
from functools import lru_cache
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from scene.support import values
from scene.support.limits import MAX_MAGNITUDE

# Unity's class ids.
GAME_OBJECT, TRANSFORM, CAMERA, MESH, PHYSICS_MANAGER, TAG_MANAGER, SCRIPT = 1, 4, 20, 43, 55, 78, 114
MESH_COLLIDER, BOX, SPHERE, CAPSULE, CHARACTER, WHEEL, TERRAIN = 64, 65, 135, 136, 143, 146, 154
TERRAIN_DATA, RECT_TRANSFORM, INSTANCE = 156, 224, 1001
MESH_RENDERER, MESH_FILTER, RIGIDBODY, TERRAIN_RENDERER = 23, 33, 54, 218
NAVMESH_PROJECT, OFF_MESH_LINK, NAVMESH_AGENT, NAVMESH_SETTINGS, NAVMESH_OBSTACLE = 126, 191, 195, 196, 208
NAVMESH_DATA, UNITY_4_NAVMESH = 238, 194
# Our own: a component that stands for whatever an unreadable prefab or model would have put on its object.
UNREAD_PREFAB = -1

TRANSFORMS = (TRANSFORM, RECT_TRANSFORM)
COLLIDERS_2D = (58, 60, 61, 66, 68, 70, 19719996)
COLLIDERS = {
    MESH_COLLIDER: "MeshCollider",
    BOX: "BoxCollider",
    SPHERE: "SphereCollider",
    CAPSULE: "CapsuleCollider",
    CHARACTER: "CharacterController",
    WHEEL: "WheelCollider",
    TERRAIN: "TerrainCollider",
}

# Unity 2018.3 renamed these; records always have the new names.
_RENAMED = {
    "m_ParentPrefab": "m_SourcePrefab",
    "m_PrefabInternal": "m_PrefabInstance",
    "m_PrefabParentObject": "m_CorrespondingSourceObject",
}
PREFAB_LINKS = ("m_PrefabInstance", "m_CorrespondingSourceObject", "m_PrefabInternal", "m_PrefabParentObject")
_COLLIDER = ("m_GameObject", "m_Enabled", "m_IsTrigger")
# The classes that are read, and which of their fields. A script keeps all of its own.
FIELDS: dict[int, tuple[str, ...] | None] = {
    GAME_OBJECT: ("m_Name", "m_Layer", "m_IsActive", "m_TagString", "m_StaticEditorFlags", "m_NavMeshLayer"),
    **dict.fromkeys(TRANSFORMS, ("m_GameObject", "m_Father", "m_LocalPosition", "m_LocalRotation", "m_LocalScale")),
    **dict.fromkeys((CAMERA, RIGIDBODY), ("m_GameObject",)),
    SCRIPT: None,
    INSTANCE: ("m_Modification", "m_SourcePrefab", "m_ParentPrefab"),
    BOX: (*_COLLIDER, "m_Center", "m_Size"),
    **dict.fromkeys((SPHERE, CAPSULE, CHARACTER), (*_COLLIDER, "m_Center", "m_Radius", "m_Height", "m_Direction")),
    MESH_COLLIDER: (*_COLLIDER, "m_Mesh", "m_Convex"),
    TERRAIN: (*_COLLIDER, "m_TerrainData", "m_EnableTreeColliders"),
    **dict.fromkeys((WHEEL, *COLLIDERS_2D), _COLLIDER),
    MESH_FILTER: ("m_GameObject", "m_Mesh"),
    MESH_RENDERER: ("m_GameObject", "m_Enabled"),
    MESH: ("m_Name", "m_VertexData", "m_IndexBuffer", "m_IndexFormat", "m_SubMeshes"),
    TERRAIN_DATA: ("m_Heightmap", "m_DetailDatabase"),
    NAVMESH_DATA: (
        *("m_NavMeshTiles", "m_NavMeshBuildSettings", "m_NavMeshParams", "m_OffMeshLinks"),
        *("m_Position", "m_Rotation"),
    ),
    UNITY_4_NAVMESH: ("m_Name",),
    TERRAIN_RENDERER: ("m_GameObject", "m_Enabled", "m_TerrainData", "m_PreserveTreePrototypeLayers"),
    NAVMESH_PROJECT: ("areas", "m_Settings"),
    NAVMESH_SETTINGS: ("m_BuildSettings", "m_NavMeshData"),
    NAVMESH_AGENT: (
        "m_GameObject",
        "m_Enabled",
        "m_AgentTypeID",
        "m_Speed",
        "m_BaseOffset",
        "m_WalkableMask",
        "m_Radius",
        "m_ObstacleAvoidanceType",
    ),
    NAVMESH_OBSTACLE: ("m_GameObject", "m_Enabled", "m_Carve", "m_Shape", "m_Center", "m_Extents"),
    OFF_MESH_LINK: (
        *("m_GameObject", "m_Enabled", "m_AgentTypeID", "m_Start", "m_End"),
        *("m_BiDirectional", "m_Activated", "m_AreaIndex", "m_CostOverride"),
    ),
    TAG_MANAGER: None,
    PHYSICS_MANAGER: ("m_QueriesHitTriggers", "m_RaycastsHitTriggers", "m_QueriesHitBackfaces"),
}


class Ref(NamedTuple):
    """A reference to a record: in the same file, or in the asset with this guid."""

    id: int
    guid: str = ""


_AXES = {3: itemgetter(*"xyz"), 4: itemgetter(*"xyzw")}
NULL = Ref(0)
Fields = dict[str, Any]


@dataclass(eq=False, slots=True)  # Not frozen, which would take three times as long to make.
class Record:
    """One object or component. Instances of a prefab share `fields`, so they are replaced and never written to."""

    kind: int
    fields: Fields
    stripped: bool = False  # A placeholder for something inside a prefab instance.


@dataclass
class UnityFile:
    """A file's records by id, and what was wrong with it."""

    records: dict[int, Record] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def record_of(kind: int, fields: Fields, stripped: bool = False) -> Record:
    """Return a record with today's field names. A binary file's placeholders are known by the fields they lack."""
    if not _RENAMED.keys().isdisjoint(fields):
        fields = {_RENAMED.get(name, name): value for name, value in fields.items()}
    if not stripped and ref(fields, "m_PrefabInstance").id and kind not in (INSTANCE, MESH):
        own_data = "m_Layer" if kind == GAME_OBJECT else "m_LocalPosition" if kind in TRANSFORMS else None
        stripped = own_data not in fields if own_data else not ref(fields, "m_GameObject").id
    return Record(kind, fields, stripped)


def ref(fields: Fields, name: str) -> Ref:
    value = fields.get(name)
    return value if isinstance(value, Ref) else NULL


def table(fields: Fields, name: str) -> Fields:
    value = fields.get(name)
    return value if isinstance(value, dict) else {}


def entries(fields: Fields, name: str, kind: type = dict) -> list[Any]:
    """The items of a list field that are of one type."""
    value = fields.get(name)
    return [item for item in value if isinstance(item, kind)] if isinstance(value, list) else []


def number(fields: Fields, name: str, default: float = 0.0) -> float:
    """A finite number. One from a binary file comes out as the text form spells it.

    >>> number({"r": 1.2000000476837158}, "r"), number({"r": "1.2"}, "r")
    (1.2, 1.2)
    """
    value = fields.get(name, default)
    try:
        return values.number(name, float(str(np.float32(value)) if type(value) is float else value))
    except (TypeError, ValueError, OverflowError):
        raise values.wrong(name, "a finite number", value) from None


def whole(fields: Fields, name: str, default: int = 0) -> int:
    value = fields.get(name, default)
    try:
        return int(value)
    except (TypeError, ValueError, OverflowError):
        raise values.wrong(name, "a whole number", value) from None


def flag(fields: Fields, name: str, default: bool = False) -> bool:
    return fields.get(name, default) not in (False, "0", "false", "False", "")


def vector(fields: Fields, name: str, default: tuple[int, ...] = (0, 0, 0)) -> tuple[float, ...]:
    """As many of x, y, z and w as `default` has."""
    value = fields.get(name, {})
    try:
        if type(value["x"]) is str:
            return _spelled_vector(_AXES[len(default)](value))
    except (KeyError, TypeError, ValueError, OverflowError):
        pass  # An axis may be absent, and anything else gets its message below.
    try:
        return tuple([number(value, axis, absent) for axis, absent in zip("xyzw", default, strict=False)])
    except (AttributeError, ValueError):
        raise values.wrong(name, "finite numbers", value) from None


@lru_cache(maxsize=4096)
def _spelled_vector(parts: tuple[str, ...]) -> tuple[float, ...]:
    numbers = tuple(map(float, parts))
    if not sum(map(abs, numbers)) <= MAX_MAGNITUDE:
        raise ValueError
    return numbers


def blob(fields: Fields, name: str) -> bytes:
    """Raw bytes, which a text file spells in hex."""
    value = fields.get(name, b"")
    try:
        if isinstance(value, str):
            return bytes.fromhex(value)
        return bytes(value if isinstance(value, bytes | memoryview) else list(value))
    except (TypeError, ValueError):
        raise values.wrong(name, "bytes", value) from None


def integers(fields: Fields, name: str) -> list[int]:
    """An `int[]`, which a text file spells in hex.

    >>> integers({"a": "0100000000010000"}, "a"), integers({"a": [1, "256"]}, "a")
    ([1, 256], [1, 256])
    """
    value = fields.get(name)
    if isinstance(value, list):
        return [whole({name: item}, name) for item in value]
    data = blob(fields, name)
    return np.frombuffer(data, "<i4", len(data) // 4).tolist()
