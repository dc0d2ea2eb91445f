"""How each agent of a simulation has fared."""

from typing import NamedTuple

import numpy as np

from pathing.simulation.simulation import Simulation
from pathing.wording import describe_route, position
from scene.support.values import Vector
from scene.support.words import one_line


class Outcome(NamedTuple):
    name: str
    state: str
    arrival: float  # Seconds; infinite if it has not arrived.
    distance: float  # Metres covered.
    position: Vector
    status: str  # Of its latest route.


def outcomes(simulation: Simulation) -> list[Outcome]:
    distances = np.linalg.norm(np.diff(simulation.trajectories, axis=1), axis=2).sum(axis=1)
    measures = (array.tolist() for array in (simulation.arrivals, distances, simulation.positions))
    statuses = (route.status for route in simulation.routes)
    return [Outcome(*row) for row in zip(simulation.names, simulation.states, *measures, statuses, strict=True)]


def summary(simulation: Simulation) -> str:
    states = simulation.states
    waiting = f", {states.count('waiting')} waiting" if "waiting" in states else ""
    return f"{states.count('arrived')} of {len(states)} arrived in {simulation.time:.1f} s{waiting}"


def describe_outcomes(simulation: Simulation) -> str:
    """A line for each agent, in the order of arrival, and one for them all."""
    shown = {name: one_line(name) for name in simulation.names}
    width = min(max(map(len, shown.values())), 24)
    lines = []
    for outcome, route in sorted(zip(outcomes(simulation), simulation.routes, strict=True), key=lambda o: o[0].arrival):
        if outcome.state == "arrived":
            words = f"arrived at {outcome.arrival:.2f} s, after {outcome.distance:.1f} m"
        elif outcome.state == "waiting" and not len(route.points):
            words = f"waiting at {position(outcome.position)}; {describe_route(route)}"
        else:
            words = f"still on its way, at {position(outcome.position)}"
        lines.append(f"{shown[outcome.name]:<{width}}  {words}")
    return "\n".join([*lines, summary(simulation)])
