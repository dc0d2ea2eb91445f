import math
import pickle

import numpy as np
import pytest

from pathing import Grid, Scene, SceneError, SceneObject, Simulation, build_grid, find_path, load_scene
from pathing.simulation.patrols import patrol_at
from scene.errors import SceneWarning
from scene.sections import Patrol


def box(name, x, z, size=(0.8, 1, 0.8), **keys):
    return SceneObject(name, layer="UnWalk", shape="box", position=[x, 0, z], size=size, **keys)


def patrol(*spots, **keys):
    return {"points": [[x, 0, z] for x, z in spots], **keys}


def corridor(*objects, depth=1, **keys):
    """Eleven cells from x = -5 to 5, walked from end to end at 1 m/s."""
    keys.setdefault("agents", [{"position": [-5, 0, 0], "target": [5, 0, 0], "speed": 1}])
    return Scene(objects, settings={"size": [11, depth]}, **keys)


def assert_on_free_cells(simulation):
    x, z = simulation.grid.cell_at(simulation.positions).T
    assert simulation.grid.walkable[x, z].all(), f"at {simulation.time} s"


@pytest.mark.parametrize("moves", [4, 8])
def test_the_player_is_the_only_agent_and_takes_the_shortest_route(moves):
    level = load_scene("tutorial")
    route = find_path(build_grid(level), level.player, level.target, moves=moves)
    simulation = Simulation(level, moves=moves).run()
    assert simulation.names == ("Player",)
    assert simulation.arrivals[0] == pytest.approx(route.length / 3.5)
    assert simulation.trajectories.shape == (1, len(simulation.times), 3)
    assert simulation.trajectories[0, [0, -1]].tolist() == [list(level.player), list(level.target)]


def test_a_patrol_goes_there_and_back_and_rests_at_each_end():
    bent = Patrol(((0, 0, 0), (2, 0, 0), (2, 0, 0), (2, 0, 4)), speed=2, wait=1)
    expected = {0: (0, 0), 0.5: (1, 0), 2: (2, 2), 3.5: (2, 4), 5: (2, 2), 7.5: (0, 0), 8.5: (1, 0)}
    assert {time: patrol_at(bent, time)[::2] for time in expected} == expected
    assert patrol_at(Patrol(((1, 2, 3), (1, 2, 3))), 5) == (1, 2, 3)


def test_a_patrol_is_relative_to_the_parent():
    door = box("Door", 0, 0, parent="Frame", patrol=patrol((0, 0), (0, 4)))
    simulation = Simulation(corridor(SceneObject("Frame", position=[2, 0, 1]), door))
    simulation.step(3)
    assert simulation.level["Door"].world_position == (2, 0, 4)


def test_an_agent_waits_for_a_door_and_goes_on():
    simulation = Simulation(corridor(box("Door", 0, 0, patrol=patrol((0, 0), (0, 2), speed=0.5, wait=60))))
    simulation.step(1.7)
    assert (simulation.states, simulation.routes[0].status) == (("waiting",), "no_route")
    assert simulation.positions.tolist() == [[-5, 0, 0]]
    assert not simulation.done
    assert simulation.run().arrivals[0] == pytest.approx(1.85 + 10)  # The door clears the cell after 0.9 m.


def test_a_cut_route_is_replaced_by_a_detour():
    simulation = Simulation(corridor(box("Cart", 2, 3, patrol=patrol((2, 3), (2, 0), wait=60)), depth=3)).run()
    assert simulation.arrivals[0] == pytest.approx(8 + 2 * math.sqrt(2), abs=0.3)
    assert np.abs(simulation.trajectories[0, :, 2]).max() == 1


def test_a_door_that_closes_behind_an_agent_changes_nothing():
    door = box("Door", -4, 5, patrol=patrol((-4, 5), (-4, 0), wait=60))
    assert Simulation(corridor(door)).run().arrivals[0] == pytest.approx(10)


def test_a_door_that_closes_on_an_agent_pushes_it_aside():
    simulation = Simulation(corridor(box("Door", 0, 0, patrol=patrol((0, 5.7), (0, 0), wait=60))))
    for _ in range(160):
        simulation.step(0.05)
        assert_on_free_cells(simulation)
    assert (simulation.positions.tolist(), simulation.states) == ([[-1, 0, 0]], ("waiting",))


