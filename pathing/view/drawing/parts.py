"""What a drawing is made of. Points are in the scene's own coordinates, and light is baked into the colours."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pathing.cells.layout import Layout
from pathing.view.drawing.palette import rgb
from scene.support.arrays import Bytes, Floats

Indices = NDArray[Any]  # Of integers, whatever their width.
Texels = NDArray[np.uint32]


class Part(NamedTuple):
    """Triangles, line segments or dots, as `indices` has three columns, two or one."""

    points: Floats
    indices: Indices  # Of points.
    colors: Bytes  # (n, 3), one for each point.
    opacity: float = 1.0
    width: float = 1.0  # Pixels across a line or a dot.
    on_top: bool = False  # Seen through everything else. A cutaway dims such a part, and removes any other.
    leeway: float = 0.0  # Metres above a cutaway at which it is cut, so that what stands on the last floor is whole.
    texture: Texels | None = None  # Multiplies the colours.
    uv: Floats | None = None  # From 0 to 1 along the texture's first and second index.
    smooth: bool = False  # Whether texels blend into one another.
    ruling: Layout | None = None  # A line parts these columns, once they are large enough to show it.


# The corners of a square, and a block made of a top and four sides, each with corners of its own.
SQUARE = np.array([(-0.5, -0.5), (-0.5, 0.5), (0.5, 0.5), (0.5, -0.5)])
_BLOCK = np.array([(0, 1, 2, 3), (0, 4, 5, 1), (1, 5, 6, 2), (2, 6, 7, 3), (3, 7, 4, 0)])
_BLOCK_NORMALS = np.array([(0, 1, 0), (-1, 0, 0), (0, 0, 1), (1, 0, 0), (0, 0, -1)])
_TUBE_SIDES, _POST_SIDES = 6, 12


def light(normals: NDArray[Any]) -> Floats:
    """How bright surfaces with these unit normals are: 1 facing up, so that a top has its legend's colour."""
    x, y, z = normals.T
    return np.minimum(0.71 + 0.29 * np.abs(y) - 0.13 * x - 0.07 * z, 1.04)


def shaded(colors: Bytes, brightness: Floats) -> Bytes:
    return np.minimum(colors * brightness[..., None], 255).astype(np.uint8)


def plain(points: ArrayLike, indices: Indices, color: str, **style: Any) -> Part:
    """A part of one colour."""
    flat = np.asarray(points, np.float64).reshape(-1, 3)
    return Part(flat, indices, np.tile(rgb(color), (len(flat), 1)), **style)


