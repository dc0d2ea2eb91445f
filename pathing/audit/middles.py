"""The size and the middle of each region of a grid."""

from collections.abc import Iterator

import numpy as np

from pathing.cells.neighbours import NO_CELL
from pathing.grid import Grid
from scene.support.arrays import Floats, Ints

_BATCH = 1 << 20  # Cells. All at once would take gigabytes on the largest grids, and hold up Ctrl-C.


def region_middles(grid: Grid) -> tuple[Ints, Ints]:
    """For each region, its number of cells, and the first of those nearest to its middle as seen from above."""
    regions = grid._inner.graph().regions
    count = regions.max() + 1
    sizes, sums = np.zeros(count, np.int64), np.zeros((2, count))
    for cells, places in _walkable_batches(grid):
        np.add.at(sizes, regions[cells], 1)
        for axis in range(2):
            np.add.at(sums[axis], regions[cells], places[axis])
    means = sums / sizes
    least, middles = np.full(count, np.inf), np.full(count, NO_CELL)
    for cells, places in _walkable_batches(grid):
        labels = regions[cells]
        off_middle = (places[0] - means[0][labels]) ** 2 + (places[1] - means[1][labels]) ** 2
        is_nearer = off_middle < least[labels]
        np.minimum.at(least, labels, off_middle)
        ties = cells[is_nearer & (off_middle == least[labels])]
        improved, firsts = np.unique(regions[ties], return_index=True)
        middles[improved] = ties[firsts]
    return sizes, middles


def _walkable_batches(grid: Grid) -> Iterator[tuple[Ints, Floats]]:
    """Walkable cells, and their (2, n) columns."""
    cells = grid._inner.cells
    for first in range(0, len(cells), _BATCH):
        batch = first + np.flatnonzero(cells.walkable[first : first + _BATCH])
        yield batch, np.ascontiguousarray(cells.columns(batch).T, np.float64)
