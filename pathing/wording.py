"""Grids and routes in words."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pathing.grid import Grid
from pathing.routing.find_path import find_path
from pathing.routing.route import Route, Status
from scene.support.words import counted, one_line

_MOST_TURNS = 12


def position(point: Any) -> str:
    """A point as people type it.

    >>> position([1.0, -0.0, 2.12345])
    '(1, 0, 2.123)'
    """
    return f"({', '.join(f'{round(float(at), 3) + 0.0:.10g}' for at in point)})"


def blocked_count(grid: Grid) -> int:
    return grid.walkable.size - int(np.count_nonzero(grid.walkable))


def describe_grid(grid: Grid) -> str:
    (nx, nz), settings, blocked = grid.shape, grid.settings, blocked_count(grid)
    mask = ", ".join(map(one_line, settings.unwalkable)) or "none"
    lines = [
        f"{nx} x {nz} cells of {2 * settings.node_radius:g} m, centred on {position(settings.center)}",
        f"{blocked:,} blocked ({blocked / grid.walkable.size:.1%}); unwalkable: {mask}",
    ]
    if settings.floor is not None:
        lines.append(f"following the floor at y = {settings.floor:g}")
    for name, values, unit in (("height", grid._height, " m"), ("cost", grid._cost, "")):
        if values is not None and grid.walkable.any():
            lines.append(f"{name} from {values[grid.walkable].min():.2f} to {values[grid.walkable].max():.2f}{unit}")
    return "\n".join(lines)


def describe_route(route: Route) -> str:
    """One line that starts with the status."""
    start, goal = route._ends
    if len(route.cells):
        cost = "" if np.isclose(route.cost, route.length) else f", cost {route.cost:.2f}"
        short = "" if route else f", ending at cell {tuple(route.cells[-1].tolist())} instead of {goal}"
        return f"{route.status}: {route.length:.2f} m over {counted(len(route.cells), 'cell')}{cost}{short}"
    extent = "the grid of {} x {} cells".format(*route._grid.shape)
    why = {
        Status.no_route: f"nothing leads from cell {start} to cell {goal}",
        Status.start_blocked: f"the start is on cell {start}, which is blocked",
        Status.goal_blocked: f"the goal is on cell {goal}, which is blocked",
        Status.start_outside: f"the start would be cell {start}, outside {extent}",
        Status.goal_outside: f"the goal would be cell {goal}, outside {extent}",
        Status.gave_up: f"stopped after expanding {counted(route.expanded, 'cell')}",
    }
    return f"{route.status}: {why[route.status]}"


def describe_turns(route: Route) -> str:
    """The ends of a route, and where it turns between them."""
    points = route.points
    steps = np.diff(points[:, ::2], axis=0)
    steps /= np.linalg.norm(steps, axis=1, keepdims=True)  # A line over uneven ground has pieces of any length.
    turns = np.flatnonzero(~np.isclose(steps[1:], steps[:-1]).all(axis=1)) + 1
    words = [position(points[at]) for at in dict.fromkeys([0, *turns.tolist(), len(points) - 1])]
    if len(words) > _MOST_TURNS:
        words[_MOST_TURNS - 3 : -2] = [f"{len(words) - _MOST_TURNS + 1} more turns"]
    return " -> ".join(words)


def advice(route: Route, options: Mapping[str, Any]) -> str | None:
    """Which flag would help a query, made with these `find_path` options, that found no route."""
    if route.status in (Status.no_route, Status.partial) and not options.get("cut_corners"):
        if options.get("moves") != 4 and find_path(route._grid, *route._ends, cut_corners=True):
            return "Only cutting corners would open a route: the way squeezes between diagonal cells (--cut-corners)."
        return "`unwalk explain` says what is in the way."
    if route.status.endswith(("_blocked", "_outside")) and not options.get("snap"):
        return "--snap moves an end to the nearest walkable cell."
    return None
