"""Patch: a window of a grid's columns, cut into tiles, and how kernels find what lies over each tile.

The rtree names the solids near each tile. Each of their parts then visits only the columns under its own bounds,
so the work grows with the parts and the columns, not with their product.
"""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pathing.cells.layout import Layout
from scene.physics.bvh import leaf_parts, next_leaf
from scene.physics.index import Index, Mask, SolidSet
from scene.physics.parts import Pack
from scene.physics.vectors import Vec
from scene.support.arrays import Floats, Ints
from scene.support.kernels import kernel

Window = tuple[slice, slice]
_TILE_COLUMNS = 64
_FEWEST_STRIPS, _STRIP_CELLS = 16, (1 << 12, 1 << 16)


class Tiles(NamedTuple):
    """A patch, and what each of its tiles has to test, as kernels read them."""

    xs: Floats  # The columns' centres.
    zs: Floats
    width: float
    spans: Ints  # (n, 4): each tile's first x, first z, and the x and z just past it.
    offsets: Ints  # Tile i has the solids `slots[offsets[i]:offsets[i + 1]]`.
    slots: Ints


class Patch(NamedTuple):
    """Columns in a scene, by their centres along X and along Z. They are numbered as a grid's face is."""

    colliders: Index
    xs: Floats
    zs: Floats
    layout: Layout

    @classmethod
    def of(cls, index: Index, layout: Layout) -> "Patch":
        return cls(index, layout.centers(0), layout.centers(1), layout)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.xs), len(self.zs)

    @property
    def width(self) -> float:
        return self.layout.width

    def part(self, window: Window) -> "Patch":
        """Its centres are taken from this patch, and not worked out again, so that they agree to the last digit."""
        xs, zs = self.xs[window[0]], self.zs[window[1]]
        corner = xs[0] - self.width / 2, zs[0] - self.width / 2
        return Patch(self.colliders, xs, zs, Layout(corner, self.width, (len(xs), len(zs))))

    def window_round(self, layers: Mask, margin: float) -> Window | None:
        """A window that holds every column within `margin` of the solids on some layers. None if there is none."""
        if (extent := self.colliders.extent(layers)) is None:
            return None
        reach = (margin + self.width) * np.array([-1, 1])
        x, z = np.searchsorted(self.xs, extent[:, 0] + reach), np.searchsorted(self.zs, extent[:, 2] + reach)
        return (slice(*x), slice(*z)) if x[0] < x[1] and z[0] < z[1] else None

    def strips(self, storeys: float = 1) -> list[slice]:
        """Ranges of x to work on one at a time: enough to keep temporary arrays small, and every core busy.

        `storeys` is about how many surfaces a column has.
        """
        nx, nz = self.shape
        row = nz * max(storeys, 1)
        rows = math.ceil(np.clip(nx * row / _FEWEST_STRIPS, *_STRIP_CELLS) / row)
        return [slice(x, min(x + rows, nx)) for x in range(0, nx, rows)]

    def points(self, columns: Ints, y: Floats) -> Floats:
        x, z = np.divmod(columns, len(self.zs))
        return np.column_stack([self.xs[x], y, self.zs[z]])

    def tiles(self, layers: Mask, margin: float, low: float, high: float) -> Iterator[tuple[SolidSet, Tiles]]:
        """The solids on some layers that lie within `margin` of each tile, between two heights."""
        spans = _spans(*self.shape)
        lows, highs = np.empty((2, len(spans), 3))
        lows[:, 0], lows[:, 1], lows[:, 2] = self.xs[spans[:, 0]], low, self.zs[spans[:, 1]]
        highs[:, 0], highs[:, 1], highs[:, 2] = self.xs[spans[:, 2] - 1], high, self.zs[spans[:, 3] - 1]
        lows[:, ::2] -= margin
        highs[:, ::2] += margin
        for subset, offsets, slots in self.colliders.candidates(layers, lows, highs):
            yield subset, Tiles(self.xs, self.zs, self.width, spans, offsets, slots)


@lru_cache(maxsize=16)
def _spans(nx: int, nz: int) -> Ints:
    """Shared, so do not write to it."""
    firsts = np.indices((-(-nx // _TILE_COLUMNS), -(-nz // _TILE_COLUMNS))).reshape(2, -1).T * _TILE_COLUMNS
    return np.ascontiguousarray(np.hstack([firsts, np.minimum(firsts + _TILE_COLUMNS, (nx, nz))]))


@kernel(inner=True)
def tile_box(tiles: Tiles, tile: int, margin: float, bottom: float, top: float) -> tuple[Vec, Vec]:
    spans = tiles.spans
    low = tiles.xs[spans[tile, 0]] - margin, bottom, tiles.zs[spans[tile, 1]] - margin
    return low, (tiles.xs[spans[tile, 2] - 1] + margin, top, tiles.zs[spans[tile, 3] - 1] + margin)


@kernel(inner=True)
def next_part(pack: Pack, solid: int, leaf: int, part: int, box: tuple[Vec, Vec]) -> tuple[int, int]:
    """Step through a solid's parts that may meet a box. Begin with leaf 0; the leaf is 0 again after the last."""
    if leaf and part + 1 < leaf_parts(pack, solid, leaf)[1]:
        return leaf, part + 1
    leaf = next_leaf(pack, solid, leaf, box[0], box[1])
    return leaf, leaf_parts(pack, solid, leaf)[0]


@kernel(inner=True)
def _span(origin: float, width: float, low: float, high: float, first: int, stop: int) -> tuple[int, int]:
    """The range of columns from `first` to `stop` whose centres may lie between `low` and `high`."""
    begin, end = (low - origin) / width - 1e-6, (high - origin) / width + 1e-6
    return math.ceil(min(max(begin, first), stop)), math.floor(max(min(end, stop - 1), -1)) + 1


@kernel(inner=True)
def columns_under(tiles: Tiles, tile: int, low: Vec, high: Vec, margin: float) -> tuple[int, int, int, int]:
    """The ranges of x and of z, within a tile, that lie within `margin` of a box."""
    spans = tiles.spans
    x0, x1 = _span(tiles.xs[0], tiles.width, low[0] - margin, high[0] + margin, spans[tile, 0], spans[tile, 2])
    z0, z1 = _span(tiles.zs[0], tiles.width, low[2] - margin, high[2] + margin, spans[tile, 1], spans[tile, 3])
    return x0, x1, z0, z1
