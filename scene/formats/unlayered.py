"""Choosing the mask for a file that does not say which layers block."""

import math
from collections.abc import Collection, Iterable
from itertools import count
from typing import Any

import numpy as np

from scene.formats.layers import on_layers
from scene.models.nodes import named_like_unwalk
from scene.notes import TRIGGERS, WALKERS, Note
from scene.objects import SceneObject, solids_of
from scene.scene import Scene
from scene.settings import Settings
from scene.support.values import folded

# Cells along the longer side of a fitted grid: 1 m cells are kept from FEWEST to MOST.
# A smaller level gets about ENOUGH cells, and a larger one about AMPLE.
_FEWEST_CELLS, _MOST_CELLS = 5, 1536
_ENOUGH_CELLS, _AMPLE_CELLS = 64, 1024
_WIDEST_BODY = 3.0  # Metres.


def settle_layers(level: Scene, *, blender: bool = False, given: Collection[str] = ()) -> Scene:
    """Make the layers named like UnWalk the mask. With none, make everything an obstacle, and warn of that.

    `given` names the `[grid]` keys that the user set. They are kept, as is any that differs from its default.
    """
    settings = level.settings
    given = {*given, *(key for key, value in settings.items() if value != Settings().get(key))}
    if "unwalkable" in given:
        return level
    if mask := [layer for layer in _layers(level) if named_like_unwalk(layer)]:
        return level.replace(settings=settings.overridden({"unwalkable": mask, "floor": settings.floor}))

    bodies = walkers(level)
    taken = {folded(item.layer) for position, item in enumerate(level.objects) if position not in bodies}
    walkers_layer = next(name for n in count(1) if folded(name := WALKERS + f" {n}" * (n > 1)) not in taken)
    triggers = {position: level.objects[position].layer + TRIGGERS for position in level._inner.triggers - bodies}
    own_layers = {position: level.objects[position].layer for position in bodies}
    level = on_layers(level, dict.fromkeys(bodies, walkers_layer) | triggers)._inner.but(own_layers=own_layers)
    walked_on = {
        folded(layer)
        for layer in (walkers_layer, *triggers.values(), *(settings.ground or ()), *(settings.costs or ()))
    }
    mask = [layer for layer in _layers(level) if folded(layer) not in walked_on]
    if not mask:
        return level

    keys: dict[str, Any] = {"unwalkable": [*mask, "UnWalk"], "floor": settings.floor}  # UnWalk, for what is added.
    if settings.floor is None and "ground" not in given:
        keys["floor"] = "auto"
    if given.isdisjoint({"node_radius", "size", "agent_height"}) and (radius := _round_radius(_width(level.objects))):
        keys["node_radius"] = radius
    level = level.replace(settings=settings.overridden(keys))
    return level._inner.with_notes([*level._inner.notes, _note(keys, blender, bool(triggers))])


def marks_obstacles(level: Scene) -> bool:
    return any(map(named_like_unwalk, _layers(level)))


def still_guessed(level: Scene) -> bool:
    """Whether a scene carries the guess that everything is an obstacle, with a mask that nobody has narrowed since."""
    mask = set(map(folded, level.settings.unwalkable))
    guessed = any(note.kind == "guess" and note.applies(level.settings) for note in level._inner.notes)
    return guessed and all(
        folded(layer) in mask or layer.startswith(WALKERS) or layer.endswith(TRIGGERS) for layer in level.layers
    )


def _note(keys: dict[str, Any], blender: bool, triggers: bool) -> str:
    text = "no layers mark the obstacles (none is named like 'UnWalk'), so everything is an obstacle"
    if triggers:
        text += ", trigger volumes aside,"
    if keys["floor"] is not None:
        text += " and the grid follows the floor (--floor Y chooses its height)"
    if "node_radius" in keys:
        text += f", with node_radius {keys['node_radius']:g} to suit its size (--scale corrects a model's units)"
    text += "; to choose, put UnWalk in the obstacles' names or pass --layer UnWalk=PATTERN"
    if blender:
        text += (
            "; Blender's glTF export keeps collections only with 'Full Collection Hierarchy' ticked,"
            " and a 'layer' property only with 'Custom Properties'"
        )
    if keys["floor"] is None:
        return text
    guess = Note(text, "guess")
    guess.node_radius = keys.get("node_radius")
    return guess


def _layers(level: Scene) -> list[str]:
    """The layers that hold a collider, even one that could not be read."""
    unread = [note.layer for note in level._inner.notes if note.layer]
    return list({folded(layer): layer for layer in (*unread, *level.layers)}.values())


def walkers(level: Scene) -> set[int]:
    """The objects that are the bodies of the player, the target and the agents: by name, or by standing just there."""
    names = {"player", "target", *(folded(agent.name) for agent in level.agents)}
    places = {level.player, level.target, *(agent.position for agent in level.agents)}
    widest = min(_WIDEST_BODY, _width(level.objects) / 2)
    found: set[int] = set()
    for position, item in enumerate(level.objects):
        named = folded(item.name) in names
        if position not in found and (named or item.world_position in places):
            family = level._inner.tree.family(position)
            # An object whose origin merely happens to be there, as every origin is (0, 0, 0) in an OBJ file, stays.
            if named or _width((level.objects[member] for member in family), around=item) <= widest:
                found.update(family)
    return found


def _width(objects: Iterable[SceneObject], around: SceneObject | None = None) -> float:
    """The longer side, in metres, of the active colliders seen from above; infinite unless `around` is within."""
    bounds = np.array([solid.bounds for solid in solids_of(objects)]).reshape(-1, 6)
    if not len(bounds):
        return 0.0
    low, high = bounds[:, [0, 2]].min(axis=0), bounds[:, [3, 5]].max(axis=0)
    if around and not ((low <= around.world_position[::2]) & (high >= around.world_position[::2])).all():
        return math.inf
    return float((high - low).max())


def _round_radius(width: float) -> float | None:
    """A node radius of 1, 2 or 5 times a power of ten, if 1 m cells do not suit a level this many metres wide.

    >>> _round_radius(30), _round_radius(12_000), _round_radius(0.3)
    (None, 10.0, 0.005)
    """
    if _FEWEST_CELLS <= width <= _MOST_CELLS or width < 1e-9:
        return None
    least = width / (_AMPLE_CELLS if width > _MOST_CELLS else _ENOUGH_CELLS) / 2
    power = math.floor(math.log10(least))
    return next(radius for digit in (1, 2, 5, 10) if (radius := float(f"{digit}e{power}")) >= least)
