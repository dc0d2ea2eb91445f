"""Routes on baked NavMeshes: against a visibility graph, against Detour's lengths, and case by case."""

import pickle
import warnings
from functools import cache

import numpy as np
import pytest
import shapely

from pathing import (
    Scene,
    SceneError,
    SceneObject,
    SceneWarning,
    build_grid,
    find_path,
    find_paths,
    load_navmesh,
    load_scene,
    smooth,
)
from pathing.search.polyanya.polyanya import SCRATCH
from scene.bake_parts import CARVER, EVERY_BAKE, BakePart
from scene.navigation import Bake, Navigation
from scene.objects import with_keys
from scene.settings import read_settings
from tests.support import needs_shared
from tests.support.bakes import BAKES, NAVMESH, bake_name, random_polygons, slab, tile_bytes, write_bake
from tests.support.sight import least_costs_within, plan_cost

pytestmark = pytest.mark.slow  # The search is compiled anew for bakes.

AREAS = ("Walkable", "Not Walkable", "Jump", "Mud")


def baked_scene(folder, tiles, *, generated=(), costs=None, objects=(), links=(), **placing):
    asset = write_bake(folder / "NavMesh.asset", tiles, generated)
    settings = read_settings({"method": "navmesh", "costs": costs or {}})
    navigation = Navigation("Surface", settings, Bake(asset=asset, areas=AREAS, **placing))
    return Scene(objects, links=links)._inner.but(navigations=(navigation,))


def baked(folder, polygons, areas=None, **keys):
    return load_navmesh(baked_scene(folder, [tile_bytes(polygons, areas=areas)], **keys))


def points_on(mesh, count, seed):
    rng = np.random.default_rng(seed)
    corners = mesh.vertices[mesh.triangles[rng.integers(len(mesh.triangles), size=count)]]
    return np.einsum("nc,ncx->nx", rng.dirichlet([1, 1, 1], count), corners)


def outline_of(mesh):
    triangles = shapely.polygons(mesh.vertices[mesh.triangles][..., ::2])
    return shapely.union_all(shapely.buffer(triangles, 5e-8, join_style="bevel"))


@pytest.mark.parametrize("seed", range(24))
def test_routes_equal_the_visibility_graph(tmp_path, seed):
    tiles = [tile_bytes(polygons, place) for place, polygons in random_polygons(seed).items()]
    placing = {"origin": (300.0, 5.0, -20.0), "rotation": (0, 0.6, 0, 0.8)} if seed % 3 == 0 else {}
    bare = load_navmesh(baked_scene(tmp_path, tiles, **placing))
    ends = points_on(bare, 2 * (seed % 4), seed + 1).reshape(-1, 2, 3)
    links = [
        {"name": f"L{n}", "from": a, "to": b, "cost": (0.5, 6.0, 20.0)[n], "both_ways": n == 1}
        for n, (a, b) in enumerate(ends)
    ]
    mesh = load_navmesh(baked_scene(tmp_path, tiles, links=links, **placing))
    moves = [(link["from"][::2], link["to"][::2], link["cost"]) for link in links]
    moves += [(b, a, cost) for a, b, cost in moves[1:2]]
    start, *goals = points_on(mesh, 12, seed)
    least = least_costs_within(outline_of(mesh), start[::2], np.array(goals)[:, ::2], moves)
    routes = find_paths(mesh, start, goals)
    assert routes.cost == pytest.approx(least, abs=1e-4)
    costs = {link["name"]: link["cost"] for link in links}
    assert [plan_cost(route, costs) for route in routes] == pytest.approx(least, abs=1e-4)
    assert [route.optimal for route in routes] == (routes.status == "found").tolist() == np.isfinite(least).tolist()


def test_ends_on_corners_and_borders_are_on_the_mesh(tmp_path):
    tiles = [tile_bytes(polygons, place) for place, polygons in random_polygons(5).items()]
    mesh = load_navmesh(baked_scene(tmp_path, tiles))
    sides = mesh.vertices[mesh.triangles[:, :2]]
    for ends in (mesh.vertices, sides.mean(axis=1)):
        routes = find_paths(mesh, ends, np.roll(ends, 7, axis=0))
        assert set(routes.status) <= {"found", "no_route"}
        assert routes.length == pytest.approx(find_paths(mesh, np.roll(ends, 7, axis=0), ends).length, abs=1e-4)


@cache
def shared_mesh(scene, asset):
    pytest.importorskip("UnityPy")
    with warnings.catch_warnings(action="ignore", category=SceneWarning):
        return load_navmesh(NAVMESH / scene, navigation=NAVMESH / asset)


