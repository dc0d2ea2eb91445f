"""Walls that are painted and erased a tile at a time. Each function returns a new scene.

Painted walls are `tiles` objects, one for each height that they stand at, so a saved file shows them as rows of #.
"""

import math
from collections import defaultdict
from itertools import count
from typing import NamedTuple

import numpy as np

from pathing.grid import Grid
from pathing.scan.rules import USUAL_STEP
from pathing.view.drawing.cell_shapes import marker_width
from pathing.view.editor.edits import blocking_layer
from scene import Scene, SceneObject
from scene.graph_input import graph_of
from scene.support.arrays import Bools, Floats, Ints
from scene.support.values import folded

_NAME = "Painted walls"
_BLOCK = 32  # Tiles. A map grows by this many at once, since all of it is scanned again when it does.
_MOST_BOXES = 2000  # A map with more is slow to rebuild, so new walls go into another.
_MOST_BANDS = 16  # Of height, on hills. Each has a map of its own.
_STOREY_BAND = 0.25  # Metres. Where floors lie over floors, a wall must reach into neither the next nor the last.
_CLOSE = 1e-6


class Canvas(NamedTuple):
    """The tiles that can be painted on a grid. A tile is a cell, or as many of a NavMesh's as a character is wide."""

    grid: Grid
    width: float  # Of a tile, in metres.
    rise: float  # The least that a wall stands above the ground.

    @classmethod
    def of(cls, grid: Grid) -> "Canvas":
        settings, cells = grid.settings, grid._inner.cells
        width = round(max(round(marker_width(settings) / cells.layout.width), 1) * cells.layout.width, 9)
        rise = width if cells.stack is None else min(width, 1.0)
        if cells.height is not None:  # The wall may count as ground too, and must not be a mere step.
            rise = max(rise, min(2 * settings.get("max_step", USUAL_STEP), 2.0))
        graph = graph_of(grid.scene, settings)
        return cls(grid, width, max(rise, graph.offset + width if graph else 0.0))

    @property
    def corner(self) -> Floats:
        return np.array(self.grid._inner.layout.corner)

    @property
    def shape(self) -> Ints:
        return np.ceil(np.multiply(self.grid.shape, self.grid._inner.layout.width / self.width) - _CLOSE).astype(int)

    def tiles_at(self, points: Floats) -> Ints:
        """The (..., 2) tiles under (..., 3) world points."""
        return np.floor((points[..., ::2] - self.corner) / self.width).astype(np.int64)

    def middles(self, tiles: Ints, heights: Floats) -> Floats:
        return np.insert(self.corner + (tiles + 0.5) * self.width, 1, heights, axis=1)

    def bands(self, feet: Floats) -> Floats:
        """For a wall on each of (n, 3) points, the metres by which it may reach too low or too high."""
        cells = self.grid._inner.cells
        if cells.height is None:
            return np.zeros(len(feet))
        low, high = cells.height_range
        bands = np.full(len(feet), self.width * max(math.ceil((high - low) / self.width / _MOST_BANDS), 1))
        has_storeys, _ = cells.hidden_in(cells.faces_of(cells.at_clamped(feet)))
        bands[has_storeys] = _STOREY_BAND
        return bands


def painted(level: Scene, canvas: Canvas, feet: Floats) -> Scene:
    """Stand a wall on the tile at each of (n, 3) points of the ground, unless one is there."""
    for item in _maps_in(level):
        if _lies_on(item, canvas):
            feet = feet[~_walls_at(item, feet, canvas.rise / 2)[1]]
    maps = [item for item in _maps_in(level) if _can_take_walls(level, item, canvas)]
    added = defaultdict(list)
    for foot, band in zip(feet, canvas.bands(feet).tolist(), strict=True):
        home = next((item for item in maps if _suits(item, foot[1], canvas.rise, band)), None)
        if home is None:
            level = level.add(_new_map(level, canvas, foot, band))
            maps.append(home := level.objects[-1])
        added[home].append(foot)
    for item, own in added.items():
        level = level.update(item.path, **_with_walls(item, canvas, canvas.tiles_at(np.array(own))))
    return level


