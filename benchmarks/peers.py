"""Other pathfinders on PyPI that are exact for eight moves without corner cutting.

Each function does a peer's set-up and returns its query, which gives the cells of a route.
"""

import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from scene.support.arrays import Bools, Floats

Cell = tuple[int, int]
Query = Callable[[Cell, Cell], Any]


def nano_astar(walkable: Bools) -> Query:
    from nano_astar import astar

    walls = np.ascontiguousarray(~walkable, np.uint8)
    return lambda start, goal: astar(walls, start, goal, heuristic="octile", diagonal=True)[0]


def w9_pathfinding(walkable: Bools, cost: Floats | None = None) -> Query:
    from w9_pathfinding.envs import DiagonalMovement, Grid
    from w9_pathfinding.pf import AStar

    grid = Grid(
        np.where(walkable, 1.0 if cost is None else cost, -1.0).T.tolist(),
        diagonal_movement=DiagonalMovement.only_when_no_obstacle,
        diagonal_movement_cost_multiplier=math.sqrt(2),
    )
    return AStar(grid).find_path


def tcod(walkable: Bools, cost: Floats | None = None) -> Query:
    from tcod import path

    # Small enough units that a weighted route across a large map stays within tcod's 32 bits.
    straight, diagonal = (13860, 19601) if cost is None else (2378, 3363)
    costs = np.where(walkable, 1 if cost is None else cost, 0).astype(np.int8)
    graph = path.CustomGraph(walkable.shape)
    for dx, dz in itertools.product((-1, 0, 1), repeat=2):
        if dx and dz:
            sides = np.roll(walkable, -dx, axis=0) & np.roll(walkable, -dz, axis=1)
            graph.add_edge((dx, dz), diagonal, cost=costs, condition=sides)
        elif dx or dz:
            graph.add_edge((dx, dz), straight, cost=costs)
    graph.set_heuristic(cardinal=straight, diagonal=diagonal)
    finder = path.Pathfinder(graph)

    def query(start: Cell, goal: Cell) -> Any:
        finder.clear()
        finder.add_root(start)
        return finder.path_to(goal)

    return query


UNIFORM: dict[str, Callable[[Bools], Query]] = {
    "nano-astar": nano_astar,
    "w9-pathfinding": w9_pathfinding,
    "tcod": tcod,
}
WEIGHTED = {"w9-pathfinding": w9_pathfinding, "tcod": tcod}
