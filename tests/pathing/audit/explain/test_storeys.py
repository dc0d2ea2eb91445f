import itertools
import math
import pickle
from functools import reduce

import numpy as np
import pytest

from pathing import Scene, build_grid, explain, find_path, rescan
from pathing.audit.explain.constraint_removal import Areas, smallest_sets
from tests.support.levels import BARE, PERSON, STACKED, box, ramp, slab, two_storeys
from tests.support.towers import all_costs, random_tower

GROUND = {"ground": ["Ground"]}
LADDER = {"name": "Ladder", "from": [-1.25, 0, 0.25], "to": [1.25, 3, 0.25]}
both_kinds = pytest.mark.parametrize("kind", [BARE, STACKED])


def strip(*objects, **settings):
    return Scene(objects, player=[-3.5, 0, 0.5], target=[3.5, 0, 0.5], settings={"size": [12, 4]} | settings)


def banks(gap):
    return [slab(name, [side * (3 + gap / 2), -0.1, 0], [6, 0.2, 4]) for name, side in (("West", -1), ("East", 1))]


def causes(found):
    return [(one.cause, one.object) for one in found.blockers]


@pytest.mark.parametrize("kind", [BARE, GROUND, STACKED])
@pytest.mark.parametrize("gap", [0.3, 0.9, 2.4])
def test_a_gap_in_the_ground_is_measured(kind, gap):
    found = explain(strip(*banks(gap), agent_radius=0.2, **kind))
    assert [one.depth for one in found.blockers if one.cause == "gap"] == [pytest.approx(gap)]
    assert f"a gap in the ground, {gap} m wide" in str(found)
    assert found.remove == ()


@pytest.mark.parametrize("kind", [BARE, GROUND, STACKED])
def test_a_rail_between_two_cells_is_named(kind):
    found = explain(
        strip(slab("Floor", [0, -0.1, 0], [12, 0.2, 4]), slab("Rail", [0, 0.9, 0], [0.04, 0.04, 4]), **kind)
    )
    assert found.remove == ("Rail",)
    assert {one.object for one in found.blockers} == {"Rail"}


@both_kinds
def test_a_low_ceiling_is_measured_and_the_inside_of_a_solid_is_not_one(kind):
    level = two_storeys(slab("Shelf", [-4, 1.3, 0], [2, 0.2, 6]), slab("Block", [4, 1, 0], [2, 2, 2]), kind=kind)
    assert "'Shelf' on layer 'Ground' leaves only 1.2 m of headroom" in str(explain(level, at=[-4.25, 0, 0.25]))
    assert causes(explain(level, at=[4.25, 0, 0.25])) == [("overlap", "Block")]
    assert explain(level, goal=[-1.25, 0, 0.25]).remove == ("Shelf",)


def test_an_end_that_is_walled_in():
    walls = [box(name, [x, 1, 0], [0.02, 2, 4]) for name, x in (("Inner", 0.2), ("Outer", -0.1))]
    level = strip(*walls, agent_radius=0.1)
    found = explain(level, at=[0.05, 0, 0.5])
    assert (bool(found), causes(found)) == (False, [("walled_in", "Inner")])
    found = explain(level, [0.05, 0, 0.5])
    assert (found.route.status, found.remove) == ("start_blocked", ("Inner",))


@both_kinds
def test_upstairs_with_no_stairs(kind):
    found = explain(level := two_storeys(kind=kind))
    assert (found.remove, found.blockers[0].rise) == ((), 3)
    assert "No stairs, ramp or link leads up" in str(found)
    assert "on 'Deck', 3 m higher" in str(found)
    assert "leads down" in str(explain(level, "target", "player"))
    assert str(pickle.loads(pickle.dumps(found))) == str(found)


@both_kinds
def test_a_ramp_that_is_too_steep_is_the_cause(kind):
    assert ("steep", "Ramp") in causes(explain(two_storeys(ramp(), kind=kind, max_slope=30)))


@both_kinds
def test_a_link_or_a_drop_that_goes_the_other_way(kind):
    found = explain(two_storeys(kind=kind, links=[LADDER]), "target", "player")
    assert "'Ladder' from (-1.25, 0, 0.25) to (1.25, 3, 0.25) is on the way, but it goes only the other" in str(found)
    assert "The drop from" in str(explain(two_storeys(kind=kind, max_drop=4)))


@both_kinds
def test_a_crate_on_the_end_of_a_link(kind):
    crate = box("Crate", [1.25, 3.6, 0.25], [1, 1.2, 1], "Ground" if kind is BARE else "UnWalk")
    found = explain(level := two_storeys(crate, kind=kind, links=[LADDER]))
    assert found.remove == ("Crate",)
    assert "its end at (1.25, 3, 0.25) is blocked: 'Crate'" in str(found)
    assert explain(level, "target", "player").remove == ()


def test_a_ladder_that_blocks_its_own_link_is_not_to_be_removed():
    ladder = box("Ladder", [-1.25, 0.2, 0.25], [0.6, 3, 0.2])
    found = explain(two_storeys(ladder, kind=STACKED, links=[LADDER | {"from": "Ladder"}]))
    assert found.remove == ()
    assert "is blocked: 'Ladder'" in str(found)


