"""Faults that users of other pathfinders report, put to every algorithm that they can apply to."""

import math
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from pathing import Grid, Scene, SceneObject, build_grid, find_path, flow_field, smooth
from pathing.search.table import ALGORITHMS, COSTS, CUT_CORNERS, SWEEPS
from tests.support.grids import drawn

DIVIDED = "S..#.. ...#.G ...#.."


def algorithms(*needs):
    """All that honour these needs, but for the tutorial, which keeps its faults."""
    names = [name for name, row in ALGORITHMS.items() if row.checks_ends and row.honours.issuperset(needs)]
    return pytest.mark.parametrize("algorithm", names)


def assert_length(route, by_steps, at_any_angle=None):
    """Each algorithm is held to what it promises, given the shortest by steps and at any angle."""
    row, at_any_angle = ALGORITHMS[route.algorithm], at_any_angle or by_steps
    least = at_any_angle if row.any_angle else by_steps
    most = least if row.optimal else by_steps if row.any_angle else math.inf
    assert len(route.cells)
    assert least - 1e-4 <= route.length <= most + 1e-4


def boxes(size, *positions):
    return Scene(
        [SceneObject(f"Box{n}", layer="UnWalk", shape="box", position=at, scale=size) for n, at in enumerate(positions)]
    )


@algorithms()
def test_a_grid_away_from_the_origin(algorithm):
    grid = build_grid(boxes(0.8, (101.5, 0, -50.5)), center=[100, 0, -50], size=[8, 4])
    assert (grid.shape, np.argwhere(~grid.walkable).tolist()) == ((8, 4), [[5, 1]])
    route = find_path(grid, (96.1, 0, -51.9), (103.9, 0, -48.1), algorithm=algorithm)
    assert route.cells[[0, -1]].tolist() == [[0, 0], [7, 3]]
    assert route.points[[0, -1]].tolist() == [[96.5, 0, -51.5], [103.5, 0, -48.5]]
    assert_length(route, 8.2426, math.hypot(7, 3))
    assert find_path(grid, (95.9, 0, -51), (7, 3), algorithm=algorithm).status == "start_outside"


@algorithms()
def test_rows_and_columns_are_not_swapped(algorithm):
    grid, start, goal = drawn("...#..G S..#... .......")
    assert (grid.shape, np.argwhere(~grid.walkable).tolist()) == ((7, 3), [[3, 1], [3, 2]])
    assert_length(find_path(grid, start, goal, algorithm=algorithm), 7.2426, 6.5**0.5 + 1 + 8.5**0.5)
    assert find_path(grid, start, (2, 6), algorithm=algorithm).status == "goal_outside"


@algorithms()
def test_blocked_ends_and_partial_routes(algorithm):
    grid, start, goal = drawn(DIVIDED)
    for ends, status in {
        ((3, 1), goal): "start_blocked",
        (start, (3, 1)): "goal_blocked",
        (start, goal): "no_route",
    }.items():
        route = find_path(grid, *ends, algorithm=algorithm)
        assert (route.status, bool(route), route.length, route.cost) == (status, False, math.inf, math.inf)
        assert (route.cells.shape, route.points.shape) == ((0, 2), (0, 3))
    for end in ((3, 1), goal):
        route = find_path(grid, start, end, algorithm=algorithm, partial=True)
        assert (route.status, route.cells[-1].tolist()) == ("partial", [2, 1])
        assert_length(route, 2.4142, 5**0.5)


@algorithms()
def test_ends_beyond_the_edge(algorithm):
    grid, start, goal = drawn(DIVIDED)
    statuses = [
        find_path(grid, *ends, algorithm=algorithm).status
        for ends in [(start, (-1, 1)), (start, (6, 1)), ((-1, 1), goal)]
    ]
    assert statuses == ["goal_outside", "goal_outside", "start_outside"]
    route = find_path(grid, start, (-1, 1), algorithm=algorithm, snap=True)
    assert (route.cells[-1].tolist(), route.length) == ([0, 1], 1)


@algorithms()
def test_a_start_that_is_the_goal(algorithm):
    for grid, start in (drawn(DIVIDED)[:2], drawn("S")[:2]):
        route = find_path(grid, start, start, algorithm=algorithm)
        assert (bool(route), route.cells.tolist(), route.length, route.cost) == (True, [list(start)], 0, 0)
        assert route.points.tolist() == [list(grid.center_of(start))]
    assert find_path(drawn(DIVIDED)[0], (3, 1), (3, 1), algorithm=algorithm).status == "start_blocked"


