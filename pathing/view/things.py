"""How each type of thing is drawn."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from pathing.grid import Grid
from pathing.route import Route
from pathing.view.drawing import Drawing
from scene import Scene

Drawer = Callable[[Drawing, Any], None]


def flattened(things: Iterable[Any]) -> Iterator[Any]:
    """The things themselves, with lists of them, such as `find_paths` returns, opened up."""
    for thing in things:
        if type(thing).__name__ in DRAWERS:
            yield thing
        elif isinstance(thing, Iterable) and not isinstance(thing, str | bytes | np.ndarray):
            yield from flattened(thing)
        else:
            hint = "; load a file with load_scene first" if isinstance(thing, str) or hasattr(thing, "suffix") else ""
            raise TypeError(f"cannot draw a {type(thing).__name__}, only a {', '.join(DRAWERS)}{hint}")


def draw(drawing: Drawing, things: list[Any], *, color_by: str | None = None, step: int | None = None) -> None:
    """Draw things together. A route brings its grid along, and a grid its scene."""
    routes = [thing for thing in things if isinstance(thing, Route)]
    grids = [thing for thing in things if isinstance(thing, Grid)] + [route._grid for route in routes]
    scenes = [thing for thing in things if isinstance(thing, Scene)]
    drawing.set_coloring(color_by)
    if grids:
        drawing.set_grid(grids[0])
    if scenes:
        drawing.set_scene(scenes[0])
    if routes:
        draw_routes(drawing, routes)
    elif drawing.scene:
        drawing.set_ends(drawing.scene.player, drawing.scene.target)
    if len(routes) == 1 and routes[0].trace is not None:
        drawing.set_replay(routes[0], step)


def draw_routes(drawing: Drawing, routes: list[Route]) -> None:
    """Draw routes with the ends that each was asked for."""
    drawing.set_routes(routes)
    ends = np.array([route._grid._layout.to_world(np.array(route._ends)) for route in routes])
    drawing.set_ends(*(np.insert(np.unique(ends[:, end], axis=0), 1, 0, axis=1) for end in (0, 1)))


DRAWERS: dict[str, Drawer | None] = {"Scene": None, "Grid": None, "Route": None}
