"""rescan against a full scan, after seeded runs of edits."""

import pickle

import numpy as np
import pytest

from pathing import Scene, build_grid, rescan
from pathing.scan import stages
from tests.support import seeds
from tests.support.twins import KINDS, box, random_object, random_scene, terrain

SETTINGS = {
    "flat": {},
    "swept": {"agent_radius": 0.7, "agent_height": 1.6},
    "costs": {"costs": {"Mud": 3, "Ground": 0.5}, "wall_cost": 2, "wall_distance": 1.3},
    "ground": {"ground": ["Ground", "Mud"], "costs": {"Mud": 3}, "agent_radius": 0.1, "max_step": 0.1, "max_slope": 60},
    "stacked": {"ground": ["Ground", "Mud"], "stacked": True, "max_drop": 2, "max_jump": 1, "wall_cost": 2},
    "face": {"unwalkable": ["UnWalk", "Ground"], "floor": "auto", "stacked": False, "agent_radius": 0.3},
    "floor": {"unwalkable": ["UnWalk", "Ground"], "floor": "auto", "node_radius": 0.5},
}


def assert_same_cells(grid, expected):
    assert grid._inner.cells.same_as(expected._inner.cells)


@pytest.mark.parametrize("kind", SETTINGS)
@pytest.mark.parametrize("seed", seeds(4, quick=1))
def test_it_equals_a_full_scan(kind, seed):
    rng, level = np.random.default_rng(seed), random_scene(seed, node_radius=0.2).add(terrain(seed))
    first = grid = build_grid(level, **SETTINGS[kind])
    untouched = pickle.loads(pickle.dumps(first))
    for step in range(12):
        name, layer = f"o{step % 10}", rng.choice(["UnWalk", "Mud", "Default"])
        level = level.update(name, position=rng.uniform(-9, 9, 3) * (1, 0.1, 1), layer=layer)
        if step % 3 == 0:
            level = level.add(random_object(rng, f"new{step}", rng.choice(KINDS), layer))
        if step % 6 == 5:
            level = level.remove(f"new{step - 5}")
        grid = rescan(grid, level)
        assert_same_cells(grid, build_grid(Scene(level.objects), **grid.settings))
    assert_same_cells(first, untouched)
    assert_same_cells(rescan(grid, first.scene), first)
    assert_same_cells(rescan(untouched, level), grid)


def test_only_the_cells_near_an_edit_are_tested(monkeypatch):
    level = Scene([box("Crate", [0, 0, 0], [1, 1, 1]), box("Rock", [90, 0, 90], [1, 1, 1])])
    grid, shapes, original = build_grid(level, size=[500, 500]), [], stages.mark_overlaps
    monkeypatch.setattr(stages, "mark_overlaps", lambda patch, *a: (shapes.append(patch.shape), original(patch, *a)))
    assert rescan(grid, level.replace(target=[1, 0, 1])).scene.target == (1, 0, 1)
    assert shapes == []
    rescan(grid, level.update("Crate", position=[-200, 0, 200]))
    assert shapes == [(2, 2), (2, 2)]


def test_a_fitted_grid_keeps_its_extent():
    level = Scene([box("Crate", [0, 0, 0], [1, 1, 1])])
    grid = rescan(build_grid(level), level.update("Crate", position=[50, 0, 0]))
    assert (grid.shape, grid.walkable.all()) == ((6, 6), True)
    assert "outside the grid" in grid.warnings[0]
