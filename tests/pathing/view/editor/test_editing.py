import gc
import math
import sys

import numpy as np
import pytest

from pathing import Grid, Scene, SceneObject, build_grid, find_path, load_scene
from pathing.search.table import ALGORITHMS
from pathing.view.drawing.drawing import Drawing
from pathing.view.editor import commands, edits
from pathing.view.editor.controls import command_at, widgets_for
from pathing.view.editor.opening import editor_for
from pathing.view.editor.picking import Ray, cell_under
from pathing.view.editor.presenter import Presenter
from pathing.view.editor.requests import with_ends
from pathing.view.editor.state import Editor
from tests.support.editing import Hands, above

PLAYER, TARGET, PILLAR = (-12.5, -12.5), (12.5, 12.5), (-2.5, 3)
SLAB = {"vertices": [[4, 0, 1], [7, 0, 1], [7, 2, 2], [4, 1, 3]], "faces": [[0, 1, 2], [0, 2, 3]]}


@pytest.fixture
def hands():
    return Hands(load_scene("tutorial"))


def assert_up_to_date(editor):
    grid = build_grid(editor.level)
    assert np.array_equal(editor.grid.walkable, grid.walkable)
    route = find_path(grid, editor.level.player, editor.level.target, **editor.query._asdict())
    assert np.array_equal(editor.routes[0].cells, route.cells)


def test_the_grid_and_the_route_follow_during_a_drag(hands):
    before = hands.editor.routes[0].length
    hands.drag(PILLAR, (-11.5, -3), drop=False)
    assert hands.level["Pillar"].position == (-11.5, 1, -3)
    assert hands.editor.routes[0].length != before
    assert_up_to_date(hands.editor)


def test_ends_and_agents_are_dragged_with_their_patrols():
    hands = Hands(load_scene("doors"))
    hands.drag((-14.5, -10.5), (-13.37, -8))
    hands.drag((12.5, 10.5), (10.4, 10.4), snap=True)
    hands.drag((14.5, -10.5), (14.5, -7.5))
    assert (hands.level.player, hands.level.agents[1].position) == ((-13.37, 0, -8), (14.5, 0, -7.5))
    assert hands.level.target_patrol.points == ((10.5, 0, 10.5), (-11.5, 0, 10.5))
    door = edits.moved(hands.level, edits.Handle("object", "North door"), np.array([1, 0, 0]))["North door"]
    assert door.patrol.points == ((5, 0.55, 5.5), (1, 0.55, 5.5))


@pytest.mark.parametrize("rotation", [(0, 30, 0), (20, 30, 40)])
@pytest.mark.parametrize("scale", [(2, 2, 2), (-2, 2, 2), (1, -1, 1)])
@pytest.mark.parametrize("own", [{"shape": "box", "size": (3, 1, 1), "center": (2, 0, 0)}, SLAB])
def test_a_child_moves_and_turns_in_the_world_whatever_its_parent(rotation, scale, own):
    parent = SceneObject("Group", position=[1, 2, 3], rotation=rotation, scale=scale)
    level = Scene([parent, SceneObject("Part", parent="Group", rotation=[10, 20, 30], **own)])
    before = level["Part"].mesh.vertices
    moved = edits.moved(level, edits.Handle("object", "Group/Part"), np.array([1.0, 0, -2]))
    assert moved["Part"].mesh.vertices == pytest.approx(before + np.array([1, 0, -2]))
    turned = edits.turned(level, "Group/Part", 90)
    after = turned["Part"].mesh.vertices
    x, y, z = (before - before.mean(axis=0)).T
    expected = np.column_stack([z, y, -x])  # Clockwise from above, +Z turns to +X.
    assert np.sort(after - after.mean(axis=0), axis=0) == pytest.approx(np.sort(expected, axis=0), abs=1e-6)
    assert math.dist(after.mean(axis=0), before.mean(axis=0)) < 1  # It turned on the spot.
    assert edits.turned(turned, "Group/Part", -90)["Part"].mesh.vertices == pytest.approx(before, abs=1e-6)


def test_a_drag_is_one_step_of_the_history_and_escape_abandons_it(hands):
    original = hands.level
    hands.drag(PILLAR, (0, 0))
    hands.drag(TARGET, (5, -2), drop=False)
    hands.do("delete", "cancel")
    assert (hands.level.target, hands.level["Pillar"].position) == (original.target, (0, 1, 0))
    hands.do("undo", "undo")
    assert hands.level is original
    assert not hands.editor.edited.is_unsaved
    assert_up_to_date(hands.editor)
    hands.do("redo", "redo")
    assert hands.level["Pillar"].position == (0, 1, 0)


