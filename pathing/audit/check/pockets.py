"""Walkable areas that cannot be reached: those that are sealed off, and the insides of closed meshes."""

import dataclasses
from typing import NamedTuple

import numpy as np

from pathing.audit.subject import Subject, patrolling
from pathing.cells.steps import ALL_STEPS, NO_REGION
from pathing.scan.rules import HAIR
from pathing.search.graph import Graph
from scene.physics import probes
from scene.physics.index import Index
from scene.shapes.geometry import HOLLOW
from scene.support.arrays import Bools, Floats, Ints
from scene.support.values import Vector

# Less than this is a nook between obstacles, not a place: in cells, and in squares as wide as the character.
_LEAST_AREA = 4
_STRIP_CELLS = 2  # The margin of a fitted grid.
_LARGEST_TOP = 0.1  # As a share of the main area.


class Pocket(NamedTuple):
    cells: int
    position: Vector
    shell: str | None  # The path of the closed mesh that it lies in.


def pockets(subject: Subject) -> list[Pocket]:
    """The areas, largest first, that the player (or the largest area) does not reach and that are not the outdoors."""
    if moving := patrolling(subject.level):
        subject = subject.without(moving)
    grid, graph = subject.grid, subject.grid._inner.graph()
    sizes, middles = subject.region_middles()
    if len(sizes) < 2:
        return []
    points = subject.cells.centers(middles)
    shells = _shells(subject, points)
    main, goal = subject.region_at(subject.level.player), subject.region_at(subject.level.target)
    if main == NO_REGION:
        # Without a player the level is the largest area, unless that is only the margin round its walls.
        indoors = np.where([bool(own) for own in shells], 0, _cells_among_obstacles(subject, len(sizes)))
        main = int(np.lexsort((sizes, indoors))[-1])
    least = _LEAST_AREA * max(1.0, (grid.settings.body_radius / grid.settings.node_radius) ** 2)
    excused = graph.reaches(middles[main], middles) | (sizes < least)
    excused |= _outdoors(graph, len(sizes), main) | _tops(subject, sizes, main)
    found = []
    for region in np.argsort(-sizes, kind="stable").tolist():
        shell = min(shells[region] - shells[main], default=None)
        if shell or not (region == goal or excused[region]):
            found.append(Pocket(int(sizes[region]), tuple(points[region].tolist()), shell))
    return found


def _outdoors(graph: Graph, count: int, main: int) -> Bools:
    """Which regions are strips between a level's walls and the grid's edge, or are shut out by a walled level."""
    cells = np.flatnonzero(graph.cells.walkable & (graph.steps != ALL_STEPS))  # Only rims can be outermost.
    labels = graph.regions[cells]
    # The first and the last column of each region, along X and along Z.
    low, high = np.full((2, count), max(graph.cells.layout.shape)), np.full((2, count), 0)
    for axis, at in enumerate(graph.cells.columns(cells).T):
        np.minimum.at(low[axis], labels, at)
        np.maximum.at(high[axis], labels, at)
    on_edge = ((low.T == 0) | (graph.cells.layout.shape == high.T + 1)).any(axis=1)
    surrounds = ((low < low[:, [main]]) & (high > high[:, [main]])).all(axis=0)
    strips = (high - low).min(axis=0) < _STRIP_CELLS
    return surrounds | (on_edge & (strips | ~on_edge[main]))


def _cells_among_obstacles(subject: Subject, count: int) -> Ints:
    """How many cells of each region lie within the bounds of all the obstacles."""
    corners = subject.index.bounds(subject.grid.settings.unwalkable).reshape(-1, 3)
    if not len(corners):
        return np.zeros(count, np.int64)
    low, high = subject.cells.layout.columns_at(np.array([corners.min(axis=0), corners.max(axis=0)]))
    labels = subject.grid._inner.graph().regions[subject.cells.in_window(low, high - 1)]
    return np.bincount(labels[labels != NO_REGION], minlength=count)


def _tops(subject: Subject, sizes: Ints, main: int) -> Bools:
    """Which regions are small beside the main one, and are the tops of things or uneven shelves among hills."""
    from scipy.ndimage import distance_transform_edt

    if subject.cells.height is None:
        return np.zeros(len(sizes), dtype=bool)
    cells = np.flatnonzero(subject.cells.walkable)
    labels, heights = subject.grid._inner.graph().regions[cells], subject.cells.height[cells]
    x, z = subject.cells.columns(cells).T
    # A region is measured against the nearest column of the main one, and against its highest cell there.
    main_heights = np.full(subject.grid.shape, -np.inf)
    np.maximum.at(main_heights, (x[labels == main], z[labels == main]), heights[labels == main])
    nearest = distance_transform_edt(np.isinf(main_heights), return_distances=False, return_indices=True)
    rise = np.bincount(labels, heights - main_heights[tuple(nearest)][x, z]) / sizes
    unevenness = np.bincount(labels, np.abs(heights - (np.bincount(labels, heights) / sizes)[labels])) / sizes
    step = subject.rules.max_step
    return ((rise > step) | (unevenness > step / 4)) & (sizes < _LARGEST_TOP * sizes[main])


def _shells(subject: Subject, feet: Floats) -> list[set[str]]:
    """For each of (n, 3) places, the closed meshes round it whose colliders are only a surface."""
    cores = feet + np.array([0.0, subject.rules.bodies[0].lift + HAIR, 0.0])
    filled = {}
    for solid in subject.index.solids(subject.grid.settings.unwalkable):
        item = subject.owner(solid)
        surface = item._inner.geometry if item.collider == "surface" else None
        near = surface and ((cores > solid.bounds[:3]) & (cores < solid.bounds[3:])).all(axis=1).any()
        if surface and near and surface.filling != HOLLOW:
            filled[dataclasses.replace(solid, filling=surface.filling)] = item.path
    shells: list[set[str]] = [set() for _ in feet]
    for row, solid, _ in probes.contacts(Index(list(filled)), None, cores, 0.0):
        shells[row].add(filled[solid])
    return shells
