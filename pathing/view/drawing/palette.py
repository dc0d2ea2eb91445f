"""The colours of every picture."""

import colorsys
from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from PIL import ImageColor

from pathing import thumbnail as grids
from scene import thumbnail as scenes
from scene.support.arrays import Bytes, read_only

SLAB, PLAYER, TARGET, INK = scenes.SLAB, scenes.PLAYER, scenes.TARGET, scenes.INK
OBSTACLE, GROUND, SCENERY = scenes.OBSTACLE, scenes.GROUND, scenes.SCENERY
WALKABLE, ROUTES = grids.WALKABLE, grids.ROUTES
SKY, HORIZON, ARROW, AGENT = "#b9cde4", "#f4f6f9", "#64748b", "#9333ea"
OPEN, CLOSED, CURRENT, ON_ROUTE = "#a7f3d0", "#fbc4b0", "#f59e6b", "#93c5fd"
EXPLORED, NAVMESH, NAVMESH_EDGE = "#d3a8f5", "#c4ecf7", "#0e7490"
AREAS = ("#8fdcf0", "#c3a6f0", "#f6b26b", "#f49ac1", "#efe08a", "#b5e08a", "#c99a8a", "#9fb4f5")  # A bake's.
MAP_WALL = "#96703f"  # Darker than an obstacle, since walls a pixel wide have no outline to set them off.
NOT_WALKABLE, CARVER, VOLUME = "#a8675a", "#e08a3c", "#8b7fd1"
PATROL, SELECTED = "#7b8798", "#f59e0b"
CHEAPEST = "#7e22ce"
CUT_OFF = "#efd9b8"
CHEAP, DEAR = "#f3f4f6", "#8d8579"
CULPRIT, WARNING, SPOT, TIGHT = "#e11d74", "#f59e0b", "#4c1d95", "#ea580c"
OPENED, SHUT, EDITED, REMEDIES = "#06d6e8", "#e11d74", "#f9a8d4", ("#047857", "#9333ea")
LINKS = ("#a21caf", "#d95f02", "#0aa5b8")  # Written, drop and jump.
CUT, CUT_EDGE = "#65493a", "#33251d"
# Clear of the player's red, the target's yellow and the ground's green.
AGENTS = (AGENT, "#e06c00", "#0e9aa7", "#c2378c", "#5b4636", "#0072b2", "#56b4e9", "#1e2a78", "#f48fb1", "#6b7d12")
AXES = ("#b91c1c", "#15803d", "#1e40af")
# Light to dark, and clear of the slab's green and the route's blue.
RAMP = ("#fff7d6", "#fdd58a", "#f79b62", "#dd5c66", "#a03280", "#4d1d70")
REGIONS = ("#c9cdd4", "#f6b26b", "#c3a6f0", "#f49ac1", "#7fd6e0", "#efe08a", "#c99a8a", "#9fb4f5")


@cache
def rgb(color: str) -> Bytes:
    return read_only(np.array(ImageColor.getrgb(color)[:3], np.uint8))


@cache
def texel(color: str) -> np.uint32:
    """An opaque colour as the four bytes of a texture's pixel. A texel of 0 is a hole."""
    return np.append(rgb(color), np.uint8(255)).view(np.uint32)[0]


def agent_color(number: int) -> str:
    """After the first few, hues a golden angle apart, from cyan round to magenta, in three shades."""
    if number < len(AGENTS):
        return AGENTS[number]
    shade = colorsys.hls_to_rgb(0.48 + 0.46 * (number * 0.618034 % 1), 0.32 + 0.15 * (number % 3), 0.75)
    return "#" + "".join(f"{round(255 * channel):02x}" for channel in shade)


def ramp(fractions: ArrayLike, colors: tuple[str, ...] = RAMP) -> Bytes:
    """(..., 3) colours for values from 0 to 1."""
    stops = np.linspace(0, 1, len(colors))
    channels = np.array([rgb(color) for color in colors]).T
    return np.stack([np.interp(np.asarray(fractions), stops, channel) for channel in channels], -1).astype(np.uint8)
