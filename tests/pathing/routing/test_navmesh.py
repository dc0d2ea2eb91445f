"""The triangles against the cells that they cover, and Polyanya against a visibility graph."""

import pickle
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
import shapely

from pathing import Grid, Scene, SceneObject, build_grid, build_navmesh, find_path, find_paths, load_scene
from pathing.grid import grid_of, with_arrays
from pathing.routing.ends import place_of
from pathing.search.polyanya.polyanya import SCRATCH
from tests.support.grids import drawn, is_legal, random_grid
from tests.support.sight import any_angle_lengths, flat_line, least_costs_within, outline, plan_cost, squares
from tests.support.towers import all_costs, moves_of, random_tower, with_links


def normals(corners):
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])


@pytest.mark.parametrize("seed", range(40))
def test_triangles_tile_the_walkable_cells(seed):
    grid = random_grid(seed, most=30)
    mesh, area = build_navmesh(grid), outline(grid)
    corners = mesh.vertices[mesh.triangles]
    areas = normals(corners)[:, 1] / 2
    assert areas.min() > 0
    assert areas.sum() == mesh.area == grid.walkable.sum()
    assert shapely.union_all(shapely.polygons(corners[..., ::2])).equals(area)
    edges = Counter(frozenset(pair) for a, b, c in mesh.triangles.tolist() for pair in ((a, b), (b, c), (c, a)))
    unshared = mesh.vertices[[list(edge) for edge, uses in edges.items() if uses == 1]]
    assert np.linalg.norm(unshared[:, 0] - unshared[:, 1], axis=1).sum() == area.length


def test_triangles_are_delaunay():
    mesh, angles = build_navmesh(Grid.from_array(np.random.default_rng(1).random((40, 30)) > 0.05)), Counter()
    for triangle in mesh.triangles:
        for turn in range(3):
            apex, *edge = np.roll(triangle, turn)
            a, b = mesh.vertices[edge] - mesh.vertices[apex]
            angles[frozenset(edge)] += np.arctan2(np.linalg.norm(np.cross(a, b)), a @ b)
    assert max(angles.values()) <= np.pi + 1e-9


@pytest.mark.parametrize("seed", range(60))
def test_routes_equal_the_visibility_graph(seed):
    grid = random_grid(seed, most=18)
    start, *goals = grid.sample(13, seed=seed).tolist()
    area = outline(grid)
    for goal, least in zip(goals, any_angle_lengths(grid, start, goals), strict=True):
        route = find_path(grid, start, goal, algorithm="navmesh")
        assert route.length == pytest.approx(least, rel=1e-9), (start, goal)
        if route and start != goal:
            line, cells = shapely.LineString(flat_line(grid, route)), route.cells.tolist()
            assert area.covers(line)
            assert line.length == pytest.approx(least)
            assert [cells[0], cells[-1]] == [start, goal]
            assert len(np.unique(cells, axis=0)) == len(cells)
            assert all(is_legal(grid, a, b) for a, b in pairwise(cells))
            assert shapely.intersects(squares(cells), line).all()
            assert shapely.union_all(squares(cells)).buffer(1e-9).covers(line)


def test_a_route_names_only_the_corners_that_it_turns_at():
    grid, start, goal = drawn("....... .#.#.#. S#####G")
    points = find_path(grid, start, goal, algorithm="navmesh").points
    assert points[:, ::2].tolist() == [[0.5, 0.5], [1, 2], [6, 2], [6.5, 0.5]]


def crate_grid(**settings):
    crate = SceneObject("Crate", layer="UnWalk", shape="box", position=[1000.3, 2, -48], scale=[1, 4, 2])
    return build_grid(Scene([crate]), center=[1001, 2, -47.5], size=[6, 5], node_radius=0.1, **settings)


@pytest.mark.parametrize("name", ["mesh.obj", "mesh.glb", "MESH.GLTF"])
def test_an_exported_mesh_loads_back_in_place_and_faces_up(tmp_path, name):
    mesh = build_navmesh(crate_grid())
    mesh.save(tmp_path / name)
    loaded = load_scene(tmp_path / name)["NavMesh"].mesh
    assert [path.name for path in tmp_path.iterdir()] == [name]
    assert loaded.triangles_center == pytest.approx(mesh.vertices[mesh.triangles].mean(axis=1), abs=1e-6)
    assert (loaded.face_normals[:, 1] > 0.999).all()
    assert (mesh.vertices[:, 1] == 2).all()


