import math
import pickle
import subprocess
import sys

import pytest

from scene import SceneError, load_scene
from scene.errors import SceneWarning
from scene.formats.load import SAMPLES, sample_names
from scene.sections import Agent, Check, Patrol
from tests.support import ROOT
from tests.support.model_files import blocked, obj_boxes, write
from tests.support.scene_files import EVERY_KEY, MAZE, ROOM, TEXT_FILES, summary

BOX = '[[objects]]\nname = "Wall"\nshape = "box"\n'


@pytest.fixture
def load(tmp_path):
    return lambda text, name="level.toml", **options: load_scene(write(tmp_path / name, text), **options)


def test_every_section_is_read(load):
    level = load(EVERY_KEY)
    assert (level.player, level.target) == ((-5, 0, -4), (5, 0, 4))
    assert level.target_patrol == Patrol(((5, 0, 4), (5, 0, -4)), speed=2)
    assert level.agents == (Agent("Guard", (4, 0, 4), "player"),)
    assert level.checks == (Check("Check 1", (-5, 0, 4), "Door*", reachable=False),)
    assert level.settings.costs == {"Deep water": 4, "Lava": math.inf}
    paths = ["Group", "Group/Wall[1]", "Group/Wall[2]", 'Group/Wall[2]/Door "north"', "Mesh", "Plane", "Tiles"]
    assert [item.path for item in level.objects] == paths
    assert summary(load(TEXT_FILES["level.json"], "level.json")) == summary(level)


def test_other_spellings_of_keys_and_vectors(load):
    plain = load(f"[player]\nposition = [1, 0, 2]\n{BOX}position = [1, 0, 2]\n")
    typed = load(
        'Player = {x = 1, y = 0, z = 2}\n[[Objects]]\nName = "Wall"\nSHAPE = "Cube"\nposition = {Z=2, X=1, Y=0}'
    )
    assert summary(typed) == summary(plain)
    assert load("[player]\nposition\xa0= [1,\xa00, 2]").player == (1, 0, 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{BOX}\n{BOX}postion = [0, 0, 0]", "line 5: object 2 'Wall': unknown key 'postion'; .* 'position'$"),
        (f"{BOX}position = [0, nan, 0]", "line 1: object 1 'Wall': position must be a finite number"),
        (f"{BOX}self = 1", "line 1: object 1 'Wall': unknown key 'self'"),
        ('[[objects]]\nshape = "sphere"\nradius = 0', "line 1: object 1: radius must be above 0, not 0$"),
        ("objects = [{vertices = [[0, 0, 0]], faces = [[0, 0, 3]]}]", r"object 1: face 0 is \[0, 0, 3\], out of range"),
        ('[[objects]]\nmesh = "gone.obj"', r"line 1: object 1: mesh: .*gone\.obj: no such file$"),
        ('[[objects]]\nmesh = "https://example.invalid/a.glb"', "line 1: object 1: mesh: .* never opened"),
        (f'{BOX}parent = "Wal"', "object 'Wall': parent: no object is named 'Wal'"),
        ('[objects]\nname = "Wall"', r"objects must be a list of tables .*\[\[objects]]"),
        ("[gird]", "unknown key 'gird'; the nearest known key is 'grid'"),
        ("[grid]\nunwalkable = 8", r"\[grid]: unwalkable must be a layer's name"),  # Report 14.
        ("[player]", r"\[player]: the key 'position' is missing"),
        ("[[agents]]\nposition = [0, 0]", "agent 1: position must be 3 numbers"),
        ("[layers]\nUnWalk = 3", "each pattern of layers.UnWalk must be text"),
        ("format = 2\nportals = []", "it is in format 2, .* upgrade"),
        ("[grid]\nsize = [1 2]\n", r"line 2, column 11: not valid TOML: .*'size = \[1 2]'"),
        ("[grid]\nsize = [1, ", "the file looks truncated: it stops in line 2"),
        ("# nothing\n", "the file is empty"),
        ("a = " + "[" * 5000, "its lists or tables nest too deeply"),
        ("format = " + "1" * 5000, "it holds a number of thousands of digits"),
    ],
    ids=lambda value: value[-30:],
)
def test_one_message_names_the_file_the_place_and_the_cause(load, text, message):
    with pytest.raises(SceneError, match=rf"^\S*level\.toml: {message}"):
        load(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"grid": {},\n "objects": [1 2]}', "line 2, column 16: not valid JSON"),
        ('{"grid": {"size": [1, 1], "size": [2, 2]}}', "'size' is given twice"),
        ('{"objects": [{"name": "Wa', "truncated"),
        ("[]", "must be a table of keys"),
    ],
)
def test_faults_of_json(load, text, message):
    with pytest.raises(SceneError, match=message):
        load(text, "level.json")


@pytest.mark.parametrize("written", [r'"new\rock 岩.obj"', r'"new\\rock \u5ca9.obj"', r"'.\New\ROCK 岩.OBJ'"])
def test_mesh_paths_as_windows_users_write_them(load, tmp_path, written):
    mesh = write(tmp_path / "new" / "rock 岩.obj", obj_boxes(("Rock", (2, 0, 0), 1)))
    level = load(f"[[objects]]\nmesh = {written}\n" * 2)
    assert level.objects[0].mesh.centroid == pytest.approx([-2, 0, 0])
    assert level.objects[0]._inner.geometry is level.objects[1]._inner.geometry
    assert level._inner.files[1].samefile(mesh)


