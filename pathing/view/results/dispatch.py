"""How each type of thing is drawn, which things share a panel, and how panels are laid out."""

import math
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from numbers import Real
from typing import Any

from pathing.audit.check.report import Report
from pathing.audit.diff.difference import Difference
from pathing.audit.explain.explanation import Explanation
from pathing.grid import Grid
from pathing.routing.comparison import Comparison
from pathing.routing.flow_field import FlowField
from pathing.routing.mesh_route import MeshRoute
from pathing.routing.navmesh import NavMesh
from pathing.routing.route import Route
from pathing.simulation.simulation import Simulation
from pathing.view.drawing.coloring import ColorBy, check_fit
from pathing.view.drawing.drawing import Drawing
from pathing.view.drawing.framing import extent_of
from pathing.view.results import audits, findings, navmeshes, searches, simulations
from pathing.view.results.mismatches import cautions_for, same_walls
from pathing.view.results.waiting import draw_waiting, is_waiting
from scene import Scene

# Scenes, grids and routes are the ground that these are drawn on. Each has an `_inner.grid`, None for a bake.
DRAWERS: dict[type, Callable[[Drawing, Any], None]] = {
    NavMesh: navmeshes.draw_navmesh,
    FlowField: searches.draw_flow_field,
    searches.SearchPanel: searches.draw_search_panel,
    Explanation: audits.draw_explanation,
    Report: findings.draw_report,
    Difference: audits.draw_difference,
    Simulation: simulations.draw_run,
}
_MOST_SEARCHES = 9
_KNOWN = (Scene, Grid, Route, Comparison, *DRAWERS)


def flattened(things: Iterable[Any]) -> Iterator[Any]:
    """The things themselves, with lists of them, such as `find_paths` returns, opened up."""
    for thing in things:
        if isinstance(thing, _KNOWN):
            yield thing
        elif isinstance(thing, Iterable) and not isinstance(thing, str | bytes) and not hasattr(thing, "__array__"):
            yield from flattened(thing)
        else:
            raise TypeError(_why_not_drawn(thing))


def _why_not_drawn(thing: Any) -> str:
    only = "only scenes, grids, routes and results"
    if isinstance(thing, Real) or hasattr(thing, "__array__"):
        return (
            f"bare numbers cannot be drawn, {only}; draw cells as Route.from_cells(grid, cells), a number for each "
            "cell with color_by=array, or a map of booleans as Grid.from_array(walkable)"
        )
    if isinstance(thing, str | os.PathLike):
        return f"{os.fspath(thing)!r} cannot be drawn, {only}; load a file with load_scene first"
    return f"a value of type {type(thing).__name__} cannot be drawn, {only}"


def panels_of(things: Sequence[Any]) -> list[list[Any]]:
    """Share flattened things out. What would cover one another, such as two grids, goes side by side."""
    if comparisons := [thing for thing in things if isinstance(thing, Comparison)]:
        rest = [thing for thing in things if not isinstance(thing, Comparison)]
        return [[*rest, panel] for comparison in comparisons for panel in searches.comparison_panels(comparison)]
    routes = [thing for thing in things if isinstance(thing, Route)]
    if _are_traced_searches(things, routes):
        rest = [thing for thing in things if not isinstance(thing, Route)]
        return [[*rest, panel] for panel in searches.traced_panels(routes)]
    scenes = list(dict.fromkeys(thing for thing in things if isinstance(thing, Scene)))
    if len(scenes) < 2 and _fit_one_grid(things):
        return [list(things)]
    panels: dict[Any, list[Any]] = {}
    for thing in things:
        if not isinstance(thing, Scene):
            panels.setdefault(_ground_of(thing), []).append(thing)
    drawn = [grid.scene for grid in panels if isinstance(grid, Grid)]
    return [*panels.values(), *([level] for level in scenes if level not in drawn)]


def columns_for(count: int) -> int:
    """How many of `count` panels go in a row.

    >>> [columns_for(count) for count in (1, 2, 3, 4, 6, 8, 9)]
    [1, 2, 3, 2, 3, 4, 3]
    """
    return count if count <= 3 else 4 if count in (7, 8) else math.ceil(math.sqrt(count))


def size_for(count: int) -> tuple[int, int]:
    """The width and height, in pixels, of a picture of `count` panels."""
    rows = math.ceil(count / columns_for(count))
    return (1280, 800) if count == 1 else (1560, 640 if rows == 1 else 450 * rows if rows == 2 else 350 * rows)


