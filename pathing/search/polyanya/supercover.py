"""The supercover of a route on a flat grid: the cells under a line that runs through corners and along borders."""

import numpy as np

from pathing.cells.neighbours import DIRECTION_OF
from pathing.search.polyanya.mesh import Way, cross, offset
from pathing.search.scratch import lineage
from scene.support.arrays import Bytes, Floats, Ints
from scene.support.kernels import kernel


@kernel(inner=True)
def _free_side(steps: Bytes, x: int, z: int, on_x_border: bool, on_z_border: bool, last: Ints) -> tuple[int, int]:
    """A line along the lower border of column (x, z) may take either side. It keeps to the last until that is shut."""
    lower = x - on_x_border, z - on_z_border
    was_lower = (on_x_border and last[0] < x) or (on_z_border and last[1] < z)
    kept, other = (lower, (x, z)) if was_lower else ((x, z), lower)
    inside = kept[0] < steps.shape[0] and kept[1] < steps.shape[1]
    return kept if inside and steps[kept] else other


@kernel(inner=True)
def _step_to(steps: Bytes, columns: Ints, count: int, x: int, z: int) -> int:
    """Add a column next to the last, by way of the corner if the diagonal is not legal. Returns the new count."""
    last_x, last_z = columns[count - 1, 0], columns[count - 1, 1]
    if x == last_x and z == last_z:
        return count
    legal = steps[last_x, last_z]
    if x != last_x and z != last_z and not legal >> DIRECTION_OF[x - last_x + 1, z - last_z + 1] & 1:
        x_first = legal >> DIRECTION_OF[x - last_x + 1, 1] & 1
        columns[count, 0], columns[count, 1] = (x, last_z) if x_first else (last_x, z)
        count += 1
    columns[count, 0], columns[count, 1] = x, z
    return count + 1


@kernel(allocates=True)
def _columns_along(steps: Bytes, turns: Floats) -> Ints:
    """Legal steps, given by [x, z], through the columns that a line crosses, or touches where it runs along a wall.

    `turns` are in half cells, so borders are even and centres odd. The ends are centres; the rest are corners.
    """
    most = 1
    for row in range(1, len(turns)):
        most += int(abs(turns[row, 0] - turns[row - 1, 0]) + abs(turns[row, 1] - turns[row - 1, 1])) + 4
    columns, count = np.empty((most, 2), np.int64), 1
    columns[0, 0], columns[0, 1] = int(turns[0, 0]) // 2, int(turns[0, 1]) // 2
    for row in range(1, len(turns)):
        from_x, from_z = int(turns[row - 1, 0]), int(turns[row - 1, 1])
        dx, dz = int(turns[row, 0]) - from_x, int(turns[row, 1]) - from_z
        on_x_border, on_z_border = dx == 0 and from_x % 2 == 0, dz == 0 and from_z % 2 == 0
        x, z = (from_x - (dx < 0)) // 2, (from_z - (dz < 0)) // 2  # The column that the line sets out into.
        while True:
            side_x, side_z = _free_side(steps, x, z, on_x_border, on_z_border, columns[count - 1])
            count = _step_to(steps, columns, count, side_x, side_z)
            to_x, to_z = abs(2 * (x + (dx >= 0)) - from_x), abs(2 * (z + (dz >= 0)) - from_z)  # The next borders.
            if to_x >= abs(dx) and to_z >= abs(dz):
                break
            lead = to_x * abs(dz) - to_z * abs(dx)  # Below 0 if the border in x comes first, and 0 at a corner.
            x += (lead <= 0) * (-1 if dx < 0 else 1)
            z += (lead >= 0) * (-1 if dz < 0 else 1)
    return columns[:count]


@kernel(allocates=True)
def _turns_of(points: Floats, ends: tuple[Way, ...], chain: Ints) -> Floats:
    """Where a chain of nodes lies, without those that it passes straight through."""
    turns, count = np.empty((len(chain), 2)), 0
    for node in chain[: 1 if ends[0] == ends[1] else len(chain)]:
        x, z = offset(points, node, 0.0, 0.0) if node < len(points) else ends[node - len(points)]
        if count > 1 and cross(offset(turns, count - 2, x, z), offset(turns, count - 1, x, z)) == 0:
            count -= 1
        turns[count, 0], turns[count, 1] = x, z
        count += 1
    return turns[:count]


@kernel(allocates=True)
def flat_route(steps: Bytes, depth: int, points: Floats, start: Way, goal: Way, nodes: Floats) -> tuple[Ints, Floats]:
    """The cells and the line of the route that a search has just found, as `Found` has them."""
    turns = _turns_of(points, (start, goal), lineage(nodes, len(points) + 1))
    columns = _columns_along(steps.reshape((len(steps) // depth, depth)), turns)
    cells = np.empty(len(columns), np.int64)
    for row in range(len(columns)):
        cells[row] = columns[row, 0] * depth + columns[row, 1]
    for turn in turns:
        turn[0], turn[1] = (turn[0] - 1) / 2, (turn[1] - 1) / 2
    return cells, turns
