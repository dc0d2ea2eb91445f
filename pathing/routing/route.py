"""Route: the answer to a query, with the Status that says why, and the Trace of how it was found."""

import math
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np

from pathing.cells.cells import Cells
from pathing.cells.links import KINDS
from pathing.cells.neighbours import NO_CELL
from pathing.grid import Grid
from pathing.routing.ends import Place, locate, place_of
from pathing.search.contract import Found, Taken
from pathing.search.neighbourhood import Neighbourhood
from pathing.search.own.faults import SearchError
from pathing.search.own.legality import checked_steps, nodes_of
from pathing.search.recording import CELL, IS_CLOSING, PARENT, G, H
from pathing.search.table import Query
from scene.support.arrays import Bools, Floats, Ints, read_only
from scene.support.frozen import Frozen, cached
from scene.support.values import Vector
from scene.support.words import counted

_GIVEN = "given"  # The `algorithm` of a route that no search found.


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


class TraceInner(NamedTuple):
    """Each event's cell and parent, by number."""

    cells: Ints
    parents: Ints


class Trace(Frozen):
    """What a search did, one entry per event: a cell was opened, given a better parent, or closed.

    `g`, `h` and `f` are costs in metres. `parent` is (-1, -1) where there is none. A search of your own keeps its
    scores to itself: there `g` and `parent` follow the cheapest way that it was shown, and `h` and `f` are NaN.
    """

    cells: Ints
    closed: Bools
    parent: Ints
    g: Floats
    h: Floats
    f: Floats
    _inner: TraceInner

    def __init__(self, events: Floats, cells: Cells) -> None:
        inner = TraceInner(events[:, CELL].astype(np.int64), events[:, PARENT].astype(np.int64))
        parent = cells.columns(inner.parents.clip(0))
        parent[inner.parents == NO_CELL] = -1
        g, h = events[:, G] * cells.layout.width, events[:, H] * cells.layout.width
        closed = events[:, IS_CLOSING] != 0
        arrays = {"cells": cells.columns(inner.cells), "closed": closed, "parent": parent, "g": g, "h": h, "f": g + h}
        self._set(_inner=inner, **{name: read_only(array) for name, array in arrays.items()})

    def __len__(self) -> int:
        return len(self.cells)

    def __repr__(self) -> str:
        return f"<Trace of {len(self)} events, {self.closed.sum()} of them closings>"


@dataclass(frozen=True)
class RouteLink:
    """A link that a route takes."""

    name: str | None
    kind: str  # "link", "drop" or "jump".
    index: int  # It leads from this row of `Route.points` to the next.


class RouteInner(NamedTuple):
    grid: Grid
    ends: tuple[Place, Place]  # As asked for, after snapping. They may be outside.
    cells: Ints  # By number.
    line: Floats | None  # As `Found.line`, when the route does not step from cell to cell.
    query: Query | None  # To ask again on another grid. None for a route that has been smoothed.
    links: Taken


