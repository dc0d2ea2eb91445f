import numpy as np
import pytest
import trimesh
import xxhash

from scene.formats.load import load_scene
from scene.formats.unity.importer import _parts_of
from scene.models.fbx import parse_fbx
from tests.support.model_files import collada, fbx_text
from tests.support.unity import UNWALK, Handle, Ref, moved

OBJ = "o Ignored\nv 1 0 0\nv 2 0 0\nv 1 1 1\nv 5 5 5\ng Small\nf 1 2 3\ng Large\nf 1 2 4\n"
ROOTS = {
    "table": Handle(100004, 400004),
    "2019": Handle(-927199367670048503, -4216859302048453862),
    "2020": Handle(919132149155446097, -8679921383154817045),
}
METAS = {
    "table": {"fileIDToRecycleName": {100000: "Large", 100004: "//RootNode", 400004: "//RootNode", 4300002: "Small"}},
    "2019": {"internalIDToNameTable": []},
    "2020": {"internalIDToNameTable": [], "meshes": {"fileIdsGeneration": 2}},
}


def hashed(text):
    return int.from_bytes(xxhash.xxh64(text.encode()).digest(), signed=True)


def model(scene, meta, name="Rocks.obj", content=OBJ, **meshes):
    settings = meta | {"meshes": {"globalScale": 2, "useFileScale": 1, **meta.get("meshes", {}), **meshes}}
    return scene.project.asset(name, content, ModelImporter=settings)


def with_mesh(scene, key, guid):
    scene.attach(scene.add("Rock", layer=UNWALK), "MeshCollider", m_Mesh=Ref(key, guid))
    return scene.load()


@pytest.mark.parametrize(
    ("meta", "key"),
    [
        (METAS["table"], 4300002),
        ({"internalIDToNameTable": [{"first": {43: -77}, "second": "Small"}]}, -77),
        (METAS["2020"], hashed("Type:Mesh->Small0")),
    ],
)
def test_which_mesh_mirrored_and_scaled(scene, meta, key):
    assert with_mesh(scene, key, model(scene, meta))["Rock"].mesh.bounds.tolist() == [[-4, 0, 0], [-2, 2, 2]]


def test_an_unknown_mesh_id_is_not_guessed(scene):
    assert "mesh 5: Assets/Rocks.obj: none of its 2 meshes" in with_mesh(scene, 5, model(scene, {})).warnings[0]


def glb():
    box = trimesh.creation.box(bounds=[[1, 0, 0], [2, 1, 3]])
    return trimesh.Scene({"Box": box}).export(file_type="glb")


def test_a_gltf_with_one_mesh_means_that_mesh(scene):
    guid = scene.project.asset("Box.GLB", glb(), ScriptedImporter={"serializedVersion": 2})
    assert with_mesh(scene, 5, guid)["Rock"].mesh.bounds.tolist() == [[-2, 0, 0], [-1, 1, 3]]


def test_a_placed_gltf_is_told_by_its_overrides(scene):
    guid = scene.project.asset("Box.glb", glb(), ScriptedImporter={"serializedVersion": 2})
    instance = scene.instance(guid, [(7, "m_Name", "Shed"), (7, "m_Layer", UNWALK), *moved(8, (5, 0, 0))])
    scene.attach(scene.placeholder(instance, guid, Handle(7, 8)), "MeshCollider", m_Mesh=Ref(5, guid))
    assert scene.load()["Shed"].mesh.bounds.tolist() == [[3, 0, 0], [4, 1, 3]]


@pytest.mark.parametrize(
    ("era", "child"),
    [
        ("table", 100000),
        ("2019", hashed("Type:GameObject->//RootNode/Large0")),
        ("2020", hashed("Type:GameObject->//RootNode/root/Large0")),
    ],
)
def test_a_placed_model_with_generated_colliders(scene, era, child):
    guid = model(scene, METAS[era], addColliders=1)
    scene.instance(guid, [*moved(ROOTS[era].transform, (1, 0, 0)), (child, "m_Layer", UNWALK)])
    level = scene.load()
    assert level["Rocks/Large"].mesh.bounds.tolist() == [[-9, 0, 0], [-1, 10, 10]]
    assert (level["Large"].layer, level["Small"].layer, level.warnings) == ("UnWalk", "Default", ())


def test_a_collider_on_an_unresolved_child_is_named(scene):
    guid = model(scene, METAS["2020"])
    instance = scene.instance(guid, [(7, "m_Layer", UNWALK)])
    scene.attach(scene.placeholder(instance, guid, Handle(7, 8)), "BoxCollider", m_Size=(1, 1, 1))
    level = scene.load()
    assert "BoxCollider of 'Rocks/?' on layer 'UnWalk' is left out" in level.warnings[0]
    assert level.layers == ()


def test_a_generated_collider_on_an_unresolved_child_is_named(scene):
    scene.instance(model(scene, METAS["2020"], addColliders=1), [(7, "m_Layer", UNWALK)])
    assert "MeshCollider in 'Rocks' on layer 'UnWalk' is left out" in scene.load().warnings[0]


@pytest.mark.parametrize(("generated", "words"), [(0, "may have the wrong size"), (1, "a MeshCollider in 'House'")])
def test_an_unreadable_model_that_may_block(scene, generated, words):
    guid, root = model(scene, METAS["2020"], "House.max", "3ds Max", addColliders=generated), ROOTS["2020"]
    instance = scene.instance(guid, [(root.id, "m_Layer", UNWALK)])
    scene.attach(scene.placeholder(instance, guid, root), "BoxCollider", m_Size=(1, 1, 1))
    (warning,) = scene.load().warnings
    assert words in warning


