"""Cells: a grid's arrays by cell number, and the one place that turns positions into cells and finds neighbours."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from pathing.cells.layout import Column, Layout
from pathing.cells.links import Links, all_links, same_links
from pathing.cells.neighbours import DX, DZ, NO_CELL, REGULAR, Lattice, fill_columns
from pathing.cells.stack import Stack, pick_surfaces
from scene.support.arrays import AnyArray, Bools, Bytes, Floats, Ints, read_only
from scene.support.frozen import Frozen

ARRAYS = ("walkable", "height", "cost", "barred")


class Cells(Frozen):
    """Inside the package a cell is a number, which indexes these flat arrays. Users know it by its column, (x, z).

    An array is None when it would be the same everywhere. Nobody may write to one that has been passed in.
    """

    layout: Layout
    stack: Stack | None  # None when each column has one cell.
    links: Links | None
    default_height: float  # The height of every cell when `height` is None.
    walkable: Bools
    height: Floats | None
    cost: Floats | None
    barred: Bytes | None  # Bit d is set where the step in direction d, from 0 to 3, is forbidden both ways.

    def __init__(
        self,
        layout: Layout,
        default_height: float,
        *,
        stack: Stack | None = None,
        links: Links | None = None,
        **arrays: Any,
    ) -> None:
        self._set(layout=layout, default_height=default_height, stack=stack, links=links, **dict.fromkeys(ARRAYS))
        self._set(**{name: read_only(array.reshape(-1)) for name, array in arrays.items() if array is not None})

    def __len__(self) -> int:
        return len(self.walkable)

    @cached_property
    def lattice(self) -> Lattice:
        # A plain tuple, since numba takes much longer to recognise a named one.
        return self.layout.shape[1], self.stack and tuple(map(read_only, self.stack))

    @property
    def face_count(self) -> int:
        """The cells below this number are the face: those that users' [x, z] arrays show."""
        return self.layout.shape[0] * self.layout.shape[1]

    @property
    def arrays(self) -> dict[str, Any]:
        """The arrays that are not None, by name."""
        return {name: array for name in ARRAYS if (array := getattr(self, name)) is not None}

    def but(self, **changes: Any) -> "Cells":
        """The same cells with some arrays, or the links, replaced."""
        return Cells(
            self.layout, self.default_height, stack=self.stack, **{"links": self.links} | self.arrays | changes
        )

    def numbered_as(self, other: "Cells") -> bool:
        """Whether a number means the same cell, with the same neighbours, in both."""
        if self.layout != other.layout or self.stack is None or other.stack is None:
            return self.layout == other.layout and self.stack is other.stack
        return self.stack is other.stack or all(map(np.array_equal, self.stack, other.stack))

    def same_as(self, other: "Cells") -> bool:
        pairs = ((getattr(self, name), getattr(other, name)) for name in ARRAYS)
        alike = all(ours is theirs or np.array_equal(ours, theirs) for ours, theirs in pairs)
        return alike and self.numbered_as(other) and same_links(self.links, other.links)

    @property
    def heights(self) -> Floats:
        """As `height`, but never None."""
        return np.broadcast_to(self.default_height, len(self)) if self.height is None else self.height

    @property
    def costs(self) -> Floats:
        """As `cost`, but never None."""
        return np.broadcast_to(1.0, len(self)) if self.cost is None else self.cost

    @cached_property
    def height_range(self) -> tuple[float, float]:
        return (
            (self.default_height, self.default_height)
            if self.height is None
            else (float(self.height.min()), float(self.height.max()))
        )

    def barred_towards(self, direction: int) -> Bools:
        """The cells whose step in a direction, from 0 to 3, is barred although both its ends are walkable."""
        return np.zeros(len(self), dtype=bool) if self.barred is None else self.barred & (1 << direction) != 0

    def face(self, values: AnyArray) -> AnyArray:
        """A value for each cell, as the [x, z] array that users see."""
        return values[: self.face_count].reshape(*self.layout.shape, *values.shape[1:])  # type: ignore[return-value]

    def at(self, points: Floats) -> Ints:
        """The cell at each of (..., 3) world points, or NO_CELL outside the grid. Y chooses among a column's cells."""
        cells = self.in_columns(self.layout.columns_at(points))
        if self.stack is not None:
            y = np.array(points[..., 1], np.float64).reshape(-1)
            pick_surfaces(self.stack.hidden, self.stack.void, self.heights, self.walkable, y, cells.reshape(-1))
        return cells

    def at_clamped(self, points: Floats) -> Ints:
        """As `at`, but a point outside the grid gets the nearest cell on its edge."""
        (x, z), (far_x, far_z) = self.layout.to_world(np.array([(0, 0), np.subtract(self.layout.shape, 1)]))
        return self.at(points.clip((x, -np.inf, z), (far_x, np.inf, far_z)))

    def in_columns(self, columns: Ints) -> Ints:
        """The face cell of each of (..., 2) columns, or NO_CELL outside the grid."""
        (nx, nz), x, z = self.layout.shape, columns[..., 0], columns[..., 1]
        return np.where((x >= 0) & (x < nx) & (z >= 0) & (z < nz), x * nz + z, NO_CELL)

    def at_height(self, face: int, y: float) -> int:
        """`at` for one point, whose face cell is known."""
        if self.stack is None:
            return face
        cells = np.array([face], np.int64)
        pick_surfaces(self.stack.hidden, self.stack.void, self.heights, self.walkable, np.array([y], np.float64), cells)
        return cells.item()

    def in_column(self, x: int, z: int) -> int:
        """`in_columns` for one column, without numpy's overhead."""
        nx, nz = self.layout.shape
        return x * nz + z if 0 <= x < nx and 0 <= z < nz else NO_CELL

    def in_window(self, low: Column | Ints, high: Column | Ints) -> Ints:
        """All cells from one column to another, both included, in rising order. The window may leave the grid."""
        x, z = (np.arange(max(a, 0), min(b + 1, n)) for a, b, n in zip(low, high, self.layout.shape, strict=True))
        return self._with_hidden((x[:, None] * self.layout.shape[1] + z).reshape(-1))

    def _with_hidden(self, faces: Ints) -> Ints:
        return np.concatenate([faces, self.hidden_in(faces)[1]]) if self.stack else faces

    def hidden_in(self, faces: Ints) -> tuple[Ints, Ints]:
        """The other cells in the columns of n face cells: for each, the row of `faces` and the cell."""
        hidden = self.stack.hidden if self.stack else np.empty(0, np.int32)
        first, stop = (np.searchsorted(hidden, faces.astype(np.int32), side) for side in ("left", "right"))
        rows = np.repeat(np.arange(len(faces)), stop - first)
        return rows, self.face_count + np.arange(len(rows)) + (stop - np.cumsum(stop - first))[rows]

    def faces_of(self, cells: Ints) -> Ints:
        """The face cell of each cell's column."""
        return self.in_columns(self.columns(cells)) if self.stack else cells

    def under(self, low: Floats, high: Floats) -> Ints:
        """All cells whose columns meet a box, given its least and its greatest corner in the world."""
        return self.in_window(self.layout.columns_at(low), self.layout.columns_at(high))

    def spaced(self, stride: int) -> Ints:
        """All cells of every `stride`th column along X and along Z, in rising order."""
        nx, nz = self.layout.shape
        return self._with_hidden((np.arange(0, nx, stride)[:, None] * nz + np.arange(0, nz, stride)).reshape(-1))

    def columns(self, cells: Ints) -> Ints:
        """The (n, 2) columns of n cells."""
        depth, stack = self.lattice
        columns = np.empty((len(cells), 2), np.int64)
        fill_columns(depth, stack, cells, columns)
        return columns

    def column(self, cell: int) -> Column:
        if self.stack and cell >= self.face_count:
            cell = self.stack.hidden[cell - self.face_count]
        return divmod(int(cell), self.layout.shape[1])

    def centers(self, cells: Ints) -> Floats:
        """The (n, 3) world centres of n cells."""
        return np.insert(self.layout.to_world(self.columns(cells)), 1, self.heights[cells], axis=1)

    def center(self, cell: int) -> tuple[float, float, float]:
        x, y, z = self.centers(np.array([cell]))[0].tolist()
        return x, y, z

    def neighbours(self, cells: Ints, directions: int | Ints) -> Ints:
        """The cell next to each of n cells, or NO_CELL. Whether one may step there is the Graph's to say."""
        beside = self.in_columns(self.columns(cells) + np.stack([DX[directions], DZ[directions]], axis=-1))
        if self.stack is None or not len(self.stack.table):
            return beside
        rows = self.stack.rows[cells]
        return np.where(rows == REGULAR, beside, self.stack.table[rows, directions])

    def of_neighbours(self, values: AnyArray, direction: int, otherwise: Any) -> AnyArray:
        """Given a value for each cell, that of each cell's neighbour, or `otherwise` where it has none."""
        here, there = neighbour_windows(direction)
        result = np.full_like(values, otherwise)
        self.face(result)[here] = self.face(values)[there]
        if self.stack is not None:
            others = self.stack.table[:, direction]
            result[self.stack.rows != REGULAR] = np.where(others == NO_CELL, otherwise, values[others])
        return result

    def counterparts(self, other: "Cells") -> Ints:
        """For each of these cells, the cell of another grid that holds its centre, or NO_CELL."""
        cells = np.arange(len(self))
        if not self.numbered_as(other):
            nudge = 1e-9 * other.layout.width  # A centre on a border goes to the higher cell, despite rounding.
            for batch in np.array_split(cells, 1 + len(cells) // 20_000):  # In place, with small temporary arrays.
                batch[:] = other.at(self.centers(batch) + np.array([nudge, 0, nudge]))
        return cells

    def of_counterparts(self, other: "Cells", values: AnyArray) -> AnyArray:
        """Given a value for each cell of another scan with the same layout, that for each of these cells."""
        return values if self.numbered_as(other) else values[self.counterparts(other)]  # type: ignore[return-value]

    def nearest(self, point: Floats, allowed: Callable[[Ints], Bools], *, in_3d: bool) -> list[int]:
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
            if in_3d:
                excess += ((self.heights[cells] - point[1]) / self.layout.width) ** 2
            least = excess.min(initial=math.inf)
            if least < reach * reach or reach >= max(self.layout.shape):
                return cells[excess <= least + 1e-7].tolist()
            reach *= 4

    def flattened(self, chosen: Ints | None = None) -> "Cells":
        """One cell to a column, with the steps and links between those: the face, or the `chosen` cell of each.

        A column for which NO_CELL is chosen is blocked.
        """
        if self.stack is None and chosen is None:
            return self
        faces = np.arange(self.face_count)
        chosen = faces if chosen is None else chosen
        kept = np.where(chosen == NO_CELL, faces, chosen)
        arrays = {name: array[kept] for name, array in self.arrays.items()}
        arrays["walkable"] &= chosen != NO_CELL
        flat = Cells(self.layout, self.default_height, **arrays)
        barred = np.zeros(len(flat), np.uint8)
        for direction in range(4):
            parted = self.neighbours(kept, direction) != flat.of_neighbours(kept, direction, NO_CELL)
            between_free = flat.walkable & flat.of_neighbours(flat.walkable, direction, False)
            barred |= ((parted | flat.barred_towards(direction)) & between_free).view(np.uint8) << direction
        links = self.links
        if links is not None:
            tails, heads = self.faces_of(links.tails), self.faces_of(links.heads)
            remains = (chosen[tails] == links.tails) & (chosen[heads] == links.heads)
            links = all_links([links._replace(tails=tails, heads=heads).where(remains)])
        return flat.but(barred=barred, links=links)

    def highest_under(self, y: float) -> Ints:
        """For each column its highest surface that is no higher than `y`, or NO_CELL."""
        low_enough = self.heights <= y
        if self.stack is not None:
            low_enough[: self.face_count] &= ~self.stack.void
        cells = np.flatnonzero(low_enough)
        cells = cells[np.argsort(self.heights[cells], kind="stable")]
        chosen = np.full(self.face_count, NO_CELL)
        chosen[self.faces_of(cells)] = cells  # Of several in a column, the last is kept.
        return chosen


def neighbour_windows(direction: int) -> tuple[tuple[slice, slice], tuple[slice, slice]]:
    """Two windows of an [x, z] array: the columns that have a neighbour in `direction`, and those neighbours."""
    spans = {1: slice(None, -1), 0: slice(None), -1: slice(1, None)}
    dx, dz = DX[direction], DZ[direction]
    return (spans[dx], spans[dz]), (spans[-dx], spans[-dz])
