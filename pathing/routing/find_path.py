"""find_path: one route."""

from typing import TYPE_CHECKING

from pathing.grid import Grid
from pathing.routing.ends import End
from pathing.routing.route import Route
from pathing.routing.router import router_for
from pathing.search.own.faults import SearchError
from pathing.search.table import NameOrFunction, Query
from scene.errors import emit

if TYPE_CHECKING:
    from pathing.routing.navmesh import NavMesh


def find_path(
    grid: "Grid | NavMesh",
    start: End,
    goal: End,
    *,
    algorithm: NameOrFunction = "auto",
    moves: int | None = None,
    cut_corners: bool | None = None,
    snap: bool = False,
    partial: bool = False,
    heuristic: NameOrFunction | None = None,
    weight: float | None = None,
    max_expanded: int | None = None,
    trace: bool = False,
) -> Route:
    """Return the Route between two ends. No route is an answer, not an exception: see `Route.status`.

    An end is a cell (two integers), a world position (three numbers; Y picks a storey) or an object's name.
    An option left at None follows the grid's or the algorithm's own rule; one that it cannot honour is a ValueError.
    On a NavMesh the route has `points` and no `cells`, and the options are `snap`, `partial` and `max_expanded`.

    algorithm: "auto" is the fastest that is exact for this grid. `docs/algorithms.md` has the rest.
        Or your own `function(graph, start, goal)`, over `graph.neighbors`: see `docs/own-search.md`.
    moves: 8, or 4 for straight steps only.
    cut_corners: allow a diagonal step past a blocked cell.
    snap: move a blocked or outside end to the nearest walkable cell.
    partial: go as near as possible to a goal that cannot be reached.
    heuristic: for A*, "octile", "manhattan", "euclidean", "chebyshev", "none" or `function(cell, goal)`, in metres.
    weight: for A*, a factor on the heuristic. Above 1, the route may cost up to that many times the least.
    max_expanded: end with `gave_up` rather than expand more cells than this.
    trace: record the search in `Route.trace`.

    >>> grid = Grid.from_array([[True, True, True], [True, False, True], [True, True, True]])
    >>> route = find_path(grid, (0, 1), (2, 2))
    >>> route.cells.tolist(), route.length
    ([[0, 1], [0, 2], [1, 2], [2, 2]], 3.0)
    """
    # A tuple that equals its Query finds a known router, and is much quicker to make.
    key = algorithm, moves, cut_corners, snap, partial, heuristic, weight, max_expanded, trace
    if not isinstance(grid, Grid):
        from pathing.routing.mesh_routing import routes_on

        return routes_on(grid, [start], [goal], Query(*key))[0]
    try:
        router = grid._inner.routers[key]
    except (KeyError, TypeError):
        router = None
    router = router or router_for(grid, Query(*key))
    if router.warning:
        emit([router.warning])
    try:
        return router.route(grid, start, goal)
    except SearchError as error:
        raised = error.for_the_caller()
    raise raised  # Out here, so that the user's own exception is not shown as one that arose in handling ours.
