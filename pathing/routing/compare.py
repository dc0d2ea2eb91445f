"""compare: every algorithm on one query, side by side."""

import itertools
import math
import textwrap
import time
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from pathing.grid import Grid, OnGrid
from pathing.routing.ends import End, is_free, locate, place_of, read_end
from pathing.routing.route import Route, Trace, is_by
from pathing.routing.router import Router, router_for
from pathing.routing.teaching import lesson_from
from pathing.search.contract import NO_LIMIT
from pathing.search.own.faults import SearchError
from pathing.search.own.running import patience_for
from pathing.search.table import (
    ALGORITHMS,
    HEURISTIC,
    STOREYS,
    NameOrFunction,
    Query,
    UnsupportedError,
    algorithm_for,
    name_of,
    stepping_for,
)
from scene.errors import emit
from scene.support.arrays import Ints, read_only
from scene.support.axes import shown_column
from scene.support.frozen import Frozen
from scene.support.kernels import compiling, interpreted_calls
from scene.support.words import either

# A query is timed until it has run this often, or for this many seconds in all.
_MOST_RUNS, _PATIENCE = 25, 0.05
_HEADINGS = ("algorithm", "status", "length", "cost", "excess", "expanded", "time")
_LEAST_WIDTH = 72  # Characters that a reason may fill, however narrow the table.
_INTERPRETED = """
* Timed as plain Python, which spares a small job the wait for compiling. Compiled searches are far faster.
  For their times, set UNWALK_COMPILE=1.
"""


class _Timing(NamedTuple):
    seconds: float
    is_interpreted: bool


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

    def but(self, **options: Any) -> "_Question":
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
    _question: _Question

    def __init__(self, name: str, question: _Question) -> None:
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
        lines = [
            "  ".join(text.rjust(widths[at]) if at > 1 else text.ljust(widths[at]) for at, text in enumerate(row))
            for row in rows
        ]
        # A long reason is wrapped under its own start, since a narrow page would fold it under the names.
        room = textwrap.TextWrapper(max(len(lines[0]), _LEAST_WIDTH), subsequent_indent=" " * (widths[0] + 2))
        lines = [room.fill(line) if len(row) == 2 else line for row, line in zip(rows, lines, strict=True)]
        notes = [f"{entry.algorithm} {note}." for entry in self if (note := note_on(entry))]
        lines += ["", "Excess is over the least cost under a row's own rules.", *notes] * bool(notes)
        if any(entry._inner.timing and entry._inner.timing.is_interpreted for entry in self):
            lines.append(_INTERPRETED.rstrip())
        lines += [f"\n{entry.algorithm}: {lesson}" for entry in self if (lesson := lesson_of(entry))]
        return "\n".join(line.rstrip() for line in lines)


def compare(
    grid: Grid,
    start: End,
    goal: End,
    *,
    algorithms: Iterable[NameOrFunction] | NameOrFunction | None = None,
    moves: int | None = None,
    cut_corners: bool | None = None,
    snap: bool = False,
    partial: bool = False,
    heuristic: NameOrFunction | None = None,
    weight: float | None = None,
) -> Comparison:
    """Run `find_path` with every algorithm, or with those named. One that cannot run is listed with the reason.

    Each is measured against the best route under its own rules: `tutorial` against the shortest that cuts corners,
    and `theta` against the navmesh's. Your own functions are listed under their `__name__`, with what went wrong in
    them. `heuristic` and `weight` go to the algorithms that take them.

    >>> rows = compare(Grid.from_array([[True] * 3] * 2), (0, 0), (1, 2), algorithms=["astar", "jps"], moves=4)
    >>> rows["astar"].route.length, rows["astar"].excess, rows["jps"].reason
    (3.0, 0.0, 'cannot honour moves=4')
    """
    is_one = isinstance(algorithms, str) or callable(algorithms)
    chosen: Any = ALGORITHMS if algorithms is None else [algorithms] if is_one else algorithms
    ends = read_end(grid, start, "start"), read_end(grid, goal, "goal")
    # With any limit, region labels never answer in a search's place.
    query = Query(moves=moves, cut_corners=cut_corners, snap=snap, partial=partial, max_expanded=NO_LIMIT)
    named = _by_name(chosen)
    asked = _Question(grid, *ends, query)
    questions = [_put_to(algorithm, asked, heuristic, weight) for algorithm in named.values()]
    if asked.but(heuristic=heuristic, weight=weight).query.has_heuristic and not any(
        question.query.has_heuristic for question in questions
    ):
        raise ValueError(f"none of these algorithms takes {HEURISTIC}; astar and greedy do")
    entries = [Entry(name, question) for name, question in zip(named, questions, strict=True)]
    ran = [question for question, entry in zip(questions, entries, strict=True) if entry.route is not None]
    emit(question.router.warning for question in ran if question.router.warning)
    return Comparison(entries, grid)


