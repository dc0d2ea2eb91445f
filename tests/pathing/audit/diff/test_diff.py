import pickle

import numpy as np
import pytest

from pathing import Grid, Scene, SceneObject, build_grid, diff, save_scene
from tests.support.commands import unwalk
from tests.support.levels import box, cluttered, doorway


def what(found):
    return {change.object: change.what for change in found.objects}


@pytest.mark.parametrize("settings", [{}, {"agent_radius": 0.2, "ground": "Ground"}])
def test_the_masks_are_the_grids_difference_and_only_the_edited_wall_is_blamed(settings):
    for seed in range(6):
        old = cluttered(seed, 4, **settings)
        new = old.update("Wall 2", position=[1, 1, -2])
        found, was, now = diff(old, new), build_grid(old).walkable, build_grid(new).walkable
        assert np.array_equal(found.opened, now & ~was)
        assert np.array_equal(found.closed, was & ~now)
        (change,) = found.objects
        assert (change.object, change.opened, change.closed) == ("Wall 2", found.opened.sum(), found.closed.sum())
        assert change.steps == found.steps_opened + found.steps_closed


def test_a_shut_door_cuts_off_the_target_and_the_reverse_joins_it():
    old = doorway(1.2)
    new = old.update("East", position=[5, 0, 0])
    found = diff(old, new)
    assert str(found).splitlines() == [
        "What changed for a character 1 m across between two versions of the level?",
        "0 cells became walkable, and 1 stopped being so.",
        "  'East' was moved from (5.6, 0, 0) to (5, 0, 0): closes 1 cell",
        "Cut off: 27 cells round (0, 0, 2), with the target",
        "Before, there was a route of 6.00 m. Now there is no route: nothing leads from (0, 0, -3) to (0, 0, 3).",
    ]
    assert (diff(new, old).joined, diff(new, old).cut_off) == (found.cut_off, ())
    copy = pickle.loads(pickle.dumps(found))
    assert (str(copy), copy.closed.flags.writeable, found.closed.flags.writeable) == (str(found), False, False)


def test_each_kind_of_edit_is_named():
    names = ["Gone", "Off", "Layer", "Turn", "Grow", "Same"]
    old = Scene([box(name, [6 * n, 0, 0], [3, 1, 0.5]) for n, name in enumerate(names)], settings={"size": [80, 9]})
    new = old.remove("Gone").update("Off", active=False).update("Layer", layer="Props").update("Same", name="Renamed")
    new = new.update("Turn", rotation=[0, 90, 0]).update("Grow", scale=[1, 1, 5]).add(box("New", [-6, 0, 0], [1] * 3))
    assert what(diff(old, new)) == {
        "Gone": "removed",
        "Off": "switched off",
        "Layer": "put on layer 'Props' from 'UnWalk'",
        "Turn": "turned",
        "Grow": "resized",
        "New": "added",
    }


def test_an_object_that_was_carried_names_the_ancestor_that_moved():
    crate = SceneObject("Crate", layer="UnWalk", shape="box", parent="Shelf")
    old = Scene([SceneObject("Room"), SceneObject("Shelf", parent="Room"), crate], settings={"size": [12, 4]})
    moved = "moved from (0, 0, 0) to (3, 0, 0)"
    for name, ending in (("Room", " along with 'Room'"), ("Shelf", " along with 'Room/Shelf'"), ("Crate", "")):
        assert what(diff(old, old.update(name, position=[3, 0, 0]))) == {"Room/Shelf/Crate": moved + ending}


def test_deleting_one_of_many_namesakes_does_not_seem_to_move_the_rest():
    old = Scene([box("Cube", [3 * n, 0, 0], [1, 1, 1]) for n in range(4)], settings={"size": [30, 5]})
    assert what(diff(old, old.remove("Cube[1]"))) == {"Cube[1]": "removed"}


def test_ground_that_goes_or_rises_is_blamed():
    parts = [box(name, [x, -0.5, 0], [3, 1, 1], "Ground") for name, x in (("A", -3), ("Bridge", 0), ("B", 3))]
    old = Scene(parts, settings={"size": [9, 1], "ground": "Ground"})
    assert what(diff(old, old.remove("Bridge"))) == {"Bridge": "removed"}
    raised = diff(old, old.update("Bridge", position=[0, 1, 0]))
    assert (bool(raised), raised.closed.any(), raised.steps_closed, len(raised.cut_off)) == (True, False, 2, 2)
    assert list(what(raised)) == ["Bridge"]


def test_grids_are_compared_where_they_overlap():
    old = Scene([box("Crate", [0.5, 0, 0.5], [0.5] * 3)], settings={"size": [6, 6]})
    new = old.add(box("Far", [6.5, 0, 0.5], [0.5] * 3)).replace(settings={"size": [10, 4], "center": [4, 0, 0]})
    same = diff(old, new)
    assert (bool(same), same.compared.sum()) == (False, 16)
    assert "where they overlap" in str(same)
    assert "not compared: 'Far'" in str(same)
    moved = diff(old, new.update("Crate", position=[1.5, 0, 0.5]))
    assert (np.argwhere(moved.opened).tolist(), np.argwhere(moved.closed).tolist()) == ([[1, 2]], [[2, 2]])
    with pytest.raises(ValueError, match="do not overlap"):
        diff(old, old.replace(settings={"size": [6, 6], "center": [6, 0, 0]}))


def test_a_changed_setting_is_named_and_no_object_blamed():
    found = diff(doorway(0.9), doorway(0.9, node_radius=0.1))
    assert (bool(found), found.objects) == (True, ())
    assert "half a cell's width (node_radius) was 0.5 and is now 0.1" in str(found)
    assert "do not line up" in str(found)


def test_routes_between_ends_that_one_version_lacks():
    old = doorway(1.2)
    new = old.add(SceneObject("Exit", position=[0, 0, 2]))
    found = diff(old, new, goal="Exit")
    assert (found.old_route, found.new_route.length) == (None, 5)
    with pytest.raises(ValueError, match="no object is named"):
        diff(old, new, goal="Nowhere")


def test_grids_with_no_scene():
    found = diff(Grid.from_array([[True, True, True]]), Grid.from_array([[True, False, True]]))
    assert (found.closed.tolist(), found.objects, len(found.cut_off)) == ([[False, True, False]], (), 1)


def test_the_command(tmp_path):
    save_scene(doorway(1.2), old := tmp_path / "old.toml")
    save_scene(doorway(0), new := tmp_path / "new.toml")
    ran = unwalk("diff", old, new, "--json")
    assert (ran.status, ran.json["closed_cells"], ran.json["new_route"]["length"]) == (1, [[4, 3]], None)
    assert [unwalk("diff", *words).status for words in ([old, old], [old], [old, new, "--against", "HEAD"])] == [
        0,
        2,
        2,
    ]
