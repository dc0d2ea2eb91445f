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


def least_costs_within(area, start, goals, links=()):
    """Dijkstra over the visibility graph of any area, with one-way links given as (tail, head, cost).

    The area is shrunk by a hair, so that nothing slips through a point or along a slit.
    """
    inner, outer = (area.buffer(-hair, join_style="mitre", mitre_limit=1e3) for hair in (2e-7, 1e-7))
    ends = np.array([start, *goals, *(end for link in links for end in link[:2])], float)
    ends = shapely.get_coordinates(shapely.shortest_line(inner, shapely.points(ends)))[::2]
    spots = np.vstack([ends, shapely.get_coordinates(inner.simplify(1e-9))])
    pairs = np.array(list(combinations(range(len(spots)), 2)))
    lines = shapely.linestrings(spots[pairs])
    shapely.prepare(outer)
    clear = shapely.covers(outer, lines) | (shapely.length(lines) == 0)
    costs = np.full((len(spots), len(spots)), np.inf)
    costs[tuple(pairs[clear].T)] = costs[tuple(pairs[clear].T[::-1])] = shapely.length(lines[clear]) + 1e-7
    for number, (_, _, cost) in enumerate(links):
        tail = 1 + len(goals) + 2 * number
        costs[tail, tail + 1] = min(costs[tail, tail + 1], cost)
    return dijkstra(costs, indices=0)[1 : 1 + len(goals)]


def plan_cost(route, link_costs=None):
    """A route's length from above, with each link counted at its cost in `link_costs`, by name."""
    runs = np.linalg.norm(np.diff(route.points[:, ::2], axis=0), axis=1)
    for link in route.links if link_costs else ():
        runs[link.index] = link_costs[link.name]
    return runs.sum() if len(route.points) else np.inf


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
