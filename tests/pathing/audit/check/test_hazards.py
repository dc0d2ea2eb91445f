import numpy as np
import pytest

from pathing import Scene, SceneObject, build_grid, check, find_path, load_scene, save_scene
from tests.support.levels import BARE, PERSON, STACKED, box, on_a_graph, room, slab

TRAPPED, FALLS = "The player can be trapped", "The player can fall out of the level"
PLAIN = {"ground": ["Ground"]} | PERSON
BAKED = {"method": "navmesh", "agent_radius": 0.3, "agent_height": 1.8, "max_step": 0.4, "node_radius": 0.075}
GRAPH = PLAIN | {"method": "graph", "max_step": 0.4, "agent_height": 1.0, "max_slope": 45, "center": [0, -5, 0]}
KINDS = {"plain": PLAIN, "stacked": STACKED | PERSON, "bare": BARE | PERSON, "baked": BAKED, "graph": GRAPH}
every_kind = pytest.mark.parametrize("kind", KINDS)


def yard(*more, kind="plain", gap=0.0, at=0.0, pit=None, apron=0.0, **settings):
    """Walls round 12 x 12 m, with a `gap` in the east one, and in the middle a hole 3 m wide and `pit` deep."""
    layer, half = "Ground" if kind in ("bare", "baked") else "UnWalk", 6.2 + apron
    sides = [(1, 0), (-1, 0), (0, 1), (0, -1)]
    middle, width = (half + 1.5) / 2, half - 1.5
    parts = [
        slab(f"Floor {x} {z}", [x * middle, -2, z * middle], [width if x else 3, 4, 2 * half if x else width])
        for x, z in sides
    ]
    parts += [slab("Middle", [0, -0.1 - (pit or 0), 0], [3, 0.2, 3])] if pit != np.inf else []
    parts += [wall for wall in room(0, 0, 12, layer=layer) if "east" not in wall.name]
    for end in (-6.2, 6.2):
        jamb = at + np.sign(end) * gap / 2
        parts.append(box(f"East {end}", [6, 1, (end + jamb) / 2], [0.4, 2, abs(end - jamb)], layer))
    return on_a_graph(Scene([*parts, *more], player=[-4, 0, -4], target=[4, 0, 4], settings=KINDS[kind] | settings))


def warned(level):
    return [finding.name for finding in check(level).warnings]


def judged(level, kind, **keys):
    return check(level.replace(checks=[{"kind": kind, **keys}])).findings


def outcomes(level, kind, **keys):
    return [finding.outcome for finding in judged(level, kind, **keys)]


@every_kind
def test_a_sound_yard_passes(kind):
    level = yard(kind=kind)
    report = check(level.replace(checks=[{"kind": kind} for kind in ("usual", "no_traps", "no_falls")]))
    assert [finding.outcome for finding in report.findings] == ["pass"] * 4


@every_kind
def test_a_pit_is_a_trap_and_not_sealed_off_and_a_gap_is_one_finding(kind):
    trap, gap = check(yard(kind=kind, pit=3, gap=2, at=1)).warnings
    assert (trap.name, gap.name, trap.objects, gap.objects) == (TRAPPED, FALLS, (), ())
    assert trap.position == pytest.approx((0, -3, 0), abs=0.4)
    assert gap.position == pytest.approx((6.2, 0, 1), abs=0.5)
    assert "the way in is a fall of" in trap.message
    assert np.abs(trap._inner.patch[0] - (0, -3, 0)).max() < 1.5


def lined(width, length=None, depth=3):
    """Blocks that narrow the yard's pit to `width` along X and `length` along Z."""
    x, z = width / 2, (length or width) / 2
    return [
        slab(f"Lining {side} {axis}", position, size)
        for side in (-1, 1)
        for axis, position, size in (
            ("x", [side * (x + 0.75), -depth / 2, 0], [1.5, depth, 3]),
            ("z", [0, -depth / 2, side * (z + 0.75)], [3, depth, 1.5]),
        )
    ]


@pytest.mark.parametrize(
    ("kind", "width", "length", "depth"),
    [("stacked", 1, 1, 3), ("stacked", 1, 1, 0.6), ("bare", 0.8, 3, 3), ("baked", 0.8, 0.8, 3), ("plain", 0.8, 3, 3)],
)
def test_a_pit_that_holds_the_body_is_a_trap_however_few_cells_it_has(kind, width, length, depth):
    level = yard(*lined(width, length, depth), kind=kind, pit=depth)
    (trap,) = check(level).warnings
    assert (trap.name, trap.position[1]) == (TRAPPED, pytest.approx(-depth, abs=0.1))
    assert (outcomes(level, "no_traps"), outcomes(level, "no_falls")) == (["fail"], ["pass"])


