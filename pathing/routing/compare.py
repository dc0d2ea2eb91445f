"""compare: every algorithm on one query, side by side."""

import math
import time
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from pathing.grid import Grid, OnGrid
from pathing.routing.ends import End, locate, place_of, read_end
from pathing.routing.route import Route, Trace
from pathing.routing.router import Router, router_for
from pathing.search.contract import NO_LIMIT
from pathing.search.table import ALGORITHMS, STOREYS, Query, UnsupportedError, stepping_for
from scene.errors import emit
from scene.support.arrays import Ints, read_only
from scene.support.frozen import Frozen
from scene.support.words import either

# A query is timed until it has run this often, or for this many seconds in all.
_MOST_RUNS, _PATIENCE = 25, 0.05
_HEADINGS = ("algorithm", "status", "length", "cost", "excess", "expanded", "time")


class _Question(NamedTuple):
    grid: Grid
    start: End
    goal: End
    query: Query

    @property
    def router(self) -> Router:
        return router_for(self.grid, self.query)

    def ask(self) -> Route:
        return self.router.route(self.grid, self.start, self.goal)

    def leaves_the_face(self) -> bool:
        return any(locate(self.grid, end).cell >= self.grid.walkable.size for end in (self.start, self.goal))


class Entry(Frozen):
    """One algorithm's row of a Comparison. If it cannot run there is a `reason`, and the rest is None."""

    algorithm: str
    route: Route | None
    reason: str | None
    excess: float | None  # 0.1 is 10% dearer than the best under its own rules. None when that is not known.
    seconds: float | None  # The best of several runs, without compiling, building tables or tracing.
    _question: _Question

    def __init__(self, question: _Question) -> None:
        self._set(algorithm=question.query.algorithm.strip().lower(), _question=question)
        self._set(route=None, reason=None, excess=None, seconds=None)
        try:
            # A search of the face alone would answer for other ends than the rest do.
            unmet: tuple[str, ...] = (STOREYS,) if question.router.warning and question.leaves_the_face() else ()
        except UnsupportedError as error:
            unmet = error.needs
        if unmet:
            self._set(reason=f"cannot honour {either(unmet)}")
        else:
            route = question.ask()
            self._set(route=route, seconds=_seconds(question), excess=_excess(route, question))

    @cached_property
    def trace(self) -> Trace | None:
        """The search's trace, from a run of its own on first use. None if nothing was searched."""
        traced = self._question._replace(query=self._question.query._replace(trace=True))
        return None if self.route is None else traced.ask().trace

    @cached_property
    def explored(self) -> Ints:
        """(n, 2): the cells that it expanded, once each, in order."""
        if self.trace is None:
            return read_only(np.empty((0, 2), np.int64))
        _, first = np.unique(self.trace._inner.cells[self.trace.closed], return_index=True)
        return read_only(self.trace.cells[self.trace.closed][np.sort(first)])

    def __repr__(self) -> str:
        return f"<Entry for {self.algorithm}: {self.reason or self.route}>"


class Comparison(Frozen, Sequence[Entry]):
    """An Entry for each algorithm, by position or by name. It prints as a table."""

    _entries: tuple[Entry, ...]
    _inner: OnGrid

    def __init__(self, entries: Iterable[Entry], grid: Grid) -> None:
        self._set(_entries=tuple(entries), _inner=OnGrid(grid))

    def __getitem__(self, which: Any) -> Any:
        if isinstance(which, str):
            return {entry.algorithm: entry for entry in self}[which]
        return Comparison(self._entries[which], self._inner.grid) if isinstance(which, slice) else self._entries[which]

    def __len__(self) -> int:
        return len(self._entries)

    def __iter__(self) -> Iterator[Entry]:
        return iter(self._entries)

    def table(self) -> dict[str, list[Any]]:
        """Columns for `pandas.DataFrame`, named as the entries' and their routes' attributes. None is no value.

        >>> compare(Grid.from_array([[True] * 3]), (0, 0), (0, 2), algorithms=["astar"]).table()["status"]
        ['found']
        """
        routes = [entry.route for entry in self]
        columns: dict[str, list[Any]] = {"algorithm": [entry.algorithm for entry in self]}
        columns["status"] = [None if route is None else route.status.value for route in routes]
        columns |= {name: [getattr(route, name, None) for route in routes] for name in ("length", "cost", "expanded")}
        return columns | {name: [getattr(entry, name) for entry in self] for name in ("excess", "seconds", "reason")}

    def __repr__(self) -> str:
        rows = [_HEADINGS, *map(_texts, self)]
        widths = [max(len(row[at]) for row in rows if at == 0 or len(row) > 2) for at in range(len(_HEADINGS))]
        return "\n".join(
            "  ".join(
                text.rjust(widths[at]) if at > 1 else text.ljust(widths[at]) for at, text in enumerate(row)
            ).rstrip()
            for row in rows
        )


