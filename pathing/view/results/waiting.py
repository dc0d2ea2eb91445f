"""Colouring the floor by the time that a simulation's agents have lost on it."""

from collections.abc import Sequence
from typing import Any

from pathing.grid import Grid
from pathing.simulation.simulation import Simulation
from pathing.view.drawing.coloring import heat
from pathing.view.drawing.drawing import Drawing
from scene.support.arrays import Floats

WAITING = "waiting"
_MOST_PASSES = 16


def is_waiting(color_by: object) -> bool:
    return isinstance(color_by, str) and color_by.lower() == WAITING


def draw_waiting(drawing: Drawing, things: Sequence[Any]) -> None:
    simulation = next((thing for thing in things if isinstance(thing, Simulation)), None)
    if simulation is None:
        raise ValueError(f"color_by={WAITING!r} shows where a simulation's agents lost time, so it needs a Simulation")
    crowd = simulation._inner.crowd
    if crowd is None:
        raise ValueError("these agents pass through one another, so none waits; use Simulation(level, avoid=True)")
    cells = simulation.grid._inner.cells
    density = _spread(simulation.grid, crowd.waiting, float(crowd.radii.mean())) / cells.layout.width**2
    drawing.set_coloring(heat(cells, density, "time lost to others", " s/m²"))
    drawing.put("trails", None)  # They are thickest just where the colours matter.


def _spread(grid: Grid, seconds: Floats, radius: float) -> Floats:
    """Time is booked under a body's centre. This spreads it over about the body's width, but never through a wall."""
    cells, steps = grid._inner.cells, grid._inner.graph().steps
    for _ in range(min(round(1.5 * (radius / cells.layout.width) ** 2), _MOST_PASSES)):
        flows = ((cells.of_neighbours(seconds, way, 0) - seconds) * (steps >> way & 1) for way in range(8))
        seconds = seconds + sum(flows) / 9
    return seconds
