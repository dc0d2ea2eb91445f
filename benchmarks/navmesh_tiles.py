"""One navmesh in both Unity's layout and Detour's, so that unwalk and Detour search the very same polygons.

Both leave out links and areas.
"""

from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from scene.formats.unity import navmesh_data_tile as unity
from scene.formats.unity.navmesh_data import read_navmesh_data
from scene.formats.unity.project import Project
from scene.formats.unity.records import NAVMESH_DATA, blob, entries

_NODE = np.dtype("V16")
_LINK = np.dtype("V12")
_SET = np.dtype(
    [
        ("magic", "S4"),
        ("version", "<i4"),
        ("tiles", "<i4"),
        ("origin", "<f4", 3),
        ("sides", "<f4", 2),
        ("most", "<i4", 2),
    ]
)
_ENTRY = np.dtype([("reference", "<u4"), ("size", "<i4")])
_HEADER = np.dtype(
    [
        ("magic", "S4"),
        ("version", "<i4"),
        ("place", "<i4", 2),
        ("unused", "<i4", 2),
        ("counts", "<i4", 7),  # Polygons, vertices, links, details, detail vertices, detail triangles, tree nodes.
        ("off_mesh", "<i4", 2),
        ("agent", "<f4", 3),
        ("bounds", "<f4", (2, 3)),
        ("per_voxel", "<f4"),
    ]
)
_POLYGON = np.dtype(
    [("link", "<u4"), ("corners", "<u2", 6), ("neighbours", "<u2", 6), ("flags", "<u2"), ("size", "u1"), ("area", "u1")]
)
_DETAIL = np.dtype(
    [("first_vertex", "<u4"), ("first_triangle", "<u4"), ("vertices", "u1"), ("triangles", "u1"), ("spare", "<u2")]
)
_TRIANGLE = np.dtype([("corners", "u1", 3), ("flags", "u1")])
_UNITY_PARTS = unity.POINT, unity.POLYGON, unity.DETAIL, unity.POINT, unity.TRIANGLE, _NODE
_DETOUR_PARTS = unity.POINT, _POLYGON, _LINK, _DETAIL, unity.POINT, _TRIANGLE, _NODE
_TILE_BITS, _POLYGON_BITS = 10, 12  # Of a reference to a polygon.


class Tiles(NamedTuple):
    """Sizes are in metres. Each tile is its header and its parts, in Unity's layout."""

    tiles: list[list[Any]]
    origin: tuple[float, ...]
    side: float
    voxel: float
    agent: tuple[float, ...]  # Its height, radius and climb.


def read_asset(path: Path) -> Tiles:
    with closing(Project(path)) as project:
        built = read_navmesh_data(path, project).settings
        [record] = (record for record in project.document(path).records.values() if record.kind == NAVMESH_DATA)
    saved = filter(None, (blob(tile, "m_MeshData") for tile in entries(record.fields, "m_NavMeshTiles")))
    tiles = [_split(data, unity.HEADER, _UNITY_PARTS) for data in saved]
    agent = built.height, built.radius, max(built.climb, built.voxel)
    return Tiles(
        [tile for tile in tiles if len(tile[2])], (0, 0, 0), built.tile_voxels * built.voxel, built.voxel, agent
    )


def write_asset(mesh: Tiles, path: Path) -> None:
    lines = ["%YAML 1.1", "%TAG !u! tag:unity3d.com,2011:", "--- !u!238 &23800000", "NavMeshData:", "  m_NavMeshTiles:"]
    for header, vertices, polygons, *rest in mesh.tiles:
        plain = polygons.copy()
        plain["area"] = 0
        lines.append(f"  - m_MeshData: {_joined(header, vertices, plain, *rest).hex()}")
    sizes = zip(("walkableHeight", "walkableRadius", "walkableClimb"), mesh.agent, strict=True)
    lines += ["  m_NavMeshParams:", f"    tileSize: {mesh.side}", f"    cellSize: {mesh.voxel}"]
    lines += [*(f"    {name}: {size}" for name, size in sizes), "  m_OffMeshLinks: []"]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


def read_detour(path: Path) -> Tiles:
    """From the file that recast-navigation's `exportNavMesh` writes."""
    data = path.read_bytes()
    whole, at, tiles = np.frombuffer(data, _SET, 1)[0], _SET.itemsize, []
    for _ in range(whole["tiles"]):
        size = int(np.frombuffer(data, _ENTRY, 1, at)["size"][0])
        at += _ENTRY.itemsize
        header, *parts = _split(data[at : at + size], _HEADER, _DETOUR_PARTS)
        del parts[2]
        counts = np.delete(header["counts"], 2)
        tiles.append([_laid_out(header, unity.HEADER, version=16, counts=counts), *map(_laid_out, parts, _UNITY_PARTS)])
        at += size
    origin, agent = tuple(whole["origin"].tolist()), tuple(header["agent"][0].tolist())
    return Tiles(tiles, origin, float(whole["sides"][0]), 1 / float(header["per_voxel"][0]), agent)


def write_detour(mesh: Tiles, path: Path) -> None:
    most = 1 << _TILE_BITS, 1 << _POLYGON_BITS
    written = [np.array([(b"TESM", 1, len(mesh.tiles), mesh.origin, (mesh.side, mesh.side), most)], _SET).tobytes()]
    for number, (header, *parts) in enumerate(mesh.tiles):
        parts.insert(2, np.zeros(12 * len(parts[1]), _LINK))  # Detour fills these in.
        counts = np.insert(header["counts"], 2, len(parts[2]))
        vertices, polygons, *rest = map(_laid_out, parts, _DETOUR_PARTS)
        polygons["flags"], polygons["area"] = 1, 0
        data = _joined(
            _laid_out(header, _HEADER, version=7, counts=counts, agent=mesh.agent), vertices, polygons, *rest
        )
        reference = (1 << _TILE_BITS | number) << _POLYGON_BITS
        written += [np.array([(reference, len(data))], _ENTRY).tobytes(), data]
    path.write_bytes(b"".join(written))


def _split(data: bytes, header_kind: np.dtype[Any], kinds: tuple[np.dtype[Any], ...]) -> list[Any]:
    parts, at = [np.frombuffer(data, header_kind, 1)], header_kind.itemsize
    polygons, vertices, *rest = parts[0]["counts"][0].tolist()
    for kind, count in zip(kinds, (vertices, polygons, *rest), strict=True):
        parts.append(np.frombuffer(data, kind, count, at))
        at += parts[-1].nbytes
    return parts


def _joined(*parts: Any) -> bytes:
    return b"".join(part.tobytes() for part in parts)


def _laid_out(rows: Any, kind: np.dtype[Any], **given: Any) -> Any:
    """The same rows in another layout. Fields are matched by name, and the others are 0 unless given."""
    if kind.names is None:
        return rows
    result = np.zeros(len(rows), kind)
    for name in {*kind.names} & {*rows.dtype.names, *given}:
        result[name] = given[name] if name in given else rows[name]
    return result
