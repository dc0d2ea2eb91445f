"""`method = "navmesh"`: each of Unity's rules by itself, and the tiles."""

import math
import pickle

import numpy as np
import pytest

from pathing import (
    Scene,
    SceneError,
    SceneObject,
    SceneWarning,
    build_grid,
    find_path,
    load_grid,
    load_scene,
    rescan,
    save_grid,
    save_scene,
)
from pathing.scan.bake import heightfield, tiles
from pathing.scan.bake.agent import VoxelAgent
from scene.physics.index import Index
from tests.support.rooms import baked, box, holds, plane, two_rooms


def same(a, b):
    return a._inner.cells.same_as(b._inner.cells)


def test_a_plane_of_ten_metres_leaves_eight_and_two_thirds():
    grid = build_grid(Scene([plane()]), method="navmesh")
    assert (grid.settings.agent_radius, grid.settings.agent_height, grid.settings.node_radius) == (0.5, 2, 0.5 / 6)
    assert len(grid.surfaces) == 52 * 52
    assert grid.surfaces.max(axis=0) == pytest.approx([4.25, 0, 4.25])


def test_voxels_follow_the_radius_unless_they_have_a_size_of_their_own():
    level = baked(plane())
    assert build_grid(level, agent_radius=1.5).settings.node_radius == 0.25  # Wider than it is tall, too.
    own = level.replace(settings=level.settings.overridden({"node_radius": 0.1}))
    assert build_grid(own, agent_radius=0.3).settings.node_radius == 0.1
    assert build_grid(load_scene("courtyard"), method="navmesh").settings.node_radius == pytest.approx(0.35 / 6)


@pytest.mark.parametrize(("door", "passes"), [(0.9, False), (1.0, False), (1.5, True)])
def test_a_door_must_be_wider_than_the_agent(door, passes):
    assert bool(find_path(build_grid(two_rooms(door)), "player", "target")) is passes


@pytest.mark.parametrize(("clear", "passes"), [(1.9, False), (2.0, False), (2.3, True)])
def test_headroom_must_exceed_the_agent_s_height(clear, passes):
    level = two_rooms(2, box("Lintel", [0, clear + 0.3, 0], [0.4, 0.6, 2]))
    assert bool(find_path(build_grid(level), "player", "target")) is passes


@pytest.mark.parametrize(("rise", "passes"), [(0.3, True), (0.4, True), (0.6, False)])
def test_a_step_is_climbed_up_to_max_step(rise, passes):
    grid = build_grid(baked(plane(), box("Dais", [2.5, rise / 2, 0], [5, rise, 10])))
    assert bool(find_path(grid, (-3, 0, 0), (3, rise, 0))) is passes


@pytest.mark.parametrize(("tilt", "any_cell"), [(44, True), (46, False), (180, False)])
@pytest.mark.filterwarnings("ignore::pathing.SceneWarning")
def test_a_face_must_look_up_within_max_slope(tilt, any_cell):
    assert build_grid(baked(plane(rotation=[tilt, 0, 0]))).walkable.any() == any_cell


def test_a_mirrored_floor_still_looks_up():
    assert same(build_grid(baked(plane(scale=[-1, 1, 1]))), build_grid(baked(plane())))


def test_a_tall_box_has_an_island_inside_it_and_one_on_top():
    grid = build_grid(baked(plane(size=(12, 12)), box("Tower", [0, 1.5, 0], [5, 3, 5])))
    assert holds(grid, 0, 0, 0) and holds(grid, 0, 3, 0)
    assert grid.height[grid.cell_at([0, 0, 0])] == 3
    assert not find_path(grid, (4, 0, 0), (0, 0, 0))


def test_a_small_island_is_kept_only_where_it_crosses_the_edge_of_one_of_unity_s_tiles():
    tables = [box(f"Table {x}", [x, 0.5, 5], [2.2, 1, 2.2]) for x in (0, 5)]
    grid = build_grid(baked(plane(size=(16, 16)), *tables))
    assert holds(grid, 0, 1, 5) and not holds(grid, 5, 1, 5)


def test_unwalkable_layers_are_not_walkable_and_are_eroded_round():
    grid = build_grid(baked(plane(), plane("Lava", (2, 2), layer="UnWalk")))
    assert [holds(grid, x, 0, 0) for x in (0, 1.3, 1.7)] == [False, False, True]


def test_a_layer_that_is_ground_too_is_walkable():
    level = Scene([plane(layer="Stone")], settings={"unwalkable": ["Stone"], "ground": ["Stone"]})
    assert holds(build_grid(level, method="navmesh"), 0, 0, 0)


