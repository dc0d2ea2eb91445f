"""Theta* and smooth: their lines against shapely, their costs against A*, their bodies against the meshes."""

from itertools import pairwise

import numpy as np
import pytest
import shapely

from pathing import Grid, Scene, SceneObject, build_grid, find_path, load_grid, save_grid, smooth
from pathing.grid import grid_of, with_arrays
from pathing.search.string_pulling import _in_sight, laid_out
from tests.support.grids import drawn, is_legal, random_grid
from tests.support.sight import flat_line, squares

WAYS = {
    "theta": lambda grid, *ends: find_path(grid, *ends, algorithm="theta"),
    "smooth": lambda grid, *ends: smooth(grid, find_path(grid, *ends)),
}
both_ways = pytest.mark.parametrize("any_angle", WAYS.values(), ids=WAYS)


def line_cost(grid, line):
    """Each segment's length inside each cell, times that cell's cost."""
    cells = np.argwhere(grid.walkable)
    segments = shapely.linestrings(np.stack([line[:-1], line[1:]], axis=1))[:, None]
    return (shapely.length(shapely.intersection(segments, squares(cells))) @ grid.cost[tuple(cells.T)]).sum()


@pytest.mark.parametrize("seed", range(20))
def test_a_line_is_clear_when_it_meets_no_blocked_square(seed):
    grid = random_grid(seed, most=14, costs=True)
    graph, blocked = grid._inner.graph(), shapely.union_all(squares(np.argwhere(~grid.walkable)))
    for number, ends in enumerate(grid.sample(120, seed=seed).reshape(-1, 2, 2)):
        a, b = ends @ (grid.shape[1], 1)
        clear = len(_in_sight(graph.arrays, np.array([a, a, b]), np.array([0, 0, 1e9]), 0)) == 1
        assert clear == (a == b or not blocked.intersects(shapely.LineString(ends + 0.5))), ends
        if clear and a != b and number < 12:
            assert laid_out(graph, np.array([a, b])).cost == pytest.approx(line_cost(grid, ends + 0.5))


@both_ways
@pytest.mark.parametrize("seed", range(48))
def test_routes_keep_the_grid_s_rules_and_cost_no_more_than_its_steps(any_angle, seed):
    grid = random_grid(seed, most=20, costs=seed & 1, heights=seed & 2, barred=seed & 4)
    blocked = shapely.union_all(squares(np.argwhere(~grid.walkable)))
    for start, goal in grid.sample(12, seed=seed).reshape(-1, 2, 2).tolist():
        route, stepped = any_angle(grid, start, goal), find_path(grid, start, goal)
        assert (route.status, route.optimal) == (stepped.status, False)
        assert route.cost <= stepped.cost * (1 + 1e-9)
        if not route or start == goal:
            continue
        line, cells = shapely.LineString(flat_line(grid, route)), route.cells.tolist()
        assert route.points[[0, -1]] == pytest.approx(grid.center_of([start, goal]))
        assert route.length == pytest.approx(np.linalg.norm(np.diff(route.points, axis=0), axis=1).sum())
        assert not blocked.intersects(line)
        assert all(is_legal(grid, a, b) for a, b in pairwise(cells))
        assert shapely.union_all(squares(cells)).buffer(1e-9).covers(line)
        assert shapely.length(shapely.intersection(squares(cells), line)).min() > 0
        if seed % 8 == 0:
            assert find_path(grid, start, goal, algorithm="navmesh").length <= route.length + 1e-9
        if seed % 16 == 1:
            assert route.cost == pytest.approx(line_cost(grid, flat_line(grid, route)))


@pytest.mark.parametrize("seed", range(12))
def test_cells_that_vouch_for_a_line_change_nothing(seed):
    quick, thorough = (
        Grid.from_array(np.random.default_rng(seed).random((90, 70)) > 0.003 * 2 ** (seed % 6)) for _ in range(2)
    )
    thorough._inner.graph().plain = False
    for ends in quick.sample(20, seed=seed).reshape(-1, 2, 2):
        traces = [find_path(grid, *ends, algorithm="theta", trace=True).trace for grid in (quick, thorough)]
        assert np.array_equal(traces[0].parent, traces[1].parent)


