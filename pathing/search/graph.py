"""Graph: all that a search sees of a grid, and the tables that are derived from it."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pathing.cells.cells import Cells
from pathing.cells.steps import GraphArrays, are_steps, label_regions, legal_steps, measure
from pathing.search.contract import FOUND, NO_CELLS, Found, Options, Taken
from pathing.search.landmarks.bounds import Landmarks
from pathing.search.link_table import NO_LINK, measure_with_links, usable_links
from pathing.search.reach import RegionGraph
from scene.support.arrays import Bools, Floats, Ints, read_only
from scene.support.frozen import quickly

# Whether the character hits a collider, or leaves the ground, between each pair of (n, 3) points on the ground.
Sweep = Callable[[Floats, Floats], Bools]
Search = Callable[["Graph", int, int, Options], Found]
_NO_LINKS = Taken()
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
        # Lines must be checked by `sweep`, which needs the scene. If steps were swept, they cannot do without it.
        self.swept, self.sweep = swept, sweep
        self.free = cells.walkable.data  # Quicker than numpy to ask for one cell.
        self.steps = legal_steps(cells, moves, cut_corners)
        self.links = usable_links(cells, self.steps)
        self.storeys = bool(cells.walkable[cells.face_count :].any())
        self.cost, self.least_cost = _unless_uniform(cells.cost, cells.walkable)
        # What kernels' costs must be multiplied by, since they leave out a cost that all cells share.
        self.common_cost = self.least_cost if self.cost is None else 1.0
        height, _ = _unless_uniform(cells.height, cells.walkable)
        self.height = None if height is None else read_only(height / cells.layout.width)
        self.uniform = self.cost is None and self.height is None
        cost, height = (_UNIFORM if values is None else values for values in (self.cost, self.height))
        self.arrays: GraphArrays = self.steps, self.lattice, cost, height
        # Whether jump point search applies.
        only_steps = cells.stack is None and self.links is None
        self.plain = only_steps and self.uniform and moves == 8 and not cut_corners and not self.barred
        self.prepared = False
        self.landmarks: Landmarks | None = None
        self.tables: dict[Any, Any] = {}  # What each search derives from the graph, under keys of its own.
        self._labels: memoryview | None = None

    @cached_property
    def barred(self) -> bool:
        """Whether a ledge or a thin obstacle forbids a step that the cells alone would allow."""
        if self.cells.barred is None:
            return False
        return bool((self.steps != legal_steps(self.cells.but(barred=None), self.moves, self.cut_corners)).any())

    @cached_property
    def unbarred(self) -> "Graph":
        """The graph with every step that the cells alone would allow."""
        return Graph(self.cells.but(barred=None), self.moves, self.cut_corners, swept=self.swept, sweep=self.sweep)

    @property
    def face(self) -> "Graph":
        """The graph of the face alone, whose cells have the same numbers as here."""
        return self if self.cells.stack is None else self._flattened

    @cached_property
    def _flattened(self) -> "Graph":
        return Graph(self.cells.flattened(), self.moves, self.cut_corners, swept=self.swept, sweep=self.sweep)

    @property
    def simplest(self) -> "Graph":
        """The face if nothing else can be walked on, since it is quicker to search; otherwise this graph."""
        return self if self.storeys or self.links else self.face

    @property
    def regions(self) -> NDArray[np.int32]:
        """The region of each cell, or NO_REGION. Steps connect a region; links play no part."""
        return np.asarray(self.label_regions())

    def label_regions(self) -> memoryview:
        if self._labels is None:
            labels = np.empty(len(self.steps), np.int32)
            label_regions(self.steps, self.lattice, self.cells.walkable, labels)
            self._labels = read_only(labels).data
        return self._labels

    def known_apart(self, start: int, goal: int) -> bool:
        """Whether regions have been labelled, and show that no route leads from one cell to the other."""
        labels = self._labels
        if labels is None or labels[start] == labels[goal]:
            return False
        return self.links is None or not self._forwards.reached(labels[start], until=labels[goal])[labels[goal]]

    def reaches(self, start: int, cells: Any) -> Any:
        """Whether a route leads from a walkable cell to another cell, or to each of an array or a slice of them."""
        if self.links is None:
            return self.regions[cells] == self.regions[start]
        return self._forwards.reached(self.regions[start])[self.regions[cells]]

    def reached_from(self, goal: int, cells: Any) -> Any:
        """As `reaches`, the other way: whether a route leads from each of the cells to a walkable goal."""
        if self.links is None:
            return self.reaches(goal, cells)
        return self._backwards.reached(self.regions[goal])[self.regions[cells]]

    @cached_property
    def _forwards(self) -> RegionGraph:
        assert self.links is not None
        return RegionGraph(self.regions, self.links.tails, self.links.heads)

    @cached_property
    def _backwards(self) -> RegionGraph:
        assert self.links is not None
        return RegionGraph(self.regions, self.links.heads, self.links.tails)

    def allows(self, cells: Ints) -> Bools:
        """Whether each of the n - 1 moves along n cells is a legal step or a link."""
        legal = are_steps(self.steps, self.lattice, cells[:-1], cells[1:])
        legal[self.links_along(cells).at_cells] = True
        return legal

    def collides(self, line: Floats) -> bool:
        """Whether the character is stopped along a line like `Found.line`. Only a scene can show that."""
        if self.sweep is None or len(line) < 2:
            return False
        points = self.in_world(line)
        return bool(self.sweep(points[:-1], points[1:]).any())

    def links_along(self, cells: Ints) -> Taken:
        """The links that are taken by moving from cell to cell."""
        rows = NO_CELLS if self.links is None else self.links.between(cells[:-1], cells[1:])
        starts = np.flatnonzero(rows != NO_LINK)
        return Taken(rows[starts], starts, starts)

    @cached_property
    def usual_cost(self) -> float:
        """The median of a sample of `cost`, or 1 without it. Only the speed of a search depends on it."""
        if self.cost is None:
            return 1.0
        stride = 1 + 2 * (len(self.steps) // 2000)
        sample = self.cost[::stride][self.cells.walkable[::stride]]
        return float(np.median(sample)) if len(sample) else self.least_cost

    def walked(self, cells: Ints, expanded: int, events: Floats | None = None) -> Found:
        """The result for a route that moves from cell to cell, by steps and links."""
        if self.links is None:
            return self.found(cells, expanded, *measure(self.arrays, cells), events)
        taken = np.empty((2, len(cells)), np.int64)
        count, length, cost = measure_with_links(self.arrays, self.links.by_tail, self.common_cost, cells, taken)
        rows, starts = taken[:, :count].copy()
        return Found(FOUND, expanded, cells, length, cost, None, events, Taken(self.links.rows[rows], starts, starts))

    def found(self, cells: Ints, expanded: int, length: float, cost: float, events: Floats | None) -> Found:
        """The result for steps that a kernel has measured, in cell widths and without `common_cost`."""
        return quickly(Found, (FOUND, expanded, cells, length, cost * self.common_cost, None, events, _NO_LINKS, True))

    def joined(self, legs: list[Found], rows: Ints) -> Found:
        """One route from its legs, and the rows of `cells.links` that lead from each leg to the next."""
        if not len(rows):
            return legs[0]
        cells, links = self.cells, self.cells.links
        assert links is not None
        spans = np.linalg.norm(cells.centers(links.heads[rows]) - cells.centers(links.tails[rows]), axis=1)
        lines = [leg.line for leg in legs if leg.line is not None]
        at_cells = np.cumsum([len(leg.cells) for leg in legs[:-1]]) - 1
        at_points = np.cumsum([len(line) for line in lines[:-1]]) - 1 if lines else at_cells
        return legs[0]._replace(
            cells=np.concatenate([leg.cells for leg in legs]),
            length=sum(leg.length for leg in legs) + float(spans.sum()) / cells.layout.width,
            cost=sum(leg.cost for leg in legs) + float(links.cost[rows].sum()) / cells.layout.width,
            line=np.vstack(lines) if lines else None,
            links=Taken(rows, at_cells, at_points),
        )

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
