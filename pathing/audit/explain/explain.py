"""explain: why a cell is blocked, why there is no route, or how tight the route is."""

from dataclasses import replace
from typing import Any

import numpy as np

from pathing.audit.blockers import end_blockers, step_blockers
from pathing.audit.explain.barrier import crossing, nearest_approach, thinnest
from pathing.audit.explain.dropping import drop_advice
from pathing.audit.explain.explanation import Beside, Explanation, ExplanationInner, center_of
from pathing.audit.explain.gaps import finer_route, narrowest_gap, slimmer_route, through_gap
from pathing.audit.explain.removal import Remover
from pathing.audit.explain.useless_links import useless_links
from pathing.audit.explain.width import tightest_spot, widest
from pathing.audit.keys.errand import Errand, Errands
from pathing.audit.keys.locks import Locks, doors_in
from pathing.audit.subject import Level, Subject
from pathing.cells.neighbours import NO_CELL
from pathing.routing.approach import cells_beside, ends_in_its_goal, route_to_any
from pathing.routing.end_warnings import height_warnings
from pathing.routing.ends import End, Place, locate, place_of, point_of, position_named, read_end
from pathing.routing.find_path import find_path
from pathing.routing.route import Route, Status
from scene.errors import emit


def explain(
    level: Level, start: End = None, goal: End = None, *, at: End = None, snap: bool = False, **settings: Any
) -> Explanation:
    """Say why there is no route, or how tight the route is; with `at`, what blocks that one cell.

    `level` is a Scene, a Grid or a file's path, and other keywords override its `[grid]` keys. The ends, which are the
    player and the target when absent, and `at` are each a cell, a position or a name. `snap` is as in `find_path`.

    >>> from pathing import Scene, SceneObject
    >>> door = SceneObject("Door", layer="UnWalk", shape="box", size=[0.5, 2, 3])
    >>> print(explain(Scene([door], player=[-2, 0, 0], target=[2, 0, 0]), size=[5, 1]))
    Can a character 1 m across get from the player to the target in the level?
    No: nothing leads from (-2, 0, 0) to (2, 0, 0).
    Removing 'Door' opens a route, through (0, 0, 0).
    """
    if at is not None and not (start is None and goal is None):
        raise ValueError("ask about either one cell, with `at`, or the route between two ends, not both")
    subject = Subject.of(level, settings)
    start, goal = subject.ends(start, goal)
    found = _about_route(subject, start, goal, snap) if at is None else _about_place(subject, at)
    warnings = height_warnings(subject.grid, {"start": start, "goal": goal} if at is None else {"place": at})
    emit(warnings)
    return replace(found, _inner=found._inner._replace(warnings=warnings, asked=(start, goal) if at is None else (at,)))


def _about_place(subject: Subject, at: End) -> Explanation:
    found = _about_cell(subject, Explanation(ExplanationInner(subject.grid)), locate(subject.grid, at, "cell"))
    return replace(found, tightest=tightest_spot(subject, np.array([center_of(found)]))) if found else found


def _about_route(subject: Subject, start: End, goal: End, snap: bool) -> Explanation:
    route = find_path(subject.grid, start, goal, snap=snap)
    errands = Errands(Locks(subject))
    if not route:
        ends = route._inner.ends if snap else (start, goal)
        first, last = (tuple(point_of(subject.grid, end).tolist()) for end in route._inner.ends)
        errand = errands.run(first, last)
        found = _about_errand(errands.locks, errand, ends) if errand else why_not(Remover(subject), route, ends)
        return found if found or snap else _with_way_beside(found, errands, route, goal)
    found = Explanation(ExplanationInner(subject.grid), route)
    if subject.grid.scene is None:
        return found
    radius, wider, bottleneck, gap = widest(subject, route)
    found = replace(found, _inner=found._inner._replace(wider=wider))
    tightest = tightest_spot(subject, route.points, route.links)
    return replace(found, tightest=tightest, widest_radius=radius, bottleneck=bottleneck, gap=gap)


def _about_errand(locks: Locks, errand: Errand, ends: tuple[End, End]) -> Explanation:
    """The route that fetches keys, or else what is still in the way once the doors that one can pass are open."""
    scanned = locks.scan_without(errand.opened)
    if errand.route:
        tightest = tightest_spot(scanned, errand.route.points, errand.route.links)
        found = Explanation(ExplanationInner(locks.subject.grid), errand.route, tightest=tightest)
    else:
        start, goal = (read_end(locks.subject.grid, end, "end") for end in ends)  # Cells have other numbers there.
        if route := find_path(scanned.grid, start, goal):  # The errand's verdict stands, whatever this scan finds.
            scanned, route = locks.subject, find_path(locks.subject.grid, start, goal)
        found = why_not(Remover(scanned), route, (start, goal))
    return replace(found, _inner=found._inner._replace(doors=errand.sentences))


