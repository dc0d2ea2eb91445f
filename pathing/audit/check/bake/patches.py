"""Patches where one NavMesh lies and another does not, beyond what Unity's simplifying of outlines explains."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pathing.audit.check.bake.coverage import Coverage, key_of
from pathing.cells.neighbours import DX, DZ
from scene.support.arrays import Bools, Ints

_MARGIN = 0.35  # Metres. Outlines that are nearer agree. A prediction's own leeway gives one voxel of that.
_LEVEL_GAP = 0.9  # Metres between level floors that agree. On slopes and stairs, a bake strays much farther.
_MOST_TRIED = 64  # Samples of a patch.
_LEAST_AREA = 0.2  # Square metres.


class Patch(NamedTuple):
    rows: Ints  # Of the coverage that has it.
    area: float  # Square metres.
    is_smooth: bool  # Whether the floor in it and round it is.


class Comparison:
    """Two coverages on voxels `width` metres wide, for an agent `height` metres high."""

    def __init__(self, width: float, height: float) -> None:
        self._width, self._loose_gap = width, max(1.5 * height, _LEVEL_GAP)
        self._margin = max(math.ceil(_MARGIN / width - 1.5), 1)

    def patches(self, ours: Coverage, theirs: Coverage, *, by_area: bool = False, margin: float = 0.0) -> list[Patch]:
        """Where ours lies and theirs does not, the largest first. `by_area` also asks for the same area.

        `margin` is in metres, and is added to the usual.
        """
        reach = self._margin + math.ceil(margin / self._width)
        rows = np.arange(len(ours.keys))
        if by_area:
            rows = rows[self._holds(theirs, ours, rows, 0, by_area=False)]
        for offset in (0, *(offset for radius in range(reach, 0, -2) for offset in _ring(radius))):
            rows = rows[~self._holds(theirs, ours, rows, offset, by_area=by_area)]
        found = (self._measured(ours, theirs, own) for own in self._connected(ours, rows))
        return sorted(filter(None, found), key=lambda patch: -patch.area)

    def _holds(self, other: Coverage, own: Coverage, rows: Ints, offset: Ints | int, *, by_area: bool = False) -> Bools:
        """Whether a coverage has a sample on the same storey as each of some others, at an offset from it."""
        found, gaps = other.nearest(own.keys[rows] + offset, own.heights[rows])
        holds = gaps <= self._loose_gap
        twins, kept = found[holds], rows[holds]
        is_near = (gaps[holds] <= _LEVEL_GAP) | ~(other.is_level[twins] & own.is_level[kept])
        holds[holds] = is_near & (other.areas[twins] == own.areas[kept]) if by_area else is_near
        return holds

    def _connected(self, own: Coverage, rows: Ints) -> Iterator[Ints]:
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        if not len(rows):
            return
        some = own.part(rows)
        pairs = []
        for offset in (0, *key_of(DX[:4], DZ[:4])):
            found, gaps = some.nearest(some.keys + offset, some.heights)
            pairs.append(np.array([np.arange(len(rows)), found])[:, gaps <= _LEVEL_GAP])
        tails, heads = np.hstack(pairs)
        labels = connected_components(coo_array((np.ones(len(tails), bool), (tails, heads)), (len(rows),) * 2))[1]
        yield from np.split(rows[np.argsort(labels, kind="stable")], np.cumsum(np.bincount(labels))[:-1])

    def _measured(self, ours: Coverage, theirs: Coverage, rows: Ints) -> Patch | None:
        """None for a speck."""
        area = len(np.unique(ours.keys[rows])) * self._width**2
        if area < _LEAST_AREA:
            return None
        tried = rows[:: math.ceil(len(rows) / _MOST_TRIED)]
        shares = []
        for coverage in (ours, theirs):
            around = (ours.keys[tried, None] + np.append(_ring(2 * self._margin + 2), 0)).ravel()
            found, gaps = coverage.nearest(around, ours.heights[tried].repeat(9))
            is_smooth = coverage.is_smooth[found[gaps <= self._loose_gap]]
            shares.append(is_smooth.mean() if len(is_smooth) else 0.0)
        return Patch(rows, area, bool(max(shares) >= 0.9))


def _ring(radius: int) -> Ints:
    """Eight offsets, about so many voxels long."""
    lengths = np.array([radius, max(round(radius / math.sqrt(2)), 1)] * 4)
    return key_of(DX * lengths, DZ * lengths)
