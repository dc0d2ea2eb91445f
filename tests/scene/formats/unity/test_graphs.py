"""Reading the A* Pathfinding Project's graphs and agents."""

import base64
import json
import tracemalloc
import zipfile
from contextlib import suppress
from io import BytesIO

import numpy as np
import pytest

from pathing import SceneError, build_grid, find_path, load_scene
from scene.formats.unity.astar_archive import read_graphs, read_nodes
from scene.formats.unity.astar_settings import Surroundings, scanning_of
from tests.support import SHARED, needs_shared
from tests.support.graphs import (
    GROUND,
    WALLS,
    add_graphs,
    archive,
    bits,
    blocked,
    cached_nodes,
    graph_scene,
    grid_graph,
    xyz,
    zipped,
)
from tests.support.unity import Ref

PROJECTS = SHARED / "graphs" / "projects"
RECAST = {"characterRadius": 0.4, "cellSize": 0.2, "forcedBoundsSize": xyz(8, 8, 8), "mask": bits(GROUND, WALLS)}


@pytest.fixture
def scene(tmp_path):
    scene = graph_scene(tmp_path)
    scene.cube("Post", layer=WALLS, position=(0.5, 1, 2.5), size=(0.8, 2, 0.8))
    return scene


def test_graphs_are_named_by_number_and_the_first_that_is_mirrored_is_used(scene):
    add_graphs(scene, archive(("RecastGraph", RECAST), None, grid_graph(), grid_graph((3, 2))))
    level = scene.load()
    assert level.navigations == ("graph 2", "graph 3", "graph 0")
    assert blocked(build_grid(level)) == {(4, 6)}
    assert ["'graph 3', 'graph 0'" in warning for warning in level.warnings] == [True]
    assert build_grid(scene.load(navigation="graph 3")).shape == (3, 2)
    assert scene.load(navigation="colliders").settings.floor == "auto"


def test_a_grid_script_comes_before_a_graph(scene):
    add_graphs(scene, archive(grid_graph()))
    scene.grid(size=(2, 2), bits=1 << WALLS)
    assert build_grid(scene.load()).shape == (2, 2)


@pytest.mark.parametrize(
    ("version", "size", "node", "shape", "first"),
    [
        ("4.0.0", (4.5, -3.9), 1, (4, 3), (-1.5, -1)),
        ('"3.6.8"', (4.5, 3.9), 1, (4, 3), (-1.75, -1.45)),
        ("3.8.6", (2.0999999, 0.1), 0.7, (3, 1), (-0.7, 0)),
        ("4.10", (2.099, 0.9), 0.3, (6, 3), (-0.75, -0.3)),
    ],
)
def test_layout(scene, version, size, node, shape, first):
    add_graphs(scene, archive(grid_graph(size, nodeSize=node), version=version))
    grid = build_grid(scene.load())
    assert grid.shape == shape and grid.center_of((0, 0))[::2] == pytest.approx(first, abs=1e-6)


@pytest.mark.parametrize("is_old", [False, True])
def test_a_scene_overrides_the_graphs_of_a_prefab(scene, is_old):
    prefab, (old, new) = scene.project.file("Graphs.prefab"), (archive(grid_graph((n, n))) for n in (2, 12))
    if is_old:
        script = prefab.attach(prefab.add("A*"), "MonoBehaviour", astarData={"data": old.hex(), "cacheStartup": 0})
        changes = {f"data[{at}]": byte for at, byte in enumerate(new) if old[at : at + 1] != new[at : at + 1]}
        changes = [
            (script, f"astarData.data.Array.{key}", byte) for key, byte in (changes | {"size": len(new)}).items()
        ]
    else:
        changes = [(add_graphs(prefab, old), "data.dataString", base64.b64encode(new).decode())]
    scene.instance(prefab.guid, changes)
    assert build_grid(scene.load()).shape == (12, 12)


def test_a_linked_cache_has_the_settings_unless_it_is_gone_or_damaged(scene):
    add_graphs(scene, archive(grid_graph((2, 2))), archive(grid_graph((4, 4))))
    cache = scene.path.with_name("Cache.bytes")
    for content, side, words in [
        (cache.read_bytes(), 4, "generate the cache again"),
        (cache.read_bytes()[:-9], 2, "Assets/Cache.bytes cannot be read"),
        (b"version https://git-lfs", 2, "git lfs pull"),
    ]:
        cache.write_bytes(content)
        level = scene.load()
        assert level.settings.size == (side, side) and [words in warning for warning in level.warnings] == [True]
    cache.unlink()
    assert scene.load().settings.size == (2, 2) and not scene.load().warnings