@algorithms()
def test_a_hopeless_query_floods_once_and_a_short_one_resets_nothing(algorithm):
    free = np.ones((1024, 1024), bool)
    free[999:1002, 999:1002], free[1000, 1000] = False, True
    grid = Grid.from_array(free)
    first, again = (find_path(grid, (0, 0), (1000, 1000), algorithm=algorithm) for _ in range(2))
    assert (first.status, again.status, again.expanded) == ("no_route", "no_route", 0)
    find_path(grid, (0, 0), (1, 0), algorithm=algorithm)
    tracemalloc.start()
    try:
        short, (_, peak) = find_path(grid, (0, 0), (1, 0), algorithm=algorithm), tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert short.length == 1
    assert short.expanded <= 4
    assert peak < free.size / 20


@algorithms()
def test_a_search_leaves_no_marks_for_the_next_or_for_other_threads(algorithm):
    grid, start, goal = drawn("S.#.. ..#.. ....G")
    before = grid.walkable.copy()

    def ask_all(_):
        queries = [(start, goal), (goal, start), (start, (2, 2)), (start, goal)]
        there, back, failed, again = (find_path(grid, *ends, algorithm=algorithm) for ends in queries)
        for route in (there, back):
            assert_length(route, 5.4142, 4.5**0.5 + 6.5**0.5)
        assert not failed
        assert there.cells.tolist() == again.cells.tolist()
        return there.cells.tolist()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ask_all, range(40))) == [ask_all(0)] * 40
    assert (grid.walkable == before).all()


CORNER, DIAGONAL_WALL = "#G S.", "#..G .#.. ..#. S..#"


@algorithms()
def test_corners_are_not_clipped(algorithm):
    assert_length(find_path(*drawn(CORNER), algorithm=algorithm), 2, 2**0.5)  # The navmesh grazes the corner.
    assert find_path(*drawn(DIAGONAL_WALL), algorithm=algorithm).status == "no_route"


@algorithms(CUT_CORNERS)
def test_corners_are_cut_on_request(algorithm):
    assert_length(find_path(*drawn(CORNER), algorithm=algorithm, cut_corners=True), 1.4142)
    assert_length(find_path(*drawn(DIAGONAL_WALL), algorithm=algorithm, cut_corners=True), 4.2426)


@algorithms()
@pytest.mark.parametrize(
    ("page", "by_steps", "by_centres", "at_any_angle"),
    [("...G .#.. S...", 4.4142, 4.2361, 3.7025), ("...G .#.. ..#. S...", 6, 6, 5.0990), (CORNER, 2, 2, 1.4142)],
)
def test_straight_lines_keep_the_corner_rule(algorithm, page, by_steps, by_centres, at_any_angle):
    grid, start, goal = drawn(page)
    route = find_path(grid, start, goal, algorithm=algorithm)
    assert_length(route, by_steps, at_any_angle if algorithm == "navmesh" else by_centres)
    if algorithm != "navmesh":
        assert by_centres - 1e-4 <= smooth(grid, route).length <= route.length


@algorithms(SWEEPS)
def test_a_wide_character_does_not_fit_a_narrow_door(algorithm):
    level, ends = boxes([3.9, 2, 0.2], (-2.55, 0, 0), (2.55, 0, 0)), ((0, 0, -2), (0, 0, 2))
    slim, wide = (build_grid(level, size=[9, 5], agent_radius=radius) for radius in (0.5, 0.7))
    assert [(~grid.walkable).sum() for grid in (slim, wide)] == [8, 9]
    assert find_path(slim, *ends, algorithm=algorithm).length == 4
    assert find_path(wide, *ends, algorithm=algorithm).status == "no_route"


@algorithms(COSTS)
def test_a_cheap_road_is_not_missed(algorithm):
    grid, start, goal = drawn("rrrrrrr ....... S.....G", r=0.2)
    route = find_path(grid, start, goal, algorithm=algorithm)
    if algorithm in ("bfs", "greedy"):  # Neither looks at costs.
        assert (route.cost, route.optimal) == (6, False)
        return
    if not ALGORITHMS[algorithm].any_angle:
        assert (route.cost, route.length) == pytest.approx((4.4, 10))
    for each in (route, smooth(grid, route)):  # Joining the road at a slant saves a little more.
        assert 4.37 < each.cost < 4.4 + 1e-9
    assert flow_field(grid, goal).cost[start] == pytest.approx(4.4)


@pytest.mark.parametrize("value", [0.0, -1.0, math.nan])
def test_a_cost_that_no_search_could_honour_is_refused(value):
    with pytest.raises(ValueError, match=rf"cell \(2, 0\) has cost {value}"):
        drawn("..... S.x.G", x=value)


@algorithms()
def test_an_infinite_cost_blocks(algorithm):
    assert_length(find_path(*drawn("..... S.x.G", x=math.inf), algorithm=algorithm), 4.8284, 1 + 2 * 2.5**0.5)