def test_adding_turning_relayering_and_deleting(hands):
    def blocked():
        assert_up_to_date(hands.editor)
        return [not hands.editor.grid.walkable[hands.editor.grid.cell_at(at)] for at in ([4.5, 0, -1.5], [1.5, 0, 1.5])]

    hands.do("add=wall")
    hands.click(1.5, -1.5)
    assert (hands.editor.selected, blocked()) == ("Wall 1", [True, False])
    hands.do(*["turn right"] * 6)
    assert (hands.level["Wall 1"].rotation, blocked()) == ((0, 90, 0), [False, True])
    hands.do("layer")
    assert (hands.level["Wall 1"].layer, blocked()) == ("Default", [False, False])
    hands.do("layer=UnWalk", "delete")
    assert ("Wall 1" in hands.level, hands.editor.selected, blocked()) == (False, None, [False, False])


def test_a_selected_group_is_dragged_and_relayered_by_any_of_its_members():
    legs = [SceneObject(f"Leg {x}", parent="Table", layer="UnWalk", shape="box", position=[x, 0, 0]) for x in (-2, 2)]
    hands = Hands(Scene([SceneObject("Table"), *legs], settings={"size": [12, 12]}))
    hands.click(-2, 0)
    hands.do("parent", "parent")
    hands.drag((2, 0), (2, 3))
    assert (hands.editor.selected, hands.level["Leg -2"].world_position) == ("Table", (-2, 0, 3))
    hands.do("layer=Default")
    assert hands.editor.grid.walkable.all()


def test_clicks_place_the_ends_that_a_scene_lacks():
    hands = Hands(load_scene("tutorial").replace(player=None, target=None))
    hands.click(99, 99)
    hands.click(*PILLAR)
    assert (hands.level.player, hands.editor.selected, hands.editor.routes) == (None, "Pillar", ())
    hands.click(0.2, -2.2)
    hands.click(4.7, -2.9)
    assert (hands.level.player, hands.level.target) == ((0.5, 0, -2.5), (4.5, 0, -2.5))
    assert hands.editor.routes[0].length == 4


def test_the_cell_whose_number_is_zero_can_be_hovered_and_built_on():
    hands = Hands(Scene(settings={"size": [6, 6]}))
    hands.click(-2.5, -2.5)
    assert hands.level.player == (-2.5, 0, -2.5)
    assert "cell (0, 0)" in hands.drawing.status and "hover" in hands.drawing.parts
    hands.do("add=box")
    hands.click(-2.5, -2.5)
    assert hands.editor.selected == "Box 1"


def test_a_floor_is_left_to_the_camera_until_it_is_selected():
    hands = Hands(load_scene("tutorial").add(SceneObject("Floor", shape="plane", size=[30, 30])))
    assert not hands.pointer.grab(above(0, -3))
    hands.click(0, -3)
    hands.drag((0, -3), (1, -3))
    assert hands.level["Floor"].position == (1, 0, 0)


def test_on_a_slope_the_mouse_finds_the_cell_and_an_end_keeps_to_the_ground():
    hill = SceneObject("Hill", layer="Ground", shape="plane", size=[30, 30], rotation=[0, 0, 20])
    level = Scene([hill], player=[0.5, 0.5 * math.tan(math.radians(20)), 0.5], settings={"ground": "Ground"})
    hands = Hands(level)
    grid, direction = hands.editor.grid, np.array([0.6, -0.8, 0])
    for cell in grid.sample(20, seed=1).tolist():
        met = cell_under(grid._inner.cells, Ray(grid.center_of(cell) - 40 * direction, direction))
        assert grid._inner.cells.column(met) == tuple(cell)
    hands.drag((0.5, 0.5), (5.5, 0.5))
    assert hands.level.player[1] == pytest.approx(5.5 * math.tan(math.radians(20)))


def test_a_drag_towards_the_horizon_goes_nowhere(hands):
    hands.drag(TARGET, (10, 10), drop=False)
    hands.pointer.drag(Ray(np.array([0, 9.0, 0]), np.array([1, -1e-9, 0])))
    assert hands.level.target == (10, 0, 10)


