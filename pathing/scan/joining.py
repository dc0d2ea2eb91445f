"""Joining each surface to its neighbours: first by walking there, and then whatever is left by height."""

import math

import numpy as np

from pathing.cells.neighbours import DX, DZ, NO_CELL
from pathing.cells.stack import Numbers
from pathing.cells.steps import CELL_WIDTHS
from pathing.scan.overlaps import mark_overlaps
from pathing.scan.patch import Patch
from pathing.scan.rules import HAIR, Body, Rules
from pathing.scan.smoothness import CUT_OFF, ROUGH, TILTED, roughness
from pathing.scan.surfaces import NO_PARTNER, Surfaces
from pathing.scan.walking import CLEAR, walk
from scene.physics.index import Index
from scene.support.arrays import Bools, Bytes, Floats, Ints
from scene.support.kernels import kernel, signed
from scene.support.threads import on_all_cores

_STEPS_AT_ONCE = 1 << 12
_MOVES = np.column_stack([DX, 0 * DX, DZ])


def join(patch: Patch, rules: Rules, surfaces: Surfaces) -> None:
    """Fill in `partner` and `passable`, by the ground alone, so that a moving obstacle changes no neighbour."""
    strips = patch.strips(len(surfaces.height) / math.prod(patch.shape))
    flags = np.concatenate(on_all_cores(lambda rows: roughness(patch.part((rows, slice(None))), rules), strips))
    on_all_cores(lambda rows: _join_strip(patch, rules, surfaces, flags, rows), strips)


def bar_collisions(patch: Patch, rules: Rules, surfaces: Surfaces) -> None:
    """Take from `passable` each step that has a blocked end, or on which the character hits something."""
    first, height, walkable, passable = surfaces.first, surfaces.height, surfaces.walkable, surfaces.passable
    for direction in range(4):
        heads = surfaces.heads(direction)
        stopped = ~((passable & (1 << direction) != 0) & walkable & walkable.take(heads))
        for body in (body for body in rules.swept if body.layers):
            before, ends = stopped.copy(), np.where(stopped, height, height.take(heads))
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


def _join_strip(patch: Patch, rules: Rules, surfaces: Surfaces, flags: Bytes, rows: slice) -> None:
    nz = patch.shape[1]
    rises = rules.greatest_rise(patch.width * CELL_WIDTHS)
    steps = np.empty((4 * (surfaces.first[rows.stop * nz] - surfaces.first[rows.start * nz]), 3), np.int32)
    steps = steps[: _join_plain_steps(surfaces, flags, rows.start, rows.stop, rises, steps)]
    for first in range(0, len(steps), _STEPS_AT_ONCE):
        batch = steps[first : first + _STEPS_AT_ONCE]
        tails, columns, directions = batch.T
        starts = patch.points(columns, surfaces.height[tails])
        outcome, landing, _ = walk(patch.colliders, rules, starts, starts + _MOVES[directions] * patch.width)
        _join_walked_steps(surfaces, batch, outcome, landing, rules.max_step + 1e-6, rises)
    _pair_off(surfaces, rows.start, rows.stop, rises, np.zeros(np.iinfo(np.int16).max, np.int64))


@kernel(inner=True)
def _beside(surfaces: Surfaces, column: int, direction: int) -> int:
    return column + DX[direction] * surfaces.shape[1] + DZ[direction]


@kernel(inner=True)
def _nearest(surfaces: Surfaces, column: int, y: float, limit: float) -> int:
    """The surface with footing in a column that is nearest to a height, if it is within `limit`; else NO_CELL."""
    height = surfaces.height
    low = signed(surfaces.first[column])
    stop = high = signed(surfaces.first[column + 1])
    while low < high:  # Bisect for the first that is not too high.
        middle = (low + high) // 2
        low, high = (middle + 1, high) if height[middle] > y + limit else (low, middle)
    found = NO_CELL
    for surface in range(low, stop):
        if height[surface] < y - limit:
            break
        if surfaces.footing[surface] and abs(height[surface] - y) <= limit:
            found, limit = surface, abs(height[surface] - y)
    return found


@kernel(inner=True)
def _connect(surfaces: Surfaces, tail: int, direction: int, head: int, head_column: int) -> None:
    surfaces.partner[tail, direction] = head - surfaces.first[head_column]
    surfaces.passable[tail] |= 1 << direction


