"""The colours of every picture.

A hue has one meaning. Green is ground that cannot be walked on, grey a cell that can, and tan an obstacle. Red is the
start, yellow the goal and blue the route. Violet is a search's finished work, and cyan what lies open. Pink is a fault,
and orange a warning. Where things only need telling apart, as routes and regions do, they keep clear of the first six.
A test holds the colours that can meet in one picture apart for readers with each kind of colour blindness.
"""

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
CHECKED_ROUTES = (ROUTES[0], *ROUTES[3:])  # Without the hues of a warning and a fault.
NO_SWATCH = ""  # For a line of the legend that explains no colour.
SKY, HORIZON, ARROW, AGENT = "#b9cde4", "#f4f6f9", "#475569", "#8122c2"
OPEN, CLOSED, CURRENT, ON_ROUTE = "#c3f9ff", "#c3aeee", "#a05aff", "#589ffc"
CHEAPEST = "#111828"
NAVMESH, NAVMESH_EDGE = "#c3f9ff", "#0e7490"
AREAS = ("#8fdcf0", "#b086e5", "#0e6f7f", "#ff8bbb", "#5b22b7", "#323949", "#f8f9f9")  # A bake's.
MAP_WALL = "#96703f"  # Darker than an obstacle, since walls a pixel wide have no outline to set them off.
NOT_WALKABLE, CARVER, VOLUME = "#9b5f55", "#ea7013", "#8b7fd1"
PATROL, SELECTED = "#99a2b4", "#ff9417"
CUT_OFF = "#f9ead0"
CHEAP, DEAR = "#f8f9f9", "#6f6a66"
CULPRIT, WARNING, SPOT = "#f53aa5", "#ff9417", "#3c157f"
OPENED, EDITED, REMEDIES = "#00c5e0", "#ff9417", ("#2665f0", "#111828")
LINKS = ("#650060", "#1b5965", "#16c7ea")  # Written, drop and jump.
CUT, CUT_EDGE = "#66402b", "#33251d"
AGENTS = (AGENT, "#f06e00", "#0ec8ed", "#cc55ac", "#101828", "#076c7b", "#1e2a78", "#ffb3d9", "#8a6d00", "#7aa7ff")
AXES = ("#b91c1c", "#15803d", "#1e40af")
# Light to dark, and clear of the slab's green and the route's blue.
RAMP = ("#fff7d6", "#fdd58a", "#f79b62", "#dd5c66", "#a03280", "#4d1d70")
REGIONS = (WALKABLE, "#b086e5", "#53c4e3", "#ff8bbb", "#5b22b7", "#0e6f7f", "#323949")  # The last is for all the rest.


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
