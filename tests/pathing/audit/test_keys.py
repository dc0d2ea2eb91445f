from itertools import pairwise

import numpy as np
import pytest

from pathing import Scene, SceneError, SceneObject, build_grid, check, explain, find_path, load_scene, save_scene
from pathing.audit.explain.explanation import explanation_json
from tests.support.commands import unwalk
from tests.support.levels import BARE, PERSON, STACKED, box, on_a_graph, slab

KINDS = {
    "flat": {},
    "stacked": STACKED | PERSON,
    "bare": BARE | PERSON,
    "baked": {"method": "navmesh", "agent_radius": 0.3, "agent_height": 1.8},
    "graph": {"method": "graph", "ground": ["Ground"]} | PERSON,
}


def rooms(doors, keys, *more, kind="flat", **fields):
    """A row of rooms 5 m long, from the player's to the target's. `doors` has the key of each wall between two, or
    None for a wall with no door, and `keys` the room of each key."""
    layer, count = "Ground" if kind in ("bare", "baked") else "UnWalk", len(doors) + 1
    parts = [slab("Floor", [2.5 * (count - 1), -0.6, 0], [5 * count, 1.2, 5])]
    for number, key in enumerate(doors):
        parts.append(box(f"Door {number}", [5 * number + 2.5, 1.5, 0], [0.2, 3, 5], layer, opened_by=key))
    parts += [SceneObject(key, position=[5 * room, 0.5, 2]) for key, room in keys.items()]
    settings = KINDS[kind] | {"size": [5 * count, 5], "center": [2.5 * (count - 1), 0, 0]}
    return on_a_graph(
        Scene([*parts, *more], player=[0, 0, 0], target=[5 * len(doors), 0, 0], settings=settings, **fields)
    )


def link(start, goal, **keys):
    return {"from": [5 * start, 0, -1], "to": [5 * goal, 0, -1], **keys}


def warned(level):
    return {finding.name: finding for finding in check(level).warnings}


def judged(level, **rule):
    return check(level.replace(checks=[rule])).findings


@pytest.mark.parametrize("kind", KINDS)
def test_doors_open_in_order_for_check_and_explain_but_not_for_find_path(kind):
    level = rooms(["A", "B"], {"A": 0, "B": 1}, kind=kind)
    order = "'A' opens 'Door 0', then 'B' opens 'Door 1'"
    report, found = check(level), explain(level)
    assert (bool(report), report.warnings, order in report.findings[0].message) == (True, (), True)
    assert (bool(found), order in repr(found)) == (True, True)
    for key in "AB":
        assert np.linalg.norm((found.route.points - level[key].position)[:, ::2], axis=1).min() < 0.5
    assert not find_path(build_grid(level), level.player, level.target)


@pytest.mark.parametrize("kind", KINDS)
def test_a_key_behind_its_own_door_is_named(kind):
    level = rooms(["A", "B"], {"A": 0, "B": 2}, kind=kind)
    sentence = "'B' lies behind its own door, 'Door 1'"
    assert sentence in check(level).failures[0].message
    assert sentence in repr(explain(level))
    assert explain(level).remove == ("Door 1",)
    found = warned(level)
    assert list(found) == ["A key is behind its own door"]
    assert found["A key is behind its own door"].position == level["B"].position


def test_two_keys_behind_each_other_s_doors_are_one_finding():
    level = rooms(["A", "B"], {"A": 2, "B": 0}).replace(player=[5, 0, 0])
    (found,) = check(level).warnings
    assert (
        "'A', the key to 'Door 0', lies behind 'Door 1'; 'B', the key to 'Door 1', lies behind 'Door 0'"
        in found.message
    )


def test_a_key_that_cannot_be_had_says_why():
    level = rooms(["A", None], {"A": 2}).replace(target=[5, 0, 0])
    assert "even with every door open" in warned(level)["A key cannot be reached"].message
    assert "is inactive" in repr(explain(rooms(["A"], {"A": 0}).update("A", active=False)))
    assert not explain(rooms(["A"], {"A": 0}, kind="stacked").update("A", position=[0, 9, 0]))


@pytest.mark.parametrize("kind", ["flat", "stacked", "baked"])
def test_a_key_is_taken_from_a_table_or_a_wall_but_not_through_its_door(kind):
    level = rooms(["A"], {"A": 0}, box("Table", [0, 0.4, 1.8], [1.4, 0.8, 1.4]), kind=kind)
    assert explain(level.update("A", position=[0, 0.9, 1.8]))
    lever = {"shape": "box", "size": [0.2, 1, 0.2], "layer": "UnWalk"}
    for keys in ({}, lever):
        assert explain(level.update("A", position=[2.25, 0.5, 0], **keys))
        assert not explain(level.update("A", position=[2.75, 0.5, 0], **keys))


