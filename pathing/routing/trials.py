"""Trying a user's search or heuristic on many small grids, and shrinking one on which it fails."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from pathing.cells.layout import Column
from pathing.grid import Grid
from pathing.routing.route import Route, Status
from pathing.routing.router import router_for
from pathing.routing.teaching import lesson_from
from pathing.search.own.faults import SearchError
from pathing.search.own.loading import NamedFunction
from pathing.search.own.running import Patience
from pathing.search.table import Query
from scene.support.arrays import Floats, Ints

WALL = np.inf
LONGEST_SIDE = 16
_DEAR = (2.0, 3.0, 5.0, 9.0)  # None is below 1, so that distances make a fair heuristic.
_MOST_AFRESH, _MOST_STALLS = 1500, 6
_MOST_EXPANDED = Patience(20_000)


class Board(NamedTuple):
    """A small query: the cost of each [x, z] cell, and two walkable ends."""

    cost: Floats
    start: Column
    goal: Column

    @property
    def bulk(self) -> tuple[float, ...]:
        """Less is simpler. Two ends on one cell are a special case, and so not simple."""
        dear = self.cost[(self.cost > 1) & (self.cost < WALL)]
        apart = np.abs(np.subtract(self.start, self.goal)).sum()
        return self.cost.size, apart == 0, len(dear), (self.cost == WALL).sum(), dear.sum(), apart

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
    is_stall: bool  # Each of those takes a second, so few are tried.


def smallest_failure(query: Query, trials: int, seed: int) -> Failure | None:
    """The simplest board that could be found on which the query fails, or None if it passes all `trials` of them."""
    query = query._replace(trace=True, max_expanded=_MOST_EXPANDED)
    best = next(_failures(boards(trials, seed), query), None)
    # Shrinking can end in a board that is small but not the smallest, so smaller ones are tried afresh.
    random = np.random.default_rng(seed)
    while best is not None and not best.is_stall:
        smaller = _failures(_boards_under(best.board.cost.size, random), query)
        if (failure := next(smaller, None)) is None:
            break
        best = failure
    if best is not None and not best.is_stall and _tried(best.board, _afresh(query)) is None:
        kept = "But its first call is right there. It keeps something between calls, in a global or a default argument."
        return best._replace(sentences=(*best.sentences, kept))
    return best


def _afresh(query: Query) -> Query:
    """With its functions' files run again."""
    named: dict[str, Any] = {key: own for key, own in query._asdict().items() if isinstance(own, NamedFunction)}
    return query._replace(**{key: own.reloaded() for key, own in named.items()})


def boards(count: int, seed: int) -> Iterator[Board]:
    """Random boards. Every other one has costs as well as walls.

    Half are tiny, for the special cases. The rest are large, with ends at opposite edges, since a search that is
    nearly right is wrong only on some long routes.
    """
    random = np.random.default_rng(seed)
    for number in range(count):
        is_tiny = number % 4 < 2
        shape = random.integers(1, 6, 2) if is_tiny else random.integers(LONGEST_SIDE // 2, LONGEST_SIDE + 1, 2)
        yield _random_board(random, shape, has_costs=number % 2 == 1, is_crossed=not is_tiny)


def _boards_under(cells: int, random: np.random.Generator) -> Iterator[Board]:
    shapes = [(nx, nz) for nx in range(1, cells) for nz in range(1, cells) if nx * nz < cells]
    for number in range(min(_MOST_AFRESH, 10 * 2**cells) if shapes else 0):
        shape = np.array(shapes[random.integers(len(shapes))])
        yield _random_board(random, shape, has_costs=number % 4 != 0, is_crossed=number % 3 != 0)


def _random_board(random: np.random.Generator, shape: Ints, *, has_costs: bool, is_crossed: bool) -> Board:
    cost = np.ones(shape)
    if has_costs:
        cost = np.where(random.random(shape) < random.uniform(0.1, 0.6), random.choice(_DEAR, shape), cost)
    walls = random.random(shape) < random.uniform(0.05, 0.35)
    ends = random.integers(0, shape, (2, 2))
    if is_crossed:
        axis = random.integers(2)
        ends[:, axis] = random.permutation([0, shape[axis] - 1])
    start, goal = ((x, z) for x, z in ends.tolist())
    walls[start] = walls[goal] = False
    return Board(np.where(walls, WALL, cost), start, goal)


def _failures(candidates: Iterator[Board], query: Query) -> Iterator[Failure]:
    return (_shrunk(failure, query) for board in candidates if (failure := _tried(board, query)))


def _tried(board: Board, query: Query) -> Failure | None:
    grid = Grid.from_array(board.cost < WALL, cost=board.cost)
    is_stall = False
    try:
        route = router_for(grid, query).route(grid, board.start, board.goal)
    except SearchError as error:
        if error.is_interrupt:
            raise
        route, is_stall = error.route, error.is_stall
    sentences = lesson_from(route).sentences
    if not sentences and route.status is Status.gave_up:
        sentences = (f"It was stopped after expanding {route.expanded:,} cells.",)
    return Failure(board, route, sentences, is_stall) if sentences else None


def _shrunk(failure: Failure, query: Query) -> Failure:
    stalls = 0
    while simpler := next(filter(None, (_tried(board, query) for board in _simpler(failure.board))), None):
        failure = simpler
        if (stalls := stalls + failure.is_stall) == _MOST_STALLS:
            break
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
