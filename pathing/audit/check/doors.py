"""Where one can walk at some time, in a level whose doors patrol. A character can always wait for a door."""

from collections.abc import Iterator, Mapping

import numpy as np

from pathing.audit.subject import Subject
from pathing.grid import Grid, with_arrays
from pathing.scan.rescan import rescan
from scene import Scene
from scene.sections import Patrol, one_way_time

_STOPS_PER_LEG, _MOST_STOPS = 4, 33


def through_time(subject: Subject) -> tuple[Grid, Grid]:
    """The grid as the patrols begin, and one with every cell and step that is open at some point of them."""
    grid, level = subject.grid, subject.level
    patrols = {item.path: item.patrol for item in level.objects if item.patrol and item._inner.live}
    if not patrols:
        return grid, grid
    scenes = _moments(level, patrols)
    first = moment = rescan(grid, next(scenes))
    cells = first._inner.cells
    walkable, steps, cost = cells.walkable, first._inner.graph().steps, cells.cost
    for posed in scenes:
        moment = rescan(moment, posed)
        now = moment._inner.cells
        walkable = walkable | cells.of_counterparts(now, now.walkable)
        steps = steps | cells.of_counterparts(now, moment._inner.graph().steps)
        cost = None if cost is None else np.minimum(cost, cells.of_counterparts(now, now.costs))
    return first, with_arrays(first, walkable=walkable, cost=cost, barred=~steps & np.uint8(15))


def _moments(level: Scene, patrols: Mapping[str, Patrol]) -> Iterator[Scene]:
    """The scene at each moment that is tried, from the one at which the patrols begin."""
    before: Mapping[str, float] = {}
    for shares in _shares(patrols):
        for path, share in shares.items():
            if share != before.get(path):
                points = np.array(patrols[path].points)
                at = [np.interp(share, np.linspace(0, 1, len(points)), axis) for axis in points.T]
                level = level.update(path, position=at)
        before = shares
        yield level


def _shares(patrols: Mapping[str, Patrol]) -> Iterator[dict[str, float]]:
    """For each moment, how far each object is through its points, from 0 to 1."""
    legs = max(len(patrol.points) - 1 for patrol in patrols.values())
    for share in np.linspace(0, 1, min(_STOPS_PER_LEG * legs + 1, _MOST_STOPS)).tolist():
        yield dict.fromkeys(patrols, share)
    # Doors with different periods drift apart, until one is at its first point while the other is at its last.
    periods = {path: round(one_way_time(patrol), 6) for path, patrol in patrols.items()}
    distinct = sorted(set(periods.values()))
    for end in (0, 1) if len(distinct) > 1 else ():
        for chosen in distinct:
            yield {path: end if period == chosen else 1 - end for path, period in periods.items()}
