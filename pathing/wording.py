"""Grids and routes in words."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from pathing.cells.layout import Column
from pathing.cells.links import KINDS
from pathing.cells.neighbours import NO_CELL
from pathing.grid import Grid
from pathing.routing.ends import End, Place, locate, place_of, point_of
from pathing.routing.mesh_route import MeshRoute
from pathing.routing.route import Route, RouteLink, Status, is_by_a_function
from scene.support.axes import is_right_handed, shown_column, shown_point
from scene.support.values import folded
from scene.support.words import counted, one_line

_MOST_TURNS = 12
_MOST_LINKS = 4
_KEY_MEANINGS = {
    "center": "the grid's centre",
    "size": "the grid's size",
    "node_radius": "half a cell's width",
    "unwalkable": "the list of layers that block",
    "ground": "the list of layers that are ground",
    "ground_below": "the height under which ground is sought",
    "floor": "the floor that is followed",
    "stacked": "whether every storey is kept",
    "max_slope": "the steepest slope",
    "max_step": "the highest step",
    "max_drop": "the highest drop",
    "max_jump": "the longest jump",
    "agent_radius": "the character's radius",
    "agent_height": "the character's height",
    "wall_cost": "the cost of walking by a wall",
    "wall_distance": "how far a wall's cost reaches",
    "costs": "the cost of each layer",
    "method": "the way of scanning",
}


def position(point: Any) -> str:
    """A point as people type it.

    >>> position([1.0, -0.0, 2.12345])
    '(1, 0, 2.123)'
    """
    return f"({', '.join(f'{round(float(at), 3) + 0.0:.10g}' for at in shown_point(point))})"


def column_name(grid: Grid, column: Column) -> str:
    """A cell as people count it."""
    return str(shown_column(column, grid.shape))


def describe_key(key: str) -> str:
    """A `[grid]` key, after what it means.

    >>> describe_key("max_step")
    'the highest step (max_step)'
    """
    return f"{_KEY_MEANINGS[key]} ({key})"


def describe_character(grid: Grid) -> str:
    """Who a grid was scanned for. One that was not scanned does not say."""
    if grid.scene is None:
        return "a character"
    settings = grid.settings
    width, height = 2 * settings.body_radius, settings.agent_height
    if height and settings.method == "graph":  # There it lies between the centres of the capsule's ends.
        height += width
    return f"a character {width:.4g} m across" + (f" and {height:.4g} m tall" if height else "")


def level_name(grid: Grid) -> str:
    """The name of the file that a grid's scene was read from."""
    source = grid.scene._inner.source if grid.scene else None
    return one_line(source.name) if source else "the level"


def end_name(grid: Grid, end: End) -> str:
    """An end as it was asked for: by its role, its object's name, its position or its cell."""
    roles = {"player": grid.scene.player, "target": grid.scene.target} if grid.scene else {}
    if isinstance(end, str):
        return f"the {folded(end)}" if roles.get(folded(end)) and end not in (grid.scene or ()) else repr(end)
    place = locate(grid, end)
    if place.position is None:
        return f"cell {column_name(grid, place.column)}"
    return next((f"the {role}" for role in roles if roles[role] == place.position), position(place.position))


def describe_length(route: Route) -> str:
    """The length of a route that was found, with its cost and its links if it has them."""
    cost = "" if np.isclose(route.cost, route.length) else f" that costs as much as {route.cost:.2f} m of plain ground"
    return f"{route.length:.2f} m{cost}" + (f", which takes {_links_taken(route.links)}" if route.links else "")


def describe_failure(route: Route) -> str:
    """Why a route on a grid was not found, by positions and with no status name."""
    grid = route._inner.grid
    start, goal = (position(point_of(grid, end)) for end in route._inner.ends)
    return {
        Status.start_blocked: f"nobody can stand at the start, {start}",
        Status.goal_blocked: f"nobody can stand at the goal, {goal}",
        Status.start_outside: f"the start, {start}, is outside the grid",
        Status.goal_outside: f"the goal, {goal}, is outside the grid",
    }.get(route.status, f"nothing leads from {start} to {goal}")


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
    if route.status is Status.no_route and is_by_a_function(route):
        return f"{route.status}: {route.algorithm} found nothing from cell {start} to cell {goal}"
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
        low, high = vertices.min(axis=0), vertices.max(axis=0)
        if is_right_handed():
            low[0], high[0] = high[0], low[0]
        whole = f"the navmesh, which spans {position(low)} to {position(high)}"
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
            return f"{column_name(grid, place.column)} at y = {round(float(cells.heights[place.cell]), 3) + 0.0:g}"
    return column_name(grid, place.column)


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
    return f"spans {grid._inner.layout.extent}"
