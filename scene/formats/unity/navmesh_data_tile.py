"""One tile of a baked NavMesh, from its bytes. The layout is Unity's own variant of Detour's."""

from typing import NamedTuple

import numpy as np

from scene.errors import SceneError
from scene.support.arrays import Floats, Ints

MOST_CORNERS = 6
ON_TILE_SIDE = 0x8000  # A neighbour from this number on names a side of the tile, and no polygon.
AREAS = 32

_MAGIC = b"VAND"
_VERSION = 16
HEADER = np.dtype(
    [
        ("magic", "S4"),
        ("version", "<i4"),
        ("place", "<i4", 2),
        ("agent_type", "<i4"),
        ("counts", "<i4", 6),
        ("bounds", "<f4", (2, 3)),
        ("per_voxel", "<f4"),
    ]
)
POINT = np.dtype([("xyz", "<f4", 3)])
POLYGON = np.dtype(
    [
        ("corners", "<u2", MOST_CORNERS),
        ("neighbours", "<u2", MOST_CORNERS),
        ("flags", "<u4"),
        ("size", "u1"),
        ("area", "u1"),
        ("spare", "<u2"),
    ]
)
DETAIL = np.dtype([("first_vertex", "<u4"), ("first_triangle", "<u4"), ("vertices", "<u2"), ("triangles", "<u2")])
TRIANGLE = np.dtype([("corners", "<u2", 3), ("flags", "<u2")])
_TREE_NODE = np.dtype("V16")
_FARTHEST = 1e7  # Metres. Beyond this, 32-bit coordinates are whole metres apart.
_DENT = 0.05  # Metres that a corner may lie outside one of its polygon's edges, through rounding.


class Tile(NamedTuple):
    """Indices count within the tile. Rows of a polygon's values are padded with -1."""

    place: tuple[int, int]  # In tiles, along X and Z.
    vertices: Floats  # (v, 3)
    corners: Ints  # (p, 6): rows of `vertices`.
    neighbours: Ints  # (p, 6): 0 for a border, a polygon's number plus 1, or ON_TILE_SIDE plus a side.
    areas: Ints  # (p,)
    triangles: Floats  # (t, 3, 3)
    triangle_polygons: Ints  # (t,), ascending


def read_tile(data: bytes) -> Tile:
    """Return a tile in which every index is in range, every number finite and every polygon convex."""
    place, (vertices, polygons, details, detail_vertices, triangles, _) = _parts(data)
    points = _points(vertices)
    sizes = polygons["size"].astype(np.int64)
    _require((sizes >= 3) & (sizes <= MOST_CORNERS), "does not have 3 to 6 corners")
    used = np.arange(MOST_CORNERS) < sizes[:, None]
    corners = np.where(used, polygons["corners"].astype(np.int64), -1)
    neighbours = np.where(used, polygons["neighbours"].astype(np.int64), -1)
    _require(corners < len(points), "has a corner that is not in the tile")
    _require((neighbours <= len(polygons)) | (neighbours >= ON_TILE_SIDE), "has a neighbour that is not in the tile")
    _require(polygons["area"] < AREAS, f"has an area number over {AREAS - 1}")
    _require(_convex(points, corners), "is not convex, or faces down")
    surface, owners = _surface(points, corners, details, _points(detail_vertices), triangles["corners"])
    return Tile(place, points, corners, neighbours, polygons["area"].astype(np.int64), surface, owners)


def next_corners(corners: Ints) -> Ints:
    """The corner at which each edge ends, for rows that are padded with -1.

    >>> next_corners(np.array([[4, 5, 6, -1]])).tolist()
    [[5, 6, 4, -1]]
    """
    following = np.roll(corners, -1, axis=1)
    return np.where(corners < 0, -1, np.where(following < 0, corners[:, :1], following))


def _parts(data: bytes) -> tuple[tuple[int, int], list[np.ndarray]]:
    if len(data) < HEADER.itemsize or not data.startswith(_MAGIC):
        raise SceneError("it does not start with a tile's header")
    header = np.frombuffer(data, HEADER, 1)[0]
    if header["version"] != _VERSION:
        raise SceneError(f"its layout is version {header['version']}, and only {_VERSION} is known")
    polygons, vertices, details, *others = header["counts"].tolist()
    counts = [vertices, polygons, details, *others]
    kinds = [POINT, POLYGON, DETAIL, POINT, TRIANGLE, _TREE_NODE]
    if min(counts) < 0 or details != polygons:
        raise SceneError(f"its header has impossible counts, {header['counts'].tolist()}")
    starts = np.cumsum([HEADER.itemsize, *(count * kind.itemsize for count, kind in zip(counts, kinds, strict=True))])
    if starts[-1] != len(data):
        raise SceneError(f"it has {len(data):,} bytes, and its header describes {starts[-1]:,}")
    x, z = header["place"].tolist()
    return (x, z), [np.frombuffer(data, *part) for part in zip(kinds, counts, starts.tolist(), strict=False)]


def _points(part: np.ndarray) -> Floats:
    with np.errstate(invalid="ignore"):  # Widening a signalling NaN would warn.
        points = part["xyz"].astype(np.float64)
    if not (np.abs(points) < _FARTHEST).all():
        raise SceneError(f"a vertex is not a number, or is over {_FARTHEST:,.0f} m away")
    return points


def _require(holds: np.ndarray, fault: str) -> None:
    """Refuse the tile unless `holds`, whose first axis is the polygon, is true throughout."""
    if not holds.all():
        raise SceneError(f"polygon {np.argwhere(~holds)[0, 0]} {fault}")


def _convex(points: Floats, corners: Ints) -> np.ndarray:
    """(p, 6, 6): whether each corner lies on the inner side of each edge."""
    plan = points[:, ::2]
    start = plan[corners]
    along = (plan[next_corners(corners)] - start)[:, :, None]
    offset = start[:, None] - start[:, :, None]
    outside = along[..., 0] * offset[..., 1] - along[..., 1] * offset[..., 0]
    return (outside <= _DENT * np.linalg.norm(along, axis=-1)) | (corners < 0)[:, None]


def _surface(
    points: Floats, corners: Ints, details: np.ndarray, detail_points: Floats, triangles: np.ndarray
) -> tuple[Floats, Ints]:
    """The detail triangles, which give the heights, and the polygon of each."""
    first_vertex, first_triangle, own_vertices, counts = (
        details[name].astype(np.int64) for name in ("first_vertex", "first_triangle", "vertices", "triangles")
    )
    _require(first_vertex + own_vertices <= len(detail_points), "has detail vertices that are not in the tile")
    _require(first_triangle + counts <= len(triangles), "has detail triangles that are not in the tile")
    if counts.sum() > len(triangles):
        raise SceneError("its polygons have more detail triangles than it holds")
    owners = np.repeat(np.arange(len(corners)), counts)
    rows = np.arange(len(owners)) + (first_triangle - (np.cumsum(counts) - counts))[owners]
    index = triangles[rows].astype(np.int64)
    beyond = index - (corners >= 0).sum(axis=1)[owners, None]  # Indices past the corners count detail vertices.
    if (beyond >= own_vertices[owners, None]).any():
        raise SceneError("a detail triangle has a corner that its polygon lacks")
    own_corner = corners[owners[:, None], np.minimum(index, MOST_CORNERS - 1)]
    chosen = np.where(beyond < 0, own_corner, len(points) + first_vertex[owners, None] + beyond)
    return np.concatenate([points, detail_points])[chosen], owners
