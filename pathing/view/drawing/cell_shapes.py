"""The shape of a grid's cells: cubes while they are few, and one sheet when they are many.

Either takes its colours from a texture of one texel a cell, so recolouring or blocking cells moves no points.
"""

import math

import numpy as np

from pathing.cells.cells import Cells
from pathing.cells.neighbours import NO_CELL
from pathing.view.drawing import palette
from pathing.view.drawing.parts import SQUARE, Part, Texels, plain, prisms, squares
from scene.settings import Settings
from scene.support.arrays import Bools, Floats, Ints

MOST_CUBES = 100 * 100
CUBE_WIDTH, CUBE_HEIGHT = 0.9, 0.07  # In cells.
_MOST_QUADS = 512 * 512


def has_cubes(cells: Cells) -> bool:
    return len(cells) <= MOST_CUBES


def depth_bias(cells: Cells) -> float:
    """Metres between two level surfaces that keep the upper one in front, with the whole grid in view."""
    return cells.layout.width * max(0.02, max(cells.layout.shape) / 4000)


def tops(cells: Cells, which: Ints) -> Floats:
    """(n, 3): the middle of the drawn top of each of n cells."""
    points = cells.centers(which)
    points[:, 1] += max(CUBE_HEIGHT * cells.layout.width, depth_bias(cells))
    if cells.height is not None:
        # Enough to clear the nose of a stair, which shows as a rise that is uneven.
        rises, unevenness = _rises(cells, which)
        points[:, 1] += (np.abs(rises) / 2 + np.minimum(unevenness, np.abs(rises))).sum(axis=1)
    return points


def outline(cells: Cells, cell: int) -> Floats:
    """A closed line round the drawn top of a cell."""
    return squares(tops(cells, np.array([cell])), cells.layout.width)[0, [0, 1, 2, 3, 0]]


def cells_near(cells: Cells, spots: Floats, heights: Floats) -> Ints:
    """The cells at (n, 2) grid coordinates and n heights. For a spot outside the grid, the nearest on its edge."""
    columns = np.rint(spots).clip(0, np.subtract(cells.layout.shape, 1))
    return cells.at(np.insert(cells.layout.to_world(columns), 1, heights, axis=1))


def draped(cells: Cells, spots: Floats, heights: Floats) -> Floats:
    """(n, 3) world points at those grid coordinates, on the drawn tops of `cells_near` them."""
    return np.insert(cells.layout.to_world(spots), 1, tops(cells, cells_near(cells, spots, heights))[:, 1], axis=1)


def over(cells: Cells, points: Floats) -> Floats:
    """(n, 3) world points, raised or lowered onto the drawn cells."""
    return draped(cells, cells.layout.to_grid(points), points[:, 1])


def shape_of(cells: Cells) -> Part:
    """The cells, white and without their texture."""
    if has_cubes(cells):
        return _cubes(cells)
    if cells.height is None:
        return _sheet(cells, np.full((2, 2), tops(cells, np.array([0]))[0, 1]), max(cells.layout.shape))
    return _relief(cells)


def texture_of(cells: Cells, texels: Texels) -> Texels:
    """A colour for each cell as the texture of `shape_of`. Counted along its rows, texel n is that of cell n."""
    return np.resize(texels, _cube_texture_shape(cells)) if has_cubes(cells) else cells.face(texels)


def slab(settings: Settings) -> Part:
    """The green base of a level grid. It shows wherever a cell is blocked."""
    assert settings.center is not None and settings.size is not None
    unit = max(2 * settings.node_radius, max(settings.size) / 60)
    return prisms(squares(np.array([settings.center]), np.add(settings.size, 0.4 * unit)), 0.6 * unit, palette.SLAB)


