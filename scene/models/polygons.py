"""Cutting the polygons of OBJ and PLY files into triangles, concave ones too."""

import numpy as np

from scene.support.arrays import Bools, Floats, Ints
from scene.support.limits import check_triangles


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
        chosen = np.flatnonzero(sizes == size)
        rings = corners[first_corner[chosen, None] + np.arange(size)]
        triangles[first_triangle[chosen, None] + np.arange(size - 2)] = _cut(vertices, rings)
    return triangles


def _cut(vertices: Floats, rings: Ints) -> Ints:
    """Return (n, size - 2, 3) triangles for (n, size) polygons."""
    fans = _fans(rings)
    concave, normals = _overlapping(vertices, fans)
    if rings.shape[1] == 4:
        fans[concave] = _fans(np.roll(rings[concave], -1, axis=1))
    else:
        for polygon in np.flatnonzero(concave):
            _recut(fans[polygon], rings[polygon], vertices, normals[polygon])
    return fans


def _fans(rings: Ints) -> Ints:
    return np.stack(np.broadcast_arrays(rings[:, :1], rings[:, 1:-1], rings[:, 2:]), axis=2)


def _overlapping(vertices: Floats, fans: Ints) -> tuple[Bools, Floats]:
    """Which fans double back, and so reach outside their polygon; and each polygon's normal."""
    hubs = vertices[fans[:, :1, 0]]
    areas = np.cross(vertices[fans[..., 1]] - hubs, vertices[fans[..., 2]] - hubs)
    normals = areas.sum(axis=1)
    return ((areas * normals[:, None]).sum(axis=2) < 0).any(axis=1), normals


def _recut(triangles: Ints, ring: Ints, vertices: Floats, normal: Floats) -> None:
    """Overwrite a concave polygon's fan. One that crosses itself has no right answer, and keeps it."""
    import shapely

    axis = int(np.argmax(np.abs(normal)))
    flat = vertices[ring][:, [axis - 2, axis - 1]]
    index_at = dict(zip(map(tuple, flat.tolist()), ring.tolist(), strict=True))
    try:
        # Exporters join a hole to the outline by a slit, which `make_valid` turns back into a hole.
        outline = shapely.make_valid(shapely.Polygon(flat), method="structure", keep_collapsed=False)
        pieces = shapely.get_coordinates(shapely.constrained_delaunay_triangles(outline)).reshape(-1, 4, 2)[:, :3]
        found = np.array([index_at[x, y] for x, y in pieces.reshape(-1, 2).tolist()], dtype=np.int64).reshape(-1, 3)
    except (KeyError, shapely.errors.ShapelyError):
        return
    if 0 < len(found) <= len(triangles):
        a, b, c = vertices[found].transpose(1, 0, 2)
        triangles[:] = ring[0]  # Spare rows have no area.
        triangles[: len(found)] = np.where((np.cross(b - a, c - a) @ normal < 0)[:, None], found[:, ::-1], found)
