"""Every place where a ray down each column of a patch crosses the ground, or passes just beside its edge."""

import math

import numpy as np

from pathing.scan.patch import Patch, Tiles, columns_under, next_part, tile_box
from scene.physics.bvh import ROOT
from scene.physics.faces import face_count, face_of, unit_normal
from scene.physics.index import Mask
from scene.physics.parts import FIRST_NODE, KIND, TOUCH, Pack, along_axes, nearest_on_triangle, part_bounds
from scene.physics.rays import DOWN, NO_NORMAL, ray_part, starts_within, through_box
from scene.physics.vectors import Vec, add, dot, load, sub, times
from scene.shapes.kinds import BOX, CAPSULE
from scene.support.arrays import Floats
from scene.support.kernels import kernel, unsigned

# The columns of a crossing. OWNER is the same number for the same solid, and RANK says which of the ranked layers
# that is on, from 1. For a hit, MISS is 0 and WAY_X and WAY_Z complete the normal. For a near miss, MISS is the
# distance to the edge, and they give the way there.
COLUMN, HEIGHT, NORMAL_Y, WAY_X, WAY_Z, MISS, OWNER, RANK = range(8)
_BROAD = 12  # Columns in a row, which are worth two rays to see whether one answer serves them all.


def find_crossings(
    patch: Patch, layers: Mask, top: float, *, ranked: Mask = (), within: float = 0.0, most: float = math.inf
) -> Floats | None:
    """The crossings under `top`, in no order, with the near misses `within` so many metres. None if over `most`."""
    found, owners = [np.empty((0, 8))], 0
    top = min(top, 1e300)
    for subset, tiles in patch.tiles(layers, within, -1e300, top):
        crossings = np.empty((3 * len(patch.xs) * len(patch.zs), 8))
        count = _cross(subset.pack, tiles, top, within, crossings)
        if count > most:
            return None
        if count > len(crossings):
            crossings = np.empty((count, 8))
            _cross(subset.pack, tiles, top, within, crossings)
        crossings = crossings[:count]
        if ranked:
            crossings[:, RANK] = subset.ranks(ranked)[crossings[:, OWNER].astype(np.int64)]
        if owners:
            crossings[:, OWNER] += owners
        owners += len(subset.solids)
        found.append(crossings)
    return found[1] if len(found) == 2 else np.concatenate(found)


@kernel(inner=True)
def _note(out: Floats, count: int, column: int, y: float, way: Vec, miss: float, solid: int) -> int:
    """It goes on counting when `out` is full. Rounding gives a level floor one height, and makes ties real ties."""
    if count < len(out):
        row = unsigned(count)
        out[row, COLUMN], out[row, HEIGHT] = column, np.rint(y * 1e9) / 1e9 + 0.0
        out[row, WAY_X], out[row, NORMAL_Y], out[row, WAY_Z] = way[0], np.rint(way[1] * 1e12) / 1e12, way[2]
        out[row, MISS], out[row, OWNER], out[row, RANK] = miss, solid, 0
    return count + 1


@kernel(inner=True)
def _passes_near_box(boxes: Floats, box: int, origin: Vec, within: float) -> bool:
    start, half = along_axes(boxes, box, sub(origin, load(boxes, box, 0))), load(boxes, box, 3)
    half = add(half, (within, within, within))
    enter, leave, _ = through_box(start, along_axes(boxes, box, DOWN), times(half, -1.0), half)
    return enter <= leave


@kernel(inner=True)
def _nearest_edge(pack: Pack, kind: int, part: int, face: int, x: float, z: float) -> tuple[float, float, Vec]:
    """Seen from above, the distance to a face, its height there, and the way there with its normal's Y between."""
    a, b, c = face_of(pack, kind, part, face)
    way = nearest_on_triangle((a[0] - x, 0.0, a[2] - z), (b[0] - x, 0.0, b[2] - z), (c[0] - x, 0.0, c[2] - z))
    normal = unit_normal(a, b, c)
    if (normal[1] if kind == BOX else abs(normal[1])) < 1e-6:
        return math.inf, 0.0, way
    y = a[1] - (normal[0] * (x + way[0] - a[0]) + normal[2] * (z + way[2] - a[2])) / normal[1]
    return math.sqrt(dot(way, way)), y, (way[0], normal[1], way[2])


@kernel(inner=True)
def _is_cut(pack: Pack, solid: int, top: float) -> bool:
    return bool(top < pack.nodes[pack.solids[solid, FIRST_NODE] + ROOT, 4])


@kernel(inner=True)
def _cross_part(
    pack: Pack, solid: int, part: int, origin: Vec, top: float, within: float, column: int, out: Floats, count: int
) -> int:
    kind = pack.solids[solid, KIND]
    distance, normal = ray_part(pack, kind, part, origin, DOWN)
    if distance < math.inf:
        if _is_cut(pack, solid, top) and starts_within(pack, solid, (origin[0], top, origin[2]), DOWN):
            return count
        return _note(out, count, column, origin[1] - distance, normal, 0.0, solid)
    if within and kind != CAPSULE and (kind != BOX or _passes_near_box(pack.boxes, part, origin, within)):
        for face in range(face_count(kind)):
            miss, y, way = _nearest_edge(pack, kind, part, face, origin[0], origin[2])
            if 0 < miss <= within and y <= top:
                count = _note(out, count, column, y, way, miss, solid)
    return count


@kernel(inner=True)
def _hit_all_along(pack: Pack, kind: int, part: int, x: float, y: float, zs: tuple[float, float]) -> tuple[float, Vec]:
    """The hit that every ray down from between two Zs has, if those at both ends meet a face that is level along Z."""
    hit = math.inf, NO_NORMAL
    for end in range(2):
        last, hit = hit, ray_part(pack, kind, part, (x, y, zs[end]), DOWN)
        if hit[0] == math.inf or hit[1][2] != 0 or (end and hit != last):
            return math.inf, NO_NORMAL
    return hit


@kernel
def _cross(pack: Pack, tiles: Tiles, top: float, within: float, out: Floats) -> int:
    count = 0
    for tile in range(len(tiles.spans)):
        box = tile_box(tiles, tile, within + TOUCH, -1e300, top + TOUCH)
        for solid in tiles.slots[tiles.offsets[tile] : tiles.offsets[tile + 1]]:
            kind = pack.solids[solid, KIND]
            leaf, part = next_part(pack, solid, 0, 0, box)
            while leaf:
                low, high = part_bounds(pack, kind, part)
                x0, x1, z0, z1 = columns_under(tiles, tile, low, high, within + TOUCH)
                y = min(top, high[1] + 1.0)  # Starting just over the part keeps the digits that a long ray would lose.
                is_broad = z1 - z0 >= _BROAD and kind != CAPSULE and not _is_cut(pack, solid, top)
                for x in range(x0, x1):
                    row = x * len(tiles.zs)
                    if is_broad:
                        distance, normal = _hit_all_along(
                            pack, kind, part, tiles.xs[x], y, (tiles.zs[z0], tiles.zs[z1 - 1])
                        )
                        if distance < math.inf:
                            for column in range(row + z0, row + z1):
                                count = _note(out, count, column, y - distance, normal, 0.0, solid)
                            continue
                    for z in range(z0, z1):
                        origin = tiles.xs[x], y, tiles.zs[z]
                        count = _cross_part(pack, solid, part, origin, top, within, row + z, out, count)
                leaf, part = next_part(pack, solid, leaf, part, box)
    return count
