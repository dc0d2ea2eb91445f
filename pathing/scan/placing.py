"""What lies under the end of a query, and between it and a cell's centre."""

import numpy as np

from pathing.cells.stack import SUNK
from pathing.scan.rules import HAIR, Body, Rules
from pathing.scan.sweep import can_walk
from scene.physics import probes
from scene.physics.index import Index
from scene.shapes.geometry import HOLLOW
from scene.shapes.kinds import TRIANGLE
from scene.support.arrays import Bools, Floats


def feet_of(index: Index, rules: Rules, points: Floats, beside: Floats, *, stacked: bool) -> Floats:
    """Where a character would have its feet at each of (n, 3) ends, given the height of the cell that each lies in."""
    feet = points.copy()
    feet[:, 1] = beside
    if rules.ground and len(bounds := index.bounds(rules.ground)):
        # The same surface as a column would show, if its centre were just here.
        tops = points.copy()
        tops[:, 1] = points[:, 1] + SUNK if stacked else beside + SUNK if rules.storeys else bounds[:, 4].max() + 1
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
