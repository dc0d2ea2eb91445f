"""Graph: all that a search sees of a grid, and the tables that are derived from it."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pathing.cells.cells import Cells
from pathing.cells.steps import Terrain, label_regions, legal_steps, mark_legal, measure
from pathing.search.contract import FOUND, Found
from scene.support.arrays import Bools, Floats, Ints, read_only

# Whether the character's body hits a collider between each pair of (n, 3) points on the ground.
Sweep = Callable[[Floats, Floats], Bools]
_UNIFORM = read_only(np.empty(0))


class Graph:
    """A grid's cells under one set of rules, each with a byte of legal steps. Nothing here may be written to.

    `cost` and `height` (in cell widths) are None when every walkable cell has the same.
    """

    def __init__(
        self, cells: Cells, moves: int, cut_corners: bool, *, swept: bool = False, sweep: Sweep | None = None
    ) -> None:
        self.cells, self.lattice = cells, cells.lattice
        self.moves, self.cut_corners = moves, cut_corners
        # If steps were swept against colliders, shortcuts must be too. `sweep` does that, and needs the scene.
        self.swept, self.sweep = swept, sweep
        self.free = cells.walkable.data  # Quicker than numpy to ask for one cell.
        self.steps = legal_steps(cells, moves, cut_corners)
        # Whether a ledge or a thin obstacle forbids a step that the cells alone would allow.
        self.barred = cells.barred is not None and bool(
            (self.steps != legal_steps(cells.but(barred=None), moves, cut_corners)).any()
        )
        self.cost, self.least_cost = _unless_uniform(cells.cost, cells.walkable)
        # What kernels' costs must be multiplied by, since they leave out a cost that all cells share.
        self.common_cost = self.least_cost if self.cost is None else 1.0
        height, _ = _unless_uniform(cells.height, cells.walkable)
        self.height = None if height is None else read_only(height / cells.layout.width)
        self.uniform = self.cost is None and self.height is None
        cost, height = (_UNIFORM if values is None else values for values in (self.cost, self.height))
        self.terrain: Terrain = self.steps, self.lattice, cost, height
        # Whether jump point search applies.
        self.plain = self.uniform and moves == 8 and not cut_corners and not self.barred
        self.prepared = False
        self.tables: dict[str, Any] = {}  # What each search derives from the graph, under keys of its own.
        self._labels: memoryview | None = None

    @property
    def regions(self) -> NDArray[np.int32]:
        """The region of each cell, or NO_REGION."""
        return np.asarray(self.label_regions())

    def label_regions(self) -> memoryview:
        if self._labels is None:
            labels = np.empty(len(self.steps), np.int32)
            label_regions(self.steps, self.lattice, self.cells.walkable, labels)
            self._labels = read_only(labels).data
        return self._labels

    def known_apart(self, start: int, goal: int) -> bool:
        """Whether regions have been labelled, and show that no route leads from one cell to the other."""
        return self._labels is not None and self._labels[start] != self._labels[goal]

    def reaches(self, start: int, cells: Any) -> Any:
        """Whether a route leads from a walkable cell to another cell, or to each of an array or a slice of them."""
        return self.regions[cells] == self.regions[start]

    def allows(self, cells: Ints) -> Bools:
        """Whether each of the n - 1 steps along n cells is legal."""
        legal = np.empty(len(cells) - 1, dtype=bool)
        mark_legal(self.steps, self.lattice, cells[:-1].copy(), cells[1:].copy(), legal)
        return legal

    @cached_property
    def usual_cost(self) -> float:
        """The median of a sample of `cost`, or 1 without it. Only the speed of a search depends on it."""
        if self.cost is None:
            return 1.0
        stride = 1 + 2 * (len(self.steps) // 2000)
        sample = self.cost[::stride][self.cells.walkable[::stride]]
        return float(np.median(sample)) if len(sample) else self.least_cost

    def walked(self, cells: Ints, expanded: int, events: Floats | None = None) -> Found:
        """The result for a route that steps from cell to cell."""
        length, cost = measure(self.terrain, cells)
        return Found(FOUND, expanded, cells, length, cost * self.common_cost, None, events)

    def in_world(self, line: Floats) -> Floats:
        """A `Found.line` as (m, 3) world points."""
        cells = self.cells
        y = line[:, 2] * cells.layout.width if line.shape[1] == 3 else cells.heights[cells.walkable.argmax()]
        return np.insert(cells.layout.to_world(line[:, :2]), 1, y, axis=1)


def _unless_uniform(values: Floats | None, walkable: Bools) -> tuple[Floats | None, float]:
    """The values unless all walkable cells agree, and their least."""
    if values is None or not walkable.any():
        return None, 1.0
    used = values[walkable]
    least = float(used.min())
    return None if least == used.max() else values, least
