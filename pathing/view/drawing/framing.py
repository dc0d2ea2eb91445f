"""What a first view should hold, and from which angle."""

import itertools
from collections.abc import Sequence

import numpy as np

from pathing.grid import Grid
from pathing.view.drawing import camera
from scene import Scene
from scene.settings import Settings
from scene.support.arrays import Floats, Ints

_ROUND_A_SEARCH = 2  # Cells.


def scene_extent(level: Scene, others: Sequence[Floats]) -> Floats:
    points = np.vstack([level._inner.index.bounds().reshape(-1, 3), *others])
    return _box_round(points if len(points) else np.array([[-5.0, 0, -5], [5, 0, 5]]))


def grid_extent(grid: Grid, ends: Sequence[Floats], searched: Ints | None) -> Floats:
    """The corners of a box round the grid, or round the cells searched, and then the ends that are not far off.

    A floor that runs on beyond the grid is not counted.
    """
    width, rim = grid._inner.layout.width, np.array([(-1, -1), grid.shape])
    if searched is not None and len(searched):
        rim = np.clip([searched.min(axis=0) - _ROUND_A_SEARCH, searched.max(axis=0) + _ROUND_A_SEARCH], *rim)
    heights = grid.height[grid.walkable] if grid._height is not None and grid.walkable.any() else grid.height[0]
    span = [heights.min() - width / 2, heights.max() + width]
    box = _box_round(np.insert(grid._inner.layout.to_world(rim), 1, span, axis=1))
    near = [points for points in ends if np.abs(points - box.mean(axis=0)).max() < 2 * np.ptp(box, axis=0).max()]
    return np.vstack([box, *near])


def best_angles(level: Scene | None, settings: Settings, extent: Floats) -> tuple[float, float]:
    """A map is seen as it reads on the page. Otherwise, the more floor that walls would hide, the higher the eye."""
    if level is None or any(item.tiles is not None for item in level.objects):
        return camera.STEEP
    walls = level._inner.index.bounds(settings.unwalkable)
    across, _, deep = np.ptp(extent, axis=0).clip(1e-9)
    heights = walls[:, 4] - np.maximum(walls[:, 1], extent[:, 1].min())
    hidden = (np.minimum(walls[:, 3] - walls[:, 0], across) * heights.clip(0)).sum() / (across * deep)
    return camera.ANGLED[0], float(np.interp(hidden, (0.15, 0.8), (camera.ANGLED[1], camera.STEEP[1])))


def _box_round(points: Floats) -> Floats:
    return np.array(list(itertools.product(*zip(points.min(axis=0), points.max(axis=0), strict=True))))
