"""Cutting the border off a baked tile, and stitching tiles into one `Surfaces`. Both copy runs of columns along Z."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pathing.cells.neighbours import DX, DZ
from pathing.cells.stack import Numbers
from pathing.scan.bake.open_spans import OpenSpans
from pathing.scan.bake.partners import Joins
from pathing.scan.surfaces import NO_PARTNER, Surfaces
from scene.support.arrays import Ints
from scene.support.kernels import kernel
from scene.support.threads import on_all_cores

Tile = tuple[int, int]  # Its first column.
_WORTH_THREADS = 1 << 17  # Surfaces to copy.


def without_border(spans: OpenSpans, joins: Joins, border: int) -> Surfaces:
    nx, nz = spans.shape
    firsts = spans.first[:-1].reshape(nx, nz)[border:-border]
    out = _room_for((nx - 2 * border, nz - 2 * border), int((firsts[:, -border] - firsts[:, border]).sum()))
    _copy_middle(spans, *joins, border, out)
    return out


def stitched(tiles: Mapping[Tile, Surfaces], shape: tuple[int, int]) -> Surfaces:
    """Steps that would leave the grid are dropped."""
    place_of = {z: place for place, z in enumerate(sorted({z for _, z in tiles}))}
    counts = np.empty((shape[0], len(place_of)), np.int64)  # Of the surfaces in each run.
    for (x, z), (tile_shape, first, *_) in tiles.items():
        ends = first[:: tile_shape[1]]
        counts[x : x + tile_shape[0], place_of[z]] = ends[1:] - ends[:-1]
    starts = (counts.cumsum().reshape(counts.shape) - counts).T.copy()
    whole = _room_for(shape, int(counts.sum()))

    def copy(tile: Tile) -> None:
        _copy_tile(tiles[tile], *tile, starts[place_of[tile[1]]], whole)

    if len(whole.height) < _WORTH_THREADS:
        for tile in tiles:
            copy(tile)
    else:
        on_all_cores(copy, list(tiles))
    return whole


def _room_for(shape: tuple[int, int], count: int) -> Surfaces:
    """A bake knows no obstacles, so its `footing` is its `walkable`."""
    first, walkable = np.empty(shape[0] * shape[1] + 1, np.int32), np.empty(count, bool)
    first[-1] = count
    rank, partner, passable = np.empty(count, np.int32), np.empty((count, 4), np.int16), np.empty(count, np.uint8)
    return Surfaces(shape, first, np.empty(count), rank, walkable, walkable, partner, passable)


@kernel(inner=True)
def _copy(source: Any, target: Any) -> None:
    """Many times quicker than numba's assignment to a slice."""
    for row in range(len(source)):
        target[row] = source[row]


@kernel(inner=True)
def _copy_firsts(source: Numbers, target: Numbers, start: int) -> None:
    shift = start - source[0]
    for column in range(len(source)):
        target[column] = source[column] + shift


@kernel
def _copy_middle(spans: OpenSpans, partner: Any, passable: Any, border: int, out: Surfaces) -> None:
    (nx, nz), start = out.shape, 0
    for x in range(nx):
        column = (x + border) * spans.shape[1] + border
        first, stop = spans.first[column], spans.first[column + nz]
        _copy_firsts(spans.first[column : column + nz], out.first[x * nz :], start)
        _copy(spans.rank[first:stop], out.rank[start:])
        _copy(spans.walkable[first:stop], out.walkable[start:])
        _copy(spans.height[first:stop], out.height[start:])
        _copy(passable[first:stop], out.passable[start:])
        source, target = partner[first:stop], out.partner[start:]
        for row in range(len(source)):
            for direction in range(4):
                target[row, direction] = source[row, direction]
        start += stop - first
    for row in range(start):
        out.height[row] = np.rint(out.height[row] * 1e6) / 1e6 + 0.0
        out.passable[row] &= 0b1111


@kernel
def _copy_tile(tile: Surfaces, first_x: int, first_z: int, starts: Ints, whole: Surfaces) -> None:
    """`starts` has, for each x of the whole, the row at which the run from `first_z` begins."""
    (nx, nz), (width, depth) = whole.shape, tile.shape
    tile_partners, partners = tile.partner.reshape(-1), whole.partner.reshape(-1)
    for across in range(width):
        x = first_x + across
        first, stop, start = tile.first[across * depth], tile.first[across * depth + depth], starts[x]
        firsts = tile.first[across * depth : across * depth + depth + 1]
        _copy_firsts(firsts[:depth], whole.first[x * nz + first_z :], start)
        _copy(tile.height[first:stop], whole.height[start:])
        _copy(tile.rank[first:stop], whole.rank[start:])
        _copy(tile.walkable[first:stop], whole.walkable[start:])
        _copy(tile.passable[first:stop], whole.passable[start:])
        _copy(tile_partners[4 * first : 4 * stop], partners[4 * start :])
        for up in range(0 if x == 0 or x == nx - 1 else depth - 1, depth):
            for direction in range(4):
                if not (0 <= x + DX[direction] < nx and first_z + up + DZ[direction] < nz):
                    for row in range(start + firsts[up] - first, start + firsts[up + 1] - first):
                        whole.partner[row, direction] = NO_PARTNER
                        whole.passable[row] &= ~(1 << direction)
