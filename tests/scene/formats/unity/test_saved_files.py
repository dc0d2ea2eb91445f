"""Files as they are really saved, and as they get damaged."""

import random
import re

import pytest
import yaml

from scene.errors import SceneError
from scene.formats.load import load_scene
from scene.formats.unity.bodies import read_fields
from tests.support.unity import BUILT_IN, Handle, Ref, UnityProject, blocked_cells, mask, moved

CELLS = {(4, 4), (6, 4)}


@pytest.fixture
def scene(tmp_path):
    project = UnityProject(tmp_path / "我的 game")
    prefab = project.file("预制 件/Crate.PREFAB")
    root = prefab.cube("箱子")
    scene = project.file("Scenes/关卡 1.UNITY")
    scene.grid(target=Ref(0), regions=[{"layer": mask(1), "penalty": 0}])
    instance = scene.instance(prefab.guid, moved(root.transform, (2.5, 0, 0.5)))
    scene.attach(
        scene.placeholder(instance, prefab.guid, root), "MeshCollider", m_Enabled=0, m_Mesh=Ref(10202, BUILT_IN)
    )
    scene.cube('"\\u5899: 1"', position=(0.5, 0, 0.5), parent=scene.add("Walls"))
    project.save()
    return scene


def rewritten(scene, change):
    scene.path.write_text(change(scene.text()), encoding="utf-8")
    return load_scene(scene.path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_encodings_of_every_file(scene, encoding, newline):
    for path in filter(lambda path: path.is_file(), scene.project.root.rglob("*")):
        path.write_text(path.read_text(encoding="utf-8"), encoding=encoding, newline=newline)
    level = load_scene(scene.path)
    assert (blocked_cells(level), level.warnings) == (CELLS, ())
    assert (level["箱子"].layer, level["墙: 1"].layer) == ("UnWalk", "UnWalk")


def test_no_final_newline(scene):
    level = rewritten(scene, str.rstrip)
    assert (blocked_cells(level), level.warnings) == (CELLS, ())


@pytest.mark.parametrize("base", ["", "||||||| base\n  nodeRadius: 3\n"])
def test_a_merge_conflict_keeps_its_first_side(scene, base):
    conflict = f"<<<<<<< HEAD\n  nodeRadius: 0.5\n{base}=======\n  nodeRadius: 2\n>>>>>>> theirs\n"
    level = rewritten(scene, lambda text: text.replace("  nodeRadius: 0.5\n", conflict))
    assert blocked_cells(level) == CELLS
    assert re.search(r"line \d+ starts an unresolved merge conflict", level.warnings[0])


def test_a_cut_inside_an_object_is_never_silent(scene):
    text = scene.text()
    last = text.rindex("--- !u!1 ")
    instance = text.index("--- !u!1001 ")
    overrides = range(instance + 1, text.index("m_SourcePrefab"), 7)
    for kept in [3, 20, *overrides, *range(last + 1, len(text) - 1)]:
        if text[:kept].endswith("}") and kept > text.rindex("--- !u!"):
            continue  # Indistinguishable from a file whose final newline was trimmed.
        try:
            said = "\n".join(rewritten(scene, lambda text, kept=kept: text[:kept]).warnings)
        except SceneError as error:
            said = str(error)
        assert "truncated" in said, text[kept - 80 : kept]


def test_lfs_pointers(scene):
    pointer = "version https://git-lfs.github.com/spec/v1\n"
    scene.project.files[0].path.write_text(pointer)
    assert re.search(r"Crate\.PREFAB.*git lfs pull", load_scene(scene.path).warnings[0])
    with pytest.raises(SceneError, match="git lfs pull"):
        rewritten(scene, lambda text: pointer)


def test_a_lone_scene_gives_what_it_can(scene, tmp_path):
    level = load_scene(scene.path.rename(tmp_path / "Level.unity"))
    assert (blocked_cells(level), level.settings.unwalkable) == ({(4, 4)}, ("Layer 8",))
    assert "not inside a Unity project" in level.warnings[0]
    assert scene.project.files[0].guid in level.warnings[1]


def test_the_library_folder_is_not_searched(scene):
    root = scene.project.root
    moved_folder = (root / "Assets" / "预制 件").rename(root / "Packages")
    assert blocked_cells(load_scene(scene.path)) == CELLS
    moved_folder.rename(root / "Library")
    assert blocked_cells(load_scene(scene.path)) == {(4, 4)}


@pytest.mark.parametrize("value", ["a: b: c", "[" * 100_000, "!!python/object/apply:os.abort [}"], ids=len)
def test_a_bad_script_costs_only_itself(scene, value):
    scene.attach(scene.add("Odd"), "MonoBehaviour", text=value)
    level = scene.load()
    assert blocked_cells(level) == CELLS
    assert "could not be parsed" in level.warnings[0]


def test_parents_are_limited(scene):
    parent = None
    for _ in range(257):
        parent = scene.add("Deep", parent=parent)
    with pytest.raises(SceneError, match="more than 256 deep"):
        scene.load()


def test_a_parent_cycle_is_refused(scene):
    first = scene.add("A")
    scene.records[first.transform][1]["m_Father"] = Ref(scene.add("B", parent=first).transform)
    with pytest.raises(SceneError, match="cycle: A -> B -> A"):
        scene.load()


def test_a_collider_whose_parent_is_lost_is_not_misplaced(scene):
    scene.cube("Stray", parent=Handle(5, 6))
    level = scene.load()
    assert blocked_cells(level) == CELLS
    assert "'Stray'" in level.warnings[1]


def test_fields_equal_pyyaml_s():
    body = "\nT:\n  a: 'two\n\n    lines: here'\n  skip: 1\n"
    body += "  b:\n  - x: No\n    y: [1, {z: 007}]\n  - \n  c: {x: 1,\n    y: 2}\n"
    expected = yaml.load(body, yaml.BaseLoader)["T"]
    assert read_fields(body, None) == expected
    assert read_fields(body, ("a", "b", "c")) == {name: expected[name] for name in "abc"}


def test_mutated_files_give_a_scene_or_a_scene_error(scene):
    generator = random.Random(3)
    junk = ["", "0", "-1", "1e999", "NaN", "1e14", "9" * 30, "[]", "{}", "{fileID: 1}", "*a", "'", "\n", "\0", "- x"]
    files = [path for path in sorted(scene.project.root.rglob("*")) if path.is_file()] + [scene.path] * 4
    opened = 0
    for _ in range(300):
        path = generator.choice(files)
        clean = path.read_text(encoding="utf-8")
        pieces = re.split(generator.choice([r"(\{.*\})", r"(-?[\d.]+)", r"(.*\n)", r"(\w+)"]), clean)
        for _ in range(generator.randint(1, 3)):
            pieces[generator.randrange(len(pieces))] = generator.choice(generator.choice([junk, pieces]))
        path.write_text("".join(pieces), encoding="utf-8")
        try:
            opened += bool(load_scene(scene.path).objects)
        except SceneError as error:
            assert scene.path.name in str(error)
        path.write_text(clean, encoding="utf-8")
    assert 100 < opened < 300


@pytest.mark.parametrize(
    ("written", "name"),
    [(r'"Wall \uD83E\uDDF1"', "Wall 🧱"), *((name, name) for name in ("- Env", "[old] wall", "Wall: 2", "@a\x03"))],
)
def test_text_that_strict_yaml_refuses(tmp_path, written, name):
    project = UnityProject(tmp_path)
    prefab, scene = project.file("Crate.prefab"), project.file("Level.unity")
    scene.instance(prefab.guid, [(prefab.cube().id, "m_Name", written)])
    scene.cube(written)
    level = scene.load()
    assert ([item.name for item in level.objects], level.warnings) == ([name, name], ())