@pytest.mark.parametrize(
    ("graph", "words", "method"),
    [
        (grid_graph(rotation=xyz(0, 30, 0)), "turned by 30 degrees", "graph"),
        (grid_graph(rotation=xyz(0, -90, 0)), "numbered along X and Z", "graph"),
        (grid_graph(neighbours="Six", isometricAngle=54.7), "hexagonal", "graph"),
        (grid_graph(aspectRatio=2), "stretched", "graph"),
        (grid_graph(textureData={"enabled": True}), "without its texture", "graph"),
        (grid_graph(rotation=xyz(-90, 0, 0)), "not level", None),
        (grid_graph(collision={"use2D": True}), "2D physics", None),
        (("LayerGridGraph", grid_graph(characterHeight=1.5)), "layered", None),
        (("PointGraph", {"mask": bits(WALLS)}), "point graph", None),
        (("NavMeshGraph", {}), "hand-made navmesh", None),
        (("RecastGraph", RECAST), "recast", "navmesh"),
    ],
)
def test_a_graph_that_is_not_mirrored_says_so_and_lends_its_mask(scene, graph, words, method):
    scene.cube("Scenery", layer=0, position=(-2.5, 1, -2.5), size=(0.8, 2, 0.8))
    add_graphs(scene, archive(graph))
    grid = build_grid(scene.load())
    (warning,) = grid.warnings
    assert warning.startswith("graph 0 ") and words in warning and len(warning) < 170
    assert grid.settings.method == method and (grid.settings.stacked or words != "layered")
    assert not find_path(grid, (-1.5, 0, 0.5), (0.5, 0, 2.5))
    assert bool(find_path(grid, (-1.5, 0, 0.5), (-2.5, 0, -2.5))) == (words != "hand-made navmesh")


def test_a_graph_turned_by_a_right_angle_has_the_same_nodes(scene):
    add_graphs(scene, archive(grid_graph((7.5, 3.5), rotation=xyz(0, 90, 0)), version="3.8.6"))
    grid = build_grid(scene.load())
    assert grid.shape == (3, 7) and grid.center_of((0, 6)) == pytest.approx((-1.25, 0, 3.25))


