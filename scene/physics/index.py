"""The broad phase: an rtree over a scene's solids, which edited scenes share."""

import threading
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import rtree.index

from scene.physics.bvh import LEAF_SIZE, ROOT, fit_bvhs, morton_order
from scene.physics.parts import FILLING, FIRST_NODE, FIRST_PART, KIND, LEAF_COUNT, PART_COUNT, TOUCH, Pack
from scene.shapes.changes import changed_parts
from scene.shapes.kinds import BOX, CAPSULE, TRIANGLE
from scene.shapes.solids import Solid
from scene.support.arrays import Bools, Floats, Ints
from scene.support.values import folded

Mask = Collection[str] | None  # Layer names; None for every layer.

# Beyond these, carrying the list of changes from edit to edit costs more than a new rtree.
_MOST_CHANGED_SOLIDS, _MOST_CHANGED_PARTS = 128, 50_000
_MOST_MASKS = 32
_FEW_SOLIDS = 8  # These are quicker to compare with than to look up.


class SolidSet:
    """Some solids, packed for the kernels on first use. A solid's slot is its position among them."""

    def __init__(self, solids: Sequence[Solid], *, indexed: bool) -> None:
        self.solids = solids
        self._indexed = indexed  # A short list is quicker to compare with than to index.
        self._lock = threading.Lock()  # libspatialindex is not safe across threads.

    @cached_property
    def pack(self) -> Pack:
        return _packed(self.solids)

    @cached_property
    def bounds(self) -> Floats:
        """(n, 6): each solid's least corner, then its greatest."""
        return self.pack.nodes[self.pack.solids[:, FIRST_NODE] + ROOT]

    @cached_property
    def slots(self) -> dict[Solid, int]:
        return {solid: slot for slot, solid in enumerate(self.solids)}

    @cached_property
    def _layers(self) -> tuple[dict[str, int], Ints]:
        numbers: dict[str, int] = {}
        return numbers, np.array([numbers.setdefault(solid.layer, len(numbers)) for solid in self.solids])

    @cached_property
    def _rtree(self) -> rtree.index.Index:
        low, high = np.ascontiguousarray(self.bounds[:, :3]), np.ascontiguousarray(self.bounds[:, 3:])
        properties = rtree.index.Property(
            dimension=3, leaf_capacity=32, index_capacity=32, near_minimum_overlap_factor=8
        )
        return rtree.index.Index((np.arange(len(low)), low, high), properties=properties)

    def ranks(self, layers: Collection[str]) -> Ints:
        """For each solid, which of the layers it lies on, from 1; otherwise 0. Of a repeated layer, the last counts."""
        numbers, layer_of = self._layers
        ranks = np.zeros(len(numbers), np.int64)
        for rank, layer in enumerate(map(folded, layers), 1):
            if layer in numbers:
                ranks[numbers[layer]] = rank
        return ranks.take(layer_of)

    def meeting(self, lows: Floats, highs: Floats, among: Ints | None = None) -> tuple[Ints, Ints]:
        """The pairs of a query box and a solid whose bounds meet, in the order of the boxes.

        With `among`, only those few slots are tried.
        """
        lows, highs = lows - TOUCH, highs + TOUCH
        if among is None and self._indexed:
            with self._lock:
                slots, counts = self._rtree.intersection_v(lows, highs)
            return np.repeat(np.arange(len(lows)), counts.astype(np.int64)), slots
        slots = np.arange(len(self.solids)) if among is None else among
        bounds = self.bounds[slots]
        meets = (lows[:, None] <= bounds[:, 3:]) & (highs[:, None] >= bounds[:, :3])
        boxes, rows = np.nonzero(meets.all(axis=2))
        return boxes, slots[rows]


class Candidates(NamedTuple):
    """What each query box has to test in one subset: box i gets `slots[offsets[i]:offsets[i + 1]]`."""

    subset: SolidSet
    offsets: Ints
    slots: Ints


class _Selection:
    """The solids of an index that lie on one mask: each subset that has any, and which of its own they are."""

    def __init__(self, subsets: list[tuple[SolidSet, Bools]]) -> None:
        self.subsets = subsets

    def bounds(self) -> Floats:
        return np.vstack([np.empty((0, 6)), *(subset.bounds[wanted] for subset, wanted in self.subsets)])

    @cached_property
    def few(self) -> list[Ints | None]:
        """For each subset, the slots on the mask if they are few."""
        return [np.flatnonzero(wanted) if wanted.sum() <= _FEW_SOLIDS else None for _, wanted in self.subsets]

    @cached_property
    def extent(self) -> Floats | None:
        corners = self.bounds().reshape(-1, 3)
        return np.array([corners.min(axis=0), corners.max(axis=0)]) if len(corners) else None


