"""Every algorithm, what it honours and what it promises; and checking a query's options against that."""

import importlib
import math
import reprlib
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, NamedTuple

from pathing.search.contract import NO_LIMIT, Options
from pathing.search.graph import Graph
from scene.support.words import either, listing, one_line

HEURISTICS = ("octile", "manhattan", "euclidean", "chebyshev", "none")
NameOrFunction = str | Callable[..., Any]

# What a query or a grid may ask of an algorithm, in the words that errors use.
FOUR_MOVES = "moves=4"
EIGHT_MOVES = "moves=8"
CUT_CORNERS = "cut_corners=True"
KEEP_CORNERS = "cut_corners=False"
HEURISTIC = "a heuristic or a weight"
TRACE = "trace=True"
COSTS = "cells that differ in cost"
HEIGHTS = "cells that differ in height"
BARRED_STEPS = "steps that a ledge or a thin obstacle forbids"
STOREYS = "storeys"
LINKS = "links"
SWEEPS = "agent_radius"
RADIUS_WITHOUT_SCENE = "agent_radius on a grid that has no scene to sweep it against"

_ANY_BODY = frozenset({SWEEPS, RADIUS_WITHOUT_SCENE})  # Steps from cell to cell were swept when the grid was scanned.
_USUAL = _ANY_BODY | {EIGHT_MOVES, KEEP_CORNERS, TRACE}
_ANY_GRID = _USUAL | {COSTS, HEIGHTS, BARRED_STEPS, STOREYS, LINKS}
_ANY_RULES = _ANY_GRID | {FOUR_MOVES, CUT_CORNERS}


@dataclass(frozen=True)
class Algorithm:
    """A row of the table. Its module loads on first use, so that a run pays only for what it searches with."""

    name: str
    function: str  # As "module.function", within this package.
    honours: frozenset[str]
    optimal: bool
    # False for the tutorial alone, which has its own way to find an end's cell and searches from blocked ones.
    checks_ends: bool = True
    any_angle: bool = False  # Whether its routes may leave the steps from cell to cell.
    fewest_moves: bool = False  # Whether it promises those, which are the cheapest where every move costs the same.

    def load(self, function: str | None = None) -> Callable[..., Any]:
        module, own = self.function.rsplit(".", 1)
        return getattr(importlib.import_module(f"pathing.search.{module}"), function or own)

    @property
    def cell_rule(self) -> Callable[..., Any] | None:
        return None if self.checks_ends else self.load("get_node_from_position")


ALGORITHMS = {
    row.name: row
    for row in (
        Algorithm("auto", "auto.search", _ANY_RULES | {HEURISTIC}, optimal=True),
        Algorithm("astar", "astar.search", _ANY_RULES | {HEURISTIC}, optimal=True),
        Algorithm("dijkstra", "astar.dijkstra", _ANY_RULES, optimal=True),
        Algorithm("jps", "jps.jps.search", _USUAL, optimal=True),
        Algorithm("bstar", "bstar.search", _USUAL | {FOUR_MOVES, HEIGHTS, BARRED_STEPS}, optimal=False),
        Algorithm("dstar", "dstar.search", _ANY_RULES, optimal=True),
        Algorithm("theta", "theta.search", _ANY_GRID - {RADIUS_WITHOUT_SCENE}, optimal=False, any_angle=True),
        Algorithm("navmesh", "polyanya.on_grid.search", _ANY_GRID, optimal=True, any_angle=True),
        Algorithm(
            "tutorial",
            "tutorial.search",
            _ANY_BODY | {EIGHT_MOVES, CUT_CORNERS, TRACE, HEIGHTS},
            optimal=False,
            checks_ends=False,
        ),
        Algorithm("bfs", "first_seen.breadth_first", _ANY_RULES, optimal=False, fewest_moves=True),
        Algorithm("greedy", "first_seen.greedy", _ANY_RULES | {HEURISTIC}, optimal=False),
    )
}


