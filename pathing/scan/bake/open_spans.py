"""From a heightfield's solid spans to the open spans over them, and which of those an agent can stand in."""

from typing import Any, NamedTuple

import numpy as np

from pathing.cells.neighbours import DX, DZ
from pathing.cells.stack import Numbers
from pathing.scan.bake.agent import VoxelAgent
from pathing.scan.bake.heightfield import (
    BOTTOM,
    FORBIDDEN_TOP,
    NEXT,
    NO_SPAN,
    RANK,
    SKY,
    TOP,
    UPWARD_TOP,
    WALKABLE_TOP,
    Heightfield,
)
from scene.support.arrays import Bools, Floats
from scene.support.kernels import kernel, signed, unsigned


class OpenSpans(NamedTuple):
    """The room over each solid span whose top faces up, by column and then from the top down."""

    shape: tuple[int, int]
    first: Numbers  # Column i has those from `first[i]` up to `first[i + 1]`.
    column: Numbers
    floor: Numbers  # In voxels.
    ceiling: Numbers
    rank: Numbers
    height: Floats  # Of the floor's own face, in metres.
    walkable: Bools


def open_spans(field: Heightfield, count: int, agent: VoxelAgent) -> OpenSpans:
    first = np.empty(field.lowest.size + 1, np.int32)
    arrays: Any = (*np.empty((4, count), np.int32), np.empty(count), np.empty(count, bool))
    unused = _fill(field, agent, OpenSpans(field.lowest.shape, first, *arrays))
    return OpenSpans(field.lowest.shape, first, *(array[unused:] for array in arrays))


@kernel(allocates=True)
def _fill(field: Heightfield, agent: VoxelAgent, out: OpenSpans) -> int:
    """Spans lead upwards, so the rows are filled from the last. Returns how many are left over at the start."""
    nx, nz = out.shape
    spans, lowest = field.spans, field.lowest.reshape(nx * nz)
    is_even = are_even(field.summits.reshape(nx * nz), nz, agent.climb)
    row = out.first[nx * nz] = len(out.floor)
    for count in range(nx * nz):
        column = unsigned(nx * nz - 1 - count)
        above, last_top, last_rank = signed(lowest[column]), -SKY, 0
        while above != NO_SPAN:
            span = unsigned(above)
            top, above, rank = spans[span, TOP], signed(spans[span, NEXT]), spans[span, RANK]
            is_gentle = top - spans[span, WALKABLE_TOP] <= agent.climb
            # Whatever is no higher than a step over walkable ground is stepped onto, however it is shaped.
            is_low = top - last_top <= agent.climb
            is_allowed = spans[span, FORBIDDEN_TOP] == -SKY
            if is_low or top - spans[span, UPWARD_TOP] <= agent.climb:
                ceiling = SKY if above == NO_SPAN else spans[unsigned(above), BOTTOM]
                is_walkable = (is_gentle | is_low) & is_allowed & (ceiling - top > agent.height)
                if is_walkable and not (above == NO_SPAN and is_even[column]):
                    is_walkable = not _is_at_a_ledge(field, signed(column), top, ceiling, agent)
                row -= 1
                new = unsigned(row)
                out.column[new], out.floor[new], out.ceiling[new] = column, top, ceiling
                out.height[new], out.walkable[new] = field.peaks[span, 1], is_walkable
                out.rank[new] = rank if is_gentle else last_rank if is_low else 0
            last_top, last_rank = top if is_gentle and is_allowed else -SKY, rank
        out.first[column] = row
    for entry in range(len(out.first)):
        out.first[entry] -= row
    return row


@kernel(inner=True, allocates=True)
def are_even(levels: Numbers, nz: int, climb: int) -> Bools:
    """Whether each column and the eight round it all have a level, other than -SKY, and those differ by a step at most.

    Most columns do, which spares them the general rules. The loop has no branches, so it runs on many at once.
    """
    is_even = np.zeros(len(levels), np.bool_)
    for first in range(nz, len(levels) - nz, nz):
        west, middle, east, out = levels[first - nz :], levels[first:], levels[first + nz :], is_even[first + 1 :]
        for z in range(nz - 2):
            low = high = middle[z + 1]
            for row in (west, middle, east):
                low, high = min(low, row[z], row[z + 1], row[z + 2]), max(high, row[z], row[z + 1], row[z + 2])
            out[z] = (low > -SKY) & (high - low <= climb)
    return is_even


@kernel(inner=True)
def _is_at_a_ledge(field: Heightfield, column: int, floor: int, ceiling: int, agent: VoxelAgent) -> bool:
    """Whether the floors beside this one, down to any depth, differ by more than the agent can climb."""
    nx, nz = field.lowest.shape
    x = signed(np.uint32(column) // np.uint32(nz))
    z = column - x * nz
    if not (0 < x < nx - 1 and 0 < z < nz - 1):
        return True
    lowest = highest = floor
    for direction in range(0, 8, 2):
        their_floor, span = -SKY, field.lowest[unsigned(x + DX[direction]), unsigned(z + DZ[direction])]
        while their_floor - floor <= agent.climb:
            their_ceiling = SKY if span == NO_SPAN else field.spans[unsigned(span), BOTTOM]
            if min(ceiling, their_ceiling) - max(floor, their_floor) > agent.height:
                lowest, highest = min(lowest, their_floor), max(highest, their_floor)
            if span == NO_SPAN:
                break
            their_floor, span = field.spans[unsigned(span), TOP], field.spans[unsigned(span), NEXT]
    return highest - lowest > agent.climb
