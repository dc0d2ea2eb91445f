"""The cells under a navmesh route, which runs through corners and along borders where no one cell holds it."""

import numpy as np

from pathing.cells.steps import DIRECTION_OF
from scene.support.arrays import Bytes, Floats, Ints
from scene.support.kernels import kernel


@kernel(allocates=True)
def cells_along(steps: Bytes, depth: int, turns: Floats) -> Ints:
    """Legal steps through cells that the line crosses, or touches where it grazes a wall.

    `turns` are in half cells. The first and last are cell centres; the rest are corners with one blocked cell.
    """
    most = 1
    for row in range(1, len(turns)):
        most += int(abs(turns[row, 0] - turns[row - 1, 0]) + abs(turns[row, 1] - turns[row - 1, 1])) + 4
    cells, count = np.empty((most, 2), np.int64), 1
    cells[0, 0], cells[0, 1] = int(turns[0, 0]) // 2, int(turns[0, 1]) // 2
    for row in range(1, len(turns)):
        from_x, from_z = int(turns[row - 1, 0]), int(turns[row - 1, 1])
        dx, dz = int(turns[row, 0]) - from_x, int(turns[row, 1]) - from_z
        x, z = (from_x - (dx < 0)) // 2, (from_z - (dz < 0)) // 2
        while True:
            last_x, last_z = cells[count - 1, 0], cells[count - 1, 1]
            # Along a border either side will do, so keep to the last one until it is blocked.
            low_x, low_z = x - (dx == 0 and from_x % 2 == 0), z - (dz == 0 and from_z % 2 == 0)
            at_x, at_z = (low_x, low_z) if (last_x < x and dx == 0) or (last_z < z and dz == 0) else (x, z)
            if not steps[at_x * depth + at_z]:
                at_x, at_z = x + low_x - at_x, z + low_z - at_z
            if at_x != last_x and at_z != last_z:
                legal = steps[last_x * depth + last_z]
                if not legal >> DIRECTION_OF[at_x - last_x + 1, at_z - last_z + 1] & 1:  # Round the corner.
                    x_first = legal >> DIRECTION_OF[at_x - last_x + 1, 1] & 1
                    cells[count, 0], cells[count, 1] = (at_x, last_z) if x_first else (last_x, at_z)
                    count += 1
            if at_x != last_x or at_z != last_z:
                cells[count, 0], cells[count, 1] = at_x, at_z
                count += 1
            to_x, to_z = abs(2 * (x + (dx >= 0)) - from_x), abs(2 * (z + (dz >= 0)) - from_z)  # The next borders.
            if to_x >= abs(dx) and to_z >= abs(dz):
                break
            lead = to_x * abs(dz) - to_z * abs(dx)
            x, z = x + (lead <= 0) * (-1 if dx < 0 else 1), z + (lead >= 0) * (-1 if dz < 0 else 1)
    return cells[:count]
