"""Joining each surface to its neighbours: first by walking there, and then whatever is left by height."""

import math
from functools import partial

import numpy as np

from pathing.cells.neighbours import DX, DZ, NO_CELL
from pathing.cells.stack import Numbers
from pathing.cells.steps import CELL_WIDTHS
from pathing.scan.overlaps import mark_collisions
from pathing.scan.patch import Patch
from pathing.scan.rules import HAIR, Body, Rules
from pathing.scan.smoothness import CUT_OFF, ROUGH, TILTED, climbing_range, roughness
from pathing.scan.surfaces import FORWARD_STEPS, NO_PARTNER, Surfaces
from pathing.scan.walking import CLEAR, walk
from scene.physics.index import Index
from scene.support.arrays import Bools, Floats, Ints
from scene.support.kernels import kernel, signed
from scene.support.threads import on_all_cores

_SURFACES_PER_JOB, _STEPS_AT_ONCE = 1 << 13, 1 << 12
_BLOCK = 32  # Columns across. The steps in a block are walked together, so that they share their search.
_TIER = 16  # Characters' heights. A walk looks at every slice of its line, so that must not span many storeys.
_MOVES = np.column_stack([DX, 0 * DX, DZ])


def join(patch: Patch, rules: Rules, surfaces: Surfaces) -> None:
    """Fill in `partner` and `passable`, by the ground alone, so that a moving obstacle changes no neighbour."""
    strips = patch.strips(len(surfaces.height) / math.prod(patch.shape))
    squares = np.concatenate(on_all_cores(lambda rows: roughness(patch.part((rows, slice(None))), rules), strips))
    # Right for most columns. The others are then worked out.
    surfaces.partner.fill(0)
    surfaces.passable.fill(FORWARD_STEPS)
    columns = np.flatnonzero(~_lead_straight_on(surfaces, squares))
    columns = columns[np.argsort(_block_of(columns, patch.shape[1]), kind="stable")]
    loads = np.cumsum(surfaces.first[columns + 1] - surfaces.first[columns]) // _SURFACES_PER_JOB
    jobs = np.split(columns, np.flatnonzero(np.diff(loads)) + 1)
    on_all_cores(partial(_join_columns, patch, rules, surfaces, squares), jobs)


def bar_collisions(patch: Patch, rules: Rules, surfaces: Surfaces, blocked: Bools) -> None:
    """Take from `passable` each step on which the character hits something."""
    for body in rules.swept:
        barred = ~surfaces.passable
        mark_collisions(patch, body, surfaces.standing, blocked, barred)
        for direction in range(4 if body.taper else 0):
            if len(tails := np.flatnonzero(barred & surfaces.passable & 1 << direction)):
                columns = np.searchsorted(surfaces.first, tails, "right") - 1
                beside = columns + DX[direction] * patch.shape[1] + DZ[direction]
                heads = surfaces.first[beside] + surfaces.partner[tails, direction]
                starts, ends = (
                    patch.points(columns, surfaces.height[tails]),
                    patch.points(beside, surfaces.height[heads]),
                )
                barred[tails[~hits_over_crest(patch.colliders, rules, body, starts, ends)]] ^= 1 << direction
        np.invert(barred, out=surfaces.passable)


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


def _lead_straight_on(surfaces: Surfaces, squares: Numbers) -> Bools:
    """The [x, z] columns that have one surface, which leads over plain ground to the highest in each next column."""
    counts = np.diff(surfaces.first).reshape(surfaces.shape)
    if not len(surfaces.footing):
        return counts == 0
    stands = (counts > 0) & surfaces.footing.take(surfaces.first[:-1], mode="clip").reshape(surfaces.shape)
    crossed = (squares[:-1, :-1] & (ROUGH | CUT_OFF) == 0) & stands[:-1, :-1] & stands[1:, :-1]
    crossed &= stands[:-1, 1:] & stands[1:, 1:]
    plain = counts == 0
    plain[1:-1, :-1] |= (counts[1:-1, :-1] == 1) & crossed[1:] & crossed[:-1]
    return plain


