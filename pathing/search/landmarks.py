"""A heuristic that knows about walls.

Goldberg and Harrelson 2005, "Computing the Shortest Path: A* Search Meets Graph Theory": if every cell knows its true
distance to a landmark, then no route between two cells is shorter than the difference of their distances.

Distances are kept modulo 2³². The difference, read as a signed number, is then a distance round a circle: never more
than the true one, still consistent, and exact in half the memory.
"""

import numpy as np
from numpy.typing import NDArray

from pathing.search.best_first import COST_SO_FAR, MARK, Scratch, explore
from pathing.search.graph import Graph
from scene.frozen import Floats
from scene.kernels import kernel

COUNT = 8
Landmarks = NDArray[np.int32]  # (cells, COUNT)
NO_LANDMARKS = np.empty((0, COUNT), np.int32)


def build_landmarks(graph: Graph) -> Landmarks:
    """Spread landmarks over the largest region of a uniform graph, each as far as possible from those before."""
    regions = graph.regions
    sizes = np.bincount(regions + 1)[1:]
    if not sizes.size:
        return NO_LANDMARKS
    landmark = int(np.argmax(regions == sizes.argmax()))
    table, to_nearest = np.zeros((len(regions), COUNT), np.int32), np.full(len(regions), np.inf, np.float32)
    scratch = Scratch()  # Its own, as a flood touches every page and the thread's would keep them.
    for column in range(COUNT):
        explored = explore(graph, np.array([landmark]), scratch=scratch)
        landmark = _store(explored.nodes, explored.stamp, table, column, to_nearest)
    return table


@kernel
def _store(nodes: Floats, stamp: float, table: Landmarks, column: int, to_nearest: NDArray[np.float32]) -> int:
    """Copy a flood into a column, and return the cell that is farthest from every landmark so far."""
    farthest, greatest = 0, -1.0
    for cell in range(len(table)):
        if nodes[cell, MARK] >= stamp:
            table[cell, column] = np.int64(nodes[cell, COST_SO_FAR])
            to_nearest[cell] = min(to_nearest[cell], nodes[cell, COST_SO_FAR])
            if to_nearest[cell] > greatest:
                farthest, greatest = cell, to_nearest[cell]
    return farthest


@kernel(inner=True)
def lower_bound(table: Landmarks, cell: int, goal: int) -> int:
    bound = 0
    for column in range(COUNT):
        bound = max(bound, abs(np.int64(np.int32(table[np.uint64(cell), column] - table[np.uint64(goal), column]))))
    return bound