@pytest.mark.parametrize("seed", range(16))
def test_smoothing_any_route_never_raises_its_cost(seed):
    grid = random_grid(seed, costs=seed & 1, heights=seed & 2)
    queries = [{"moves": 4}, {"cut_corners": True}, {"algorithm": "theta"}, {"partial": True, "trace": True}]
    queries += [{"algorithm": name} for name in ("tutorial", "bstar", "navmesh") if seed % 4 == 0]
    for ends in grid.sample(8, seed=seed).reshape(-1, 2, 2):
        for options in queries:
            route = find_path(grid, *ends, **options)
            once = smooth(grid, route)
            twice = smooth(grid, once)
            assert twice.cost <= once.cost <= route.cost
            assert (twice.status, twice.trace) == (route.status, route.trace)
            assert twice.length == pytest.approx(np.linalg.norm(np.diff(twice.points, axis=0), axis=1).sum()) or (
                not len(route.cells)
            )


@both_ways
def test_open_ground_is_crossed_in_one_line(any_angle):
    route = any_angle(Grid.from_array(np.ones((301, 401), bool)), (0, 0), (300, 400))
    assert (route.length, len(route.points)) == (500, 2)


def on_ground(height):
    grid = Grid.from_array(np.ones(height.shape, bool))
    return with_arrays(grid, height=height)


@both_ways
def test_a_line_across_a_slope_is_straight(any_angle):
    x, z = np.indices((13, 6))
    route = any_angle(on_ground(0.25 * x + 0.1 * z), (0, 0), (12, 5))
    assert route.points == pytest.approx(np.array([[0.5, 0, 0.5], [12.5, 3.5, 5.5]]))


@both_ways
@pytest.mark.parametrize("rise", [0.3, -0.3])
def test_a_line_neither_tunnels_through_a_ridge_nor_floats_over_a_ditch(any_angle, rise):
    profile = rise * np.maximum(3 - abs(np.arange(21) - 10), 0)
    route = any_angle(on_ground(np.repeat(profile[:, None], 8, axis=1)), (0, 0), (20, 7))
    assert np.interp(np.arange(21) + 0.5, *route.points[:, :2].T) == pytest.approx(profile)
    assert len(route.points) <= 7


def posts(seed):
    """Thin posts and rails, which stand between cell centres and so block few cells."""
    rng = np.random.default_rng(seed)
    return Scene(
        [
            SceneObject(
                f"Post{number}",
                layer="UnWalk",
                shape="box",
                position=[rng.uniform(-8, 8), 0, rng.uniform(-6, 6)],
                rotation=[0, rng.uniform(0, 180), 0],
                scale=[0.05, 6, rng.choice([0.05, 2])],
            )
            for number in range(25)
        ]
        + [SceneObject("Slope", layer="Ground", shape="box", rotation=[0, 0, 8], scale=[30, 0.1, 30])]
    )


@both_ways
@pytest.mark.parametrize("seed", range(6))
def test_with_agent_radius_the_body_touches_nothing_along_the_line(any_angle, seed):
    level, radius = posts(seed), [0.1, 0.3, 0.6][seed % 3]
    grid = build_grid(level, size=[16, 12], agent_radius=radius, ground="Ground" if seed & 1 else None)
    saved = 0
    for ends in grid.sample(12, seed=seed).reshape(-1, 2, 2):
        route, stepped = any_angle(grid, *ends), find_path(grid, *ends)
        if len(route.cells) > 1:
            spots = np.vstack([np.linspace(a, b, 200) for a, b in pairwise(route.points)])
            assert not level.check_sphere(spots, radius, "UnWalk").any()
            assert route.cost <= stepped.cost * (1 + 1e-9)
            saved += stepped.cost - route.cost
    assert saved > 0.1


