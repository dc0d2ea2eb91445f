"""Testing many bodies or rays that lie anywhere. Neighbours are grouped, so the rtree is asked once per group.

A body is given by the `foot` of its core, a `rise` and a `move`, as in `bodies`. Arguments are taken as checked.
"""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from scene.frozen import Bools, Floats, Ints
from scene.kernels import kernel
from scene.physics.bodies import body_bounds, body_gap
from scene.physics.index import Index, Mask, Shelf
from scene.physics.parts import KIND, TOUCH, Pack
from scene.physics.rays import ray_solid
from scene.physics.trees import encloses, leaf_parts, next_leaf, z_order
from scene.physics.vectors import dot, load
from scene.threads import on_all_cores

if TYPE_CHECKING:
    from scene.solids import Solid

_GROUP_SIZE = 32
_PAIRS_PER_JOB = 1 << 15


def touching(
    index: Index, mask: Mask, feet: Floats, radius: float, *, rise: float = 0.0, moves: Floats | None = None
) -> Bools:
    """Whether each of n bodies overlaps a solid on the mask. `feet` and `moves` are (n, 3)."""
    touched = np.zeros(len(feet), dtype=bool)
    for _, rows, _, _ in _body_pairs(index, mask, feet, radius, rise, moves, radius):
        touched[rows] = True
    return touched


def contacts(
    index: Index, mask: Mask, feet: Floats, radius: float, *, rise: float = 0.0, moves: Floats | None = None
) -> list[tuple[int, "Solid", float]]:
    """Each overlap of a body and a solid: the body's row, the solid, and its distance from the body's core."""
    return [
        (row, shelf.solids[slot], gap)
        for shelf, rows, slots, gaps in _body_pairs(index, mask, feet, radius, rise, moves, -1.0)
        for row, slot, gap in zip(rows.tolist(), slots.tolist(), gaps.tolist(), strict=True)
    ]


def cast(
    index: Index, mask: Mask, origins: Floats, directions: Floats, reach: float
) -> tuple[Floats, Floats, NDArray[Any]]:
    """Each ray's first hit: the distance (or infinity), the normal facing the ray (or NaN), the solid (or None)."""
    count = len(origins)
    distances, normals, solids = np.full(count, np.inf), np.full((count, 3), np.nan), np.full(count, None)
    bounds = index.bounds(mask)
    if not len(bounds):
        return distances, normals, solids
    # No hit is farther off than the far corner of everything.
    to_corner = np.maximum(np.abs(origins - bounds[:, :3].min(axis=0)), np.abs(origins - bounds[:, 3:].max(axis=0)))
    ends = origins + directions * np.minimum(np.linalg.norm(to_corner, axis=1, keepdims=True), reach)

    def run(job: tuple[Shelf, Ints, Ints]) -> tuple[Shelf, Ints]:
        shelf, rows, slots = job
        struck = np.full(len(rows), -1)
        _cast(shelf.pack, rows, slots, origins, directions, float(reach), distances, normals, struck)
        return shelf, np.column_stack([rows, struck])[struck >= 0]

    for jobs in _pairs(index, mask, origins, np.minimum(origins, ends), np.maximum(origins, ends)):
        for shelf, hits in on_all_cores(run, jobs):
            slots, which = np.unique(hits[:, 1], return_inverse=True)
            # A ray's later entries are nearer, and the last assignment wins.
            solids[hits[:, 0]] = np.array([shelf.solids[slot] for slot in slots], dtype=object)[which]
    return distances, normals, solids


