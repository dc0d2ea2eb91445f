"""Neighbourhood: a graph for plain Python, with cells as tuples and costs in metres."""

import math
import operator
import reprlib
from numbers import Real
from typing import Any

import numpy as np

from pathing.cells.neighbours import NO_CELL, neighbour
from pathing.cells.steps import CELL_WIDTHS, GraphArrays, is_legal, step_cost
from pathing.search.graph import Graph
from scene.support.arrays import Floats, Ints
from scene.support.axes import shown_column
from scene.support.kernels import kernel
from scene.support.words import point

Node = tuple[Any, ...]  # A cell as users hold it: (x, z), or the position of its centre.
Move = tuple[int, float]  # The cell that a step or a link leads to, and its cost in metres.


class Neighbourhood:
    """Translates between the numbers of cells and their nodes, which are positions if `by_position`."""

    def __init__(self, graph: Graph, by_position: bool) -> None:
        self.graph, self.cells, self.by_position = graph, graph.cells, by_position
        self._width = graph.cells.layout.width
        self._heights = graph.cells.heights

    def moves(self, cell: int) -> list[Move]:
        """Every legal step and link from a cell. Of two ways to one neighbour, only the cheaper."""
        graph, heads, costs = self.graph, np.empty(8, np.int64), np.empty(8)
        count = _steps_from(graph.arrays, cell, self._width * graph.common_cost, heads, costs)
        moves = dict(zip(heads[:count].tolist(), costs[:count].tolist(), strict=True))
        if graph.links is not None:
            firsts, heads, costs = graph.links.by_tail
            rows = slice(firsts[cell], firsts[cell + 1])
            moves.update(zip(heads[rows].tolist(), (costs[rows] * self._width).tolist(), strict=True))
        return list(moves.items())

    def node(self, cell: int) -> Node:
        x, z = column = self.cells.column(cell)
        if not self.by_position:
            return column
        (low_x, low_z), width = self.cells.layout.corner, self._width
        return low_x + (x + 0.5) * width, float(self._heights[cell]), low_z + (z + 0.5) * width

    def cell(self, node: Node) -> int:
        """The number of the cell that `as_node` gave, or NO_CELL outside the grid."""
        cells = self.cells
        if len(node) == 2:
            return cells.in_column(*node)
        face = cells.in_column(*cells.layout.column_at(node[0], node[2]))
        return NO_CELL if face == NO_CELL else cells.at_height(face, node[1])

    def inside(self, node: Node) -> int:
        """As `cell`, but it must be in the grid."""
        if (cell := self.cell(node)) == NO_CELL:
            raise ValueError(f"{self.words_for(node)} is outside the grid of shape {self.cells.layout.shape}")
        return cell

    def words_for(self, node: Node) -> str:
        return point(node) if len(node) == 3 else str(shown_column(node, self.cells.layout.shape))


def as_node(given: Any, role: str) -> Node:
    """Two integers or three numbers, as a tuple."""
    try:
        numbers = tuple(given)
        if len(numbers) == 2:
            return operator.index(numbers[0]), operator.index(numbers[1])
        if len(numbers) == 3 and all(isinstance(number, Real) and math.isfinite(number) for number in numbers):
            return tuple(map(float, numbers))
    except TypeError:
        pass
    raise ValueError(f"{role} must be a cell (two integers) or a position (three numbers), not {reprlib.repr(given)}")


@kernel
def _steps_from(arrays: GraphArrays, cell: int, unit: float, heads: Ints, costs: Floats) -> int:
    steps, lattice, cost, height = arrays
    count = 0
    for direction in range(8):
        if is_legal(steps, cell, direction):
            heads[count] = head = neighbour(lattice, cell, direction)
            costs[count] = unit * step_cost(cost, height, cell, head, direction, CELL_WIDTHS)
            count += 1
    return count
