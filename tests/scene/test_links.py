"""Links in scenes and scene files: reading them, refusing bad ones, and keeping them on their objects."""

import dataclasses
import math
import random
import warnings

import pytest

from scene import Scene, SceneError, SceneObject, SceneWarning, load_scene, save_scene

LADDER = """
[player]
position = [1, 0, 1]

[[objects]]
name = "Top"
position = [4, 3, 0]

[[links]]
from = "Player"
to = [9, 0, 9]

[[links]]
name = "Ladder"
from = [4, 0, 1]
to = "Top"
both_ways = true
cost = 5
seconds = 0
"""


def loaded(folder, text, name="level.toml"):
    (folder / name).write_text(text)
    return load_scene(folder / name)


def ends(level):
    return [points for _, _, points in level._inner.active_links()]


def test_a_file_gives_its_links(tmp_path):
    level = loaded(tmp_path, LADDER)
    assert list(map(dataclasses.astuple, level.links)) == [
        ("Player", (9, 0, 9), None, False, None, None, None),
        ((4, 0, 1), "Top", "Ladder", True, 5, 0, None),
    ]
    assert ends(level) == [((1, 0, 1), (9, 0, 9)), ((4, 0, 1), (4, 3, 0))]


@pytest.mark.parametrize("suffix", [".toml", ".json"])
def test_links_are_saved(tmp_path, suffix):
    level = loaded(tmp_path, LADDER)
    save_scene(level, tmp_path / f"saved{suffix}")
    assert load_scene(tmp_path / f"saved{suffix}").links == level.links


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("cost = 5", "cost = 0", "line 13: link 'Ladder': cost must be above 0, not 0"),
        ("cost = 5", "cost = -1", "line 13: link 'Ladder': cost must be above 0, not -1"),
        ("cost = 5", "cost = nan", "line 13: link 'Ladder': cost must be a finite number"),
        ("cost = 5", "cost = inf", "line 13: link 'Ladder': cost must be a finite number"),
        ("seconds = 0", "seconds = -1", "line 13: link 'Ladder': seconds must be 0 or more"),
        ('to = "Top"', 'to = "Tip"', "line 13: link 'Ladder': no object is named 'Tip'; near names: 'Top'"),
        ('"Player"', '"target"', "line 9: link 1: no object is named 'target'"),
        ("to = [9, 0, 9]", "", "line 9: link 1: the key 'to' is missing"),
        ("both_ways", "bothways", "line 13: link 'Ladder': unknown key 'bothways'"),
    ],
)
def test_a_bad_link_is_named_with_its_line(tmp_path, old, new, message):
    with pytest.raises(SceneError, match=f"level.toml: {message}"):
        loaded(tmp_path, LADDER.replace(old, new))


def test_links_given_in_code_are_checked():
    level = Scene(links=[{"from": [0, 0, 0], "to": [1, 0, 0]}])
    with pytest.raises(SceneError, match="link 2: cost"):
        level.replace(links=[*level.links, dataclasses.replace(level.links[0], cost=math.nan)])
    with pytest.raises(SceneError, match="links must be a list of tables"):
        Scene(links={"from": [0, 0, 0], "to": [1, 0, 0]})
    assert level.replace(links=None).links == ()


def test_links_add_to_a_base_and_replace_by_name(tmp_path):
    loaded(tmp_path, LADDER, "base.toml")
    more = 'base = "base.toml"\n[[links]]\nfrom = "Top"\nto = "player"\n'
    assert [link.name for link in loaded(tmp_path, more).links] == [None, "Ladder", None]
    assert [link.start for link in loaded(tmp_path, more + 'name = "Ladder"').links] == ["Player", "Top"]


def test_a_base_keeps_its_object_when_the_name_is_used_again(tmp_path):
    base = loaded(tmp_path, LADDER, "base.toml")
    assert ends(loaded(tmp_path, 'base = "base.toml"\n[[objects]]\nname = "Top"')) == ends(base)


def test_a_link_may_come_before_its_object_but_is_not_saved_without_it(tmp_path):
    level = Scene(links=[{"name": "Lift", "from": "Low", "to": "High"}]).add(SceneObject("Low"))
    with pytest.raises(SceneError, match="link 'Lift': no object is named 'High'"):
        save_scene(level, tmp_path / "level.toml")
    assert ends(level.add(SceneObject("High", position=[0, 3, 0]))) == [((0, 0, 0), (0, 3, 0))]


def test_an_end_moves_with_its_object_and_stays_when_that_is_removed(tmp_path):
    level = loaded(tmp_path, LADDER).update("Top", name="Roof", position=[4, 6, 0])
    assert level.links[1].goal == "Roof"
    with pytest.warns(SceneWarning, match=r"link 'Ladder' named 'Roof', which was removed.* \(4, 6, 0\)"):
        assert level.remove("Roof").links[1].goal == (4, 6, 0)


@pytest.mark.parametrize("seed", range(20))
def test_no_edit_of_the_tree_moves_a_link(tmp_path, seed):
    rng = random.Random(seed)
    level = Scene([SceneObject(rng.choice("AB"), position=[x, 0, 0]) for x in range(8)])
    level = level.replace(links=[{"from": item.path, "to": rng.choice(level.objects).path} for item in level.objects])
    expected = ends(level)
    for _ in range(7):
        path, name = rng.choice(level.objects).path, rng.choice("ABC")
        edit = rng.choice(["add", "rename", "remove"])
        if edit == "add":
            level = level.add(SceneObject(name, position=[0, 0, 9], parent=rng.choice([None, path])))
        elif edit == "rename":
            level = level.update(path, name=name)
        else:
            with warnings.catch_warnings(action="ignore", category=SceneWarning):
                level = level.remove(path)
        assert ends(level) == expected
    save_scene(level, tmp_path / "level.toml")
    assert ends(load_scene(tmp_path / "level.toml")) == expected