def compare(
    grid: Grid,
    start: End,
    goal: End,
    *,
    algorithms: Iterable[str] | None = None,
    moves: int | None = None,
    cut_corners: bool | None = None,
    snap: bool = False,
    partial: bool = False,
) -> Comparison:
    """Run `find_path` with every algorithm, or with those named. One that cannot run is listed with the reason.

    Each is measured against the best route under its own rules: `tutorial` against the shortest that cuts corners,
    and `theta` against the navmesh's.

    >>> rows = compare(Grid.from_array([[True] * 3] * 2), (0, 0), (1, 2), algorithms=["astar", "jps"], moves=4)
    >>> rows["astar"].route.length, rows["astar"].excess, rows["jps"].reason
    (3.0, 0.0, 'cannot honour moves=4')
    """
    names = ALGORITHMS if algorithms is None else [algorithms] if isinstance(algorithms, str) else algorithms
    ends = read_end(grid, start, "start"), read_end(grid, goal, "goal")
    # With any limit, region labels never answer in a search's place.
    query = Query(moves=moves, cut_corners=cut_corners, snap=snap, partial=partial, max_expanded=NO_LIMIT)
    questions = [_Question(grid, *ends, query._replace(algorithm=str(name))) for name in dict.fromkeys(names)]
    entries = [Entry(question) for question in questions]
    ran = [question for question, entry in zip(questions, entries, strict=True) if entry.route is not None]
    emit(question.router.warning for question in ran if question.router.warning)
    return Comparison(entries, grid)


def _texts(entry: Entry) -> tuple[str, ...]:
    """The cells of an entry's line in the table, under `_HEADINGS`."""
    route = entry.route
    if route is None or entry.seconds is None:
        return entry.algorithm, str(entry.reason)
    length, cost = (f"{value:.2f}" if value < math.inf else "-" for value in (route.length, route.cost))
    excess = "-" if entry.excess is None else f"{entry.excess:.1%}"
    return entry.algorithm, route.status, length, cost, excess, f"{route.expanded:,}", f"{entry.seconds * 1e3:.3f} ms"


def _seconds(question: _Question) -> float:
    times: list[float] = []
    # At least twice, as any one run may be that in which a search builds a table, and compiles the code for it.
    while len(times) < 2 or (len(times) < _MOST_RUNS and sum(times) < _PATIENCE):
        began = time.perf_counter()
        question.ask()
        times.append(time.perf_counter() - began)
    return min(times)


def _excess(route: Route, question: _Question) -> float | None:
    if not len(route.cells):
        return None
    grid, query, row = question.grid, question.query, ALGORITHMS[route.algorithm]
    moves, cut_corners = stepping_for(row, query, grid._inner.stepping)
    start, goal = (place_of(grid, cell) for cell in route._inner.cells[[0, -1]])
    try:
        best = _Question(grid, start, goal, Query("navmesh" if row.any_angle else "astar", moves, cut_corners)).ask()
    except UnsupportedError:
        return None
    if not best.optimal:  # The tutorial sets out from blocked cells too, and the navmesh cannot always promise.
        return None
    return round(route.cost / best.cost - 1, 9) + 0.0 if best.cost else 0.0
