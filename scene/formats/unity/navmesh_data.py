"""A baked NavMesh as Unity saved it: a NavMeshData asset."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scene.errors import SceneError, located
from scene.formats.unity.navmesh_data_joins import Portals, find_portals
from scene.formats.unity.navmesh_data_tile import AREAS, MOST_CORNERS, Tile, read_tile
from scene.formats.unity.project import Project
from scene.formats.unity.records import (
    NAVMESH_DATA,
    UNITY_4_NAVMESH,
    Fields,
    blob,
    entries,
    number,
    table,
    vector,
    whole,
)
from scene.shapes.transforms import rotation_matrix
from scene.support.arrays import Bools, Floats, Ints

_BAKE_AGAIN = "restore it from version control, or bake it again in Unity"
_LINK_KINDS = {1: "drop", 2: "jump"}
_JUMP_AREA = 2


class BuildSettings(NamedTuple):
    """What a bake was made with, in metres and degrees. None is a value that the file does not keep."""

    agent_type: int
    radius: float
    height: float
    slope: float | None
    climb: float
    voxel: float
    tile_voxels: int
    min_region_area: float | None
    drop_height: float | None
    jump_distance: float | None
    rounded: bool  # Before Unity 5.6, height and climb were saved as whole numbers of voxel heights.


class GeneratedLinks(NamedTuple):
    """The drops and jumps that the bake found."""

    ends: Floats  # (n, 2, 3): from, and to.
    radii: Floats  # (n,): how far from an end its polygon may be.
    areas: Ints  # (n,)
    both_ways: Bools  # (n,)
    kinds: tuple[str, ...]  # "drop", "jump" or "link"


@dataclass(frozen=True, eq=False)
class NavMeshData:
    """A bake, in its own coordinates until it is `placed`. Polygons are convex in plan and clockwise from above."""

    settings: BuildSettings
    saved_position: tuple[float, ...] | None  # The surface's pose when it was baked.
    saved_rotation: tuple[float, ...] | None
    tiles: int
    vertices: Floats  # (v, 3)
    corners: Ints  # (p, 6): rows of `vertices`, padded with -1.
    areas: Ints  # (p,): each polygon's area number.
    portals: Portals
    triangles: Floats  # (t, 3, 3): the surface, which follows the floor more closely than the polygons do.
    triangle_polygons: Ints  # (t,), ascending
    links: GeneratedLinks

    def placed(self, position: Sequence[float] | Floats, rotation: Sequence[float]) -> "NavMeshData":
        """Return the bake turned by a quaternion (x, y, z, w) and then moved, as its surface's object is."""
        turn = rotation_matrix(rotation).T
        shift = np.asarray(position, dtype=np.float64)
        links = self.links._replace(ends=self.links.ends @ turn + shift)
        return replace(
            self, vertices=self.vertices @ turn + shift, triangles=self.triangles @ turn + shift, links=links
        )


def read_navmesh_data(path: Path, project: Project | None = None) -> NavMeshData:
    """Return the bake in a binary or text asset, or raise a SceneError that names the file and the cause.

    Reading several files through one open `project` spares starting UnityPy for each.
    """
    if project is None:
        with closing(Project(path)) as own:
            return read_navmesh_data(path, own)
    with located(path):
        kinds = {record.kind: record for record in project.document(path).records.values()}
        if NAVMESH_DATA in kinds:
            return navmesh_data_of(kinds[NAVMESH_DATA].fields)
        if UNITY_4_NAVMESH in kinds:
            raise SceneError("this NavMesh was baked before Unity 5, in another format; bake it again in a later Unity")
        raise SceneError(
            "this Unity file holds no baked NavMesh; a bake is usually NavMesh*.asset, in a scene's folder"
        )


