"""The shape of a grid's cells: cubes while they are few, and when they are many one sheet, or strips for storeys.

Either takes its colours from a texture of one texel a cell, so recolouring or blocking cells moves no points.
"""

import math
from typing import NamedTuple

import numpy as np

from pathing.cells.cells import Cells
from pathing.cells.neighbours import NO_CELL
from pathing.view.drawing import palette
from pathing.view.drawing.parts import SQUARE, Part, Texels, plain, prisms, quads, squares
from scene.settings import Settings
from scene.support.arrays import Bools, Floats, Ints

MOST_CUBES = 100 * 100
CUBE_WIDTH, CUBE_HEIGHT = 0.9, 0.07  # In cells.
_MOST_QUADS = 512 * 512
_STEEPEST = 1.5  # Cell widths. A strip slopes up to a neighbour that is no higher than this, and breaks at any other.


def has_cubes(cells: Cells) -> bool:
    return len(cells) <= MOST_CUBES


def marker_width(settings: Settings) -> float:
    """Metres across the blocks that stand for characters. A NavMesh's voxels are far too small to go by."""
    return 2 * (settings.body_radius if settings.method == "navmesh" else settings.node_radius)


def depth_bias(cells: Cells) -> float:
    """Metres between two level surfaces that keep the upper one in front, with the whole grid in view."""
    return cells.layout.width * max(0.02, max(cells.layout.shape) / 4000)


def thickness(cells: Cells) -> float:
    """Metres from a level cell's height to its drawn top."""
    return max(CUBE_HEIGHT * cells.layout.width, depth_bias(cells))


def surfaces_of(cells: Cells) -> Bools:
    """The cells that lie on something, walkable or not. Without a stack, only the walkable ones are known to."""
    if cells.stack is None:
        return cells.walkable
    return np.concatenate([~cells.stack.void, np.ones(len(cells.stack.hidden), bool)])


def tops(cells: Cells, which: Ints) -> Floats:
    """(n, 3): the middle of the drawn top of each of n cells."""
    points = cells.centers(which)
    points[:, 1] += thickness(cells)
    if cells.height is not None:
        # Enough to clear the nose of a stair, which shows as a rise that is uneven.
        rises, unevenness = _rises(cells, which)
        points[:, 1] += (np.abs(rises) / 2 + np.minimum(unevenness, np.abs(rises))).sum(axis=1)
    return points


def dear_corners(cells: Cells) -> Part | None:
    """A triangle in the corner of each cube that costs more than 1."""
    if cells.cost is None or not has_cubes(cells):
        return None
    middles = tops(cells, np.flatnonzero(cells.walkable & (cells.cost > 1)))
    corner = np.array([(-0.45, 0.01, -0.45), (-0.45, 0.01, -0.05), (-0.05, 0.01, -0.45)]) * cells.layout.width
    return plain(middles[:, None] + corner, np.arange(3 * len(middles)).reshape(-1, 3), palette.DEAR)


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


def centred(cells: Cells, points: Floats) -> Floats:
    """(n, 3) world points, moved to the middle of their columns. Those off the grid stay where they are."""
    columns = cells.layout.columns_at(points)
    middles = np.insert(cells.layout.to_world(columns), 1, points[:, 1], axis=1)
    return np.where((cells.in_columns(columns) != NO_CELL)[:, None], middles, points)


def over(cells: Cells, points: Floats) -> Floats:
    """(n, 3) world points, raised or lowered onto the drawn cells."""
    return draped(cells, cells.layout.to_grid(points), points[:, 1])


class Shape(NamedTuple):
    """The cells, white, and where each one's colour goes in their texture."""

    part: Part
    size: tuple[int, int]  # The texture's.
    order: Ints | None = None  # The cell of each texel, counted along the rows. None when texel n is that of cell n.

    def painted(self, texels: Texels) -> Part:
        """The cells with a colour each."""
        texels = texels if self.order is None else texels[self.order]
        fits = len(texels) == math.prod(self.size)
        return self.part._replace(texture=texels.reshape(self.size) if fits else np.resize(texels, self.size))

    def texels_of(self, cells: Ints) -> Ints:
        return cells if self.order is None else np.argsort(self.order)[cells]


def shape_of(cells: Cells) -> Shape:
    if has_cubes(cells):
        return Shape(_cubes(cells), _cube_texture_shape(cells))
    if cells.height is None:
        flat = _sheet(cells, np.full((2, 2), tops(cells, np.array([0]))[0, 1]), max(cells.layout.shape))
        return Shape(flat, cells.layout.shape)
    return Shape(_relief(cells), cells.layout.shape) if cells.stack is None else _strips(cells)


