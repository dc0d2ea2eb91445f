"""Choosing the mask for a file that does not say which layers block."""

import math
import re
from collections.abc import Collection, Iterable
from itertools import count
from typing import Any

import numpy as np

from scene.formats.backdrops import find_backdrops
from scene.formats.layers import on_layers
from scene.models.nodes import named_like_unwalk
from scene.notes import BACKDROP, TRIGGERS, WALKERS, Note, own_layer
from scene.objects import SceneObject, solids_of
from scene.scene import Scene
from scene.settings import Settings
from scene.support.values import folded
from scene.support.words import flag_value, listing

# Cells along the longer side of a fitted grid: 1 m cells are kept from FEWEST to MOST.
# A smaller level gets about ENOUGH cells, and a larger one about AMPLE.
_FEWEST_CELLS, _MOST_CELLS = 5, 1536
_ENOUGH_CELLS, _AMPLE_CELLS = 64, 1024
_WIDEST_BODY = 3.0  # Metres.
_OBSTACLES = re.compile(r"obst|wall|block|barrier|impass|no[nt][ _-]?walk")


def settle_layers(
    level: Scene, *, blender: bool = False, has_layers: bool = False, given: Collection[str] = ()
) -> Scene:
    """Make the layers named like UnWalk the mask. With none, make everything an obstacle, and warn of that.

    `given` names the `[grid]` keys that the user set. They are kept, as is any that differs from its default.
    `has_layers` says that the file's format has layers of its own, as Unity's does.
    """
    settings = level.settings
    given = {*given, *(key for key, value in settings.items() if value != Settings().get(key))}
    if "unwalkable" in given:
        return level
    if mask := [layer for layer in _layers(level) if named_like_unwalk(layer)]:
        return level.replace(settings=settings.overridden({"unwalkable": mask, "floor": settings.floor}))

    layers = _layers(level)
    bodies = walkers(level)
    triggers = level._inner.triggers - bodies
    backdrops = find_backdrops(level, ignored=bodies | triggers)
    far = backdrops.apart | backdrops.underfoot
    moved = _walkers_layers(level, bodies, has_layers=has_layers)
    moved |= {position: level.objects[position].layer + TRIGGERS for position in triggers}
    moved |= {position: level.objects[position].layer + BACKDROP for position in far}
    own_layers = {position: level.objects[position].layer for position in bodies | far}
    level = on_layers(level, moved)._inner.but(own_layers=own_layers)
    walked_on = {folded(layer) for layer in (*(settings.ground or ()), *(settings.costs or ()))}
    aside = {folded(layer) for layer in moved.values()} - {folded(moved[position]) for position in backdrops.underfoot}
    mask = [layer for layer in _layers(level) if folded(layer) not in walked_on | aside]
    if not mask:
        return level

    keys: dict[str, Any] = {"unwalkable": [*mask, "UnWalk"], "floor": settings.floor}  # UnWalk, for what is added.
    if settings.floor is None and "ground" not in given:
        keys["floor"] = "auto"
    width = _width(item for position, item in enumerate(level.objects) if position not in far | triggers)
    radius = _round_radius(max(width, _FEWEST_CELLS) if far else width)
    if radius and given.isdisjoint({"node_radius", "size", "agent_height"}):
        keys["node_radius"] = radius
    level = level.replace(settings=settings.overridden(keys))
    text = _guess(keys, bool(triggers), *([level.objects[p].path for p in sorted(kind)] for kind in backdrops))
    text = _with_remedy(text, layers if has_layers or len(layers) > 1 else [], level, blender=blender)
    note = Note(text, "advice" if keys["floor"] is None else "guess")
    note.node_radius, note.sets_aside = keys.get("node_radius"), True
    return level._inner.with_notes([*level._inner.notes, note])


