"""Judging the checks that are about a route."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

from pathing.audit.blockers import end_blockers, join_phrases
from pathing.audit.check.doors import through_time
from pathing.audit.check.hazards import Hazards
from pathing.audit.check.report import Finding, FindingInner, Outcome
from pathing.audit.explain.explain import in_brief, why_not
from pathing.audit.explain.explanation import Explanation, answer_of, center_of, culprits_of
from pathing.audit.explain.removal import Remover
from pathing.audit.keys.errand import Errands
from pathing.audit.keys.locks import Locks
from pathing.audit.subject import Subject
from pathing.grid import Grid
from pathing.routing.approach import cells_beside, ends_in_its_goal, onto_the_mesh, route_beside
from pathing.routing.end_warnings import height_warnings
from pathing.routing.ends import position_named
from pathing.routing.find_path import find_path
from pathing.routing.route import Route, Status
from pathing.wording import describe_character, describe_failure, describe_turns
from scene.errors import SceneError
from scene.sections import Check
from scene.support.values import Vector, folded
from scene.support.words import listing

_REACH = "The player reaches the target"
# To explain a failure in full takes scans of the whole level. So it is done for a few, or for this many cells in all.
_LEAST_EXPLAINED, _CELLS_EXPLAINED = 8, 200_000
_Paths = tuple[str | None, str | None]


def _scanned(subject: Subject) -> tuple[Remover, Grid]:
    """What explains a failure, on the level as its patrols begin, and the grid of all that is ever open."""
    first, ever_open = through_time(subject)
    return Remover(Subject(first, subject.asked)), ever_open


class RouteChecker:
    """Judges one level. Checks share their scans. Failures from one region to another share an explanation."""

    def __init__(self, label: str, subject: Subject) -> None:
        self._finding = partial(Finding, label)
        self._subject = subject
        self._scans: dict[float | None, tuple[Remover, Grid]] = {None: _scanned(subject)}
        self._explained: dict[Any, Explanation] = {}
        self._hazards: dict[float | None, tuple[Hazards, Errands]] = {}
        self._removers: dict[tuple[float | None, int], Remover] = {}  # By radius and open doors.
        self.routes_tested = 0

    @property
    def ever_open(self) -> Grid:
        return self._scans[None][1]

    @property
    def hazards(self) -> Hazards:
        return self._for_radius(None)[0]

    def _for_radius(self, radius: float | None) -> tuple[Hazards, Errands]:
        if radius not in self._hazards:
            remover, ever_open = self._scans[radius]
            locks = Locks(remover.subject, ever_open, lambda scanned: through_time(scanned)[1])
            self._hazards[radius] = Hazards(self._finding, locks), Errands(locks)
        return self._hazards[radius]

    def usual(self) -> Finding:
        """Whether the player reaches the target."""
        level = self._subject.level
        if level.player is None or level.target is None:
            if level.player is None and level.target is None:
                return self._finding(_REACH, "skip", "the scene has no player and no target")
            missing = "player" if level.player is None else "target"
            return self._finding(_REACH, "warning", f"not checked, as the scene has no {missing}")
        return self._judge(_REACH, Check(_REACH), level.player, level.target)

    def written(self, rule: Check) -> Iterator[Finding]:
        """A finding for each pair of ends that a check names."""
        try:
            starts = self._places("from", rule.start)
            goals = [("", starts[0][1], None)] if rule.kind == "no_falls" else self._places("to", rule.goal)
            if rule.agent_radius not in self._scans:
                self._scans[rule.agent_radius] = _scanned(self._subject.but(agent_radius=rule.agent_radius))
        except SceneError as error:
            yield self._finding(rule.name, "fail", str(error))
            return
        for (start_name, start, start_path), (goal_name, goal, path) in product(starts, goals):
            which = " ".join(filter(None, (start_name, goal_name)))
            name = rule.name + f" ({which})" * bool(which)
            asked = name, rule, start, goal, (start_path, path)
            size = describe_character(self._scans[rule.agent_radius][1])
            for found in [self._judge(*asked)] if rule.kind == "route" else self._judge_hazard(*asked):
                yield replace(found, message=f"for {size}, {found.message}") if rule.agent_radius else found

    def _places(self, key: str, place: Vector | str) -> list[tuple[str, Vector, str | None]]:
        """Words that tell apart the matches of a pattern, where each lies, and its path if it is an object."""
        level = self._subject.level
        if not isinstance(place, str):
            return [("", place, None)]
        own = {"player": level.player, "target": level.target}
        if place in level._inner.tree.at_path or (own.get(folded(place)) and place not in level):
            matches = [level[place]] if place in level._inner.tree.at_path else []
            if not matches or matches[0]._inner.live:
                return [("", position_named(self._subject.grid, place, key), place if matches else None)]
        else:
            matches = [level.objects[position] for position in level._inner.tree.matching(place)]
        if active := [item for item in matches if item._inner.live]:
            return [(f"{key} {item.path}", level._inner.place_of(item.path), item.path) for item in active]
        if matches:
            raise SceneError(f"{key} = {place!r} matches only inactive objects: {listing(m.path for m in matches)}")
        if folded(place) in own:
            raise SceneError(f"{key} = {place!r}, but the scene has no {folded(place)}")
        close = level._inner.tree.near_names(place)
        raise SceneError(f"{key} = {place!r} matches no object" + (f"; near names: {listing(close)}" if close else ""))

    def _judge(self, name: str, rule: Check, start: Vector, goal: Vector, paths: _Paths = (None, None)) -> Finding:
        """`paths` are those of the objects that the ends stand for."""
        self.routes_tested += 1
        finding = self._judge_route(name, rule, start, goal, paths[1])
        ends = {"start": paths[0] or start, "goal": paths[1] or goal}
        return self._doubted(finding, start, goal, ends)

    def _judge_hazard(self, name: str, rule: Check, start: Vector, goal: Vector, paths: _Paths) -> Iterator[Finding]:
        hazards, ends = self._for_radius(rule.agent_radius)[0], {"start": paths[0] or start}
        if rule.kind == "no_falls":
            findings = hazards.no_falls(name, start)
        else:
            findings = hazards.no_traps(name, start, hazards.locks.cells_of(goal, paths[1]))
            ends["goal"] = paths[1] or goal
            self.routes_tested += 1
        return (self._doubted(finding, start, goal, ends) for finding in findings)

    def _doubted(self, finding: Finding, start: Vector, goal: Vector, ends: dict[str, Vector | str]) -> Finding:
        """A finding, with what is doubtful about the heights of its ends."""
        if not (doubts := height_warnings(self._subject.grid, ends)):
            return finding
        if not finding:
            return replace(finding, message="\n".join([finding.message, *(f"Note that {one}." for one in doubts)]))
        place = goal if doubts[-1].startswith("the goal") else start
        message = f"{finding.message}, but this proves little, as {' and '.join(doubts)}"
        return replace(finding, outcome="warning", message=message, position=place)

    def _judge_route(self, name: str, rule: Check, start: Vector, goal: Vector, path: str | None) -> Finding:
        remover, ever_open = self._scans[rule.agent_radius]
        start, goal = onto_the_mesh(ever_open, start), goal if path else onto_the_mesh(ever_open, goal)
        route = find_path(ever_open, start, goal)
        is_solid = bool(path) and ends_in_its_goal(route)
        if path and is_solid:
            route = route_beside(ever_open, start, path) or route
        if (
            path
            and not route
            and (near := onto_the_mesh(ever_open, goal)) != goal
            and not len(cells_beside(ever_open, path))
        ):
            return self._judge_route(name, rule, start, near, None)
        errands = self._for_radius(rule.agent_radius)[1]
        is_measured = rule.min_length is not None or rule.max_length is not None
        if errand := errands.run(start, goal, path, cheapest=is_measured) if is_measured or not route else None:
            if errand.route:
                outcome, message = _judge_length(rule, errand.route)
                first, *rest = message.split("\n")
                message = "\n".join([first + f", in which {errand.order}" * bool(errand.order), *rest])
                return self._finding(name, outcome, message, _inner=FindingInner(errand.route))
            if errand.opened:  # What is explained is what still stands in the way.
                scanned = errands.locks.scan_without(errand.opened)
                remover = self._removers.setdefault((rule.agent_radius, errand.opened), Remover(scanned))
        if route:
            return self._finding(name, *_judge_length(rule, route), _inner=FindingInner(route))
        if not rule.reachable:
            return self._finding(name, *_judge_shut(route, bool(path and len(cells_beside(ever_open, path)))))
        grid = remover.subject.grid
        if path and is_solid and len(beside := cells_beside(grid, path)):
            # The object itself need not go, so what is explained is the way to its side.
            goal = min(map(tuple, grid._inner.cells.centers(beside).tolist()), key=partial(math.dist, goal))
        route = find_path(grid, start, goal)
        key = object()
        if route.status is Status.no_route:
            key = (remover, *(grid._inner.graph().regions[end.cell] for end in route._inner.ends))
        if key not in self._explained or self._removes_floor(remover, self._explained[key], route):
            is_afforded = len(self._explained) < max(_LEAST_EXPLAINED, _CELLS_EXPLAINED // len(remover.subject.cells))
            self._explained[key] = (
                why_not(remover, route, (start, goal)) if is_afforded else in_brief(remover.subject, route)
            )
        found = self._explained[key]
        found = replace(found, route=route, _inner=found._inner._replace(doors=errand.sentences if errand else ()))
        return self._finding(name, "fail", answer_of(found), culprits_of(found), center_of(found), found)

    @staticmethod
    def _removes_floor(remover: Remover, found: Explanation, route: Route) -> bool:
        """Whether what was advised for other ends is the ground under one of these."""
        floors = remover.underfoot(*(end.cell for end in route._inner.ends)) if found.remove else []
        return any(remover.subject.owner(solid).path in found.remove + found.alternatives for solid in floors)


def _judge_length(rule: Check, route: Route) -> tuple[Outcome, str]:
    length = f"{route.length:.2f} m"
    slack = 1e-9 * route.length  # A sum of steps is not exact.
    if not rule.reachable:
        fault = f"it must stay shut, but a route of {length} leads there"
    elif rule.max_length is not None and route.length > rule.max_length + slack:
        fault = f"the route is {route.length:.6g} m, longer than the {rule.max_length:g} m allowed (max_length)"
    elif rule.min_length is not None and route.length < rule.min_length - slack:
        fault = f"the route is {route.length:.6g} m, shorter than the {rule.min_length:g} m required (min_length)"
    else:
        return "pass", length
    return "fail", f"{fault}\n{describe_turns(route)}"


def _judge_shut(route: Route, goal_is_an_obstacle: bool) -> tuple[Outcome, str]:
    """No route leads to a place that must stay shut. That proves little if nobody could stand at an end."""
    if blockers := end_blockers(Subject(route._inner.grid), route._inner.ends[0]):
        return "fail", f"nothing can be reached from the start, so this proves nothing: {join_phrases(blockers)}"
    if route.status is Status.goal_blocked and goal_is_an_obstacle:
        return "pass", "nothing leads to any side of the goal"
    if route.status is Status.no_route:
        return "pass", describe_failure(route)
    return "warning", f"this proves little, as {describe_failure(route)}"
