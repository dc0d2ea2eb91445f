"""Judging what would spoil a level in play: traps, falls out of it, and keys that cannot be had."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np

from pathing.audit.check.falls import LANDED, LOST, OFF_GRID, STEPPED, STRAYED, STUCK, VOID, WALKED, Falls, falls_of
from pathing.audit.check.report import Finding, FindingInner
from pathing.audit.check.traps import Trap, middle_of, traps_of
from pathing.audit.check.void_gaps import VoidGap, gaps_of, unmeant_gaps
from pathing.audit.keys.faults import KeyFault, KeyFaults, describe_move
from pathing.audit.keys.locks import Locks
from pathing.audit.keys.progress import Goal, Moves, Progress
from pathing.cells.neighbours import NO_CELL
from pathing.scan.rules import HAIR
from pathing.search.link_table import grouped
from pathing.wording import position
from scene.support.arrays import Bools, Floats, Ints
from scene.support.values import Vector

_NO_GROUND = 'the grid is flat, with no ground to fall from; name the ground\'s layers (ground), or set floor = "auto"'
_TRAPPED = "The player can be trapped"
Finder = Callable[..., Finding]  # `Finding`, with its level filled in.


class Hazards:
    """For one level and one size of character, which may step off any edge that its body fits over."""

    def __init__(self, finding: Finder, locks: Locks) -> None:
        self._finding, self.locks = finding, locks
        self._visits: dict[int, KeyFaults] = {}

    def usual(self) -> Iterator[Finding]:
        """Warnings for the scene's player."""
        if (visits := self._of_the_player) is None:
            return
        level, opened = self.locks.subject.level, self.locks.opened
        start = np.array([self.locks.start_at(level.player)])  # type: ignore[arg-type]
        target = start[:0] if level.target is None else self.locks.cells_of(level.target)
        goal = Goal(self._progress, target)
        has_goal = goal.is_open_to(visits.first)
        goal = goal if has_goal else Goal(self._progress, start)
        # With no goal, a drop may be the way on. It is taken for that if it leads to more than it leaves.
        largest = np.inf if has_goal else self._cells_in(self._progress.areas(0) == visits.first.area).sum()
        aim = "get to the target" if has_goal else "get back"
        for trap in traps_of(visits, goal, self._squeezes):
            if not trap.can_squeeze_out and len(trap.cells) < largest:
                yield self._about_trap(_TRAPPED, "warning", trap, aim)
        yield from self._about_nooks(_TRAPPED, "warning", visits, aim)
        falls = self._falls_of(visits)
        is_open = np.isin(falls.outcomes, (VOID, LOST, OFF_GRID)) | (falls.depths > self._deepest)
        void, ends = falls.where(falls.outcomes == VOID), np.append(start, target if has_goal else start)
        for gap in unmeant_gaps(opened, self._cells_in(visits.reached), void, falls.tails[is_open], ends):
            yield self._about_gap("The player can fall out of the level", "warning", gap)
        for fault in (*visits.shut_for_good(), *(visits.left_behind(goal, int(start[0])) if has_goal else ())):
            yield self._about_key(fault.name, "warning", fault)

    def player_enters(self, points: Floats) -> Bools:
        """Whether the player can get to each of (n, 3) places, if need be by falling."""
        if (visits := self._of_the_player) is None:
            return np.zeros(len(points), dtype=bool)
        return np.append(visits.reached, False)[self._progress.regions[self.locks.opened.cells.at(points)]]

    def no_traps(self, name: str, start: Vector, goal_cells: Ints) -> Iterator[Finding]:
        if (visits := self._visits_from(start)) is None:
            yield self._untested(name, f"nobody can stand at the start, {position(start)}", start)
            return
        goal = Goal(self._progress, goal_cells)
        if not goal.is_open_to(visits.first):
            fault = visits.in_the_way(goal)
            why = "nobody can stand at the goal" if not len(goal_cells) else "no way leads from the start to the goal"
            message = f"{why}, even by falling" if fault is None else f"{why}: {fault.sentence}"
            yield self._finding(
                name, "fail", message, fault.objects if fault else (), fault.position if fault else start
            )
            return
        found = [
            self._about_trap(name, "fail", trap, "get to the goal") for trap in traps_of(visits, goal, self._squeezes)
        ]
        found += self._about_nooks(name, "fail", visits, "get to the goal")
        found += [
            self._about_key(name, "fail", fault) for fault in visits.left_behind(goal, self.locks.start_at(start))
        ]
        passed = f"the goal can be reached from all {self._extent(visits)}"
        if not self.locks.opened.rules.ground:
            passed += "; the grid is flat, so there were no falls to try"
        if found or visits.tries_every_choice:
            yield from found or [self._passed(name, passed, visits)]
        else:
            yield self._finding(name, "warning", f"{passed}, but there are too many sets of keys to leave each behind")

    def no_falls(self, name: str, start: Vector) -> Iterator[Finding]:
        if not self.locks.opened.rules.ground:
            yield self._untested(name, _NO_GROUND, None)
        elif (visits := self._visits_from(start)) is None:
            yield self._untested(name, f"nobody can stand at the start, {position(start)}", start)
        else:
            falls = self._falls_of(visits)
            void = falls.where(falls.outcomes == VOID)
            found = [self._about_gap(name, "fail", gap) for gap in gaps_of(self.locks.opened, void.tails, void.brinks)]
            yield from found or [
                self._passed(name, f"there is no way into the void from the {self._extent(visits)}", visits)
            ]

    @cached_property
    def _falls(self) -> Falls:
        return falls_of(self.locks.opened)

    @property
    def _deepest(self) -> float:
        return float(self.locks.opened.grid.settings.get("max_drop", np.inf)) + HAIR

    @cached_property
    def _progress(self) -> Progress:
        falls = self._falls.where(
            np.isin(self._falls.outcomes, (LANDED, STEPPED)) & (self._falls.depths <= self._deepest)
        )
        return Progress(
            self.locks, Moves(falls.tails, falls.heads, self.locks.fall_needs(falls.tails, falls.ends, falls.heads))
        )

    @cached_property
    def _squeezes(self) -> tuple[Ints, Ints]:
        falls = self._falls.where(self._falls.outcomes == WALKED)
        return np.append(falls.tails, falls.heads), np.append(falls.heads, falls.tails)

    @cached_property
    def _of_the_player(self) -> KeyFaults | None:
        player = self.locks.subject.level.player
        return None if player is None else self._visits_from(player)

    def _visits_from(self, start: Vector) -> KeyFaults | None:
        cell = self.locks.start_at(start)
        if cell == NO_CELL:
            return None
        region = int(self._progress.regions[cell])
        if region not in self._visits:
            self._visits[region] = KeyFaults(self._progress, region)
        return self._visits[region]

    def _cells_in(self, regions: Bools) -> Bools:
        return np.append(regions, False)[self._progress.regions]

    def _falls_of(self, visits: KeyFaults) -> Falls:
        """Those that start where one can get to, and that no door prevents for good."""
        falls = self._falls.where(visits.reached[self._progress.regions[self._falls.tails]])
        if visits.openable == self.locks.every_door:
            return falls
        return falls.where(self.locks.fall_needs(falls.tails, falls.ends) & ~visits.openable == 0)

    def _extent(self, visits: KeyFaults) -> str:
        return f"{self.area(int(self._cells_in(visits.reached).sum()))} that one can get to"

    def area(self, cells: int) -> str:
        """A number of cells in square metres, as words."""
        return f"{round(cells * self.locks.opened.cells.layout.width**2, 1):,.10g} m²"

    def _passed(self, name: str, message: str, visits: KeyFaults) -> Finding:
        """A pass, unless the character gets to where the grid cannot follow it."""
        falls = self._falls_of(visits)
        is_lost = (falls.outcomes == LOST) & (falls.depths <= self._deepest)
        for rows, doubt in (
            (is_lost, "a fall ends at {}, where the grid has no cell to stand on"),
            (falls.outcomes == OFF_GRID, "the ground goes on beyond the grid at {}"),
            (falls.outcomes == STRAYED, "one can walk over a low obstacle to {}, where the grid has no cell"),
        ):
            if rows.any():
                x, y, z = place = falls.ends[rows][0].tolist()
                message += f", but {doubt.format(position(place))}, and nothing was tested from there"
                return self._finding(name, "warning", message, (), (x, y, z))
        return self._finding(name, "pass", message)

    def _untested(self, name: str, why: str, place: Vector | None) -> Finding:
        return self._finding(name, "fail", f"this cannot be tested, as {why}", (), place)

    def _about_trap(self, name: str, outcome: str, trap: Trap, aim: str) -> Finding:
        cells = self.locks.opened.cells
        middle = cells.center(trap.middle)
        message = (
            f"from {self.area(len(trap.cells))} round {position(middle)} one cannot {aim}; "
            f"the way in is {describe_move(cells, *trap.way_in)}"
        )
        return self._finding(name, outcome, message, (), middle, _inner=self._marking(trap.cells))

    def _about_nooks(self, name: str, outcome: str, visits: KeyFaults, aim: str) -> Iterator[Finding]:
        """The traps that have no cell."""
        falls = self._falls_of(visits)
        falls = falls.where((falls.outcomes == STUCK) & (falls.depths <= self._deepest))
        nooks, labels = np.unique(falls.nooks, return_inverse=True)
        begins, rows = grouped(labels, len(nooks), np.arange(len(labels)))
        cells = self.locks.opened.cells
        for begin, end in pairwise(begins):
            own = falls.where(rows[begin:end])
            middle = middle_of(own.ends)
            x, y, z = place = own.ends[middle].tolist()
            message = (
                f"from a narrow place at {position(place)} one cannot {aim}; "
                f"the way in is a fall of {own.depths[middle]:.3g} m from {position(cells.center(own.tails[middle]))}"
            )
            marking = FindingInner(patch=(own.ends[[middle]], cells.layout.width))
            yield self._finding(name, outcome, message, (), (x, y, z), _inner=marking)

    def _about_gap(self, name: str, outcome: str, gap: VoidGap) -> Finding:
        message = f"an open edge about {round(gap.length, 1):g} m long, at {position(gap.position)}, leads to the void"
        return self._finding(name, outcome, message, (), gap.position, _inner=self._marking(gap.cells))

    def _about_key(self, name: str, outcome: str, fault: KeyFault) -> Finding:
        return self._finding(name, outcome, fault.sentence.removesuffix("."), fault.objects, fault.position)

    def _marking(self, some: Ints) -> FindingInner:
        cells = self.locks.opened.cells
        return FindingInner(patch=(cells.centers(some), cells.layout.width))
