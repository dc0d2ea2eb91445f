"""Choosing which of its navigations a scene is scanned by."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from scene.errors import SceneError
from scene.navigation import COLLIDERS, Navigation
from scene.notes import Note
from scene.objects import solids_of
from scene.scene import Scene
from scene.settings import is_other_method
from scene.support.limits import MAX_CELLS
from scene.support.values import Vector, folded
from scene.support.words import listing


def named_navigation(level: Scene, name: str) -> Navigation | None:
    """The one with this name, or whose bake is saved at this path. None for "colliders"."""
    navigations = level._inner.navigations
    found = [item for item in navigations if item.name == name]
    if not found and folded(name) == COLLIDERS:
        return None
    found = found or [item for item in navigations if folded(item.name) == folded(name)]
    found = found or [item for item in navigations if item.bake and _means(name, item.bake.asset, level._inner.source)]
    if not found:
        choices = listing([*level.navigations, COLLIDERS], most=30)
        raise SceneError(f"navigation {name!r} is none of this scene's, nor the asset of one; choose from {choices}")
    return found[0]


def _means(name: str, asset: Path | None, source: Path | None) -> bool:
    """A path may start from the working folder, or from the scene's or any above it, as Unity's `Assets/…` does."""
    if asset is None or "\0" in name:
        return False
    path = Path(os.path.expanduser(name.replace("\\", "/")))  # noqa: PTH111 (Path's own raises for "~old.asset")
    folders = (Path(), asset.parent, *(source.parents if source else ()))
    return any(os.path.realpath(folder / path) == os.path.realpath(asset) for folder in folders)


def is_built_in_play(level: Scene, navigation: Navigation) -> bool:
    """Whether a NavMesh has no saved bake and far too many voxels, as one that a game builds round its player has."""
    if navigation.bake is None or navigation.bake.asset or navigation.bake.size:
        return False
    bounds = np.array([solid.bounds for solid in solids_of(level.objects)]).reshape(-1, 3)
    area = np.ptp(bounds[:, ::2], axis=0).prod() if len(bounds) else 0.0
    return bool(area > MAX_CELLS * (2 * navigation.settings.node_radius) ** 2)


def navigating_by(
    level: Scene, navigation: Navigation, given: Mapping[str, Any], *, as_read: Scene | None, is_asked: bool
) -> Scene:
    """The scene with a navigation's settings, under the `given` keys, and with its walkers and links.

    Its walkers replace those that the scene had `as_read` from Unity's file, and not those of a later scene file.
    """

    def end(role: str) -> Vector | None:
        own, offered = getattr(level, role), getattr(navigation, role)
        return (offered or own) if own == getattr(as_read, role, None) else own

    guessed = as_read.agents if as_read and navigation.agents else ()
    agents = [agent for agent in level.agents if agent not in guessed]
    names = {agent.name for agent in agents}
    chosen = level.replace(
        settings=navigation.settings.overridden(given),
        player=end("player"),
        target=end("target"),
        agents=[*agents, *(agent for agent in navigation.agents if agent.name not in names)],
        links=[*navigation.links, *level.links],
    )
    if not is_other_method(navigation.settings.method):  # A scan by colliders follows none, so it keeps the warnings.
        chosen = chosen._inner.with_notes(chosen._inner.notes_of(navigation))
    return chosen._inner.but(navigation=navigation, navigation_is_asked=is_asked, by_colliders=level.settings)


def naming_the_others(level: Scene) -> Scene:
    """The scene with a warning that says what else it could be scanned by, if anything."""
    used = level._inner.navigation
    others = [item.name for item in level._inner.navigations if item is not used]
    if not others:
        return level
    start = f"it is scanned by {used.name!r}, and also has" if used else "it is scanned by its colliders, but has"
    note = Note(f"{start} the navigation {listing(others)}; --navigation NAME chooses", "unsure", keys=("method",))
    return level._inner.with_notes([*level._inner.notes, note])
