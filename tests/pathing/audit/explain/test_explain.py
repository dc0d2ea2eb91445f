import itertools
import math
import pickle

import numpy as np
import pytest

from pathing import Grid, Scene, SceneObject, build_grid, explain, find_path, load_scene, save_scene
from pathing.grid import with_arrays
from tests.support.commands import unwalk
from tests.support.levels import box, cluttered, doorway, room


def passes(level, **settings):
    return bool(find_path(build_grid(level, **settings), level.player, level.target))


def test_a_door_is_measured_against_the_meshes():
    found = explain(doorway(1.2))
    assert found.tightest.clearance == pytest.approx(0.6, abs=1e-5)
    assert found.tightest.position == pytest.approx((0, 0, 0), abs=0.12)
    assert found.widest_radius == 0.599  # Touching counts.
    assert {found.tightest.object, found.bottleneck.object} <= {"West", "East"}


def test_the_widest_character_may_take_another_way():
    walls = [box("West", [-5.6, 0, 0], [10, 4, 0.2]), box("Pier", [2.6, 0, 0], [4, 4, 0.2])]
    walls.append(box("East", [10.4, 0, 0], [6, 4, 0.2]))
    found = explain(Scene(walls, player=[0, 0, -3], target=[0, 0, 3]), size=[17, 9])
    assert (found.tightest.clearance, found.widest_radius) == (pytest.approx(0.6, abs=1e-5), 1.399)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"agent_radius": 0.2, "agent_height": 5},
        {"ground": ["Ground"], "agent_radius": 0.3},
        {"unwalkable": ["UnWalk", "Ground"], "floor": 0},
    ],
)
def test_the_widest_radius_passes_a_real_scan_and_the_next_does_not(settings):
    levels = [level for seed in range(12) if passes(level := cluttered(seed, 2, **settings))][:4]
    assert levels
    for level in levels:
        found = explain(level)
        assert passes(level, agent_radius=min(found.widest_radius, 100))
        if found.bottleneck:
            assert not passes(level, agent_radius=found.widest_radius + 0.001)
            assert found.bottleneck.clearance == pytest.approx(found.widest_radius, abs=0.0011)


def test_the_tightest_spot_agrees_with_spheres_along_the_route():
    level = load_scene("tutorial")
    found = explain(level)
    points = found.route.points
    line = np.vstack([np.linspace(a, b, 200) for a, b in itertools.pairwise(points)])
    assert not level.check_sphere(line, found.tightest.clearance - 1e-4, "UnWalk").any()
    touched = level.overlap_sphere(found.tightest.position, found.tightest.clearance + 1e-3, "UnWalk")
    assert found.tightest.object in [item.path for item in touched]


def test_widths_that_nothing_or_only_the_height_limits():
    empty = Scene(player=[0, 0, 0], target=[3, 0, 0])
    assert (explain(empty).widest_radius, explain(empty).tightest) == (math.inf, None)
    assert explain(doorway(4), agent_height=1.8).widest_radius == 0.9


def test_a_route_through_a_low_fence_has_room_for_nobody():
    level = Scene([box("Fence", [0, 0, 0.5], [20, 1, 0.01])], player=[0, 0, -3], target=[0, 0, 3])
    assert explain(level, size=[9, 7], agent_radius=0.1).remove == ("Fence",)
    grid = build_grid(level, size=[9, 7])
    hopping = with_arrays(grid, walkable=np.ones((9, 7), bool))
    assert explain(hopping).widest_radius == 0


@pytest.mark.parametrize("settings", [{}, {"agent_radius": 0.3}, {"agent_radius": 0.3, "agent_height": 2}])
def test_a_gap_between_cell_centres_gets_a_radius_that_finds_it(settings):
    level = doorway(0.9, at=0.5, **settings)
    for source in (level, build_grid(level)):
        found = explain(source)
        assert not found
        assert passes(level, node_radius=found.node_radius)
        assert (found.gap.position[0], found.gap.width, found.gap.objects) == (0.5, 0.9, ("East", "West"))
        assert f"m wide (node_radius {found.node_radius:g}) find a route" in str(found)


def test_it_says_whether_the_character_fits_the_gap_at_its_present_size():
    assert explain(doorway(0.9, at=0.5)).same_size_node_radius is None
    radius = explain(level := doorway(1.3, at=0.5)).same_size_node_radius
    assert passes(level, node_radius=radius, agent_radius=0.5)


def test_a_door_off_the_cells_centres_is_still_measured_whole():
    found = explain(doorway(1.8, at=0.3))
    assert (found.widest_radius, found.gap.width) == (0.599, 1.8)
    assert "finer ones may" in str(found)


