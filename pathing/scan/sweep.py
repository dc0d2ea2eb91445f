"""Testing lines that are not steps of the grid, by the same rules as the scan tested those that are."""

from dataclasses import dataclass

import numpy as np

from pathing.scan.joining import hits_over_crest
from pathing.scan.rules import HAIR, Rules
from pathing.scan.walking import CLEAR, walk
from scene import Scene
from scene.physics.index import Index
from scene.settings import Settings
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
    return np.bincount(rows, ~can_walk(index, rules, begins, begins + pieces), len(starts)) > 0


def can_walk(index: Index, rules: Rules, starts: Floats, ends: Floats) -> Bools:
    outcome, landing, _ = walk(index, rules, starts, ends)
    return (outcome == CLEAR) & (np.abs(landing - ends[:, 1]) <= rules.max_step + HAIR)
