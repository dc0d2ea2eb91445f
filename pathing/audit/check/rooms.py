"""Telling a room or a storey, which someone was meant to reach, from a roof, a table top or a buried floor."""

import numpy as np

from pathing.audit.subject import Subject
from pathing.cells.neighbours import DX, DZ
from pathing.scan.rules import HAIR
from scene.physics import probes
from scene.support.arrays import Bools, Floats, Ints

_LEAST_AREA = 9.0  # Square metres.
_LEAST_WALLED = 0.7  # As a share of its outline. A table in a corner has half, and the ground round a house less.
_LEAST_COVERED = 0.7
_UPRIGHT, _LEVEL = 0.3, 0.98  # The Y of a wall's normal at most, and of a ceiling's at least.
_SAMPLES = 200  # Cells of a region.


def are_rooms(subject: Subject, sizes: Ints, asked: Bools) -> Bools:
    """Which of the `asked` regions are roomy, and have either walls round them or a floor under and one over them."""
    regions = subject.grid._inner.graph().regions
    asked = asked & (sizes * subject.cells.layout.width**2 >= _LEAST_AREA)
    cells = np.flatnonzero(np.append(asked, False)[regions])
    if not len(cells):
        return asked

    def shares(tested: Ints, holds: Bools) -> Floats:
        totals = np.bincount(regions[tested], minlength=len(sizes))
        return np.bincount(regions[tested], holds, len(sizes)) / np.maximum(totals, 1)

    sample = cells[np.random.default_rng(0).random(len(cells)) * sizes[regions[cells]] < _SAMPLES]
    is_storey = shares(sample, _lie_between_floors(subject, sample)) >= _LEAST_COVERED
    return asked & (is_storey | (shares(*_sides(subject, cells)) >= _LEAST_WALLED))


def _sides(subject: Subject, cells: Ints) -> tuple[Ints, Bools]:
    """A cell for each side on which it has no step, and whether a wall as high as the head stands there."""
    rules, steps = subject.rules, subject.grid._inner.graph().steps
    rows, directions = np.nonzero(steps[cells, None] >> np.arange(0, 8, 2) & 1 == 0)
    origins = subject.cells.centers(cells[rows]) + np.array([0.0, rules.raised.top - HAIR, 0.0])
    ways = np.column_stack([DX[2 * directions], np.zeros(len(rows)), DZ[2 * directions]])
    reach = 2 * rules.radius + 1.5 * subject.cells.layout.width
    _, normals, _ = probes.cast(subject.index, rules.layers, origins, ways, reach)
    return cells[rows], np.abs(normals[:, 1]) <= _UPRIGHT


def _lie_between_floors(subject: Subject, cells: Ints) -> Bools:
    """Whether each cell is level, with a level ceiling over it and under it a cell that can be walked on."""
    own, feet = subject.cells, subject.cells.centers(cells)
    up = np.tile([0.0, 1.0, 0.0], (len(cells), 1))
    _, normals, _ = probes.cast(subject.index, subject.rules.layers, feet + up * HAIR, up, np.inf)
    under = own.at(feet - up * max(subject.rules.raised.top, 1.0))
    is_level = (np.abs(normals[:, 1]) >= _LEVEL) & (subject.ground_under(cells)[0] >= _LEVEL)
    return is_level & own.walkable[under] & (own.heights[under] < feet[:, 1])
