import math
import pickle

import numpy as np
import pytest

from benchmarks.crowd_scenes import (
    BODY,
    NAVMESH,
    STACKED,
    agent,
    catwalk,
    circle,
    door,
    random_rooms,
    solid,
    swapping,
    tiled,
    wall,
)
from pathing import Scene, SceneError, SceneWarning, Simulation, load_scene, save_scene
from pathing.simulation.crowd.bodies import new_bodies
from pathing.simulation.crowd.nearby import fill, gather, new_nearby
from pathing.simulation.jams import bottlenecks
from pathing.simulation.summary import describe_outcomes, outcomes
from pathing.view.drawing.drawing import Drawing
from pathing.view.results.dispatch import draw
from tests.support.crowds import assert_sound, least_gap

FLOOR = solid("Floor", [0, -0.1, 0], [16, 0.2, 6])
DECK = solid("Deck", [4, 2.9, 0], [8, 0.2, 6])
ALCOVE = ["#########", "#####.###", "#.......#", "#########"]


def on_floor(agents, *objects, **keys):
    return Scene([FLOOR, *objects], agents=agents, settings=STACKED, **keys)


def all_arrive(level, seconds=120, **keys):
    simulation = Simulation(level, **keys).run(seconds)
    assert set(simulation.states) == {"arrived"}, describe_outcomes(simulation)
    assert_sound(simulation)
    return simulation


def test_two_in_perfect_symmetry_pass_smoothly():
    simulation = all_arrive(on_floor(swapping([((-4.75, 0.25), (5.25, 0.25))])))
    assert 5 <= simulation.arrivals.min() <= simulation.arrivals.max() < 5.5
    velocities = np.diff(simulation.trajectories[:, :-2], axis=1) * 20
    assert np.linalg.norm(np.diff(velocities, axis=1), axis=2).max() < 0.6


@pytest.mark.parametrize("moves", [4, 8])
@pytest.mark.parametrize("radius", [0.3, 0.5])
@pytest.mark.parametrize("order", [1, -1])
def test_one_backs_into_an_alcove(radius, order, moves):
    agents = swapping([((1, 1), (7, 1))], speed=1, radius=radius)[::order]
    assert 6 <= all_arrive(tiled(ALCOVE, agents), moves=moves).arrivals.max() <= 18


def test_with_no_passing_place_the_run_ends_and_says_who_blocks_whom():
    level = tiled(ALCOVE, [agent((1, 1), (7, 1), name="A"), agent((7, 1), (1, 1), name="B")])
    simulation = Simulation(level.add(solid("Plug", [5, 1, 2], [0.9, 2, 0.9], "UnWalk"))).run()
    assert simulation.done and simulation.time < 30 and simulation.states == ("waiting", "waiting")
    assert [outcome.blocked_by for outcome in outcomes(simulation)] == ["B", "A"]
    assert "A  blocked by B at (" in describe_outcomes(simulation) and "deadlock" in describe_outcomes(simulation)
    assert_sound(simulation)
    simulation.level = simulation.level.remove("Plug")
    assert simulation.run().states == ("arrived", "arrived")


def test_one_that_has_arrived_in_a_dead_end_comes_out_to_let_another_in():
    level = tiled(["...######", "........#", "...######"], [agent((5, 1), (5, 1)), agent((0, 1), (7, 1))])
    assert all_arrive(level).positions[1] == pytest.approx([7, 0, 1])


def test_a_crowd_at_one_goal_settles():
    agents = [agent((x, z), (0.25, 0.25)) for x in (-5.75, -3.75, 4.25, 6.25) for z in (-1.75, 2.25)]
    simulation = all_arrive(on_floor(agents), 10)
    settled = simulation.positions
    assert np.linalg.norm(settled - [0.25, 0, 0.25], axis=1).max() < 1.5
    simulation.step(3)
    assert np.array_equal(simulation.positions, settled)


