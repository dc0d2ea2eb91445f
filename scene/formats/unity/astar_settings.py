"""One saved graph as `[grid]` keys: its own rules where we have them, and otherwise the nearest scan's."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from scene.errors import SceneError
from scene.formats.unity.astar_archive import SavedGraph
from scene.grid_graph import RAYS, GridGraph
from scene.navigation import Bake
from scene.settings import Settings, read_settings
from scene.shapes.transforms import quaternion, rotation_matrix
from scene.support import values
from scene.support.arrays import Floats
from scene.support.limits import MAX_MAGNITUDE

_TINY = 1e-9  # Metres. A capsule of no width still blocks, as a line.
_STRAIGHT = 1e-5  # How far an entry of a matrix may be from a whole number in a graph that counts as not turned.
_RENUMBERED = "so its nodes are numbered along X and Z here"
_MOST_VOXELS = 2048  # Along a side of a recast graph. Its own may be far finer than a grid can hold.


class Surroundings(NamedTuple):
    """What a graph's settings mean depends on the project and the scene."""

    layers_of: Callable[[int], list[str]]  # The names in a mask.
    hits_triggers: bool
    hits_back_faces: bool
    agent_keys: dict[str, float]  # The size of its agents, for a graph that has none of its own.


class Scanning(NamedTuple):
    settings: Settings
    graph: GridGraph | None = None
    bake: Bake | None = None
    mismatch: str = ""  # How our cells differ from its nodes, if they do, as words that follow the graph's name.
    unapplied: tuple[str, ...] = ()  # What else blocks its nodes.
    is_2d: bool = False

    @property
    def has_its_nodes(self) -> bool:
        """Whether each cell is one of its nodes."""
        return not self.mismatch or self.mismatch.endswith(_RENUMBERED)


class _Keys:
    """A table of a graph's JSON. Old versions lack keys, which then have the default that the graph has."""

    def __init__(self, name: str, table: Any) -> None:
        if not isinstance(table, dict | None):
            raise values.wrong(name, "a table of keys", table)
        self._table = {key: value for key, value in (table or {}).items() if value is not None}

    def table(self, name: str) -> "_Keys":
        return _Keys(name, self._table.get(name))

    def tables(self, name: str) -> list["_Keys"]:
        return [_Keys(name, item) for item in values.sequence(name, self._table.get(name, []))]

    def number(self, name: str, default: float, reader: values.Reader = values.number) -> float:
        return reader(name, self._table.get(name, default))

    def flag(self, name: str, default: bool) -> bool:
        return values.flag(name, self._table.get(name, default))

    def vector(self, name: str, *default: float) -> Floats:
        return np.array([self.table(name).number(axis, absent) for axis, absent in zip("xyz", default, strict=False)])

    def mask(self, name: str, default: int) -> int:
        bits = self._table.get(name, default)
        bits = bits.get("value", default) if isinstance(bits, dict) else bits
        if type(bits) is not int:
            raise values.wrong(name, "a layer mask", bits)
        return bits

    def choice(self, name: str, default: str, choices: Sequence[str]) -> str:
        """An enum, which is written by name or by its place among the `choices`."""
        value = self._table.get(name, default)
        is_place = type(value) is int and 0 <= value < len(choices)
        return choices[value] if is_place else values.keyword(name, value, choices)


def scanning_of(saved: SavedGraph, around: Surroundings) -> Scanning:
    keys = _Keys("its settings", saved.keys)
    if saved.kind in ("GridGraph", "LayerGridGraph"):
        return _grid(saved, keys, around)
    if saved.kind == "RecastGraph":
        return _recast(keys, around)
    mask = around.layers_of(keys.mask("mask", 0) if saved.kind == "PointGraph" else 0) or around.layers_of(-1)
    lent = {"unwalkable": mask, "floor": "auto", **around.agent_keys}
    kind = {"PointGraph": "a point graph", "NavMeshGraph": "a hand-made navmesh"}.get(saved.kind, f"a {saved.kind!r}")
    return Scanning(_by_colliders(lent), mismatch=f"is {kind}, so a grid that follows the floor stands in for it")