def test_nobody_is_pushed_through_a_wall():
    level = corridor(box("Wall", 1, 0), agents=[{"position": [0.4, 0, 0], "target": [5, 0, 0]}])
    simulation = Simulation(level)
    simulation.level = level.add(box("Press", -1, 0, size=(2.8, 1, 1)))
    assert simulation.positions.tolist() == [[-3, 0, 0]]


def test_an_agent_with_no_way_out_stays_until_it_is_freed():
    level = corridor(box("Wall", -4, 0))
    simulation = Simulation(level)
    simulation.level = level.add(box("Press", -5, 0))
    simulation.step(1)
    assert (simulation.positions.tolist(), simulation.routes[0].status) == ([[-5, 0, 0]], "start_blocked")
    simulation.level = level.remove("Wall")
    assert simulation.run().arrivals[0] == pytest.approx(11)


def test_the_length_of_a_step_changes_nothing():
    runs = []
    for dt, count in ((12, 1), (0.1, 120), (1 / 60, 720)):
        runs.append(Simulation(load_scene("doors")))
        for _ in range(count):
            runs[-1].step(dt)
    for run in runs[1:]:
        assert run.time == 12
        assert np.array_equal(run.trajectories, runs[0].trajectories)
        assert np.array_equal(run.arrivals, runs[0].arrivals)


def test_agents_move_between_ticks():
    simulation = Simulation(corridor())
    simulation.step(0.07)
    assert simulation.times.tolist() == [0, 0.05, 0.07]
    assert simulation.trajectories[0, :, 0] == pytest.approx([-5, -4.95, -4.93])


@pytest.mark.parametrize("seed", range(6))
def test_nobody_walks_into_a_blocked_cell_or_too_fast(seed):
    random = np.random.default_rng(seed)

    def spot():
        return random.uniform(-7.9, 7.9, 2)

    objects = [box(f"Rock {n}", *spot()) for n in range(10)]
    objects += [box(f"Cart {n}", 0, 0, patrol=patrol(spot(), spot(), speed=4)) for n in range(3)]
    agents = [{"position": np.insert(spot(), 1, 0), "speed": 2} for _ in range(8)]
    settings = {"size": [16, 16], "agent_radius": 0.3 if seed % 3 == 0 else None}
    level = Scene(objects, agents=agents, settings=settings, target_patrol=patrol(spot(), spot(), speed=1.5))
    simulation = Simulation(level, moves=4 if seed % 2 else 8)
    for _ in range(400):
        before = simulation.positions
        simulation.step(0.0125)
        assert_on_free_cells(simulation)
        moved = np.linalg.norm(simulation.positions - before, axis=1)
        for pushed in np.flatnonzero(moved > 2 * 0.0125 + 1e-9):
            nearby = simulation.level.overlap_sphere(before[pushed], 1.3)
            assert any(item.patrol for item in nearby)
    assert np.ptp(simulation.trajectories, axis=1).max() > 3


def test_a_moving_target_is_caught():
    level = corridor(agents=[{"position": [-5, 0, 0], "speed": 2}], target_patrol=patrol((-2, 0), (5, 0)))
    assert Simulation(level).run().arrivals[0] == pytest.approx(3, abs=0.8)


def test_a_target_that_runs_into_an_agent_has_been_reached():
    level = corridor(agents=[{"position": [-1, 0, 0], "speed": 0.3}], target_patrol=patrol((5, 0), (-5, 0), speed=9))
    assert Simulation(level).run().arrivals[0] < 0.7


def test_an_agent_may_chase_another():
    agents = [
        {"name": "Player", "position": [0, 0, 0], "target": [5, 0, 0], "speed": 5},
        {"name": "Guard", "position": [-5, 0, 0], "target": "player", "speed": 1},
    ]
    assert Simulation(corridor(agents=agents, player=[0, 0, 0])).run().arrivals == pytest.approx([1, 10])


def test_a_solid_target_is_reached_by_standing_beside_it_but_not_through_a_wall():
    agents = [{"position": [-5, 0, 0], "target": "Chest", "speed": 1}]
    assert Simulation(corridor(box("Chest", 3, 0), agents=agents)).run().arrivals.tolist() == [7]
    walled = Simulation(corridor(box("Chest", 3, 0), box("Wall", 2, 0), agents=agents)).run()
    assert (walled.states, walled.done, walled.time) == (("waiting",), True, 0)