def test_a_key_in_a_locked_chest_needs_the_chest_s_key():
    level = rooms(["A"], {"A": 0, "B": 1}, box("Chest", [0, 0.5, 2], [1, 1.2, 1], opened_by="B"))
    assert not explain(level)
    assert "'B' opens 'Chest', then 'A' opens" in repr(explain(level.update("B", position=[-2, 0, -2])))


def test_a_locked_door_does_not_open_by_patrolling():
    patrol = {"points": [[2.5, 1.5, 0], [2.5, 1.5, 6]]}
    assert not check(rooms(["A"], {"A": 1}).update("Door 0", patrol=patrol))


def test_a_key_can_be_left_behind_a_one_way_link():
    level = rooms([None, "A"], {"A": 0}, links=[link(0, 1, name="Chute")])
    assert "'A' can be left behind: there is no way back after the link 'Chute'" in repr(explain(level))
    assert warned(level)["A key can be left behind"].objects == ("A",)
    assert [one.outcome for one in judged(level, kind="no_traps")] == ["fail"]
    assert warned(level.replace(links=[link(0, 1, both_ways=True)])) == {}


def test_a_key_can_be_left_on_a_ledge():
    ledge = slab("Ledge", [-1, 1, 0], [3, 2, 5])
    level = rooms(["A"], {"A": 0}, ledge, kind="stacked").update("A", position=[-2, 2.5, 2]).replace(player=[-1, 2, 0])
    assert "after a fall of 2 m" in warned(level)["A key can be left behind"].message


def test_a_key_down_a_one_way_link_cannot_be_brought_back():
    level = rooms([None, "A"], {"A": 0}, links=[link(1, 0)]).replace(player=[5, 0, 0])
    found, message = explain(level), check(level).failures[0].message
    assert (bool(found), explanation_json(found)["status"], found.remove) == (False, "no_route", ("Door 1",))
    assert message.startswith("nothing leads from")
    for text in (repr(found), message):
        assert "'A' can be reached, but not brought to 'Door 1': there is no way back" in text
        assert "'A' opens" not in text


@pytest.mark.parametrize("kind", ["stacked", "baked"])
def test_a_key_in_a_pit_does_not_open_its_door_but_another_does(kind):
    ledge = slab("Ledge", [5, 1, -1.25], [15, 2, 2.5])
    level = rooms(["A", "B"], {}, ledge, SceneObject("A", position=[0, 2.5, -1]), kind=kind)
    level = level.add(SceneObject("B", position=[5, 0.5, 1.5])).replace(player=[-1, 2, -1], target=[10, 2, -1])
    for door in ("Door 0", "Door 1"):
        level = level.update(door, size=[0.2, 9, 5])
    found = explain(level, max_drop=3)
    assert (bool(found), {one.object for one in found.blockers} - {None}) == (False, {"Door 1"})
    assert "gets, 'A' opens 'Door 0'.\n'B' can be reached, but not brought to 'Door 1'" in repr(found)


@pytest.mark.parametrize("kind", KINDS)
def test_a_key_is_reached_only_at_the_character_s_height(kind):
    level = rooms(["A"], {"A": 0}, kind=kind).update("A", shape="sphere", radius=0.2, layer="Pickups")
    assert not check(level.update("A", position=[0, 30, 1]))
    for height in (0.8, 5):
        raised = level.add(box("Stand", [0, height / 2, 1.5], [0.8, height, 0.8]))
        assert bool(check(raised.update("A", position=[0, height + 0.3, 1.5]))) == (height < 1)
    assert check(level.add(box("Chest", [0, 0.5, 1.5], [0.8, 1, 0.8])).update("A", position=[0, 0.5, 1.5]))


def narrowed(level, x):
    """With a wall across it, whose doorway is 1.4 m wide."""
    for side in (-1, 1):
        level = level.add(box(f"Jamb {side}", [x, 1.5, 1.7 * side], [0.4, 3, 2]))
    return level