@both_ways
def test_a_post_that_no_cell_or_step_touches_still_bends_the_line(any_angle, tmp_path):
    # Halfway between a straight step and a diagonal one, on the line from (0, 0) to (3, 1).
    post = SceneObject("Post", layer="UnWalk", shape="box", position=[-1, 0, -1 / 3], scale=0.01)
    grid = build_grid(Scene([post]), size=[4, 2], agent_radius=0.05)
    assert grid.walkable.all()
    assert not grid._inner.graph().barred
    assert len(any_angle(grid, (0, 0), (3, 1)).points) == 3
    save_grid(grid, tmp_path / "grid.npz")
    with pytest.raises(ValueError, match="cannot honour agent_radius on a grid that has no scene"):
        any_angle(load_grid(tmp_path / "grid.npz"), (0, 0), (3, 1))


def test_a_copy_of_the_grid_serves_as_well_as_the_grid():
    grid, start, goal = drawn("...G .#.. S...")
    route = find_path(grid, start, goal, algorithm="navmesh")
    assert smooth(drawn("...G .#.. S...")[0], route).length == route.length


def test_a_route_is_smoothed_on_an_edited_grid_only_while_it_can_be_walked():
    grid, start, goal = drawn("..G .#. S#.")
    route = find_path(grid, start, goal)
    assert smooth(drawn("... ... ...")[0], route).length == pytest.approx(8**0.5)
    with pytest.raises(ValueError, match=r"cannot get to its cell \(1, 2\)"):
        smooth(drawn(".#. ... ...")[0], route)
    with pytest.raises(ValueError, match="other cells"):
        smooth(drawn(".. ..")[0], route)
    with pytest.raises(TypeError, match="a Grid and a Route"):
        smooth(route, grid)


def depth_inside(route, middle, radius):
    """How far a route's line goes into an upright round post."""
    return radius - shapely.LineString(route.points[:, ::2]).distance(shapely.Point(middle))


def post(x, z, radius):
    return SceneObject("Post", layer="UnWalk", shape="capsule", position=[x, 0, z], radius=radius, height=3)


@both_ways
def test_with_no_agent_radius_a_line_still_keeps_out_of_colliders(any_angle):
    grid, ends = build_grid(Scene([post(0, 0, 0.2)]), size=[10, 10]), ([-2.5, 0, -1.5], [2.5, 0, 1.5])
    assert grid.walkable.all()
    route = any_angle(grid, *ends)
    assert depth_inside(route, (0, 0), 0.2) < 0


def test_the_navmesh_gives_up_its_promise_rather_than_cross_a_collider():
    wall = SceneObject("Wall", layer="UnWalk", shape="box", position=[0.5, 0, -2.5], size=[0.9, 2, 4.9])
    ends = [-2.5, 0, -3.5], [3.5, 0, -3.5]
    clear = find_path(build_grid(Scene([wall]), size=[10, 10]), *ends, algorithm="navmesh")
    grid = build_grid(Scene([wall, post(0, 0, 0.2)]), size=[10, 10])
    route = find_path(grid, *ends, algorithm="navmesh")
    assert (clear.optimal, bool(route), route.optimal) == (True, True, False)
    assert depth_inside(route, (0, 0), 0.2) < 0 < depth_inside(clear, (0, 0), 0.2)
    assert clear.cost < route.cost <= find_path(grid, *ends, algorithm="theta").cost


@both_ways
def test_a_single_step_is_never_refused(any_angle):
    plain = Grid.from_array(np.ones((6, 4), bool))
    grid = grid_of(plain._inner.cells, plain.settings, sweep=lambda starts, _: np.ones(len(starts), bool))
    route = any_angle(grid, (0, 0), (5, 3))
    assert (len(route.points), route.cost) == (6, pytest.approx(find_path(plain, (0, 0), (5, 3)).cost))


@both_ways
def test_clear_lines_take_one_sweep(any_angle):
    plain, calls = random_grid(3, most=40), []

    def sweep(starts, _):
        calls.append(len(starts))
        return np.zeros(len(starts), bool)

    grid = grid_of(plain._inner.cells, plain.settings, sweep=sweep)
    ends = np.argwhere(plain.regions == np.bincount(plain.regions[plain.walkable]).argmax())[[0, -1]]
    assert any_angle(grid, *ends).points.tolist() == any_angle(plain, *ends).points.tolist()
    assert len(calls) == 1 < calls[0]
