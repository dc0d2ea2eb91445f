"""Queries on a baked NavMesh. Ends, snapping, partial routes and statuses are settled for all of them at once."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pathing.routing.mesh_route import MeshRoute
from pathing.routing.navmesh import NavMesh
from pathing.routing.route import RouteLink, Status
from pathing.search.contract import FOUND, GAVE_UP, Options
from pathing.search.polyanya import on_bake
from pathing.search.polyanya.bake_ends import NEAREST, STANDING, Located, locate
from pathing.search.polyanya.bake_mesh import BakeMesh
from pathing.search.polyanya.on_bake import COLUMNS, COST, EXPANDED, FIRST, LANE, LENGTH, OUTCOME, PART, STOP
from pathing.search.polyanya.surface import NO_POLYGON
from pathing.search.table import Query
from scene.support.arrays import Bools, Floats, Ints

_STATUSES = list(Status)
_NAMES = np.array(_STATUSES, str)
_CODES = {status: code for code, status in enumerate(_STATUSES)}
_COLUMNS = {"length": LENGTH, "cost": COST, "expanded": EXPANDED}


class BakeBatch:
    """Searches when it is made. A Route is made only for a row that is asked for."""

    def __init__(self, mesh: NavMesh, starts: Floats, goals: Floats, query: Query, options: Options) -> None:
        assert mesh._inner.bake is not None
        self._mesh, self._placed = mesh, mesh._inner.bake
        bake, count = self._placed.mesh, len(starts)
        asked = self._placed.to_own(np.concatenate([starts, goals]))
        ends, is_on = _found_on(bake, asked, snap=query.snap)
        self._ends = ends.points.reshape(2, count, 3).copy()
        sources, targets = ends.where(slice(count)), ends.where(slice(count, None))

        self._codes = np.full(count, _CODES[Status.found])
        if not is_on.all():
            self._refuse(bake, asked, is_on)
        is_searched = is_on[:count] & is_on[count:]
        for rows, reached in _apart(bake, sources.polygons, targets.polygons, is_on[:count], is_searched):
            is_short = ~(is_on[count + rows] & reached[targets.polygons[rows]])
            rows = rows[is_short]
            if query.partial:
                targets.put(rows, locate(bake.surface, bake.plan, reached, asked[count + rows], NEAREST))
                self._codes[rows] = _CODES[Status.partial]
            else:
                self._codes[rows[is_searched[rows]]] = _CODES[Status.no_route]
            is_searched[rows] = query.partial

        rows = np.flatnonzero(is_searched)
        if len(rows) == count:
            paths = on_bake.search_many(bake, sources, targets, options.max_expanded)
            self._results, self._points, self._optimal = paths
        else:
            paths = on_bake.search_many(bake, sources.where(rows), targets.where(rows), options.max_expanded)
            self._results, self._optimal = np.zeros((count, COLUMNS)), np.zeros(count, bool)
            self._results[:, LENGTH] = self._results[:, COST] = np.inf
            self._results[rows], self._points, self._optimal[rows] = paths
        outcomes = paths.results[:, OUTCOME]
        if (outcomes != FOUND).any():
            self._codes[rows[outcomes != FOUND]] = _CODES[Status.no_route]
            self._codes[rows[outcomes == GAVE_UP]] = _CODES[Status.gave_up]

    def _refuse(self, bake: BakeMesh, asked: Floats, is_on: Bools) -> None:
        """An end that is not on the mesh is blocked within the rectangle round it, and outside beyond that."""
        corners, spots = bake.data.vertices[:, ::2], asked[:, ::2]
        low, high = corners.min(axis=0, initial=np.inf), corners.max(axis=0, initial=-np.inf)
        is_within = ((spots >= low) & (spots <= high)).all(axis=1).reshape(2, -1)
        roles = (1, Status.goal_blocked, Status.goal_outside), (0, Status.start_blocked, Status.start_outside)
        for role, blocked, outside in roles:
            is_off = ~is_on.reshape(2, -1)[role]
            self._codes[is_off] = np.where(is_within[role, is_off], _CODES[blocked], _CODES[outside])

    def column(self, name: str) -> NDArray[Any]:
        return _NAMES[self._codes] if name == "status" else self._results[:, _COLUMNS[name]]

    def route(self, row: int) -> MeshRoute:
        bake, result = self._placed.mesh, self._results[row].tolist()
        part, first, stop = (int(result[column]) for column in (PART, FIRST, STOP))
        points = self._points[part][first:stop] if stop else np.empty((0, 4))
        lanes = enumerate(points[:, LANE].tolist())
        taken = ((index, bake.links[bake.lanes.links[int(lane)]]) for index, lane in lanes if lane >= 0)
        return MeshRoute(
            self._mesh,
            self._placed.to_world(self._ends[:, row]),
            _STATUSES[self._codes[row]],
            self._placed.to_world(points[:, :3]),
            tuple(RouteLink(link.name, link.kind, index) for index, link in taken),
            length=result[LENGTH],
            cost=result[COST],
            optimal=bool(self._optimal[row]),
            expanded=int(result[EXPANDED]),
        )


def _found_on(bake: BakeMesh, points: Floats, *, snap: bool) -> tuple[Located, Bools]:
    """The points on the mesh, and which of them are on a polygon that may be walked."""
    ends = locate(bake.surface, bake.plan, bake.is_solid, points, STANDING, bake.data.settings.height)
    is_on = ends.polygons != NO_POLYGON
    is_on[is_on] = bake.is_open[ends.polygons[is_on]]
    if snap and bake.is_open.any() and not is_on.all():
        ends.put(~is_on, locate(bake.surface, bake.plan, bake.is_open, points[~is_on], NEAREST))
        is_on[:] = True
    return ends, is_on


def _apart(
    bake: BakeMesh, starts: Ints, goals: Ints, has_start: Bools, has_both: Bools
) -> Iterator[tuple[Ints, Bools]]:
    """For each island that queries start on and do not end on: those queries, and the polygons that it leads to."""
    is_doubtful = has_start.copy()
    is_doubtful[has_both] = bake.islands[starts[has_both]] != bake.islands[goals[has_both]]
    rows = np.flatnonzero(is_doubtful)
    islands = bake.islands[starts[rows]]
    for island in set(islands.tolist()):
        yield rows[islands == island], bake.reached_from(island)[bake.islands]
