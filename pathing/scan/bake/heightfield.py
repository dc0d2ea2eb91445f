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
from scene.support.kernels import kernel, signed, unsigned

# The columns of a span. It fills the voxels from BOTTOM up to TOP. The other tops are those of the highest faces in it
# that can be walked on, that are Not Walkable and that face up at all. RANK is the area of the first of those.
BOTTOM, TOP, WALKABLE_TOP, RANK, FORBIDDEN_TOP, UPWARD_TOP, NEXT = range(7)
NO_SPAN = -1
SKY = 1 << 29  # Voxels: beyond any span.
FORBIDDEN = -1  # The rank of a Not Walkable source.
# In voxels. As in Unity, a wall on a voxel's border lies in the higher voxel, and a floor that ends there does not.
_NUDGE, _GRAZE = 4e-3, 1e-3
_COLUMNS_A_PART = 512  # For checkpoints: between the one of a small part, and the whole tile of a large one.

Spot = tuple[float, float]  # Z and Y, on a triangle within one row of columns.
Span = tuple[int, int, int, int, int, int, float, float]  # Its columns but for NEXT, and its peak.


class _Face(NamedTuple):
    """What a triangle gives each span that it makes."""

    rank: int
    is_upward: bool
    is_walkable: bool


class Heightfield(NamedTuple):
    corner: tuple[float, float]
    lowest: NDArray[np.int32]  # [x, z]: each column's lowest span, from which NEXT leads upwards.
    summits: NDArray[np.int32]  # [x, z]: the top of its highest, or -SKY.
    spans: NDArray[np.int32]
    peaks: Floats  # (n, 2): for each span, its highest point in micrometres, and that face's Y at the centre.
    bottom: float  # Nothing is kept outside these heights, in metres.
    top: float


def empty_heightfield(
    corner: tuple[float, float], shape: tuple[int, int], heights: tuple[float, float], capacity: int
) -> Heightfield:
    lowest, summits = np.full(shape, NO_SPAN, np.int32), np.full(shape, -SKY, np.int32)
    return Heightfield(corner, lowest, summits, np.empty((capacity, 7), np.int32), np.empty((capacity, 2)), *heights)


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
    is_upward = normal[1] > 1e-6
    face = _Face(rank, is_upward, is_upward and normal[1] >= agent.least_flatness and rank != FORBIDDEN)
    rise_x = -normal[0] / normal[1] * agent.width if is_upward else 0.0
    rise_z = -normal[2] / normal[1] * agent.width if is_upward else 0.0
    is_level = a[1] == b[1] and b[1] == c[1]
    if is_level and not field.bottom <= a[1] <= field.top:
        return count
    level_span = _span(face, a[1], a[1], a[1], agent)
    west, middle, east = _by_x(a, b, c)
    for x in range(first_x, stop_x):
        if east[0] < x:
            continue
        outline = p, q, r, s, t = _outline_in_row(west, middle, east, x)
        nearest, farthest = min(p[0], q[0], r[0], s[0], t[0]), max(p[0], q[0], r[0], s[0], t[0])
        first, stop = _covered(nearest, farthest, stop_z)
        first = max(first, first_z)
        if count + stop - first > len(field.spans):
            return NO_SPAN
        if is_level:
            for z in range(first, stop):
                count = _insert(field, x, z, level_span, count)
            continue
        if first >= stop:
            continue
        if first <= nearest and farthest <= first + 1:  # It is all in one column.
            reach[unsigned(first), 0] = min(p[1], q[1], r[1], s[1], t[1])
            reach[unsigned(first), 1] = max(p[1], q[1], r[1], s[1], t[1])
        else:
            _find_heights(outline, first, stop, reach)
        for z in range(first, stop):
            low, high = max(reach[unsigned(z), 0], field.bottom), min(reach[unsigned(z), 1], field.top)
            if low <= high:
                y = a[1] + rise_x * (x + 0.5 - a[0]) + rise_z * (z + 0.5 - a[2]) if is_upward else high
                count = _insert(field, x, z, _span(face, low, high, min(max(y, low), high), agent), count)
    return count


@kernel(inner=True)
def _span(face: _Face, low: float, high: float, y: float, agent: VoxelAgent) -> Span:
    """That of a triangle which passes through a column from `low` to `high`, and is at `y` in its centre."""
    bottom, top = _level(low, agent.base, 2 / agent.width), _level(high, agent.base, 2 / agent.width) + 1
    walkable_top = top if face.is_walkable else -SKY
    forbidden_top = top if face.rank == FORBIDDEN else -SKY
    upward_top = top if face.is_upward else -SKY
    # Rounded, so that two triangles which peak on the edge that they share tie in every tile.
    return bottom, top, walkable_top, face.rank, forbidden_top, upward_top, np.rint(high * 1e6), y


@kernel(inner=True)
def _level(y: float, base: float, per_metre: float) -> int:
    return math.floor(min(max((y - base) * per_metre + _GRAZE, -SKY / 2), SKY / 2))


@kernel(inner=True)
def _by_x(a: Vec, b: Vec, c: Vec) -> tuple[Vec, Vec, Vec]:
    a, b = (b, a) if a[0] > b[0] else (a, b)
    b, c = (c, b) if b[0] > c[0] else (b, c)
    a, b = (b, a) if a[0] > b[0] else (a, b)
    return a, b, c


