"""Testing many bodies or rays that lie anywhere. Neighbours are grouped, so the rtree is asked once per group.

A body is given by the `foot` of its core, a `rise`, a `taper` and a `move`, as in `gjk`. Nothing is checked.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scene.physics.bvh import encloses, leaf_parts, morton_order, next_leaf
from scene.physics.gjk import body_bounds, body_gap, taper_gap
from scene.physics.index import Index, Mask, SolidSet
from scene.physics.parts import KIND, TOUCH, Pack, part_bounds
from scene.physics.rays import DOWN, ray_part, ray_solid, starts_within
from scene.physics.vectors import dot, greatest, load, sub
from scene.shapes.solids import Solid
from scene.support.arrays import Bools, Floats, Ints
from scene.support.kernels import kernel
from scene.support.limits import MAX_MAGNITUDE
from scene.support.threads import on_all_cores

_GROUP_SIZE = 32
_PAIRS_PER_JOB = 1 << 13


def touching(
    index: Index,
    mask: Mask,
    feet: Floats,
    radius: float,
    *,
    rise: float = 0.0,
    taper: float = 0.0,
    moves: Floats | None = None,
) -> Bools:
    """Whether each of n bodies overlaps a solid on the mask. `feet` and `moves` are (n, 3)."""
    touched = np.zeros(len(feet), dtype=bool)
    for _, rows, _, _ in _body_pairs(index, mask, feet, radius, rise, taper, moves, radius):
        touched[rows] = True
    return touched


def contacts(
    index: Index,
    mask: Mask,
    feet: Floats,
    radius: float,
    *,
    rise: float = 0.0,
    taper: float = 0.0,
    moves: Floats | None = None,
) -> list[tuple[int, Solid, float]]:
    """Each overlap of a body and a solid: the body's row, the solid, and its distance from the body's core."""
    return [
        (row, subset.solids[slot], gap)
        for subset, rows, slots, gaps in _body_pairs(index, mask, feet, radius, rise, taper, moves, -1.0)
        for row, slot, gap in zip(rows.tolist(), slots.tolist(), gaps.tolist(), strict=True)
    ]


def cast(
    index: Index, mask: Mask, origins: Floats, directions: Floats, reach: float
) -> tuple[Floats, Floats, NDArray[Any]]:
    """Each ray's first hit: the distance (or infinity), the normal facing the ray (or NaN), the solid (or None)."""
    count = len(origins)
    distances, normals, solids = np.full(count, np.inf), np.full((count, 3), np.nan), np.full(count, None)
    if (extent := index.extent(mask)) is None:
        return distances, normals, solids
    # No hit is farther off than the far corner of everything.
    to_corner = np.maximum(np.abs(origins - extent[0]), np.abs(origins - extent[1]))
    ends = origins + directions * np.minimum(np.linalg.norm(to_corner, axis=1, keepdims=True), reach)

    def run(job: tuple[SolidSet, Ints, Ints]) -> tuple[SolidSet, Ints]:
        subset, rows, slots = job
        struck = np.full(len(rows), -1)
        _cast(subset.pack, rows, slots, origins, directions, float(reach), distances, normals, struck)
        return subset, np.column_stack([rows, struck])[struck >= 0]

    for jobs in candidate_pairs(index, mask, origins, np.minimum(origins, ends), np.maximum(origins, ends)):
        for subset, hits in on_all_cores(run, jobs):
            slots, which = np.unique(hits[:, 1], return_inverse=True)
            # A ray's later entries are nearer, and the last assignment wins.
            solids[hits[:, 0]] = np.array([subset.solids[slot] for slot in slots], dtype=object)[which]
    return distances, normals, solids


def drop(index: Index, mask: Mask, tops: Floats) -> tuple[Floats, Floats]:
    """`cast` straight down from (n, 3) points that are already listed near their neighbours, which is cheaper.

    Returns the height of each hit, or minus infinity, and the Y of its outward normal, or 0.
    """
    heights, normals = np.full(len(tops), -np.inf), np.zeros(len(tops))
    bottoms = tops * (1, 0, 1) - (0, MAX_MAGNITUDE, 0)
    for jobs in candidate_pairs(index, mask, None, bottoms, tops):
        on_all_cores(lambda job: _drop(job[0].pack, job[1], job[2], tops, heights, normals), jobs)
    return heights, normals


