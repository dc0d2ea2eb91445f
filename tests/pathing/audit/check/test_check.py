import pickle
import sys
from itertools import count
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
import trimesh

from pathing import Grid, Scene, SceneError, SceneObject, Simulation, build_grid, check, load_scene, save_scene
from scene.formats.load import sample_names
from scene.notes import Note
from tests.support.commands import unwalk
from tests.support.levels import box, doorway, room

ENDS = {"player": [-8, 0, -8], "target": [8, 0, 8], "settings": {"size": [20, 20]}}
ANCHOR = box("Anchor", [8, 0, -8], [1, 2, 1])


def outcomes(level, *checks):
    return [finding.outcome for finding in check(level.replace(checks=checks)).findings]


def lints(*objects, **fields):
    return {found.name: found for found in check(Scene([ANCHOR, *objects], **(ENDS | fields))).warnings}


def test_written_checks():
    level = doorway(1.2)
    rules = [{}, {"max_length": 6, "min_length": 6}, {"max_length": 5.9}, {"min_length": 6.1}, {"reachable": False}]
    assert outcomes(level, *rules) == ["pass", "pass", "fail", "fail", "fail"]
    wide = [{"agent_radius": 0.5}, {"agent_radius": 0.7}, {"agent_radius": 0.7, "reachable": False}]
    assert outcomes(level, *wide) == ["pass", "fail", "pass"]


def test_a_shut_place_passes_only_if_the_question_means_something():
    shut = {"reachable": False}
    ends = [{}, {"to": [3, 0, 0]}, {"to": [99, 0, 0]}, {"from": [3, 0, 0]}, {"from": [99, 0, 0]}]
    assert outcomes(doorway(0), *(shut | end for end in ends)) == ["pass", "warning", "warning", "fail", "fail"]


def test_a_pattern_means_each_active_match_and_fails_on_none():
    level = doorway(0)
    for name, z, active in (("Exit A", -2, True), ("Exit B", 2, True), ("Exit C", 2, False), ("Exit D", 3, True)):
        level = level.add(SceneObject(name, position=[0, 0, z], active=active))
    rules = [{"name": "Out", "to": "exit*"}, {"to": "Exot"}, {"to": "Exit C"}, {"to": "Exit A"}]
    found = check(level.replace(checks=rules)).findings
    assert [one.outcome for one in found] == ["pass", "fail", "fail", "fail", "fail", "pass"]
    assert found[1].name == "Out (to Exit B)"
    assert found[1].explanation.remove[0] in ("West", "East")
    assert "to (0, 0, 3)" in found[2].message
    assert "matches no object; near names" in found[3].message
    assert "only inactive" in found[4].message


def test_a_check_that_cannot_be_run_fails_alone():
    level = doorway(1.2, agent_height=1.2).replace(target=None)
    assert outcomes(level, {}, {"to": [0, 0, 3], "agent_radius": 2}, {"to": [0, 0, 3]}) == ["fail", "fail", "pass"]


def test_the_usual_checks():
    assert outcomes(doorway(1.2)) == ["pass", "pass"]
    assert outcomes(doorway(0)) == ["fail", "pass"]
    assert outcomes(doorway(1.2).replace(player=None, target=None)) == ["skip", "pass"]
    assert outcomes(doorway(1.2).replace(target=None)) == ["warning", "pass"]


def test_only_what_is_unread_on_the_mask_fails():
    level = doorway(1.2)._inner.with_notes([Note("a lamp is missing", "unread", "Props")])
    assert check(level)
    assert check(level, unwalkable=["UnWalk", "Props"]).failures[0].message == "a lamp is missing"
    assert outcomes(level._inner.with_notes([Note("a wall is missing", "unread", "UnWalk")]), {}) == ["pass", "warning"]


