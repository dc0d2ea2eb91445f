"""Patrols so quick that they would jump over an agent between one tick and the next."""

import math
from collections.abc import Callable
from itertools import pairwise

import numpy as np

from pathing.grid import Grid
from pathing.routing.ends import is_free, locate
from pathing.scan.rescan import rescan
from pathing.simulation.patrols import posed
from pathing.simulation.walker import way_out
from scene import Scene
from scene.sections import Patrol
from scene.support.arrays import Floats
from scene.support.values import Vector

_LEFT_BEHIND = 1.5  # Cells


def carried_along(
    before: Grid, after: Grid, patrols: dict[str, Patrol], span: tuple[float, float], where: Callable[[], Floats]
) -> dict[int, Vector]:
    """Where such a patrol pushes the agents that it would leave behind it, found by moving it a little at a time."""
    level, width = before.scene, before._inner.layout.width
    assert level is not None and after.scene is not None
    stride = max(width, before.settings.body_radius)  # No blocked band is thinner than this.
    carried = {}
    for path, patrol in patrols.items():
        if patrol.speed * (span[1] - span[0]) <= stride:
            continue
        start, end = _bounds(level, path), _bounds(after.scene, path)
        if start is None or end is None or (leap := float(np.linalg.norm(end[0] - start[0]))) <= stride:
            continue
        low, high = np.minimum(start[0], end[0]) - 2 * stride, np.maximum(start[1], end[1]) + 2 * stride
        positions = where()
        near = np.flatnonzero(((positions >= low) & (positions <= high))[:, ::2].all(axis=1))
        if not len(near):
            continue
        grids = [before]
        for time in np.linspace(*span, math.ceil(leap / stride) + 1)[1:-1].tolist():
            grids.append(rescan(grids[-1], posed(level, patrols, time)))
        for number in near.tolist():
            here = tuple(positions[number].tolist())
            pushed = _pushed([*grids, after], here)
            if np.subtract(pushed, _pushed([before, after], here)) @ (end[0] - start[0]) > _LEFT_BEHIND * width * leap:
                carried[number] = pushed
    return carried


def _bounds(level: Scene, path: str) -> tuple[Floats, Floats] | None:
    bounds = np.array([solid.bounds for solid in level._inner.solids_under(path)])
    return (bounds[:, :3].min(axis=0), bounds[:, 3:].max(axis=0)) if len(bounds) else None


def _pushed(grids: list[Grid], position: Vector) -> Vector:
    for before, after in pairwise(grids):
        if not is_free(after, locate(after, position)):
            position = way_out(before, after, position) or position
    return position
