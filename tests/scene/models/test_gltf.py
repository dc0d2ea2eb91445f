import json
import sys

import numpy as np
import pytest
import trimesh

from scene import SceneError, load_scene
from scene.shapes.geometry import ANY_WINDING
from tests.support.model_files import CORNERS, TRIANGLES, Gltf, blocked, write

EIGHT = {"center": [0, 0, 0], "size": [8, 8]}


@pytest.fixture
def load(tmp_path):
    return lambda gltf, **options: load_scene(write(tmp_path / "model.glb", gltf.glb()), **options)


def test_report_15_nodes_place_their_instances(load):
    row = {"name": "Row", "translation": [2.5, 0, 0.5], "rotation": [0, 0.70710678, 0, 0.70710678], "children": [1, 2]}
    a, b = ({"name": name, "mesh": 0, "translation": [x, 0, 0]} for name, x in (("A", 1), ("B", -2)))
    level = load(Gltf([row, a, b]), layers={"UnWalk": ["Row"]})
    assert [item.path for item in level.objects if item.shape] == ["Row/A", "Row/B"]
    assert level["A"].world_position == pytest.approx((-2.5, 0, -0.5))
    assert level["B"].world_position == pytest.approx((-2.5, 0, 2.5))
    assert level["A"]._inner.geometry is level["B"]._inner.geometry
    assert blocked(level, **EIGHT) == [(1, 3), (1, 6)]


def test_report_16_two_materials_are_one_object(load):
    level = load(Gltf([{"name": "Wall", "mesh": 0, "translation": [0.5, 0, 0.5]}], parts=2), layers={"UnWalk": "Wall"})
    (wall,) = level.objects
    assert (wall.name, len(wall.mesh.faces), wall._inner.geometry.filling) == ("Wall", 12, ANY_WINDING)
    assert wall.mesh.volume == pytest.approx(0.8**3)
    assert blocked(level, **EIGHT) == [(3, 4)]


@pytest.mark.parametrize("seed", range(12))
def test_any_tree_of_transforms_lands_where_its_matrices_say(load, seed):
    random = np.random.default_rng(seed)
    nodes, worlds = [], []
    for index in range(8):
        w, x, y, z = turn = random.normal(size=4) if index % 3 else np.eye(4)[random.integers(4)]
        scale, shift = random.uniform(0.5, 2, 3) * random.choice([-1, 1], 3), random.normal(size=3)
        local = trimesh.transformations.quaternion_matrix(turn) @ np.diag([*scale, 1])
        local[:3, 3] = shift
        keys = {"rotation": [x, y, z, w], "scale": scale.tolist(), "translation": shift.tolist()}
        if random.random() < 0.4:
            local[:3, 0] = random.normal(size=3) * random.choice([0, 1, 1])  # Sheared, or flattened.
            keys = {"matrix": local.T.ravel().tolist()}
        parent = int(random.integers(-1, index)) if index else -1
        nodes.append({"name": f"N{index}", "mesh": 0, "children": [], **keys})
        worlds.append(local if parent < 0 else worlds[parent] @ local)
        if parent >= 0:
            nodes[parent]["children"].append(index)
    level = load(Gltf(nodes))
    for index, world in enumerate(worlds):
        mesh = level[f"N{index}"].mesh
        assert mesh.vertices == pytest.approx(trimesh.transform_points(0.8 * CORNERS, world) * (-1, 1, 1), abs=1e-5)
        with np.errstate(all="ignore"):
            assert mesh.volume == pytest.approx(0.8**3 * abs(np.linalg.det(world)), abs=1e-4)


def test_an_index_may_be_written_with_a_point(load):
    assert len(load(Gltf([{"mesh": 0.0}])).objects[0].mesh.faces) == 12


def test_repeated_and_absent_names(load):
    level = load(Gltf([{"name": "Rock", "mesh": 0}, {"name": "Rock", "mesh": 0}, {"mesh": 0}, {}]))
    assert [item.path for item in level.objects] == ["Rock[1]", "Rock[2]", "Cube", "Node 3"]


def test_a_layer_comes_from_the_nearest_property_or_name(load):
    nodes = [
        {"name": "Unwalkable", "children": [1, 2]},
        {"name": "Wall", "mesh": 0},
        {"name": "Puddle", "mesh": 0, "extras": {"Layer": "Water"}},
        {"name": "Crate_UNWALK", "mesh": 0},
        {"name": "Floor", "mesh": 0, "extras": "not a table"},
    ]
    level = load(Gltf(nodes))
    assert [item.layer for item in level.objects] == ["UnWalk", "UnWalk", "Water", "UnWalk", "Default"]
    assert not level.warnings


