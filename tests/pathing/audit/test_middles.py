import numpy as np
import pytest

from pathing.audit import middles
from tests.support.grids import random_grid
from tests.support.towers import random_tower


@pytest.mark.parametrize("seed", range(6))
def test_middles_are_the_same_in_small_batches_as_region_by_region(seed, monkeypatch):
    monkeypatch.setattr(middles, "_BATCH", 17)
    grid = random_tower(seed) if seed % 2 else random_grid(seed)
    sizes, found = middles.region_middles(grid)
    regions = grid._inner.graph().regions
    assert len(sizes) == regions.max() + 1
    for region, (size, middle) in enumerate(zip(sizes, found, strict=True)):
        cells = np.flatnonzero(regions == region)
        columns = grid._inner.cells.columns(cells)
        assert (size, middle) == (len(cells), cells[((columns - columns.mean(axis=0)) ** 2).sum(axis=1).argmin()])
