import pytest

from pathing import Scene, SceneObject, build_grid, check, diff, explain, load_scene, save_scene
from pathing.routing.end_warnings import height_warnings
from scene.errors import SceneWarning
from scene.formats.load import sample_names
from tests.support.commands import unwalk
from tests.support.levels import BARE, STACKED, box, doorway, slab, two_storeys

HIGHEST, ONE_FLOOR = {"ground": ["Ground"]}, BARE | {"stacked": False}


def warning(level, end):
    return "".join(height_warnings(build_grid(level), {"goal": end}))


@pytest.mark.parametrize(
    ("kind", "y", "words"),
    [
        (HIGHEST, 0, "is on a floor 3 m under the one that the grid has there; set stacked = true"),
        (HIGHEST, 1.2, "is on a floor 3 m under"),
        (ONE_FLOOR, 3, "is on a floor 3 m above"),
        (STACKED, -30, "is 33 m under its cell"),
        (BARE, 9, "is 6 m above its cell"),
    ],
)
def test_a_height_that_cannot_be_honoured(kind, y, words):
    assert words in warning(two_storeys(kind=kind), [4, y, 0])


@pytest.mark.parametrize(("kind", "heights"), [(HIGHEST, [3, 4.5]), (ONE_FLOOR, [0, 1.5]), (BARE, [0, 1.5, 3, 4.5])])
def test_feet_and_chests_are_fine(kind, heights):
    assert [warning(two_storeys(kind=kind), [4, y, 0]) for y in heights] == [""] * len(heights)


def test_zero_under_a_hill_a_cell_and_a_tall_object_are_fine():
    hill = SceneObject("Hill", layer="Ground", shape="sphere", radius=5)
    for floor in ([], [slab("Floor", [0, -0.5, 0], [20, 1, 20])]):
        assert warning(Scene([hill, *floor], settings=HIGHEST), [0, 0, 0]) == ""
    level = doorway(2).add(box("Tower", [3, 5, 2], [1, 10, 1]))
    assert [warning(level, end) for end in ("Tower", (0, 0), [0, 1, 3], [99, 9, 0], None)] == [""] * 5
    assert "5 m above its cell" in warning(level, [0, 5, 3])


@pytest.mark.parametrize("name", sample_names())
def test_the_samples_are_quiet(name):
    level = load_scene(name)
    ends = [level.player, level.target, *(end for agent in level.agents for end in (agent.position, agent.target))]
    assert height_warnings(build_grid(level), dict(enumerate(ends))) == ()


def test_the_audits_warn():
    level = two_storeys(kind=ONE_FLOOR)
    for audit in (explain, lambda level: diff(level, level)):
        with pytest.warns(SceneWarning, match="the goal, at .* is on a floor 3 m above"):
            audit(level)
    assert [one.name for one in check(level).warnings] == ["The player reaches the target"]


def test_the_commands_warn(tmp_path):
    save_scene(two_storeys(kind=ONE_FLOOR), path := tmp_path / "level.toml")
    for words in (["path"], ["compare", "--algorithm", "astar"], ["simulate"], ["explain"], ["diff", path]):
        ran = unwalk(*words, path, "--json")
        (note,) = ran.json["warnings"]
        assert "is on a floor 3 m above" in note
        assert ran.err == f"warning: {note}\n"
    assert "is on a floor 3 m above" in unwalk("view", path, "--html", tmp_path / "level.html").err