@pytest.mark.parametrize(
    "make",
    [door, circle, catwalk, lambda: catwalk(rise=3), lambda: catwalk(rise=3, settings=NAVMESH)],
    ids=["door", "circle", "catwalk", "staircase", "staircase on a navmesh"],
)
def test_opposing_crowds_get_through(make):
    all_arrive(make(), 90)


@pytest.mark.parametrize("count", [22, 23, 24, 30])
def test_two_that_are_wedged_in_a_door_get_free(count):
    all_arrive(door(count))


@pytest.mark.parametrize("seed", range(8))
def test_all_arrive_in_random_rooms(seed):
    all_arrive(random_rooms(seed))


def test_many_with_one_goal_all_pass_the_door_and_gather_round_it():
    level = door()
    simulation = all_arrive(level.replace(agents=[agent(one.position, (6.25, 0.25)) for one in level.agents]))
    ends = simulation.trajectories[np.arange(50), np.round(simulation.arrivals * 20).astype(int)]
    assert np.linalg.norm(ends - [6.25, 0, 0.25], axis=1).max() < 4


def test_a_party_fills_a_dead_end():
    level = tiled(["...####", "......#", "...##.#"], [agent((x, z), (5, 0)) for x in (0, 1) for z in range(3)])
    assert all_arrive(level).positions[:, 0].min() > 1.5


def test_those_on_other_storeys_are_ignored():
    agents = [agent([1.25, 0, 0.25], [7.25, 0, 0.25]), agent([7.25, 3, 0.25], [1.25, 3, 0.25])]
    simulation = all_arrive(on_floor(agents, DECK))
    assert simulation.arrivals == pytest.approx([3, 3]) and not simulation._inner.crowd.lost.round(9).any()


def test_people_queue_for_a_link_from_both_ends():
    ladder = {"name": "Ladder", "from": [-0.75, 0, 0.25], "to": [0.75, 3, 0.25], "seconds": 2, "both_ways": True}
    agents = swapping([([-4.75, 0, z], [4.75, 3, z]) for z in (-1.75, 0.25, 2.25)])
    simulation = Simulation(on_floor(agents, DECK, links=[ladder])).run()
    assert set(simulation.states) == {"arrived"} and least_gap(simulation, storey=0.01) > -1e-6
    climbing = np.abs(simulation.trajectories[..., 1] - 1.5) < 1.499
    assert climbing.sum(axis=0).max() == 1 and climbing.sum(axis=1).tolist() == [39] * 6
    assert bottlenecks(simulation)[0].near == "Ladder"


@pytest.mark.parametrize("settings", [BODY | {"size": [16, 6]}, STACKED], ids=["flat", "stacked"])
def test_a_sliding_door_lets_a_crowd_through_whatever_the_step(settings):
    layer = "Solid" if settings is STACKED else "UnWalk"
    patrol = {"points": [[0, 1, 0], [0, 1, 2.5]], "speed": 2, "wait": 2}
    walls = [solid("Wall", [0, 1, z], [0.4, 2, 2], layer) for z in (-2, 2)]
    objects = [FLOOR, *walls, solid("Door", [0, 1, 0], [0.4, 2, 2], layer, patrol=patrol)]
    level = Scene(objects, agents=swapping([((-3.25, z), (3.25, z)) for z in (-0.75, 0.75)]), settings=settings)
    whole, pieces = Simulation(level).run(40), Simulation(level)
    assert set(whole.states) == {"arrived"} and least_gap(whole) > -1e-6
    while pieces.time < whole.time - 1e-9:
        pieces.step(min(0.037, whole.time - pieces.time))
        cells = pieces.grid._inner.cells
        assert cells.walkable[cells.at(pieces.positions)].all()
    assert np.array_equal(whole.trajectories, pieces.trajectories)


