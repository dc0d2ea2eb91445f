"""find_path: what every search shares. Options, ends, snapping, partial routes and statuses are settled here."""

from collections.abc import Callable
from typing import Any, NamedTuple

from pathing.grid import Grid
from pathing.routing.ends import Cell, End, cell_of, is_free, nearest_cells, nearest_free, read_end, spot_of
from pathing.routing.route import Route, Status
from pathing.search.contract import FOUND, GAVE_UP, NOTHING, Found, Options
from pathing.search.graph import Graph
from pathing.search.table import Algorithm, choose


class Plan(NamedTuple):
    """A checked set of options for one grid."""

    algorithm: Algorithm
    search: Callable[[Graph, int, int, Options], Found]
    graph: Graph
    options: Options
    optimal: bool
    # Whether region labels may answer for the search. They would hide what a trace is there to show,
    # and would make `gave_up` depend on whether they had been built yet.
    skips_hopeless: bool
    asked: tuple[Any, ...]  # The options as they were given.


def find_path(
    grid: Grid,
    start: End,
    goal: End,
    *,
    algorithm: str = "auto",
    moves: int | None = None,
    cut_corners: bool | None = None,
    snap: bool = False,
    partial: bool = False,
    heuristic: str | None = None,
    weight: float | None = None,
    max_expanded: int | None = None,
    trace: bool = False,
) -> Route:
    """Return the Route between two ends. No route is an answer, not an exception: see `Route.status`.

    An end is a cell (two integers), a world position (three numbers; Y is ignored) or an object's name.
    An option left at None follows the algorithm's own rule; one that it cannot honour is a ValueError.

    algorithm: "auto" is the fastest that is exact for this grid. `docs/algorithms.md` has the rest.
    moves: 8, or 4 for straight steps only.
    cut_corners: allow a diagonal step past a blocked cell.
    snap: move a blocked or outside end to the nearest walkable cell.
    partial: go as near as possible to a goal that cannot be reached.
    heuristic: for A*, "octile", "manhattan", "euclidean", "chebyshev" or "none".
    weight: for A*, a factor on the heuristic. Above 1, the route may cost up to that many times the least.
    max_expanded: end with `gave_up` rather than expand more cells than this.
    trace: record the search in `Route.trace`.

    >>> grid = Grid.from_array([[True, True, True], [True, False, True], [True, True, True]])
    >>> route = find_path(grid, (0, 1), (2, 2))
    >>> route.cells.tolist(), route.length
    ([[0, 1], [0, 2], [1, 2], [2, 2]], 3.0)
    """
    plan = plan_for(grid, algorithm, moves, cut_corners, heuristic, weight, max_expanded, trace)
    return route_by(plan, grid, start, goal, snap, partial)


def plan_for(
    grid: Grid,
    algorithm: str = "auto",
    moves: int | None = None,
    cut_corners: bool | None = None,
    heuristic: str | None = None,
    weight: float | None = None,
    max_expanded: int | None = None,
    trace: bool = False,
) -> Plan:
    """Check `find_path`'s options. The answer is kept with the grid."""
    options = algorithm, moves, cut_corners, heuristic, weight, max_expanded, trace
    try:
        return grid._caches[options]
    except (KeyError, AttributeError):
        if not isinstance(grid, Grid):
            raise TypeError(f"a Grid is needed, not a {type(grid).__name__}; see build_grid") from None
    row, graph, checked, optimal = choose(grid._graph, *options)
    skips_hopeless = row.checks_ends and not trace and max_expanded is None
    plan = grid._caches[options] = Plan(row, row.load(), graph, checked, optimal, skips_hopeless, options)
    return plan


def route_by(plan: Plan, grid: Grid, start: End, goal: End, snap: bool, partial: bool) -> Route:
    start, goal = read_end(grid, start, "start"), read_end(grid, goal, "goal")
    ends = (start, goal) if len(start) == len(goal) == 2 and not snap else _cells(plan, grid, start, goal, snap)
    status, found = _search(plan, *ends)
    if partial and status in (Status.no_route, Status.goal_blocked, Status.goal_outside):
        nearest = _nearest_reachable(plan, ends[0], spot_of(grid, goal))
        if nearest.outcome == FOUND:
            status, found = Status.partial, nearest
        elif nearest.outcome == GAVE_UP:
            status, found = Status.gave_up, nearest
    return Route(status, found, grid, ends, plan.algorithm.name, plan.optimal, (*plan.asked, snap, partial))


def _cells(plan: Plan, grid: Grid, start: End, goal: End, snap: bool) -> tuple[Cell, Cell]:
    def settle(end: End) -> Cell:
        own_rule = plan.algorithm.cell_rule
        cell = own_rule(end, grid.settings.size, grid.shape) if own_rule and len(end) == 3 else cell_of(grid, end)
        return (nearest_free(grid, end) or cell) if snap and not is_free(grid, cell) else cell

    return settle(start), settle(goal)


def _search(plan: Plan, start: Cell, goal: Cell) -> tuple[Status, Found]:
    """The only way into a search kernel, which therefore never sees a cell outside the grid."""
    algorithm, search, graph, options, _, skips_hopeless, _ = plan
    (nx, nz), free = graph.shape, graph.free
    (start_x, start_z), (goal_x, goal_z) = start, goal
    if not (0 <= start_x < nx and 0 <= start_z < nz):
        return Status.start_outside, NOTHING
    source, target = start_x * nz + start_z, goal_x * nz + goal_z
    if not free[source] and algorithm.checks_ends:
        return Status.start_blocked, NOTHING
    if not (0 <= goal_x < nx and 0 <= goal_z < nz):
        return Status.goal_outside, NOTHING
    if not free[target] and algorithm.checks_ends:
        return Status.goal_blocked, NOTHING
    if skips_hopeless and (labels := graph.labels) is not None and labels[source] != labels[target]:
        return Status.no_route, NOTHING
    found = search(graph, source, target, options)
    if found.outcome == FOUND:
        return Status.found, found
    if found.outcome == GAVE_UP:
        return Status.gave_up, found
    graph.note_flood()
    return Status.no_route if free[target] else Status.goal_blocked, found


def _nearest_reachable(plan: Plan, start: Cell, spot: tuple[float, float]) -> Found:
    """The way to the reachable cell nearest to `spot`; among equally near cells, the cheapest to get to."""
    regions = plan.graph.regions.reshape(plan.graph.shape)
    region = regions[start]
    ties = nearest_cells(plan.graph.shape, spot, lambda window: regions[window] == region) if region >= 0 else []
    return min((_search(plan, start, cell)[1] for cell in ties), key=lambda found: found.cost, default=NOTHING)
