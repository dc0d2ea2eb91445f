"""Questions of width: a route's tightest spot, and the widest character."""

import dataclasses
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pathing.audit.blockers import body_contacts
from pathing.audit.explain.gaps import Gap, narrowest_gap, points_along
from pathing.audit.subject import Subject
from pathing.grid import Grid
from pathing.routing.find_path import find_path
from pathing.routing.route import Route
from pathing.scan.rules import Body, Rules
from scene.physics import probes
from scene.support.arrays import Bools, Floats
from scene.support.values import Vector

_GROWTH = 1.5  # Modest, as a body that is held above the ground clears every wall once it is huge.


@dataclass(frozen=True)
class Spot:
    """A point on a route, and the largest radius, in metres, that a character there can have."""

    position: Vector
    clearance: float
    object: str  # The path of the object that it would touch.


def tightest_spot(grid: Grid, points: Floats) -> Spot | None:
    """Where a growing character, moved along a line through (n, 3) points, first touches a collider."""
    level = grid.scene
    if level is None:
        return None
    feet, moves = (points[:-1], np.diff(points, axis=0)) if len(points) > 1 else (points, np.zeros((1, 3)))

    def touched(radius: float) -> Bools:
        lifted = ((body, feet + np.array([0, body.lift, 0])) for body in _bodies(grid, radius))
        return np.any(
            [np.zeros(len(feet), dtype=bool)]
            + [probes.touching(level._inner.index, b.layers, at, radius, rise=b.rise, moves=moves) for b, at in lifted],
            axis=0,
        )

    low, high, most = 0.0, grid.settings.body_radius, _most_radius(grid)
    while not (hit := touched(high)).any():
        if high >= most:
            return None
        low, high = high, min(high * _GROWTH, most)
    for halving in range(26):
        if hit.any():
            feet, moves = feet[hit], moves[hit]
        if halving == 16:  # Now to the place along the step.
            moves = np.repeat(moves[:8] / 32, 32, axis=0)
            feet = np.repeat(feet[:8], 32, axis=0) + moves * (np.arange(len(moves)) % 32)[:, None]
        hit = touched((low + high) / 2)
        low, high = (low, (low + high) / 2) if hit.any() else ((low + high) / 2, high)
    found = [pair for body in _bodies(grid, high * 1.0001) for pair in body_contacts(level, body, feet, moves)]
    _, solid, _ = min(found, key=lambda pair: (round(pair[2], 6), level._inner.owners[pair[1]].path))
    rows = sorted(row for row, other, _ in found if other is solid)
    x, y, z = (feet + moves / 2)[rows[len(rows) // 2]].round(6).tolist()
    return Spot((x, y, z), round(high, 6), level._inner.owners[solid].path)


def widest(subject: Subject, route: Route) -> tuple[float, Spot | None, Gap | None]:
    """The largest `agent_radius`, to three digits, with which a scan finds any route, and what stops a larger one.

    It is 0 when a thin obstacle stops even a sliver, and infinite when nothing would stop a giant.
    """
    grid = subject.grid
    ends = route.points[[0, -1]]
    at_ends = [spot for end in ends if (spot := tightest_spot(grid, end[None]))]
    most = min([_most_radius(grid), *(spot.clearance for spot in at_ends)])
    unit = 10.0 ** (math.floor(math.log10(grid.settings.body_radius)) - 2)
    passed: dict[int, Route] = {}

    def passes(units: int) -> bool:
        scanned = subject.but(agent_radius=round(units * unit, 12), wall_cost=None).grid
        if found := find_path(scanned, ends[0], ends[1]):
            passed[units] = found
        return bool(found)

    top = math.floor(most / unit + 1e-6) if not at_ends else math.ceil(most / unit - 1e-6) - 1
    units = _largest(passes, round(grid.settings.body_radius / unit), top)
    if not units:
        return 0.0, None, None
    if units == top and not at_ends and grid.settings.agent_height is None and not _held_up(grid):
        return math.inf, None, None
    radius, points = round(units * unit, 12), passed[units].points
    if at_ends and units == top:
        return radius, min(at_ends, key=lambda spot: spot.clearance), None
    # No character is wider, so the tightest spot of this one's route is what stops the next.
    spot = tightest_spot(grid, points)
    return radius, spot, _gap_at(grid, spot, points) if spot else None


def _gap_at(grid: Grid, spot: Spot, points: Floats) -> Gap | None:
    """The gap that a route is passing through at a spot. At a bend it lies a little before or after."""
    row = np.linalg.norm(points - spot.position, axis=1).argmin()
    nearby = np.vstack([spot.position, points_along(points, row + np.arange(-12, 13) / 8)])
    gap = narrowest_gap(grid, nearby, spot.clearance)
    return gap if gap and spot.object in gap.objects else None


def _largest(passes: Callable[[int], bool], guess: int, top: int) -> int:
    """The number up to `top` after which `passes` first fails, searching from `guess`. It is taken to hold at 0."""
    low, high = 0, top + 1
    trial = min(guess, top)
    while high - low > 1:
        low, high = (trial, high) if passes(trial) else (low, trial)
        trial = min(math.ceil(low * _GROWTH), top) if high > top else (low + high) // 2
    return low


def _bodies(grid: Grid, radius: float) -> list[Body]:
    rules = Rules.of(dataclasses.replace(grid.settings, agent_radius=radius))
    return [body for body in rules.bodies if body.radius and body.layers]


def _most_radius(grid: Grid) -> float:
    """The radius beyond which nothing is learned."""
    assert grid.scene is not None
    if grid.settings.agent_height is not None:
        return grid.settings.agent_height / 2  # A capsule is no wider than it is tall.
    most = math.hypot(*grid.shape) * grid._inner.layout.width
    if held := _held_up(grid):
        # Such a sphere rises as it grows, and from about this size on it only rides higher over the walls.
        top = grid.scene._inner.index.bounds(held.layers)[:, 4].max(initial=-math.inf) - grid.height.min()
        most = min(most, max(_GROWTH * top, held.radius))
    return float(most)


def _held_up(grid: Grid) -> Body | None:
    """The body that is held above the ground, where the ground is an obstacle too."""
    return next((body for body in Rules.of(grid.settings).bodies[1:] if body.radius), None)
