"""Grids and routes in words."""

from typing import Any

import numpy as np

from pathing.grid import Grid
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
    cells = grid._inner.cells
    for name, values, unit in (("height", cells.height, " m"), ("cost", cells.cost, "")):
        if values is not None and cells.walkable.any():
            lines.append(f"{name} from {values[cells.walkable].min():.2f} to {values[cells.walkable].max():.2f}{unit}")
    return "\n".join(lines)


def describe_route(route: Route) -> str:
    """One line that starts with the status."""
    start, goal = (end.column for end in route._inner.ends)
    if len(route.cells):
        cost = "" if np.isclose(route.cost, route.length) else f", cost {route.cost:.2f}"
        short = "" if route else f", ending at cell {tuple(route.cells[-1].tolist())} instead of {goal}"
        return f"{route.status}: {route.length:.2f} m over {counted(len(route.cells), 'cell')}{cost}{short}"
    whole = "the grid of {} x {} cells".format(*route._inner.grid.shape)
    why = {
        Status.no_route: f"nothing leads from cell {start} to cell {goal}",
        Status.start_blocked: f"the start is on cell {start}, which is blocked",
        Status.goal_blocked: f"the goal is on cell {goal}, which is blocked",
        Status.start_outside: f"the start would be cell {start}, outside {whole}",
        Status.goal_outside: f"the goal would be cell {goal}, outside {whole}",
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


def extent(grid: Grid) -> str:
    (x, z), width, (nx, nz) = grid._inner.layout
    return f"spans x = {x:g} to {x + nx * width:g} and z = {z:g} to {z + nz * width:g}"