def quads(corners: Floats, color: str, **style: Any) -> Part:
    """Two triangles for each (4, 3) corners."""
    first = 4 * np.arange(corners.size // 12)[:, None, None]
    return plain(corners, (first + np.array([(0, 1, 2), (0, 2, 3)])).reshape(-1, 3), color, **style)


def squares(centers: Floats, width: ArrayLike) -> Floats:
    """(n, 4, 3) corners of level squares, or of rectangles when `width` gives X and Z."""
    return centers[:, None] + np.insert(SQUARE * np.asarray(width), 1, 0, axis=1)


def prisms(tops: Floats, depth: ArrayLike, color: str) -> Part:
    """Blocks that reach `depth` metres down from their (n, 4, 3) tops. Each takes 20 points."""
    bottoms = tops.copy()
    bottoms[..., 1] -= np.reshape(depth, (-1, 1))
    part = quads(np.concatenate([tops, bottoms], axis=1).take(_BLOCK, axis=1), color)
    return part._replace(colors=np.tile(shaded(rgb(color), light(_BLOCK_NORMALS).repeat(4)), (len(tops), 1)))


def blocks(feet: Floats, width: float, height: float, color: str) -> Part:
    """Blocks that stand on (n, 3) points."""
    return prisms(squares(feet + np.array([0, height, 0]), width), height, color)._replace(leeway=height)


def posts(feet: Floats, radii: Floats, height: float) -> Part:
    """White, round posts that stand on (n, 3) points. Each takes the same number of points."""
    turns = np.arange(_POST_SIDES) * 2 * np.pi / _POST_SIDES
    ring, own = np.column_stack([np.cos(turns), 0 * turns, np.sin(turns)]), np.arange(_POST_SIDES)
    lifts = np.repeat([0.0, height, height], _POST_SIDES)[:, None] * (0, 1, 0)
    points = feet[:, None] + np.tile(ring, (3, 1)) * radii[:, None, None] + lifts
    beside, up, lid = np.roll(own, 1), own + _POST_SIDES, own + 2 * _POST_SIDES
    faces = [(own, beside, up), (beside, np.roll(up, 1), up), (np.full_like(lid, lid[0]), lid, np.roll(lid, 1))]
    indices = np.hstack(faces).T + 3 * _POST_SIDES * np.arange(len(feet))[:, None, None]
    brightness = light(np.vstack([ring, ring, np.tile((0, 1, 0), (_POST_SIDES, 1))]))
    colors = np.tile(shaded(rgb("white"), brightness), (len(feet), 1))
    return Part(points.reshape(-1, 3), indices.reshape(-1, 3), colors, leeway=height)


def dyed(part: Part, colors: Bytes) -> Part:
    """A white part whose points fall into equal runs, with one of (n, 3) colours for each run."""
    dyes = colors.repeat(len(part.points) // len(colors), axis=0)
    return part._replace(colors=(part.colors * (dyes / 255)).round().astype(np.uint8))


def rim(feet: Floats, width: float, color: str) -> Part:
    """Low square frames round (n, 3) points."""
    offsets = np.array([(-0.5, 0.06, 0), (0.5, 0.06, 0), (0, 0.06, -0.5), (0, 0.06, 0.5)]) * width
    sizes = np.array([(0.11, 1.11), (0.11, 1.11), (1.11, 0.11), (1.11, 0.11)]) * width
    tops = [squares(feet + offset, size) for offset, size in zip(offsets, sizes, strict=True)]
    return prisms(np.concatenate(tops), 0.1 * width, color)


def polyline(points: Floats, color: str, **style: Any) -> Part:
    return plain(points, np.arange(max(len(points) - 1, 0))[:, None] + np.array([0, 1]), color, **style)


def dots(points: Floats, color: str, width: float) -> Part:
    """Round marks that keep their size on the screen and are never hidden."""
    return plain(points, np.arange(len(points))[:, None], color, width=width, on_top=True)


def ribbon(points: Floats, width: float, color: str) -> Part:
    """A flat band along a line. Each stretch overshoots a little, which fills the corners."""
    steps = np.diff(points, axis=0) * (1, 0, 1)
    along = steps / np.maximum(np.linalg.norm(steps, axis=1, keepdims=True), 1e-12) * width / 2
    across = along[:, ::-1] * (1, 0, -1)
    tails, heads = points[:-1] - along / 3, points[1:] + along / 3
    return quads(np.stack([tails - across, heads - across, heads + across, tails + across], axis=1), color)


def tubes(lines: Floats, radii: Floats, color: str) -> Part:
    """Round tubes along (n, m, 3) lines, each in an upright plane. `radii` broadcasts to (n, m)."""
    ahead = np.gradient(lines, axis=1)
    whole = lines[:, -1:] - lines[:, :1]
    ahead = np.where(np.abs(ahead).max(axis=2, keepdims=True) > 1e-12, ahead, whole)
    across = np.cross(whole, (0, 1, 0))
    across = np.where(np.abs(across).max(axis=2, keepdims=True) > 1e-9, across, (0, 0, 1))
    frame = np.stack(np.broadcast_arrays(across, np.cross(across, ahead)), axis=2)
    frame /= np.linalg.norm(frame, axis=3, keepdims=True).clip(1e-300)
    turns = np.arange(_TUBE_SIDES) * 2 * np.pi / _TUBE_SIDES
    normals = np.column_stack([np.cos(turns), np.sin(turns)]) @ frame
    points = lines[:, :, None] + normals * radii[..., None, None]
    ring = np.arange(points.size // 3).reshape(points.shape[:3])
    turned = np.roll(ring, 1, axis=2)
    faces = np.stack([ring[:, :-1], turned[:, :-1], turned[:, 1:], ring[:, :-1], turned[:, 1:], ring[:, 1:]], axis=-1)
    return Part(points.reshape(-1, 3), faces.reshape(-1, 3), shaded(rgb(color), light(normals.reshape(-1, 3))))


def arrows(centers: Floats, directions: NDArray[Any], length: float, color: str) -> Part:
    """Flat arrows at (n, 3) points, along (n, 2) directions on XZ."""
    along = np.insert(directions / np.linalg.norm(directions, axis=1, keepdims=True), 1, 0, axis=1) * length
    shape = np.array([(0.5, 0), (0.05, 0.27), (0.05, -0.27), (0.05, 0.07), (-0.5, 0.07), (-0.5, -0.07), (0.05, -0.07)])
    points = centers[:, None] + shape @ np.stack([along, along[:, ::-1] * (1, 0, -1)], axis=1)
    faces = len(shape) * np.arange(len(centers))[:, None, None] + np.array([(0, 1, 2), (3, 4, 5), (3, 5, 6)])
    return plain(points, faces.reshape(-1, 3), color)


def merged(parts: Iterable[Part | None]) -> Part | None:
    """Untextured parts as one, in the style of the first."""
    given = [part for part in parts if part is not None and len(part.indices)]
    if len(given) < 2:
        return given[0] if given else None
    starts = np.cumsum([0, *(len(part.points) for part in given[:-1])])
    return given[0]._replace(
        points=np.concatenate([part.points for part in given]),
        indices=np.concatenate([part.indices + start for part, start in zip(given, starts, strict=True)]),
        colors=np.concatenate([part.colors for part in given]),
    )
