"""The prediction against bakes that Unity made. docs/navmesh.md gives these figures."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from pathing import build_grid, find_path, load_navmesh, load_scene, save_scene
from pathing.audit.check.bake.coverage import coverage_of_bake, coverage_of_cells, key_of
from pathing.audit.check.bake.fresh_bake import bake_findings
from pathing.search.graph import Graph
from scene.navigation import Unread
from tests.support import needs_shared
from tests.support.bakes import BAKES, NAVMESH, bake_name, shared_bakes
from tests.support.rooms import box, plane

pytestmark = [needs_shared, pytest.mark.filterwarnings("ignore::pathing.SceneWarning")]
FRESH = [case for case in BAKES if case["state"] == "fresh"]


@pytest.fixture(autouse=True)
def saved_bakes_read_once(monkeypatch):
    saved = {(NAVMESH / asset).resolve(): data for asset, data in shared_bakes().items()}
    monkeypatch.setattr("pathing.audit.check.bake.fresh_bake.read_navmesh_data", lambda path: saved[path.resolve()])


@cache
def scene_of(scene, asset):
    return load_scene(NAVMESH / scene, navigation=NAVMESH / asset)


def level_of(case):
    return scene_of(case["scene"], case["asset"])


def case_named(words):
    return next(case for case in FRESH if words in case["asset"])


def judged(level):
    (finding,) = bake_findings("level", level, is_required=False)
    return finding


@pytest.mark.parametrize("case", FRESH, ids=bake_name)
def test_a_prediction_holds_the_points_and_the_islands_of_a_fresh_bake(case):
    grid = build_grid(level_of(case))
    cells, bake = grid._inner.surfaces.uncarved, level_of(case)._inner.navigation.bake
    ours = coverage_of_cells(cells, 1.0)
    on, off = np.array(case["on"] + case["storeys"]), np.array(case["off"])
    (rows, gaps), (_, gaps_off) = (
        ours.nearest(key_of(*cells.layout.columns_at(p[:, :3]).T), p[:, 1]) for p in (on, off)
    )
    assert (gaps <= 0.9).all() and (gaps_off > 0.9).all()
    regions = Graph(cells, 8, False).regions
    pairs = set(zip(on[:, 3].tolist(), regions[cells.at(ours.points(rows, cells.layout))].tolist(), strict=True))
    assert len(pairs) == len({island for island, _ in pairs}) == len({region for _, region in pairs})
    assert regions.max() + 1 == case["islands"]

    theirs = coverage_of_bake(shared_bakes()[case["asset"]].placed(bake.origin, bake.rotation), cells.layout)
    apart = sum((a.nearest(b.keys, b.heights)[1] > 0.9).sum() for a, b in ((ours, theirs), (theirs, ours)))
    assert apart < 0.02 * len(theirs.keys)


@pytest.mark.parametrize("case", [case for case in FRESH if case["baked_links"] or case["scene_links"]], ids=bake_name)
def test_links_join_the_islands_that_unity_s_do(case):
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    grid = build_grid(level_of(case))
    links, regions = grid._inner.cells.links, grid._inner.graph().regions
    joins = coo_array(
        (np.ones(len(links.tails)), (regions[links.tails], regions[links.heads])), (regions.max() + 1,) * 2
    )
    assert connected_components(joins, directed=False)[0] == case["islands_with_all_links"]


@pytest.mark.parametrize("case", BAKES, ids=bake_name)
def test_each_bake_is_told_fresh_or_stale(case):
    finding = judged(level_of(case))
    assert finding.outcome == {"fresh": "pass", "stale": "warning"}[case["state"]]
    named = {"Crowds": "radius was 1 m and is now 0.75 m", "6_8th": "'Enemy'", "kutterhead": "'target2' stands on"}
    assert all(words in finding.message for key, words in named.items() if key in case["scene"])


@pytest.mark.parametrize("words", ["NavMesh-Environment", "NavMesh-NavMeshSurface", "part-3/", "skykim"])
def test_a_converted_scene_gives_the_same_grid_and_still_knows_its_bake(words, tmp_path):
    level = level_of(case_named(words))
    save_scene(level, tmp_path / "level.toml")
    again = load_scene(tmp_path / "level.toml")
    assert build_grid(again)._inner.cells.same_as(build_grid(level)._inner.cells)
    assert judged(again).outcome == "pass"


@pytest.mark.parametrize(("words", "name"), [("skykim", "Bridge Water"), ("head-first", "Wide Stair")])
def test_a_narrow_way_that_has_gone_makes_the_bake_stale(words, name):
    assert "stale" in judged(level_of(case_named(words)).update(name, active=False)).message


@pytest.mark.parametrize(
    "thing", [box("Pole", [-10, 1, -6], [0.2, 2, 0.2]), plane("Pier", (30, 1.8), position=[35, 0, 0])]
)
def test_a_slim_new_object_is_named(thing):
    assert judged(level_of(case_named("head-first")).add(thing)).objects == (thing.name,)


@pytest.mark.parametrize(("words", "floor"), [("head-first", "Floor"), ("NavMesh-Geometry.asset", "Plane")])
def test_a_floor_that_cannot_be_read_puts_no_blame_on_what_stands_on_it(words, floor):
    level = level_of(case_named(words))
    navigation = level._inner.navigation
    navigation = replace(navigation, bake=replace(navigation.bake, unread=(Unread(floor, None),)))
    level = level.update(floor, active=False)._inner.but(navigation=navigation, navigations=(navigation,))
    assert "cannot tell" in judged(level).message


def test_a_scene_s_own_target_is_reached_just_off_the_mesh():
    level = level_of(case_named("skykim"))
    assert all(find_path(ground, "player", "target") for ground in (build_grid(level), load_navmesh(level)))


def test_naming_the_layers_means_colliders_as_it_always_has():
    case = case_named("StandardNavigationTest")
    implied, guessed = (load_scene(NAVMESH / case["scene"], navigation=name) for name in (None, "colliders"))
    assert (implied.settings.method, guessed.settings.method) == ("navmesh", None)
    for keys in ({"unwalkable": ["Default"]}, {"floor": 0}, {"method": "colliders"}):
        assert build_grid(implied, **keys)._inner.cells.same_as(build_grid(guessed, **keys)._inner.cells)
    assert build_grid(guessed, method="navmesh")._inner.cells.same_as(build_grid(implied)._inner.cells)
