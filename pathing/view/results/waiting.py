"""Colouring the floor by the time that a simulation's agents have lost on it."""

from collections.abc import Sequence
from typing import Any

from pathing.simulation.simulation import Simulation
from pathing.view.drawing.coloring import Coloring, heat

WAITING = "waiting"


def is_waiting(color_by: object) -> bool:
    return isinstance(color_by, str) and color_by.lower() == WAITING


def waiting_coloring(things: Sequence[Any]) -> Coloring:
    simulation = next((thing for thing in things if isinstance(thing, Simulation)), None)
    if simulation is None:
        raise ValueError(f"color_by={WAITING!r} shows where a simulation's agents lost time, so it needs a Simulation")
    crowd = simulation._inner.crowd
    if crowd is None:
        raise ValueError("these agents pass through one another, so none waits; use Simulation(level, avoid=True)")
    return heat(simulation.grid._inner.cells, crowd.waiting, "time lost to others", " s")
