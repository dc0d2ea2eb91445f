"""Following a route: the waypoint to head for, the progress made, and boarding a link or arriving at the end."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pathing.cells.neighbours import NO_CELL, neighbour
from pathing.simulation.crowd.bodies import FREE, GOING, NOBODY, RIDING, STANDING, WALKING, Bodies, Body
from pathing.simulation.crowd.ground import Ground, centre, length, sees, trace
from pathing.simulation.crowd.nearby import Nearby, fill, gather
from scene.support.arrays import Ints
from scene.support.kernels import kernel

_LOOK_EVERY = 5  # Ticks.
_SETTLING = 0.4  # Seconds without headway after which a little farther from a crowded goal will do.
_TOUCHING = 0.3  # A gap of this share of the radius, or less.
# A party that has arrived fills a disc whose radius, in radii, is this times the root of its number.
_PACKING = 1.4


class Routes(NamedTuple):
    """All the routes, end to end."""

    cells: NDArray[np.int32]
    to_go: NDArray[np.float32]  # The length from each cell to the last of its route.
    farthest: float  # How far ahead a waypoint may lie.


@kernel
def set_off(ground: Ground, routes: Routes, body: Body) -> None:
    """Start on the route in a body's rows."""
    routes.to_go[body.last] = 0
    for row in range(body.last - 1, body.first - 1, -1):
        x, _, z = centre(ground, routes.cells[row])
        next_x, _, next_z = centre(ground, routes.cells[row + 1])
        routes.to_go[row] = routes.to_go[row + 1] + length(next_x - x, next_z - z)
    body.mode = WALKING
    body.waypoint = body.first
    _look_ahead(ground, routes, body)


@kernel
def set_all_off(ground: Ground, routes: Routes, bodies: Bodies, numbers: Ints) -> None:
    for number in numbers:
        set_off(ground, routes, bodies[number])


@kernel
def stop_where_cut(ground: Ground, routes: Routes, bodies: Bodies) -> None:
    """After the ground has changed, those whose way is no longer open stand and ask for another."""
    for number in range(len(bodies)):
        body = bodies[number]
        if body.mode != WALKING:
            continue
        body.first = body.waypoint  # What lies before it is not checked, so it must not be gone back to.
        is_open = body.cell != NO_CELL and routes.cells[body.first] != NO_CELL
        is_open = is_open and sees(ground, body, routes.cells[body.first], math.inf)
        for row in range(body.first, body.last):
            is_open = is_open and _is_step(ground, routes.cells[row], routes.cells[row + 1])
        if not is_open:
            body.mode = STANDING
            body.needs_route = True


@kernel(inner=True)
def _is_step(ground: Ground, cell: int, other: int) -> bool:
    is_step = False
    for direction in range(8):
        is_step |= ground.steps[cell] >> direction & 1 and neighbour(ground.lattice, cell, direction) == other
    return is_step


@kernel
def _look_ahead(ground: Ground, routes: Routes, body: Body) -> None:
    """Move the waypoint on along the route while it stays in sight. A short cut enters no dearer cell."""
    stride = 1
    while stride and body.waypoint < body.last:
        row = min(body.waypoint + stride, body.last)
        x, _, z = centre(ground, routes.cells[row])
        away = length(x - body.x, z - body.z)
        dearest = math.inf
        if len(ground.costs) and (stride > 1 or away > 1.5):
            dearest = max(ground.costs[body.cell], ground.costs[routes.cells[row]])
        if away > routes.farthest or not sees(ground, body, routes.cells[row], dearest):
            return
        body.waypoint = row
        stride *= 2


@kernel(inner=True)
def _keep_in_sight(ground: Ground, routes: Routes, body: Body) -> None:
    """One that was jostled round a corner goes back to an earlier waypoint, or else asks for a new route."""
    stride = 1
    while not sees(ground, body, routes.cells[body.waypoint], math.inf):
        if body.waypoint == body.first or stride > 8:
            body.needs_route = True
            return
        body.waypoint = max(body.waypoint - stride, body.first)
        stride *= 2
    _look_ahead(ground, routes, body)


@kernel
def move_on(ground: Ground, bodies: Bodies, share: float, seconds: float, waiting: NDArray[np.float64]) -> None:
    """Make a share of the moves under way, which took `seconds`, and book the time lost to the cells."""
    for number in range(len(bodies)):
        body = bodies[number]
        if body.losing > 0:
            body.lost += body.losing * seconds
            waiting[body.cell] += body.losing * seconds
        if body.dx != 0 or body.dz != 0:
            _, body.cell = trace(ground, body.cell, body.x, body.z, body.dx * share, body.dz * share, 0.5, math.inf)
        body.x += body.dx * share
        body.y += body.dy * share
        body.z += body.dz * share
        body.dx = body.dy = body.dz = body.losing = 0.0
        if body.mode == WALKING:
            body.stalled += seconds