def draw(
    drawing: Drawing,
    things: Sequence[Any],
    *,
    color_by: ColorBy = None,
    step: int | None = None,
    below: float | None = None,
) -> None:
    """Draw one panel's things together. A route brings its grid or navmesh along, and a grid its scene."""
    routes = [thing for thing in things if isinstance(thing, Route)]
    grids = [thing for thing in things if isinstance(thing, Grid)] or list(filter(None, map(_grid_of, things)))
    scenes = [thing for thing in things if isinstance(thing, Scene)]
    drawing.set_coloring(None if is_waiting(color_by) else color_by)
    if grids:
        check_fit(drawing.color_by, grids[0])
        drawing.set_grid(grids[0])
    meshes = dict.fromkeys(mesh for mesh in map(_navmesh_of, things) if mesh)
    drawing.bake = next((mesh for mesh in meshes if mesh._inner.bake), None)
    if scenes:
        drawing.set_scene(scenes[0])
    if drawing.scene:
        drawing.set_ends(drawing.scene.player, drawing.scene.target)
        drawing.set_agents([agent.position for agent in drawing.scene.agents])
    drawing.cautions = cautions_for(scenes[0] if scenes else None, drawing.grid, routes)
    if routes:
        searches.draw_routes(drawing, routes)
    for thing in [*meshes, *(thing for thing in things if not isinstance(thing, NavMesh))]:
        if type(thing) in DRAWERS:
            DRAWERS[type(thing)](drawing, thing)
    if is_waiting(color_by):
        draw_waiting(drawing, things)
    if len(routes) == 1 and (routes[0].trace is not None or step is not None):
        drawing.set_replay(routes[0], step)
        drawing.fill = 0.94, 0.96  # Every pixel helps the numbers in the cells.
    elif step is not None:
        raise ValueError(f"step needs exactly one route, found with trace=True, and there are {len(routes)}")
    if color_by is not None and drawing.grid is None:
        raise ValueError("color_by colours a grid's cells, so it needs a grid: see build_grid")
    drawing.open_up(below)


def draw_panels(drawings: Sequence[Drawing], panels: Sequence[Sequence[Any]], **options: Any) -> None:
    """Draw each panel. They share one cut, and the first one's camera, which must therefore hold them all."""
    for drawing, things in zip(drawings, panels, strict=True):
        draw(drawing, things, **options)
    if opened := [drawing for drawing in drawings if drawing.cutaway is not None]:
        highest = max(opened, key=lambda drawing: drawing.below)
        for drawing in drawings:
            drawing.cutaway = highest.cutaway
            drawing.set_cut(highest.below)
    drawings[0].also_framed = [extent_of(drawing) for drawing in drawings[1:]]


def _are_traced_searches(things: Sequence[Any], routes: Sequence[Route]) -> bool:
    """Whether these are a few searches on one grid, whose explored cells would cover one another."""
    are_few = sum(route.trace is not None for route in routes) >= 2 and len(routes) <= _MOST_SEARCHES
    if not are_few or any(isinstance(route, MeshRoute) for route in routes):
        return False
    grids = {_grid_of(thing) for thing in things if not isinstance(thing, Scene)}
    return len(grids) == 1 and all(isinstance(thing, Scene | Grid | Route) for thing in things)


def _fit_one_grid(things: Sequence[Any]) -> bool:
    """Routes can be laid over a grid that is given, and over that of another route among the same walls.

    A result or a replay colours cells, and so needs cells like its own.
    """
    grids = list(dict.fromkeys(filter(None, map(_grid_of, things))))
    if not any(isinstance(thing, Grid) for thing in things) and not all(same_walls(grids[0], grid) for grid in grids):
        return False
    laid = [_navmesh_of(thing) or thing for thing in things]
    others = {(type(thing), _ground_of(thing)) for thing in laid if not isinstance(thing, Scene | Route)}
    kinds = {kind for kind, _ in others}
    if len(others) > len(kinds):  # Two of a kind, each with a grid of its own.
        return False
    routes = [thing for thing in things if isinstance(thing, Route)]
    colors_cells = kinds - {Grid} or (len(routes) == 1 and routes[0].trace is not None)
    cells = [grid._inner.cells for grid in map(_grid_of, things) if grid]
    return not colors_cells or all(other.numbered_as(cells[0]) for other in cells)


def _ground_of(thing: Any) -> Grid | NavMesh | None:
    return _grid_of(thing) or _navmesh_of(thing)


def _navmesh_of(thing: Any) -> NavMesh | None:
    return thing if isinstance(thing, NavMesh) else thing._inner.mesh if isinstance(thing, MeshRoute) else None


def _grid_of(thing: Any) -> Grid | None:
    return thing if isinstance(thing, Grid) else None if isinstance(thing, Scene) else thing._inner.grid
