"""Choosing the face of a level that has no layers, where the same meshes are ground, walls, tables and roof.

Walkable surfaces that steps connect form an *area*. What tells a floor from a roof, a table or the sea is that things
stand on it: it ends at walls, and they end in drops. The *main* area is the largest at the floor's height, with its
stairs and hills. The face shows that, and those areas which are cut off from it and yet are floor too:

- a *room* is an area of some size with walls round most of it;
- a *nook* lies level with the main area, or at the floor's height against a wall;
- a *yard* has walls on it, and is no smaller than the main area, as round a raised house;
- a *terrace* is less than a storey from the main area, and has walls on it or is half as large.

On a stacked grid every other surface is still there, as a hidden cell, so a wrong guess costs no route.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pathing.cells.neighbours import NO_CELL
from pathing.cells.stack import SUNK, Numbers
from pathing.scan.numbering import Face
from pathing.scan.patch import Patch
from pathing.scan.rules import HAIR, Rules
from pathing.scan.surfaces import Surfaces
from scene import Scene
from scene.support.arrays import Bools, Floats
from scene.support.kernels import kernel

_LEAST_STOREY = 0.25  # As a share of the greatest.
_LEAST_WALLS = 8  # Sides of cells: as many as surround one small crate.
_LEAST_ROOM, _LEAST_WALLED = 9.0, 0.6  # Square metres, and the share of its outline. A table in a corner has half.
_MOST_COVERED = 0.3  # A level surface with more of the floor than this under or over it is another storey.
_LEAST_ROOF = 2.0  # Metres from the floor.
_LEVEL = 0.02  # Metres from cell to cell.


class Areas:
    """The walkable surfaces by area. Arrays named in the plural have an entry for each area."""

    def __init__(self, patch: Patch, rules: Rules, surfaces: Surfaces) -> None:
        self.patch, self.rules, self.surfaces = patch, rules, surfaces
        self.step, self.cell_area = rules.max_step + HAIR, patch.width**2
        self.free, self.height = surfaces.walkable, surfaces.height
        # For each surface, where a step along +X and along +Z leads, and how many of its sides are walls or open.
        self.onward = np.empty((2, len(self.free)), np.int32)
        self.wall_count, joined = np.zeros((2, len(self.free)), np.uint8)
        for onward, direction in zip(self.onward, (0, 2), strict=True):
            heads, passes = surfaces.heads(direction), surfaces.passable & (1 << direction) != 0
            passes &= self.free & self.free[heads]
            onward[:] = np.where(passes, heads, NO_CELL)
            joined += passes
            level = (heads != NO_CELL) & (np.abs(self.height[heads] - self.height) <= self.step)
            self.wall_count += level & self.free & ~self.free[heads]
            self.wall_count[heads[level & ~self.free & self.free[heads]]] += 1
        self.area = self._groups(self.onward)
        self.sizes, self.walls = self._totals(self.free), self._totals(self.wall_count)
        self.roomy = self.sizes * self.cell_area >= _LEAST_ROOM
        self.rooms = self.roomy & (self.walls >= _LEAST_WALLED * (4 * self.sizes - 2 * self._totals(joined)))

    def floor_height(self, level: Scene) -> float | None:
        """The height that `floor = "auto"` stands for, or None if the level has only walls and things."""
        if not self.free.any():
            return None
        if np.isfinite(self.rules.ground_below):
            return self._highest_storey()
        under_player = self._under(level.player) if level.player else None
        return (
            self._lowest_floor(level._inner.index.bounds(self.rules.ground)) if under_player is None else under_player
        )

    def face(self, floor: float) -> Face:
        near = self._near(floor)
        if not near.any():
            return Face(np.full(len(self.surfaces.first) - 1, NO_CELL, np.int32), floor)
        main = self._main(near)
        face = self._one_storey(self.area == main, floor, main)
        apart = np.abs(self.height - self._spread(face)[self.surfaces.columns()])
        walled = self.walls >= _LEAST_WALLS
        nooks = self._mostly(apart <= self.step) | (self._mostly(near) & (self.walls > 0))
        yards = walled & (self.sizes >= self.sizes[main])
        terraces = self.roomy & self._mostly(apart < _LEAST_ROOF) & (walled | (self.sizes >= self.sizes[main] / 2))
        del apart
        kept = (self.rooms | nooks | yards | terraces) & (self.sizes > 0)
        kept[main] = True
        if kept.sum() > 1:
            face = self._one_storey(kept[self.area], floor, main)
        return self._with_blocked(face)

    def _under(self, player: tuple[float, float, float]) -> float | None:
        x, y, z = player
        column = np.abs(self.patch.xs - x).argmin() * self.patch.shape[1] + np.abs(self.patch.zs - z).argmin()
        own = slice(*self.surfaces.first[column : column + 2])
        below = self.height[own][self.free[own] & (self.height[own] <= y + SUNK)]
        return float(below[0]) if len(below) else None

    def _highest_storey(self) -> float:
        """Tables are left out by their size, and a staircase has too little at any one height."""
        counted = (self.roomy | (self.sizes == self.sizes.max()))[self.area] & self.free
        return self._storey(counted, -1, enough=2 * _LEAST_ROOM / self.cell_area)

    def _lowest_floor(self, bounds: Floats) -> float | None:
        """The lowest storey with many walls or, failing walls, with many cells. None if both are tops of things."""
        largest = self._storey(self.free, 0)
        walled = self._storey(self.wall_count, 0) if self.walls.max() >= _LEAST_WALLS else largest
        return walled if self._is_floor(walled, bounds) or self._is_floor(largest, bounds) else None

    def _storey(self, counts: NDArray[Any], which: int, enough: float = np.inf) -> float:
        """The height of the lowest (0) or the highest (-1) band, a step either way, that counts for enough."""
        heights = np.sort(np.repeat(self.height, counts))
        bands = np.searchsorted(heights, heights + self.step)
        bands -= np.searchsorted(heights, heights - self.step)
        middle = heights[np.flatnonzero(bands >= min(_LEAST_STOREY * bands.max(), enough))[which]]
        return float(heights[np.searchsorted(heights, [middle - self.step, middle + self.step]).sum() // 2])

    def _is_floor(self, height: float, bounds: Floats) -> bool:
        near = self._near(height)
        main, low, high = self._main(near), bounds[:, :3].min(axis=0), bounds[:, 3:].max(axis=0)
        footprint = min((high[0] - low[0]) * (high[2] - low[2]) / self.cell_area, np.prod(self.patch.shape))
        cover = self.sizes[np.unique(self.area[near])].sum() / max(footprint, 1)
        raised = self.height[self.area == main].min() - low[1]
        lies_at_the_base = raised <= self.step and (self.roomy[main] or cover >= 0.1)
        has_things_on_it = cover >= 0.25 and high[1] - height > self.step
        is_a_bare_slab = cover >= 0.6 and raised <= 1
        return bool(self.rooms[main] or lies_at_the_base or has_things_on_it or is_a_bare_slab)

    def _near(self, height: float) -> Bools:
        return self.free & (np.abs(self.height - height) <= self.step)

    def _main(self, near: Bools) -> int:
        return int(self.area[near][self.sizes[self.area[near]].argmax()])

    def _totals(self, counts: NDArray[Any]) -> NDArray[Any]:
        return _totals(self.area, counts)

    def _mostly(self, holds: Bools) -> Bools:
        return self._totals(holds & self.free) >= self.sizes / 2

    def _groups(self, onward: Numbers) -> Numbers:
        """A number that surfaces share when these steps join them. A blocked surface has one to itself."""
        groups = np.arange(onward.shape[1], dtype=np.int32)
        _unite(onward, groups)
        return groups

    def _one_storey(self, wanted: Bools, floor: float, main: int) -> Bools:
        """At most one wanted surface in each column, and no scraps of another storey where this one is blocked."""
        chosen = self._one_per_column(wanted, floor, main)
        if chosen.sum() == wanted.sum():
            return chosen
        level = [np.abs(self.height[onward] - self.height) <= _LEVEL for onward in self.onward]
        flat = self._groups(np.where(level, self.onward, NO_CELL))
        covered = _totals(flat, wanted & ~chosen) > _MOST_COVERED * _totals(flat, self.free)
        chosen = self._one_per_column(wanted & ~covered[flat], floor, main)
        piece = self._groups(np.where(chosen & chosen[self.onward], self.onward, NO_CELL))
        size, largest = _totals(piece, chosen)[piece], np.zeros(len(self.sizes), np.int32)
        np.maximum.at(largest, self.area, size)
        return chosen & ((size == largest[self.area]) | (_totals(piece, self._near(floor)) > 0)[piece])

    def _one_per_column(self, wanted: Bools, floor: float, main: int) -> Bools:
        """The main area's before any other's, and then the nearest to the floor's height."""
        demerit = np.abs(self.height - floor)
        demerit[self.area != main] += demerit.max() + 1
        demerit[~wanted] = np.inf
        return _least_in_column(self.surfaces.first, demerit)

    def _spread(self, chosen: Bools) -> Floats:
        """For each column, the height of the nearest chosen surface."""
        from scipy.ndimage import distance_transform_edt

        height = np.full(self.patch.shape, np.nan)
        height.flat[self.surfaces.columns()[chosen]] = self.height[chosen]
        x, z = distance_transform_edt(np.isnan(height), return_distances=False, return_indices=True)
        return height[x, z].reshape(-1)

    def _with_blocked(self, chosen: Bools) -> Face:
        """A column with no floor shows its blocked surface at the height of the floor beside it, if it has one."""
        beside, columns = self._spread(chosen), self.surfaces.columns()
        demerit = np.abs(self.height - beside[columns])
        demerit[self.free | (demerit > self.step)] = np.inf
        demerit[chosen] = -1
        shown = _least_in_column(self.surfaces.first, demerit)
        face = np.full(len(beside), NO_CELL, np.int32)
        face[columns[shown]] = np.flatnonzero(shown)
        return Face(face, beside)