def test_hovering_says_where_a_cell_is_and_what_it_costs_or_what_blocks_it(hands):
    hands.hover(-11.5, -11.5)
    assert (
        "cell (3, 3) at (-11.5, 0, -11.5)\nwalkable, cost × 1  ·  G 1.41 + H 33.94 = F 35.36 m" in hands.drawing.status
    )
    hands.hover(*PILLAR)
    assert "blocked: 'Pillar' on layer 'UnWalk'" in hands.drawing.status
    hands.hover(99, 0)
    assert "cell (" not in hands.drawing.status


def test_the_switches_change_the_search_and_the_colours(hands):
    seen = []
    for _ in ALGORITHMS:
        hands.do("algorithm")
        seen.append(hands.editor.routes[0].algorithm)
    assert sorted(seen) == sorted(ALGORITHMS)
    hands.do("moves", "color")
    assert (hands.editor.routes[0].length % 1, hands.drawing.color_by) == (0, "cost")
    assert_up_to_date(hands.editor)


def test_an_algorithm_that_cannot_run_is_greyed_out_and_says_why(hands):
    hands.do("moves=4", "algorithm=jps")
    assert "jps cannot honour moves=4" in hands.editor.notice.text
    assert hands.editor.routes[0].algorithm == "auto"
    assert ("jps", False, False) in commands.choices(hands.editor, "algorithm")


def test_an_edit_that_an_algorithm_cannot_honour_falls_back():
    level = load_scene("tutorial")
    hands = Hands(level.replace(settings=dict(level.settings, costs={"Mud": 3})), options={"algorithm": "jps"})
    hands.click(*PILLAR)
    hands.do("layer=Mud")
    assert (hands.editor.routes[0].algorithm, hands.editor.notice.is_error) == ("auto", True)


def test_a_replay_steps_plays_and_follows_edits(hands):
    hands.do("replay", "back", "forward", "forward", "forward", "back")
    assert hands.drawing.step == 2
    hands.do("play")
    hands.wait(1)
    assert 2 < hands.drawing.step < hands.drawing.replay.steps
    hands.wait(15)
    assert not hands.editor.playhead.playing
    hands.drag(TARGET, (-12.5, -9.5))
    assert hands.drawing.step == hands.drawing.replay.steps < 6
    hands.do("replay")
    assert hands.drawing.replay is None
    assert "routes" in hands.drawing.parts


def test_playing_leaves_the_document_alone_and_heeds_edits(hands):
    hands.do("play")
    hands.wait(1)
    assert hands.drawing.parts["player"].points[:, 2].mean() > -11
    assert not hands.editor.edited.is_unsaved
    hands.drag(TARGET, PLAYER)
    hands.wait(4)
    assert (hands.editor.live, hands.editor.notice.text) == (None, "1 of 1 arrived in 2.0 s")
    assert "ways" not in hands.drawing.parts


def test_deleting_an_agents_target_stops_the_play_and_says_why():
    hands = Hands(load_scene("doors"))
    hands.do("play")
    hands.click(-14, 10.5)
    hands.do("delete")
    assert hands.editor.live is None
    assert "agent 'Porter': no object is named 'Chest'" in hands.editor.notice.text


def test_routes_from_a_script_keep_their_own_ends_and_rules():
    grid = build_grid(load_scene("tutorial"))
    routes = [find_path(grid, (0, 0), (5, 5), moves=4), find_path(grid, (0, 9), (5, 5))]
    hands = Hands(editor_for([grid.scene, grid, *routes], None, None))
    assert (hands.editor.routes, hands.editor.edited.is_unsaved) == (tuple(routes), False)
    hands.drag((-9.5, -9.5), (-12.5, -10.5))
    assert [route.length for route in hands.editor.routes] == pytest.approx([6, 3 + 2 * math.sqrt(2)])


def test_a_grid_from_an_array_keeps_its_walls():
    grid = Grid.from_array(np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]], bool))
    hands = Hands(editor_for([find_path(grid, (1, 0), (0, 0))], None, None))
    hands.drag((0.5, 0.5), (1.5, 2.5))
    hands.do("box", "save", "play")
    assert hands.editor.routes[0].length == 4
    assert hands.drawing.cells is grid._inner.cells
    assert hands.editor.rescue() is None


def test_things_that_are_not_one_level_get_no_editor():
    level = load_scene("tutorial")
    assert editor_for([level], None, None).routes[0]
    assert editor_for([level.remove("Pillar"), build_grid(level)], None, None) is None
    assert editor_for([], None, None) is None