def _grid(saved: SavedGraph, keys: _Keys, around: Surroundings) -> Scanning:
    collision = keys.table("collision")
    node_size = keys.number("nodeSize", 1, values.positive)
    body, collision_fields = _collision(collision, node_size, saved.version, around)
    turn = rotation_matrix(keys.vector("rotation", 0, 0, 0).tolist())
    if collision.flag("use2D", False) or np.abs(turn[1] - (0, 1, 0)).max() > _STRAIGHT:
        lent = _by_colliders(body | {"node_radius": node_size / 2, "floor": "auto"})
        if collision.flag("use2D", False):
            return Scanning(lent, mismatch="uses 2D physics, so only 3D colliders on its mask block here", is_2d=True)
        return Scanning(lent, mismatch="is not level, so a level grid with its mask and agent size stands in for it")

    place, mismatch = _place(keys, turn, node_size, saved.version)
    step = keys.number("maxStepHeight", keys.number("maxClimb", 0.4))
    grid = place | body | {"node_radius": node_size / 2}
    if collision.flag("heightCheck", True):
        slope = min(abs(keys.number("maxSlope", 90)), 90)
        ground = around.layers_of(collision.mask("heightMask", -1))
        grid |= {"ground": ground, "max_slope": slope, "max_step": step if step > 0 else None}
        grid["costs"] = dict.fromkeys(around.layers_of(_unwalkable_ground(keys)), math.inf) or None
    if saved.kind == "LayerGridGraph":
        grid |= {"agent_height": keys.number("characterHeight", 0.4), "stacked": bool(grid.get("ground")) or None}
        return Scanning(_by_colliders(grid), mismatch="is layered, so a stacked grid of its colliders stands in for it")

    is_thick = collision.flag("thickRaycast", False) and saved.version < (5, 0)
    graph = GridGraph(
        from_height=collision.number("fromHeight", 100),
        below_plane=0.01 if saved.version >= (4, 3) else 0.005,
        thick_radius=abs(collision.number("thickRaycastDiameter", 1)) * node_size / 2 if is_thick else 0.0,
        needs_ground=collision.flag("unwalkableWhenNoGround", True),
        hits_triggers=around.hits_triggers and saved.version < (4, 1),
        hits_back_faces=around.hits_back_faces,
        erosion=0 if keys.flag("erosionUseTags", False) else max(int(keys.number("erodeIterations", 0)), 0),
        step_uses_slope=keys.flag("maxStepUsesSlope", False),
        moves=4 if _neighbours(keys) == "four" else 8,
        cut_corners=keys.flag("cutCorners", True),
        number=saved.number,
        **collision_fields,
    )
    return Scanning(read_settings(grid | {"method": "graph"}), graph, None, mismatch, _unapplied(keys))


