"""The usual checks beside written ones, the agents, and a run that tests no route."""

from xml.etree import ElementTree

import pytest

from pathing import Scene, SceneError, Simulation, check, load_scene, save_scene
from tests.support.commands import unwalk
from tests.support.levels import box, doorway, room

FIELD = {"settings": {"size": [40, 40]}}


def agent(name, x, z, target=None):
    return {"name": name, "position": [x, 0, z]} | ({} if target is None else {"target": target})


def about_agents(level):
    return [one for one in check(level).findings if "agent" in one.name]


def test_the_usual_checks_are_kept_once_beside_written_ones(tmp_path):
    level = doorway(1.2)
    usual = [one.name for one in check(level).findings]
    level = level.replace(checks=[{"kind": "usual"}, {"name": "Short", "max_length": 5}, {"kind": "usual"}])
    save_scene(level, tmp_path / "level.toml")
    assert [one.name for one in check(load_scene(tmp_path / "level.toml")).findings] == [*usual, "Short"]
    with pytest.raises(SceneError, match="'usual' takes no 'to'"):
        level.replace(checks=[{"kind": "usual", "to": "West"}])


def test_just_the_agents_that_never_arrive_are_warned_of():
    agents = [
        agent("Free", -9, -9, [9, 0, 9]),
        agent("Caged", 0, 0, [9, 0, 9]),
        agent("Looter", -9, 9, "Chest"),
        agent("Jailer", 9, -9, "caged"),
        agent("In the wall", 12, 12, [9, 0, 9]),
        agent("Lost", 9, 0, [90, 0, 0]),
    ]
    things = [*room(0, 0, 7), box("Chest", [-12, 0, 12], [1, 1, 1]), box("Rock", [12, 0, 12], [1, 1, 1])]
    level = Scene(things, agents=agents, **FIELD)
    with pytest.warns(match="In the wall"):
        run = Simulation(level).run()
    waiting = {name for name, state in zip(run.names, run.states, strict=True) if state != "arrived"}
    passed, *warned = about_agents(level)
    assert {name for one in warned for name in one._inner.agents} == waiting == {"Caged", "Jailer", "Lost"}
    assert (passed.message, {one.outcome for one in warned}) == ("3 agents", {"warning"})
    assert not about_agents(level.replace(checks=[{"from": [9, 0, 9], "to": [8, 0, 8]}]))


def test_a_hundred_agents_with_one_cause_share_a_warning(tmp_path):
    agents = [agent(f"Rat {n}", n % 10 - 18, n // 10 - 18, [n % 3 - 1, 0, 0]) for n in range(100)]
    save_scene(Scene(room(0, 0, 7), agents=agents, **FIELD), tmp_path / "rats.toml")
    ran = unwalk("check", tmp_path, "--json")
    (warning,) = [one for one in ran.json["findings"] if one["agents"]]
    assert (warning["name"], len(warning["agents"])) == ("100 agents cannot reach their targets", 100)
    assert (ran.status, ran.json["routes_tested"], "Removing" in warning["message"]) == (0, 100, True)


def test_agents_whose_targets_are_off_the_grid_or_nowhere_are_all_named():
    agents = [agent(f"Rat {n}", 0, 0, [50 + n, 0, 0]) for n in range(12)]
    agents += [agent("Idle", 0, 0), agent("Confused", 0, 0, "Nowhere")]
    found = about_agents(Scene([box("Rock", [5, 0, 5], [1, 1, 1])], agents=agents, **FIELD))
    assert sorted(name for one in found for name in one._inner.agents) == sorted(one["name"] for one in agents)
    assert len(found) == 3
    assert [(one._inner.agents, one.outcome) for one in found[-2:]] == [(("Idle",), "skip"), (("Confused",), "warning")]


def test_a_run_that_tests_no_route_says_so_and_keeps_its_status(tmp_path):
    save_scene(doorway(1.2).replace(player=None, target=None), empty := tmp_path / "empty.toml")
    ran = unwalk("check", empty, "--strict", "--junit", tmp_path / "out.xml")
    last = ran.out.splitlines()[-1]
    assert (ran.status, last.startswith("No route was tested")) == (0, True)
    assert last in [one.text for one in ElementTree.parse(tmp_path / "out.xml").iter("skipped")]
    told = unwalk("check", empty, "--json").json
    assert (told["ok"], told["routes_tested"], told["summary"]) == (True, 0, last)
    assert "; no route was tested in '" in str(check(empty, doorway(1.2))).splitlines()[-1]
    assert str(check(doorway(1.2))).splitlines()[-1] == "2 passed"
