"""The shape of a grid's cells: cubes while they are few, and one sheet when they are many.

Either takes its colours from a texture of one texel a cell, so recolouring or blocking cells moves no points.
"""

import math

import numpy as np

from pathing.grid import Grid
from pathing.view.drawing import palette
from pathing.view.drawing.parts import SQUARE, Indices, Part, plain, prisms, squares
from scene.settings import Settings
from scene.support.arrays import Bools, Floats

MOST_CUBES = 100 * 100
CUBE_WIDTH, CUBE_HEIGHT = 0.9, 0.07  # In cells.
_MOST_QUADS = 512 * 512


def has_cubes(grid: Grid) -> bool:
    return grid.walkable.size <= MOST_CUBES


def hair(grid: Grid) -> float:
    """Metres between two level surfaces that keep the upper one in front, with the whole grid in view."""
    return grid._inner.layout.width * max(0.02, max(grid.shape) / 4000)


def tops(grid: Grid, cells: Indices) -> Floats:
    """(n, 3): the middle of the drawn top of each cell."""
    y = grid.height[cells[:, 0], cells[:, 1]] + max(CUBE_HEIGHT * grid._inner.layout.width, hair(grid))
    if grid._height is not None:
        # Enough to clear the nose of a stair, which shows as a rise that is uneven.
        rises, unevenness = _rises(grid, cells)
        y = y + (np.abs(rises) / 2 + np.minimum(unevenness, np.abs(rises))).sum(axis=1)
    return np.insert(grid._inner.layout.to_world(cells), 1, y, axis=1)


def over(grid: Grid, spots: Floats | Indices) -> Floats:
    """(n, 3) points on the drawn cells for (n, 2) grid coordinates, which may be fractions or lie outside."""
    points = tops(grid, np.rint(spots).clip(0, np.subtract(grid.shape, 1)).astype(np.int64))
    points[:, ::2] = grid._inner.layout.to_world(spots)
    return points


def surface(grid: Grid) -> Part:
    """The cells, white and without their texture."""
    if has_cubes(grid):
        return _cubes(grid)
    if grid._height is None:
        return sheet(grid, np.full((2, 2), tops(grid, np.zeros((1, 2), np.int64))[0, 1]), max(grid.shape))
    stride = math.ceil(math.sqrt(grid.walkable.size / _MOST_QUADS))
    return _relief(grid, stride)


def slab(settings: Settings) -> Part:
    """The green base of a level grid. It shows wherever a cell is blocked."""
    assert settings.center is not None and settings.size is not None
    unit = max(2 * settings.node_radius, max(settings.size) / 60)
    return prisms(squares(np.array([settings.center]), np.add(settings.size, 0.4 * unit)), 0.6 * unit, palette.SLAB)


def sheet(grid: Grid, heights: Floats, stride: int, kept: Bools | None = None) -> Part:
    """A lattice with a point on every `stride`th cell corner, and quads between them where `kept`."""
    x, z = (np.minimum(np.arange(n) * stride, most) for n, most in zip(heights.shape, grid.shape, strict=True))
    points, uv = np.empty((*heights.shape, 3)), np.empty((*heights.shape, 2))
    (left, near), width = grid._inner.layout.corner, grid._inner.layout.width
    points[..., 0], points[..., 1], points[..., 2] = left + x[:, None] * width, heights, near + z * width
    uv[..., 0], uv[..., 1] = x[:, None] / grid.shape[0], z / grid.shape[1]
    first, row = np.arange(heights.size).reshape(heights.shape)[:-1, :-1], heights.shape[1]
    faces = (first if kept is None else first[kept]).reshape(-1, 1) + np.array([0, 1, row + 1, 0, row + 1, row])
    return plain(points, faces.reshape(-1, 3), "white", uv=uv.reshape(-1, 2), ruled=True)


def _cubes(grid: Grid) -> Part:
    width = grid._inner.layout.width
    cells = np.argwhere(np.ones(grid.shape, bool) if grid._height is None else grid.walkable)
    middles = tops(grid, cells)
    corners = squares(middles, CUBE_WIDTH * width)
    depth = middles[:, 1] - grid.height[cells[:, 0], cells[:, 1]]
    rises = np.zeros(cells.shape) if grid._height is None else _rises(grid, cells)[0]
    corners[..., 1] += rises @ SQUARE.T * CUBE_WIDTH
    part = prisms(corners, depth, "white")
    part.colors[:] = part.colors * _relief_light(*(rises / width).T).repeat(20)[:, None]
    return part._replace(uv=((cells + 0.5) / grid.shape).repeat(20, axis=0))


def _relief(grid: Grid, stride: int) -> Part:
    """Each corner is as high as the highest walkable cell beside it, so the ground never shows through."""
    heights = np.where(grid.walkable, grid.height, -np.inf)
    if stride > 1:
        for axis in (0, 1):
            heights = np.maximum.reduceat(heights, np.arange(0, grid.shape[axis], stride), axis=axis)
    around = np.pad(heights, 1, constant_values=-np.inf)
    corners = np.maximum(np.maximum(around[1:, 1:], around[:-1, 1:]), np.maximum(around[1:, :-1], around[:-1, :-1]))
    unused = np.isinf(corners)
    corners[unused] = grid.height[0, 0] if unused.all() else corners.max()
    part = sheet(grid, corners + hair(grid), stride, np.isfinite(heights))
    slopes = np.nan_to_num(np.gradient(np.where(unused, np.nan, corners), stride * grid._inner.layout.width))
    part.colors[:] = 255 * _relief_light(*slopes).reshape(-1, 1)
    return part


def _relief_light(along_x: Floats, along_z: Floats) -> Floats:
    return (1 + 0.35 * along_x + 0.2 * along_z - 0.25 * np.hypot(along_x, along_z)).clip(0.7, 1)


def _rises(grid: Grid, cells: Indices) -> tuple[Floats, Floats]:
    """(n, 2) metres gained across each cell along X and Z, and by how much its two sides differ in that.

    The rise is the gentler side's, so a ledge tilts nothing.
    """
    (rises, unevenness), here = np.zeros((2, *cells.shape)), grid.height[cells[:, 0], cells[:, 1]]
    for axis, step in enumerate(np.eye(2, dtype=np.int64)):
        sides = []
        for sign in (1, -1):
            x, z = (cells + sign * step).clip(0, np.subtract(grid.shape, 1)).T
            known = grid.walkable[x, z] & ((x != cells[:, 0]) | (z != cells[:, 1]))
            sides.append(np.where(known, sign * (grid.height[x, z] - here), np.nan))
        ahead, behind = sides
        gentler = np.where(np.abs(ahead) < np.abs(behind), ahead, np.where(np.isnan(behind), ahead, behind))
        lone_ledge = np.isnan(ahead * behind) & (np.abs(gentler) > grid._inner.layout.width)
        rises[:, axis] = np.where((ahead * behind < 0) | lone_ledge, 0, np.nan_to_num(gentler))
        unevenness[:, axis] = np.nan_to_num(np.abs(ahead - behind))
    return rises, unevenness
