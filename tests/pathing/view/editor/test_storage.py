import shutil

import numpy as np
import pytest

from pathing import build_grid, check, load_scene
from pathing.view.editor.state import Editor
from scene.formats.load import SAMPLES
from tests.support.editing import Hands, above
from tests.support.unity import UnityProject

PILLAR = (-2.5, 3)


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_data_dir", lambda *_, **__: str(tmp_path / "data"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "project").mkdir()
    return shutil.copy(SAMPLES / "tutorial.toml", tmp_path / "project" / "keep.toml")


def watching(file):
    return Hands(load_scene(file), reload=lambda: build_grid(load_scene(file)))


def test_saving_writes_a_new_file_and_then_keeps_to_it(file):
    original, taken = file.read_bytes(), file.with_name("keep.edited.toml")
    taken.write_text("# from another day")
    hands = Hands(load_scene(file))
    hands.drag(PILLAR, (0, 0))
    hands.do("save", "delete", "save")
    assert (file.read_bytes(), taken.read_text()) == (original, "# from another day")
    assert sorted(path.name for path in file.parent.iterdir()) == ["keep.edited-2.toml", taken.name, file.name]
    assert "Pillar" not in load_scene(file.with_name("keep.edited-2.toml"))
    assert hands.editor.rescue() is None


def test_a_saved_file_that_someone_has_since_changed_is_left_alone(file):
    hands = Hands(load_scene(file))
    hands.do("save")
    file.with_name("keep.edited.toml").write_text("# mine now")
    hands.do("save")
    assert file.with_name("keep.edited.toml").read_text() == "# mine now"
    assert hands.editor.notice.text.endswith("keep.edited-2.toml")


@pytest.mark.parametrize("name", ["keep.edited.toml", "keep.edited-3.toml"])
def test_a_copy_that_is_opened_again_is_saved_in_place(file, name):
    copy = file.rename(file.with_name(name))
    hands = watching(copy)
    hands.click(*PILLAR)
    hands.do("save", "overwrite", "confirm", "delete", "save")
    hands.wait(1)
    assert list(copy.parent.iterdir()) == [copy] and "Pillar" not in load_scene(copy)
    assert hands.editor.edited.past  # Its own write was not taken for a change to reload.


def test_a_copy_that_has_changed_since_it_was_loaded_is_left_alone(file):
    copy = file.rename(file.with_name("keep.edited.toml"))
    level = load_scene(copy)
    copy.write_text("# saved by someone else, before the window had even opened")
    hands = Hands(level)
    hands.do("save")
    assert hands.editor.notice.text.startswith("Something else has changed keep.edited.toml. Saved ")
    hands.do("save")
    assert copy.read_text().startswith("# saved by someone else")
    assert sorted(path.name for path in copy.parent.iterdir()) == ["keep.edited-2.toml", copy.name]
    assert hands.editor.edited.saver.has_changed(copy)


def test_the_loaded_file_is_overwritten_only_once_that_is_confirmed(file):
    hands = watching(file)
    hands.click(*PILLAR)
    hands.do("delete", "overwrite", "cancel", "confirm", "overwrite", "color", "confirm")
    hands.do("overwrite", "overwrite", "overwrite")  # As a key that is held down repeats.
    assert "Pillar" in load_scene(file)
    hands.do("confirm")
    hands.wait(1)
    assert "Pillar" not in load_scene(file)
    assert hands.editor.edited.past  # Its own write was not taken for a change to reload.


def test_a_sample_is_never_overwritten_and_is_saved_in_the_working_folder(file, tmp_path):
    hands = Hands(load_scene("tutorial"))
    hands.do("overwrite")
    assert (hands.editor.popup, hands.editor.notice.is_error) == (None, True)
    hands.do("save")
    assert load_scene(tmp_path / "tutorial.edited.toml").player == hands.level.player


