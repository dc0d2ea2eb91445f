"""The fewest objects whose removal opens a route, each answer verified by a scan without them."""

import itertools
import math
from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pathing.audit.blockers import ground_under
from pathing.audit.explain.barrier import breach
from pathing.audit.explain.constraint_removal import members, smallest_covers
from pathing.audit.explain.obstruction import Obstruction
from pathing.audit.subject import without
from pathing.grid import Grid
from pathing.routing.route import Route
from pathing.routing.transitional import Cell
from pathing.scan.rules import Rules
from scene.shapes.solids import Solid

_MOST_ROUNDS = 12
# Limits on scans that only confirm or improve an answer: how many, and their cells in all.
_MOST_TRIALS, _MOST_TRIAL_CELLS = 100, 1_000_000


class Removal(NamedTuple):
    solids: tuple[Solid, ...]
    smallest: bool  # Whether it is proven that no fewer will do.
    way: Route  # On the grid without them, through as few of the cells that they blocked as can be.
    others: tuple[Solid, ...] = ()  # When one object is enough, others that would each do as well.


class Remover:
    """Answers for one grid with a scene, which share the work of finding what stands where."""

    def __init__(self, grid: Grid) -> None:
        self.grid, self.rules = grid, Rules.of(grid.settings)
        self._trials = min(_MOST_TRIALS, _MOST_TRIAL_CELLS // grid.walkable.size)

    @cached_property
    def obstacles(self) -> Obstruction:
        return Obstruction(self.grid, terrain=False)

    def fewest(self, start: Cell, goal: Cell, suspects: Collection[Solid | None] = ()) -> Removal | None:
        """For two cells inside the grid with no route between them. None when no set was found.

        Of equally small sets, that with the smallest suspect comes first, and then that with the least in the way.
        """
        best = None if self.rules.follows_floor else self._search(self.obstacles, start, goal, suspects)
        if (best and len(best.solids) == 1) or not self._terrain_matters:
            return best
        hoped = self._search(Obstruction(self.grid, terrain=True), start, goal, suspects)
        best = min(filter(None, (best, hoped)), key=lambda removal: len(removal.solids), default=None)
        if best is None or len(best.solids) > 1:
            # The search keeps the ground that the ends stand on, which may be a platform with a floor beneath.
            for solid in dict.fromkeys(self._underfoot(start, goal)):
                if way := breach(self.grid, without(self.grid, [solid]), start, goal):
                    return Removal((solid,), True, way)
        return best and self._by_trial(best._replace(smallest=len(best.solids) == 1), start, goal)

    @cached_property
    def _terrain_matters(self) -> bool:
        """Whether anything but obstacles and the lack of ground is ever in the way."""
        if self.rules.follows_floor:
            return True
        bare = self.obstacles.bare
        assert bare is not None and bare.scene is not None
        if bare._barred is not None and bare._barred.any():
            return True
        feet = bare.center_of(np.argwhere(~bare.walkable))
        return any(ground_under(bare.scene, self.rules, feet)[2]) if self.rules.ground else bool(len(feet))

    def _search(
        self, model: Obstruction, start: Cell, goal: Cell, suspects: Collection[Solid | None]
    ) -> Removal | None:
        kept = model.bits(self._underfoot(start, goal)) if model.terrain else 0
        for _ in range(_MOST_ROUNDS):
            areas, nodes = model.areas(kept)
            if min(nodes[start], nodes[goal]) < 0:
                return None
            sets, at_least = smallest_covers(areas, int(nodes[start]), int(nodes[goal]))
            if not sets:
                return None
            opened = []
            for bits in sets[: max(self._trials, 1)] if model.terrain else sets:
                solids = tuple(model.solids[number] for number in members(bits))
                scanned = without(self.grid, solids)
                if way := breach(self.grid, scanned, start, goal):
                    opened.append(Removal(solids, len(solids) <= at_least, way))
                elif model.terrain and not model.fix(scanned, bits):
                    kept |= bits
            if opened:
                best, *others = sorted(opened, key=lambda one: (_suspicion(one, suspects), one.way.cost))
                return best._replace(others=tuple(other.solids[0] for other in others if len(other.solids) == 1))
            if not model.terrain:
                break
        return None

    def _underfoot(self, *cells: Cell) -> list[Solid]:
        """The ground that the ends stand on."""
        assert self.grid.scene is not None
        standing = np.array([cell for cell in cells if self.grid.walkable[cell]], np.int64).reshape(-1, 2)
        return list(filter(None, ground_under(self.grid.scene, self.rules, self.grid.center_of(standing))[2]))

    def _by_trial(self, best: Removal, start: Cell, goal: Cell) -> Removal:
        """Where ground may go, only scans can prove a set smallest. Try every smaller one, if they are few."""
        assert self.grid.scene is not None
        solids, sizes = self.grid.scene._inner.index.solids(self.rules.layers), range(1, len(best.solids))
        if best.smallest or sum(math.comb(len(solids), size) for size in sizes) > self._trials:
            return best
        for fewer in itertools.chain.from_iterable(itertools.combinations(solids, size) for size in sizes):
            if way := breach(self.grid, without(self.grid, fewer), start, goal):
                return Removal(fewer, True, way)
        return best._replace(smallest=True)


def _suspicion(removal: Removal, suspects: Collection[Solid | None]) -> float:
    """A door is a likelier culprit than the wall beside it."""
    sizes = (math.dist(solid.bounds[:3], solid.bounds[3:]) for solid in removal.solids if solid in suspects)
    return min(sizes, default=math.inf)
