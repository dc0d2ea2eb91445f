"""The stages of a scan, for one patch: of a flat grid, and of one that stands on ground."""

import math

import numpy as np

from pathing.cells.cells import Cells
from pathing.scan.crossings import COLUMN, HEIGHT, find_crossings
from pathing.scan.joining import bar_collisions, join
from pathing.scan.overlaps import mark_collisions, mark_overlaps
from pathing.scan.patch import Patch
from pathing.scan.rules import Rules
from pathing.scan.surfaces import Surfaces, find_surfaces
from scene.support.arrays import Floats, Ints
from scene.support.threads import on_all_cores


def scan_ground(patch: Patch, rules: Rules) -> Surfaces:
    """Find the surfaces and the ways between them, and then what the obstacles leave of both."""
    surfaces = find_surfaces(patch, rules)
    join(patch, rules, surfaces)
    blocked = ~surfaces.footing
    for body in rules.bodies:
        if body not in rules.headroom:
            mark_overlaps(patch, body, surfaces.standing, blocked)
    np.logical_not(blocked, out=surfaces.walkable)
    bar_collisions(patch, rules, surfaces, blocked)
    return surfaces


def scan_flat(patch: Patch, rules: Rules) -> Cells:
    """The tutorial's scan: one body on each cell, at one height."""
    blocked = np.zeros(math.prod(patch.shape), dtype=bool)
    mark_overlaps(patch, rules.bodies[0], rules.default_height, blocked)
    cost = None
    if rules.costs:
        cost = np.array([1.0, *rules.costs.values()])[_overlapped_rank(patch, rules)]
        blocked |= np.isinf(cost)
    barred = None
    if rules.sweeps:
        barred = np.zeros(len(blocked), np.uint8)
        mark_collisions(patch, rules.bodies[0], rules.default_height, blocked, barred)
    walkable = np.logical_not(blocked, out=blocked)
    return Cells(patch.layout, rules.default_height, walkable=walkable, cost=cost, barred=barred)


def _overlapped_rank(patch: Patch, rules: Rules) -> Ints:
    """Which layer with a cost each cell's body overlaps, from 1. Of several, the highest surface, then the last."""
    rank, highest = np.zeros(patch.shape, np.int64), np.full(patch.shape, -np.inf)
    for number, layer in enumerate(rules.costs, 1):
        if (window := patch.window_round([layer], rules.radius)) is None:
            continue
        part = patch.part(window)
        overlaps = np.zeros(part.shape, dtype=bool)
        mark_overlaps(part, rules.bodies[0]._replace(layers=(layer,)), rules.default_height, overlaps.reshape(-1))
        height = _tops(part, layer).reshape(part.shape) if len(rules.costs) > 1 else highest[window]
        wins = overlaps & (height >= highest[window])
        rank[window][wins], highest[window][wins] = number, height[wins]
    return rank.reshape(-1)


def _tops(patch: Patch, layer: str) -> Floats:
    """The height of a layer's highest surface in each column, or minus infinity."""

    def in_strip(rows: slice) -> Floats:
        strip = patch.part((rows, slice(None)))
        crossings = np.asarray(find_crossings(strip, [layer], math.inf))
        tops = np.full(math.prod(strip.shape), -np.inf)
        np.maximum.at(tops, crossings[:, COLUMN].astype(np.int64), crossings[:, HEIGHT])
        return tops

    return np.concatenate(on_all_cores(in_strip, patch.strips()))