class Route(Frozen):
    """What `find_path` found. True only when it reaches the goal; with no route, the arrays are empty."""

    status: Status
    length: float  # Metres along `points`; infinite with no route.
    cost: float  # The length weighted by the cost of the cells. A link counts as its own cost.
    optimal: bool  # Whether least cost is guaranteed, under the algorithm's own rules.
    expanded: int
    algorithm: str
    trace: Trace | None
    _parts: tuple[Any, ...]  # What `_inner` is made from, if it is ever wanted. An end may be only a cell's number.

    def __init__(
        self,
        status: Status,
        found: Found,
        grid: Grid,
        ends: tuple[Place, Place] | tuple[int, int],
        algorithm: str,
        optimal: bool,
        query: Query | None = None,
    ) -> None:
        _, expanded, cells, length, cost, line, events, links, kept_promise = found
        width = grid._inner.layout.width
        fields = self.__dict__  # Written directly, as this is a fair share of a short query's time.
        fields["status"] = status
        fields["length"] = length * width
        fields["cost"] = cost * width
        fields["optimal"] = optimal and kept_promise and cost < math.inf
        fields["expanded"] = expanded
        fields["algorithm"] = algorithm
        fields["trace"] = None if events is None else Trace(events, grid._inner.cells)
        fields["_parts"] = grid, ends, cells, line, query, links

    @cached
    def _inner(self) -> RouteInner:
        grid, ends, *rest = self._parts
        start, goal = (end if isinstance(end, Place) else place_of(grid, end) for end in ends)
        return RouteInner(grid, (start, goal), *rest)

    @staticmethod
    def from_cells(grid: Grid, cells: Any) -> "Route":
        """Make a route of your own from its cells, or on a stacked grid from positions.

        A step that `grid.neighbors` would not offer is a ValueError that names it.

        >>> Route.from_cells(Grid.from_array([[True, True], [True, False]]), [(1, 0), (0, 0), (0, 1)]).length
        2.0
        """
        if not isinstance(grid, Grid):
            raise TypeError(f"a Grid is needed, not a {type(grid).__name__}; see build_grid")
        if not (nodes := nodes_of(cells, "the route")):
            raise ValueError("a route needs at least one cell")
        graph = grid._inner.graph(*grid._inner.stepping)
        around = Neighbourhood(graph, by_position=len(nodes[0]) == 3)
        try:
            numbers = checked_steps(around, nodes, "the route")
        except SearchError as error:
            if error.step:
                start, goal = (locate(grid, node) for node in (nodes[0], nodes[-1]))
                error.route = FaultyRoute(error, grid, (start, goal), _GIVEN)
            raise
        ends = place_of(grid, numbers[0]), place_of(grid, numbers[-1])
        return Route(Status.found, graph.walked(numbers, 0), grid, ends, _GIVEN, optimal=False)

    @cached
    def cells(self) -> Ints:
        """(n, 2): the cells crossed, start and goal included."""
        grid, _, cells, _, _, _ = self._parts
        return read_only(grid._inner.cells.columns(cells))

    @cached
    def points(self) -> Floats:
        """(m, 3): the line that is walked, in the world."""
        grid, _, cells, line, *_ = self._inner
        return read_only(grid._inner.cells.centers(cells) if line is None else grid._inner.graph().in_world(line))

    @cached
    def links(self) -> tuple[RouteLink, ...]:
        """The links taken, in order."""
        table, (rows, _, starts) = self._inner.grid._inner.cells.links, self._inner.links
        if table is None:
            return ()
        return tuple(map(RouteLink, table.name[rows], (KINDS[kind] for kind in table.kind[rows]), starts.tolist()))

    def __bool__(self) -> bool:
        return self.status is Status.found

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        from pathing.thumbnail import bundle_of

        return bundle_of(self)

    def __repr__(self) -> str:
        measures = f": {self.length:.2f} m over {counted(len(self.cells), 'cell')}, cost {self.cost:.2f}"
        return f"<Route {self.status}{measures if len(self.cells) else ''}>"


class FaultyRoute(Route):
    """What a search had done when a SearchError ended it, and its route as far as that is legal."""

    fault: str
    step: tuple[Vector, Vector] | None  # The illegal one.

    def __init__(
        self, error: SearchError, grid: Grid, ends: tuple[Place, Place], algorithm: str, query: Query | None = None
    ) -> None:
        super().__init__(Status.gave_up, error.found, grid, ends, algorithm, False, query)
        self._set(fault=str(error), step=error.step)


def is_by_a_function(route: Route) -> bool:
    """Whether a user's own search found a route."""
    query = getattr(route._inner, "query", None)
    return query is not None and callable(query.algorithm)


def is_by(route: Route, algorithm: str) -> bool:
    """Whether a built-in algorithm found a route, and not a user's function of the same name."""
    return route.algorithm == algorithm and not is_by_a_function(route)
