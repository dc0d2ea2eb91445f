"""Scans against the cells that real PhysX blocks. A `?` in a mask is tangent within rounding, and may go either way."""

import numpy as np
import pytest

from pathing import build_grid, load_scene
from tests.support import DATA


@pytest.mark.parametrize("path", sorted((DATA / "physx").glob("*.json")), ids=lambda path: path.stem)
def test_every_cell_agrees(path):
    mask = np.array([list(row) for row in path.with_suffix(".mask").read_text().split()])
    level = load_scene(path)
    grid = build_grid(level)
    assert grid.shape == mask.shape
    assert (grid.walkable == (mask == "."))[mask != "?"].all()
    centers = grid.center_of(np.argwhere(mask))
    hit = level.check_sphere(centers, grid.settings.node_radius, grid.settings.unwalkable)
    assert (hit == ~grid.walkable.ravel()).all()
