"""Progress: where a character can get to as it picks up keys, when some moves go only one way.

It works on regions, with every door shut. An area is a set of those among which one can go to and fro, given the doors
that are open. A character in an area can fetch every key in it and come back, so its only choice is how to leave.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pathing.audit.keys.locks import Locks, Needs
from pathing.search.link_table import grouped
from scene.support.arrays import Bools, Ints

_MOST_SETS = 2000  # Of open doors, beyond one for each door. Each fork between keys, with no way back, doubles them.
NO_MOVE = -1


class State(NamedTuple):
    doors: int  # Those that are open.
    area: int


class Moves(NamedTuple):
    """A row for each way from one region to another."""

    tails: Ints  # Cells.
    heads: Ints
    needs: Needs


class _Areas(NamedTuple):
    labels: Ints  # For each region, its area.
    members: Ints  # For each area, one of its regions.
    exits: tuple[Any, Ints]  # The moves that leave each area, as `grouped` gives them.
    keys: dict[int, int]  # For an area that has keys, the doors that they open.


class Progress:
    """`falls` are further one-way moves, beside the grid's links."""

    def __init__(self, locks: Locks, falls: Moves | None = None) -> None:
        self.locks = locks
        self.regions: NDArray[Any] = locks.grid_with(0)._inner.graph().regions
        self.count = int(self.regions.max(initial=-1)) + 1
        moves = Moves(*map(np.concatenate, zip(*_moves_of(locks), *[falls] * bool(falls), strict=True)))
        self.every_move = moves  # `moves` keeps only one of those that join the same regions.
        self._sets, which = np.unique(moves.needs, return_inverse=True)
        ways = np.column_stack([self.regions[moves.tails], self.regions[moves.heads], which]).astype(np.int64)
        rows = np.flatnonzero((ways[:, 0] != ways[:, 1]) & (ways[:, :2] >= 0).all(axis=1))
        spans = locks.opened.cells.centers(moves.heads[rows]) - locks.opened.cells.centers(moves.tails[rows])
        rows = rows[np.argsort(np.linalg.norm(spans, axis=1), kind="stable")]  # The shortest stands for its like.
        rows = rows[np.unique(ways[rows], axis=0, return_index=True)[1]]
        self.moves = Moves(*(column[rows] for column in moves))  # type: ignore[arg-type]
        self.sources, self.targets, self._which = ways[rows].T.copy()  # Sorted by source.
        self._key_regions = {key: np.unique(self.regions[cells]) for key, cells in locks.key_cells.items()}
        self._known: dict[int, _Areas] = {}

    def areas(self, doors: int) -> Ints:
        """The area of each region, when these doors are open."""
        return self._areas(doors).labels

    def state_in(self, region: int, doors: int = 0) -> State:
        return State(doors, int(self.areas(doors)[region]))

    def usable(self, doors: int) -> Bools:
        """Which moves need no other doors than these."""
        return np.array([not needs & ~doors for needs in self._sets], dtype=bool)[self._which]

    def is_one_way(self) -> Bools:
        """Which moves may take a door to undo, if they can be undone at all."""
        there, back = (
            (tails * self.count + heads) * len(self._sets) + self._which
            for tails, heads in ((self.sources, self.targets), (self.targets, self.sources))
        )
        areas = self.areas(0)
        return ~np.isin(back, there) & (areas[self.sources] != areas[self.targets])

    def between(self, source: int, target: int) -> Ints:
        """The moves from one region to another."""
        first, stop = np.searchsorted(self.sources, [source, source + 1])
        return first + np.flatnonzero(self.targets[first:stop] == target)

    def next_states(self, state: State, shunned: int = 0) -> Iterator[tuple[State, int]]:
        """Each state that follows, with the move that leads to it. The keys of `shunned` doors are left lying."""
        areas = self._areas(state.doors)
        if fresh := areas.keys.get(state.area, 0) & ~state.doors & ~shunned:
            yield self.state_in(areas.members[state.area], state.doors | fresh), NO_MOVE
            return
        begins, moves = areas.exits
        for move in moves[begins[state.area] : begins[state.area + 1]].tolist():
            yield State(state.doors, int(areas.labels[self.targets[move]])), move

    def explore(self, first: State, shunned: int = 0) -> dict[State, State | None]:
        """Every state that a character can come to, nearest first, with the one before it."""
        came_from: dict[State, State | None] = {first: None}
        frontier, sets = [first], set()
        for state in frontier:
            sets.add(state.doors)
            if len(sets) > _MOST_SETS + len(self.locks.doors):
                raise ValueError(f"one-way moves let keys be picked up in over {_MOST_SETS:,} ways, too many to try")
            for following, _ in self.next_states(state, shunned):
                if following not in came_from:
                    came_from[following] = state
                    frontier.append(following)
        return came_from

    def regions_in(self, states: Any) -> Bools:
        """Which regions some of these states are in."""
        by_doors: dict[int, list[int]] = {}
        for state in states:
            by_doors.setdefault(state.doors, []).append(state.area)
        reached = np.zeros(self.count, dtype=bool)
        for doors, areas in by_doors.items():
            reached |= np.isin(self.areas(doors), areas)
        return reached

    def matrix(self, rows: Bools, weights: Any = 1.0) -> Any:
        """Some of the moves as a sparse matrix between regions, with the least weight for each pair."""
        from scipy.sparse import csr_matrix

        weights = np.broadcast_to(weights, len(rows))
        order = np.flatnonzero(rows)[np.argsort(weights[rows], kind="stable")]
        order = order[np.unique(self.sources[order] * self.count + self.targets[order], return_index=True)[1]]
        return csr_matrix((weights[order], (self.sources[order], self.targets[order])), shape=(self.count, self.count))

    def _areas(self, doors: int) -> _Areas:
        from scipy.sparse.csgraph import connected_components

        if doors not in self._known:
            usable = self.usable(doors)
            count, labels = connected_components(self.matrix(usable), connection="strong")
            leaving = np.flatnonzero(usable & (labels[self.sources] != labels[self.targets]))
            keys: dict[int, int] = {}
            for key, regions in self._key_regions.items():
                for area in labels[regions].tolist():
                    keys[area] = keys.get(area, 0) | self.locks.opens[key]
            members = np.unique(labels, return_index=True)[1]
            self._known[doors] = _Areas(labels, members, grouped(labels[self.sources[leaving]], count, leaving), keys)
        return self._known[doors]