@kernel(inner=True)
def _on_edge(a: Vec, b: Vec, x: int) -> Spot:
    share = (x - a[0]) * (1 / (b[0] - a[0]))
    return a[2] + (b[2] - a[2]) * share, a[1] + (b[1] - a[1]) * share


@kernel(inner=True)
def _across(west: Vec, middle: Vec, east: Vec, x: int) -> tuple[Spot, Spot]:
    """Where the triangle's long edge crosses a border between rows, and where one of the other two does."""
    return _on_edge(west, east, x), _on_edge(west, middle, x) if x <= middle[0] else _on_edge(middle, east, x)


@kernel(inner=True)
def _outline_in_row(west: Vec, middle: Vec, east: Vec, x: int) -> tuple[Spot, Spot, Spot, Spot, Spot]:
    """The corners, in order, of a triangle's part in row `x`. Where it has fewer than five, some repeat."""
    first, last = (west[2], west[1]), (east[2], east[1])
    long_left, left = (first, first) if x <= west[0] else _across(west, middle, east, x)
    long_right, right = (last, last) if x + 1 >= east[0] else _across(west, middle, east, x + 1)
    return long_left, left, (middle[2], middle[1]) if x <= middle[0] <= x + 1 else left, right, long_right


@kernel(inner=True)
def _find_heights(outline: tuple[Spot, Spot, Spot, Spot, Spot], begin: int, end: int, reach: Floats) -> None:
    """Put each column's least and greatest Y into `reach`. The part is flat and convex, so they are on its outline."""
    for z in range(unsigned(begin), unsigned(end)):
        reach[z, 0], reach[z, 1] = math.inf, -math.inf
    p, q, r, s, t = outline
    _trace(p, q, begin, end, reach)
    _trace(q, r, begin, end, reach)
    _trace(r, s, begin, end, reach)
    _trace(s, t, begin, end, reach)
    _trace(t, p, begin, end, reach)


@kernel(inner=True)
def _trace(a: Spot, b: Spot, begin: int, end: int, reach: Floats) -> None:
    (z0, y0), (z1, y1) = (a, b) if a[0] <= b[0] else (b, a)
    if (z1 < begin - _GRAZE) | (z0 > end + _GRAZE) | ((z0 == z1) & (y0 == y1)):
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
def _insert(field: Heightfield, x: int, z: int, new: Span, count: int) -> int:
    """Put a span in its column, in row `count` unless it merges with another. Returns the new count."""
    spans, column = field.spans, (unsigned(x), unsigned(z))
    bottom, top, _, _, _, _, _, _ = new
    field.summits[column] = max(field.summits[column], top)
    below, span = NO_SPAN, signed(field.lowest[column])
    while span != NO_SPAN and spans[unsigned(span), TOP] < bottom:
        below, span = span, signed(spans[unsigned(span), NEXT])
    if span == NO_SPAN or spans[unsigned(span), BOTTOM] > top:
        _write(field, unsigned(count), new)
        spans[unsigned(count), NEXT] = span
        if below == NO_SPAN:
            field.lowest[column] = count
        else:
            spans[unsigned(below), NEXT] = count
        return count + 1
    row = unsigned(span)
    new, above = _merged(_read(field, row), new), spans[row, NEXT]
    while above != NO_SPAN and spans[unsigned(above), BOTTOM] <= top:
        new, above = _merged(new, _read(field, unsigned(above))), spans[unsigned(above), NEXT]
    _write(field, row, new)
    spans[row, NEXT] = above
    return count


@kernel(inner=True)
def _read(field: Heightfield, row: int) -> Span:
    spans = field.spans
    return (
        signed(spans[row, BOTTOM]), signed(spans[row, TOP]), signed(spans[row, WALKABLE_TOP]), signed(spans[row, RANK]),
        signed(spans[row, FORBIDDEN_TOP]), signed(spans[row, UPWARD_TOP]), field.peaks[row, 0], field.peaks[row, 1],
    )  # fmt: skip


@kernel(inner=True)
def _write(field: Heightfield, row: int, span: Span) -> None:
    spans = field.spans
    (
        spans[row, BOTTOM], spans[row, TOP], spans[row, WALKABLE_TOP], spans[row, RANK],
        spans[row, FORBIDDEN_TOP], spans[row, UPWARD_TOP], field.peaks[row, 0], field.peaks[row, 1],
    ) = span  # fmt: skip


@kernel(inner=True)
def _merged(ours: Span, theirs: Span) -> Span:
    bottom, top, walkable, rank, forbidden, upward, peak, y = ours
    their_bottom, their_top, their_walkable, their_rank, their_forbidden, their_upward, their_peak, their_y = theirs
    rank = their_rank if (their_walkable > walkable) | ((their_walkable == walkable) & (their_rank > rank)) else rank
    y = their_y if (their_peak > peak) | ((their_peak == peak) & (their_y > y)) else y
    return (
        min(bottom, their_bottom), max(top, their_top), max(walkable, their_walkable), rank,
        max(forbidden, their_forbidden), max(upward, their_upward), max(peak, their_peak), y,
    )  # fmt: skip
