"""Who walks in a scene, where each starts, and what is amiss with that."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from pathing.grid import Grid
from pathing.routing.route import Route
from pathing.simulation.walker import starting_position
from scene import Scene, SceneError
from scene.sections import Agent
from scene.support.values import Vector


class Entry(NamedTuple):
    """An agent as it joins a run, or goes on in one whose scene has been edited."""

    agent: Agent
    position: Vector
    was: int | None = None  # Its number before the edit, if it carries on from where it was.
    arrival: float = math.inf
    route: Route | None = None


def agents_of(level: Scene) -> tuple[Agent, ...]:
    if level.agents:
        return level.agents
    if level.player is None:
        raise SceneError("nobody walks in this scene: give it a [player] or [[agents]], here or in a file based on it")
    return (Agent("Player", level.player),)


def placed(agent: Agent, grid: Grid) -> tuple[Entry, list[str]]:
    """An agent on a free cell, and a warning if it had to be moved to one."""
    position, fault = starting_position(grid, agent.position)
    return Entry(agent, position), [f"agent {agent.name!r} is {fault}"] if fault else []


def earlier_numbers(agents: Sequence[Agent], earlier: Sequence[Agent]) -> list[int | None]:
    """Each agent's number among those before an edit. They are known by name, and namesakes by their order."""
    numbers = defaultdict(list)
    for number, agent in reversed(list(enumerate(earlier))):
        numbers[agent.name].append(number)
    return [numbers[agent.name].pop() if numbers[agent.name] else None for agent in agents]
