"""Files that a release saved still open, whole. Each folder is named for its commit, which also wrote the answers."""

import json

import numpy as np
import pytest

from pathing import build_grid, find_path, load_grid, load_scene
from tests.support import DATA

SAVED = {
    answers.parent / name: expected
    for answers in sorted((DATA / "released").glob("*/expected.json"))
    for name, expected in json.loads(answers.read_text(encoding="utf-8")).items()
}


@pytest.mark.parametrize("path", SAVED, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_it_gives_the_answers_that_the_release_gave(path):
    expected = SAVED[path]
    grid = build_grid(load_scene(path)) if "objects" in expected else load_grid(path)
    assert json.loads(json.dumps(grid.settings.plain())).items() >= expected["settings"].items()
    assert list(grid.warnings) == expected["warnings"]
    assert ["".join(".#"[not free] for free in row) for row in grid.walkable.tolist()] == expected["walkable"]
    assert find_path(grid, *expected["ends"]).cost == pytest.approx(expected["cost"])
    if "objects" in expected:
        found = {o.path: [o.layer, o.shape, o.active, o.color, len(o.mesh.faces)] for o in grid.scene.objects}
        assert found == expected["objects"]


@pytest.mark.parametrize("name", ["level.toml", "level.json"])
def test_a_scene_keeps_who_moves_and_what_is_checked(name):
    level = load_scene(DATA / "released" / "f9b04e9" / name)
    (guard,), (leaving, shut), patrol = level.agents, level.checks, level["Post"].patrol
    assert (level.player, level.target_patrol.points[1]) == ((-8.5, 0, 6.5), (8.5, 0, 0))
    assert (guard.name, guard.position, guard.target, guard.speed) == ("Guard", (0.5, 0, 6.5), "player", 2)
    assert (leaving.goal, leaving.max_length, leaving.agent_radius) == ((8.5, 0, 6.5), 40, 0.3)
    assert (shut.goal, shut.reachable) == ("Rock", False)
    assert (patrol.points, patrol.speed, patrol.wait) == (((5, 1, -4), (5, 1, 0)), 2, 1)


def test_a_grid_keeps_its_heights_and_costs():
    for name, key in (("ground.npz", "height"), ("flat.npz", "cost")):
        path = DATA / "released" / "f9b04e9" / name
        with np.load(path) as saved:
            assert np.ptp(saved[key]) > 0
            assert (getattr(load_grid(path), key) == saved[key]).all()
