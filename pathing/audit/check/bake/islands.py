"""Floors that one NavMesh joins and another leaves apart, as when a stair or a narrow bridge has gone."""

from collections.abc import Iterator

import numpy as np

from pathing.audit.check.bake.coverage import Coverage
from scene.support.arrays import Ints

_LEAST_FLOOR = 8.0  # Square metres of level floor on each side.
_SAME_FLOOR = 0.5  # Metres.
_MOST_SAMPLES = 200_000


def split_floors(joined: Coverage, apart: Coverage, width: float) -> Iterator[tuple[Ints, Ints]]:
    """Pairs of floors that are one island of the first and two of the second, as its rows, the smaller floor last."""
    rows = np.flatnonzero(apart.is_level)
    stride = 1 + len(rows) // _MOST_SAMPLES
    rows = rows[::stride]
    twins, gaps = joined.nearest(apart.keys[rows], apart.heights[rows])
    rows, twins = rows[gaps <= _SAME_FLOOR], twins[gaps <= _SAME_FLOOR]
    rows, twins = rows[joined.is_level[twins]], twins[joined.is_level[twins]]
    pairs, which, counts = np.unique(
        joined.islands[twins] << 32 | apart.islands[rows], return_inverse=True, return_counts=True
    )
    largest: dict[int, int] = {}
    for pair in np.argsort(-counts, kind="stable").tolist():
        if counts[pair] * stride * width**2 < _LEAST_FLOOR:
            return
        if (main := largest.setdefault(int(pairs[pair] >> 32), pair)) != pair:
            yield rows[which == main], rows[which == pair]
