"""A checked triangle mesh in an object's own coordinates, which instances share."""

from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scene.errors import SceneError
from scene.support.arrays import Floats, read_only
from scene.support.frozen import Frozen
from scene.support.limits import MAX_MAGNITUDE, check_triangles
from scene.support.tables import unlabelled
from scene.support.values import wrong

# A point is inside a mesh when its winding number shares a bit with one of these masks.
HOLLOW, ODD_WINDING, ANY_WINDING = 0, 1, -1


class Geometry(Frozen):
    """Read-only `vertices` (n, 3) and `faces` (m, 3). `source` is the file that holds exactly this mesh, if any."""

    vertices: Floats
    faces: NDArray[np.int32]
    source: Path | None

    def __init__(self, vertices: ArrayLike, faces: ArrayLike, source: Path | None = None) -> None:
        points = _rows("vertices", unlabelled("vertices", vertices), "[x, y, z] positions").astype(np.float64)
        corners = _rows("faces", faces, "[i, j, k] triangles")
        check_triangles(len(corners))
        usable = np.abs(points) <= MAX_MAGNITUDE
        if not usable.all():
            row = np.argmin(usable.all(axis=1))
            raise SceneError(f"vertex {row} is not a finite position: {points[row].tolist()}")
        usable = (corners >= 0) & (corners < len(points))
        if corners.dtype.kind == "f":
            usable &= corners == np.floor(corners)
        if not usable.all():
            row = np.argmin(usable.all(axis=1))
            raise SceneError(
                f"face {row} is {corners[row].tolist()}, out of range: an index must be a whole number "
                f"from 0 to {len(points) - 1}, as there are {len(points)} vertices"
            )
        self._set(vertices=read_only(points), faces=read_only(corners.astype(np.int32)), source=source)

    @cached_property
    def hull(self) -> "Geometry":
        """The convex hull, facing outwards. That of a flat mesh is flat."""
        from scipy.spatial import ConvexHull, QhullError

        try:
            hull = ConvexHull(self.vertices)
        except QhullError:
            return self._flat_hull()
        a, b, c = self.vertices[hull.simplices].transpose(1, 0, 2)
        inward = (np.cross(b - a, c - a) * hull.equations[:, :3]).sum(axis=1) < 0
        faces = np.where(inward[:, None], hull.simplices[:, ::-1], hull.simplices)
        used, renumbered = np.unique(faces, return_inverse=True)
        return Geometry(self.vertices[used], renumbered.reshape(-1, 3))

    def _flat_hull(self) -> "Geometry":
        from scipy.spatial import ConvexHull, QhullError

        centred = self.vertices - self.vertices.mean(axis=0)
        plane = np.linalg.svd(centred, full_matrices=False)[2][:2]
        try:
            ring = ConvexHull(centred @ plane.T).vertices
        except (QhullError, ValueError):  # All on one line: no area, so it blocks nothing.
            return self
        return Geometry(self.vertices[ring], [(0, i, i + 1) for i in range(1, len(ring) - 1)])

    @cached_property
    def filling(self) -> int:
        """The rule for its inside: HOLLOW if it is open, ODD_WINDING if some faces are flipped, else ANY_WINDING."""
        # Files split vertices along seams, so edges are matched by position.
        welded = np.unique(self.vertices + 0.0, axis=0, return_inverse=True)[1].reshape(-1)[self.faces]
        tails, heads = welded.ravel(), np.roll(welded, 1, axis=1).ravel()
        real = tails != heads
        tails, heads = tails[real], heads[real]
        edge_keys = np.minimum(tails, heads) * len(self.vertices) + np.maximum(tails, heads)
        balance = np.bincount(np.unique(edge_keys, return_inverse=True)[1], weights=np.sign(heads - tails))
        if (balance % 2).any():
            return HOLLOW
        return ODD_WINDING if balance.any() else ANY_WINDING


def _rows(key: str, value: Any, what: str) -> NDArray[Any]:
    if isinstance(value, list | tuple) and value and all(isinstance(row, dict) for row in value):
        value = [[row.get(axis) for axis in "xyz"] if len(row) == 3 else row for row in value]
    try:
        rows = np.asarray(value)
    except ValueError:  # Ragged.
        rows = np.empty(0)
    if rows.ndim != 2 or rows.shape[1] != 3 or not len(rows) or rows.dtype.kind not in "fiu":
        raise wrong(key, f"a list of one or more {what}", value)
    return rows