def _with_way_beside(found: Explanation, errands: Errands, route: Route, goal: End) -> Explanation:
    """Where the goal is an object that is itself in the way, add whether one can get to its side."""
    grid = route._inner.grid
    is_object = isinstance(goal, str) and grid.scene is not None and goal in grid.scene
    if not (is_object and ends_in_its_goal(route) and len(sides := cells_beside(grid, goal))):
        return found
    start = route._inner.ends[0]
    way = route_to_any(grid, start, sides)
    if way is None:
        errand = errands.run(tuple(point_of(grid, start).tolist()), position_named(grid, goal, "goal"), goal)
        way = errand.route if errand else None
    return replace(found, _inner=found._inner._replace(beside=Beside(goal, way)))


def in_brief(subject: Subject, route: Route) -> Explanation:
    """As `why_not`, with only what needs no further scan: why an end is blocked."""
    found = Explanation(ExplanationInner(subject.grid, is_brief=True), route)
    start, goal = route._inner.ends
    if route.status is Status.no_route:
        return replace(found, _inner=found._inner._replace(cell=goal.cell))
    return _about_cell(subject, found, start if route.status in (Status.start_blocked, Status.start_outside) else goal)


def why_not(remover: Remover, route: Route, ends: tuple[End, End]) -> Explanation:
    """Explain a route that was not found. `ends` are as they were given; finer cells are looked up by those."""
    subject, grid = remover.subject, remover.subject.grid
    start, goal = route._inner.ends
    found = Explanation(ExplanationInner(grid), route)
    if NO_CELL in (start.cell, goal.cell):
        return _about_cell(subject, found, start) if route.status is Status.start_blocked else found
    way = None
    if grid.scene is not None:
        found = _with_gap(found, subject, ends)
        suspects = [subject.level[path]._inner.solid for path in found.gap.objects] if found.gap else []
        if subject.rules.is_bake and not suspects:  # Walls and floors may go too, so the smallest thing is likeliest.
            suspects = [*subject.level._inner.owners]
        is_walled_in = start.walled_in or goal.walled_in
        if removal := remover.freeing(start, goal) if is_walled_in else remover.fewest(start.cell, goal.cell, suspects):
            remove = tuple(subject.owner(solid).path for solid in removal.solids)
            others = tuple(subject.owner(solid).path for solid in removal.others)
            # While doors are locked, fewer objects might let one through to a key.
            is_proven = removal.smallest and (len(remove) == 1 or not doors_in(subject))
            found = replace(found, remove=remove, proven_smallest=is_proven, alternatives=others)
            way = removal.way
    if route.status is not Status.no_route:
        return _about_cell(subject, found, start if route.status is Status.start_blocked else goal, way)
    found = replace(found, _inner=found._inner._replace(links=useless_links(subject, start.cell, goal.cell)))
    found = replace(found, _inner=found._inner._replace(drop=drop_advice(subject, start.cell, goal.cell)))
    way = way or thinnest(subject, start.cell, goal.cell)
    cell, blockers = crossing(subject, way) if way else (NO_CELL, ())
    if blockers:
        return replace(_about_cell(subject, found, place_of(grid, cell), way), blockers=blockers)
    near, far = nearest_approach(subject, start.cell, goal.cell)
    inner = found._inner._replace(cell=far, reached=near, way=way or None)
    (blockers,) = step_blockers(subject, np.array([near]), np.array([far]))
    return replace(found, cell=subject.cells.column(far), blockers=blockers, _inner=inner)


def _about_cell(subject: Subject, found: Explanation, place: Place, way: Route | None = None) -> Explanation:
    """Add a cell, what blocks it, and the way through it."""
    inner = found._inner._replace(cell=place.cell, way=way, walled_in=place.position if place.walled_in else None)
    return replace(found, cell=place.column, blockers=end_blockers(subject, place), _inner=inner)


def _with_gap(found: Explanation, subject: Subject, ends: tuple[End, End]) -> Explanation:
    """Add what finer cells would find."""
    grid, radius = subject.grid, subject.rules.radius
    points = [point_of(grid, locate(grid, end)) for end in ends]
    finer = finer_route(subject, *points)
    if finer is None:
        slimmer = (
            slimmer_route(subject, *points)
            if subject.rules.is_bake and found.route is not None and found.route.status is Status.no_route
            else None
        )
        if slimmer is None:
            return found
        gap = narrowest_gap(subject, through_gap(grid, slimmer), radius)
        return replace(found, gap=gap, _inner=found._inner._replace(slimmer=slimmer))
    # Without an agent_radius, finer cells shrink the character too, so whether it fits is another question.
    fitting = finer if grid.settings.agent_radius else finer_route(subject.but(agent_radius=radius), *points)
    only_an_end_is_blocked = find_path(grid, *ends, snap=True)
    return replace(
        found,
        node_radius=finer._inner.grid.settings.node_radius,
        same_size_node_radius=fitting._inner.grid.settings.node_radius if fitting else None,
        gap=None if only_an_end_is_blocked else narrowest_gap(subject, through_gap(grid, fitting or finer), radius),
        _inner=found._inner._replace(finer=fitting or finer),
    )