class UnsupportedError(ValueError):
    """An option or a kind of grid that an algorithm cannot honour. `needs` lists which."""

    needs: tuple[str, ...] = ()


class Query(NamedTuple):
    """`find_path`'s options, as they were given."""

    algorithm: NameOrFunction = "auto"
    moves: int | None = None
    cut_corners: bool | None = None
    snap: bool = False
    partial: bool = False
    heuristic: NameOrFunction | None = None
    weight: float | None = None
    max_expanded: int | None = None
    trace: bool = False

    @property
    def is_own(self) -> bool:
        """Whether it runs a function of the user's."""
        return callable(self.algorithm) or callable(self.heuristic)

    @property
    def has_heuristic(self) -> bool:
        return self.heuristic is not None or self.weight not in (None, 1)


class Stepping(NamedTuple):
    """Which steps a route may take."""

    moves: int = 8
    cut_corners: bool = False


class Choice(NamedTuple):
    """A query whose options have been checked."""

    algorithm: Algorithm
    graph: Graph
    options: Options
    optimal: bool
    warning: str | None  # Set when `graph` is only the face of a grid with storeys.
    overlooks_steps: bool  # Whether some steps are barred that the algorithm cannot see, so its routes need checking.


def name_of(choice: Any) -> str:
    """What to call an algorithm or a heuristic, built in or not."""
    if not callable(choice):
        return str(choice).strip().lower()
    function = getattr(choice, "func", choice)  # Of a `functools.partial`.
    return one_line(str(getattr(choice, "__name__", None) or getattr(function, "__name__", type(function).__name__)))


def algorithm_for(query: Query) -> Algorithm:
    if callable(query.algorithm):
        return Algorithm(name_of(query.algorithm), "own.running.search", _ANY_RULES, optimal=False)
    return ALGORITHMS[_word("algorithm", query.algorithm, ALGORITHMS, "function(graph, start, goal)")]


def stepping_for(algorithm: Algorithm, query: Query, usual: Stepping) -> Stepping:
    """What a query leaves open is as `usual` on its grid, if the algorithm can honour that."""
    honours = algorithm.honours
    cut_corners = KEEP_CORNERS not in honours or (usual.cut_corners and CUT_CORNERS in honours)
    return Stepping(
        int(query.moves or (usual.moves if FOUR_MOVES in honours else 8)),
        cut_corners if query.cut_corners is None else bool(query.cut_corners),
    )


def choose(
    graph_for: Callable[[int, bool], Graph], query: Query, usual: Stepping, *, face_will_do: bool = False
) -> Choice:
    """Check a query's options. With `face_will_do`, an algorithm that cannot honour storeys is not refused for that."""
    algorithm = algorithm_for(query)
    options = _options(query)
    moves, cut_corners = query.moves, query.cut_corners
    if moves not in (None, 4, 8):
        raise ValueError(f"moves must be 4 or 8, not {moves!r}")
    if cut_corners not in (None, True, False):
        raise ValueError(f"cut_corners must be True or False, not {cut_corners!r}")
    graph = graph_for(*stepping_for(algorithm, query, usual))
    asked = {
        FOUR_MOVES: moves == 4,
        EIGHT_MOVES: moves == 8,
        CUT_CORNERS: cut_corners,
        KEEP_CORNERS: cut_corners is not None and not cut_corners,
        HEURISTIC: query.has_heuristic,
        TRACE: options.trace,
    }
    needs = [need for need, needed in asked.items() if needed]
    # Without agent_radius, a diagonal that only clips a collider's corner is no reason to refuse the tutorial's search.
    # So whether steps are barred is then judged without corner cutting.
    judged = graph if graph.swept or BARRED_STEPS in algorithm.honours else graph_for(graph.moves, False)
    warning = None
    if face_will_do and graph.storeys and STOREYS not in algorithm.honours:
        warning = (
            f"{algorithm.name} cannot honour {STOREYS}, so it uses only the floor that grid.walkable shows; "
            f"{_able([*needs, STOREYS])} can"
        )
        graph, judged = graph.face, judged.face
    barred = judged.simplest.barred
    overlooks_steps = barred and BARRED_STEPS not in algorithm.honours and _is_barred_only_by_the_axis(judged.simplest)
    needs += _needs_of(graph.simplest, barred and not overlooks_steps)
    if unmet := tuple(need for need in needs if need not in algorithm.honours):
        able = _able([*needs, STOREYS] if warning else needs)
        yours, ours = ("your ", "the built-in ") if callable(query.algorithm) else ("", "")
        error = UnsupportedError(f"{yours}{algorithm.name} cannot honour {either(unmet)}; {ours}{able} can")
        error.needs = unmet
        raise error
    overestimates = options.weight > 1 or (options.heuristic == "manhattan" and graph.moves == 8)
    moves_cost_the_same = graph.moves == 4 and graph.uniform and graph.links is None
    optimal = algorithm.optimal or (algorithm.fewest_moves and moves_cost_the_same)
    optimal = optimal and not (warning or query.is_own) and (options.heuristic == "none" or not overestimates)
    return Choice(algorithm, graph, options, optimal, warning, overlooks_steps)


