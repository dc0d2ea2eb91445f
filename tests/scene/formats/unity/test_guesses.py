"""Scenes that have no grid script, where the level, its floor and its characters are guessed."""

import pytest

from pathing import build_grid, check, find_path, load_scene, save_scene
from tests.support.unity import Ref, UnityProject

OBSTACLES, GROUND = 8, 9


@pytest.fixture
def scene(tmp_path):
    """A floor of 10 m, cut in two by a wall."""
    scene = UnityProject(tmp_path, {OBSTACLES: "Obstacles", GROUND: "Ground"}).file("Level.unity")
    scene.floor = scene.cube("Floor", layer=GROUND, size=(10, 0.2, 10), position=(0, -0.1, 0))
    scene.cube("Wall", size=(0.5, 2, 10), position=(0.5, 1, 0))
    return scene


def test_the_projects_own_layer_is_offered_in_one_line(scene):
    (warning,) = scene.load().warnings
    assert warning.endswith("if only 'Obstacles' should block, pass --unwalkable Obstacles")
    assert "no layers mark" not in warning


def test_other_layers_are_listed(scene):
    scene.project.settings("TagManager", "TagManager", layers=["Default", *[""] * 7, "Muros", "Suelo"])
    assert "--unwalkable with some of 'Suelo', 'Muros'" in scene.load().warnings[0]


@pytest.mark.parametrize("is_saved", [False, True])
def test_a_named_mask_means_all_that_unity_has_on_it(scene, tmp_path, is_saved):
    scene.cube("Target", position=(-3.5, 0, 3.5))
    scene.attach(scene.add("Fire", layer=OBSTACLES, position=(3.5, 0, 3.5)), "BoxCollider", m_IsTrigger=1)
    level = scene.load()
    if is_saved:
        save_scene(level, tmp_path / "saved.toml")
        level = load_scene(tmp_path / "saved.toml")
    places = [(-3.5, 0.3, 3.5), (3.5, 0.3, 3.5)]
    assert level.check_sphere(places, 0.1, "Obstacles").all()
    assert not level.check_sphere(places, 0.1, "Ground").any()
    assert level.raycast((3.5, 5, 3.5), (0, -1, 0), "Obstacles").object.name == "Fire"
    guessed, named = build_grid(level), build_grid(level, unwalkable="Obstacles")
    assert all(guessed.walkable[guessed.cell_at(place)] for place in places)
    assert not any(named.walkable[named.cell_at(place)] for place in places)


def test_a_floor_with_a_target_is_no_character(scene):
    scene.attach(scene.floor, "MonoBehaviour", target=Ref(scene.add("Flag", position=(4, 0, 4)).transform))
    level = scene.load()
    assert (level.agents, level.player, level.target, level["Floor"].layer) == ((), None, (4, 0, 4), "Ground")


def test_an_agents_namesakes_still_block(scene):
    scene.cube("Cube", position=(3, 0, 3))
    scene.attach(scene.cube("Cube", position=(-3, 0, 3)), "MonoBehaviour", target=Ref(scene.add("Flag").transform))
    level = scene.load()
    assert [item.layer in level.settings.unwalkable for item in level.objects if item.name == "Cube"] == [True, False]


def test_tags_and_usual_names_give_the_ends(scene):
    hero = scene.set(scene.cube("Hero", layer=0, position=(-3, 0.4, 0)), m_TagString="Player")
    scene.add("Goal", parent=hero)
    scene.add("ExitPoint", position=(-3, 0, 4))
    level = scene.load()
    assert (level.player, level.target) == ((-3, 0.4, 0), (-3, 0, 4))
    assert find_path(build_grid(level), level.player, level.target).status == "found"


@pytest.mark.parametrize(
    ("name", "size", "y"),
    [
        ("Sea", (1e4, 1, 1e4), -4.5),
        ("Sea", (60, 1, 60), -0.6),
        ("Mist", (20, 0.1, 20), -0.85),
        ("Plane", (40, 0.1, 40), -0.85),
        ("Plane", (500, 0.1, 500), -30),
        ("SkyDome", (900, 900, 900), 0),
    ],
)
def test_a_backdrop_sets_neither_floor_nor_extent_nor_cells(scene, name, size, y):
    alone = build_grid(scene.load())
    scene.cube(name, layer=0, size=size, position=(0, y, 0))
    level = scene.load()
    grid = build_grid(level)
    assert (dict(grid.settings), grid.walkable.tolist()) == (dict(alone.settings), alone.walkable.tolist())
    (warning,) = level.warnings
    assert f"the backdrop {name!r} aside" in warning
    assert build_grid(level, unwalkable="Obstacles").walkable.shape == alone.walkable.shape


def test_ground_that_things_stand_on_is_no_backdrop(scene):
    scene.cube("Yard", layer=0, size=(100, 1, 100), position=(0, -0.7, 0))
    assert build_grid(scene.load()).walkable.shape == (104, 104)


def test_ground_that_someone_walks_on_is_no_backdrop(scene):
    scene.cube("Plane", layer=0, size=(100, 1, 100), position=(0, -1.5, 0))
    scene.add("Player", position=(20, -1, 0))
    assert build_grid(scene.load()).walkable.shape == (104, 104)


def test_endless_ground_is_scanned_where_things_stand_on_it(scene):
    scene.cube("Plane", layer=0, size=(1e4, 1, 1e4), position=(0, -0.7, 0))
    grid = build_grid(scene.load())
    assert grid.walkable.shape == (14, 14)
    assert find_path(grid, (-3, 0, 0), (3, 0, 0)).length > 10


def test_a_vast_trigger_does_not_widen_the_grid(scene):
    scene.attach(scene.add("Music"), "BoxCollider", m_IsTrigger=1, m_Size=(5000, 5000, 5000))
    assert build_grid(scene.load()).walkable.shape == (14, 14)


def test_the_player_stands_on_the_floor_and_not_on_a_sheet_below(scene):
    scene.cube("Plane", layer=0, size=(20, 0.1, 20), position=(0, -0.85, 0))
    scene.attach(scene.set(scene.add("Hero", position=(-3, 0, 1)), m_TagString="Player"), "CapsuleCollider")
    assert build_grid(scene.load()).settings.floor == pytest.approx(0)


def test_an_upright_level_is_named_and_can_be_laid_flat(tmp_path):
    scene = UnityProject(tmp_path).file("Level.unity")
    scene.grid(size=(8, 8), position=(4, 4, 0))
    for x, y in ((1.5, 1.5), (6.5, 3.5)):
        scene.cube(position=(x, y, 0))
    scene.cube("Bar", position=(3.5, 6.5, 0), size=(2.8, 0.8, 0.8), rotation=(0, 0, 0.7071068, 0.7071068))
    scene.cube("Gate", position=(0.5, 7.5, 0))
    level = scene.load()
    assert "upright" in level.warnings[0]
    assert check(level).failures
    flat = build_grid(scene.load(up="z"), agent_radius=0.1)
    blocked = {(x, z) for x in range(8) for z in range(8) if not flat.walkable[x, z]}
    assert (blocked, flat.warnings) == ({(1, 1), (6, 3), (3, 5), (3, 6), (3, 7), (0, 7)}, ())