def _totals(groups: Numbers, counts: NDArray[Any]) -> Numbers:
    """As `np.bincount`, with a quarter of its temporary memory."""
    totals = np.zeros(groups.max(initial=0) + 1, np.int32)
    np.add.at(totals, groups, counts.astype(np.int32))
    return totals


@kernel
def _unite(onward: Numbers, groups: Numbers) -> None:
    """Union-find, in which every surface points to an earlier one. The groups end up numbered from 0."""
    for steps in onward:
        for tail, head in enumerate(steps):
            if head == NO_CELL:
                continue
            a, b = groups[tail], groups[head]
            while groups[a] != a:
                groups[a] = a = groups[groups[a]]
            while groups[b] != b:
                groups[b] = b = groups[groups[b]]
            groups[max(a, b)] = min(a, b)
    count = 0
    for surface in range(len(groups)):
        is_root = groups[surface] == surface
        groups[surface] = count if is_root else groups[groups[surface]]
        count += is_root


@kernel(allocates=True)
def _least_in_column(first: Numbers, demerit: Floats) -> Bools:
    """Each column's surface with the least demerit, unless that is infinite."""
    chosen = np.zeros(len(demerit), np.bool_)
    for column in range(len(first) - 1):
        best, least = 0, np.inf
        for surface in range(first[column], first[column + 1]):
            if demerit[surface] < least:
                best, least = surface, demerit[surface]
        if least < np.inf:
            chosen[best] = True
    return chosen
