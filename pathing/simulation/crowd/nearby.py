"""Who is near a point: a spatial hash of the bodies, which is filled afresh at every tick."""

import math
from typing import NamedTuple

import numpy as np

from pathing.cells.neighbours import NO_CELL
from pathing.simulation.crowd.bodies import RIDING, Bodies
from scene.support.arrays import Floats, Ints
from scene.support.kernels import kernel, unsigned


class Nearby(NamedTuple):
    """A disc for each body, sorted by bucket. One on a link has two, which keep both of its ends free."""

    discs: Floats  # (n, 4): x, y, z and radius.
    owners: Ints
    starts: Ints  # The row at which each bucket begins.
    side: int  # The buckets tile the plane in squares of this many, a power of two.
    width: float  # Of a bucket.
    widest: float  # The greatest radius.
    headroom: float


def new_nearby(count: int, width: float, widest: float, headroom: float) -> Nearby:
    side = max(2 ** math.ceil(math.log2(2 * count) / 2), 8)
    owners, starts = np.empty(2 * count, np.int64), np.empty(side * side + 2, np.int64)
    return Nearby(np.empty((2 * count, 4)), owners, starts, side, width, widest, headroom)


@kernel
def fill(nearby: Nearby, bodies: Bodies) -> None:
    """A counting sort: the first pass counts each bucket's discs, and the second places them."""
    starts, mask = nearby.starts, nearby.side - 1
    for bucket in range(len(starts)):
        starts[bucket] = 0
    for places in range(2):
        for number in range(len(bodies)):
            body = bodies[number]
            for end in range(0 if body.cell == NO_CELL else 2 if body.mode == RIDING else 1):
                x, y, z = (body.boarded_x, body.boarded_y, body.boarded_z) if end else (body.x, body.y, body.z)
                bucket = (math.floor(x / nearby.width) & mask) * nearby.side + (math.floor(z / nearby.width) & mask)
                if places:
                    row = starts[bucket + 1]
                    disc = nearby.discs[row]
                    disc[0], disc[1], disc[2], disc[3] = x, y, z, body.radius
                    nearby.owners[row] = number
                starts[bucket + 2 - places] += 1
        if not places:
            for bucket in range(1, len(starts)):
                starts[bucket] += starts[bucket - 1]


@kernel
def gather(nearby: Nearby, x: float, y: float, z: float, reach: float, but: int, found: Ints) -> int:
    """Put in `found` the rows of the discs on a point's storey that come within `reach` of it, and say how many."""
    discs, mask, span = nearby.discs, nearby.side - 1, reach + nearby.widest
    low_x, low_z = math.floor((x - span) / nearby.width), math.floor((z - span) / nearby.width)
    high_x = min(math.floor((x + span) / nearby.width), low_x + mask)
    high_z = min(math.floor((z + span) / nearby.width), low_z + mask)
    count = 0
    for bucket_x in range(low_x, high_x + 1):
        for bucket_z in range(low_z, high_z + 1):
            bucket = (bucket_x & mask) * nearby.side + (bucket_z & mask)
            for row in range(unsigned(nearby.starts[bucket]), unsigned(nearby.starts[bucket + 1])):
                is_near = (discs[row, 0] - x) ** 2 + (discs[row, 2] - z) ** 2 < (reach + discs[row, 3]) ** 2
                found[unsigned(count)] = row
                count += is_near & (abs(discs[row, 1] - y) < nearby.headroom) & (nearby.owners[row] != but)
    return count
