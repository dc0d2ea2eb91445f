"""Dragging among storeys: what is held stands on the floor that the pointer is over."""

import numpy as np

from pathing.cells.cells import Cells
from pathing.cells.neighbours import NO_CELL
from pathing.cells.stack import SUNK
from pathing.view.drawing.cutaway import has_storeys, is_roomy
from pathing.view.editor.edits import position_of
from pathing.view.editor.picking import Pick, Ray, cells_under
from scene import Scene
from scene.support.arrays import Floats, Ints

_RESTING = 0.1  # Metres between an object's underside and a floor that it stands on.


class Carry:
    """Follows the foot of what is held, which stood on `cell` and was grabbed `reach` metres from there.

    `bounds` are an object's least and greatest corner, and None for a marker.
    """

    def __init__(self, cells: Cells, cell: int, reach: Floats, bounds: Floats | None, ray: Ray, below: float) -> None:
        self._cells, self._reach, self._bounds, self._below = cells, reach, bounds, below
        self._start = self._floor = float(cells.heights[cell])
        # What is under a floor, or above the cut, keeps to its own storey until it comes into view.
        self._is_in_view = self._is_near(self._floors_under(ray, below))

    def rise_under(self, ray: Ray) -> float:
        """Metres from the floor that it stood on to the one that a ray has now carried it to."""
        floors = self._floors_under(ray, self._below)
        self._is_in_view = self._is_in_view or self._is_near(floors)
        if not self._is_in_view:
            floors = self._floors_under(ray, self._floor + SUNK)
        if len(floors):
            self._floor = float(self._cells.heights[floors[0]])
        return self._floor - self._start

    def _is_near(self, floors: Ints) -> bool:
        return len(floors) > 0 and abs(self._cells.heights[floors[0]] - self._floor) <= SUNK

    def _floors_under(self, ray: Ray, below: float) -> Ints:
        cells = self._cells
        met = cells_under(cells, ray._replace(origin=ray.origin - self._reach), below)
        if self._bounds is None:
            return met
        # An object climbs neither onto its own top nor onto that of each wall that it passes.
        (low, high), centers = self._bounds, cells.centers(met)
        is_own = ((centers >= low) & (centers <= high + 1e-6)).all(axis=1) & (centers[:, 1] > self._start)
        return met[~is_own & (is_roomy(cells, met) | (cells.heights[met] == self._floor))]


def carry_for(cells: Cells, level: Scene, held: Pick, ray: Ray, below: float) -> Carry | None:
    """None where there are no floors over floors, or for an object that stands on none."""
    if cells.stack is None:
        return None
    foot, bounds = np.array(position_of(level, held.handle)), None
    if held.handle.kind == "object":
        if not has_storeys(cells):
            return None
        corners = np.reshape([solid.bounds for solid in level._inner.solids_under(held.handle.path)], (-1, 3))
        bounds = np.array([corners.min(axis=0), corners.max(axis=0)])
        foot = np.array([held.point[0], bounds[0, 1], held.point[2]])
    # An object's own top may be within a step of its foot, so its floor is looked for from lower down.
    cell = int(cells.at(foot - (0, 0 if bounds is None else SUNK - _RESTING, 0)))
    if cell == NO_CELL or (bounds is not None and abs(cells.heights[cell] - foot[1]) > _RESTING):
        return None
    foot[1] = cells.heights[cell]
    return Carry(cells, cell, held.point - foot, bounds, ray, below)