def test_a_pickled_run_goes_on_as_its_original_does():
    simulation = Simulation(door(5)).run(4)
    copy = pickle.loads(pickle.dumps(simulation))
    assert np.array_equal(copy.run().trajectories, simulation.run().trajectories)


def test_agents_that_start_overlapping_move_apart_with_a_warning():
    with pytest.warns(SceneWarning, match="start overlapping, as do 4 others"):
        simulation = Simulation(on_floor([agent((0.25, 0.25), (x + 0.25, 2.25)) for x in range(6)]))
    assert set(simulation.run().states) == {"arrived"} and least_gap(simulation, since=20) > -1e-6


def test_an_agent_that_is_wider_than_the_grid_allows_for_is_warned_of():
    with pytest.warns(SceneWarning, match="radius of 0.6 m, but the grid keeps only 0.3 m"):
        Simulation(on_floor([agent((0, 0), (3, 0), radius=0.6)]))


@pytest.mark.parametrize("radius", [0, -1, math.nan, math.inf, "wide"])
def test_a_radius_must_be_positive(radius):
    with pytest.raises(SceneError, match=r"agent 1.*radius"):
        on_floor([agent((0, 0), (3, 0), radius=radius)])


def test_a_radius_is_saved(tmp_path):
    save_scene(on_floor([agent((0, 0), (3, 0), radius=0.25), agent((1, 0), (3, 0), radius=None)]), tmp_path / "a.toml")
    assert [one.radius for one in load_scene(tmp_path / "a.toml").agents] == [0.25, None]


def test_a_radius_or_the_flag_turns_avoidance_on():
    def radii(*given, **keys):
        level = on_floor([agent((x, 0), (3, 2), radius=radius) for x, radius in enumerate(given)])
        found = Simulation(level, **keys)._inner.radii
        return found if found is None else found.tolist()

    assert radii(None, None) is None and radii(0.2, 0.2, avoid=False) is None
    assert radii(0.2, None) == [0.2, 0.3] and radii(None, avoid=True) == [0.3]


def test_a_pursuer_arrives_when_it_touches_its_quarry():
    simulation = all_arrive(on_floor([agent((0, 0), (5.25, 0.25), name="Hare"), agent((-5, 0), "Hare", speed=3)]))
    assert 0.6 <= math.dist(*simulation.positions) < 0.75


def test_a_moving_target_is_caught():
    patrol = {"points": [[0, 0, 2], [7, 0, 2]], "speed": 1}
    all_arrive(on_floor([agent((-6, z), "target") for z in (-1, 1)], target=[0, 0, 2], target_patrol=patrol), 20)


def test_one_with_no_route_waits_and_makes_way():
    level = tiled(["###.#####", "#......#.", "#########"], [agent((4, 1), (8, 1)), agent((1, 1), (6, 1))])
    simulation = Simulation(level).run()
    assert simulation.states == ("waiting", "arrived") and simulation.routes[0].status == "no_route"


def test_a_short_cut_keeps_off_costly_ground():
    marsh = solid("Marsh", [0, 0, 0], [4, 1, 4], "Mud")
    settings = BODY | {"size": [12, 12], "costs": {"Mud": 20}}
    simulation = all_arrive(Scene([marsh], agents=[agent((-5, 0), (5, 0))], settings=settings))
    assert np.abs(simulation.trajectories[0][:, ::2]).max(axis=1).min() >= 2


def test_the_time_lost_is_the_delay_and_is_booked_at_the_door():
    simulation = all_arrive(door(10))
    alone = [Simulation(door(10).replace(agents=[one])).run().arrivals[0] for one in door(10).agents]
    lost = np.array([outcome.lost for outcome in outcomes(simulation)])
    assert lost.sum() == pytest.approx((simulation.arrivals - alone).sum(), rel=0.15)
    worst = bottlenecks(simulation)[0]
    assert math.hypot(*worst.position) < 1.5 and worst.seconds > lost.sum() / 2 and "Wall" in worst.near


