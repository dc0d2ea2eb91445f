import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from scene import SceneError, load_scene
from scene.models.fbx import read_fbx
from scene.models.load import read_mesh
from scene.models.nodes import affine
from tests.support import SHARED, needs_shared
from tests.support.model_files import FBX_6, QUADS, binary_fbx, fbx_text, write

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
    assert read_fbx(path).nodes[0].pivot.tolist() == [1, 0, 0]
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
    cases = {fbx_text(TOWER, version=5800): "FBX 5.8 is too old", text[:-40]: "truncated", "v 0 0 0": "not an FBX"}
    for content, message in cases.items():
        with pytest.raises(SceneError, match=message):
            load_scene(write(tmp_path / "a.fbx", content))


def test_fbx_6_text(tmp_path):
    level = load_scene(write(tmp_path / "a.fbx", FBX_6))
    assert [item.path for item in level.objects] == ["UnWalk 墙", "UnWalk 墙/Copy"]
    assert level["UnWalk 墙"].mesh.bounds.tolist() == [[-7, 0, -10], [-5, 0, -7]]
    assert level["Copy"].mesh.bounds.tolist() == [[-7, 4, -10], [-5, 4, -7]]
    assert level.warnings == ()


@pytest.mark.parametrize(
    "variant", [{"version": 6100}, {"order": ">"}, {"order": ">", "width": 8}, {"on_node": [(b"Channels", np.int8(2))]}]
)
def test_binary_variants(tmp_path, variant):
    (crate,) = load_scene(write(tmp_path / "a.fbx", binary_fbx(b"Crate", **variant)), scale=100).objects
    assert (crate.name, crate.mesh.volume) == ("Crate", pytest.approx(1))


def test_concave_and_folded_polygons_keep_their_area(fbx):
    def mesh(ring):
        return load_scene(fbx([("Face", None, True, {})], vertices=ring, polygons=[range(len(ring))]))["Face"].mesh

    turns = np.linspace(0, np.pi / 2, 7)
    walkway = mesh([(r * np.cos(t), 0, r * np.sin(t)) for r, way in ((10, turns), (8, turns[::-1])) for t in way])
    assert (walkway.area, len(walkway.faces)) == (pytest.approx(27.95, abs=0.005), 12)
    assert len(mesh([(0, 0, 4), (0, 0, 0), (2, 0, -2), (2, -1, -2), (4, -1, 0), (4, -1, 4), (0, -1, 4)]).faces) == 5


@pytest.mark.parametrize(("inherits", "extents"), [(0, [1, 1, 4]), (1, [4, 1, 1]), (2, [1, 1, 1])])
def test_how_a_parents_scale_is_inherited(fbx, inherits, extents):
    child = {"Lcl Translation": (10, 0, 0), "Lcl Rotation": (0, 90, 0), "InheritType": inherits}
    mesh = load_scene(fbx([("Rack", None, False, {"Lcl Scaling": (4, 1, 1)}), ("Box", 0, True, child)]))["Box"].mesh
    assert (*mesh.centroid, *mesh.extents) == pytest.approx([-40, 0, 0, *extents])


def test_geometric_rotation_ignores_the_rotation_order(fbx):
    beam = {"GeometricRotation": (90, 90, 0), "GeometricScaling": (8, 1, 2), "RotationOrder": 5, "RotationActive": 1}
    assert load_scene(fbx([("Beam", None, True, beam)]))["Beam"].mesh.extents == pytest.approx([1, 2, 8])


@pytest.mark.parametrize("active", [0, 1])
@pytest.mark.parametrize(("code", "order"), list(enumerate(["xyz", "xzy", "yzx", "yxz", "zxy", "zyx"])))
def test_a_transform_is_the_product_that_autodesk_documents(fbx, code, order, active):
    def turn(name, order="xyz"):
        return affine(Rotation.from_euler(order, keys[name][["xyz".index(axis) for axis in order]], True).as_matrix())

    def move(name, sign=1):
        return affine(np.eye(3), sign * keys[name])

    names = "Lcl Translation,Lcl Rotation,Lcl Scaling,PreRotation,PostRotation"
    names += ",RotationOffset,RotationPivot,ScalingOffset,ScalingPivot"
    keys = dict(zip(names.split(","), np.random.default_rng(code).uniform(-90, 90, (9, 3)), strict=True))
    rotation = turn("Lcl Rotation")
    if active:
        rotation = turn("PreRotation") @ turn("Lcl Rotation", order) @ turn("PostRotation").T
    expected = move("Lcl Translation") @ move("RotationOffset") @ move("RotationPivot") @ rotation
    expected = expected @ move("RotationPivot", -1) @ move("ScalingOffset") @ move("ScalingPivot")
    expected = expected @ affine(np.diag(keys["Lcl Scaling"])) @ move("ScalingPivot", -1)
    (node,) = read_fbx(fbx([("Arm", None, True, keys | {"RotationOrder": code, "RotationActive": active})])).nodes
    assert node.matrix == pytest.approx(expected)


def test_a_template_gives_the_properties_that_a_node_lacks(tmp_path):
    template = """Definitions: { ObjectType: "Model" { PropertyTemplate: "FbxNode" { Properties70: {
        P: "Lcl Scaling", "Lcl Scaling", "", "A",2,2,2 } } } }
    """
    text = fbx_text([*TOWER, ("Shed", None, True, {})]).replace("Objects:", template + "Objects:")
    assert [item.scale for item in load_scene(write(tmp_path / "a.fbx", text)).objects] == [(1, 1, 4), (2, 2, 2)]


def test_surfaces_that_are_left_out_are_named(tmp_path):
    text = fbx_text([*TOWER, ("Screen", None, False, {}), ("Stray", None, True, {})])
    text = text.replace('Screen", "Null"', 'Screen", "NurbsSurface"').replace('C: "OO",12,0', "")
    curved, loose, _ = load_scene(write(tmp_path / "a.fbx", text)).warnings
    assert ("NURBS" in curved, "'Screen'" in curved, "'Stray'" in loose) == (True, True, True)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("*24 {\na: -0.5,", "*24 {\na: ", "Vertices does not hold its 24 numbers"),
        ("a: -0.5,", "a: -0..5,", "line 16: Vertices has a broken number"),
        ("a: 0,", "a: 8,", "face index 8 is out of range"),
        ("a: 0,", "a: 0.5,", "face index 0.5 is out of range"),
        ("Connections", "}\nConnections", "braces do not match"),
        ("1,2,3", "1,2,nan", "node 'Tower': Lcl Translation must be a number"),
    ],
)
def test_damage_is_named(tmp_path, old, new, message):
    with pytest.raises(SceneError, match=f"a.fbx: .*{message}"):
        load_scene(write(tmp_path / "a.fbx", fbx_text(TOWER).replace(old, new, 1)))


@needs_shared
def test_a_binary_file_from_blender(tmp_path):
    assert read_fbx(TORUS).unit == 0.01
    mesh = load_scene(TORUS)["Torus"].mesh
    assert len(mesh.faces) == 1152
    assert mesh.extents[0] == pytest.approx(mesh.extents[2], rel=1e-3)  # It lies flat.
    assert 1 < mesh.extents[0] < 5
    with pytest.raises(SceneError, match="truncated"):
        load_scene(write(tmp_path / "cut.fbx", TORUS.read_bytes()[:20_000]))
