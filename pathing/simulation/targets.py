"""Where the agents' targets are, and the routes to them."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from pathing.grid import Grid
from pathing.routing.approach import onto_the_mesh, route_beside
from pathing.routing.ends import Place, locate, position_named
from pathing.routing.find_path import find_path
from pathing.routing.route import Route
from pathing.routing.standing import are_astray
from scene import Scene, SceneError
from scene.errors import located
from scene.sections import Agent
from scene.settings import is_other_method
from scene.support.arrays import Floats, Ints
from scene.support.values import Vector, folded

# A target that has moved is worth a new route once it has gone this share of the way that is left.
_DRIFT = 0.1
_FUTILE = 4  # Routes in a row that are no shorter than the shortest so far.
Footing = Callable[[int], Vector]  # Where an agent stands, by its number.


class World(NamedTuple):
    grid: Grid
    searched: Grid  # `grid` as it was when its cells last changed. Searches use it, as it has their tables.

    @property
    def level(self) -> Scene:
        assert self.grid.scene is not None
        return self.grid.scene


class Targets:
    """Agents with the same target share the work of finding it."""

    def __init__(self, agents: Sequence[Agent]) -> None:
        self._agents = agents
        self._named = {folded(agent.name): number for number, agent in reversed(list(enumerate(agents)))}
        seekers: dict[Any, int] = {}
        keys = [(agent.target, self._namesake(number)) for number, agent in enumerate(agents)]
        for number, key in enumerate(keys):
            seekers.setdefault(key, number)
        self._seekers = list(seekers.values())  # The first agent with each target.
        self.rows = np.searchsorted(self._seekers, [seekers[key] for key in keys])  # Each agent's target, of those.
        targets = [agents[number].target for number in self._seekers]
        self._movable = [row for row, target in enumerate(targets) if not isinstance(target, tuple)]
        self._points = np.array([target if isinstance(target, tuple) else (0, 0, 0) for target in targets], float)
        self._goals: tuple[Any, list[Place]] = (None, [])  # The targets' cells, and what they were worked out from.
        self._pursuits: dict[int, tuple[float, int]] = {}  # A pursuer's shortest route, and how many it has had since.

    def quarry(self, number: int, level: Scene) -> int | None:
        """The agent that is an agent's target."""
        other = self._namesake(number)
        return None if other is None or self._agents[number].target in level else other

    def _namesake(self, number: int) -> int | None:
        target = self._agents[number].target
        other = self._named.get(folded(target), number) if isinstance(target, str) else number
        return None if other == number else other

    def points(self, grid: Grid, footing: Footing) -> Floats:
        """(targets, 3): where each is. `rows` says whose."""
        points = self._points.copy()
        for row in self._movable:
            number = self._seekers[row]
            with located(f"agent {self._agents[number].name!r}"):
                points[row] = self._point(number, grid, footing)
        return points

    def _point(self, number: int, grid: Grid, footing: Footing) -> Vector:
        level, target = grid.scene, self._agents[number].target
        assert level is not None
        if not isinstance(target, str):
            if level.target:
                return level.target
            raise SceneError("it has no target, and nor has the scene")
        quarry = self.quarry(number, level)
        return position_named(grid, target, "target") if quarry is None else footing(quarry)

    def goals(self, world: World, footing: Footing) -> list[Place]:
        """Each target's cell, on the target's own side of any wall. It is the same list until something changes."""
        grid, targets = world.searched, self.points(world.grid, footing)
        if self._goals[0] != (key := (grid._inner, targets.tobytes())):
            if is_other_method(grid.settings.method):
                moved = {target: onto_the_mesh(grid, target) for target in set(map(tuple, targets.tolist()))}
                targets = np.array([moved[tuple(target)] for target in targets.tolist()])
            cells = grid._inner.cells.at(targets)
            goals = places_of(grid, targets, cells)
            for row in np.flatnonzero(are_astray(grid, targets, cells)):
                goals[row] = locate(grid, targets[row])._replace(position=None)
            self._goals = key, goals
        return self._goals[1]

    def route(self, number: int, world: World, start: Place, goal: Place, **rules: Any) -> Route:
        """An agent's route to its target, or to a cell beside one that blocks."""
        route = find_path(world.searched, start, goal, **rules)
        target = self._agents[number].target
        if not route and isinstance(target, str) and target in world.level:
            route = route_beside(world.grid, start, target, **rules) or route
        if route and self._closes_a_ring(number, world.level):
            shortest, since = self._pursuits.get(number, (math.inf, 0))
            self._pursuits[number] = (route.cost, 0) if route.cost < shortest else (shortest, since + 1)
        return route

    def is_worth_a_route(self, number: int, grid: Grid, old: Place, new: Place, metres_left: float) -> bool:
        """Whether an agent on its way should turn towards where its target has gone."""
        # Agents that seek each other can change sides of an obstacle in step for ever, unless one holds its course.
        if self._pursuits.get(number, (0, 0))[1] >= _FUTILE:
            return False
        cells = grid._inner.cells
        climbed = cells.heights[new.cell] - cells.heights[old.cell] if cells.stack else 0.0
        drift = math.hypot(math.dist(new.column, old.column), climbed / cells.layout.width)
        return drift > _DRIFT * (metres_left / cells.layout.width)

    def _closes_a_ring(self, number: int, level: Scene) -> bool:
        """Whether an agent is the last of some who each seek the next."""
        other: int | None = number
        for _ in range(number + 1):
            assert other is not None
            other = self.quarry(other, level)
            if other is None or other >= number:
                break
        return other == number


def places_of(grid: Grid, points: Floats, cells: Ints) -> list[Place]:
    columns = grid._inner.layout.columns_at(points)
    return list(map(Place, cells.tolist(), map(tuple, columns.tolist())))
