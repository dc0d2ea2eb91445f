"""Walkable areas that cannot be reached: those that are sealed off, and the insides of closed meshes."""

import dataclasses
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pathing.audit.subject import patrolling, without
from pathing.grid import Grid
from pathing.routing.transitional import inside
from pathing.scan.rules import HAIR, Rules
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


def pockets(grid: Grid) -> list[Pocket]:
    """The areas, largest first, that are apart from the player's (or the largest) and are not just the outdoors."""
    from scipy.ndimage import find_objects

    assert grid.scene is not None
    if moving := patrolling(grid.scene):
        grid = without(grid, moving)
    level, regions = grid.scene, grid.regions
    assert level is not None
    sizes, middles = region_middles(regions)
    if len(sizes) < 2:
        return []
    boxes = np.array([(x.start, z.start, x.stop, z.stop) for x, z in find_objects(regions + 1)])
    on_edge = ((boxes[:, :2] == 0) | (boxes[:, 2:] == grid.shape)).any(axis=1)
    points = grid.center_of(middles)
    shells = _shells(grid, points)
    main, goal = (_region_at(grid, place) for place in (level.player, level.target))
    if main < 0:
        # Without a player the level is the largest area, unless that is only the margin round its walls.
        indoors = np.where([bool(own) for own in shells], 0, _cells_among_obstacles(grid, len(sizes)))
        main = int(np.lexsort((sizes, indoors))[-1])
    surrounds = (boxes[:, :2] < boxes[main, :2]).all(axis=1) & (boxes[:, 2:] > boxes[main, 2:]).all(axis=1)
    # Strips between a level's walls and the grid's edge are outdoors, as is all that a walled level shuts out.
    strips = (boxes[:, 2:] - boxes[:, :2]).min(axis=1) <= _STRIP_CELLS
    outdoors = surrounds | (on_edge & (strips | ~on_edge[main]))
    least = _LEAST_AREA * max(1.0, (grid.settings.body_radius / grid.settings.node_radius) ** 2)
    meant = outdoors | (sizes < least) | _tops(grid, sizes, main)
    found = []
    for region in np.argsort(-sizes, kind="stable").tolist():
        shell = min(shells[region] - shells[main], default=None)
        if shell or not (region in (main, goal) or meant[region]):
            found.append(Pocket(int(sizes[region]), tuple(points[region].tolist()), shell))
    return found


def region_middles(regions: NDArray[np.integer]) -> tuple[Ints, Ints]:
    """For labels from 0, with -1 for none: each region's number of cells, and (n, 2) its cell nearest its middle."""
    x, z = np.nonzero(regions >= 0)
    labels = regions[x, z]
    sizes = np.bincount(labels)
    off = sum((at - (np.bincount(labels, at) / np.maximum(sizes, 1))[labels]) ** 2 for at in (x, z))
    least = np.full(len(sizes), np.inf)
    np.minimum.at(least, labels, off)
    middles, nearest = np.zeros((len(sizes), 2), np.int64), np.flatnonzero(off == least[labels])[::-1]
    middles[labels[nearest]] = np.column_stack([x[nearest], z[nearest]])
    return sizes, middles


def _region_at(grid: Grid, place: Vector | None) -> int:
    return int(grid.regions[cell]) if place and inside(grid, cell := grid.cell_at(place)) else -1


def _cells_among_obstacles(grid: Grid, count: int) -> Ints:
    """How many cells of each region lie within the bounds of all the obstacles."""
    assert grid.scene is not None
    corners = grid.scene._inner.index.bounds(grid.settings.unwalkable).reshape(-1, 3)
    if not len(corners):
        return np.zeros(count, np.int64)
    (x, z), (far_x, far_z) = grid.cell_at([corners.min(axis=0), corners.max(axis=0)]).clip(0)
    return np.bincount(grid.regions[x:far_x, z:far_z].ravel() + 1, minlength=count + 1)[1:]


def _tops(grid: Grid, sizes: Ints, main: int) -> Bools:
    """Which regions are small beside the main one, and are the tops of things or uneven shelves among hills."""
    from scipy.ndimage import distance_transform_edt

    if grid._height is None:
        return np.zeros(len(sizes), dtype=bool)
    x, z = distance_transform_edt(grid.regions != main, return_distances=False, return_indices=True)
    rise = (grid.height - grid.height[x, z])[grid.walkable]
    labels, heights, step = grid.regions[grid.walkable], grid.height[grid.walkable], Rules.of(grid.settings).max_step
    raised = np.bincount(labels, rise) / sizes > step
    uneven = np.bincount(labels, np.abs(heights - (np.bincount(labels, heights) / sizes)[labels])) / sizes > step / 4
    return (raised | uneven) & (sizes < _LARGEST_TOP * sizes[main])


def _shells(grid: Grid, feet: Floats) -> list[set[str]]:
    """For each of (n, 3) places, the closed meshes round it whose colliders are only a surface."""
    level = grid.scene
    assert level is not None
    cores = feet + np.array([0.0, Rules.of(grid.settings).bodies[0].lift + HAIR, 0.0])
    filled = {}
    for solid in level._inner.index.solids(grid.settings.unwalkable):
        item = level._inner.owners[solid]
        surface = item._inner.geometry if item.collider == "surface" else None
        near = surface and ((cores > solid.bounds[:3]) & (cores < solid.bounds[3:])).all(axis=1).any()
        if surface and near and surface.filling != HOLLOW:
            filled[dataclasses.replace(solid, filling=surface.filling)] = item.path
    shells: list[set[str]] = [set() for _ in feet]
    for row, solid, _ in probes.contacts(Index(list(filled)), None, cores, 0.0):
        shells[row].add(filled[solid])
    return shells
