"""Which edited objects are responsible for the cells, steps and links that changed."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from pathing.audit.blockers import Blocker, blockers_of, flight_blockers, step_blockers
from pathing.audit.diff.difference import Change
from pathing.audit.diff.pairing import edits, solid_of
from pathing.audit.erosion import obstacles_beside
from pathing.audit.subject import Subject
from pathing.cells.links import WRITTEN, Links
from pathing.cells.neighbours import NO_CELL
from scene.support.arrays import Bools, Ints
from scene.support.values import folded

OLD, NEW = 0, 1
Reasons = tuple[Blocker, ...]


class Blame:
    """Counts, for each edited object, the changed cells, steps and links that it blocks or is the ground of.

    A `side` is OLD or NEW. `twins` has, for the cells of each side, the same cell of the other or NO_CELL.
    """

    def __init__(self, old: Subject, new: Subject, twins: tuple[Ints, Ints]) -> None:
        self._sides = old, new
        self._twins = twins
        self._edits = edits(old.level, new.level) if old.grid.scene and new.grid.scene else []
        # For the old scene and the new, each edited object's place in the list.
        self._numbers = [
            {item.path: number for number, edit in enumerate(self._edits) if (item := (edit.old, edit.new)[side])}
            for side in (OLD, NEW)
        ]
        self._counts: Counter[tuple[int, str]] = Counter()

    def cells(self, kind: str, side: int, cells: Ints, twins: Ints) -> None:
        """Cells that are blocked on one side, or NO_CELL where it lacks them, and their walkable twins."""
        if self._edits:
            reasons, subject = self._reasons(blockers_of, side, cells), self._sides[side]
            if subject.rules.is_bake:  # A bake has no cell at all under a wall.
                lacking = np.flatnonzero(cells == NO_CELL)
                for row, solid in obstacles_beside(subject, self._sides[1 - side].cells.centers(twins[lacking])):
                    reasons[lacking[row]] += (Blocker("overlap", subject.owner(solid).path),)
            self._count(kind, side, reasons, [(side, cells), (1 - side, twins)])

    def steps(self, side: int, tails: Ints, heads: Ints) -> None:
        """Steps that only one side has."""
        if self._edits:
            there = self._twins[side][tails], self._twins[side][heads]
            places = [(side, tails), (side, heads), *((1 - side, cells) for cells in there)]
            self._count("steps", 1 - side, self._reasons(step_blockers, 1 - side, *there), places)

    def links(self, side: int, links: Links) -> None:
        """Links that only one side has. An edit to a written link itself is no object's doing."""
        if not self._edits:
            return
        there = self._twins[side][links.tails], self._twins[side][links.heads]
        flown = self._reasons(flight_blockers, 1 - side, np.where(links.kind == WRITTEN, NO_CELL, there[0]), there[1])
        at_tails, at_heads = (self._reasons(blockers_of, 1 - side, cells) for cells in there)
        reasons = [(*a, *b, *c) for a, b, c in zip(flown, at_tails, at_heads, strict=True)]
        self._count("links", 1 - side, reasons, [(side, links.tails), (side, links.heads)])

    def links_by_object(self) -> dict[str, int]:
        items = ((number, edit.new or edit.old) for number, edit in enumerate(self._edits))
        return {item.path: self._counts[number, "links"] for number, item in items if item}

    def changes(self) -> tuple[Change, ...]:
        found = []
        for number, (old, new, what) in enumerate(self._edits):
            opened, closed, steps = (self._counts[number, kind] for kind in ("opened", "closed", "steps"))
            if (item := new or old) and (opened or closed or steps or self._counts[number, "links"]):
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

    def _reasons(self, why: Callable[..., list[Reasons]], side: int, *places: Ints) -> list[Reasons]:
        """What `why` says of each row, or nothing where a cell is missing."""
        rows = np.flatnonzero(np.min(places, axis=0) != NO_CELL)
        found = dict(zip(rows.tolist(), why(self._sides[side], *(cells[rows] for cells in places)), strict=True))
        return [found.get(row, ()) for row in range(len(places[0]))]

    def _count(self, kind: str, side: int, reasons: list[Reasons], places: list[tuple[int, Ints]]) -> None:
        numbers = self._numbers[side]
        blamed = [{numbers[one.object] for one in found if one.object in numbers} for found in reasons]
        # Where no edited object blocks, the ground may have come, gone or moved.
        unblamed = np.array([not found for found in blamed], dtype=bool)
        for version, cells in places:
            subject, rows = self._sides[version], np.flatnonzero(unblamed & (cells != NO_CELL))
            if len(rows) and subject.rules.ground:
                for row, solid in zip(rows.tolist(), subject.ground_under(cells[rows])[1], strict=True):
                    if solid and (path := subject.owner(solid).path) in self._numbers[version]:
                        blamed[row].add(self._numbers[version][path])
        self._counts.update((number, kind) for found in blamed for number in found)