@needs_shared
@pytest.mark.parametrize("case", BAKES, ids=bake_name)
def test_public_bake_holds_its_points_and_no_route_is_longer_than_detour_s(case):
    mesh = shared_mesh(case["scene"], case["asset"])
    on, off = np.array(case["on"] + case["storeys"]), np.array(case["off"])
    stood = find_paths(mesh, on[:, :3], on[:, :3])
    assert np.array([route.points[0] for route in stood]) == pytest.approx(on[:, :3], abs=0.01)
    assert all(
        not route or abs(route.points[0, 1] - y) > 0.9
        for route, y in zip(find_paths(mesh, off, off), off[:, 1], strict=True)
    )

    starts, goals, metres = np.array(case["routes"]).T
    routes = find_paths(mesh, on[starts.astype(int), :3], on[goals.astype(int), :3])
    for route, detour in zip(routes, metres, strict=True):
        assert route.length == pytest.approx(np.linalg.norm(np.diff(route.points, axis=0), axis=1).sum(), abs=1e-3)
        if "areas" not in case["tags"]:
            assert plan_cost(route) <= detour + 0.005
        walked = np.delete((route.points[1:] + route.points[:-1]) / 2, [link.index for link in route.links], axis=0)
        assert np.array([step.points[0] for step in find_paths(mesh, walked, walked)]) == pytest.approx(walked, abs=0.1)

    pairs = np.random.default_rng(0).choice(on, (300, 2))
    for route, (start, goal) in zip(find_paths(mesh, pairs[:, 0, :3], pairs[:, 1, :3]), pairs, strict=True):
        assert bool(route) if start[3] == goal[3] else not route or route.links
    assert len(set(mesh._inner.bake.mesh.lanes.links)) == case["baked_links"] + case["scene_links"]


def test_a_route_follows_the_surface_and_keeps_its_storey(tmp_path):
    ramp = [slab(1, 1, 3, 3), slab(3, 1, 7, 3, rise=3), slab(7, 1, 9, 3, y=3), slab(7, 3, 9, 6, y=3), slab(1, 3, 3, 6)]
    mesh = baked(tmp_path, [*ramp, slab(6, 4, 9, 8)])
    assert (mesh.area, repr(mesh)) == (40, "<NavMesh of 12 triangles over 40 square metres>")
    route = find_path(mesh, (2, 1, 2), (8, 4, 2))
    assert route.points.tolist() == [[2, 0, 2], [3, 0, 2], [7, 3, 2], [8, 3, 2]]
    assert (route.length, route.cost, route.optimal, route.links, route.cells.shape) == (7, 7, True, (), (0, 2))
    goals = [(8, 3, 5), (8, 2.6, 5), (8, 1, 5), (8, -9, 5), (8, 30, 5), (6.9, 3, 5)]
    assert find_paths(mesh, (2, 0, 2), goals).status.tolist() == [
        *["found"] * 2,
        *["no_route"] * 2,
        "found",
        "goal_blocked",
    ]
    copy = pickle.loads(pickle.dumps(route))
    assert (repr(copy), copy.points.tolist()) == (
        "<Route found: 7.00 m on a navmesh, cost 7.00>",
        route.points.tolist(),
    )
    assert find_path(pickle.loads(pickle.dumps(mesh)), (2, 1, 2), (8, 4, 2)).length == 7
    assert "7.00 m" in route._repr_mimebundle_()["text/html"]


def test_statuses_say_why_and_snap_and_partial_help(tmp_path):
    mesh = baked(tmp_path, [slab(1, 1, 4, 3), slab(6, 1, 9, 3)])
    west, gap, east, far = (2, 0, 2), (4.5, 0, 2), (7, 0, 2), (-50, 0, 2)
    starts, goals = [west, west, west, gap, far, west], [east, gap, far, west, gap, west]
    assert find_paths(mesh, starts, goals).status.tolist() == [
        *("no_route", "goal_blocked", "goal_outside", "start_blocked", "start_outside", "found")
    ]
    assert find_paths(mesh, starts, goals, snap=True).length.tolist() == [np.inf, 2, 1, 2, 3, 0]
    partial = find_paths(mesh, starts, goals, partial=True)
    assert partial.status.tolist() == [*["partial"] * 3, "start_blocked", "start_outside", "found"]
    assert [route.points[-1].tolist() for route in partial[:3]] == [[4, 0, 2], [4, 0, 2], [1, 0, 2]]
    stopped = find_path(mesh, west, (3, 0, 2), max_expanded=1)
    assert (stopped.status, stopped.expanded, stopped.points.shape, stopped.optimal) == ("gave_up", 1, (0, 3), False)
    assert len(find_paths(mesh, np.empty((0, 3)), np.empty((0, 3))).status) == 0


