"""Telling a ramp or a staircase from a ledge, which two heights alone cannot.

A rise above `max_step` is halved, with a ray at the midpoint, until every piece is a step. A ledge never breaks up.
"""

import math

import numpy as np

from pathing.cells.cells import neighbour_windows
from pathing.cells.layout import Layout
from pathing.cells.neighbours import DX, DZ
from pathing.scan.patch import Patch, Surface
from pathing.scan.rules import HAIR, Rules
from scene.physics import probes
from scene.physics.index import Index
from scene.support.arrays import Bools, Floats, Ints
from scene.support.threads import on_all_cores

_MOST_HALVINGS = 6
_ROUNDING = 1e-8
# With more steps than this for each cell to look into, one scan of their midpoints is quicker than a ray for each.
_MANY_STEEP = 0.15
_CELLS_PER_STRIP, _STEPS_PER_JOB = 1 << 18, 1 << 14


def stop_at_ledges(patch: Patch, rules: Rules, height: Floats, stopped: Bools) -> None:
    """Mark the steps that cannot be climbed in `stopped`, which is indexed [direction, x, z] for directions 0 to 3."""
    steep = np.zeros_like(stopped)
    for direction in range(4):
        here, there = neighbour_windows(direction)
        steep[direction][here] = np.abs(height[here] - height[there]) > rules.max_step
    steep &= ~stopped
    count = max(_CELLS_PER_STRIP // patch.shape[1], 1)
    for first in range(0, patch.shape[0], count):
        _settle_strip(patch, rules, height, stopped, steep[:, first : first + count], first)


def _settle_strip(patch: Patch, rules: Rules, height: Floats, stopped: Bools, steep: Bools, first: int) -> None:
    """`steep` marks the steps in doubt, for a strip of the patch that starts at x = `first`."""
    many = np.count_nonzero(steep) > _MANY_STEEP * steep[0].size and not rules.follows_floor
    midway = _ground_midway(patch, rules, steep, first) if many else None

    def settle(job: tuple[int, Ints]) -> None:
        direction, (row, z) = job[0], np.divmod(job[1], patch.shape[1])
        x, dx, dz = first + row, DX[direction], DZ[direction]
        starts = np.column_stack([patch.xs[x], height[x, z], patch.zs[z]])
        ends = np.column_stack([patch.xs[x + dx], height[x + dx, z + dz], patch.zs[z + dz]])
        middle = 2 * row + 1 + dx, 2 * z + dz
        halfway = midway and (midway.height[middle], midway.normal_y[middle])
        stopped[direction, x, z] = ~climbable(patch.index, rules, starts, ends, halfway)

    jobs = [
        (direction, cells[at : at + _STEPS_PER_JOB])
        for direction, cells in enumerate(map(np.flatnonzero, steep))
        for at in range(0, len(cells), _STEPS_PER_JOB)
    ]
    on_all_cores(settle, jobs)


def _ground_midway(patch: Patch, rules: Rules, steep: Bools, first: int) -> Surface:
    """The ground under the middles of a strip's steps, on cells of half the width that start half a cell before it."""
    (_, nx, nz), width = steep.shape, patch.width
    wanted = np.zeros((2 * nx + 1, 2 * nz), dtype=bool)
    for direction in range(4):
        wanted[1 + DX[direction] :: 2, DZ[direction] :: 2][:nx] |= steep[direction]
    halves = Layout((patch.xs[first] - 0.75 * width, patch.zs[0] - 0.25 * width), width / 2, wanted.shape)
    return Patch(patch.index, halves).drop(rules.ground, np.where(wanted, rules.ground_below, -np.inf))


def climbable(
    index: Index, rules: Rules, starts: Floats, ends: Floats, halfway: tuple[Floats, Floats] | None = None
) -> Bools:
    """Whether the ground can be walked between each pair of (n, 3) points on it, in both directions.

    `halfway` gives the ground's height and the Y of its normal at each pair's midpoint, if they are known.
    """
    max_step = rules.max_step + _ROUNDING
    run, rise = np.hypot(*(ends - starts)[:, ::2].T), np.abs(ends[:, 1] - starts[:, 1])
    legal = rise <= run * math.tan(rules.max_slope) + max_step
    steps = np.flatnonzero(legal & (rise > max_step))  # The step that each unsettled piece belongs to.
    if not len(steps):
        return legal
    starts, ends = starts.take(steps, axis=0), ends.take(steps, axis=0)
    sky = min(rules.ground_below, index.bounds(rules.ground)[:, 4].max() + 1)
    for halving in range(_MOST_HALVINGS):
        middles = (starts + ends) / 2
        # A floor may have a roof over it, so there a ray starts just above anything that could be climbed.
        middles[:, 1] = np.maximum(starts[:, 1], ends[:, 1]) + max_step + HAIR if rules.follows_floor else sky
        if halfway and not halving:
            middles[:, 1], normal_y = halfway[0][steps], halfway[1][steps]
        else:
            middles[:, 1], normal_y = probes.drop(index, rules.ground, middles)
        legal[steps[np.isinf(middles[:, 1]) | ~rules.gentle(normal_y)]] = False
        first, second = (
            np.flatnonzero(legal[steps] & (np.abs(middles[:, 1] - side[:, 1]) > max_step)) for side in (starts, ends)
        )
        starts, ends = np.vstack([starts[first], middles[second]]), np.vstack([middles[first], ends[second]])
        steps = np.concatenate([steps[first], steps[second]])
        if not len(steps):
            break
    legal[steps] = False
    return legal
