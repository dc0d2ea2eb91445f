import shutil

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st

from pathing import build_grid
from scene import Scene, SceneError, SceneObject, load_scene, save_scene
from scene.formats.load import sample_names
from scene.notes import Note, is_unread
from scene.scene import assemble
from tests.support.model_files import obj_boxes, write
from tests.support.scene_files import FILES, summary


def again(level, path):
    save_scene(level, path)
    return load_scene(path)


@pytest.mark.parametrize("suffix", ["toml", "JSON"])
@pytest.mark.parametrize("name", FILES)
def test_every_format_saves_and_loads_back(tmp_path, name, suffix):
    level = load_scene(write(tmp_path / name, FILES[name]))
    copy = again(level, tmp_path / f"copy.{suffix}")
    assert summary(copy) == summary(level)
    assert np.array_equal(build_grid(copy).walkable, build_grid(level).walkable)
    save_scene(copy, tmp_path / f"second.{suffix}")
    assert (tmp_path / f"second.{suffix}").read_bytes() == (tmp_path / f"copy.{suffix}").read_bytes()


@pytest.mark.parametrize("name", sample_names())
def test_every_sample_saves_and_loads_back(tmp_path, name):
    level = load_scene(name)
    assert summary(again(level, tmp_path / "copy.toml")) == summary(level)


NAMES = st.sampled_from(["A", "a", "A[1]", "A/A", "A/A[1]", "", 'mesh = "a\\b"', "<<<<<<< x"]) | st.text(max_size=6)
NUMBERS = st.floats(-1e3, 1e3)


@given(st.lists(st.tuples(NAMES, st.integers(0, 9), st.tuples(NUMBERS, NUMBERS, NUMBERS)), max_size=8), st.booleans())
def test_any_names_tree_and_numbers_survive(tmp_path_factory, entries, as_json):
    objects = [SceneObject(name, position=place, rotation=place) for name, _, place in entries]
    level = assemble(objects, [pick % (count + 1) - 1 for count, (_, pick, _) in enumerate(entries)])
    copy = again(level, tmp_path_factory.getbasetemp() / ("any.json" if as_json else "any.toml"))
    assert summary(copy) == summary(level)
    assert copy._inner.tree.parents == level._inner.tree.parents


def test_warnings_are_kept_with_their_layers(tmp_path):
    level = assemble([], notes=["a prefab is missing", Note("no mesh for the road", "unread", "Road")])
    copy = again(level, tmp_path / "copy.toml")
    assert copy.warnings == ("a prefab is missing",)
    assert len(copy.replace(settings={"unwalkable": "road"}).warnings) == 2


def test_advice_does_not_come_back_as_something_unread(tmp_path):
    copy = again(
        assemble([], notes=["there are two grids", Note("a prefab is missing", "unread")]), tmp_path / "copy.toml"
    )
    assert [is_unread(note) for note in copy.warnings] == [False, True]


def test_a_mesh_file_is_referred_to_while_it_still_holds_the_mesh(tmp_path):
    mesh = write(tmp_path / "models" / "rock.obj", obj_boxes(("Rock", 2, 1)))
    level = Scene([SceneObject("Rock", mesh=mesh)])
    path = write(tmp_path / "levels" / "a.toml", "old")
    save_scene(level, path)
    assert 'mesh = "../models/rock.obj"' in path.read_text()
    write(mesh, obj_boxes(("Rock", 5, 1)))
    assert summary(again(level, path)) == summary(level)
    mesh.unlink()
    assert summary(again(level, path)) == summary(level)


def test_large_meshes_go_in_one_file_each_and_move_with_the_scene(tmp_path):
    ball = SceneObject("Ball", mesh=trimesh.creation.icosphere(3).apply_translation([0.1, 0, 0]))
    level = Scene([ball] * 20)
    (tmp_path / "here").mkdir()
    save_scene(level, tmp_path / "here" / "balls.toml")
    shutil.move(tmp_path / "here", tmp_path / "there")
    assert len(list((tmp_path / "there" / "balls.meshes").iterdir())) == 1
    assert summary(load_scene(tmp_path / "there" / "balls.toml")) == summary(level)


def test_a_save_that_fails_leaves_nothing(tmp_path):
    with pytest.raises(SceneError, match=r"\.toml or \.json"):
        save_scene(Scene(), tmp_path / "level.glb")
    with pytest.raises(FileNotFoundError, match=r"level\.toml"):
        save_scene(Scene(), tmp_path / "absent" / "level.toml")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("names", "parents"),
    [(["[1]", "[1]", ""], [2, -1, -1]), (["a", "b", "c", "top", "a/b/c", "leaf"], [-1, 0, 1, -1, 3, 2])],
)
def test_a_name_spelled_like_another_objects_path_takes_none_of_its_children(tmp_path, names, parents):
    level = assemble([SceneObject(name) for name in names], parents)
    save_scene(level, tmp_path / "a.toml")
    assert [item.path for item in load_scene(tmp_path / "a.toml").objects] == [item.path for item in level.objects]
