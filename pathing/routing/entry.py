"""Entry: one algorithm's answer to a query, timed and measured against the best."""

import time
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from pathing.grid import Grid
from pathing.routing.ends import End, locate, place_of
from pathing.routing.route import Route, Trace
from pathing.routing.router import Router, router_for
from pathing.search.own.faults import SearchError
from pathing.search.table import (
    STOREYS,
    Query,
    UnsupportedError,
    algorithm_for,
    stepping_for,
)
from scene.support.arrays import Ints, read_only
from scene.support.frozen import Frozen
from scene.support.kernels import compiling, interpreted_calls
from scene.support.words import either

# A query is timed until it has run this often, or for this many seconds in all.
_MOST_RUNS, _PATIENCE = 25, 0.05


class _Timing(NamedTuple):
    seconds: float
    is_interpreted: bool


class Question(NamedTuple):
    grid: Grid
    start: End
    goal: End
    query: Query

    @property
    def router(self) -> Router:
        return router_for(self.grid, self.query)

    def ask(self) -> Route:
        return self.router.route(self.grid, self.start, self.goal)

    def but(self, **options: Any) -> "Question":
        return self._replace(query=self.query._replace(**options))

    def leaves_the_face(self) -> bool:
        return any(locate(self.grid, end).cell >= self.grid.walkable.size for end in (self.start, self.goal))


class EntryInner(NamedTuple):
    query: Query
    drawn: Route | None  # Its route, or else what a user's function had done when it failed.
    best: float | None = None  # The least cost under its own rules, if that is known.
    timing: _Timing | None = None


class Entry(Frozen):
    """One algorithm's row of a Comparison. If it cannot run, or fails, there is a `reason`, and the rest is None."""

    algorithm: str
    route: Route | None
    reason: str | None
    excess: float | None  # 0.1 is 10% dearer than the best under its own rules. None when that is not known.
    _inner: EntryInner
    _question: Question

    def __init__(self, name: str, question: Question) -> None:
        self._set(algorithm=name, _question=question, _inner=EntryInner(question.query, None))
        self._set(route=None, reason=None, excess=None)
        try:
            # A search of the face alone would answer for other ends than the rest do.
            unmet: tuple[str, ...] = (STOREYS,) if question.router.warning and question.leaves_the_face() else ()
        except UnsupportedError as error:
            unmet = error.needs
        if unmet:
            self._set(reason=f"cannot honour {either(unmet)}")
            return
        try:
            route, timing = _timed(question)
        except SearchError as error:
            if error.is_interrupt:
                raise error.for_the_caller() from error.__cause__
            self._set(reason=str(error), _inner=EntryInner(question.query, error.route))
        else:
            best = _least_cost(route, question)
            excess = None if best is None else round(route.cost / best - 1, 9) + 0.0 if best else 0.0
            self._set(route=route, excess=excess, _inner=EntryInner(question.query, route, best, timing))

    @cached_property
    def seconds(self) -> float | None:
        """The best of several runs of the compiled search, without compiling, building tables or tracing."""
        timing = self._inner.timing
        if timing is None:
            return None
        if not timing.is_interpreted:
            return timing.seconds
        with compiling():
            return _timed(self._question)[1].seconds

    @cached_property
    def trace(self) -> Trace | None:
        """The search's trace, from a run of its own on first use. None if nothing was searched."""
        try:
            return None if self._inner.drawn is None else self._question.but(trace=True).ask().trace
        except SearchError as error:
            if error.is_interrupt:
                raise error.for_the_caller() from error.__cause__
            return error.route.trace

    @cached_property
    def explored(self) -> Ints:
        """(n, 2): the cells that it expanded, once each, in order."""
        if self.trace is None:
            return read_only(np.empty((0, 2), np.int64))
        _, first = np.unique(self.trace._inner.cells[self.trace.closed], return_index=True)
        return read_only(self.trace.cells[self.trace.closed][np.sort(first)])

    def __repr__(self) -> str:
        return f"<Entry for {self.algorithm}: {self.reason or self.route}>"


def _timed(question: Question) -> tuple[Route, _Timing]:
    """The first answer, and the least time of the runs that did the same work. A user's function may keep state."""
    runs: list[tuple[Route, _Timing]] = []
    # At least twice, as any one run may be that in which a search builds a table, and compiles the code for it.
    while len(runs) < 2 or (len(runs) < _MOST_RUNS and sum(timing.seconds for _, timing in runs[1:]) < _PATIENCE):
        calls = interpreted_calls()
        began = time.perf_counter()
        route = question.ask()
        seconds = time.perf_counter() - began
        # A user's function is plain Python whatever happens.
        runs.append((route, _Timing(seconds, interpreted_calls() > calls and not question.query.is_own)))
        if len(runs) > 1 and runs[-1][1].is_interpreted:  # Such a time is a rough guide, and not worth more runs.
            break
    first = runs[0][0]
    return first, min(timing for route, timing in runs if route.expanded == first.expanded)


def _least_cost(route: Route, question: Question) -> float | None:
    if not len(route.cells):
        return None
    grid, query, row = question.grid, question.query, algorithm_for(question.query)
    moves, cut_corners = stepping_for(row, query, grid._inner.stepping)
    start, goal = (place_of(grid, cell) for cell in route._inner.cells[[0, -1]])
    try:
        best = Question(grid, start, goal, Query("navmesh" if row.any_angle else "astar", moves, cut_corners)).ask()
    except UnsupportedError:
        return None
    # The tutorial sets out from blocked cells too, and the navmesh cannot always promise.
    return best.cost if best.optimal else None
