"""From what `show` was given to a window that edits it."""

import warnings
from collections.abc import Sequence
from typing import Any

from pathing.grid import Grid
from pathing.routing.mesh_route import MeshRoute
from pathing.routing.route import Route
from pathing.scan.build import build_grid
from pathing.view.drawing.coloring import ColorBy, check_fit
from pathing.view.editor.state import Editor
from scene import Scene, SceneError
from scene.errors import SceneWarning


def editor_for(things: Sequence[Any], color_by: ColorBy, step: int | None, below: float | None = None) -> Editor | None:
    """None unless the things are one level: a scene, the grid scanned from it and routes on that grid."""
    routes = [thing for thing in things if isinstance(thing, Route)]
    if any(isinstance(route, MeshRoute) for route in routes):
        return None
    grids = {thing for thing in things if isinstance(thing, Grid)} | {route._inner.grid for route in routes}
    scenes = {thing for thing in things if isinstance(thing, Scene)}
    if len(grids) > 1 or len(scenes) > 1 or not all(isinstance(thing, Scene | Grid | Route) for thing in things):
        return None
    if scenes and not grids:
        try:
            with warnings.catch_warnings(action="ignore", category=SceneWarning):
                grids = {build_grid(*scenes)}
        except SceneError:  # Too large to scan, but it can still be looked at.
            return None
    if not grids or not scenes <= {(grid := grids.pop()).scene}:
        return None
    check_fit(color_by, grid)
    editor = Editor(grid, routes, color_by=color_by, below=below)
    if len(routes) == 1 and routes[0].trace is not None:
        editor.start_replay(step)
    return editor


def open_window(editor: Editor) -> None:
    """Returns when the window is closed."""
    import pyvista

    from pathing.view.editor.window import Window
    from pathing.view.render.opengl import require_on_screen
    from pathing.view.render.stage import new_plotter

    if pyvista.OFF_SCREEN:  # The user has asked pyvista for no windows, and nobody could close this one.
        return
    plotter = new_plotter(off_screen=False, notebook=False)
    require_on_screen(plotter.render_window)
    Window(editor, plotter).run()