def test_pivots_move_the_origin_and_nothing_else():
    keys = {"Lcl Translation": (10, 0, 0), "RotationPivot": (1, 2, 0), "Lcl Rotation": (0, 0, 90)}
    nodes = [("Door", None, True, keys | {"GeometricTranslation": (0, 0, 4)})]
    nodes += [("Knob", 0, False, {"Lcl Translation": (3, 0, 0)})]
    source = parse_fbx(fbx_text(nodes, vertices=[[0, 0, 0], [1, 0, 0], [0, 1, 0]], polygons=[[0, 1, 2]]).encode())
    door, knob = _parts_of(source, 0.5)
    assert door.matrix[:3, 3] == pytest.approx([5.5, 1, 0])
    assert door.mesh.vertices[0].tolist() == [0.5, -1, 2]
    assert (door.matrix @ knob.matrix)[:3, 3] == pytest.approx(source.world_matrices()[-1][:3, 3] * 0.5)


@pytest.mark.parametrize("z_up", [False, True])
@pytest.mark.parametrize("other_tops", [[], [("Post", None, True, {"Lcl Translation": (0, 0, 50)})]])
def test_a_placed_fbx_lies_where_the_model_reader_puts_it(scene, other_tops, z_up):
    door = {"Lcl Translation": (30, 0, 10), "Lcl Rotation": (0, 30, 0), "Lcl Scaling": (100, 50, 20)}
    door |= {"RotationPivot": (5, 0, 0), "GeometricTranslation": (0, 1, 0)}
    nodes = [("Door", None, True, door), ("Knob", 0, True, {"Lcl Translation": (2, 0, 0)}), *other_tops]
    text = fbx_text(nodes, unit=1, z_up=z_up)
    scene.instance(model(scene, METAS["2020"], "Gate.fbx", text, addColliders=1, globalScale=1))
    level, plain = scene.load(), load_scene(scene.path.with_name("Gate.fbx"))
    door_path = "Gate/Door" if other_tops else "Gate"  # A lone top node is the root.
    for path, name in ((door_path, "Door"), (f"{door_path}/Knob", "Knob")):
        assert level[path].mesh.bounds == pytest.approx(plain[name].mesh.bounds, abs=1e-5)
    assert level[door_path].scale == pytest.approx((100, 50, 20))


@pytest.mark.parametrize(("use_file_scale", "width"), [(1, 0.02), (0, 2)])
def test_an_fbx_mesh_has_the_import_scale_and_not_its_node_s(scene, use_file_scale, width):
    text = fbx_text([("Cube", None, True, {"Lcl Scaling": (100, 100, 100)})], unit=1)
    guid = model(scene, METAS["2020"], "Cube.fbx", text, useFileScale=use_file_scale)
    assert with_mesh(scene, hashed("Type:Mesh->Cube0"), guid)["Rock"].mesh.extents == pytest.approx([width] * 3)


@pytest.mark.parametrize("meshes", [{"globalScale": ".00999999978"}, {}])
def test_a_meta_without_use_file_scale_applies_the_unit_once(scene, meshes):
    text = fbx_text([("Cube", None, True, {})], unit=1)
    guid = scene.project.asset("Cube.fbx", text, ModelImporter={"serializedVersion": 16, "meshes": meshes})
    assert with_mesh(scene, 4300000, guid)["Rock"].mesh.extents == pytest.approx([0.01] * 3)


@pytest.mark.parametrize(
    ("meta", "second"),
    [
        (METAS["2020"], hashed("Type:Transform->//RootNode/root/Door 1/Transform0")),
        ({"fileIDToRecycleName": {100000: "Door", 100002: "Door 1", 400000: "Door", 400002: "Door 1"}}, 400002),
    ],
)
def test_the_second_of_two_namesakes_is_numbered(scene, meta, second):
    text = fbx_text([("Gate", None, False, {}), ("Door", 0, True, {}), ("Door", 0, True, {})])
    scene.instance(model(scene, meta, "Gate.fbx", text, addColliders=1), moved(second, (0, 0, 5)))
    level = scene.load()
    assert [level[name].world_position[2] for name in ("Gate/Door", "Gate/Door 1")] == [0, 5]


def test_a_placed_fbx_always_inherits_its_parents_scale(scene):
    text = fbx_text([("Rack", None, False, {"Lcl Scaling": (4, 1, 1)}), ("Box", 0, True, {"InheritType": 2})])
    scene.instance(model(scene, METAS["2020"], "Rack.fbx", text, addColliders=1, globalScale=1))
    assert scene.load()["Box"].mesh.extents.tolist() == [4, 1, 1]


def test_a_placed_collada_file_is_stood_upright_and_takes_only_the_import_scale(scene):
    tower = '<node name="Tower"><translate>1 2 3</translate><scale>1 1 4</scale><instance_geometry url="#cube"/></node>'
    text = collada(tower + '<node name="Sun"/>', asset='<unit meter="0.0254"/><up_axis>Z_UP</up_axis>')
    guid = model(scene, METAS["2020"], "Keep.dae", text, addColliders=1)
    scene.instance(guid)
    level = with_mesh(scene, hashed("Type:Mesh->Tower0"), guid)
    assert level["Keep/Tower"].mesh.bounds == pytest.approx(np.array([[-3, 2, -5], [-1, 10, -3]]))
    assert level["Rock"].mesh.extents.tolist() == [2, 2, 2]