def test_what_cannot_be_saved_is_refused(tmp_path):
    with pytest.raises(ValueError, match=r"'\.obj', '\.glb', '\.gltf', not as '\.fbx'"):
        build_navmesh(crate_grid()).save(tmp_path / "mesh.fbx")
    with pytest.raises(ValueError, match="no cell is walkable"):
        build_navmesh(Grid.from_array([[False]])).save(tmp_path / "mesh.obj")
    assert not list(tmp_path.iterdir())


def fenced_outline(grid):
    """The walkable area with a slit for each barred straight step."""
    barred = grid._inner.cells.barred.reshape(grid.shape)
    slits = [[(x + 1, z), (x + 1, z + 1)] for x, z in np.argwhere(barred & 1)]
    slits += [[(x, z + 1), (x + 1, z + 1)] for x, z in np.argwhere(barred & 4)]
    return outline(grid) - shapely.MultiLineString(slits).buffer(1e-7, cap_style="square", join_style="mitre")


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.slow
def test_routes_over_heights_fences_and_links_equal_the_visibility_graph_from_above(seed):
    rng, grid = np.random.default_rng(seed), random_grid(seed, most=11, heights=seed % 2, barred=True)
    tails, heads = grid.sample(2 * (seed % 4), seed=seed + 1).reshape(2, -1, 2)
    links = [(a, b, rng.choice([0.3, 2.0, 9.0])) for a, b in zip(tails, heads, strict=True) if abs(a - b).max() > 1]
    grid = with_links(grid, *((tuple(a), tuple(b), cost) for a, b, cost in links))
    grid = with_arrays(grid, barred=grid._inner.cells.barred & np.uint8(0b101))
    cells = grid.sample(9, seed=seed)
    spots = cells + rng.random(cells.shape)
    for ends, where, keys in ((cells + 0.5, grid, {"algorithm": "navmesh"}), (spots, build_navmesh(grid), {})):
        least = least_costs_within(
            fenced_outline(grid), ends[0], ends[1:], [(a + 0.5, b + 0.5, c) for a, b, c in links]
        )
        start, *goals = np.insert(ends, 1, 0, axis=1)
        routes = find_paths(where, start, goals, **keys)
        costs = {f"L{number}": link[2] for number, link in enumerate(links)}
        assert [plan_cost(route, costs) for route in routes] == pytest.approx(least, abs=1e-4)
        assert seed % 2 or [route.optimal for route in routes] == np.isfinite(least).tolist()


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.slow
def test_routes_through_storeys_take_legal_moves_and_beat_theta(seed):
    grid = random_tower(seed, costs=seed % 3 == 0)
    if seed % 2:  # With no heights, the shortest from above is the cheapest.
        grid = with_arrays(grid, height=np.zeros(len(grid._inner.cells)))
    moves, by_steps = moves_of(grid), all_costs(grid)
    for start, goal in np.random.default_rng(seed).choice(np.flatnonzero(grid._inner.cells.walkable), (25, 2)):
        ends = place_of(grid, start), place_of(grid, goal)
        route, theta = (find_path(grid, *ends, algorithm=name, trace=True) for name in ("navmesh", "theta"))
        assert bool(route) == np.isfinite(by_steps[start, goal])
        assert route.trace.closed.sum() == route.expanded
        assert grid._inner.cells.walkable[route.trace._inner.cells].all()
        if route:
            cells = route._inner.cells.tolist()
            assert [cells[0], cells[-1]] == [start, goal]
            assert all(pair in moves for pair in pairwise(cells))
            assert route.points[[0, -1]] == pytest.approx(grid._inner.cells.centers(np.array([start, goal])))
            assert route.length == pytest.approx(np.linalg.norm(np.diff(route.points, axis=0), axis=1).sum())
            if seed % 2 or seed % 3 == 0 or route.optimal:
                assert route.cost <= theta.cost + 1e-9


@pytest.mark.parametrize("seed", range(10))
def test_triangles_cover_every_storey(seed):
    grid = random_tower(seed)
    mesh = build_navmesh(grid)
    corners = mesh.vertices[mesh.triangles]
    assert normals(corners)[:, 1].min() > 0
    assert normals(corners)[:, 1].sum() / 2 == mesh.area == len(grid.surfaces)


def heights_over(mesh, spots):
    """The height of a mesh of one storey at (n, 2) spots."""
    corners = mesh.vertices[mesh.triangles]
    rows, which = shapely.STRtree(shapely.polygons(corners[..., ::2])).query(shapely.points(spots), "intersects")
    slopes = normals(corners)[which]
    heights = np.empty(len(spots))
    heights[rows] = (
        corners[which, 0, 1] - ((spots[rows] - corners[which, 0, ::2]) * slopes[:, ::2]).sum(1) / slopes[:, 1]
    )
    return heights