def erased(level: Scene, points: Floats, reach: float) -> Scene:
    """Take away the tiles, painted or of a tile map, that are at (n, 3) points or within `reach` metres above."""
    for item in reversed(_maps_in(level)):
        assert item.tiles is not None
        tiles, is_wall = _walls_at(item, points, reach)
        if is_wall.any():
            walls = item.tiles.copy()
            walls[*tiles[is_wall].T] = False
            is_spent = not walls.any() and item.name.startswith(_NAME) and _stands_alone(level, item)
            level = level.remove(item.path) if is_spent else level.update(item.path, tiles=walls)
    return level


def _maps_in(level: Scene) -> list[SceneObject]:
    return [item for item in level.objects if item.tiles is not None and item._inner.live]


def _walls_at(item: SceneObject, points: Floats, reach: float) -> tuple[Ints, Bools]:
    """A map's tile over each of (n, 3) points, and whether that is a wall, at the point or up to `reach` above it."""
    pose, solid = item._inner.pose, item._inner.solid
    assert item.tiles is not None and pose is not None
    tiles = np.floor((points - pose.origin) @ np.linalg.pinv(pose.linear).T)[:, ::2].astype(np.int64)
    is_wall = np.asarray(((tiles >= 0) & (tiles < item.tiles.shape)).all(axis=1))
    is_wall[is_wall] = item.tiles[*tiles[is_wall].T]
    if solid:
        is_wall &= (points[:, 1] >= solid.bounds[1] - reach) & (points[:, 1] <= solid.bounds[4] + reach / 2)
    return tiles, is_wall


def _lies_on(item: SceneObject, canvas: Canvas) -> bool:
    """Whether a map's tiles are the canvas's, and block."""
    if item.parent or any(item.rotation) or folded(item.layer) != folded(blocking_layer(canvas.grid.settings)):
        return False
    offset = (item.position[::2] - canvas.corner) / canvas.width
    return np.allclose(item.scale[::2], canvas.width) and np.allclose(offset, offset.round(), rtol=0, atol=_CLOSE)


def _stands_alone(level: Scene, item: SceneObject) -> bool:
    tree = level._inner.tree
    return len(tree.family(tree.find(item.path))) == 1


def _can_take_walls(level: Scene, item: SceneObject, canvas: Canvas) -> bool:
    is_plain = not (item.patrol or item.opened_by) and item._inner.bake_parts is None and item.scale[1] > 0
    is_quick = item._inner.solid is None or len(item._inner.solid.parts) <= _MOST_BOXES
    return is_plain and is_quick and _lies_on(item, canvas) and _stands_alone(level, item)


def _suits(item: SceneObject, ground: float, rise: float, band: float) -> bool:
    """Whether a map's walls would stand on ground of this height. On a flat grid, with no band, any height will do."""
    assert item.height is not None
    depth = ground - item.position[1]
    spare = item.height * item.scale[1] - depth - rise
    return -_CLOSE <= depth <= band + _CLOSE and (not band or -_CLOSE <= spare <= band + _CLOSE)


def _new_map(level: Scene, canvas: Canvas, foot: Floats, band: float) -> SceneObject:
    names = (f"{_NAME} {number}" if number > 1 else _NAME for number in count(1))
    x, z = (canvas.corner + canvas.tiles_at(foot) * canvas.width).round(9).tolist()
    y = round(math.floor((foot[1] + _CLOSE / 2) / band) * band if band else float(foot[1]), 9)
    return SceneObject(
        next(name for name in names if name not in level),
        layer=blocking_layer(canvas.grid.settings),
        position=(x, y, z),
        scale=(canvas.width, 1, canvas.width),
        height=round(canvas.rise + band, 9),
        tiles=np.zeros((1, 1), bool),
    )


def _with_walls(item: SceneObject, canvas: Canvas, tiles: Ints) -> dict[str, object]:
    """The keys of a map that has grown to hold walls on (n, 2) more of the canvas's tiles."""
    assert item.tiles is not None
    first = np.rint((item.position[::2] - canvas.corner) / canvas.width).astype(np.int64)
    stop = first + item.tiles.shape
    low = np.minimum(first, tiles.min(axis=0) // _BLOCK * _BLOCK)
    high = np.maximum(stop, np.minimum((tiles.max(axis=0) // _BLOCK + 1) * _BLOCK, canvas.shape))
    walls = np.pad(item.tiles, np.column_stack([first - low, high - stop]))
    walls[*(tiles - low).T] = True
    x, z = (canvas.corner + low * canvas.width).round(9).tolist()
    return {"tiles": walls, "position": (x, item.position[1], z)}
