"""Every place where a ray down each column of a patch crosses the ground, or passes just beside its edge."""

import math

import numpy as np

from pathing.scan.patch import Patch, Tiles, columns_under, next_part, tile_box
from scene.physics.bvh import ROOT
from scene.physics.faces import face_count, face_of, unit_normal
from scene.physics.index import Mask
from scene.physics.parts import FIRST_NODE, KIND, TOUCH, Pack, along_axes, nearest_on_triangle, part_bounds
from scene.physics.rays import DOWN, ray_part, starts_within, through_box
from scene.physics.vectors import Vec, add, dot, load, sub, times
from scene.shapes.kinds import BOX, CAPSULE
from scene.support.arrays import Floats
from scene.support.kernels import kernel

# The columns of a crossing. OWNER is the same number for the same solid, and RANK says which of the ranked layers
# that is on, from 1. For a hit, MISS is 0 and WAY_X and WAY_Z complete the normal. For a near miss, MISS is the
# distance to the edge, and they give the way there.
COLUMN, HEIGHT, NORMAL_Y, WAY_X, WAY_Z, MISS, OWNER, RANK = range(8)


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
        for rank, layer in enumerate(ranked or (), 1):
            crossings[subset.on([layer])[crossings[:, OWNER].astype(np.int64)], RANK] = rank
        crossings[:, OWNER] += owners
        owners += len(subset.solids)
        found.append(crossings)
    return found[1] if len(found) == 2 else np.concatenate(found)


@kernel(inner=True)
def _note(out: Floats, count: int, column: int, y: float, way: Vec, miss: float, solid: int) -> int:
    """It goes on counting when `out` is full. Rounding gives a level floor one height, and makes ties real ties."""
    if count < len(out):
        out[count, COLUMN], out[count, HEIGHT] = column, np.rint(y * 1e9) / 1e9 + 0.0
        out[count, WAY_X], out[count, NORMAL_Y], out[count, WAY_Z] = way[0], np.rint(way[1] * 1e12) / 1e12, way[2]
        out[count, MISS], out[count, OWNER], out[count, RANK] = miss, solid, 0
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
def _cross_part(
    pack: Pack, solid: int, part: int, origin: Vec, top: float, within: float, column: int, out: Floats, count: int
) -> int:
    kind = pack.solids[solid, KIND]
    distance, normal = ray_part(pack, kind, part, origin, DOWN)
    if distance < math.inf:
        is_cut = top < pack.nodes[pack.solids[solid, FIRST_NODE] + ROOT, 4]
        if is_cut and starts_within(pack, solid, (origin[0], top, origin[2]), DOWN):
            return count
        return _note(out, count, column, origin[1] - distance, normal, 0.0, solid)
    if within and kind != CAPSULE and (kind != BOX or _passes_near_box(pack.boxes, part, origin, within)):
        for face in range(face_count(kind)):
            miss, y, way = _nearest_edge(pack, kind, part, face, origin[0], origin[2])
            if 0 < miss <= within and y <= top:
                count = _note(out, count, column, y, way, miss, solid)
    return count


@kernel
def _cross(pack: Pack, tiles: Tiles, top: float, within: float, out: Floats) -> int:
    count = 0
    for tile in range(len(tiles.spans)):
        box = tile_box(tiles, tile, within + TOUCH, -1e300, top + TOUCH)
        for solid in tiles.slots[tiles.offsets[tile] : tiles.offsets[tile + 1]]:
            leaf, part = next_part(pack, solid, 0, 0, box)
            while leaf:
                low, high = part_bounds(pack, pack.solids[solid, KIND], part)
                x0, x1, z0, z1 = columns_under(tiles, tile, low, high, within + TOUCH)
                for x in range(x0, x1):
                    for z in range(z0, z1):
                        # Starting just over the part keeps the digits that a ray from far above would lose.
                        origin = tiles.xs[x], min(top, high[1] + 1.0), tiles.zs[z]
                        count = _cross_part(pack, solid, part, origin, top, within, x * len(tiles.zs) + z, out, count)
                leaf, part = next_part(pack, solid, leaf, part, box)
    return count