def test_a_door_that_patrols_neither_fails_nor_seals():
    door = box("Door", [0, 0, 0], [2, 2, 0.2], patrol={"points": [[0, 0, 0], [3, 0, 0]]})
    assert outcomes(doorway(1.2).add(door)) == ["pass", "pass"]


@pytest.mark.parametrize("name", [name for name in sample_names() if name != "dungeon"])  # Whose faults are planted.
def test_the_samples_pass_without_a_lint(name):
    report = check(name)
    assert report, report
    assert [found for found in report.warnings if found.name != "From reading"] == []


def test_an_obstacle_that_blocks_no_cell():
    odd = [box("High", [0, 5, 0], [2, 2, 2]), box("Low", [4, -5, 0], [2, 2, 2]), box("Pin", [-4, 0, 4], [0.1, 1, 0.1])]
    found = lints(*odd)["An obstacle blocks no cell"]
    assert found.objects == ("High", "Low", "Pin")
    assert [word in found.message for word in ("floats above", "lies below", "slips between")] == [True] * 3


def test_parts_of_a_house_a_fence_round_the_grid_and_a_swept_pin_are_not_idle():
    house = [wall for wall in room(0, 0, 7) if wall.name != "Room south"]
    house += [box("Roof", [0, 2.1, 0], [9, 0.2, 9]), box("Chimney", [0, 2.7, 0], [1, 1, 1])]
    assert not lints(*house, box("Fence", [10.3, 0, 0], [0.2, 2, 20]), box("Core", [8, 0, -8], [0.1, 0.1, 0.1]))
    assert not lints(box("Pin", [-4, 0, 4.5], [0.1, 1, 0.1]), settings={"size": [20, 20], "agent_radius": 0.2})


def test_a_tall_object_off_the_mask_on_the_route():
    found = lints(box("Wall", [0, 1, 0], [6, 2, 0.1], "Default"), box("Floor", [0, 0, 0], [20, 1, 20], "Default"))
    assert [one.objects for one in found.values()] == [("Wall",)]


def test_floors_characters_pickups_and_roofs_off_the_mask_are_fine():
    tiles = [box("Tile", [x, 0, z], [4, 1, 4], "Default") for x in range(-8, 9, 4) for z in range(-8, 9, 4)]
    others = [
        SceneObject("Hero", shape="capsule", position=[-8, 1, -8]),
        box("Portal", [8.2, 1, 8], [2, 3, 2], "Default"),
        box("Coin", [0, 1, 0], [0.4, 0.4, 0.4], "Default"),
        box("Arch", [2, 4, 2], [4, 1, 4], "Default"),
    ]
    assert not lints(*tiles, *others)
    assert not lints(SceneObject("Hill", shape="sphere", radius=50, position=[0, -48.5, 0]))


def test_a_sealed_room_but_not_a_nook_or_the_outdoors():
    assert "36 cells (36 m²)" in lints(*room(0, 0, 7))["An area is sealed off"].message
    assert "An area is sealed off" in lints(*room(0, 0, 7), player=None, target=None)
    assert not lints(*room(0.5, 0.5, 2))
    for ends in ({"player": [-2, 0, 0], "target": [2, 0, 0]}, {}):
        for size in (None, [40, 40]):
            assert not check(Scene(room(0, 0, 7), **ends), size=size).warnings


def test_the_hollow_inside_of_a_closed_mesh():
    mesh = trimesh.creation.box([5.6, 4, 5.6])
    found = lints(SceneObject("Rock", layer="UnWalk", mesh=mesh))
    assert list(found) == ["A closed mesh is hollow"]
    assert "'Rock' has 16 cells" in found["A closed mesh is hollow"].message
    assert not lints(SceneObject("Rock", layer="UnWalk", mesh=mesh, collider="convex"))
    hall = SceneObject("Hall", layer="UnWalk", mesh=mesh)
    assert not check(Scene([hall], player=[-1, 0, 0], target=[1, 0, 0])).warnings


