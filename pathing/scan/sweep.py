"""Sweeping the character along lines that are not steps of the grid, as the scan did along those that are."""

import numpy as np

from pathing.cells.layout import layout_of
from pathing.scan.rules import Rules
from pathing.search.graph import Sweep
from scene import Scene
from scene.physics import probes
from scene.settings import Settings
from scene.support.arrays import Bools, Floats


def sweeper(level: Scene, settings: Settings, height: Floats) -> Sweep:
    """All that a search may ask of a scene. `height` is each cell's, for points that lack their own."""
    layout, bodies = layout_of(settings), Rules.of(settings).bodies

    def in_world(spots: Floats) -> Floats:
        x, z = np.rint(spots[:, :2]).astype(np.int64).T
        y = spots[:, 2] * layout.width if spots.shape[1] == 3 else height[x, z]
        return np.insert(layout.to_world(spots[:, :2]), 1, y, axis=1)

    def sweep(starts: Floats, ends: Floats) -> Bools:
        feet, hit = in_world(starts), np.zeros(len(starts), dtype=bool)
        moves = in_world(ends) - feet
        for body in bodies:
            if body.radius and body.layers:
                lifted = feet + np.array([0.0, body.lift, 0.0])
                hit |= probes.touching(
                    level._inner.index, body.layers, lifted, body.radius, rise=body.rise, moves=moves
                )
        return hit

    return sweep
