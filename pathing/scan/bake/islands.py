"""Removing the islands that are too small to keep."""

import numpy as np

from pathing.cells.layout import Layout
from pathing.cells.neighbours import NO_CELL
from pathing.cells.stack import Numbers
from pathing.scan.surfaces import Surfaces
from scene.navigation import Bake
from scene.shapes.transforms import rotation_matrix
from scene.support.arrays import Bytes
from scene.support.interrupts import checkpoint
from scene.support.kernels import kernel, signed, unsigned

_SURFACE, _COLUMN, _SEED = range(3)  # The columns of a member of an island. _SEED is the row of the island's first.
_UNSEEN, _FLOODED, _LARGE = range(3)


def remove_small_islands(surfaces: Surfaces, layout: Layout, bake: Bake) -> None:
    """Unity looks at one of its own tiles at a time, so it keeps any island that crosses a tile's edge."""
    members, states = np.empty((len(surfaces.height), 3), np.int32), np.zeros(len(surfaces.height), np.uint8)
    count = _find_small(surfaces, bake.min_region_area / layout.width**2 - 1e-6, states, members)
    if not count:
        return
    rows, columns, seeds = members[:count].T
    spots = layout.to_world(np.column_stack(np.divmod(columns, layout.shape[1]))) - bake.origin[::2]
    tiles = np.floor(spots @ rotation_matrix(bake.rotation)[::2, ::2] / (bake.tile_size * layout.width))
    crosses = np.zeros(count, bool)
    crosses[seeds[(tiles != tiles[seeds]).any(axis=1)]] = True
    surfaces.walkable[rows[~crosses[seeds]]] = False


@kernel
def _find_small(surfaces: Surfaces, least: float, states: Bytes, members: Numbers) -> int:
    """List the members of the islands with fewer than `least`, and return their count.

    Every island has a surface with no step along +X or +Z, and few others have none. So floods start only from those.
    """
    first, nz = surfaces.first, surfaces.shape[1]
    count = work = 0
    for column in range(len(first) - 1):
        work = checkpoint(work + 1)
        for surface in range(unsigned(first[column]), unsigned(first[column + 1])):
            if not surfaces.walkable[surface] or _ahead(surfaces, surface, column + 1, 2) != NO_CELL:
                continue
            if _ahead(surfaces, surface, column + nz, 0) == NO_CELL and states[surface] == _UNSEEN:
                members[count, _SURFACE], members[count, _COLUMN], members[count, _SEED] = surface, column, count
                count = _flood(surfaces, least, states, members, count)
    return count


@kernel(inner=True)
def _flood(surfaces: Surfaces, least: float, states: Bytes, members: Numbers, seed: int) -> int:
    """Add the rest of a seed's island after it, or take it off again once that proves large. Returns the new count."""
    states[members[seed, _SURFACE]] = _FLOODED
    done, count, is_large, work = seed, seed + 1, False, 0
    while done < count and not is_large:
        work = checkpoint(work + 1)
        surface, column = signed(members[done, _SURFACE]), signed(members[done, _COLUMN])
        for direction, stride in ((0, surfaces.shape[1]), (2, 1)):
            ahead, behind = _ahead(surfaces, surface, column + stride, direction), column - stride
            for other, beside in (
                (ahead, column + stride),
                (_behind(surfaces, surface, column, behind, direction), behind),
            ):
                if other != NO_CELL and states[other] == _UNSEEN:
                    members[count, _SURFACE], members[count, _COLUMN], members[count, _SEED] = other, beside, seed
                    states[other] = _FLOODED
                    count += 1
                is_large |= other != NO_CELL and states[other] == _LARGE
        is_large |= count - seed >= least
        done += 1
    if not is_large:
        return count
    for row in range(seed, count):
        states[members[row, _SURFACE]] = _LARGE
    return seed


@kernel(inner=True)
def _ahead(surfaces: Surfaces, surface: int, beside: int, direction: int) -> int:
    """The walkable surface that a step leads to in the column `beside`, or NO_CELL."""
    if not surfaces.passable[surface] >> direction & 1:
        return NO_CELL
    other = unsigned(surfaces.first[unsigned(beside)] + surfaces.partner[surface, direction])
    return signed(other) if surfaces.walkable[other] else NO_CELL


@kernel(inner=True)
def _behind(surfaces: Surfaces, surface: int, column: int, beside: int, direction: int) -> int:
    """The walkable surface of the column `beside` from which a step leads to this one, or NO_CELL."""
    if beside >= 0:
        for other in range(surfaces.first[beside], surfaces.first[beside + 1]):
            if surfaces.walkable[other] and _ahead(surfaces, other, column, direction) == surface:
                return signed(other)
    return NO_CELL
