"""Floors over floors, and the drops and jumps between them."""

import math

import numpy as np
import pytest

from pathing import Scene, SceneError, SceneObject, build_grid, find_path, load_scene, rescan
from pathing.scan import surfaces
from tests.support.twins import box

KEYS = {"ground": "Ground", "unwalkable": "Ground", "stacked": True, "agent_radius": 0.3, "agent_height": 1.8}


def solid(position, size, name=None, **keys):
    return SceneObject(name, shape="box", layer="Ground", position=position, size=size, **keys)


FLOOR, DECK = solid([0, -0.1, 0], [16, 0.2, 6]), solid([4, 2.9, 0], [8, 0.2, 6], "Deck")
RAMP = solid([-1.94, 1.42, 2], [5, 0.2, 2], rotation=[0, 0, 36.87])
any_cells = pytest.mark.parametrize("node_radius", [0.25, 0.125])


def scanned(*objects, links=(), node_radius=0.25, **keys):
    return build_grid(Scene(objects, links=links), node_radius=node_radius, **KEYS | keys)


@any_cells
def test_the_way_upstairs_is_by_the_ramp(node_radius):
    grid = scanned(FLOOR, DECK, RAMP, node_radius=node_radius)
    assert 21.5 < find_path(grid, (6.25, 0, -2.25), (6.25, 3, -2.25)).length < 25.8
    for y, storey in ((0, 0), (1, 0), (2.49, 0), (2.5, 3), (3.9, 3), (-5, 3)):
        route = find_path(grid, (6.25, y, -2.25), (1.25, y, -2.25))
        assert (route.length, set(route.points[:, 1])) == (5, {storey})


def test_the_face_is_the_grid_without_storeys():
    stacked, plain = (scanned(FLOOR, DECK, RAMP, stacked=flag) for flag in (True, False))
    assert (stacked.walkable == plain.walkable).all()
    assert (stacked.height == plain.height).all()
    assert len(stacked.surfaces) > len(plain.surfaces) == plain.walkable.sum()
    downstairs = stacked.below(2)
    assert downstairs.height[stacked.cell_at((6.25, 0, 0))] == 0
    assert find_path(downstairs, (6.25, 3, -2.25), (-6.25, 3, -2.25)).length == 12.5


@pytest.mark.parametrize("unwalkable", ["Ground", "UnWalk"])
def test_ground_limits_headroom(unwalkable):
    tall, short = (scanned(FLOOR, DECK, RAMP, agent_height=h, unwalkable=unwalkable) for h in (1.8, 1))
    assert [find_path(grid, (-1.75, 0, 2.25), (0, 0, 0)).status for grid in (tall, short)] == ["start_blocked", "found"]


@any_cells
def test_a_ramp_is_not_joined_from_below(node_radius):
    grid = scanned(FLOOR, DECK, RAMP, node_radius=node_radius)
    assert 7.8 < find_path(grid, (-0.75, 0, 2.25), (-0.75, 2.44, 2.25)).length < 10.2


@pytest.mark.parametrize("collider", [None, "convex", "solid"])
def test_the_floor_inside_a_solid_is_blocked(collider):
    block = solid([4, 1, 0], [4, 4, 3])
    grid = scanned(FLOOR, SceneObject(layer="Ground", mesh=block.mesh, collider=collider) if collider else block)
    inside, top, beyond = (find_path(grid, (0.25, 0, 0.25), (x, y, 0.25)) for x, y in ((4.25, 0), (4.25, 3), (7.25, 0)))
    assert (inside.status, top.status) == ("goal_blocked", "no_route")
    assert 7.8 < beyond.length < 9.9


@any_cells
def test_the_turns_of_a_spiral_stair_are_kept_apart(node_radius):
    turns = np.radians(30 * np.arange(24))
    treads = [
        solid([1.3 * math.cos(a), 0.2 * i + 0.15, -1.3 * math.sin(a)], [2, 0.1, 1.3], rotation=[0, 30 * i, 0])
        for i, a in enumerate(turns)
    ]
    grid = scanned(
        solid([0, -0.1, 0], [8, 0.2, 8]), solid([0, 3.5, 0], [0.6, 7, 0.6]), *treads, node_radius=node_radius
    )
    for y, least, most in ((2.4, 8.8, 11.5), (4.8, 15, 19.5)):
        route = find_path(grid, (3.25, 0, 0.25), (1.25, y, 0.75))
        assert least < route.length < most
        assert np.diff(route.points[:, 1]).min() >= 0