def test_generated_links_go_one_way_at_their_area_s_cost(tmp_path):
    tiles = [tile_bytes([slab(1, 1, 4, 3, y=4), slab(6, 1, 9, 3)])]
    mesh = load_navmesh(write_bake(tmp_path / "NavMesh.asset", tiles, [((4, 4, 2), (7, 0, 2), 1, 0)]))
    down, up = find_paths(mesh, [(2, 4, 2), (8, 0, 2)], [(8, 0, 2), (2, 4, 2)])
    assert (down.length, down.cost, up.status) == (8, 13, "no_route")
    assert [(link.name, link.kind, link.index) for link in down.links] == [(None, "drop", 1)]

    asset = write_bake(tmp_path / "Assets" / "NavMesh.asset", tiles, [((4, 4, 2), (7, 0, 2), 1, 0)])
    areas = "".join(f"  - name: {name}\n    cost: {cost}\n" for name, cost in (("Floor", 2), ("No", 1), ("Leap", 5)))
    (tmp_path / "ProjectSettings").mkdir()
    header = "%YAML 1.1\n--- !u!126 &1\nNavMeshProjectSettings:\n  areas:\n"
    (tmp_path / "ProjectSettings" / "NavMeshAreas.asset").write_text(header + areas)
    assert find_path(load_navmesh(asset), (2, 4, 2), (8, 0, 2)).cost == 31


def test_a_wide_link_is_crossed_where_it_suits(tmp_path):
    link = {"name": "Bridge", "from": (4, 0, 5), "to": (6, 0, 5), "width": 6, "both_ways": True}
    mesh = baked(tmp_path, [slab(1, 1, 4, 9), slab(6, 1, 9, 9)], links=[link])
    inside, beyond, beside = find_paths(mesh, [(2, 0, 3), (8, 0, 1), (2, 0, 2)], [(8, 0, 3), (2, 0, 1), (2, 0, 3)])
    assert (inside.length, inside.links[0].name) == (pytest.approx(6), "Bridge")
    assert beyond.length == pytest.approx(2 + 2 * 5**0.5)
    assert beside.optimal


def test_a_link_that_leads_nowhere_is_named(tmp_path):
    with pytest.warns(SceneWarning, match="1 link cannot be taken.*link 'Rope'"):
        baked(tmp_path, [slab(1, 1, 4, 9)], links=[{"name": "Rope", "from": (2, 0, 2), "to": (6, 0, 2)}])


def test_a_route_bends_at_a_dear_area_and_avoids_a_closed_one(tmp_path):
    bands = [slab(1, 1, 4, 9), slab(4, 1, 6, 9), slab(6, 1, 9, 9)]
    mesh = baked(tmp_path, bands, [0, 3, 0], costs={"mud": 3})
    for start, goal in np.random.default_rng(0).uniform([(1, 0, 1), (6, 0, 1)], [(4, 0, 9), (9, 0, 9)], (20, 2, 3)):
        into, out = np.mgrid[1:9:400j, 1:9:400j]
        least = (
            np.hypot(4 - start[0], into - start[2]) + 3 * np.hypot(2, out - into) + np.hypot(goal[0] - 6, goal[2] - out)
        )
        route = find_path(mesh, start, goal)
        assert (route.cost, route.optimal) == (pytest.approx(least.min(), rel=2e-3), False)
    assert find_path(mesh, (2, 0, 2), (3, 0, 8)).optimal
    closed = baked(tmp_path, bands, [0, 3, 0], costs={"Mud": np.inf})
    assert find_paths(closed, (2, 0, 2), [(5, 0, 2), (8, 0, 2)]).status.tolist() == ["goal_blocked", "no_route"]


def test_a_route_goes_round_a_dear_area_along_its_border(tmp_path):
    squares = [slab(x, z, x + 2, z + 2) for x in (1, 3, 5) for z in (1, 3, 5)]
    mesh = baked(tmp_path, squares, [0, 0, 0, 0, 3, 0, 0, 0, 0], costs={"Mud": 10})
    route = find_path(mesh, (2, 0, 3.5), (6, 0, 3.5))
    assert route.points == pytest.approx(np.array([(2, 0, 3.5), (3, 0, 3), (5, 0, 3), (6, 0, 3.5)]), abs=1e-4)
    assert route.cost == pytest.approx(route.length, abs=1e-4)


def test_a_batch_that_outgrows_its_memory_gives_the_same_routes(tmp_path):
    steps = [slab(1 + n / 16, 1, 1 + (n + 1) / 16, 3, y=n % 2 / 16, rise=(-1) ** n / 16) for n in range(120)]
    mesh = baked(tmp_path, steps)
    SCRATCH.rows = 1
    SCRATCH.grow()
    for count in (1, 900):
        routes = find_paths(mesh, [(1, 0, 2)] * count, (8.5, 0, 2))
        assert routes.length == pytest.approx(7.5 * 2**0.5)
        assert routes[0].points.tolist() == routes[-1].points.tolist()
        assert len(routes[-1].points) == 121


