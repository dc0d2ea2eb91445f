import pytest

from pathing import Scene, SceneObject, check
from tests.support.levels import BARE, PERSON, STACKED, box, ramp, slab, two_storeys

LADDER = {"from": [-1.25, 0, 0.25], "to": [1.25, 3, 0.25]}
DOWNSTAIRS = [6.25, 0, -2.25]
SEALED = ["An area is sealed off"]
pytestmark = pytest.mark.parametrize("kind", [BARE, STACKED])


def outcomes(level, *checks):
    return [finding.outcome for finding in check(level.replace(checks=checks)).findings]


def warnings(level):
    return [finding.name for finding in check(level).warnings]


def walls_round_the_deck(height):
    along = [slab(f"Side {z}", [4, 3 + height / 2, z], [8, height, 0.2]) for z in (-2.9, 2.9)]
    return along + [slab(f"End {x}", [x, 3 + height / 2, 0], [0.2, height, 6]) for x in (0.1, 7.9)]


def test_a_coin_upstairs_needs_stairs_and_one_underground_is_remarked_on(kind):
    coins = [SceneObject("Coin", position=[3, 3.5, 0]), SceneObject("Coin lost", position=[-3, -30, 0])]
    assert outcomes(two_storeys(*coins, kind=kind), {"to": "Coin*"}) == ["fail", "warning"]
    assert outcomes(two_storeys(*coins, ramp(), kind=kind), {"to": "Coin*"}) == ["pass", "warning"]


def test_a_one_way_link_is_judged_and_explained_each_way(kind):
    level = two_storeys(kind=kind, links=[LADDER])
    assert outcomes(level, {}, {"from": "target", "to": "player"}) == ["pass", "fail"]
    up, down = check(two_storeys(kind=kind).replace(checks=[{}, {"from": "target", "to": "player"}])).findings
    assert ("leads up" in up.message, "leads down" in down.message) == (True, True)


def test_roofs_parapets_tables_and_wall_tops_are_not_sealed_off(kind):
    things = [slab("Table", [-3.5, 0.4, -1], [3.5, 0.8, 3.5]), slab("Wall", [-4, 1.5, 2.5], [8, 3, 1])]
    level = two_storeys(*things, *walls_round_the_deck(1), kind=kind).replace(target=DOWNSTAIRS)
    assert warnings(level) == []
    assert warnings(level.replace(player=None, target=None)) == []


@pytest.mark.parametrize("upstairs", [walls_round_the_deck(2.5), [slab("Roof", [4, 6, 0], [8, 0.2, 6])]])
def test_a_room_or_a_storey_is_sealed_off_unless_a_link_leads_there(kind, upstairs):
    level = two_storeys(*upstairs, kind=kind).replace(target=DOWNSTAIRS)
    (found,) = check(level).warnings
    assert ([found.name], found.position[1]) == (SEALED, pytest.approx(3))
    assert warnings(level.replace(links=[LADDER | {"both_ways": True}])) == []
    is_walled = len(upstairs) > 1  # Otherwise one jumps back down.
    assert warnings(level.replace(links=[LADDER])) == ["The player can be trapped"] * is_walled
    assert warnings(level.replace(links=[{"from": LADDER["to"], "to": LADDER["from"]}])) == SEALED


@pytest.mark.parametrize("stacked", [True, False])
def test_a_large_table_by_walls_is_not_sealed_off(kind, stacked):
    walls = [slab(f"Wall {z}", [-4, 1.5, z], [8, 3, 0.2]) for z in (-2.9, 2.9)]
    table, end = slab("Table", [-6, 0.4, 0], [4, 0.8, 5.6]), slab("End", [-7.9, 1.5, 0], [0.2, 3, 6])
    level = two_storeys(table, end, *walls, kind=kind, stacked=stacked).remove("Deck")
    assert warnings(level.replace(player=[0, 0, 0], target=DOWNSTAIRS)) == []


def test_an_open_platform_is_sealed_off_if_it_shows_that_it_is_no_roof(kind):
    level = two_storeys(kind=kind).replace(target=DOWNSTAIRS)
    assert warnings(level.add(SceneObject("Coin", position=[4, 3.5, 0]))) == SEALED
    assert warnings(level.add(SceneObject("Sun", position=[4, 9, 0]))) == []
    short_ramp = slab("Ramp", [-1.34, 1.87, 2], [3.5, 0.2, 2], rotation=[0, 0, 36.87])
    assert warnings(level.add(short_ramp)) == SEALED
    assert warnings(level.add(ramp())) == []


def test_a_link_does_not_walk_through_what_it_passes(kind):
    level = two_storeys(box("Screen", [-3, 1, 0], [0.2, 2, 6], "Props"), kind=kind).replace(target=DOWNSTAIRS)
    assert len(warnings(level)) == 1
    assert warnings(level.replace(links=[{"from": [-5.25, 0, -2.25], "to": [-1.25, 0, -2.25], "cost": 1}])) == []


@pytest.mark.parametrize("cell", [0.25, 0.5])
def test_a_chest_is_reached_only_on_its_own_storey(kind, cell):
    layer = "Ground" if kind is BARE else "UnWalk"
    chest, wardrobe = box("Chest", [4, 3.4, 0], [1, 0.8, 1], layer), box("Wardrobe", [6, 1.4, 0], [1, 2.8, 1], layer)
    level = two_storeys(chest, wardrobe, kind=kind, node_radius=cell)
    rules = [
        {"to": "Chest"},
        {"to": "Wardrobe"},
        {"from": "target", "to": "Chest"},
        {"from": "target", "to": "Wardrobe"},
    ]
    assert outcomes(level, *rules) == ["fail", "pass", "pass", "fail"]
    assert check(level.replace(checks=rules[:1])).failures[0].explanation.remove == ()


@pytest.mark.parametrize(("top", "expected"), [(2.9, "pass"), (1.4, "fail")])
def test_a_platform_that_rises_is_a_lift(kind, top, expected):
    lift = slab("Lift", [-1, 0, 0], [2, 0.2, 2], patrol={"points": [[-1, 0, 0], [-1, top, 0]]})
    assert outcomes(two_storeys(lift, kind=kind), {}) == [expected]


def test_a_platform_that_passes_overhead_lifts_nobody(kind):
    tram = slab("Tram", [-1, 2.9, 0], [2, 0.2, 2], patrol={"points": [[-1, 2.9, 0], [-6, 2.9, 0]]})
    assert outcomes(two_storeys(tram, kind=kind), {}) == ["fail"]


@pytest.mark.parametrize(("slide", "expected"), [(7, "pass"), (0, "fail")])
def test_a_gate_that_opens_lets_one_jump(kind, slide, expected):
    banks = [slab(f"Bank {x}", [x, -0.1, 0], [4, 0.2, 4]) for x in (-2.75, 2.75)]
    points = [[0, 2, 0], [0, 2.1, slide]]
    gate = box("Gate", points[0], [0.1, 4, 6], "Ground" if kind is BARE else "UnWalk", patrol={"points": points})
    level = Scene([*banks, gate], player=[-3, 0, 0], target=[3, 0, 0], settings=kind | PERSON | {"max_jump": 3})
    assert outcomes(level, {}) == [expected]