def test_a_bare_model_has_all_its_floors():
    balcony = [solid([0, -0.1, 0], [12, 0.2, 4]), solid([3.5, 2.9, 0.5], [3, 0.2, 3])]
    grid = build_grid(Scene(balcony), floor="auto", unwalkable="Ground")
    assert grid.settings.stacked
    assert [find_path(grid, (-3.5, 0, 0.5), (3.5, y, 0.5)).status for y in (3, 1.2)] == ["no_route", "found"]
    for keys in ({"ground_below": 2}, {"floor": 0}, {"stacked": False}):
        assert len(build_grid(Scene(balcony), **{"floor": "auto", "unwalkable": "Ground"} | keys).surfaces) == 48


def test_snap_takes_a_table_top_for_blocked():
    table = solid([3, 0.72, 0], [2, 0.06, 2])
    grid = build_grid(Scene([FLOOR, table]), floor="auto", unwalkable="Ground", node_radius=0.25)
    assert find_path(grid, (-3, 0, 0), (3, 1, 0)).status == "no_route"
    assert find_path(grid, (-3, 0, 0), (3, 1, 0), snap=True).points[-1, 1] == 0
    upstairs = scanned(FLOOR, DECK)
    assert find_path(upstairs, (-3, 0, 0), (3, 3, 0), snap=True).status == "no_route"


def test_snap_and_partial_measure_in_3d():
    grid = scanned(FLOOR, DECK, RAMP)
    assert find_path(grid, (-6, 0, 0), (8.6, 3, -2.25), snap=True).points[-1].tolist() == [7.75, 3, -2.25]
    assert find_path(grid, (-6, 0, 0), (8.6, 0, -2.25), partial=True).points[-1].tolist() == [7.75, 0, -2.25]


def test_snap_measures_in_3d_though_no_floor_lies_over_another():
    grid = scanned(solid([-3, -0.1, 0], [4, 0.2, 6]), solid([3, 5.9, 0], [4, 0.2, 6]))
    assert find_path(grid, (-0.4, 6, 0.25), (3.25, 6, 0.25), snap=True).length == 2


def test_an_end_on_the_edge_of_a_deck_stays_upstairs():
    grid = scanned(FLOOR, solid([4.2, 2.9, 0], [7.6, 0.2, 6]))
    assert find_path(grid, (0.45, 3, 0.25), (4.25, 3, 0.25)).length == 3.5


def test_walls_cost_only_on_their_own_storey():
    keys = {"unwalkable": "UnWalk", "wall_cost": 3, "wall_distance": 1}
    grid = scanned(FLOOR, DECK, box("Post", [4.25, 0.5, 0.25], [0.1, 1, 0.1]), **keys)
    costs = [find_path(grid, (2.75, y, 0.25), (3.25, y, 0.25)).cost for y in (0, 3)]
    assert costs == pytest.approx([0.5 * (1 + 2) / 2, 0.5])


def test_a_moving_door_renumbers_nothing():
    grid = scanned(FLOOR, DECK, RAMP, box("Door", [2, 1, 0], [0.2, 2, 6]), unwalkable=["Ground", "UnWalk"])
    opened = rescan(grid, grid.scene.update("Door", position=[2, 4, 0]))
    assert opened._inner.cells.numbered_as(grid._inner.cells)
    assert [bool(find_path(g, (0, 0, 0), (6, 0, 0))) for g in (grid, opened)] == [False, True]


def test_stacked_needs_ground():
    with pytest.raises(SceneError, match="stacked needs"):
        build_grid(load_scene("tutorial"), stacked=True)


@pytest.mark.parametrize("node_radius", [0.25, 0.004])
def test_the_limit_counts_surfaces(node_radius, monkeypatch):
    monkeypatch.setattr(surfaces, "MAX_CELLS", 1.1 * 16 * 6 / (2 * node_radius) ** 2)
    with pytest.raises(SceneError, match="surfaces; make node_radius larger"):
        scanned(FLOOR, DECK, solid([0, 6, 0], [16, 0.2, 6]), node_radius=node_radius, size=[16, 6])


def test_a_strip_with_too_many_crossings_is_split(monkeypatch):
    whole = scanned(FLOOR, DECK, RAMP)
    monkeypatch.setattr(surfaces, "_MOST_CROSSINGS", 20)
    assert scanned(FLOOR, DECK, RAMP)._inner.cells.same_as(whole._inner.cells)


def test_a_written_link_goes_one_way():
    grid = scanned(FLOOR, DECK, links=[{"name": "Hatch", "from": [0.75, 3, 0.25], "to": [-0.75, 0, 0.25], "cost": 4}])
    down = find_path(grid, (4.25, 3, 0.25), (4.25, 0, 0.25))
    assert (down.cost, [(link.name, link.kind, link.index) for link in down.links]) == (12.5, [("Hatch", "link", 7)])
    assert find_path(grid, (4.25, 0, 0.25), (4.25, 3, 0.25)).status == "no_route"


