"""Walking along a straight line over the exact profile of the ground. Every rule about the ground between two points
is here.

The foot is always on the highest ground that is within `max_step` of where it last stood on gentle ground. So stairs,
ramps, kerbs and bevels are walked, whatever the cells' size and place. A walk ends at a GAP where there is no such
ground, and at a WALL where anything lies between `max_step` and the top of the head.
"""

import math
from typing import NamedTuple

import numpy as np

from pathing.scan.rules import WIDEST_CRACK, Rules
from scene.physics.index import Index
from scene.physics.slices import (
    BEGIN,
    BOTTOM,
    END,
    FLATNESS,
    HEADING_X,
    HEADING_Z,
    LINE,
    S0,
    S1,
    TOP,
    Y0,
    Y1,
    X,
    Z,
    slices_along,
)
from scene.support.arrays import Floats, Ints
from scene.support.kernels import kernel

CLEAR, GAP, WALL = range(3)
# In the slices that one walk looks at, LINE gives way to these: what a slice is to the walker, and its slope.
_ROLE, _SLOPE = LINE, 6
_UNDERFOOT, _UPRIGHT, _BESIDE = range(3)
# The columns of a span: its line, where on that it begins, its length, its two heights, and the heights that matter.
ON_LINE, AT, LENGTH, START_Y, END_Y, LOWEST, HIGHEST = range(7)
_TINY = 1e-6  # Metres.
_WALKS_TO_A_LINE, _WALKS_AT_ONCE = 8, 1 << 13
# A foot as wide as a crack, as chords: for each, how far it lies to the side, and half its length. They reach 2% too
# far, so that the polygon which they make holds the whole circle.
_TURNS = np.linspace(-math.pi / 2, math.pi / 2, 9)
_CHORDS = np.column_stack([np.sin(_TURNS), np.cos(_TURNS)]) * (WIDEST_CRACK / 2 + _TINY) / math.cos(math.pi / 16)


class Walks(NamedTuple):
    outcome: Ints
    landing: Floats  # The foot's height where the walk ended.
    crest: Floats  # (n, 2): the metres along, and the height, where the foot was farthest above the straight line.


class Limits(NamedTuple):
    max_step: float
    least_flatness: float
    head: float  # Metres above the foot.
    highest: float  # No ground above this height is stood on,
    ceiling: float  # and none above this one is in the way.


def walk(index: Index, rules: Rules, starts: Floats, ends: Floats, *, until_gentle: bool = False) -> Walks:
    """Walk from each of (n, 3) points on the ground towards another, or only as far as the first gentle ground.

    Walks that follow one another along a line share their work.
    """
    ceiling = math.inf if rules.storeys else rules.ground_below
    limits = Limits(rules.max_step + _TINY, rules.least_flatness, rules.raised.top, rules.ground_below + _TINY, ceiling)

    def walked(rows: slice | Ints, *, wide_foot: bool) -> Walks:
        lines, spans = lines_for(rules, starts[rows], ends[rows])
        underfoot = by_line(slices_along(index, rules.ground, lines), len(lines))
        aside = by_line(_beside(index, rules, lines) if wide_foot else np.empty((0, 6)), len(lines))
        near = np.empty((np.diff(underfoot[1] + aside[1]).max(), 7))
        walks = _new_walks(len(spans))
        _walk_each(underfoot, aside, spans, limits, until_gentle, near, walks)
        return walks

    walks = _new_walks(len(starts))
    for first in range(0, len(starts), _WALKS_AT_ONCE):
        rows = slice(first, first + _WALKS_AT_ONCE)
        for whole, part in zip(walks, walked(rows, wide_foot=False), strict=True):
            whole[rows] = part
        if len(cracks := first + np.flatnonzero(walks.outcome[rows] == GAP)):
            for whole, part in zip(walks, walked(cracks, wide_foot=True), strict=True):
                whole[cracks] = part
    return walks


def lines_for(rules: Rules, starts: Floats, ends: Floats) -> tuple[Floats, Floats]:
    """The lines to slice along, and each walk's span."""
    lines, spans = np.empty((len(starts), 8)), np.empty((len(starts), 7))
    leeway = rules.grade, 2 * rules.max_step + _TINY, rules.raised.top
    count = _share_lines(np.ascontiguousarray(starts), np.ascontiguousarray(ends), leeway, lines, spans)
    return lines[:count], spans


def by_line(slices: Floats, lines: int) -> tuple[Floats, Ints]:
    """The slices in the order of their lines, and where each line's begin."""
    if (np.diff(slices[:, LINE]) < 0).any():
        slices = slices.take(np.argsort(slices[:, LINE], kind="stable"), axis=0)
    return slices, np.searchsorted(slices[:, LINE], np.arange(lines + 1))


