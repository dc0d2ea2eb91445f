"""Published shortest lengths on the Moving AI maps. The benchmark runs every scenario with every search."""

import numpy as np
import pytest

from benchmarks.maps import read_maps
from pathing import Grid, find_paths
from tests.support import SHARED, needs_shared

pytestmark = needs_shared


@pytest.fixture(scope="module")
def maps():
    return read_maps(SHARED / "movingai")


@pytest.mark.parametrize(
    ("algorithm", "prepared", "every"), [("auto", True, 1), ("auto", False, 7), ("jps", False, 7), ("astar", False, 29)]
)
def test_lengths_are_those_listed(maps, algorithm, prepared, every):
    assert len(maps) == 9
    for item in maps:
        some, grid = (
            item._replace(queries=item.queries[::every], lengths=item.lengths[::every]),
            Grid.from_array(item.walkable),
        )
        routes = find_paths(grid.prepare() if prepared else grid, *np.hsplit(some.queries, 2), algorithm=algorithm)
        assert some.wrong(routes.length) == 0, item.name
        assert some.wrong(routes.length + 0.1) >= 0.9 * len(routes)
