"""What blocks a graph's nodes: its own tests, made again for a few cells and kept apart by object."""

import math
from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from pathing.cells.neighbours import NO_CELL
from pathing.scan.graph.nodes import NodeTests
from pathing.scan.graph.scan import Tested
from pathing.scan.graph.steps import erosion_of
from scene.physics.parts import TOUCH
from scene.shapes.solids import Solid
from scene.support.arrays import Ints


class NodeCause(NamedTuple):
    row: int
    cause: Literal["overlap", "steep", "no_ground", "cost", "eroded"]
    solid: Solid | None
    amounts: dict[str, float | None]  # As a Blocker has them.


def node_causes(tested: Tested, cells: Ints) -> Iterator[NodeCause]:
    """The reasons for blocked cells, by row, the most telling first."""
    tests, nodes = tested
    own = np.flatnonzero(~nodes.free[cells])
    yield from (found._replace(row=int(own[found.row])) for found in _failed_tests(tests, cells[own]))
    eroded = np.flatnonzero(nodes.free[cells])
    if len(eroded):
        origins = erosion_of(tests, nodes).origins[cells[eroded]]
        culprits = _culprits(tested, np.unique(origins[origins != NO_CELL]))
        for row, origin in zip(eroded.tolist(), origins.tolist(), strict=True):
            yield from (NodeCause(row, "eroded", solid, {}) for solid in culprits.get(origin, [None]))


def _failed_tests(tests: NodeTests, cells: Ints) -> Iterator[NodeCause]:
    feet, ground = tests.placed(cells)
    owners, radius = tests.level._inner.owners, tests.rules.bodies[0].radius
    for row, solid, gap in sorted(tests.collisions(feet), key=lambda found: (found[2], owners[found[1]].path)):
        yield NodeCause(row, "overlap", solid, {"depth": None if gap <= TOUCH else max(round(radius - gap, 6), 0.0)})
    for row in np.flatnonzero(tests.groundless(ground)).tolist():
        yield NodeCause(row, "no_ground", None, {})
    for row in np.flatnonzero(tests.steep(ground)).tolist():
        slope = math.degrees(math.acos(min(ground.normals[row, 1], 1.0)))
        yield NodeCause(row, "steep", ground.solids[row], {"slope": slope})
    forbidden = tests.rules.forbidden
    for row in np.flatnonzero(ground.met).tolist() if forbidden else ():
        if ground.solids[row].layer in forbidden:
            yield NodeCause(row, "cost", ground.solids[row], {})


def _culprits(tested: Tested, origins: Ints) -> dict[int, list[Solid | None]]:
    """For cells where erosion began, what blocks each or, for the top of a ledge, what it stands on."""
    tests, is_free = tested.tests, tested.nodes.free[origins]
    tops, blocked = origins[is_free], origins[~is_free]
    culprits = {cell: [solid] for cell, solid in zip(tops.tolist(), tests.placed(tops)[1].solids, strict=True)}
    for found in _failed_tests(tests, blocked):
        culprits.setdefault(int(blocked[found.row]), []).append(found.solid)
    return culprits