def _body_pairs(
    index: Index, mask: Mask, feet: Floats, radius: float, rise: float, moves: Floats | None, enough: float
) -> Iterator[tuple[Shelf, Ints, Ints, Floats]]:
    """The rows, slots and gaps of overlapping pairs. A gap stops being refined once it is within `enough`."""
    starts = np.array(feet, dtype=np.float64, order="C")
    sweeps = np.zeros_like(starts) if moves is None else np.array(moves, dtype=np.float64, order="C")
    lows = np.minimum(starts, starts + sweeps) - radius
    highs = np.maximum(starts, starts + sweeps) + np.array([radius, radius + rise, radius])

    def run(job: tuple[Shelf, Ints, Ints]) -> tuple[Shelf, Ints, Ints, Floats]:
        shelf, rows, slots = job
        gaps = np.empty(len(rows))
        _measure(shelf.pack, rows, slots, starts, float(rise), sweeps, radius + TOUCH, float(enough), gaps)
        near = gaps <= radius + TOUCH
        return shelf, rows[near], slots[near], gaps[near]

    for jobs in _pairs(index, mask, starts, lows, highs):
        yield from on_all_cores(run, jobs)


def _pairs(
    index: Index, mask: Mask, spots: Floats, lows: Floats, highs: Floats
) -> Iterator[list[tuple[Shelf, Ints, Ints]]]:
    """Batches of jobs, each with the rows and slots of pairs to test. A row occurs in one job of a batch."""
    batch_size = _GROUP_SIZE * 2048  # Bounds the memory that pairs take.
    order = z_order(spots) if len(spots) > _GROUP_SIZE else np.arange(len(spots))
    for first in range(0, len(order), batch_size):
        rows = order[first : first + batch_size]
        starts = np.arange(0, len(rows), _GROUP_SIZE)
        group_lows, group_highs = np.minimum.reduceat(lows[rows], starts), np.maximum.reduceat(highs[rows], starts)
        for shelf, offsets, slots in index.candidates(mask, group_lows, group_highs):
            pairs = _narrow(rows, offsets, slots, lows, highs, shelf.bounds)
            # Cut where the row changes, so that no two threads write the same ray.
            changes = np.flatnonzero(np.diff(pairs[0], prepend=-1))
            cuts = changes[np.flatnonzero(np.diff(changes // _PAIRS_PER_JOB)) + 1]
            yield [(shelf, *job) for job in zip(np.split(pairs[0], cuts), np.split(pairs[1], cuts), strict=True)]


@kernel(allocates=True)
def _narrow(rows: Ints, offsets: Ints, slots: Ints, lows: Floats, highs: Floats, bounds: Floats) -> tuple[Ints, Ints]:
    """Pair each query with those candidates of its group whose bounds meet its own."""
    pair_rows = pair_slots = np.empty(0, np.int64)
    for filling in (False, True):  # Count, then fill.
        count = 0
        for position, row in enumerate(rows):
            group = position // _GROUP_SIZE
            for candidate in range(offsets[group], offsets[group + 1]):
                slot, apart = slots[candidate], 0.0
                for axis in range(3):
                    apart = max(apart, bounds[slot, axis] - highs[row, axis], lows[row, axis] - bounds[slot, 3 + axis])
                if apart <= TOUCH:
                    if filling:
                        pair_rows[count], pair_slots[count] = row, slot
                    count += 1
        if not filling:
            pair_rows, pair_slots = np.empty(count, np.int64), np.empty(count, np.int64)
    return pair_rows, pair_slots


@kernel
def _measure(
    pack: Pack,
    rows: Ints,
    slots: Ints,
    feet: Floats,
    rise: float,
    moves: Floats,
    reach: float,
    enough: float,
    gaps: Floats,
) -> None:
    for pair, solid in enumerate(slots):
        foot, move = load(feet, rows[pair], 0), load(moves, rows[pair], 0)
        low, high = body_bounds(foot, rise, move, reach)
        gap = 0.0 if encloses(pack, solid, foot) else math.inf
        leaf = next_leaf(pack, solid, 0, low, high)
        while leaf and gap > max(enough, 0.0):
            first, stop = leaf_parts(pack, solid, leaf)
            for part in range(first, stop):
                gap = min(gap, body_gap(pack, pack.solids[solid, KIND], part, foot, rise, move, min(reach, gap)))
            leaf = next_leaf(pack, solid, leaf, low, high)
        gaps[pair] = gap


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
