"""One move for each body: a velocity that looks ahead, cut down to what is certain to be safe.

The velocity is the best of a fan of samples, as in van den Berg, Lin and Manocha 2008, "Reciprocal Velocity Obstacles
for Real-Time Multi-Agent Navigation". Bodies then move in turn, and two never close by more than the gap between
them. Standing still always satisfies that, so there is always a safe move.
"""

import math

import numpy as np

from pathing.cells.neighbours import NO_CELL
from pathing.simulation.crowd.bodies import FREE, HOLDING, NOBODY, RIDING, STANDING, WALKING, YIELDING, Bodies, Body
from pathing.simulation.crowd.following import Routes, room_for
from pathing.simulation.crowd.ground import Ground, centre, height_at, length, sees, trace
from pathing.simulation.crowd.nearby import Nearby, gather
from scene.support.arrays import Floats, Ints
from scene.support.kernels import kernel

SIGHT = 8.0  # Radii from its centre within which a body heeds others.
_HORIZON = 1.5  # Seconds ahead that a collision matters.
_COMFORT = 1.1  # The distance that bodies like to keep, over that at which they touch.
_CAUTION, _REFLEX = 1.1, 0.4  # Seconds. A collision in t seconds costs _CAUTION / (t + _REFLEX); standing still, 1.
_STEADINESS = 0.25  # The cost of changing velocity by the whole of the speed.
_AGILITY = 0.5  # The share of a change of velocity that is made in one tick.
_KEEP_RIGHT = 0.08  # The extra cost of turning left, which settles who passes on which side.
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
_ROUNDING = 1e-9  # Cell widths. Without it, two that just touch could not slide past each other.
OVERLAP = 1e-6  # Cell widths. Any less is rounding.


def _fan() -> Floats:
    """Rows of a velocity's parts along and to the left of the wish, and its cost, cheapest first."""
    turns = np.radians([0, -8, 8, -18, 18, -32, 32, -50, 50, -72, 72, -95, 95])
    samples = np.concatenate([np.exp(1j * turns), 0.55 * np.exp(1j * turns[[0, 3, 4, 7, 8, 11, 12]]), [0.25, 0]])
    costs = np.abs(samples - 1) + _KEEP_RIGHT * (samples.imag > 0)
    return np.column_stack([samples.real, samples.imag, costs])[np.argsort(costs, kind="stable")]


_FAN = _fan()
_SLIDES = np.radians([-15, 15, -35, 35, -55, 55, -72, 72, -86, 86])
# A row of `others`: the offset to a disc, its velocity, the distance at which they touch, and 1 if it swerves too.
_X, _Z, _VX, _VZ, _TOUCH, _SHARES = range(6)
# A row of `limits`: a unit vector towards a disc, and how far the body may move along it.
_ROOM = 2


@kernel
def steer(
    ground: Ground,
    routes: Routes,
    bodies: Bodies,
    nearby: Nearby,
    found: Ints,
    present: Ints,
    others: Floats,
    limits: Floats,
    seconds: float,
) -> None:
    """Choose each body's move for the next `seconds`. `found`, `others` and `limits` are scratch."""
    fastest = 0.0
    for number in range(len(bodies)):
        fastest = max(fastest, bodies[number].speed)
    for number in range(len(bodies)):
        body = bodies[number]
        if body.mode == RIDING or body.cell == NO_CELL:
            continue
        if body.role != FREE and bodies[body.leader].mode == STANDING:
            body.role = FREE
        wish_x, wish_z, away = _wish(ground, routes, body, seconds)
        looks_ahead = away > 0 and body.role == FREE
        stride = body.speed * seconds
        touching = body.radius + (stride + fastest * seconds if away > 0 else 0.0)
        reach = max(touching, SIGHT * body.radius) if looks_ahead else touching
        count = gather(nearby, body.x, body.y, body.z, reach, number, found)
        apart_x, apart_z = _way_apart(bodies, nearby, found, count, number)
        if apart_x != 0 or apart_z != 0:
            count = gather(nearby, body.x, body.y, body.z, body.radius + stride + fastest * seconds, number, found)
            body.vx, body.vz = apart_x * body.speed, apart_z * body.speed
        elif looks_ahead and count:
            heeded = _heed(bodies, nearby, found, count, number, present[body.party], others)
            _choose_velocity(ground, body, wish_x, wish_z, away, others, heeded)
        else:
            body.vx, body.vz = wish_x, wish_z
        if body.vx != 0 or body.vz != 0:
            limit_count = _limit(bodies, nearby, found, count, number, stride, limits)
            _move(ground, body, body.vx * seconds, body.vz * seconds, stride, limits, limit_count)
        if body.mode == WALKING and body.arrival == math.inf:
            _note_loss(body, count > 0 or body.role != FREE, length(wish_x, wish_z) * seconds, stride)
        body.vx, body.vz = body.dx / seconds, body.dz / seconds


