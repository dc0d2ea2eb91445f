"""Film: a simulation's run as a still level and things that move over it, which a web page plays by itself."""

import copy
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pathing.cells.neighbours import NO_CELL
from pathing.grid import scanned_scene
from pathing.scan.rescan import rescan
from pathing.simulation.patrols import patrols_of, posed
from pathing.simulation.simulation import Simulation
from pathing.view.drawing import palette
from pathing.view.drawing.drawing import Drawing
from pathing.view.drawing.parts import Part, rim
from pathing.view.results.simulations import bodies_of, cast_of, draw_patrols
from scene import Scene
from scene.support.arrays import Floats, Ints

_MOST_POSITIONS = 400_000  # Of all that moves, in all frames. The page fills in between frames.
_FEWEST_FRAMES, _MOST_FRAMES = 40, 1200
_MOST_SCANS, _MOST_SCANNED_CELLS = 240, 30_000_000


class Mover(NamedTuple):
    """A part whose points belong, in equal runs, to some of a film's tracks, and are moved by them."""

    part: Part
    tracks: range


class Film:
    """The run so far. For a simulation that has not begun, it is the run that a copy of it makes."""

    def __init__(self, shown: Drawing, simulation: Simulation) -> None:
        self.opens_at = simulation.time
        run = simulation if simulation.time else copy.deepcopy(simulation).run()
        self.arrivals, self.cast = run.arrivals, cast_of(run)
        self.keeps_trails = shown.coloring is None  # Long ones would hide the colours of the floor.
        self._level, self._patrols = run.level, patrols_of(run.level)
        self.stage = self._stage(shown, run)
        moving = self._moving(shown)
        count = min(max(_MOST_POSITIONS // (len(run.names) + len(moving) + 1), _FEWEST_FRAMES), _MOST_FRAMES)
        frames = np.unique(np.linspace(0, len(run.times) - 1, count).round().astype(np.int64))
        self.times: Floats = run.times[frames]
        feet = np.array([shown.feet(trail, walking=True) for trail in run.trajectories[:, frames]])
        scenes = list(self._scenes(self.times))
        # (tracks, frames, 3): the agents' feet, then the target's, then how far each patrolling object has moved.
        tracks = [*feet, shown.feet([level.target or (0, 0, 0) for level in scenes])]
        bodies = bodies_of(shown, run, np.zeros((len(feet), 3)))
        self.movers, self.agent_height = [Mover(bodies, range(len(feet)))], bodies.leeway
        if run.level.target is not None:
            target = rim(np.zeros((1, 3)), max(shown.unit, bodies.leeway), palette.TARGET)
            self.movers.append(Mover(target, range(len(feet), len(feet) + 1)))
        for path, parts in moving.items():
            self.movers += [Mover(part, range(len(tracks), len(tracks) + 1)) for part in parts]
            tracks.append(np.array([level[path].world_position for level in scenes]) - run.level[path].world_position)
        self.tracks: Floats = np.array(tracks)

    def shut_cells(self) -> Iterator[tuple[float, Ints]]:
        """From each of some times on, the cells of the stage that patrolling objects block."""
        grid, open_cells = self.stage.grid, self.stage.cells
        assert grid is not None and open_cells is not None
        count = min(max(_MOST_SCANNED_CELLS // len(open_cells), _FEWEST_FRAMES), _MOST_SCANS)
        times = self.times[:: math.ceil(len(self.times) / count)] if self._patrols else self.times[:0]
        last = None
        for time, level in zip(times.tolist(), self._scenes(times), strict=True):
            grid = rescan(grid, level)
            now = grid._inner.cells
            twins = open_cells.counterparts(now)
            is_there = (twins != NO_CELL) & (np.abs(now.heights[twins] - open_cells.heights) < 1e-6)
            shut = np.flatnonzero(open_cells.walkable & ~(now.walkable[twins] & is_there))
            if last is None or not np.array_equal(shut, last):
                yield time, (last := shut)

    def _scenes(self, times: Floats) -> Iterator[Scene]:
        level = self._level
        for time in times.tolist():
            yield (level := posed(level, self._patrols, time))

    def _stage(self, shown: Drawing, run: Simulation) -> Drawing:
        """The level without what moves, cut as the still picture is."""
        level, stage = run.level, Drawing()
        for path in self._patrols:
            level = level.update(path, active=False)
        grid = rescan(run.grid, level) if self._patrols else run.grid
        stage.set_coloring(shown.coloring if grid._inner.cells.numbered_as(run.grid._inner.cells) else shown.color_by)
        stage.set_grid(grid)
        draw_patrols(stage, run.level)
        stage.set_ends(run.level.player if run.level.agents else None, None, are_met=True)
        stage.cutaway = shown.cutaway
        stage.set_cut(shown.below)
        return stage

    def _moving(self, shown: Drawing) -> dict[str, list[Part]]:
        """For each object that patrols, the parts of it and of those under it that have no patrol of their own."""
        assert shown.grid is not None
        level, carriers = scanned_scene(shown.grid), dict[str, str]()
        tree = level._inner.tree
        for path in sorted(self._patrols, key=lambda path: -len(tree.family(tree.find(path)))):
            carriers |= dict.fromkeys((tree.paths[member] for member in tree.family(tree.find(path))), path)
        items = [item for item in level._inner.owners.values() if item.path in carriers]
        return {path: shown.parts_of(item for item in items if carriers[item.path] == path) for path in self._patrols}
