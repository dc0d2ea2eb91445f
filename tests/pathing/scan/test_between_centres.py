"""What lies between the cells' centres: cracks, chasms, kerbs, rails and thin walls, along any axis and cell size."""

from itertools import pairwise

import numpy as np
import pytest
import trimesh

from pathing import Scene, SceneObject, build_grid, build_navmesh, find_path, find_paths, smooth
from pathing.scan import joining
from pathing.scan.rules import Rules
from pathing.scan.walking import walk
from scene.objects import with_keys
from scene.shapes.transforms import pose_of
from tests.support.twins import box, random_scene, terrain

LAYERED = {"ground": "Ground"}
BARE = {"floor": "auto", "unwalkable": "Ground"}
STACKED = {"ground": "Ground", "stacked": True}
PERSON = {"agent_radius": 0.5, "agent_height": 1.8}
START, GOAL = (-3.5, 0, 0.5), (3.5, 0, 0.5)
any_ground = pytest.mark.parametrize("kind", [LAYERED, BARE, STACKED], ids=["layered", "bare", "stacked"])


def ground(position, size, **keys):
    return SceneObject(shape="box", layer="Ground", position=position, size=size, **keys)


FLOOR = ground([0, -0.1, 0], [12, 0.2, 4])


def route(objects, kind, *, turn=0, start=START, goal=GOAL, snap=False, **keys):
    """Across a level that has been turned about Y as a whole, ends included."""
    level = Scene([SceneObject("Level", rotation=[0, turn, 0]), *(with_keys(o, {"parent": "Level"}) for o in objects)])
    ends = pose_of((0, 0, 0), (0, turn, 0), (1, 1, 1), None).apply(np.array([start, goal], float))
    return find_path(build_grid(level, **kind | keys), *ends, snap=snap)


def banks(gap, at=0.0):
    return [ground([at + side * (3 + gap / 2), -0.1, 0], [6, 0.2, 4]) for side in (-1, 1)]


@any_ground
@pytest.mark.parametrize(("gap", "at"), [(0.02, 0.5), (0.1, 0.5), (0.1, 0.46), (0.1, 0.0)])
def test_a_crack_is_walked_over_wherever_it_lies(gap, at, kind):
    assert route(banks(gap, at), kind).length == pytest.approx(7)


@any_ground
@pytest.mark.parametrize("turn", [0, 5, 20, 45, 80, 90, 123])
@pytest.mark.parametrize("node_radius", [0.04, 0.5])
@pytest.mark.parametrize(("gap", "crossed"), [(0.1, True), (0.11, False), (0.9, False)])
def test_only_a_crack_is_crossed_at_any_angle(gap, crossed, node_radius, turn, kind):
    assert bool(route(banks(gap), kind, turn=turn, node_radius=node_radius, agent_radius=0.2)) == crossed


@any_ground
def test_a_row_of_centres_may_run_along_a_crack(kind):
    planks = [ground([0, -0.1, z], [12, 0.2, 0.45]) for z in (0.25, 0.75)]
    assert route(planks, kind).length == pytest.approx(7)


@any_ground
def test_a_grating_is_walked_over(kind):
    slats = [ground([x, -0.05, 0], [0.03, 0.1, 4]) for x in np.arange(-4.04, 4.1, 0.11)]
    assert route(slats, kind).length == pytest.approx(7)


@any_ground
@pytest.mark.parametrize("shift", np.arange(0, 0.3, 0.03))
def test_open_treads_with_gaps_between_them_are_climbed(shift, kind):
    treads = [ground([shift - 1 + 0.35 * n, 0.25 * n + 0.225, 0], [0.3, 0.05, 4]) for n in range(6)]
    deck = ground([shift + 3.95, 1.65, 0], [6, 0.2, 4])
    assert route([FLOOR, *treads, deck], kind, goal=(3.5, 1.75, 0.5)).points[-1, 1] == pytest.approx(1.75)


@any_ground
@pytest.mark.parametrize("x", [0.45, 0.5, 0.55, 0.65])
def test_a_steep_face_lower_than_a_step_is_no_wall(x, kind):
    assert 7 <= route([FLOOR, ground([x, 0, 0], [0.2, 0.2, 4], rotation=[0, 0, 60])], kind).length < 7.3


