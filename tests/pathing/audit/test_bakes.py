"""explain, check, diff and the simulation on a predicted NavMesh, and the check of a saved one."""

import dataclasses

import numpy as np
import pytest

from pathing import SceneError, SceneObject, Simulation, build_grid, check, diff, explain, load_scene
from pathing.view.drawing.drawing import Drawing
from pathing.view.results.findings import draw_report
from scene.navigation import Unread
from tests.support import ROOT
from tests.support.bakes import slab, tile_bytes, write_bake
from tests.support.editing import Hands
from tests.support.rooms import baked, box, plane, two_rooms

FRESH = "The baked NavMesh matches the scene"
CART = SceneObject("Cart", position=[0, 0.5, 0], navmesh={"role": "carver", "shape": "box", "size": [1, 1, 1.9]})


def test_a_narrow_door_is_measured_against_the_agent():
    found = explain(two_rooms(0.9))
    assert (found.gap.width, found.gap.objects) == (pytest.approx(0.9), ("Left", "Right"))
    assert "the gap of 0.9 m between 'Left' and 'Right'" in repr(found) and "the agent needs 1 m" in repr(found)


@pytest.mark.parametrize(
    ("thing", "cause"),
    [
        (box("Door", [0, 1.5, 0], [0.2, 3, 2]), "near"),
        (box("Crate", [0, 0.3, 0], [0.6, 0.6, 0.6]), "near"),
        (box("Lintel", [0, 2.4, 0], [0.4, 1.2, 2]), "headroom"),
        (plane("Lava", (1, 3), layer="UnWalk"), "not_walkable"),
        (CART, "carved"),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_what_shuts_a_doorway_is_named(thing, cause):
    level = two_rooms(2, thing)
    assert explain(level).remove == (thing.name,)
    assert (cause, thing.name) in [
        (one.cause, one.object) for one in explain(level, at=[0.6 * (cause == "near"), 0, 0]).blockers
    ]


def test_a_cell_that_no_object_blocks_says_why():
    level = baked(plane(), box("Table", [2, 0.5, 2], [2.2, 1, 2.2]))
    causes = [explain(level, at=place).blockers[0].cause for place in ([4.8, 0, 0], [2, 1, 2], [5.2, 0, 0])]
    assert causes == ["edge", "island", "no_ground"]


@pytest.mark.parametrize("keys", [{}, {"method": "colliders", "ground": ["Default"], "node_radius": 0.25}])
def test_a_ledge_on_the_way_down_is_explained_by_the_drop_that_it_needs(keys):
    level = baked(plane(), box("Shed", [-2, 1, 0], [4, 2, 4]), player=[-2, 2, 0], target=[3, 0, 0])
    assert "may drop 2 m (max_drop) gets there" in repr(explain(level, **keys))
    assert explain(level, max_drop=2, **keys)


def test_an_agent_whose_target_is_far_off_the_ground_does_not_pass():
    level = baked(plane(), agents=[{"name": "Bat", "position": [-3, 0, 0], "target": [3, 9, 0]}])
    assert [one.outcome for one in check(level).findings if one.name.startswith("Every agent")] == ["warning"]


def test_the_widest_agent_is_found_by_baking_again():
    found = explain(two_rooms(1.6))
    assert 0.5 <= found.widest_radius < 0.8 and found.gap.width == pytest.approx(1.6)


def test_a_difference_blames_every_cell_on_the_object_that_moved():
    level = two_rooms(2, box("Crate", [-3, 1, -2], [1, 2, 1]))
    found = diff(level, level.update("Crate", position=[0, 1, 0]))
    (change,) = found.objects
    assert (change.object, change.closed, change.opened) == (
        "Crate",
        found._inner.cells_closed,
        found._inner.cells_opened,
    )
    assert found.old_route and not found.new_route


def test_an_end_just_off_the_mesh_is_taken_onto_it_but_never_through_a_wall():
    near_a_wall = two_rooms(2, target=[0.4, 0, 3])
    assert check(near_a_wall) and Simulation(near_a_wall).run().states == ("arrived",)
    assert not check(two_rooms(0.5, target=[0.25, 0, 3]))


def test_an_object_is_reached_from_beside_it_and_a_hollow_is_no_sealed_area():
    level = two_rooms(2, box("Vault", [4, 1.5, -1.5], [4, 3, 4]), box("Chest", [-4, 0.3, -2], [1, 0.6, 1]))
    assert [finding.outcome for finding in check(level.replace(checks=[{"to": "Chest"}])).findings] == ["pass"]
    assert check(level).warnings == ()


def test_agents_wait_for_a_carver_that_patrols():
    level = two_rooms(2, CART).update("Cart", patrol={"points": [[0, 0.5, 0], [0, 3.5, 0]], "speed": 2, "wait": 3})
    assert check(level)
    run = Simulation(level).run(20)
    assert run.states == ("arrived",) and run.arrivals[0] > 3


@pytest.mark.parametrize(
    ("thing", "warns"),
    [
        (box("Pane", [3, 1, 0], [0.02, 2, 2], navmesh=[]), True),
        (box("Hedge", [3, 1, 0], [3, 2, 3], navmesh={"shape": "box", "size": [0.2, 2, 0.2]}), True),
        (box("Crate", [3, 1, 0], [2, 2, 2], navmesh={}), False),
        (box("Barrel", [3, 1, 0], [1, 2, 1], navmesh={"role": "mover"}), False),
        (box("Rug", [3, 0.1, 0], [2, 0.2, 2], navmesh=[]), False),
        (box("Lamp", [3, 2.5, 0], [1, 0.5, 1], navmesh=[]), False),
        (box("Bounds", [6.9, 1, 0], [0.2, 2, 8], navmesh=[]), False),
        (box("Beyond", [30, 1, 0], [1, 2, 1], navmesh=[]), False),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_a_solid_collider_that_agents_can_walk_into_is_named(thing, warns):
    report = check(two_rooms(2, plane("Far", position=[30, 0, 0]), thing))
    assert [one.objects for one in report.warnings if "walk through" in one.name] == [(thing.name,)] * warns


@pytest.fixture
def level(tmp_path):
    """A plane of 10 m with a saved bake that matches it."""
    write_bake(tmp_path / "NavMesh.asset", [tile_bytes([slab(0.75, 0.75, 9.25, 9.25, 0.06)])])
    (tmp_path / "level.toml").write_text(
        '[grid]\nmethod = "navmesh"\nnode_radius = 0.125\n'
        '[navmesh]\nasset = "NavMesh.asset"\nareas = ["Walkable", "Not Walkable", "Jump", "Mud"]\n'
        '[[objects]]\nname = "Floor"\nshape = "plane"\nposition = [5, 0, 5]\n'
    )
    return load_scene(tmp_path / "level.toml")


def judged(level, **keys):
    (finding,) = (finding for finding in check(level, **keys).findings if finding.name.startswith(FRESH))
    return finding


def with_navigation(level, **changes):
    navigation = dataclasses.replace(level._inner.navigation, **changes)
    return level._inner.but(navigation=navigation, navigations=(navigation,))


def with_unread(level):
    return with_navigation(
        level, bake=dataclasses.replace(level._inner.navigation.bake, unread=(Unread("Rock", None),))
    )


def test_a_bake_that_matches_passes_whatever_is_carved_asked_for_or_unread(level):
    assert judged(level).outcome == "pass"
    assert judged(level.add(CART).update("Cart", position=[5, 0.5, 5])).outcome == "pass"
    assert judged(level, agent_radius=1).outcome == "pass"
    assert judged(with_unread(level)).outcome == "pass"
    assert judged(level.add(box("Rug", [5, 0.1, 5], [3, 0.2, 3]))).outcome == "pass"


@pytest.mark.parametrize(
    ("edit", "words", "objects"),
    [
        (lambda level: level.add(box("Crate", [3, 0.5, 3], [1, 1, 1])), "'Crate' stands on the bake", ("Crate",)),
        (lambda level: level.add(plane("Wing", (4, 6), position=[12, 0, 5])), "'Wing' is floor that", ("Wing",)),
        (lambda level: level.update("Floor", size=[6, 10]), "no floor under it", ()),
        (lambda level: level.update("Floor", position=[5, 0.6, 5]), "'Floor' lies about 0.5 m over", ("Floor",)),
        (lambda level: level.update("Floor", layer="Mud"), "was 'Walkable' and is now 'Mud'", ("Floor",)),
        (lambda level: level.update("Floor", layer="UnWalk"), "'Floor' is Not Walkable", ("Floor",)),
    ],
)
@pytest.mark.filterwarnings("ignore::pathing.SceneWarning")
def test_an_edit_makes_the_bake_stale_and_is_named(level, edit, words, objects):
    finding = judged(edit(level))
    assert (finding.outcome, finding.objects) == ("warning", objects)
    assert "stale" in finding.message and words in finding.message
    assert judged(edit(level).replace(checks=[{"kind": "fresh_bake"}])).outcome == "fail"


@pytest.mark.parametrize("height", [0.8, 1.5])
def test_a_crate_in_a_doorway_makes_the_bake_stale_though_there_is_a_way_round(height):
    hall = load_scene(ROOT / "notebooks" / "hall" / "hall.toml")
    assert judged(hall).outcome == "pass"
    assert "'Crate' stands on" in judged(hall.add(box("Crate", [5, height / 2, 2.4], [1.2, height, 1.2]))).message


def test_an_agent_that_could_not_be_read_is_no_changed_setting(level):
    bake = dataclasses.replace(level._inner.navigation.bake, agent_is_unknown=True)
    unknown = with_navigation(level, bake=bake, settings=level.settings.overridden({"agent_radius": 1.2}))
    assert judged(unknown).outcome == "pass"


def test_an_unread_object_far_away_explains_nothing(level):
    bake = dataclasses.replace(level._inner.navigation.bake, unread=(Unread("Rock", (700, 0, 0)),))
    assert "stale" in judged(with_navigation(level.update("Floor", size=[6, 10]), bake=bake)).message


def test_a_changed_setting_is_named_and_blames_no_object(level):
    finding = judged(with_navigation(level, settings=level.settings.overridden({"agent_radius": 1.2})))
    assert finding.message.splitlines()[1:] == ["the agent's radius was 0.5 m and is now 1.2 m"]


def test_it_cannot_tell_only_where_an_unread_object_could_explain_the_difference(level):
    finding = judged(with_unread(level.update("Floor", size=[6, 10])))
    assert finding.outcome == "skip" and "cannot tell" in finding.message and "'Rock'" in finding.message
    assert "stale" in judged(with_unread(level.add(box("Crate", [3, 0.5, 3], [1, 1, 1])))).message


def test_a_bake_that_cannot_be_read_does_not_pass(level, tmp_path):
    (tmp_path / "NavMesh.asset").write_text("version https://git-lfs.github.com/spec/v1\noid sha256:1\nsize 9\n")
    assert judged(level).outcome == "warning" and "LFS" in judged(level).message
    assert not check(baked(plane(), checks=[{"kind": "fresh_bake"}]))
    with pytest.raises(SceneError, match="'fresh_bake' takes no 'to'"):
        baked(checks=[{"kind": "fresh_bake", "to": "target"}])


def test_the_patch_is_drawn_where_the_object_stands(level):
    report, drawing = check(level.add(box("Crate", [3, 0.5, 3], [1, 1, 1]))), Drawing()
    drawing.set_grid(report._inner.grid)
    draw_report(drawing, report)
    assert np.abs(drawing.parts["patches"].points[:, ::2] - 3).max() < 1.1


def test_a_drawing_shows_the_sources_and_not_only_the_colliders():
    drawing = Drawing()
    drawing.set_grid(build_grid(baked(plane(), SceneObject("Bush", position=[0, 4, 0], navmesh={"shape": "box"}))))
    assert max(part.points[:, 1].max() for name, part in drawing.parts.items() if name.startswith("scenery")) == 4.5


def test_a_source_with_no_collider_is_dragged_into_a_doorway():
    hands = Hands(two_rooms(2, SceneObject("Bush", position=[-3, 0.5, -2], navmesh={"shape": "box"})))
    assert hands.editor.routes[0]
    hands.drag((-3, -2), (0, 0))
    assert hands.level["Bush"].position == pytest.approx((0, 0.5, 0)) and not hands.editor.routes[0]
    assert hands.drawing.parts["selection edges"].points.max(axis=0) == pytest.approx([0.5, 1, 0.5])
    hands.do("undo")
    assert hands.editor.routes[0]
