"""show and plot: from things to a window, a notebook's cell, a picture or a web page."""

import math
import operator
import os
import sys
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike
from PIL import Image

from pathing import thumbnail as grid_pictures
from pathing.audit.check.report import Report
from pathing.view import notebook
from pathing.view.drawing.coloring import checked_coloring
from pathing.view.drawing.cutaway import checked_below
from pathing.view.drawing.drawing import Drawing
from pathing.view.editor.opening import editor_for, open_window
from pathing.view.editor.storage import unused_path
from pathing.view.render import opengl
from pathing.view.results.dispatch import columns_for, draw_panels, flattened, panels_of, size_for
from pathing.view.results.waiting import is_waiting
from pathing.view.web.page import page as web_page
from pathing.view.web.report_page import report_page
from scene import Scene
from scene.support.files import replacing
from scene.support.words import listing
from scene.thumbnail import top_view

if TYPE_CHECKING:
    import pyvista

FilePath = str | os.PathLike[str]
Panels = Sequence[Sequence[Any]]

_PICTURES = (".png", ".jpg", ".jpeg", ".webp", ".bmp", ".tif", ".tiff")
_MOST_PANELS = 16
_NOTEBOOK_SHARE = 0.65  # Of a screenshot's size.
_NOTEBOOK_ROW, _NOTEBOOK_MARGINS = 280, 160  # Pixels: of a row of panels with their words, and of the key and buttons.


def show(
    *things: Any,
    screenshot: FilePath | None = None,
    html: FilePath | None = None,
    color_by: str | ArrayLike | None = None,
    step: int | None = None,
    below: float | None = None,
) -> None:
    """Draw scenes, grids, navmeshes, routes and results in a window, inline in a notebook, or into the files named.

    A route brings its grid along, and a grid its scene. With no display and no file named, a PNG is saved in the
    current folder and its path is printed. A window or a screenshot with no OpenGL is an OSError that says what to
    install; a page and a notebook need none.

    screenshot: a picture to write, such as "level.png".
    html: a page to write, which rotates offline. That of a report by itself lists its findings, for all its levels.
    color_by: colour the cells by "cost", "height", "clearance", "region" or an [x, z] array of numbers, or a
        simulation's by "waiting".
    step: for a route found with `trace=True`, how many steps of its search to show; all when None.
    below: cut away all that is higher than this Y, in metres. None takes the roof off a level with storeys where it
        would hide the route, and `math.inf` leaves the level whole.

    >>> import pathlib, tempfile
    >>> from pathing import Grid
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     show(Grid.from_array([[True, False]]), html=f"{folder}/grid.html")
    ...     "1 blocked" in pathlib.Path(folder, "grid.html").read_text()
    True
    """
    panels, options = _checked(things, color_by, step, below)
    if screenshot is not None and Path(screenshot).suffix.lower() not in _PICTURES:
        raise ValueError(f"{screenshot}: a screenshot's name must end in one of {listing(_PICTURES)}")
    if html is not None and Path(html).suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"{html}: a page's name must end in '.html'")
    if html is not None:
        with replacing(html) as draft:
            draft.write_text(_page(panels, options), "ascii")
    if screenshot is not None:
        _save_picture(panels, options, screenshot)
    if screenshot is not None or html is not None:
        return
    if notebook.in_notebook():
        _show_inline(panels, options)
    elif opengl.has_display():
        _open_window(panels, options)
    else:
        path = unused_path(Path.cwd(), "unwalk", ".png")  # Nobody asked for this file, so it must not replace one.
        _save_picture(panels, options, path)
        print(f"There is no display, so the picture was saved as {path}", file=sys.stderr)


