"""Ground, ledges, bodies and costs."""

import numpy as np
import pytest

from pathing import Scene, SceneObject, build_grid, find_path, load_scene
from scene.objects import with_keys
from tests.support.grids import FORWARD, assert_walks, is_legal, least_costs
from tests.support.twins import all_cells, box, least_gaps, random_scene, terrain

FLOOR = box("Floor", [0, -0.5, 0], [16, 1, 4], "Ground")


def strip(*objects, **settings):
    return build_grid(Scene([FLOOR, *objects]), **({"size": [16, 4], "ground": "Ground"} | settings))


def platform(height):
    return box("Platform", [5, height / 2, 0], [6, height, 4], "Ground")


def crosses(grid):
    route = find_path(grid, (-7, 0, 0.1), (7, 0, 0.1))
    assert bool(route) == bool(find_path(grid, (7, 0, 0.1), (-7, 0, 0.1)))
    return bool(route)


@pytest.mark.parametrize("seed", range(5))
def test_cells_stand_where_a_ray_lands_and_are_tested_there(seed):
    obstacles = random_scene(seed, count=5).objects
    props = [with_keys(item, {"layer": "Ground", "name": "Prop"}) for item in random_scene(seed + 9, count=8).objects]
    level = Scene([terrain(seed), *props, *obstacles])
    grid = build_grid(level, center=[0.03, 0, 0], size=[20, 14], ground="Ground", max_slope=30)
    centers = grid.center_of(all_cells(grid))
    hits = level.raycast(centers * (1, 0, 1) + (0, 50, 0), [0, -1, 0], "Ground")
    assert centers[hits.hit] == pytest.approx(hits.point[hits.hit], abs=1e-8)
    gentle, has_room = hits.normal[:, 1] >= np.cos(np.radians(30)), least_gaps(obstacles, centers) > 0.5
    assert grid.walkable.ravel()[gentle & has_room].all()
    assert not grid.walkable.ravel()[~hits.hit | ~has_room].any()
    for kerb in np.flatnonzero(grid.walkable.ravel() & ~gentle):  # Too steep, but for no more than a step's height.
        fall = hits.normal[kerb] * (1, 0, 1) / np.hypot(*hits.normal[kerb, ::2])
        near = level.raycast(
            centers[kerb] + np.outer(np.linspace(-2, 2, 4001), fall) + (0, 0.5, 0), [0, -1, 0], "Ground"
        )
        flat = np.flatnonzero(near.normal[:, 1] >= np.cos(np.radians(30)))
        assert np.ptp(near.point[flat[flat < 2000][-1] : flat[flat > 2000][0], 1]) < 0.41


@pytest.mark.parametrize("as_meshes", [False, True])
def test_broad_slabs_are_met_where_a_ray_meets_them(as_meshes):
    turns = [(0, 0, 0), (0, 0, 20), (15, 0, 0), (0, 30, 0), (0, 90, 10), (0, 0, 180)]
    places = np.random.default_rng(0).uniform((-4, 0, -4), (4, 1, 4), (len(turns), 3))
    slabs = [
        SceneObject(layer="Ground", shape="box", position=place, size=[5, 0.3, 7], rotation=turn)
        for place, turn in zip(places, turns, strict=True)
    ]
    level = Scene([SceneObject(layer="Ground", mesh=slab.mesh) for slab in slabs] if as_meshes else slabs)
    grid = build_grid(level, size=[16, 16], node_radius=0.1, ground="Ground")
    centers = grid.center_of(all_cells(grid))
    hits = level.raycast(centers * (1, 0, 1) + (0, 50, 0), [0, -1, 0], "Ground")
    assert centers[hits.hit] == pytest.approx(hits.point[hits.hit], abs=1e-8)
    assert grid.walkable.ravel()[~hits.hit].sum() < 10  # In cracks.