def navmesh_data_of(fields: Fields) -> NavMeshData:
    """Return the bake in the fields of a NavMeshData record."""
    try:
        settings = _settings(fields)
        tiles = _tiles(fields)
        filled = [tile for tile in tiles if len(tile.corners)]
        first_vertices = np.cumsum([0, *(len(tile.vertices) for tile in filled)])
        first_polygons = np.cumsum([0, *(len(tile.corners) for tile in filled)])
        corners = [np.where(t.corners < 0, -1, t.corners + n) for t, n in zip(filled, first_vertices, strict=False)]
        owners = [tile.triangle_polygons + first for tile, first in zip(filled, first_polygons, strict=False)]
        return NavMeshData(
            settings=settings,
            saved_position=vector(fields, "m_Position") if "m_Position" in fields else None,
            saved_rotation=vector(fields, "m_Rotation", (0, 0, 0, 1)) if "m_Rotation" in fields else None,
            tiles=len(tiles),
            vertices=np.concatenate([np.empty((0, 3)), *(tile.vertices for tile in filled)]),
            corners=np.concatenate([np.empty((0, MOST_CORNERS), np.int64), *corners]),
            areas=np.concatenate([np.empty(0, np.int64), *(tile.areas for tile in filled)]),
            # Even an agent that cannot climb crosses a seam, whose sides are rounded to voxels apart.
            portals=find_portals(filled, max(settings.climb, settings.voxel)),
            triangles=np.concatenate([np.empty((0, 3, 3)), *(tile.triangles for tile in filled)]),
            triangle_polygons=np.concatenate([np.empty(0, np.int64), *owners]),
            links=_links(fields),
        )
    except ValueError as error:
        raise SceneError(f"this baked NavMesh is damaged ({error}); {_BAKE_AGAIN}") from None


def _tiles(fields: Fields) -> list[Tile]:
    saved = fields.get("m_NavMeshTiles")
    if not isinstance(saved, list) or len(entries(fields, "m_NavMeshTiles")) < len(saved):
        raise SceneError("it has no list of tiles")
    tiles = []
    for index, tile in enumerate(saved):
        with located(f"tile {index}"):
            if data := blob(tile, "m_MeshData"):
                tiles.append(read_tile(data))
    return tiles


def _settings(fields: Fields) -> BuildSettings:
    if saved := table(fields, "m_NavMeshBuildSettings"):
        return BuildSettings(
            agent_type=whole(saved, "agentTypeID"),
            radius=_measure(saved, "agentRadius"),
            height=_measure(saved, "agentHeight"),
            slope=_measure(saved, "agentSlope"),
            climb=_measure(saved, "agentClimb"),
            voxel=_voxel(saved),
            tile_voxels=whole(saved, "tileSize", 256),
            min_region_area=_optional(saved, "minRegionArea"),
            drop_height=_optional(saved, "ledgeDropHeight"),
            jump_distance=_optional(saved, "maxJumpAcrossDistance"),
            rounded=False,
        )
    if saved := table(fields, "m_NavMeshParams"):
        return BuildSettings(
            agent_type=0,
            radius=_measure(saved, "walkableRadius"),
            height=_measure(saved, "walkableHeight"),
            slope=None,
            climb=_measure(saved, "walkableClimb"),
            voxel=_voxel(saved),
            tile_voxels=round(_measure(saved, "tileSize") / _voxel(saved)),
            min_region_area=None,
            drop_height=None,
            jump_distance=None,
            rounded=True,
        )
    raise SceneError("it has no build settings, so it may be truncated")


def _measure(saved: Fields, name: str) -> float:
    if name not in saved:
        raise SceneError(f"it has no {name}, so it may be truncated")
    return number(saved, name)


def _optional(saved: Fields, name: str) -> float | None:
    return number(saved, name) if name in saved else None


def _voxel(saved: Fields) -> float:
    voxel = _measure(saved, "cellSize")
    if voxel < 1e-6:
        raise SceneError(f"its voxels are {voxel} m wide")
    return voxel


def _links(fields: Fields) -> GeneratedLinks:
    saved = entries(fields, "m_OffMeshLinks")
    areas = [whole(link, "m_Area", _JUMP_AREA) for link in saved]
    if not all(0 <= area < AREAS for area in areas):
        raise SceneError(f"a link's area number is not from 0 to {AREAS - 1}")
    if not all("m_Start" in link and "m_End" in link for link in saved):
        raise SceneError("a link lacks an end, so it may be truncated")
    return GeneratedLinks(
        ends=np.array([[vector(link, "m_Start"), vector(link, "m_End")] for link in saved]).reshape(-1, 2, 3),
        radii=np.array([number(link, "m_Radius") for link in saved]),
        areas=np.array(areas, dtype=np.int64),
        both_ways=np.array([whole(link, "m_LinkDirection") != 0 for link in saved], dtype=np.bool_),
        kinds=tuple(_LINK_KINDS.get(whole(link, "m_LinkType"), "link") for link in saved),
    )
