"""Rasterising triangles into a heightfield: for each column, the spans of voxels that some triangle passes through.

Spans that touch are merged. Unlike Recast's, the result does not depend on the order of the triangles.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pathing.scan.bake.agent import VoxelAgent
from pathing.scan.patch import next_part
from scene.physics.faces import face_count, face_of, unit_normal
from scene.physics.parts import KIND, Pack
from scene.physics.vectors import Vec
from scene.support.arrays import Floats, Ints
from scene.support.interrupts import checkpoint
from scene.support.kernels import kernel, unsigned

# The columns of a span. It fills the voxels from BOTTOM up to TOP. The other tops are those of the highest faces in it
# that can be walked on, that are Not Walkable and that face up at all. RANK is the area of the first of those.
BOTTOM, TOP, NEXT, WALKABLE_TOP, RANK, FORBIDDEN_TOP, UPWARD_TOP = range(7)
NO_SPAN = -1
SKY = 1 << 29  # Voxels: beyond any span.
FORBIDDEN = -1  # The rank of a Not Walkable source.
# In voxels. As in Unity, a wall on a voxel's border lies in the higher voxel, and a floor that ends there does not.
_NUDGE, _GRAZE = 4e-3, 1e-3
_COLUMNS_A_PART = 512  # For checkpoints: between the one of a small part, and the whole tile of a large one.


class Heightfield(NamedTuple):
    corner: tuple[float, float]
    lowest: NDArray[np.int32]  # [x, z]: each column's lowest span, from which NEXT leads upwards.
    spans: NDArray[np.int32]
    peaks: Floats  # (n, 2): for each span, its highest point in micrometres, and that face's Y at the centre.
    bottom: float  # Nothing is kept outside these heights, in metres.
    top: float


def empty_heightfield(
    corner: tuple[float, float], shape: tuple[int, int], heights: tuple[float, float], capacity: int
) -> Heightfield:
    lowest = np.full(shape, NO_SPAN, np.int32)
    return Heightfield(corner, lowest, np.empty((capacity, 7), np.int32), np.empty((capacity, 2)), *heights)


@kernel(allocates=True)
def rasterise(pack: Pack, solids: Ints, ranks: Ints, agent: VoxelAgent, field: Heightfield, count: int) -> int:
    """Add solids to a heightfield that has `count` spans. Returns how many it has then, or NO_SPAN if it is full."""
    nx, nz = field.lowest.shape
    x, z = field.corner
    box = (x, field.bottom, z), (x + nx * agent.width, field.top, z + nz * agent.width)
    reach = np.empty((nz, 2))
    work = 0
    for row, solid in enumerate(solids):
        kind = pack.solids[solid, KIND]
        leaf, part = next_part(pack, solid, 0, 0, box)
        while leaf:
            for face in range(face_count(kind)):
                a, b, c = face_of(pack, kind, part, face)
                count = _add_triangle(a, b, c, ranks[row], agent, field, reach, count)
                if count == NO_SPAN:
                    return count
            work = checkpoint(work + _COLUMNS_A_PART)
            leaf, part = next_part(pack, solid, leaf, part, box)
    return count


@kernel(inner=True)
def _in_voxels(point: Vec, nudge: float, width: float, corner: tuple[float, float]) -> Vec:
    """Y stays in metres."""
    return (point[0] - corner[0]) / width + nudge, point[1], (point[2] - corner[1]) / width + nudge


@kernel(inner=True)
def _covered(low: float, high: float, count: int) -> tuple[int, int]:
    """The range of the voxels, among `count`, that a stretch reaches into."""
    first = math.floor(min(max(low + _GRAZE, -2.0), count + 1.0))
    last = math.floor(min(max(high - _GRAZE, -2.0), count + 1.0))
    return max(first, 0), min(max(last, first) + 1, count)


@kernel(inner=True)
def _add_triangle(
    a: Vec, b: Vec, c: Vec, rank: int, agent: VoxelAgent, field: Heightfield, reach: Floats, count: int
) -> int:
    nx, nz = field.lowest.shape
    normal = unit_normal(a, b, c)
    if normal[0] == 0 and normal[1] == 0 and normal[2] == 0:
        return count
    nudge = _NUDGE if abs(normal[1]) < 1e-4 else 0.0
    a = _in_voxels(a, nudge, agent.width, field.corner)
    b = _in_voxels(b, nudge, agent.width, field.corner)
    c = _in_voxels(c, nudge, agent.width, field.corner)
    first_x, stop_x = _covered(min(a[0], b[0], c[0]), max(a[0], b[0], c[0]), nx)
    first_z, stop_z = _covered(min(a[2], b[2], c[2]), max(a[2], b[2], c[2]), nz)
    if first_z >= stop_z:
        return count
    is_upward, is_gentle = normal[1] > 1e-6, normal[1] >= agent.least_flatness and normal[1] > 1e-6
    rise_x = -normal[0] / normal[1] * agent.width if is_upward else 0.0
    rise_z = -normal[2] / normal[1] * agent.width if is_upward else 0.0
    per_metre = 2 / agent.width
    for x in range(first_x, stop_x):
        first, stop = _heights_in_row(a, b, c, x, first_z, stop_z, reach)
        for z in range(first, stop):
            low, high = max(reach[unsigned(z), 0], field.bottom), min(reach[unsigned(z), 1], field.top)
            if low > high:
                continue
            if count == len(field.spans):
                return NO_SPAN
            y = a[1] + rise_x * (x + 0.5 - a[0]) + rise_z * (z + 0.5 - a[2]) if is_upward else high
            bottom, top = _level(low, agent.base, per_metre), _level(high, agent.base, per_metre) + 1
            spans, new = field.spans, unsigned(count)
            spans[new, BOTTOM], spans[new, TOP], spans[new, RANK] = bottom, top, rank
            spans[new, WALKABLE_TOP] = top if is_gentle and rank != FORBIDDEN else -SKY
            spans[new, FORBIDDEN_TOP] = top if rank == FORBIDDEN else -SKY
            spans[new, UPWARD_TOP] = top if is_upward else -SKY
            # Rounded, so that two triangles which peak on the edge that they share tie in every tile.
            field.peaks[new, 0], field.peaks[new, 1] = np.rint(high * 1e6), min(max(y, low), high)
            count += _insert(field, x, z, count)
    return count


@kernel(inner=True)
def _level(y: float, base: float, per_metre: float) -> int:
    return math.floor(min(max((y - base) * per_metre + _GRAZE, -SKY / 2), SKY / 2))


@kernel(inner=True)
def _heights_in_row(a: Vec, b: Vec, c: Vec, x: int, first: int, stop: int, reach: Floats) -> tuple[int, int]:
    """Put the least and greatest Y of a triangle in each column of row `x` into `reach`, and return their range.

    The triangle's part in the row is flat and convex, so those heights are found on its outline.
    """
    nowhere = math.inf, 0.0, -math.inf, 0.0
    ab, left, right = _clipped(a, b, x, nowhere, nowhere)
    bc, left, right = _clipped(b, c, x, left, right)
    ca, left, right = _clipped(c, a, x, left, right)
    low, high = min(ab[0], bc[0], ca[0]), max(ab[2], bc[2], ca[2])
    if low > high:
        return 0, 0
    begin, end = _covered(low, high, stop)
    begin = max(begin, first)
    is_level = a[1] == b[1] and b[1] == c[1]
    for z in range(begin, end):
        reach[unsigned(z), 0], reach[unsigned(z), 1] = (a[1], a[1]) if is_level else (math.inf, -math.inf)
    if not is_level:
        for side in (ab, bc, ca, left, right):
            _trace(side, begin, end, reach)
    return begin, end


Side = tuple[float, float, float, float]  # Z and Y at one end, then at the end with more Z. None has it backwards.


@kernel(inner=True)
def _clipped(a: Vec, b: Vec, x: int, left: Side, right: Side) -> tuple[Side, Side, Side]:
    """An edge's part in row `x`, and the outline's sides along the row's borders, grown to where the edge crosses."""
    if a[0] > b[0]:
        a, b = b, a
    side = math.inf, 0.0, -math.inf, 0.0
    if b[0] < x or a[0] > x + 1:
        return side, left, right
    z0, y0, z1, y1 = a[2], a[1], b[2], b[1]
    per_row = 1 / (b[0] - a[0]) if b[0] > a[0] else 0.0
    if a[0] <= x:
        share = (x - a[0]) * per_row
        z0, y0 = a[2] + (b[2] - a[2]) * share, a[1] + (b[1] - a[1]) * share
        left = _grown(left, z0, y0)
    if b[0] >= x + 1:
        share = (b[0] - x - 1) * per_row
        z1, y1 = b[2] + (a[2] - b[2]) * share, b[1] + (a[1] - b[1]) * share
        right = _grown(right, z1, y1)
    return _grown(_grown(side, z0, y0), z1, y1), left, right