def _body_pairs(
    index: Index,
    mask: Mask,
    feet: Floats,
    radius: float,
    rise: float,
    taper: float,
    moves: Floats | None,
    enough: float,
) -> Iterator[tuple[SolidSet, Ints, Ints, Floats]]:
    """The rows, slots and gaps of overlapping pairs. A body is tested no further once a gap is within `enough`."""
    starts = np.array(feet, dtype=np.float64, order="C")
    sweeps = np.zeros_like(starts) if moves is None else np.array(moves, dtype=np.float64, order="C")
    lows = np.minimum(starts, starts + sweeps) - np.array([radius, max(radius, taper), radius])
    highs = np.maximum(starts, starts + sweeps) + np.array([radius, radius + rise, radius])

    def run(job: tuple[SolidSet, Ints, Ints]) -> tuple[SolidSet, Ints, Ints, Floats]:
        subset, rows, slots = job
        gaps = np.empty(len(rows))
        _measure(
            subset.pack, rows, slots, starts, float(rise), taper or None, sweeps, radius + TOUCH, float(enough), gaps
        )
        near = gaps <= radius + TOUCH
        return subset, rows[near], slots[near], gaps[near]

    for jobs in candidate_pairs(index, mask, starts, lows, highs):
        yield from on_all_cores(run, jobs)


