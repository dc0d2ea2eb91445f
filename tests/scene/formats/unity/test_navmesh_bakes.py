"""What a scene's NavMeshes are made from. No test here scans one."""

import json
import math
import random
import re

import numpy as np
import pytest

from scene import SceneError, load_scene, save_scene
from scene.bake_input import GROUND, as_scanned
from scene.navigation import Unread
from scene.notes import is_unread
from tests.support import SHARED, needs_shared
from tests.support.model_files import Gltf, fbx_text
from tests.support.unity import BUILT_IN, Ref, UnityProject, mask

CUBE, CYLINDER, SPHERE = (Ref(key, BUILT_IN) for key in (10202, 10206, 10207))
OGRE, WATER, STATIC, LINKS = -7, 3, 8, 32
CORPUS = SHARED / "navmesh"
BAKES = json.loads((CORPUS / "expected.json").read_text(encoding="utf-8")) if CORPUS.is_dir() else []


@pytest.fixture
def scene(tmp_path):
    project = UnityProject(tmp_path, {8: "Props", 9: "Not Walkable"})
    areas = [{"name": name, "cost": cost} for name, cost in [("Walkable", 1), ("No", 1), ("Jump", 2), ("Water", 5)]]
    ogre = {"agentTypeID": OGRE, "agentRadius": 1.5, "agentHeight": 4, "agentSlope": 30, "ledgeDropHeight": 3}
    project.settings("NavMeshAreas", "NavMeshProjectSettings", areas=areas, m_Settings=[ogre])
    return project.file("Level.unity")


def drawn(scene, name, mesh=CUBE, **keys):
    owner = scene.add(name, **keys)
    scene.attach(owner, "MeshFilter", m_Mesh=mesh)
    scene.attach(owner, "MeshRenderer", m_Enabled=1)
    return owner


def surface(scene, owner=None, *, asset=None, **fields):
    data = Ref(23800000, scene.project.asset(f"{asset}.asset", b"never opened")) if asset else Ref(0)
    usual = {"m_AgentTypeID": 0, "m_CollectObjects": 0, "m_UseGeometry": 0, "m_NavMeshData": data}
    scene.attach(owner or scene.add("Surface"), "MonoBehaviour", **usual | fields)


def legacy(scene, asset="NavMesh", **settings):
    data = Ref(23800000, scene.project.asset(f"{asset}.asset", b"never opened")) if asset else Ref(0)
    scene.record("NavMeshSettings", m_BuildSettings={"agentRadius": 0.6} | settings, m_NavMeshData=data)


def modifier(scene, owner, **fields):
    usual = {"m_OverrideArea": int("m_Area" in fields), "m_IgnoreFromBuild": 0, "m_AffectedAgents": "ffffffff"}
    scene.attach(owner, "MonoBehaviour", **usual | fields)


def agent(scene, name="Guard", *, position=(0, 1, 0), **fields):
    owner = scene.add(name, position=position)
    scene.attach(owner, "NavMeshAgent", **{"m_BaseOffset": 1, "m_Speed": 2} | fields)
    return owner


def parts(level, role="source"):
    """The area of each object that the bake in use has in this role."""
    name = level._inner.navigation.name
    found = ((item, part) for item in level.objects for part in item._inner.bake_parts or ())
    return {item.name: part.area_in(name) for item, part in found if part.role == role and part.area_in(name)}


