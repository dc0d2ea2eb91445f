import pytest

from pathing import Simulation, load_scene
from pathing.view.drawing.drawing import Drawing
from pathing.view.results.dispatch import draw


def test_a_simulation_is_drawn_as_it_is_now_with_its_trails():
    simulation, drawing = Simulation(load_scene("doors")).run(1), Drawing()
    draw(drawing, [simulation])
    blocks = drawing.parts["agents"].points.reshape(4, -1, 3).mean(axis=1)
    assert blocks[:, ::2] == pytest.approx(simulation.positions[:, ::2])
    assert drawing.parts["trails"].points[:, ::2] == pytest.approx(simulation.trajectories.reshape(-1, 3)[:, ::2])
    assert (drawing.scene, drawing.status[:23]) == (simulation.level, "0 of 4 arrived in 1.0 s")