@any_ground
@pytest.mark.parametrize("x", [0, 0.3, 0.5])
@pytest.mark.parametrize("node_radius", [0.05, 0.5])
def test_a_steep_bank_higher_than_a_step_is_one(node_radius, x, kind):
    corners = [[x + dx, y, z] for dx, y in ((-0.3, 0), (0, 0.6), (0.3, 0)) for z in (-2, 2)]
    ridge = SceneObject(layer="Ground", vertices=corners, faces=[[0, 1, 3], [0, 3, 2], [2, 3, 5], [2, 5, 4]])
    assert not route([FLOOR, ridge], kind, node_radius=node_radius)


@any_ground
def test_a_wall_of_low_courses_is_no_staircase(kind):
    courses = [ground([0, 0.15 + 0.3 * n, 0], [0.4, 0.3, 4]) for n in range(3)]
    assert not route([FLOOR, *courses], kind)


@any_ground
@pytest.mark.parametrize("turn", [0, 45, 90])
@pytest.mark.parametrize(("y", "body"), [(0.9, {}), (0.47, PERSON), (1.7, PERSON)])
@pytest.mark.parametrize("round_", [False, True])
def test_a_rail_stops_a_route(round_, y, body, turn, kind):
    pipe = SceneObject(shape="capsule", layer="Ground", position=[0, y, 0], direction="z", radius=0.02, height=4.2)
    assert not route([FLOOR, pipe if round_ else ground([0, y, 0], [0.04, 0.04, 4])], kind, turn=turn, **body)


@pytest.mark.parametrize("kind", [{}, LAYERED, STACKED], ids=["flat", "layered", "stacked"])
def test_an_end_is_not_moved_through_a_thin_wall(kind):
    far, near = box("Wall", [0.93, 1, 0], [0.04, 2, 40]), box("Wall", [0.3, 1, 0], [0.1, 2, 40])
    kind = kind | {"size": [12, 4]}
    assert route([FLOOR, far], kind, start=(0.6, 0, 0.5), snap=True).status == "no_route"
    assert route([FLOOR, far], kind, start=(0.6, 0, 0.5), goal=START, snap=True).length == 3
    assert route([FLOOR, near], kind, start=(0.05, 0, 0.5), agent_radius=0.1).status == "no_route"
    assert route([FLOOR, near], kind, start=(0.05, 0, 0.5), goal=START, agent_radius=0.1).length == 3
    grid = build_grid(Scene([FLOOR, near]), agent_radius=0.1, **kind)
    assert set(find_paths(grid, [(0.05, 0, 0.5)] * 40, [GOAL] * 40, algorithm="auto").status) == {"no_route"}


def test_an_end_in_a_pen_smaller_than_a_cell_is_blocked():
    walls = [box("Pen", [x, 0, z], [0.02 if x else 0.3, 2, 0.02 if z else 0.3]) for x, z in np.eye(2) * 0.15]
    walls += [box("Pen", -np.array(wall.position), wall.size) for wall in walls]
    grid = build_grid(Scene(walls), size=[8, 8], agent_radius=0.1)
    assert [find_path(grid, (0.05, 0, 0.05), GOAL, snap=snap).status for snap in (False, True)] == ["start_blocked"] * 2


@pytest.mark.parametrize("hollow", [False, True])
def test_an_end_inside_a_collider_is_snapped_out_of_it(hollow):
    crate = box("Crate", [0.5, 0, 0.5], [0.9, 2, 0.9])
    level = Scene([SceneObject(layer="UnWalk", mesh=crate.mesh) if hollow else crate])
    assert find_path(build_grid(level, size=[8, 8]), (0.6, 0, 0.5), GOAL, snap=True).length == 2


def test_an_end_at_the_foot_of_a_ledge_is_not_lifted_onto_it():
    found = route([FLOOR, ground([3.3, 0.75, 0], [6, 1.5, 4])], LAYERED, goal=(0.2, 0, 0.5))
    assert found.points[-1].tolist() == [-0.5, 0, 0.5]


def cluttered_ground(seed, layer):
    rng = np.random.default_rng(seed)
    things = [
        SceneObject(
            shape="box",
            layer=layer,
            position=[x, y, z],
            size=rng.choice([0.05, 0.3, 1.5], 3),
            rotation=[0, rng.uniform(0, 90), rng.choice([0, 0, 30])],
        )
        for x, y, z in rng.uniform((-6, 0, -6), (6, 0.9, 6), (40, 3))
    ]
    return Scene([terrain(seed, roughness=0.15) if seed % 2 else ground([0, -0.5, 0], [14, 1, 14]), *things])