def candidate_pairs(
    index: Index, mask: Mask, points: Floats | None, lows: Floats, highs: Floats
) -> Iterator[list[tuple[SolidSet, Ints, Ints]]]:
    """Batches of jobs, each with the rows and slots of pairs to test. A row occurs in one job of a batch.

    Queries are grouped by the Morton order of their `points`, or as they come.
    """
    batch_size = _GROUP_SIZE * 2048  # Bounds the memory that pairs take.
    order = None if points is None or len(points) <= _GROUP_SIZE else morton_order(points)
    for first in range(0, len(lows), batch_size):
        batch = slice(first, min(first + batch_size, len(lows)))
        rows = np.arange(batch.start, batch.stop) if order is None else order[batch]
        group_lows, group_highs = np.empty((2, -(-len(rows) // _GROUP_SIZE), 3))
        _group_bounds(rows, lows, highs, group_lows, group_highs)
        for subset, offsets, slots in index.candidates(mask, group_lows, group_highs):
            pair_rows, pair_slots = _narrow(rows, offsets, slots, lows, highs, subset.bounds)
            # Cut where the row changes, so that no two threads write the same ray.
            changes = np.flatnonzero(np.diff(pair_rows, prepend=-1))
            cuts = changes[np.flatnonzero(np.diff(changes // _PAIRS_PER_JOB)) + 1]
            yield [(subset, *job) for job in zip(np.split(pair_rows, cuts), np.split(pair_slots, cuts), strict=True)]


@kernel
def _group_bounds(rows: Ints, lows: Floats, highs: Floats, group_lows: Floats, group_highs: Floats) -> None:
    for group in range(len(group_lows)):
        first = group * _GROUP_SIZE
        for axis in range(3):
            low, high = lows[rows[first], axis], highs[rows[first], axis]
            for row in rows[first + 1 : first + _GROUP_SIZE]:
                low, high = min(low, lows[row, axis]), max(high, highs[row, axis])
            group_lows[group, axis], group_highs[group, axis] = low, high


@kernel(allocates=True)
def _narrow(rows: Ints, offsets: Ints, slots: Ints, lows: Floats, highs: Floats, bounds: Floats) -> tuple[Ints, Ints]:
    """Pair each query with those candidates of its group whose bounds meet its own."""
    pair_rows = pair_slots = np.empty(0, np.int64)
    for writing in (False, True):  # The first pass only counts.
        count = 0
        for position, row in enumerate(rows):
            group = position // _GROUP_SIZE
            for candidate in range(offsets[group], offsets[group + 1]):
                slot = slots[candidate]
                apart = 0.0
                for axis in range(3):
                    apart = max(apart, bounds[slot, axis] - highs[row, axis], lows[row, axis] - bounds[slot, 3 + axis])
                if apart <= TOUCH:
                    if writing:
                        pair_rows[count], pair_slots[count] = row, slot
                    count += 1
        if not writing:
            pair_rows, pair_slots = np.empty(count, np.int64), np.empty(count, np.int64)
    return pair_rows, pair_slots


@kernel
def _measure(
    pack: Pack,
    rows: Ints,
    slots: Ints,
    feet: Floats,
    rise: float,
    taper: float | None,
    moves: Floats,
    reach: float,
    enough: float,
    gaps: Floats,
) -> None:
    settled = -1  # A row that has come within `enough` of something.
    for pair, solid in enumerate(slots):
        if rows[pair] == settled:
            gaps[pair] = math.inf
            continue
        foot, move = load(feet, rows[pair], 0), load(moves, rows[pair], 0)
        low, high = body_bounds(foot, rise, move, reach)
        if taper is not None:
            low = low[0], low[1] - taper, low[2]
        kind = pack.solids[solid, KIND]
        gap = 0.0 if encloses(pack, solid, foot) else math.inf
        leaf = next_leaf(pack, solid, 0, low, high)
        while leaf and gap > max(enough, 0.0):
            first, stop = leaf_parts(pack, solid, leaf)
            for part in range(first, stop):
                part_low, part_high = part_bounds(pack, kind, part)
                if max(greatest(sub(part_low, high), sub(low, part_high))) > TOUCH:
                    continue
                gap = min(gap, body_gap(pack, kind, part, foot, rise, move, min(reach, gap)))
                if gap <= enough:
                    break
                gap = min(gap, taper_gap(pack, kind, part, foot, move, reach, taper))
            leaf = next_leaf(pack, solid, leaf, low, high)
        gaps[pair] = gap
        if gap <= enough:
            settled = rows[pair]


@kernel
def _cast(
    pack: Pack,
    rows: Ints,
    slots: Ints,
    origins: Floats,
    directions: Floats,
    reach: float,
    distances: Floats,
    normals: Floats,
    struck: Ints,
) -> None:
    """Shorten `distances`, and note in `struck` the solid of each pair that did so."""
    for pair, solid in enumerate(slots):
        row = rows[pair]
        direction = load(directions, row, 0)
        distance, normal = ray_solid(pack, solid, load(origins, row, 0), direction, min(reach, distances[row]))
        if distance < distances[row]:
            distances[row], struck[pair] = distance, solid
            for axis in range(3):
                normals[row, axis] = 0.0 - normal[axis] if dot(normal, direction) > 0 else normal[axis] + 0.0


@kernel
def _drop(pack: Pack, rows: Ints, slots: Ints, tops: Floats, heights: Floats, normals: Floats) -> None:
    for pair, solid in enumerate(slots):
        row = rows[pair]
        x, y, z = top = load(tops, row, 0)
        low, high = (x - TOUCH, heights[row] - TOUCH, z - TOUCH), (x + TOUCH, y + TOUCH, z + TOUCH)
        leaf = 0 if starts_within(pack, solid, top, DOWN) else next_leaf(pack, solid, 0, low, high)
        while leaf:
            first, stop = leaf_parts(pack, solid, leaf)
            for part in range(first, stop):
                distance, normal = ray_part(pack, pack.solids[solid, KIND], part, top, DOWN)
                # On an edge between two surfaces, the flatter one counts.
                higher = y - distance - heights[row]
                if higher > TOUCH or (higher >= -TOUCH and abs(normal[1]) > abs(normals[row])):
                    heights[row], normals[row] = y - distance, normal[1]
            leaf = next_leaf(pack, solid, leaf, low, high)