def test_a_bend_in_a_corridor_is_not_taken_for_a_wide_gap(tmp_path):
    (tmp_path / "bend.txt").write_text("...####\n.S...##\n...#.##\n####.##\n###...#\n###.G.#\n###...#\n")
    assert explain(tmp_path / "bend.txt").gap.width == pytest.approx(1.02)
    assert "where it starts" in str(explain(doorway(8), [4, 0, -1]))


def test_a_fitted_grid_is_fitted_afresh_for_the_finer_cells():
    walls = [wall for wall in room(0, 0, 7) if wall.name != "Room east"]
    walls += [box("Post", [3.5, 1, side * 2], [0.4, 2, 3.2]) for side in (-1, 1)]
    level = Scene(walls, player=[0, 0, 0], target=[-6, 0, 0])
    for source in (level, build_grid(level)):
        found = explain(source)
        assert found._inner.finer._inner.grid.settings == build_grid(level, node_radius=found.node_radius).settings


def test_no_gap_is_claimed_where_there_is_none_or_the_character_is_too_wide():
    assert explain(doorway(0)).node_radius is None
    assert explain(doorway(1.2), agent_radius=0.7).node_radius is None
    hovering = Scene([box("Wall", [0, 1.3, 0], [20, 2, 1])], player=[0, 0, -3], target=[0, 0, 3])
    assert explain(hovering, size=[9, 7]).node_radius is None  # A smaller sphere would only duck under it.


def test_blocked_and_outside_ends():
    found = explain(doorway(1.2), goal=[3, 0, 0])
    assert (found.route.status, found.cell, found.remove) == ("goal_blocked", (7, 3), ("East",))
    assert "'East' on layer 'UnWalk' covers its centre" in str(found)
    assert explain(doorway(1.2), goal=[3, 0, 0], snap=True)
    assert "an end so near an obstacle" in str(explain(doorway(1.2), goal=[3, 0, 0.4]))
    assert "spans x = -4.5 to 4.5" in str(explain(doorway(1.2), goal=[30, 0, 0]))
    assert explain(doorway(1.2), [3, 0, 0], [30, 0, 0]).blockers[0].object == "East"


def test_a_ledge_that_no_removal_mends():
    ground = [box("Low", [-2, -0.5, 0], [4, 1, 3], "Ground"), box("High", [2, 0.5, 0], [4, 3, 3], "Ground")]
    found = explain(Scene(ground, player=[-3, 0, 0], target=[3, 2, 0]), ground="Ground")
    assert found.remove == ()
    assert "a ledge of 2 m, up to 'High' on layer 'Ground', is too high" in str(found)


def test_a_maze_is_one_object_so_the_thinnest_place_is_given(tmp_path):
    (tmp_path / "maze.txt").write_text("S.###.G\n..###..\n...#...\n..###..\n")
    found = explain(tmp_path / "maze.txt")
    assert (found.remove, found.cell, found.node_radius) == (("Walls",), (3, 1), None)


def test_a_grid_with_no_scene():
    grid = Grid.from_array([[True], [False], [True]])
    found = explain(grid, (0, 0), (2, 0))
    assert (found.cell, found.remove, bool(found)) == ((1, 0), (), False)
    assert explain(grid, (0, 0), (0, 0))
    with pytest.raises(ValueError, match="no scene"):
        explain(grid, (0, 0), (2, 0), node_radius=1)


def test_one_cell_by_position_name_or_index():
    level = Scene([SceneObject("Rock", layer="UnWalk", shape="sphere", radius=0.7)], settings={"size": [5, 1]})
    assert explain(level, at=[1, 0, 0]).blockers[0].depth == 0.2
    assert explain(level, at="Rock").blockers[0].object == "Rock"
    assert explain(level, at=(0, 0)).tightest.clearance == pytest.approx(1.3, abs=1e-5)
    assert "outside the grid" in str(explain(level, at=(9, 0)))
    with pytest.raises(ValueError, match="not both"):
        explain(level, (0, 0), at=(0, 0))


def test_an_explanation_is_immutable_and_pickles():
    found = explain(doorway(0.9, at=0.5))
    assert str(pickle.loads(pickle.dumps(found))) == str(found)
    with pytest.raises(AttributeError):
        found.remove = ()


def test_the_command(tmp_path):
    save_scene(doorway(0), shut := tmp_path / "shut.toml")
    ran = unwalk("explain", shut, "--json")
    assert (ran.status, ran.json["status"], len(ran.json["remove"])) == (1, "no_route", 1)
    assert unwalk("explain", shut, "--from", "-1,0,3").status == 0
    ran = unwalk("explain", tmp_path, "--at", "-3,0,0", "--json")
    assert (ran.status, ran.json["blockers"][0]["object"]) == (1, "West")
    assert unwalk("explain", shut, "--at", "0,0,3").status == 0
    assert unwalk("explain", shut, "--at", "0,0,3", "--to", "West").status == 2
