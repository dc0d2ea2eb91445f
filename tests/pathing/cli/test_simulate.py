import numpy as np
import pytest
from PIL import Image, ImageColor

from pathing import Scene, save_scene
from pathing.view.drawing import palette
from tests.support.commands import unwalk

LEVEL = """
[grid]
size = [9, 5]
[player]
position = [-4, 0, 0]
[target]
position = [3, 0, 0]
[[objects]]
name = "Wall"
layer = "Props"
shape = "box"
size = [0.5, 1, 9]
"""


@pytest.fixture
def level(tmp_path):
    (tmp_path / "level.toml").write_text(LEVEL)
    return tmp_path / "level.toml"


def columns_of(gif, color):
    """For the first and the last frame, the columns that hold a colour."""
    with Image.open(gif) as film:
        for frame in (0, film.n_frames - 1):
            film.seek(frame)
            pixels = np.asarray(film.convert("RGB"), int)[:, :-170]  # Clear of the legend.
            yield np.nonzero(np.abs(pixels - ImageColor.getrgb(color)).max(axis=2) < 12)[1]


def test_it_says_who_arrived_and_when(level):
    assert unwalk("simulate", level)[:2] == (0, "Player  arrived at 2.00 s, after 7.0 m\n1 of 1 arrived in 2.0 s\n")


def test_it_says_why_an_agent_is_stuck(level):
    ran = unwalk("simulate", level, "--unwalkable", "Props")
    assert ran.status == 1
    assert "Player  waiting at (-4, 0, 0); no_route" in ran.out


def test_json_has_no_arrival_for_an_agent_on_its_way(level):
    ran = unwalk("simulate", level, "--seconds", 1, "--json")
    [agent] = ran.json["agents"]
    assert (ran.status, ran.json["time"], agent["state"], agent["arrival"]) == (1, 1, "walking", None)
    assert agent["position"] == pytest.approx([-0.5, 0, 0])


def test_a_simulation_is_recorded(level):
    gif = level.with_suffix(".gif")
    assert unwalk("simulate", level, "--seconds", 0.4, "--record", gif).status == 1
    first, last = columns_of(gif, palette.PLAYER)
    assert last.mean() > first.mean() + 50


def test_a_replay_is_recorded(level):
    gif = level.with_suffix(".gif")
    assert unwalk("view", level, "--to", "-1,0,0", "--record", gif).status == 0
    first, last = columns_of(gif, palette.ON_ROUTE)
    assert len(last) > len(first) + 5000


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("simulate", "--seconds", "-1"), "seconds"),
        (("simulate", "--moves", "6"), "moves must be 4 or 8"),
        (("simulate", "--record", "film.mp4"), "saved as .gif"),
        (("simulate", "--record", "no/such/film.gif"), "no such folder"),
        (("view", "--record", "film.gif", "--to", "99,0,0"), "no search to record: goal_outside"),
        (("view", "--watch", "--html", "page.html"), "--watch needs a window"),
    ],
)
def test_bad_input_is_named(level, arguments, message, monkeypatch):
    monkeypatch.chdir(level.parent)
    ran = unwalk(arguments[0], level, *arguments[1:])
    assert (ran.status, message in ran.err) == (2, True), ran.err
    assert list(level.parent.iterdir()) == [level]


def test_a_name_cannot_forge_a_line(tmp_path):
    agent = {"name": "Spy\n9 of 9 arrived", "position": [0, 0, 0], "target": [1, 0, 0]}
    save_scene(Scene(agents=[agent]), tmp_path / "level.json")
    first, _ = unwalk("simulate", tmp_path / "level.json").out.splitlines()
    assert first.startswith(r"'Spy\n9 of 9 arrived'  arrived at")


def test_the_crowd_sample_jams_at_its_door_and_its_passage():
    ran = unwalk("simulate", "crowd", "--json")
    assert (ran.status, ran.json["warnings"]) == (0, [])
    assert {jam["near"].split()[-1] for jam in ran.json["bottlenecks"][:2]} == {"doorpost", "wall"}
    assert sum(agent["lost"] for agent in ran.json["agents"]) > ran.json["bottlenecks"][0]["seconds"] > 5
    assert "s to others\nbottleneck at (" in unwalk("simulate", "crowd").out
    assert "lost" not in unwalk("simulate", "crowd", "--no-avoid").out
