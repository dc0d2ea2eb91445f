"""Finding the columns in which the ground is so plain that steps need not be walked, which is most of them.

If no steep face and no open edge lies in a column's square, all ground there is unbroken gentle sheets. To find open
edges without matching triangles up, each adds a hash of its edges to the squares that they cross. The hash changes
sign with an edge's direction, so an edge that has a triangle on either side adds nothing.
"""

import math

import numpy as np

from pathing.scan.patch import Patch, Tiles, columns_under, next_part, tile_box
from pathing.scan.rules import Rules
from scene.physics.faces import face_count, face_of, unit_normal
from scene.physics.parts import KIND, Pack, part_bounds
from scene.physics.vectors import Vec, greatest, least
from scene.shapes.kinds import CAPSULE
from scene.support.arrays import Bytes, Ints
from scene.support.kernels import kernel, signed, unsigned

# What a square holds, as bits: something steep or an open edge; a sheet that is not level; one above `ground_below`.
ROUGH, TILTED, CUT_OFF = 1, 2, 4


def roughness(patch: Patch, rules: Rules) -> Bytes:
    """Those bits for each column."""
    flags, hashes = np.zeros(patch.shape, np.uint8), np.zeros(patch.shape, np.int64)
    for subset, tiles in patch.tiles(rules.ground, patch.width, -1e300, 1e300):
        _survey(subset.pack, tiles, rules.least_flatness, rules.ground_below, flags, hashes)
    flags[hashes != 0] |= ROUGH
    return flags.reshape(-1)


@kernel(inner=True)
def _hash(point: Vec) -> int:
    mixed = 0
    for axis in range(3):
        mixed = signed((mixed ^ signed(np.float64(point[axis] + 0.0).view(np.int64))) * 0x2545F4914F6CDD1D)
        mixed ^= mixed >> 32 & 0xFFFFFFFF
    return mixed


@kernel(inner=True)
def _mark_box(tiles: Tiles, tile: int, low: Vec, high: Vec, bits: int, flags: Bytes) -> None:
    x0, x1, z0, z1 = columns_under(tiles, tile, low, high, tiles.width / 2)
    for x in range(x0, x1):
        for z in range(z0, z1):
            flags[unsigned(x), unsigned(z)] |= bits


@kernel(inner=True)
def _mark_edge(tiles: Tiles, tile: int, a: Vec, b: Vec, weight: int, bits: int, flags: Bytes, hashes: Ints) -> None:
    if b < a:  # So that rounding picks the same squares from either side.
        a, b = b, a
    dx, dz = b[0] - a[0], b[2] - a[2]
    reach = (abs(dx) + abs(dz)) * tiles.width * 0.500001
    x0, x1, z0, z1 = columns_under(tiles, tile, least(a, b), greatest(a, b), tiles.width / 2)
    for x in range(x0, x1):
        for z in range(z0, z1):
            if abs((tiles.xs[unsigned(x)] - a[0]) * dz - (tiles.zs[unsigned(z)] - a[2]) * dx) <= reach:
                hashes[unsigned(x), unsigned(z)] += weight
                flags[unsigned(x), unsigned(z)] |= bits


@kernel(inner=True)
def _mark_face(
    tiles: Tiles, tile: int, face: tuple[Vec, Vec, Vec], least_flatness: float, top: float, flags: Bytes, hashes: Ints
) -> None:
    a, b, c = face
    normal = unit_normal(a, b, c)
    if normal == (0.0, 0.0, 0.0):
        return
    low, high = least(least(a, b), c), greatest(greatest(a, b), c)
    is_gentle = abs(normal[1]) >= max(least_flatness, 1e-3)
    bits = (0 if is_gentle else ROUGH) | (TILTED if high[1] > low[1] else 0) | (CUT_OFF if high[1] > top else 0)
    if bits and abs(normal[1]) > 1e-12:  # Seen from above, an upright face is only its edges.
        _mark_box(tiles, tile, low, high, bits, flags)
    if normal[1] < 0:  # Two faces that fold back on each other must not cancel.
        b, c = c, b
    hash_a, hash_b, hash_c = _hash(a), _hash(b), _hash(c)
    for _ in range(3):
        weight = hash_a * (hash_b >> 17 ^ hash_b << 9) - hash_b * (hash_a >> 17 ^ hash_a << 9)
        _mark_edge(tiles, tile, a, b, weight, bits, flags, hashes)
        a, b, c, hash_a, hash_b, hash_c = b, c, a, hash_b, hash_c, hash_a


@kernel
def _survey(pack: Pack, tiles: Tiles, least_flatness: float, top: float, flags: Bytes, hashes: Ints) -> None:
    for tile in range(len(tiles.spans)):
        box = tile_box(tiles, tile, tiles.width, -math.inf, math.inf)
        for solid in tiles.slots[tiles.offsets[tile] : tiles.offsets[tile + 1]]:
            kind = pack.solids[solid, KIND]
            leaf, part = next_part(pack, solid, 0, 0, box)
            while leaf:
                if kind == CAPSULE:
                    low, high = part_bounds(pack, kind, part)
                    _mark_box(tiles, tile, low, high, ROUGH, flags)
                else:
                    for face in range(face_count(kind)):
                        _mark_face(tiles, tile, face_of(pack, kind, part, face), least_flatness, top, flags, hashes)
                leaf, part = next_part(pack, solid, leaf, part, box)