@pytest.mark.parametrize("kind", ["flat", "stacked", "baked"])
def test_a_key_in_a_doorway_stops_blocking_once_it_is_reached(kind):
    level = narrowed(rooms(["A"], {"A": 0}, kind=kind), 2.5).update("A", shape="sphere", radius=0.2, layer="UnWalk")
    assert explain(level.update("A", position=[2.1, 0.5, 0]))
    behind = level.update("A", position=[2.9, 0.5, 0])
    assert list(warned(behind)) == ["A key is behind its own door"]
    assert "no ground" not in repr(explain(behind))


def test_a_key_that_is_large_or_stood_on_stays():
    winch = {"shape": "box", "size": [0.2, 3, 5], "layer": "UnWalk", "position": [1.5, 1.5, 0]}
    assert not explain(rooms(["A"], {"A": 0}).update("A", **winch))
    plate = {"shape": "box", "size": [1.4, 0.2, 1.4], "layer": "Ground", "position": [1, -0.1, 0]}
    level = rooms(["A"], {"A": 0}, slab("Near", [-1.1, -0.1, 0], [2.8, 0.2, 5]), kind="stacked").update("A", **plate)
    assert explain(level.update("Floor", position=[4.6, -0.6, 0], size=[5.8, 1.2, 5]))


@pytest.mark.parametrize("kind", KINDS)
def test_a_key_at_the_start_is_not_left_behind(kind):
    level = rooms([None, "A"], {"A": 0}, links=[link(0, 1)], kind=kind).replace(player=[-1, 0, 1])
    for place, outcome in (([-1, 0.5, 1], "pass"), ([-1, 0.5, 2], "pass"), ([1, 0.5, 2], "fail")):
        found = judged(level.update("A", position=place), kind="no_traps")
        assert any("left behind" in one.message for one in found) == (outcome == "fail")
        assert bool(explain(level.update("A", position=place)))


def test_a_key_on_the_only_way_forward_is_not_left_behind():
    level = rooms([None, "A"], {"A": 0}, links=[{"from": [1.5, 0, 0], "to": [5, 0, 0]}], kind="stacked")
    level = level.replace(player=[-2, 0, 2]).update("A", position=[0, 0.5, 0])
    assert "A key can be left behind" in warned(level)
    assert "A key can be left behind" not in warned(narrowed(level, 0))
    walled_off = narrowed(level, 0).replace(player=[-0.8, 0, 2]).update("A", position=[0.8, 0.5, 2])
    assert "A key can be left behind" in warned(walled_off)


def test_lengths_count_the_way_to_the_key_and_a_place_with_a_key_is_not_shut():
    level = rooms(["A"], {"A": 0})
    length = 2 + 3 + 2 * 2**0.5
    assert [judged(level, max_length=length + slack)[0].outcome for slack in (0.01, -0.01)] == ["pass", "fail"]
    assert judged(level, reachable=False)[0].outcome == "fail"
    assert judged(rooms(["A"], {"A": 1}), reachable=False)[0].outcome == "pass"


def test_a_key_that_is_not_needed_may_open_a_short_cut():
    level = rooms(["A"], {"A": 0}, links=[link(0, 1, cost=99), link(1, 0)])
    (found,) = judged(level, min_length=6, max_length=8)
    assert (found.outcome, "'A' opens" in found.message) == ("pass", True)


@pytest.mark.parametrize("seed", range(16))
def test_against_trying_every_move_with_every_set_of_keys(seed):
    random = np.random.default_rng(seed)
    doors = [[None, "A", "B", "C"][number] for number in random.integers(0, 4, 4)]
    keys = dict(zip("ABC", random.integers(0, 3, 3).tolist(), strict=True))
    ways = [tuple(random.choice(5, 2, replace=False).tolist()) for _ in range(3)]

    def states_from(first):
        found = [first]
        for room, held in found:
            following = [(room, held | {key}) for key in keys if keys[key] == room]
            following += [(goal, held) for start, goal in ways if start == room]
            for pair, key in zip(pairwise(range(5)), doors, strict=True):
                following += [(sum(pair) - room, held)] * (room in pair and key in held)
            found += [state for state in following if state not in found]
        return found

    wins = [any(room == 4 for room, _ in states_from(state)) for state in states_from((0, frozenset()))]
    level = rooms(doors, keys, links=[link(*way) for way in ways])
    route, *traps = check(level.replace(checks=[{}, {"kind": "no_traps"}])).findings
    assert (bool(route), all(traps)) == (wins[0], all(wins))