@pytest.mark.parametrize("seed", range(4))
def test_a_flat_cell_costs_what_its_body_overlaps(seed):
    level = Scene([with_keys(item, {"layer": "Mud"}) for item in random_scene(seed, count=3).objects])
    grid = build_grid(level, size=[30, 30], node_radius=0.3, costs={"Mud": 3, "Absent": 2})
    overlaps = least_gaps(level.objects, grid.center_of(all_cells(grid))) <= 0.3
    assert np.array_equal(grid.cost.ravel(), np.where(overlaps, 3, 1))


@pytest.mark.parametrize("radius", [0.1, 0.25, 0.5, 1])
@pytest.mark.parametrize(("height", "climbed"), [(0.4, True), (0.41, False), (0.9, False)])
def test_a_ledge_is_climbed_up_to_max_step_whatever_the_cell_size(radius, height, climbed):
    assert crosses(strip(platform(height), node_radius=radius)) == climbed


@pytest.mark.parametrize("radius", [0.1, 0.5, 1])
def test_stairs_and_ramps_are_climbed_whatever_the_cell_size(radius):
    stairs = [box("Stair", [0.3 * n - 0.85, 0.1 * n, 0], [0.3, 0.2 * n, 4], "Ground") for n in range(1, 10)]
    corners = [[-1, 0, -2], [-1, 0, 2], [2, 2, 2], [2, 2, -2]]
    ramp = SceneObject("Ramp", layer="Ground", vertices=corners, faces=[[0, 1, 2], [0, 2, 3]])
    assert crosses(strip(platform(2), *stairs, node_radius=radius))
    assert crosses(strip(platform(2), ramp, node_radius=radius))
    assert not crosses(strip(platform(2), ramp, node_radius=radius, max_slope=30))


def test_a_route_carries_its_height_and_is_measured_in_3d():
    route = find_path(strip(platform(0.3)), (0, 1), (15, 1))
    assert route.points[[0, -1], 1].tolist() == [0, 0.3]
    assert route.length == pytest.approx(14 + np.hypot(1, 0.3))


def test_ground_below_chooses_the_storey_but_not_the_inside_of_a_block():
    upstairs, block = (
        box("Upstairs", [0, 3, 0], [16, 0.2, 4], "Ground"),
        box("Block", [0.5, 1.4, 0], [0.9, 2.8, 4], "Ground"),
    )
    assert np.unique(strip(upstairs, block).height).tolist() == [3.1]
    below = strip(upstairs, block, ground_below=2.5)
    assert (np.unique(below.height).tolist(), np.flatnonzero(~below.walkable[:, 0]).tolist()) == ([0], [8])


@pytest.mark.parametrize("body", [{}, {"agent_radius": 0.3, "agent_height": 1.8}])
def test_a_layer_may_be_both_ground_and_obstacle(body):
    assert crosses(strip(platform(0.3), unwalkable="Ground", **body))


@pytest.mark.parametrize(("radius", "blocked", "length"), [(0.5, 8, 4), (0.7, 9, np.inf)])
def test_a_wide_character_does_not_fit_a_narrow_door(radius, blocked, length):
    level = Scene([box("Wall", [x, 0, 0], [3.9, 2, 0.2]) for x in (-2.55, 2.55)])
    grid = build_grid(level, size=[9, 5], agent_radius=radius)
    assert ((~grid.walkable).sum(), find_path(grid, (0, 0, -2), (0, 0, 2)).length) == (blocked, length)


@pytest.mark.parametrize(("height", "passes"), [(1.49, True), (1.5, False)])
def test_a_tall_character_does_not_fit_under_a_low_beam(height, passes):
    assert crosses(strip(box("Beam", [0, 1.6, 0], [0.1, 0.2, 4]), agent_radius=0.2, agent_height=height)) == passes


def test_a_fence_between_cells_and_a_pole_on_a_corner_block_steps_but_no_cell():
    fenced = strip(box("Fence", [0, 0.5, 0], [0.02, 1, 4]), agent_radius=0.2)
    assert fenced.walkable.all()
    assert not crosses(fenced)
    poled = strip(box("Pole", [0, 0.5, 0], [0.02, 1, 0.02]), agent_radius=0.2)
    assert [find_path(poled, (7, 1), (8, 2), cut_corners=cut).length for cut in (False, True)] == [2, 2]


