"""ALT: a heuristic that knows about walls, from landmarks and the triangle inequality.

Goldberg and Harrelson 2005, "Computing the Shortest Path: A* Search Meets Graph Theory": if every cell knows its true
distance to a landmark, then no route between two cells is shorter than the difference of their distances.

Distances are kept modulo 2³². The difference, read as a signed number, is then a distance round a circle: never more
than the true one, still consistent, and exact in half the memory.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pathing.cells.neighbours import DX, DZ
from pathing.search.best_first import WHOLE_NODE, explore, new_scratch
from pathing.search.graph import Graph
from scene.support.kernels import kernel, signed, unsigned
from scene.support.threads import on_all_cores

COUNT = 8
Landmarks = NDArray[np.int32]  # (cells, COUNT)
NO_LANDMARKS = np.empty((0, COUNT), np.int32)


def build_landmarks(graph: Graph) -> Landmarks:
    """Put landmarks round the edge of a uniform graph's largest region, and flood from each on all cores."""
    stride = 1 + 2 * (len(graph.steps) // 40_000)  # A sample of the cells is enough to choose from.
    sample = graph.regions[::stride]
    if sample.max() < 0:
        return NO_LANDMARKS
    cells = stride * np.flatnonzero(sample == np.bincount(sample[sample >= 0]).argmax())
    spots = graph.cells.columns(cells)
    low, high = spots.min(axis=0), spots.max(axis=0)
    rim = low + (high - low) * (1 + np.column_stack([DX, DZ])) / 2  # The corners, and the middle of each side.
    table = np.zeros((len(graph.steps), COUNT), np.int32)
    scratch = new_scratch()  # Its own, as a flood touches every page and the threads' would keep them.

    def fill(column: int) -> None:
        landmark = cells[np.square(spots - rim[column]).sum(axis=1).argmin()]
        explored = explore(graph, np.array([landmark]), scratch=scratch)
        _store(explored.nodes.view(WHOLE_NODE), explored.stamp, table, column)

    on_all_cores(fill, range(COUNT))
    return table


@kernel
def _store(nodes: NDArray[Any], stamp: int, table: Landmarks, column: int) -> None:
    for cell in range(len(table)):
        if nodes[cell]["mark"] >= stamp:
            table[cell, column] = nodes[cell]["cost_so_far"]


@kernel(inner=True)
def lower_bound(table: Landmarks, cell: int, goal: int) -> int:
    bound = 0
    for column in range(COUNT):
        bound = max(bound, abs(signed(np.int32(table[unsigned(cell), column] - table[unsigned(goal), column]))))
    return bound
