"""Crowds: agents that swap across a circle beside RVO2, growth with their number, and how many runs get through."""

import time
from typing import NamedTuple

import numpy as np

from benchmarks import crowd_scenes
from benchmarks.measuring import figure, table, times
from pathing import Scene, Simulation, build_grid

_TICK = 0.05  # Seconds, for both.
_ROOMS = 200


class Run(NamedTuple):
    arrived: int
    seconds: float  # Simulated.
    spent: float  # Processor time.
    overlap: float  # The deepest, in metres, at each whole second.


def _deepest_overlap(points: np.ndarray, radius: float) -> float:
    spots = points[:, 0] + 1j * points[:, -1]
    return max(2 * radius - float(np.abs(spots[:, None] - spots)[np.triu_indices(len(spots), 1)].min()), 0.0)


def _ours(level: Scene, limit: float) -> Run:
    grid = build_grid(level)
    began = time.process_time()
    simulation = Simulation(grid).run(limit)
    spent = time.process_time() - began
    overlap = max(_deepest_overlap(points, 0.3) for points in simulation.trajectories[:, ::20].swapaxes(0, 1))
    return Run(simulation.states.count("arrived"), simulation.time, spent, overlap)


def _rvo2(level: Scene, limit: float) -> Run:
    """Only its `do_step` is timed, and not the Python that tells each agent where to head."""
    import pyrvo

    # The neighbours and horizons are those of ours. The nudge, against perfect symmetry, is from RVO2's own examples.
    rvo = pyrvo.RVOSimulator(_TICK, 2.7, 8, 1.5, 1.5, 0.3, 2.0)
    random = np.random.default_rng(0)
    for agent in level.agents:
        rvo.add_agent(agent.position[::2])
    goals = np.array([agent.target for agent in level.agents])[:, ::2]
    has_arrived = np.zeros(len(goals), bool)
    spent = overlap = 0.0
    for tick in range(round(limit / _TICK)):
        points = np.array([rvo.get_agent_position(number).to_tuple() for number in range(len(goals))])
        away = np.linalg.norm(goals - points, axis=1, keepdims=True)
        has_arrived |= away[:, 0] < 0.1
        if has_arrived.all():
            break
        if tick % 20 == 0:
            overlap = max(overlap, _deepest_overlap(points, 0.3))
        wishes = (goals - points) * np.minimum(2 / away.clip(1e-9), 1 / _TICK) + random.normal(0, 1e-4, goals.shape)
        for number, wish in enumerate(wishes.tolist()):
            rvo.set_agent_pref_velocity(number, wish)
        began = time.process_time()
        rvo.do_step()
        spent += time.process_time() - began
    return Run(int(has_arrived.sum()), tick * _TICK, spent, overlap)


def against_rvo2() -> str:
    _ours(crowd_scenes.circle(4), 5)  # Loads the kernels.
    rows = []
    for count in (100, 1000):
        for name, run in (("unwalk", _ours), ("RVO2", _rvo2)):
            arrived, seconds, spent, overlap = run(crowd_scenes.circle(count), 400)
            measures = map(figure, (seconds, spent, 1e3 * spent * _TICK / seconds))
            rows.append([f"{count:,}, {name}", f"{arrived:,}", *measures, f"{overlap:.2f}"])
    return table(["Agents", "Arrived", "Simulated, s", "Spent, s", "A tick, ms", "Deepest overlap, m"], rows)


def _square(count: int) -> Scene:
    """One agent to 4 m², each bound for a random spot."""
    side = 2 * int(np.ceil(np.sqrt(count)))
    random = np.random.default_rng(0)
    starts, goals = np.column_stack(np.divmod(random.permutation(side**2)[: 2 * count], side)).reshape(2, count, 2)
    agents = [crowd_scenes.agent(*ends) for ends in (np.stack([starts, goals], axis=1) - side / 2 + 0.25).tolist()]
    return Scene(agents=agents, settings=crowd_scenes.BODY | {"size": [side + 4] * 2})


def growth() -> str:
    rows = []
    for count in (1000, 3000, 10_000):
        grid = build_grid(_square(count))
        began = time.process_time()
        simulation = Simulation(grid)
        ready = time.process_time()
        simulation.step(10)
        spent = time.process_time() - ready
        each = 1e6 * spent * _TICK / 10 / count
        rows.append([f"{count:,}", figure(ready - began), times(10 / spent), figure(each)])
    return table(["Agents", "Set-up, s", "Real time", "An agent's tick, µs"], rows)


def getting_through() -> str:
    levels = {
        "25 against 25 through a 2 m door": [crowd_scenes.door()],
        "6 against 6 on a catwalk": [crowd_scenes.catwalk()],
        "6 against 6 on a staircase": [crowd_scenes.catwalk(rise=3)],
        "Random rooms, with 10 to 40 agents": [crowd_scenes.random_rooms(seed) for seed in range(_ROOMS)],
    }
    rows = []
    for name, own in levels.items():
        runs = (Simulation(level).run(300) for level in own)
        ends = [run.time for run in runs if set(run.states) == {"arrived"}]
        rows.append([name, f"{len(ends)} of {len(own)}", figure(max(ends, default=np.inf))])
    return table(["Level", "Runs in which all arrive", "The longest, s"], rows)
