"""What every search shares. Ends, snapping, partial routes and statuses are settled here, once."""

from functools import partial

from pathing.cells.neighbours import NO_CELL
from pathing.grid import Grid, grid_of
from pathing.routing.ends import End, Place, locate, place_of, plain_cells, point_of, read_end, snapped
from pathing.routing.route import FaultyRoute, Route, Status
from pathing.search.contract import FOUND, GAVE_UP, NOTHING, Found
from pathing.search.graph import Search
from pathing.search.own import estimating, running
from pathing.search.own.faults import SearchError
from pathing.search.own.loading import NamedFunction
from pathing.search.table import Query, choose
from scene.support.frozen import replaced

_FOUND = Status.found  # Looking up an enum's member is slow.
_SHORT_OF_THE_GOAL = (Status.no_route, Status.goal_blocked, Status.goal_outside)


class Router:
    """A checked query, ready to be asked between any two ends. Grids with the same cells may share one."""

    def __init__(self, grid: Grid, query: Query) -> None:
        self.query = query
        choice = choose(grid._inner.graph, query, grid._inner.stepping, face_will_do=grid._inner.stacked_by_default)
        self.algorithm, self.graph, self.options, self.optimal, self.warning, self.overlooks_steps = choice
        self.searched = self.graph.simplest
        self._face = grid_of(self.graph.cells, grid.settings, sweep=self.graph.sweep)._inner if self.warning else None
        self._search: Search = self._own_search(grid) if query.is_own else self.algorithm.load()
        if self.overlooks_steps:
            from pathing.search.barred_steps import minding_barred_steps

            self._search = minding_barred_steps(self._search)
        self._cell_rule = self.algorithm.cell_rule
        self._moves_ends = bool(self._cell_rule or query.snap)
        # Whether region labels may answer for the search. They would hide what a trace or a user's function does,
        # and would make `gave_up` depend on whether they had been built yet.
        is_watched = query.trace or query.is_own or query.max_expanded is not None
        self.skips_hopeless = self.algorithm.checks_ends and not is_watched
        # Whether two free cells can go straight to the search, which spares a short query a fifth of its time.
        self._is_direct = not (self._face or self._moves_ends or query.partial or query.is_own)
        self._shape = grid.shape

    def _own_search(self, grid: Grid) -> Search:
        algorithm, heuristic = self.query.algorithm, self.query.heuristic
        self.searched = self.graph
        # On the command line nobody expects to name a limit, and the window must come back.
        limit = self.query.max_expanded
        if limit is None and NamedFunction in (type(algorithm), type(heuristic)):
            limit = running.patience_for(self.graph.cells)
        if isinstance(limit, running.Patience):
            self.options = self.options._replace(max_expanded=limit)
        if callable(algorithm):
            return partial(running.search, algorithm, grid)
        return partial(estimating.search, heuristic, self.algorithm.name == "greedy", grid)

    def route(self, grid: Grid, start: End, goal: End, search: Search | None = None) -> Route:
        """The route between two ends. A caller that keeps a search of its own passes it, and gets all the rest."""
        if self._is_direct and not search and (cells := plain_cells(self._shape, start, goal)):
            first, last = cells
            graph = self.graph
            if graph.free[first] and graph.free[last]:
                is_hopeless = self.skips_hopeless and graph.known_apart(first, last)
                found = NOTHING if is_hopeless else self._search(self.searched, first, last, self.options)
                status = _FOUND if found.outcome == FOUND else self._failure(found, last)
                return Route(status, found, grid, cells, self.algorithm.name, self.optimal, self.query)
        seen = grid
        if self._face:  # An end may have been found already, on another storey.
            seen = self.as_seen(grid)
            start, goal = read_end(grid, start, "start"), read_end(grid, goal, "goal")
        start, goal = locate(seen, start, "start"), locate(seen, goal, "goal")
        ends = (self._settled(seen, start), self._settled(seen, goal)) if self._moves_ends else (start, goal)
        try:
            status, found = self._between(ends[0], ends[1], search)
            if self.query.partial and status in _SHORT_OF_THE_GOAL:
                nearest = self._towards(seen, ends[0], goal)
                if nearest.outcome in (FOUND, GAVE_UP):
                    status = Status.partial if nearest.outcome == FOUND else Status.gave_up
                    found = nearest
        except SearchError as error:
            error.route = FaultyRoute(error, grid, ends, self.algorithm.name, self.query)
            raise
        return Route(status, found, grid, ends, self.algorithm.name, self.optimal, self.query)

    def as_seen(self, grid: Grid) -> Grid:
        """The grid on which ends are found: its face, if only that is searched."""
        return replaced(grid, _inner=self._face) if self._face else grid

    def result(self, grid: Grid, ends: tuple[Place, Place], status: Status, found: Found) -> Route:
        return Route(status, found, grid, ends, self.algorithm.name, self.optimal, self.query)

    def refusal(self, start: Place, goal: Place) -> Status | None:
        """Why there is no need to search between two ends, if that is so."""
        if start.cell == NO_CELL:
            return Status.start_outside
        if (start.walled_in or not self.graph.free[start.cell]) and self.algorithm.checks_ends:
            return Status.start_blocked
        if goal.cell == NO_CELL:
            return Status.goal_outside
        if (goal.walled_in or not self.graph.free[goal.cell]) and self.algorithm.checks_ends:
            return Status.goal_blocked
        return Status.no_route if self.skips_hopeless and self.graph.known_apart(start.cell, goal.cell) else None

    def _settled(self, grid: Grid, place: Place) -> Place:
        if self._cell_rule and place.position:
            column = self._cell_rule(place.position, grid.settings.size, grid.shape)
            place = Place(self.graph.cells.in_column(*column), column, place.position)
        return snapped(grid, place) if self.query.snap else place

    def _between(self, start: Place, goal: Place, search: Search | None = None) -> tuple[Status, Found]:
        """No search kernel ever sees a cell outside the grid: those are refused here, as they are by `plain_cells`."""
        if status := self.refusal(start, goal):
            return status, NOTHING
        if search:
            found = search(self.graph, start.cell, goal.cell, self.options)
        else:
            found = self._search(self.searched, start.cell, goal.cell, self.options)
        return _FOUND if found.outcome == FOUND else self._failure(found, goal.cell), found

    def _failure(self, found: Found, goal: int) -> Status:
        if found.outcome == GAVE_UP:
            return Status.gave_up
        self.graph.label_regions()  # That costs less than this search did, and answers the next such query at once.
        return Status.no_route if self.graph.free[goal] else Status.goal_blocked

    def _towards(self, grid: Grid, start: Place, goal: Place) -> Found:
        """The way to the reachable cell nearest to the goal; among equally near cells, the cheapest to get to."""
        if not self.graph.free[start.cell]:
            return NOTHING
        reachable = partial(self.graph.reaches, start.cell)
        ties = self.graph.cells.nearest(point_of(grid, goal), reachable, in_3d=bool(grid.settings.stacked))
        return min((self._between(start, place_of(grid, cell))[1] for cell in ties), key=lambda found: found.cost)


def router_for(grid: Grid, query: Query) -> Router:
    """Check a query's options. The answer is kept with the grid, unless that would keep a user's function alive."""
    try:
        return grid._inner.routers[query]
    except (KeyError, AttributeError, TypeError):
        if not isinstance(grid, Grid):
            raise TypeError(f"a Grid is needed, not a {type(grid).__name__}; see build_grid") from None
    router = Router(grid, query)
    return router if query.is_own else grid._inner.routers.setdefault(query, router)
