"""The algorithms' benchmark counts what it says that it counts."""

import numpy as np
import pytest

from benchmarks.algorithms import COMPARED, measure_algorithms, measure_repairs
from pathing import Grid, find_path


@pytest.mark.slow
def test_figures_on_a_small_map():
    free = np.ones((60, 40), bool)
    free[30, 5:] = False
    maps = {"wall": (free, np.array([[2, 30, 57, 35], [2, 2, 2, 2], [30, 20, 0, 0]]))}
    rows = {row.algorithm: row for row in measure_algorithms(maps, passes=1)}
    astar, bstar = (find_path(Grid.from_array(free), (2, 30), (57, 35), algorithm=name) for name in ("astar", "bstar"))
    assert (tuple(rows), rows["astar"].queries, rows["astar"].expanded) == (COMPARED, 1, astar.expanded)
    assert (rows["navmesh"].excess, rows["dstar"].excess) == (0, 0)
    assert rows["bstar"].excess == pytest.approx(bstar.length / astar.length - 1)
    (repairs,) = measure_repairs(maps, edits=3)
    assert repairs.edits == 3
    assert 0 < repairs.repair_expanded < repairs.astar_expanded
