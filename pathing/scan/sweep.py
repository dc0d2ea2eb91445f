"""Testing lines that are not steps of the grid, by the same rules as the scan tested those that are."""

from dataclasses import dataclass

import numpy as np

from pathing.scan.joining import hits_over_crest
from pathing.scan.rules import HAIR, Body, Rules
from pathing.scan.walking import CLEAR, walk
from scene import Scene
from scene.physics import probes
from scene.physics.index import Index
from scene.settings import Settings
from scene.shapes.geometry import HOLLOW
from scene.shapes.kinds import TRIANGLE
from scene.support.arrays import Bools, Floats

_GRAZE = 1e-4  # In cell widths: a line may pass this far inside a corner.
_LONGEST_WALK = 4  # In cell widths.


@dataclass(frozen=True)
class Sweeper:
    """All that a search may ask of a scene."""

    level: Scene
    settings: Settings

    def __call__(self, starts: Floats, ends: Floats) -> Bools:
        """Whether the character hits a collider, or leaves the ground, between each pair of (n, 3) points on it."""
        index, rules, width = self.level._inner.index, Rules.of(self.settings), 2 * self.settings.node_radius
        moves = ends - starts
        hit = _leaves_ground(index, rules, starts, moves, width) if rules.ground else np.zeros(len(starts), dtype=bool)
        for body in (body for body in rules.swept if body.layers):
            rows = np.flatnonzero(~hit)
            rows = rows[body.touching(index, starts[rows], moves[rows])]
            if body.taper and len(rows):
                rows = rows[hits_over_crest(index, rules, body, starts[rows], ends[rows])]
            for side in (1, -1) if not body.radius and len(rows) else ():  # Merely grazing a corner is no hit.
                aside = np.cross(moves[rows], (0, side * _GRAZE * width, 0))
                aside /= np.maximum(np.hypot(moves[rows, 0], moves[rows, 2]), 1e-12)[:, None]
                rows = rows[body.touching(index, starts[rows] + aside, moves[rows])]
            hit[rows] = True
        return hit


def _leaves_ground(index: Index, rules: Rules, starts: Floats, moves: Floats, width: float) -> Bools:
    """Long lines are walked in pieces, which keeps the work for each small."""
    counts = np.ceil(np.hypot(moves[:, 0], moves[:, 2]) / (_LONGEST_WALK * width)).astype(np.int64).clip(1)
    rows = np.repeat(np.arange(len(starts)), counts)
    pieces = moves[rows] / counts[rows, None]
    begins = starts[rows] + pieces * (np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows])[:, None]
    return np.bincount(rows, ~_walks(index, rules, begins, begins + pieces), len(starts)) > 0


def _walks(index: Index, rules: Rules, starts: Floats, ends: Floats) -> Bools:
    outcome, landing, _ = walk(index, rules, starts, ends)
    return (outcome == CLEAR) & (np.abs(landing - ends[:, 1]) <= rules.max_step + HAIR)


def feet_of(index: Index, rules: Rules, points: Floats, beside: Floats, *, stacked: bool) -> Floats:
    """Where a character would have its feet at each of (n, 3) ends, given the height of the cell that each lies in."""
    feet = points.copy()
    feet[:, 1] = beside
    if rules.ground and len(bounds := index.bounds(rules.ground)):
        # The same surface as a column would show, if its centre were just here.
        tops = points.copy()
        tops[:, 1] = points[:, 1] + 0.5 if stacked else beside + 0.5 if rules.storeys else bounds[:, 4].max() + 1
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
    cut_off[rows] = ~_walks(index, rules, feet[rows], centres[rows])
    inside = Body((*character.layers, *rules.ground), 0.0, HAIR, 0.0)
    for spots in (points, feet + np.array([0.0, character.lift, 0.0])):
        cut_off[cut_off] = ~inside.touching(index, spots[cut_off])
    return cut_off


def may_be_in_a_hollow(index: Index, rules: Rules, point: Floats) -> bool:
    """Whether a point lies within the bounds of a mesh that is only a surface, and so has no inside to test."""
    spot = point[None] + np.array([0.0, HAIR, 0.0])
    solids = (found.subset.solids[slot] for found in index.candidates(rules.layers, spot, spot) for slot in found.slots)
    return any(solid.kind == TRIANGLE and solid.filling == HOLLOW for solid in solids)