def options_on_a_navmesh(query: Query) -> Options:
    """Check the options of a query on a NavMesh, which has one search and no cells."""
    algorithm = algorithm_for(query).name
    asked = {
        f"algorithm={algorithm!r}": algorithm not in ("auto", "navmesh") or callable(query.algorithm),
        **{name: getattr(query, name) is not None for name in ("moves", "cut_corners", "heuristic", "weight")},
        "trace": query.trace,
    }
    if unmet := [name for name, is_asked in asked.items() if is_asked]:
        raise UnsupportedError(f"a NavMesh has no cells, so it cannot honour {either(unmet)}; search a grid for that")
    return _options(query)


def _is_barred_only_by_the_axis(graph: Graph) -> bool:
    """Whether the barred steps come neither from `agent_radius` nor from ledges, which bar steps along the axes."""
    return not graph.swept and (graph.height is None or not Graph(graph.cells, 4, False).barred)


def _needs_of(graph: Graph, barred: bool) -> list[str]:
    asked = {
        COSTS: graph.cost is not None,
        HEIGHTS: graph.height is not None,
        BARRED_STEPS: barred,
        STOREYS: graph.storeys,
        LINKS: graph.links is not None,
        SWEEPS: graph.swept,
        RADIUS_WITHOUT_SCENE: graph.swept and graph.sweep is None,
    }
    return [need for need, needed in asked.items() if needed]


def _able(needs: list[str]) -> str:
    return ", ".join(row.name for row in ALGORITHMS.values() if row.honours.issuperset(needs))


def _options(query: Query) -> Options:
    heuristic, weight, max_expanded = query.heuristic, query.weight, query.max_expanded
    if weight is not None and not (isinstance(weight, Real) and 0 <= weight < math.inf):
        raise ValueError(f"weight must be a finite number, 0 or more, not {weight!r}")
    if max_expanded is not None and not (isinstance(max_expanded, Integral) and max_expanded >= 0):
        raise ValueError(f"max_expanded must be a whole number, 0 or more, not {max_expanded!r}")
    is_named = heuristic is not None and not callable(heuristic)
    if is_named and getattr(heuristic, "ndim", 0) == 2:
        raise ValueError("heuristic takes no array; look the cell up in it: heuristic=lambda cell, goal: array[cell]")
    return Options(
        heuristic=_word("heuristic", heuristic, HEURISTICS, "function(cell, goal)") if is_named else None,
        weight=1.0 if weight is None else float(weight),
        max_expanded=NO_LIMIT if max_expanded is None else min(int(max_expanded), NO_LIMIT),
        trace=bool(query.trace),
    )


def _word(key: str, value: object, choices: Any, function: str) -> str:
    word = name_of(value) if isinstance(value, str) else None
    if word not in choices:
        raise ValueError(f"{key} must be one of {listing(choices, most=20)} or a {function}, not {reprlib.repr(value)}")
    return str(word)
