"""From a graph's nodes to cells: which neighbours are joined, and what erosion takes away."""

from typing import NamedTuple

import numpy as np

from pathing.cells.cells import Cells
from pathing.cells.neighbours import DX, DZ, NO_CELL
from pathing.scan.graph.nodes import Nodes, NodeTests
from scene.support.arrays import Bools, Ints

_STRAIGHT = (0, 2, 4, 6)
_ROUNDING = 1e-6  # Metres, so that a step of just max_step is taken.


class Erosion(NamedTuple):
    walkable: Bools
    # For an eroded cell, where the erosion began: a blocked cell, the top of a ledge, or NO_CELL for the grid's edge.
    origins: Ints


def joined_cells(tests: NodeTests, nodes: Nodes) -> Cells:
    rules = tests.rules
    height = nodes.height if rules.ground else None
    cost = nodes.cost if rules.costs else None
    cells = Cells(tests.layout, rules.default_height, walkable=nodes.free, height=height, cost=cost)
    low_enough = _low_enough(tests, nodes, cells)
    walkable = _eroded(cells, low_enough, tests.graph.erosion).walkable
    beside = [walkable & cells.of_neighbours(walkable, direction, False) for direction in range(8)]
    joined = [free & low for free, low in zip(beside, low_enough, strict=True)]
    # Even a graph that cuts corners never squeezes between two blocked nodes.
    for diagonal in (1, 3):
        has_flank = joined[diagonal - 1] | joined[diagonal + 1]
        far_flanks = joined[diagonal + 3] | joined[(diagonal + 5) % 8]
        joined[diagonal] &= has_flank & cells.of_neighbours(far_flanks, diagonal, False)
    barred = np.zeros(len(cells), np.uint8)
    for direction in range(4):
        barred |= (beside[direction] & ~joined[direction]).view(np.uint8) << direction
    return cells.but(walkable=walkable, barred=barred)


def erosion_of(tests: NodeTests, nodes: Nodes) -> Erosion:
    cells = Cells(tests.layout, tests.rules.default_height, walkable=nodes.free, height=nodes.height)
    return _eroded(cells, _low_enough(tests, nodes, cells), tests.graph.erosion)


def _low_enough(tests: NodeTests, nodes: Nodes, cells: Cells) -> list[Bools]:
    """For each direction, the cells whose neighbour is no more than a step higher or lower."""
    most, found = tests.rules.max_step + _ROUNDING, []
    for direction in range(4):
        rise = cells.of_neighbours(nodes.height, direction, np.nan) - nodes.height
        is_low = np.abs(rise) <= most
        if tests.graph.step_uses_slope:
            # Each node's ground is followed to the border between the two, with its slope's sine for the tangent.
            fall = nodes.normal @ np.array([DX[direction], 0, DZ[direction]]) * (tests.layout.width / 2)
            is_low |= np.abs(rise + fall + cells.of_neighbours(fall, direction, 0)) <= most
        found.append(is_low)
    return found + [cells.of_neighbours(found[direction], direction + 4, False) for direction in range(4)]


def _eroded(cells: Cells, low_enough: list[Bools], rounds: int) -> Erosion:
    """Each round blocks, all at once, the cells that lack one of their four straight steps."""
    walkable, origins = cells.walkable, np.arange(len(cells))
    for _ in range(rounds):
        if not walkable.any():
            break
        kept = walkable.copy()
        for direction in _STRAIGHT:
            is_free = cells.of_neighbours(walkable, direction, False)
            lost = np.flatnonzero(kept & ~(is_free & low_enough[direction]))
            others = cells.neighbours(lost, direction)
            is_top = is_free[lost] & (cells.heights[lost] > cells.heights[others])
            causes = np.where(is_free[lost], others, origins[others])
            origins[lost] = np.where(others == NO_CELL, NO_CELL, np.where(is_top, lost, causes))
            kept[lost] = False
        walkable = kept
    return Erosion(walkable, origins)
