"""The two ends of a query: reading them, and finding the nearest cell that will do."""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from pathing.grid import Grid
from scene import SceneObject
from scene.support import values
from scene.support.arrays import Bools

Cell = tuple[int, int]
End = Any  # A cell (two integers), a world position (three numbers), or an object's name.


def read_end(grid: Grid, end: End, role: str) -> Cell | values.Vector:
    """Return an end as a cell or as a world position, which differ in length."""
    if isinstance(end, str):
        return position_named(grid, end, role)
    if end is None:
        raise ValueError(f"the {role} is None: the scene has no {'player' if role == 'start' else 'target'}")
    try:
        x, z = end
        return operator.index(x), operator.index(z)
    except (TypeError, ValueError):
        pass
    if isinstance(end, SceneObject):
        return grid.scene._inner.place_of(end.path) if grid.scene and end in grid.scene.objects else end.world_position
    if not hasattr(end, "__len__") or len(end) != 3:
        raise values.wrong(f"the {role}", "a cell (two integers), a position (three numbers) or a name", end)
    return values.vector(f"the {role}", end)


def many_ends(ends: Any) -> Any:
    """The ends as an array or a list, or None if this is a single end."""
    if isinstance(ends, str | dict) or not hasattr(ends, "__iter__"):
        return None
    items = ends if isinstance(ends, np.ndarray) else list(ends)
    return None if len(items) and isinstance(items[0], int | float | np.number) else items


def position_named(grid: Grid, name: str, role: str) -> values.Vector:
    """Where an object is. "player" and "target" mean the scene's own, unless an object has that very name."""
    level = grid.scene
    if level is None:
        raise ValueError(f"the {role} is named {name!r}, but this grid has no scene to look names up in")
    own = {"player": level.player, "target": level.target}.get(values.folded(name))
    return own if own is not None and name not in level else level._inner.place_of(name)


def cell_of(grid: Grid, end: Cell | values.Vector) -> Cell:
    return end if len(end) == 2 else tuple(grid._layout.cells_at(np.array(end)).tolist())


def spot_of(grid: Grid, end: Cell | values.Vector) -> tuple[float, float]:
    """An end in grid coordinates."""
    return end if len(end) == 2 else tuple(grid._layout.to_grid(np.array(end)).tolist())


def inside(grid: Grid, cell: Cell) -> bool:
    return 0 <= cell[0] < grid.shape[0] and 0 <= cell[1] < grid.shape[1]


def is_free(grid: Grid, cell: Cell) -> bool:
    return inside(grid, cell) and bool(grid.walkable[cell])


def nearest_free(grid: Grid, end: Cell | values.Vector) -> Cell | None:
    """The walkable cell nearest to an end, or None if the grid has none."""
    return next(iter(nearest_cells(grid.shape, spot_of(grid, end), grid.walkable.__getitem__)), None)


def nearest_cells(
    shape: Cell, spot: tuple[float, float], allowed: Callable[[tuple[slice, slice]], Bools]
) -> list[Cell]:
    """The allowed cells whose centres are nearest to `spot`: several on a tie, none if none is allowed.

    `allowed` answers for a window of the grid, which grows until nothing outside it could be nearer.
    """
    x, z = (min(max(round(at), 0), count - 1) for at, count in zip(spot, shape, strict=True))
    reach = 4
    while True:
        window = np.s_[max(x - reach, 0) : x + reach + 1, max(z - reach, 0) : z + reach + 1]
        cells = np.argwhere(allowed(window)) + np.array([window[0].start, window[1].start])
        # Squared distances, less that of the middle cell, which keeps them exact for a far-off spot.
        offsets = cells - np.array([x, z])
        excess = (offsets * (offsets - 2 * np.array([spot[0] - x, spot[1] - z], dtype=np.float64))).sum(axis=1)
        least = excess.min(initial=math.inf)
        if least < reach * reach or reach >= max(shape):
            return [(cx, cz) for cx, cz in cells[excess <= least + 1e-9].tolist()]
        reach *= 4
