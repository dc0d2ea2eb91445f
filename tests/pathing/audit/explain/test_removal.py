import itertools
from functools import reduce
from operator import or_

import numpy as np
import pytest

from pathing import Scene, SceneObject, build_grid, explain, find_path, rescan
from pathing.audit.explain import removal
from pathing.audit.explain.constraint_removal import Areas, smallest_sets
from pathing.audit.subject import Subject
from tests.support.levels import box, cluttered, room

KINDS = {
    "flat": {},
    "swept": {"agent_radius": 0.2},
    "capsule": {"agent_radius": 0.6, "agent_height": 1.8},
    "ground": {"ground": ["Ground"], "agent_radius": 0.3},
    "floor": {"unwalkable": ["UnWalk", "Ground"], "floor": 0},
}


def opens(grid, names):
    level = reduce(Scene.remove, names, grid.scene)
    return bool(find_path(rescan(grid, level), level.player, level.target))


@pytest.mark.parametrize("kind", KINDS)
def test_the_set_is_as_small_as_brute_force_finds(kind):
    sizes = set()
    for seed in range(8):
        grid = build_grid(cluttered(seed, 7, **KINDS[kind]))
        if opens(grid, ()):
            continue
        found = removal.Remover(Subject(grid)).fewest(0, grid._inner.cells.in_column(11, 11))
        names = [grid.scene._inner.owners[solid].path for solid in found.solids]
        assert opens(grid, names), seed
        walls = [item.path for item in grid.scene.objects if item.layer == "UnWalk"]
        assert not any(opens(grid, fewer) for fewer in itertools.combinations(walls, len(names) - 1)), seed
        assert found.smallest or kind == "floor", seed
        sizes.add(len(names))
    assert len(sizes) > 1


def random_areas(seed):
    random = np.random.default_rng(seed)
    needs = [reduce(or_, (1 << int(bit) for bit in random.integers(0, 9, random.integers(0, 3))), 0) for _ in range(36)]
    steps = [(1, 0), (-1, 0), (0, 1), (0, -1)]
    neighbours = [
        [(x + dx) * 4 + z + dz for dx, dz in steps if 0 <= x + dx < 9 and 0 <= z + dz < 4] for x, z in np.ndindex(9, 4)
    ]
    return Areas(needs, neighbours)


def joins(areas, removed):
    reached = [0] if not areas.needs[0] & ~removed else []
    for node in reached:
        reached += [n for n in areas.neighbours[node] if n not in reached and not areas.needs[n] & ~removed]
    return 35 in reached


def test_the_search_beats_its_greedy_start_and_never_overstates_its_bound():
    beaten = 0
    for seed in range(300):
        areas = random_areas(seed)
        least = next(bits.bit_count() for bits in sorted(range(512), key=int.bit_count) if joins(areas, bits))
        full, hurried = smallest_sets(areas, 0, 35), smallest_sets(areas, 0, 35, most_work=20)
        assert {bits.bit_count() for bits in full.sets} == {least} == {full.at_least}, seed
        assert all(joins(areas, bits) for bits in full.sets + hurried.sets), seed
        assert hurried.at_least <= least, seed
        beaten += hurried.sets[0].bit_count() > least
    assert beaten


def test_it_says_when_the_set_is_not_proven(monkeypatch):
    level = Scene(room(0, 0, 5) + room(0, 0, 11, "Yard"), player=[0, 0, 0], target=[8, 0, 8])
    assert "No fewer than these 2 objects" in str(explain(level))
    monkeypatch.setattr(removal, "smallest_sets", lambda *query: smallest_sets(*query, most_work=0))
    found = explain(level)
    assert (len(found.remove), found.proven_smallest) == (2, False)
    assert "not proven" in str(found)


def test_of_equal_walls_the_one_on_the_way_is_named_first():
    found = explain(Scene(room(0, 0, 7), player=[9, 0, 0], target=[0, 0, 0]))
    assert found.remove == ("Room east",)
    assert sorted(found.alternatives) == ["Room north", "Room south", "Room west"]


def test_one_object_that_is_crossed_twice_counts_once():
    comb = SceneObject("Comb", layer="UnWalk", tiles=["..#.#.#.."], position=[0, 0, 0])
    pair = [box(name, [x, 0, 2.5], [0.5, 1, 0.5]) for name, x in (("A", 2.5), ("B", 5.5))]
    divider = [box(f"Rail {n}", [4.5, 0, 1.5], [6.5, 1, 0.5]) for n in range(3)]
    level = Scene([comb, *pair, *divider], settings={"center": [4.5, 0, 1.5], "size": [9, 3]})
    assert explain(level, (0, 1), (8, 1)).remove == ("Comb",)


def test_a_wall_of_ground_can_be_named_but_not_the_floor_underfoot():
    objects = [box("Floor", [0, -0.5, 0], [9, 1, 3], "Ground"), box("Dam", [0, 1, 0], [1, 2, 3], "Ground")]
    found = explain(Scene(objects, player=[-3, 0, 0], target=[3, 0, 0]), ground="Ground")
    assert (found.remove, found.proven_smallest) == (("Dam",), True)


def test_a_target_on_a_plinth_is_told_of_the_ledge():
    objects = [box("Floor", [0, -0.5, 0], [9, 1, 3], "Ground"), box("Plinth", [3, 1, 0], [1, 2, 1], "Ground")]
    found = explain(Scene(objects, player=[-3, 0, 0], target=[3, 2, 0]), ground="Ground", size=[9, 3])
    assert found.remove == ()  # The target stands on it.
    assert "a ledge of 2 m" in str(found)


def test_a_wall_over_a_chasm_is_not_offered():
    banks = [box(name, [x, -0.5, 0], [4, 1, 3], "Ground") for name, x in (("West", -2.5), ("East", 2.5))]
    level = Scene([*banks, box("Wall", [0, 1, 0], [0.2, 2, 3])], player=[-3, 0, 0], target=[3, 0, 0])
    for settings in ({"ground": "Ground"}, {"unwalkable": ["Ground", "UnWalk"], "floor": 0}):
        found = explain(level, size=[9, 3], **settings)
        assert found.remove == ()
        assert "No objects were found" in str(found)


def test_a_pool_of_infinite_cost_can_be_named():
    level = Scene([box("Pool", [0, 0, 0], [1, 1, 5], "Lava")], player=[-3, 0, 0], target=[3, 0, 0])
    assert explain(level, size=[9, 3], costs={"Lava": float("inf")}).remove == ("Pool",)