@kernel
def follow(
    ground: Ground, routes: Routes, bodies: Bodies, nearby: Nearby, found: Ints, present: Ints, tick: int, time: float
) -> bool:
    """Bring each walker's waypoint and progress up to date. Says whether anybody has come nearer than ever before.

    `present` is how many of each party have arrived.
    """
    is_progress = False
    fill(nearby, bodies)
    for number in range(len(bodies)):
        body = bodies[number]
        if body.mode != WALKING:
            is_progress |= body.mode == RIDING
            continue
        x, _, z = centre(ground, routes.cells[body.waypoint])
        if (tick + number) % _LOOK_EVERY == 0 or length(x - body.x, z - body.z) < max(body.speed / 10, 1.0):
            _keep_in_sight(ground, routes, body)
            x, _, z = centre(ground, routes.cells[body.waypoint])
        away = length(x - body.x, z - body.z)
        if away > 1e-9:
            body.heading_x, body.heading_z = (x - body.x) / away, (z - body.z) / away
        is_progress |= _note_progress(body, away + routes.to_go[body.waypoint] + body.beyond)
        at_end = body.waypoint == body.last and not body.needs_route
        if body.landing != NO_CELL:
            if at_end and away < body.radius / 2 and _board(ground, bodies, nearby, found, number):
                fill(nearby, bodies)
        elif body.errand != NO_CELL:
            if at_end and away < 1e-6:
                end_errand(body)
        elif at_end and away < 1e-6 and body.routed_to != body.goal:
            body.mode = STANDING
            body.needs_route = True
        elif (at_end and away < 1e-6) or _is_near_enough(routes, bodies, nearby, found, number, present[body.party]):
            arrive(body, time)
            present[body.party] += 1
            is_progress = True
    return is_progress


@kernel(inner=True)
def _note_progress(body: Body, left: float) -> bool:
    body.left = left
    if left < body.milestone - body.radius:
        body.milestone = left
        body.stalled = body.thwarted = 0.0
    elif body.role not in (FREE, GOING):
        body.milestone = max(body.milestone, left)
    if body.errand != NO_CELL:
        return False
    body.setback = max(body.setback, left - body.least_left)
    if left >= body.least_left - body.radius:
        return False
    body.least_left = left
    return True


@kernel(inner=True)
def arrive(body: Body, time: float) -> None:
    body.arrival = time
    body.mode = STANDING
    body.needs_route = False
    body.rank = math.inf
    body.role = FREE


@kernel(inner=True)
def end_errand(body: Body) -> None:
    body.errand = NO_CELL
    body.mode = STANDING
    body.needs_route = body.arrival == math.inf
    body.rank = math.inf


@kernel(inner=True)
def room_for(body: Body, present: int) -> float:
    """How far from their goal the next of a party may have to stop."""
    return float(body.radius * (1 + _PACKING * math.sqrt(present)))


@kernel(inner=True)
def _is_near_enough(routes: Routes, bodies: Bodies, nearby: Nearby, found: Ints, number: int, present: int) -> bool:
    """Whether it touches the agent that it seeks, or those of its party who already fill the ground round the goal."""
    body = bodies[number]
    room = room_for(body, present) * (1.2 if body.stalled > _SETTLING else 1)
    is_round_a_corner = body.waypoint < body.last and body.left < routes.farthest
    has_joined = present > 0 and not is_round_a_corner and body.left <= room + 2 * max(nearby.widest - body.radius, 0)
    if not has_joined and (body.quarry == NOBODY or body.left > 4 * nearby.widest + 2):
        return False
    for at in range(gather(nearby, body.x, body.y, body.z, body.radius * (1 + _TOUCHING), number, found)):
        owner = nearby.owners[found[at]]
        other = bodies[owner]
        if owner == body.quarry and other.mode != RIDING:
            return True
        if has_joined and other.party == body.party and other.arrival < math.inf:
            return True
    return False


@kernel(inner=True)
def _board(ground: Ground, bodies: Bodies, nearby: Nearby, found: Ints, number: int) -> bool:
    """Take the link if its far end is free."""
    body = bodies[number]
    x, y, z = centre(ground, body.landing)
    if gather(nearby, x, y, z, body.radius, number, found):
        body.blocker = nearby.owners[found[0]]
        return False
    body.boarded_x, body.boarded_y, body.boarded_z = body.x, body.y, body.z
    body.x, body.y, body.z = x, y, z
    body.cell = body.landing
    body.mode = RIDING
    body.role = FREE
    body.vx = body.vz = 0.0
    return True