def test_an_agent_inside_its_own_collider_starts_beside_it():
    with pytest.warns(SceneWarning, match=r"'Agent 1' is in a blocked cell.*\(-4, 0, 0\)"):
        simulation = Simulation(corridor(box("Body", -5, 0)))
    assert simulation.run().arrivals.tolist() == [9]


def test_an_agent_at_its_target_has_arrived():
    assert Simulation(Scene(player=[0.5, 0, 0.5], target=[0.5, 0, 0.5])).arrivals.tolist() == [0]


def test_with_no_free_cell_everyone_waits():
    simulation = Simulation(corridor(box("Slab", 0, 0, size=(20, 1, 20)))).run()
    assert simulation.states == ("waiting",)
    assert "no cell is free" in simulation.warnings[0]


def test_agents_follow_the_ground():
    ramp = SceneObject("Ramp", layer="Ground", shape="plane", size=[30, 30], rotation=[0, 0, 15])
    grid = build_grid(corridor(ramp), ground="Ground")
    x, y, _ = Simulation(grid).run().trajectories[0].T
    assert y == pytest.approx(x * math.tan(math.radians(15)), abs=1e-6)


def test_a_fitted_grid_holds_every_destination():
    level = Scene(agents=[{"position": [0, 0, 0], "target": [30, 0, 0]}], target_patrol=patrol((0, 0), (0, -40)))
    assert build_grid(level).shape == (34, 44)


def test_everyone_in_the_sample_arrives_and_someone_has_to_wait():
    simulation, states = Simulation(load_scene("doors")), set()
    while not simulation.done and simulation.time < 30:
        simulation.step(0.05)
        states.update(simulation.states)
        assert_on_free_cells(simulation)
    assert states == {"walking", "waiting", "arrived"}
    assert np.isfinite(simulation.arrivals).all()
    assert not simulation.warnings


def test_a_pickled_simulation_goes_on_alike():
    simulation = Simulation(load_scene("doors"))
    simulation.step(2)
    copy = pickle.loads(pickle.dumps(simulation))
    assert np.array_equal(copy.run(3).trajectories, simulation.run(3).trajectories)


@pytest.mark.parametrize(
    ("level", "message"),
    [
        (Scene(), "nobody walks"),
        (Scene(player=[0, 0, 0]), "agent 'Player': it has no target"),
        (corridor(box("Exit", 0, 0), agents=[{"position": [3, 0, 0], "target": "Exti"}]), "near names: 'Exit'"),
    ],
)
def test_a_scene_that_cannot_be_played_says_why(level, message):
    with pytest.raises(SceneError, match=message):
        Simulation(level)


def test_bad_arguments_are_refused_and_change_nothing():
    simulation = Simulation(corridor(box("Exit", 0, 0), agents=[{"position": [3, 0, 0], "target": "Exit"}]))
    for dt in (-1, math.nan, math.inf):
        with pytest.raises(ValueError, match="dt"):
            simulation.step(dt)
    with pytest.raises(SceneError, match="Exit"):
        simulation.level = simulation.level.remove("Exit")
    assert simulation.run().states == ("arrived",)
    with pytest.raises(ValueError, match="no scene"):
        Simulation(Grid.from_array([[True]]))


@pytest.mark.parametrize("apart", [9, 10])
def test_two_agents_that_seek_each_other_meet(apart):
    pair = [
        {"name": "A", "position": [-5, 0, 0], "target": "B"},
        {"name": "B", "position": [apart - 5, 0, 0], "target": "A"},
    ]
    assert Simulation(corridor(agents=pair)).run(5).states == ("arrived", "arrived")


def test_a_long_object_is_reached_by_whichever_end_is_open():
    walls = [box("Wall", -1, z, (8.8, 1, 0.8)) for z in (-1, 1)] + [box("Wall", -5, 0)]
    walker = {"position": [0, 0, 2], "target": "Shelf"}
    simulation = Simulation(corridor(*walls, box("Shelf", -0.5, 0, (7.8, 1, 0.8)), depth=5, agents=[walker])).run()
    assert (simulation.states, simulation.positions[0, 0]) == (("arrived",), 4)
