"""Which edited objects are responsible for the cells and steps that changed."""

from collections import Counter

import numpy as np

from pathing.audit.blockers import Blocker, blockers_of, step_blockers
from pathing.audit.diff.difference import Change
from pathing.audit.diff.pairing import edits, solid_of
from pathing.audit.subject import Subject
from scene.support.arrays import Bools, Ints
from scene.support.values import folded

OLD, NEW = 0, 1


class Blame:
    """Counts, for each edited object, the changed cells and steps that it blocks or is the ground of.

    It is given cells of the new grid. `under` has the old cell at the centre of each.
    """

    def __init__(self, old: Subject, new: Subject, under: Ints) -> None:
        self._sides = old, new
        self._under = under
        self._edits = edits(old.level, new.level) if old.grid.scene and new.grid.scene else []
        # For the old scene and the new, each edited object's place in the list.
        self._numbers = [
            {item.path: number for number, edit in enumerate(self._edits) if (item := (edit.old, edit.new)[side])}
            for side in (OLD, NEW)
        ]
        self._counts: Counter[tuple[int, str]] = Counter()

    def cells(self, kind: str, cells: Ints) -> None:
        side = NEW if kind == "closed" else OLD  # Where they are blocked.
        if self._edits:
            self._count(kind, side, blockers_of(self._sides[side], self._on(side, cells)), cells)

    def steps(self, side: int, tails: Ints, heads: Ints) -> None:
        if self._edits:
            reasons = step_blockers(self._sides[side], self._on(side, tails), self._on(side, heads))
            self._count("steps", side, reasons, tails, heads)

    def changes(self) -> tuple[Change, ...]:
        found = []
        for number, (old, new, what) in enumerate(self._edits):
            opened, closed, steps = (self._counts[number, kind] for kind in ("opened", "closed", "steps"))
            if (item := new or old) and (opened or closed or steps):
                found.append(Change(item.path, what, opened, closed, steps, old.path if old else None, new is None))
        return tuple(sorted(found, key=lambda change: -(change.opened + change.closed + change.steps)))

    def beyond(self, compared: Bools) -> list[str]:
        """The edited objects that have a say in a grid, but lie outside the rectangle round the compared cells."""
        cells = self._sides[NEW].cells
        x, z = (np.flatnonzero(cells.face(compared).any(axis=axis)) for axis in (1, 0))
        low, high = cells.layout.to_world(np.array([(x[0] - 0.5, z[0] - 0.5), (x[-1] + 0.5, z[-1] + 0.5)]))
        found = []
        for side, subject in enumerate(self._sides):
            layers = set(map(folded, subject.rules.layers))
            for item in filter(None, ((edit.old, edit.new)[side] for edit in self._edits)):
                bounds = np.array(solid_of(item).bounds)
                if solid_of(item).layer in layers and ((bounds[[3, 5]] < low) | (bounds[[0, 2]] > high)).any():
                    found.append(item.path)
        return list(dict.fromkeys(found))

    def _on(self, side: int, cells: Ints) -> Ints:
        return self._under[cells] if side == OLD else cells

    def _count(self, kind: str, side: int, reasons: list[tuple[Blocker, ...]], *places: Ints) -> None:
        numbers = self._numbers[side]
        blamed = [{numbers[one.object] for one in found if one.object in numbers} for found in reasons]
        # Where no edited object blocks, the ground may have come, gone or moved.
        rows = [row for row, found in enumerate(blamed) if not found]
        for version, subject in enumerate(self._sides):
            for cells in places if rows and subject.rules.ground else ():
                _, solids = subject.ground_under(self._on(version, cells[rows]))
                for row, solid in zip(rows, solids, strict=True):
                    if solid and (path := subject.owner(solid).path) in self._numbers[version]:
                        blamed[row].add(self._numbers[version][path])
        self._counts.update((number, kind) for found in blamed for number in found)
