"""Walkable areas that cannot be reached: those that are sealed off, and the insides of closed meshes."""

import dataclasses
from typing import NamedTuple

import numpy as np

from pathing.audit.check.hazards import Hazards
from pathing.audit.check.rooms import are_platforms, are_rooms, are_tables
from pathing.audit.middles import region_middles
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


def pockets(hazards: Hazards) -> list[Pocket]:
    """The areas, largest first, that the player (or the largest area) does not reach and that are not the outdoors.

    Doors count as open, since a key that cannot be had is a finding of its own. So is a place that one falls into.
    """
    subject, ever_open = hazards.locks.scan_without(hazards.locks.every_door), hazards.locks.opened.grid
    if moving := patrolling(subject.level):
        subject = subject.without(moving)
    grid, graph = subject.grid, subject.grid._inner.graph()
    sizes, middles = region_middles(subject.grid)
    if len(sizes) < 2:
        return []
    points = subject.cells.centers(middles)
    main, goal = subject.region_at(subject.level.player), subject.region_at(subject.level.target)
    has_player = main != NO_REGION
    if not has_player:
        main = _largest_indoors(subject, sizes, points)
    reached = graph.reaches(middles[main], middles) | hazards.player_enters(points)
    if not has_player:
        reached |= graph.reached_from(middles[main], middles)
    if moving:  # A lift is no use once it has been taken away.
        there = ever_open._inner.cells.at(points)
        reached |= ever_open._inner.graph().reaches(there[main], there) & ever_open._inner.cells.walkable[there]
    least = _LEAST_AREA * max(1.0, (grid.settings.body_radius / grid.settings.node_radius) ** 2)
    rise, least_rise, unevenness = _relief(subject, sizes, main)
    step = subject.rules.max_step
    # The tops of things, and uneven shelves among hills.
    is_top = ((rise > step) | (unevenness > step / 4)) & (sizes < _LARGEST_TOP * sizes[main])
    is_table = are_tables(subject, sizes, rise) & (sizes < sizes[main])
    is_top |= is_table
    excused = _outdoors(graph, len(sizes), main) | is_top
    counts = ~reached
    in_doubt = is_table
    if subject.cells.stack is not None:
        # Every roof, wall top and buried floor is a region here. Of those, only a room or a storey was meant.
        shown = np.bincount(graph.regions[: graph.cells.face_count] + 1, minlength=len(sizes) + 1)[1:]
        is_floor = (2 * shown >= sizes) & (subject.rules.follows_floor | (rise <= step))
        # With no player, a walled top may be the level itself, and the largest area only the sea round it.
        in_doubt = ~is_floor | (is_top & has_player)
        counts &= is_floor
    is_meant = are_rooms(subject, sizes, in_doubt & ~reached & (sizes >= least), is_table)
    is_meant |= are_platforms(subject, sizes, rise, least_rise) & ~reached & has_player
    excused &= ~is_meant
    counts |= is_meant
    regions = np.flatnonzero(counts)
    regions = regions[np.argsort(-sizes[regions], kind="stable")].tolist()
    round_main, *shells = shells_round(subject, points[[main, *regions]])
    found = []
    for region, own in zip(regions, shells, strict=True):
        shell = min(own - round_main, default=None)
        if shell and subject.rules.is_bake:
            continue  # Every bake has such islands inside its larger objects, and nobody is put on them.
        if shell or not (region == goal or excused[region] or sizes[region] < least):
            found.append(Pocket(int(sizes[region]), tuple(points[region].tolist()), shell))
    return found


def _largest_indoors(subject: Subject, sizes: Ints, points: Floats) -> int:
    """Without a player the level is the largest area, unless that is only the margin round its walls, or a roof."""
    indoors = _cells_among_obstacles(subject, len(sizes))
    some = np.flatnonzero(indoors)
    indoors[some[np.array([bool(own) for own in shells_round(subject, points[some])], dtype=bool)]] = 0
    return int(np.lexsort((sizes, indoors))[-1])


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
    """How many cells of each region lie within the bounds of all the obstacles, and on the level's own floor."""
    cells, corners = subject.cells, subject.index.bounds(subject.mask).reshape(-1, 3)
    if not len(corners):
        return np.zeros(count, np.int64)
    low, high = cells.layout.columns_at(np.array([corners.min(axis=0), corners.max(axis=0)]))
    among = cells.in_window(low, high - 1)
    if subject.rules.follows_floor:
        among = among[among < cells.face_count]
    elif cells.stack is not None:  # The face is the highest surface of all, so take the lowest.
        among = among[np.argsort(cells.heights[among], kind="stable")]
        among = among[np.unique(cells.faces_of(among), return_index=True)[1]]
    labels = subject.grid._inner.graph().regions[among]
    return np.bincount(labels[labels != NO_REGION], minlength=count)


def _relief(subject: Subject, sizes: Ints, main: int) -> tuple[Floats, Floats, Floats]:
    """For each region, in metres: how far it lies above the main one, on average and at least; and how far from its
    own mean height, on average.
    """
    from scipy.ndimage import distance_transform_edt

    if subject.cells.height is None:
        return np.zeros(len(sizes)), np.zeros(len(sizes)), np.zeros(len(sizes))
    cells = np.flatnonzero(subject.cells.walkable)
    labels, heights = subject.grid._inner.graph().regions[cells], subject.cells.height[cells]
    x, z = subject.cells.columns(cells).T
    # A region is measured against the nearest column of the main one, and against its highest cell there.
    main_heights = np.full(subject.grid.shape, -np.inf)
    np.maximum.at(main_heights, (x[labels == main], z[labels == main]), heights[labels == main])
    nearest = distance_transform_edt(np.isinf(main_heights), return_distances=False, return_indices=True)
    rises = heights - main_heights[tuple(nearest)][x, z]
    least_rise = np.full(len(sizes), np.inf)
    np.minimum.at(least_rise, labels, rises)
    unevenness = np.bincount(labels, np.abs(heights - (np.bincount(labels, heights) / sizes)[labels])) / sizes
    return np.bincount(labels, rises) / sizes, least_rise, unevenness


def shells_round(subject: Subject, feet: Floats) -> list[set[str]]:
    """For each of (n, 3) places, the closed meshes round it whose colliders are only a surface."""
    cores = feet + np.array([0.0, subject.rules.bodies[0].lift + HAIR, 0.0])
    filled = {}
    candidates = subject.index.candidates(subject.mask, cores, cores) if len(cores) else ()
    for solid in (subset.solids[slot] for subset, _, slots in candidates for slot in np.unique(slots).tolist()):
        item = subject.owner(solid)
        surface = item._inner.geometry if item.collider == "surface" else None
        if not (surface or subject.rules.is_bake):  # A bake sees only the faces of any shape.
            continue
        if surface is None:
            filled[solid] = item.path
        elif surface.filling != HOLLOW:
            filled[dataclasses.replace(solid, filling=surface.filling)] = item.path
    shells: list[set[str]] = [set() for _ in feet]
    for row, solid, _ in probes.contacts(Index(list(filled)), None, cores, 0.0):
        shells[row].add(filled[solid])
    return shells
