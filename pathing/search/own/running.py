"""Running a user's search: `function(graph, start, goal)`, which returns the cells between them, or None."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from pathing.cells.cells import Cells
from pathing.cells.neighbours import NO_CELL
from pathing.search.contract import EXHAUSTED, GAVE_UP, NO_LIMIT, Found, Options
from pathing.search.graph import Graph
from pathing.search.neighbourhood import Move, Neighbourhood, Node, as_node
from pathing.search.own.faults import SearchError, Stalled, StallGuard, error_from
from pathing.search.own.legality import check_ends, checked_steps, nodes_of, with_search
from pathing.search.own.loading import NamedFunction
from pathing.search.table import name_of
from scene.support.arrays import Floats

# Counting a function's lines slows it several times, so that is done only on grids up to this size.
_MOST_GUARDED = 128 * 128


def patience_for(cells: Cells) -> int:
    """A limit on expansions that no search that ends should come near."""
    return 50_000 + 50 * len(cells)


class _OutOfExpansions(BaseException):
    """`except Exception` in the user's code does not catch it."""


class Progress:
    """What a search in plain Python has done so far."""

    def __init__(self, around: Neighbourhood, options: Options) -> None:
        self.expanded = 0
        self._width, self._limit = around.cells.layout.width, options.max_expanded
        self._events: list[tuple[bool, int, int, float, float]] | None = [] if options.trace else None
        cells = len(around.cells)
        is_guarded = self._limit != NO_LIMIT and cells <= _MOST_GUARDED
        self.guard = StallGuard(1_000_000 + 200 * cells if is_guarded else None)

    def open(self, cell: int, parent: int, g: float, h: float) -> None:
        if self._events is not None:
            self._events.append((False, cell, parent, g / self._width, h / self._width))

    def close(self, cell: int, parent: int, g: float, h: float) -> None:
        if self.expanded == self._limit:
            raise _OutOfExpansions
        self.expanded += 1
        self.guard.reset()
        if self._events is not None:
            self._events.append((True, cell, parent, g / self._width, h / self._width))

    @property
    def events(self) -> Floats | None:
        return None if self._events is None else np.array(self._events, np.float64).reshape(-1, 5)

    def ended(self, outcome: int) -> Found:
        return Found(outcome, self.expanded, events=self.events)

    def result_of(self, search: Callable[[], Found], function: Any) -> Found:
        """Run a search that calls the user's function, and turn whatever goes wrong there into a SearchError."""
        try:
            with blaming(function), self.guard:
                return search()
        except _OutOfExpansions:
            return self.ended(GAVE_UP)
        except SearchError as error:
            raise with_search(error, self.ended(GAVE_UP)) from error.__cause__


@contextmanager
def blaming(function: Any) -> Iterator[None]:
    name = name_of(function)
    try:
        yield
    except (SearchError, _OutOfExpansions):
        raise
    except Stalled as stalled:
        _, _, lines = str(error_from(stalled, name)).partition("\n")
        raise SearchError(f"{name} seems to be in an endless loop, and was stopped at\n{lines}") from None
    except (Exception, KeyboardInterrupt, SystemExit) as raised:
        error = error_from(raised, name)
        error.reraises = not isinstance(function, NamedFunction)
        raise error from raised


class WatchedGraph:
    """The `graph` that a function is given: its grid, whose `neighbors` follows the query's rules and is recorded.

    The function's own scores cannot be seen. So a cell's g and its parent are those of the cheapest way to it that
    the function has been shown, and its h is NaN.
    """

    def __init__(self, grid: Any, around: Neighbourhood, progress: Progress, start: int) -> None:
        self._grid, self._around, self._progress = grid, around, progress
        self._best = {start: (NO_CELL, 0.0)}
        self._closed: set[int] = set()
        self._cells: dict[Node, int] = {}  # Of the nodes that were handed out, which spares reading them again.
        progress.open(start, NO_CELL, 0.0, math.nan)

    def neighbors(self, cell: Any) -> list[tuple[Node, float]]:
        around = self._around
        current = self._cells.get(cell) if type(cell) is tuple else None
        if current is None:
            current = around.inside(as_node(cell, "what graph.neighbors is given"))
        moves = around.moves(current)
        self._expand(current, moves)
        nodes = {around.node(head): head for head, _ in moves}
        self._cells.update(nodes)
        return [(node, cost) for node, (_, cost) in zip(nodes, moves, strict=True)]

    def _expand(self, current: int, moves: list[Move]) -> None:
        parent, g = self._best.setdefault(current, (NO_CELL, 0.0))  # A search may set out from the goal too.
        self._progress.close(current, parent, g, math.nan)
        self._closed.add(current)
        for head, cost in moves:
            if head not in self._closed and (head not in self._best or g + cost < self._best[head][1] - 1e-9):
                self._best[head] = current, g + cost
                self._progress.open(head, current, g + cost, math.nan)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(self._grid, name):
            raise AttributeError(f"the graph has no {name!r}", name=name, obj=self)
        return getattr(self._grid, name)

    def __dir__(self) -> list[str]:
        return dir(self._grid)


def search(function: Any, grid: Any, graph: Graph, start: int, goal: int, options: Options) -> Found:
    around = Neighbourhood(graph, by_position=grid._inner.is_stacked)
    progress = Progress(around, options)
    whose = f"{name_of(function)}'s route"

    def run() -> Found:
        answer = function(WatchedGraph(grid, around, progress, start), around.node(start), around.node(goal))
        if not (nodes := [] if answer is None else nodes_of(answer, whose)):
            return progress.ended(EXHAUSTED)
        check_ends(around, nodes, start, goal, whose)
        return graph.walked(checked_steps(around, nodes, whose), progress.expanded, progress.events)

    return progress.result_of(run, function)
