"""The fewest objects whose removal opens a route, each answer verified by a scan without them."""

import itertools
import math
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pathing.audit.bit_sets import members
from pathing.audit.blockers import blockers_of, end_blockers
from pathing.audit.explain.barrier import least_blocked_way
from pathing.audit.explain.constraint_removal import smallest_sets
from pathing.audit.explain.obstruction import Obstruction
from pathing.audit.subject import Subject
from pathing.routing.ends import Place
from pathing.routing.find_path import find_path
from pathing.routing.route import Route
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

    def __init__(self, subject: Subject) -> None:
        self.subject, self.rules = subject, subject.rules
        self._trials = min(_MOST_TRIALS, _MOST_TRIAL_CELLS // len(subject.cells))

    @cached_property
    def obstacles(self) -> Obstruction:
        return Obstruction(self.subject, terrain=False)

    def fewest(self, start: int, goal: int, suspects: Collection[Solid | None] = ()) -> Removal | None:
        """For two cells inside the grid with no route between them. None when no set was found.

        Of equally small sets, the one with the smallest of the `suspects` wins, and then the one that blocks least.
        """
        is_all_terrain = self.rules.follows_floor or self.rules.is_bake or self.rules.is_graph
        best = None if is_all_terrain else self._search(self.obstacles, start, goal, suspects)
        if (best and len(best.solids) == 1) or not self._terrain_matters:
            return best
        with_terrain = self._search(Obstruction(self.subject, terrain=True), start, goal, suspects)
        best = min(filter(None, (best, with_terrain)), key=lambda removal: len(removal.solids), default=None)
        return best and self._by_trial(best._replace(smallest=len(best.solids) == 1), start, goal)

    def freeing(self, start: Place, goal: Place) -> Removal | None:
        """As `fewest`, where an end is walled in: what walls it in, if that is enough."""
        subject, kept = self.subject, self.underfoot(start.cell, goal.cell)
        paths = [one.object for end in (start, goal) for one in end_blockers(subject, end) if one.object]
        walls = (subject.level[path]._inner.solid for path in dict.fromkeys(paths))
        solids = tuple(solid for solid in walls if solid and solid not in kept)
        way = find_path(subject.without(solids).grid, start.end, goal.end) if solids else None
        return Removal(solids, len(solids) == 1, way) if way else None

    @cached_property
    def _terrain_matters(self) -> bool:
        """Whether anything but obstacles and the lack of ground is ever in the way."""
        if self.rules.follows_floor or self.rules.is_graph or self.subject.cells.stack is not None:
            return True
        bare = self.obstacles.bare
        assert bare is not None
        if bare.cells.barred is not None and bare.cells.barred.any():
            return True
        blocked = np.flatnonzero(~bare.cells.walkable)
        return any(bare.ground_under(blocked)[1]) if self.rules.ground else bool(len(blocked))

    def _search(self, model: Obstruction, start: int, goal: int, suspects: Collection[Solid | None]) -> Removal | None:
        kept = model.bits(self.underfoot(start, goal)) if model.terrain else 0
        for _ in range(_MOST_ROUNDS):
            areas, nodes = model.areas(kept)
            if min(nodes[start], nodes[goal]) < 0:
                return None
            sets, at_least = smallest_sets(areas, int(nodes[start]), int(nodes[goal]))
            if not sets:
                return None
            opened = []
            for bits in sets[: max(self._trials, 1)] if model.terrain else sets:
                solids = tuple(model.solids[number] for number in members(bits))
                scanned = self.subject.without(solids)
                if way := self._way_on(scanned, start, goal):
                    opened.append(Removal(solids, len(solids) <= at_least, way))
                elif not model.correct(scanned.cells, bits):
                    kept |= bits
            if opened:
                best, *others = sorted(opened, key=lambda one: (_suspect_size(one, suspects), one.way.cost))
                return best._replace(others=tuple(other.solids[0] for other in others if len(other.solids) == 1))
        return None

    def underfoot(self, *cells: int) -> list[Solid]:
        """The ground that the ends stand on, unless it is what blocks them. To take it away would mend nothing."""
        subject, ends = self.subject, np.array(cells)
        pairs = zip(subject.ground_under(ends)[1], blockers_of(subject, ends), strict=True)
        return [
            solid
            for solid, blockers in pairs
            if solid
            and not any(one.object == subject.owner(solid).path and one.cause != "off_floor" for one in blockers)
        ]

    def _way_on(self, scanned: Subject, start: int, goal: int) -> Route | None:
        """The way on a grid without some objects, unless there is none or an end has fallen to another storey."""
        way, cells = least_blocked_way(self.subject.grid, scanned.grid, start, goal), self.subject.cells
        if not way:
            return None
        falls = cells.heights[[start, goal]] - way.points[[0, -1], 1]
        return None if cells.stack and falls.max() > self.rules.raised.top else way

    def _by_trial(self, best: Removal, start: int, goal: int) -> Removal:
        """Where ground may go, only scans can prove a set smallest. Try every smaller one, if they are few."""
        kept = self.underfoot(start, goal)
        solids = [solid for solid in self.subject.index.solids(self.rules.layers) if solid not in kept]
        sizes = range(1, len(best.solids))
        if best.smallest or sum(math.comb(len(solids), size) for size in sizes) > self._trials:
            return best
        smaller = (some for size in sizes for some in itertools.combinations(solids, size))
        return self._first_that_opens(smaller, start, goal) or best._replace(smallest=True)

    def _first_that_opens(self, smallest_first: Iterable[tuple[Solid, ...]], start: int, goal: int) -> Removal | None:
        for solids in smallest_first:
            if way := self._way_on(self.subject.without(solids), start, goal):
                return Removal(solids, True, way)
        return None


def _suspect_size(removal: Removal, suspects: Collection[Solid | None]) -> float:
    """The size of a set's smallest suspect. A door is a likelier culprit than the wall beside it."""
    sizes = (math.dist(solid.bounds[:3], solid.bounds[3:]) for solid in removal.solids if solid in suspects)
    return min(sizes, default=math.inf)
