"""What lies under the end of a query or of a link, and between it and a cell's centre."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pathing.cells.cells import Cells
from pathing.cells.neighbours import NO_CELL
from pathing.cells.stack import SUNK
from pathing.scan.rules import HAIR, Body, Rules
from pathing.scan.sweep import can_walk
from scene.physics import probes
from scene.physics.index import Index
from scene.shapes.geometry import HOLLOW
from scene.shapes.kinds import TRIANGLE
from scene.support.arrays import Bools, Floats, Ints


class Placer(NamedTuple):
    """Finds the cells that points mean, where a collider or a brink may part a point from the cell that it lies in."""

    colliders: Index
    rules: Rules
    cells: Cells

    def are_astray(self, points: Floats, own: Ints) -> Bools:
        """Whether a collider or a sheer drop parts each of (n, 3) points from its own, walkable cell."""
        index, rules, cells = self
        centres = cells.centers(own)
        feet = feet_of(index, rules, points, centres[:, 1], stacked=cells.stack is not None)
        is_above = feet[:, 1] - centres[:, 1] > rules.greatest_rise(cells.layout.width)
        return are_cut_off(index, rules, points, feet, centres) | is_above

    def cell_in_sight(self, point: Floats, own: int) -> int:
        """For a point that is astray: the nearest walkable cell round its own that it can get to, or NO_CELL."""
        cells = self.cells
        column = np.array(cells.column(own))
        around = cells.in_window(column - 1, column + 1)
        around = around[cells.walkable[around] & (around != own)]
        in_sight, foot = self.sight_from(point, own)
        around = around[in_sight(around)]
        offsets = cells.centers(around) - foot
        return int(around[np.square(offsets).sum(axis=1).argmin()]) if len(around) else NO_CELL

    def sight_from(self, point: Floats, near: int) -> tuple[Callable[[Ints], Bools], Floats]:
        """A test of which cells have no collider between them and a point, and where that point has its feet.

        With no ground under it, they are level with the cell `near`.
        """
        index, rules, cells = self
        foot = feet_of(index, rules, point[None], cells.heights[[near]], stacked=cells.stack is not None)[0]

        def in_sight(some: Ints) -> Bools:
            if not len(some):
                return np.zeros(0, dtype=bool)
            points, feet = (np.tile(spot, (len(some), 1)) for spot in (point, foot))
            return ~are_cut_off(index, rules, points, feet, cells.centers(some))

        return in_sight, foot


def feet_of(index: Index, rules: Rules, points: Floats, beside: Floats, *, stacked: bool) -> Floats:
    """Where a character would have its feet at each of (n, 3) ends, given the height of the cell that each lies in."""
    feet = points.copy()
    feet[:, 1] = beside
    if rules.ground and not rules.is_graph and (extent := index.extent(rules.ground)) is not None:
        # The same surface as a column would show, if its centre were just here.
        tops = points.copy()
        tops[:, 1] = points[:, 1] + SUNK if stacked else beside + SUNK if rules.storeys else extent[1, 1] + 1
        tops[:, 1] = np.minimum(tops[:, 1], rules.ground_below)
        under = probes.drop(index, rules.ground, tops)[0]
        feet[:, 1] = np.where(np.isfinite(under), np.maximum(under, np.minimum(points[:, 1], beside)), beside)
    return feet


def are_cut_off(index: Index, rules: Rules, points: Floats, feet: Floats, centres: Floats) -> Bools:
    """Whether a collider lies between each of (n, 3) ends and a cell's centre. None does for an end inside one."""
    character, moves = rules.bodies[0], centres - feet
    near = (np.minimum(feet, centres) - rules.radius, np.maximum(feet, centres) + rules.raised.top)
    cut_off = np.zeros(len(feet), dtype=bool)
    if next(index.candidates((*character.layers, *rules.ground), *near), None) is None:
        return cut_off  # Which spares most flat levels the compiling of the tests below.
    axis = Body(character.layers, 0.0, 0.0, character.top)
    overhead = {(row, solid) for row, solid, _ in axis.contacts(index, feet)}
    cut_off[[row for row, solid, _ in axis.contacts(index, feet, moves) if (row, solid) not in overhead]] = True
    rows = np.flatnonzero(~cut_off)
    rows = rows[Body(rules.ground, 0.0, rules.max_step + HAIR, 0.0).touching(index, feet[rows], moves[rows])]
    cut_off[rows] = ~can_walk(index, rules, feet[rows], centres[rows])
    inside = Body((*character.layers, *rules.ground), 0.0, HAIR, 0.0)
    for spots in (points, feet + np.array([0.0, character.lift, 0.0])):
        cut_off[cut_off] = ~inside.touching(index, spots[cut_off])
    return cut_off


def may_be_in_a_hollow(index: Index, rules: Rules, point: Floats) -> bool:
    """Whether a point lies within the bounds of a mesh that is only a surface, and so has no inside to test."""
    spot = point[None] + np.array([0.0, HAIR, 0.0])
    solids = (found.subset.solids[slot] for found in index.candidates(rules.layers, spot, spot) for slot in found.slots)
    return any(solid.kind == TRIANGLE and solid.filling == HOLLOW for solid in solids)
