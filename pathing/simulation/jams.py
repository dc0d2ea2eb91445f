"""Where a crowd jams: the places at which most time is lost, and who blocks whom."""

import math
from typing import NamedTuple

import numpy as np

from pathing.simulation.simulation import Simulation
from scene import Scene
from scene.sections import link_label
from scene.support.arrays import Bools, Floats
from scene.support.values import Vector

_REACH = 10.0  # Radii. Time lost within this of a bottleneck counts as lost to it.
_MOST = 3
_LEAST_SECONDS, _LEAST_SHARE = 1.0, 0.05  # Of all the time lost. Anything less is no bottleneck.
_CANDIDATES = 64
_STOREY = 1.5  # Metres
_KNEE = 0.3  # Metres. What is lower than this is stood on, and hems nobody in.


class Bottleneck(NamedTuple):
    position: Vector
    seconds: float  # Lost there, by all agents together.
    near: str | None  # The link or the object that is nearest.


def bottlenecks(simulation: Simulation) -> list[Bottleneck]:
    """The worst few, worst first."""
    crowd = simulation._inner.crowd
    if crowd is None:
        return []
    cells = np.flatnonzero(crowd.waiting)
    points, seconds = simulation.grid._inner.cells.centers(cells), crowd.waiting[cells]
    reach, least = _REACH * float(crowd.radii.mean()), max(_LEAST_SECONDS, _LEAST_SHARE * seconds.sum())
    found: list[Bottleneck] = []
    while len(seconds) and len(found) < _MOST:
        candidates = points[np.argsort(-seconds, kind="stable")[:_CANDIDATES]]
        within = max((_within(points, point, reach) for point in candidates), key=lambda mask: seconds[mask].sum())
        if seconds[within].sum() < least:
            break
        # A door has a queue on either side, so the middle of the two is nearer to it than the worst cell is.
        middle = np.average(points[within], axis=0, weights=seconds[within])
        x, y, z = points[within][np.linalg.norm(points[within] - middle, axis=1).argmin()].tolist()
        within |= _within(points, middle, reach)
        found.append(Bottleneck((x, y, z), float(seconds[within].sum()), _landmark(simulation.level, (x, y, z), reach)))
        points, seconds = points[~within], seconds[~within]
    return sorted(found, key=lambda bottleneck: -bottleneck.seconds)


def _within(points: Floats, middle: Floats, reach: float) -> Bools:
    x, y, z = (points - middle).T
    return (np.hypot(x, z) <= reach) & (np.abs(y) < _STOREY)


def _landmark(level: Scene, place: Vector, reach: float) -> str | None:
    for number, link in enumerate(level.links, 1):
        if any(math.dist(level._inner.position_of(end), place) < reach / 2 for end in (link.start, link.goal)):
            return link.name or link_label(None, number)
    for share in (0.2, 0.4, 0.7):
        for item in level.overlap_sphere(np.add(place, (0, _KNEE, 0)), share * reach):
            solid = item._inner.solid
            if solid is not None and solid.bounds[4] > place[1] + _KNEE and solid.bounds[1] < place[1] + _STOREY:
                return item.path
    return None