def test_the_floor_is_coloured_by_waiting_only_for_a_crowd():
    drawing = Drawing()
    draw(drawing, [Simulation(door(5)).run()], color_by="Waiting")
    assert drawing.scale.title == "time lost to others"
    with pytest.raises(ValueError, match="avoid=True"):
        draw(Drawing(), [Simulation(door(1), avoid=False)], color_by="waiting")
    with pytest.raises(ValueError, match="needs a Simulation"):
        draw(Drawing(), [door(1)], color_by="waiting")


def test_the_spatial_hash_finds_what_a_look_at_every_body_does():
    random, bodies = np.random.default_rng(0), new_bodies(300)
    bodies["cell"] = 0
    bodies["x"], bodies["z"] = random.uniform(-60, 60, (2, 300))
    bodies["y"], bodies["radius"] = random.uniform(0.2, 3, (2, 300))
    nearby, found = new_nearby(300, 2.0, 3.0, 1.5), np.empty(601, np.int64)
    fill(nearby, bodies)
    for number, reach in enumerate(random.uniform(0, 50, 40)):
        x, y, z = (bodies[axis][number] for axis in "xyz")
        near = (np.hypot(bodies["x"] - x, bodies["z"] - z) < reach + bodies["radius"]) & (np.abs(bodies["y"] - y) < 1.5)
        count = gather(nearby, x, y, z, reach, number, found)
        assert sorted(nearby.owners[found[:count]]) == [other for other in np.flatnonzero(near) if other != number]


@pytest.mark.parametrize("avoid", [False, True])
class TestWithAndWithoutAvoidance:
    @pytest.mark.parametrize("speed", [8, 10, 35])
    def test_a_quick_thin_wall_pushes_an_agent_ahead_of_it(self, avoid, speed):
        quick = wall(4, 0, 0.1, 8, patrol={"points": [[4, 0, 0], [-3, 0, 0]], "speed": speed, "wait": 100})
        walker = agent((0.5, 0.5), (5.5, 0.5), speed=1, radius=None)
        level = Scene([quick], agents=[walker], settings={"size": [14, 4], "node_radius": 0.1})
        simulation = Simulation(level, avoid=avoid).run(3)
        assert simulation.states == ("waiting",) and simulation.positions[0, 0] < -3

    def test_two_that_seek_each_other_round_a_block_meet(self, avoid):
        pair = [agent((-2.5, 0.5), "B", name="A", speed=3.5), agent((2.5, -0.5), "A", name="B", speed=3.5)]
        level = Scene([solid("Block", [0, 0, 0], [2, 2, 4], "UnWalk")], agents=pair, settings={"size": [20, 20]})
        assert Simulation(level, avoid=avoid).run(7).states == ("arrived", "arrived")

    def test_an_assigned_level_may_change_targets_and_agents(self, avoid):
        first = agent((-4.25, 0.25), "target", name="First")
        simulation = Simulation(on_floor([first], target=[0.25, 0, 0.25]), avoid=avoid).run()
        simulation.level = simulation.level.replace(target=[4.25, 0, 0.25])
        assert simulation.states == ("walking",)
        simulation.step(0.52)
        second = agent((0.25, 2.25), (-3.25, 2.25), name="Second")
        simulation.level = simulation.level.replace(agents=[second, first | {"target": [4.25, 0, -1.75]}])
        assert simulation.run().names == ("Second", "First")
        assert simulation.positions == pytest.approx(np.array([[-3.25, 0, 2.25], [4.25, 0, -1.75]]))
        assert simulation.trajectories[:, 0] == pytest.approx(np.array([[0.25, 0, 2.25], [-4.25, 0, 0.25]]))
        assert np.linalg.norm(np.diff(simulation.trajectories, axis=1), axis=2).max() < 0.1 + 1e-9
        simulation.level = simulation.level.replace(agents=[second])
        assert simulation.states == ("arrived",) and len(simulation.trajectories) == 1
