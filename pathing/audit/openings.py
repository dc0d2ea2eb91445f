"""Where one can walk at some time, in a level whose doors patrol. A character can always wait for a door."""

import numpy as np

from pathing.grid import Grid
from pathing.scan import rescan
from scene import Scene

_STOPS_PER_LEG, _MOST_STOPS = 4, 33


def through_time(grid: Grid) -> tuple[Grid, Grid]:
    """The grid as the patrols begin, and one with every cell and step that is open at some point of them."""
    level = grid.scene
    assert level is not None
    legs = max((len(item.patrol.points) - 1 for item in level.objects if item.patrol and item._live), default=0)
    if not legs:
        return grid, grid
    first = moment = rescan(grid, _along(level, 0.0))
    walkable, steps, cost = first.walkable, first._graph().steps, first._cost
    for share in np.linspace(0, 1, min(_STOPS_PER_LEG * legs + 1, _MOST_STOPS))[1:]:
        moment = rescan(moment, _along(level, share))
        walkable, steps = walkable | moment.walkable, steps | moment._graph().steps
        cost = None if cost is None else np.minimum(cost, moment.cost)
    cells = first._cells._replace(walkable=walkable, cost=cost, barred=~steps.reshape(grid.shape) & np.uint8(15))
    return first, Grid._of(cells, grid.settings, first.scene, grid.warnings)


def _along(level: Scene, share: float) -> Scene:
    """The scene with each patrolling object this share of the way through its points."""
    for item in level.objects:
        if item.patrol:
            points = np.array(item.patrol.points)
            at = [np.interp(share, np.linspace(0, 1, len(points)), axis) for axis in points.T]
            level = level.update(item.path, position=at)
    return level
