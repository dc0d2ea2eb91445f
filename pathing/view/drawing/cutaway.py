"""The cutaway: a level's storeys, the heights at which it may be cut open, and where to cut it first."""

import math
from typing import NamedTuple

import numpy as np

from pathing.cells.cells import Cells
from pathing.cells.neighbours import NO_CELL
from pathing.view.drawing.cell_shapes import surfaces_of
from scene import Scene
from scene.bake_input import opaque_layers
from scene.support import values
from scene.support.arrays import Bools, Floats, Ints

WHOLE = math.inf  # The height of no cut.
DIMMED = 0.55  # The share of its opacity that a part seen through everything keeps above the cut.
_CHEST = 1.5  # Metres. A cut at this height over a floor leaves walls, and opens doorways.
_LEAST_COVERED = 16  # Cells. Fewer under a roof, as in a doorway, hide little.
_LEAST_FLOOR = 0.02  # Of the largest floor's cells. A smaller one is a landing or a table, and no storey.
_NOTCHES = 24
_MOST_PROBED = 2000


class Cutaway(NamedTuple):
    """Heights to cut at, in metres. Both lists rise, and end with WHOLE."""

    storeys: tuple[float, ...]  # One over each floor: where the keys stop.
    notches: tuple[float, ...]  # Those and more between them: where the slider stops.

    def stepped(self, below: float, up: bool) -> float:
        """The next storey's cut, or the same height when there is none."""
        if up:
            return next((height for height in self.storeys if height > below), below)
        return next((height for height in reversed(self.storeys) if height < below), below)

    def share_of(self, below: float) -> float:
        """Where the slider's knob is, from 0 to 1."""
        return int(np.searchsorted(self.notches, below)) / (len(self.notches) - 1)

    def at_share(self, share: float) -> float:
        return self.notches[round(min(max(share, 0), 1) * (len(self.notches) - 1))]


def checked_below(below: float | None) -> float | None:
    return below if below is None or below == WHOLE else values.number("below", below)


def describe_cut(below: float) -> str:
    return "" if below == WHOLE else f"cut at y = {below:,.10g} m"


def ceilings(cells: Cells) -> Floats:
    """For each cell, the height of the next surface over it, or infinity."""
    result = np.full(len(cells), np.inf)
    if cells.stack is not None:
        shared = np.concatenate([np.unique(cells.stack.hidden), np.arange(cells.face_count, len(cells))])
        shared = shared[surfaces_of(cells)[shared]]
        faces = cells.faces_of(shared)
        order = np.lexsort((cells.heights[shared], faces))
        shared, has_next = shared[order], np.diff(faces[order]) == 0
        result[shared[:-1][has_next]] = cells.heights[shared[1:][has_next]]
    return result


def has_storeys(cells: Cells | None) -> bool:
    """Whether walkable cells lie under other surfaces, so that only a cut can show them."""
    return cells is not None and cells.stack is not None and len(_headrooms(cells)) > 0


def cutaway_of(
    cells: Cells | None, level: Scene | None, below: float | None, also_drawn: Floats | None = None
) -> Cutaway | None:
    """None when there is nothing to cut: there are no storeys, and no height was asked for."""
    asked = [] if below is None or below == WHOLE else [below]
    if not asked and not has_storeys(cells):
        return None
    bottom, top = _height_range(cells, level, also_drawn)
    if asked and asked[0] < bottom:
        raise ValueError(f"a cut at y = {below:g} m leaves nothing to see: the level runs from {bottom:g} to {top:g} m")
    storeys = [height for height in _storey_cuts(cells) if height < top] if cells and has_storeys(cells) else []
    if cells is not None and cells.walkable.any():
        bottom = float(cells.heights[cells.walkable].min())
    if cells is not None and storeys:  # A mast or a sky far over the last floor must not take up the slider.
        top = min(top, max(cells.height_range[1], *storeys) + _CHEST)
    between = np.linspace(bottom, top, _NOTCHES + 1)[1:-1].tolist()
    notches = {_rounded(height, (top - bottom) / _NOTCHES) for height in between} | {*storeys, *asked}
    return Cutaway((*(storeys or asked), WHOLE), (*sorted(notches), WHOLE))


def first_cut(cutaway: Cutaway, cells: Cells, level: Scene | None, subjects: Floats) -> float:
    """The cut that takes the roof off the highest of (n, 3) points on the cells, if any of them has a roof that high.

    With no points, it is the one that opens the grid's face.
    """
    if len(subjects):
        highest = subjects[:, 1].max()
    else:
        subjects = cells.centers(np.flatnonzero(cells.walkable[: cells.face_count]))
        highest = np.median(subjects[:, 1]) if len(subjects) else WHOLE
    below = cutaway.stepped(float(highest), up=True)
    if below == WHOLE:
        return WHOLE
    subjects = subjects[:: 1 + len(subjects) // _MOST_PROBED]
    if level is not None:
        is_roofed = level.raycast(np.insert(subjects[:, ::2], 1, below, axis=1), (0, 1, 0), opaque_layers(level)).hit
    else:
        is_roofed = cells.heights[cells.at_clamped(np.insert(subjects[:, ::2], 1, 1e30, axis=1))] > below
    return below if is_roofed.any() else WHOLE


def is_roomy(cells: Cells, which: Ints) -> Bools:
    """Whether each cell is walkable with more on all four sides, as a floor's is and that on top of a wall is not."""
    roomy = cells.walkable[which]
    for direction in range(0, 8, 2):
        beside = cells.neighbours(which, direction)
        rise = np.abs(cells.heights[beside] - cells.heights[which])
        roomy &= (beside != NO_CELL) & cells.walkable[beside] & (rise <= max(cells.layout.width, 0.5))
    return roomy


def _headrooms(cells: Cells) -> Floats:
    """Metres from each covered walkable cell to the surface over it. Empty when such cells are too few to matter."""
    gaps = (ceilings(cells) - cells.heights)[cells.walkable]
    covered = gaps[np.isfinite(gaps)]
    return covered if len(covered) >= min(_LEAST_COVERED, len(gaps) / 4) else covered[:0]


def _storey_cuts(cells: Cells) -> list[float]:
    """Floors are the heights that most walkable cells share, each well apart from every larger one."""
    storey = max(float(np.quantile(_headrooms(cells), 0.25)), 1e-6)
    rise = min(0.47 * storey, max(_CHEST, 2 * cells.layout.width))
    heights = cells.heights[cells.walkable]
    bands, members, counts = np.unique(np.rint(heights / (storey / 8)), return_inverse=True, return_counts=True)
    means = np.bincount(members, heights, len(bands)) / counts
    floors: list[float] = []
    for band in np.argsort(-counts, kind="stable").tolist():
        is_large = counts[band] >= _LEAST_FLOOR * counts.max()
        if is_large and all(abs(means[band] - floor) > 0.65 * storey for floor in floors):
            floors.append(float(means[band]))
    return sorted(_rounded(floor + rise, rise / 5) for floor in floors)


def _height_range(cells: Cells | None, level: Scene | None, points: Floats | None) -> tuple[float, float]:
    heights = [np.array(cells.height_range)] if cells is not None else []
    heights += [level._inner.index.bounds()[:, [1, 4]].ravel()] if level is not None else []
    known = np.concatenate([*heights, [] if points is None else points[:, 1]])
    return (float(known.min()), float(known.max())) if len(known) else (0.0, 0.0)


def _rounded(height: float, within: float) -> float:
    """With as few digits as keep it that near."""
    return round(height, -math.floor(math.log10(max(within, 1e-9)))) + 0.0
