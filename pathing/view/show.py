"""show and plot: from things to a window, a notebook cell, a picture or a web page."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pathing.view import opengl
from pathing.view.coloring import checked_coloring
from pathing.view.things import draw, flattened
from scene.files import replacing

if TYPE_CHECKING:
    import pyvista

FilePath = str | os.PathLike[str]


def show(
    *things: Any,
    screenshot: FilePath | None = None,
    html: FilePath | None = None,
    color_by: str | None = None,
    step: int | None = None,
) -> None:
    """Draw any of a scene, a grid and routes."""
    drawn, color_by = list(flattened(things)), checked_coloring(color_by)
    opengl.require_opengl()
    if screenshot is None and opengl.has_display():
        _open_window(drawn, color_by, step)
        return
    from pathing.view.stage import Stage, new_plotter

    stage = Stage(new_plotter(off_screen=True))
    draw(stage, drawn, color_by=color_by, step=step)
    stage.reset_camera()
    with replacing(screenshot or "unwalk.png") as draft:
        stage.plotter.screenshot(draft)
    stage.plotter.close()
    if screenshot is None:
        print(f"There is no display, so the picture is in {Path('unwalk.png').absolute()}", file=sys.stderr)


def _open_window(things: list[Any], color_by: str | None, step: int | None) -> None:
    """The one place where a real window opens. It returns when the window is closed."""
    plot(*things, color_by=color_by, step=step).show()


def plot(*things: Any, color_by: str | None = None, step: int | None = None) -> "pyvista.Plotter":
    """Return the plotter."""
    from pathing.view.stage import Stage, new_plotter

    stage = Stage(new_plotter())
    draw(stage, list(flattened(things)), color_by=color_by, step=step)
    stage.reset_camera()
    return stage.plotter
