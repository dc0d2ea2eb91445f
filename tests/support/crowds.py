"""What must hold in every run of agents that keep apart."""

import numpy as np


def least_gap(simulation, since=0, storey=1):
    """The least distance between two bodies on one storey, at and between the ticks."""
    ticks, radii = simulation.trajectories[:, since:].swapaxes(0, 1), simulation._inner.radii
    first, second = np.triu_indices(len(radii), 1)
    gaps = []
    for positions in (*ticks, *(ticks[1:] + ticks[:-1]) / 2):
        x, y, z = (positions[first] - positions[second]).T
        gaps.append((np.hypot(x, z) - radii[first] - radii[second])[np.abs(y) < storey].min(initial=np.inf))
    return min(gaps)


def assert_sound(simulation):
    """Nobody has overlapped, gone too fast, or left the walkable cells of a level in which nothing moves."""
    assert least_gap(simulation) > -1e-6
    ways = simulation.trajectories
    speeds = np.linalg.norm(np.diff(ways, axis=1), axis=2) / np.diff(simulation.times)
    assert (speeds.max(axis=1) <= np.array([one.speed for one in simulation.level.agents]) + 1e-6).all()
    cells = simulation.grid._inner.cells
    under = cells.at(ways)
    assert (under >= 0).all() and cells.walkable[under].all()
    assert np.abs(cells.heights[under] - ways[..., 1]).max() < 0.3