@both_kinds
def test_what_bars_a_drop_or_a_jump_is_found(kind):
    layer = "Ground" if kind is BARE else "UnWalk"
    sides = {"size": [16, 6], "center": [0, 0, 0]}
    level = two_storeys(box("Rail", [0.05, 3.6, 0], [0.1, 1.2, 6], layer), kind=kind, max_drop=4, **sides)
    assert explain(level, "target", "player").remove == ("Rail",)
    level = strip(*banks(1.5), box("Pane", [0, 2, 0], [0.1, 4, 8], layer), max_jump=3, **kind, **PERSON)
    assert (explain(level).remove, causes(explain(level))) == (("Pane",), [("thin", "Pane")])


def walled_storeys(seed, kind):
    random = np.random.default_rng(seed)
    layer = "Ground" if kind is BARE else "UnWalk"
    places = [(x, 0) for x in random.choice([-5, -3, -1, 2, 5], 3, replace=False)] + [(2, 3), (5, 3)]
    walls = [box(f"Wall {n}", [x, y + 1, 0], [0.3, 2, 6], layer) for n, (x, y) in enumerate(places)]

    def end(y):
        return [random.choice([0.75, 3.25, 6.25] + [-2.25, -4.25] * int(y == 0)), y, random.choice([-1.25, 1.25])]

    links = [{"from": end(a), "to": end(3 - a)} for a in (0, *random.choice([0, 3], 2))]
    return two_storeys(*walls, kind=kind, links=links, size=[16, 6], center=[0, 0, 0])


@pytest.mark.slow
@both_kinds
def test_removal_over_one_way_links_is_as_small_as_brute_force_finds(kind):
    sizes = set()
    for seed in range(8):
        grid = build_grid(walled_storeys(seed, kind))

        def opens(names, grid=grid):
            return bool(find_path(rescan(grid, reduce(Scene.remove, names, grid.scene)), "player", "target"))

        if not opens(()):
            remove = explain(grid).remove
            walls = [f"Wall {n}" for n in range(5)]
            assert opens(remove), seed
            assert not any(map(opens, itertools.combinations(walls, len(remove) - 1))), seed
            sizes.add(len(remove))
    assert len(sizes) > 1


def test_the_search_for_sets_keeps_to_one_way_edges():
    for seed in range(200):
        random = np.random.default_rng(seed)
        needs = [int(random.integers(64) & random.integers(64) & random.integers(64)) for _ in range(14)]
        areas = Areas(needs, [random.choice(14, 2).tolist() for _ in needs])

        def joins(removed, areas=areas):
            reached = [] if areas.needs[0] & ~removed else [0]
            for node in reached:
                reached += {n for n in areas.neighbours[node] if n not in reached and not areas.needs[n] & ~removed}
            return 13 in reached

        least = sorted(bits.bit_count() for bits in range(64) if joins(bits))[:1]
        assert list({bits.bit_count() for bits in smallest_sets(areas, 0, 13).sets}) == least, seed


@pytest.mark.parametrize("seed", range(12))
def test_every_missing_route_of_a_tower_gets_a_place_and_a_cause(seed):
    grid = random_tower(seed, most=5)
    costs, cells = all_costs(grid), grid._inner.cells
    for start, goal in np.random.default_rng(seed).choice(np.flatnonzero(cells.walkable), (8, 2)):
        found = explain(grid, cells.center(start), cells.center(goal))
        assert bool(found) == (costs[start, goal] < math.inf)
        assert found or (found.blockers and str(found.cell) != "None" and "\n" in str(found))


def test_a_teleport_is_not_swept_through_the_wall_that_it_passes():
    level = strip(box("Wall", [0, 1, 0], [0.2, 4, 4]), agent_radius=0.2)
    found = explain(level.replace(links=[{"from": [-2.5, 0, 0.5], "to": [2.5, 0, 0.5]}]))
    assert (found.tightest.clearance, found.widest_radius) == (pytest.approx(2.4, abs=1e-4), 2.399)


@pytest.mark.parametrize(("height", "gap"), [(0.9, 0.9), (0.9, 2), (3, 1.5)])
def test_the_widest_radius_between_walls_that_are_ground_agrees_with_scans(height, gap):
    walls = [slab(f"Wall {side}", [side * (4 + gap / 2), height / 2, 0], [8, height, 0.2]) for side in (-1, 1)]
    level = Scene([slab("Floor", [0, -0.5, 0], [15, 1, 15]), *walls], player=[0, 0, -4], target=[0, 0, 4])
    level = level.replace(settings=BARE | {"size": [11, 11]})
    widest = explain(level, agent_radius=0.3).widest_radius
    for radius in (0.2, 0.44, 0.6, 0.8, 1.2, 3, 9, *[widest, widest + 0.001] * (widest < math.inf)):
        assert bool(find_path(build_grid(level, agent_radius=radius), "player", "target")) == (radius <= widest)


def test_a_ceiling_stops_a_larger_sphere():
    level = two_storeys(kind=STACKED).replace(player=[-2.25, 0, -2.25], target=[6.25, 0, -2.25])
    found = explain(level.replace(settings=STACKED | {"node_radius": 0.25}))
    assert (found.bottleneck.object, found.bottleneck.clearance) == (
        "Deck",
        pytest.approx(found.widest_radius, abs=0.002),
    )
