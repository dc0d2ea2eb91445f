"""Joining each surface to its neighbours: first by walking there, and then whatever is left by height."""

import math

import numpy as np
from numpy.typing import NDArray

from pathing.cells.neighbours import DX, DZ
from pathing.cells.stack import Numbers
from pathing.scan.overlaps import mark_overlaps
from pathing.scan.patch import Patch
from pathing.scan.rules import HAIR, Body, Rules
from pathing.scan.surfaces import NO_PARTNER, Surfaces
from pathing.scan.walking import CLEAR, walk
from scene.physics.index import Index
from scene.support.arrays import Bools, Bytes, Floats, Ints
from scene.support.kernels import kernel
from scene.support.threads import on_all_cores


def join(patch: Patch, rules: Rules, surfaces: Surfaces) -> None:
    """Fill in `partner` and `passable`, by the ground alone, so that a moving obstacle changes no neighbour."""
    on_all_cores(lambda rows: _join_strip(patch, rules, surfaces, rows), patch.strips())


def bar_collisions(patch: Patch, rules: Rules, surfaces: Surfaces) -> None:
    """Take from `passable` each step that has a blocked end, or on which the character hits something."""
    first, height, walkable, passable = surfaces.first, surfaces.height, surfaces.walkable, surfaces.passable
    for direction in range(4):
        heads = surfaces.heads(direction)
        stopped = ~((passable & (1 << direction) != 0) & walkable & walkable[heads])
        for body in (body for body in rules.swept if body.layers):
            before, ends = stopped.copy(), np.where(stopped, height, height[heads])
            mark_overlaps(patch, body, (first, height, ends), stopped, direction)
            if body.taper and len(hit := np.flatnonzero(stopped & ~before)):
                columns = np.searchsorted(first, np.array([hit, heads[hit]]), "right") - 1
                tails, tips = patch.points(columns[0], height[hit]), patch.points(columns[1], ends[hit])
                stopped[hit] = hits_over_crest(patch.colliders, rules, body, tails, tips)
        passable &= ~(stopped.view(np.uint8) << direction)


def hits_over_crest(index: Index, rules: Rules, body: Body, starts: Floats, ends: Floats) -> Bools:
    """For a body that hit something on the straight way: whether it also does if it follows the ground.

    What it hit may have been that ground itself, which can bulge above the line, as at the top of a ramp.
    """
    along, y = walk(index, rules, starts, ends).crest.T
    moves = ends - starts
    crests = starts + moves * (along / np.maximum(np.hypot(moves[:, 0], moves[:, 2]), 1e-12))[:, None]
    bulges = y > crests[:, 1] + HAIR
    crests[:, 1] = y
    starts, crests, ends = starts[bulges], crests[bulges], ends[bulges]
    hit = ~bulges
    hit[bulges] = body.touching(index, starts, crests - starts) | body.touching(index, crests, ends - crests)
    return hit


def _join_strip(patch: Patch, rules: Rules, surfaces: Surfaces, rows: slice) -> None:
    first, height, footing = surfaces.first, surfaces.height, surfaces.footing
    nx, nz = patch.shape
    columns = np.arange(rows.start * nz, rows.stop * nz)
    own = np.arange(first[columns[0]], first[columns[-1] + 1])
    x, z = np.divmod(np.repeat(columns, first[columns + 1] - first[columns]), nz)
    for direction in range(4):
        dx, dz = int(DX[direction]), int(DZ[direction])
        rise = rules.greatest_rise(patch.width * math.hypot(dx, dz))
        chosen = np.flatnonzero(footing[own] & (x + dx >= 0) & (x + dx < nx) & (z + dz < nz))
        # Line by line, so that walks share their slices. A short key is sorted much faster.
        chosen = chosen[np.argsort((x * dz - z * dx)[chosen].astype(np.uint16), kind="stable")]
        beside = (x[chosen] + dx) * nz + z[chosen] + dz
        hopeful = _nearest(first, height, footing, beside, height[own[chosen]], rise) != NO_PARTNER
        chosen, beside = chosen[hopeful], beside[hopeful]
        tails = own[chosen]
        starts = np.column_stack([patch.xs[x[chosen]], height[tails], patch.zs[z[chosen]]])
        outcome, landing, _ = walk(patch.colliders, rules, starts, starts + np.array([dx, 0, dz]) * patch.width)
        partners = _nearest(first, height, footing, beside, landing, rules.max_step + 1e-6)
        arrived = (outcome == CLEAR) & (partners != NO_PARTNER)
        arrived &= np.abs(height.take(first[beside] + partners, mode="clip") - height[tails]) <= rise
        surfaces.partner[tails[arrived], direction] = partners[arrived]
        surfaces.passable[tails[arrived]] |= 1 << direction
        span = rows.start, rows.stop, nx, nz
        _pair_off(first, height, span, direction, rise, surfaces.partner, surfaces.passable)


@kernel(allocates=True)
def _nearest(first: Numbers, height: Floats, footing: Bools, columns: Ints, y: Floats, limit: float) -> Ints:
    """In each column, the surface with footing that is nearest to a height and within `limit`, counted from the top."""
    found = np.empty(len(columns), np.int64)
    for row, column in enumerate(columns):
        found[row], least = NO_PARTNER, limit
        for surface in range(first[column], first[column + 1]):
            if footing[surface] and abs(height[surface] - y[row]) <= least:
                found[row], least = surface - first[column], abs(height[surface] - y[row])
    return found


@kernel(allocates=True)
def _pair_off(
    first: Numbers,
    height: Floats,
    span: tuple[int, int, int, int],
    direction: int,
    limit: float,
    partner: NDArray[np.int16],
    passable: Bytes,
) -> None:
    """Let no surface be the partner of two, and pair those that are left over, so that audits can look past walls."""
    first_x, stop_x, nx, nz = span
    dx, dz = DX[direction], DZ[direction]
    taken_by = np.zeros(1 << 15, np.int64)  # For each place in the next column: the last column to take it, plus 1.
    for x in range(max(first_x, -dx), min(stop_x, nx - dx)):
        for column in range(x * nz, (x + 1) * nz - dz):
            beside = column + dx * nz + dz
            own = range(first[column], first[column + 1])
            for surface in own:
                place = partner[surface, direction]
                if place != NO_PARTNER and taken_by[place] == column + 1:
                    partner[surface, direction] = NO_PARTNER
                    passable[surface] &= ~(1 << direction)
                elif place != NO_PARTNER:
                    taken_by[place] = column + 1
            for surface in own:
                if partner[surface, direction] != NO_PARTNER:
                    continue
                least, is_last = limit, surface + 1 == first[column + 1]
                rival = -np.inf if is_last or partner[surface + 1, direction] != NO_PARTNER else height[surface + 1]
                for place, y in enumerate(height[first[beside] : first[beside + 1]]):
                    if taken_by[place] != column + 1 and abs(y - height[surface]) <= min(least, abs(y - rival)):
                        partner[surface, direction], least = place, abs(y - height[surface])
                if partner[surface, direction] != NO_PARTNER:
                    taken_by[partner[surface, direction]] = column + 1
