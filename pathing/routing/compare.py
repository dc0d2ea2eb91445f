"""compare: every algorithm on one query, side by side."""

import math
import time
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from pathing.grid import Grid, OnGrid
from pathing.routing.ends import End, place_of, read_end
from pathing.routing.find_path import find_path
from pathing.routing.route import Route, Trace
from pathing.search.contract import NO_LIMIT
from pathing.search.table import ALGORITHMS, KEEP_CORNERS, UnsupportedError
from scene.support.arrays import Ints, read_only
from scene.support.frozen import Frozen

# A query is timed until it has run this often, or for this many seconds in all.
_MOST_RUNS, _PATIENCE = 25, 0.05
_HEADINGS = ("algorithm", "status", "length", "cost", "excess", "expanded", "time")


class Entry(Frozen):
    """One algorithm's row of a Comparison. If it cannot run there is a `reason`, and the rest is None."""

    algorithm: str
    route: Route | None
    reason: str | None
    excess: float | None  # 0.1 is 10% dearer than the best under its own rules. None when that is not known.
    seconds: float | None  # The best of several runs, without compiling, building tables or tracing.
    _query: dict[str, Any]

    def __init__(self, query: dict[str, Any]) -> None:
        self._set(algorithm=query["algorithm"].strip().lower(), _query=query)
        self._set(route=None, reason=None, excess=None, seconds=None)
        try:
            route = find_path(**query)
        except UnsupportedError as error:
            self._set(reason=f"cannot honour {' or '.join(error.needs)}")
        else:
            self._set(route=route, seconds=_seconds(query), excess=_excess(route, query))

    @cached_property
    def trace(self) -> Trace | None:
        """The search's trace, from a run of its own on first use. None if nothing was searched."""
        return None if self.route is None else find_path(**self._query, trace=True).trace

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
    query = {
        "grid": grid,
        "start": read_end(grid, start, "start"),
        "goal": read_end(grid, goal, "goal"),
        "moves": moves,
        "cut_corners": cut_corners,
        "snap": snap,
        "partial": partial,
        "max_expanded": NO_LIMIT,  # With any limit, region labels never answer in a search's place.
    }
    return Comparison((Entry(query | {"algorithm": str(name)}) for name in dict.fromkeys(names)), grid)


def _texts(entry: Entry) -> tuple[str, ...]:
    """The cells of an entry's line in the table, under `_HEADINGS`."""
    route = entry.route
    if route is None or entry.seconds is None:
        return entry.algorithm, str(entry.reason)
    length, cost = (f"{value:.2f}" if value < math.inf else "-" for value in (route.length, route.cost))
    excess = "-" if entry.excess is None else f"{entry.excess:.1%}"
    return entry.algorithm, route.status, length, cost, excess, f"{route.expanded:,}", f"{entry.seconds * 1e3:.3f} ms"


def _seconds(query: dict[str, Any]) -> float:
    times: list[float] = []
    # At least twice, as any one run may be that in which a search builds a table, and compiles the code for it.
    while len(times) < 2 or (len(times) < _MOST_RUNS and sum(times) < _PATIENCE):
        began = time.perf_counter()
        find_path(**query)
        times.append(time.perf_counter() - began)
    return min(times)


def _excess(route: Route, query: dict[str, Any]) -> float | None:
    if not len(route.cells):
        return None
    row = ALGORITHMS[route.algorithm]
    cut_corners = query["cut_corners"] or KEEP_CORNERS not in row.honours
    exact = "navmesh" if row.any_angle else "astar"
    try:
        ends = (place_of(query["grid"], cell) for cell in route._inner.cells[[0, -1]])
        best = find_path(query["grid"], *ends, algorithm=exact, moves=query["moves"], cut_corners=cut_corners)
    except UnsupportedError:
        return None
    if not best:  # The tutorial sets out from blocked cells too.
        return None
    return round(route.cost / best.cost - 1, 9) + 0.0 if best.cost else 0.0
