"""Surface: the rules of one bake, from a NavMeshSurface or from the scene's legacy settings."""

import math
import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from scene.errors import SceneError
from scene.formats.unity.navmesh_project import HUMANOID, NavMeshProject
from scene.formats.unity.project import Project
from scene.formats.unity.records import Fields, Ref, flag, number, ref, table, vector, whole
from scene.formats.unity.tree import GameObject
from scene.navigation import Bake
from scene.notes import Note
from scene.settings import read_settings
from scene.support.files import look_for

# A NavMeshSurface's Collect Objects.
ALL, WITHIN_VOLUME, CHILDREN, UNDER_MODIFIERS = range(4)
_LEGACY_AGENT = HUMANOID | {"agentClimb": 0.4}
_LEAST_RADIUS = 0.05  # Metres. Unity raises a smaller one to this.
_NOT_IN_FILE_NAMES = re.compile(r"[/\\\0]")
_UPRIGHT = math.cos(math.radians(0.1))


@dataclass(frozen=True, eq=False)
class Surface:
    owner: GameObject | None  # None for the legacy bake.
    keys: dict[str, Any]  # The `[grid]` keys of its agent and its voxels.
    link_keys: dict[str, float]  # And those of the links that it may generate.
    bake: Bake
    is_baked: bool
    notes: tuple[Note, ...]
    agent_type: int = 0
    collects: int = ALL
    layer_mask: int = -1
    uses_colliders: bool = False
    default_area: int = 0
    generates_links: bool = False
    ignores_agents: bool = False
    ignores_obstacles: bool = False

    @property
    def name(self) -> str:
        return self.bake.asset.stem if self.bake.asset else (self.owner and self.owner.name.strip()) or "NavMesh"


def legacy_surface(fields: Fields, project: Project) -> Surface:
    build = _LEGACY_AGENT | table(fields, "m_BuildSettings")
    data = ref(fields, "m_NavMeshData")
    asset, notes = _asset(data, "NavMesh", project)
    keys = _agent_keys(build, number(build, "cellSize") if flag(build, "manualCellSize") else 0)
    bake = Bake(asset=asset, min_region_area=max(number(build, "minRegionArea", 2), 0))
    if flag(build, "manualTileSize"):
        bake = replace(bake, tile_size=_tile_size(build, "tileSize"))
    return Surface(None, keys, _link_keys(build), bake, bool(data.id), tuple(notes))


def component_surface(owner: GameObject, fields: Fields, project: Project, shared: NavMeshProject) -> Surface:
    """Raises SceneError, with the cause, for one that cannot be followed."""
    if owner.unplaced:
        raise SceneError(owner.unplaced)
    turn = owner.pose.rotation
    if turn[1, 1] < _UPRIGHT:
        tilt = math.degrees(math.acos(max(turn[1, 1], -1)))
        raise SceneError(f"it is tilted by {tilt:.3g}°, and only a surface with Y up can be scanned")
    data = ref(fields, "m_NavMeshData") if "m_NavMeshData" in fields else ref(fields, "m_BakedNavMeshData")
    asset, notes = _asset(data, f"NavMesh-{owner.name}", project)
    agent_type = whole(fields, "m_AgentTypeID")
    if agent_type not in shared.agent_types:
        text = f"the NavMeshSurface on {owner.path!r} has the agent type {agent_type}, which the project does not list"
        notes.append(Note(f"{text}, so Humanoid's size is used; --agent-radius and --agent-height set it", "unread"))
    build = HUMANOID | shared.agent_types.get(agent_type, {})
    half_yaw = math.atan2(turn[0, 2], turn[2, 2]) / 2
    bake = Bake(
        origin=owner.world_position,
        rotation=(0.0, math.sin(half_yaw), 0.0, math.cos(half_yaw)),
        min_region_area=max(number(fields, "m_MinRegionArea", number(build, "minRegionArea", 2)), 0),
        asset=asset,
        agent_is_unknown=bool(shared.notes) or agent_type not in shared.agent_types,
    )
    if flag(fields, "m_OverrideTileSize"):
        bake = replace(bake, tile_size=_tile_size(fields, "m_TileSize"))
    collects = whole(fields, "m_CollectObjects")
    if collects == WITHIN_VOLUME:
        x, y, z = vector(fields, "m_Center", (0, 2, 0))
        width, height, depth = map(abs, vector(fields, "m_Size", (10, 10, 10)))
        bake = replace(bake, center=(x, y, z), size=(width, height, depth))
    return Surface(
        owner,
        _agent_keys(build, number(fields, "m_VoxelSize") if flag(fields, "m_OverrideVoxelSize") else 0),
        _link_keys(build),
        bake,
        bool(data.id),
        tuple(notes),
        agent_type,
        collects,
        layer_mask=whole(table(fields, "m_LayerMask"), "m_Bits", -1),
        uses_colliders=whole(fields, "m_UseGeometry") == 1,
        default_area=whole(fields, "m_DefaultArea") & 31,
        generates_links=flag(fields, "m_GenerateLinks"),
        ignores_agents=flag(fields, "m_IgnoreNavMeshAgent", True),
        ignores_obstacles=flag(fields, "m_IgnoreNavMeshObstacle", True),
    )


def _agent_keys(build: Fields, voxel: float) -> dict[str, Any]:
    """`voxel` is 0 unless it has been set by hand."""
    radius = max(number(build, "agentRadius"), _LEAST_RADIUS)
    keys = {
        "method": "navmesh",
        "agent_radius": radius,
        "agent_height": number(build, "agentHeight"),
        "max_slope": number(build, "agentSlope"),
        "max_step": number(build, "agentClimb"),
    }
    if voxel > 0 and not math.isclose(voxel, radius / 3, rel_tol=1e-6):
        keys["node_radius"] = voxel / 2
    read_settings(keys)  # Refused now, a bad number costs this bake alone.
    return keys


def _link_keys(build: Fields) -> dict[str, float]:
    reaches = {"max_drop": number(build, "ledgeDropHeight"), "max_jump": number(build, "maxJumpAcrossDistance")}
    return {key: reach for key, reach in reaches.items() if reach > 0}


def _tile_size(fields: Fields, name: str) -> int:
    return min(max(whole(fields, name, 256), 16), 1024)  # Unity's own limits.


def _asset(data: Ref, usual_stem: str, project: Project) -> tuple[Path | None, list[Note]]:
    """Where a bake was saved. The file is not opened."""
    if not data.id:
        return None, []
    if not data.guid:
        return None, [Note(f"the bake {usual_stem!r} is kept inside the scene and is not read; bake it again in Unity")]
    try:
        path = project.locate(data.guid)
    except SceneError:  # With no .meta file, it may still be where Unity puts it.
        path = project.scene.with_suffix("") / f"{_NOT_IN_FILE_NAMES.sub('_', usual_stem)}.asset"
    look_for(path)
    if os.path.isfile(path):  # noqa: PTH113 (Path's own raises for a name that is too long)
        return path, []
    return path, [Note(f"the baked NavMesh {project.label(path)} is missing; restore it, or bake again in Unity")]
