"""find_paths: many queries on one grid or navmesh, on all cores."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pathing.cells.neighbours import NO_CELL
from pathing.grid import Grid
from pathing.routing.ends import End, many_ends, place_of
from pathing.routing.find_path import find_path
from pathing.routing.route import Route, Status
from pathing.routing.router import Router, router_for
from pathing.routing.routes import Routes
from pathing.routing.standing import are_astray
from pathing.search import auto
from pathing.search.jps.batch import Answers, search_many
from pathing.search.table import NameOrFunction, Query
from scene.errors import emit
from scene.formats.load import is_robot_map
from scene.support.arrays import Ints
from scene.support.limits import MAX_MAGNITUDE
from scene.support.threads import in_chunks

if TYPE_CHECKING:
    from pathing.routing.navmesh import NavMesh

# To answer all queries in one kernel call, regions must be labelled first. Fewer queries would not pay for that.
_LEAST_BATCH = 32


class _JumpBatch(NamedTuple):
    """Routes that jump point search found in one call."""

    answers: Answers
    grid: Grid
    query: Query

    def column(self, name: str) -> Any:
        if name == "status":
            return Status.found.value
        return getattr(self.answers, name) * (1 if name == "expanded" else self.grid._inner.layout.width)

    def route(self, row: int) -> Route:
        found = self.answers.found(row)
        ends = place_of(self.grid, found.cells[0]), place_of(self.grid, found.cells[-1])
        return router_for(self.grid, self.query).result(self.grid, ends, Status.found, found)


def find_paths(
    grid: "Grid | NavMesh",
    starts: Any,
    goals: Any,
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
) -> Routes:
    """Return what `find_path` would for each pair of ends, in order.

    `starts` and `goals` are lists of ends, or arrays or tables of (n, 2) cells or (n, 3) positions. A single end
    serves every query.

    >>> grid = Grid.from_array([[True, True, False, True]])
    >>> find_paths(grid, (0, 0), [(0, 1), (0, 3)]).status.tolist()
    ['found', 'no_route']
    """
    query = Query(
        algorithm=algorithm, moves=moves, cut_corners=cut_corners, snap=snap, partial=partial,
        heuristic=heuristic, weight=weight, max_expanded=max_expanded, trace=trace,
    )  # fmt: skip
    if not isinstance(grid, Grid):
        from pathing.routing.mesh_routing import routes_on

        return routes_on(grid, *_paired(starts, goals), query)
    router = router_for(grid, query)
    if router.warning:
        emit([router.warning])
    starts, goals = _paired(starts, goals)
    if query.is_own:  # One by one, since the user's function need not be fit for threads.
        return Routes([find_path(grid, *ends, **query._asdict()) for ends in zip(starts, goals, strict=True)])
    batch, batched = _search_in_one_call(router.as_seen(grid), router, starts, goals)
    routes: list[Route | None] = [None] * len(starts)
    rest = np.delete(np.arange(len(starts)), batched).tolist()

    def answer(chunk: slice) -> None:
        for row in rest[chunk]:
            routes[row] = router.route(grid, starts[row], goals[row])

    in_chunks(answer, len(rest))
    return Routes(routes, None if batch is None else _JumpBatch(batch, grid, query), batched)


def _search_in_one_call(grid: Grid, router: Router, starts: Any, goals: Any) -> tuple[Answers | None, Ints]:
    """Answer the queries that `find_path` would hand straight to jump point search. Returns which those were."""
    graph, name = router.searched, router.algorithm.name
    by_jumps = (name == "jps" and not router.overlooks_steps) or (
        name == "auto" and auto.suits_jumps(graph, router.options)
    )
    snaps_off_tables = router.query.snap and grid._inner.cells.stack is not None
    if snaps_off_tables or not (by_jumps and router.skips_hopeless and len(starts) >= _LEAST_BATCH):
        return None, np.empty(0, np.int64)
    regions = router.graph.regions  # An end may be on a blocked cell that the face hides.
    sources, targets = _cells_of(grid, starts), _cells_of(grid, goals)
    fit = (sources >= 0) & (targets >= 0) & (regions[sources] >= 0) & (regions[sources] == regions[targets])
    if name == "auto" and not graph.prepared:
        fit &= ~auto.are_near(graph, sources, targets)
    return search_many(graph, sources[fit], targets[fit]), np.flatnonzero(fit)


def _cells_of(grid: Grid, ends: Any) -> Ints:
    """Each end's cell; NO_CELL where it is outside, or needs reading on its own."""
    cells = grid._inner.cells
    try:
        rows = np.asarray(ends)
    except ValueError:  # Ends of several kinds.
        rows = np.empty(0)
    if rows.shape[1:] == (3,) and rows.dtype.kind in "fiu" and (np.abs(rows) <= MAX_MAGNITUDE).all():
        points = rows.astype(np.float64)
        own = cells.at(points)
        is_doubtful = (points[:, 1] != 0) & is_robot_map(grid.scene)
        return np.where(are_astray(grid, points, own) | is_doubtful, NO_CELL, own)
    if rows.shape[1:] != (2,) or rows.dtype.kind not in "iu":
        return np.full(len(ends), NO_CELL)
    return cells.in_columns(rows.astype(np.int64))


def _paired(starts: Any, goals: Any) -> tuple[Sequence[End], Sequence[End]]:
    many_starts, many_goals = many_ends(starts, "starts"), many_ends(goals, "goals")
    if many_starts is None:
        many_starts = [starts] * (1 if many_goals is None else len(many_goals))
    if many_goals is None:
        many_goals = [goals] * len(many_starts)
    if len(many_starts) != len(many_goals):
        raise ValueError(f"there are {len(many_starts)} starts but {len(many_goals)} goals")
    return many_starts, many_goals
