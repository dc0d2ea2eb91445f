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
from scene.physics.vectors import load
from scene.support.arrays import Bools, Floats
from scene.support.kernels import kernel, signed, unsigned
from scene.support.threads import on_all_cores

# Where the body stands when there is ground: column i has the surfaces from `first[i]` up to `first[i + 1]`; then
# each surface's height, and the height at which its step ends. With None, each column has one cell at one level.
Standing = tuple[NDArray[np.int32], Floats, Floats]
_TILES_PER_JOB = 8


def mark_overlaps(
    patch: Patch, body: Body, where: Standing | float, marked: Bools, direction: int | None = None
) -> None:
    """Mark the cells where a body overlaps its layers, standing still or stepping in `direction`.

    Cells that are marked already are not tested. With a direction, those with no neighbour there must be.
    """
    if not body.layers or not len(marked):
        return
    flat_y, standing = (where, None) if isinstance(where, float) else (0.0, where)
    low, high = (flat_y, flat_y) if standing is None else (standing[1].min(), standing[1].max())
    dx, dz = (0, 0) if direction is None else (int(DX[direction]), int(DZ[direction]))
    stretch = (body.rise, dx, dz) if body.rise or body.taper or direction is not None else None
    shape = body.lift, body.radius + TOUCH, stretch, body.taper or None
    margin = body.radius + (0 if direction is None else patch.width)

    def run(job: tuple[Pack, Tiles, int]) -> None:
        pack, tiles, first = job
        _overlap(pack, tiles, first, min(first + _TILES_PER_JOB, len(tiles.spans)), flat_y, standing, *shape, marked)

    bottom = low + body.lift - max(body.radius, body.taper)
    for subset, tiles in patch.tiles(body.layers, margin, bottom, high + body.top):
        on_all_cores(run, [(subset.pack, tiles, first) for first in range(0, len(tiles.spans), _TILES_PER_JOB)])


@kernel(inner=True)
def _cells_in(standing: Standing | None, first_column: int, stop_column: int) -> tuple[int, int]:
    if standing is None:
        return first_column, stop_column
    return signed(standing[0][unsigned(first_column)]), signed(standing[0][unsigned(stop_column)])


@kernel(inner=True)
def _heights(flat_y: float, standing: Standing | None, cell: int) -> tuple[float, float]:
    """Where a cell's step begins and ends."""
    if standing is None:
        return flat_y, flat_y
    return standing[1][unsigned(cell)], standing[2][unsigned(cell)]


@kernel(inner=True)
def _extremes(flat_y: float, standing: Standing | None, tiles: Tiles, tile: int) -> tuple[float, float]:
    if standing is None:
        return flat_y, flat_y
    least, greatest, spans = math.inf, -math.inf, tiles.spans
    for x in range(spans[tile, 0], spans[tile, 2]):
        first, stop = _cells_in(standing, x * len(tiles.zs) + spans[tile, 1], x * len(tiles.zs) + spans[tile, 3])
        for cell in range(first, stop):
            y, end_y = _heights(flat_y, standing, cell)
            least, greatest = min(least, y, end_y), max(greatest, y, end_y)
    return least, greatest


@kernel(inner=True)
def _touches(
    pack: Pack, kind: int, part: int, foot: Any, climb: float, width: float, reach: float, stretch: Any, taper: Any
) -> bool:
    if stretch is None:
        return point_gap(pack, kind, part, foot) <= reach
    rise, dx, dz = stretch
    move = dx * width, climb, dz * width
    if body_gap(pack, kind, part, foot, rise, move, reach) <= reach:
        return True
    return taper_gap(pack, kind, part, foot, move, reach, taper) <= reach


@kernel
def _overlap(
    pack: Pack,
    tiles: Tiles,
    first_tile: int,
    stop_tile: int,
    flat_y: float,
    standing: Standing | None,
    lift: float,
    reach: float,
    stretch: tuple[float, int, int] | None,
    taper: float | None,
    marked: Bools,
) -> None:
    """`stretch` is the body's rise and its step along x and z, or None for a sphere that stands still."""
    rise, dx, dz = (0.0, 0, 0) if stretch is None else stretch
    under, over = lift - (reach if taper is None else max(reach, taper)), lift + rise + reach
    margin, depth = reach + tiles.width if dx or dz else reach, len(tiles.zs)

    def mark_under_part(tile: int, box: Any, kind: int, part: int) -> None:
        low, high = part_bounds(pack, kind, part)
        if low[1] > box[1][1] or high[1] < box[0][1]:
            return
        x0, x1, z0, z1 = columns_under(tiles, tile, low, high, margin)
        for x in range(x0, x1):
            for z in range(z0, z1):
                first, stop = _cells_in(standing, x * depth + z, x * depth + z + 1)
                for cell in range(unsigned(first), unsigned(stop)):
                    y, end_y = _heights(flat_y, standing, cell)
                    if marked[cell] or min(y, end_y) + under > high[1] or max(y, end_y) + over < low[1]:
                        continue
                    foot = tiles.xs[unsigned(x)], y + lift, tiles.zs[unsigned(z)]
                    marked[cell] = _touches(pack, kind, part, foot, end_y - y, tiles.width, reach, stretch, taper)

    def mark_inside(tile: int, solid: int) -> None:
        root = pack.solids[solid, FIRST_NODE] + ROOT
        x0, x1, z0, z1 = columns_under(tiles, tile, load(pack.nodes, root, 0), load(pack.nodes, root, 3), 0.0)
        for x in range(x0, x1):
            for z in range(z0, z1):
                first, stop = _cells_in(standing, x * depth + z, x * depth + z + 1)
                for cell in range(first, stop):
                    y = _heights(flat_y, standing, cell)[0] + lift
                    marked[cell] = marked[cell] or encloses(pack, solid, (tiles.xs[x], y, tiles.zs[z]))

    for tile in range(first_tile, stop_tile):
        if tiles.offsets[tile] == tiles.offsets[tile + 1]:
            continue
        least, greatest = _extremes(flat_y, standing, tiles, tile)
        box = tile_box(tiles, tile, margin, least + under, greatest + over)
        for solid in tiles.slots[tiles.offsets[tile] : tiles.offsets[tile + 1]]:
            leaf, part = next_part(pack, solid, 0, 0, box)
            while leaf:
                mark_under_part(tile, box, pack.solids[solid, KIND], part)
                leaf, part = next_part(pack, solid, leaf, part, box)
            if pack.solids[solid, FILLING] and not (dx or dz):
                mark_inside(tile, solid)
