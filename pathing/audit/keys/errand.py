"""The route that fetches the keys which it needs, and the words for it."""

import heapq
import math
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pathing.audit.keys.faults import KeyFault, KeyFaults
from pathing.audit.keys.locks import Locks
from pathing.audit.keys.progress import Goal, Progress, State
from pathing.cells.neighbours import NO_CELL
from pathing.routing.approach import route_to_any
from pathing.routing.ends import locate, place_of
from pathing.routing.route import Route, Status
from scene.support.arrays import Ints
from scene.support.values import Vector
from scene.support.words import listing

_MOST_LEGS = 100  # Searches for a cheaper order than the first that works.


class Errand(NamedTuple):
    """What came of fetching keys. With no route, `opened` has the doors that one can count on opening."""

    route: Route | None
    opened: int
    order: str  # Such as "'Key' opens 'Gate', then 'Lever' opens 'Hatch'".
    faults: tuple[KeyFault, ...]  # With a route, keys that can be left behind; without, what keeps a door shut.

    @property
    def sentences(self) -> tuple[str, ...]:
        lead = "On the way" if self.route else "As far as one gets"
        return (*[f"{lead}, {self.order}."] * bool(self.order), *(fault.sentence for fault in self.faults))


class _Walk(NamedTuple):
    cost: float
    cells: tuple[int, ...]
    keys: tuple[str, ...] = ()


class Errands:
    """For one level. A route takes steps and links, as `find_path` does."""

    def __init__(self, locks: Locks) -> None:
        self.locks = locks
        self._faults: dict[int, KeyFaults] = {}

    @cached_property
    def _progress(self) -> Progress:
        return Progress(self.locks)

    def run(self, origin: Vector, place: Vector, path: str | None = None, *, cheapest: bool = False) -> Errand | None:
        """To a place, or the object at it. Unless the `cheapest` is asked for, this takes the first order that works.

        None if the level has no doors, nobody can stand at the start, or the place is outside the grid.
        """
        start = self.locks.start_at(origin) if self.locks.doors else NO_CELL
        if start == NO_CELL:
            return None
        goal_cells = self.locks.cells_of(place, path)
        if not len(goal_cells) and locate(self.locks.shut, place).cell == NO_CELL:
            return None
        region = int(self._progress.regions[start])
        if region not in self._faults:
            self._faults[region] = KeyFaults(self._progress, region)
        faults, goal = self._faults[region], Goal(self._progress, goal_cells)
        if not goal.is_open_to(faults.first):
            keys = [key for state in faults.states for key in self._keys_to(state.doors & faults.passable)]
            fault = faults.in_the_way(goal)
            return Errand(None, faults.passable, self._order(keys), (fault,) if fault else ())
        walk = self._walk(start, self._way(faults, goal), goal)
        walk = self._cheapest(start, goal, walk) if cheapest else walk
        grid = self.locks.opened.grid
        found = grid._inner.graph().walked(np.array(walk.cells), 0)
        ends = place_of(grid, start), place_of(grid, walk.cells[-1])
        route = Route(Status.found, found, grid, ends, "dijkstra", optimal=False)
        return Errand(route, self._doors(walk), self._order(walk.keys), tuple(faults.left_behind(goal, start)))

    def _way(self, faults: KeyFaults, goal: Goal) -> list[State]:
        """States from the first to the goal, with no key picked up that could have been left."""
        came_from, shunned = faults.states, self.locks.every_door & ~faults.openable
        for doors in reversed(self.locks.opens.values()):
            fewer = self._progress.explore(faults.first, shunned | doors)
            if any(map(goal.is_in, fewer)):
                came_from, shunned = fewer, shunned | doors
        way = [next(filter(goal.is_in, came_from))]
        while before := came_from[way[-1]]:
            way.append(before)
        return way[::-1]

    def _walk(self, start: int, way: list[State], goal: Goal) -> _Walk:
        """Fetch each area's keys, the nearest first."""
        walk, cells, level = _Walk(0.0, (start,)), self.locks.opened.cells, self.locks.subject.scene
        for state, following in pairwise(way):
            keys = self._keys_to(following.doors & ~state.doors)
            while keys:
                here = cells.center(walk.cells[-1])
                key = min(keys, key=lambda one: math.dist(here, level._inner.place_of(one)))
                keys.remove(key)
                near = self.locks.key_cells[key]
                near = near[self._progress.areas(state.doors)[self._progress.regions[near]] == state.area]
                walk = self._extended(walk, near, key)
        return self._extended(walk, goal.cells)

    def _cheapest(self, start: int, goal: Goal, best: _Walk) -> _Walk:
        """Try other keys and orders, cheapest first. A key that is not needed may open a short cut."""
        frontier, tried, legs = [_Walk(0.0, (start,))], set(), 0
        while frontier and frontier[0].cost < best.cost and legs < _MOST_LEGS:
            walk = heapq.heappop(frontier)
            if (place := (self._doors(walk), walk.cells[-1])) in tried:
                continue
            tried.add(place)
            best = min(best, self._extended(walk, goal.cells), key=lambda one: round(one.cost, 9))
            for key in [key for key in self.locks.opens if key not in walk.keys][: _MOST_LEGS - legs]:
                heapq.heappush(frontier, self._extended(walk, self.locks.key_cells[key], key))
                legs += 1
        return best

    def _extended(self, walk: _Walk, cells: Ints, key: str | None = None) -> _Walk:
        """The walk, gone on to the nearest of some cells. Its cost is infinite if there is no way."""
        grid = self.locks.grid_with(self._doors(walk))
        if (leg := route_to_any(grid, place_of(grid, walk.cells[-1]), cells)) is None:
            return walk._replace(cost=math.inf)
        keys = walk.keys if key is None else (*walk.keys, key)
        return _Walk(walk.cost + leg.cost, (*walk.cells, *leg._inner.cells[1:].tolist()), keys)

    def _doors(self, walk: _Walk) -> int:
        return sum(self.locks.opens[key] for key in walk.keys)

    def _keys_to(self, doors: int) -> list[str]:
        return [key for key, opens in self.locks.opens.items() if opens & doors]

    def _order(self, keys: list[str] | tuple[str, ...]) -> str:
        locks = self.locks
        return ", then ".join(f"{key!r} opens {listing(locks.names(locks.opens[key]))}" for key in dict.fromkeys(keys))
