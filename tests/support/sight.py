"""Slow obvious answers about straight lines among blocked cells, by shapely."""

from itertools import combinations

import numpy as np
import shapely
from scipy.sparse.csgraph import dijkstra


def squares(cells):
    """The closed squares of (n, 2) cells, in which cell (x, z) spans x to x + 1."""
    x, z = np.reshape(cells, (-1, 2)).T
    return shapely.box(x, z, x + 1, z + 1)


def outline(grid):
    return shapely.union_all(squares(np.argwhere(grid.walkable)))


def flat_line(grid, route):
    """A route's points seen from above, in the coordinates of `squares`."""
    return grid._inner.layout.to_grid(route.points) + 0.5


def any_angle_lengths(grid, start, goals):
    """Dijkstra over the visibility graph of the ends and every corner with one blocked cell of its four."""
    free = np.pad(grid.walkable, 1).astype(int)
    count = free[:-1, :-1] + free[1:, :-1] + free[:-1, 1:] + free[1:, 1:]
    pinches = shapely.multipoints(np.argwhere((count == 2) & (free[:-1, :-1] == free[1:, 1:])).reshape(-1, 2))
    spots, which = np.unique(
        np.vstack([np.array([start, *goals]) + 0.5, np.argwhere(count == 3)]), axis=0, return_inverse=True
    )
    pairs = np.array(list(combinations(range(len(spots)), 2)), dtype=int).reshape(-1, 2)
    lines, area = shapely.linestrings(spots[pairs]), outline(grid)
    shapely.prepare([area, pinches])
    clear = shapely.covers(area, lines) & ~shapely.intersects(pinches, lines)
    lengths = np.zeros((len(spots), len(spots)))
    lengths[tuple(pairs[clear].T)] = shapely.length(lines[clear])
    return dijkstra(lengths, directed=False, indices=which[0])[which[1 : 1 + len(goals)]]
