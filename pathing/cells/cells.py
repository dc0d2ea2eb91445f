"""Cells: a grid's arrays by cell number, and the one place that turns positions into cells and finds neighbours."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pathing.cells.layout import Column, Layout
from pathing.cells.neighbours import DX, DZ, NO_CELL, Lattice, columns_of
from scene.support.arrays import AnyArray, Bools, Bytes, Floats, Ints, read_only
from scene.support.frozen import Frozen

ARRAYS = ("walkable", "height", "cost", "barred")


class Cells(Frozen):
    """Inside the package a cell is a number, which indexes these flat arrays. Users know it by its column, (x, z).

    An array is None when it would be the same everywhere. Nobody may write to one that has been passed in.
    """

    layout: Layout
    lattice: Lattice
    level: float  # The height of every cell when `height` is None.
    walkable: Bools
    height: Floats | None
    cost: Floats | None
    barred: Bytes | None  # Bit d is set where the step in direction d, from 0 to 3, is forbidden both ways.

    def __init__(self, layout: Layout, level: float, **arrays: NDArray[Any] | None) -> None:
        self._set(layout=layout, lattice=layout.shape[1], level=level, **dict.fromkeys(ARRAYS))
        self._set(**{name: read_only(array.reshape(-1)) for name, array in arrays.items() if array is not None})

    def __len__(self) -> int:
        return len(self.walkable)

    @property
    def arrays(self) -> dict[str, Any]:
        """The arrays that are not None, by name."""
        return {name: array for name in ARRAYS if (array := getattr(self, name)) is not None}

    def but(self, **arrays: NDArray[Any] | None) -> "Cells":
        """The same cells with some arrays replaced."""
        return Cells(self.layout, self.level, **self.arrays | arrays)

    def numbered_as(self, other: "Cells") -> bool:
        """Whether a number means the same cell in both, so that their arrays can be compared."""
        return self.layout == other.layout

    def same_as(self, other: "Cells") -> bool:
        pairs = ((getattr(self, name), getattr(other, name)) for name in ARRAYS)
        return self.numbered_as(other) and all(ours is theirs or np.array_equal(ours, theirs) for ours, theirs in pairs)

    @property
    def heights(self) -> Floats:
        """As `height`, but never None."""
        return np.broadcast_to(self.level, len(self)) if self.height is None else self.height

    @property
    def costs(self) -> Floats:
        """As `cost`, but never None."""
        return np.broadcast_to(1.0, len(self)) if self.cost is None else self.cost

    @cached_property
    def height_range(self) -> tuple[float, float]:
        return (self.level, self.level) if self.height is None else (float(self.height.min()), float(self.height.max()))

    def barred_towards(self, direction: int) -> Bools:
        """The cells whose step in a direction, from 0 to 3, is barred although both its ends are walkable."""
        return np.zeros(len(self), dtype=bool) if self.barred is None else self.barred & (1 << direction) != 0

    def face(self, values: AnyArray) -> AnyArray:
        """A value for each cell, as the [x, z] array that users see."""
        return values.reshape(*self.layout.shape, *values.shape[1:])  # type: ignore[return-value]

    def at(self, points: Floats) -> Ints:
        """The cell at each of (..., 3) world points, or NO_CELL outside the grid."""
        return self.in_columns(self.layout.columns_at(points))

    def at_clamped(self, points: Floats) -> Ints:
        """As `at`, but a point outside the grid gets the nearest cell on its edge."""
        (x, z), (far_x, far_z) = self.layout.to_world(np.array([(0, 0), np.subtract(self.layout.shape, 1)]))
        return self.at(points.clip((x, -np.inf, z), (far_x, np.inf, far_z)))

    def in_columns(self, columns: Ints) -> Ints:
        """The cell that users mean by each of (..., 2) columns, or NO_CELL outside the grid."""
        (nx, nz), x, z = self.layout.shape, columns[..., 0], columns[..., 1]
        return np.where((x >= 0) & (x < nx) & (z >= 0) & (z < nz), x * nz + z, NO_CELL)

    def in_column(self, x: int, z: int) -> int:
        """`in_columns` for one column, without numpy's overhead."""
        nx, nz = self.layout.shape
        return x * nz + z if 0 <= x < nx and 0 <= z < nz else NO_CELL

    def in_window(self, low: Column | Ints, high: Column | Ints) -> Ints:
        """All cells from one column to another, both included, in rising order. The window may leave the grid."""
        x, z = (np.arange(max(a, 0), min(b + 1, n)) for a, b, n in zip(low, high, self.layout.shape, strict=True))
        return (x[:, None] * self.layout.shape[1] + z).reshape(-1)

    def under(self, low: Floats, high: Floats) -> Ints:
        """All cells whose columns meet a box, given its least and its greatest corner in the world."""
        return self.in_window(self.layout.columns_at(low), self.layout.columns_at(high))

    def spaced(self, stride: int) -> Ints:
        """All cells of every `stride`th column along X and along Z, in rising order."""
        nx, nz = self.layout.shape
        return (np.arange(0, nx, stride)[:, None] * nz + np.arange(0, nz, stride)).reshape(-1)

    def columns(self, cells: Ints) -> Ints:
        """The (n, 2) columns of n cells."""
        return columns_of(self.lattice, cells)

    def column(self, cell: int) -> Column:
        return divmod(int(cell), self.layout.shape[1])

    def centers(self, cells: Ints) -> Floats:
        """The (n, 3) world centres of n cells."""
        return np.insert(self.layout.to_world(self.columns(cells)), 1, self.heights[cells], axis=1)

    def center(self, cell: int) -> tuple[float, float, float]:
        x, y, z = self.centers(np.array([cell]))[0].tolist()
        return x, y, z

    def neighbours(self, cells: Ints, directions: int | Ints) -> Ints:
        """The cell next to each of n cells, or NO_CELL. Whether one may step there is the Graph's to say."""
        return self.in_columns(self.columns(cells) + np.stack([DX[directions], DZ[directions]], axis=-1))

    def of_neighbours(self, values: AnyArray, direction: int, otherwise: Any) -> AnyArray:
        """Given a value for each cell, that of each cell's neighbour, or `otherwise` where it has none."""
        here, there = neighbour_windows(direction)
        result = np.full_like(values, otherwise)
        self.face(result)[here] = self.face(values)[there]
        return result

    def counterparts(self, other: "Cells") -> Ints:
        """For each of these cells, the cell of another grid that holds its centre, or NO_CELL."""
        cells = np.arange(len(self))
        if not self.numbered_as(other):
            nudge = 1e-9 * other.layout.width  # A centre on a border goes to the higher cell, despite rounding.
            for batch in np.array_split(cells, 1 + len(cells) // 20_000):  # In place, with small temporary arrays.
                batch[:] = other.at(self.centers(batch) + nudge)
        return cells

    def of_counterparts(self, other: "Cells", values: AnyArray) -> AnyArray:
        """Given a value for each cell of another scan with the same layout, that for each of these cells."""
        return values if self.numbered_as(other) else values[self.counterparts(other)]  # type: ignore[return-value]

    def nearest(self, point: Floats, allowed: Callable[[Ints], Bools]) -> list[int]:
        """The allowed cells whose centres are nearest to a world point: several on a tie, or none.

        `allowed` is asked about the cells of a window, which grows until nothing outside it could be nearer.
        """
        spot = self.layout.to_grid(point)
        middle = np.rint(spot).clip(0, np.array(self.layout.shape) - 1).astype(np.int64)
        reach = 4
        while True:
            cells = self.in_window(middle - reach, middle + reach)
            cells = cells[allowed(cells)]
            # Squared distances, less that of the middle column, which keeps them exact for a far-off point.
            offsets = self.columns(cells) - middle
            excess = (offsets * (offsets - 2 * (spot - middle))).sum(axis=1)
            least = excess.min(initial=math.inf)
            if least < reach * reach or reach >= max(self.layout.shape):
                return cells[excess <= least + 1e-7].tolist()
            reach *= 4


def neighbour_windows(direction: int) -> tuple[tuple[slice, slice], tuple[slice, slice]]:
    """Two windows of an [x, z] array: the columns that have a neighbour in `direction`, and those neighbours."""
    spans = {1: slice(None, -1), 0: slice(None), -1: slice(1, None)}
    dx, dz = DX[direction], DZ[direction]
    return (spans[dx], spans[dz]), (spans[-dx], spans[-dz])