def test_a_shaft_is_no_trap_if_it_is_too_narrow_too_deep_or_has_a_ladder():
    assert outcomes(yard(*lined(0.5), kind="stacked", pit=3), "no_traps") == ["pass"]
    assert outcomes(yard(*lined(0.5, depth=0.6), kind="stacked", pit=0.6), "no_traps") == ["pass"]
    assert outcomes(yard(*lined(1), kind="stacked", pit=3, max_drop=2), "no_traps") == ["pass"]
    level = yard(*lined(1), SceneObject("Foot", position=[0, -3, 0]), kind="stacked", pit=3)
    for foot in ([0, -3, 0], "Foot"):
        assert TRAPPED not in warned(level.replace(links=[{"from": foot, "to": [2.5, 0, 0]}]))


@pytest.mark.parametrize(("kind", "turn"), [("stacked", 0), ("stacked", 20), ("baked", 0)])
@pytest.mark.parametrize(("width", "expected"), [(0.8, "pass"), (0.4, "fail")])
def test_a_trench_is_followed_to_its_mouth_as_far_as_the_body_fits(kind, turn, width, expected):
    parts = [
        slab("Bed", [0, -1.1, 0], [16, 0.2, 6]),
        slab("End", [-7, -0.5, 0], [2, 1, 6]),
        box("Post", [7, 0, 2], [0.2, 2, 0.2]),
    ]
    parts += [slab(f"Bank {side}", [-1, -0.5, side * 1.7], [10, 1, 2.6]) for side in (-1, 1)]
    parts += [slab(f"Neck {side}", [3, -0.5, side * (width / 2 + 0.5)], [2, 1, 1]) for side in (-1, 1)]
    cos, sin = np.cos(np.radians(turn)), np.sin(np.radians(turn))
    turned = np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]])
    parts = [box(one.name, turned @ one.position, one.size, one.layer, rotation=[0, turn, 0]) for one in parts]
    level = Scene(parts, player=turned @ [-7, 0, 0], target=turned @ [6, -1, 0], settings=KINDS[kind])
    assert outcomes(level, "no_traps") == [expected]


def test_a_trench_that_leads_only_to_the_void_is_a_trap_and_a_gap():
    parts = [slab(f"Bank {side}", [side * 3.3, -2, 0], [5.8, 4, 12.4]) for side in (-1, 1)]
    parts += [slab("Bridge", [0, -2, -3.1], [0.8, 4, 6.2]), slab("Bed", [0, -3.1, 3.1], [0.8, 0.2, 6.2])]
    level = Scene(parts + room(0, 0, 12), player=[-4, 0, -4], target=[4, 0, 4], settings=KINDS["stacked"])
    trap, gap = check(level).warnings
    assert (trap.name, gap.name, gap.position) == (TRAPPED, FALLS, pytest.approx((0, -3, 6.4), abs=0.3))


@pytest.mark.parametrize("kind", ["stacked", "baked"])
def test_a_fall_beside_a_ramp_is_no_trap(kind):
    ramp = SceneObject(
        "Ramp", layer="Ground", shape="box", position=[0.3, -0.5, 0], size=[2.6, 0.2, 1.2], rotation=[0, 0, 19]
    )
    level = yard(ramp, kind=kind, pit=0.9)
    assert outcomes(level, "no_traps") + outcomes(level, "no_falls") == ["pass", "pass"]


def test_a_pit_is_no_trap_with_a_way_out_or_no_way_in():
    level = yard(pit=3)
    assert outcomes(level, "no_traps") == ["fail"]
    ladder = {"from": [0, -3, 0], "to": [2.5, 0, 0]}
    assert outcomes(level.replace(links=[ladder]), "no_traps") == ["pass"]
    assert warned(level.replace(links=[ladder])) == []
    rails = [box("Rail", wall.position, [*wall.size[:1], 0.1, *wall.size[2:]]) for wall in room(0, 0, 3.6)]
    assert outcomes(yard(*rails, pit=3), "no_traps") == ["pass"]
    assert outcomes(yard(pit=0.35), "no_traps") == ["pass"]
    assert outcomes(level, "no_traps", to=[0, -3, 0]) == ["pass"]


@pytest.mark.parametrize(("max_drop", "expected"), [(None, TRAPPED), (3.5, TRAPPED), (2, "An area is sealed off")])
def test_falls_count_up_to_max_drop(max_drop, expected):
    assert warned(yard(pit=3, max_drop=max_drop)) == [expected]


