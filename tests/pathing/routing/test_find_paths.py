"""find_paths against find_path, one query at a time."""

import os
import pickle
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from pathing import Grid, Scene, SceneObject, build_grid, find_path, find_paths, flow_field, load_scene
from pathing.grid import with_arrays
from scene.support import threads
from tests.support.grids import random_grid


def summary(route):
    ends = [end[:2] for end in route._inner.ends]
    return route.status, route.cells.tolist(), route.length, route.cost, route.optimal, ends, route._inner.query


@pytest.mark.parametrize("prepared", [False, True])
@pytest.mark.parametrize(
    "options", [{}, {"algorithm": "jps"}, {"snap": True}, {"partial": True}, {"moves": 4}], ids=str
)
@pytest.mark.parametrize("seed", [1, 4, 10])
def test_each_route_is_what_find_path_gives(seed, options, prepared):
    grid = random_grid(seed, most=200)
    starts, goals = np.random.default_rng(seed).integers(-2, np.add(grid.shape, 2), (2, 80, 2))
    routes = find_paths(grid.prepare() if prepared else grid, starts, goals, **options)
    expected = [find_path(grid, start, goal, **options) for start, goal in zip(starts, goals, strict=True)]
    for name in ("status", "length", "cost"):
        assert getattr(routes, name).tolist() == [getattr(route, name) for route in expected]
    assert list(map(summary, pickle.loads(pickle.dumps(routes)))) == list(map(summary, expected))
    assert routes.expanded.tolist() == [route.expanded for route in routes]
    assert summary(routes[-1]) == summary(routes[70:][-1]) == summary(expected[-1])


def test_more_cells_than_the_buffer_holds():
    grid = Grid.from_array(np.ones((3, 30_000), bool)).prepare()
    routes = find_paths(grid, (0, 0), [(1, z) for z in range(100, 30_000, 500)])
    assert [len(route.cells) for route in routes] == list(range(101, 30_001, 500))


def test_one_end_serves_all_and_ends_may_be_of_any_kind():
    level = load_scene("tutorial")
    grid = build_grid(level).prepare()
    cells = grid.sample(40, seed=0)
    by_cell, by_position = (find_paths(grid, level.player, goals).length for goals in (cells, grid.center_of(cells)))
    assert by_cell.tolist() == by_position.tolist() == pytest.approx(find_paths(grid, cells, "player").length)
    assert find_paths(grid, (0, 0), ["target", (1, 1), "Crate"] * 20).status[:3].tolist() == [
        "found",
        "found",
        "goal_blocked",
    ]
    assert len(find_paths(grid, np.empty((0, 2), int), (0, 0))) == 0
    with pytest.raises(ValueError, match="3 starts but 2 goals"):
        find_paths(grid, cells[:3], cells[:2])
    with pytest.raises(ValueError, match="two integers"):
        find_paths(grid, cells + 0.5, cells)


@pytest.mark.parametrize("algorithm", ["auto", "astar", "jps"])
def test_one_new_grid_searched_from_several_threads(algorithm):
    alone, shared = random_grid(4, most=200), random_grid(4, most=200)
    queries = alone.sample(200, seed=1).reshape(-1, 2, 2)
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda ends: summary(find_path(shared, *ends, algorithm=algorithm)), queries))
    assert together == [summary(find_path(alone, *ends, algorithm=algorithm)) for ends in queries]


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
@pytest.mark.parametrize("spread", [threads.in_chunks, lambda work, count: threads.on_all_cores(work, range(count))])
def test_ctrl_c_drops_the_work_that_is_waiting(spread, request):
    # A run that was started in the background ignores SIGINT.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))
    begun = []

    def work(job):
        begun.append(job)
        time.sleep(0.02)
        if len(begun) >= 5 and interrupt.acquire(blocking=False):
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    interrupt = threading.Lock()
    with pytest.raises(KeyboardInterrupt):
        spread(work, 500)
    threads.on_all_cores(time.sleep, [0.05] * threads.core_count())  # Waits its turn behind anything left.
    assert len(begun) < 250


def test_work_on_all_cores_may_spread_work_of_its_own():
    assert threads.on_all_cores(lambda n: sum(threads.on_all_cores(abs, range(-n, 0))), range(6)) == [
        0,
        1,
        3,
        6,
        10,
        15,
    ]


def test_ends_beside_colliders_are_read_as_find_path_reads_them():
    """A pane parts some points from their own cells, and a tiny pen walls one in."""

    def pane(x, z, size):
        return SceneObject("Pane", layer="UnWalk", shape="box", position=[x, 0, z], size=size)

    pen = [pane(x, 3, [0.01, 2, 0.2]) for x in (2.9, 3.1)] + [pane(3, z, [0.2, 2, 0.01]) for z in (2.9, 3.1)]
    level = Scene([pane(0.2, -2, [0.02, 2, 4]), *pen, pane(4.5, 3.5, [0.2, 2, 0.2])])
    grid = build_grid(level, size=[10, 10], agent_radius=0.01)
    starts = np.vstack([[3, 0, 3], np.random.default_rng(0).uniform([-1, 0, -4], [1, 0, 1], (60, 3))])
    for tried in (grid, with_arrays(grid, barred=None)):
        routes = find_paths(tried, starts, (0, 9), algorithm="astar" if tried is grid else "jps")
        singly = [find_path(tried, start, (0, 9)) for start in starts]
        assert routes.cost == pytest.approx([route.cost for route in singly])
    assert (
        find_path(grid, starts[0], (0, 9)).status == flow_field(grid, (0, 9)).route(starts[0]).status == "start_blocked"
    )
    assert find_path(grid, (0, 9), starts[0]).status == "goal_blocked"
