"""Each answer starts with its question, and has no bare status or key."""

import dataclasses
import re

import pytest

from pathing import Status, check, diff, explain, find_path, load_scene
from pathing.scan.build import build_grid
from pathing.view.drawing.drawing import Drawing
from pathing.view.results.dispatch import draw
from pathing.wording import describe_key
from scene.settings import Settings
from tests.support.levels import doorway


def test_the_wider_characters_detour_is_said_and_drawn():
    found = explain("courtyard")
    own = find_path(build_grid(load_scene("courtyard"), agent_radius=found.widest_radius), "player", "target")
    question, answer, _, wider, _ = str(found).splitlines()
    assert question == (
        "Can a character 0.7 m across and 1.8 m tall get from the player to the target in courtyard.toml?"
    )
    assert answer == f"Yes, by a route of {found.route.length:.2f} m."
    assert ("only by a detour" in wider, f"{own.length:.2f} m" in wider, round(own.length)) == (True, True, 34)
    draw(drawing := Drawing(), [found])
    assert drawing.parts["route if wider"].points[:, 0].max() == pytest.approx(own.points[:, 0].max())
    assert drawing.title == question


def test_the_question_names_its_ends_as_they_were_given():
    level = doorway(1.2)
    assert "get from cell (4, 0) to 'East' in" in str(explain(level, (4, 0), "East"))
    assert "stand at (3, 0, 0) in the level?\nNo: " in str(explain(level, at=[3, 0, 0]))
    assert "The goal was first moved" in str(explain(level, goal=[3, 0, 0.4], snap=True))
    assert "moved" not in str(explain(level, snap=True))


def test_the_size_of_character_is_stated():
    level = doorway(1.2)
    heading, ogre, _ = str(check(level.replace(checks=[{"agent_radius": 0.55}]))).splitlines()
    assert (heading, "for a character 1.1 m across" in ogre) == ("Checks of level, for a character 1 m across:", True)
    slim = build_grid(level, agent_radius=0.2)
    assert "for a character 1 m across before and a character 0.4 m across now?" in str(diff(level, slim))


def test_no_status_or_key_stands_bare():
    level, shut = doorway(1.2), doorway(0)
    rules = [{"max_length": 1}, {"min_length": 99}, {"to": [3, 0, 0], "reachable": False}, {"to": [99, 0, 0]}]
    answers = [explain(one, goal=goal) for one in (level, doorway(0.8)) for goal in (None, [3, 0, 0], [99, 0, 0])]
    answers += [check(level.replace(checks=rules)), check(shut.replace(checks=[{"reachable": False}]))]
    answers += [diff(level, shut), diff(shut, shut), diff(level, build_grid(level, node_radius=0.25))]
    for answer in answers:
        unbracketed = re.sub(r"\([^()]*\)", "", str(answer))
        assert "_" not in unbracketed
        assert not any(f"{status}:" in unbracketed for status in Status)
    assert all(describe_key(key.name).endswith(f" ({key.name})") for key in dataclasses.fields(Settings))