def test_agents_and_their_destinations(scene):
    add_graphs(scene, archive(grid_graph(), grid_graph()))
    home, shop = scene.add("Home", position=(3, 0, 3)), scene.add("Shop", position=(-3, 0, 3))
    for x, (name, mover, graphs, goal) in enumerate(
        [
            ("Path", {"canMove": 1, "autoRepath": {"mode": 2}, "maxSpeed": 2}, {"value": -1}, home),
            ("Lerp", {"canMove": 1, "repathRate": 0.5, "speed": 5}, 1, shop),
            ("Rich", {"canMove": 1, "repathRate": 0.5, "maxSpeed": 7}, {"value": 2}, shop),
        ]
    ):
        item = scene.add(name, position=(x, 0, 0))
        scene.attach(item, "MonoBehaviour", target=Ref(goal.transform))
        scene.attach(item, "MonoBehaviour", **mover)
        scene.attach(item, "MonoBehaviour", startEndModifier={"addPoints": 0}, graphMask=graphs)
    scene.attach(shop, "MonoBehaviour", end=Ref(home.transform), costFactor=0.5, oneWay=1)
    level = scene.load()
    assert (level.player, level.target) == ((1, 0, 0), (-3, 0, 3))
    assert [(one.name, one.target, one.speed) for one in level.agents] == [("Lerp", None, 5), ("Path", (3, 0, 3), 2)]
    assert [(link.name, link.cost, link.both_ways) for link in level.links] == [("Shop", 3, False)]
    assert [agent.name for agent in scene.load(navigation="graph 1").agents] == ["Path", "Rich"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"PK\x03\x04", "damaged or truncated"),
        (zipped({"graph0.json": "{}"}), "no meta.json"),
        (zipped({"meta.json": "[" * 100_000}), "cannot be parsed"),
        (zipped(dict.fromkeys(map(str, range(2100)), "")), "entries"),
        (archive(*[None] * 300), "the limit is 256"),
        (archive(grid_graph(nodeSize=0)), "graph0.json: nodeSize must be above 0"),
        (archive(grid_graph(collision={"type": "Cube"})), "graph0.json: type must be one of"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damage_is_one_warning_that_names_the_file(scene, data, cause):
    scene.cube("Wall")
    add_graphs(scene, data)
    level = scene.load()
    (warning,) = level.warnings
    assert cause in warning and "Assets/Level.unity" in warning and not level.navigations


def test_a_zip_is_bounded_before_it_is_unpacked():
    bomb = zipped({"meta.json": bytes(40 << 20), "graph0_extra.binary": bytes(40 << 20)})
    tracemalloc.start()
    with pytest.raises(SceneError, match="unpacks to over"):
        read_graphs(bomb)
    with pytest.raises(SceneError, match="has 0 nodes"):
        read_nodes(bomb, 0, 64)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 << 20
    with zipfile.ZipFile(other := BytesIO(), "w", zipfile.ZIP_BZIP2) as packed:
        packed.writestr("meta.json", "{}")
    with pytest.raises(SceneError, match="never uses"):
        read_graphs(other.getvalue())


def test_mutated_zips_are_read_or_refused(scene):
    add_graphs(scene, archive(grid_graph()))
    whole = archive(grid_graph(), extra=cached_nodes(build_grid(scene.load())))
    random, refused = np.random.default_rng(1), 0
    for _ in range(1500):
        data = bytearray(whole)
        for at in random.integers(len(data), size=random.integers(1, 4)):
            data[at : at + random.choice([1, 1, 1, 5])] = random.bytes(1)
        try:
            read_graphs(bytes(data))
            read_nodes(bytes(data), 0, 64)
        except SceneError:
            refused += 1
    assert 500 < refused < 1500


def test_mutated_settings_are_read_or_refused():
    odd = [
        None,
        True,
        -1,
        0,
        1e-320,
        1e300,
        1e14,
        10**40,
        float("nan"),
        "",
        "Six",
        [],
        [1],
        {},
        {"x": []},
        {"value": 0.5},
    ]
    collision = {"fromHeight": 9, "collisionOffset": 0, "thickRaycast": True, "thickRaycastDiameter": 1, "use2D": False}
    rules = {"rules": [{"enabled": True, "layerRules": [{"layer": 4, "action": 1}]}]}
    usual = {"nodeSize": 1, "rotation": xyz(0, 0, 0), "aspectRatio": 1, "maxSlope": 90, "erodeIterations": 1}
    whole = json.dumps(grid_graph(collision=collision, rules=rules, **usual) | RECAST)
    around = Surroundings(lambda mask: ["Walls"] * bool(mask), True, False, {})
    random, read = np.random.default_rng(2), 0

    def slots(value):
        for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
            yield value, key
            yield from slots(value[key])

    for turn in range(1500):
        keys = json.loads(whole)
        places = list(slots(keys))
        for place in random.integers(len(places), size=2):
            places[place][0][places[place][1]] = odd[random.integers(len(odd))]
        kind = ("GridGraph", "GridGraph", "LayerGridGraph", "RecastGraph", "PointGraph")[turn % 5]
        with suppress(SceneError):
            scanning_of(*read_graphs(archive((kind, keys))), around)
            read += 1
    assert 200 < read < 1400


@needs_shared
def test_a_real_scan_equals_unity_at_every_node():
    pytest.importorskip("UnityPy")
    folder = PROJECTS / "Loganphx+3D-Roguelike"
    grid = build_grid(load_scene(folder / "Assets/Demo.unity"))
    assert np.array_equal(
        grid.walkable, [[c == "." for c in line] for line in (folder / "mask.txt").read_text().split()]
    )
    nodes = read_nodes((folder / "Assets/graph.bytes").read_bytes(), 0, 300 * 300)
    assert np.abs(grid.center_of(grid.cell_at(nodes.positions)) - nodes.positions).max() < 1e-9
    with zipfile.ZipFile(folder / "Assets/graph.bytes") as saved:
        links = np.frombuffer(saved.read("graph0_extra.binary"), np.uint8, 22 * 300 * 300, 4)[20::22]
    steps = grid._inner.graph().steps.reshape(300, 300).T.reshape(-1)
    assert np.array_equal(sum((steps >> ours & 1) << bit for bit, ours in enumerate([6, 0, 2, 4, 7, 1, 3, 5])), links)


@needs_shared
def test_real_binary_and_2d_graphs():
    pytest.importorskip("UnityPy")
    grid = build_grid(load_scene(PROJECTS / "Maximilian-Winter+BattleRobots/Assets/Scenes/Test.unity"))
    assert grid.shape == (100, 100) and grid.walkable.all() and not grid.warnings
    folder = PROJECTS / "Glyd+WaveSurvivalShooter"
    grid = build_grid(load_scene(folder / "Assets/Scenes/GameScene.unity"))
    assert ["2D physics" in warning for warning in grid.warnings] == [True]
    assert (
        read_nodes((folder / "Assets/GraphCaches/GraphCache.bytes").read_bytes(), 0, 305 * 265).walkable.sum() == 11068
    )


@needs_shared
def test_a_beam_blocks_and_a_trigger_does_not():
    grid = build_grid(load_scene(SHARED / "faults/unity/Project/Assets/Graph.unity"))
    assert (grid.shape, len(blocked(grid)), grid.warnings) == ((10, 10), 14, ())
