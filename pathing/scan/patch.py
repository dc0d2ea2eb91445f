"""Testing a patch of cells tile by tile, on all cores.

The rtree names the solids near each tile. Each of their parts then visits only the cells under its own bounds,
so the work grows with the parts and the cells, not with their product.
"""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from pathing.cells.layout import Layout
from pathing.cells.neighbours import DX, DZ
from pathing.scan.rules import Body
from scene.physics.bvh import ROOT, encloses, leaf_parts, next_leaf
from scene.physics.gjk import body_gap
from scene.physics.index import Candidates, Index, Mask
from scene.physics.parts import FILLING, FIRST_NODE, KIND, TOUCH, Pack, part_bounds, point_gap
from scene.physics.rays import DOWN, ray_part, starts_within
from scene.physics.vectors import Vec, load
from scene.support.arrays import Bools, Floats, Ints
from scene.support.kernels import kernel, unsigned
from scene.support.threads import on_all_cores
from scene.support.values import folded

Window = tuple[slice, slice]
_TILE_CELLS, _TILES_PER_JOB = 64, 8


class Tiles(NamedTuple):
    """A patch, and what each of its tiles has to test, as kernels read them."""

    xs: Floats  # Cell centres.
    zs: Floats
    width: float
    spans: Ints  # (n, 4): each tile's first x, first z, and the x and z just past it.
    offsets: Ints
    slots: Ints


class Surface(NamedTuple):
    """What a ray down each cell hit."""

    height: Floats  # Minus infinity where it hit nothing.
    normal_y: Floats  # Negative where the face looks down.
    rank: Ints
    owner: Ints  # The same number for the same solid.


class Patch:
    """A window of a grid's cells, in a scene. Arrays passed in and out have its shape."""

    def __init__(self, index: Index, layout: Layout, window: Window = np.s_[:, :]) -> None:
        self.index, self.width = index, layout.width
        self.xs, self.zs = layout.centers(0)[window[0]], layout.centers(1)[window[1]]
        self.shape = nx, nz = len(self.xs), len(self.zs)
        self._spans = np.array(
            [
                (x, z, min(x + _TILE_CELLS, nx), min(z + _TILE_CELLS, nz))
                for x in range(0, nx, _TILE_CELLS)
                for z in range(0, nz, _TILE_CELLS)
            ]
        )

    def mark_overlaps(self, body: Body, height: Floats | float, marked: Bools, direction: int | None = None) -> None:
        """Mark the cells where a body overlaps its layers, standing still or stepping in `direction`.

        Cells that are marked already are not tested. With a direction, those with no neighbour there must be.
        """
        if not body.layers:
            return
        heights = np.array([[height]]) if isinstance(height, float) else height
        low, high = heights.min() + body.lift - body.radius, heights.max() + body.lift + body.rise + body.radius
        step = (0, 0) if direction is None else (int(DX[direction]), int(DZ[direction]))
        stretch = (body.rise, *step) if body.rise or direction is not None else None
        margin = body.radius + (0 if direction is None else self.width)

        def run(found: Candidates, tiles: Tiles, first: int, stop: int) -> None:
            _overlap(found.subset.pack, tiles, first, stop, heights, body.lift, body.radius + TOUCH, stretch, marked)

        self._for_tiles(body.layers, margin, low, high, run)

    def drop(self, layers: Mask, top: Floats | float, ranks: Mapping[str, int] | None = None) -> Surface:
        """Cast a ray down each cell from `top`. Of surfaces at one height the flatter wins, then the higher rank."""
        tops = np.array([[top]]) if isinstance(top, float) else top
        surface = Surface(np.full(self.shape, -np.inf), np.zeros(self.shape), *np.zeros((2, *self.shape), np.int64))
        rank_of = {folded(layer): rank for layer, rank in (ranks or {}).items()}
        labels: dict[int, Ints] = {}

        def run(found: Candidates, tiles: Tiles, first: int, stop: int) -> None:
            solids = found.subset.solids
            if id(solids) not in labels:
                labels[id(solids)] = np.array([(rank_of.get(solid.layer, 0), id(solid)) for solid in solids])
            _drop(found.subset.pack, tiles, first, stop, tops, labels[id(solids)], surface)

        self._for_tiles(layers, 0.0, -1e300, float(np.clip(tops.max(), -1e300, 1e300)), run)
        return surface

    def _for_tiles(
        self, layers: Mask, margin: float, low: float, high: float, run: Callable[[Candidates, Tiles, int, int], None]
    ) -> None:
        spans, count = self._spans, len(self._spans)
        lows, highs = np.empty((2, count, 3))
        lows[:, 0], lows[:, 1], lows[:, 2] = self.xs[spans[:, 0]] - margin, low, self.zs[spans[:, 1]] - margin
        highs[:, 0], highs[:, 1], highs[:, 2] = (
            self.xs[spans[:, 2] - 1] + margin,
            high,
            self.zs[spans[:, 3] - 1] + margin,
        )
        for found in self.index.candidates(layers, lows, highs):
            tiles = Tiles(self.xs, self.zs, self.width, spans, found.offsets, found.slots)
            jobs = [(found, tiles, at, min(at + _TILES_PER_JOB, count)) for at in range(0, count, _TILES_PER_JOB)]
            on_all_cores(lambda job: run(*job), jobs)