@pytest.mark.parametrize("seed", range(18))
def test_sparing_plain_ground_its_walks_changes_nothing(seed, monkeypatch):
    level = Scene(cluttered_ground(seed, "Ground").objects[:12])
    for item in (ground([2, 2.5, 0], [8, 0.2, 9]), ground([-3, 1.5, 2], [7, 0.1, 4], rotation=[0, 10 * seed, 20])):
        level = level.add(SceneObject(layer="Ground", mesh=item.mesh) if seed & 2 else item)
    keys = [LAYERED, BARE, STACKED][seed % 3] | {"node_radius": 0.2} | ({"ground_below": 2} if seed > 11 else {})
    assert_walking_every_step_changes_nothing(level, keys, monkeypatch)


@pytest.mark.parametrize("seed", range(12))
def test_sparing_the_walks_that_have_nothing_to_climb_by_changes_nothing(seed, monkeypatch):
    rng, max_step = np.random.default_rng(seed), [0.4, 0.15, 0.0][seed % 3]
    places, sizes = rng.uniform((-6, 0, -6), (6, 0, 6), (70, 3)), rng.uniform(0.1, (2.5, 2.8, 2.5), (70, 3))
    blocks = [
        ground(place, size, rotation=[0, rng.uniform(0, 90), rng.choice([0, 0, 0, 25])])
        for place, size in zip(places, sizes, strict=True)
    ]
    level = Scene([ground([0, -0.1, 0], [14, 0.2, 14]), *blocks])
    assert_walking_every_step_changes_nothing(level, [LAYERED, STACKED][seed % 2] | {"max_step": max_step}, monkeypatch)


def assert_walking_every_step_changes_nothing(level, keys, monkeypatch):
    quick = build_grid(level, **keys)
    monkeypatch.setattr(joining, "roughness", lambda patch, _: np.full(patch.shape, -1, np.int32))  # Every bit.
    assert build_grid(level, **keys)._inner.cells.same_as(quick._inner.cells)