def _join_columns(patch: Patch, rules: Rules, surfaces: Surfaces, squares: Numbers, columns: Ints) -> None:
    rises = rules.greatest_rise(patch.width * CELL_WIDTHS)
    steps = np.empty((4 * (surfaces.first[columns + 1] - surfaces.first[columns]).sum(), 3), np.int32)
    steps = steps[: _join_plain_steps(surfaces, squares, columns, rules.max_step, rises, steps)]
    tiers = surfaces.height[steps[:, 0]] // (_TIER * max(rules.raised.top, patch.width))
    steps = _line_by_line(steps, tiers, patch.shape[1])
    for first in range(0, len(steps), _STEPS_AT_ONCE):
        batch = steps[first : first + _STEPS_AT_ONCE]
        tails, tail_columns, directions = batch.T
        starts = patch.points(tail_columns, surfaces.height[tails])
        outcome, landing, _ = walk(patch.colliders, rules, starts, starts + _MOVES[directions] * patch.width)
        _join_walked_steps(surfaces, batch, outcome, landing, rules.max_step + 1e-6, rises)
    _pair_off(surfaces, columns, rises, np.zeros(np.iinfo(np.int16).max, np.int64))


def _block_of(columns: Ints | Numbers, depth: int) -> Ints:
    x, z = np.divmod(columns, depth)
    return (x // _BLOCK).astype(np.int64) * depth + z // _BLOCK


def _line_by_line(steps: Numbers, tiers: Floats, depth: int) -> Numbers:
    """Steps by tier of height, by block, by direction and by the line that they lie on, so that walks share slices."""
    (x, z), directions = np.divmod(steps[:, 1], depth), steps[:, 2]
    blocks = _block_of(steps[:, 1], depth)
    lines = (z * DX[directions] - x * DZ[directions]) % (2 * _BLOCK)
    return steps.take(np.lexsort(((blocks * 4 + directions) * 2 * _BLOCK + lines, tiers)), axis=0)


@kernel(inner=True)
def _beside(surfaces: Surfaces, column: int, direction: int) -> int:
    return column + DX[direction] * surfaces.shape[1] + DZ[direction]


@kernel(inner=True)
def _stays_inside(surfaces: Surfaces, x: int, z: int, direction: int) -> bool:
    return bool(0 <= x + DX[direction] < surfaces.shape[0] and z + DZ[direction] < surfaces.shape[1])


@kernel(inner=True)
def _on_the_way(squares: Numbers, x: int, z: int, direction: int) -> int:
    """The bits of roughness for a step. A straight one lies in two squares, and meets only what both hold."""
    if direction & 1:
        return signed(squares[x - (direction == 3), z])
    return signed(squares[x, z] & squares[max(x - DZ[direction], 0), max(z - DX[direction], 0)])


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
def _join_plain_steps(
    surfaces: Surfaces, squares: Numbers, columns: Ints, max_step: float, rises: Floats, rest: Numbers
) -> int:
    """Over unbroken sheets, the highest surface leads to the highest, and a level one to its like.

    Any other step that may lead somewhere is listed in `rest`, as its tail, its column and its direction.
    Returns how many there are.
    """
    first, height = surfaces.first, surfaces.height
    count = 0
    for column in columns:
        x, z = divmod(column, surfaces.shape[1])
        for tail in range(first[column], first[column + 1]):
            surfaces.passable[tail] = 0
            for direction in range(4):
                surfaces.partner[tail, direction] = NO_PARTNER
                if not surfaces.footing[tail] or not _stays_inside(surfaces, x, z, direction):
                    continue
                beside, bits = _beside(surfaces, column, direction), _on_the_way(squares, x, z, direction)
                is_top = tail == first[column] and first[beside] < first[beside + 1]
                if is_top and not bits & (ROUGH | CUT_OFF):
                    head = first[beside] if surfaces.footing[first[beside]] else NO_CELL
                elif not bits & (ROUGH | TILTED):
                    head = _nearest(surfaces, beside, height[tail], 1e-6)
                else:
                    rest[count, 0], rest[count, 1], rest[count, 2] = tail, column, direction
                    down, up = climbing_range(bits, height[tail], max_step, rises[direction & 1])
                    count += _nearest(surfaces, beside, height[tail] + (up - down) / 2, (up + down) / 2) != NO_CELL
                    continue
                if head != NO_CELL:
                    _connect(surfaces, tail, direction, head, beside)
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
def _pair_off(surfaces: Surfaces, columns: Ints, rises: Floats, taken: Ints) -> None:
    """Let no surface be the partner of two, and pair those that are left over, so that audits can look past walls.

    `taken` marks the surfaces of the next column that have a partner, with a stamp that is new for each column.
    """
    first, height, partner = surfaces.first, surfaces.height, surfaces.partner
    stamp = 0
    for column in columns:
        x, z = divmod(column, surfaces.shape[1])
        for direction in range(4):
            if not _stays_inside(surfaces, x, z, direction):
                continue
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
