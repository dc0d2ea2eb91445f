"""Putting things on stages: one plotter, with a linked panel for each group of things."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pyvista as pv
from PIL import Image

from pathing.view.drawing import palette
from pathing.view.drawing.cutaway import Cutaway
from pathing.view.render import opengl
from pathing.view.render.stage import Stage, new_plotter
from pathing.view.render.strip import add_strip
from pathing.view.results.dispatch import columns_for, draw_panels, size_for


def plotter_for(
    panels: Sequence[Sequence[Any]],
    *,
    off_screen: bool | None = None,
    size: tuple[int, int] | None = None,
    zoom: float = 1.0,
    has_controls: bool = False,
    is_still: bool = False,
    **options: Any,
) -> pv.Plotter:
    """A plotter that shows the panels of `dispatch.panels_of`. `options` are `dispatch.draw`'s.

    With `has_controls`, a level that can be cut open gets a slider and keys for that.
    """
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
            stage.is_still = is_still
            stage.set_status(None if position < count else "")
            stages.append(stage)
        draw_panels(stages[:count], panels, **options)
    except BaseException:
        plotter.close()
        raise
    plotter.subplot(0, 0)
    for position, stage in enumerate(stages):
        stage.has_compass = position == 0 and not stage.is_compact
    if count > 1:
        plotter.link_views()
        stages[0].linked = stages[1:count]
        add_strip(stages[:count], zoom)
    stages[0].reset_camera()
    if has_controls and stages[0].cutaway is not None:
        _add_cut_controls(plotter, stages[:count], stages[0].cutaway)
    return plotter


def _add_cut_controls(plotter: pv.Plotter, stages: Sequence[Stage], cutaway: Cutaway) -> None:
    def cut(below: float) -> None:
        for stage in stages:
            stage.set_cut(below)

    def step(up: bool) -> None:
        cut(cutaway.stepped(stages[0].below, up))
        knob.SetValue(cutaway.share_of(stages[0].below))
        plotter.render()

    knob = plotter.add_slider_widget(
        lambda share: cut(cutaway.at_share(share)),
        (0, 1),
        value=cutaway.share_of(stages[0].below),
        title="Cut",
        title_height=0.018,
        pointa=(0.02, 0.3),
        pointb=(0.02, 0.7),
        color=palette.INK,
        interaction_event="always",
        slider_width=0.014,
        tube_width=0.003,
    ).GetRepresentation()
    knob.ShowSliderLabelOff()
    knob.SetEndCapWidth(0.008)
    for key, up in (("Up", True), ("Prior", True), ("Down", False), ("Next", False)):
        plotter.clear_events_for_key(key)
        plotter.add_key_event(key, partial(step, up))


def photograph(
    panels: Sequence[Sequence[Any]], *, size: tuple[int, int] | None = None, zoom: float = 1.0, **options: Any
) -> Image.Image:
    """A picture of some panels, for which no display is needed. `options` are `dispatch.draw`'s."""
    # Drawn at twice the size, or cells a few pixels wide would shimmer.
    width, height = size or size_for(len(panels))
    plotter = plotter_for(
        panels, off_screen=True, size=(2 * width, 2 * height), zoom=2 * zoom, is_still=True, **options
    )
    try:
        return Image.fromarray(np.asarray(plotter.screenshot())).reduce(2)
    finally:
        plotter.close()
