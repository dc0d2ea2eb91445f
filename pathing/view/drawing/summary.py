"""The line that sums up a picture."""

from collections.abc import Sequence

import numpy as np

from pathing.grid import Grid
from pathing.routing.route import Route
from pathing.view.drawing.routes import measure
from pathing.wording import blocked_count
from scene import Scene
from scene.support.words import counted


def summary_of(
    grid: Grid | None, level: Scene | None, routes: Sequence[Route], *, has_bake: bool, replays: bool
) -> str:
    words = []
    if grid is not None:
        (nx, nz), cells = grid.shape, grid._inner.cells
        if cells.stack is None:
            count = f"{blocked_count(grid):,} blocked"
        else:  # A column may hold several cells or none.
            count = f"{np.count_nonzero(cells.walkable):,} walkable"
        words = [f"{nx} × {nz} cells of {cells.layout.width:g} m", count]
    elif level or not has_bake:
        words = [counted(len(level.objects) if level else 0, "object")]
    if len(routes) == 1:
        outcome = f"route {measure(routes[0])}" if routes[0].length < np.inf else measure(routes[0])
        words.append(f"{routes[0].algorithm}, in the end: {outcome}" if replays else outcome)
    elif routes:
        words.append(f"{sum(map(bool, routes)):,} of {len(routes):,} routes found")
    return "  ·  ".join(words)