def test_opened_by_is_saved_and_must_name_one_other_object(tmp_path):
    level = rooms(["A"], {"A": 0})
    for name in ("level.toml", "level.json"):
        save_scene(level, tmp_path / name)
        assert load_scene(tmp_path / name)["Door 0"].opened_by == "A"
    twins = rooms(["A"], {"A": 0}, SceneObject("A"))
    for broken, words in ((rooms(["Z"], {}), "no object"), (twins, "2 objects"), (rooms(["Door 0"], {}), "itself")):
        with pytest.raises(SceneError, match=f"'Door 0': opened_by.*{words}"):
            explain(broken)
        with pytest.raises(SceneError, match=words):
            save_scene(broken, tmp_path / "broken.toml")
        assert check(broken).findings[0].outcome == "error"
    (tmp_path / "typo.toml").write_text((tmp_path / "level.toml").read_text().replace('by = "A"', 'by = "Z"'))
    with pytest.raises(SceneError, match="opened_by: no object is named 'Z'"):
        load_scene(tmp_path / "typo.toml")


def test_opened_by_follows_its_key(tmp_path):
    level = rooms(["A"], {"A": 0})
    assert level.update("A", name="Brass key")["Door 0"].opened_by == "Brass key"
    assert level.remove("Floor")["Door 0"].opened_by == "A"
    save_scene(level, tmp_path / "base.toml")
    (tmp_path / "more.toml").write_text('base = "base.toml"\n[[objects]]\nname = "A"\n')
    for twins in (level.add(SceneObject("A")), load_scene(tmp_path / "more.toml")):
        assert twins[twins["Door 0"].opened_by].position == level["A"].position
    with pytest.warns(UserWarning, match="stays shut"):
        assert level.remove("A")["Door 0"].opened_by is None


def test_a_file_locks_a_door_of_its_base(tmp_path):
    (tmp_path / "base.toml").write_text('[[objects]]\nname = "Gate"\nshape = "box"\n[[objects]]\nname = "Key"\n')
    (tmp_path / "level.toml").write_text('base = "base.toml"\n[[objects]]\nname = "Gate"\nopened_by = "Key"\n')
    level = load_scene(tmp_path / "level.toml")
    assert [(item.name, item.shape, item.opened_by) for item in level.objects] == [
        ("Gate", "box", "Key"),
        ("Key", None, None),
    ]


@pytest.mark.parametrize("kind", ["flat", "stacked"])
def test_a_door_whose_key_can_be_had_is_not_blamed_for_a_blocked_goal(kind):
    level = rooms(["A"], {"A": 0}, box("Chest", [5, 1.5, 0], [1.4, 3, 1.4], "UnWalk"), kind=kind)
    found = explain(level)
    assert (found.remove, found.proven_smallest, "'A' opens 'Door 0'" in str(found)) == (("Chest",), True, True)
    assert check(level).failures[0].objects == ("Chest",)


def test_a_removal_is_not_called_smallest_while_a_key_may_spare_some_of_it():
    found = explain(rooms(["A"], {"A": 0}, box("Crate", [0, 0.5, 0], [1, 1, 1], "UnWalk")))
    assert (set(found.remove), found.proven_smallest) == ({"Crate", "Door 0"}, False)


@pytest.mark.parametrize("kind", ["flat", "bare"])
@pytest.mark.parametrize("key_room", [0, 1])
def test_explain_agrees_with_check_on_getting_beside_a_solid_goal(kind, key_room):
    chest = box("Chest", [5, 0.5, 0], [1.4, 1, 1.4], "Ground" if kind == "bare" else "UnWalk")
    level = rooms(["A"], {"A": key_room}, chest, kind=kind)
    said, (finding,) = str(explain(level, goal="Chest")), judged(level, to="Chest")
    assert "No objects were found" not in said
    assert bool(finding) == (key_room == 0)
    assert f"by a route of {finding.message.split(',')[0]}," in said if finding else "Nor can one get beside" in said


def test_path_says_when_a_lock_or_a_raised_top_is_why_it_finds_no_route(tmp_path):
    save_scene(
        rooms(["A"], {"A": 0}, box("Chest", [-1, 0.5, 1], [1.4, 1, 1.4], "Ground"), kind="bare"), tmp_path / "a.toml"
    )
    assert "Locked doors stay shut" in unwalk("path", tmp_path / "a.toml").out
    ends = "--from", "1,0,-1", "--to", "Chest"
    assert "on a raised top; --snap" in unwalk("path", tmp_path / "a.toml", *ends).out
    assert unwalk("path", tmp_path / "a.toml", *ends, "--snap").status == 0
