"""Finding where the ground is so plain that steps need not be walked, which is nearly everywhere.

A *square* lies between the centres of four columns, so a diagonal step crosses one, and a straight step runs between
two. If no steep face and no open edge lies in a square, all ground there is unbroken gentle sheets. To find open
edges without matching triangles up, each adds a hash of its edges to the squares that they cross. The hash changes
sign with an edge's direction, so an edge that has a triangle on either side adds nothing.

A square also knows in which *bands* of height it has ground. A band is a step high, so no walk gets past an empty one.
"""

import math

import numpy as np

from pathing.cells.stack import Numbers
from pathing.scan.patch import Patch, Tiles, columns_under, next_part, tile_box
from pathing.scan.rules import HAIR, WIDEST_CRACK, Rules
from scene.physics.faces import face_count, face_of, unit_normal
from scene.physics.parts import KIND, Pack, part_bounds
from scene.physics.vectors import Vec, greatest, least
from scene.shapes.kinds import BOX, CAPSULE
from scene.support.arrays import Ints
from scene.support.kernels import kernel, signed, unsigned

# What a square holds, as bits: something steep or an open edge; a sheet that is not level; one above `ground_below`.
ROUGH, TILTED, CUT_OFF = 1, 2, 4
_FIRST_BAND, _BANDS = 3, 28  # The bits after those are the bands, which go round and round.
# Squares reach this much farther, in metres, so that they hold all that a wide foot on their border can rest on.
_OVERLAP = 0.52 * WIDEST_CRACK


def roughness(patch: Patch, rules: Rules) -> Numbers:
    """Those bits, as [x, z], for the square whose least corner is each column's centre."""
    squares = patch._replace(xs=patch.xs + patch.width / 2, zs=patch.zs + patch.width / 2)
    flags, hashes = np.zeros(patch.shape, np.int32), np.zeros(patch.shape, np.int64)
    limits = rules.least_flatness, rules.ground_below, rules.max_step
    for subset, tiles in squares.tiles(rules.ground, patch.width / 2 + _OVERLAP, -1e300, 1e300):
        _survey(subset.pack, tiles, limits, flags, hashes)
    flags[hashes != 0] |= ROUGH
    return flags


@kernel(inner=True)
def climbing_range(bits: int, y: float, max_step: float, rise: float) -> tuple[float, float]:
    """How far down and how far up a walk from height `y` over a square may lead. Neither is more than `rise`."""
    band = _band(y, max_step)
    hemmed_in = min(rise, 2 * (max_step + HAIR))  # Across its own band, and then a step onto the cell.
    down = rise if bits & _band_bits(band - 1, band - 1) else hemmed_in
    up = rise if bits & _band_bits(band + 1, band + 1) else hemmed_in
    return down, up


@kernel(inner=True)
def _band(y: float, max_step: float) -> int:
    return math.floor(y / (max_step + HAIR) + 0.5)


@kernel(inner=True)
def _band_bits(lowest: int, highest: int) -> int:
    run = (1 << min(highest - lowest + 1, _BANDS)) - 1 << lowest % _BANDS
    return ((run | run >> _BANDS) & (1 << _BANDS) - 1) << _FIRST_BAND


@kernel(inner=True)
def _hash(point: Vec) -> int:
    mixed = 0
    for axis in range(3):
        mixed = signed((mixed ^ signed(np.float64(point[axis] + 0.0).view(np.int64))) * 0x2545F4914F6CDD1D)
        mixed ^= mixed >> 32 & 0xFFFFFFFF
    return mixed


@kernel(inner=True)
def _mark_box(tiles: Tiles, tile: int, low: Vec, high: Vec, bits: int, max_step: float, flags: Numbers) -> None:
    bits |= _band_bits(_band(low[1], max_step), _band(high[1], max_step))
    x0, x1, z0, z1 = columns_under(tiles, tile, low, high, tiles.width / 2 + _OVERLAP)
    for x in range(x0, x1):
        for z in range(z0, z1):
            flags[unsigned(x), unsigned(z)] |= bits


@kernel(inner=True)
def _mark_edge(tiles: Tiles, tile: int, a: Vec, b: Vec, weight: int, bits: int, flags: Numbers, hashes: Ints) -> None:
    if b < a:  # So that rounding picks the same squares from either side.
        a, b = b, a
    dx, dz = b[0] - a[0], b[2] - a[2]
    reach = (abs(dx) + abs(dz)) * (tiles.width / 2 + _OVERLAP)
    x0, x1, z0, z1 = columns_under(tiles, tile, least(a, b), greatest(a, b), tiles.width / 2 + _OVERLAP)
    for x in range(x0, x1):
        for z in range(z0, z1):
            if abs((tiles.xs[unsigned(x)] - a[0]) * dz - (tiles.zs[unsigned(z)] - a[2]) * dx) <= reach:
                hashes[unsigned(x), unsigned(z)] += weight
                flags[unsigned(x), unsigned(z)] |= bits


@kernel(inner=True)
def _mark_face(
    tiles: Tiles, tile: int, face: tuple[Vec, Vec, Vec], edges: int, limits: Vec, flags: Numbers, hashes: Ints
) -> None:
    """With 2 `edges`, the one from the last corner back to the first is left out."""
    least_flatness, top, max_step = limits
    a, b, c = face
    normal = unit_normal(a, b, c)
    if normal == (0.0, 0.0, 0.0):
        return
    low, high = least(least(a, b), c), greatest(greatest(a, b), c)
    is_gentle = abs(normal[1]) >= max(least_flatness, 1e-3)
    bits = (0 if is_gentle else ROUGH) | (TILTED if high[1] > low[1] else 0) | (CUT_OFF if high[1] > top else 0)
    if abs(normal[1]) > 1e-12:  # Seen from above, an upright face is only its edges.
        _mark_box(tiles, tile, low, high, bits, max_step, flags)
    if normal[1] < 0:  # Two faces that fold back on each other must not cancel.
        a, c = c, a
    hash_a, hash_b, hash_c = _hash(a), _hash(b), _hash(c)
    for _ in range(edges):
        weight = hash_a * (hash_b >> 17 ^ hash_b << 9) - hash_b * (hash_a >> 17 ^ hash_a << 9)
        _mark_edge(tiles, tile, a, b, weight, bits, flags, hashes)
        a, b, c, hash_a, hash_b, hash_c = b, c, a, hash_b, hash_c, hash_a


@kernel
def _survey(pack: Pack, tiles: Tiles, limits: Vec, flags: Numbers, hashes: Ints) -> None:
    """`limits` are the rules' `least_flatness`, `ground_below` and `max_step`."""
    for tile in range(len(tiles.spans)):
        box = tile_box(tiles, tile, tiles.width + _OVERLAP, -math.inf, math.inf)
        for solid in tiles.slots[tiles.offsets[tile] : tiles.offsets[tile + 1]]:
            kind = pack.solids[solid, KIND]
            edges = 2 if kind == BOX else 3  # A box's third edges are the diagonals of its sides.
            leaf, part = next_part(pack, solid, 0, 0, box)
            while leaf:
                if kind == CAPSULE:
                    low, high = part_bounds(pack, kind, part)
                    _mark_box(tiles, tile, low, high, ROUGH, limits[2], flags)
                else:
                    for face in range(face_count(kind)):
                        _mark_face(tiles, tile, face_of(pack, kind, part, face), edges, limits, flags, hashes)
                leaf, part = next_part(pack, solid, leaf, part, box)
