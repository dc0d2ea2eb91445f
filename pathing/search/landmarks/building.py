"""Filling the table of landmarks, a few at a time, with their floods on all cores."""

import math

import numpy as np

from pathing.cells.steps import STRAIGHT
from pathing.search.graph import Graph
from pathing.search.landmarks.bounds import FAR, NO_LANDMARKS, Landmarks, Table
from pathing.search.landmarks.flooding import Column, costs_in_grains
from pathing.search.landmarks.placing import Island, islands_of
from scene.support.arrays import Bools, Ints
from scene.support.interrupts import checkpoint
from scene.support.kernels import kernel
from scene.support.threads import on_all_cores

FEW_COLUMNS, MANY_COLUMNS = 8, 32
_MOST_ENTRIES = 1 << 28  # A gigabyte. A huge grid gets fewer columns, down to FEW_COLUMNS.
_MOST_AT_ONCE = 8  # Landmarks that are placed together. It is not the number of cores, so that all machines agree.
_CACHE_LINE = 64


def build_landmarks(graph: Graph, columns: int) -> Landmarks:
    islands = islands_of(graph)
    if not islands:
        return NO_LANDMARKS
    while columns > FEW_COLUMNS and columns * len(graph.steps) > _MOST_ENTRIES:
        columns //= 2
    symmetric = graph.links is None or graph.links.are_symmetric
    total = columns if symmetric else columns // 2
    table = _aligned_table(len(graph.steps), columns)

    def fill(cells: list[Ints], first: int, grain: float) -> None:
        """Flood from some landmarks of each island, into the columns from `first` on."""
        by_column = np.column_stack(cells)

        def flood(job: tuple[int, bool]) -> None:
            row, towards = job
            costs = costs_in_grains(graph, by_column[row], grain, towards=towards)
            _store(costs, graph.cells.walkable, towards, table, first + row + (0 if towards else total))

        ways = [True] if symmetric else [True, False]
        on_all_cores(flood, [(row, towards) for row in range(len(by_column)) for towards in ways])

    grain = _likely_grain(graph)
    extremes = [island.extremes() for island in islands]
    placed = len(extremes[0])
    fill(extremes, 0, grain)
    while _is_nearly_full(table[:, :placed], islands[0]):
        grain *= 4
        fill(extremes, 0, grain)
    while placed < total:
        count = min(placed, total - placed, _MOST_AT_ONCE)
        fill([island.next_landmarks(table[:, :placed], count) for island in islands], placed, grain)
        placed += count
    return table, grain, True, symmetric


def _likely_grain(graph: Graph) -> float:
    """One in which a walk along two sides of the grid fits the table. A power of two divides without rounding."""
    way_across = sum(graph.cells.layout.shape) * STRAIGHT * graph.usual_cost
    grain = 2.0 ** math.ceil(math.log2(way_across / FAR))
    return max(grain, 1.0) if graph.uniform else grain


def _is_nearly_full(known: Table, island: Island) -> bool:
    """Whether routes are so long, as in a maze, that the costs to later landmarks might not fit."""
    costs = known[island.candidates]
    return bool(np.quantile(costs[costs < FAR], 0.9) > FAR * 2 / 3)


def _aligned_table(rows: int, columns: int) -> Table:
    """No row lies across more lines of the cache than it must."""
    entries = np.zeros(rows * columns + _CACHE_LINE, np.uint32)
    first = -entries.ctypes.data % _CACHE_LINE // entries.itemsize
    return entries[first : first + rows * columns].reshape(rows, columns)


@kernel
def _store(costs: Column, walkable: Bools, towards: bool, table: Table, column: int) -> None:
    work = 0
    for cell in range(len(table)):
        work = checkpoint(work + 1)
        if walkable[cell]:
            table[cell, column] = costs[cell] if towards else FAR - costs[cell]
