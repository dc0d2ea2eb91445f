"""The fast kernel against the plain A* that learners read."""

import math
from itertools import pairwise

import pytest

from pathing import find_path
from pathing.search import textbook
from tests.support.grids import AROUND, is_legal, random_grid, step_cost


@pytest.mark.parametrize("seed", range(32))
def test_the_kernel_finds_what_the_textbook_finds(seed):
    grid = random_grid(seed, most=16, costs=seed & 1, heights=seed & 2, barred=seed & 4)
    rules = {"moves": 4 if seed & 8 else 8, "cut_corners": bool(seed & 16)}

    def neighbours(cell):
        around = [(cell[0] + dx, cell[1] + dz) for dx, dz in AROUND]
        return [(other, step_cost(grid, cell, other)) for other in around if is_legal(grid, cell, other, **rules)]

    for start, goal in grid.sample(8, seed=seed).reshape(-1, 2, 2).tolist():
        cells = textbook.astar(tuple(start), tuple(goal), neighbours, lambda a, b: math.dist(a, b) * grid.cost.min())
        cost = math.inf if cells is None else sum(step_cost(grid, a, b) for a, b in pairwise(cells))
        assert find_path(grid, start, goal, algorithm="astar", **rules).cost == pytest.approx(cost)
