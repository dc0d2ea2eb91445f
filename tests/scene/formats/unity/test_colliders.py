import sys

import numpy as np
import pytest

from pathing import build_grid, find_path
from scene.errors import SceneError
from scene.formats.load import load_scene
from scene.formats.writer import save_scene
from tests.support.unity import BUILT_IN, UNWALK, Ref, UnityProject, blocked_cells

QUARTER_TURN = (0, 0.70710678, 0, 0.70710678)


def bounds(item):
    return np.round(item._inner.solid.bounds, 5).tolist()


def collider(scene, kind, /, scale=(1, 1, 1), layer=UNWALK, **fields):
    scene.attach(scene.add("Thing", layer=layer, scale=scale), kind, **fields)


@pytest.mark.parametrize(
    ("kind", "fields", "expected"),
    [
        ("BoxCollider", {"m_Size": (1, -1, 2), "m_Center": (1, 0, 0)}, [-3, -1.5, -4, -1, 1.5, 4]),
        ("SphereCollider", {"m_Radius": 0.5, "m_Center": (0, 1, 0)}, [-2, 1, -2, 2, 5, 2]),
        ("SphereCollider", {"m_Radius": 0}, [0] * 6),
        ("CapsuleCollider", {"m_Radius": 0.25, "m_Height": 3, "m_Direction": 0}, [-3, -1, -1, 3, 1, 1]),
        ("CapsuleCollider", {"m_Radius": 1, "m_Height": 1, "m_Direction": 2}, [-3, -3, -3, 3, 3, 3]),
        ("CharacterController", {"m_Radius": 0.25, "m_Height": 2}, [-1, -3, -1, 1, 3, 1]),
        ("MeshCollider", {"m_Mesh": Ref(10202, BUILT_IN)}, [-1, -1.5, -2, 1, 1.5, 2]),
        ("MeshCollider", {"m_Mesh": Ref(10206, BUILT_IN)}, [-1, -3, -2, 1, 3, 2]),
        ("MeshCollider", {"m_Mesh": Ref(10207, BUILT_IN)}, [-1, -1.5, -2, 1, 1.5, 2]),
        ("MeshCollider", {"m_Mesh": Ref(10208, BUILT_IN)}, [-1, -3, -2, 1, 3, 2]),
        ("MeshCollider", {"m_Mesh": Ref(10209, BUILT_IN)}, [-10, 0, -20, 10, 0, 20]),
        ("MeshCollider", {"m_Mesh": Ref(10210, BUILT_IN)}, [-1, -1.5, 0, 1, 1.5, 0]),
    ],
)
def test_volumes_under_uneven_negative_scale(scene, kind, fields, expected):
    collider(scene, kind, scale=(-2, 3, 4), **fields)
    assert bounds(scene.load()["Thing"]) == expected


@pytest.mark.parametrize(("convex", "count"), [(0, 20), (1, 36)])
def test_a_mesh_is_hollow_unless_convex(scene, convex, count):
    collider(scene, "MeshCollider", scale=(5.6, 4, 5.6), m_Mesh=Ref(10202, BUILT_IN), m_Convex=convex)
    assert len(blocked_cells(scene.load())) == count


def test_hierarchy_activity_and_several_colliders(scene):
    row = scene.add("Row", position=(0.5, 0, 0.5), rotation=QUARTER_TURN)
    wall = scene.cube("No", parent=row, position=(2, 0, 0))
    scene.attach(wall, "SphereCollider", m_Radius=0.3, m_Center=(0, 0, 1))
    scene.attach(wall, "SphereCollider", m_Radius=9, m_Enabled=0)
    scene.cube("Off the mask", layer=0, parent=wall, position=(-1, 0, 0))
    scene.cube("Hidden", parent=scene.add("Off", active=0))
    level = scene.load()
    assert blocked_cells(level) == {(4, 2), (5, 2)}
    assert (level["Row/No/SphereCollider"].shape, level["Off the mask"].shape) == ("sphere", "box")
    assert level.warnings == ()


@pytest.mark.parametrize("setting", ["m_QueriesHitTriggers", "m_RaycastsHitTriggers"])
def test_triggers_block_unless_the_project_says_not(scene, setting):
    collider(scene, "BoxCollider", m_IsTrigger=1, m_Size=(0.5, 0.5, 0.5))
    assert len(blocked_cells(scene.load())) == 4
    scene.project.settings("DynamicsManager", "PhysicsManager", **{setting: 0})
    assert not blocked_cells(scene.load())


