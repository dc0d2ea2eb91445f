"""Baked NavMeshes: small ones written as Unity 5 wrote them, and the public ones in ../shared."""

import json
from contextlib import closing
from functools import cache

import numpy as np
import pytest

from scene.formats.unity import navmesh_data_tile as layout
from scene.formats.unity.navmesh_data import read_navmesh_data
from scene.formats.unity.project import Project
from tests.support import SHARED

NAVMESH = SHARED / "navmesh"
BAKES = json.loads((NAVMESH / "expected.json").read_text(encoding="utf-8")) if NAVMESH.is_dir() else []
TILE = 10  # Metres.


def bake_name(case):
    return f"{case['source'].split('/')[1][-20:]}-{case['asset'].split('/')[-1]}"


@cache
def shared_bakes():
    """The data of each public bake, by its `asset`."""
    pytest.importorskip("UnityPy")
    with closing(Project(NAVMESH)) as project:
        return {case["asset"]: read_navmesh_data(NAVMESH / case["asset"], project) for case in BAKES}


def slab(x0, z0, x1, z1, y=0.0, rise=0.0):
    """A rectangle's corners, clockwise from above. It rises along X."""
    return [(x0, y, z0), (x0, y, z1), (x1, y + rise, z1), (x1, y + rise, z0)]


def tile_bytes(polygons, place=(0, 0), areas=None):
    """A tile of polygons, each a list of corners. They join where they share an edge, and on the tile's sides."""
    points = list(dict.fromkeys(corner for polygon in polygons for corner in polygon))
    edges = [list(zip(polygon, polygon[1:] + polygon[:1], strict=True)) for polygon in polygons]
    owner = {edge: number + 1 for number, own in enumerate(edges) for edge in own}
    sides = {0: (0, place[0] + 1), 2: (2, place[1] + 1), 4: (0, place[0]), 6: (2, place[1])}
    rows, details = np.zeros(len(polygons), layout.POLYGON), np.zeros(len(polygons), layout.DETAIL)
    fans = []
    for number, own in enumerate(edges):
        for edge, (a, b) in enumerate(own):
            on = [layout.ON_TILE_SIDE + side for side, (axis, at) in sides.items() if a[axis] == b[axis] == at * TILE]
            rows["corners"][number, edge] = points.index(a)
            rows["neighbours"][number, edge] = on[0] if on else owner.get((b, a), 0)
        rows["size"][number] = len(own)
        rows["area"][number] = areas[number] if areas else 0
        details[number] = (0, len(fans), 0, len(own) - 2)
        fans += [((0, corner, corner + 1), 0) for corner in range(1, len(own) - 1)]
    counts = (len(rows), len(points), len(rows), 0, len(fans), 0)
    header = np.array([(b"VAND", 16, place, 0, counts, np.zeros((2, 3)), 6)], layout.HEADER)
    parts = header, np.array(points, "<f4"), rows, details, np.array(fans, layout.TRIANGLE)
    return b"".join(part.tobytes() for part in parts)


def random_polygons(seed):
    """Four tiles of skewed squares and triangles with holes. Their lattices differ, so the seams have T-junctions."""
    rng = np.random.default_rng(seed)
    tiles = {}
    for place in np.ndindex(2, 2):
        count = int(rng.choice([1, 2, 4, 5]))
        spots = np.stack(np.mgrid[: count + 1, : count + 1], axis=-1).astype(float)
        spots[1:-1, 1:-1] += rng.uniform(-0.2, 0.2, (count - 1, count - 1, 2)) * (seed % 2)
        spots = ((spots / count + place) * TILE).astype(np.float32).tolist()
        tiles[place] = []
        for x, z in np.ndindex(count, count):
            a, b, c, d = (
                (spots[i][j][0], 0.0, spots[i][j][1]) for i, j in ((x, z), (x, z + 1), (x + 1, z + 1), (x + 1, z))
            )
            pieces = [[a, b, c, d]] if rng.random() < 0.6 else [[a, b, c], [a, c, d]]
            tiles[place] += [piece for piece in pieces if count == 1 or rng.random() > 0.25]
    return tiles


def write_bake(path, tiles, links=()):
    """Write a text asset. `links` are (start, end, type, direction)."""

    def point(xyz):
        return "{{x: {}, y: {}, z: {}}}".format(*xyz)

    lines = ["%YAML 1.1", "%TAG !u! tag:unity3d.com,2011:", "--- !u!238 &23800000", "NavMeshData:", "  m_Name: NavMesh"]
    lines += ["  m_NavMeshTiles:" + ("" if tiles else " []"), *(f"  - m_MeshData: {tile.hex()}" for tile in tiles)]
    lines += ["  m_NavMeshParams:", f"    tileSize: {TILE}", "    walkableHeight: 2", "    walkableRadius: .5"]
    lines += ["    walkableClimb: .375", "    cellSize: .25", "  m_Heightmaps: []", "  m_HeightMeshes: []"]
    lines.append("  m_OffMeshLinks:" + ("" if links else " []"))
    for start, end, kind, direction in links:
        lines += [f"  - m_Start: {point(start)}", f"    m_End: {point(end)}", "    m_Radius: .5"]
        lines += [f"    m_LinkType: {kind}", "    m_Area: 2", f"    m_LinkDirection: {direction}"]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path
