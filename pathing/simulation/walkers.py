"""Agents that pass through one another, each on the line of its own route."""

import math
from collections.abc import Sequence

import numpy as np

from pathing.cells.neighbours import NO_CELL
from pathing.grid import Grid
from pathing.routing.ends import Place
from pathing.routing.route import Route
from pathing.simulation.cast import Entry
from pathing.simulation.targets import Targets, World, places_of
from pathing.simulation.walker import Walker, cells_under, starting_position, way_out
from scene.support.arrays import Floats
from scene.support.values import Vector


class Walkers:
    """`Crowd` has the same members, for agents that keep apart."""

    def __init__(self, entries: Sequence[Entry], world: World, moves: int, earlier: object = None) -> None:
        self.agents = tuple(entry.agent for entry in entries)
        self.walkers = [_walker_for(entry, moves, earlier) for entry in entries]
        self.targets = Targets(self.agents)
        self._world, self._moves = world, moves
        self._tried: list[Place | None] = [None] * len(entries)  # The goal that each last sought a route to.
        self._pairs: list[tuple[Place, Place]] = []  # Each agent's cell and its target's, when last steered.

    def positions(self, time: float) -> Floats:
        return np.array([walker.position(time) for walker in self.walkers])

    def footing(self, number: int, time: float) -> Vector:
        return self.walkers[number].footing(time)

    def on_link(self, number: int, time: float) -> bool:
        return self.walkers[number].on_link(time)

    @property
    def states(self) -> tuple[str, ...]:
        return tuple(walker.state for walker in self.walkers)

    @property
    def routes(self) -> list[Route | None]:
        return [walker.route for walker in self.walkers]

    @property
    def arrivals(self) -> Floats:
        return np.array([walker.arrival for walker in self.walkers])

    def enter(self, world: World, time: float, carried: dict[int, Vector]) -> None:
        """Move on to the next state of the world, in which something quick has `carried` some agents along."""
        before = self._world.searched
        self._world = world
        if world.searched is not before:
            self._tried = [None] * len(self.walkers)
            self._give_way(before, time)
        for number, position in carried.items():
            self.walkers[number].stand(position, time)
            self._tried[number] = None
        self._steer(time)

    def _give_way(self, before: Grid, time: float) -> None:
        """Stop those whose route is cut, and push aside those on whom something has closed."""
        grid = self._world.searched
        was, now = before._inner.cells, grid._inner.cells
        points = self.positions(time)
        cells = cells_under(grid, points)
        rises = now.heights[cells] - was.heights[cells_under(before, points)]
        for walker, cell, rise in zip(self.walkers, cells.tolist(), rises.tolist(), strict=True):
            x, y, z = here = walker.position(time)
            if walker.goal and walker.goal.cell != NO_CELL and not now.numbered_as(was):
                walker.goal = walker.goal._replace(cell=int(now.at(np.array(was.center(walker.goal.cell)))))
            if walker.on_link(time):
                if walker.is_cut(grid, time):
                    walker.stop_after_link(time)
                continue
            if cell == NO_CELL:
                continue
            if not now.walkable[cell]:
                walker.stand(way_out(before, grid, here) or here, time)
            elif walker.is_cut(grid, time) if walker.walking else rise != 0:
                walker.stand((x, y + rise, z), time)

    def _steer(self, time: float) -> None:
        """Give a new route to each agent that needs one and may get one."""
        grid = self._world.searched
        feet = np.array([walker.footing(time) for walker in self.walkers])
        goals = self.targets.goals(self._world, lambda number: self.footing(number, time))
        before = self._pairs
        cells = places_of(grid, feet, cells_under(grid, feet))
        self._pairs = [(cell, goals[row]) for cell, row in zip(cells, self.targets.rows.tolist(), strict=True)]
        for number, (walker, (cell, goal)) in enumerate(zip(self.walkers, self._pairs, strict=True)):
            if walker.arrival < math.inf or walker.on_link(time):
                continue
            has_swapped = bool(before) and before[number] == (goal, cell)
            if walker.walking and goal != walker.goal and (cell == goal or has_swapped):
                walker.stand(walker.position(time), time)  # They have run into each other, or swapped cells.
                walker.arrival = time
            elif goal != self._tried[number] and self._wants_route(number, goal, time):
                self._tried[number] = goal
                self._plan(number, cell, goal, time)
        self.note_arrivals(time)

    def _wants_route(self, number: int, goal: Place, time: float) -> bool:
        walker = self.walkers[number]
        if not walker.walking or walker.goal is None:
            return True
        if goal == walker.goal:
            return False
        metres_left = (walker.end_time - time) * walker.agent.speed
        return self.targets.is_worth_a_route(number, self._world.searched, walker.goal, goal, metres_left)

    def _plan(self, number: int, cell: Place, goal: Place, time: float) -> None:
        walker = self.walkers[number]
        route = self.targets.route(number, self._world, cell, goal, moves=self._moves)
        if route:
            walker.follow(route, time)
            walker.goal = goal
        elif not walker.walking:  # Otherwise it goes on to where the target could last be reached.
            walker.route = route

    def note_arrivals(self, time: float) -> None:
        for number, (walker, (_, goal)) in enumerate(zip(self.walkers, self._pairs, strict=True)):
            if walker.walking and walker.end_time <= time + 1e-9:
                if walker.goal == goal:
                    walker.arrival = walker.end_time
                else:
                    self._tried[number] = None
                end = walker.position(math.inf)
                # One that could not turn back on a link may have come down where something now stands.
                walker.stand(end if walker.goal else starting_position(self._world.searched, end)[0], time)


def _walker_for(entry: Entry, moves: int, earlier: object) -> Walker:
    """One that carries on keeps its line, unless its speed has changed."""
    walker = Walker(entry.agent, entry.position, moves)
    walker.route = entry.route
    if isinstance(earlier, Walkers) and entry.was is not None and earlier.agents[entry.was].speed == entry.agent.speed:
        walker = earlier.walkers[entry.was]
        walker.agent = entry.agent
    walker.arrival = entry.arrival
    return walker