@pytest.mark.parametrize("seed", range(6))
def test_a_route_over_level_and_sloping_bands_has_a_point_wherever_the_slope_changes(tmp_path, seed):
    rng = np.random.default_rng(seed)
    xs, rises = 1 + np.arange(17) / 2, rng.choice([0, 0, 0, 0.25, -0.125], 16)
    ys = np.cumsum([0, *rises])
    mesh = baked(tmp_path, [slab(x, 1, x + 0.5, 9, y, rise) for x, y, rise in zip(xs, ys, rises, strict=False)])
    bends = xs[1:-1][np.diff(rises) != 0]
    for (start_x, start_z), (goal_x, goal_z) in rng.uniform(1, 9, (30, 2, 2)):
        passed = bends[(bends - start_x) * (bends - goal_x) < 0]
        x = np.array([start_x, *(passed if start_x < goal_x else passed[::-1]), goal_x])
        z = start_z + (x - start_x) / (goal_x - start_x) * (goal_z - start_z)
        points = np.column_stack([x, np.interp(x, xs, ys), z])
        assert find_path(mesh, points[0], points[-1]).points == pytest.approx(points, abs=1e-4)


def test_only_obstacles_that_touch_the_bake_are_said_to_carve_it(tmp_path):
    def carver(name, position):
        box = SceneObject(name, shape="box", position=position, size=[1, 1, 6], rotation=[0, -45, 0])
        return with_keys(box, {"navmesh": [BakePart(CARVER, {}, {EVERY_BAKE: "Walkable"})]})

    objects = [carver("Crate", (3, 0.5, 3)), carver("Beside", (6, 0.5, 6)), carver("Over", (3, 4, 3))]
    with pytest.warns(SceneWarning, match="runs, 'Crate' will carve"):
        mesh = baked(tmp_path, [slab(1, 1, 5, 5)], objects=objects)
    assert find_path(mesh, "Crate", (3, 0, 1)).length == 2


def test_what_a_navmesh_cannot_do_is_refused(tmp_path):
    asset = write_bake(tmp_path / "NavMesh.asset", [tile_bytes([slab(1, 1, 4, 3)])])
    mesh, here = load_navmesh(asset), (2, 0, 2)
    for keys in ({"algorithm": "astar"}, {"moves": 4}, {"cut_corners": False}, {"weight": 2}, {"trace": True}):
        with pytest.raises(ValueError, match=f"no cells, so it cannot honour {next(iter(keys))}"):
            find_path(mesh, here, here, **keys)
    for end, words in (((2, 2), "has no cells"), ("Door", "has no names"), ((np.nan, 0, 0), "the goal")):
        with pytest.raises(ValueError, match=words):
            find_path(mesh, here, end)
    with pytest.raises(ValueError, match="found on a grid"):
        smooth(build_grid(load_scene("tutorial")), find_path(mesh, here, here))
    with pytest.raises(SceneError, match=r"NavMesh\.asset: .*load_navmesh"):
        load_scene(asset)
    with pytest.raises(SceneError, match="tutorial: this scene has no baked NavMesh"):
        load_navmesh("tutorial")
    with pytest.raises(SceneError, match="'colliders' is not a NavMesh; choose from 'Surface'"):
        load_navmesh(baked_scene(tmp_path, []), navigation="colliders")


def test_an_empty_bake_warns_and_has_no_routes(tmp_path):
    with pytest.warns(SceneWarning, match="is empty"):
        mesh = load_navmesh(write_bake(tmp_path / "NavMesh.asset", []))
    assert (mesh.area, find_path(mesh, (0, 0, 0), (1, 0, 1), snap=True).status) == (0, "start_outside")


def test_a_damaged_bake_is_refused_or_searched_without_harm(tmp_path):
    rng = np.random.default_rng(3)
    tiles = [tile_bytes(polygons, place) for place, polygons in random_polygons(7).items()]
    ends = rng.uniform(0, 20, (2, 20, 3))
    searched = 0
    for _ in range(120):
        tile = np.frombuffer(tiles[0], np.uint8).copy()
        tile[rng.integers(len(tile), size=2)] = rng.integers(256, size=2)
        try:
            mesh = load_navmesh(write_bake(tmp_path / "NavMesh.asset", [tile.tobytes(), *tiles[1:]]))
        except SceneError:
            continue
        routes = find_paths(mesh, *ends, snap=True, partial=True)
        assert np.isfinite(routes.length).all()
        searched += 1
    assert searched > 10