def _collision(
    collision: _Keys, node_size: float, version: tuple[int, int], around: Surroundings
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The collision test, as `[grid]` keys and as fields of a GridGraph."""
    mask = collision.mask("mask", 0) if collision.flag("collisionCheck", True) else 0
    shape = collision.choice("type", "capsule", ("sphere", "capsule", "ray"))
    height = 0.0 if shape == "sphere" else collision.number("height", 2)
    grid: dict[str, Any] = {"unwalkable": around.layers_of(mask), "agent_height": abs(height) or None}
    fields: dict[str, Any] = {"offset": collision.number("collisionOffset", 0) + min(height, 0)}
    if shape == "ray":
        fields["ray"] = "both" if version >= (5, 0) else collision.choice("rayDirection", "both", RAYS)
    else:
        grid["agent_radius"] = max(abs(collision.number("diameter", 1)) * node_size / 2, _TINY)
    return grid, fields


def _place(keys: _Keys, turn: Floats, node_size: float, version: tuple[int, int]) -> tuple[dict[str, Any], str]:
    """The `center` and `size` of square cells along X and Z that cover a level graph, and how they differ from it."""
    asked = np.maximum(np.abs(keys.vector("unclampedSize", 10, 10)), node_size)
    if not (asked / MAX_MAGNITUDE < node_size).all():
        raise SceneError(f"nodeSize {node_size:g} is too small for a graph of {asked[0]:g} x {asked[1]:g} m")
    size = np.floor(asked / node_size * (1 + 1e-6)) * node_size
    squash = np.diag([math.cos(math.radians(keys.number("isometricAngle", 0))), 1, 1])
    shear = rotation_matrix([0, -45, 0]) @ squash @ rotation_matrix([0, 45, 0])
    stretch = np.diag([keys.number("aspectRatio", 1), 1, 1]) @ shear
    axes = (turn @ stretch)[:, ::2]
    center = keys.vector("center", 0, 0, 0)
    if version < (4, 0):  # The nodes start at the corner of the size that was asked for.
        center += axes @ (size - asked) / 2
    cells = np.maximum(np.ceil(np.abs(axes[::2]) @ size / node_size * (1 - _STRAIGHT)), 1)
    place = {"center": center.round(9) + 0.0, "size": (cells * node_size).round(9)}
    square = "so square cells along X and Z are tested by its rules"
    if _neighbours(keys) == "six":
        return place, f"is hexagonal, {square}"
    if np.abs(stretch - np.eye(3)).max() > _STRAIGHT:
        return place, f"is stretched, {square}"
    if np.abs(turn - np.eye(3)).max() <= _STRAIGHT:
        return place, ""
    turned = f"is turned by {round(math.degrees(math.atan2(turn[0, 2], turn[2, 2])), 3) % 360:g} degrees"
    is_square = np.abs(turn - turn.round()).max() <= _STRAIGHT
    return place, f"{turned}, {_RENUMBERED if is_square else square}"


def _neighbours(keys: _Keys) -> str:
    return keys.choice("neighbours", "eight", ("four", "eight", "six"))


def _rules(keys: _Keys) -> list[_Keys]:
    return [rule for rule in keys.table("rules").tables("rules") if rule.flag("enabled", True)]


def _unwalkable_ground(keys: _Keys) -> int:
    """The mask of the layers on which a per-layer rule blocks every node."""
    entries = (entry for rule in _rules(keys) for entry in rule.tables("layerRules"))
    blocking = (
        entry for entry in entries if entry.choice("action", "settag", ("settag", "makeunwalkable")) != "settag"
    )
    return sum({1 << (int(entry.number("layer", 0)) & 31) for entry in blocking})


def _unapplied(keys: _Keys) -> tuple[str, ...]:
    found = {
        "its texture": keys.table("textureData").flag("enabled", False),
        "its rules that do not go by layer": any(not rule.tables("layerRules") for rule in _rules(keys)),
    }
    return tuple(name for name, is_used in found.items() if is_used)


def _recast(keys: _Keys, around: Surroundings) -> Scanning:
    center, size = keys.vector("forcedBoundsCenter", 0, 0, 0), np.abs(keys.vector("forcedBoundsSize", 100, 40, 100))
    rotation = keys.vector("rotation", 0, 0, 0).tolist()
    extent = (np.abs(rotation_matrix(rotation)) @ size)[::2]
    voxel = keys.number("cellSize", 0.5, values.positive)
    voxel *= max(math.ceil(min(extent.max() / _MOST_VOXELS / voxel, MAX_MAGNITUDE)), 1)
    grid = {
        "method": "navmesh",
        "center": center,
        "size": np.maximum(np.ceil((extent / voxel).round(6)), 1) * voxel,
        "node_radius": voxel / 2,
        "agent_radius": max(keys.number("characterRadius", 1.5), _TINY),
        "agent_height": max(keys.number("walkableHeight", 2), _TINY),
        "max_slope": min(abs(keys.number("maxSlope", 30)), 90),
        "max_step": abs(keys.number("walkableClimb", 0.5)),
    }
    # Tags add objects from any layer.
    mask = keys.mask("mask", -1) or -1
    bake = Bake(
        origin=values.vector("center", center),
        rotation=quaternion(rotation),
        size=values.vector("size", size),
        layers=tuple(around.layers_of(mask)),
    )
    mismatch = "is a recast graph, so a NavMesh bake of the colliders on its mask stands in for it"
    return Scanning(read_settings(grid), bake=bake, mismatch=mismatch)


def _by_colliders(grid: dict[str, Any]) -> Settings:
    """A collider scan's capsule is measured tip to tip, so one that is no taller than wide is a sphere."""
    radius = grid.get("agent_radius") or grid.get("node_radius", Settings.node_radius)
    is_capsule = (grid.get("agent_height") or 0) > 2 * radius
    return read_settings(grid if is_capsule else grid | {"agent_height": None})
