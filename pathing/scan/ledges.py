"""Telling a ramp or a staircase from a ledge, which two heights alone cannot.

A rise above `max_step` is halved, with a ray at the midpoint, until every piece is a step. A ledge never breaks up.
"""

import math

import numpy as np

from pathing.scan.rules import HAIR, Rules
from scene.frozen import Bools, Floats
from scene.physics import probes
from scene.physics.index import Index

_MOST_HALVINGS = 6
_ROUNDING = 1e-8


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
