"""Volumes and carvers as Unity uses them: their outline seen from above, between their lowest and highest points."""

import math
from typing import NamedTuple

import numpy as np

from pathing.scan.bake.heightfield import FORBIDDEN
from pathing.scan.bake.open_spans import OpenSpans
from scene.physics.vectors import Vec
from scene.shapes.solids import Solid
from scene.support.arrays import Bools, Floats
from scene.support.kernels import kernel


class Prism(NamedTuple):
    corners: Floats  # (n, 2): anticlockwise in (x, z). A solid with no width has only its two ends.
    margin: float  # Metres by which the outline is grown.
    low: Vec
    high: Vec

    @classmethod
    def of(cls, solid: Solid, *, margin: float = 0.0, under: float = 0.0) -> "Prism":
        """It reaches from `under` below the solid to its top."""
        from scipy.spatial import ConvexHull, QhullError

        spots = np.unique(solid.triangles()[0][:, ::2].copy().view(complex)).view(float).reshape(-1, 2)
        try:
            corners = spots[ConvexHull(spots).vertices]
        except (QhullError, ValueError):
            corners = spots[[0, -1]]
        x, y, z, far_x, top, far_z = solid.bounds
        return cls(corners, float(margin), (x - margin, y - under, z - margin), (far_x + margin, top, far_z + margin))


@kernel
def find_inside(prism: Prism, points: Floats, is_inside: Bools) -> None:
    for row in range(len(points)):
        is_inside[row] = _holds(prism, points[row, 0], points[row, 1], points[row, 2])


@kernel
def mark_area(prism: Prism, rank: int, xs: Floats, zs: Floats, spans: OpenSpans) -> None:
    """Give the spans within a volume its rank, or block them. `xs` and `zs` are the centres of their columns."""
    first_z, stop_z = 0, len(zs)
    for z in zs:
        first_z += z < prism.low[2]
        stop_z -= z > prism.high[2]
    for x in range(len(xs)):
        if not prism.low[0] <= xs[x] <= prism.high[0]:
            continue
        for span in range(spans.first[x * len(zs) + first_z], spans.first[x * len(zs) + stop_z]):
            if _holds(prism, xs[x], spans.height[span], zs[spans.column[span] - x * len(zs)]):
                if rank == FORBIDDEN:
                    spans.walkable[span] = False
                else:
                    spans.rank[span] = rank


@kernel(inner=True)
def _holds(prism: Prism, x: float, y: float, z: float) -> bool:
    corners, margin, low, high = prism
    if not (low[1] <= y <= high[1] and low[0] <= x <= high[0] and low[2] <= z <= high[2]):
        return False
    is_within = len(corners) > 2
    for row in range(len(corners)):
        way_x, way_z = x - corners[row - 1, 0], z - corners[row - 1, 1]
        edge_x, edge_z = corners[row, 0] - corners[row - 1, 0], corners[row, 1] - corners[row - 1, 1]
        is_within &= edge_x * way_z >= edge_z * way_x
        if margin:
            along = min(max((way_x * edge_x + way_z * edge_z) / max(edge_x**2 + edge_z**2, 1e-300), 0.0), 1.0)
            if math.sqrt((way_x - along * edge_x) ** 2 + (way_z - along * edge_z) ** 2) < margin:
                return True
    return is_within