def _walkers_layers(level: Scene, bodies: set[int], *, has_layers: bool) -> dict[int, str]:
    """Where each body goes. If its layer is its author's choice, the new one remembers it."""
    taken = {folded(item.layer) for position, item in enumerate(level.objects) if position not in bodies}
    plain = next(name for n in count(1) if folded(name := WALKERS + f" {n}" * (n > 1)) not in taken)
    layers = {position: level.objects[position].layer for position in bodies}
    return {
        position: f"{WALKERS} ({own_layer(layer)})"
        if has_layers or own_layer(layer) not in ("Default", plain)
        else plain
        for position, layer in layers.items()
    }


def marks_obstacles(level: Scene) -> bool:
    return any(map(named_like_unwalk, _layers(level)))


def still_guessed(level: Scene) -> bool:
    """Whether a scene carries the guess that everything is an obstacle, with a mask that nobody has narrowed since."""
    mask = set(map(folded, level.settings.unwalkable))
    guessed = any(note.kind == "guess" and note.applies(level.settings) for note in level._inner.notes)
    return guessed and all(
        folded(layer) in mask or layer.startswith(WALKERS) or layer.endswith((TRIGGERS, BACKDROP))
        for layer in level.layers
    )


def _guess(keys: dict[str, Any], has_triggers: bool, apart: list[str], underfoot: list[str]) -> str:
    text = "everything is an obstacle"
    if aside := ["trigger volumes"] * has_triggers + [f"the backdrop {listing(apart, most=2)}"] * bool(apart):
        text += f", {' and '.join(aside)} aside" + "," * (keys["floor"] is not None)
    if keys["floor"] is not None:
        text += " and the grid follows the floor (--floor Y chooses its height)"
    if underfoot:
        text += f", only where things stand on {listing(underfoot, most=2)} (--size widens it)"
    if "node_radius" in keys:
        text += f", with node_radius {keys['node_radius']:g} to suit its size (--scale corrects a model's units)"
    return text


def _with_remedy(guess: str, layers: list[str], level: Scene, *, blender: bool) -> str:
    """`layers` are those that the file's author made, if any."""
    if any("unwalkable" in note.keys or "--unwalkable" in note for note in level._inner.notes):
        return guess  # A warning about a script has given better advice.
    if likely := [layer for layer in layers if _OBSTACLES.search(folded(layer))]:
        return f"{guess}; if only {listing(likely)} should block, pass --unwalkable {flag_value(likely)}"
    text = f"no layers mark the obstacles (none is named like 'UnWalk'), so {guess}; to choose, "
    if len(layers) > 1:
        return text + f"pass --unwalkable with some of {listing(layers)}"
    text += "put UnWalk in the obstacles' names or pass" if not layers else "put them on a layer named UnWalk or pass"
    text += " --layer UnWalk=PATTERN"
    if blender:
        text += (
            "; Blender's glTF export keeps collections only with 'Full Collection Hierarchy' ticked,"
            " and a 'layer' property only with 'Custom Properties'"
        )
    return text


def _layers(level: Scene) -> list[str]:
    """The layers that hold a collider, even one that could not be read."""
    unread = [note.layer for note in level._inner.notes if note.layer]
    return list({folded(layer): layer for layer in (*unread, *level.layers)}.values())


def walkers(level: Scene) -> set[int]:
    """The objects that are the bodies of the player, the target and the agents: by name, or by standing just there."""
    places = {level.player, level.target, *(agent.position for agent in level.agents)}
    agents = {(folded(agent.name), agent.position) for agent in level.agents}
    # An agent's name may be as common as "Cube", so it counts alone only if no object of that name is in its place.
    unmatched = agents - {(folded(item.name), item.world_position) for item in level.objects} if agents else agents
    names = {"player", "target", *(name for name, _ in unmatched)}
    widest = min(_WIDEST_BODY, _width(level.objects) / 2)
    found: set[int] = set()
    for position, item in enumerate(level.objects):
        named = folded(item.name) in names or (folded(item.name), item.world_position) in agents
        if position not in found and (named or item.world_position in places):
            family = level._inner.tree.family(position)
            solid = (level.objects[member] for member in family if member not in level._inner.triggers)
            # An object whose origin merely happens to be there, as every origin is (0, 0, 0) in an OBJ file, stays.
            if named or _width(solid, around=item) <= widest:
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