def test_a_surface_bakes_what_is_drawn_and_adds_no_collider(scene):
    surface(scene, m_LayerMask=mask(1))
    drawn(scene, "Statue", CYLINDER)
    drawn(scene, "Off the mask", layer=8)
    scene.cube("Invisible wall", layer=0)
    hidden = scene.add("Hidden")
    scene.attach(hidden, "MeshFilter", m_Mesh=CUBE)
    scene.attach(hidden, "MeshRenderer", m_Enabled=0)
    scene.attach(drawn(scene, "Crate on wheels"), "NavMeshObstacle", m_Carve=0)
    level = scene.load()
    assert (level.navigations, level.warnings, parts(level)) == (("Surface",), (), {"Statue": "Walkable"})
    assert len(level["Statue"]._inner.bake_parts[0].shape["mesh"].faces) == 80
    assert (level["Statue"].shape, level["Invisible wall"]._inner.bake_parts) == (None, ())
    assert [level.settings[key] for key in ("method", "agent_radius", "max_step")] == ["navmesh", 0.5, 0.75]
    assert level.settings.costs is None


@pytest.mark.parametrize(
    ("mesh", "collider", "scale", "is_own"),
    [
        (CUBE, "BoxCollider", (1, 2, 3), True),
        (SPHERE, "SphereCollider", (2, 2, 2), True),
        (SPHERE, "SphereCollider", (2, 1, 2), False),
        (CYLINDER, "CapsuleCollider", (1, 1, 1), False),
    ],
)
def test_a_mesh_that_fills_its_collider_is_that_collider(scene, mesh, collider, scale, is_own):
    surface(scene)
    scene.attach(drawn(scene, "Thing", mesh, scale=scale), collider)
    assert (not scene.load()["Thing"]._inner.bake_parts[0].shape) == is_own


def test_a_surface_may_bake_colliders(scene):
    surface(scene, m_UseGeometry=1)
    drawn(scene, "Statue")
    scene.attach(scene.cube("Wall"), "SphereCollider")
    scene.attach(scene.add("Zone"), "BoxCollider", m_IsTrigger=1)
    scene.attach(scene.add("Hero"), "CharacterController")
    assert set(parts(scene.load())) == {"Wall", "SphereCollider"}


def test_a_terrain_needs_no_collider_and_ignores_its_scale(scene):
    surface(scene)
    data = scene.project.file("Hills.asset")
    heightmap = {"m_Heights": "0000" * 4, "m_Resolution": 2, "m_Scale": (8, 1, 8)}
    terrain = Ref(data.record("TerrainData", m_Heightmap=heightmap), data.guid)
    scene.attach(scene.add("Hills", scale=(2, 2, 2)), "Terrain", m_TerrainData=terrain)
    hills = scene.load()["Hills"]
    assert hills._inner.pose.apply(hills._inner.bake_parts[0].shape["mesh"].vertices).max(axis=0).tolist() == [8, 0, 8]


def test_a_placed_model_is_baked_and_read_only_for_a_bake(scene):
    scene.instance(scene.project.asset("Rock.obj", "v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 3 2\n", ModelImporter={"a": 1}))
    drawn(scene, "Tree", Ref(1, scene.project.asset("Tree.obj", "damaged", ModelImporter={"a": 1})), position=(1, 2, 3))
    assert not any("Tree" in str(path) for path in scene.load()._inner.files if path.suffix == ".obj")
    surface(scene)
    level = scene.load()
    assert list(parts(level)) == ["default"]
    (warning,) = level.warnings
    assert is_unread(warning)
    assert "'Tree' is left out of the NavMesh" in warning
    assert level._inner.navigation.bake.unread == (Unread("Tree", (1, 2, 3)),)
    assert scene.load(navigation="colliders").warnings == ()


@pytest.mark.parametrize(("rig", "sources"), [(2, []), (0, ["Hero"])])
def test_a_rigged_model_is_not_baked(scene, rig, sources):
    text = fbx_text([("Body", None, True, {})]).replace(
        "Objects: {", 'Objects: {\nDeformer: 5, "Deformer::", "Skin" {\n}'
    )
    text = text.replace("Connections: {", 'Connections: {\nC: "OO",5,1')
    scene.instance(scene.project.asset("Hero.fbx", text, ModelImporter={"animationType": rig}))
    surface(scene)
    assert list(parts(scene.load())) == sources


