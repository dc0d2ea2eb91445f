import pytest

from scene.formats.load import load_scene
from tests.support.unity import Ref, UnityProject, blocked_cells, mask


@pytest.fixture
def scene(tmp_path):
    return UnityProject(tmp_path, {3: "Props", 9: "Mud", 10: "unwalk "}).file("Level.unity")


@pytest.mark.parametrize(
    ("bits", "cells"), [(256, {(4, 4)}), (8, {(6, 4)}), (4294967295, {(4, 4), (6, 4)}), (0, set())]
)
def test_report_14_a_mask_is_bits_not_a_layer_number(scene, bits, cells):
    scene.grid(bits=bits)
    scene.cube(layer=8, position=(0.5, 0, 0.5))
    scene.cube(layer=3, position=(2.5, 0, 0.5))
    level = scene.load()
    assert blocked_cells(level) == cells
    assert ["'Props', 'UnWalk'" in warning for warning in level.warnings] == ([] if bits else [True])


def test_layers_of_one_name_stay_apart(scene):
    scene.grid()
    scene.cube(layer=10)
    level = scene.load()
    assert not blocked_cells(level)
    assert "no collider on its mask ('UnWalk')" in level.warnings[0]


@pytest.mark.parametrize(
    "fields",
    [
        {"unwalkbaleMesk": mask(256), "gridSizze": (6, 4), "nodeRadius": 0.25},
        {"ground": mask(1), "m_Obstacles": mask(256), "size": (6, 1, 4), "_radiusOfCell": 0.25},
        {"walkable": mask(1), "notWalkable": mask(256), "size": (1, 1), "worldSize": (6, 4, 0), "tileSize": 0.5},
        {"layer": mask(256), "cellSize": (1, 1), "<Size>k__BackingField": (6, 4), "node_diameter": 0.5},
    ],
)
def test_spellings(scene, fields):
    owner = scene.add("Grid", position=(1, 2, 3), scale=(5, 5, 5), parent=scene.add("Top", position=(1, 0, 0)))
    scene.attach(owner, "MonoBehaviour", **fields)
    expected = {"center": (2, 2, 3), "size": (6, 4), "node_radius": 0.25, "unwalkable": ("UnWalk",)}
    assert dict(scene.load().settings) == expected


def test_a_navmesh_surface_is_no_grid(scene):
    scene.attach(scene.cube(), "MonoBehaviour", m_Size=(10, 10, 10), m_LayerMask=mask(1), m_TileSize=256)
    settings = scene.load().settings
    assert (settings.size, settings.unwalkable) == (None, ("UnWalk",))


def test_an_active_grid_wins_and_the_other_is_named(scene):
    scene.attach(scene.add("Old", active=0), "MonoBehaviour", walls=mask(1), size=(2, 2), nodeRadius=1)
    scene.grid()
    level = scene.load()
    assert level.settings.size == (8, 8)
    assert level.navigations == ("A*", "Old")
    assert "scanned by 'A*', and also has the navigation 'Old'" in level.warnings[-1]
    assert scene.load(navigation="old").settings.size == (2, 2)
    assert scene.load(navigation="colliders").settings.size is None


def test_a_grid_sized_at_run_time_keeps_its_mask(scene):
    scene.grid(size=(0, 0), radius=0, bits=8)
    scene.cube(layer=3)
    level = scene.load()
    assert (level.settings.size, level.settings.unwalkable) == (None, ("Props",))
    assert "while running" in level.warnings[0]


def test_agents_by_name_and_not_cameras(scene):
    flag, zed = scene.add("Flag", position=(9, 0, 0)), scene.add("Zed", position=(2, 0, 0))
    abe, camera = scene.add("Abe", position=(1, 0, 0)), scene.add("A camera")
    scene.attach(zed, "MonoBehaviour", target=Ref(abe.id))
    scene.attach(abe, "MonoBehaviour", m_Target=Ref(flag.transform), speed=7)
    scene.attach(camera, "Camera")
    for other in (camera, scene.add("Asleep", active=0)):
        scene.attach(other, "MonoBehaviour", target=Ref(zed.transform))
    scene.grid(player=Ref(flag.transform))  # The target itself, so it is no player.
    level = scene.load()
    assert (level.player, level.target) == ((1, 0, 0), (9, 0, 0))
    assert [(a.name, a.target, a.speed) for a in level.agents] == [("Abe", None, 7), ("Zed", "player", 3.5)]


def test_local_references_come_before_names(scene):
    scene.add("Seeker", position=(1, 0, 0))
    scene.add("Target", position=(2, 0, 0))
    grid = scene.grid()
    level = scene.load()
    assert (level.player, level.target) == ((1, 0, 0), (2, 0, 0))
    start, goal = scene.add("A", position=(3, 0, 0)), scene.add("B", position=(4, 0, 0))
    scene.attach(grid, "MonoBehaviour", start=Ref(start.id), destination=Ref(goal.transform))
    level = scene.load()
    assert (level.player, level.target, level.agents) == ((3, 0, 0), (4, 0, 0), ())


def test_the_lines_for_penalties_can_be_pasted(scene, tmp_path):
    regions = [{"terrainMask": mask(512), "terrainPenalty": 30}, {"terrainMask": mask(1), "terrainPenalty": 0}]
    scene.grid(walkableRegions=regions, obstacleProximityPenalty=14)
    scene.cube()
    (warning,) = scene.load().warnings
    (tmp_path / "costs.toml").write_text('base = "Assets/Level.unity"\n' + warning.partition("\n")[2])
    level = load_scene(tmp_path / "costs.toml")
    assert (level.settings.ground, level.settings.costs) == (("Default", "Mud"), {"Default": 1, "Mud": 4})
    assert (level.settings.wall_cost, level.settings.wall_distance, level.warnings) == (1.6, 3, ())


def test_a_grid_sized_at_run_time_is_not_taken_for_a_scene_without_layers(scene):
    scene.grid(size=(0, 0))
    scene.cube(layer=0)
    assert dict(scene.load().settings) == {"center": (0, 0, 0), "node_radius": 0.5, "unwalkable": ("UnWalk",)}


def test_the_warning_of_an_idle_mask_lapses_once_something_is_on_it(scene):
    scene.grid()
    scene.cube("Wall", layer=3)
    level = scene.load()
    assert len(level.warnings) == 1
    assert level.replace(settings={"unwalkable": "props"}).warnings == ()
    assert scene.load(layers={"UnWalk": "Wall"}).warnings == ()