def test_the_top_of_a_rock_is_not_sealed_off_but_an_island_is():
    ground = [box("Floor", [0, -0.5, 0], [20, 1, 20], "Ground"), box("Rock", [3, 1, -3], [3, 2, 3], "Ground")]
    settings = {"size": [40, 40], "ground": "Ground"}
    assert not lints(*ground, settings=settings)
    assert list(lints(*ground, box("Isle", [15, -0.5, 0], [4, 1, 4], "Ground"), settings=settings)) == [
        "An area is sealed off"
    ]


def test_a_grid_that_misses_the_level():
    far = [box("Wall", [100 + 3 * n, 0, 0], [1, 2, 1]) for n in range(3)]
    assert "3 of the 4 obstacles" in lints(*far)["The grid may miss the level"].message
    assert "The grid may miss the level" in lints(settings={"size": [20, 20], "center": [0, 9, 0]})


def test_a_folder_is_checked_past_a_broken_file(tmp_path):
    save_scene(doorway(1.2), tmp_path / "c-open.toml")
    save_scene(doorway(0), tmp_path / "b-shut.toml")
    (tmp_path / "a-broken.toml").write_text("[[objects]]\nshape = ")
    (tmp_path / "pyproject.toml").write_text("[project]\n")
    for skipped in ("Assets", "Library", ".git"):
        (tmp_path / skipped).mkdir()
        if skipped != "Assets":
            (tmp_path / skipped / "x.unity").write_text("no")
    ran = unwalk("check", tmp_path, "--json", "--junit", tmp_path / "out" / "report.xml")
    assert [one["outcome"] for one in ran.json["findings"]] == ["error", "fail", "pass", "pass", "pass"]
    assert (ran.status, ran.json["ok"], len(ran.json["findings"][1]["explanation"]["remove"])) == (1, False, 1)
    root = ElementTree.parse(tmp_path / "out" / "report.xml").getroot()
    assert [root.get(key) for key in ("tests", "failures", "errors")] == ["5", "1", "1"]
    assert "Removing" in root.find("testsuite/testcase/failure").text
    assert len(check(tmp_path.glob("*-*.toml"), tmp_path / "c-open.toml").findings) == 5


def test_exit_statuses(tmp_path):
    save_scene(doorway(1.2).replace(target=None), lone := tmp_path / "lone.toml")
    assert [unwalk("check", *words).status for words in ([lone], [lone, "--strict"], [lone, "absent.toml"])] == [
        0,
        1,
        1,
    ]
    for words in (["absent.toml"], [lone, "--node-radius", "-1"], [tmp_path / "x"]):
        ran = unwalk("check", *words)
        assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1)
    with pytest.raises(SceneError, match="node_radius"):
        check(lone, node_radus=1)


def test_names_stay_text_in_junit_and_on_the_terminal(tmp_path):
    name = '<b a="1">&amp;]]> \x00\x1b[31m\ufffe\ud800 é\npass'
    report = check(doorway(0).replace(checks=[{"name": name}]))
    report.save_junit(tmp_path / "report.xml")
    (case,) = ElementTree.parse(tmp_path / "report.xml").iter("testcase")
    assert case.get("name") == '<b a="1">&amp;]]> \\x00\\x1b[31m\\ufffe\\ud800 é\npass'
    assert "\x1b" not in str(report)
    assert "\npass" not in str(report)


def test_junit_cases_have_a_time_and_a_name_of_their_own(tmp_path, monkeypatch):
    monkeypatch.setattr(sys.modules[check.__module__], "time", SimpleNamespace(perf_counter=count().__next__))
    report = check(doorway(1.2).replace(checks=[{"name": name} for name in ("Exit", "Exit (2)", "Exit", "Exit")]))
    report.save_junit(tmp_path / "report.xml")
    root = ElementTree.parse(tmp_path / "report.xml").getroot()
    assert [case.get("name") for case in root.iter("testcase")] == ["Exit", "Exit (2)", "Exit (2) (2)", "Exit (3)"]
    assert [float(part.get("time")) for part in root.iter() if part.tag.startswith("test")] == [4, 4, 1, 1, 1, 1]