def test_static_flags_that_find_no_object_are_named(scene):
    legacy(scene)
    guid = scene.project.asset("Town.glb", Gltf([{"name": "House", "mesh": 0}, {"name": "Well"}]).glb())
    scene.instance(guid, [(12345, "m_StaticEditorFlags", STATIC)])
    (warning,) = scene.load().warnings
    assert "unpack the instance" in warning
    assert scene.load(navigation="colliders").warnings == ()


def test_an_instance_may_set_what_its_older_prefab_lacks(scene):
    prefab = scene.project.file("Level.prefab")
    surface(prefab, drawn(prefab, "Floor"))
    scene.instance(prefab.guid, [(list(prefab.records)[-1], "m_MinRegionArea", 9)])
    assert scene.load()._inner.navigation.bake.min_region_area == 9


def test_a_missing_prefab_is_named_once_and_only_if_it_would_be_collected(scene):
    world = drawn(scene, "World")
    surface(scene, world, m_CollectObjects=2)
    scene.instance("ab" * 16)
    assert scene.load().warnings == ()
    scene.instance("cd" * 16, parent=world)
    (warning,) = scene.load().warnings
    assert "cdcd" in warning


def test_the_nearest_modifier_decides(scene):
    surface(scene)
    lake = drawn(scene, "Lake")
    modifier(scene, lake, m_Area=WATER)
    rock = drawn(scene, "Rock", parent=lake)
    modifier(scene, rock, m_Area=1, m_ApplyToChildren=0)
    drawn(scene, "Weed", parent=rock)
    modifier(scene, drawn(scene, "Fish", parent=lake), m_IgnoreFromBuild=1)
    modifier(scene, drawn(scene, "Bridge"), m_Area=1, m_AffectedAgents="f9ffffff")
    level = scene.load()
    assert parts(level) == {"Lake": "Water", "Rock": "Not Walkable", "Weed": "Water", "Bridge": "Walkable"}
    assert list(level.settings.costs.items()) == [("Walkable", 1), ("Water", 5)]
    assert level._inner.navigation.bake.areas[:5] == ("Walkable", "Not Walkable", "Jump", "Water", "Area 4")


@pytest.mark.parametrize(("collects", "names"), [(0, "ABC"), (1, "ABC"), (2, "AB"), (3, "C")])
def test_collect_modes(scene, collects, names):
    top = drawn(scene, "A", position=(1, 2, 3), rotation=(0, 1, 0, 0))
    surface(scene, top, m_CollectObjects=collects, m_Size=(4, 5, 6))
    drawn(scene, "B", parent=top)
    modifier(scene, drawn(scene, "C"))
    level = scene.load()
    bake = level._inner.navigation.bake
    assert set(parts(level)) == set(names)
    assert (bake.origin, bake.size) == ((1, 2, 3), (4, 5, 6) if collects == 1 else None)
    assert np.abs(bake.rotation) == pytest.approx([0, 1, 0, 0])


def test_volumes_and_carvers_survive_saving(scene, tmp_path):
    surface(scene, m_AgentTypeID=OGRE, m_GenerateLinks=1)
    drawn(scene, "Floor")
    modifier(scene, drawn(scene, "Roof"), m_OverrideGenerateLinks=1, m_GenerateLinks=0)
    volume = {"m_Size": (2, 3, 4), "m_Center": (0, 1, 0), "m_Area": WATER, "m_AffectedAgents": "ffffffff"}
    scene.attach(scene.add("Pond"), "MonoBehaviour", **volume)
    scene.attach(scene.add("Post"), "NavMeshObstacle", m_Carve=1, m_Shape=0, m_Extents=(0.25, 1.5, 0.25))
    save_scene(scene.load(), tmp_path / "saved.toml")
    for level in (scene.load(), load_scene(tmp_path / "saved.toml")):
        assert (parts(level, "volume"), list(parts(level, "carver"))) == ({"Pond": "Water"}, ["Post"])
        pond, post, floor, roof = (level[name]._inner.bake_parts[0] for name in ("Pond", "Post", "Floor", "Roof"))
        assert (pond.shape["size"], post.shape["radius"], post.shape["height"]) == ((2, 3, 4), 0.25, 3)
        assert (floor.generates_links, roof.generates_links, level.settings.max_drop) == (True, False, 3)