def test_a_saved_level_gives_the_grid_that_was_on_show(file):
    hands = Hands(Editor(build_grid(load_scene(file), node_radius=0.25, size=None)))
    hands.drag(PILLAR, (40, 0))
    hands.do("save")
    saved = build_grid(load_scene(file.with_name("keep.edited.toml")))
    assert np.array_equal(saved.walkable, hands.editor.grid.walkable)


def test_edits_that_could_not_be_saved_are_still_rescued(file, tmp_path):
    hands = Hands(load_scene(file))
    hands.drag(PILLAR, (0, 0))
    shutil.rmtree(file.parent)
    hands.do("save")
    assert hands.editor.notice.is_error
    words = hands.editor.rescue()
    [kept] = (tmp_path / "data" / "unsaved").iterdir()
    assert str(kept) in words
    assert load_scene(kept)["Pillar"].position == (0, 1, 0)


def test_a_half_written_file_leaves_the_last_level_up_until_it_is_whole(file):
    hands, text = watching(file), file.read_text()
    good = hands.level
    for damage in (lambda: file.write_text(text[:-30]), lambda: file.write_text(""), file.unlink):
        hands.editor.load_error = None
        damage()
        hands.wait(10)
        assert hands.level is good
        assert "keep.toml" in hands.editor.load_error
    file.write_text(text.replace("node_radius = 0.5", "node_radius = 0.25"))
    hands.wait(1)
    assert (hands.drawing.grid.shape, hands.editor.load_error) == ((60, 60), None)
    assert hands.editor.routes[0]._inner.grid is hands.editor.grid


def test_a_file_is_not_read_while_it_is_still_growing(file):
    hands, text = watching(file), file.read_text()
    for end in range(200, 900, 100):
        file.write_text(text[:end])
        hands.wait(0.25)
    assert (len(hands.level.objects), hands.editor.load_error) == (7, None)


def test_models_are_watched_even_if_they_were_missing(file):
    hands = watching(file)
    file.write_text(file.read_text() + '[[objects]]\nname = "Sail"\nmesh = "sail.obj"\n')
    hands.wait(1)
    assert "sail.obj" in hands.editor.load_error
    for height in (2, 30):
        file.with_name("sail.obj").write_text(f"v 0 0 0\nv 1 0 0\nv 0 {height} 0\nf 1 2 3\n")
        hands.wait(1)
        assert hands.level["Sail"].mesh.bounds[1, 1] == height


def test_a_reload_rescues_unsaved_edits_and_ends_a_drag(file, tmp_path):
    hands = watching(file)
    hands.drag(PILLAR, (0, 0), drop=False)
    file.write_text(file.read_text().replace("Pillar", "Column"))
    hands.wait(1)
    hands.pointer.drag(above(5, 5))
    hands.pointer.drop()
    [kept] = (tmp_path / "data" / "unsaved").iterdir()
    assert load_scene(kept)["Pillar"].position == (0, 1, 0)
    assert str(kept) in hands.editor.notice.text
    assert ("Pillar" in hands.level, hands.editor.selected, hands.editor.edited.is_unsaved) == (False, None, False)


def test_a_unity_scene_that_is_cut_between_objects_leaves_the_last_good_level_up(tmp_path):
    scene = UnityProject(tmp_path).file("Level.unity")
    scene.grid()
    scene.cube("Wall")
    path = scene.load()._inner.source
    hands, whole = watching(path), path.read_bytes()
    path.write_bytes(whole[: whole.rindex(b"--- !u!")])
    hands.wait(1)
    assert "truncated" in hands.editor.load_error
    assert not hands.editor.grid.walkable.all()


def test_a_saved_copy_is_not_one_of_its_folders_levels(file):
    Hands(load_scene(file)).do("save")
    file.with_name("slip.toml").write_text("[[check]]")
    assert {finding.level for finding in check(file.parent).findings} == {str(file), str(file.with_name("slip.toml"))}
