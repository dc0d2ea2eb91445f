"""Who walks where: the player, the target and the agents, from scripts' references and from names."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from scene.formats.unity.grid_script import GridScript
from scene.formats.unity.records import CAMERA, CHARACTER, NAVMESH_AGENT, OFF_MESH_LINK, SCRIPT, Fields, Ref
from scene.formats.unity.scripts import numbers, spelled, words
from scene.formats.unity.tree import GameObject
from scene.sections import Agent
from scene.support.values import folded

_ENDINGS = ("", "position", "pos", "point", "transform", "object")
_PLAYER = [name + ending for ending in _ENDINGS for name in ("player", "seeker", "start")]
_TARGET = [name + ending for ending in _ENDINGS for name in ("target", "destination", "goal", "end")]
_START_NAME = ("start", "player start", "player spawn")
_GOAL_NAME = ("target", "destination", "goal", "finish", "exit", "end")
_WHOLES = (CAMERA, CHARACTER, NAVMESH_AGENT, OFF_MESH_LINK)


def find_walkers(
    objects: list[GameObject],
    by_id: dict[int, GameObject],
    grid: GridScript | None,
    is_scenery: Callable[[GameObject], bool],
) -> dict[str, Any]:
    """Return a Scene's `player`, `target` and `agents`."""

    def pointed_at(scripts: list[Fields], *names: str) -> GameObject | None:
        found = (
            by_id.get(value.id)
            for fields in scripts
            for wanted in names
            for name, value in fields.items()
            if isinstance(value, Ref) and not value.guid and spelled(name) == wanted
        )
        return next((item for item in found if item and not item.unplaced), None)

    def tagged(tag: str) -> GameObject | None:
        return next((item for item in placed if item.fields.get("m_TagString") == tag and not is_scenery(item)), None)

    placed = [item for item in objects if item.live and not item.unplaced and not item.is_ui]
    by_name = {folded(item.name): item for item in reversed(placed)}
    local = sorted(scripts_of(grid.owner), key=lambda fields: fields is not grid.fields) if grid else []
    goals: dict[GameObject, GameObject] = {}
    speeds: dict[GameObject, float] = {}
    scripted = [item for item in placed for component in item.components if component.kind == SCRIPT]
    for item in sorted(dict.fromkeys(scripted), key=lambda item: item.name):
        for fields in [] if grid and item is grid.owner else scripts_of(item):
            goal = pointed_at([fields], "target")
            if goal and (pointed_at([fields], "seeker") not in (None, item) or is_scenery(item)):
                local.append(fields)  # It finds another object's path, as the scripts beside the grid do.
            elif goal and goal is not item and item not in goals:
                goals[item] = goal
                given = (value for name, value in numbers(fields).items() if spelled(name) in ("speed", "movespeed"))
                speeds[item] = next((speed for speed in given if speed > 0), Agent.speed)

    first = next(iter(goals), None)
    player, target = pointed_at(local, *_PLAYER), pointed_at(local, *_TARGET)
    if player is None or player is (target or _goal(goals, player, first) or by_name.get("target")):
        player = (
            first
            or by_name.get("player")
            or by_name.get("seeker")
            or tagged("Player")
            or _named_like(_START_NAME, placed)
        )
    target = target or _goal(goals, player, first) or by_name.get("target") or named_goal(placed) or tagged("Finish")
    agents = []
    for item, goal in goals.items():
        place = None if goal is target else "player" if goal is player else goal.world_position
        agents.append(Agent(item.name, item.world_position, place, speeds[item]))
    return {
        "player": player and player.world_position,
        "target": target and target.world_position,
        "agents": tuple(agents),
    }


def named_goal(objects: Iterable[GameObject]) -> GameObject | None:
    return _named_like(_GOAL_NAME, objects)


def _named_like(names: tuple[str, ...], objects: Iterable[GameObject]) -> GameObject | None:
    """The object with the surest of these names. One inside a character, a camera or a link is part of that."""
    pattern = re.compile(rf"(?:the )?({'|'.join(names)})(?: (?:point|position|pos|marker|zone|node))?")
    has_a_word = re.compile("|".join(name.split()[-1] for name in names)).search  # Far quicker than `words`.
    likely = (item for item in objects if has_a_word(item.name.lower()))
    found = [(names.index(match[1]), item) for item in likely if (match := pattern.fullmatch(words(item.name)))]
    free = [(rank, item) for rank, item in found if not item.is_ui and not _is_part(item)]
    return min(free, key=lambda pair: pair[0])[1] if free else None


def _is_part(item: GameObject) -> bool:
    above = item.parent
    while above and not (is_player(above) or any(part.kind in _WHOLES for part in above.components)):
        above = above.parent
    return above is not None


def is_player(item: GameObject) -> bool:
    return item.fields.get("m_TagString") == "Player" or folded(item.name) == "player"


def _goal(goals: dict[GameObject, GameObject], *agents: GameObject | None) -> GameObject | None:
    """The target of the first of these that is an agent."""
    return next((goals[item] for item in agents if item and item in goals), None)


def scripts_of(item: GameObject) -> list[Fields]:
    """The scripts whose references count. A follow camera has a `target` too, and walks nowhere."""
    if not item.live or any(component.kind == CAMERA for component in item.components):
        return []
    return [component.fields for component in item.components if component.kind == SCRIPT]
