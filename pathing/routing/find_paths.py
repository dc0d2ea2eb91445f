"""find_paths: many queries on one grid, on all cores."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from pathing.cells.neighbours import NO_CELL
from pathing.grid import Grid
from pathing.routing.ends import End, many_ends, place_of
from pathing.routing.route import Route, Status
from pathing.routing.router import Router, router_for
from pathing.routing.standing import are_astray
from pathing.search import auto
from pathing.search.jps.batch import Answers, search_many
from pathing.search.table import Query
from scene.errors import emit
from scene.support.arrays import Floats, Ints, read_only
from scene.support.frozen import Frozen
from scene.support.limits import MAX_MAGNITUDE
from scene.support.threads import in_chunks

# To answer all queries in one kernel call, regions must be labelled first. Fewer queries would not pay for that.
_LEAST_BATCH = 32


class Routes(Frozen, Sequence[Route]):
    """Routes in the order asked for, which also gives their measures as arrays."""

    _routes: list[Route | None]  # None until first asked for, where the batch holds the answer.
    _grid: Grid
    _query: Query
    _batch: Answers | None
    _batched: Ints  # The queries that the batch answered, in rising order.

    def __init__(
        self, routes: list[Route | None], grid: Grid, query: Query, batch: Answers | None, batched: Ints
    ) -> None:
        self._set(_routes=routes, _grid=grid, _query=query, _batch=batch, _batched=batched)

    @overload
    def __getitem__(self, which: int) -> Route: ...
    @overload
    def __getitem__(self, which: slice) -> list[Route]: ...
    def __getitem__(self, which: int | slice) -> Route | list[Route]:
        if isinstance(which, slice):
            return [self[query] for query in range(len(self))[which]]
        route = self._routes[which]
        if route is None:
            assert self._batch
            found = self._batch.found(self._rows[which])
            ends = place_of(self._grid, found.cells[0]), place_of(self._grid, found.cells[-1])
            route = router_for(self._grid, self._query).result(self._grid, ends, Status.found, found)
            self._routes[which] = route
        return route

    def __len__(self) -> int:
        return len(self._routes)

    def __iter__(self) -> Iterator[Route]:
        return map(self.__getitem__, range(len(self)))

    @cached_property
    def status(self) -> NDArray[np.str_]:
        return read_only(np.array([Status.found if route is None else route.status for route in self._routes], str))

    @cached_property
    def length(self) -> Floats:
        return self._column("length", self._grid._inner.layout.width)

    @cached_property
    def cost(self) -> Floats:
        return self._column("cost", self._grid._inner.layout.width)

    @cached_property
    def expanded(self) -> Ints:
        return self._column("expanded", 1)

    @cached_property
    def _rows(self) -> list[int]:
        """Each batched query's row in the batch."""
        return np.searchsorted(self._batched, np.arange(len(self))).tolist()

    def _column(self, name: str, unit: float) -> NDArray[Any]:
        column = np.array([getattr(route, name, 0) for route in self._routes], type(unit))
        if self._batch:
            column[self._batched] = getattr(self._batch, name) * unit
        return read_only(column)

    def __repr__(self) -> str:
        return f"<Routes: {np.count_nonzero(self.status == Status.found)} of {len(self)} found>"


def find_paths(
    grid: Grid,
    starts: Any,
    goals: Any,
    *,
    algorithm: str = "auto",
    moves: int | None = None,
    cut_corners: bool | None = None,
    snap: bool = False,
    partial: bool = False,
    heuristic: str | None = None,
    weight: float | None = None,
    max_expanded: int | None = None,
    trace: bool = False,
) -> Routes:
    """Return what `find_path` would for each pair of ends, in order.

    `starts` and `goals` are lists of ends, (n, 2) cells or (n, 3) positions. A single end serves every query.

    >>> grid = Grid.from_array([[True, True, False, True]])
    >>> find_paths(grid, (0, 0), [(0, 1), (0, 3)]).status.tolist()
    ['found', 'no_route']
    """
    query = Query(
        algorithm=algorithm, moves=moves, cut_corners=cut_corners, snap=snap, partial=partial,
        heuristic=heuristic, weight=weight, max_expanded=max_expanded, trace=trace,
    )  # fmt: skip
    router = router_for(grid, query)
    if router.warning:
        emit([router.warning])
    starts, goals = _paired(starts, goals)
    batch, batched = _search_in_one_call(router.as_seen(grid), router, starts, goals)
    routes: list[Route | None] = [None] * len(starts)
    rest = np.delete(np.arange(len(starts)), batched).tolist()

    def answer(chunk: slice) -> None:
        for row in rest[chunk]:
            routes[row] = router.route(grid, starts[row], goals[row])

    in_chunks(answer, len(rest))
    return Routes(routes, grid, query, batch, batched)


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
        return np.where(are_astray(grid, points, own), NO_CELL, own)
    if rows.shape[1:] != (2,) or rows.dtype.kind not in "iu":
        return np.full(len(ends), NO_CELL)
    return cells.in_columns(rows.astype(np.int64))


def _paired(starts: Any, goals: Any) -> tuple[Sequence[End], Sequence[End]]:
    many_starts, many_goals = many_ends(starts), many_ends(goals)
    if many_starts is None:
        many_starts = [starts] * (1 if many_goals is None else len(many_goals))
    if many_goals is None:
        many_goals = [goals] * len(many_starts)
    if len(many_starts) != len(many_goals):
        raise ValueError(f"there are {len(many_starts)} starts but {len(many_goals)} goals")
    return many_starts, many_goals