@pytest.mark.parametrize("seed", range(6))
def test_no_legal_step_brings_the_body_into_a_mesh_and_no_clear_step_is_barred(seed):
    level = random_scene(seed, count=24, most=1.2, size=[12, 10]).add(terrain(seed, roughness=0.15))
    grid = build_grid(level, agent_radius=0.15, agent_height=1.0, ground=["Ground"][: seed % 2], max_step=1)
    pairs = [(a, a + step) for a in np.argwhere(grid.walkable) for step in FORWARD]
    pairs = np.array(
        [(a, b) for a, b in pairs if (b >= 0).all() and (b < grid.shape).all() and grid.walkable[tuple(b)]]
    )
    legal = np.array([is_legal(grid, a, b, cut_corners=True) for a, b in pairs])
    starts, ends = grid.center_of(pairs[:, 0]), grid.center_of(pairs[:, 1])
    along, up = np.mgrid[0:1:30j, 0.15:0.85:15j].reshape(2, -1, 1, 1)
    samples = (starts + along * (ends - starts) + up * (0, 1, 0)).reshape(-1, 3)
    touched, nearly = (
        level.check_sphere(samples, r, "UnWalk").reshape(-1, len(pairs)).any(axis=0) for r in (0.15, 0.19)
    )
    assert not touched[legal].any()
    assert nearly[~legal].all()
    assert 0 < legal.sum() < len(legal)


@pytest.mark.parametrize("seed", range(6))
def test_searches_are_exact_on_scanned_hills(seed):
    level = random_scene(seed, count=5).add(terrain(seed, roughness=0.9)).add(box("Mud", [2, 0, 2], [6, 1, 5], "Mud"))
    grid = build_grid(level, ground=["Ground", "Mud"], costs={"Mud": [0.3, 4][seed % 2]}, agent_radius=0.3, wall_cost=2)
    start, *goals = grid.sample(8, seed=seed).tolist()
    least = least_costs(grid, start)
    for goal in goals:
        for algorithm in ("auto", "astar", "dijkstra"):
            route = find_path(grid, start, goal, algorithm=algorithm)
            assert route.cost == pytest.approx(least[tuple(goal)])
            if route:
                assert_walks(grid, route, start, goal)


@pytest.mark.parametrize("ground", [[], ["Ground", "Road", "Marsh", "Lava"]])
def test_the_highest_surface_sets_the_cost(ground):
    marsh, road = (
        box("Marsh", [-2, -0.1, 0], [5.8, 0.2, 4], "Marsh"),
        box("Road", [-1.5, 0, 0], [0.001, 0.2, 4], "Road"),
    )
    lava = box("Lava", [7.5, 0, 0], [0.5, 0.1, 4], "Lava")
    grid = strip(marsh, road, lava, ground=ground, costs={"Road": 0.5, "Marsh": 4, "Lava": np.inf})
    assert grid.cost[2:10, 0].tolist() == [1, 4, 4, 4, 0.5, 4, 4, 1]
    assert np.flatnonzero(~grid.walkable[:, 0]).tolist() == [15]


def test_wall_cost_fades_with_clearance():
    grid = strip(box("Wall", [-7.5, 0, 0], [0.5, 1, 4]), wall_cost=3, wall_distance=2)
    assert grid.clearance[:5, 0].tolist() == [0, 1, 2, 3, 4]
    assert grid.cost[1:5, 0].tolist() == [3, 2, 1, 1]


def test_the_courtyard_sends_a_wide_character_up_the_ramp():
    level = load_scene("courtyard")
    slim, wide = (find_path(build_grid(level, agent_radius=r), level.player, level.target) for r in (0.35, 0.7))
    assert slim.points[:, 0].max() < 0 < 7 < wide.points[:, 0].max()
    assert slim.points[-1, 1] == wide.points[-1, 1] == 1.5