def plot(
    *things: Any, color_by: str | ArrayLike | None = None, step: int | None = None, below: float | None = None
) -> "pyvista.Plotter":
    """Return the `pyvista.Plotter` of what `show` would draw, to add to. Negate the Z of whatever you add.

    >>> from pathing import load_scene
    >>> plotter = plot(load_scene("tutorial"))  # doctest: +SKIP
    >>> plotter.add_title("Level 1")  # doctest: +SKIP
    >>> plotter.show()  # doctest: +SKIP
    """
    from pathing.view.render.plotter import plotter_for

    panels, options = _checked(things, color_by, step, below)
    if notebook.in_notebook():
        # There, pyvista's own viewer would download VTK's WebAssembly build, unless it is told where that is.
        os.environ.setdefault("VTK_WASM_DIR_OVERRIDE", _empty_folder().name)
    return plotter_for(panels, off_screen=None if opengl.has_display() else True, **options)


def _open_window(panels: Panels, options: dict[str, Any]) -> None:
    """The one place where a real window opens. It returns when the window is closed."""
    from pathing.view.render.plotter import plotter_for

    opengl.require_window_thread()
    if len(panels) == 1 and (editor := editor_for(panels[0], **options)):
        open_window(editor)
    else:
        plotter = plotter_for(panels, has_controls=True, **options)
        if not plotter.off_screen:
            opengl.require_on_screen(plotter.render_window)
        plotter.show()


def _checked(
    things: Sequence[Any], color_by: str | ArrayLike | None, step: int | None, below: float | None
) -> tuple[Panels, dict[str, Any]]:
    drawn = list(flattened(things))
    if not drawn:
        raise ValueError("there is nothing to draw: give a scene, a grid or a route")
    if step is not None and operator.index(step) < 0:
        raise ValueError(f"step must be 0 or more, not {step}")
    panels = panels_of(drawn)
    if len(panels) > _MOST_PANELS:
        raise ValueError(f"these things need {len(panels)} panels, and one picture holds at most {_MOST_PANELS}")
    coloring = color_by if is_waiting(color_by) else checked_coloring(color_by)
    return panels, {"color_by": coloring, "step": step, "below": checked_below(below)}


def _page(panels: Panels, options: dict[str, Any]) -> str:
    first, *others = (thing for panel in panels for thing in panel)
    if isinstance(first, Report) and not others:
        return report_page(first, **options)
    return web_page(_drawings(panels, options))


def _drawings(panels: Panels, options: dict[str, Any]) -> list[Drawing]:
    drawings = [Drawing() for _ in panels]
    draw_panels(drawings, panels, **options)
    return drawings


def _save_picture(panels: Panels, options: dict[str, Any], path: FilePath) -> None:
    opengl.require_opengl()
    from pathing.view.render.plotter import photograph

    with replacing(path) as draft:
        photograph(panels, **options).save(draft, quality=92)


def _show_inline(panels: Panels, options: dict[str, Any]) -> None:
    drawings = _drawings(panels, options)
    width, height = (round(side * _NOTEBOOK_SHARE) for side in size_for(len(panels)))
    if drawings[0].replay is not None:
        height = round(height * 1.4)  # Room for numbers in the cells.
    if opengl.window_class() is None:
        still = _from_above(drawings[0])
    else:
        from pathing.view.render.plotter import photograph

        still = photograph(panels, size=(width, height), zoom=0.9, **options)
    words = "\n".join(" ".join(f"{drawing.title} {drawing.caption}".split()) for drawing in drawings)
    page = web_page(drawings) if notebook.wants_page() else None
    rows = math.ceil(len(panels) / columns_for(len(panels)))
    height = max(height, _NOTEBOOK_MARGINS + rows * _NOTEBOOK_ROW)
    has_player = any(drawing.replay is not None or drawing.simulation is not None for drawing in drawings)
    notebook.display(still, page, words, height, fits_screen=rows == 1 or has_player)


def _from_above(drawing: Drawing) -> Image.Image:
    if drawing.grid is None and drawing.bake:
        return grid_pictures.top_view_of_navmesh(drawing.bake, drawing.routes).picture()
    if drawing.grid is None:
        return top_view(drawing.scene or Scene()).picture()
    return grid_pictures.top_view_of(drawing.grid, drawing.routes).picture()


@cache
def _empty_folder() -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory(prefix="unwalk-")