class Index:
    """An rtree over the solids that a scene began with, and a short list of those changed since."""

    def __init__(self, solids: Sequence[Solid]) -> None:
        self.base = SolidSet(solids, indexed=True)
        self.dropped: frozenset[int] = frozenset()  # Slots in `base`.
        self.added = SolidSet((), indexed=False)
        self._selections: dict[tuple[str, ...] | None, _Selection] = {}

    def edited(self, removed: Collection[Solid], added: Sequence[Solid]) -> "Index":
        slots = self.base.slots
        gone = set(removed)
        dropped = self.dropped | {slots[solid] for solid in gone if solid in slots}
        carried = [solid for solid in self.added.solids if solid not in gone]
        too_many = len(carried) + len(added) > _MOST_CHANGED_SOLIDS
        if too_many or sum(len(solid.parts) for solid in carried) > _MOST_CHANGED_PARTS:
            return Index([*(solid for solid, slot in slots.items() if slot not in dropped), *carried, *added])
        index = Index(())
        index.base, index.dropped, index.added = self.base, dropped, SolidSet([*carried, *added], indexed=False)
        return index

    def difference(self, other: "Index") -> list[Solid]:
        """The solids that only one of two indexes holds; of a map of tiles, just the boxes that differ."""
        return changed_parts(self._not_in(other), other._not_in(self))

    def _not_in(self, other: "Index") -> set[Solid]:
        if self.base is not other.base:
            return set(self.solids()) - set(other.solids())
        dropped = {self.base.solids[slot] for slot in other.dropped - self.dropped}
        return dropped | (set(self.added.solids) - set(other.added.solids))

    def holds(self, mask: Mask) -> bool:
        """Whether any solid lies on the mask."""
        return bool(self._on(mask).subsets)

    def solids(self, mask: Mask = None) -> list[Solid]:
        return [
            subset.solids[slot] for subset, wanted in self._on(mask).subsets for slot in np.flatnonzero(wanted).tolist()
        ]

    def subsets(self, mask: Mask) -> list[tuple[SolidSet, Bools]]:
        """Each subset that has solids on the mask, and which of its own they are. Do not write to those."""
        return self._on(mask).subsets

    def bounds(self, mask: Mask = None) -> Floats:
        """(n, 6): the bounds of each solid on the mask."""
        return self._on(mask).bounds()

    def extent(self, mask: Mask) -> Floats | None:
        """(2, 3): the least and the greatest corner of all that is on the mask, if anything is. Do not write to it."""
        return self._on(mask).extent

    def has(self, solid: Solid, mask: Mask) -> bool:
        """Whether a solid is among those on the mask."""
        return any(solid in subset.slots and wanted[subset.slots[solid]] for subset, wanted in self._on(mask).subsets)

    def candidates(self, mask: Mask, lows: Floats, highs: Floats) -> Iterator[Candidates]:
        """For one or more (n, 3) query boxes, the solids on the mask whose bounds meet each."""
        selection = self._on(mask)
        for (subset, wanted), few in zip(selection.subsets, selection.few, strict=True):
            boxes, slots = subset.meeting(lows, highs, few)
            kept = wanted[slots]
            if kept.any():
                yield Candidates(subset, boxes[kept].searchsorted(np.arange(len(lows) + 1)), slots[kept])

    def _on(self, mask: Mask) -> _Selection:
        """Remembered, so that a query about one place need not look at every solid."""
        key = None if mask is None else tuple(mask)
        if (selection := self._selections.get(key)) is None:
            if len(self._selections) >= _MOST_MASKS:
                self._selections.clear()
            selection = self._selections[key] = _Selection(list(self._subsets(mask)))
        return selection

    def _subsets(self, mask: Mask) -> Iterator[tuple[SolidSet, Bools]]:
        for subset in (self.base, self.added):
            if subset.solids:
                wanted = np.ones(len(subset.solids), bool) if mask is None else subset.ranks(mask) > 0
                if subset is self.base and self.dropped:
                    wanted[list(self.dropped)] = False
                if wanted.any():
                    yield subset, wanted


def _packed(solids: Sequence[Solid]) -> Pack:
    rows: dict[int, list[Any]] = {
        BOX: [np.empty((0, 15))],
        CAPSULE: [np.empty((0, 7))],
        TRIANGLE: [np.empty((0, 3), np.int32)],
    }
    vertices, vertex_count = [np.empty((0, 3))], 0
    for solid in solids:
        parts = solid.parts
        if len(parts) > LEAF_SIZE:
            points = parts[:, :3].copy() if solid.vertices is None else solid.vertices.take(parts[:, 0], axis=0)
            parts = parts.take(morton_order(points), axis=0)
        if solid.vertices is not None:
            parts = parts + np.int32(vertex_count)
            vertices.append(solid.vertices)
            vertex_count += len(solid.vertices)
        rows[solid.kind].append(parts)
    table = np.zeros((len(solids), 6), np.int64)
    table[:, KIND] = [solid.kind for solid in solids]
    table[:, PART_COUNT] = [len(solid.parts) for solid in solids]
    table[:, FILLING] = [solid.filling for solid in solids]
    kinds, counts = table[:, KIND], table[:, PART_COUNT]
    for kind in rows:
        table[kinds == kind, FIRST_PART] = np.cumsum(counts[kinds == kind]) - counts[kinds == kind]
    leaves = table[:, LEAF_COUNT] = 2 ** np.ceil(np.log2(np.ceil(counts / LEAF_SIZE))).astype(np.int64)
    table[:, FIRST_NODE] = 2 * (np.cumsum(leaves) - leaves)
    boxes, capsules, faces = (np.concatenate(rows[kind]) for kind in (BOX, CAPSULE, TRIANGLE))
    arrays = (np.ascontiguousarray(array) for array in (boxes, capsules, faces, np.concatenate(vertices)))
    pack = Pack(*arrays, table, np.empty((2 * leaves.sum(), 6)))  # type: ignore[call-arg]
    fit_bvhs(pack)
    return pack
