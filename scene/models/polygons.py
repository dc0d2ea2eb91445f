"""Cutting the polygons, strips and fans of model files into triangles. Polygons may be concave, or have holes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from scene.errors import SceneError
from scene.models.nodes import compact
from scene.shapes.geometry import Geometry
from scene.support.arrays import Bools, Floats, Ints
from scene.support.limits import check_triangles

_POLYGONS_AT_ONCE = 50_000  # More would hold up Ctrl-C, and take many times the mesh's memory.


def polygon_mesh(vertices: NDArray[Any], corners: NDArray[Any], sizes: Ints) -> Geometry | None:
    """The mesh of polygons as a file lists them, or None for none. Loose edges and points block nothing."""
    points = vertices.astype(np.float64)
    indices = checked_indices(corners[np.repeat(sizes >= 3, sizes)], len(points))
    return compact(points, triangulate(points, indices, sizes[sizes >= 3]))


def checked_indices(corners: NDArray[Any], vertices: int) -> Ints:
    """A file's numbers as indices into this many vertices."""
    unusable = corners[~((corners >= 0) & (corners < vertices) & (corners == np.floor(corners)))]
    if unusable.size:
        raise SceneError(f"face index {unusable[0]:g} is out of range: there are {vertices} vertices")
    return corners.astype(np.int64)


def strip_triangles(corners: NDArray[Any], sizes: Ints, *, fans: bool = False) -> NDArray[Any]:
    """Return the (m, 3) triangles of strips or fans that lie end to end in `corners`, all wound alike.

    >>> strip_triangles(np.arange(7), np.array([4, 3])).tolist()
    [[0, 1, 2], [1, 3, 2], [4, 5, 6]]
    >>> strip_triangles(np.arange(4), np.array([4]), fans=True).tolist()
    [[0, 1, 2], [0, 2, 3]]
    """
    counts = np.maximum(sizes - 2, 0)
    check_triangles(int(counts.sum()))
    starts = np.repeat(np.cumsum(sizes) - sizes, counts)
    steps = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    offsets = [steps * 0, steps + 1, steps + 2] if fans else [steps, steps + 1 + steps % 2, steps + 2 - steps % 2]
    return corners[starts[:, None] + np.column_stack(offsets)]


def triangulate(vertices: Floats, corners: Ints, sizes: Ints) -> Ints:
    """Return (m, 3) triangles, `size - 2` for each polygon in turn.

    `corners` holds the polygons' valid vertex indices end to end, and `sizes` how many each has: 3 or more.

    >>> dart = np.array([[0, 0, 0], [2, 1, 0], [4, 0, 0], [2, 4, 0]], dtype=float)
    >>> triangulate(dart, np.arange(4), np.array([4])).tolist()
    [[1, 2, 3], [1, 3, 0]]
    """
    counts = sizes - 2
    check_triangles(int(counts.sum()))
    if len(corners) == 3 * len(sizes):
        return corners.reshape(-1, 3)
    triangles = np.empty((counts.sum(), 3), dtype=np.int64)
    first_corner, first_triangle = np.cumsum(sizes) - sizes, np.cumsum(counts) - counts
    for size in np.unique(sizes).tolist():
        alike = np.flatnonzero(sizes == size)
        for chosen in np.array_split(alike, 1 + len(alike) // _POLYGONS_AT_ONCE):
            rings = corners[first_corner[chosen, None] + np.arange(size)]
            triangles[first_triangle[chosen, None] + np.arange(size - 2)] = _cut(vertices, rings)
    return triangles


def _cut(vertices: Floats, rings: Ints) -> Ints:
    """Return (n, size - 2, 3) triangles for (n, size) polygons."""
    fans = _fans(rings)
    concave = _overlapping(vertices, fans)[0]
    if rings.shape[1] == 4:
        fans[concave] = _fans(np.roll(rings[concave], -1, axis=1))
    else:
        for polygon in np.flatnonzero(concave):
            _recut(fans[polygon], rings[polygon], vertices)
    return fans


def _fans(rings: Ints) -> Ints:
    return np.stack(np.broadcast_arrays(rings[:, :1], rings[:, 1:-1], rings[:, 2:]), axis=2)


def _overlapping(vertices: Floats, fans: Ints) -> tuple[Bools, Floats]:
    """Which fans double back, and so reach outside their polygon; and each polygon's normal."""
    hubs = vertices[fans[:, :1, 0]]
    areas = np.cross(vertices[fans[..., 1]] - hubs, vertices[fans[..., 2]] - hubs)
    normals = areas.sum(axis=1)
    return ((areas * normals[:, None]).sum(axis=2) < 0).any(axis=1), normals


def _recut(triangles: Ints, ring: Ints, vertices: Floats) -> None:
    """Overwrite a concave polygon's fan. One that crosses itself has no right answer, and keeps it."""
    found = outline_triangles(vertices, ring, [])
    if 0 < len(found) <= len(triangles):
        triangles[:] = ring[0]  # Spare rows have no area.
        triangles[: len(found)] = found


def outline_triangles(vertices: Floats, ring: Ints, holes: list[Ints]) -> Ints:
    """Return the (m, 3) triangles that fill one polygon and leave its holes open, or none if its edges cross."""
    import shapely

    normal = _overlapping(vertices, _fans(ring[None]))[1][0]
    axis = int(np.argmax(np.abs(normal)))
    flat = [vertices[loop][:, [axis - 2, axis - 1]] for loop in (ring, *holes)]
    indices = np.concatenate([ring, *holes]).tolist()
    index_at = dict(zip(map(tuple, np.concatenate(flat).tolist()), indices, strict=True))
    try:
        # Exporters join a hole to the outline by a slit, which `make_valid` turns back into a hole.
        outline = shapely.make_valid(shapely.Polygon(flat[0], flat[1:]), method="structure", keep_collapsed=False)
        pieces = shapely.get_coordinates(shapely.constrained_delaunay_triangles(outline)).reshape(-1, 4, 2)[:, :3]
        found = np.array([index_at[x, y] for x, y in pieces.reshape(-1, 2).tolist()], dtype=np.int64).reshape(-1, 3)
    except (KeyError, shapely.errors.ShapelyError):
        return np.empty((0, 3), dtype=np.int64)
    a, b, c = vertices[found].transpose(1, 0, 2)
    return np.where((np.cross(b - a, c - a) @ normal < 0)[:, None], found[:, ::-1], found)
