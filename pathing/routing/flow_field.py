"""Flow fields: one Dijkstra from all goals at once tells every cell which way to go, and what is left to pay.

Dijkstra 1959, "A Note on Two Problems in Connexion with Graphs". Steps cost the same both ways, so the search from
the goals is also the search towards them, and each cell points to its parent.
"""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pathing.cells.steps import DX, DZ
from pathing.grid import Grid
from pathing.routing.ends import Cell, End, cell_of, inside, is_free, many_ends, nearest_free, read_end
from pathing.routing.find_path import Plan, plan_for, route_by
from pathing.routing.route import Route
from pathing.search.best_first import flood
from pathing.search.contract import NOTHING, Found, Options
from pathing.search.graph import Graph
from scene.support.arrays import Floats, Ints, read_only
from scene.support.frozen import Frozen
from scene.support.kernels import kernel
from scene.support.words import counted

Arrows = NDArray[np.int8]
_ARROWS = np.column_stack([[*DX, 0], [*DZ, 0]]).astype(np.int8)  # By direction, and last for none.


class FlowField(Frozen):
    """The way to the cheapest of some goals, from every cell. Its arrays are read-only and indexed [x, z]."""

    goals: Ints  # (n, 2) cells, in the order given.
    cost: Floats  # As `Route.cost`, to the cheapest goal; infinite where none can be reached.
    direction: Arrows  # [x, z, 2]: the next step as (dx, dz); (0, 0) on a goal and where there is no route.
    _grid: Grid
    _rules: tuple[int | None, bool | None]

    def __init__(self, grid: Grid, goals: Any, moves: int | None, cut_corners: bool | None, snap: bool) -> None:
        self._set(_grid=grid, _rules=(moves, cut_corners))
        graph, ends = self._plan().graph, many_ends(goals)
        cells = np.array([_goal_cell(grid, end, snap) for end in ([goals] if ends is None else ends)], np.int64)
        if not len(cells):
            raise ValueError("a flow field needs at least one goal")
        cost, direction = flood(graph, np.unique(graph.indices(cells)))
        self._set(
            goals=read_only(cells),
            cost=read_only((cost * grid._layout.width).reshape(grid.shape)),
            direction=read_only(_ARROWS.take(direction, axis=0).reshape(*grid.shape, 2)),
        )

    @cached_property
    def nearest(self) -> NDArray[np.int32]:
        """The row of `goals` that each cell's arrows lead to, or -1.

        >>> flow_field(Grid.from_array([[True] * 4 + [False]]), [(0, 3), (0, 0)]).nearest.tolist()
        [[1, 1, 0, 0, -1]]
        """
        nearest = np.full(self.cost.shape, -1, np.int32)
        cells, first = np.unique(self.goals, axis=0, return_index=True)
        nearest[cells[:, 0], cells[:, 1]] = first
        _spread(self.direction, nearest)
        return read_only(nearest)

    def route(self, start: End) -> Route:
        """Follow the arrows from a cell, a position or a named object. Nothing is searched.

        >>> flow_field(Grid.from_array([[True] * 5]), [(0, 0), (0, 4)]).route((0, 3)).cells.tolist()
        [[0, 3], [0, 4]]
        """
        x, z = cell = cell_of(self._grid, read_end(self._grid, start, "start"))
        cells = _follow(self.direction, x, z) if inside(self._grid, cell) and self.cost[x, z] < np.inf else None

        def followed(graph: Graph, start: int, goal: int, options: Options) -> Found:
            return NOTHING if cells is None else graph.walked(cells, 0)

        goal = self.goals[0] if cells is None else cells[-1]
        return route_by(self._plan()._replace(search=followed), self._grid, cell, tuple(goal.tolist()), False, False)

    def _plan(self) -> Plan:
        return plan_for(self._grid, "dijkstra", *self._rules)

    def __repr__(self) -> str:
        goals = counted(len(self.goals), "goal")
        return f"<FlowField to {goals} from {np.count_nonzero(self.cost < np.inf)} cells>"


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
    return FlowField(grid, goals, moves, cut_corners, snap)


def _goal_cell(grid: Grid, goal: End, snap: bool) -> Cell:
    end = read_end(grid, goal, "goal")
    cell = cell_of(grid, end)
    if is_free(grid, cell):
        return cell
    if snap and (nearest := nearest_free(grid, end)):
        return nearest
    where = f"in the blocked cell {cell}" if inside(grid, cell) else f"outside the grid of shape {grid.shape}"
    advice = "no cell is walkable" if snap else "snap=True moves it to the nearest walkable cell"
    raise ValueError(f"the goal {goal if isinstance(goal, str) else end!r} is {where}; {advice}")


@kernel(allocates=True)
def _follow(arrows: Arrows, start_x: int, start_z: int) -> Ints:
    x, z, count = start_x, start_z, 1
    while arrows[x, z, 0] or arrows[x, z, 1]:
        x, z, count = x + arrows[x, z, 0], z + arrows[x, z, 1], count + 1
    cells, x, z = np.empty((count, 2), np.int64), start_x, start_z
    for row in range(count):
        cells[row, 0], cells[row, 1] = x, z
        x, z = x + arrows[x, z, 0], z + arrows[x, z, 1]
    return cells


@kernel
def _spread(arrows: Arrows, labels: NDArray[np.int32]) -> None:
    """Give each cell the label at the end of its arrows. No cell is walked over more than twice."""
    for start_x in range(labels.shape[0]):
        for start_z in range(labels.shape[1]):
            label = -1
            for _ in ("look ahead", "fill in"):
                x, z = start_x, start_z
                while labels[x, z] < 0 and (arrows[x, z, 0] or arrows[x, z, 1]):
                    labels[x, z] = label
                    x, z = x + arrows[x, z, 0], z + arrows[x, z, 1]
                label = labels[x, z]
