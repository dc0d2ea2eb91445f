"""What goes wrong with keys: one that cannot be fetched, and one that can be left behind for good."""

from collections.abc import Iterator
from functools import cached_property
from itertools import combinations, islice, pairwise
from typing import NamedTuple

import numpy as np

from pathing.audit.bit_sets import members
from pathing.audit.keys.passing import Passing
from pathing.audit.keys.progress import NO_MOVE, Goal, Progress, doors_of
from pathing.cells.cells import Cells
from pathing.cells.links import DROP, KINDS
from pathing.routing.end_warnings import height_warnings
from pathing.wording import position
from scene.support.arrays import Floats, Ints
from scene.support.values import Vector
from scene.support.words import listing

_MOST_CHOICES = 256  # Of which keys to leave lying, beyond one for each key.
_NO_WAY_BACK = "there is no way back from a drop or a one-way link"


class KeyFault(NamedTuple):
    name: str
    sentence: str
    objects: tuple[str, ...]
    position: Vector


def describe_move(cells: Cells, tail: int, head: int) -> str:
    """A link, or else a fall, from one cell to another."""
    way, links = f"a fall of {cells.heights[tail] - cells.heights[head]:.3g} m", cells.links
    for row in range(*np.searchsorted(links.tails, [tail, tail + 1])) if links else ():
        if links and links.heads[row] == head and links.kind[row] != DROP:
            way = f"the link {links.name[row]!r}" if links.name[row] else f"a {KINDS[links.kind[row]]}"
    return f"{way} from {position(cells.center(tail))}"


