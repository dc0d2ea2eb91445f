"""Scanning by the rules of an A* Pathfinding Project grid graph."""

import math
import pickle

import numpy as np
import pytest

from pathing import (
    Scene,
    SceneError,
    SceneObject,
    Simulation,
    build_grid,
    check,
    compare,
    diff,
    explain,
    find_path,
    find_paths,
    load_grid,
    load_scene,
    rescan,
    save_grid,
    save_scene,
    smooth,
)
from pathing.cells.neighbours import DX, DZ
from scene.shapes.transforms import quaternion
from tests.support.commands import unwalk
from tests.support.editing import Hands
from tests.support.graphs import (
    GROUND,
    WALLS,
    WATER,
    add_graphs,
    archive,
    bits,
    blocked,
    cached_nodes,
    graph_scene,
    grid_graph,
    slow_scan,
)
from tests.support.unity import BUILT_IN, Ref

PLANE = Ref(10209, BUILT_IN)
EVERYTHING = {"value": -1}


@pytest.fixture
def scene(tmp_path):
    return graph_scene(tmp_path)


def loaded(scene, version="4.2.15", **keys):
    add_graphs(scene, archive(grid_graph(**keys), version=version))
    return scene.load()


def steps_of(grid):
    steps = grid._inner.graph(*grid._inner.stepping).steps.reshape(grid.shape)
    return {
        ((x, z), (x + DX[d], z + DZ[d])) for x, z in np.ndindex(grid.shape) for d in range(8) if steps[x, z] >> d & 1
    }


