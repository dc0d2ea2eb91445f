"""Removing the islands that are too small to keep."""

import numpy as np

from pathing.cells.layout import Layout
from pathing.cells.stack import Numbers
from pathing.scan.surfaces import Surfaces
from scene.navigation import Bake
from scene.shapes.transforms import rotation_matrix
from scene.support.interrupts import checkpoint
from scene.support.kernels import kernel


def remove_small_islands(surfaces: Surfaces, layout: Layout, bake: Bake) -> None:
    """Unity looks at one of its own tiles at a time, so it keeps any island that crosses a tile's edge."""
    islands, sizes = np.empty(len(surfaces.height), np.int32), np.zeros(len(surfaces.height), np.int32)
    _label(surfaces, islands, sizes)
    is_small = sizes < bake.min_region_area / layout.width**2 - 1e-6
    rows = np.flatnonzero(is_small[islands] & surfaces.walkable)
    spots = np.column_stack(np.divmod(np.searchsorted(surfaces.first, rows, "right") - 1, layout.shape[1]))
    local = np.insert(layout.to_world(spots) - bake.origin[::2], 1, 0, axis=1) @ rotation_matrix(bake.rotation)
    tiles = np.floor(local[:, ::2] / (bake.tile_size * layout.width))
    _, firsts, which = np.unique(islands[rows], return_index=True, return_inverse=True)
    crosses = np.bincount(which, (tiles != tiles[firsts[which]]).any(axis=1)) > 0
    surfaces.walkable[rows[~crosses[which]]] = False


@kernel(inner=True)
def _root(islands: Numbers, surface: int) -> int:
    while islands[surface] != surface:
        islands[surface] = islands[islands[surface]]
        surface = islands[surface]
    return surface


@kernel
def _label(surfaces: Surfaces, islands: Numbers, sizes: Numbers) -> None:
    """Union-find. Each surface gets the first of its island, and that one gets the island's size."""
    first, walkable = surfaces.first, surfaces.walkable
    for surface in range(len(islands)):
        islands[surface] = surface
    work = 0
    for column in range(len(first) - 1):
        work = checkpoint(work + 1)
        for surface in range(first[column], first[column + 1]):
            for direction, onward in ((0, surfaces.shape[1]), (2, 1)):
                if walkable[surface] and surfaces.passable[surface] >> direction & 1:
                    other = first[column + onward] + surfaces.partner[surface, direction]
                    if walkable[other]:
                        ours, theirs = _root(islands, surface), _root(islands, other)
                        islands[max(ours, theirs)] = min(ours, theirs)
    for surface in range(len(islands)):
        islands[surface] = islands[islands[surface]]
        sizes[islands[surface]] += 1
