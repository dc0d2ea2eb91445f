"""Running a user's search: `function(graph, start, goal)`, which returns the cells between them, or None."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from pathing.cells.cells import Cells
from pathing.cells.neighbours import NO_CELL
from pathing.search.contract import EXHAUSTED, GAVE_UP, Found, Options
from pathing.search.graph import Graph
from pathing.search.neighbourhood import Move, Neighbourhood, Node, as_node
from pathing.search.own.faults import SearchError, error_from
from pathing.search.own.legality import check_ends, checked_steps, nodes_of, with_search
from pathing.search.own.loading import NamedFunction
from pathing.search.own.watchdog import Watchdog
from pathing.search.table import name_of
from scene.support.arrays import Floats

_LEAST_SILENCE, _MOST_SILENCE, _CELLS_A_SECOND = 1.0, 4.0, 500  # Seconds without a call to `neighbors`.
_PAIRS = "Each neighbour comes with its cost: for neighbour, cost in graph.neighbors(cell)"


class Patience(int):
    """A limit on expansions that the user did not choose. Under one, a function that falls silent is stopped too."""


def patience_for(cells: Cells) -> Patience:
    """No search that ends should come near it."""
    return Patience(50_000 + 50 * len(cells))


class _OutOfExpansions(BaseException):
    """`except Exception` in the user's code does not catch it."""


class Progress:
    """What a search in plain Python has done so far."""

    def __init__(self, around: Neighbourhood, options: Options) -> None:
        self.expanded = 0
        self._width, self._limit = around.cells.layout.width, options.max_expanded
        self._events: list[tuple[bool, int, int, float, float]] | None = [] if options.trace else None
        self._around = around
        silence = min(_LEAST_SILENCE + len(around.cells) / _CELLS_A_SECOND, _MOST_SILENCE)
        self._watchdog = Watchdog(silence if isinstance(self._limit, Patience) else None)

    def open(self, cell: int, parent: int, g: float, h: float) -> None:
        if self._events is not None:
            self._events.append((False, cell, parent, g / self._width, h / self._width))

    def close(self, cell: int, parent: int, g: float, h: float) -> None:
        if self.expanded == self._limit:
            raise _OutOfExpansions
        self.expanded += 1
        self._watchdog.feed()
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
            with blaming(function, self._around, self._watchdog), self._watchdog:
                return search()
        except _OutOfExpansions:
            return self.ended(GAVE_UP)
        except SearchError as error:
            raise with_search(error, self.ended(GAVE_UP)) from error.__cause__


@contextmanager
def blaming(function: Any, around: Neighbourhood, watchdog: Watchdog | None = None) -> Iterator[None]:
    name = name_of(function)
    try:
        yield
    except (SearchError, _OutOfExpansions):
        raise
    except (Exception, KeyboardInterrupt, SystemExit) as raised:
        error = error_from(raised, name)
        if isinstance(raised, KeyboardInterrupt) and watchdog and watchdog.has_bitten:
            raise _stall(name, str(error).partition("\n")[2]) from None
        error.args = ("\n".join(filter(None, (str(error), _hint_for(raised, around)))),)
        error.reraises = not isinstance(function, NamedFunction)
        raise error from raised


def _stall(name: str, lines: str) -> SearchError:
    error = SearchError(
        f"{name} was stopped, as it has long ceased to ask for neighbours and may never end:\n{lines}\n"
        "If it is only slow, `unwalk path` or `view` with --max-expanded lets it run on."
    )
    error.is_stall = True
    return error


def _hint_for(raised: BaseException, around: Neighbourhood) -> str:
    if around.by_position and "too many values to unpack" in str(raised):
        return "This grid may have storeys, so a cell is the position (x, y, z) of its centre."
    if "'numpy.ndarray' object is not callable" in str(raised):
        return f"graph.cost is an array. {_PAIRS}"
    return ""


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
            if type(cell) is tuple and len(cell) == 2 and type(cell[0]) is tuple:
                raise ValueError(f"{cell} is a pair, not a cell. {_PAIRS}")
            current = around.inside(as_node(cell, "what graph.neighbors is given"))
        moves = around.moves(current)
        self._expand(current, moves)
        nodes = {around.node(head): head for head, _ in moves}
        self._cells.update(nodes)
        return [(node, cost) for node, (_, cost) in zip(nodes, moves, strict=True)]

    def center_of(self, cell: Any) -> Any:
        """As the grid's, and a position is its own centre."""
        return tuple(cell) if self._around.by_position and np.shape(cell) == (3,) else self._grid.center_of(cell)

    def __getitem__(self, cell: Any) -> Any:
        raise TypeError("the graph is no dict; ask graph.neighbors(cell)")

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