def test_a_legacy_bake_takes_what_is_static(scene):
    legacy(scene, manualCellSize=1, cellSize=0.3, ledgeDropHeight=2, maxJumpAcrossDistance=0)
    scene.set(drawn(scene, "Floor"), m_StaticEditorFlags=4294967295)
    scene.set(drawn(scene, "Lake"), m_StaticEditorFlags=STATIC, m_NavMeshLayer=WATER)
    scene.set(drawn(scene, "Lamp"), m_StaticEditorFlags=LINKS)
    level = scene.load()
    assert (level.navigations, parts(level)) == (("NavMesh",), {"Floor": "Walkable", "Lake": "Water"})
    found = [level.settings.get(key) for key in ("agent_radius", "node_radius", "max_step", "max_drop", "max_jump")]
    assert found == [0.6, 0.15, 0.4, 2, None]


def test_legacy_settings_are_no_bake_until_something_needs_one(scene):
    legacy(scene, asset=None)
    floor = scene.set(drawn(scene, "Floor"), m_StaticEditorFlags=STATIC)
    assert (scene.load().navigations, scene.load()["Floor"]._inner.bake_parts) == ((), None)
    agent(scene)
    assert scene.load().navigations == ("NavMesh",)
    scene.set(floor, m_StaticEditorFlags=0)
    assert "1 NavMeshAgent but no NavMesh" in scene.load().warnings[0]


def test_bakes_are_ranked_and_chosen(scene, tmp_path):
    scene.set(drawn(scene, "Floor"), m_StaticEditorFlags=STATIC)
    legacy(scene)
    surface(scene, asset="Ogres", m_AgentTypeID=OGRE)
    surface(scene)
    surface(scene, asset="People")
    surface(scene)
    agent(scene)
    assert scene.load().navigations == ("People", "NavMesh", "Surface", "Surface (2)", "Ogres")
    (tmp_path / "over.toml").write_text('base = "Assets/Level.unity"\nplayer = [5, 0, 5]')
    for source in (scene.path, tmp_path / "over.toml"):
        for name in ("ogres", "Assets/Ogres.asset", tmp_path / "Assets/Ogres.asset"):
            level = load_scene(source, navigation=name)
            assert (level.settings.agent_radius, level.settings.node_radius, level.warnings) == (1.5, 0.25, ())
        assert load_scene(source, navigation="colliders").settings.method is None
    assert load_scene(tmp_path / "over.toml").player == (5, 0, 5)
    with pytest.raises(SceneError, match="choose from 'People'"):
        scene.load(navigation="Elves")


def test_a_grid_script_comes_first_and_its_doubts_stay_with_it(scene):
    drawn(scene, "Floor")
    surface(scene)
    scene.grid(gridOrigin=(1, 0, 1))
    assert (scene.load().navigations, scene.load().settings.size) == (("A*", "Surface"), (8, 8))
    level = scene.load(navigation="Surface")
    assert (level.settings.method, level.settings.size, level.warnings) == ("navmesh", None, ())


def test_what_cannot_be_followed_is_named(scene):
    drawn(scene, "Floor")
    surface(scene, scene.add("Wall", rotation=(0.7071068, 0, 0, 0.7071068)))
    assert "'Wall' is left out: it is tilted by 90°" in scene.load().warnings[0]
    surface(scene, m_AgentTypeID=99, m_NavMeshData=Ref(23800000, "ab" * 16))
    missing, unknown, tilted = scene.load().warnings
    assert "Assets/Level/NavMesh-Surface.asset is missing" in missing
    assert "agent type 99" in unknown
    assert "tilted" in tilted