def test_a_guess_that_everything_is_an_obstacle_is_dropped(tmp_path):
    (tmp_path / "floor.obj").write_text("v -5 0 -5\nv -5 0 5\nv 5 0 5\nv 5 0 -5\nf 1 2 3 4\n")
    with pytest.warns(SceneWarning, match="no layers mark"):
        level = load_scene(tmp_path / "floor.obj")
    (tmp_path / "level.toml").write_text('base = "floor.obj"\n[grid]\nmethod = "navmesh"\n')
    for grid in (build_grid(level, method="navmesh"), build_grid(load_scene(tmp_path / "level.toml"))):
        assert (len(grid.surfaces), grid.warnings, grid.settings.floor) == (52 * 52, (), None)


def test_the_bodies_of_walkers_are_no_sources():
    body = SceneObject("Player", shape="capsule", position=[0, 1, 0])
    assert holds(build_grid(baked(plane(), body)), 0, 0, 0)
    assert not holds(build_grid(baked(plane(), SceneObject("Statue", shape="capsule", position=[0, 1, 0]))), 0.8, 0, 0)


def test_areas_have_costs_and_the_later_wins_at_one_height():
    mud, road = plane("Mud", (4, 4), layer="Mud"), plane("Road", (1, 8), layer="Road")
    grid = build_grid(baked(road, mud, plane(), settings={"costs": {"Mud": 5, "Road": 0.5}}))
    assert [grid.cost[grid.cell_at([x, 0, 0])] for x in (0, 1, 3)] == [0.5, 5, 1]


def test_an_area_of_infinite_cost_is_blocked_but_not_eroded_round():
    grid = build_grid(baked(plane(), plane("Water", (2, 2), layer="Water"), settings={"costs": {"Water": math.inf}}))
    assert [holds(grid, x, 0, 0) for x in (0.9, 1.1)] == [False, True]


def test_volumes_give_their_area_to_what_is_inside_them():
    def volume(name, x, area):
        part = {"role": "volume", "shape": "box", "size": [2, 1, 2], "area": area}
        return SceneObject(name, position=[x, 0, 0], rotation=[0, 45, 0], navmesh=part)

    level = baked(plane(size=(16, 8)), volume("Fog", -4, "Fog"), volume("Pit", 4, "Not Walkable"))
    grid = build_grid(level, costs={"Fog": 3})
    assert [grid.cost[grid.cell_at([-4 + x, 0, z])] for x, z in ((1.2, 0), (0.9, 0.9))] == [3, 1]
    assert [holds(grid, 4 + x, 0, 0) for x in (0, 1.5, 2.2)] == [False, False, True]
    assert not level.check_sphere([4, 0.4, 0], 0.1)


def test_a_carver_cuts_its_shape_grown_by_the_radius_on_its_own_storey():
    cart = SceneObject("Cart", position=[0, 0.1, 0], navmesh={"role": "carver", "shape": "box", "size": [2, 0.2, 2]})
    grid = build_grid(baked(plane(), plane("Loft", position=[0, 3, 0]), cart))
    assert [holds(grid, x, 0, 0) for x in (0, 1.4, 1.6)] == [False, False, True]
    assert holds(grid, 0, 3, 0) and holds(grid, 1.45, 0, 1.45)


def test_a_part_replaces_the_collider_in_the_bake_alone():
    bush = SceneObject("Bush", position=[2, 0.5, 0], navmesh={"shape": "box"})
    level = baked(plane(), bush, box("Fence", [-2, 0.5, 0], [1, 1, 1], navmesh=[]))
    grid = build_grid(level)
    assert not holds(grid, 2.7, 0, 0) and holds(grid, -2, 0, 0)
    assert level.check_sphere([[2, 0.5, 0], [-2, 0.5, 0]], 0.1).tolist() == [False, True]


def test_a_bake_s_box_cuts_the_mesh_without_eroding_it(tmp_path):
    text = '[grid]\nmethod = "navmesh"\n[navmesh]\nsize = [4, 2, 6]\norigin = [1, 0, 0]\nrotation = [0, 90, 0]\n'
    objects = '[[objects]]\nshape = "plane"\nscale = 9\n[[objects]]\nshape = "plane"\nposition = [0, 5, 0]\n'
    (tmp_path / "level.toml").write_text(text + objects)
    surfaces = build_grid(load_scene(tmp_path / "level.toml")).surfaces
    assert np.array([surfaces.min(axis=0), surfaces.max(axis=0)]).round().tolist() == [[-2, 0, -2], [4, 0, 2]]
    assert len(surfaces) == 36 * 24


