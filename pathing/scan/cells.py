"""The stages of a scan, for one patch: ground, bodies, layer costs, steps, and the cost of being near walls."""

import math

import numpy as np

from pathing.grid import Cells, clearance_of
from pathing.scan.ledges import climbable
from pathing.scan.rules import HAIR, Rules
from pathing.scan.tiles import Patch
from pathing.search.steps import DX, DZ, neighbour_windows
from scene.frozen import Bools, Bytes, Floats, Ints
from scene.threads import on_all_cores

# With more than this share of steps to look into, scanning all midpoints is quicker than a ray for each.
_MANY_STEEP = 0.12
_STEPS_PER_JOB = 1 << 14

Footing = tuple[Floats, Bools]  # Each cell's height, and whether it can be stood on.


def scan_cells(patch: Patch, rules: Rules, footing: Footing | None = None) -> Cells:
    """Scan a patch. `footing` stands in for the ground and body tests when those were made to find a floor."""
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
    return Cells(walkable, height, cost, barred)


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
    barred = np.zeros(patch.shape, np.uint8)
    for direction in range(4):
        here, there = neighbour_windows(direction)
        possible = np.zeros(patch.shape, dtype=bool)
        possible[here] = walkable[here] & walkable[there]
        stopped = ~possible
        for body in rules.swept:
            patch.mark_overlaps(body, height, stopped, direction)
        if not isinstance(height, float):
            _stop_at_ledges(patch, rules, height, stopped, direction)
        barred |= (stopped & possible).view(np.uint8) << direction
    return barred


def _stop_at_ledges(patch: Patch, rules: Rules, height: Floats, stopped: Bools, direction: int) -> None:
    here, there = neighbour_windows(direction)
    steep = np.zeros(patch.shape, dtype=bool)
    steep[here] = np.abs(height[here] - height[there]) > rules.max_step
    steep &= ~stopped
    cells, (dx, dz) = np.flatnonzero(steep), (DX[direction], DZ[direction])
    midway = None
    if len(cells) > _MANY_STEEP * steep.size and not rules.follows_floor:
        midway = patch.shifted(dx / 2, dz / 2).drop(rules.ground, np.where(steep, rules.ground_below, -np.inf))

    def settle(first: int) -> None:
        x, z = np.divmod(cells[first : first + _STEPS_PER_JOB], patch.shape[1])
        starts = np.column_stack([patch.xs[x], height[x, z], patch.zs[z]])
        ends = np.column_stack([patch.xs[x + dx], height[x + dx, z + dz], patch.zs[z + dz]])
        halfway = midway and (midway.height[x, z], midway.normal_y[x, z])
        stopped[x, z] = ~climbable(patch.index, rules, starts, ends, halfway)

    on_all_cores(settle, range(0, len(cells), _STEPS_PER_JOB))