def test_a_guess_sets_triggers_aside_until_the_mask_is_named(tmp_path):
    scene = UnityProject(tmp_path).file("Level.unity")
    scene.cube("Floor", layer=0, size=(8, 1, 8), position=(0, -0.5, 0))
    collider(scene, "BoxCollider", layer=0, m_IsTrigger=1, m_Size=(2, 6, 8))
    level = scene.load()
    assert "trigger volumes aside" in level.warnings[0]
    assert find_path(build_grid(level), (-3, 0, 0), (3, 0, 0)).length == 6
    named = build_grid(level, unwalkable="Default", center=[0, 1, 0], size=[8, 8])
    assert find_path(named, (-3, 0, 0), (3, 0, 0)).status == "no_route"


def mesh_fields(index_type, count=3):
    vertices = np.array([[0, 0, 0, 9, 9], [2, 0, 0, 9, 9], [0, 1, 3, 9, 9]], "<f4")
    channels = [
        {"stream": 0, "offset": 0, "format": 0, "dimension": 3},
        {"stream": 0, "offset": 12, "format": 1, "dimension": 52},
        {"stream": 1, "offset": 0, "format": 0, "dimension": 2},
    ]
    return {
        "m_IndexFormat": int(index_type == "<u4"),
        "m_IndexBuffer": np.arange(3, dtype=index_type).tobytes().hex(),
        "m_VertexData": {"m_VertexCount": count, "m_Channels": channels, "_typelessdata": vertices.tobytes().hex()},
    }


@pytest.mark.parametrize("index_type", ["<u2", "<u4"])
@pytest.mark.parametrize("in_asset", [False, True])
def test_mesh_records(scene, index_type, in_asset):
    holder = scene.project.file("Mesh.asset") if in_asset else scene
    key = holder.record("Mesh", **mesh_fields(index_type))
    collider(scene, "MeshCollider", m_Mesh=Ref(key, holder.guid if in_asset else ""))
    assert bounds(scene.load()["Thing"]) == [0, 0, 0, 2, 1, 3]


def add_terrain(scene, side=3, holes="", trees=(), prefabs=(), heightmap=None, **keys):
    heights = np.zeros((side, side), "<i2")
    heights[0, 2] = 32766
    data = scene.project.file("Hills.asset")
    heightmap = heightmap or {"m_Resolution": side}
    heightmap |= {"m_Heights": heights.tobytes().hex(), "m_Holes": holes, "m_Scale": (1, 5, 2)}
    details = {"m_TreeInstances": list(trees), "m_TreePrototypes": [{"prefab": Ref(1, guid)} for guid in prefabs]}
    key = data.record("TerrainData", m_Heightmap=heightmap, m_DetailDatabase=details)
    scene.attach(scene.add("Hills", layer=UNWALK, **keys), "TerrainCollider", m_TerrainData=Ref(key, data.guid))


@pytest.mark.parametrize("keys", [{}, {"rotation": QUARTER_TURN, "scale": (2, 2, 2)}])
def test_terrain_ignores_rotation_and_scale(scene, keys):
    add_terrain(scene, position=(1, 1, 1), holes="ffffffff", **keys)
    level = scene.load()
    (hills,) = level._inner.owners.values()
    assert bounds(hills) == [1, 1, 1, 3, 6, 5]
    assert [3, 6, 1] in hills.mesh.vertices.tolist()
    assert level.warnings == ()


def test_a_painted_hole_is_open(scene):
    add_terrain(scene, holes="ffff00ff")
    level = scene.load()
    hits = level.raycast([(x, 9, z) for z in (1, 3) for x in (0.5, 1.5)], (0, -1, 0)).hit
    assert (hits.tolist(), level.warnings) == ([True, True, False, True], ())


