"""STL and PLY, and any model file used as one object's mesh."""

import numpy as np
import pytest
import trimesh

from scene import SceneError, SceneObject, load_scene
from scene.models.load import read_mesh
from tests.support.model_files import Gltf, obj_boxes, ply, stl_binary, stl_text, write

CUBES = {
    "binary.stl": stl_binary(),
    "binary that says solid.stl": stl_binary(b"solid cube"),
    "text.stl": stl_text(("", 0)).encode(),
    "capitals.stl": stl_text(("", 0)).upper().encode(),
    "text.ply": ply("ascii"),
    "little.ply": ply("binary_little_endian"),
    "big.ply": ply("binary_big_endian"),
}


@pytest.mark.parametrize("name", CUBES)
def test_each_encoding_gives_the_cube(tmp_path, name):
    (item,) = load_scene(write(tmp_path / name, CUBES[name])).objects
    assert (item.name, len(item.mesh.faces), item.mesh.volume) == (name[:-4], 12, pytest.approx(1))


@pytest.mark.parametrize("name", CUBES)
def test_a_cut_file_is_called_truncated(tmp_path, name):
    with pytest.raises(SceneError, match="truncated"):
        load_scene(write(tmp_path / name, CUBES[name][:-25]))


def test_named_solids_stay_apart(tmp_path):
    level = load_scene(write(tmp_path / "a.stl", stl_text(("UnWalk wall", 0), ("Player", (4, 0, 2)))))
    assert (level.layers, level.player) == (("UnWalk", "Default"), (-4, 0, 2))


def test_a_ply_without_usable_faces(tmp_path):
    text = ply("ascii").decode()
    with pytest.raises(SceneError, match="point cloud"):
        load_scene(write(tmp_path / "a.ply", text.replace("element face 8", "element face 0")))
    with pytest.raises(SceneError, match="face index 9 is out of range"):
        load_scene(write(tmp_path / "a.ply", text.replace("\n3 0 1 3", "\n3 0 1 9")))


@pytest.mark.parametrize("suffix", ["glb", "gltf", "obj", "stl", "ply"])
def test_what_trimesh_writes_is_read_with_x_negated(tmp_path, suffix):
    source = trimesh.creation.annulus(1, 2, 3, sections=7).apply_translation([5, 1, 2])
    source.export(tmp_path / f"ring.{suffix}")
    mesh = SceneObject(mesh=tmp_path / f"ring.{suffix}").mesh
    assert mesh.triangles[:, ::-1] == pytest.approx(source.triangles * (-1, 1, 1), abs=1e-6)
    assert mesh.volume == pytest.approx(source.volume)


def test_a_mesh_joins_every_node_in_its_place(tmp_path):
    nodes = [
        {"mesh": 0, "translation": [3, 0, 0], "children": [1]},
        {"mesh": 0, "translation": [0, 2, 0], "scale": [-1, 1, 1]},
    ]
    mesh = SceneObject(mesh=write(tmp_path / "two.glb", Gltf(nodes).glb())).mesh
    assert mesh.bounds == pytest.approx(np.array([[-3.4, -0.4, -0.4], [-2.6, 2.4, 0.4]]))
    assert mesh.volume == pytest.approx(2 * 0.8**3)


def test_users_of_a_file_share_its_mesh_until_it_changes(tmp_path):
    path = write(tmp_path / "box.obj", obj_boxes(("Box", 0, 1)))
    first = read_mesh(path)[0]
    assert SceneObject(mesh=str(path))._inner.geometry is first
    write(path, obj_boxes(("Box", 0, 3)))
    assert (read_mesh(path)[0].vertices.max(), first.vertices.max()) == (1.5, 0.5)


@pytest.mark.parametrize(
    "relaid",
    [
        lambda rows: [f"{row} 1 1 1" for row in rows],
        lambda rows: [row + " 3" * (number % 4) for number, row in enumerate(rows)],
        lambda rows: [" ".join(rows)],
        lambda rows: " ".join(rows).split(),
    ],
    ids=["extra values", "some extra values", "one line", "a line for each value"],
)
def test_text_ply_rows_however_they_lie_on_lines(tmp_path, relaid):
    header, mark, body = ply("ascii").decode().partition("end_header\n")
    mesh = load_scene(write(tmp_path / "a.ply", header + mark + "\n".join(relaid(body.splitlines())))).objects[0].mesh
    assert (len(mesh.faces), mesh.area, mesh.volume) == (12, 6, pytest.approx(1))


def test_text_ply_rows_that_fit_neither_lines_nor_the_header(tmp_path):
    with pytest.raises(SceneError, match="rows do not match"):
        load_scene(write(tmp_path / "a.ply", ply("ascii").replace(b" 7\n", b" 7 ") + b"0 0"))


def test_ply_triangle_strips(tmp_path):
    header = "ply\nformat ascii 1.0\nelement vertex 6\nproperty float x\nproperty float y\nproperty float z\n"
    header += "element tristrips 2\nproperty list int int vertex_indices\nend_header\n"
    rows = "0 0 0\n0 0 2\n2 0 0\n2 0 2\n4 0 0\n4 0 2\n8 0 1 2 3 -1 2 3 4\n4 4 3 5 -1\n"
    mesh = load_scene(write(tmp_path / "a.ply", header + rows)).objects[0].mesh
    assert (mesh.area, mesh.face_normals.tolist()) == (8, [[0, 1, 0]] * 4)