def _new_walks(count: int) -> Walks:
    return Walks(np.empty(count, np.int64), np.empty(count), np.empty((count, 2)))


def _beside(index: Index, rules: Rules, lines: Floats) -> Floats:
    """The gentle ground that some part of a wide foot would rest on, as if it lay on the lines themselves."""
    aside, half = np.tile(_CHORDS, (len(lines), 1)).T
    chords = np.repeat(lines, len(_CHORDS), axis=0)
    chords[:, X] -= chords[:, HEADING_Z] * aside
    chords[:, Z] += chords[:, HEADING_X] * aside
    slices = slices_along(index, rules.ground, chords, bundle=len(_CHORDS), least_flatness=rules.least_flatness)
    slices = slices.compress(rules.gentle(slices[:, FLATNESS]), axis=0)
    chord = slices[:, LINE].astype(np.int64)
    slices[:, S0] -= half[chord]
    slices[:, S1] += half[chord]
    slices[:, LINE] = chord // len(_CHORDS)
    return slices


@kernel
def _share_lines(starts: Floats, ends: Floats, leeway: tuple[float, float, float], lines: Floats, spans: Floats) -> int:
    grade, margin, head = leeway
    line = -1
    for row in range(len(starts)):
        x, y, z = starts[row, 0], starts[row, 1], starts[row, 2]
        dx, dz = ends[row, 0] - x, ends[row, 2] - z
        length = math.sqrt(dx * dx + dz * dz)
        dx, dz = (dx / length, dz / length) if length else (1.0, 0.0)
        begin = astray = math.inf
        if line >= 0:
            begin = (x - lines[line, X]) * dx + (z - lines[line, Z]) * dz
            astray = abs((x - lines[line, X]) * dz - (z - lines[line, Z]) * dx)
            astray += abs(dx - lines[line, HEADING_X]) + abs(dz - lines[line, HEADING_Z])
        if astray > 1e-10 or abs(begin) > (_WALKS_TO_A_LINE - 0.5) * length:
            line, begin = line + 1, 0.0
            lines[line, X], lines[line, Z], lines[line, HEADING_X], lines[line, HEADING_Z] = x, z, dx, dz
            lines[line, BEGIN] = lines[line, BOTTOM] = math.inf
            lines[line, END] = lines[line, TOP] = -math.inf
        climb = length * grade + margin
        lines[line, BEGIN] = min(lines[line, BEGIN], begin - WIDEST_CRACK)
        lines[line, END] = max(lines[line, END], begin + length + WIDEST_CRACK)
        bottom, top = min(y, ends[row, 1]) - climb, max(y, ends[row, 1]) + climb + head
        lines[line, BOTTOM], lines[line, TOP] = min(lines[line, BOTTOM], bottom), max(lines[line, TOP], top)
        for column, value in enumerate((float(line), begin, length, y, ends[row, 1], bottom, top)):
            spans[row, column] = value
    return line + 1


@kernel(inner=True)
def _gather(slices: Floats, rows: range, window: tuple[float, ...], role: int, near: Floats, count: int) -> int:
    """Add the slices along one walk to `near`, measured from where that begins."""
    begin, length, bottom, top = window
    for row in rows:
        if max(slices[row, Y0], slices[row, Y1]) < bottom or min(slices[row, Y0], slices[row, Y1]) > top:
            continue
        s0, s1 = slices[row, S0] - begin, slices[row, S1] - begin
        if s1 >= -_TINY and s0 <= length + _TINY:
            is_upright = s1 - s0 <= 2 * _TINY
            near[count, S0], near[count, Y0], near[count, S1], near[count, Y1] = (
                s0,
                slices[row, Y0],
                s1,
                slices[row, Y1],
            )
            near[count, FLATNESS], near[count, _ROLE] = slices[row, FLATNESS], _UPRIGHT if is_upright else role
            near[count, _SLOPE] = 0.0 if is_upright else (slices[row, Y1] - slices[row, Y0]) / (s1 - s0)
            count += not (is_upright and role == _BESIDE)
    return count


@kernel(inner=True)
def _height(near: Floats, row: int, s: float) -> float:
    return near[row, Y0] + near[row, _SLOPE] * (min(max(s, near[row, S0]), near[row, S1]) - near[row, S0])


