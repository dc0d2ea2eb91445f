"""Joining open spans to their neighbours, and eroding the walkable ones by the agent's radius."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pathing.cells.neighbours import DX, DZ
from pathing.cells.stack import Numbers
from pathing.cells.steps import ALL_STEPS, STRAIGHT_STEPS
from pathing.scan.bake.agent import VoxelAgent
from pathing.scan.bake.heightfield import SKY
from pathing.scan.bake.open_spans import OpenSpans, are_even
from pathing.scan.surfaces import NO_PARTNER
from scene.support.arrays import Bytes
from scene.support.kernels import kernel, signed, unsigned


class Joins(NamedTuple):
    """As in `Surfaces`, but in all eight directions. Two spans are each other's partners or neither."""

    partner: NDArray[np.int16]
    passable: Bytes


@kernel(allocates=True)
def join_and_erode(spans: OpenSpans, agent: VoxelAgent) -> tuple[NDArray[np.int16], Bytes]:
    """Returns the fields of Joins. Blocked spans have partners too, wherever two are within a step of each other."""
    nx, nz = spans.shape
    # Every span begins as if it lay on open ground, joined to the only span of each column round it.
    joins = Joins(np.zeros((len(spans.floor), 8), np.int16), np.full(len(spans.floor), ALL_STEPS, np.uint8))
    is_open = are_even(_lone_floors(spans), nz, agent.climb)
    others, count = np.empty(nx * nz, np.int32), 0
    for x in range(nx):
        for z in range(nz):
            column = unsigned(x * nz + z)
            if is_open[column] or spans.first[column] == spans.first[column + unsigned(1)]:
                continue
            is_inside = 0 < x < nx - 1 and 0 < z < nz - 1  # Nothing on the rim is walkable, and none of it is kept.
            kept = 0
            for direction in range(8 if is_inside else 0):
                kept |= signed(is_open[_beside(spans, column, direction)]) << direction
            for span in _spans_in(spans, column):
                joins.passable[span] = kept
                for direction in range(8):
                    joins.partner[span, direction] = 0 if kept >> direction & 1 else NO_PARTNER
            others[count] = column
            count += is_inside
    for column in others[:count]:
        for direction in range(0, 4, 2):
            if not is_open[_beside(spans, column, direction)]:
                _pair(spans, joins, unsigned(column), direction, agent)
    for column in others[:count]:
        for diagonal in range(1, 4, 2):
            if not is_open[_beside(spans, column, diagonal)]:
                _pair_diagonally(spans, joins, unsigned(column), diagonal)
    _erode(spans, joins, agent.radius)
    return joins.partner, joins.passable


@kernel(inner=True, allocates=True)
def _lone_floors(spans: OpenSpans) -> Numbers:
    """The floor of each column that has just one span, which is walkable and under the sky. -SKY for any other."""
    floors = np.full(len(spans.first) - 1, -SKY, np.int32)
    for span in range(len(spans.floor)):  # Only a column's first can be under the sky, so a second undoes it.
        is_open = spans.walkable[span] & (spans.ceiling[span] == SKY)
        floors[unsigned(spans.column[span])] = spans.floor[span] if is_open else -SKY
    return floors


@kernel(inner=True)
def _beside(spans: OpenSpans, column: int, direction: int) -> int:
    return unsigned(signed(column) + DX[direction] * spans.shape[1] + DZ[direction])


@kernel(inner=True)
def _spans_in(spans: OpenSpans, column: int) -> range:
    return range(unsigned(spans.first[column]), unsigned(spans.first[column + unsigned(1)]))


@kernel(inner=True)
def _partner_of(spans: OpenSpans, joins: Joins, span: int, column: int, direction: int) -> int:
    return unsigned(spans.first[_beside(spans, column, direction)] + joins.partner[span, direction])


@kernel(inner=True)
def _pair(spans: OpenSpans, joins: Joins, ours: int, direction: int, agent: VoxelAgent) -> None:
    """Join the spans of two columns. Those with room for the agent between them are joined first."""
    floor, partner = spans.floor, joins.partner
    theirs = _beside(spans, ours, direction)
    our_top, their_top, stop = spans.first[ours], spans.first[theirs], spans.first[theirs + unsigned(1)]
    needs_room = True
    while True:
        start, were_cramped = signed(their_top), False
        for span in _spans_in(spans, ours):
            while start < stop and floor[unsigned(start)] - floor[span] > agent.climb:
                start += 1
            for other in range(unsigned(start), unsigned(stop)):
                if partner[span, direction] != NO_PARTNER or floor[span] - floor[other] > agent.climb:
                    break
                if partner[other, direction + 4] != NO_PARTNER:
                    continue
                room = min(spans.ceiling[span], spans.ceiling[other]) - max(floor[span], floor[other])
                if needs_room and room <= agent.height:
                    were_cramped = True
                    continue
                partner[span, direction] = signed(other) - their_top
                partner[other, direction + 4] = signed(span) - our_top
                passes = signed(spans.walkable[span] & spans.walkable[other] & (room > agent.height))
                joins.passable[span] |= passes << direction
                joins.passable[other] |= passes << (direction + 4)
                break
        if not were_cramped:
            return
        needs_room = False


@kernel(inner=True)
def _pair_diagonally(spans: OpenSpans, joins: Joins, column: int, diagonal: int) -> None:
    """Join each span to the one that both ways round the corner lead to."""
    partner, passable = joins
    right, left = diagonal - 1, diagonal + 1
    for span in _spans_in(spans, column):
        if partner[span, right] == NO_PARTNER or partner[span, left] == NO_PARTNER:
            continue
        one, other = _partner_of(spans, joins, span, column, right), _partner_of(spans, joins, span, column, left)
        if partner[one, left] != NO_PARTNER and partner[one, left] == partner[other, right]:
            partner[span, diagonal] = partner[one, left]
            far = _partner_of(spans, joins, span, column, diagonal)
            partner[far, diagonal + 4] = signed(span) - spans.first[column]
            passes = passable[span] >> right & passable[span] >> left & passable[one] >> left & passable[other] >> right
            passable[span] |= (passes & 1) << diagonal
            passable[far] |= (passes & 1) << (diagonal + 4)


@kernel(inner=True, allocates=True)
def _erode(spans: OpenSpans, joins: Joins, radius: int) -> None:
    """Block the spans within `radius` voxels of a border, by Recast's chamfer distance: 2 straight and 3 diagonal."""
    count, far = len(spans.walkable), 2 * radius
    distance = np.empty(count, np.int16)
    for span in range(count):
        distance[span] = far if joins.passable[span] & STRAIGHT_STEPS == STRAIGHT_STEPS else 0
    for span in range(count):
        if distance[span] + 2 < far:
            _spread(spans, joins, distance, unsigned(span), 7)
    for done in range(count):
        if distance[unsigned(count - 1 - done)] + 2 < far:
            _spread(spans, joins, distance, unsigned(count - 1 - done), 3)
    for span in range(count):
        spans.walkable[span] &= distance[span] >= far


@kernel(inner=True)
def _spread(spans: OpenSpans, joins: Joins, distance: NDArray[np.int16], span: int, first_direction: int) -> None:
    """Pass a span's distance on in the four directions that the sweep has yet to come to."""
    for turn in range(4):
        direction = (first_direction + turn) & 7
        if joins.passable[span] >> direction & 1:
            other = _partner_of(spans, joins, span, spans.column[span], direction)
            distance[other] = min(distance[other], distance[span] + 2 + (direction & 1))