def test_painted_trees_block_with_their_prefabs_colliders(scene):
    oak, fern = scene.project.file("Oak.prefab"), scene.project.file("Fern.prefab")
    trunk = oak.add("Trunk", parent=oak.add("Oak", position=(7, 7, 7), scale=(2, 2, 2)), position=(0, 1, 0))
    oak.attach(trunk, "CapsuleCollider", m_Radius=0.25, m_Height=2)
    fern.add("Fern")
    trees = [{"position": (0.5, 0.2, 0.25), "widthScale": 0.5, "heightScale": 2, "index": index} for index in range(3)]
    add_terrain(scene, trees=trees, prefabs=[oak.guid, fern.guid, "ab" * 16], position=(10, 0, 0))
    level = scene.load()
    assert (bounds(level["Hills (trees)/Oak"]), level["Oak"].layer) == ([10.75, 1, 0.75, 11.25, 9, 1.25], "UnWalk")
    assert "Fern" not in level
    (warning,) = level.warnings
    assert "lacks 1 painted tree: guid abab" in warning


@pytest.mark.parametrize(
    ("version", "peak"),
    [({}, [0, 5, 4]), ({"serializedVersion": 2}, [0, 5, 4]), ({"serializedVersion": 3}, [2, 5, 0])],
)
def test_an_old_terrain_lists_x_first(scene, version, peak):
    add_terrain(scene, heightmap={"m_Width": 3} | version)
    assert peak in scene.load()["Hills"].mesh.vertices.tolist()


@pytest.mark.parametrize("scale", [(1, 1, 1), (-2, 3, 0.5)])
@pytest.mark.parametrize("rotation", [(-0.7071068, 0, 0, 0.7071068), (0.2, 0.3, 0.4, 0.8)])
def test_a_character_controller_stays_upright(scene, rotation, scale):
    guard = scene.add("Guard", layer=UNWALK, rotation=rotation, scale=scale)
    scene.attach(guard, "CharacterController", m_Radius=0.25, m_Height=2)
    scene.attach(guard, "SphereCollider", m_Radius=0.1)
    level = scene.load()
    x, y = 0.25 * abs(scale[0]), scale[1]
    assert bounds(level["Guard/CharacterController"]) == pytest.approx([-x, -y, -x, x, y, x], abs=1e-4)
    assert level["Guard"].shape == "sphere"


def test_a_huge_terrain_is_cut_to_the_grid(scene, monkeypatch):
    add_terrain(scene, side=65, position=(-30, 0, -30))
    whole = scene.load()
    monkeypatch.setattr("scene.formats.unity.colliders._WHOLE_TERRAINS", 1000)
    cut = scene.load()
    assert len(cut["Hills"].mesh.faces) < 200
    assert blocked_cells(cut) == blocked_cells(whole)
    assert "only the part under" in cut.warnings[0]
    monkeypatch.setattr("scene.formats.unity.colliders.MAX_TRIANGLES", 10)
    with pytest.raises(SceneError, match=r"terrain has \d+ triangles"):
        scene.load()


def test_a_text_scene_opens_without_unitypy(scene, monkeypatch):
    monkeypatch.setitem(sys.modules, "UnityPy", None)
    binary = bytes([0, 0, 0, 9, 0, 0, 0, 64, 0, 0, 0, 17]).ljust(64, b"\0")
    (scene.project.root / "ProjectSettings" / "TagManager.asset").write_bytes(binary)
    collider(scene, "TerrainCollider", m_TerrainData=Ref(15600000, scene.project.asset("Hills.asset", binary)))
    scene.cube(position=(0.5, 0, 0.5))
    level = scene.load()
    assert (blocked_cells(level), level.settings.unwalkable) == ({(4, 4)}, ("Layer 8",))
    assert ["pip install UnityPy" in warning for warning in level.warnings] == [True, True]
    scene.project.asset("Old.unity", binary)
    with pytest.raises(SceneError, match="pip install UnityPy"):
        load_scene(scene.path.with_name("Old.unity"))


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("Rock.fbx", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("Rock.max", "a 3ds Max scene", "export it as FBX"),
        ("Rock.fbx", "FBXVersion: 5800\nConnections: {\n}\n", "FBX 5.8"),
    ],
)
def test_unreadable_models_are_named_once(scene, name, content, words):
    guid = scene.project.asset(name, content)
    for _ in range(5):
        collider(scene, "MeshCollider", m_Mesh=Ref(4300000, guid))
    (warning,) = scene.load().warnings
    for part in (words, f"Assets/{name}", "MeshCollider", "'Thing'", "2 more", "'UnWalk'", "4300000"):
        assert part in warning