def test_a_link_s_end_takes_the_mesh_within_a_radius_and_a_wide_link_has_lanes():
    islands = [plane(f"Island {x}", (6, 6), position=[x, 0, 0]) for x in (-5, 5)]
    link = {"from": [-2.3, 0, 0], "to": [2.3, 0, 0], "name": "Rope"}
    assert find_path(build_grid(baked(*islands, links=[link])), (-5, 0, 0), (5, 0, 0)).links[0].name == "Rope"
    with pytest.warns(SceneWarning, match="cannot be taken"):
        build_grid(baked(*islands, links=[link | {"from": [-2.02, 0, 2.98]}]))
    route = find_path(build_grid(baked(*islands, links=[link | {"width": 4}])), (-5, 0, 1.9), (5, 0, 1.9))
    assert np.ptp(route.points[:, 2]) < 0.2


@pytest.mark.parametrize("generates", [True, False])
def test_drops_start_only_on_sources_that_generate_links(generates):
    roof = box("Shed", [0, 0.75, 0], [4, 1.5, 4], navmesh={"generates_links": generates})
    route = find_path(build_grid(baked(plane(), roof), max_drop=2), (0, 1.5, 0), (4, 0, 0))
    assert [link.kind for link in route.links] == ["drop"] * generates


@pytest.mark.parametrize("radius", [0.3, 0.5])
@pytest.mark.parametrize("keys", [{"position": [x, 1, 0]} for x in (0, 0.03, 0.07, 0.12)] + [{"rotation": [0, 30, 0]}])
def test_a_drop_is_found_wherever_the_ledge_lies_among_the_voxels(keys, radius):
    shed = SceneObject("Shed", shape="box", size=[4, 2, 4], **{"position": [0, 1, 0]} | keys)
    links = build_grid(baked(plane(size=(12, 12)), shed), max_drop=3, agent_radius=radius)._inner.cells
    ways = links.centers(links.links.heads) - links.centers(links.links.tails)
    assert (ways[:, ::2].max(axis=0) > radius).all() and (ways[:, ::2].min(axis=0) < -radius).all()


def test_drops_cost_as_the_jump_area_does():
    level = baked(plane(), box("Shed", [0, 0.75, 0], [4, 1.5, 4]), settings={"max_drop": 2})
    plain, dear, shut = (build_grid(level, costs={"Jump": cost})._inner.cells.links for cost in (1, 2, math.inf))
    assert dear.cost == pytest.approx(2 * plain.cost) and shut is None


def clutter(seed):
    random = np.random.default_rng(seed)
    objects = [plane(size=(16, 12))]
    for number in range(14):
        keys = {"position": random.uniform((-7, 0, -5), (7, 2.5, 5)), "scale": random.uniform(0.3, 4, 3)}
        keys["rotation"] = random.uniform(-30, 30, 3) * (1, 6, 1)
        shape, layer = random.choice(["box", "box", "sphere", "cylinder"]), random.choice(["Default", "Mud", "UnWalk"])
        part = {"role": random.choice(["source"] * 5 + ["volume", "carver"]), "area": layer}
        objects.append(SceneObject(f"Thing {number}", shape=shape, navmesh=part, **keys))
    return baked(*objects, settings={"costs": {"Mud": 2}, "size": [15, 13], "agent_height": 1.2})


@pytest.mark.parametrize("seed", range(4))
def test_tiles_and_the_order_of_objects_do_not_show(seed, monkeypatch):
    level = clutter(seed)
    whole = build_grid(level)
    assert same(whole, build_grid(baked(*level.objects[::-1], settings=level.settings)))
    monkeypatch.setattr(tiles, "_SIDE", 17)
    assert same(whole, build_grid(level))


@pytest.mark.parametrize("seed", range(4))
def test_a_rescan_equals_a_full_scan(seed, monkeypatch):
    monkeypatch.setattr(tiles, "_SIDE", 20)
    random, level = np.random.default_rng(seed), clutter(seed)
    grid = build_grid(level)
    for number in random.permutation(14)[:6]:
        name = f"Thing {number}"
        edits = ({"position": random.uniform((-7, 0, -5), (7, 2, 5))}, {"active": False}, {"layer": "UnWalk"})
        level = level.remove(name) if number % 5 == 0 else level.update(name, **edits[number % 3])
        level = (
            level.add(box(f"New {number}", random.uniform(-4, 4, 3) * (1, 0, 1), [1, 2, 1])) if number > 9 else level
        )
        grid = rescan(grid, level)
        assert same(grid, build_grid(pickle.loads(pickle.dumps(level))))


def test_a_pickled_grid_can_still_be_edited():
    grid = pickle.loads(pickle.dumps(build_grid(clutter(0))))
    edited = grid.scene.remove("Thing 1")
    assert same(rescan(grid, edited), build_grid(edited))