def _sheet(cells: Cells, heights: Floats, stride: int, kept: Bools | None = None) -> Part:
    """A lattice with a point on every `stride`th cell corner, and quads between them where `kept`."""
    (left, near), width, shape = cells.layout
    x, z = (np.minimum(np.arange(n) * stride, most) for n, most in zip(heights.shape, shape, strict=True))
    points, uv = np.empty((*heights.shape, 3)), np.empty((*heights.shape, 2))
    points[..., 0] = left + x[:, None] * width
    points[..., 1] = heights
    points[..., 2] = near + z * width
    uv[..., 0], uv[..., 1] = x[:, None] / shape[0], z / shape[1]
    first = np.arange(heights.size).reshape(heights.shape)[:-1, :-1]
    row = heights.shape[1]
    faces = (first if kept is None else first[kept]).reshape(-1, 1) + np.array([0, 1, row + 1, 0, row + 1, row])
    return plain(points, faces.reshape(-1, 3), "white", uv=uv.reshape(-1, 2), ruled=True)


def _cube_texture_shape(cells: Cells) -> tuple[int, int]:
    """In rows, as a single one would be longer than some graphics cards allow."""
    row = cells.layout.shape[1]
    return math.ceil(len(cells) / row), row


def _cubes(cells: Cells) -> Part:
    width, shape = cells.layout.width, _cube_texture_shape(cells)
    drawn = np.arange(len(cells)) if cells.height is None else np.flatnonzero(cells.walkable)
    middles = tops(cells, drawn)
    corners = squares(middles, CUBE_WIDTH * width)
    rises = np.zeros((len(drawn), 2)) if cells.height is None else _rises(cells, drawn)[0]
    corners[..., 1] += rises @ SQUARE.T * CUBE_WIDTH
    part = prisms(corners, middles[:, 1] - cells.heights[drawn], "white")
    part.colors[:] = part.colors * _relief_light(*(rises / width).T).repeat(20)[:, None]
    return part._replace(uv=((np.column_stack(np.divmod(drawn, shape[1])) + 0.5) / shape).repeat(20, axis=0))


def _relief(cells: Cells) -> Part:
    """A sheet with each corner as high as the highest walkable cell beside it, so the ground never shows through."""
    heights = cells.face(np.where(cells.walkable, cells.heights, -np.inf))
    stride = math.ceil(math.sqrt(heights.size / _MOST_QUADS))
    if stride > 1:
        for axis in (0, 1):
            heights = np.maximum.reduceat(heights, np.arange(0, heights.shape[axis], stride), axis=axis)
    around = np.pad(heights, 1, constant_values=-np.inf)
    corners = np.maximum(np.maximum(around[1:, 1:], around[:-1, 1:]), np.maximum(around[1:, :-1], around[:-1, :-1]))
    unused = np.isinf(corners)
    corners[unused] = cells.heights[0] if unused.all() else corners.max()
    part = _sheet(cells, corners + depth_bias(cells), stride, np.isfinite(heights))
    slopes = np.nan_to_num(np.gradient(np.where(unused, np.nan, corners), stride * cells.layout.width))
    part.colors[:] = 255 * _relief_light(*slopes).reshape(-1, 1)
    return part


def _relief_light(along_x: Floats, along_z: Floats) -> Floats:
    return (1 + 0.35 * along_x + 0.2 * along_z - 0.25 * np.hypot(along_x, along_z)).clip(0.7, 1)


def _rises(cells: Cells, which: Ints) -> tuple[Floats, Floats]:
    """(n, 2) metres gained across each cell along X and Z, and by how much its two sides differ in that.

    The rise is the gentler side's, so a ledge tilts nothing.
    """

    def climb(direction: int) -> Floats:
        beside = cells.neighbours(which, direction)
        known = (beside != NO_CELL) & cells.walkable[beside]
        return np.where(known, cells.heights[beside] - cells.heights[which], np.nan)

    rises, unevenness = np.zeros((2, len(which), 2))
    for axis, direction in enumerate((0, 2)):  # Towards +X, and towards +Z.
        ahead, behind = climb(direction), -climb(direction ^ 4)
        gentler = np.where(np.abs(ahead) < np.abs(behind), ahead, np.where(np.isnan(behind), ahead, behind))
        lone_ledge = np.isnan(ahead * behind) & (np.abs(gentler) > cells.layout.width)
        rises[:, axis] = np.where((ahead * behind < 0) | lone_ledge, 0, np.nan_to_num(gentler))
        unevenness[:, axis] = np.nan_to_num(np.abs(ahead - behind))
    return rises, unevenness
