import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest

from scene import SceneError, load_scene
from scene.models.fbx import read_fbx
from scene.models.load import read_mesh
from tests.support import SHARED, needs_shared
from tests.support.model_files import CORNERS, QUADS, fbx_text, write

TORUS = SHARED / "unity/projects/lague-boids/Assets/Models/Torus.fbx"
TOWER = [("Tower", None, True, {"Lcl Translation": (1, 2, 3), "Lcl Scaling": (1, 1, 4)})]


@pytest.fixture
def fbx(tmp_path):
    return lambda *args, **keys: write(tmp_path / "模型.FBX", fbx_text(*args, **keys))


def test_nodes_keep_their_names_parents_and_shared_mesh(fbx):
    row = ("UnWalk row", None, False, {"Lcl Translation": (2.5, 0, 0.5), "Lcl Rotation": (0, 90, 0)})
    level = load_scene(
        fbx([row, *[(name, 0, True, {"Lcl Translation": (x, 0, 0)}) for name, x in (("A", 1), ("B", -2))]])
    )
    assert [item.path for item in level.objects] == ["UnWalk row", "UnWalk row/A", "UnWalk row/B"]
    assert level["B"].world_position == pytest.approx((-2.5, 0, 2.5), abs=1e-6)
    assert level["A"]._inner.geometry is level["B"]._inner.geometry
    assert level["A"].mesh.volume == pytest.approx(1)


@pytest.mark.parametrize("up", ["y", "z"])
def test_the_headers_unit_and_axes_are_applied_once(fbx, up):
    path = fbx(TOWER, unit=50, z_up=True)
    bounds = np.array([[-1.5, 1, -2.5], [-0.5, 5, -1.5]]) / 2
    assert load_scene(path, up=up)["Tower"].mesh.bounds == pytest.approx(bounds)
    assert read_mesh(path)[0].vertices.max(axis=0) == pytest.approx(bounds[1])


def test_raw_nodes_hold_neither_unit_nor_axes(fbx):
    model = read_fbx(fbx(TOWER, unit=2.54, z_up=True))
    assert model.unit == pytest.approx(0.0254)
    assert model.nodes[0].matrix.tolist() == [[1, 0, 0, 1], [0, 1, 0, 2], [0, 0, 4, 3], [0, 0, 0, 1]]
    assert np.abs(model.nodes[0].mesh.vertices).max() == 0.5


def test_pivots_move_a_mesh_and_make_no_objects(fbx):
    door = {"RotationPivot": (1, 0, 0), "Lcl Rotation": (0, 180, 0), "GeometricTranslation": (0, 5, 0)}
    path = fbx([("Door", None, True, door), ("Knob", 0, True, {})])
    assert {"RotationPivot", "GeometricTranslation"} <= {node.pivot for node in read_fbx(path).nodes}
    level = load_scene(path)
    assert [item.path for item in level.objects] == ["Door", "Door/Knob"]
    assert level["Door"].mesh.centroid == pytest.approx([-2, 5, 0], abs=1e-5)
    assert level["Knob"].mesh.centroid == pytest.approx([-2, 0, 0], abs=1e-5)


def test_curves_and_missing_textures_do_not_stop_a_load(tmp_path):
    objects = """Objects: {
        Geometry: 2, "Geometry::", "Line" {
            Points: *6 { a: 0,0,0,1,1,1 }
            PointsIndex: *2 { a: 0,-2 }
        }
        Model: 3, "Model::Rail", "Line" { Version: 232 }
        Material: 4, "Material::Stone", "" { ShadingModel: "phong" }
        Texture: 5, "Texture::Stone", "" { RelativeFilename: "gone.png" }
    """
    links = 'Connections: {\nC: "OO",3,0\nC: "OO",2,3\nC: "OO",4,10\nC: "OP",5,4,"DiffuseColor"'
    text = fbx_text(TOWER).replace("Objects: {", objects).replace("Connections: {", links)
    level = load_scene(write(tmp_path / "a.fbx", text))
    assert [(item.name, item.shape) for item in level.objects] == [("Rail", None), ("Tower", "mesh")]


