"""Volumes and carvers as Unity uses them: their outline seen from above, between their lowest and highest points."""

import numpy as np

from scene.shapes.solids import Solid
from scene.support.arrays import Bools, Floats


def are_in_prism(solid: Solid, points: Floats, *, margin: float = 0.0, under: float = 0.0) -> Bools:
    """Which of (n, 3) points lie within `margin` of the outline, from `under` below the solid to its top."""
    low, high = np.add(solid.bounds, (-margin, -under, -margin, margin, 0, margin)).reshape(2, 3)
    inside = np.asarray(((points >= low) & (points <= high)).all(axis=1))
    spots, corners = points[inside, ::2], _outline(solid)
    is_within, gap = np.full(len(spots), len(corners) > 2), np.full(len(spots), np.inf)
    for corner, edge in zip(corners, np.roll(corners, -1, axis=0) - corners, strict=True):
        ways = spots - corner
        is_within &= edge[0] * ways[:, 1] >= edge[1] * ways[:, 0]
        if margin:
            along = (ways @ edge / max(edge @ edge, 1e-300)).clip(0, 1)
            gap = np.minimum(gap, np.hypot(*(ways - along[:, None] * edge).T))
    inside[inside] = is_within | (gap < margin)
    return inside


def _outline(solid: Solid) -> Floats:
    """The corners of its convex hull, anticlockwise in (x, z). A solid with no width has only its two ends."""
    from scipy.spatial import ConvexHull, QhullError

    spots = np.unique(solid.triangles()[0][:, ::2], axis=0)
    try:
        return spots[ConvexHull(spots).vertices]
    except (QhullError, ValueError):
        return spots[[0, -1]]
