"""From a heightfield's solid spans to the open spans over them, and which of those an agent can stand in."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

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
from scene.support.kernels import kernel, unsigned


class OpenSpans(NamedTuple):
    """The room over each solid span whose top faces up, by column and then from the top down."""

    first: Numbers  # Column i has those from `first[i]` up to `first[i + 1]`.
    floor: Numbers  # In voxels.
    ceiling: Numbers
    height: Floats  # Of the floor's own face, in metres.
    rank: Numbers
    walkable: Bools


def open_spans(field: Heightfield, count: int, agent: VoxelAgent) -> OpenSpans:
    floor, ceiling, rank = np.empty((3, count), np.int32)
    spans = OpenSpans(
        np.empty(field.lowest.size + 1, np.int32), floor, ceiling, np.empty(count), rank, np.empty(count, bool)
    )
    count = _fill(field, agent, spans)
    return OpenSpans(
        spans.first, floor[:count], ceiling[:count], spans.height[:count], rank[:count], spans.walkable[:count]
    )


@kernel
def _fill(field: Heightfield, agent: VoxelAgent, out: OpenSpans) -> int:
    nx, nz = field.lowest.shape
    spans, count = field.spans, 0
    for x in range(nx):
        for z in range(nz):
            out.first[x * nz + z] = first = count
            span, last_top, last_rank = field.lowest[x, z], -SKY, 0
            while span != NO_SPAN:
                top, above, rank = spans[span, TOP], spans[span, NEXT], spans[span, RANK]
                is_gentle = top - spans[span, WALKABLE_TOP] <= agent.climb
                # Whatever is no higher than a step over walkable ground is stepped onto, however it is shaped.
                is_low = top - last_top <= agent.climb
                is_allowed = spans[span, FORBIDDEN_TOP] == -SKY
                if is_low or top - spans[span, UPWARD_TOP] <= agent.climb:
                    ceiling = SKY if above == NO_SPAN else spans[above, BOTTOM]
                    row = unsigned(count)
                    out.floor[row], out.ceiling[row], out.height[row] = top, ceiling, field.peaks[span, 1]
                    out.rank[row] = rank if is_gentle else last_rank if is_low else 0
                    has_room = (is_gentle or is_low) and is_allowed and ceiling - top > agent.height
                    out.walkable[row] = has_room and not _is_at_a_ledge(field, x, z, top, ceiling, agent)
                    count += 1
                span, last_top, last_rank = above, top if is_gentle and is_allowed else -SKY, rank
            _reverse(out, first, count - 1)
    out.first[nx * nz] = count
    return count


@kernel(inner=True)
def _reverse(out: OpenSpans, low: int, high: int) -> None:
    while low < high:
        for numbers in (out.floor, out.ceiling, out.rank):
            numbers[low], numbers[high] = numbers[high], numbers[low]
        out.height[low], out.height[high] = out.height[high], out.height[low]
        out.walkable[low], out.walkable[high] = out.walkable[high], out.walkable[low]
        low, high = low + 1, high - 1


@kernel(inner=True)
def _is_at_a_ledge(field: Heightfield, x: int, z: int, floor: int, ceiling: int, agent: VoxelAgent) -> bool:
    """Whether the floors beside this one, down to any depth, differ by more than the agent can climb."""
    nx, nz = field.lowest.shape
    if not (0 < x < nx - 1 and 0 < z < nz - 1):
        return True
    lowest = highest = floor
    for direction in range(0, 8, 2):
        their_floor, span = -SKY, field.lowest[unsigned(x + DX[direction]), unsigned(z + DZ[direction])]
        while True:
            their_ceiling = SKY if span == NO_SPAN else field.spans[unsigned(span), BOTTOM]
            has_room = min(ceiling, their_ceiling) - max(floor, their_floor) > agent.height
            if has_room and their_floor - floor <= agent.climb:
                lowest, highest = min(lowest, their_floor), max(highest, their_floor)
            if span == NO_SPAN:
                break
            their_floor, span = field.spans[unsigned(span), TOP], field.spans[unsigned(span), NEXT]
    return highest - lowest > agent.climb


@kernel(allocates=True)
def find_neighbours(spans: OpenSpans, shape: tuple[int, int], agent: VoxelAgent) -> tuple[Numbers, NDArray[np.uint8]]:
    """(n, 8): each span's neighbour in each direction, or NO_SPAN; and a bit for each that the agent can step to.

    Blocked spans have neighbours too, wherever two are within a step of each other. Spans are each other's or neither.
    """
    nx, nz = shape
    beside, passable = np.full((len(spans.floor), 8), NO_SPAN, np.int32), np.zeros(len(spans.floor), np.uint8)
    for x in range(nx):
        for z in range(nz):
            if x + 1 < nx:
                _pair(spans, x * nz + z, x * nz + z + nz, 0, agent, beside, passable)
            if z + 1 < nz:
                _pair(spans, x * nz + z, x * nz + z + 1, 2, agent, beside, passable)
    for span in range(len(beside)):
        for diagonal in (1, 3):
            one, other = beside[span, diagonal - 1], beside[span, diagonal + 1]
            if one == NO_SPAN or other == NO_SPAN:
                continue
            far = beside[one, diagonal + 1]
            if far != NO_SPAN and far == beside[other, diagonal - 1]:
                beside[span, diagonal], beside[far, diagonal + 4] = far, span
                ways = passable[span] >> (diagonal - 1) & passable[span] >> (diagonal + 1)
                ways &= passable[one] >> (diagonal + 1) & passable[other] >> (diagonal - 1) & 1
                passable[span] |= ways << diagonal
                passable[far] |= ways << (diagonal + 4)
    return beside, passable


@kernel(inner=True)
def _pair(
    spans: OpenSpans,
    ours: int,
    theirs: int,
    direction: int,
    agent: VoxelAgent,
    beside: Numbers,
    passable: NDArray[np.uint8],
) -> None:
    """Join the spans of two columns. Those with room for the agent between them are joined first."""
    floor, first = spans.floor, spans.first
    span, other = unsigned(first[unsigned(ours)]), unsigned(first[unsigned(theirs)])
    if first[unsigned(ours + 1)] == span + unsigned(1) and first[unsigned(theirs + 1)] == other + unsigned(1):
        if abs(floor[span] - floor[other]) <= agent.climb:  # Most columns have one span, which leaves no choice.
            _join(spans, span, other, direction, agent, beside, passable)
        return
    for needs_room in (True, False):
        start = first[theirs]
        for span in range(unsigned(first[ours]), unsigned(first[ours + 1])):
            while start < first[theirs + 1] and floor[start] - floor[span] > agent.climb:
                start += 1
            for other in range(unsigned(start), unsigned(first[theirs + 1])):
                if beside[span, direction] != NO_SPAN or floor[span] - floor[other] > agent.climb:
                    break
                if beside[other, direction + 4] == NO_SPAN and (not needs_room or _has_room(spans, span, other, agent)):
                    _join(spans, span, other, direction, agent, beside, passable)


@kernel(inner=True)
def _has_room(spans: OpenSpans, span: int, other: int, agent: VoxelAgent) -> bool:
    return min(spans.ceiling[span], spans.ceiling[other]) - max(spans.floor[span], spans.floor[other]) > agent.height


@kernel(inner=True)
def _join(
    spans: OpenSpans, span: int, other: int, direction: int, agent: VoxelAgent, beside: Numbers,
    passable: NDArray[np.uint8],
) -> None:  # fmt: skip
    beside[span, direction], beside[other, direction + 4] = other, span
    if spans.walkable[span] and spans.walkable[other] and _has_room(spans, span, other, agent):
        passable[span] |= 1 << direction
        passable[other] |= 1 << (direction + 4)


@kernel(allocates=True)
def erode(walkable: Bools, beside: Numbers, passable: NDArray[np.uint8], radius: int) -> None:
    """Block the spans within `radius` voxels of a border, by Recast's chamfer distance: 2 straight and 3 diagonal."""
    distance = np.empty(len(walkable), np.int32)
    for span in range(len(walkable)):
        distance[span] = 2 * radius if passable[span] & 0b01010101 == 0b01010101 else 0
    for span in range(len(walkable)):
        for direction in (3, 4, 5, 6):
            _approach(distance, beside, passable, span, direction)
    for span in range(len(walkable) - 1, -1, -1):
        for direction in (7, 0, 1, 2):
            _approach(distance, beside, passable, span, direction)
        walkable[span] &= distance[span] >= 2 * radius


@kernel(inner=True)
def _approach(distance: Numbers, beside: Numbers, passable: NDArray[np.uint8], span: int, direction: int) -> None:
    row = unsigned(span)
    if passable[row] >> direction & 1:
        distance[row] = min(distance[row], distance[unsigned(beside[row, direction])] + 2 + (direction & 1))
