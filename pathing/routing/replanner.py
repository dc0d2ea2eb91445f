"""Replanner: D* Lite that keeps its work while the character moves and the grid changes."""

import numpy as np

from pathing.grid import Grid
from pathing.routing.ends import End, read_end
from pathing.routing.route import Route
from pathing.routing.router import router_for
from pathing.search.contract import EXHAUSTED, GAVE_UP, Found, Options
from pathing.search.dstar import Tree
from pathing.search.graph import Graph
from pathing.search.link_table import changed_tails
from pathing.search.scratch import Scratch
from pathing.search.table import Query
from scene.support.arrays import Ints

# Labelling this many cells with their regions takes about as long as expanding one.
_LABELS_PER_EXPANSION = 16


class Replanner:
    """Routes to one goal, each found by repairing the last. It changes as it is used, so give each thread its own.

    The goal is an end as for `find_path`; a name is looked up anew in each grid's scene. Planning starts afresh when
    the goal's cell, the grid's layout or its storeys change, or a cell or a link becomes cheaper than any was before.

    >>> planner = Replanner(Grid.from_array([[True, True, True], [True, True, True]]), (0, 2))
    >>> planner.plan((0, 0)).length
    2.0
    >>> planner.plan((0, 0), grid=Grid.from_array([[True, False, True], [True, True, True]])).length
    4.0
    """

    def __init__(self, grid: Grid, goal: End, *, moves: int | None = None, cut_corners: bool | None = None) -> None:
        self._query = Query("dstar", moves=moves, cut_corners=cut_corners)
        router_for(grid, self._query)
        cell_or_position = read_end(grid, goal, "goal")
        self._goal = goal if isinstance(goal, str) else cell_or_position
        self._scratch = Scratch()
        self._grid = self._searched = grid  # The grid last given, and the one that the tree knows.
        self._tree: Tree | None = None

    def plan(self, start: End, *, grid: Grid | None = None, snap: bool = False, trace: bool = False) -> Route:
        """Return the cheapest Route from `start`, on `grid` from now on if one is given.

        `Route.expanded` and the trace cover this repair alone. `snap` is as for `find_path`.
        """
        grid = self._grid if grid is None else grid
        router = router_for(grid, self._query._replace(snap=snap, trace=trace))
        self._grid = grid
        return router.route(grid, start, self._goal, self._search)

    def _search(self, graph: Graph, start: int, goal: int, options: Options) -> Found:
        old, new = self._searched._inner, self._grid._inner
        tree, self._tree = self._tree, None  # A repair that is interrupted leaves nothing to trust.
        renumbered = not old.cells.numbered_as(new.cells)
        if tree is None or tree.goal != goal or renumbered or not tree.suits(graph):
            tree = Tree(graph, start, goal, self._scratch)
        elif new is not old:
            tree.note(_changed_cells(old.graph(graph.moves, graph.cut_corners), graph))
        found = tree.search(graph, start, options) if options.trace else _unless_cut_off(tree, graph, start)
        self._tree, self._searched = tree, self._grid
        return found

    def __repr__(self) -> str:
        return f"<Replanner to {self._goal!r}>"


def _unless_cut_off(tree: Tree, graph: Graph, start: int) -> Found:
    """Repair the tree. If that drags on, ask the regions first, so that a door that shuts does not cost a flood."""
    begun = tree.search(graph, start, Options(max_expanded=len(graph.steps) // _LABELS_PER_EXPANSION))
    if begun.outcome != GAVE_UP:
        return begun
    if not graph.reaches(start, tree.goal):
        return begun._replace(outcome=EXHAUSTED)
    rest = tree.search(graph, start, Options())
    return rest._replace(expanded=begun.expanded + rest.expanded)


def _changed_cells(old: Graph, new: Graph) -> Ints:
    """Those whose legal steps, links, cost or height differ. A blocked cell takes its neighbours' diagonals away."""
    changed = old.steps != new.steps
    if old.cells.cost is not new.cells.cost:
        changed |= old.cells.costs != new.cells.costs
    if old.cells.height is not new.cells.height:
        changed |= old.cells.heights != new.cells.heights
    changed[changed_tails(old.links, new.links)] = True
    return np.flatnonzero(changed)
