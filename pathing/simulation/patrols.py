"""Where everything that patrols is at a given time."""

import math
from itertools import pairwise

from scene import Scene
from scene.sections import Patrol, one_way_time, patrol_length
from scene.support.values import Vector

TICKS_A_SECOND = 20


def between(start: Vector, end: Vector, share: float) -> Vector:
    (x, y, z), (to_x, to_y, to_z) = start, end
    return x + (to_x - x) * share, y + (to_y - y) * share, z + (to_z - z) * share


def patrol_at(patrol: Patrol, time: float) -> Vector:
    """It leaves its first point at time 0, rests at the last, comes back and rests again.

    >>> [patrol_at(Patrol(((0, 0, 0), (2, 0, 0)), speed=2, wait=1), time)[0] for time in (0.5, 1.5, 2.5, 3.5)]
    [1.0, 2, 1.0, 0.0]
    """
    length = patrol_length(patrol)
    one_way = one_way_time(patrol)
    if not length or not one_way:
        return patrol.points[0]
    trips, elapsed = divmod(time, one_way)
    covered = min(elapsed * patrol.speed, length)
    along = length - covered if trips % 2 else covered
    for start, end in pairwise(patrol.points):
        leg = math.dist(start, end)
        if along < leg:
            return between(start, end, along / leg)
        along -= leg
    return patrol.points[-1]


def patrols_of(level: Scene) -> dict[str, Patrol]:
    """The patrol of each object that has one, by path."""
    return {item.path: item.patrol for item in level.objects if item.patrol}


def posed(level: Scene, patrols: dict[str, Patrol], time: float) -> Scene:
    """The scene at `time`. It is the same scene if nothing has moved."""
    for path, patrol in patrols.items():
        if (position := patrol_at(patrol, time)) != level[path].position:
            level = level.update(path, position=position)
    if level.target_patrol and (target := patrol_at(level.target_patrol, time)) != level.target:
        level = level.replace(target=target)
    return level
