import numpy as np
import pytest

from pathing import Grid
from pathing.scan import wall_cost


@pytest.mark.parametrize("reach", [1, 2.5, 6, np.inf])
def test_strips_give_the_whole_grids_clearance_within_reach(reach, monkeypatch):
    monkeypatch.setattr(wall_cost, "_CELLS_IN_A_STRIP", 60)
    grid = Grid.from_array(np.random.default_rng(0).random((70, 12)) > 0.01)
    found = wall_cost.clearance_by_cell(grid._inner.cells, reach)
    assert np.array_equal(np.minimum(found, reach), np.minimum(grid.clearance, reach).ravel())
