"""Which regions lead to which. Steps go both ways, so only links make a direction matter."""

import numpy as np
from numpy.typing import NDArray

from pathing.cells.steps import NO_REGION
from pathing.search.link_table import grouped
from scene.support.arrays import Bools, Ints
from scene.support.kernels import kernel


class RegionGraph:
    """Regions, with an edge wherever a link leads from one to another."""

    def __init__(self, regions: NDArray[np.int32], tails: Ints, heads: Ints) -> None:
        self._count = int(regions.max()) + 1
        edges = np.unique(regions[tails].astype(np.int64) * self._count + regions[heads])
        sources, targets = np.divmod(edges, self._count)
        self._begins, self._targets = grouped(sources, self._count, targets)

    def reached(self, region: int, until: int = NO_REGION) -> Bools:
        """Whether each region can be reached from one, with NO_REGION last. It stops as soon as `until` is."""
        reached = np.zeros(self._count + 1, dtype=bool)
        reached[region] = True
        if region != NO_REGION:
            _spread(self._begins, self._targets, int(region), int(until), reached, np.empty(self._count, np.int64))
        return reached


@kernel
def _spread(begins: NDArray[np.int32], targets: Ints, source: int, until: int, reached: Bools, queue: Ints) -> None:
    queue[0] = source
    head, tail = 0, 1
    while head < tail and not reached[until]:
        region = queue[head]
        head += 1
        for target in targets[begins[region] : begins[region + 1]]:
            if not reached[target]:
                reached[target] = True
                queue[tail] = target
                tail += 1