@kernel(inner=True)
def _at(values: Floats, x: int, z: int) -> float:
    """A cell's value, where an array of one value serves all cells."""
    return values[0, 0] if values.size == 1 else values[unsigned(x), unsigned(z)]


@kernel(inner=True)
def _tile_box(tiles: Tiles, tile: int, margin: float, bottom: float, top: float) -> tuple[Vec, Vec]:
    spans = tiles.spans
    low = tiles.xs[spans[tile, 0]] - margin, bottom, tiles.zs[spans[tile, 1]] - margin
    return low, (tiles.xs[spans[tile, 2] - 1] + margin, top, tiles.zs[spans[tile, 3] - 1] + margin)


@kernel(inner=True)
def _extremes(values: Floats, tiles: Tiles, tile: int) -> tuple[float, float]:
    spans = tiles.spans
    least = greatest = _at(values, spans[tile, 0], spans[tile, 1])
    if values.size > 1:
        for x in range(spans[tile, 0], spans[tile, 2]):
            for z in range(spans[tile, 1], spans[tile, 3]):
                least, greatest = min(least, _at(values, x, z)), max(greatest, _at(values, x, z))
    return least, greatest


@kernel(inner=True)
def _span(origin: float, width: float, low: float, high: float, first: int, stop: int) -> tuple[int, int]:
    """The range of cells from `first` to `stop` whose centres may lie between `low` and `high`."""
    begin, end = (low - origin) / width - 1e-6, (high - origin) / width + 1e-6
    return math.ceil(min(max(begin, first), stop)), math.floor(max(min(end, stop - 1), -1)) + 1


@kernel(inner=True)
def _cells_under(tiles: Tiles, tile: int, low: Vec, high: Vec, margin: float) -> tuple[int, int, int, int]:
    spans = tiles.spans
    x0, x1 = _span(tiles.xs[0], tiles.width, low[0] - margin, high[0] + margin, spans[tile, 0], spans[tile, 2])
    z0, z1 = _span(tiles.zs[0], tiles.width, low[2] - margin, high[2] + margin, spans[tile, 1], spans[tile, 3])
    return x0, x1, z0, z1