def test_one_slides_into_a_pit_with_steep_sides():
    corners = [(-1, -1), (1, -1), (1, 1), (-1, 1)]
    vertices = [(x * half, y, z * half) for half, y in ((9, 0), (5, 0), (1, -7)) for x, z in corners]
    quads = [(ring + a, ring + (a + 1) % 4, ring + 4 + (a + 1) % 4, ring + 4 + a) for ring in (0, 4) for a in range(4)]
    faces = [face for a, b, c, d in [*quads, (8, 9, 10, 11)] for face in ((a, c, b), (a, d, c))]
    crater = SceneObject("Crater", layer="Ground", vertices=vertices, faces=faces)
    level = Scene([crater], player=[-7, 0, -7], target=[7, 0, 7], settings=BARE | PERSON)
    (trap,) = judged(level, "no_traps")
    assert (trap.outcome, trap.position[1]) == ("fail", pytest.approx(-7))


def test_a_one_way_link_leads_into_a_trap_on_a_flat_grid():
    links = [{"name": "Portal", "from": [-5, 0, 0], "to": [0, 0, 0]}]
    level = Scene(room(0, 0, 4), player=[-5, 0, -5], target=[5, 0, 5], links=links)
    (trap,) = judged(level, "no_traps")
    assert (trap.outcome, "the link 'Portal'" in trap.message) == ("fail", True)
    assert "no falls to try" in judged(level.replace(links=[]), "no_traps")[0].message


@pytest.mark.parametrize(("kind", "at"), [("plain", 0.0), ("plain", 0.13), ("plain", 0.25), ("baked", 0.13)])
def test_a_gap_counts_when_the_body_fits_wherever_the_cells_lie(kind, at):
    assert outcomes(yard(kind=kind, gap=0.55, at=at), "no_falls") == ["pass"]
    assert outcomes(yard(kind=kind, gap=0.7, at=at), "no_falls") == ["fail"]


def test_a_check_has_its_own_radius_and_start():
    level = yard(SceneObject("Spawn", position=[3, 0, -3]), gap=1)
    assert outcomes(level, "no_falls", agent_radius=0.6) == ["pass"]
    assert outcomes(level, "no_falls", **{"from": "Spawn"}) == ["fail"]


def test_a_low_beam_stops_the_body_and_a_kerb_does_not():
    assert outcomes(yard(box("Beam", [6, 1.5, 0], [0.2, 0.2, 3]), gap=2), "no_falls") == ["pass"]
    assert outcomes(yard(slab("Kerb", [6, 0.15, 0], [0.4, 0.3, 3]), gap=2), "no_falls") == ["fail"]


@pytest.mark.parametrize("kind", ["plain", "stacked", "graph"])
@pytest.mark.parametrize("apron", [0, 2])
def test_an_obstacle_no_higher_than_a_step_is_stepped_over(kind, apron):
    for height, expected in ((0.1, "fail"), (0.38, "fail"), (0.5, "pass")):
        kerb = box("Kerb", [6, height / 2, 0], [0.4, height, 3])
        assert outcomes(yard(kerb, kind=kind, gap=2, apron=apron), "no_falls") == [expected]


@pytest.mark.parametrize("kind", ["plain", "stacked"])
@pytest.mark.parametrize("height", [0.001, 0.2])
def test_a_wide_low_obstacle_hides_no_gap(kind, height):
    def pool(x, z, wide, deep):
        return box("Pool", [x, height / 2, z], [wide, height, deep])

    assert outcomes(yard(pool(3.6, 0, 5.2, 7), kind=kind, gap=2), "no_falls") == ["fail"]
    assert outcomes(yard(pool(0, 0, 5, 5), kind=kind), "no_falls") == ["pass"]
    assert outcomes(yard(pool(0, -5.7, 8, 0.2), kind=kind), "no_falls") == ["pass"]
    (finding,) = judged(yard(pool(3.6, 0, 5.2, 7), kind=kind), "no_falls")
    assert finding.outcome == "warning"
    assert "one can walk over a low obstacle to (5." in finding.message


def test_low_walls_stop_the_whole_width_of_the_body():
    for gap, expected in ((0.5, "pass"), (0.8, "fail")):
        walls = [box(f"Low {side}", [6, 0.225, side * (1 + gap / 2)], [0.4, 0.45, 2]) for side in (-1, 1)]
        assert outcomes(yard(*walls, gap=3), "no_falls") == [expected]


def test_a_door_that_patrols_does_not_close_a_gap():
    door = box("Door", [6, 1, 0], [0.2, 2, 2], patrol={"points": [[6, 1, 0], [6, 1, 2]]})
    assert outcomes(yard(door, gap=2), "no_falls") == ["fail"]


def test_each_gap_is_a_finding_and_a_hole_in_the_floor_is_one():
    found = judged(yard(pit=np.inf, gap=1.5, at=-3), "no_falls")
    assert [round(one.position[0]) > 5 for one in found] == [False, True]
    assert "an open edge about 1" in found[0].message  # Round the hole, and not across it.