def note_on(entry: Entry) -> str:
    """Why a row cannot be read as the others are, to follow its name. Empty if it can."""
    route = entry.route
    if route is None:
        return ""
    if is_by(route, "tutorial"):
        grid, ends = route._inner.grid, route._inner.ends
        asked = (locate(grid, end.end) for end in ends)
        moved = [
            f"its {role} on {'' if is_free(grid, end) else 'the blocked '}cell {shown_column(end.column, grid.shape)}"
            for role, end, meant in zip(("start", "goal"), ends, asked, strict=True)
            if end.column != meant.column
        ]
        return "cuts corners" + f", and by a fault puts {' and '.join(moved)}" * bool(moved)
    return "moves at any angle" if algorithm_for(entry._inner.query).any_angle else ""


def lesson_of(entry: Entry) -> str:
    """What the teacher says of a user's function. Empty for any other entry."""
    query, route, *_ = entry._inner
    return "\n".join(lesson_from(route).sentences) if query.is_own and route is not None else ""


def _by_name(algorithms: Iterable[NameOrFunction]) -> dict[str, NameOrFunction]:
    """Once each. A function that shares its name with a built-in one beside it, or with another, is told apart."""
    given = list(algorithms)
    built_in = {name_of(algorithm) for algorithm in given if not callable(algorithm)}
    named: dict[str, NameOrFunction] = {}
    for algorithm in given:
        name = name_of(algorithm)
        if not callable(algorithm):
            named[name] = algorithm
        elif algorithm not in named.values():
            name += " (yours)" * (name in built_in)
            names = (name + f" {number}" * (number > 1) for number in itertools.count(1))
            named[next(name for name in names if name not in named)] = algorithm
    return named


def _put_to(algorithm: NameOrFunction, question: _Question, heuristic: Any, weight: float | None) -> _Question:
    question = question.but(algorithm=algorithm)
    if HEURISTIC in algorithm_for(question.query).honours:
        question = question.but(heuristic=heuristic, weight=weight)
    if question.query.is_own:  # An endless loop must not keep the other rows from being shown.
        question = question.but(max_expanded=patience_for(question.grid._inner.cells))
    return question


def _texts(entry: Entry) -> tuple[str, ...]:
    """The cells of an entry's line in the table, under `_HEADINGS`."""
    route = entry.route
    timing = entry._inner.timing
    if route is None or timing is None:
        return entry.algorithm, str(entry.reason) if entry._inner.drawn is None else "failed"
    length, cost = (f"{value:.2f}" if value < math.inf else "-" for value in (route.length, route.cost))
    excess = "-" if entry.excess is None else f"{entry.excess:.1%}"
    spent = f"{'*' * timing.is_interpreted}{timing.seconds * 1e3:.3f} ms"
    return entry.algorithm, route.status, length, cost, excess, f"{route.expanded:,}", spent


def _timed(question: _Question) -> tuple[Route, _Timing]:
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


def _least_cost(route: Route, question: _Question) -> float | None:
    if not len(route.cells):
        return None
    grid, query, row = question.grid, question.query, algorithm_for(question.query)
    moves, cut_corners = stepping_for(row, query, grid._inner.stepping)
    start, goal = (place_of(grid, cell) for cell in route._inner.cells[[0, -1]])
    try:
        best = _Question(grid, start, goal, Query("navmesh" if row.any_angle else "astar", moves, cut_corners)).ask()
    except UnsupportedError:
        return None
    # The tutorial sets out from blocked cells too, and the navmesh cannot always promise.
    return best.cost if best.optimal else None