def same_shape(old: Cells, new: Cells) -> bool:
    """Whether two grids that are numbered alike have the same `shape_of`."""
    if old.height is None or new.height is None:
        return old.height is new.height
    has_strips = new.stack is not None and not has_cubes(new)
    return (has_strips or np.array_equal(old.walkable, new.walkable)) and np.array_equal(old.height, new.height)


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
    return plain(points, faces.reshape(-1, 3), "white", uv=uv.reshape(-1, 2), ruling=cells.layout)


def _cube_texture_shape(cells: Cells) -> tuple[int, int]:
    """In rows, as a single one would be longer than some graphics cards allow."""
    row = cells.layout.shape[1]
    return math.ceil(len(cells) / row), row


def _cubes(cells: Cells) -> Part:
    width, shape = cells.layout.width, _cube_texture_shape(cells)
    drawn = np.arange(len(cells)) if cells.height is None else np.flatnonzero(surfaces_of(cells))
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


def _strips(cells: Cells) -> Shape:
    """Every storey as strips along Z, a cell wide. A level strip is one quad, and its cells are a run of texels."""
    width, is_surface = cells.layout.width, surfaces_of(cells)
    behind, ahead, left, right = (_joined(cells, is_surface, direction) for direction in (6, 2, 4, 0))
    first = behind
    for _ in range(cells.layout.shape[1].bit_length()):
        first = first[first]
    columns = cells.columns(np.arange(len(cells)))
    order = np.lexsort((columns[:, 1], first))
    # As in `_relief`, a corner is as high as the highest cell beside it.
    sides = np.maximum(cells.heights, cells.heights[np.array([left, right])])
    near, far = (np.maximum(sides, sides[:, beside])[:, order] for beside in (behind, ahead))
    rises, (x, z), row = far - near, columns[order].T, math.ceil(math.sqrt(len(cells)))
    is_sloped = rises.any(axis=0)
    stride = math.ceil(max(int(is_sloped.sum()), 1) / _MOST_QUADS)
    is_bent = np.abs(np.diff(rises, prepend=0)).max(axis=0) > 4 * depth_bias(cells) / stride**2
    breaks = (behind[order] == order) | is_bent | np.diff(is_sloped, prepend=False) | (is_sloped & (z % stride == 0))
    breaks[::row] = True
    starts = np.flatnonzero(breaks)
    lasts = np.append(starts[1:], len(cells)) - 1
    starts, lasts = starts[is_surface[order[starts]]], lasts[is_surface[order[starts]]]
    heights = np.column_stack([near[0, starts], far[0, lasts], far[1, lasts], near[1, starts]])
    lengths = lasts - starts + 1
    offsets = (SQUARE + 0.5) * np.column_stack([np.ones(len(starts)), lengths])[:, None]
    plan = cells.layout.to_world(np.column_stack([x, z])[starts, None] + offsets - 0.5)
    size = math.ceil(len(cells) / row), row
    # Along the middle of a row, since smoothed edges sample a little beyond a quad, and the next row is another place.
    uv = (np.column_stack(np.divmod(starts, row))[:, None] + offsets * (0, 1) + (0.5, 0)) / size
    corners = np.stack([plan[..., 0], heights + depth_bias(cells), plan[..., 1]], axis=-1)
    part = quads(corners, "white", uv=uv.reshape(-1, 2), ruling=cells.layout)
    slopes = (heights[:, 3] - heights[:, 0]) / width, (heights[:, 1] - heights[:, 0]) / (lengths * width)
    part.colors[:] = 255 * _relief_light(*slopes).repeat(4)[:, None]
    return Shape(part, size, order)


def _joined(cells: Cells, is_surface: Bools, direction: int) -> Ints:
    """Each cell's neighbour on the same stretch of ground, or the cell itself if it has none."""
    own = np.arange(len(cells))
    beside = cells.of_neighbours(own, direction, NO_CELL)
    is_near = np.abs(cells.heights[beside] - cells.heights) <= _STEEPEST * cells.layout.width
    return np.where((beside != NO_CELL) & is_surface & is_surface[beside] & is_near, beside, own)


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
    if cells.stack is not None:  # Ground that is level in two directions is a tread, even on a winding stair.
        is_level = np.array([(climb(direction) == 0) | (climb(direction ^ 4) == 0) for direction in range(4)])
        rises[is_level.sum(axis=0) > 1] = 0
    return rises, unevenness