def test_a_gap_is_found_where_the_ground_goes_on_outside_the_wall():
    (gap,) = check(yard(gap=1.5, at=2, apron=1.5)).warnings
    assert (gap.name, gap.position) == (FALLS, pytest.approx((6, 0, 2), abs=0.8))
    assert warned(yard(apron=1.5)) == []


@pytest.mark.parametrize("kind", ["plain", "stacked", "baked"])
def test_a_yard_on_a_wide_bare_plane_has_a_gap(kind):
    (gap,) = check(yard(kind=kind, gap=2, at=2, apron=8)).warnings
    assert (gap.name, gap.position) == (FALLS, pytest.approx((6, 0, 2), abs=1))


def test_a_pen_or_a_house_on_an_island_has_a_door():
    pen = yard(gap=2, apron=8)
    assert warned(pen.replace(target=[10, 0, 10])) == []
    assert FALLS not in warned(pen.replace(target=None))
    assert warned(yard(box("Tree", [11, 2, 11], [1, 4, 1]), gap=2, apron=8)) == []
    house = [slab("Island", [0, -0.5, 0], [24, 1, 24]), *(wall for wall in room(0, 0, 6) if "east" not in wall.name)]
    house.append(box("Front", [3, 1, -0.7], [0.4, 2, 5]))
    assert warned(Scene(house, player=[-1, 0, -1], target=[1, 0, -1], settings=PLAIN)) == []


def test_an_island_is_a_design_unless_a_check_says_otherwise():
    crates = [box(f"Crate {x} {z}", [x, 0.5, z], [1, 1, 1]) for x in (-3, 0, 3) for z in (-3, 0, 3)]
    for things in (crates, room(0, 0, 4)[1:]):
        island = [slab("Island", [0, -0.5, 0], [12, 1, 12]), *things]
        level = Scene(island, player=[-1.25, 0, -1.25], target=[1.25, 0, 1.25], settings=PLAIN)
        assert (warned(level), outcomes(level, "no_falls")) == ([], ["fail"])


def test_nothing_passes_that_was_not_tested():
    (flat,) = judged(yard(ground=None), "no_falls")
    assert (flat.outcome, "no ground to fall from" in flat.message) == ("fail", True)
    for kind in ("no_traps", "no_falls"):
        assert outcomes(yard(), kind, **{"from": [-6, 0, 0]}) == ["fail"]
        assert outcomes(yard(size=[4, 4]).replace(player=[0, 0, 0], target=[1, 0, 1]), kind) == ["warning"]
    assert outcomes(yard(), "no_traps", to=[50, 0, 0]) == ["fail"]
    lava = box("Lava", [0, -2.9, 0], [3, 0.2, 3])
    (lost,) = judged(yard(lava, pit=3), "no_traps")
    assert (lost.outcome, "no cell to stand on" in lost.message) == ("warning", True)


def test_the_kinds_are_saved_and_take_only_their_own_keys(tmp_path):
    level = yard().replace(checks=[{"kind": "no_traps", "to": [1, 0, 1]}, {"kind": "no_falls", "agent_radius": 0.2}])
    save_scene(level, tmp_path / "yard.toml")
    assert load_scene(tmp_path / "yard.toml").checks == level.checks
    with pytest.raises(ValueError, match="takes no 'to'"):
        level.replace(checks=[{"kind": "no_falls", "to": "target"}])


@pytest.mark.parametrize("seed", range(4))
def test_traps_among_terraces_are_those_that_routes_with_any_drop_show(seed):
    heights = np.random.default_rng(seed).integers(0, 4, (4, 4))
    heights[0, 0] = 4
    tops = {(x, z): [3.0 * x, float(height), 3.0 * z] for (x, z), height in np.ndenumerate(heights)}
    blocks = [slab(f"Block {key}", [x, y - 3, z], [3, 6, 3]) for key, (x, y, z) in tops.items()]
    corners = [box("Pillar", [3 * x + 1.5, 4, 3 * z + 1.5], [1, 9, 1]) for x, z in np.ndindex(3, 3)]  # No way aslant.
    level = Scene(blocks + corners, player=tops[0, 0], settings=STACKED | PERSON)
    grid = build_grid(level, max_drop=9)
    reached = [top for top in tops.values() if find_path(grid, level.player, top)]
    goal = reached[len(reached) // 2]
    expected = {(x, z) for x, y, z in reached if not find_path(grid, [x, y, z], goal)}
    patches = [one._inner.patch[0] for one in judged(level, "no_traps", to=goal) if one._inner.patch]
    assert {tuple(3 * np.rint(point[::2] / 3)) for patch in patches for point in patch} == expected


def test_the_sample_has_its_three_faults():
    report = check("dungeon")
    assert report
    assert [one.name for one in report.warnings] == [TRAPPED, FALLS, "A key is behind its own door"]
