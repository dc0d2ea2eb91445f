"""Things that play: a search step by step, and the simulation."""

from pathing.routing.route import Route
from pathing.simulation.simulation import Simulation

_LONGEST_REPLAY, _SLOWEST_REPLAY = 12.0, 4.0  # Seconds for the whole; steps a second.
_LONGEST_FRAME = 0.25  # Seconds. On a machine that cannot keep up, time slows down and the window still answers.
_LINGER = 1.5  # Seconds for which a simulation's last moment stays up.


class Playhead:
    """A place in a replay, from step 0 to `steps`."""

    def __init__(self) -> None:
        self.steps = 0
        self.playing = False
        self._at = 0.0
        self._was_at_end = False

    @property
    def step(self) -> int:
        return int(self._at)

    def load(self, route: Route | None) -> None:
        """Change to another search. One that was at its end stays there, so the result follows a drag."""
        if route is None or route.trace is None:
            return  # An end is being dragged through a wall.
        if self.steps:  # A search that failed at once has no end to be at.
            self._was_at_end = self.step == self.steps
        self.steps = int(route.trace.closed.sum())
        self._at = self.steps if self._was_at_end else min(self._at, self.steps)

    def seek(self, step: float) -> None:
        self._at = min(max(round(step), 0), self.steps)
        self.playing = False

    def toggle(self) -> None:
        if not self.playing and self.step == self.steps:
            self._at = 0
        self.playing = not self.playing

    def advance(self, seconds: float) -> None:
        rate = max(self.steps / _LONGEST_REPLAY, _SLOWEST_REPLAY)
        self._at = min(self._at + min(seconds, _LONGEST_FRAME) * rate, self.steps)
        self.playing = self._at < self.steps


class LiveSimulation:
    """A simulation that runs by the clock."""

    def __init__(self, simulation: Simulation) -> None:
        self.simulation = simulation
        self.playing = True
        self._idle = 0.0

    @property
    def is_over(self) -> bool:
        return self._idle > _LINGER

    def advance(self, seconds: float) -> None:
        # It runs on while any agent waits, since the user may yet move a wall for it.
        if set(self.simulation.states) == {"arrived"}:
            self._idle += seconds
        else:
            self.simulation.step(min(seconds, _LONGEST_FRAME))