@kernel(inner=True)
def _support(near: Floats, s: float, low: float, high: float) -> int:
    """The highest slice just past `s` between two heights, or -1. Ground beside the line is the last resort."""
    best, merit = -1, (False, -math.inf)
    for row in range(len(near)):
        if near[row, _ROLE] != _UPRIGHT and near[row, S0] <= s + _TINY < near[row, S1]:
            ahead = _height(near, row, s + _TINY)
            # Along an edge the flatter face wins, as it does under a cell's centre.
            own = near[row, _ROLE] == _UNDERFOOT, ahead + 1e-9 * near[row, FLATNESS]
            if low <= ahead and _height(near, row, s) <= high and own > merit:
                best, merit = row, own
    return best


@kernel(inner=True)
def _next_change(near: Floats, support: int, s: float) -> float:
    """Where the support ends, or another slice begins or rises through it."""
    stop, y = near[support, S1], _height(near, support, s)
    for row in range(len(near)):
        gain = near[row, _SLOPE] - near[support, _SLOPE]
        if near[row, S0] > s + _TINY:
            stop = min(stop, near[row, S0])
        elif gain > 1e-9:
            meeting = s + (y - _height(near, row, s)) / gain
            if s + _TINY < meeting < near[row, S1]:
                stop = min(stop, meeting)
    return stop


@kernel(inner=True)
def _meets_wall(near: Floats, limits: Limits, s: float, stop: float, base: float, slope: float) -> bool:
    """Whether anything is in the way from `s` to `stop`, over a foot that starts at height `base`."""
    head = max(min(limits.head, limits.ceiling - base), limits.max_step + _TINY)
    for row in range(len(near)):
        if near[row, _ROLE] != _BESIDE and near[row, S0] <= stop + _TINY and near[row, S1] >= s - _TINY:
            left, right = min(max(near[row, S0], s), stop), max(min(near[row, S1], stop), s)
            first = _height(near, row, left) - base - slope * (left - s)
            last = near[row, Y1] if near[row, _ROLE] == _UPRIGHT else _height(near, row, right)
            last -= base + slope * (right - s)
            if max(first, last) > limits.max_step and min(first, last) < head:
                return True
    return False


@kernel(inner=True)
def _walk(
    near: Floats, limits: Limits, length: float, start_y: float, end_y: float, until_gentle: bool
) -> tuple[int, float, tuple[float, float]]:
    s, y, crest, bulge = 0.0, start_y, (0.0, start_y), 0.0
    rest = base = start_y  # The last gentle ground, and what the next step up is measured from.
    # After a step down, the ground just left still serves for that, as far as a crack is wide.
    left, left_until = start_y, -1.0
    while s < length - _TINY:
        support = _support(near, s, rest - limits.max_step, min(base + limits.max_step, limits.highest))
        if support < 0:
            return GAP, y, crest
        y, slope = _height(near, support, s), near[support, _SLOPE]
        stop = min(_next_change(near, support, s), length)
        is_gentle = near[support, FLATNESS] >= limits.least_flatness
        if is_gentle and until_gentle:
            return CLEAR, y, crest
        if not is_gentle and slope < 0:  # It holds only as far down as a step.
            stop = min(stop, s + max((rest - limits.max_step - y) / slope, _TINY))
        if y < rest - _TINY and (s > left_until or rest > left):
            left, left_until = rest, s + WIDEST_CRACK + _TINY
        base, climb = (y, slope) if is_gentle else (rest, 0.0)
        if stop <= left_until and left > base:
            base, climb = left, 0.0
        if _meets_wall(near, limits, s, stop, base, climb):
            return WALL, y, crest
        base += climb * (stop - s)
        for at in (s, stop):
            y = _height(near, support, at)
            above = y - start_y - (end_y - start_y) * at / length
            if above > bulge:
                bulge, crest = above, (at, y)
        s, rest = stop, y if is_gentle else rest
    return GAP if until_gentle else CLEAR, y, crest


@kernel
def _walk_each(
    underfoot: tuple[Floats, Ints],
    aside: tuple[Floats, Ints],
    spans: Floats,
    limits: Limits,
    until_gentle: bool,
    near: Floats,
    walks: Walks,
) -> None:
    (slices, offsets), (beside, beside_offsets) = underfoot, aside
    outcome, landing, crest = walks
    for row in range(len(spans)):
        line, length = int(spans[row, ON_LINE]), spans[row, LENGTH]
        window = spans[row, AT], length, spans[row, LOWEST], spans[row, HIGHEST]
        count = _gather(slices, range(offsets[line], offsets[line + 1]), window, _UNDERFOOT, near, 0)
        rows = range(beside_offsets[line], beside_offsets[line + 1])
        count = _gather(beside, rows, window, _BESIDE, near, count)
        walked = _walk(near[:count], limits, length, spans[row, START_Y], spans[row, END_Y], until_gentle)
        outcome[row], landing[row] = walked[0], walked[1]
        crest[row, 0], crest[row, 1] = walked[2]
