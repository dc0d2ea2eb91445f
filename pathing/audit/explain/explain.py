"""explain: why a cell is blocked, why there is no route, or how tight the route is."""

from dataclasses import replace
from typing import Any

import numpy as np

from pathing.audit.blockers import blockers_at
from pathing.audit.explain.barrier import crossing, thinnest
from pathing.audit.explain.explanation import Explanation, ExplanationInner
from pathing.audit.explain.gaps import finer_route, narrowest_gap, through_gap
from pathing.audit.explain.removal import Remover
from pathing.audit.explain.width import tightest_spot, widest
from pathing.audit.subject import Level, Subject
from pathing.grid import Grid
from pathing.routing.ends import End, read_end
from pathing.routing.find_path import find_path
from pathing.routing.route import Route, Status
from pathing.routing.transitional import cell_of, inside


def explain(
    level: Level, start: End = None, goal: End = None, *, at: End = None, snap: bool = False, **settings: Any
) -> Explanation:
    """Say why there is no route, or how tight the route is; with `at`, what blocks that one cell.

    `level` is a Scene, a Grid or a file's path, and other keywords override its `[grid]` keys. The ends, which are the
    player and the target when absent, and `at` are each a cell, a position or a name. `snap` is as in `find_path`.

    >>> from pathing import Scene, SceneObject
    >>> door = SceneObject("Door", layer="UnWalk", shape="box", size=[0.5, 2, 3])
    >>> print(explain(Scene([door], player=[-2, 0, 0], target=[2, 0, 0]), size=[5, 1]))
    no_route: nothing leads from cell (0, 0) to cell (4, 0)
    Removing 'Door' opens a route, through (0, 0, 0).
    """
    if at is not None and not (start is None and goal is None):
        raise ValueError("ask about either one cell, with `at`, or the route between two ends, not both")
    subject = Subject.of(level, settings)
    grid, scene = subject.grid, subject.grid.scene
    if at is not None:
        return _explain_cell(grid, at)
    if scene is not None:
        start, goal = scene.player if start is None else start, scene.target if goal is None else goal
    route = find_path(grid, start, goal, snap=snap)
    if not route:
        return why_not(subject, Remover(grid), route, None if snap else (start, goal))
    if scene is None:
        return Explanation(ExplanationInner(grid), route)
    radius, bottleneck, gap = widest(subject, route)
    tightest = tightest_spot(grid, route.points)
    return Explanation(
        ExplanationInner(grid), route, tightest=tightest, widest_radius=radius, bottleneck=bottleneck, gap=gap
    )


def why_not(subject: Subject, remover: Remover, route: Route, ends: tuple[End, End] | None) -> Explanation:
    """Explain a route that was not found. `ends` are as they were given; finer cells are looked up by those."""
    grid, (start, goal) = subject.grid, route._ends
    if not (inside(grid, start) and inside(grid, goal)):
        cell = start if route.status is Status.start_blocked else None
        return _at(Explanation(ExplanationInner(grid), route), cell)
    found = Explanation(ExplanationInner(grid), route)
    if grid.scene is not None:
        owners = grid.scene._inner.owners
        found = _with_gap(found, subject, ends or route._ends)
        suspects = [grid.scene[path]._inner.solid for path in found.gap.objects] if found.gap else []
        if removal := remover.fewest(start, goal, suspects):
            remove, others = (tuple(owners[one].path for one in some) for some in (removal.solids, removal.others))
            found = replace(found, remove=remove, proven_smallest=removal.smallest, alternatives=others)
            found = replace(found, _inner=found._inner._replace(way=removal.way))
    if route.status is not Status.no_route:
        cell = start if route.status is Status.start_blocked else goal
        return _at(found, cell)
    way = found._inner.way or thinnest(grid, start, goal)
    cell, blockers = crossing(grid, way)
    return replace(_at(found, cell), blockers=blockers, _inner=_at(found, cell)._inner._replace(way=way))


def _with_gap(found: Explanation, subject: Subject, ends: tuple[End, End]) -> Explanation:
    """Add what finer cells would find."""
    grid, radius = subject.grid, subject.grid.settings.body_radius
    places = [grid.center_of(end) if len(end) == 2 else end for end in (read_end(grid, end, "end") for end in ends)]
    finer = finer_route(subject, *places)
    if finer is None:
        return found
    # Without an agent_radius, finer cells shrink the character too, so whether it fits is another question.
    fitting = finer if grid.settings.agent_radius else finer_route(subject.but(agent_radius=radius), *places)
    points = through_gap(grid, fitting or finer)
    return replace(
        found,
        node_radius=finer._inner.grid.settings.node_radius,
        same_size_node_radius=fitting._inner.grid.settings.node_radius if fitting else None,
        # Where snapping would do, only an end's own cell is at fault.
        gap=None if find_path(grid, *ends, snap=True) else narrowest_gap(grid, points, radius),
        _inner=found._inner._replace(finer=fitting or finer),
    )


def _at(found: Explanation, column: Any) -> Explanation:
    if column is None:
        return found
    grid = found._inner.grid
    cell = grid._inner.cells.in_column(*column)
    return replace(found, cell=column, blockers=blockers_at(grid, cell), _inner=found._inner._replace(cell=cell))


def _explain_cell(grid: Grid, at: End) -> Explanation:
    cell = cell_of(grid, read_end(grid, at, "cell"))
    blockers = blockers_at(grid, grid._inner.cells.in_column(*cell))
    tightest = None if blockers else tightest_spot(grid, np.array([grid.center_of(cell)]))
    return _at(Explanation(ExplanationInner(grid), tightest=tightest), cell)
