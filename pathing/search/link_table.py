"""The links that a search may take, laid out so that a kernel finds those of a cell at once."""

import math
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pathing.cells.cells import Cells
from pathing.cells.neighbours import column_of
from pathing.cells.steps import GraphArrays, are_steps, measure
from scene.support.arrays import Bytes, Floats, Ints
from scene.support.kernels import kernel, signed, unsigned

NO_LINK = -1
# Links grouped by one of their ends: the row at which each cell's group begins, and each row's other end and cost.
Grouped = tuple[NDArray[np.int32], Ints, Floats]


class LinkTable:
    """Those of a grid's links that are the cheapest move from one walkable cell to another, by tail and then head.

    So where a route goes from a tail to its head, it takes the link. Costs are in cell widths, and take no factor.
    """

    def __init__(self, cells: Cells, rows: Ints) -> None:
        assert cells.links is not None
        self._cells = cells
        self.rows = rows  # Of `cells.links`.
        self.tails, self.heads = cells.links.tails[rows], cells.links.heads[rows]
        self.cost = cells.links.cost[rows] / cells.layout.width
        self.pairs = self.tails * len(cells) + self.heads  # A number for each tail and head, in rising order.

    @cached_property
    def by_tail(self) -> Grouped:
        return grouped(self.tails, len(self._cells), self.heads, self.cost)

    @cached_property
    def by_head(self) -> Grouped:
        return grouped(self.heads, len(self._cells), self.tails, self.cost)

    @cached_property
    def are_symmetric(self) -> bool:
        """Whether each link has one back at the same cost."""
        back = self.heads * len(self._cells) + self.tails
        order = np.argsort(back)
        return np.array_equal(back[order], self.pairs) and np.array_equal(self.cost[order], self.cost)

    @cached_property
    def most_to_one_cell(self) -> int:
        return int(np.unique(self.heads, return_counts=True)[1].max())

    @cached_property
    def offsets(self) -> Ints:
        """(n, 2): how many columns each link crosses along X and along Z."""
        return self._cells.columns(self.heads) - self._cells.columns(self.tails)

    def between(self, tails: Ints, heads: Ints) -> Ints:
        """The row of `cells.links` that leads from each tail to its head, or NO_LINK."""
        pairs = tails.astype(np.int64) * len(self._cells) + heads
        places = np.searchsorted(self.pairs, pairs).clip(max=len(self.rows) - 1)
        return np.where(self.pairs[places] == pairs, self.rows[places], NO_LINK)


def usable_links(cells: Cells, steps: Bytes) -> LinkTable | None:
    """None if there is no link worth taking."""
    if cells.links is None:
        return None
    tails, heads, cost = cells.links.tails, cells.links.heads, cells.links.cost
    usable = cells.walkable[tails] & cells.walkable[heads]
    usable[1:] &= (tails[1:] != tails[:-1]) | (heads[1:] != heads[:-1])  # The cheapest of a pair's links is first.
    rivals = np.flatnonzero(are_steps(steps, cells.lattice, tails, heads))
    length = np.linalg.norm(cells.centers(heads[rivals]) - cells.centers(tails[rivals]), axis=1)
    usable[rivals] &= cost[rivals] < length * (cells.costs[tails[rivals]] + cells.costs[heads[rivals]]) / 2
    return LinkTable(cells, np.flatnonzero(usable)) if usable.any() else None


def changed_tails(old: LinkTable | None, new: LinkTable | None) -> Ints:
    """The tails of the links that came, went or changed in cost, between two grids that are numbered alike."""
    if old is None or new is None:
        only = old or new
        return only.tails if only else np.empty(0, np.int64)
    _, in_old, in_new = np.intersect1d(old.pairs, new.pairs, assume_unique=True, return_indices=True)
    same = old.cost[in_old] == new.cost[in_new]
    return np.concatenate([np.delete(old.tails, in_old[same]), np.delete(new.tails, in_new[same])])


def grouped(keys: Ints, count: int, *columns: Any) -> Any:
    """For keys from 0 to `count - 1`: the row at which each begins, and the columns sorted by key."""
    order = np.argsort(keys, kind="stable")
    sizes = np.diff(keys[order], prepend=-1, append=count)
    return np.repeat(np.arange(len(keys) + 1, dtype=np.int32), sizes), *(column[order] for column in columns)


@kernel(inner=True)
def rows_of(links: Grouped | None, cell: int) -> tuple[int, int]:
    """The range of a cell's rows. With no links it is empty, and a loop over it compiles away."""
    if links is None:
        return 0, 0
    return signed(links[0][unsigned(cell)]), signed(links[0][unsigned(cell + 1)])


@kernel(inner=True)
def link_at(links: Grouped | None, row: int) -> tuple[int, float]:
    """A row's other end and its cost."""
    if links is None:
        return 0, 0.0
    return links[1][unsigned(row)], links[2][unsigned(row)]


@kernel
def measure_with_links(
    arrays: GraphArrays, by_tail: Grouped, common_cost: float, cells: Ints, taken: Ints
) -> tuple[int, float, float]:
    """How many links a route takes, its length and its cost, in cell widths and with `common_cost`.

    Each link gets a column of `taken`: its row in the LinkTable, and where in `cells` it starts.
    """
    _, lattice, _, height = arrays
    count = leg_start = 0
    length = total = 0.0
    for place in range(len(cells) - 1):
        first, stop = rows_of(by_tail, cells[place])
        for row in range(first, stop):
            head, link_cost = link_at(by_tail, row)
            if head == cells[place + 1]:
                leg_length, leg_cost = measure(arrays, cells[leg_start : place + 1])
                (x, z), (head_x, head_z) = column_of(lattice, cells[place]), column_of(lattice, head)
                rise = height[head] - height[cells[place]] if len(height) else 0.0
                length += leg_length + math.sqrt((head_x - x) ** 2 + (head_z - z) ** 2 + rise * rise)
                total += leg_cost * common_cost + link_cost
                taken[0, count], taken[1, count] = row, place
                count += 1
                leg_start = place + 1
    leg_length, leg_cost = measure(arrays, cells[leg_start:])
    return count, length + leg_length, total + leg_cost * common_cost
