"""Gaps between colliders: how wide they really are, and finding those that the cells are too coarse for."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from pathing.audit.blockers import body_contacts
from pathing.audit.subject import Subject
from pathing.grid import Grid
from pathing.routing.find_path import find_path
from pathing.routing.route import Route
from pathing.scan.rules import HAIR, Body, Rules
from scene.physics import probes
from scene.support.arrays import Floats
from scene.support.values import Vector

_FINER = (2, 5, 10)
_MOST_FINER_CELLS = 8_000_000
_GROUND_WORK = 6  # A cell with ground or swept steps takes about this many times the work of a flat one.
_BEARINGS, _MOST_POINTS = 180, 256


@dataclass(frozen=True)
class Gap:
    """The shortest level line from collider to collider across a passage: its middle, and its length in metres."""

    position: Vector
    width: float
    objects: tuple[str, str]


def narrowest_gap(grid: Grid, points: Floats, radius: float) -> Gap | None:
    """The narrowest gap that one of (n, 3) points stands in, if it could hinder a character of `radius`."""
    level, gaps = grid.scene, []
    assert level is not None
    if not len(points):
        return None
    widest = 2 * radius + 2 * grid._inner.layout.width  # Beyond this, some cells lie clear however they are placed.
    feet = points[:: math.ceil(len(points) / _MOST_POINTS)]
    turns = np.arange(2 * _BEARINGS) * math.pi / _BEARINGS
    ways = np.tile(np.column_stack([np.cos(turns), 0 * turns, np.sin(turns)]), (len(feet), 1))
    for body in (body for body in Rules.of(grid.settings).bodies if body.radius and body.layers):
        origins = np.repeat(feet + np.array([0, body.lift + HAIR, 0]), len(turns), axis=0)
        distances, _, solids = probes.cast(level._inner.index, body.layers, origins, ways, widest)
        widths = distances.reshape(len(feet), 2, _BEARINGS).sum(axis=1).round(6)
        row, bearing = np.unravel_index(widths.argmin(), widths.shape)
        if widths[row, bearing] <= widest:
            ahead, behind = (row * len(turns) + bearing + half for half in (0, _BEARINGS))
            x, y, z = (feet[row] + ways[ahead] * (distances[ahead] - distances[behind]) / 2).round(6).tolist()
            first, second = sorted(level._inner.owners[solids[ray]].path for ray in (ahead, behind))
            gaps.append(Gap((x, y, z), float(widths[row, bearing]), (first, second)))
    return min(gaps, key=lambda gap: gap.width, default=None)


def finer_route(subject: Subject, start: Any, goal: Any) -> Route | None:
    """A route between two positions on finer cells, if one is found before the grid gets too large."""
    grid, rules = subject.grid, Rules.of(subject.grid.settings)
    assert grid.scene is not None
    work = grid.walkable.size * (_GROUND_WORK if rules.ground or rules.sweeps else 1)
    for times in _FINER:
        if work * times**2 > _MOST_FINER_CELLS:
            break
        route = find_path(subject.but(node_radius=float(f"{grid.settings.node_radius / times:.6g}")).grid, start, goal)
        if route and (rules.sweeps or not _ducks(grid, rules, route)):
            return route
    return None


def _ducks(grid: Grid, rules: Rules, route: Route) -> bool:
    """Whether a smaller sphere gets by only because it passes under or over what the real one meets."""
    assert grid.scene is not None
    body = rules.bodies[0]
    spine = Body(body.layers, 0.0, body.lift - 0.99 * body.radius, body.rise + 1.98 * body.radius)
    return not rules.follows_floor and bool(body_contacts(grid.scene, spine, route.points))


def through_gap(grid: Grid, finer: Route) -> Floats:
    """Close-set points of a finer route, round where it passes from one coarse region to the next."""
    cells = grid.cell_at(finer.points).clip(0, np.array(grid.shape) - 1)
    regions = grid.regions[tuple(cells.T)]
    last = np.flatnonzero(regions == regions[0])[-1] if regions[0] >= 0 else 0
    arrival = last + np.argmax(regions[last:] == regions[-1]) if regions[-1] >= 0 else len(regions)
    rows = np.arange(len(regions))
    between = ((regions < 0) | (np.diff(regions, append=regions[-1]) != 0)) & (rows >= last) & (rows <= arrival)
    cell = round(grid._inner.layout.width / finer._inner.grid._inner.layout.width)
    along = np.unique(np.flatnonzero(between)[:, None] + np.arange(-4 * cell, 4 * cell + 1) / 4)
    return points_along(finer.points, along)


def points_along(points: Floats, rows: Floats) -> Floats:
    """The places on a line through (n, 3) points at fractional rows, which are clamped to its ends."""
    return np.column_stack([np.interp(rows, np.arange(len(points)), axis) for axis in points.T])
