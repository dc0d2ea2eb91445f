"""One column of the table of landmarks: Dijkstra's search in whole grains, with nothing to sort.

After Dial 1969, as `queues.buckets` is. No bucket is wider than a move, so the cells in one may be closed in any order.
This is quicker than `best_first.flood`, in a quarter of the memory, because a column need not be exact. It only must
not fall by more than a move costs, so any move may be counted as cheaper than it is. The searches round nothing.
"""

import math

import numpy as np
from numpy.typing import NDArray

from pathing.cells.neighbours import NO_DIRECTION, neighbour
from pathing.cells.steps import FIRST_DIRECTION, STRAIGHT, WHOLE_UNITS, GraphArrays, step_cost
from pathing.search.graph import Graph
from pathing.search.landmarks.bounds import FAR
from pathing.search.link_table import Grouped, link_at, rows_of
from pathing.search.pruning import DIAGONAL_FIRST
from scene.support.arrays import Ints
from scene.support.interrupts import checkpoint
from scene.support.kernels import kernel, signed, unsigned

Column = NDArray[np.uint32]
_RING = 1 << 14  # Buckets. A move that would reach beyond them counts as less.
_MOST_PER_STEP = 64  # Buckets to a step of ordinary cost. A move that is shorter than one bucket counts as nothing.
# The columns of an entry. Those of a bucket form a chain, and so do the spare ones. Row 0 is the end of any chain.
_NEXT, _CELL, _COST, _ARRIVAL = range(4)


def costs_in_grains(graph: Graph, landmarks: Ints, grain: float, *, towards: bool) -> Column:
    """Each cell's cost to the nearest of some landmarks, or else from it; FAR if that is too much or there is none."""
    links = None if graph.links is None else graph.links.by_head if towards else graph.links.by_tail
    width = STRAIGHT / grain * max(graph.least_cost / graph.common_cost, graph.usual_cost / _MOST_PER_STEP)
    shift = max(math.floor(math.log2(width)), 0)
    units = 1 / grain, STRAIGHT / graph.common_cost
    rows = 16 * math.isqrt(len(graph.steps))  # Enough for most floods' fronts.
    while True:
        costs = np.full(len(graph.steps), FAR, np.uint32)
        entries = np.empty((rows + len(landmarks), 4), np.uint32)
        if _flood(
            graph.arrays, links, graph.plain, units, shift, landmarks, costs, np.zeros(_RING, np.uint32), entries
        ):
            return costs
        rows *= 4


@kernel
def _flood(
    arrays: GraphArrays,
    links: Grouped | None,
    plain: bool,
    units: tuple[float, float],
    shift: int,
    landmarks: Ints,
    costs: Column,
    ring: Column,
    entries: NDArray[np.uint32],
) -> bool:
    """A cost's bucket is `cost >> shift`, and `ring` has the first entry of each. Returns False for lack of entries."""
    steps, lattice, cost, height = arrays
    per_grain, link_unit = units
    for row in range(len(entries)):
        entries[row, _NEXT] = max(row - 1, 0)
    spare = len(entries) - 1
    waiting = turn = work = 0

    def offer(cell: int, new_cost: int, arrival: int) -> None:
        nonlocal spare, waiting
        if new_cost < costs[unsigned(cell)]:
            costs[unsigned(cell)] = new_cost
            entry, bucket = unsigned(spare), unsigned(new_cost >> shift & (_RING - 1))
            spare = signed(entries[entry, _NEXT])
            entries[entry, _CELL], entries[entry, _COST], entries[entry, _ARRIVAL] = cell, new_cost, arrival
            entries[entry, _NEXT], ring[bucket] = ring[bucket], entry
            waiting += 1

    def after(so_far: int, move: float) -> int:
        grains = int(min(move * per_grain, (_RING - 1) << shift))
        return so_far + grains if grains >> shift else turn << shift

    for landmark in landmarks:
        offer(landmark, 0, NO_DIRECTION)
    while waiting:
        bucket = unsigned(turn & (_RING - 1))
        entry = unsigned(ring[bucket])
        if not entry:
            turn += 1
            continue
        ring[bucket], entries[entry, _NEXT] = entries[entry, _NEXT], spare
        spare = signed(entry)
        waiting -= 1
        cell, so_far = signed(entries[entry, _CELL]), signed(entries[entry, _COST])
        if so_far != costs[unsigned(cell)]:  # It has had a better offer since.
            continue
        work = checkpoint(work + 1)
        first, stop = rows_of(links, cell)
        if waiting + 8 + stop - first >= len(entries):
            return False
        onward, arrival = signed(steps[unsigned(cell)]), signed(entries[entry, _ARRIVAL])
        if plain and arrival != NO_DIRECTION:
            onward &= signed(DIAGONAL_FIRST[arrival & 7, steps[unsigned(neighbour(lattice, cell, arrival ^ 4))]])
        while onward:
            direction = signed(FIRST_DIRECTION[onward & 255])
            onward &= onward - 1
            other = neighbour(lattice, cell, direction)
            offer(other, after(so_far, step_cost(cost, height, cell, other, direction, WHOLE_UNITS)), direction)
        for row in range(first, stop):
            other, link_cost = link_at(links, row)
            offer(other, after(so_far, link_cost * link_unit), NO_DIRECTION)
    return True
