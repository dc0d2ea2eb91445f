"""One agent on its way: where it starts, the line that it follows, and how it steps aside."""

import heapq
import math
from bisect import bisect_right
from collections.abc import Iterator

import numpy as np

from pathing.cells.neighbours import NO_CELL
from pathing.cells.stack import SUNK
from pathing.grid import Grid
from pathing.routing.ends import Place, is_free, locate, snapped
from pathing.routing.route import Route
from pathing.scan.rules import Rules
from pathing.simulation.patrols import between
from scene.sections import Agent
from scene.support.arrays import Floats, Ints
from scene.support.values import Vector
from scene.support.words import point


class Walker:
    """Its position is a function of time until it is given another line, so it does not depend on `dt`."""

    def __init__(self, agent: Agent, position: Vector, moves: int) -> None:
        self.agent, self.moves = agent, moves
        self.arrival = math.inf
        self.route: Route | None = None  # What is being followed, or why nothing is.
        self.goal: Place | None = None  # The target's cell when that route was asked for.
        self.stand(position, 0.0)

    def stand(self, position: Vector, time: float) -> None:
        self.walking = False
        self._points, self._times = [position], [time]
        self._links: dict[int, str] = {}  # The kind of each link, by the point that it leads to.
        self.end_time = time

    def follow(self, route: Route, time: float) -> None:
        """Set off from where the walker is, which is in the route's first cell."""
        here, points = np.array(self.position(time)), route.points
        # Turning back to the middle of its own cell would stall a walker that plans often.
        starts_by_link = bool(route.links) and route.links[0].index == 0
        self._skipped = int(len(points) > 1 and not starts_by_link and self._may_head_for(here, points[0], points[1]))
        line = np.vstack([here, points[self._skipped :]])
        metres = np.linalg.norm(np.diff(line, axis=0), axis=1)
        self._points, self._links = list(map(tuple, line.tolist())), {}
        for link, given in zip(route.links, seconds_of_links(route), strict=True):
            leg = link.index - self._skipped + 1
            metres[leg] = metres[leg] if math.isnan(given) else given * self.agent.speed
            self._links[leg + 1] = link.kind
        self._times = [time, *(time + metres.cumsum() / self.agent.speed).tolist()]
        self.end_time = self._times[-1]
        self.route, self.walking = route, True

    @property
    def state(self) -> str:
        return "arrived" if self.arrival < math.inf else "walking" if self.walking else "waiting"

    def position(self, time: float) -> Vector:
        ahead = self._next_point(time)
        if ahead == len(self._times):
            return self._points[-1]
        left, reached = self._times[ahead - 1 : ahead + 1]
        way = fall if self._links.get(ahead, "link") != "link" else between
        return way(self._points[ahead - 1], self._points[ahead], (time - left) / (reached - left))

    def on_link(self, time: float) -> bool:
        """Whether it is on a ladder, in a lift or in the air, where it can neither turn back nor be pushed."""
        ahead = self._next_point(time)
        return ahead in self._links and time > self._times[ahead - 1]

    def footing(self, time: float) -> Vector:
        """Where it stands, or else where its link will set it down."""
        return self._points[self._next_point(time)] if self._links and self.on_link(time) else self.position(time)

    def stop_after_link(self, time: float) -> None:
        stop = self._next_point(time) + 1
        self._points, self._times = self._points[:stop], self._times[:stop]
        self._links = {point: kind for point, kind in self._links.items() if point < stop}
        self.end_time, self.goal = self._times[-1], None

    def line_ahead(self, time: float) -> Floats:
        """(n, 3): from the walker to the end of its route."""
        return np.array([self.position(time), *self._points[self._next_point(time) :]])

    def is_cut(self, grid: Grid, time: float) -> bool:
        """Whether the step under way, or one still to come, is no longer as it was planned."""
        assert self.route is not None
        first = max(self._next_point(time) - 2 + self._skipped, 0)
        points = self.route.points[first:]
        cells = grid._inner.cells
        ahead = cells.at(points)
        ground_moved = cells.height is not None and (cells.height[ahead] != points[:, 1]).any()
        return bool(ground_moved or not grid._inner.graph(self.moves).allows(ahead).all())

    def _next_point(self, time: float) -> int:
        return max(bisect_right(self._times, time), 1)

    def _may_head_for(self, here: Floats, middle: Floats, following: Floats) -> bool:
        # The cells of a legal step make a free rectangle, so any line from the first to the second stays inside it.
        if self.moves == 8:
            return True
        (off_x, _, off_z), (step_x, _, step_z) = here - middle, following - middle
        return bool(abs(off_x * step_z - off_z * step_x) < 1e-9)


def seconds_of_links(route: Route) -> list[float]:
    links = route._inner.grid._inner.cells.links
    return [] if links is None else links.seconds[route._inner.links.rows].tolist()


def fall(start: Vector, end: Vector, share: float) -> Vector:
    """The way that the scan found clear for a drop or a jump: across at the greater height, and straight up or down."""
    corner = (end[0], start[1], end[2]) if start[1] >= end[1] else (start[0], end[1], start[2])
    turn = math.dist(start, corner) / (math.dist(start, corner) + math.dist(corner, end))
    return between(start, corner, share / turn) if share < turn else between(corner, end, (share - turn) / (1 - turn))


def cells_under(grid: Grid, feet: Floats) -> Ints:
    """The cells that walkers are on. On stairs, the line between two cells may run well under the higher one."""
    cells = grid._inner.cells
    if cells.stack is None:
        return cells.at(feet)
    lift = Rules.of(grid.settings).greatest_rise(math.sqrt(2) * cells.layout.width) / 2 - SUNK
    return cells.at(feet + np.array([0.0, min(max(lift, 0.0), cells.layout.width), 0.0]))


def starting_position(grid: Grid, position: Vector) -> tuple[Vector, str | None]:
    """Where an agent placed at `position` stands, and what was wrong with the place if it had to be moved."""
    cells, place = grid._inner.cells, locate(grid, position)
    if is_free(grid, place) and place.cell != cells.at(np.array(position)):  # Its own cell is beyond a wall.
        return cells.center(place.cell), None
    if is_free(grid, place):
        return (position[0], float(cells.heights[place.cell]), position[2]), None
    fault = "outside the grid" if place.cell == NO_CELL else "walled in" if place.walled_in else "in a blocked cell"
    nearest = snapped(grid, place)
    if not is_free(grid, nearest):
        return position, f"{fault}; no cell {'that it can get to ' * bool(cells.walkable.any())}is free"
    x, y, z = cells.center(nearest.cell)
    return (x, y, z), f"{fault}; it starts on the nearest free cell, at {point((x, y, z))}"


def way_out(before: Grid, after: Grid, position: Vector) -> Vector | None:
    return next(ways_out(before, after, position), None)


def ways_out(before: Grid, after: Grid, position: Vector) -> Iterator[Vector]:
    """The cells that are still free, nearest first, among those that could be walked to before: none beyond a wall."""
    cells, graph = before._inner.cells, before._inner.graph()
    spot = cells.layout.to_grid(np.array(position)).tolist()
    start = int(cells_under(before, np.array(position)))
    frontier, seen = [(0.0, start)], {start, NO_CELL}
    while frontier:
        _, cell = heapq.heappop(frontier)
        if is_free(after, place := locate(after, cells.center(cell))):
            yield after._inner.cells.center(place.cell)
        for other in cells.neighbours(np.full(8, cell), np.arange(8)).tolist():
            if other not in seen and graph.allows(np.array([cell, other]))[0]:
                seen.add(other)
                heapq.heappush(frontier, (math.dist(cells.column(other), spot), other))
