"""The agent's sizes in whole voxels, rounded as Unity rounds them."""

import math
from typing import NamedTuple

from pathing.scan.rules import Rules
from scene.settings import Settings

_ROUNDING = 1e-4  # Voxels. Unity's sizes are float32, and three voxels must not count as a little more.
_MOST = 1 << 28


def voxels_covering(metres: float, voxel: float) -> int:
    return math.ceil(min(metres / voxel, _MOST) - _ROUNDING)


class VoxelAgent(NamedTuple):
    width: float  # A voxel's, in metres. It is half as high.
    base: float  # The height that voxels are counted from.
    radius: int
    height: int
    climb: int
    least_flatness: float  # The Y of the unit normal of the steepest walkable face.

    @classmethod
    def of(cls, settings: Settings, base: float) -> "VoxelAgent":
        """
        >>> from scene.settings import read_settings
        >>> VoxelAgent.of(read_settings({"method": "navmesh", "center": [0, 0, 0]}), 0.0)[2:5]
        (3, 24, 5)
        """
        rules, width = Rules.of(settings), 2 * settings.node_radius
        radius = voxels_covering(settings.body_radius, width)
        height = max(math.floor(min(2 * settings["agent_height"] / width, _MOST) + _ROUNDING), 1)
        climb = min(voxels_covering(rules.max_step, width / 2), height - 1)
        return cls(width, base, radius, height, climb, rules.least_flatness - 1e-7)
