"""A stroke of the brush or the eraser: from where the mouse has been to the tiles that it passed over."""

import numpy as np

from pathing.audit.blockers import blockers_of
from pathing.audit.subject import Subject
from pathing.cells.neighbours import NO_CELL
from pathing.cells.stack import SUNK
from pathing.grid import Grid
from pathing.scan.rules import Rules
from pathing.view.drawing.cell_shapes import surfaces_of
from pathing.view.editor import painting
from pathing.view.editor.edits import blocking_layer
from pathing.view.editor.picking import Ray, cells_under, pick
from scene import Scene
from scene.support.arrays import Floats, Ints

PAINT, ERASE = "paint", "erase"
_MOST_ASKED = 8  # Cells, in one move, for why they are still blocked.
_INTO_A_WALL = 0.05  # Tiles. What the eraser points at lies this far behind the face that it meets.


class Stroke:
    """It finds the ground on the grid as it was at the start, since a wall that is painted may become ground itself."""

    def __init__(self, tool: str, grid: Grid, below: float) -> None:
        self.tool = tool
        self._canvas = painting.Canvas.of(grid)
        self._below = below
        self._last: Floats | None = None
        self._feet = np.empty((0, 3))  # The ground that the last move passed over.

    def spot_under(self, ray: Ray) -> Floats | None:
        """The point that a ray means: on the floor that the stroke is on, or else on the first. None off the grid."""
        grid, cells = self._canvas.grid, self._canvas.grid._inner.cells
        met = cells_under(cells, ray, self._below)
        if self._last is not None and cells.stack is not None:
            met = met[np.argsort(np.abs(cells.heights[met] - self._last[1]) > SUNK, kind="stable")]
        # A wall hides the cells behind it, so an eraser that points at one means that wall.
        found = pick(grid, (), ray, self._below) if self.tool == ERASE else None
        if found and grid.scene and (item := grid.scene[found.handle.path]).tiles is not None and item._inner.solid:
            inside = found.point + ray.direction * _INTO_A_WALL * self._canvas.width
            return inside.clip(max=(np.inf, item._inner.solid.bounds[1] + self._canvas.rise / 2, np.inf))
        return np.array(cells.center(met[0])) if len(met) else None

    def extended(self, level: Scene, ray: Ray) -> Scene:
        """The scene once the stroke has gone on to a ray, in a straight line from the last."""
        spot = self.spot_under(ray)
        if spot is None and self._last is not None:
            spot = ray.at_height(self._last[1])
        if spot is None:
            return level
        canvas = self._canvas
        feet = self._ground_between(spot if self._last is None else self._last, spot)
        self._last = spot
        if self.tool == ERASE:
            self._feet = feet
            return painting.erased(level, np.vstack([feet, spot]), canvas.rise / 2)
        ends = np.array([end for end in (level.player, level.target) if end]).reshape(-1, 3)
        is_end = (canvas.tiles_at(feet)[:, None] == canvas.tiles_at(ends)).all(axis=2)
        if canvas.grid._inner.cells.stack is not None:
            is_end &= np.abs(feet[:, 1, None] - ends[:, 1]) <= canvas.rise + SUNK
        self._feet = feet[~is_end.any(axis=1)]
        return painting.painted(level, canvas, self._feet)

    def shortfall(self, grid: Grid) -> str | None:
        """What to say if the last move has not left its cells as the user meant. `grid` is the one that it led to."""
        cells = grid._inner.cells
        passed = cells.at(self._feet)
        if self.tool == PAINT:
            is_low = np.abs(cells.heights[passed] - self._feet[:, 1]) <= Rules.of(grid.settings).max_step
            if (cells.walkable[passed] & is_low).any():
                return (
                    f"By this grid's settings, a wall on layer {blocking_layer(grid.settings)!r} does not block there"
                )
            return None
        return _what_is_left(grid, passed)

    def _ground_between(self, start: Floats, end: Floats) -> Floats:
        """(n, 3) points of the ground, one in each tile of a line. Among storeys it follows the floor of `start`."""
        canvas, cells = self._canvas, self._canvas.grid._inner.cells
        tiles = line_of_tiles(*canvas.tiles_at(np.array([start, end])).clip(-canvas.shape, 2 * canvas.shape))
        tiles = tiles[((tiles >= 0) & (tiles < canvas.shape)).all(axis=1)]
        feet = canvas.middles(tiles, np.full(len(tiles), end[1]))
        passed = cells.at_clamped(feet)
        if cells.stack is not None:
            is_surface, climb, height = surfaces_of(cells), canvas.width + SUNK, start[1]
            ends_here = (tiles == canvas.tiles_at(end)).all(axis=1)
            for row in np.flatnonzero(~ends_here).tolist():
                face = int(cells.faces_of(passed[row : row + 1])[0])
                cell = cells.at_height(face, height + canvas.width)
                is_floor = is_surface[cell] and abs(cells.heights[cell] - height) <= climb
                passed[row] = cell if is_floor else NO_CELL
                height = cells.heights[cell] if is_floor else height
            passed[~is_surface[passed]] = NO_CELL
        feet[:, 1] = cells.heights[passed]
        return feet[passed != NO_CELL]


def line_of_tiles(start: Ints, end: Ints) -> Ints:
    """The tiles from one to another, each sharing a side with the last, so that nobody slips between two corners.

    >>> line_of_tiles(np.array([0, 0]), np.array([2, -1])).tolist()
    [[0, 0], [1, 0], [1, -1], [2, -1]]
    """
    spans = np.abs(end - start)
    crossings = np.concatenate([(np.arange(span) + 0.5) / max(span, 1) for span in spans])
    steps = np.diag(np.sign(end - start)).repeat(spans, axis=0)[np.argsort(crossings, kind="stable")]
    return np.vstack([start, start + steps.cumsum(axis=0)])


def _what_is_left(grid: Grid, passed: Ints) -> str | None:
    """Why a cell that the eraser has passed over is still blocked, unless only by the tiles round it."""
    assert grid.scene is not None
    blocked = passed[~grid._inner.cells.walkable[passed]][-_MOST_ASKED:]
    for blockers in blockers_of(Subject(grid), blocked):
        for blocker in blockers:
            if blocker.object is None or grid.scene[blocker.object].tiles is None:
                return f"Only walls of tiles can be erased. This cell stays blocked: {blocker}"
    return None
