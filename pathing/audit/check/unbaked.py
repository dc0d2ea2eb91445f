"""Solid colliders that a NavMesh knows nothing of, so that its agents walk through them."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from pathing.audit.middles import region_middles
from pathing.audit.subject import Subject, patrolling
from pathing.cells.steps import NO_REGION
from pathing.routing.approach import onto_the_mesh
from pathing.scan.rules import Body
from scene.bake_input import is_fixed
from scene.physics.index import Index
from scene.support.arrays import Bools
from scene.support.values import Vector

_KNEE = 0.5  # Metres. A lower collider is a ramp laid over stairs, or something to step over.


class Unbaked(NamedTuple):
    path: str
    position: Vector
    cells: int


def unbaked_colliders(subject: Subject) -> list[Unbaked]:
    """Those that the middle of an agent can get into, by the area that they stand on, largest first."""
    level, cells = subject.scene, subject.cells
    moving = set(patrolling(level))
    # An object with no parts is baked as its collider, or else it is a walker's body.
    solids = [
        solid
        for solid, item in level._inner.owners.items()
        if item._inner.bake_parts is not None and is_fixed(item) and solid not in moving
    ]
    reached, width = _reached(subject), cells.layout.width
    low = max(subject.rules.max_step, _KNEE) + width
    axis = Body((), 0.75 * width, low, max(0.75 * subject.grid.settings["agent_height"] - low, 0.0))
    under = [cells.under(np.array(solid.bounds[:3]) - width, np.array(solid.bounds[3:]) + width) for solid in solids]
    near = np.unique(np.concatenate([np.empty(0, np.int64), *(some[reached[some]] for some in under)]))
    if not len(near):
        return []
    feet, rows = cells.centers(near), defaultdict(list)
    for row, solid, _ in axis._replace(layers=level.layers).contacts(Index(solids), feet):
        rows[level._inner.owners[solid].path].append(row)
    found = []
    for path, own in rows.items():
        x, y, z = feet[own][np.square(feet[own] - feet[own].mean(axis=0)).sum(axis=1).argmin()].tolist()
        found.append(Unbaked(path, (x, y, z), len(own)))
    return sorted(found, key=lambda one: (-one.cells, one.path))


def _reached(subject: Subject) -> Bools:
    """The cells that the scene's walkers can get to or, if none is on the mesh, that its largest island leads to."""
    level, graph = subject.scene, subject.grid._inner.graph()
    sizes, middles = region_middles(subject.grid)
    starts = filter(None, (level.player, *(agent.position for agent in level.agents)))
    homes = {subject.region_at(onto_the_mesh(subject.grid, start)) for start in starts} - {NO_REGION}
    is_reached = np.any([graph.reaches(middles[home], middles) for home in homes or [sizes.argmax()]], axis=0)
    return np.append(is_reached, False)[graph.regions]
