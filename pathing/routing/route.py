"""Route: the answer to a query, with the Status that says why, and the Trace of how it was found."""

import math
from enum import StrEnum
from functools import cached_property
from typing import Any

import numpy as np

from pathing.grid import Grid
from pathing.search.contract import Found
from pathing.search.recording import CELL, CLOSED, PARENT, G, H
from scene.support.arrays import Bools, Floats, Ints, read_only
from scene.support.frozen import Frozen
from scene.support.words import counted


class Status(StrEnum):
    """How a query ended."""

    found = "found"
    partial = "partial"
    no_route = "no_route"
    start_blocked = "start_blocked"
    goal_blocked = "goal_blocked"
    start_outside = "start_outside"
    goal_outside = "goal_outside"
    gave_up = "gave_up"


class Trace(Frozen):
    """What a search did, one entry per event: a cell was opened, given a better parent, or closed.

    `g`, `h` and `f` are costs in metres. `parent` is (-1, -1) where there is none.
    """

    cells: Ints
    closed: Bools
    parent: Ints
    g: Floats
    h: Floats
    f: Floats

    def __init__(self, events: Floats, depth: int, metres: float) -> None:
        cells, parent = (np.column_stack(np.divmod(events[:, at].astype(np.int64), depth)) for at in (CELL, PARENT))
        parent[events[:, PARENT] < 0] = -1
        g, h = events[:, G] * metres, events[:, H] * metres
        arrays = {"cells": cells, "closed": events[:, CLOSED] != 0, "parent": parent, "g": g, "h": h, "f": g + h}
        self._set(**{name: read_only(array) for name, array in arrays.items()})

    def __len__(self) -> int:
        return len(self.cells)

    def __repr__(self) -> str:
        return f"<Trace of {len(self)} events, {self.closed.sum()} of them closings>"


class Route(Frozen):
    """What `find_path` found. True only when it reaches the goal; with no route, the arrays are empty."""

    status: Status
    cells: Ints  # (n, 2): the cells crossed, start and goal included.
    length: float  # Metres along `points`; infinite with no route.
    cost: float  # The length weighted by the cost of the cells.
    optimal: bool  # Whether least cost is guaranteed, under the algorithm's own rules.
    expanded: int
    algorithm: str
    trace: Trace | None
    _grid: Grid
    _ends: tuple[tuple[int, int], tuple[int, int]]  # The cells asked for, after snapping. They may be outside.
    _line: Floats | None  # As `Found.line`, when the route does not step from cell to cell.
    _asked: tuple[Any, ...]

    def __init__(
        self,
        status: Status,
        found: Found,
        grid: Grid,
        ends: tuple[tuple[int, int], tuple[int, int]],
        algorithm: str,
        optimal: bool,
        asked: tuple[Any, ...] = (),
    ) -> None:
        _, expanded, cells, length, cost, line, events = found
        cells.setflags(write=False)
        width = grid._layout.width
        # Straight into the dict, as this is a fair share of a short query's time.
        self.__dict__.update(
            status=status,
            cells=cells,
            length=length * width,
            cost=cost * width,
            optimal=optimal and cost < math.inf,
            expanded=expanded,
            algorithm=algorithm,
            trace=None if events is None else Trace(events, grid.shape[1], width),
            _grid=grid,
            _ends=ends,
            _line=line,
            _asked=asked,
        )

    @property
    def _options(self) -> dict[str, Any]:
        """The keywords that `find_path` was given, to ask again on another grid. Empty for a route from elsewhere."""
        keys = "algorithm moves cut_corners heuristic weight max_expanded trace snap partial"
        return dict(zip(keys.split(), self._asked, strict=False))

    @cached_property
    def points(self) -> Floats:
        """(m, 3): the line that is walked, in the world."""
        grid, line = self._grid, self.cells if self._line is None else self._line
        if line.shape[1] == 3:
            heights = line[:, 2] * grid._layout.width
        else:  # A line with no heights of its own is level.
            under = self.cells if self._line is None else self.cells[:1]
            heights = grid.height[under[:, 0], under[:, 1]]
        return read_only(np.insert(grid._layout.to_world(line[:, :2]), 1, heights, axis=1))

    def __bool__(self) -> bool:
        return self.status is Status.found

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        from pathing.thumbnail import bundle_of

        return bundle_of(self)

    def __repr__(self) -> str:
        measures = f": {self.length:.2f} m over {counted(len(self.cells), 'cell')}, cost {self.cost:.2f}"
        return f"<Route {self.status}{measures if len(self.cells) else ''}>"
