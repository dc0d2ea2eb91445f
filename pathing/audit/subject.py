"""The level under audit: its grid, and scans of it with other settings or with objects taken away."""

import dataclasses
import os
import warnings
from collections.abc import Collection, Mapping
from contextlib import AbstractContextManager
from typing import Any, NamedTuple, TypeAlias

from pathing.grid import Grid
from pathing.scan.build import build_grid, rescan
from pathing.scan.fitting import fitted
from scene import Scene, load_scene
from scene.errors import SceneWarning
from scene.formats.folders import only_level_in
from scene.settings import Settings
from scene.shapes.solids import Solid

Level: TypeAlias = Scene | Grid | str | os.PathLike[str]


class Subject(NamedTuple):
    grid: Grid
    asked: Settings  # Before the grid was fitted, so that a scan with other keys is the one that a user would get.

    @classmethod
    def of(cls, level: Level, settings: Mapping[str, Any]) -> "Subject":
        """Take whatever users pass for a level, with `[grid]` keys that override its own."""
        if isinstance(level, Grid):
            subject = cls(level, _as_asked(level))
            return subject.but(**settings) if settings else subject
        if isinstance(level, str | os.PathLike):
            level = load_scene(only_level_in(level))
        if not isinstance(level, Scene):
            raise TypeError(f"a Scene, a Grid or a file's path is needed, not a {type(level).__name__}")
        return cls(build_grid(level, **settings), level._inner.settings_with(settings))

    def but(self, **keys: Any) -> "Subject":
        """The same scene, scanned with some keys changed."""
        if self.grid.scene is None:
            raise ValueError(f"this grid has no scene, so it cannot be scanned with another {', '.join(keys)}")
        asked = self.asked.overridden(keys)
        with quietly():
            return Subject(build_grid(self.grid.scene.replace(settings=asked)), asked)


def quietly() -> AbstractContextManager[Any]:
    return warnings.catch_warnings(action="ignore", category=SceneWarning)


def without(grid: Grid, solids: Collection[Solid]) -> Grid:
    """The same cells, scanned without some colliders."""
    level = grid.scene
    assert level is not None
    return rescan(grid, level._inner.without(solids))


def patrolling(level: Scene) -> list[Solid]:
    """The colliders that move in a simulation, so that where they stand now says little."""
    movers = (position for position, item in enumerate(level.objects) if item.patrol)
    moved = (level.objects[member] for position in movers for member in level._inner.tree.family(position))
    return list({item._inner.solid: None for item in moved if item._inner.live and item._inner.solid})


def _as_asked(grid: Grid) -> Settings:
    """A grid's settings, with the size left open again if that is how it came by it."""
    level = grid.scene
    if level is None or level.settings.size is not None:
        return grid.settings
    unfitted = dataclasses.replace(grid.settings, size=None, center=level.settings.center)
    return unfitted if fitted(level, unfitted) == grid.settings else grid.settings
