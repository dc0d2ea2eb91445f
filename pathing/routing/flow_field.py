"""Flow fields: one Dijkstra from all goals at once tells every cell which way to go, and what is left to pay.

Dijkstra 1959, "A Note on Two Problems in Connexion with Graphs". Steps cost the same both ways and links
are followed backwards, so the search from the goals is also the search towards them. Each cell points to its parent.
"""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pathing.cells.neighbours import DX, DZ, NO_CELL
from pathing.grid import Grid
from pathing.routing.ends import End, is_free, locate, many_ends, place_of, snapped
from pathing.routing.route import Route, Status
from pathing.routing.router import router_for
from pathing.search.best_first import flood
from pathing.search.contract import NOTHING
from pathing.search.table import Query
from scene.support.arrays import Bytes, Floats, Ints, read_only
from scene.support.frozen import Frozen
from scene.support.interrupts import checkpoint
from scene.support.kernels import kernel, signed
from scene.support.words import counted

Arrows = NDArray[np.int8]
_ARROWS = np.column_stack([[*DX, 0], [*DZ, 0]]).astype(np.int8)  # By direction, and last for none.


class FlowFieldInner(NamedTuple):
    """A flow field by cell number."""

    grid: Grid
    query: Query
    goals: Ints
    cost: Floats
    directions: Bytes  # NO_DIRECTION where the next move is no step.
    next_cells: NDArray[np.int32]  # By a step or a link; NO_CELL on a goal and where there is no route.


class FlowField(Frozen):
    """The way to the cheapest of some goals, from every cell. Its arrays are read-only and indexed [x, z]."""

    goals: Ints  # (n, 2) cells, in the order given.
    cost: Floats  # As `Route.cost`, to the cheapest goal; infinite where none can be reached.
    direction: Arrows  # [x, z, 2]: the next step as (dx, dz); (0, 0) on a goal, before a link, and with no route.
    _inner: FlowFieldInner

    def __init__(self, grid: Grid, goals: Ints, query: Query) -> None:
        cells = grid._inner.cells
        cost, directions, next_cells = flood(router_for(grid, query).graph, np.unique(goals))
        cost = read_only(cost * cells.layout.width)
        self._set(
            goals=read_only(cells.columns(goals)),
            cost=cells.face(cost),
            direction=cells.face(read_only(_arrows_for(directions))),
            _inner=FlowFieldInner(grid, query, goals, cost, directions, next_cells),
        )

    @cached_property
    def nearest(self) -> NDArray[np.int32]:
        """The row of `goals` that each cell's route leads to, or -1.

        >>> flow_field(Grid.from_array([[True] * 4 + [False]]), [(0, 3), (0, 0)]).nearest.tolist()
        [[1, 1, 0, 0, -1]]
        """
        cells = self._inner.grid._inner.cells
        nearest = np.full(len(cells), -1, np.int32)
        goals, rows = np.unique(self._inner.goals, return_index=True)
        nearest[goals] = rows
        _spread(self._inner.next_cells, nearest)
        return cells.face(read_only(nearest))

    def route(self, start: End) -> Route:
        """Follow the arrows and links from a cell, a position or a named object. Nothing is searched.

        >>> flow_field(Grid.from_array([[True] * 5]), [(0, 0), (0, 4)]).route((0, 3)).cells.tolist()
        [[0, 3], [0, 4]]
        """
        grid, query, goals, cost, _, next_cells = self._inner
        router, start = router_for(grid, query), locate(grid, start, "start")
        if not is_free(grid, start) or cost[start.cell] == np.inf:
            ends = start, place_of(grid, goals[0])
            return router.result(grid, ends, router.refusal(*ends) or Status.no_route, NOTHING)
        found = router.graph.walked(_follow(next_cells, start.cell), 0)
        return router.result(grid, (start, place_of(grid, found.cells[-1])), Status.found, found)

    def __repr__(self) -> str:
        goals = counted(len(self.goals), "goal")
        return f"<FlowField to {goals} from {np.count_nonzero(self._inner.cost < np.inf)} cells>"


def flow_field(
    grid: Grid, goals: Any, *, moves: int | None = None, cut_corners: bool | None = None, snap: bool = False
) -> FlowField:
    """Return every cell's cost and direction to the cheapest goal.

    `goals` is one end, as for `find_path`, or a list or array of them. A blocked or outside goal is a ValueError,
    unless `snap` moves it to the nearest walkable cell.

    >>> field = flow_field(Grid.from_array([[True, True, True, False, True]]), (0, 0))
    >>> field.cost.tolist(), field.direction[0, 2].tolist()
    ([[0.0, 1.0, 2.0, inf, inf]], [0, -1])
    """
    query = Query("dijkstra", moves=moves, cut_corners=cut_corners)
    router_for(grid, query)
    ends = many_ends(goals, "goals")
    cells = [_goal_cell(grid, end, snap) for end in ([goals] if ends is None else ends)]
    if not cells:
        raise ValueError("a flow field needs at least one goal")
    return FlowField(grid, np.array(cells), query)


def _arrows_for(directions: Bytes) -> Arrows:
    """Each arrow is looked up as one number, which is several times as quick as a row of two."""
    return _ARROWS.view(np.int16).ravel()[directions].view(np.int8).reshape(-1, 2)


def _goal_cell(grid: Grid, goal: End, snap: bool) -> int:
    place = locate(grid, goal, "goal")
    settled = snapped(grid, place) if snap else place
    if is_free(grid, settled):
        return settled.cell
    where = f"in the blocked cell {place.column}"
    if place.cell == NO_CELL:
        where = f"outside the grid of shape {grid.shape}"
    advice = "no cell is walkable" if snap else "snap=True moves it to the nearest walkable cell"
    raise ValueError(f"the goal {goal if isinstance(goal, str) else place.end!r} is {where}; {advice}")


@kernel(allocates=True)
def _follow(next_cells: NDArray[np.int32], start: int) -> Ints:
    cells = [start]
    while next_cells[cells[-1]] != NO_CELL:
        cells.append(signed(next_cells[cells[-1]]))
    return np.array(cells)


@kernel
def _spread(next_cells: NDArray[np.int32], labels: NDArray[np.int32]) -> None:
    """Give each cell the label at the end of its route. No cell is walked over more than twice."""
    work = 0
    for start in range(len(labels)):
        work = checkpoint(work + 1)
        end = start
        while labels[end] < 0 and next_cells[end] != NO_CELL:
            end = next_cells[end]
        cell = start
        while cell != end:
            labels[cell] = labels[end]
            cell = next_cells[cell]