class KeyFaults:
    """For a character that starts in one region."""

    def __init__(self, progress: Progress, region: int) -> None:
        self.progress, self.locks, self.region = progress, progress.locks, region
        self.first = progress.state_in(region)
        self.states = progress.explore(self.first)
        self.openable = doors_of(self.states)
        self.reached = progress.regions_in(self.states)

    @cached_property
    def passable(self) -> int:
        """Doors that may be taken for open from the start, as that leads nowhere that one cannot really get to."""
        from scipy.sparse.csgraph import breadth_first_order

        progress = self.progress
        ways = progress.matrix(progress.usable(self.openable))
        if self.reached[breadth_first_order(ways, self.region, return_predecessors=False)].all():
            return self.openable
        # Some key cannot be brought to its door, so only those count with which one can come back to the start.
        return doors_of(state for state in self.states if state == progress.state_in(self.region, state.doors))

    def shut_for_good(self) -> Iterator[KeyFault]:
        """A fault for each key that is never reached. Keys that wait on the same one share a fault."""
        told: set[str] = set()
        for key, doors in self.locks.opens.items():
            if doors & self.openable or key in told:
                continue
            chain = self._chain(key)
            if told.isdisjoint(chain):
                yield self._unfetched(chain)
            told.update(chain)

    def in_the_way(self, goal: Goal) -> KeyFault | None:
        """Why doors keep one from a goal. None if it cannot be reached with all of them open either."""
        doors = self._doors_before(goal.regions)
        if not doors:
            return None
        if shut := [door for door in doors if not self.locks.opens[self.locks.key_of[door]] & self.openable]:
            return self._unfetched(self._chain(self.locks.key_of[shut[0]]))
        doors = [door for door in doors if door not in self.locks.names(self.passable)] or doors
        keys = list(dict.fromkeys(map(self.locks.key_of.__getitem__, doors)))
        sentence = f"{listing(keys)} can be reached, but not brought to {listing(doors)}: {_NO_WAY_BACK}."
        return KeyFault("A key cannot be brought to its door", sentence, (*keys, *doors), self._place(keys[0]))

    def left_behind(self, goal: Goal, start: int) -> Iterator[KeyFault]:
        """A fault for each set of keys that can be missed from the cell `start`, so that the goal is lost for good."""
        progress, told = self.progress, set()
        passing = Passing(progress, start)
        for shunned in self._choices():
            for state in progress.explore(self.first, shunned):
                for following, move in progress.next_states(state, shunned):
                    if move == NO_MOVE or goal.is_open_to(following) or not goal.is_open_to(state):
                        continue
                    region = int(progress.targets[move])
                    keys = self._lacked(goal, region, state.doors)
                    if keys and keys not in told and passing.can_miss(keys, state.doors, region):
                        told.add(keys)
                        yield self._forgotten(keys, move)

    @property
    def tries_every_choice(self) -> bool:
        """Whether `left_behind` tries every set of keys, and not only the smaller ones and the whole."""
        return 2 ** len(self._optional()) <= _MOST_CHOICES + len(self._optional())

    def _optional(self) -> list[int]:
        """The doors of each key that can be fetched. There are none to try if every move can be undone."""
        keys = [doors for doors in self.locks.opens.values() if doors & self.openable]
        return keys if keys and self.progress.is_one_way()[self.reached[self.progress.sources]].any() else []

    def _choices(self) -> Iterator[int]:
        optional = self._optional()
        sets = (sum(some) for size in range(len(optional) + 1) for some in combinations(optional, size))
        yield from islice(sets, _MOST_CHOICES + len(optional))
        yield sum(optional)

    def _lacked(self, goal: Goal, region: int, doors: int) -> tuple[str, ...]:
        """Keys that would together have let one go on from a region, with none to spare. None do in a plain trap."""
        held = self.openable
        if not goal.is_open_to(self.progress.state_in(region, held)):
            return ()
        for opens in self.locks.opens.values():
            if opens & held & ~doors and goal.is_open_to(self.progress.state_in(region, held & ~opens)):
                held &= ~opens
        return tuple(key for key, opens in self.locks.opens.items() if opens & held & ~doors)

    def _forgotten(self, keys: tuple[str, ...], move: int) -> KeyFault:
        cells, moves = self.locks.opened.cells, self.progress.moves
        tail, head = moves.tails[move], moves.heads[move]
        doors = self.locks.names(sum(self.locks.opens[key] for key in keys))
        sentence = (
            f"{listing(keys)} can be left behind: there is no way back after {describe_move(cells, tail, head)}, "
            f"and no way on without opening {listing(doors)}."
        )
        return KeyFault("A key can be left behind", sentence, keys, cells.center(tail))

    def _chain(self, key: str) -> dict[str, str | None]:
        """A key that is never reached, with the shut door before it; then that door's key, and so on."""
        chain: dict[str, str | None] = {}
        while key not in chain:
            doors = self._doors_before(self.progress.regions[self.locks.key_cells[key]])
            shut = [door for door in doors if not self.locks.opens[self.locks.key_of[door]] & self.openable]
            own = [door for door in shut if self.locks.key_of[door] == key]
            door = chain[key] = next(iter(own + shut), None)
            key = key if door is None else self.locks.key_of[door]
        return chain

    def _unfetched(self, chain: dict[str, str | None]) -> KeyFault:
        *_, (last, door) = chain.items()
        name, clauses = "A key cannot be reached", []
        for key, barrier in chain.items():
            where = self._why_not(key) if barrier is None else f"lies behind {barrier!r}"
            if barrier and self.locks.key_of[barrier] == key:
                clauses.append(f"{key!r} lies behind its own door, {barrier!r}")
            else:
                clauses.append(f"{key!r}, the key to {listing(self.locks.names(self.locks.opens[key]))}, {where}")
        if door:
            name = "A key is behind its own door"
        objects = (last, door) if door else (last,)
        return KeyFault(name, f"{'; '.join(clauses)}.", objects, self._place(last))

    def _why_not(self, key: str) -> str:
        """For a key that no shut door accounts for."""
        if not self.locks.subject.scene[key]._inner.live:
            return "is inactive"
        if doubts := height_warnings(self.locks.shut, {"key": key}):
            return f"is out of reach, as {doubts[0]}"
        place = position(self._place(key))
        if not len(self.locks.key_cells[key]):
            return f"is at {place}, where nobody can stand within reach of it"
        if self._doors_before(self.progress.regions[self.locks.key_cells[key]]):
            return f"is at {place}, behind a door to which no key can be brought, as {_NO_WAY_BACK}"
        return f"is at {place}, where no route leads even with every door open"

    def _place(self, key: str) -> Vector:
        return self.locks.subject.scene._inner.place_of(key)

    @cached_property
    def _ways(self) -> tuple[Floats, Floats, Ints]:
        """Each move's weight, greatest at a door that never opens; each region's cost, and the region before it."""
        from scipy.sparse.csgraph import dijkstra

        progress = self.progress
        weights = np.where(progress.usable(0), 1e-6, np.where(progress.usable(self.openable), 1.0, 1e6))
        costs, before = dijkstra(progress.matrix(weights > 0, weights), indices=self.region, return_predecessors=True)
        return weights, costs, before

    def _doors_before(self, regions: Ints) -> list[str]:
        """In order, the doors on the way to any of some regions that passes the fewest of those that never open."""
        weights, costs, before = self._ways
        if not np.isfinite(costs[regions]).any():
            return []
        way = [int(regions[costs[regions].argmin()])]
        while way[-1] != self.region:
            way.append(int(before[way[-1]]))
        doors: list[int] = []
        for source, target in pairwise(reversed(way)):
            rows = self.progress.between(source, target)
            doors += members(self.progress.moves.needs[rows[weights[rows].argmin()]])
        return [self.locks.doors[number] for number in dict.fromkeys(doors)]
