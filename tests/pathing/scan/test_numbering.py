"""The stack that numbering builds, against one built from every cell's neighbours."""

import numpy as np
import pytest

from pathing.cells.layout import Layout
from pathing.cells.neighbours import DX, DZ, NO_CELL
from pathing.scan.numbering import Face, numbered
from pathing.scan.rules import Rules
from pathing.scan.surfaces import NO_PARTNER, empty_surfaces
from scene.settings import read_settings
from tests.support.towers import stack_of


@pytest.mark.parametrize("seed", range(20))
def test_the_stack_holds_each_surfaces_partners(seed):
    rng = np.random.default_rng(seed)
    shape = nx, nz = tuple(rng.integers(1, 12, 2).tolist())
    counts = rng.choice(4, shape, p=[0.1, 0.8, 0.05, 0.05]).astype(np.int32)
    counts[0, 0] = 2
    surfaces = empty_surfaces(counts)
    surfaces.height[:] = surfaces.walkable[:] = surfaces.passable[:] = 1
    surfaces.partner[:] = NO_PARTNER
    own = np.split(np.arange(counts.sum()), surfaces.first[1:-1])
    face = np.array([rng.choice(rows) if len(rows) and rng.random() < 0.95 else NO_CELL for rows in own], np.int32)
    is_hidden = face[surfaces.columns()] != np.arange(counts.sum())
    numbers = np.where(is_hidden, nx * nz + is_hidden.cumsum() - 1, surfaces.columns())
    forward = np.full((4, nx * nz + is_hidden.sum()), NO_CELL)
    for x, z, direction in np.ndindex(nx, nz, 4):
        if 0 <= x + DX[direction] < nx and z + DZ[direction] < nz:
            column, beside = x * nz + z, (x + DX[direction]) * nz + z + DZ[direction]
            for surface, partner in zip(rng.permutation(own[column]), rng.permutation(len(own[beside])), strict=False):
                if rng.random() < 0.8:
                    surfaces.partner[surface, direction] = partner
                    forward[direction, numbers[surface]] = numbers[own[beside][partner]]
            if forward[direction, column] == NO_CELL and beside not in forward[direction]:
                forward[direction, column] = beside

    rules = Rules.of(read_settings({"center": [0, 0, 0]}))
    stack = numbered(Layout((0.0, 0.0), 1.0, shape), 0.0, rules, surfaces, Face(face, 0.0)).stack
    expected = stack_of(shape, surfaces.columns()[is_hidden], forward, face == NO_CELL)
    assert all(map(np.array_equal, stack, expected))
