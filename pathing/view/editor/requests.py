"""The routes on show, and asking for them again after an edit or a change of rules."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from pathing.grid import Grid
from pathing.routing.ends import End, locate, point_of, read_end
from pathing.routing.route import Route
from pathing.routing.router import router_for
from pathing.scan.rescan import rescan
from pathing.search.table import Query
from pathing.view.drawing.cell_shapes import cells_near
from pathing.view.drawing.routes import end_cells
from pathing.view.editor.edits import PLAYER, TARGET, placed, position_of
from scene import Scene
from scene.support.values import vector


class Request(NamedTuple):
    """A query and its ends. An end is fixed, or None to follow the scene's player or target."""

    query: Query
    start: End = None
    goal: End = None

    def route(self, grid: Grid, level: Scene) -> Route | None:
        start, goal = self.start or level.player, self.goal or level.target
        return None if start is None or goal is None else router_for(grid, self.query).route(grid, start, goal)

    def but(self, **options: Any) -> "Request":
        return self._replace(query=self.query._replace(**options))


def requests_for(routes: Sequence[Route]) -> list[Request]:
    """The first route runs from the player to the target, and the others follow any end that they share with it."""
    requests = []
    for route in routes:
        pairs = zip(end_cells(route), end_cells(routes[0]), strict=True)
        fixed_ends = (None if own == first else own.end for own, first in pairs)
        requests.append(Request(route._inner.query or Query(), *fixed_ends))
    return requests


def with_ends(grid: Grid, start: End, goal: End) -> Grid:
    """The grid with its scene's player and target at two positions or named objects, where given."""
    assert grid.scene is not None
    level = grid.scene
    for handle, end, role in ((PLAYER, start, "start"), (TARGET, goal, "goal")):
        if end is not None:
            level = placed(level, handle, vector(role, read_end(grid, end, role)))
    return rescan(grid, level)


def with_ends_of(route: Route, level: Scene, grid: Grid) -> Scene:
    """The scene with its player and target where the route has them, unless they already give that route."""
    query, cells = route._inner.query, grid._inner.cells
    if query and query.algorithm == "tutorial":  # It has its own rule for which cell a position is in.
        again = Request(query).route(grid, level)
        if again is not None and end_cells(again) == end_cells(route):
            return level
    for handle, end in zip((PLAYER, TARGET), end_cells(route), strict=True):
        own = position_of(level, handle)
        if own is None or locate(grid, own)._replace(position=end.position) != end:
            x, y, z = point_of(grid, end).tolist()
            ground = cells_near(cells, np.array([end.column]), np.array([y]))[0]  # The end may be off the grid.
            level = placed(level, handle, (x, float(cells.heights[ground]), z))
    return level