@pytest.mark.parametrize("seed", range(8))
def test_no_route_s_line_enters_a_collider(seed):
    kind, layer = [(BARE, "Ground"), (STACKED, "Ground"), (LAYERED, "UnWalk"), (BARE | PERSON, "Ground")][seed // 2]
    level = cluttered_ground(seed, layer)
    grid = build_grid(level, size=[12, 12], **kind)
    places, found = np.random.default_rng(seed).choice(grid.surfaces, (30, 2)), 0
    for start, goal in places:
        stepped = find_path(grid, start, goal)
        for way in (stepped, smooth(grid, stepped), find_path(grid, start, goal, algorithm="theta")):
            if len(way.points) > 1:
                line = np.vstack([np.linspace(a, b, 100) for a, b in pairwise(way.points)])
                # Whatever is higher than two steps cannot have been stepped over.
                lift = 0.05 if layer == "UnWalk" else 0.85
                assert not level.check_sphere(line + np.array([0, lift, 0]), 0, layer).any()
                found += 1
    assert found > 20


@pytest.mark.parametrize("seed", range(8))
def test_a_wider_body_never_gains_a_cell_or_a_step(seed):
    level = cluttered_ground(seed, "Ground")
    for item in random_scene(seed, count=4).objects:
        level = level.add(item)
    keys = {"ground": "Ground", "unwalkable": ["Ground", "UnWalk"], "size": [12, 12], "node_radius": 0.25}
    keys |= {"agent_height": 2.4} if seed & 2 else {}
    grids = [build_grid(level, stacked=bool(seed & 4), agent_radius=r, **keys) for r in (0.1, 0.3, 0.6, 0.8, 1.2)]
    for narrow, wide in pairwise(grid._inner for grid in grids):
        assert not (wide.cells.walkable & ~narrow.cells.walkable).any()
        assert not (wide.graph().steps & ~narrow.graph().steps).any()
    assert 0 < len(grids[-1].surfaces) < len(grids[0].surfaces)


@pytest.mark.parametrize("seed", range(24))
def test_a_wide_staircase_is_climbed_wherever_the_grid_lies(seed):
    rng = np.random.default_rng(seed)
    riser, lean = rng.uniform(0.12, 0.3), rng.choice([0, 0.03, -0.02])
    tread = riser * rng.uniform(1.1, 2)
    profile = [(-7, 0), *((tread * i - 2 + lean * up, riser * (i + up)) for i in range(8) for up in (0, 1))]
    profile.append((7, riser * 8))
    faces = [face for j in range(0, 2 * len(profile) - 2, 2) for face in ([j, j + 1, j + 2], [j + 1, j + 3, j + 2])]
    stairs = SceneObject(layer="Ground", vertices=[[x, y, z] for x, y in profile for z in (-3, 3)], faces=faces)
    keys = [LAYERED, BARE, BARE | PERSON][seed % 3] | {"node_radius": rng.choice([0.1, 0.25, 0.5])}
    for x, z in rng.random((4, 2)):
        ends = {"start": (-5, 0, 0), "goal": (5, riser * 8, 0)}
        assert route([stairs], keys, turn=seed * 37 * (seed % 2), center=[x, 0, z], size=[16, 16], **ends)


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
@pytest.mark.parametrize("side", [-1, 1])
def test_a_slope_is_climbed_along_the_very_brink_of_a_cliff(side, turn):
    corners = [[x, 0.6 * x - 3 * (z > 0), 0.5 + side * z] for x in (-4, 4) for z in (-0.4, 0, 1)]
    faces = [[0, 1, 4], [0, 4, 3], [1, 2, 5], [1, 5, 4]]
    ridge = SceneObject(layer="Ground", mesh=trimesh.Trimesh(corners, faces))
    found = route([ridge], LAYERED, turn=turn, size=[8, 8], center=[0, 0, 0])
    assert found.length == pytest.approx(7 * np.hypot(1, 0.6))


@pytest.mark.parametrize("algorithm", ["jps", "navmesh", "tutorial"])
def test_a_search_that_sees_only_cells_goes_round_a_post_and_stops_at_a_chasm(algorithm):
    post = SceneObject(shape="box", layer="UnWalk", position=[0, 1, 0], size=[0.1, 2, 0.1])
    grid = build_grid(Scene([FLOOR, post]), **LAYERED)
    clear = find_path(grid, (-3.5, 0, 1.5), (3.5, 0, 1.5), algorithm=algorithm)
    assert (clear.length, clear.optimal) == (7, algorithm != "tutorial")
    past = find_paths(grid, [(-1.5, 0, -1.5)] * 40, (1.5, 0, 1.5), algorithm=algorithm)
    assert past.length.min() > 3 * np.sqrt(2) + 0.01
    assert not grid._inner.sweep(past[0].points[:-1], past[0].points[1:]).any()
    parted = build_grid(Scene(banks(0.9)), **LAYERED)
    assert find_path(parted, START, GOAL, algorithm=algorithm).status == "no_route"
    assert find_path(build_navmesh(parted), START, GOAL).status == "no_route"


@pytest.mark.parametrize("inwards", [False, True])
def test_reversed_winding_loses_no_floor_and_adds_none(inwards):
    # Two slabs, or two rooms with 2 m of rock between them. Both are boxes that face inwards.
    spans = [(0, 3), (5, 8)] if inwards else [(-0.2, 0), (2.8, 3)]
    mesh = trimesh.util.concatenate([trimesh.creation.box(bounds=[[-4, a, -2], [4, b, 2]]) for a, b in spans])
    mesh.invert()
    grid = build_grid(Scene([SceneObject(layer="Ground", mesh=mesh)]), **STACKED)
    assert np.unique(grid.surfaces[:, 1].round(6)).tolist() == ([0, 5, 8] if inwards else [0, 3])


@pytest.mark.parametrize("width", [0.2, 0.3, 0.4, 0.7])
@pytest.mark.parametrize("side", [1, -1])
def test_a_step_past_a_corner_does_not_depend_on_the_steps_that_share_its_line(width, side):
    diagonal = np.array([width, 0, width])
    corners = np.arange(1, 40)[:, None] * diagonal
    posts = [ground(middle, [0.1, 2, 0.1]) for middle in np.add(corners, [side * 0.05, 1, -side * 0.05])]
    level = Scene([ground([0, -0.1, 0], [99, 0.2, 99]), *posts])
    rules = Rules.of(build_grid(level, **STACKED, size=[2, 2]).settings)
    starts, ends = corners - diagonal / 2, corners + diagonal / 2
    together = walk(level._inner.index, rules, starts, ends).outcome.tolist()
    alone = [walk(level._inner.index, rules, starts[[row]], ends[[row]]).outcome[0] for row in range(len(starts))]
    assert together == alone == together[:1] * len(starts)
