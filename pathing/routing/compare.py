"""compare: every algorithm on one query, side by side."""

import itertools
from collections.abc import Iterable
from typing import Any

from pathing.grid import Grid
from pathing.routing.comparison import Comparison
from pathing.routing.ends import End, read_end
from pathing.routing.entry import Entry, Question
from pathing.search.contract import NO_LIMIT
from pathing.search.own.running import patience_for
from pathing.search.table import (
    ALGORITHMS,
    HEURISTIC,
    NameOrFunction,
    Query,
    algorithm_for,
    name_of,
)
from scene.errors import emit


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
    asked = Question(grid, *ends, query)
    questions = [_put_to(algorithm, asked, heuristic, weight) for algorithm in named.values()]
    if asked.but(heuristic=heuristic, weight=weight).query.has_heuristic and not any(
        question.query.has_heuristic for question in questions
    ):
        raise ValueError(f"none of these algorithms takes {HEURISTIC}; astar and greedy do")
    entries = [Entry(name, question) for name, question in zip(named, questions, strict=True)]
    ran = [question for question, entry in zip(questions, entries, strict=True) if entry.route is not None]
    emit(question.router.warning for question in ran if question.router.warning)
    return Comparison(entries, grid)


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


def _put_to(algorithm: NameOrFunction, question: Question, heuristic: Any, weight: float | None) -> Question:
    question = question.but(algorithm=algorithm)
    if HEURISTIC in algorithm_for(question.query).honours:
        question = question.but(heuristic=heuristic, weight=weight)
    if question.query.is_own:  # An endless loop must not keep the other rows from being shown.
        question = question.but(max_expanded=patience_for(question.grid._inner.cells))
    return question
