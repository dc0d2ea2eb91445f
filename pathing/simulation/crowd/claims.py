"""Claims: the stretches of ground that those with right of way are about to walk."""

import math
from typing import Any

from pathing.cells.neighbours import NO_CELL
from pathing.simulation.crowd.bodies import Body
from pathing.simulation.crowd.following import Routes
from pathing.simulation.crowd.ground import Ground, centre, height_at, length, trace
from scene.support.arrays import Floats
from scene.support.kernels import kernel

# A claim is a row: a segment by its start and its span, its mean height, the claimant's radius, and how far along the
# claimant's way it starts.
X, Z, DX, DZ, Y, RADIUS, ALONG = range(7)
_LONGEST = 4.0  # Radii. Longer segments are cut up, so that each has one height and few bodies near it.


@kernel(inner=True)
def distance_to_segment(x: float, z: float, dx: float, dz: float) -> float:
    """From the point (x, z) to the segment from the origin to (dx, dz)."""
    share = min(max((x * dx + z * dz) / (dx * dx + dz * dz + 1e-18), 0.0), 1.0)
    return length(x - share * dx, z - share * dz)


@kernel(inner=True)
def gap_to(claims: Floats, row: int, x: float, z: float, radius: float) -> float:
    """How far a disc is from touching a claim, seen from above."""
    distance = distance_to_segment(x - claims[row, X], z - claims[row, Z], claims[row, DX], claims[row, DZ])
    return float(distance - radius - claims[row, RADIUS])


@kernel
def is_claimed(claims: Floats, count: int, x: float, y: float, z: float, radius: float, headroom: float) -> bool:
    for row in range(count):  # noqa: SIM110  numba has no `any` of a generator.
        if abs(claims[row, Y] - y) < headroom and gap_to(claims, row, x, z, radius) < 0:
            return True
    return False


@kernel(inner=True)
def _add(
    claims: Floats, count: int, x: float, y: float, z: float, dx: float, dz: float, radius: float, along: float
) -> int:
    if count == len(claims):
        return count
    claim = claims[count]
    claim[X], claim[Z], claim[DX], claim[DZ] = x, z, dx, dz
    claim[Y], claim[RADIUS], claim[ALONG] = y, radius, along
    return count + 1


@kernel
def claim_way(
    ground: Ground, claims: Floats, count: int, body: Body, cells: Any, first: int, last: int, extent: float
) -> int:
    """Claim from a body to `cells[first]` and on to `cells[last]`, for a length of `extent` at most."""
    x, y, z, cell = body.x, body.y, body.z, body.cell
    along = 0.0
    row = first
    while row <= last and along < extent:
        to_x, to_y, to_z = centre(ground, cells[row])
        while row < last:  # Cells in a line make one segment.
            next_x, next_y, next_z = centre(ground, cells[row + 1])
            turn = (to_x - x) * (next_z - to_z) - (to_z - z) * (next_x - to_x)
            if abs(turn) > 1e-9 or length(next_x - x, next_z - z) > _LONGEST * body.radius:
                break
            to_x, to_y, to_z = next_x, next_y, next_z
            row += 1
        away = length(to_x - x, to_z - z)
        share = min(_LONGEST * body.radius / away, 1.0) if away > 0 else 1.0
        dx, dz = (to_x - x) * share, (to_z - z) * share
        if share < 1:
            _, cell = trace(ground, cell, x, z, dx, dz, 0.5, math.inf)
            to_y = height_at(ground, cell, x + dx, z + dz)
        else:
            cell = cells[row]
            row += 1
        count = _add(claims, count, x, (y + to_y) / 2, z, dx, dz, body.radius, along)
        x, y, z = x + dx, to_y, z + dz
        along += away * share
    return count


@kernel
def claim_route(ground: Ground, routes: Routes, claims: Floats, count: int, body: Body, extent: float) -> int:
    """Claim a body's route, and the far end of a link that it is about to take."""
    count = claim_way(ground, claims, count, body, routes.cells, body.waypoint, body.last, extent)
    to_link = body.left - body.beyond
    if body.landing == NO_CELL or to_link > extent:
        return count
    x, y, z = centre(ground, body.landing)
    # Nobody can slide past another on landing, so this claim is a little wider.
    return _add(claims, count, x, y, z, 0.0, 0.0, body.radius + 0.15, to_link + body.radius)
