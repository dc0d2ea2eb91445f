"""TRANSITIONAL: ends as (x, z), for the callers that do not use cell numbers yet."""

from typing import Any

import numpy as np

from pathing.grid import Grid
from pathing.routing import ends

Cell = tuple[int, int]


def inside(grid: Grid, cell: Cell) -> bool:
    return 0 <= cell[0] < grid.shape[0] and 0 <= cell[1] < grid.shape[1]


def cell_of(grid: Grid, end: Any) -> Cell:
    return ends.locate(grid, end).column


def spot_of(grid: Grid, end: Any) -> Any:
    return tuple(grid._inner.layout.to_grid(np.array(end)).tolist())


def nearest_free(grid: Grid, end: Any) -> Cell | None:
    place = ends.snapped(grid, ends.locate(grid, end))
    return place.column if ends.is_free(grid, place) else None
