"""A scene through time: patrols move, the grid follows, and agents walk to their targets."""

import math
from typing import Any, NamedTuple

import numpy as np

from pathing.cells.neighbours import NO_CELL
from pathing.grid import Grid
from pathing.routing.approach import onto_the_mesh, route_beside
from pathing.routing.ends import Place, locate, position_named
from pathing.routing.find_path import find_path
from pathing.routing.route import Route
from pathing.routing.standing import are_astray
from pathing.scan.build import build_grid
from pathing.scan.rescan import rescan
from pathing.simulation.patrols import patrols_of, posed
from pathing.simulation.walker import Walker, cells_under, starting_position, way_out
from scene import Scene, SceneError
from scene.errors import emit, located
from scene.sections import Agent
from scene.settings import is_other_method
from scene.support import values
from scene.support.arrays import Floats, Ints
from scene.support.values import Vector, folded

TICKS_A_SECOND = 20
# A target that has moved is worth a new route once it has gone this share of the way that is left.
_DRIFT = 0.1


class SimulationInner(NamedTuple):
    grid: Grid
    walkers: list[Walker]


class Simulation:
    """Unity's `Update` loop for a scene's agents and patrols. With no agents, the player is the only one.

    Agents re-plan when their route is cut, wait while there is none, and never walk into a blocked cell.
    The world moves 20 times a second whatever `dt` is, so a run depends on nothing but the scene.
    Pass a Grid in place of the scene to use its settings. `moves` is 8, or 4 for straight steps only.

    >>> level = Scene(agents=[{"name": "Guard", "position": [0.5, 0, 0.5], "target": [6.5, 0, 0.5], "speed": 2}])
    >>> simulation = Simulation(level)
    >>> simulation.step(1.5)
    >>> simulation.positions.tolist(), simulation.states
    ([[3.5, 0.0, 0.5]], ('walking',))
    >>> simulation.run().arrivals.tolist()
    [3.0]
    """

    def __init__(self, level: Scene | Grid, *, moves: int | None = None) -> None:
        grid = level if isinstance(level, Grid) else build_grid(level)
        if grid.scene is None:
            raise ValueError("this grid has no scene, so it has no agents; make it with build_grid")
        if moves not in (None, 4, 8):
            raise ValueError(f"moves must be 4 or 8, not {moves!r}")
        self._time, self._ticks = 0.0, 0
        self._moves = moves or grid._inner.stepping.moves
        self._patrols = patrols_of(grid.scene)
        # `_searched` is `_grid` as it was when its cells last changed. Searches use it, as it has their tables.
        self._grid = self._searched = rescan(grid, posed(grid.scene, self._patrols, 0.0))
        self._walkers, self._warnings = _placed(self.level, self._grid, self._moves)
        self._named = {folded(walker.agent.name): walker for walker in reversed(self._walkers)}
        self._tried: list[Place | None] = [None] * len(self._walkers)  # The goal that each last sought a route to.
        self._pairs: list[tuple[Place, Place]] = []  # Each agent's cell and its target's, when last steered.
        self._goals: tuple[Any, list[Place]] = (None, [])  # The targets' cells, and what they were worked out from.
        self._steer(0.0)
        self._samples = [self.positions]
        emit(self._warnings)

    def step(self, dt: float) -> None:
        """Advance by `dt` seconds. One long step gives the same as many short ones."""
        end = self._time + values.not_negative("dt", dt)
        while (tick := (self._ticks + 1) / TICKS_A_SECOND) <= end + 1e-9:
            self._note_arrivals(tick)
            self._time, self._ticks = tick, self._ticks + 1
            self._enter(self._rescanned(posed(self.level, self._patrols, tick)))
            self._samples.append(self.positions)
        if end > self._time + 1e-9:  # Nearer than that, rounding in a sum of steps is dropped.
            self._time = end
        self._note_arrivals(self._time)

    def run(self, seconds: float = 120.0) -> "Simulation":
        """Step until `done`, for `seconds` at most, and return the simulation."""
        end = self._time + values.not_negative("seconds", seconds)
        while not self.done and self._time < end - 1e-9:
            self.step(min((self._ticks + 1) / TICKS_A_SECOND, end) - self._time)
        return self

    @property
    def time(self) -> float:
        """Seconds since the start."""
        return self._time

    @property
    def level(self) -> Scene:
        """The scene as it is now. Assign an edited one to change the world round the same agents."""
        assert self._grid.scene is not None
        return self._grid.scene

    @level.setter
    def level(self, level: Scene) -> None:
        if not isinstance(level, Scene):
            raise values.wrong("level", "a Scene", level)
        patrols = patrols_of(level)
        grid = self._rescanned(posed(level, patrols, self._ticks / TICKS_A_SECOND))
        self._targets_in(grid)  # A target that is gone is refused before anything changes.
        self._patrols = patrols
        self._enter(grid)

    @property
    def grid(self) -> Grid:
        """The grid as it is now."""
        return self._grid

    @property
    def warnings(self) -> tuple[str, ...]:
        """Which agents could not start where they were placed."""
        return self._warnings

    @property
    def names(self) -> tuple[str, ...]:
        """The agents, in the order that every other attribute has them."""
        return tuple(walker.agent.name for walker in self._walkers)

    @property
    def positions(self) -> Floats:
        """(agents, 3): where each is now."""
        return np.array([walker.position(self._time) for walker in self._walkers])

    @property
    def states(self) -> tuple[str, ...]:
        """For each agent "walking", "waiting" or "arrived"."""
        return tuple(walker.state for walker in self._walkers)

    @property
    def routes(self) -> tuple[Route, ...]:
        """Each agent's latest route. For one that waits, its status says why."""
        return tuple(walker.route for walker in self._walkers if walker.route is not None)

    @property
    def arrivals(self) -> Floats:
        """(agents,): when each reached its target, in seconds; infinite until it does."""
        return np.array([walker.arrival for walker in self._walkers])

    @property
    def done(self) -> bool:
        """Whether every agent has arrived, or waits in a world where nothing moves."""
        states = set(self.states)
        return states == {"arrived"} or not ("walking" in states or self._patrols or self.level.target_patrol)

    @property
    def times(self) -> Floats:
        """(samples,): every twentieth of a second so far, and now."""
        ticks = np.arange(self._ticks + 1) / TICKS_A_SECOND
        return np.append(ticks, self._time) if self._time > ticks[-1] else ticks

    @property
    def trajectories(self) -> Floats:
        """(agents, samples, 3): where each agent was at each of `times`."""
        return np.stack([*self._samples, self.positions][: len(self.times)], axis=1)

    @property
    def _inner(self) -> SimulationInner:
        return SimulationInner(self._grid, self._walkers)

    def _rescanned(self, level: Scene) -> Grid:
        return self._grid if level is self.level else rescan(self._grid, level)

    def _targets_in(self, grid: Grid) -> Floats:
        """(agents, 3): where each agent's target is."""
        targets = []
        for walker in self._walkers:
            with located(f"agent {walker.agent.name!r}"):
                targets.append(self._target_of(walker, grid))
        return np.array(targets)

    def _target_of(self, walker: Walker, grid: Grid) -> Vector:
        level, target = grid.scene, walker.agent.target
        assert level is not None
        if not isinstance(target, str):
            if position := target or level.target:
                return position
            raise SceneError("it has no target, and nor has the scene")
        if target not in level and (other := self._named.get(folded(target), walker)) is not walker:
            return other.footing(self._time)
        return position_named(grid, target, "target")

    def _enter(self, grid: Grid) -> None:
        """Move on to the next state of the world."""
        before = self._searched
        self._grid = grid
        if not before._inner.cells.same_as(grid._inner.cells):
            self._searched = grid
            self._tried = [None] * len(self._walkers)
            self._give_way(before)
        self._steer(self._time)

    def _give_way(self, before: Grid) -> None:
        """Stop those whose route is cut, and push aside those on whom something has closed."""
        grid, time = self._searched, self._time
        was, now = before._inner.cells, grid._inner.cells
        points = self.positions
        cells = cells_under(grid, points)
        rises = now.heights[cells] - was.heights[cells_under(before, points)]
        for walker, cell, rise in zip(self._walkers, cells.tolist(), rises.tolist(), strict=True):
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
        feet = np.array([walker.footing(time) for walker in self._walkers])
        before = self._pairs
        self._pairs = list(
            zip(self._places_of(feet, cells_under(self._searched, feet)), self._goals_now(), strict=True)
        )
        for number, (walker, (cell, goal)) in enumerate(zip(self._walkers, self._pairs, strict=True)):
            if walker.arrival < math.inf or walker.on_link(time):
                continue
            if walker.walking and goal != walker.goal and (cell == goal or before[number] == (goal, cell)):
                walker.stand(walker.position(time), time)  # They have run into each other, or swapped cells.
                walker.arrival = time
            elif goal != self._tried[number] and self._wants_route(walker, goal, time):
                self._tried[number] = goal
                self._plan(walker, cell, goal, time)
        self._note_arrivals(time)

    def _wants_route(self, walker: Walker, goal: Place, time: float) -> bool:
        if not walker.walking or walker.goal is None:
            return True
        if goal == walker.goal:
            return False
        cells = self._searched._inner.cells
        cells_left = (walker.end_time - time) * walker.agent.speed / cells.layout.width
        climbed = cells.heights[goal.cell] - cells.heights[walker.goal.cell] if cells.stack else 0.0
        return (
            math.hypot(math.dist(goal.column, walker.goal.column), climbed / cells.layout.width) > _DRIFT * cells_left
        )

    def _plan(self, walker: Walker, cell: Place, goal: Place, time: float) -> None:
        route = find_path(self._searched, cell, goal, moves=self._moves)
        target = walker.agent.target
        if not route and isinstance(target, str) and target in self.level:
            route = route_beside(self._grid, cell, target, moves=self._moves) or route
        if route:
            walker.follow(route, time)
            walker.goal = goal
        elif not walker.walking:  # Otherwise it goes on to where the target could last be reached.
            walker.route = route

    def _note_arrivals(self, time: float) -> None:
        for number, (walker, (_, goal)) in enumerate(zip(self._walkers, self._pairs, strict=True)):
            if walker.walking and walker.end_time <= time + 1e-9:
                if walker.goal == goal:
                    walker.arrival = walker.end_time
                else:
                    self._tried[number] = None
                end = walker.position(math.inf)
                # One that could not turn back on a link may have come down where something now stands.
                walker.stand(end if walker.goal else starting_position(self._searched, end)[0], time)

    def _goals_now(self) -> list[Place]:
        """Each target's cell, on the target's own side of any wall."""
        grid, targets = self._searched, self._targets_in(self._grid)
        if self._goals[0] != (key := (grid._inner, targets.tobytes())):
            if is_other_method(grid.settings.method):
                moved = {target: onto_the_mesh(grid, target) for target in set(map(tuple, targets.tolist()))}
                targets = np.array([moved[tuple(target)] for target in targets.tolist()])
            cells = grid._inner.cells.at(targets)
            goals = self._places_of(targets, cells)
            for row in np.flatnonzero(are_astray(grid, targets, cells)):
                goals[row] = locate(grid, targets[row])._replace(position=None)
            self._goals = key, goals
        return self._goals[1]

    def _places_of(self, points: Floats, cells: Ints) -> list[Place]:
        columns = self._searched._inner.layout.columns_at(points)
        return list(map(Place, cells.tolist(), map(tuple, columns.tolist())))

    def __repr__(self) -> str:
        return f"<Simulation at {self._time:.2f} s: {self.states.count('arrived')} of {len(self._walkers)} arrived>"


def _placed(level: Scene, grid: Grid, moves: int) -> tuple[list[Walker], tuple[str, ...]]:
    """The scene's agents, each on a free cell, and a warning for each that had to be moved to one."""
    if not level.agents and level.player is None:
        raise SceneError("nobody walks in this scene: give it a [player] or [[agents]]")
    walkers, warnings = [], []
    for agent in level.agents or [Agent("Player", level.player)]:  # type: ignore[arg-type]
        position, fault = starting_position(grid, agent.position)
        walkers.append(Walker(agent, position, moves))
        if fault:
            warnings.append(f"agent {agent.name!r} is {fault}")
    return walkers, tuple(warnings)