def test_layers_mean_nothing_to_a_bake(scene):
    scene.project.settings("TagManager", "TagManager", layers=["Default", "UnWalk", "Not Walkable"])
    surface(scene)
    drawn(scene, "Wall", layer=1)
    drawn(scene, "Roof", layer=2)
    level = scene.load()
    assert {solid.layer for solid in as_scanned(level, level.settings)._inner.owners} == {GROUND}


def test_links(scene):
    drawn(scene, "Floor")
    surface(scene)
    ends = {"m_AgentTypeID": 0, "m_StartPoint": (0, 0, -1), "m_EndPoint": (0, 0, 2), "m_Bidirectional": 0}
    ladder = scene.add("Ladder", position=(5, 0, 0), rotation=(0, 1, 0, 0), scale=(9, 9, 9))
    scene.attach(ladder, "MonoBehaviour", **ends, m_Width=2, m_Area=2, m_CostModifier=-1)
    for fields in ({"m_AgentTypeID": OGRE}, {"m_Activated": 0}, {"m_Area": 1}, {"m_Area": WATER}, {"m_Enabled": 0}):
        scene.attach(scene.add("Closed"), "MonoBehaviour", **ends | fields)
    rope = scene.add("Rope", position=(1, 0, 0))
    scene.attach(rope, "OffMeshLink", m_Start=Ref(rope.transform), m_End=Ref(ladder.transform), m_CostOverride=3)
    agent(scene, m_WalkableMask=0b111)
    found = [(it.name, it.start, it.goal, it.both_ways, it.cost, it.width) for it in scene.load().links]
    assert found == [("Ladder", (5, 0, 1), (5, 0, -2), False, 6, 2), ("Rope", (1, 0, 0), (5, 0, 0), True, 12, None)]


def test_an_area_is_closed_only_if_every_agent_avoids_it(scene):
    surface(scene, m_DefaultArea=WATER)
    drawn(scene, "Lake")
    agent(scene, "Cat", m_WalkableMask=1)
    assert dict(scene.load().settings.costs) == {"Water": math.inf}
    agent(scene, "Duck")
    level = scene.load()
    assert dict(level.settings.costs) == {"Water": 5}
    assert "Area Mask of 'Cat'" in level.warnings[0]


@pytest.mark.parametrize("style", ["target", "waypoints", "route", "manager", "name", "tag"])
def test_an_agent_goes_where_its_script_points(scene, style):
    drawn(scene, "Floor")
    surface(scene)
    guard, route = agent(scene), scene.add("Route")
    place = scene.add("Goal" if style == "name" else "Place", parent=route, position=(4, 0, 4))
    scene.set(place, m_TagString="Player" if style == "tag" else "Untagged")
    fields = {
        "target": {"lookTarget": Ref(route.id), "_destination": Ref(scene.attach(place, "BoxCollider"))},
        "waypoints": {"waypoints": [Ref(place.transform), Ref(route.transform)]},
        "route": {"PatrolRoute": Ref(route.transform)},
    }
    scene.attach(guard, "MonoBehaviour", **fields.get(style, {}))
    if style == "manager":
        scene.attach(scene.add("Game"), "MonoBehaviour", unit=Ref(guard.id), target1=Ref(place.id))
    level = scene.load()
    assert (level.player, level.target) == ((0, 0, 0), (4, 0, 4))
    assert [(one.name, one.position, one.target, one.speed) for one in level.agents] == [("Guard", (0, 0, 0), None, 2)]


def test_waypoints_inside_a_prefab(scene):
    drawn(scene, "Floor")
    surface(scene)
    camp = scene.project.file("Camp.prefab")
    root = camp.add("Camp")
    guard, post = camp.add("Guard", parent=root), camp.add("Post", parent=root, position=(3, 0, 0))
    camp.attach(guard, "NavMeshAgent")
    camp.attach(guard, "MonoBehaviour", points=[Ref(post.transform)])
    scene.instance(camp.guid)
    assert scene.load().target == (3, 0, 0)


