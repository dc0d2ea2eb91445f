"""Places that are not simply a free cell: a start inside a wall, the way out of a closing door, a solid target."""

import heapq
import math
from itertools import product

import numpy as np

from pathing.ends import Cell, cell_of, nearest_cells, spot_of
from pathing.grid import Grid
from pathing.scan.rules import Rules
from pathing.search.steps import DX, DZ
from scene import SceneObject
from scene.physics import probes
from scene.values import Vector, folded


def is_inside(grid: Grid, cell: Cell) -> bool:
    return 0 <= cell[0] < grid.shape[0] and 0 <= cell[1] < grid.shape[1]


def footing(grid: Grid, position: Vector) -> tuple[Vector, str | None]:
    """Where an agent placed at `position` stands, and what was wrong with the place if it had to be moved."""
    cell = cell_of(grid, position)
    if is_inside(grid, cell) and grid.walkable[cell]:
        return (position[0], float(grid.height[cell]), position[2]), None
    fault = "in a blocked cell" if is_inside(grid, cell) else "outside the grid"
    free = nearest_cells(grid.shape, spot_of(grid, position), grid.walkable.__getitem__)
    return grid.center_of(free[0]) if free else position, fault


def way_out(before: Grid, after: Grid, position: Vector) -> Vector | None:
    """The nearest cell that is still free, among those that could be walked to before: never one beyond a wall."""
    start, spot = cell_of(before, position), spot_of(before, position)
    steps = before._graph().steps.reshape(before.shape)
    frontier, seen = [(0.0, start)], {start}
    while frontier:
        _, (x, z) = heapq.heappop(frontier)
        if after.walkable[x, z]:
            return after.center_of((x, z))
        for direction in range(8):
            cell = (x + int(DX[direction]), z + int(DZ[direction]))
            if steps[x, z] >> direction & 1 and cell not in seen:
                seen.add(cell)
                heapq.heappush(frontier, (math.dist(cell, spot), cell))
    return None


def is_beside(grid: Grid, cell: Cell, item: SceneObject) -> bool:
    """Whether the object, with its children, is all that blocks some neighbour of the cell."""
    level = grid.scene
    assert level is not None
    family = {level.objects[member]._solid for member in level._tree.family(level._tree.find(item.path))}
    around = [near for near in product(*(range(at - 1, at + 2) for at in cell)) if is_inside(grid, near)]
    body = Rules.of(grid.settings).bodies[0]
    centers = grid.center_of(np.array(around)) + np.array([0, body.lift, 0])
    touched = list(probes.contacts(level._index, grid.settings.unwalkable, centers, body.radius, rise=body.rise))
    obstacles = set(map(folded, body.layers))
    by_others = {row for row, solid, _ in touched if solid not in family and solid.layer in obstacles}
    return any(solid in family and row not in by_others for row, solid, _ in touched)
