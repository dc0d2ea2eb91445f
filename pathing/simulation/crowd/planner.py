"""Finding routes for those of a crowd who need one, and laying them out for the kernels."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from pathing.cells.neighbours import NO_CELL
from pathing.grid import Grid
from pathing.routing.ends import Place, is_free, place_of
from pathing.routing.find_path import find_path
from pathing.routing.flow_field import FlowField
from pathing.routing.route import Route
from pathing.search.table import Query
from pathing.simulation.crowd.bodies import NOBODY, RIDING, STANDING, WALKING, Bodies, reset
from pathing.simulation.crowd.following import Routes, set_all_off, stop_where_cut
from pathing.simulation.crowd.ground import Ground
from pathing.simulation.patrols import between
from pathing.simulation.targets import Footing, Targets, World
from pathing.simulation.walker import fall, seconds_of_links
from scene.support.arrays import Floats, Ints
from scene.support.values import Vector

_FARTHEST = 48.0  # Cell widths to a waypoint. Looking farther straightens little, and takes longer.
_SHARED = 32  # So many routes to one goal are found sooner by one flow field.
_PROGRESS = ("least_left", "setback", "milestone")


class Ride(NamedTuple):
    """An agent's passage over a link."""

    start: Vector
    end: Vector
    since: float
    until: float
    kind: str

    def position(self, time: float) -> Vector:
        if time >= self.until:
            return self.end
        way = between if self.kind == "link" else fall
        return way(self.start, self.end, (time - self.since) / (self.until - self.since))


