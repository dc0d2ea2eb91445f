"""Agents on floors over floors, and on links."""

import numpy as np
import pytest

from pathing import Scene, SceneObject, Simulation, find_path
from tests.support.twins import box

FLOOR, DECK = box("Floor", [0, -0.1, 0], [16, 0.2, 4], "Ground"), box("Deck", [4, 2.9, 0], [8, 0.2, 4], "Ground")


def run(objects, start, target, links=(), **settings):
    agents = [{"position": start, "target": target, "speed": 1}]
    return Simulation(
        Scene(objects, agents=agents, links=links, settings={"ground": "Ground", "stacked": True} | settings)
    )


def test_standing_under_the_target_is_not_arriving():
    assert run([FLOOR, DECK], [-3.5, 0, 0.5], [3.5, 3, 0.5]).run().states == ("waiting",)
    assert run([FLOOR, DECK], [-3.5, 0, 0.5], [3.5, 1.2, 0.5]).run().arrivals.tolist() == [7]


def test_ground_that_passes_overhead_lifts_nobody():
    patrol = {"points": [[5, 5, 0], [-5, 5, 0]], "speed": 2, "wait": 100}
    cloud = SceneObject("Cloud", shape="box", layer="Ground", position=[5, 5, 0], size=[2, 0.2, 6], patrol=patrol)
    simulation = run([FLOOR, cloud], [-3.5, 0, 0.5], [3.5, 0, 0.5]).run(10)
    assert not simulation.trajectories[..., 1].any()
    assert simulation.arrivals.tolist() == pytest.approx([7])


def test_steep_stairs_over_a_buried_floor_are_climbed_while_the_world_changes():
    stairs = [box("Stair", [0.3 * n - 3.15, 0.15 * n, 1], [0.3, 0.3 * n, 2], "Ground") for n in range(1, 11)]
    patrol = {"points": [[-7.5, 0, -1.5], [-5.5, 0, -1.5]], "speed": 20}
    fan = SceneObject(shape="box", layer="UnWalk", size=[0.2, 1, 0.2], patrol=patrol)
    simulation = run([FLOOR, DECK, *stairs, fan], [-4.5, 0, 1.5], [3.5, 3, 1.5]).run(20)
    length = find_path(simulation.grid, (-4.5, 0, 1.5), (3.5, 3, 1.5)).length
    assert simulation.arrivals.tolist() == pytest.approx([length])


@pytest.mark.parametrize(("seconds", "arrival"), [(None, 7 + np.sqrt(13)), (0, 7), (10, 17)])
@pytest.mark.parametrize("dt", [0.013, 30])
def test_a_link_takes_its_seconds(dt, seconds, arrival):
    ladder = {"from": [-1.5, 0, 0.5], "to": [0.5, 3, 0.5], "seconds": seconds}
    simulation = run([FLOOR, DECK], [-5.5, 0, 0.5], [3.5, 3, 0.5], [ladder])
    while not simulation.done:
        simulation.step(dt)
    assert simulation.arrivals.tolist() == pytest.approx([arrival])


def test_one_on_a_link_goes_on_to_its_end_when_the_way_beyond_is_shut():
    lift = {"from": [-1.5, 0, 0.5], "to": [0.5, 3, 0.5], "seconds": 4}
    simulation = run([FLOOR, DECK], [-1.5, 0, 0.5], [6.5, 3, 0.5], [lift])
    simulation.step(1)
    simulation.level = simulation.level.add(box("Gate", [3, 4, 0], [0.2, 2, 4]))
    simulation.step(1)
    assert simulation.positions.tolist() == [[-0.5, 1.5, 0.5]]
    assert (simulation.run().states, simulation.positions.tolist()) == (("waiting",), [[0.5, 3, 0.5]])
    simulation.level = simulation.level.remove("Gate")
    assert simulation.run().states == ("arrived",)


def test_a_drop_goes_over_the_edge_and_not_through_it():
    simulation = run([FLOOR, DECK], [3.5, 3, 0.5], [-5.5, 0, 0.5], max_drop=3).run()
    assert simulation.states == ("arrived",)
    x, y, _ = simulation.trajectories[0].T
    assert (y[x > -0.5] == 3).all()


@pytest.mark.parametrize(("x", "wall", "keys"), [(0.6, 0.93, {}), (0.05, 0.3, {"agent_radius": 0.1})])
def test_an_agent_and_its_target_keep_to_their_side_of_a_thin_wall(x, wall, keys):
    objects = [FLOOR, box("Wall", [wall, 1, 0], [0.04, 2, 4])]
    simulation = run(objects, [x, 0, 0.5], [3.5, 0, 0.5], **keys).run()
    assert simulation.states == ("waiting",)
    assert simulation.trajectories[..., 0].max() < wall
    assert run(objects, [3.5, 0, 0.5], [x, 0, 0.5], **keys).run().states == ("waiting",)
