"""Trying a user's search or heuristic on many small grids, and shrinking one on which it fails."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pathing.cells.layout import Column
from pathing.grid import Grid
from pathing.routing.route import Route, Status
from pathing.routing.router import router_for
from pathing.routing.teaching import lesson_from
from pathing.search.own.faults import SearchError
from pathing.search.table import Query
from scene.support.arrays import Floats

WALL = np.inf
LONGEST_SIDE = 12
_DEAR = (2.0, 3.0, 5.0, 9.0)  # None is below 1, so that distances make a fair heuristic.
_MOST_SHRUNK = 4  # Failures. Shrinking can end in a board that is small but not the smallest.
_MOST_EXPANDED = 20_000


class Board(NamedTuple):
    """A small query: the cost of each [x, z] cell, and two walkable ends."""

    cost: Floats
    start: Column
    goal: Column

    @property
    def bulk(self) -> tuple[float, ...]:
        """Less is simpler."""
        dear = self.cost[(self.cost > 1) & (self.cost < WALL)]
        apart = np.abs(np.subtract(self.start, self.goal)).sum()
        return self.cost.size, len(dear), (self.cost == WALL).sum(), dear.sum(), apart

    def picture(self) -> str:
        """With +Z up and +X to the right. An end that stands on a cell with a cost has that beside it."""
        marks = [["#" if cost == WALL else "." if cost == 1 else f"{cost:g}" for cost in row] for row in self.cost]
        for letter, (x, z) in (("G", self.goal), ("S", self.start)):
            marks[x][z] = letter + marks[x][z].strip(".")
        rows = [[f"z={z}", *(column[z] for column in marks)] for z in reversed(range(self.cost.shape[1]))]
        rows.append(["x=", *map(str, range(len(marks)))])
        return "\n".join((row[0].rjust(6) + "".join(mark.rjust(3) for mark in row[1:])) for row in rows)

    def code(self) -> str:
        """Python that makes the same query."""
        walkable, cost = self.cost < WALL, np.where(self.cost < WALL, self.cost, 1).astype(int)
        costs = f", cost={cost.tolist()}" if (cost != 1).any() else ""
        return f"grid = Grid.from_array({walkable.tolist()}{costs})\nstart, goal = {self.start}, {self.goal}"


class Failure(NamedTuple):
    board: Board
    route: Route  # With its trace.
    sentences: tuple[str, ...]


def smallest_failure(query: Query, trials: int, seed: int) -> Failure | None:
    """The simplest board that could be found on which the query fails, or None if it passes all `trials` of them."""
    query = query._replace(trace=True, max_expanded=query.max_expanded or _MOST_EXPANDED)
    failures: list[Failure] = []
    for board in boards(trials, seed):
        if failure := _tried(board, query):
            failures.append(_shrunk(failure, query))
            if len(failures) == _MOST_SHRUNK or failures[-1].board.cost.size <= 2:
                break
    return min(failures, key=lambda failure: failure.board.bulk, default=None)


def boards(count: int, seed: int) -> Iterator[Board]:
    """Random boards, which grow from first to last. Every other one has costs as well as walls."""
    random = np.random.default_rng(seed)
    for number in range(count):
        shape = random.integers(1, 3 + (LONGEST_SIDE - 1) * (number + 1) // (count + 1), 2)
        cost = np.ones(shape)
        if number % 2:
            cost = np.where(random.random(shape) < random.uniform(0.1, 0.6), random.choice(_DEAR, shape), cost)
        walls = random.random(shape) < random.uniform(0, 0.4)
        start, goal = ((x, z) for x, z in random.integers(0, shape, (2, 2)).tolist())
        walls[start] = walls[goal] = False
        yield Board(np.where(walls, WALL, cost), start, goal)


def _tried(board: Board, query: Query) -> Failure | None:
    grid = Grid.from_array(board.cost < WALL, cost=board.cost)
    try:
        route = router_for(grid, query).route(grid, board.start, board.goal)
    except SearchError as error:
        if error.is_interrupt:
            raise
        route = error.route
    sentences = lesson_from(route).sentences
    if not sentences and route.status is Status.gave_up:
        sentences = (f"It was stopped after expanding {route.expanded:,} cells.",)
    return Failure(board, route, sentences) if sentences else None


def _shrunk(failure: Failure, query: Query) -> Failure:
    while simpler := next(filter(None, (_tried(board, query) for board in _simpler(failure.board))), None):
        failure = simpler
    return failure


def _simpler(board: Board) -> Iterator[Board]:
    """Each board that one small change makes simpler: a row less, a plainer cell, or an end nearer the other."""
    cost, start, goal = board
    for axis in (0, 1):
        for row in range(cost.shape[axis] if cost.shape[axis] > 1 else 0):
            less = np.delete(cost, row, axis)
            ends = np.array([start, goal])
            ends[:, axis] = np.minimum(ends[:, axis] - (ends[:, axis] > row), less.shape[axis] - 1)
            (start_x, start_z), (goal_x, goal_z) = ends.tolist()
            if max(less[start_x, start_z], less[goal_x, goal_z]) < WALL:
                yield Board(less, (start_x, start_z), (goal_x, goal_z))
    for x, z in np.argwhere(cost != 1).tolist():
        for plainer in (1.0, WALL, _DEAR[0]):
            changed = board._replace(cost=cost.copy())
            changed.cost[x, z] = plainer
            if changed.bulk < board.bulk and not (plainer == WALL and (x, z) in (start, goal)):
                yield changed
    for x, z in np.argwhere(cost < WALL).tolist():
        for changed in (board._replace(start=(x, z)), board._replace(goal=(x, z))):
            if changed.bulk < board.bulk:
                yield changed
