"""Routes on a NavMesh. One from a grid goes through that grid's router; a bake's are searched in one batch."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from pathing.grid import Grid
from pathing.routing.bake_batch import BakeBatch
from pathing.routing.ends import NEAR_THE_MESH, End, locate, point_of, read_end
from pathing.routing.mesh_route import MeshRoute
from pathing.routing.navmesh import NavMesh
from pathing.routing.route import Status
from pathing.routing.router import router_for
from pathing.routing.routes import Routes
from pathing.search.contract import Found, Options
from pathing.search.graph import Graph
from pathing.search.polyanya import on_grid
from pathing.search.table import Query, options_on_a_navmesh
from scene.support.arrays import Floats
from scene.support.limits import MAX_MAGNITUDE
from scene.support.threads import in_chunks


def routes_on(mesh: NavMesh, starts: Sequence[End], goals: Sequence[End], query: Query) -> Routes:
    if not isinstance(mesh, NavMesh):
        raise TypeError(f"a Grid or a NavMesh is needed, not a {type(mesh).__name__}; see build_grid")
    options, grid = options_on_a_navmesh(query), mesh._inner.grid
    if grid is None:
        ends = _positions(mesh, starts, "start"), _positions(mesh, goals, "goal")
        _take_own_ends_onto(mesh, ends, options)
        return Routes([None] * len(starts), BakeBatch(mesh, *ends, query, options), np.arange(len(starts)))
    query = query._replace(algorithm="navmesh")

    def answer(chunk: slice) -> list[MeshRoute]:
        return [_across_cells(mesh, grid, *ends, query) for ends in zip(starts[chunk], goals[chunk], strict=True)]

    return Routes([route for chunk in in_chunks(answer, len(starts)) for route in chunk])


def _take_own_ends_onto(mesh: NavMesh, ends: Sequence[Floats], options: Options) -> None:
    """A scene's player and target may lie just off its bake, as they may on a prediction."""
    level = mesh._inner.scene
    for own in filter(None, (level.player, level.target)) if level else ():
        rows = [np.flatnonzero((points == own).all(axis=1)) for points in ends]
        if level and any(map(len, rows)):
            spot = np.array([own])
            route = Routes([None], BakeBatch(mesh, spot, spot, Query(snap=True), options), np.arange(1))[0]
            if route and math.dist(route.points[0], own) <= level.settings.body_radius + NEAR_THE_MESH:
                for points, chosen in zip(ends, rows, strict=True):
                    points[chosen] = route.points[0]


def _positions(mesh: NavMesh, ends: Sequence[End], role: str) -> Floats:
    try:
        rows = np.asarray(ends)
    except ValueError:  # Ends of several kinds.
        rows = np.empty(0)
    if rows.shape[1:] == (3,) and rows.dtype.kind in "fiu" and (np.abs(rows) <= MAX_MAGNITUDE).all():
        return rows.astype(np.float64)
    return np.array([_position(mesh, end, role) for end in ends], np.float64).reshape(-1, 3)


def _position(mesh: NavMesh, end: End, role: str) -> Any:
    if isinstance(end, str) and mesh._inner.scene is None:
        raise ValueError(f"the {role} is named {end!r}, but a bare asset has no names; give X,Y,Z or open its scene")
    position = read_end(mesh._inner, end, role)
    if len(position) == 2:
        raise ValueError(f"the {role} is the cell {position}, but a baked NavMesh has no cells; give three numbers")
    return position


def _across_cells(mesh: NavMesh, grid: Grid, start: End, goal: End, query: Query) -> MeshRoute:
    """As `algorithm="navmesh"`, but from and to the very points that were asked for, and not their cells' centres."""
    router, cells = router_for(grid, query), grid._inner.cells
    places = locate(grid, start, "start"), locate(grid, goal, "goal")

    def search(_: Graph, first: int, last: int, options: Options) -> Found:
        spots = cells.columns(np.array([first, last])).astype(np.float64)
        for spot, place in zip(spots, places, strict=True):
            if place.position and cells.layout.column_at(*place.position[::2]) == tuple(spot):
                spot[:] = cells.layout.to_grid(np.array(place.position))
        return on_grid.search(router.searched, first, last, options, spots)

    route = router.route(grid, *places, search)
    if route.status is Status.partial:
        first, last = route._inner.cells[[0, -1]].tolist()
        route = router.result(grid, places, route.status, search(router.graph, first, last, Options()))
    ends = route.points[[0, -1]] if route else np.array([point_of(grid, place) for place in places])
    measures = {name: getattr(route, name) for name in ("length", "cost", "optimal", "expanded")}
    return MeshRoute(mesh, ends, route.status, route.points, route.links, **measures)