def test_a_mesh_property_sets_the_layer_too(load):
    gltf = Gltf([{"mesh": 0}])
    gltf.keys["meshes"][0]["extras"] = {"layer": "Unwalkable"}
    assert load(gltf).settings.unwalkable == ("Unwalkable",)


def test_a_material_gives_a_colour_and_never_stops_a_load(load):
    gltf = Gltf([{"mesh": 0}])
    gltf.primitive["material"] = 0
    gltf.keys["images"] = [{"uri": "missing.png"}]
    assert load(gltf).objects[0].color is None
    gltf.keys["materials"] = [{"pbrMetallicRoughness": {"baseColorFactor": [1, 0.2176, 0, 1]}}]
    assert load(gltf).objects[0].color == "#ff7f00"


def test_interleaved_quantised_and_sparse_positions(load):
    gltf = Gltf([{"mesh": 0}])
    padded = np.column_stack([CORNERS * 2 * 32767, np.arange(8)]).astype("<i2")
    sparse = {"count": 1, "indices": {"bufferView": gltf.view(bytes([7])), "componentType": 5121}}
    sparse["values"] = {"bufferView": gltf.view(bytes(6))}
    gltf.primitive["attributes"]["POSITION"] = gltf.accessor(padded, type="VEC3", normalized=True, sparse=sparse)
    gltf.keys["bufferViews"][-1]["byteStride"] = 8
    assert load(gltf).objects[0].mesh.vertices.tolist() == [*(CORNERS[:7] * (-2, 2, 2)).tolist(), [0, 0, 0]]


@pytest.mark.parametrize(("mode", "corners"), [(5, [0, 1, 2, 3]), (6, [0, 1, 3, 2])])
def test_strips_and_fans_are_read_and_lines_ignored(load, mode, corners):
    gltf = Gltf([{"mesh": 0}], parts=2)
    gltf.primitive |= {"mode": mode, "indices": gltf.accessor(np.array(corners, "<u2"))}
    gltf.keys["meshes"][0]["primitives"][1]["mode"] = 1
    mesh = load(gltf).objects[0].mesh
    assert mesh.area == pytest.approx(0.64)
    assert mesh.face_normals.tolist() == [[1, 0, 0], [1, 0, 0]]


