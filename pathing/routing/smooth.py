"""smooth: pulling a finished route taut, like a string."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from pathing.cells.steps import DIRECTION_OF
from pathing.grid import Grid
from pathing.routing.route import Route
from pathing.search.line_of_sight import laid_out, pulled
from pathing.search.table import NO_MESHES
from scene.support.frozen import replaced


def smooth(grid: Grid, route: Route) -> Route:
    """Return a route without the points that a straight line can skip. It never costs more, and keeps its status.

    No shortcut touches a blocked cell or crosses a step that the grid forbids, and with `agent_radius` each is swept
    against the meshes. On uneven ground, `points` follows the ground. On a grid that has been edited since, the route's
    cells must still be walkable, and the cost is at most that of stepping through them.

    >>> from pathing import find_path
    >>> grid = Grid.from_array([[True] * 5] * 4)
    >>> smooth(grid, find_path(grid, (0, 0), (3, 4))).points.tolist()
    [[0.5, 0.0, 0.5], [3.5, 0.0, 4.5]]
    """
    if not isinstance(grid, Grid) or not isinstance(route, Route):
        raise TypeError(f"smooth needs a Grid and a Route, not a {type(grid).__name__} and a {type(route).__name__}")
    graph, spots, same_grid = grid._graph(), route.cells, _alike(grid, route._grid)
    if graph.swept and graph.sweep is None:
        raise ValueError(f"smooth cannot honour {NO_MESHES}; make the grid with build_grid")
    if not len(spots):
        return route
    if not same_grid:
        _check_walkable(grid, route)
    elif route.algorithm == "navmesh":  # Nothing is shorter.
        return route
    elif route._line is not None:  # Its turns are on cell centres; any other point only follows the ground.
        spots = route._line[(route._line[:, :2] % 1 == 0).all(axis=1), :2].astype(np.int64)
    found = laid_out(graph, pulled(graph, graph.indices(spots)), route.expanded)
    smoothed = Route(route.status, found, grid, route._ends, route.algorithm, optimal=False)
    # A line that only straightened may have gained a rounding error.
    cost = min(smoothed.cost, route.cost) if same_grid else smoothed.cost
    return replaced(
        smoothed, cost=cost, length=cost if smoothed.length == smoothed.cost else smoothed.length, trace=route.trace
    )


def _alike(grid: Grid, other: Grid) -> bool:
    """Whether every line that is clear on one grid is clear on the other, at the same cost."""
    if grid is other:
        return True
    if grid.settings != other.settings or (grid._graph().swept and grid.scene is not other.scene):
        return False
    pairs: Iterable[tuple[Any, Any]] = zip(grid._cells, other._cells, strict=True)
    return all(np.array_equal(*arrays) for arrays in pairs)


def _check_walkable(grid: Grid, route: Route) -> None:
    if grid._layout != route._grid._layout:
        raise ValueError(f"the route was found on other cells than these: {route._grid}, not {grid}")
    (x, z), (dx, dz) = route.cells.T, np.diff(route.cells, axis=0).T
    graph = grid._graph(8, route._options.get("cut_corners") or route.algorithm == "tutorial")
    usable = grid.walkable[x, z]
    usable[1:] &= (graph.steps.reshape(grid.shape)[x[:-1], z[:-1]] >> DIRECTION_OF[dx + 1, dz + 1] & 1) == 1
    if not usable.all():
        cell = tuple(route.cells[usable.argmin()].tolist())
        raise ValueError(f"on this grid the route cannot get to its cell {cell}; find it again first")
