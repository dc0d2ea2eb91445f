"""The A* Pathfinding Project's agents and links."""

import math
from contextlib import suppress
from typing import Any

from scene.errors import SceneError
from scene.formats.unity.navmesh_agents import Destinations, NavMeshAgent
from scene.formats.unity.records import SCRIPT, Fields, flag, ref, table, whole
from scene.formats.unity.scripts import numbers
from scene.formats.unity.tree import GameObject
from scene.formats.unity.walkers import is_player
from scene.sections import Agent, Link

_EVERY_GRAPH = -1


class Seekers:
    """The active objects that ask for paths: those with a Seeker, an AIPath, AILerp or RichAI, or a FollowerEntity."""

    def __init__(self, objects: list[GameObject], by_id: dict[int, GameObject]) -> None:
        found = [item for item in objects if item.live and not item.unplaced and any(map(_seeks, _scripts(item)))]
        found.sort(key=lambda item: (not is_player(item), item.name))
        self._agents = [NavMeshAgent(item, 0, item.world_position, _speed(item), -1) for item in found]
        self._destinations = Destinations(objects, by_id, self._agents)

    @property
    def size(self) -> dict[str, float]:
        """The `[grid]` keys for the size of the first that has one."""
        movers = (fields for agent in self._agents for fields in _scripts(agent.owner) if _seeks(fields))
        sizes = (numbers(table(fields, "shape") or fields) for fields in movers)
        size = next((size for size in sizes if min(size.get("radius", 0), size.get("height", 0)) > 0), None)
        return {"agent_radius": size["radius"], "agent_height": size["height"]} if size else {}

    def walkers(self, graph: int) -> dict[str, Any]:
        """A Navigation's `player`, `target` and `agents`, from those that may use the graph of this number."""
        return self._destinations.walkers([agent for agent in self._agents if _graph_mask(agent.owner) >> graph & 1])


def node_links(running: list[tuple[GameObject, Fields]], by_id: dict[int, GameObject]) -> tuple[Link, ...]:
    """The NodeLinks and NodeLink2s among some scripts."""
    links = []
    for item, fields in running:
        if fields.keys() >= {"end", "costFactor", "oneWay"} and not flag(fields, "deleteConnection"):
            end = None if ref(fields, "end").guid else by_id.get(ref(fields, "end").id)
            if end and not (end.unplaced or item.unplaced):
                start, goal = item.world_position, end.world_position
                cost = math.dist(start, goal) * numbers(fields).get("costFactor", 1)
                links.append(Link(start, goal, item.path, not flag(fields, "oneWay"), cost if cost > 0 else None))
    return tuple(links)


def _scripts(item: GameObject) -> list[Fields]:
    return [component.fields for component in item.components if component.kind == SCRIPT]


def _seeks(script: Fields) -> bool:
    is_mover = "canMove" in script and not script.keys().isdisjoint({"autoRepath", "repathRate"})
    return is_mover or "startEndModifier" in script or script.keys() >= {"managedState", "movement"}


def _speed(item: GameObject) -> float:
    scripts = sorted(_scripts(item), key=_seeks, reverse=True)
    tables = (numbers(table(table(fields, "movement"), "follower") or fields) for fields in scripts)
    speeds = (found.get(name, 0) for found in tables for name in ("maxSpeed", "speed", "moveSpeed"))
    return next((speed for speed in speeds if speed > 0), Agent.speed)


def _graph_mask(item: GameObject) -> int:
    for script in filter(_seeks, _scripts(item)):
        fields = table(table(script, "managedState"), "pathfindingSettings") or script
        with suppress(SceneError):
            if "value" in table(fields, "graphMask"):
                return whole(table(fields, "graphMask"), "value")
            if "graphMask" in fields:
                return whole(fields, "graphMask")
    return _EVERY_GRAPH
