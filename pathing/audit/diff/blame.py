"""Which edited objects are responsible for the cells and steps that changed."""

from collections import Counter

import numpy as np

from pathing.audit.blockers import Blocker, blockers_of, ground_under, step_blockers
from pathing.audit.diff.difference import Change
from pathing.audit.diff.pairing import edits
from pathing.cells.neighbours import DX, DZ
from pathing.grid import Grid
from pathing.scan.rules import Rules
from scene.support.arrays import Floats, Ints
from scene.support.values import folded


class Blame:
    """Counts, for each edited object, the changed cells and steps that it blocks or is the ground of."""

    def __init__(self, old: Grid, new: Grid) -> None:
        self._grids = old, new
        self._edits = edits(old.scene, new.scene) if old.scene and new.scene else []
        # For the old scene and the new, each edited object's place in the list.
        self._numbers = [
            {item.path: number for number, edit in enumerate(self._edits) if (item := (edit.old, edit.new)[side])}
            for side in (0, 1)
        ]
        self._counts: Counter[tuple[int, str]] = Counter()

    def cells(self, kind: str, *cells: Ints) -> None:
        side = int(kind == "closed")  # Where they are blocked.
        if self._edits:
            self._charge(kind, side, blockers_of(self._grids[side], cells[side]), [cells])

    def steps(self, side: int, tails: tuple[Ints, Ints], direction: int) -> None:
        heads = tuple(cells + np.array([DX[direction], DZ[direction]]) for cells in tails)
        if self._edits:
            self._charge("steps", side, step_blockers(self._grids[side], tails[side], heads[side]), [tails, heads])

    def changes(self) -> tuple[Change, ...]:
        found = []
        for number, (old, new, what) in enumerate(self._edits):
            opened, closed, steps = (self._counts[number, kind] for kind in ("opened", "closed", "steps"))
            if (item := new or old) and (opened or closed or steps):
                found.append(Change(item.path, what, opened, closed, steps, old.path if old else None, new is None))
        return tuple(sorted(found, key=lambda change: -(change.opened + change.closed + change.steps)))

    def beyond(self, low: Floats, high: Floats) -> list[str]:
        """The edited objects that have a say in a grid, but lie outside a rectangle of X and Z."""
        found = []
        for side, grid in enumerate(self._grids):
            layers = set(map(folded, Rules.of(grid.settings).layers))
            for item in filter(None, ((edit.old, edit.new)[side] for edit in self._edits)):
                assert item._inner.solid is not None
                bounds = np.array(item._inner.solid.bounds)
                if item._inner.solid.layer in layers and ((bounds[[3, 5]] < low) | (bounds[[0, 2]] > high)).any():
                    found.append(item.path)
        return list(dict.fromkeys(found))

    def _charge(self, kind: str, side: int, reasons: list[tuple[Blocker, ...]], places: list[tuple[Ints, ...]]) -> None:
        numbers = self._numbers[side]
        guilty = [{numbers[one.object] for one in found if one.object in numbers} for found in reasons]
        # Where no edited object blocks, the ground may have come, gone or moved.
        rows = [row for row, found in enumerate(guilty) if not found]
        for version, grid in enumerate(self._grids):
            assert grid.scene is not None
            rules = Rules.of(grid.settings)
            for cells in places if rows and rules.ground else ():
                solids = ground_under(grid.scene, rules, grid.center_of(cells[version][rows]))[2]
                for row, solid in zip(rows, solids, strict=True):
                    if solid and (path := grid.scene._inner.owners[solid].path) in self._numbers[version]:
                        guilty[row].add(self._numbers[version][path])
        self._counts.update((number, kind) for found in guilty for number in found)
