"""From surfaces to cells: one surface of each column becomes its face, and the others are numbered after those."""

from typing import NamedTuple

import numpy as np

from pathing.cells.cells import Cells, neighbour_windows
from pathing.cells.layout import Layout
from pathing.cells.neighbours import NO_CELL
from pathing.cells.stack import Numbers, Stack, stack_of
from pathing.scan.rules import Rules
from pathing.scan.surfaces import Surfaces
from scene.support.arrays import AnyArray, Floats


class Face(NamedTuple):
    surfaces: Numbers  # The one that each column shows, or NO_CELL.
    void_height: Floats | float  # The height of each column that shows none.


def highest(surfaces: Surfaces, rules: Rules) -> Face:
    first = surfaces.first
    return Face(np.where(first[:-1] < first[1:], first[:-1], NO_CELL), rules.default_height)


def numbered(layout: Layout, default_height: float, rules: Rules, surfaces: Surfaces, face: Face) -> Cells:
    shown = face.surfaces != NO_CELL
    numbers = np.full(len(surfaces.height), NO_CELL, np.int32)
    numbers[face.surfaces[shown]] = np.flatnonzero(shown)
    is_hidden = numbers == NO_CELL
    count = len(shown) + int(np.count_nonzero(is_hidden))
    numbers[is_hidden] = np.arange(len(shown), count, dtype=np.int32)

    def by_cell(values: AnyArray, void: Floats | float) -> AnyArray:
        result = np.empty(count, values.dtype)
        result[: len(shown)] = void
        result[numbers] = values
        return result  # type: ignore[return-value]

    stack = _stack(surfaces, numbers, count, surfaces.columns()[is_hidden], ~shown) if is_hidden.any() else None
    walkable, passable = by_cell(surfaces.walkable, False), by_cell(surfaces.passable, 0)
    cost = np.array([1.0, *rules.costs.values()])[by_cell(surfaces.rank, 0)] if rules.costs else None
    if cost is not None:
        walkable &= np.isfinite(cost)
    height = by_cell(surfaces.height, face.void_height)
    cells = Cells(layout, default_height, stack=stack, walkable=walkable, height=height, cost=cost)
    barred = np.zeros(count, np.uint8)
    for direction in range(4):
        barred |= (walkable & cells.of_neighbours(walkable, direction, False)).view(np.uint8) << direction
    return cells.but(barred=barred & ~passable)


def _stack(surfaces: Surfaces, numbers: Numbers, count: int, hidden: Numbers, void: AnyArray) -> Stack:
    faces = np.arange(len(void), dtype=np.int32).reshape(surfaces.shape)
    forward = np.full((4, count), NO_CELL, np.int32)
    for direction, onward in enumerate(forward):
        heads = surfaces.heads(direction)
        onward[numbers] = np.where(heads == NO_CELL, NO_CELL, numbers[heads])
        # Two faces that found no other neighbour get each other, as on a grid with no storeys.
        taken = np.zeros(count + 1, dtype=bool)
        taken[onward] = True
        here, there = neighbour_windows(direction)
        alone = (onward[faces[here]] == NO_CELL) & ~taken[faces[there]]
        onward[faces[here][alone]] = faces[there][alone]
    return stack_of(surfaces.shape, hidden, forward, void)