def test_gpu_instances_become_children(load):
    gltf = Gltf([{"name": "UnWalk trees", "mesh": 0, "translation": [0.5, 0, 0.5]}])
    attributes = {"TRANSLATION": gltf.accessor(np.array([[1, 0, 0], [-2, 0, 1]], "<f4"))}
    gltf.keys["nodes"][0]["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}
    assert blocked(load(gltf), **EIGHT) == [(2, 4), (5, 5)]


def test_draco_is_decoded_or_refused(load, monkeypatch):
    draco = pytest.importorskip("DracoPy")
    gltf = Gltf([{"mesh": 0}])
    view = gltf.view(draco.encode(2 * CORNERS, TRIANGLES))
    gltf.primitive["extensions"] = {"KHR_draco_mesh_compression": {"bufferView": view}}
    assert load(gltf).objects[0].mesh.volume == pytest.approx(8, rel=1e-3)
    monkeypatch.setitem(sys.modules, "DracoPy", None)
    assert load(gltf).objects[0].mesh.volume == pytest.approx(0.8**3)  # From the plain data beside it.
    del gltf.keys["accessors"][0]["bufferView"]
    with pytest.raises(SceneError, match=r"node 'Cube': .*pip install DracoPy"):
        load(gltf)


def test_quantised_draco_positions_are_normalized(load):
    draco = pytest.importorskip("DracoPy")
    gltf = Gltf([{"mesh": 0}])
    view = gltf.view(draco.encode((2 * 32767 * CORNERS).astype(np.int16), TRIANGLES))
    gltf.primitive["extensions"] = {"KHR_draco_mesh_compression": {"bufferView": view}}
    gltf.keys["accessors"][0] = {"type": "VEC3", "componentType": 5122, "normalized": True, "count": 8}
    assert load(gltf).objects[0].mesh.bounds == pytest.approx(np.array([[-1] * 3, [1] * 3]), abs=0.001)


def test_meshopt_is_read_from_its_plain_fallback_or_refused(tmp_path):
    keys = json.loads(Gltf([{"mesh": 0}]).text())
    keys["bufferViews"][0]["extensions"] = {"EXT_meshopt_compression": {"buffer": 1}}
    keys["buffers"][0]["extensions"] = {"EXT_meshopt_compression": {"fallback": True}}
    assert load_scene(write(tmp_path / "a.gltf", json.dumps(keys))).objects[0].mesh.volume == pytest.approx(0.8**3)
    del keys["buffers"][0]["uri"]
    with pytest.raises(SceneError, match="meshopt compression is not read"):
        load_scene(write(tmp_path / "a.gltf", json.dumps(keys)))


@pytest.mark.parametrize("spelling", ["36.0", "36.00", "3.6e1", "360E-1"])
def test_a_whole_number_however_it_is_spelled(tmp_path, spelling):
    text = Gltf([{"mesh": 0}]).text().replace('"count": 36', f'"count": {spelling}')
    assert spelling in text
    assert len(load_scene(write(tmp_path / "a.gltf", text)).objects[0].mesh.faces) == 12


def test_only_the_default_scene_is_read_and_that_is_said(load):
    gltf = Gltf([{"name": "UnWalk A", "mesh": 0}, {"name": "UnWalk B", "mesh": 0}])
    gltf.keys |= {"scenes": [{"nodes": [0]}, {"nodes": [1]}], "scene": 1}
    level = load(gltf)
    assert [item.name for item in level.objects] == ["UnWalk B"]
    assert "2 scenes" in level.warnings[0]


def test_a_buffer_file_is_found_recorded_or_named(tmp_path):
    gltf = Gltf([{"mesh": 0}])
    path = write(tmp_path / "model.gltf", gltf.text("Data\\my%20%E5%A2%99.bin"))
    with pytest.raises(SceneError, match=r"model\.gltf: node 'Cube': .*\.bin': no such file"):
        load_scene(path)
    buffer = write(tmp_path / "Data" / "my 墙.bin", gltf.data)
    assert load_scene(path)._inner.files == (path, buffer)
    write(buffer, gltf.data[:100])
    with pytest.raises(SceneError, match="truncated"):
        load_scene(path)


def test_a_buffer_at_an_address_is_refused(tmp_path):
    with pytest.raises(SceneError, match="never opened"):
        load_scene(write(tmp_path / "model.gltf", Gltf([{"mesh": 0}]).text("https://example.invalid/data.bin")))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda g: g.keys["nodes"][0].update(children=[0]), "own ancestor.*'A' -> 'A'"),
        (lambda g: g.keys["nodes"][0].update(mesh=-1), "-1 is out of range: there are 1 meshes"),
        (lambda g: g.keys["nodes"][0].update(scale=[1, float("nan"), 1]), "node 'A': scale must be a finite"),
        (lambda g: g.keys["accessors"][0].update(count=5), "node 'A': face index 7 is out of range"),
        (lambda g: g.keys["accessors"][0].update(count=9), "do not fit"),
        (lambda g: g.keys["accessors"][0].pop("bufferView"), "holds no data"),
        (lambda g: g.keys["asset"].update(version="1.0"), "export it as glTF 2"),
        (lambda g: g.keys["nodes"][0].pop("mesh"), "no triangles"),
    ],
)
def test_damage_is_named(load, spoil, message):
    gltf = Gltf([{"name": "A", "mesh": 0}])
    spoil(gltf)
    with pytest.raises(SceneError, match=message):
        load(gltf)


def test_a_skinned_mesh_goes_by_its_joints_and_not_by_its_node(load):
    rig = {"name": "Rig", "translation": [4, 0, 0], "scale": [2, 2, 2], "children": [1, 2]}
    gltf = Gltf([rig, {"name": "Bone", "translation": [0, 1, 0]}, {"name": "Door", "mesh": 0, "skin": 0}])
    # As Blender writes it: the vertices are where they stand in the world, and the matrix undoes the bone's.
    unbind = np.array([[0.5, 0, 0, 0, 0, 0.5, 0, 0, 0, 0, 0.5, 0, -2, -1, 0, 1]], "<f4")
    gltf.keys["skins"] = [{"joints": [1], "inverseBindMatrices": gltf.accessor(unbind, type="MAT4")}]
    assert load(gltf)["Door"].mesh.bounds == pytest.approx(np.array([[-0.4] * 3, [0.4] * 3]))


def test_a_name_in_a_local_code_page_and_a_repeated_key(tmp_path):
    text = Gltf([{"name": "UnWalk 墙体", "mesh": 0}]).text().replace('"mesh": 0', '"mesh": 7, "mesh": 0')
    (wall,) = load_scene(write(tmp_path / "a.gltf", text.encode("gbk"))).objects
    assert (wall.layer, len(wall.mesh.faces)) == ("UnWalk", 12)
