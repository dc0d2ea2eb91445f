"""The product's kernels give the same bits interpreted as compiled."""

import importlib

import numpy as np
import pytest

from pathing import Grid, Simulation, build_grid, check, compare, find_paths, flow_field, load_navmesh, load_scene
from tests.pathing.audit.test_keys import rooms
from tests.pathing.routing.test_load_navmesh import baked_scene, points_on
from tests.support import ROOT
from tests.support.bakes import random_polygons, tile_bytes
from tests.support.towers import random_tower
from tests.support.twin_kernels import Twins, kernels_of


@pytest.fixture
def twins(monkeypatch):
    files = [path for package in ("scene", "pathing") for path in (ROOT / package).rglob("*.py")]
    names = [
        ".".join(path.relative_to(ROOT).with_suffix("").parts) for path in files if b"\n@kernel" in path.read_bytes()
    ]
    twins = Twins(monkeypatch, kernels_of(map(importlib.import_module, names)))
    yield twins
    assert sorted(twins.faults) == []
    assert len(twins.compared) > 5


@pytest.mark.parametrize(
    ("sample", "settings"),
    [
        ("tutorial", {}),
        ("hills", {"node_radius": 1.5}),
        ("tower", {"node_radius": 0.4}),
        ("courtyard", {"method": "navmesh", "node_radius": 0.2}),
    ],
)
@pytest.mark.slow
def test_scans_and_every_search(twins, sample, settings):
    grid = build_grid(load_scene(sample), **settings)
    rows = compare(grid, "player", "target", snap=True, partial=True)
    assert rows["astar"].trace is not None


def test_the_graph_method_and_its_checks(twins):
    level = rooms(["Key"], {"Key": 0}, kind="graph")
    assert build_grid(level).walkable.any()
    check(level)


def test_prepared_queries_and_flow_fields(twins):
    grid = Grid.from_array(np.random.default_rng(0).random((16, 16)) > 0.2)
    cells = np.argwhere(grid.walkable)
    assert any(find_paths(grid.prepare(), cells[:20], cells[-20:]))
    flow_field(grid, tuple(cells[0]))
    tower = random_tower(1, most=5, costs=True).prepare()
    assert any(find_paths(tower, tower.surfaces[:9], tower.surfaces[-9:]))


@pytest.mark.slow
def test_routes_on_a_bake(twins, tmp_path):
    tiles = [
        tile_bytes(
            [[(x, max(x - 10, 0) / 4, z) for x, _, z in polygon] for polygon in polygons],
            place,
            [3 * (number % 5 == 4) for number in range(len(polygons))],
        )
        for place, polygons in random_polygons(5).items()
    ]
    start, end, *points = points_on(load_navmesh(baked_scene(tmp_path, tiles)), 26, 0)
    links = [{"name": "Rope", "from": start, "to": end, "cost": 1.0}]
    mesh = load_navmesh(baked_scene(tmp_path, tiles, costs={"Mud": 2}, links=links))
    assert any(find_paths(mesh, points[:12], [*points[13:], (30, 0, 30)], snap=True, partial=True))


def test_a_crowd(twins):
    simulation = Simulation(load_scene("crowd"))
    for _ in range(60):
        simulation.step(0.1)