@kernel(inner=True)
def _note_loss(body: Body, has_company: bool, wished: float, stride: float) -> None:
    """Set the share of this move's time that does not go into headway. Backing loses twice, as it must be undone."""
    level = length(body.dx, body.dz)
    headway = body.dx * body.heading_x + body.dz * body.heading_z
    if level > 0:
        headway *= length(level, body.dy) / level
    is_queueing = body.landing != NO_CELL and body.left - body.beyond < body.radius / 2
    if body.role == HOLDING or body.role == YIELDING or is_queueing:
        body.losing = 1 - headway / stride
    elif has_company:
        body.losing = max(wished - headway, 0.0) / stride


@kernel(inner=True)
def _wish(ground: Ground, routes: Routes, body: Body, seconds: float) -> tuple[float, float, float]:
    """The velocity that it would take if it were alone, and how far off the point is that it heads for."""
    if body.role == YIELDING:
        while body.detour_at < body.detour_last:
            x, _, z = centre(ground, body.detour[body.detour_at])
            is_near = length(x - body.x, z - body.z) < max(body.speed * seconds, body.radius / 2)
            if not (is_near and sees(ground, body, body.detour[body.detour_at + 1], math.inf)):
                break
            body.detour_at += 1
        x, _, z = centre(ground, body.detour[body.detour_at])
    elif body.mode == WALKING and body.role != HOLDING:
        x, _, z = centre(ground, routes.cells[body.waypoint])
    else:
        return 0.0, 0.0, 0.0
    away = length(x - body.x, z - body.z)
    if away < 1e-9:
        return 0.0, 0.0, 0.0
    rate = min(body.speed / away, 1 / seconds)
    return (x - body.x) * rate, (z - body.z) * rate, away


@kernel(inner=True)
def _way_apart(bodies: Bodies, nearby: Nearby, found: Ints, count: int, number: int) -> tuple[float, float]:
    """A unit vector away from the discs that a body overlaps, or zero."""
    body = bodies[number]
    sum_x = sum_z = 0.0
    for at in range(count):
        disc = nearby.discs[found[at]]
        x, z = body.x - disc[0], body.z - disc[2]
        if x * x + z * z < (body.radius + disc[3] - OVERLAP) ** 2:
            distance = length(x, z)
            if distance < OVERLAP:  # Each of those on one spot has a direction of its own.
                x, z = math.cos(number * _GOLDEN_ANGLE), math.sin(number * _GOLDEN_ANGLE)
            weight = (body.radius + disc[3] - distance) / length(x, z)
            sum_x += x * weight
            sum_z += z * weight
    size = length(sum_x, sum_z)
    return (sum_x / size, sum_z / size) if size > 0 else (0.0, 0.0)


@kernel(inner=True)
def _heed(bodies: Bodies, nearby: Nearby, found: Ints, count: int, number: int, present: int, others: Floats) -> int:
    """Fill `others` with the nearest discs that are to be steered round, and say how many there are."""
    body = bodies[number]
    is_joining = body.left <= room_for(body, present) + 2 * body.radius
    heeded = 0
    for at in range(count):
        disc, owner = nearby.discs[found[at]], nearby.owners[found[at]]
        x, z = disc[0] - body.x, disc[2] - body.z
        squared = x * x + z * z
        is_behind = x * body.heading_x + z * body.heading_z < -body.radius
        if is_behind or (heeded == len(others) and squared >= others[-1, _X] ** 2 + others[-1, _Z] ** 2):
            continue
        other = bodies[owner]
        if owner == body.quarry or (is_joining and other.party == body.party and other.arrival < math.inf):
            continue
        heeded = min(heeded + 1, len(others))
        row = heeded - 1
        while row and others[row - 1, _X] ** 2 + others[row - 1, _Z] ** 2 > squared:
            for column in range(others.shape[1]):
                others[row, column] = others[row - 1, column]
            row -= 1
        others[row, _X], others[row, _Z] = x, z
        others[row, _VX], others[row, _VZ] = other.vx, other.vz
        others[row, _TOUCH] = body.radius + disc[3]
        others[row, _SHARES] = other.role == FREE and other.vx * x + other.vz * z < 0
    return heeded


@kernel(inner=True)
def _choose_velocity(
    ground: Ground, body: Body, wish_x: float, wish_z: float, away: float, others: Floats, heeded: int
) -> None:
    horizon = min(_HORIZON, (body.left - body.beyond) / body.speed)
    least = math.inf
    best_x, best_z = wish_x, wish_z
    for sample in range(len(_FAN)):
        along, leftward, cost = _FAN[sample, 0], _FAN[sample, 1], _FAN[sample, 2]
        if cost >= least:
            break
        vx, vz = along * wish_x - leftward * wish_z, along * wish_z + leftward * wish_x
        soonest = _time_to_collide(body, vx, vz, others, heeded, horizon)
        if sample == 0 and soonest == horizon and away < 4 * body.radius:
            body.vx, body.vz = wish_x, wish_z  # Easing into it would overshoot a near waypoint.
            return
        cost += _CAUTION * (1 / (soonest + _REFLEX) - 1 / (horizon + _REFLEX))
        cost += _STEADINESS * length(vx - body.vx, vz - body.vz) / body.speed
        if cost < least and leftward != 0:
            ahead = 2 * body.radius / body.speed
            cost += 1 - trace(ground, body.cell, body.x, body.z, vx * ahead, vz * ahead, body.slack, math.inf)[0]
        if cost < least:
            least = cost
            best_x, best_z = vx, vz
    body.vx += _AGILITY * (best_x - body.vx)
    body.vz += _AGILITY * (best_z - body.vz)


