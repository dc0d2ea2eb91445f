"""Questions of width: a route's tightest spot, and the widest character."""

import dataclasses
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pathing.audit.explain.gaps import Gap, narrowest_gap, points_along
from pathing.audit.subject import Subject, flights
from pathing.routing.find_path import find_path
from pathing.routing.route import Route, RouteLink
from pathing.scan.rules import HAIR, Body, Rules
from scene.support.arrays import Bools, Floats
from scene.support.values import Vector

_GROWTH = 1.5  # Modest, as a body that is held above the ground clears every wall once it is huge.


@dataclass(frozen=True)
class Spot:
    """A point on a route, and the largest radius, in metres, that a character there can have."""

    position: Vector
    clearance: float
    object: str  # The path of the object that it would touch.


class Widest(NamedTuple):
    """The widest character that has a route, and what stops a wider one."""

    radius: float
    route: Route | None = None  # Its own, on a grid that was scanned for it.
    bottleneck: Spot | None = None
    gap: Gap | None = None


def tightest_spot(subject: Subject, points: Floats, links: Sequence[RouteLink] = ()) -> Spot | None:
    """Where a growing character, moved along a line through (n, 3) points, first touches a collider."""
    if subject.grid.scene is None:
        return None
    feet, moves = moves_along(points, links)

    def touched(radius: float) -> Bools:
        hit = np.zeros(len(feet), dtype=bool)
        for body in _bodies(subject, radius):
            hit |= body.touching(subject.index, feet, moves)
        return hit

    # Grow the radius until it touches, and then bisect, keeping only the steps that touch.
    low, high = 0.0, subject.rules.radius
    most = _most_radius(subject)
    while not (hit := touched(high)).any():
        if high >= most:
            return None
        low, high = high, min(high * _GROWTH, most)
    for halving in range(26):
        if hit.any():
            feet, moves = feet[hit], moves[hit]
        if halving == 16:  # Cut the steps that are left into pieces, to find the place along them.
            moves = np.repeat(moves[:8] / 32, 32, axis=0)
            feet = np.repeat(feet[:8], 32, axis=0) + moves * (np.arange(len(moves)) % 32)[:, None]
        hit = touched((low + high) / 2)
        low, high = (low, (low + high) / 2) if hit.any() else ((low + high) / 2, high)
    found = [pair for body in _bodies(subject, high * 1.0001) for pair in subject.contacts(body, feet, moves)]
    _, solid, _ = min(found, key=lambda pair: (round(pair[2], 6), subject.owner(pair[1]).path))
    rows = sorted(row for row, other, _ in found if other is solid)
    x, y, z = (feet + moves / 2)[rows[len(rows) // 2]].round(6).tolist()
    return Spot((x, y, z), round(high, 6), subject.owner(solid).path)


def moves_along(points: Floats, links: Sequence[RouteLink]) -> tuple[Floats, Floats]:
    """The straight moves that a body makes along a route, and where each begins. A written link moves no body."""
    moves = np.diff(points, axis=0, append=points[-1:])
    moves[[link.index for link in links]] = 0
    flown = np.array([link.index for link in links if link.kind != "link"], np.int64)
    starts, flown_moves = flights(points[flown], points[flown + 1])
    kept = slice(None) if links or len(points) == 1 else slice(-1)
    return np.vstack([points[kept], starts]), np.vstack([moves[kept], flown_moves])


def widest(subject: Subject, route: Route) -> Widest:
    """The largest `agent_radius`, to three digits, with which a scan finds any route, and what stops a larger one.

    It is 0 when a thin obstacle stops even a sliver, and infinite when nothing would stop a giant.
    """
    ends = route.points[[0, -1]]
    at_ends = [spot for end in ends if (spot := tightest_spot(subject, end[None]))]
    most = min([_most_radius(subject), *(spot.clearance for spot in at_ends)])
    unit = 10.0 ** (math.floor(math.log10(subject.rules.radius)) - 2)
    passed: dict[int, Route] = {}

    def passes(units: int) -> bool:
        scanned = subject.but(agent_radius=round(units * unit, 12), wall_cost=None).grid
        if found := find_path(scanned, ends[0], ends[1]):
            passed[units] = found
        return bool(found)

    top = math.floor(most / unit + 1e-6) if not at_ends else math.ceil(most / unit - 1e-6) - 1
    units = _largest(passes, round(subject.rules.radius / unit), top)
    if not units:
        return Widest(0.0)
    if units == top and not at_ends and (subject.graph or subject.grid.settings.agent_height is None):
        return Widest(math.inf)
    radius = round(units * unit, 12)
    if at_ends and units == top:
        return Widest(radius, passed[units], min(at_ends, key=lambda spot: spot.clearance))
    # No character is wider, so the tightest spot of this one's route is what stops the next.
    spot = tightest_spot(subject, passed[units].points, passed[units].links)
    return Widest(radius, passed[units], spot, _gap_at(subject, spot, passed[units]) if spot else None)


def _gap_at(subject: Subject, spot: Spot, route: Route) -> Gap | None:
    """The gap that a route is passing through at a spot. At a bend it lies a little before or after."""
    row = np.linalg.norm(route.points - spot.position, axis=1).argmin()
    nearby = np.vstack([spot.position, points_along(route, row + np.arange(-12, 13) / 8)])
    gap = narrowest_gap(subject, nearby, spot.clearance)
    return gap if gap and spot.object in gap.objects else None


def _largest(passes: Callable[[int], bool], guess: int, top: int) -> int:
    """The number up to `top` after which `passes` first fails, searching from `guess`. It is taken to hold at 0."""
    low, high = 0, top + 1
    trial = min(guess, top)
    while high - low > 1:
        low, high = (trial, high) if passes(trial) else (low, trial)
        trial = min(math.ceil(low * _GROWTH), top) if high > top else (low + high) // 2
    return low


def _bodies(subject: Subject, radius: float) -> list[Body]:
    rules = Rules.of(dataclasses.replace(subject.grid.settings, agent_radius=radius), subject.graph)
    bodies = [body for body in rules.bodies if body.radius and body.layers]
    if rules.storeys and subject.grid.settings.agent_height is None:  # A wider sphere is taller too.
        bodies.append(Body(rules.ground, 0.0, rules.max_step + HAIR, rules.raised.top - rules.max_step - HAIR))
    return bodies


def _most_radius(subject: Subject) -> float:
    """The radius beyond which nothing is learned."""
    if subject.grid.settings.agent_height is not None and not subject.graph:
        return subject.grid.settings.agent_height / 2  # A capsule is no wider than it is tall.
    most = math.hypot(*subject.grid.shape) * subject.cells.layout.width
    rules = subject.rules
    raised = next((body for body in rules.bodies[1:] if body.radius), None)
    if raised and not len(subject.index.bounds(rules.bodies[0].layers)):
        # Such a body is a cone with a round top. Once the cone is as tall as the level, a wider one meets no more.
        top = subject.index.bounds(raised.layers)[:, 4].max(initial=-math.inf) - subject.cells.height_range[0]
        lean = max(math.cos(rules.max_slope), 0.5)
        most = min(most, max(top / max(1 / lean - lean, 1e-9), raised.radius))
    return float(most)
