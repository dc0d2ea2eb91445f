"""NavMeshAgents, and where their scripts send them."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from scene.errors import SceneError
from scene.formats.unity.navmesh_components import running
from scene.formats.unity.records import NAVMESH_AGENT, Fields, Ref, number, whole
from scene.formats.unity.scripts import words
from scene.formats.unity.tree import GameObject
from scene.formats.unity.walkers import is_player, named_goal, scripts_of
from scene.sections import Agent
from scene.support.values import Vector

# Patterns for the words of a field that holds a destination, the surest first.
_ROUTE = r"way ?points?|patrol|route|^(\w+ )?points$|^(path|nodes|locations)$"
_DESTINATIONS = (r"\b(destination|dest|goal|target)s?\b", r"^(end|finish|exit)\b", r"^(the )?player\b", _ROUTE)
_NO_PLACE = r"look|aim|cam|graphic|text|\bui\b|prefab|spawn|fire|shoot|\bik\b|effect|button|panel"


class NavMeshAgent(NamedTuple):
    owner: GameObject
    agent_type: int
    feet: Vector
    speed: float
    area_mask: int
    radius: float | None = None  # None if its obstacle avoidance is off.


def find_agents(objects: list[GameObject]) -> list[NavMeshAgent]:
    """The agents that are running: the player first, and then by name."""
    agents = []
    for item, fields in running((item for item in objects if not item.unplaced), NAVMESH_AGENT):
        with suppress(SceneError):
            x, y, z = item.world_position
            feet = x, y - number(fields, "m_BaseOffset") * abs(float(item.pose.scale[1])), z
            speed = max(number(fields, "m_Speed"), 0) or Agent.speed
            mask = whole(fields, "m_WalkableMask", -1)
            agents.append(NavMeshAgent(item, whole(fields, "m_AgentTypeID"), feet, speed, mask, _radius(item, fields)))
    return sorted(agents, key=lambda agent: (not is_player(agent.owner), agent.owner.name))


def _radius(item: GameObject, fields: Fields) -> float | None:
    radius = number(fields, "m_Radius") * max(abs(float(scale)) for scale in item.pose.scale[::2])
    return radius if radius > 0 and whole(fields, "m_ObstacleAvoidanceType") else None


class Destinations:
    """Guesses where agents go. `by_id` has each object by the id of anything on it."""

    def __init__(self, objects: list[GameObject], by_id: dict[int, GameObject], agents: list[NavMeshAgent]) -> None:
        self._placed = [item for item in objects if item.live and not item.unplaced]
        self._by_id = by_id
        self._feet = {agent.owner: agent.feet for agent in agents}
        self._first_child = {item.parent: item for item in reversed(objects)}
        self._managers: dict[GameObject, list[Fields]] = {}  # The scripts elsewhere that point at each agent.
        for fields in (fields for item in self._placed for fields in scripts_of(item)):
            for item in (item for value in fields.values() for item in self._objects_in(value) if item in self._feet):
                self._managers.setdefault(item, []).append(fields)

    def walkers(self, agents: list[NavMeshAgent]) -> dict[str, Any]:
        """A Navigation's `player`, `target` and `agents`. The first two are the ends of a route that the game takes."""
        if not agents:
            return {}
        goals = {agent.owner: self._goal_of(agent.owner) for agent in agents}
        named = named_goal(self._placed)
        player = next(filter(is_player, self._placed), None)
        # Scripts often find their goal while the game runs, by its name or by the Player tag.
        routes = [
            *((item, goal or named) for item, goal in goals.items()),
            *((item, player) for item in goals if not is_player(item) and not (player and _is_within(player, item))),
        ]
        first, target = next(((item, goal) for item, goal in routes if goal), (agents[0].owner, None))
        made = [
            Agent(agent.owner.name, agent.feet, None if goal is target else self._place(goal), agent.speed)
            for agent, goal in zip(agents, (goals[agent.owner] for agent in agents), strict=True)
        ]
        if len(agents) > 1:  # One by itself has nobody to avoid, and keeps to its route.
            made = [replace(walker, radius=agent.radius) for walker, agent in zip(made, agents, strict=True)]
        return {"player": self._feet[first], "target": self._place(target), "agents": tuple(made)}

    def _place(self, item: GameObject | None) -> Vector | None:
        return self._feet.get(item, item.world_position) if item else None

    def _goal_of(self, agent: GameObject) -> GameObject | None:
        scripts = (scripts_of(agent), self._managers.get(agent, []))
        found = (goal for group in scripts for goal in self._pointed_at(group, _DESTINATIONS))
        return next((goal for goal in found if not _is_within(goal, agent)), None)

    def _pointed_at(self, scripts: list[Fields], patterns: Iterable[str]) -> Iterator[GameObject]:
        for pattern in patterns:
            for name, value in (pair for fields in scripts for pair in fields.items()):
                if re.search(pattern, words(name)) and not re.search(_NO_PLACE, words(name)):
                    # One object that stands for a route holds its points as children.
                    is_holder = pattern == _ROUTE and isinstance(value, Ref)
                    found = (self._first_child.get(it, it) if is_holder else it for it in self._objects_in(value))
                    yield from (item for item in found if not item.unplaced and not item.is_ui)

    def _objects_in(self, value: object) -> list[GameObject]:
        refs = value if isinstance(value, list) else [value]
        return [self._by_id[it.id] for it in refs if isinstance(it, Ref) and not it.guid and it.id in self._by_id]


def _is_within(item: GameObject | None, ancestor: GameObject) -> bool:
    while item and item is not ancestor:
        item = item.parent
    return item is not None