def test_mutated_navigation_gives_a_scene_or_a_scene_error(scene):
    legacy(scene, manualCellSize=1, cellSize=0.3, manualTileSize=1, tileSize=64, ledgeDropHeight=2)
    floor = scene.set(drawn(scene, "Floor"), m_StaticEditorFlags=STATIC, m_NavMeshLayer=WATER)
    surface(scene, floor, m_AgentTypeID=OGRE, m_CollectObjects=1, m_Size=(9, 9, 9), m_LayerMask=mask(1))
    modifier(scene, floor, m_Area=WATER)
    scene.attach(floor, "NavMeshObstacle", m_Carve=1, m_Shape=0, m_Extents=(1, 1, 1))
    scene.attach(
        floor, "MonoBehaviour", m_AgentTypeID=0, m_StartPoint=(0, 0, 1), m_EndPoint=(0, 0, 2), m_Bidirectional=0
    )
    guard = agent(scene, m_WalkableMask=9, m_AgentTypeID=0)
    scene.attach(guard, "OffMeshLink", m_Start=Ref(guard.transform), m_End=Ref(floor.transform), m_CostOverride=3)
    scene.attach(guard, "MonoBehaviour", waypoints=[Ref(floor.transform)])
    scene.project.save()
    junk = ["", "0", "-1", "1e999", "NaN", "1e14", "9" * 30, "[]", "{}", "{fileID: 1}", "[1]", "x"]
    generator, baked = random.Random(5), 0
    for path in [scene.path] * 300 + [scene.project.root / "ProjectSettings/NavMeshAreas.asset"] * 60:
        clean = path.read_text(encoding="utf-8")
        pieces = re.split(generator.choice([r"(?<=: )(.+)", r"(?<=: )(-?[\d.]+)"]), clean)
        for _ in range(2):
            pieces[generator.randrange(1, len(pieces), 2)] = generator.choice(junk)
        path.write_text("".join(pieces), encoding="utf-8")
        try:
            baked += bool(load_scene(scene.path).navigations)
        except SceneError as error:
            assert scene.path.name in str(error)
        path.write_text(clean, encoding="utf-8")
    assert baked > 200


@needs_shared
@pytest.mark.parametrize("case", BAKES, ids=lambda case: case["asset"].split("/")[1][-24:])
def test_real_bakes_are_found_with_their_agents(case):
    pytest.importorskip("UnityPy")
    level = load_scene(CORPUS / case["scene"], navigation=CORPUS / case["asset"])
    assert level._inner.navigation.bake.asset.samefile(CORPUS / case["asset"])
    if case["state"] == "fresh":
        assert parts(level)
        assert level.settings.agent_radius == pytest.approx(case["agent"]["radius"])
        assert 2 * level.settings.node_radius == pytest.approx(case["voxel"], abs=1e-4)


@pytest.mark.parametrize(("asset", "method"), [(None, None), ("Baked", "navmesh")])
def test_a_huge_navmesh_that_was_never_baked_is_only_offered(scene, asset, method):
    scene.attach(drawn(scene, "Ground", scale=(3000, 1, 3000)), "BoxCollider", m_Size={"x": 1, "y": 1, "z": 1})
    surface(scene, asset=asset)
    level = scene.load()
    assert (level.settings.method, len(level.navigations)) == (method, 1)


def test_several_agents_keep_apart_unless_their_avoidance_is_off(scene):
    surface(scene)
    agent(scene, "Guard", m_Radius=0.4, m_ObstacleAvoidanceType=4)
    assert [one.radius for one in scene.load().agents] == [None]
    agent(scene, "Ghost", m_Radius=0.4, m_ObstacleAvoidanceType=0)
    assert {one.name: one.radius for one in scene.load().agents} == {"Guard": pytest.approx(0.4), "Ghost": None}