def binary_fbx(name, width=4, *, polygons=QUADS, on_node=((b"note", b""),), on_mesh=((b"note", b""),)):
    """A cube called `name`, with offsets of `width` bytes. Its node and its mesh may have (name, value) properties."""

    def custom(pairs):
        kinds = {int: b"int", bytes: b"KString"}
        return b"Properties70", [], *[(b"P", [key, kinds[type(item)], b"", b"U", item]) for key, item in pairs]

    def value(item):
        if isinstance(item, np.ndarray):
            packed = zlib.compress(item.tobytes())
            return item.dtype.char.encode() + struct.pack("<3I", item.size, 1, len(packed)) + packed
        if isinstance(item, bytes):
            return b"S" + struct.pack("<I", len(item)) + item
        return struct.pack("<cq", b"L", item) if item < 100 else struct.pack("<ci", b"I", item)  # Ids are 64-bit.

    def records(data, items):
        for key, properties, *children in items:
            body, start = b"".join(map(value, properties)), len(data)
            data += bytes(width) + len(properties).to_bytes(width, "little") + len(body).to_bytes(width, "little")
            data += bytes([len(key)]) + key + body
            if children:
                records(data, children)
            data[start : start + width] = len(data).to_bytes(width, "little")
        data += bytes(3 * width + 1)
        return bytes(data)

    version = 7400 if width == 4 else 7500
    corners = np.array([index for polygon in polygons for index in (*polygon[:-1], ~polygon[-1])], np.intc)
    cube = (
        b"Geometry",
        [1, b"Cube\0\1Geometry", b"Mesh"],
        (b"Vertices", [CORNERS]),
        (b"PolygonVertexIndex", [corners]),
        custom(on_mesh),
    )
    header = bytearray(b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", version))
    sections = [
        (b"FBXHeaderExtension", [], (b"FBXVersion", [version])),
        (b"Objects", [], cube, (b"Model", [2, name + b"\0\1Model", b"Mesh"], (b"Version", [232]), custom(on_node))),
        (b"Connections", [], (b"C", [b"OO", 2, 0]), (b"C", [b"OO", 1, 2])),
    ]
    return records(header, sections) + bytes(160)


@pytest.mark.parametrize("width", [4, 8])
@pytest.mark.parametrize(("encoding", "name"), [("utf-8", "UnWalk Стена"), ("cp1251", "UnWalk ?????")])
def test_a_binary_file_with_names_in_a_local_code_page(tmp_path, width, encoding, name):
    (wall,) = load_scene(write(tmp_path / "a.fbx", binary_fbx("UnWalk Стена".encode(encoding), width))).objects
    assert (wall.name, wall.layer, len(wall.mesh.faces)) == (name, "UnWalk", 12)


def test_loose_edges_and_points_are_passed_over(tmp_path):
    polygons = [[1, 6], *QUADS.tolist(), [0, 7], [3]]
    for content in (fbx_text(TOWER, polygons=polygons), *(binary_fbx(b"Tower", n, polygons=polygons) for n in (4, 8))):
        assert len(load_scene(write(tmp_path / "a.fbx", content))["Tower"].mesh.faces) == 12


def test_a_file_of_loose_edges_alone(tmp_path):
    for content in (fbx_text(TOWER, polygons=[[0, 7]]), binary_fbx(b"Tower", polygons=[[0, 7]])):
        with pytest.raises(SceneError, match="no triangles"):
            load_scene(write(tmp_path / "a.fbx", content))


@pytest.mark.parametrize(
    ("properties", "layer"),
    [
        ({"on_node": [(b"Layer", "泥".encode())], "on_mesh": [(b"layer", b"Road")]}, "泥"),
        ({"on_mesh": [(b"layer", b"Road")]}, "Road"),
        ({"on_node": [(b"layer", 800)]}, "800"),
        ({"on_node": [(b"player", b"Road"), (b"layer", b" ")]}, "Default"),
    ],
)
def test_a_layer_property_in_a_binary_file(tmp_path, properties, layer):
    (item,) = load_scene(write(tmp_path / "a.fbx", binary_fbx(b"Tower", **properties))).objects
    assert (item.name, item.layer) == ("Tower", layer)


def test_a_layer_property_in_a_text_file(tmp_path):
    door = {"RotationPivot": (1, 0, 0), "mark": (0, 0, 0)}
    text = fbx_text([*TOWER, ("Door", None, True, door), ("Knob", 1, True, {})])
    text = text.replace('"mark", "Vector3D", "Vector", "",0,0,0', '"layer", "KString", "", "U", "Doors"')
    found = [(item.path, item.layer) for item in load_scene(write(tmp_path / "a.fbx", text)).objects]
    assert found == [("Tower", "Default"), ("Door", "Doors"), ("Door/Knob", "Doors")]


def test_old_cut_and_foreign_files_are_named(tmp_path):
    text = fbx_text(TOWER)
    cases = {fbx_text(TOWER, version=6100): "FBX 6.1 is too old", text[:-40]: "truncated", "v 0 0 0": "not an FBX"}
    for content, message in cases.items():
        with pytest.raises(SceneError, match=message):
            load_scene(write(tmp_path / "a.fbx", content))


def test_a_crash_of_the_native_reader_is_an_error(fbx, monkeypatch):
    run = subprocess.run
    monkeypatch.setattr(
        subprocess, "run", lambda _, **keys: run([sys.executable, "-c", "import os; os._exit(139)"], **keys)
    )
    with pytest.raises(SceneError, match="crashed"):
        load_scene(fbx(TOWER))


@needs_shared
def test_a_binary_file_from_blender(tmp_path):
    assert read_fbx(TORUS).unit == 0.01
    mesh = load_scene(TORUS)["Torus"].mesh
    assert len(mesh.faces) == 1152
    assert mesh.extents[0] == pytest.approx(mesh.extents[2], rel=1e-3)  # It lies flat.
    assert 1 < mesh.extents[0] < 5
    with pytest.raises(SceneError, match="truncated"):
        load_scene(write(tmp_path / "cut.fbx", TORUS.read_bytes()[:20_000]))
