"""Putting things on stages: one plotter, with a linked panel for each group of things."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyvista as pv
from PIL import Image

from pathing.view.render import opengl
from pathing.view.render.stage import Stage, new_plotter
from pathing.view.results.dispatch import columns_for, draw_panels, size_for


def plotter_for(
    panels: Sequence[Sequence[Any]],
    *,
    off_screen: bool | None = None,
    size: tuple[int, int] | None = None,
    zoom: float = 1.0,
    **options: Any,
) -> pv.Plotter:
    """A plotter that shows the panels of `dispatch.panels_of`. `options` are `dispatch.draw`'s."""
    opengl.require_opengl()
    count = len(panels)
    columns = columns_for(count)
    rows = math.ceil(count / columns)
    layout = {"shape": (rows, columns), "border_color": "white", "border_width": 2 * zoom} if count > 1 else {}
    plotter = new_plotter(off_screen=off_screen, size=size or size_for(count), **layout)
    stages = []
    try:
        for position in range(rows * columns):
            plotter.subplot(*divmod(position, columns))
            stage = Stage(plotter, zoom=zoom if count < 4 else 0.85 * zoom)
            stage.has_compass = position == 0
            stage.set_status(None if position < count else "")
            stages.append(stage)
        draw_panels(stages[:count], panels, **options)
    except BaseException:
        plotter.close()
        raise
    plotter.subplot(0, 0)
    if count > 1:
        plotter.link_views()
    stages[0].reset_camera()
    return plotter


def photograph(
    panels: Sequence[Sequence[Any]], *, size: tuple[int, int] | None = None, zoom: float = 1.0, **options: Any
) -> Image.Image:
    """A picture of some panels, for which no display is needed. `options` are `dispatch.draw`'s."""
    # Drawn at twice the size, or cells a few pixels wide would shimmer.
    width, height = size or size_for(len(panels))
    plotter = plotter_for(panels, off_screen=True, size=(2 * width, 2 * height), zoom=2 * zoom, **options)
    try:
        return Image.fromarray(np.asarray(plotter.screenshot())).reduce(2)
    finally:
        plotter.close()
