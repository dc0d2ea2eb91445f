"""The stages of a scan, for one patch: ground, bodies, layer costs, steps, and the cost of being near walls."""

import itertools
import math
from typing import Any

import numpy as np

from pathing.cells.cells import neighbour_windows
from pathing.grid import clearance_of
from pathing.scan.ledges import stop_at_ledges
from pathing.scan.patch import Patch
from pathing.scan.rules import HAIR, Rules
from scene.support.arrays import Bools, Bytes, Floats, Ints

Footing = tuple[Floats, Bools]  # Each cell's height, and whether it can be stood on.


def scan_cells(patch: Patch, rules: Rules, footing: Footing | None = None) -> dict[str, Any]:
    """A patch's [x, z] arrays, named as in `Cells`.

    `footing` stands in for the ground and body tests when those were made to find a floor.
    """
    ranks = {layer: rank for rank, layer in enumerate(rules.costs, 1)}
    height: Floats | None = None
    rank: Ints | None = None
    if footing is not None:
        height, blocked = footing[0], ~footing[1]
        rank = patch.drop(rules.ground, height + HAIR, ranks).rank if ranks else None
    elif rules.ground:
        surface = patch.drop(rules.ground, rules.ground_below, ranks)
        void = np.isinf(surface.height)
        height, rank = np.where(void, rules.level, surface.height), surface.rank
        blocked = void | ~rules.gentle(surface.normal_y)
    else:
        blocked = np.zeros(patch.shape, dtype=bool)
        rank = _overlapped_rank(patch, rules) if ranks else None
    standing = rules.level if height is None else height
    if footing is None:
        for body in rules.bodies:
            patch.mark_overlaps(body, standing, blocked)

    cost = None
    if ranks:
        cost = np.array([1.0, *rules.costs.values()])[rank]
        blocked |= np.isinf(cost)
    walkable = np.logical_not(blocked, out=blocked)
    if rules.wall_cost != 1:
        beyond_next = np.maximum(clearance_of(walkable, patch.width) - patch.width, 0)
        factor = 1 + (rules.wall_cost - 1) * np.maximum(1 - beyond_next / rules.wall_distance, 0)
        cost = factor if cost is None else cost * factor
    barred = _barred_steps(patch, rules, walkable, standing) if rules.ground or rules.sweeps else None
    return {"walkable": walkable, "height": height, "cost": cost, "barred": barred}


def influence(rules: Rules, width: float) -> int:
    """How many cells away a cell's result can depend on another's."""
    if rules.wall_cost != 1:
        return math.ceil(min(rules.wall_distance / width, 1e9)) + 2
    return 1 if rules.ground or rules.sweeps else 0


def _overlapped_rank(patch: Patch, rules: Rules) -> Ints:
    """On a flat grid, which costed layer each cell's body overlaps. Of several, the highest surface, then the last."""
    rank, highest = np.zeros(patch.shape, np.int64), np.full(patch.shape, -np.inf)
    for number, layer in enumerate(rules.costs, 1):
        overlaps = np.zeros(patch.shape, dtype=bool)
        patch.mark_overlaps(rules.bodies[0]._replace(layers=(layer,)), rules.level, overlaps)
        height = patch.drop([layer], math.inf).height if len(rules.costs) > 1 else highest
        wins = overlaps & (height >= highest)
        rank[wins], highest[wins] = number, height[wins]
    return rank


def _barred_steps(patch: Patch, rules: Rules, walkable: Bools, height: Floats | float) -> Bytes:
    """The steps between walkable cells that a ledge forbids, or that the body cannot be swept along."""
    possible = np.zeros((4, *patch.shape), dtype=bool)
    for direction in range(4):
        here, there = neighbour_windows(direction)
        possible[direction][here] = walkable[here] & walkable[there]
    stopped = ~possible
    for direction, body in itertools.product(range(4), rules.swept):
        patch.mark_overlaps(body, height, stopped[direction], direction)
    if not isinstance(height, float):
        stop_at_ledges(patch, rules, height, stopped)
    bits = np.logical_and(stopped, possible, out=stopped).view(np.uint8)
    return bits[0] | bits[1] << 1 | bits[2] << 2 | bits[3] << 3
