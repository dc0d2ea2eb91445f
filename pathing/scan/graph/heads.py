"""A height test of every layer puts the nodes under a character on its head, where no step leads."""

import numpy as np

from pathing.cells.cells import Cells
from pathing.cells.neighbours import NO_CELL
from pathing.scan.graph.nodes import NodeTests
from scene.formats.unlayered import walkers
from scene.shapes.solids import Solid
from scene.support.arrays import Floats, Ints

_WIDEST = 5.0  # Metres. Anything wider is no character.


def bodies_under(tests: NodeTests, cells: Ints) -> list[Solid | None]:
    """For each cell, the character's collider that it stands on, if it stands on one."""
    level, grounds = tests.level, tests.placed(cells)[1].solids
    if not any(solid and solid.bounds[3] - solid.bounds[0] < _WIDEST for solid in grounds):
        return [None] * len(cells)  # Which spares most points a look at every object.
    bodies = {level.objects[member]._inner.solid for member in walkers(level)}
    return [solid if solid in bodies else None for solid in grounds]


def cell_beside(tests: NodeTests, cells: Cells, point: Floats, body: Solid) -> int:
    """The walkable cell round a character's collider that is nearest to a point and on no character, or NO_CELL."""
    reach = cells.layout.width
    near = cells.under(np.subtract(body.bounds[:3], reach), np.add(body.bounds[3:], reach))
    near = near[cells.walkable[near] & np.array([solid is None for solid in bodies_under(tests, near)])]
    foot = point[0], min(point[1], body.bounds[1]), point[2]
    return int(near[np.square(cells.centers(near) - foot).sum(axis=1).argmin()]) if len(near) else NO_CELL
