"""Grids and routes in words."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from pathing.cells.links import KINDS
from pathing.cells.neighbours import NO_CELL
from pathing.grid import Grid
from pathing.routing.ends import Place, place_of
from pathing.routing.mesh_route import MeshRoute
from pathing.routing.route import Route, RouteLink, Status
from scene.support.words import counted, one_line

_MOST_TURNS = 12
_MOST_LINKS = 4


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
    rule = f"unwalkable: {', '.join(map(one_line, settings.unwalkable)) or 'none'}"
    if settings.method == "navmesh":
        rule = f"a NavMesh for an agent {2 * settings.body_radius:g} m across and {settings.agent_height:g} m high"
    lines = [
        f"{nx} x {nz} cells of {2 * settings.node_radius:g} m, centred on {position(settings.center)}",
        f"{blocked:,} blocked ({blocked / grid.walkable.size:.1%}); {rule}",
    ]
    if settings.floor is not None:
        lines.append(f"following the floor at y = {settings.floor:g}")
    cells = grid._inner.cells
    if cells.stack is not None:
        walkable, hidden = (int(np.count_nonzero(cells.walkable[first:])) for first in (0, cells.face_count))
        lines.append(f"{counted(walkable, 'walkable surface')}, {hidden:,} of them on other storeys")
    if cells.links is not None:
        lines.append(_tally(KINDS[kind] for kind in cells.links.kind))
    for name, values, unit in (("height", cells.height, " m"), ("cost", cells.cost, "")):
        if values is not None and cells.walkable.any():
            lines.append(f"{name} from {values[cells.walkable].min():.2f} to {values[cells.walkable].max():.2f}{unit}")
    return "\n".join(lines)


def describe_route(route: Route) -> str:
    """One line that starts with the status."""
    if isinstance(route, MeshRoute):
        return _describe_mesh_route(route)
    grid = route._inner.grid
    start, goal = (_cell_name(grid, end) for end in route._inner.ends)
    if len(route.cells):
        last = place_of(grid, route._inner.cells[-1])
        short = "" if route else f", ending at cell {_cell_name(grid, last)} instead of {goal}"
        cells = counted(len(route.cells), "cell")
        return f"{route.status}: {route.length:.2f} m over {cells}{_cost_and_links(route)}{short}"
    whole = "the grid of {} x {} cells".format(*grid.shape)
    why = {
        Status.no_route: f"nothing leads from cell {start} to cell {goal}",
        Status.start_blocked: f"the start is on cell {start}, which is blocked",
        Status.goal_blocked: f"the goal is on cell {goal}, which is blocked",
        Status.start_outside: f"the start would be cell {start}, outside {whole}",
        Status.goal_outside: f"the goal would be cell {goal}, outside {whole}",
        Status.gave_up: f"stopped after expanding {counted(route.expanded, 'cell')}",
    }
    return f"{route.status}: {why[route.status]}"


def _describe_mesh_route(route: MeshRoute) -> str:
    start, goal = map(position, route._inner.ends)
    if len(route.points):
        short = "" if route else f", ending at {position(route.points[-1])} instead of {goal}"
        return f"{route.status}: {route.length:.2f} m{_cost_and_links(route)}{short}"
    vertices = route._inner.mesh.vertices
    whole = "the navmesh, which is empty"
    if len(vertices):
        whole = f"the navmesh, which spans {position(vertices.min(axis=0))} to {position(vertices.max(axis=0))}"
    why = {
        Status.no_route: f"nothing leads from {start} to {goal}",
        Status.start_blocked: f"the start, {start}, is not on a walkable part of the navmesh",
        Status.goal_blocked: f"the goal, {goal}, is not on a walkable part of the navmesh",
        Status.start_outside: f"the start, {start}, is outside {whole}",
        Status.goal_outside: f"the goal, {goal}, is outside {whole}",
        Status.gave_up: f"stopped after expanding {counted(route.expanded, 'node')}",
    }
    return f"{route.status}: {why[route.status]}"


def _cost_and_links(route: Route) -> str:
    cost = "" if np.isclose(route.cost, route.length) else f", cost {route.cost:.2f}"
    return cost + (f", by {_links_taken(route.links)}" if route.links else "")


def _cell_name(grid: Grid, place: Place) -> str:
    """Its column, and its height too if another storey of that column could be meant."""
    cells = grid._inner.cells
    if cells.stack and place.cell != NO_CELL:
        column = cells.in_window(place.column, place.column)
        if cells.walkable[column[column != place.cell]].any():
            return f"{place.column} at y = {round(float(cells.heights[place.cell]), 3) + 0.0:g}"
    return str(place.column)


def describe_turns(route: Route) -> str:
    """The ends of a route, where it turns between them, and both ends of each link."""
    points, links = route.points, {link.index: link for link in route.links}
    steps = np.diff(points[:, ::2], axis=0)
    steps[list(links)] = np.nan  # No heading equals that, so both ends count as turns.
    steps /= np.linalg.norm(steps, axis=1, keepdims=True)  # A line over uneven ground has pieces of any length.
    turns = np.flatnonzero(~np.isclose(steps[1:], steps[:-1]).all(axis=1)) + 1
    words = [
        f"{_link_name(links[at - 1])} to {position(points[at])}" if at - 1 in links else position(points[at])
        for at in dict.fromkeys([0, *turns.tolist(), len(points) - 1])
    ]
    if len(words) > _MOST_TURNS:
        words[_MOST_TURNS - 3 : -2] = [f"{len(words) - _MOST_TURNS + 1} more turns"]
    return " -> ".join(words)


def _link_name(link: RouteLink) -> str:
    return one_line(link.name) if link.name else f"a {link.kind}"


def _links_taken(links: tuple[RouteLink, ...]) -> str:
    if len(links) > _MOST_LINKS:
        return _tally(link.kind for link in links)
    return ", then ".join(map(_link_name, links))


def _tally(kinds: Iterable[str]) -> str:
    counts = Counter(kinds)
    return ", ".join(counted(counts[kind], kind) for kind in KINDS if kind in counts)


def extent(grid: Grid) -> str:
    (x, z), width, (nx, nz) = grid._inner.layout
    return f"spans x = {x:g} to {x + nx * width:g} and z = {z:g} to {z + nz * width:g}"