@kernel(inner=True)
def _grown(side: Side, z: float, y: float) -> Side:
    z0, y0, z1, y1 = side
    if z < z0:
        z0, y0 = z, y
    if z >= z1:
        z1, y1 = z, y
    return z0, y0, z1, y1


@kernel(inner=True)
def _trace(side: Side, begin: int, end: int, reach: Floats) -> None:
    z0, y0, z1, y1 = side
    if z0 > z1 or z1 < begin - _GRAZE or z0 > end + _GRAZE or begin >= end:
        return
    is_upright = z1 - z0 < 1e-9
    rise = 0.0 if is_upright else (y1 - y0) / (z1 - z0)
    first, last = int(min(max(z0, begin), end - 1)), int(min(max(z1, begin), end - 1))
    for z in range(first, last + 1):
        near = y0 + rise * (min(max(z, z0), z1) - z0)
        far = y1 + rise * (max(min(z + 1, z1), z0) - z1)
        row = unsigned(z)
        reach[row, 0], reach[row, 1] = min(reach[row, 0], near, far), max(reach[row, 1], near, far)


@kernel(inner=True)
def _insert(field: Heightfield, x: int, z: int, new: int) -> bool:
    """Put a span in its column. Returns False if it was merged into another, and its row is free again."""
    spans = field.spans
    below, span = NO_SPAN, field.lowest[unsigned(x), unsigned(z)]
    while span != NO_SPAN and spans[span, TOP] < spans[new, BOTTOM]:
        below, span = span, spans[span, NEXT]
    if span == NO_SPAN or spans[span, BOTTOM] > spans[new, TOP]:
        spans[new, NEXT] = span
        if below == NO_SPAN:
            field.lowest[unsigned(x), unsigned(z)] = new
        else:
            spans[below, NEXT] = new
        return True
    while True:
        _merge(field, span, new)
        new = spans[span, NEXT]
        if new == NO_SPAN or spans[new, BOTTOM] > spans[span, TOP]:
            return False
        spans[span, NEXT] = spans[new, NEXT]


@kernel(inner=True)
def _merge(field: Heightfield, into: int, other: int) -> None:
    spans, peaks, ours, theirs = field.spans, field.peaks, unsigned(into), unsigned(other)
    if (spans[theirs, WALKABLE_TOP], spans[theirs, RANK]) > (spans[ours, WALKABLE_TOP], spans[ours, RANK]):
        spans[ours, RANK] = spans[theirs, RANK]
    spans[ours, BOTTOM] = min(spans[ours, BOTTOM], spans[theirs, BOTTOM])
    for top in (TOP, WALKABLE_TOP, FORBIDDEN_TOP, UPWARD_TOP):
        spans[ours, top] = max(spans[ours, top], spans[theirs, top])
    if (peaks[theirs, 0], peaks[theirs, 1]) > (peaks[ours, 0], peaks[ours, 1]):
        peaks[ours, 0], peaks[ours, 1] = peaks[theirs, 0], peaks[theirs, 1]
