"""The triangles of the built-in shapes, about the origin and facing outwards."""

from functools import cache

import numpy as np

from scene.shapes.geometry import Geometry
from scene.support.arrays import Floats, Ints, read_only

_CYLINDER_SIDES = 64
_MERIDIANS, _PARALLELS = 32, 8


@cache
def cube() -> Geometry:
    """From -1 to 1 on each axis."""
    corners = [(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]
    sides = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    return Geometry(corners, [face for a, b, c, d in sides for face in ((a, b, c), (a, c, d))])


@cache
def square() -> Geometry:
    """From -1 to 1 on X and Z, facing up."""
    return Geometry([(-1, 0, -1), (-1, 0, 1), (1, 0, 1), (1, 0, -1)], [(0, 1, 2), (0, 2, 3)])


@cache
def cylinder(sides: int = _CYLINDER_SIDES) -> Geometry:
    """Radius 1, from -1 to 1 on Y."""
    return _lathe(np.array([1.0, 1.0]), np.array([-1.0, 1.0]), 1.0, sides)


def capsule(radius: float, half_axis: float) -> Geometry:
    """Half spheres centred `half_axis` above and below the origin: a sphere when that is 0."""
    angles = np.arange(_PARALLELS) * (np.pi / 2 / _PARALLELS)
    radii, heights = radius * np.cos(angles), half_axis + radius * np.sin(angles)
    lower = slice(None, None if half_axis else 0, -1)  # A sphere's halves share their equator.
    radii, heights = np.concatenate([radii[lower], radii]), np.concatenate([-heights[lower], heights])
    return _lathe(radii, heights, half_axis + radius, _MERIDIANS)


def _lathe(radii: Floats, heights: Floats, tip: float, sides: int) -> Geometry:
    """Rings about Y from the bottom up, closed by fans at -tip and tip."""
    angles = np.arange(sides) * (2 * np.pi / sides)
    x, z = np.outer(radii, np.cos(angles)), np.outer(radii, np.sin(angles))
    rings = np.stack([x, np.broadcast_to(heights[:, None], x.shape), z], axis=-1).reshape(-1, 3)
    return Geometry(np.vstack([rings, (0, -tip, 0), (0, tip, 0)]), _lathe_faces(len(rings), sides))


@cache
def _lathe_faces(points: int, sides: int) -> Ints:
    here = np.arange(points).reshape(-1, sides)
    beside = np.roll(here, -1, axis=1)
    bottom, top = np.full(sides, points), np.full(sides, points + 1)
    strips = [
        (here[:-1], here[1:], beside[1:]),
        (here[:-1], beside[1:], beside[:-1]),
        (bottom, here[0], beside[0]),
        (top, beside[-1], here[-1]),
    ]
    return read_only(np.concatenate([np.stack(strip, axis=-1).reshape(-1, 3) for strip in strips]))
