"""Places that are not simply a free cell: a start inside a wall, and the way out of a closing door."""

import heapq
import math

from pathing.cells.neighbours import DX, DZ
from pathing.grid import Grid
from pathing.routing.transitional import cell_of, inside, nearest_free, spot_of
from scene.support.values import Vector


def footing(grid: Grid, position: Vector) -> tuple[Vector, str | None]:
    """Where an agent placed at `position` stands, and what was wrong with the place if it had to be moved."""
    cell = cell_of(grid, position)
    if inside(grid, cell) and grid.walkable[cell]:
        return (position[0], float(grid.height[cell]), position[2]), None
    fault = "in a blocked cell" if inside(grid, cell) else "outside the grid"
    free = nearest_free(grid, position)
    return grid.center_of(free) if free else position, fault


def way_out(before: Grid, after: Grid, position: Vector) -> Vector | None:
    """The nearest cell that is still free, among those that could be walked to before: never one beyond a wall."""
    start, spot = cell_of(before, position), spot_of(before, position)
    steps = before._inner.graph().steps.reshape(before.shape)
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