@kernel
def _overlap(
    pack: Pack,
    tiles: Tiles,
    first_tile: int,
    stop_tile: int,
    heights: Floats,
    lift: float,
    reach: float,
    stretch: tuple[float, int, int] | None,
    marked: Bools,
) -> None:
    """`stretch` is the body's rise and its step along x and z, or None for a sphere that stands still."""
    rise, dx, dz = (0.0, 0, 0) if stretch is None else stretch
    margin = reach + tiles.width if dx or dz else reach
    for tile in range(first_tile, stop_tile):
        if tiles.offsets[tile] == tiles.offsets[tile + 1]:
            continue
        # A step may end in the next tile, at any height.
        least, greatest = (-math.inf, math.inf) if (dx or dz) and heights.size > 1 else _extremes(heights, tiles, tile)
        low, high = _tile_box(tiles, tile, margin, least + lift - reach, greatest + lift + rise + reach)
        for candidate in range(tiles.offsets[tile], tiles.offsets[tile + 1]):
            solid = tiles.slots[candidate]
            kind, leaf = pack.solids[solid, KIND], next_leaf(pack, solid, 0, low, high)
            while leaf:
                first, stop = leaf_parts(pack, solid, leaf)
                leaf = next_leaf(pack, solid, leaf, low, high)
                for part in range(first, stop):
                    part_low, part_high = part_bounds(pack, kind, part)
                    if part_low[1] > high[1] or part_high[1] < low[1]:
                        continue
                    x0, x1, z0, z1 = _cells_under(tiles, tile, part_low, part_high, margin)
                    for x in range(x0, x1):
                        for z in range(z0, z1):
                            if marked[unsigned(x), unsigned(z)]:
                                continue
                            y, end_y = _at(heights, x, z) + lift, _at(heights, x + dx, z + dz) + lift
                            if min(y, end_y) - reach > part_high[1] or max(y, end_y) + rise + reach < part_low[1]:
                                continue
                            foot = tiles.xs[unsigned(x)], y, tiles.zs[unsigned(z)]
                            if stretch is None:
                                gap = point_gap(pack, kind, part, foot)
                            else:
                                move = dx * tiles.width, end_y - y, dz * tiles.width
                                gap = body_gap(pack, kind, part, foot, rise, move, reach)
                            marked[unsigned(x), unsigned(z)] = gap <= reach
            if pack.solids[solid, FILLING] and not (dx or dz):
                root = pack.solids[solid, FIRST_NODE] + ROOT
                x0, x1, z0, z1 = _cells_under(tiles, tile, load(pack.nodes, root, 0), load(pack.nodes, root, 3), 0.0)
                for x in range(x0, x1):
                    for z in range(z0, z1):
                        if not marked[x, z]:
                            marked[x, z] = encloses(pack, solid, (tiles.xs[x], _at(heights, x, z) + lift, tiles.zs[z]))


@kernel
def _drop(pack: Pack, tiles: Tiles, first_tile: int, stop_tile: int, tops: Floats, labels: Ints, out: Surface) -> None:
    """`labels` holds each solid's rank and its number as an owner."""
    for tile in range(first_tile, stop_tile):
        low, high = _tile_box(tiles, tile, TOUCH, -1e300, _extremes(tops, tiles, tile)[1] + TOUCH)
        for candidate in range(tiles.offsets[tile], tiles.offsets[tile + 1]):
            solid = tiles.slots[candidate]
            kind, leaf = pack.solids[solid, KIND], next_leaf(pack, solid, 0, low, high)
            summit = pack.nodes[pack.solids[solid, FIRST_NODE] + ROOT, 4]
            while leaf:
                first, stop = leaf_parts(pack, solid, leaf)
                leaf = next_leaf(pack, solid, leaf, low, high)
                for part in range(first, stop):
                    part_low, part_high = part_bounds(pack, kind, part)
                    x0, x1, z0, z1 = _cells_under(tiles, tile, part_low, part_high, TOUCH)
                    for x in range(x0, x1):
                        for z in range(z0, z1):
                            top = _at(tops, x, z)
                            if part_low[1] > top + TOUCH or part_high[1] + TOUCH < out.height[x, z]:
                                continue
                            # Starting just over the part keeps the digits that a ray from far above would lose.
                            origin = tiles.xs[x], min(top, part_high[1] + 1.0), tiles.zs[z]
                            distance, normal = ray_part(pack, kind, part, origin, DOWN)
                            if distance == math.inf:
                                continue
                            # Rounded, so that a level floor has one height and ties are real ties.
                            y = np.rint((origin[1] - distance) * 1e9) / 1e9 + 0.0
                            normal_y, best = np.rint(normal[1] * 1e12) / 1e12, out.normal_y[x, z]
                            if (y, abs(normal_y), labels[solid, 0], normal_y) <= (
                                out.height[x, z], abs(best), out.rank[x, z], best
                            ):  # fmt: skip
                                continue
                            if top < summit and starts_within(pack, solid, (origin[0], top, origin[2]), DOWN):
                                continue
                            out.height[x, z], out.normal_y[x, z] = y, normal_y
                            out.rank[x, z], out.owner[x, z] = labels[solid, 0], labels[solid, 1]
