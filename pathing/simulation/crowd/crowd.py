"""Crowd: the agents' state in arrays, and the order in which the kernels work on it."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pathing.cells.neighbours import NO_CELL
from pathing.grid import Grid
from pathing.routing.route import Route
from pathing.simulation.cast import Entry
from pathing.simulation.crowd.bodies import NOBODY, RIDING, STANDING, WALKING, new_bodies, reset
from pathing.simulation.crowd.following import follow, move_on
from pathing.simulation.crowd.ground import ground_of
from pathing.simulation.crowd.nearby import fill, gather, new_nearby
from pathing.simulation.crowd.planner import Planner, Ride
from pathing.simulation.crowd.refuge import new_search
from pathing.simulation.crowd.right_of_way import ROUND, give_way, new_group, rank
from pathing.simulation.crowd.steering import OVERLAP, SIGHT, steer
from pathing.simulation.patrols import TICKS_A_SECOND
from pathing.simulation.targets import Targets, World
from pathing.simulation.walker import cells_under, starting_position, ways_out
from scene.support.arrays import Floats
from scene.support.values import Vector
from scene.support.words import counted

_SLACK = (0.1, 0.35)  # Cell widths. A body that is slimmer than the grid's may go that much nearer to a wall.
_HEEDED = 8  # The most neighbours that steering looks at.
_HOPELESS = 10.0  # Seconds in which nobody comes nearer than ever to its goal, beyond those needed to back out.
_HELD_UP = 5.0  # Seconds


class Member(NamedTuple):
    """One of a crowd, for whoever draws its route."""

    crowd: "Crowd"
    number: int

    def line_ahead(self, time: float) -> Floats:
        return self.crowd.line_ahead(self.number, time)


class Crowd:
    """Agents that keep apart. Each tick's moves are chosen at its start, so that a run does not depend on `dt`."""

    def __init__(self, entries: Sequence[Entry], world: World, moves: int, earlier: object = None) -> None:
        self.agents = tuple(entry.agent for entry in entries)
        self.targets = Targets(self.agents)
        self.walkers = [Member(self, number) for number in range(len(entries))]
        self.radii = np.array([agent.radius or world.grid.settings.body_radius for agent in self.agents])
        self.is_deadlocked = False
        self.waiting: Floats = np.zeros(len(world.searched._inner.cells))  # The seconds lost to others on each cell.
        self._world, self._moves = world, moves
        self._bodies = new_bodies(len(entries))
        self._bodies["arrival"] = [entry.arrival for entry in entries]
        self._rides: dict[int, Ride] = {}
        self._since = self._until = self._progressed = 0.0  # The span of the moves under way, and the last progress.
        self._lay_out([entry.route for entry in entries])
        self._put(np.arange(len(entries)), np.array([entry.position for entry in entries]))
        if isinstance(earlier, Crowd):
            self._take_over(earlier, entries)

    def _lay_out(self, routes: list[Route | None]) -> None:
        """Size the bodies and the scratch arrays for the grid's cells."""
        grid, bodies, count = self._world.searched, self._bodies, len(self._bodies)
        self._layout = grid._inner.layout
        width = self._layout.width
        bodies["radius"] = self.radii / width
        bodies["speed"] = np.array([agent.speed for agent in self.agents]) / width
        bodies["slack"] = np.clip((grid.settings.body_radius - self.radii) / width, *_SLACK)
        widest = float(bodies["radius"].max())
        self._ground = ground_of(grid)
        self._planner = Planner(bodies, self.targets, self._moves, routes)
        self._nearby = new_nearby(count, (SIGHT + 1) * widest, widest, self._ground.headroom)
        self._search = new_search(len(grid._inner.cells), widest)
        self._group = new_group(count)
        self._scratch = np.empty((_HEEDED, 6)), np.empty((2 * count, 3))

    def _take_over(self, earlier: "Crowd", entries: Sequence[Entry]) -> None:
        self.waiting = earlier.waiting
        for number, entry in enumerate(entries):
            if entry.was is not None:
                self._bodies["lost"][number] = earlier.lost[entry.was]
                if entry.was in earlier._rides:
                    self._rides[number] = earlier._rides[entry.was]
                    for name in ("mode", "boarded_x", "boarded_y", "boarded_z"):
                        self._bodies[name][number] = earlier._bodies[name][entry.was]

    def warnings(self) -> list[str]:
        """What is amiss with the agents' sizes and places."""
        bodies, found, pairs = self._bodies, self._group.found, []
        fill(self._nearby, bodies)
        for number, (x, y, z, radius) in enumerate(bodies[["x", "y", "z", "radius"]].tolist()):
            if gather(self._nearby, x, y, z, radius - OVERLAP, number, found):
                pairs.append((self.agents[number].name, self.agents[self._nearby.owners[found[0]]].name))
        warnings = []
        if pairs:
            others = f", as do {counted(len(pairs) - 2, 'other')}" if len(pairs) > 2 else ""
            warnings.append(f"agents {pairs[0][0]!r} and {pairs[0][1]!r} start overlapping{others}; they move apart")
        scanned, widest = self._world.grid.settings.body_radius, int(self.radii.argmax())
        if self.radii[widest] > scanned * (1 + 1e-6):
            warnings.append(
                f"agent {self.agents[widest].name!r} has a radius of {self.radii[widest]:g} m, but the grid keeps only "
                f"{scanned:g} m from walls; set agent_radius to see whether it fits"
            )
        return warnings

    def positions(self, time: float) -> Floats:
        positions = self._feet(time, slice(None))
        for number, ride in self._rides.items():
            positions[number] = ride.position(time)
        return positions

    def footing(self, number: int, time: float) -> Vector:
        """Where an agent stands, or else where its link will set it down."""
        x, y, z = self._feet(time, slice(number, number + 1))[0].tolist()
        return x, y, z

    def on_link(self, number: int, time: float) -> bool:
        return number in self._rides

    def line_ahead(self, number: int, time: float) -> Floats:
        here = self._rides[number].position(time) if number in self._rides else self.footing(number, time)
        return np.vstack([here, self._planner.points_ahead(number)])

    def _feet(self, time: float, rows: slice) -> Floats:
        bodies, share = self._bodies[rows], self._share(time)
        return self._in_world(*(bodies[axis] + share * bodies[f"d{axis}"] for axis in "xyz"))

    def _share(self, time: float) -> float:
        """How much of the moves under way has been made."""
        return min((time - self._since) / (self._until - self._since), 1.0) if self._until > self._since else 0.0

    def _in_world(self, x: Floats, y: Floats, z: Floats) -> Floats:
        (low_x, low_z), width, _ = self._layout
        return np.stack([low_x + (x + 0.5) * width, y * width, low_z + (z + 0.5) * width], axis=-1)

    def _put(self, numbers: Sequence[int] | np.ndarray, points: Floats) -> None:
        bodies = self._bodies
        bodies["x"][numbers], bodies["z"][numbers] = self._layout.to_grid(points).T
        bodies["y"][numbers] = points[:, 1] / self._layout.width
        bodies["cell"][numbers] = cells_under(self._world.searched, points)

    @property
    def states(self) -> tuple[str, ...]:
        bodies = self._bodies
        is_walking = ((bodies["mode"] != STANDING) | bodies["needs_route"]) & (not self.is_deadlocked)
        states = np.where(bodies["arrival"] < math.inf, 2, is_walking)
        return tuple(map(("waiting", "walking", "arrived").__getitem__, states.tolist()))

    @property
    def routes(self) -> list[Route | None]:
        return self._planner.latest

    @property
    def arrivals(self) -> Floats:
        return np.array(self._bodies["arrival"])

    @property
    def lost(self) -> Floats:
        """The seconds that each agent has lost to others."""
        return np.array(self._bodies["lost"])

    @property
    def blockers(self) -> dict[int, int]:
        """Who is in the way of each agent that is deadlocked, or has long been held up."""
        bodies = self._bodies
        is_held = (bodies["mode"] == WALKING) & (bodies["arrival"] == math.inf) & (bodies["blocker"] != NOBODY)
        is_held &= self.is_deadlocked | (bodies["stalled"] > _HELD_UP)
        return dict(zip(np.flatnonzero(is_held).tolist(), bodies["blocker"][is_held].tolist(), strict=True))

    def note_arrivals(self, time: float) -> None:
        """A crowd's agents arrive only as they enter a tick."""

    def enter(self, world: World, time: float, carried: dict[int, Vector]) -> None:
        """Finish the moves under way, move on to the next state of the world, and choose the moves to the next tick."""
        bodies, before, share = self._bodies, self._world.searched, self._share(time)
        move_on(self._ground, bodies, share, share * (self._until - self._since), self.waiting)
        is_first = self._until == 0
        tick = math.floor(time * TICKS_A_SECOND + 1e-6)
        self._world = world
        self._since, self._until = time, (tick + 1) / TICKS_A_SECOND
        if world.searched is not before or carried:
            self._adapt(before, carried)
        self._land(time)
        has_new_goals = self._planner.plan(world, self._ground, lambda number: self.footing(number, time), time)
        if has_new_goals or is_first or world.searched is not before:
            self._progressed = time
            self.is_deadlocked = False
        if not self.is_deadlocked:
            self._choose_moves(tick, time)

    def _choose_moves(self, tick: int, time: float) -> None:
        ground, routes, bodies, nearby = self._ground, self._planner.routes, self._bodies, self._nearby
        found = self._group.found
        present = np.bincount(bodies["party"][bodies["arrival"] < math.inf], minlength=len(bodies))
        if follow(ground, routes, bodies, nearby, found, present, tick, time):
            self._progressed = time
        if self._planner.has_links:
            self._board(time)
        if tick % round(ROUND * TICKS_A_SECOND) == 0 and time <= tick / TICKS_A_SECOND:
            rank(bodies, time)
            ranked = np.flatnonzero(bodies["rank"] < math.inf)
            by_rank = ranked[np.argsort(bodies["rank"][ranked], kind="stable")]
            give_way(ground, routes, bodies, nearby, self._search, self._group, by_rank, time)
            self.is_deadlocked = time - self._progressed > _HOPELESS and self._is_hopeless(time)
        if not self.is_deadlocked:
            steer(ground, routes, bodies, nearby, found, present, *self._scratch, self._until - time)

    def _is_hopeless(self, time: float) -> bool:
        walking = self._bodies[(self._bodies["mode"] == WALKING) & (self._bodies["arrival"] == math.inf)]
        backing = (walking["setback"] + walking["radius"]) / walking["speed"]
        return len(walking) > 0 and time - self._progressed > _HOPELESS + 4 * float(backing.max())

    def _board(self, time: float) -> None:
        for number in np.flatnonzero(self._bodies["mode"] == RIDING).tolist():
            if number not in self._rides:
                body = self._bodies[number]
                x, y, z = self._in_world(body["boarded_x"], body["boarded_y"], body["boarded_z"]).tolist()
                self._rides[number] = self._planner.ride(number, (x, y, z), time, self.agents[number].speed)

    def _land(self, time: float) -> None:
        for number in [number for number, ride in self._rides.items() if ride.until <= time + 1e-9]:
            end = self._rides.pop(number).end
            # It may have come down where something now stands.
            self._put([number], np.array([starting_position(self._world.searched, end)[0]]))
            reset(self._bodies, "mode", "needs_route", "stalled", rows=number)

    def _adapt(self, before: Grid, carried: dict[int, Vector]) -> None:
        """Carry the bodies over to a changed grid, and push aside those on whom something has closed."""
        grid, bodies = self._world.searched, self._bodies
        was, now = before._inner.cells, grid._inner.cells
        points, heights = self._feet(self._since, slice(None)), was.heights[bodies["cell"]]
        self._ground = ground_of(grid)
        if not now.numbered_as(was):
            cells = was.counterparts(now)
            self.waiting = np.bincount(cells[cells != NO_CELL], self.waiting[cells != NO_CELL], len(now)).astype(float)
            reset(bodies, "role", "errand")
            if now.layout == was.layout:
                self._search = new_search(len(now), self._nearby.widest)
                self._planner.renumber(cells)
            else:
                reset(bodies, "mode", rows=bodies["mode"] == WALKING)
                self._lay_out(self.routes)
            self._put(np.arange(len(bodies)), points)
        is_on_foot = (bodies["cell"] != NO_CELL) & (bodies["mode"] != RIDING)
        is_free = now.walkable[bodies["cell"]]
        bodies["y"] += np.where(is_on_foot & is_free, now.heights[bodies["cell"]] - heights, 0) / now.layout.width
        for number in sorted({*np.flatnonzero(is_on_foot & ~is_free).tolist(), *carried}):
            here = tuple(points[number].tolist())
            places = ways_out(grid, grid, carried[number]) if number in carried else ways_out(before, grid, here)
            if place := self._vacant(number, places):
                self._put([number], np.array([place]))
            reset(bodies, "mode", "role", rows=number)
        self._planner.check(grid, self._ground)

    def _vacant(self, number: int, places: Iterator[Vector]) -> Vector | None:
        """The first of some places where an agent touches nobody. If the nearest few are taken, the very first."""
        fill(self._nearby, self._bodies)
        radius, first = self._bodies["radius"][number], None
        for place in places:
            first = first or place
            if math.dist(place, first) > 8 * self.radii[number] + self._layout.width:
                break
            x, z = self._layout.to_grid(np.array(place)).tolist()
            if not gather(self._nearby, x, place[1] / self._layout.width, z, radius, number, self._group.found):
                return place
        return first