@pytest.mark.parametrize("unwalkable", ["Ground", "UnWalk"])
@pytest.mark.parametrize("stacked", [True, False])
@any_cells
def test_a_drop_is_found_as_far_down_as_max_drop(node_radius, stacked, unwalkable):
    keys = {"node_radius": node_radius, "stacked": stacked, "unwalkable": unwalkable}
    top, bottom = (4.25, 3, 0.25), (-4.25, 0, 0.25)
    grid = scanned(FLOOR, DECK, max_drop=3, **keys)
    route = find_path(grid, top, bottom)
    assert [link.kind for link in route.links] == ["drop"]
    assert route.cost == pytest.approx(route.length)
    assert not find_path(grid, bottom, top)
    assert not find_path(scanned(FLOOR, DECK, max_drop=2.9, **keys), top, bottom)


@pytest.mark.parametrize(
    "obstacle",
    [
        solid([0.05, 3.9, 0], [0.04, 0.04, 8]),
        solid([-2, 1.5, 0], [4, 0.02, 8], rotation=[0, 0, 60]),
        box("Awning", [-4, 2.4, 0], [8, 0.02, 8]),
    ],
    ids=["rail", "slanted board", "awning"],
)
def test_a_drop_never_passes_through_a_collider(obstacle):
    grid = scanned(FLOOR, DECK, obstacle, max_drop=4, unwalkable=["Ground", "UnWalk"])
    cells = grid._inner.cells
    for tail, head in [] if cells.links is None else zip(*map(cells.centers, cells.links[:2]), strict=True):
        over = np.array([head[0], tail[1], head[2]])
        way = np.vstack([np.linspace(tail, over, 200), np.linspace(over, head, 200)]) + np.array([0, 0.9, 0])
        assert not grid.scene.check_sphere(way, 0.25).any()
    assert obstacle.rotation[2] or not find_path(grid, (4.25, 3, 0.25), (-6.25, 0, 0.25))


def test_a_steep_bank_is_dropped_down():
    corners = [[x, y, z] for x, y in ((0, 3), (-1.7, 0)) for z in (-3, 3)]
    bank = SceneObject(layer="Ground", vertices=corners, faces=[[0, 2, 3], [0, 3, 1]])
    assert find_path(scanned(FLOOR, DECK, bank, max_drop=3), (4.25, 3, 0.25), (-6.25, 0, 0.25))


BANKS = [solid([x, -0.1, 0], [4, 0.2, 6]) for x in (-2.75, 2.75)]
WEST, EAST = (-3.25, 0, -1.25), (3.25, 0, -1.25)


@any_cells
def test_a_jump_goes_round_a_pane_and_not_through_it(node_radius):
    panes = [], [solid([0, 2, -1], [0.1, 4, 4])], [solid([0, 2, 0], [0.1, 4, 8])]
    free, past, shut = (find_path(scanned(*BANKS, *p, max_jump=3, node_radius=node_radius), WEST, EAST) for p in panes)
    assert (free.length, [link.kind for link in free.links]) == (6.5, ["jump"])
    assert 8.2 < past.length < 10.3
    assert past.points[past.links[0].index : past.links[0].index + 2, 2].mean() >= 1.3
    assert shut.status == "no_route"


@pytest.mark.parametrize(
    ("rise", "keys", "there", "back"),
    [
        (0, {"max_jump": 1.5}, True, True),
        (0, {"max_jump": 1.49}, False, False),
        (0.4, {"max_jump": 2}, True, True),
        (1, {"max_jump": 2}, False, False),
        (1, {"max_jump": 2, "max_drop": 1}, False, True),
        (1, {"max_drop": 5}, False, False),
    ],
)
def test_how_far_and_how_high_a_jump_goes(rise, keys, there, back):
    grid, east = scanned(BANKS[0], solid([2.75, rise - 0.1, 0], [4, 0.2, 6]), **keys), (3.25, rise, -1.25)
    assert (bool(find_path(grid, WEST, east)), bool(find_path(grid, east, WEST))) == (there, back)


def test_a_fence_on_level_ground_is_not_jumped():
    assert not find_path(scanned(FLOOR, solid([0, 0.3, 0], [0.1, 0.6, 6]), max_jump=3, max_drop=3), WEST, EAST)


def test_stepping_stones_are_jumped_to_at_any_angle():
    stones = [solid([x, -0.1, z], [0.4, 0.2, 0.4]) for x, z in ((0.25, 0.25), (1.75, 0.75), (2.25, 2.25))]
    route = find_path(scanned(*stones, max_jump=1.6), (0.25, 0, 0.25), (2.25, 0, 2.25))
    assert route.length == pytest.approx(2 * math.hypot(1.5, 0.5))