def test_only_what_is_active_and_on_the_mask_is_reported(scene):
    scene.cube()
    collider(scene, "MeshCollider", layer=0, m_Mesh=Ref(1, "ab" * 16))
    collider(scene, "MeshCollider", m_Mesh=Ref(0))
    scene.attach(scene.add("Off", layer=UNWALK, active=0), "WheelCollider")
    level = scene.load()
    assert level.warnings == ()
    (warning,) = level.replace(settings={"unwalkable": "Default"}).warnings
    assert "ab" * 16 in warning


@pytest.mark.parametrize(
    ("kind", "fields", "words"),
    [
        ("WheelCollider", {}, "WheelCollider of 'Thing'"),
        ("BoxCollider2D", {}, "2D project"),
        ("BoxCollider", {"m_Size": ("NaN", 1, 1)}, "m_Size must be finite"),
    ],
)
def test_colliders_that_are_left_out(scene, kind, fields, words):
    collider(scene, kind, **fields)
    assert words in scene.load().warnings[0]


def test_a_compressed_mesh_is_named(scene):
    collider(scene, "MeshCollider", m_Mesh=Ref(scene.record("Mesh", **mesh_fields("<u2", count=0))))
    assert "compressed" in scene.load().warnings[0]


def test_saving_keeps_the_grid(scene, tmp_path):
    parent = scene.add("", rotation=(0.1, 0.3, 0, 0.9), scale=(-1, 2, 1.5))
    for x in (-2, 2):
        twin = scene.cube("a/b", parent=parent, position=(x, 0, 0), rotation=QUARTER_TURN)
        scene.attach(twin, "CapsuleCollider", m_Radius=0.2, m_Height=3, m_Direction=0, m_Center=(1, 0, 0))
    add_terrain(scene, position=(-4, 0, -4))
    level = scene.load()
    save_scene(level, tmp_path / "copy.toml")
    assert blocked_cells(load_scene(tmp_path / "copy.toml")) == blocked_cells(level) != set()


def probuilder_prefab(project, names=("m_Positions", "m_Faces", "m_Indexes")):
    prefab = project.file("Ramp.prefab")
    root, (positions, faces, indices) = prefab.add("Ramp", layer=UNWALK), names
    shape = {positions: [(0, 0, 0), (2, 0, 0), (0, 1, 3), (5, 5, 5)], faces: [{indices: "000000000100000002000000"}]}
    script = prefab.attach(root, "MonoBehaviour", **shape)
    prefab.attach(root, "MeshCollider", m_Mesh=Ref(0))
    return prefab, script


@pytest.mark.parametrize("names", [("m_Positions", "m_Faces", "m_Indexes"), ("_vertices", "_quads", "_indices")])
def test_a_probuilder_prefab_has_its_mesh_only_in_its_script(scene, names):
    prefab, _ = probuilder_prefab(scene.project, names)
    for _ in range(2):
        scene.instance(prefab.guid)
    level = scene.load()
    assert level["Ramp[1]"].mesh.triangles.tolist() == [[[0, 0, 0], [2, 0, 0], [0, 1, 3]]]
    assert level["Ramp[1]"]._inner.geometry is level["Ramp[2]"]._inner.geometry
    assert not level.warnings


def test_an_instance_may_reshape_a_probuilder_prefab(scene):
    prefab, script = probuilder_prefab(scene.project)
    corner = "m_Faces.Array.data[0].m_Indexes.Array.data[2]"
    scene.instance(prefab.guid, [(script, "m_Positions.Array.data[1].x", 4), (script, corner, 3)])
    assert scene.load()["Ramp"].mesh.triangles.tolist() == [[[0, 0, 0], [4, 0, 0], [5, 5, 5]]]
    scene.instance(prefab.guid, [(script, corner, 9)])
    assert "its ProBuilder shape: face 0 is [0, 1, 9], out of range" in scene.load().warnings[0]


def test_unity_4_layer_names(scene):
    scene.project.settings("TagManager", "TagManager", **{"Builtin Layer 0": "Default", "User Layer 8": "Obstacles"})
    scene.cube()
    assert scene.load().layers == ("Obstacles",)
