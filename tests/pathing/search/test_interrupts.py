"""Long work looks out for Ctrl-C. A thread that nobody waits for shows that with no clock: its work must not finish."""

import threading

import numpy as np
import pytest

from pathing import Grid, find_path, flow_field
from scene.support import threads

SIDE = 800


@pytest.fixture(scope="module")
def winding():
    """One corridor, which even the searches that see far must follow to its end."""
    free = np.ones((SIDE + 1, SIDE), bool)
    free[1::4, :-1] = free[3::4, 1:] = False
    return Grid.from_array(free)


@pytest.fixture
def abandon(monkeypatch):
    abandoned = threading.Event()
    monkeypatch.setattr(threads._this_thread, "abandoned", abandoned, raising=False)
    monkeypatch.setattr(threads, "core_count", lambda: 1)
    return abandoned


@pytest.mark.parametrize("algorithm", ["astar", "jps", "bstar", "dstar", "theta", "tutorial", "bfs"])
def test_a_search_stops_and_leaves_the_next_one_unharmed(winding, abandon, algorithm):
    find_path(winding, (0, 0), (0, 9), algorithm=algorithm)
    abandon.set()
    with pytest.raises(KeyboardInterrupt):
        find_path(winding, (0, 0), (SIDE, 0), algorithm=algorithm)
    abandon.clear()
    assert find_path(winding, (0, 0), (0, 20), algorithm=algorithm).length == 20


def test_a_flood_and_prepare_stop(winding, abandon):
    grid = Grid.from_array(winding.walkable, cost=np.random.default_rng(0).uniform(1, 2, winding.shape))
    assert grid.regions.max() == 0
    abandon.set()
    for work in (grid.prepare, lambda: flow_field(grid, (0, 0))):
        with pytest.raises(KeyboardInterrupt):
            work()
    assert not grid._inner.graph().prepared
