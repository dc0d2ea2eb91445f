"""Graph: all that a search sees of a grid, and the tables that are derived from it."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pathing.cells.steps import label_regions, legal_steps
from pathing.search.contract import FOUND, Found, measure
from scene.support.arrays import Bools, Bytes, Floats, Ints, read_only

# Whether the character's body hits anything between each pair of points, which are rows as in `Found.line`.
Sweep = Callable[[Floats, Floats], Bools]
# A graph's steps, depth, cost and height, with empty arrays for None, so that one compilation serves every graph.
Terrain = tuple[Bytes, int, Floats, Floats]
_UNIFORM = read_only(np.empty(0))


class Graph:
    """Cells by index, `x * depth + z`, each with a byte of legal steps. Nothing here may be written to.

    `cost` and `height` (in cell widths) are flat arrays, or None when every walkable cell has the same.
    A step costs its 3D length times the mean cost of its two cells; with `cost` None, times `least_cost`.
    """

    def __init__(
        self,
        walkable: Bools,
        height: Floats | None,
        cost: Floats | None,
        barred: Bytes | None,
        moves: int,
        cut_corners: bool,
        *,
        swept: bool = False,
        sweep: Sweep | None = None,
    ) -> None:
        # Whether each step was swept against meshes, as any shortcut then must be; and the means, given a scene.
        self.swept, self.sweep = swept, sweep
        self.walkable, self.moves, self.cut_corners = walkable, moves, cut_corners
        self.shape, self.depth = walkable.shape, walkable.shape[1]
        self.free = walkable.reshape(-1).data  # Quicker than numpy to ask for one cell.
        self.steps = legal_steps(walkable, barred, moves, cut_corners)
        # Whether a ledge or a thin obstacle forbids a step that the cells alone would allow.
        self.barred = barred is not None and (self.steps != legal_steps(walkable, None, moves, cut_corners)).any()
        self.cost, self.least_cost = _unless_uniform(cost, walkable)
        self.height, _ = _unless_uniform(height, walkable)
        self.uniform = self.cost is None and self.height is None
        # Whether jump point search applies.
        self.plain = self.uniform and moves == 8 and not cut_corners and not self.barred
        self.labels: memoryview | None = None  # `regions`, once they have been built.
        self.prepared = False
        self.tables: dict[str, Any] = {}  # What each search derives from the graph, under keys of its own.

    @cached_property
    def regions(self) -> NDArray[np.int32]:
        """The region of each cell, or -1."""
        regions = np.empty(len(self.steps), np.int32)
        label_regions(self.steps, self.walkable.reshape(-1), self.depth, regions)
        self.labels = regions.data
        return regions

    @cached_property
    def terrain(self) -> Terrain:
        cost, height = (_UNIFORM if values is None else values for values in (self.cost, self.height))
        return self.steps, self.depth, cost, height

    @cached_property
    def usual_cost(self) -> float:
        """The median of a sample of `cost`, or 1 without it. Only the speed of a search depends on it."""
        if self.cost is None:
            return 1.0
        stride = 1 + 2 * (len(self.steps) // 2000)
        sample = self.cost[::stride][self.walkable.reshape(-1)[::stride]]
        return float(np.median(sample)) if len(sample) else self.least_cost

    def note_flood(self) -> None:
        """A search ran out of cells. Labels cost less than that did, and answer the next such query at once."""
        self.regions  # noqa: B018

    def prepare(self) -> None:
        from pathing.search.jps import jps

        self.note_flood()
        if self.plain and not self.prepared:
            jps.prepare(self)
        self.prepared = True

    def indices(self, cells: Ints) -> Ints:
        """The index of each of (n, 2) cells, which must lie inside."""
        return cells[:, 0] * self.depth + cells[:, 1]

    def walked(self, cells: Ints, expanded: int, events: Floats | None = None) -> Found:
        """The result for a route that steps from cell to cell."""
        length, cost = measure(cells, self.depth, self.cost, self.height)
        return Found(
            FOUND, expanded, cells, length, cost * self.least_cost if self.cost is None else cost, None, events
        )


def _unless_uniform(values: Floats | None, walkable: Bools) -> tuple[Floats | None, float]:
    """The values as a flat array unless all walkable cells agree, and their least."""
    if values is None or not walkable.any():
        return None, 1.0
    used = values[walkable]
    least = float(used.min())
    if least == used.max():
        return None, least
    flat = values.reshape(-1)
    flat.setflags(write=False)  # One array type, so one compilation.
    return flat, least
