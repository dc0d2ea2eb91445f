"""The routes on show, and asking for them again after an edit or a change of rules."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from pathing.grid import Grid
from pathing.routing.ends import End, read_end
from pathing.routing.find_path import find_path
from pathing.routing.route import Route
from pathing.routing.transitional import Cell
from pathing.scan.build import rescan
from pathing.view.editor.edits import PLAYER, TARGET, placed, position_of
from scene import Scene
from scene.support.values import vector


class Query(NamedTuple):
    """An end is a fixed cell, or None to follow the scene's player or target."""

    options: Mapping[str, Any]
    start: Cell | None = None
    goal: Cell | None = None

    def route(self, grid: Grid, level: Scene) -> Route | None:
        start, goal = self.start or level.player, self.goal or level.target
        return None if start is None or goal is None else find_path(grid, start, goal, **self.options)

    def but(self, **options: Any) -> "Query":
        return self._replace(options={**self.options, **options})


def _options(route: Route) -> dict[str, Any]:
    return route._inner.query._asdict() if route._inner.query else {}


def queries_for(routes: Sequence[Route]) -> list[Query]:
    """The first route runs from the player to the target, and the others follow any end that they share with it."""
    return [
        Query(
            _options(route),
            *(None if end == led else end for end, led in zip(route._ends, routes[0]._ends, strict=True)),
        )
        for route in routes
    ]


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
    if level.player and level.target and _options(route).get("algorithm") == "tutorial":
        again = find_path(grid, level.player, level.target, **_options(route))  # It has its own rule for cells.
        if again._ends == route._ends:
            return level
    for handle, cell in zip((PLAYER, TARGET), route._ends, strict=True):
        own = position_of(level, handle)
        if own is None or grid.cell_at(own) != cell:
            x, z = grid._inner.layout.to_world(np.array(cell)).tolist()
            y = float(grid.height[tuple(np.clip(cell, 0, np.subtract(grid.shape, 1)))])
            level = placed(level, handle, (x, y, z))
    return level
