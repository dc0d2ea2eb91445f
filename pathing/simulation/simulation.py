"""A scene through time: patrols move, the grid follows, and agents walk to their targets."""

import contextlib
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pathing.grid import Grid
from pathing.routing.route import Route
from pathing.scan.build import build_grid
from pathing.scan.rescan import rescan
from pathing.simulation.cast import Entry, agents_of, earlier_numbers, placed
from pathing.simulation.crowd.crowd import Crowd, Member
from pathing.simulation.patrols import TICKS_A_SECOND, patrols_of, posed
from pathing.simulation.sweeps import carried_along
from pathing.simulation.targets import Targets, World
from pathing.simulation.walker import Walker
from pathing.simulation.walkers import Walkers
from scene import Scene, SceneError
from scene.errors import emit
from scene.sections import Agent
from scene.support import values
from scene.support.arrays import Bools, Floats
from scene.support.values import Vector


class SimulationInner(NamedTuple):
    grid: Grid
    walkers: Sequence[Walker | Member]
    radii: Floats | None  # Metres, for each agent. None unless they keep apart.
    crowd: Crowd | None


class Simulation:
    """Unity's `Update` loop for a scene's agents and patrols. With no agents, the player is the only one.

    Agents re-plan when their route is cut, wait while there is none, and never walk into a blocked cell.
    The world moves 20 times a second whatever `dt` is, so a run depends on nothing but the scene.
    Pass a Grid in place of the scene to use its settings. `moves` is 8, or 4 for straight steps only.
    Agents keep apart if `avoid` is true or, by default, if any of them has a `radius`.

    >>> level = Scene(agents=[{"name": "Guard", "position": [0.5, 0, 0.5], "target": [6.5, 0, 0.5], "speed": 2}])
    >>> simulation = Simulation(level)
    >>> simulation.step(1.5)
    >>> simulation.positions.tolist(), simulation.states
    ([[3.5, 0.0, 0.5]], ('walking',))
    >>> simulation.run().arrivals.tolist()
    [3.0]
    """

    def __init__(self, level: Scene | Grid, *, moves: int | None = None, avoid: bool | None = None) -> None:
        grid = level if isinstance(level, Grid) else build_grid(level)
        if grid.scene is None:
            raise ValueError("this grid has no scene, so it has no agents; make it with build_grid")
        if moves not in (None, 4, 8):
            raise ValueError(f"moves must be 4 or 8, not {moves!r}")
        self._avoid = None if avoid is None else values.flag("avoid", avoid)
        self._time, self._ticks = 0.0, 0
        self._moves = moves or grid._inner.stepping.moves
        self._patrols = patrols_of(grid.scene)
        grid = rescan(grid, posed(grid.scene, self._patrols, 0.0))
        self._world = World(grid, grid)
        self._warnings: tuple[str, ...] = ()
        entries, faults = zip(*(placed(agent, grid) for agent in agents_of(self.level)), strict=True)
        self._cast(entries, [fault for own in faults for fault in own], None)
        self._samples = [self.positions]

    def step(self, dt: float) -> None:
        """Advance by `dt` seconds. One long step gives the same as many short ones."""
        end = self._time + values.not_negative("dt", dt)
        while (tick := (self._ticks + 1) / TICKS_A_SECOND) <= end + 1e-9:
            self._movers.note_arrivals(tick)
            span = self._ticks / TICKS_A_SECOND, tick
            self._time, self._ticks = tick, self._ticks + 1
            grid = self._rescanned(posed(self.level, self._patrols, tick))
            self._enter(grid, self._carried(grid, span))
            self._samples.append(self.positions)
        if end > self._time + 1e-9:  # Nearer than that, rounding in a sum of steps is dropped.
            self._time = end
        self._movers.note_arrivals(self._time)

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
        """The scene as it is now. Assign an edited one to change the world, the targets or the agents."""
        return self._world.level

    @level.setter
    def level(self, level: Scene) -> None:
        if not isinstance(level, Scene):
            raise values.wrong("level", "a Scene", level)
        patrols, agents = patrols_of(level), agents_of(level)
        grid = self._rescanned(posed(level, patrols, self._ticks / TICKS_A_SECOND))
        numbers = earlier_numbers(agents, self._movers.agents)
        is_redirected = self._are_redirected(agents, numbers, grid)  # A target that is gone is refused here.
        self._patrols = patrols
        if agents == self._movers.agents and not (is_redirected & (self.arrivals < math.inf)).any():
            self._enter(grid, {})
        else:
            self._recast(agents, numbers, is_redirected, grid)

    @property
    def grid(self) -> Grid:
        """The grid as it is now."""
        return self._world.grid

    @property
    def warnings(self) -> tuple[str, ...]:
        """Which agents could not start where they were placed, or are wider than the grid allows for."""
        return self._warnings

    @property
    def names(self) -> tuple[str, ...]:
        """The agents, in the order that every other attribute has them."""
        return tuple(agent.name for agent in self._movers.agents)

    @property
    def positions(self) -> Floats:
        """(agents, 3): where each is now."""
        return self._movers.positions(self._time)

    @property
    def states(self) -> tuple[str, ...]:
        """For each agent "walking", "waiting" or "arrived"."""
        return self._movers.states

    @property
    def routes(self) -> tuple[Route, ...]:
        """Each agent's latest route. For one that waits, its status says why, unless other agents are the cause."""
        return tuple(route for route in self._movers.routes if route is not None)

    @property
    def arrivals(self) -> Floats:
        """(agents,): when each reached its target, in seconds; infinite until it does."""
        return self._movers.arrivals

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
        crowd = self._movers if isinstance(self._movers, Crowd) else None
        return SimulationInner(self.grid, self._movers.walkers, crowd.radii if crowd else None, crowd)

    def _rescanned(self, level: Scene) -> Grid:
        return self.grid if level is self.level else rescan(self.grid, level)

    def _carried(self, grid: Grid, span: tuple[float, float]) -> dict[int, Vector]:
        if grid is self.grid:
            return {}
        carried = carried_along(self.grid, grid, self._patrols, span, lambda: self.positions)
        return {number: place for number, place in carried.items() if not self._movers.on_link(number, self._time)}

    def _world_with(self, grid: Grid) -> World:
        searched = self._world.searched
        is_same = grid is self.grid or searched._inner.cells.same_as(grid._inner.cells)
        return World(grid, searched if is_same else grid)

    def _enter(self, grid: Grid, carried: dict[int, Vector]) -> None:
        """Move on to the next state of the world."""
        self._world = self._world_with(grid)
        self._movers.enter(self._world, self._time, carried)

    def _cast(self, entries: Sequence[Entry], faults: list[str], earlier: Walkers | Crowd | None) -> None:
        avoids = any(entry.agent.radius for entry in entries) if self._avoid is None else self._avoid
        self._movers: Walkers | Crowd = (Crowd if avoids else Walkers)(entries, self._world, self._moves, earlier)
        if isinstance(self._movers, Crowd):
            faults = faults + self._movers.warnings()
        self._movers.enter(self._world, self._time, {})
        faults = [fault for fault in faults if fault not in self._warnings]
        self._warnings += tuple(faults)
        emit(faults)

    def _are_redirected(self, agents: Sequence[Agent], numbers: list[int | None], grid: Grid) -> Bools:
        """Whose target an edit has changed or moved. Agents that are targets move by themselves, and do not count."""
        old, new = self._movers.targets, Targets(agents)
        before = old.points(self.grid, lambda _: (0, 0, 0))[old.rows].tolist()
        after = new.points(grid, lambda _: (0, 0, 0))[new.rows].tolist()
        return np.array(
            [
                was is None or agent.target != self._movers.agents[was].target or point != before[was]
                for agent, was, point in zip(agents, numbers, after, strict=True)
            ]
        )

    def _recast(self, agents: Sequence[Agent], numbers: list[int | None], is_redirected: Bools, grid: Grid) -> None:
        """Go on with other agents, or with new targets for some that had arrived."""
        earlier = self._movers
        with contextlib.suppress(SceneError):  # An agent that is leaving may have lost its target in the same edit.
            self._enter(grid, {})
        entries, faults = [], []
        arrivals, routes = earlier.arrivals, earlier.routes
        for agent, was, starts_anew in zip(agents, numbers, is_redirected, strict=True):
            if was is None or agent.position != earlier.agents[was].position:
                entry, own = placed(agent, grid)
                faults += own
            else:
                arrival = math.inf if starts_anew else float(arrivals[was])
                entry = Entry(agent, earlier.footing(was, self._time), was, arrival, routes[was])
            entries.append(entry)
        self._cast(entries, faults, earlier)
        # A newcomer's past is spent where it starts.
        is_new = np.array([was is None for was in numbers])[:, None]
        rows, now = [was or 0 for was in numbers], self.positions
        self._samples = [np.where(is_new, now, sample[rows]) for sample in self._samples]

    def __repr__(self) -> str:
        return f"<Simulation at {self._time:.2f} s: {self.states.count('arrived')} of {len(self.names)} arrived>"