class Planner:
    """A body follows its route as far as the first link, and is given the rest when it has landed."""

    def __init__(self, bodies: Bodies, targets: Targets, moves: int, latest: list[Route | None]) -> None:
        self.latest = latest
        self.has_links = False
        # With four moves there are no short cuts, so a waypoint is never beyond the next cell.
        self.routes = Routes(np.empty(0, np.int32), np.empty(0, np.float32), _FARTHEST if moves == 8 else 1.2)
        self._bodies, self._targets, self._moves = bodies, targets, moves
        self._used = 0  # Rows of `routes`.
        self._goals: list[Place] = []
        self._sought: dict[int, Place] = {}  # The goal that each agent's route was found for.
        bodies["needs_route"] = bodies["arrival"] == math.inf

    def plan(self, world: World, ground: Ground, footing: Footing, time: float) -> bool:
        """Give a route to each body that needs one. Says whether any has set off for a new goal."""
        bodies = self._bodies
        if (goals := self._targets.goals(world, footing)) is not self._goals:
            self._aim_at(goals, world, time)
        numbers = np.flatnonzero(bodies["needs_route"] & (bodies["mode"] != RIDING))
        if not len(numbers):
            return False
        bodies["needs_route"][numbers] = False
        earlier = bodies["routed_to"][numbers]
        found = self._find(numbers, world)
        self._make_room(sum(len(route._inner.cells) for route in found.values()))
        for number, route in found.items():
            self._lay(number, route)
        set_all_off(ground, self.routes, bodies, np.array(list(found), np.int64))
        redirected = numbers[earlier != bodies["routed_to"][numbers]]
        reset(bodies, *_PROGRESS, rows=redirected)
        return len(redirected) > 0

    def _aim_at(self, goals: list[Place], world: World, time: float) -> None:
        """Note where the targets are now, and who should turn towards one that has moved."""
        bodies, targets, grid = self._bodies, self._targets, world.searched
        if not self._goals:
            quarries = (targets.quarry(number, world.level) for number in range(len(bodies)))
            bodies["quarry"] = [NOBODY if quarry is None else quarry for quarry in quarries]
        self._goals = goals
        cells = np.array([goal.cell for goal in goals])[targets.rows]
        has_moved = (cells != bodies["goal"]) & (bodies["arrival"] == math.inf) & (bodies["errand"] == NO_CELL)
        is_met = has_moved & (bodies["mode"] == WALKING) & (bodies["cell"] == cells)  # The target has run into it.
        bodies["arrival"][is_met] = time
        bodies["needs_route"][is_met] = False
        reset(bodies, "mode", "rank", "role", rows=is_met)
        has_moved &= ~is_met
        bodies["goal"] = cells
        bodies["party"] = np.unique(cells, return_inverse=True)[1]
        bodies["needs_route"] |= has_moved & (bodies["mode"] == STANDING)
        for number in np.flatnonzero(has_moved & (bodies["mode"] == WALKING)).tolist():
            metres_left = bodies["left"][number] * grid._inner.layout.width
            if targets.is_worth_a_route(number, grid, self._sought[number], goals[targets.rows[number]], metres_left):
                bodies["needs_route"][number] = True

    def _find(self, numbers: Ints, world: World) -> dict[int, Route]:
        bodies, grid, found = self._bodies, world.searched, {}
        goals = [self._goals[row] for row in self._targets.rows[numbers].tolist()]
        query = Query("dijkstra", moves=self._moves, cut_corners=False)
        shared = [goal for goal, count in Counter(goals).items() if count >= _SHARED and is_free(grid, goal)]
        fields = {goal: FlowField(grid, np.array([goal.cell]), query) for goal in shared}
        for number, goal in zip(numbers.tolist(), goals, strict=True):
            body = bodies[number]
            start = Place(int(body["cell"]), (round(body["x"]), round(body["z"])))
            if body["errand"] != NO_CELL:
                if errand := find_path(grid, start, place_of(grid, body["errand"]), cut_corners=False):
                    found[number] = errand
                    body["milestone"] = math.inf
                    self._sought.setdefault(number, goal)
                    continue
                reset(bodies, "errand", "mode", rows=number)
            if body["arrival"] < math.inf:
                continue
            route = fields[goal].route(start) if goal in fields else None
            route = route or self._targets.route(number, world, start, goal, moves=self._moves, cut_corners=False)
            if route:
                found[number] = self.latest[number] = route
                self._sought[number] = goal
                body["routed_to"] = goal.cell
            elif body["mode"] == STANDING or body["routed_to"] == goal.cell:
                self.latest[number] = route  # Any other goes on to where its target could last be reached.
                body["mode"] = STANDING
        return found

    def _make_room(self, rows: int) -> None:
        """When the rows run out, those that are still in use move to the start of new arrays."""
        old, bodies = self.routes, self._bodies
        if self._used + rows <= len(old.cells):
            return
        sizes = np.where(bodies["mode"] == WALKING, bodies["last"] + 1 - bodies["first"], 0)
        shifts = bodies["first"] - (sizes.cumsum() - sizes)
        self._used = int(sizes.sum())
        kept = np.arange(self._used) + np.repeat(shifts, sizes)
        size = 2 * (self._used + rows)
        self.routes = Routes(np.zeros(size, np.int32), np.zeros(size, np.float32), old.farthest)
        self.routes.cells[: self._used] = old.cells[kept]
        self.routes.to_go[: self._used] = old.to_go[kept]
        for name in ("first", "waypoint", "last"):
            bodies[name] -= shifts

    def _lay(self, number: int, route: Route) -> None:
        body, cells = self._bodies[number], route._inner.cells
        body["landing"], body["beyond"] = NO_CELL, 0.0
        if route.links:
            stop = route.links[0].index + 1
            steps = np.linalg.norm(np.diff(route.points[stop - 1 :], axis=0), axis=1)
            if body["errand"] == NO_CELL:
                body["landing"], body["beyond"] = cells[stop], steps.sum() / route._inner.grid._inner.layout.width
                self.has_links = True
            cells = cells[:stop]
        body["first"], body["last"] = self._used, self._used + len(cells) - 1
        self.routes.cells[self._used : self._used + len(cells)] = cells
        self._used += len(cells)

    def ride(self, number: int, start: Vector, time: float, speed: float) -> Ride:
        """The passage of an agent that has just boarded its link."""
        route = self.latest[number]
        assert route is not None
        link, seconds = route.links[0], seconds_of_links(route)[0]
        x, y, z = route.points[link.index + 1].tolist()
        if math.isnan(seconds):
            across, up = math.dist(start[::2], (x, z)), abs(y - start[1])
            seconds = (math.hypot(across, up) if link.kind == "link" else across + up) / speed
        return Ride(start, (x, y, z), time, time + seconds, link.kind)

    def renumber(self, cells: Ints) -> None:
        """`cells` has the new number of each cell."""
        renumbered = np.append(cells, NO_CELL)
        self.routes.cells[: self._used] = renumbered[self.routes.cells[: self._used]]
        for name in ("landing", "goal", "routed_to"):
            self._bodies[name] = renumbered[self._bodies[name]]
        self._sought = {number: goal._replace(cell=int(renumbered[goal.cell])) for number, goal in self._sought.items()}

    def check(self, grid: Grid, ground: Ground) -> None:
        """On a changed grid, those whose route is cut and those who have none ask for one."""
        bodies = self._bodies
        stop_where_cut(ground, self.routes, bodies)
        for number in np.flatnonzero((bodies["mode"] == WALKING) & (bodies["landing"] != NO_CELL)).tolist():
            route = self.latest[number]
            assert route is not None
            ahead = grid._inner.cells.at(route.points[route.links[0].index :])
            if not grid._inner.graph(self._moves, False).allows(ahead).all():
                bodies["mode"][number] = STANDING
        is_stopped = bodies["mode"] == STANDING
        reset(bodies, *_PROGRESS, "errand", rows=is_stopped)
        bodies["needs_route"][is_stopped] = bodies["arrival"][is_stopped] == math.inf

    def points_ahead(self, number: int) -> Floats:
        """(n, 3): what is left of an agent's route."""
        body, route = self._bodies[number], self.latest[number]
        if route is None or body["mode"] == STANDING or body["errand"] != NO_CELL:
            return np.empty((0, 3))
        last = route.links[0].index if route.links else len(route.points) - 1
        return route.points[last + 1 if body["mode"] == RIDING else last - (body["last"] - body["waypoint"]) :]