@pytest.mark.parametrize("size", [(1280, 800), (700, 500)])
def test_every_control_is_in_the_window_and_answers_at_its_middle(hands, size):
    hands.click(*PILLAR)
    hands.do("replay")
    for menu in ("algorithm", "heuristic", "color", "add", "layer", None):
        hands.editor.popup = menu
        panels = widgets_for(hands.editor, size, 1)
        for panel in [panels["popup"]] if menu else panels.values():
            for command in panel.widget.boxes:
                left, top, right, bottom = panel.box(command)
                assert 0 <= left < right <= size[0] and 0 <= top < bottom <= size[1]
                assert command_at(panels, (left + right) / 2, (top + bottom) / 2) == command
    assert command_at(panels, size[0] / 2, 100) is None


@pytest.mark.slow
@pytest.mark.parametrize("subject", ["doors", "tutorial", "empty", "array"])
def test_no_order_of_commands_breaks_it(subject, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if subject == "array":
        hands = Hands(Editor(Grid.from_array(np.ones((16, 16), bool))))
    else:
        hands = Hands(Scene(settings={"size": [20, 20]}) if subject == "empty" else load_scene(subject))
    random, names = np.random.default_rng(0), [*sorted(commands.COMMANDS.keys() - {"new"}), "menu=layer", "menu=add"]
    for _ in range(250):
        here, there = random.uniform(-16, 16, (2, 2))
        hands.click(*here)
        if hands.pointer.grab(above(*here)):
            hands.pointer.drag(above(*there))
            hands.pointer.drop()
        hands.do(random.choice(names).item())
        hands.wait(0.25)
        assert hands.drawing.grid is hands.editor.grid
    if subject != "array":
        assert np.array_equal(hands.editor.edited.grid.walkable, build_grid(hands.level).walkable)


@pytest.mark.slow
def test_a_thousand_edits_leak_no_actor_and_no_memory():
    from pathing.view.render.stage import Stage, new_plotter

    stage = Stage(new_plotter(off_screen=True))
    hands = Hands(load_scene("tutorial"), stage)

    def edit(rounds):
        for _ in range(rounds):
            hands.hover(2.5, -2.5)
            for name in ("box", "turn left", "layer", None, "delete"):
                hands.do(name) if name else hands.drag((2.5, -2.5), (3.5, 0))
                hands.presenter.update()
        gc.collect()
        props = sum(renderer.GetViewProps().GetNumberOfItems() for renderer in (stage.renderer, stage.overlay))
        return props, len(gc.get_objects()), sys.getallocatedblocks()

    props, objects, blocks = edit(60)  # Enough to fill the history.
    props_after, objects_after, blocks_after = edit(200)
    stage.plotter.close()
    assert props_after == props
    assert objects_after - objects < 200
    assert blocks_after - blocks < 1000


def test_deleting_one_of_several_namesakes_selects_no_other():
    cubes = [SceneObject("Cube", layer="UnWalk", shape="box", position=[x, 0.5, 0]) for x in (-4, 0, 4)]
    hands = Hands(Scene(cubes, player=[0, 0, -4], target=[0, 0, 4]))
    hands.click(-4, 0)
    hands.do("delete", "delete")
    assert (len(hands.level.objects), hands.editor.selected) == (2, None)


def test_an_end_takes_its_patrol_or_its_agent_along():
    level = load_scene("doors")
    level = level.replace(agents=[{"position": level.player}])
    moved = with_ends(build_grid(level), (1, 0, 2), (-12, 0, -8)).scene
    assert moved.agents[0].position == moved.player == (1, 0, 2)
    assert moved.target_patrol.points[0] == pytest.approx(
        np.add(level.target_patrol.points[0], moved.target) - level.target
    )


def test_the_navmesh_is_drawn_while_it_is_the_algorithm(hands):
    drawing = Drawing()
    presenter = Presenter(hands.editor, drawing)
    for algorithm in ("navmesh", "astar", "navmesh"):
        hands.editor.search_by(algorithm=algorithm)
        presenter.update()
        assert ("navmesh" in drawing.parts) == (algorithm == "navmesh")


def test_auto_is_replayed_as_astar_however_it_is_spelled(tutorial):
    hands = Hands(tutorial[0], options={"algorithm": "AUTO"})
    hands.do("replay")
    assert hands.editor.query.algorithm == "astar"
