"""Where landmarks go. One helps most when it lies beyond the goal, so they belong far out and far from each other."""

import numpy as np
from numpy.typing import NDArray

from pathing.search.graph import Graph
from pathing.search.landmarks.bounds import FAR, Table
from scene.support.arrays import Ints

Labels = NDArray[np.int32]
_SAMPLE = 10_000  # A sample of the cells is enough to choose from.
# An island is cells that no step or link joins to any other. Only the largest few are worth landmarks.
_MOST_ISLANDS = 8
# One-way links may part an island into pieces. A piece gets no landmark if another is this many times its size.
_DWARFED = 16


class Island:
    """The cells that may become landmarks of one island. Islands share the table's columns, as no flood leaves one."""

    def __init__(self, candidates: Ints) -> None:
        self.candidates = candidates

    def extremes(self) -> Ints:
        """Two landmarks to begin with, before any cost is known."""
        return self.candidates[[0, -1]]

    def next_landmarks(self, known: Table, count: int) -> Ints:
        """`count` more, given the columns that have been filled. Those also say how far the new ones lie apart."""
        costs = np.ascontiguousarray(known[self.candidates].T, np.float32) / FAR
        # A cell that cannot get to a landmark counts as the farthest that can, or all landmarks would go to such cells.
        costs = np.minimum(costs, costs.max(axis=1, keepdims=True, where=costs < 1, initial=0))
        to_nearest = costs.min(axis=0)
        to_all = costs.sum(axis=0)
        chosen = []
        for _ in range(count):
            # The cube keeps landmarks on the rim. Of the powers tried on the Moving AI maps, it did best.
            chosen.append((to_nearest * to_all * to_all * to_all).argmax())
            apart = np.abs(costs - costs[:, chosen[-1:]]).max(axis=0)
            to_nearest = np.minimum(to_nearest, apart)
            to_all += apart
        return self.candidates[chosen]


def islands_of(graph: Graph) -> list[Island]:
    """The largest islands, in order."""
    stride = 1 + 2 * (len(graph.steps) // (2 * _SAMPLE))
    cells = stride * np.flatnonzero(graph.cells.walkable[::stride])
    islands, pieces = _islands_and_pieces(graph, graph.regions[cells])
    sizes = np.bincount(islands)
    piece_sizes = np.bincount(pieces)[pieces]
    largest = []
    for island in np.argsort(-sizes, kind="stable")[: min(_MOST_ISLANDS, np.count_nonzero(sizes))]:
        own = np.flatnonzero(islands == island)
        largest.append(Island(cells[own[_DWARFED * piece_sizes[own] > piece_sizes[own].max()]]))
    return largest


def _islands_and_pieces(graph: Graph, regions: Labels) -> tuple[Labels, Labels]:
    """For each of some regions its island, and its piece: the regions that it leads both to and from."""
    if graph.links is None:
        return regions, regions
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    count = graph.regions.max() + 1
    ends = graph.regions[graph.links.tails], graph.regions[graph.links.heads]
    joins = csr_array((np.ones(len(ends[0])), ends), shape=(count, count))
    islands, pieces = (connected_components(joins, connection=kind)[1] for kind in ("weak", "strong"))
    return islands[regions], pieces[regions]