@kernel(inner=True)
def _time_to_collide(body: Body, vx: float, vz: float, others: Floats, heeded: int, horizon: float) -> float:
    soonest = horizon
    # One that is coming the other way is expected to step as far to its own side.
    sideways = vz * body.heading_x - vx * body.heading_z - (body.vz * body.heading_x - body.vx * body.heading_z)
    for row in range(heeded):
        x, z = others[row, _X], others[row, _Z]
        closing_x = vx - others[row, _VX] - others[row, _SHARES] * sideways * body.heading_z
        closing_z = vz - others[row, _VZ] + others[row, _SHARES] * sideways * body.heading_x
        approach = x * closing_x + z * closing_z
        if approach > 0:
            excess = max(x * x + z * z - (_COMFORT * others[row, _TOUCH]) ** 2, 0.02 * others[row, _TOUCH] ** 2)
            discriminant = approach * approach - (closing_x * closing_x + closing_z * closing_z) * excess
            if discriminant > 0:
                soonest = min(soonest, excess / (approach + math.sqrt(discriminant)))
    return soonest


@kernel(inner=True)
def _limit(bodies: Bodies, nearby: Nearby, found: Ints, count: int, number: int, stride: float, limits: Floats) -> int:
    """Fill `limits` for the discs that a stride could reach, given the moves already chosen, and say how many."""
    body = bodies[number]
    limit_count = 0
    most_ahead = 0.0
    for at in range(count):
        disc = nearby.discs[found[at]]
        x, z = disc[0] - body.x, disc[2] - body.z
        distance = length(x, z)
        if distance < OVERLAP:
            continue
        other = bodies[nearby.owners[found[at]]]
        room = max(
            max(distance - body.radius - disc[3] + _ROUNDING, 0.0) + (other.dx * x + other.dz * z) / distance, 0.0
        )
        if room < stride:
            limits[limit_count, _X], limits[limit_count, _Z] = x / distance, z / distance
            limits[limit_count, _ROOM] = room
            limit_count += 1
            ahead = (x * body.heading_x + z * body.heading_z) / distance
            if ahead > most_ahead:
                most_ahead = ahead
                body.blocker = nearby.owners[found[at]]
    if body.stalled == 0 and not limit_count:
        body.blocker = NOBODY
    return limit_count


@kernel
def _safe_share(ground: Ground, body: Body, dx: float, dz: float, limits: Floats, count: int) -> float:
    share = 1.0
    for row in range(count):
        closing = dx * limits[row, _X] + dz * limits[row, _Z]
        if closing * share > limits[row, _ROOM]:
            share = limits[row, _ROOM] / closing
    if share < 1e-9:
        return 0.0
    return share * trace(ground, body.cell, body.x, body.z, dx * share, dz * share, body.slack, math.inf)[0]


@kernel(inner=True)
def _move(ground: Ground, body: Body, dx: float, dz: float, stride: float, limits: Floats, count: int) -> None:
    """Set a body's move to the safe one that goes farthest along (dx, dz), sliding past bodies and along walls."""
    best = _safe_share(ground, body, dx, dz, limits, count)
    best_x, best_z = dx * best, dz * best
    squared = dx * dx + dz * dz
    for slide in range(len(_SLIDES) + 2 if best < 1 else 0):
        if slide < 2:  # Walls run along the axes.
            x, z = (dx, 0.0) if slide else (0.0, dz)
        else:
            cosine, sine = math.cos(_SLIDES[slide - 2]), math.sin(_SLIDES[slide - 2])
            pace = max(cosine, 0.4)
            x, z = pace * (cosine * dx - sine * dz), pace * (cosine * dz + sine * dx)
        gain = (x * dx + z * dz) / squared
        if gain > best:
            share = _safe_share(ground, body, x, z, limits, count)
            if gain * share > best:
                best = gain * share
                best_x, best_z = x * share, z * share
    if best < 1e-9:
        return
    # A slope takes its share of the stride.
    rise = _rise_to(ground, body, best_x, best_z)
    whole = length(length(best_x, best_z), rise)
    if whole > stride * (1 + 1e-12):
        best_x *= stride / whole
        best_z *= stride / whole
        most = math.sqrt(max(stride**2 - best_x**2 - best_z**2, 0.0))
        rise = min(max(_rise_to(ground, body, best_x, best_z), -most), most)
    body.dx, body.dy, body.dz = best_x, rise, best_z


@kernel(inner=True)
def _rise_to(ground: Ground, body: Body, dx: float, dz: float) -> float:
    _, cell = trace(ground, body.cell, body.x, body.z, dx, dz, 0.5, math.inf)
    return float(height_at(ground, cell, body.x + dx, body.z + dz) - body.y)
