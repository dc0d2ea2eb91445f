"""Where a body overlaps its layers, standing on each cell of a patch or stepping from it, on all cores."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pathing.cells.neighbours import DX, DZ
from pathing.scan.patch import Patch, Tiles, columns_under, next_part, tile_box
from pathing.scan.rules import Body
from scene.physics.bvh import ROOT, encloses
from scene.physics.gjk import body_gap, taper_gap
from scene.physics.parts import FILLING, FIRST_NODE, KIND, TOUCH, Pack, part_bounds, point_gap
from scene.physics.vectors import Vec, add, load, sub
from scene.support.arrays import Bools, Bytes, Floats
from scene.support.kernels import kernel, signed, unsigned
from scene.support.threads import on_all_cores

# Where the body stands when there is ground: the `first`, `height` and `partner` of `Surfaces`.
# With None, each column has one cell at one level.
Standing = tuple[NDArray[np.int32], Floats, NDArray[np.int16]]
_TILES_PER_JOB = 8


def mark_overlaps(patch: Patch, body: Body, where: Standing | float, blocked: Bools) -> None:
    """Mark the cells where a body overlaps its layers. Those that are marked already are not tested."""
    _mark(patch, body, where, blocked, blocked.view(np.uint8), stepping=False)


def mark_collisions(patch: Patch, body: Body, where: Standing | float, blocked: Bools, barred: Bytes) -> None:
    """Set bit d, from 0 to 3, of each cell from which the body hits its layers on the step in direction d.

    A step is not tested if its bit is set already, or if either end is blocked. One with no partner must be set.
    """
    _mark(patch, body, where, blocked, barred, stepping=True)


def _mark(patch: Patch, body: Body, where: Standing | float, blocked: Bools, marks: Bytes, *, stepping: bool) -> None:
    if not body.layers or not len(marks):
        return
    standing = None if isinstance(where, float) else where
    low, high = (where, where) if isinstance(where, float) else (float(where[1].min()), float(where[1].max()))
    stretch = (body.rise, stepping) if body.rise or body.taper or stepping else None
    shape = body.lift, body.radius + TOUCH, stretch, body.taper or None
    margin = body.radius + patch.width * stepping

    def run(job: tuple[Pack, Tiles, int]) -> None:
        pack, tiles, first = job
        stop = min(first + _TILES_PER_JOB, len(tiles.spans))
        _overlap(pack, tiles, first, stop, (low, high), standing, *shape, blocked, marks)

    bottom = low + body.lift - max(body.radius, body.taper)
    for subset, tiles in patch.tiles(body.layers, margin, bottom, high + body.top):
        on_all_cores(run, [(subset.pack, tiles, first) for first in range(0, len(tiles.spans), _TILES_PER_JOB)])


@kernel(inner=True)
def _cells_in(standing: Standing | None, first_column: int, stop_column: int) -> tuple[int, int]:
    if standing is None:
        return first_column, stop_column
    return signed(standing[0][unsigned(first_column)]), signed(standing[0][unsigned(stop_column)])


@kernel(inner=True)
def _height(flat_y: float, standing: Standing | None, cell: int) -> float:
    if standing is None:
        return flat_y
    return standing[1][unsigned(cell)]


@kernel(inner=True)
def _head(standing: Standing | None, cell: int, direction: int, beside: int) -> int:
    """The cell that a step leads to, in the column `beside`."""
    if standing is None:
        return beside
    return signed(standing[0][unsigned(beside)]) + standing[2][unsigned(cell), unsigned(direction)]


@kernel(inner=True)
def _extremes(heights: tuple[float, float], standing: Standing | None, tiles: Tiles, tile: int) -> tuple[float, float]:
    """The least and greatest height in a tile and a step beyond it. `heights` are those of the whole patch."""
    if standing is None or heights[0] == heights[1]:
        return heights
    least, greatest, spans, depth = math.inf, -math.inf, tiles.spans, len(tiles.zs)
    for x in range(max(spans[tile, 0] - 1, 0), min(spans[tile, 2] + 1, len(tiles.xs))):
        first, stop = _cells_in(standing, x * depth + spans[tile, 1], x * depth + min(spans[tile, 3] + 1, depth))
        for cell in range(first, stop):
            y = _height(0.0, standing, cell)
            least, greatest = min(least, y), max(greatest, y)
    return least, greatest


@kernel(inner=True)
def _touches(pack: Pack, kind: int, part: int, foot: Vec, move: Vec, reach: float, stretch: Any, taper: Any) -> bool:
    if stretch is None:
        return point_gap(pack, kind, part, foot) <= reach
    if body_gap(pack, kind, part, foot, stretch[0], move, reach) <= reach:
        return True
    return taper_gap(pack, kind, part, foot, move, reach, taper) <= reach


@kernel
def _overlap(
    pack: Pack,
    tiles: Tiles,
    first_tile: int,
    stop_tile: int,
    heights: tuple[float, float],
    standing: Standing | None,
    lift: float,
    reach: float,
    stretch: tuple[float, bool] | None,
    taper: float | None,
    blocked: Bools,
    marks: Bytes,
) -> None:
    """`stretch` is the body's rise and whether it steps, or None for a sphere that stands still.

    A body that stands still takes one step of no length, and so sets only bit 0.
    """
    rise, stepping = (0.0, False) if stretch is None else stretch
    under, over = lift - (reach if taper is None else max(reach, taper)), lift + rise + reach
    stride, depth = tiles.width * stepping, len(tiles.zs)

    def mark_cell(x: int, z: int, cell: int, kind: int, part: int, low: Vec, high: Vec) -> None:
        y = _height(heights[0], standing, cell)
        foot = tiles.xs[unsigned(x)], y + lift, tiles.zs[unsigned(z)]
        for direction in range(4 if stepping else 1):
            end_y, dx, dz = y, DX[direction], DZ[direction]
            if stepping:
                if marks[unsigned(cell)] >> direction & 1 or not 0 <= x + dx < len(tiles.xs) or z + dz == depth:
                    continue
                head = _head(standing, cell, direction, (x + dx) * depth + z + dz)
                if blocked[unsigned(head)]:
                    continue
                end_y = _height(heights[0], standing, head)
            if min(y, end_y) + under <= high[1] and max(y, end_y) + over >= low[1]:
                move = dx * stride, end_y - y, dz * stride
                marks[unsigned(cell)] |= _touches(pack, kind, part, foot, move, reach, stretch, taper) << direction

    def mark_under_part(tile: int, box: Any, kind: int, part: int) -> None:
        low, high = part_bounds(pack, kind, part)
        if low[1] > box[1][1] or high[1] < box[0][1]:
            return
        # No step goes towards -Z.
        x0, x1, z0, z1 = columns_under(
            tiles, tile, sub(low, (stride, 0.0, stride)), add(high, (stride, 0.0, 0.0)), reach
        )
        for x in range(x0, x1):
            for z in range(z0, z1):
                first, stop = _cells_in(standing, x * depth + z, x * depth + z + 1)
                for cell in range(first, stop):
                    if not blocked[unsigned(cell)]:
                        mark_cell(x, z, cell, kind, part, low, high)

    def mark_inside(tile: int, solid: int) -> None:
        root = pack.solids[solid, FIRST_NODE] + ROOT
        x0, x1, z0, z1 = columns_under(tiles, tile, load(pack.nodes, root, 0), load(pack.nodes, root, 3), 0.0)
        for x in range(x0, x1):
            for z in range(z0, z1):
                first, stop = _cells_in(standing, x * depth + z, x * depth + z + 1)
                for cell in range(first, stop):
                    y = _height(heights[0], standing, cell) + lift
                    blocked[cell] = blocked[cell] or encloses(pack, solid, (tiles.xs[x], y, tiles.zs[z]))

    for tile in range(first_tile, stop_tile):
        if tiles.offsets[tile] == tiles.offsets[tile + 1]:
            continue
        least, greatest = _extremes(heights, standing, tiles, tile)
        box = tile_box(tiles, tile, reach + stride, least + under, greatest + over)
        for solid in tiles.slots[tiles.offsets[tile] : tiles.offsets[tile + 1]]:
            leaf, part = next_part(pack, solid, 0, 0, box)
            while leaf:
                mark_under_part(tile, box, pack.solids[solid, KIND], part)
                leaf, part = next_part(pack, solid, leaf, part, box)
            if pack.solids[solid, FILLING] and not stepping:
                mark_inside(tile, solid)
