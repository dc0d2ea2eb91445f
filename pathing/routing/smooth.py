"""smooth: pulling a finished route taut, like a string."""

import numpy as np

from pathing.grid import Grid
from pathing.routing.mesh_route import MeshRoute
from pathing.routing.route import Route, is_by
from pathing.search.string_pulling import Legs, legs_of, taut
from pathing.search.table import RADIUS_WITHOUT_SCENE
from scene.support.frozen import replaced


def smooth(grid: Grid, route: Route) -> Route:
    """Return a route without the points that a straight line can skip. It never costs more, and keeps its status.

    No shortcut touches a blocked cell, crosses a step that the grid forbids or hits a collider of the grid's scene, and
    every link is kept. On uneven ground, `points` follows the ground. On a grid that has been edited since, the route's
    cells must still be walkable, and the cost is at most that of stepping through them.

    >>> from pathing import find_path
    >>> grid = Grid.from_array([[True] * 5] * 4)
    >>> smooth(grid, find_path(grid, (0, 0), (3, 4))).points.tolist()
    [[0.5, 0.0, 0.5], [3.5, 0.0, 4.5]]
    """
    if not isinstance(grid, Grid) or not isinstance(route, Route):
        raise TypeError(f"smooth needs a Grid and a Route, not a {type(grid).__name__} and a {type(route).__name__}")
    if isinstance(route, MeshRoute):
        raise ValueError("smooth needs a route that was found on a grid; one on a NavMesh is taut already")
    graph = grid._inner.graph(8, False)
    inner = route._inner
    same_grid = _alike(grid, inner.grid)
    if graph.swept and graph.sweep is None:
        raise ValueError(f"smooth cannot honour {RADIUS_WITHOUT_SCENE}; make the grid with build_grid")
    if not len(inner.cells) or (same_grid and is_by(route, "navmesh")):  # It is taut already.
        return route
    found = taut(graph, _legs_as_found(route) if same_grid else _legs_on(grid, route))._replace(expanded=route.expanded)
    smoothed = Route(route.status, found, grid, inner.ends, route.algorithm, optimal=False)
    # A line that only straightened may have gained a rounding error.
    cost = min(smoothed.cost, route.cost) if same_grid else smoothed.cost
    return replaced(
        smoothed, cost=cost, length=cost if smoothed.length == smoothed.cost else smoothed.length, trace=route.trace
    )


def _alike(grid: Grid, other: Grid) -> bool:
    """Whether every line that is clear on one grid is clear on the other, at the same cost."""
    if grid.settings != other.settings or (grid._inner.sweep is not None and grid.scene is not other.scene):
        return False
    return grid._inner.cells.same_as(other._inner.cells)


def _legs_as_found(route: Route) -> Legs:
    grid, _, cells, line, _, links = route._inner
    if line is None:
        return legs_of(cells, links.rows, links.at_cells)
    turns = np.flatnonzero((line[:, :2] % 1 == 0).all(axis=1))  # Any point off a cell's centre only follows the ground.
    return legs_of(grid._inner.cells.at(route.points[turns]), links.rows, np.searchsorted(turns, links.at_points))


def _legs_on(grid: Grid, route: Route) -> Legs:
    """The route's cells on another grid, which must allow each of its moves."""
    found_on, _, cells, _, query, _ = route._inner
    if not grid._inner.cells.numbered_as(found_on._inner.cells):
        raise ValueError(f"the route was found on other cells than these: {found_on}, not {grid}")
    graph = grid._inner.graph(8, is_by(route, "tutorial") or (query.cut_corners if query else None))
    usable = graph.cells.walkable[cells]
    usable[1:] &= graph.allows(cells)
    if not usable.all():
        cell = tuple(route.cells[usable.argmin()].tolist())
        raise ValueError(f"on this grid the route cannot get to its cell {cell}; find it again first")
    rows, starts, _ = graph.links_along(cells)
    return legs_of(cells, rows, starts)
