import numpy as np
import pytest

from pathing import Scene, SceneObject, load_scene
from pathing.view.editor.commands import command_for
from pathing.view.editor.resizing import SIDES, resized, size_of
from tests.support.editing import Hands

WEDGE = {"vertices": [[4, 0, 1], [7, 0, 1], [7, 2, 2], [4, 1, 3]], "faces": [[0, 1, 2], [0, 2, 3]]}
SHAPES = [{"shape": "box", "size": (3, 2, 2), "center": (2, 0, 0)}, {"shape": "cylinder", "scale": 3}, WEDGE]


@pytest.mark.parametrize("rotation", [(0, 0, 0), (0, 30, 0), (-90, 0, 0)])
@pytest.mark.parametrize("own", SHAPES)
def test_one_side_grows_by_a_step_and_the_object_stands_where_it_did(rotation, own):
    parent = SceneObject("Group", position=[1, 2, 3], rotation=[0, 90, 0], scale=[-2, 2, 2])
    level = Scene([parent, SceneObject("Part", parent="Group", rotation=rotation, **own)])
    bounds = level["Part"].mesh.bounds
    for name in ("Part", "Group")[: 1 + (rotation == (0, 0, 0))]:
        for side, growth in zip(SIDES, np.eye(3), strict=True):
            grown = resized(level, name, side, 1.0)
            after = grown["Part"].mesh.bounds
            assert size_of(grown, name) == pytest.approx(size_of(level, name) + growth)
            assert after[:, 1] == pytest.approx(bounds[:, 1] + (0, growth[1]))
            assert after.mean(axis=0)[::2] == pytest.approx(bounds.mean(axis=0)[::2])
            assert resized(grown, name, side, -1.0)["Part"].mesh.bounds == pytest.approx(bounds)


def test_round_things_stay_round_and_nothing_shrinks_away():
    level = Scene([SceneObject("Ball", shape="sphere"), SceneObject("Rug", shape="plane"), SceneObject("Spot")])
    assert size_of(resized(level, "Ball", "width", -1), "Ball") == pytest.approx([0.5] * 3, abs=0.01)
    for name, words in (("Rug", "no height"), ("Spot", "no collider")):
        with pytest.raises(ValueError, match=words):
            resized(level, name, "height", 1)
    with pytest.raises(ValueError, match=r"only 0\.1 m already"):
        resized(Scene([SceneObject("Chip", shape="box", scale=0.1)]), "Chip", "width", -1)


def test_keys_resize_the_selection_and_that_is_saved_and_undone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    hands = Hands(load_scene("tutorial"))
    before = hands.editor.grid.walkable
    hands.click(6.5, 4)
    hands.do(command_for("X", False, True), command_for("z", False, False), "save")
    assert load_scene("tutorial.edited.toml")["Long wall"].scale == (11, 1.5, 1.8)
    assert (hands.editor.grid.walkable != before).any()
    hands.do("undo", "undo")
    assert (hands.editor.grid.walkable == before).all()
