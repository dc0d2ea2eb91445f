"""The triangles against the cells that they cover, and Polyanya against a visibility graph."""

import pickle
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
import shapely

from pathing import Grid, Scene, SceneObject, build_grid, build_navmesh, find_path, load_scene
from tests.support.grids import drawn, is_legal, random_grid
from tests.support.sight import any_angle_lengths, flat_line, outline, squares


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


@pytest.mark.parametrize(
    ("kind", "words"), [("costs", "differ in cost"), ("heights", "differ in height"), ("heights barred", "a ledge")]
)
def test_grids_that_flat_triangles_cannot_honour_are_refused(kind, words):
    with pytest.raises(ValueError, match=f"navmesh cannot honour .*{words}.*astar"):
        build_navmesh(random_grid(0, **dict.fromkeys(kind.split(), True)))


def test_agent_radius_is_refused_even_where_it_forbids_no_step():
    grid = build_grid(Scene([]), size=[4, 4], agent_radius=0.3)
    with pytest.raises(ValueError, match="navmesh cannot honour agent_radius"):
        build_navmesh(grid)


def test_a_mesh_survives_pickling():
    mesh = build_navmesh(crate_grid())
    copy = pickle.loads(pickle.dumps(mesh))
    assert (copy.vertices == mesh.vertices).all()
    assert not copy.triangles.flags.writeable
