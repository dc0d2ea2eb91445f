"""Keeping a legend to what is on show."""

from collections.abc import Iterable

import numpy as np

from pathing.view.drawing import palette
from pathing.view.drawing.coloring import LegendLine
from pathing.view.drawing.parts import Part, Texels


def among(entries: Iterable[LegendLine], texels: Texels) -> list[LegendLine]:
    """Those entries whose colour some cell has, and those with none."""
    return [entry for entry in entries if not entry.color or np.any(texels == palette.texel(entry.color))]


def is_seen(part: Part, cut_plane: float) -> bool:
    return part.on_top or bool(part.points[:, 1].min() <= cut_plane + part.leeway)
