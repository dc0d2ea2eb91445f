"""What there is to learn from a route that a user's function found, or a search that does not promise the cheapest."""

import math
from typing import NamedTuple

import numpy as np

from pathing.cells.steps import STRAIGHT
from pathing.routing.ends import place_of
from pathing.routing.mesh_route import MeshRoute
from pathing.routing.route import FaultyRoute, Route, Status
from pathing.routing.router import Router, router_for
from pathing.search.best_first import flood
from pathing.search.heuristic import heuristic_for
from pathing.search.neighbourhood import Neighbourhood
from pathing.search.own.estimating import estimate_by
from pathing.search.own.faults import SearchError
from pathing.search.own.running import blaming
from pathing.search.table import Query, name_of
from scene.support.arrays import Floats, Ints

_MOST_ESTIMATED = 50_000  # Cells at which a heuristic is tried, besides those of the cheapest route.
_ROUNDING = 1e-7  # Relative.


class Lesson(NamedTuple):
    sentences: tuple[str, ...] = ()
    cheapest: Route | None = None  # Set when it is cheaper than the route.
    overestimated: int | None = None  # A cell at which the heuristic is too high.


def lesson_from(route: Route) -> Lesson:
    """Nothing for a route that is right, and for one by a search that is not there to be learnt from."""
    if isinstance(route, FaultyRoute):
        return Lesson((route.fault,))
    query = None if isinstance(route, MeshRoute) else route._inner.query
    if query is None or not _is_taught(route, query):
        return Lesson()
    if route.status is Status.gave_up:
        return Lesson(_endless(route) if callable(query.algorithm) else ())
    grid, ends, cells, *_ = route._inner
    router = router_for(grid, query)
    if route.status is Status.partial and not router.graph.reaches(cells[0], ends[1].cell):
        ends = ends[0], place_of(grid, cells[-1])
    if router.refusal(*ends):
        return Lesson()
    best = router_for(grid, Query("astar", router.graph.moves, router.graph.cut_corners)).route(grid, *ends)
    sentences = []
    if is_dearer := route.cost > best.cost * (1 + _ROUNDING):
        sentences.append(_shortfall(route, best))
    overestimated = None
    if _heuristic_is_in_doubt(route, query) and best:
        try:
            overestimated, sentence = _overestimate(router, best)
        except SearchError as error:
            if error.is_interrupt:
                raise
            sentence = str(error)
        sentences += [sentence] * bool(sentence)
    return Lesson(tuple(sentences), best if is_dearer else None, overestimated)


def _is_taught(route: Route, query: Query) -> bool:
    return query.is_own or (not route.optimal and (route.algorithm in ("bfs", "greedy") or query.has_heuristic))


def _heuristic_is_in_doubt(route: Route, query: Query) -> bool:
    """Greedy search promises nothing, so any heuristic will do for it."""
    return query.has_heuristic and route.algorithm != "greedy"


def _endless(route: Route) -> tuple[str, ...]:
    walkable = int(route._inner.grid._inner.cells.walkable.sum())
    if route.expanded <= 2 * walkable:
        return ()
    asked = f"asked for neighbours {route.expanded:,} times on {walkable:,} walkable cells"
    return (f"{route.algorithm} {asked}, and was stopped. Does it remember the cells that it has seen?",)


def _shortfall(route: Route, best: Route) -> str:
    if route.cost == math.inf:
        return f"{route.algorithm} missed a route that costs {best.cost:.2f}."
    digits = max(2, 1 - math.floor(math.log10(route.cost - best.cost)))
    costs = f"it costs {route.cost:.{digits}f}, and the cheapest {best.cost:.{digits}f}"
    return f"This route is not the cheapest: {costs}."


def _overestimate(router: Router, best: Route) -> tuple[int | None, str]:
    """Where the heuristic is furthest above the true cost to go: on the cheapest route if it is anywhere there."""
    graph, on_route = router.graph, best._inner.cells
    goal, width = int(on_route[-1]), graph.cells.layout.width
    around = Neighbourhood(graph, by_position=best._inner.grid._inner.is_stacked)
    to_go = flood(graph, on_route[-1:])[0] * width
    elsewhere = np.flatnonzero(np.isfinite(to_go))
    for cells in (on_route, elsewhere[:: 1 + len(elsewhere) // _MOST_ESTIMATED]):
        estimates = _estimates(router, around, cells, goal)
        excess = estimates - to_go[cells] - _ROUNDING * (width + to_go[cells])
        if excess.max() > 0:
            cell, h = int(cells[excess.argmax()]), estimates[excess.argmax()]
            name = name_of(router.query.heuristic or "the heuristic")
            weight = "" if router.options.weight == 1 else f", times {router.options.weight:g},"
            digits = max(2, 1 - math.floor(math.log10(min(h - to_go[cell], 1))))
            figures = f"it says {h:.{digits}f}, but the cheapest way from there costs {to_go[cell]:.{digits}f}"
            in_cells = callable(router.query.heuristic) and width < 1 and not around.by_position
            units = f" It must be in metres, and a cell is {width:g} m wide." * in_cells
            return cell, f"{name}{weight} overestimates at {around.words_for(around.node(cell))}: {figures}.{units}"
    return None, ""


def _estimates(router: Router, around: Neighbourhood, cells: Ints, goal: int) -> Floats:
    graph, function, weight = router.graph, router.query.heuristic, router.options.weight
    if callable(function):
        with blaming(function, around):
            return np.array([weight and weight * estimate_by(function, around, cell, goal) for cell in cells.tolist()])
    heuristic = heuristic_for(graph, goal, router.options.heuristic, weight)
    units = heuristic.over(graph.cells.columns(cells) - graph.cells.column(goal))
    units = units if heuristic.cap is None else units.clip(max=heuristic.cap)
    return units * (graph.common_cost * graph.cells.layout.width / STRAIGHT)
