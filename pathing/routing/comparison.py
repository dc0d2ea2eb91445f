"""Comparison: the entries of `compare`, as a sequence and in words."""

import math
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from pathing.grid import Grid, OnGrid
from pathing.routing.ends import is_free, locate
from pathing.routing.entry import Entry
from pathing.routing.route import is_by
from pathing.routing.teaching import lesson_from
from pathing.search.table import (
    algorithm_for,
)
from scene.support.axes import shown_column
from scene.support.frozen import Frozen

_HEADINGS = ("algorithm", "status", "length", "cost", "excess", "expanded", "time")
_LEAST_WIDTH = 72  # Characters that a reason may fill, however narrow the table.
_INTERPRETED = """
* Timed as plain Python, which spares a small job the wait for compiling. Compiled searches are far faster.
  For their times, set UNWALK_COMPILE=1.
"""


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

        >>> from pathing import compare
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
