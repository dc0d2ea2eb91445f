"""The tutorial's search against recorded runs of its own C#."""

import json

import numpy as np
import pytest

from pathing import find_path
from pathing.grid import cells_of, grid_of
from scene.settings import read_settings
from tests.support import DATA

GOLDEN = json.loads((DATA / "tutorial_golden.json").read_text())


@pytest.mark.parametrize("case", GOLDEN["cases"], ids=lambda case: case["map"])
def test_it_does_what_the_csharp_does(case):
    keys = dict(GOLDEN["maps"][case["map"]])
    free = np.array([list(row) for row in keys.pop("mask")]) == "."
    settings = read_settings(keys)
    route = find_path(
        grid_of(cells_of(settings, walkable=free), settings), case["player"], case["target"], algorithm="tutorial"
    )
    assert route.expanded == case["closed"]
    assert not route.optimal
    if case["path"] is None:
        assert route.status == ("no_route" if free[tuple(case["goal_cell"])] else "goal_blocked")
    else:
        assert route.cells.tolist() == [case["start_cell"], *reversed(case["path"])]
