"""Replanner: D* Lite that keeps its work while the character moves and the grid changes."""

import numpy as np

from pathing.grid import Grid
from pathing.routing.ends import End, read_end
from pathing.routing.find_path import plan_for, route_by
from pathing.routing.route import Route
from pathing.search.contract import EXHAUSTED, GAVE_UP, Found, Options
from pathing.search.dstar import Tree
from pathing.search.graph import Graph
from pathing.search.scratch import Buffers
from scene.support.arrays import Ints

# Labelling this many cells with their regions takes about as long as expanding one.
_LABELS_PER_EXPANSION = 16


class Replanner:
    """Routes to one goal, each found by repairing the last. It changes as it is used, so give each thread its own.

    The goal is an end as for `find_path`; a name is looked up anew in each grid's scene. Planning starts afresh when
    the goal's cell or the grid's layout changes, or a cell becomes cheaper than any was before.

    >>> planner = Replanner(Grid.from_array([[True, True, True], [True, True, True]]), (0, 2))
    >>> planner.plan((0, 0)).length
    2.0
    >>> planner.plan((0, 0), grid=Grid.from_array([[True, False, True], [True, True, True]])).length
    4.0
    """

    def __init__(self, grid: Grid, goal: End, *, moves: int | None = None, cut_corners: bool | None = None) -> None:
        plan_for(grid, "dstar", moves, cut_corners)
        cell_or_position = read_end(grid, goal, "goal")
        self._goal = goal if isinstance(goal, str) else cell_or_position
        self._rules, self._buffers = (moves, cut_corners), Buffers()
        self._grid = self._searched = grid  # The grid last given, and the one that the tree knows.
        self._tree: Tree | None = None

    def plan(self, start: End, *, grid: Grid | None = None, snap: bool = False, trace: bool = False) -> Route:
        """Return the cheapest Route from `start`, on `grid` from now on if one is given.

        `Route.expanded` and the trace cover this repair alone. `snap` is as for `find_path`.
        """
        grid = self._grid if grid is None else grid
        plan = plan_for(grid, "dstar", *self._rules, trace=trace)
        self._grid = grid
        return route_by(plan._replace(search=self._search), grid, start, self._goal, snap, False)

    def _search(self, graph: Graph, start: int, goal: int, options: Options) -> Found:
        old, new = self._searched, self._grid
        tree, self._tree = self._tree, None  # A repair that is interrupted leaves nothing to trust.
        if tree is None or tree.goal != goal or old._layout != new._layout or graph.least_cost < tree.least_cost:
            tree = Tree(graph, start, goal, self._buffers)
        elif new is not old:
            tree.note(_changed_cells(old, new, graph))
        found = tree.search(graph, start, options) if options.trace else _unless_cut_off(tree, graph, start)
        self._tree, self._searched = tree, new
        return found

    def __repr__(self) -> str:
        return f"<Replanner to {self._goal!r}>"


def _unless_cut_off(tree: Tree, graph: Graph, start: int) -> Found:
    """Repair the tree. If that drags on, ask the regions first, so that a door that shuts does not cost a flood."""
    begun = tree.search(graph, start, Options(max_expanded=len(graph.steps) // _LABELS_PER_EXPANSION))
    if begun.outcome != GAVE_UP:
        return begun
    if graph.regions[start] != graph.regions[tree.goal]:
        return begun._replace(outcome=EXHAUSTED)
    rest = tree.search(graph, start, Options())
    return rest._replace(expanded=begun.expanded + rest.expanded)


def _changed_cells(old: Grid, new: Grid, graph: Graph) -> Ints:
    """Those whose legal steps, cost or height differ. A blocked cell takes away its neighbours' diagonals too."""
    changed = (old._graph(graph.moves, graph.cut_corners).steps != graph.steps).reshape(new.shape)
    if old._cost is not new._cost:
        changed |= old.cost != new.cost
    if old._height is not new._height:
        changed |= old.height != new.height
    return np.flatnonzero(changed)
