"""Every place to stand in a level, storey under storey, and which of them can be walked between."""

from typing import NamedTuple

import numpy as np

from pathing.scan.ledges import climbable
from pathing.scan.patch import Patch
from pathing.scan.rules import HAIR, Rules
from scene.support.arrays import Bools, Floats, Ints

_MOST_SURFACES = 512  # Under one another, in one cell.
_SIDES = ((1, 0), (0, 1), (-1, 0), (0, -1))


class Spots(NamedTuple):
    """Places to stand, sorted by cell and from the top down."""

    shape: tuple[int, int]
    cell: Ints
    height: Floats
    walls: Ints  # On how many sides the same surface goes on, but with no room to stand.
    links: Ints  # (2, n): pairs of spots with a straight step between them.

    def groups(self, links: Bools | slice = np.s_[:]) -> Ints:
        """Number the spots, so that those which these links join share a number."""
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        tails, heads = self.links[:, links]
        graph = coo_array((np.ones(len(tails), dtype=bool), (tails, heads)), shape=(len(self.cell),) * 2)
        return connected_components(graph, directed=False)[1].astype(np.int64)


def find_spots(patch: Patch, rules: Rules) -> Spots:
    cell, height, roomy = _surfaces(patch, rules)
    (cell, height), (crowded, crowded_height) = ((cell[kind], height[kind]) for kind in (roomy, ~roomy))
    points = np.column_stack([patch.xs[cell // patch.shape[1]], height, patch.zs[cell % patch.shape[1]]])
    links, walls = [], np.zeros(len(cell), np.int64)
    for side in _SIDES[:2]:
        pairs = _beside(cell, cell, patch.shape, side)
        links.append(pairs[:, climbable(patch.index, rules, points[pairs[0]], points[pairs[1]])])
    for side, linked in zip(_SIDES, (links[0][0], links[1][0], links[0][1], links[1][1]), strict=True):
        others, spots = _beside(crowded, cell, patch.shape, (-side[0], -side[1]))
        walled = np.zeros(len(cell), dtype=bool)
        walled[spots[np.abs(height[spots] - crowded_height[others]) <= rules.max_step]] = True
        walled[linked] = False
        walls += walled
    return Spots(patch.shape, cell, height, walls, np.hstack(links))


def _surfaces(patch: Patch, rules: Rules) -> tuple[Ints, Floats, Bools]:
    """Peel off the surfaces that are gentle enough: the cell and height of each, and whether the body fits there."""
    found = [(np.empty(0, np.int64), np.empty(0), np.empty(0, dtype=bool))]
    top: Floats | float = rules.ground_below
    entered = np.zeros(patch.shape, np.int64)
    for _ in range(_MOST_SURFACES):
        surface = patch.drop(rules.ground, top)
        hit = np.isfinite(surface.height)
        if not hit.any():
            break
        # A face that looks down is floor only if its winding is careless, not if it is the underside of a slab.
        gentle = hit & rules.gentle(surface.normal_y) & ~((surface.normal_y < 0) & (surface.owner == entered))
        if gentle.any():
            blocked, heights = ~gentle, np.where(gentle, surface.height, surface.height[gentle][0])
            for body in rules.bodies:
                patch.mark_overlaps(body, heights, blocked)
            found.append((np.flatnonzero(gentle), heights[gentle], ~blocked[gentle]))
        top, entered = surface.height - HAIR / 10, np.where(surface.normal_y > 0, surface.owner, 0)
    cell, height, roomy = (np.concatenate(column) for column in zip(*found, strict=True))
    order = np.argsort(cell, kind="stable")
    return cell[order], height[order], roomy[order]


def _beside(cells: Ints, others: Ints, shape: tuple[int, int], side: tuple[int, int]) -> Ints:
    """(2, n): the pairs of positions at which one of the sorted `others` lies on that side of one of `cells`."""
    x, z = cells // shape[1] + side[0], cells % shape[1] + side[1]
    wanted = np.where((z >= 0) & (z < shape[1]), x * shape[1] + z, -1)
    first = np.searchsorted(others, wanted)
    counts = np.searchsorted(others, wanted, "right") - first
    rows = np.repeat(np.arange(len(cells)), counts)
    return np.array([rows, np.arange(len(rows)) + (first + counts - np.cumsum(counts))[rows]])