class Goal:
    """Whether some cells can still be reached from a state. Answers are kept, as states share what follows them."""

    def __init__(self, progress: Progress, cells: Ints) -> None:
        self.progress, self.cells = progress, cells
        self.regions = np.unique(progress.regions[cells])
        self._wins: dict[State, bool] = {}

    def is_in(self, state: State) -> bool:
        return state.area in self.progress.areas(state.doors)[self.regions]

    def is_open_to(self, first: State) -> bool:
        # No state leads back to an earlier one, since doors never shut and areas are left for good.
        stack = [first]
        while stack:
            state = stack.pop()
            if state in self._wins:
                continue
            following = [] if self.is_in(state) else [one for one, _ in self.progress.next_states(state)]
            if unknown := [one for one in following if one not in self._wins]:
                stack += [state, *unknown]
            else:
                self._wins[state] = self.is_in(state) or any(self._wins[one] for one in following)
        return self._wins[first]


def doors_of(states: Any) -> int:
    """The doors that are open in some of these states."""
    doors = 0
    for state in states:
        doors |= state.doors
    return doors


def _moves_of(locks: Locks) -> Iterator[Moves]:
    cells = locks.opened.cells
    tails, directions, needs = locks.steps
    if not locks.opened.grid._inner.graph().cut_corners:  # Then a diagonal needs both ways round it, and adds nothing.
        tails, directions, needs = (column[directions % 2 == 0] for column in (tails, directions, needs))
    heads = cells.neighbours(tails, directions)
    yield Moves(tails, heads, needs)
    yield Moves(heads, tails, needs)
    if cells.links:
        yield Moves(cells.links.tails, cells.links.heads, locks.link_needs)
