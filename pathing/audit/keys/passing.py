"""Passing a key by. Nobody misses one that lies at the start, or that the only way forward runs into."""

import numpy as np
from numpy.typing import NDArray

from pathing.audit.keys.progress import Progress
from pathing.cells.steps import NO_REGION
from pathing.grid import with_arrays
from scene.support.arrays import Bools, Ints

_BRUSH = 0.5  # Metres beyond the character's radius, within which it runs into a key.


class Passing:
    """For a character that starts on one cell. Each new question takes a pass over the grid, so answers are kept."""

    def __init__(self, progress: Progress, start: int) -> None:
        self._progress = progress
        self._locks = progress.locks
        self._start = start
        self._reached: dict[tuple[tuple[str, ...], int], Ints] = {}

    def can_miss(self, keys: tuple[str, ...], doors: int, region: int) -> bool:
        """Whether one can get to a region, through no other doors than these, and come upon none of some keys."""
        if (keys, doors) not in self._reached:
            self._reached[keys, doors] = self._regions_without(keys, doors)
        return region in self._reached[keys, doors]

    def _regions_without(self, keys: tuple[str, ...], doors: int) -> Ints:
        from scipy.sparse import csr_matrix
        from scipy.sparse.csgraph import breadth_first_order

        locks, moves = self._locks, self._progress.every_move
        if any(self._round(key, locks.arms_reach)[self._start] for key in keys):
            return np.empty(0, np.int64)
        is_clear = locks.opened.cells.walkable.copy()
        for key in keys:
            is_clear &= ~self._round(key, locks.opened.rules.radius + _BRUSH)
        parts = self._regions_of(is_clear)
        is_usable = is_clear[moves.tails] & is_clear[moves.heads] & (moves.needs & ~doors == 0)
        ends = parts[moves.tails[is_usable]], parts[moves.heads[is_usable]]
        ways = csr_matrix((np.ones(len(ends[0])), ends), shape=(parts.max() + 1,) * 2)
        reached = breadth_first_order(ways, parts[self._start], return_predecessors=False)
        return np.unique(self._progress.regions[np.isin(parts, reached)])

    def _round(self, key: str, distance: float) -> Bools:
        """The cells that are within a distance of a key as seen from above, and on its storey and side of the walls."""
        cells, point = self._locks.opened.cells, np.array(self._locks.subject.scene._inner.place_of(key))
        some = cells.under(point - distance, point + distance)
        is_near = np.zeros(len(cells), dtype=bool)
        is_near[some] = cells.walkable[some] & (np.hypot(*(cells.centers(some) - point)[:, ::2].T) < distance)
        parts = self._regions_of(is_near)
        return (parts != NO_REGION) & np.isin(parts, parts[self._locks.key_cells[key]])

    def _regions_of(self, walkable: Bools) -> NDArray[np.int32]:
        """The regions into which some cells fall by themselves, with every door shut."""
        return with_arrays(self._locks.grid_with(0), walkable=walkable, links=None)._inner.graph().regions
