"""When the height of an end, of a route or of a link, cannot be honoured."""

import math

import numpy as np

from pathing.cells.cells import Cells
from pathing.cells.stack import SUNK
from pathing.scan.rules import HAIR, Body, Rules
from scene.physics import probes
from scene.physics.index import Index
from scene.support.values import Vector

# Metres between an end and its cell. An end at head height is fine; one on another storey is not.
FAR = 2.0


def height_doubt(
    index: Index, rules: Rules | None, cells: Cells, cell: int, end: Vector, extent: tuple[float, float] | None = None
) -> str | None:
    """Why a cell may not be the place that an end means, as words that follow the end's name; or None.

    `extent` is the lowest and the highest Y of the object that the end stands for.
    """
    if is_void(cells, cell):
        return None
    y, ground = end[1], float(cells.heights[cell])
    far = max(FAR, rules.raised.top) if rules else FAR
    low, high = (min(y, extent[0]), max(y, extent[1])) if extent else (y, y)
    is_far = low - ground > far or ground - high > far
    if rules and rules.ground and cells.stack is None and (is_far or ground - high > SUNK):
        floor = _floor_under(index, rules, end)
        if low - floor <= far and abs(floor - ground) > rules.greatest_rise(cells.layout.width):
            advice = "a graph has only one" if rules.is_graph else "set stacked = true"
            return f"is on a floor {_offset(floor - ground)} the one that the grid has there; {advice}"
        if not cells.walkable[cell]:
            return None  # It may have no ground, and so no height.
    # People write 0 when they do not know how high the ground is.
    if not is_far or y == 0:
        return None
    return f"is {_offset(y - ground)} its cell; {height_advice(rules, cells)}"


def is_void(cells: Cells, cell: int) -> bool:
    """Whether a cell of a stack is no surface, but only stands for its column."""
    return cells.stack is not None and cell < cells.face_count and bool(cells.stack.void[cell])


def height_advice(rules: Rules | None, cells: Cells) -> str:
    advice = "put each end on the ground"
    keys = "stacked = true" if rules and rules.ground else "ground and stacked = true"
    return advice if cells.stack or (rules and rules.is_graph) else f"{advice}, and for floors over floors set {keys}"


def _offset(rise: float) -> str:
    return f"{abs(rise):.3g} m {'above' if rise > 0 else 'under'}"


def _floor_under(index: Index, rules: Rules, end: Vector) -> float:
    """The height of the ground that an end would stand on if all storeys were kept, or minus infinity."""
    spot = np.array([end]) + np.array([0.0, SUNK, 0.0])
    (spot[0, 1],), (normal_y,) = probes.drop(index, rules.ground, spot)
    if not rules.gentle(normal_y) or Body(rules.ground, 0.0, HAIR, rules.raised.top - HAIR).touching(index, spot)[0]:
        return -math.inf
    return float(spot[0, 1])
