"""Sweeping the character along lines that are not steps of the grid, as the scan did along those that are."""

from dataclasses import dataclass

import numpy as np

from pathing.scan.rules import Body
from scene import Scene
from scene.physics import probes
from scene.support.arrays import Bools, Floats


@dataclass(frozen=True)
class Sweeper:
    """All that a search may ask of a scene."""

    level: Scene
    bodies: tuple[Body, ...]

    def __call__(self, starts: Floats, ends: Floats) -> Bools:
        """Whether the character hits a collider between each pair of (n, 3) points on the ground."""
        index, hit = self.level._inner.index, np.zeros(len(starts), dtype=bool)
        for body in self.bodies:
            if body.radius and body.layers:
                lifted = starts + np.array([0.0, body.lift, 0.0])
                hit |= probes.touching(index, body.layers, lifted, body.radius, rise=body.rise, moves=ends - starts)
        return hit
