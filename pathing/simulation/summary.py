"""How each agent of a simulation has fared."""

from typing import NamedTuple

import numpy as np

from pathing.simulation.jams import bottlenecks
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
    lost: float  # Seconds lost to other agents.
    blocked_by: str | None  # The agent that keeps it from going on.


def outcomes(simulation: Simulation) -> list[Outcome]:
    distances = np.linalg.norm(np.diff(simulation.trajectories, axis=1), axis=2).sum(axis=1)
    measures = (array.tolist() for array in (simulation.arrivals, distances, simulation.positions))
    statuses = (route.status for route in simulation.routes)
    crowd, names = simulation._inner.crowd, simulation.names
    lost, blockers = (crowd.lost.tolist(), crowd.blockers) if crowd else ([0.0] * len(names), {})
    blocked_by = (names[blockers[number]] if number in blockers else None for number in range(len(names)))
    return [Outcome(*row) for row in zip(names, simulation.states, *measures, statuses, lost, blocked_by, strict=True)]


def summary(simulation: Simulation) -> str:
    states = simulation.states
    waiting = f", {states.count('waiting')} waiting" if "waiting" in states else ""
    if (crowd := simulation._inner.crowd) and crowd.is_deadlocked:
        waiting += " in a deadlock"
    return f"{states.count('arrived')} of {len(states)} arrived in {simulation.time:.1f} s{waiting}"


def describe_outcomes(simulation: Simulation) -> str:
    """A line for each agent, in the order of arrival, one for each bottleneck, and one for them all."""
    shown = {name: one_line(name) for name in simulation.names}
    width = min(max(map(len, shown.values())), 24)
    lines = []
    for outcome, route in sorted(zip(outcomes(simulation), simulation.routes, strict=True), key=lambda o: o[0].arrival):
        if outcome.state == "arrived":
            words = f"arrived at {outcome.arrival:.2f} s, after {outcome.distance:.1f} m"
        elif outcome.state == "waiting" and not len(route.points):
            words = f"waiting at {position(outcome.position)}; {describe_route(route)}"
        elif outcome.blocked_by is not None:
            words = f"blocked by {shown[outcome.blocked_by]} at {position(outcome.position)}"
        elif outcome.state == "waiting" and outcome.lost:
            words = f"waiting at {position(outcome.position)}, behind others"
        else:
            words = f"still on its way, at {position(outcome.position)}"
        if outcome.lost >= 0.05:
            words += f"; lost {outcome.lost:.1f} s to others"
        lines.append(f"{shown[outcome.name]:<{width}}  {words}")
    for place, seconds, near in bottlenecks(simulation):
        landmark = f", near {one_line(near)}" if near else ""
        lines.append(f"bottleneck at {position(place)}{landmark}: {seconds:.1f} s lost")
    return "\n".join([*lines, summary(simulation)])