def test_few_triangles_follow_hills_and_a_route_follows_the_ground():
    x, z = np.mgrid[:120, :100] + 0.5
    grid = with_arrays(Grid.from_array(np.ones(x.shape, bool)), height=2 * np.sin(x / 17) * np.cos(z / 23))
    mesh = build_navmesh(grid)
    assert len(mesh.triangles) < x.size / 10
    assert heights_over(mesh, grid.surfaces[:, ::2]) == pytest.approx(grid.surfaces[:, 1], abs=0.15)
    route = find_path(mesh, (3.2, 0, 4.1), (110.7, 0, 90.3))
    x, y, z = route.points.T
    assert y == pytest.approx(2 * np.sin(x / 17) * np.cos(z / 23), abs=0.01)
    assert (route.optimal, route.cells.shape) == (False, (0, 2))
    assert plan_cost(route) == pytest.approx(np.hypot(107.5, 86.2))


def test_a_ramp_is_two_triangles_and_a_route_across_it_one_line():
    x, z = np.mgrid[:9, :7] + 0.5
    grid = with_arrays(Grid.from_array(np.ones(x.shape, bool)), height=x / 2 + z / 4)
    mesh = build_navmesh(grid)
    assert len(mesh.triangles) == 2
    assert mesh.vertices[:, 1] == pytest.approx(mesh.vertices[:, 0] / 2 + mesh.vertices[:, 2] / 4)
    assert find_path(grid, (0, 0), (8, 5), algorithm="navmesh").points == pytest.approx(
        grid.center_of([(0, 0), (8, 5)])
    )


def test_costs_are_kept_and_optimal_says_when_they_made_no_difference():
    grid, start, goal = drawn("....... ..mmm.. S.mmm.G", m=9)
    for where, keys in ((grid, {"algorithm": "navmesh"}), (build_navmesh(grid), {})):
        beside, past = find_paths(where, start, [(1, 2), goal], **keys)
        assert (beside.optimal, beside.cost) == (True, pytest.approx(5**0.5))
        assert not past.optimal
        assert past.cost == past.length <= find_path(grid, start, goal, algorithm="theta").cost


def test_a_body_is_kept_clear_of_colliders_with_or_without_the_scene():
    grid = crate_grid(agent_radius=0.4)
    ends = (998.53, 2, -48.04), (1002.47, 2, -48.3)
    for mesh in (build_navmesh(grid), build_navmesh(grid_of(grid._inner.cells, grid.settings))):
        route = find_path(mesh, *ends)
        assert route.points[[0, -1]] == pytest.approx(np.array(ends))
        assert route.length == pytest.approx(np.linalg.norm(np.diff(route.points, axis=0), axis=1).sum())
        assert shapely.LineString(route.points[:, ::2]).distance(shapely.box(999.8, -49, 1000.8, -47)) > 0.399


def test_ends_on_a_grid_s_navmesh_snap_and_fall_short_as_on_the_grid():
    mesh = build_navmesh(drawn("..#.")[0])
    start, wall, beyond = (0.25, 0, 0.5), (2.25, 0, 0.5), (3.5, 0, 0.5)
    assert find_paths(mesh, start, [wall, beyond, (9, 0, 0)]).status.tolist() == [
        "goal_blocked",
        "no_route",
        "goal_outside",
    ]
    for route in (find_path(mesh, start, wall, snap=True), find_path(mesh, start, beyond, partial=True)):
        assert route.points.tolist() == [[0.25, 0, 0.5], [1.5, 0, 0.5]]


def test_a_search_that_outgrows_its_queue_gives_the_same_route():
    grid = Grid.from_array(np.random.default_rng(8).random((70, 60)) > 0.2)
    for ends in grid.sample(8, seed=1).reshape(-1, 2, 2):
        expected = find_path(grid, *ends, algorithm="navmesh")
        SCRATCH.rows = 1
        SCRATCH.grow()
        assert find_path(grid, *ends, algorithm="navmesh").points.tolist() == expected.points.tolist()


def test_a_mesh_survives_pickling():
    mesh = build_navmesh(crate_grid())
    copy = pickle.loads(pickle.dumps(mesh))
    assert (copy.vertices == mesh.vertices).all()
    assert not copy.triangles.flags.writeable
