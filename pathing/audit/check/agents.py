"""Whether each agent can reach its own target. Agents that are stopped by one cause share a warning."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from pathing.audit.check.report import Finding, FindingInner, Outcome
from pathing.audit.check.route_checks import RouteChecker
from pathing.grid import Grid
from pathing.routing.approach import cells_beside, onto_the_mesh
from pathing.routing.end_warnings import height_warnings
from pathing.routing.ends import is_free, locate, snapped
from pathing.routing.route import Status
from scene import Scene, SceneError
from scene.sections import Agent, Check
from scene.support.values import Vector, folded
from scene.support.words import counted, listing

NAME = "Every agent reaches its target"
_NO_TARGET = "neither the agent nor the scene has a target"
_MOST_NAMED = 5


class _Trip(NamedTuple):
    agent: Agent
    start: Vector
    goal: Vector
    path: str | None  # Of the object that is the target.


def agent_findings(label: str, checker: RouteChecker) -> Iterator[Finding]:
    """A warning for each cause that stops some agents, and one finding that passes for all the others."""
    grid = checker.ever_open
    assert grid.scene is not None
    trips, aimless = _trips(grid, grid.scene)
    tested = checker.routes_tested + len(trips)
    groups = sorted(_stopped(grid, trips), key=len, reverse=True)
    causes: dict[Hashable, tuple[Finding, list[_Trip]]] = {}
    for number, group in enumerate(groups):
        first = group[0]
        failure, *_ = checker.written(Check(NAME, first.start, first.path or first.goal))
        if not failure:
            causes.setdefault(_cause_of(failure) or number, (failure, []))[1].extend(group)
    checker.routes_tested = tested
    stopped = {trip for _, group in causes.values() for trip in group}
    doubted = _doubted(grid, [trip for trip in trips if trip not in stopped])
    for doubt, group in doubted.items():
        names = tuple(trip.agent.name for trip in group)
        message = f"this proves little for {listing(names, _MOST_NAMED)}, as {doubt}"
        yield Finding(label, NAME, "warning", message, position=group[0].goal, _inner=FindingInner(agents=names))
    stopped_count = sum(len(group) for _, group in causes.values()) + sum(map(len, doubted.values()))
    if arriving := len(trips) - stopped_count:
        name = NAME if arriving == len(grid.scene.agents) else "The other agents reach their targets"
        is_wider = any((trip.agent.radius or 0) > grid.settings.body_radius for trip in trips)
        size = f", each taken to be only {2 * grid.settings.body_radius:g} m across" * is_wider
        yield Finding(label, name, "pass", counted(arriving, "agent") + size)
    for failure, group in causes.values():
        names = tuple(trip.agent.name for trip in group)
        lead = f"{listing(names, _MOST_NAMED)} are stopped alike. For {names[0]!r}, " if len(names) > 1 else ""
        inner = failure._inner._replace(agents=names)
        yield replace(failure, name=_heading(names), outcome="warning", message=lead + failure.message, _inner=inner)
    for reason, own in aimless.items():
        # In Unity a script usually sets the destination, so an agent with none is no mistake.
        outcome: Outcome = "skip" if reason == _NO_TARGET else "warning"
        message = f"not checked for {listing(own, _MOST_NAMED)}: {reason}"
        yield Finding(label, NAME, outcome, message, _inner=FindingInner(agents=tuple(own)))


def _doubted(grid: Grid, trips: list[_Trip]) -> dict[str, list[_Trip]]:
    """The trips whose target is on a floor that the grid lacks, or far from any, by the words for that."""
    doubts = cache(lambda goal: height_warnings(grid, {"target": goal}))
    found = defaultdict(list)
    for trip in trips:
        for doubt in doubts(trip.path or trip.goal):
            found[doubt].append(trip)
    return found


def _cause_of(failure: Finding) -> Hashable:
    """What failures between different regions may have in common: the objects in the way, or an end off the grid."""
    found = failure.explanation
    if found is None or found.route is None:
        return None
    if found.route.status in (Status.start_outside, Status.goal_outside):
        return found.route.status
    return found.remove or tuple(one.object for one in found.blockers if found.route.status is not Status.no_route)


def _heading(names: tuple[str, ...]) -> str:
    if len(names) == 1:
        return f"The agent {names[0]!r} cannot reach its target"
    return f"{len(names):,} agents cannot reach their targets"


def _trips(grid: Grid, level: Scene) -> tuple[list[_Trip], dict[str, list[str]]]:
    """Where each agent goes as a simulation begins; and the names of those whose target is nowhere, by the reason."""
    named = {folded(agent.name): agent for agent in reversed(level.agents)}
    trips, aimless = [], defaultdict(list)
    for agent in level.agents:
        target = agent.target or level.target
        path = None
        try:
            if target is None:
                raise SceneError(_NO_TARGET)
            if isinstance(target, str) and target in level:
                path = level[target].path
            elif isinstance(target, str) and (other := named.get(folded(target), agent)) is not agent:
                target = _footing(grid, other.position)
            trips.append(_Trip(agent, _footing(grid, agent.position), level._inner.position_of(target), path))
        except SceneError as error:
            aimless[str(error)].append(agent.name)
    return trips, aimless


def _footing(grid: Grid, point: Vector) -> Vector:
    """An agent that is placed where it cannot stand starts on the nearest free cell."""
    place = locate(grid, point)
    if is_free(grid, place):
        return point
    nearest = snapped(grid, place)
    return grid._inner.cells.center(nearest.cell) if is_free(grid, nearest) else point


def _stopped(grid: Grid, trips: list[_Trip]) -> list[list[_Trip]]:
    """The trips that have no route, grouped by the regions that they lead from and to."""
    graph = grid._inner.graph()
    labels, examples = np.unique(graph.regions, return_index=True)
    example_of = dict(zip(labels.tolist(), examples.tolist(), strict=True))

    @cache
    def region_at(point: Vector) -> int | None:
        place = locate(grid, onto_the_mesh(grid, point))
        return int(graph.regions[place.cell]) if is_free(grid, place) else None

    @cache
    def regions_beside(path: str) -> list[int]:
        return np.unique(graph.regions[cells_beside(grid, path)]).tolist()

    @cache
    def leads(start: int, goal: int) -> bool:
        return bool(graph.reaches(example_of[start], np.array([example_of[goal]]))[0])

    groups = defaultdict(list)
    for trip in trips:
        start, goal = region_at(trip.start), region_at(trip.goal)
        if start is not None and goal is not None and leads(start, goal):
            continue
        if start is not None and trip.path and any(leads(start, beside) for beside in regions_beside(trip.path)):
            continue
        groups[start, trip.goal if goal is None else goal].append(trip)
    return list(groups.values())