def test_an_edit_bakes_only_the_tiles_that_it_touches():
    level = baked(plane(size=(70, 70)), box("Crate", [-25, 0.5, -25], [1, 1, 1]))
    before = build_grid(level)
    old, new = (grid._inner.surfaces.tiles for grid in (before, rescan(before, level.update("Crate", scale=2))))
    assert (len(old), sum(old[tile] is not new[tile] for tile in old)) == (16, 1)


def clipped(polygon, axis, at, sign):
    kept = []
    for a, b in zip(polygon, polygon[1:] + polygon[:1], strict=True):
        here, there = sign * (a[axis] - at), sign * (b[axis] - at)
        kept += [a] * int(here >= 0)
        if here * there < 0:
            kept.append(a + (b - a) * here / (here - there))
    return kept


@pytest.mark.parametrize("seed", range(20))
def test_a_triangle_fills_the_voxels_that_clipping_it_to_each_column_gives(seed):
    corners = np.random.default_rng(seed).uniform(-2, 10, (3, 3))
    solid = Scene([SceneObject(vertices=corners, faces=[[0, 1, 2]])]).objects[0]._inner.solid
    field, only = heightfield.empty_heightfield((0.0, 0.0), (8, 8), (-1e300, 1e300), 99), np.zeros(1, np.int64)
    heightfield.rasterise(Index([solid]).base.pack, only, only, VoxelAgent(1.0, 0.0, 1, 4, 1, 0.7), field, 0)
    for x, z in np.ndindex(8, 8):
        polygon = list(corners)
        for side in ((0, x, 1), (0, x + 1, -1), (2, z, 1), (2, z + 1, -1)):
            polygon = clipped(polygon, *side)
        span = field.lowest[x, z]
        if not polygon:
            assert span == heightfield.NO_SPAN
        elif np.ptp(polygon, axis=0)[::2].min() > 0.01:  # A mere graze may be left out.
            low, high = 2 * np.min(polygon, axis=0)[1], 2 * np.max(polygon, axis=0)[1]
            assert field.spans[span, :2].tolist() == [math.floor(low + 1e-3), math.floor(high + 1e-3) + 1]


@pytest.mark.parametrize("suffix", [".toml", ".json"])
def test_a_saved_scene_and_a_saved_grid_are_the_same_again(tmp_path, suffix):
    grid = build_grid(clutter(0))
    save_scene(grid.scene, tmp_path / f"level{suffix}")
    save_grid(grid, tmp_path / "grid.npz")
    assert same(grid, build_grid(load_scene(tmp_path / f"level{suffix}")))
    assert same(grid, load_grid(tmp_path / "grid.npz"))


def test_a_level_too_large_for_its_voxels_is_refused_with_a_size_that_fits():
    with pytest.raises(SceneError, match=r"beyond the limit.*node_radius = 0\.\d+ would fit"):
        build_grid(baked(plane(size=(4000, 4000))))
    with pytest.raises(SceneError, match="'Stray' alone makes it this large"):
        build_grid(baked(plane(), plane("Mat", (1, 1)), box("Stray", [5000, 0, 5000], [1, 1, 1])))
    with pytest.raises(SceneError, match=r"agent_radius is 2,500 voxels.*0\.0833 would fit"):
        build_grid(baked(plane(size=(0.01, 0.01))), node_radius=1e-4)


def test_storeys_beyond_the_limit_are_refused_before_they_are_baked(monkeypatch):
    monkeypatch.setattr(tiles, "MAX_CELLS", 50_000)
    monkeypatch.setattr(tiles.Baker, "_bake", None)
    with pytest.raises(SceneError, match=r"with its storeys.*node_radius = 0\.\d+ would fit"):
        build_grid(baked(*(plane(f"Deck {y}", (20, 20), position=[0, 3 * y, 0]) for y in range(30))))


@pytest.mark.parametrize(
    ("level", "keys", "words"),
    [
        (Scene([box("Wall", [0, 1, 0], [1, 2, 1], layer="UnWalk")]), {}, "needs a floor to stand on"),
        (Scene([plane(size=(1, 1))]), {}, "room for an agent 1 m across and 2 m high"),
        (Scene([plane()]), {"costs": {"Mud": 2}}, "nothing lies on 'Mud'"),
        (Scene([plane(layer="Walls")]), {"unwalkable": ["Wals"]}, "did you mean 'Walls'"),
        (Scene([plane()]), {"ground_below": 2}, "no effect on a NavMesh"),
    ],
)
def test_a_scan_that_cannot_be_what_was_meant_warns(level, keys, words):
    with pytest.warns(SceneWarning, match=words):
        build_grid(level, method="navmesh", **keys)
