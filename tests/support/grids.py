"""Grids to search, and the slow obvious answers that searches are held to."""

import math
from itertools import pairwise

import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from pathing import Grid
from pathing.grid import with_arrays

FORWARD = [(1, 0), (1, 1), (0, 1), (-1, 1)]
AROUND = [*FORWARD, *((-dx, -dz) for dx, dz in FORWARD)]


def drawn(page, **costs):
    """A grid, start and goal from a map seen from above: `#` blocked, `S` start, `G` goal, other letters costs."""
    marks = np.array([list(row) for row in page.split()])[::-1].T
    cost = np.vectorize(lambda mark: costs.get(mark, 1.0), otypes=[float])(marks) if costs else None
    ends = [tuple(np.argwhere(marks == mark)[0].tolist()) if mark in marks else None for mark in "SG"]
    return Grid.from_array(marks != "#", cost=cost), *ends


def random_grid(seed, *, most=24, costs=False, heights=False, barred=False):
    """Noise or long walls on a grid that is not square, with whichever complications are asked for."""
    rng = np.random.default_rng(seed)
    shape = tuple(rng.integers(2, most + 1, 2))
    free = rng.random(shape) >= rng.choice([0, 0.03, 0.15, 0.35])
    for _ in range(rng.integers(0, 2 + most // 4)):
        (x, z), reach = rng.integers(0, shape), rng.permutation([rng.integers(1, 3), rng.integers(1, most)])
        free[x : x + reach[0], z : z + reach[1]] = False
    free[tuple(rng.integers(0, shape))] = True
    grid = Grid.from_array(free, cost=rng.choice([0.2, 1, 1, 1.7, 6], shape) if costs else None)
    if heights:
        grid = with_arrays(grid, height=rng.random(shape))
    if barred:
        grid = with_arrays(grid, barred=np.packbits(rng.random((*shape, 4)) < 0.1, axis=-1, bitorder="little"))
    return grid


def is_legal(grid, a, b, *, moves=8, cut_corners=False):
    """Whether one may step between two cells, straight from the rules."""

    def open_between(p, q):
        if (q[0] - p[0], q[1] - p[1]) not in FORWARD:
            p, q = q, p
        bit = FORWARD.index((q[0] - p[0], q[1] - p[1]))
        barred = grid._inner.cells.barred
        is_barred = barred is not None and barred.reshape(grid.shape)[p] >> bit & 1
        return grid.walkable[p] and grid.walkable[q] and not is_barred

    a, b = tuple(a), tuple(b)
    inside = all(0 <= at < count for cell in (a, b) for at, count in zip(cell, grid.shape, strict=True))
    if not inside or max(abs(a[0] - b[0]), abs(a[1] - b[1])) != 1 or not open_between(a, b):
        return False
    if a[0] == b[0] or a[1] == b[1]:
        return True
    corners = [(a[0], b[1]), (b[0], a[1])]
    return moves == 8 and (cut_corners or all(open_between(a, c) and open_between(c, b) for c in corners))


def step_cost(grid, a, b):
    a, b, width = tuple(a), tuple(b), 2 * grid.settings.node_radius
    length = math.hypot((a[0] - b[0]) * width, (a[1] - b[1]) * width, grid.height[a] - grid.height[b])
    return length * (grid.cost[a] + grid.cost[b]) / 2


def least_costs(grid, start, **rules):
    """scipy's Dijkstra from one cell, over directed steps: costs by [x, z], infinite where there is no route."""
    depth = grid.shape[1]
    edges = [
        (x * depth + z, (x + dx) * depth + z + dz, step_cost(grid, (x, z), (x + dx, z + dz)))
        for x, z in np.argwhere(grid.walkable).tolist()
        for dx, dz in AROUND
        if is_legal(grid, (x, z), (x + dx, z + dz), **rules)
    ]
    tails, heads, weights = np.array(edges).reshape(-1, 3).T
    matrix = coo_array((weights, (tails.astype(int), heads.astype(int))), shape=(grid.walkable.size,) * 2)
    return dijkstra(matrix, directed=True, indices=start[0] * depth + start[1]).reshape(grid.shape)


def assert_walks(grid, route, start, goal, **rules):
    """The route joins its ends by legal steps, and costs what it says."""
    cells = route.cells.tolist()
    assert (tuple(cells[0]), tuple(cells[-1])) == (tuple(start), tuple(goal))
    assert all(is_legal(grid, a, b, **rules) for a, b in pairwise(cells))
    assert route.cost == pytest.approx(sum(step_cost(grid, a, b) for a, b in pairwise(cells)))
    assert route.length == pytest.approx(np.linalg.norm(np.diff(route.points, axis=0), axis=1).sum())