@pytest.mark.parametrize("seed", range(18))
def test_nodes_and_links_equal_a_scan_node_by_node(tmp_path, seed):
    random, scene = np.random.default_rng(seed), graph_scene(tmp_path, floor=False)

    def pick(*choices):
        return choices[random.integers(len(choices))]

    scene.cube("Floor", layer=GROUND, position=(0.3, -0.5, 0), size=(7.4, 1, 20))
    for number in range(8):
        place = tuple(random.uniform((-4, -0.2, -4), (4, 1.2 if number % 2 else 0.2, 4)).round(2).tolist())
        turn = quaternion(random.uniform(-35, 35, 3).tolist())
        size = tuple(random.uniform(0.3, (2, 1, 2) if number % 2 else (4, 1, 4)).round(2).tolist())
        scene.cube(f"Box {number}", layer=WALLS if number % 2 else GROUND, position=place, rotation=turn, size=size)
    collision = {
        "type": ("Capsule", "Sphere", "Ray")[seed % 3],
        "rayDirection": ("Up", "Down", "Both")[seed // 3 % 3],
        "diameter": pick(0.5, 1.3),
        "height": pick(0.5, 2),
        "collisionOffset": pick(0, 0.45),
        "heightMask": pick(bits(GROUND), bits(GROUND, WALLS)),
        "fromHeight": pick(1, 100),
        "unwalkableWhenNoGround": pick(True, False),
    }
    keys = grid_graph(
        (8.3, 7.1),
        collision=collision,
        nodeSize=0.7,
        maxSlope=pick(25, 90),
        maxClimb=pick(0, 0.15, 0.4),
        maxStepUsesSlope=pick(True, False),
        erodeIterations=pick(0, 0, 1, 2),
        neighbours=pick("Four", "Eight", "Eight"),
        cutCorners=pick(True, False),
    )
    add_graphs(scene, archive(keys))
    level = scene.load()
    grid = build_grid(level)
    nodes, links = slow_scan(level, keys)
    assert set(map(tuple, np.argwhere(grid.walkable).tolist())) == nodes.keys()
    assert all(np.allclose(grid.center_of(cell), place, atol=1e-6) for cell, place in nodes.items())
    assert steps_of(grid) == links
    assert all(one.cause != "marked" for cell in list(blocked(grid))[::9] for one in explain(grid, at=cell).blockers)

    edited = level.update("Box 1", position=[1, 0.5, 1]).remove("Box 2")
    assert rescan(grid, edited)._inner.cells.same_as(build_grid(edited)._inner.cells)
    save_scene(level, tmp_path / "saved.toml")
    again = build_grid(load_scene(tmp_path / "saved.toml"))
    assert again._inner.cells.same_as(grid._inner.cells) and steps_of(again) == links


@pytest.mark.parametrize(
    ("convex", "back_faces", "height"), [(0, 0, 0), (1, 0, 3), (0, 1, 3)], ids=["surface", "convex", "back faces"]
)
@pytest.mark.parametrize("thick", [False, True])
def test_the_height_test_passes_through_the_back_of_a_ceiling(scene, convex, back_faces, height, thick):
    scene.project.settings("DynamicsManager", "PhysicsManager", m_QueriesHitBackfaces=back_faces)
    ceiling = scene.add("Ceiling", layer=GROUND, position=(0, 3, 0), rotation=(1, 0, 0, 0))
    scene.attach(ceiling, "MeshCollider", m_Convex=convex, m_Mesh=PLANE)
    assert (build_grid(loaded(scene, collision={"thickRaycast": thick})).height == height).all()


@pytest.mark.parametrize(
    ("version", "depth", "found"),
    [("4.2.15", 0.004, True), ("4.2.15", 0.008, False), ("4.3.10", 0.008, True), ("5.1.0", 0.012, False)],
)
def test_ground_under_the_plane_is_not_found(scene, version, depth, found):
    grid = build_grid(loaded(scene, version, center=(0, depth, 0)))
    assert (grid.walkable == found).all()
    assert found or "lower its center" in grid.warnings[-1]


@pytest.mark.parametrize(("version", "is_thick"), [("4.2.15", True), ("5.0.5", False)])
def test_a_thick_cast_takes_the_height_and_the_slope_of_its_contact(scene, version, is_thick):
    scene.cube("Crate", layer=GROUND, position=(0.5, 0.5, 0.5), size=(1.4, 1, 1))
    scene.attach(scene.add("Ball", layer=GROUND, position=(-2.5, 0, -2.9)), "SphereCollider", m_Radius=1)
    grid = build_grid(loaded(scene, version, collision={"thickRaycast": True, "thickRaycastDiameter": 0.8}))
    assert grid.height[3:7, 4].tolist() == ([1, 1, 1, 0] if is_thick else [0, 1, 0, 0])
    sine = 0.4 / 1.4 if is_thick else 0.4
    assert grid.height[1, 1] == pytest.approx(math.sqrt(1 - sine**2), abs=1e-3)
    steep = blocked(build_grid(grid.scene, max_slope=45))  # The sphere meets the crate's edge at asin(0.3 / 0.4).
    assert ((3, 4) in steep, (4, 4) in steep) == (is_thick, False)


def test_5_casts_its_ray_both_ways(tmp_path):
    for version, count in (("4.3.84", 0), ("5.0.5", 1)):
        scene = graph_scene(tmp_path / version)
        scene.cube("Post", layer=WALLS, position=(0.5, 0, 0.5))
        assert (
            len(blocked(build_grid(loaded(scene, version, collision={"type": "Ray", "rayDirection": "Up"})))) == count
        )


@pytest.mark.parametrize(("version", "queries", "count"), [("4.0.11", 1, 1), ("4.0.11", 0, 0), ("4.1.0", 1, 0)])
@pytest.mark.parametrize("has_unwalk", [False, True])
def test_triggers_block_only_up_to_4_0(scene, tmp_path, version, queries, count, has_unwalk):
    scene.project.settings("DynamicsManager", "PhysicsManager", m_QueriesHitTriggers=queries)
    scene.cube("Far", position=(9, 0, 9), layer=8 if has_unwalk else 0)
    zone = scene.add("Zone", layer=WALLS, position=(0.5, 1, 0.5))
    scene.attach(zone, "BoxCollider", m_IsTrigger=1, m_Size=(0.5, 0.5, 0.5))
    level = loaded(scene, version)
    assert level.settings.method == (None if has_unwalk else "graph")
    grid = build_grid(level, method="graph")
    assert len(blocked(grid)) == len(blocked(rescan(grid, level.remove("Far")))) == count
    save_scene(level.replace(settings=grid.settings), tmp_path / "saved.json")
    assert len(blocked(build_grid(load_scene(tmp_path / "saved.json")))) == count


def test_nodes_stand_on_characters_whose_routes_start_beside_them(scene):
    scene.cube("Player", layer=0, position=(0.6, 1, 0.5), size=(0.8, 2, 0.8))
    scene.cube("Target", layer=WALLS, position=(2.5, 0.2, 2.5))
    grid = build_grid(loaded(scene, collision={"heightMask": EVERYTHING}))
    assert grid.height[4, 4] == 2 and blocked(grid) == {(6, 6)}
    assert find_path(grid, "player", (7, 4)).cells.tolist() == [[5, 4], [6, 4], [7, 4]]
    assert find_paths(grid, [grid.scene.player] * 2, [(3.5, 0, 0.5)] * 2)[1].length == 2
    assert not find_path(grid, (4, 4), (7, 4))
    assert check(grid) and Simulation(grid).run().states == ("arrived",)


def test_erosion_with_tags_blocks_nothing_and_a_layer_rule_does(scene):
    scene.cube("Pond", layer=WATER, position=(0.5, 0, 0.5))
    rules = {"rules": [{"layerRules": [{"layer": WATER, "action": "MakeUnwalkable"}, {"layer": GROUND}]}]}
    level = loaded(scene, erodeIterations=2, erosionUseTags=True, rules=rules, collision={"heightMask": EVERYTHING})
    assert blocked(build_grid(level)) == {(4, 4)} and not level.warnings
    assert str(explain(level, at=(4, 4)).blockers[0]) == "'Pond' on layer 'Pond' has an infinite cost"


def test_keys_override_the_graph(scene):
    scene.cube("Beam", layer=WALLS, position=(0.5, 2.8, 0.5))
    level = loaded(scene)
    assert blocked(build_grid(level)) == {(4, 4)}  # The capsule reaches its radius above its height.
    assert not blocked(build_grid(level, agent_height=1.8))
    assert len(blocked(build_grid(level, agent_radius=0.8))) == 5
    assert not blocked(build_grid(level, method="graph", unwalkable="Pond"))
    assert build_grid(level, node_radius=0.25, size=[2, 3]).shape == (4, 6)
    assert build_grid(level, wall_cost=3).cost[3, 4] == 3
    assert build_grid(level, unwalkable="Walls").settings.method is None
    with pytest.raises(SceneError, match="one storey"):
        build_grid(level, stacked=True)


def test_the_method_needs_a_graph_or_a_table(tmp_path):
    with pytest.raises(SceneError, match=r"\[graph\] table"):
        build_grid(Scene([SceneObject(shape="box")]), method="graph")
    (tmp_path / "own.toml").write_text('[grid]\nmethod = "graph"\nsize = [5, 5]\n[graph]\nerosion = 1\n')
    assert build_grid(load_scene(tmp_path / "own.toml")).walkable.sum() == 9


@pytest.mark.parametrize(
    ("keys", "length"), [({}, 2 * 2**0.5), ({"cutCorners": False}, 4), ({"neighbours": "Four"}, 4)]
)
def test_routes_step_as_the_graph_does_unless_told(scene, tmp_path, keys, length):
    scene.cube("Post", layer=WALLS, position=(0.5, 0.5, 0.5))
    level = loaded(scene, **keys).replace(player=(-0.5, 0, 0.5), target=(1.5, 0, 0.5))
    grid = build_grid(level)
    save_grid(grid, tmp_path / "grid.npz")
    for same in (grid, load_grid(tmp_path / "grid.npz"), pickle.loads(pickle.dumps(grid)), grid.below(5)):
        assert find_path(same, (3, 4), (5, 4)).length == pytest.approx(length)
    assert len(find_path(grid, (0, 0), (3, 3)).cells) == (7 if "neighbours" in keys else 4)
    assert find_path(grid, (3, 4), (5, 4), moves=8, cut_corners=False).length == 4
    assert find_path(grid, (3, 4), (5, 4), algorithm="jps").length == 4
    assert compare(grid, (3, 4), (5, 4), algorithms=["dijkstra"])[0].excess == 0
    assert smooth(grid, find_path(grid, (3, 4), (5, 4))).length <= length + 1e-9
    assert Simulation(level).run().arrivals[0] == pytest.approx(length / 3.5)


def corridor(scene, **keys):
    """A wall across the graph, with a door three nodes wide."""
    scene.cube("North", layer=WALLS, position=(0.5, 1, 3.5), size=(0.6, 2, 2.6))
    scene.cube("South", layer=WALLS, position=(0.5, 1, -3), size=(0.6, 2, 3.6))
    return loaded(scene, size=(12, 10), **keys).replace(player=(-3.5, 0, 0.5), target=(3.5, 0, 0.5))


def test_explain_names_what_erosion_starts_from(scene):
    level = corridor(scene, erodeIterations=2)
    found = explain(level)
    assert not found and found.remove in (("North",), ("South",))
    assert (
        str(explain(level, at=(6, 6)).blockers[0]) == "the graph's erosion keeps it clear of 'North' on layer 'Walls'"
    )
    assert "an edge" in str(explain(level, at=(0, 5)).blockers[0])
    assert [(one.object, one.closed) for one in diff(level.remove("North"), level).objects] == [("North", 8)]


def test_explain_names_a_wall_that_nodes_stand_on(scene):
    scene.cube("Door", layer=0, position=(0.5, 0.5, 0.5), size=(0.6, 1, 9))
    found = explain(loaded(scene, collision={"heightMask": EVERYTHING}), (0, 4), (7, 4))
    assert found.remove == ("Door",) and (found.blockers[0].cause, found.blockers[0].rise) == ("ledge", 1)


def test_a_drop_can_be_added_to_a_graph(scene):
    scene.cube("Dais", layer=GROUND, position=(0, 0.5, 0), size=(4, 1, 4))
    level = loaded(scene)
    assert not find_path(build_grid(level), (4, 4), (0, 0))
    assert [link.kind for link in find_path(build_grid(level, max_drop=2), (4, 4), (0, 0)).links] == ["drop"]


def test_an_open_graph_is_measured_checked_and_dragged(scene):
    zone = scene.add("Zone", layer=WALLS, position=(0.5, 1, 0.5))
    scene.attach(zone, "BoxCollider", m_IsTrigger=1, m_Size=(1, 2, 2))
    level = corridor(scene, collision={"heightMask": EVERYTHING})
    assert explain(level).widest_radius == pytest.approx(1.7, abs=0.002)
    assert {finding.outcome for finding in check(level).findings} == {"pass"}
    hands = Hands(level)
    hands.drag((0.5, 3.5), (0.5, 0.5))
    assert not hands.editor.grid.walkable[6, 5] and hands.editor.grid.walkable[6, 8]


@pytest.mark.parametrize("normals", [False, True])
def test_check_names_what_has_made_a_cache_stale(tmp_path, normals):
    scenes = [graph_scene(tmp_path / name) for name in ("then", "now")]
    for scene in scenes:
        scene.cube("Post", layer=WALLS, position=(0.5, 0.5, 2.5))
    nodes = cached_nodes(build_grid(loaded(scenes[0])), normals=normals)
    add_graphs(scenes[1], archive(grid_graph()), archive(grid_graph(), extra=nodes))
    level = scenes[1].load()

    def finding(level, **keys):
        (found,) = [one for one in check(level, **keys).findings if one.name.startswith("The cached graph")]
        return found

    assert finding(level).outcome == finding(level, agent_radius=2).outcome == "pass"
    crate = SceneObject("Crate", layer="Walls", shape="box", position=[-2.5, 0, 0.5], scale=0.5)
    dais = SceneObject("Dais", layer="Ground", shape="box", position=[2.5, 0, -2.5], scale=0.5)
    stale = finding(level.add(crate).add(dais).update("Post", active=False))
    assert (stale.outcome, stale.objects, stale.position) == ("warning", ("Crate", "Post", "Dais"), (-2.5, 0, 0.5))
    assert "Cache.bytes" in stale.message
    save_scene(level.add(crate), tmp_path / "saved.toml")
    assert "'Crate'" in unwalk("check", tmp_path / "saved.toml").out
    graze = SceneObject("Graze", layer="Walls", shape="box", position=[4.4995, 1, 0.5], size=[1, 1, 0.1])
    assert blocked(build_grid(level.add(graze))) == {(4, 6), (7, 4)} and finding(level.add(graze)).outcome == "pass"
    (tmp_path / "now/Assets/Cache.bytes").write_bytes(archive(grid_graph(), extra={"graph0_extra.binary": b"@\0\0\0"}))
    assert "Cache.bytes cannot be read: graph0_extra.binary is truncated" in finding(level).message
