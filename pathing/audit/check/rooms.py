"""Telling a room, a storey or a platform, which someone was meant to reach, from a roof, a table or a buried floor."""

import math

import numpy as np

from pathing.audit.subject import Subject
from pathing.cells.links import WRITTEN
from pathing.cells.neighbours import DX, DZ, NO_CELL
from pathing.scan.rules import HAIR
from scene.physics import probes
from scene.support.arrays import Bools, Floats, Ints
from scene.support.values import folded

_LEAST_AREA = 9.0  # Square metres.
_LEAST_WALLED = 0.7  # As a share of its outline. A table in a corner has half, and the ground round a house less.
_LEAST_WALLED_IF_LOW = 0.9  # A table in an alcove has three quarters.
_TABLE_HEIGHT, _TABLE_AREA = 1.5, 50.0  # Metres, and square metres, at most.
_LARGEST_PICKUP = 1.5  # Metres: its size, and how far over the floor it may hang.
_LEAST_COVERED = 0.7
_UPRIGHT, _LEVEL = 0.3, 0.98  # The Y of a wall's normal at most, and of a ceiling's at least.
_SAMPLES = 200  # Cells of a region.


def are_tables(subject: Subject, sizes: Ints, rise: Floats) -> Bools:
    """Which regions are as low and as small as furniture, given how far each lies above the floor."""
    is_small = sizes * subject.cells.layout.width**2 <= _TABLE_AREA
    return is_small & (rise > subject.rules.max_step) & (rise <= _TABLE_HEIGHT)


def are_platforms(subject: Subject, sizes: Ints, rise: Floats, least_rise: Floats) -> Bools:
    """Which high, roomy regions show that they are no roofs.

    On those lies a pickup or a marker, or a link ends, or stairs lead up that only just fail to meet the floor.
    """
    cells, regions = subject.cells, subject.grid._inner.graph().regions
    is_high = (rise > _TABLE_HEIGHT) & (sizes * cells.layout.width**2 >= _LEAST_AREA)
    own = np.flatnonzero(np.append(is_high, False)[regions])
    if not len(own):
        return is_high
    # A pitched roof may come down to the ground too, but has no level top.
    tops = np.full(len(sizes), -np.inf)
    np.maximum.at(tops, regions[own], cells.heights[own])
    on_top = np.bincount(regions[own], tops[regions[own]] - cells.heights[own] <= subject.rules.max_step, len(sizes))
    has_stairs = (least_rise <= _TABLE_HEIGHT) & (2 * on_top >= sizes)
    used = [_cells_under_pickups(subject)]
    if cells.links:
        written = cells.links.where(cells.links.kind == WRITTEN)
        used += [written.tails, written.heads]
    return is_high & (has_stairs | np.isin(np.arange(len(sizes)), regions[np.concatenate(used)]))


def _cells_under_pickups(subject: Subject) -> Ints:
    """The cells that childless objects lie on which block nothing, and are small or have no shape."""
    level, layers = subject.scene, set(map(folded, subject.rules.layers))
    blocking = {item.path for solid, item in subject.level._inner.owners.items() if solid.layer in layers}
    places = [
        item.world_position
        for number, item in enumerate(level.objects)
        if item._inner.live and item.path not in blocking and number not in level._inner.tree.children
        if not (solid := item._inner.solid) or math.dist(solid.bounds[:3], solid.bounds[3:]) <= 2 * _LARGEST_PICKUP
    ]
    points = np.array(places).reshape(-1, 3)
    cells = subject.cells.at(points)
    over = points[:, 1] - subject.cells.heights[cells]
    return cells[(cells != NO_CELL) & (over >= -HAIR) & (over <= _LARGEST_PICKUP)]


def are_rooms(subject: Subject, sizes: Ints, asked: Bools, is_table: Bools) -> Bools:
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
    is_walled = shares(*_sides(subject, cells)) >= np.where(is_table, _LEAST_WALLED_IF_LOW, _LEAST_WALLED)
    return asked & ((is_storey & ~is_table) | is_walled)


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
