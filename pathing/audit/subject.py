"""The level under audit: its grid, scene and rules, the questions that every audit asks of them, and other scans."""

import dataclasses
import math
import os
from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from pathing.cells.neighbours import NO_CELL
from pathing.cells.steps import NO_REGION
from pathing.grid import Grid, scanned_scene
from pathing.routing.ends import End, locate
from pathing.scan.build import build_grid
from pathing.scan.fitting import fitted
from pathing.scan.graph.scan import Tested, node_tests
from pathing.scan.rescan import rescan
from pathing.scan.rules import HAIR, Body, Rules
from scene import Scene, SceneObject, load_scene
from scene.bake_input import as_colliders
from scene.errors import quietly
from scene.formats.folders import only_level_in
from scene.graph_input import graph_of
from scene.physics import probes
from scene.physics.index import Index
from scene.settings import Settings
from scene.shapes.solids import Solid
from scene.support.arrays import Bools, Floats, Ints
from scene.support.values import Vector

Level: TypeAlias = Scene | Grid | str | os.PathLike[str]


class Subject:
    """A grid with its scene and its rules. Whatever is about colliders needs a grid that has a scene."""

    def __init__(self, grid: Grid, asked: Settings | None = None) -> None:
        self.grid = grid
        self.cells = grid._inner.cells
        self.graph = graph_of(grid.scene, grid.settings)
        self.rules = Rules.of(grid.settings, self.graph)
        self._asked = asked

    @classmethod
    def of(cls, level: Level, settings: Mapping[str, Any]) -> "Subject":
        """Take whatever users pass for a level, with `[grid]` keys that override its own."""
        if isinstance(level, Grid):
            return cls(level).but(**settings) if settings else cls(level)
        if isinstance(level, str | os.PathLike):
            level = load_scene(only_level_in(level))
        if not isinstance(level, Scene):
            raise TypeError(f"a Scene, a Grid or a file's path is needed, not a {type(level).__name__}")
        return cls(build_grid(level, **settings), level._inner.settings_with(settings))

    @property
    def scene(self) -> Scene:
        """The scene to edit or to scan again."""
        assert self.grid.scene is not None
        return self.grid.scene

    @cached_property
    def level(self) -> Scene:
        """The scene whose colliders were scanned."""
        return scanned_scene(self.grid)

    @property
    def mask(self) -> tuple[str, ...]:
        """The layers of its solids that block."""
        return as_colliders(self.grid.settings).unwalkable

    @property
    def index(self) -> Index:
        return self.level._inner.index

    @cached_property
    def tested(self) -> Tested:
        """A graph's tests, and what they found."""
        tests, kept = node_tests(self.scene, self.grid.settings, self.cells.layout), self.grid._inner.surfaces
        return Tested(tests, kept.nodes if kept else tests.everywhere())

    @cached_property
    def asked(self) -> Settings:
        """The settings before the grid was fitted, so that a scan with other keys is the one that a user would get."""
        settings = self.grid.settings
        if self._asked or self.grid.scene is None or self.level.settings.size is not None:
            return self._asked or settings
        unfitted = dataclasses.replace(settings, size=None, center=self.level.settings.center)
        return unfitted if fitted(self.scene, unfitted) == settings else settings

    def but(self, **keys: Any) -> "Subject":
        """The same scene, scanned with some keys changed."""
        if self.grid.scene is None:
            raise ValueError(f"this grid has no scene, so it cannot be scanned with another {', '.join(keys)}")
        asked = self.asked.overridden(keys)
        with quietly():
            return Subject(build_grid(self.scene.replace(settings=asked)), asked)

    def without(self, solids: Collection[Solid]) -> "Subject":
        """The same cells, scanned without some colliders."""
        return Subject(rescan(self.grid, self.level._inner.without(solids)))

    def ends(self, start: End, goal: End) -> tuple[End, End]:
        """The ends that were given, or else the scene's player and target. None where there is neither."""
        player, target = (self.level.player, self.level.target) if self.grid.scene else (None, None)
        return player if start is None else start, target if goal is None else goal

    def owner(self, solid: Solid) -> SceneObject:
        return self.level._inner.owners[solid]

    def contacts(self, body: Body, feet: Floats, moves: Floats | None = None) -> list[tuple[int, Solid, float]]:
        """`probes.contacts` for bodies that stand on (n, 3) points."""
        if not body.layers or not len(feet):
            return []
        return body.contacts(self.index, feet, moves)

    def swept(self, bodies: Collection[Body], tails: Ints, heads: Ints) -> list[tuple[int, Solid]]:
        """What the bodies touch on each of n steps, as pairs of a row and a collider."""
        feet = self.cells.centers(tails)
        moves = self.cells.centers(heads) - feet
        return [(row, solid) for body in bodies for row, solid, _ in self.contacts(body, feet, moves)]

    def flown(self, tails: Ints, heads: Ints) -> list[tuple[int, Solid]]:
        """As `swept`, for drops and jumps."""
        feet, moves = flights(self.cells.centers(tails), self.cells.centers(heads))
        bodies = (body for body in self.rules.bodies if body.radius)
        return [(row % len(tails), solid) for body in bodies for row, solid, _ in self.contacts(body, feet, moves)]

    @cached_property
    def void(self) -> Bools:
        """The cells of a stack that are no surface."""
        void = np.zeros(len(self.cells), dtype=bool)
        if self.cells.stack is not None:
            void[: self.cells.face_count] = self.cells.stack.void
        return void

    def ground_under(self, cells: Ints) -> tuple[Floats, list[Solid | None]]:
        """The normal's Y and the collider of the ground at each cell's centre. The collider is None over a void."""
        if self.graph:
            _, ground = self.tested.tests.placed(cells)
            return ground.normals[:, 1], ground.solids.tolist()
        # A blocked cell of a floor may have the height of the floor beside it, and its own ground a step higher.
        is_borrowed = self.void[cells] if self.cells.stack else self.rules.follows_floor
        lift = HAIR + self.rules.max_step * is_borrowed
        origins = self.cells.centers(cells)
        origins[:, 1] = np.minimum(origins[:, 1] + lift, self.rules.ground_below)
        down = np.tile([0.0, -1.0, 0.0], (len(cells), 1))
        _, normals, solids = probes.cast(self.index, self.rules.ground, origins, down, math.inf)
        return normals[:, 1], solids.tolist()

    def region_at(self, point: Vector | None) -> int:
        cell = NO_CELL if point is None else locate(self.grid, point).cell
        return NO_REGION if cell == NO_CELL else int(self.grid._inner.graph().regions[cell])


def flights(starts: Floats, ends: Floats) -> tuple[Floats, Floats]:
    """Drops or jumps as 2n straight moves and where they begin: across at the higher end's height, and up or down."""
    across, above = starts.copy(), ends.copy()
    across[:, 1] = above[:, 1] = np.maximum(starts[:, 1], ends[:, 1])
    return np.vstack([across, ends]), np.vstack([above - across, above - ends])


def patrolling(level: Scene) -> list[Solid]:
    """The colliders that move in a simulation, so that where they stand now says little."""
    movers = (item.path for item in level.objects if item.patrol)
    return list(dict.fromkeys(solid for path in movers for solid in level._inner.solids_under(path)))