def test_wildcards_that_the_shell_left_are_expanded(tmp_path):
    for name in ("a.toml", "b.toml", "c.json"):
        save_scene(doorway(1.2), tmp_path / f"[old] {name}")
    ran = unwalk("check", tmp_path / "[old]*.toml", tmp_path / "*.unity", "--json")
    levels = {one["level"][-6:]: one["outcome"] for one in ran.json["findings"]}
    assert levels == {"a.toml": "pass", "b.toml": "pass", ".unity": "error"}
    assert "this matches 2 scenes" in unwalk("scan", tmp_path / "*.toml").err


def test_a_report_of_a_grid_pickles_and_draws_the_failing_level():
    shut = build_grid(doorway(0))
    report = check(doorway(1.2), shut)
    assert report._inner.grid is shut
    assert str(pickle.loads(pickle.dumps(report))) == str(report)


@pytest.mark.parametrize(("home", "stops", "opens"), [(0, (0, 0.2), False), (3, (0, 0.2), False), (0, (0, 3), True)])
def test_a_door_is_judged_by_where_its_patrol_takes_it(home, stops, opens):
    door = box("Door", [home, 0, 0], [2, 2, 0.2], patrol={"points": [[x, 0, 0] for x in stops]})
    level, (yes, no) = doorway(1.2).add(door), ("pass", "fail") if opens else ("fail", "pass")
    assert outcomes(level)[0] == yes
    assert outcomes(level, {}, {"reachable": False}) == [yes, no]


@pytest.mark.parametrize(("gap", "expected"), [(1.2, ["pass", "fail"]), (0, ["fail", "pass"])])
def test_a_solid_object_is_reached_from_beside_it_but_not_through_a_wall(gap, expected):
    level = doorway(gap, agent_radius=0.2).add(box("Chest", [3, 0, 0.6], [0.9, 1, 0.9]))
    assert outcomes(level, {"to": "Chest"}, {"to": "Ch*", "reachable": False}) == expected


def test_a_place_where_nobody_could_stand_is_no_proof_that_it_is_shut():
    assert outcomes(doorway(1.2), {"to": [3, 0, 0], "reachable": False}) == ["warning"]


def test_a_solid_object_out_of_reach_is_not_blamed_itself():
    level = doorway(0, agent_radius=0.2).add(box("Chest", [3, 0, 2], [0.9, 1, 0.9]))
    (failure,) = check(level.replace(checks=[{"to": "Chest"}])).failures
    assert (failure.explanation.route.status, failure.explanation.remove in (("West",), ("East",))) == (
        "no_route",
        True,
    )


@pytest.mark.parametrize(("speed", "expected"), [(1, ["fail", "pass"]), (0.7, ["pass", "fail"])])
def test_two_doors_that_take_turns_open_a_way_only_if_they_keep_different_time(speed, expected):
    rising = box("Gate", [0, 0, 0], [2, 2, 0.2], patrol={"points": [[0, 0, 0], [0, 2.5, 0]], "wait": 2})
    falling = box(
        "Door", [0, 0, 0], [2, 2, 0.2], patrol={"points": [[0, 2.5, 0], [0, 0, 0]], "wait": 2, "speed": speed}
    )
    level = doorway(1.2).add(rising).add(falling)
    assert outcomes(level, {}, {"reachable": False}) == expected
    assert Simulation(level).run(40).done == (expected[0] == "pass")


def test_a_grid_with_no_scene_is_skipped():
    assert [finding.outcome for finding in check(Grid.from_array([[True]])).findings] == ["skip"]


def test_a_loaded_scene_is_labelled_with_its_file():
    level = load_scene("tutorial")
    assert [check(one).findings[0].level for one in (level, build_grid(level))] == ["tutorial.toml"] * 2