def test_what_a_mesh_file_left_out_is_a_warning_of_the_scene(load, tmp_path):
    write(tmp_path / "cut.obj", ROOM + "v 1 1 1\n")
    with pytest.warns(SceneWarning, match="cut.obj: .*truncated"):
        assert len(load('[[objects]]\nmesh = "cut.obj"').warnings) == 1


def test_keys_override_and_add_to_a_base(load, tmp_path):
    write(tmp_path / "parts" / "old.toml", EVERY_KEY)
    level = load("""
        base = "parts/old.toml"
        grid = { node_radius = 1, costs = { lava = 9, Road = 0.5 } }
        player = [1, 0, 1]
        agents = [{ name = "Guard", position = [0, 0, 0] }, { position = [2, 0, 2] }]
        checks = [{ max_length = 9 }]
        objects = [
            { name = "Bulb", parent = "Group/Wall[1]/Lamp" },
            { name = "Lamp", parent = "Group/Wall[1]" },
            { name = "Plane", parent = "Plane" },
            { name = "Group" },
        ]
    """)
    assert (level.settings.node_radius, level.settings.size) == (1, (12, 10))
    assert level.settings.costs == {"Deep water": 4, "lava": 9, "Road": 0.5}
    assert (level.player, level.target, level.target_patrol.speed) == ((1, 0, 1), (5, 0, 4), 2)
    assert level.agents == (Agent("Guard", (0, 0, 0)), Agent("Agent 2", (2, 0, 2)))
    assert [check.name for check in level.checks] == ["Check 1", "Check 2"]
    paths = ["Group[1]/Wall[1]/Lamp/Bulb", "Group[1]/Wall[1]/Lamp", "Plane[1]/Plane", "Group[2]"]
    assert [item.path for item in level.objects[7:]] == paths
    assert level["Bulb"].world_position == (1, 0, 0)
    assert level._inner.files == (tmp_path / "level.toml", tmp_path / "parts" / "old.toml")


def test_a_door_added_to_a_maze(load, tmp_path):
    write(tmp_path / "maze.txt", MAZE)
    level = load(f'base = "maze.txt"\n{BOX}layer = "UnWalk"\nposition = [3.5, 0, 0.5]\nscale = 0.8')
    assert blocked(level) == [(3, 0), (3, 1), (3, 2)]


def test_a_fault_in_a_base_names_both_files(load, tmp_path):
    write(tmp_path / "old.toml", f"{BOX}radius = 1")
    with pytest.raises(SceneError, match=r"level\.toml: base .*old\.toml: line 1: object 1 'Wall': a box has no"):
        load('base = "old.toml"')
    write(tmp_path / "old.toml", 'base = "./level.toml"')
    with pytest.raises(SceneError, match=r"cycle: level\.toml -> old\.toml -> level\.toml"):
        load('base = "old.toml"')


def test_the_nearest_match_decides_a_layer(load):
    level = load(EVERY_KEY + '[layers]\nInner = "*/wall[2]"\nLate = ["Group/Wall[2]"]\nOuter = ["gr*"]')
    assert [item.layer for item in level.objects[:5]] == ["Outer", "Outer", "Late", "Late", "UnWalk"]
    assert level.check_sphere(level.objects[1].mesh.centroid, 0.01, "Outer")


def test_a_pattern_that_matches_nothing_lists_near_names(load):
    (note,) = load(EVERY_KEY, layers={"UnWalk": ["Wals*"]}).warnings
    assert "'Wals*'" in note
    assert "near names: 'Wall'" in note


def test_a_warning_follows_an_unread_collider_to_its_new_layer(load):
    text = 'objects = [{name = "Rock"}]\nwarnings = [{text = "Rock has no mesh", layer = "Default"}]'
    assert load(text).warnings == ()
    assert load(text, layers={"UnWalk": "Rock"}).warnings == ("Rock has no mesh",)


def test_samples_open_by_name_unless_a_file_has_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tutorial").mkdir()
    assert pickle.loads(pickle.dumps(load_scene("tutorial")))._inner.source == SAMPLES / "tutorial.toml"
    assert all(load_scene(name).objects for name in sample_names())
    with pytest.raises(SceneError, match=r"tutoral: no such file or sample; .*'tutorial'"):
        load_scene("tutoral")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"up": "x"}, "up must be"),
        ({"scale": 0}, "above 0"),
        ({"scale": 2}, "a model file"),
        ({"layers": ["a"]}, "table"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(SceneError, match=message):
        load_scene("tutorial", **options)


def test_a_scene_file_imports_no_other_reader():
    script = "import sys, scene; scene.load_scene('tutorial'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, check=True)
    assert not {"trimesh", "PIL", "shapely", "scipy.spatial", "scene.formats.unity"} & set(loaded.stdout.split())