@kernel
def _join_plain_steps(surfaces: Surfaces, flags: Bytes, first_x: int, stop_x: int, rises: Floats, rest: Numbers) -> int:
    """Over unbroken sheets, the highest surface leads to the highest, and a level one to its like.

    Any other step that may lead somewhere is listed in `rest`, as its tail, its column and its direction. They come
    line by line, so that their walks share slices. Returns how many there are.
    """
    (nx, nz), first, height = surfaces.shape, surfaces.first, surfaces.height
    count = 0

    def look_from(column: int, direction: int, count: int) -> int:
        beside = _beside(surfaces, column, direction)
        bits = flags[column] | flags[beside]
        for tail in range(first[column], first[column + 1]):
            if not surfaces.footing[tail]:
                continue
            is_top = tail == first[column] and first[beside] < first[beside + 1]
            if is_top and not bits & (ROUGH | CUT_OFF):
                head = first[beside] if surfaces.footing[first[beside]] else NO_CELL
            elif not bits & (ROUGH | TILTED):
                head = _nearest(surfaces, beside, height[tail], 1e-6)
            else:
                rest[count, 0], rest[count, 1], rest[count, 2] = tail, column, direction
                count += _nearest(surfaces, beside, height[tail], rises[direction & 1]) != NO_CELL
                continue
            if head != NO_CELL:
                _connect(surfaces, tail, direction, head, beside)
        return count

    for x in range(first_x, stop_x):
        for z in range(nz - 1):
            count = look_from(x * nz + z, 2, count)
    for direction in range(4):  # Over the tuple (0, 1, 3), LLVM wrongly optimised `direction & 1` to 1.
        if direction == 2:
            continue
        slant, rows = DX[direction] * DZ[direction], stop_x - first_x
        for line in range(-rows, nz + rows):
            for x in range(max(first_x, -DX[direction]), min(stop_x, nx - DX[direction])):
                z = line + slant * (x - first_x)
                if 0 <= z < nz - DZ[direction]:
                    count = look_from(x * nz + z, direction, count)
    return count


@kernel
def _join_walked_steps(
    surfaces: Surfaces, steps: Numbers, outcome: Ints, landing: Floats, max_step: float, rises: Floats
) -> None:
    for row in range(len(steps)):
        tail, direction = steps[row, 0], steps[row, 2]
        beside = _beside(surfaces, steps[row, 1], direction)
        head = _nearest(surfaces, beside, landing[row], max_step) if outcome[row] == CLEAR else NO_CELL
        if head != NO_CELL and abs(surfaces.height[head] - surfaces.height[tail]) <= rises[direction & 1]:
            _connect(surfaces, tail, direction, head, beside)


@kernel
def _pair_off(surfaces: Surfaces, first_x: int, stop_x: int, rises: Floats, taken: Ints) -> None:
    """Let no surface be the partner of two, and pair those that are left over, so that audits can look past walls.

    `taken` marks the surfaces of the next column that have a partner, with a stamp that is new for each column.
    """
    (nx, nz), first, height, partner = surfaces.shape, surfaces.first, surfaces.height, surfaces.partner
    stamp = 0
    for direction in range(4):
        for x in range(max(first_x, -DX[direction]), min(stop_x, nx - DX[direction])):
            for column in range(x * nz, (x + 1) * nz - DZ[direction]):
                if first[column + 1] - first[column] == 1 and partner[first[column], direction] != NO_PARTNER:
                    continue
                stamp += 1
                for surface in range(first[column], first[column + 1]):
                    place = partner[surface, direction]
                    if place != NO_PARTNER and taken[place] == stamp:
                        partner[surface, direction] = NO_PARTNER
                        surfaces.passable[surface] &= ~(1 << direction)
                    elif place != NO_PARTNER:
                        taken[place] = stamp
                beside = _beside(surfaces, column, direction)
                for surface in range(first[column], first[column + 1]):
                    if partner[surface, direction] != NO_PARTNER:
                        continue
                    least, is_last = rises[direction & 1], surface + 1 == first[column + 1]
                    rival = -np.inf if is_last or partner[surface + 1, direction] != NO_PARTNER else height[surface + 1]
                    for place, y in enumerate(height[first[beside] : first[beside + 1]]):
                        if taken[place] != stamp and abs(y - height[surface]) <= min(least, abs(y - rival)):
                            partner[surface, direction], least = place, abs(y - height[surface])
                    if partner[surface, direction] != NO_PARTNER:
                        taken[partner[surface, direction]] = stamp
