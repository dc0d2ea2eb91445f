"""Gaps between colliders: how wide they really are, and finding those that the cells are too coarse for."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from pathing.audit.subject import Subject
from pathing.grid import Grid
from pathing.routing.find_path import find_path
from pathing.routing.route import Route
from pathing.scan.bake.agent import VoxelAgent
from pathing.scan.rules import HAIR, Body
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


def narrowest_gap(subject: Subject, points: Floats, radius: float) -> Gap | None:
    """The narrowest gap that one of (n, 3) points stands in, if it could hinder a character of `radius`."""
    if not len(points):
        return None
    widest = 2 * radius + 2 * subject.cells.layout.width  # In a wider gap some cells are free, however they lie.
    feet = points[:: math.ceil(len(points) / _MOST_POINTS)]
    turns = np.arange(2 * _BEARINGS) * math.pi / _BEARINGS
    ways = np.tile(np.column_stack([np.cos(turns), 0 * turns, np.sin(turns)]), (len(feet), 1))
    gaps, rules = [], subject.rules
    bodies = [body for body in rules.bodies if body.radius and body.layers]
    if rules.is_bake:  # The agent is a cylinder, as wide at its shins as at its head.
        lifts = np.linspace(rules.max_step, subject.grid.settings["agent_height"], 4)[:-1] + HAIR
        bodies = [Body(subject.mask, radius, lift, 0.0) for lift in lifts.tolist()]
        widest += 2 * subject.cells.layout.width
    for body in bodies:
        origins = np.repeat(feet + np.array([0, body.lift + HAIR, 0]), len(turns), axis=0)
        distances, _, solids = probes.cast(subject.index, body.layers, origins, ways, widest)
        widths = distances.reshape(len(feet), 2, _BEARINGS).sum(axis=1).round(6)
        row, bearing = np.unravel_index(widths.argmin(), widths.shape)
        if widths[row, bearing] <= widest:
            ahead, behind = (row * len(turns) + bearing + half for half in (0, _BEARINGS))
            x, y, z = (feet[row] + ways[ahead] * (distances[ahead] - distances[behind]) / 2).round(6).tolist()
            first, second = sorted(subject.owner(solids[ray]).path for ray in (ahead, behind))
            gaps.append(Gap((x, y, z), float(widths[row, bearing]), (first, second)))
    return min(gaps, key=lambda gap: gap.width, default=None)


def finer_route(subject: Subject, start: Any, goal: Any) -> Route | None:
    """A route between two positions on finer cells, if one is found before the grid gets too large."""
    grid, rules = subject.grid, subject.rules
    work = len(subject.cells) * (_GROUND_WORK if rules.ground or rules.sweeps else 1)
    for times in _FINER[:1] if rules.is_bake else _FINER:
        if work * times**2 > _MOST_FINER_CELLS:
            break
        route = find_path(subject.but(node_radius=float(f"{grid.settings.node_radius / times:.6g}")).grid, start, goal)
        if route and (rules.sweeps or rules.is_bake or not _passes_over_or_under(subject, route)):
            return route
    return None


def slimmer_route(subject: Subject, start: Any, goal: Any) -> Route | None:
    """On a NavMesh, the route of the widest agent that is some whole voxels slimmer and has one."""
    settings, width = subject.grid.settings, subject.cells.layout.width

    def route_of(voxels: int) -> Route:
        slimmer = subject.but(agent_radius=max(voxels, 1e-6) * width, node_radius=settings.node_radius)
        return find_path(slimmer.grid, start, goal)

    low, high, found = 0, VoxelAgent.of(settings, 0.0).radius, route_of(0)
    while found and high - low > 1:
        if wider := route_of(middle := (low + high) // 2):
            low, found = middle, wider
        else:
            high = middle
    return found or None


def _passes_over_or_under(subject: Subject, route: Route) -> bool:
    """Whether a smaller sphere gets by only because it passes under or over what the real one meets."""
    body = subject.rules.bodies[0]
    axis = Body(body.layers, 0.0, body.lift - 0.99 * body.radius, body.rise + 1.98 * body.radius)
    return not subject.rules.follows_floor and bool(subject.contacts(axis, route.points))


def through_gap(grid: Grid, finer: Route) -> Floats:
    """Close-set points of a finer route, from where it leaves what the coarse cells reach until the goal's region."""
    graph = grid._inner.graph()
    cells = graph.cells.at_clamped(finer.points)
    regions = graph.regions[cells]
    last = np.flatnonzero(graph.reaches(cells[0], cells))[-1] if regions[0] >= 0 else 0
    arrival = last + np.argmax(regions[last:] == regions[-1]) if regions[-1] >= 0 else len(regions)
    rows = np.arange(len(regions))
    between = ((regions < 0) | (np.diff(regions, append=regions[-1]) != 0)) & (rows >= last) & (rows <= arrival)
    ratio = round(grid._inner.layout.width / finer._inner.grid._inner.layout.width)
    along = np.unique(np.flatnonzero(between)[:, None] + np.arange(-4 * ratio, 4 * ratio + 1) / 4)
    return points_along(finer, along)


def points_along(route: Route, rows: Floats) -> Floats:
    """The places on a route at fractional rows of its points, which are clamped to its ends. None is on a link."""
    rows = np.where(np.isin(np.floor(rows), [link.index for link in route.links]), np.rint(rows), rows)
    return np.column_stack([np.interp(rows, np.arange(len(route.points)), axis) for axis in route.points.T])
