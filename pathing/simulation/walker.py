"""One agent on its way: the line that it follows, and where on it the agent is at a given time."""

import math
from bisect import bisect_right

import numpy as np

from pathing.cells.neighbours import DX, DZ
from pathing.grid import Grid
from pathing.routing.route import Route
from pathing.routing.transitional import Cell
from pathing.simulation.patrols import between
from scene.sections import Agent
from scene.support.arrays import Floats
from scene.support.values import Vector

_STEP_BITS = np.zeros((3, 3), np.uint8)  # Indexed by a step's dx and dz.
_STEP_BITS[DX, DZ] = 1 << np.arange(8)


class Walker:
    """Its position is a function of time until it is given another line, so the length of a step changes nothing."""

    def __init__(self, agent: Agent, position: Vector, moves: int) -> None:
        self.agent, self.moves = agent, moves
        self.arrival = math.inf
        self.route: Route | None = None  # What is being followed, or why nothing is.
        self.goal: Cell | None = None  # The target's cell when that route was asked for.
        self.stand(position, 0.0)

    def stand(self, position: Vector, time: float) -> None:
        self.walking = False
        self._points, self._times = [position], [time]

    def follow(self, route: Route, time: float) -> None:
        """Set off from where the walker is, which is in the route's first cell."""
        here, points = np.array(self.position(time)), route.points
        # Turning back to the middle of its own cell would stall a walker that plans often.
        self._skipped = int(len(points) > 1 and self._may_head_for(here, points[0], points[1]))
        line = np.vstack([here, points[self._skipped :]])
        metres = np.linalg.norm(np.diff(line, axis=0), axis=1).cumsum()
        self._points = list(map(tuple, line.tolist()))
        self._times = [time, *(time + metres / self.agent.speed).tolist()]
        self.route, self.walking = route, True

    @property
    def end_time(self) -> float:
        return self._times[-1]

    def position(self, time: float) -> Vector:
        ahead = self._next_point(time)
        if ahead == len(self._times):
            return self._points[-1]
        left, reached = self._times[ahead - 1 : ahead + 1]
        return between(self._points[ahead - 1], self._points[ahead], (time - left) / (reached - left))

    def line_ahead(self, time: float) -> Floats:
        """(n, 3): from the walker to the end of its route."""
        return np.array([self.position(time), *self._points[self._next_point(time) :]])

    def is_cut(self, grid: Grid, time: float) -> bool:
        """Whether the step under way, or one still to come, is no longer as it was planned."""
        assert self.route is not None
        first = max(self._next_point(time) - 2 + self._skipped, 0)
        x, z = self.route.cells[first:].T
        steps = grid._inner.graph(self.moves).steps.reshape(grid.shape)
        if not (steps[x[:-1], z[:-1]] & _STEP_BITS[np.diff(x), np.diff(z)]).all():
            return True
        return grid._height is not None and bool((grid._height[x, z] != self.route.points[first:, 1]).any())

    def _next_point(self, time: float) -> int:
        return max(bisect_right(self._times, time), 1)

    def _may_head_for(self, here: Floats, middle: Floats, following: Floats) -> bool:
        # The cells of a legal step make a free rectangle, so any line from the first to the second stays inside it.
        if self.moves == 8:
            return True
        (off_x, _, off_z), (step_x, _, step_z) = here - middle, following - middle
        return bool(abs(off_x * step_z - off_z * step_x) < 1e-9)
