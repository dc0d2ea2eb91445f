"""Who gives way to whom, once steering has failed.

An agent that has stalled insists on its way, and those who began first rank highest. Each in turn is a leader, and
claims the route ahead of it. Whoever stands on a claim walks on, if it is going that way, or else backs into a refuge;
either way it makes a claim of its own, with the leader's rank. That is the priority inheritance of Okumura and others
2019, "Priority Inheritance with Backtracking for Iterative Multi-agent Path Finding", with a search for a refuge in
place of a single step. A leader that gets nowhere hands its rank to the one in its way.
"""

import math
from typing import NamedTuple

import numpy as np

from pathing.cells.neighbours import NO_CELL
from pathing.simulation.crowd.bodies import FREE, GOING, HOLDING, NOBODY, RIDING, WALKING, YIELDING, Bodies, Body
from pathing.simulation.crowd.claims import ALONG, DX, DZ, RADIUS, X, Y, Z, claim_route, claim_way, gap_to, is_claimed
from pathing.simulation.crowd.following import Routes, arrive, end_errand
from pathing.simulation.crowd.ground import Ground, length
from pathing.simulation.crowd.nearby import Nearby, gather
from pathing.simulation.crowd.refuge import SQUEEZE, Search, find_refuge, take_detour
from scene.support.arrays import Floats, Ints
from scene.support.kernels import kernel, signed

ROUND = 0.25  # Seconds between one handing out of roles and the next.
_PATIENCE = 0.5  # Seconds without headway before an agent insists, beyond the time that it takes to walk its width.
_LET_GO = 1.0  # Seconds with nobody in its way before it stops insisting.
_GIVE_UP = 3.0  # Seconds of insisting in vain before it hands its rank over.
# In radii: how much of its route a leader claims, how much the others do, and how much of a claim must be left at once.
_LEADERS_CLAIM, _CLAIM, _URGENT = 40.0, 10.0, 6.0
_NEXT_RANK = 1e-3
_ROOMY = 1.2  # Radii
_REMEMBERED = 10.0  # Seconds for which one that had nowhere to go is not asked again if there is another way.
_GOLDEN_RATIO = (1 + math.sqrt(5)) / 2
# The factors on the cost of a step through a body that can be asked to move, and through one that cannot.
_TOLL, _HIGH_TOLL = 4.0, 30.0


class Group(NamedTuple):
    """Scratch arrays for one leader and all who move for it."""

    members: Ints  # (n, 3): an agent, its first claim and the one after its last.
    claims: Floats
    obstacles: Floats
    found: Ints
    around: Ints


def new_group(count: int) -> Group:
    found, around = np.empty((2, 2 * count + 1), np.int64)
    return Group(np.empty((96, 3), np.int64), np.empty((2048, 7)), np.empty((24, 5)), found, around)


@kernel
def rank(bodies: Bodies, time: float) -> None:
    """Take back all roles, and give a rank to those who have stalled. Of several, the nearest to its goal is first."""
    for number in range(len(bodies)):
        body = bodies[number]
        body.last_leader = body.leader if body.role == HOLDING or body.role == YIELDING else NOBODY
        body.role = FREE
        body.leader = NOBODY
        body.cornered -= ROUND
        if body.mode == WALKING and body.rank == math.inf and _has_stalled(body):
            body.rank = time + ROUND * body.left / (body.left + 100)
            body.unopposed = body.thwarted = 0.0


@kernel(inner=True)
def _has_stalled(body: Body) -> bool:
    return bool(body.stalled > _PATIENCE + 2 * body.radius / body.speed)


@kernel(inner=True)
def _is_thwarted(leader: Body) -> bool:
    """A tight fit is tried first, as it may be the only one. After that a leader asks for room."""
    return bool(leader.thwarted >= 2 * ROUND)


@kernel(inner=True)
def _is_joining(body: Body, other: Body) -> bool:
    """Whether the other has arrived at the goal that a body is walking to."""
    is_on_last_leg = body.errand == NO_CELL and body.landing == NO_CELL
    return bool(other.arrival < math.inf and other.party == body.party and is_on_last_leg)


@kernel(inner=True)
def _whim(leader: Body, other: int) -> float:
    """A number from 0 to 1 that differs with each attempt, so that no failure is repeated exactly."""
    return float(leader.attempts * (other + 1) * _GOLDEN_RATIO % 1)


@kernel
def give_way(
    ground: Ground,
    routes: Routes,
    bodies: Bodies,
    nearby: Nearby,
    search: Search,
    group: Group,
    by_rank: Ints,
    time: float,
) -> None:
    """Hand out the roles for the next round."""
    for number in by_rank:
        leader = bodies[number]
        if leader.mode != WALKING or leader.role != FREE:
            continue
        nearest, is_cornered, is_opposed = _clear_the_way(ground, routes, bodies, nearby, search, group, number)
        if is_opposed:
            _rank_followers(bodies, nearby, group.found, number)
        if leader.errand != NO_CELL and bodies[leader.errand_for].leader != number:
            end_errand(leader)
        elif nearest != NOBODY:
            leader.unopposed = 0.0
            leader.blocker = nearest
            if _has_stalled(leader):
                leader.thwarted += ROUND * (4 if is_cornered else 1)
            if leader.thwarted <= _GIVE_UP * (1 + _whim(leader, number)):
                continue
            if is_cornered and _is_joining(leader, bodies[nearest]):
                arrive(leader, time)  # There is no room nearer to their goal.
            else:
                _hand_over(ground, bodies, search, group, number, nearest, time)
        elif not _has_stalled(leader):
            leader.role = FREE  # It steers as usual, but is still its own leader, whom no lower rank may move.
            leader.unopposed += ROUND
            if leader.unopposed > _LET_GO:
                leader.rank = math.inf


@kernel(inner=True)
def _clear_the_way(
    ground: Ground, routes: Routes, bodies: Bodies, nearby: Nearby, search: Search, group: Group, number: int
) -> tuple[int, bool, bool]:
    """Give a role to all who are in a leader's way, and to all in theirs.

    Returns the first of them, whether any has nowhere to go, and whether any was coming the other way.
    """
    leader, claims, members = bodies[number], group.claims, group.members
    leader.role = GOING
    leader.leader = number
    claimed = claim_route(ground, routes, claims, signed(0), leader, _LEADERS_CLAIM * leader.radius)
    members[0, 0], members[0, 1], members[0, 2] = number, 0, claimed
    count = 1
    nearest = NOBODY
    is_cornered = is_opposed = False
    for member in range(len(members)):
        if member == count:
            break
        mover, first, stop = members[member, 0], members[member, 1], members[member, 2]
        for row in range(first, stop):
            is_urgent = claims[row, ALONG] < _URGENT * claims[row, RADIUS]
            if member and not is_urgent:
                break
            for at in range(_gather_by(nearby, claims, row, leader.speed * ROUND, mover, group.found)):
                other = nearby.owners[group.found[at]]
                body = bodies[other]
                is_at_hand = body.leader == NOBODY or (body.role == HOLDING and body.leader == number)
                if not is_at_hand or body.mode == RIDING or not (is_urgent or body.last_leader == number):
                    continue
                role = _role_for(bodies[mover], body, claims, first, row, _is_thwarted(leader))
                if role == FREE or role == body.role or count == len(members):
                    continue
                before = claimed
                if role == GOING:
                    claimed = claim_route(ground, routes, claims, claimed, body, _CLAIM * body.radius)
                elif role == YIELDING:
                    claimed, role = _yield(ground, bodies, nearby, search, group, claimed, other, mover, number)
                    is_cornered |= role == FREE
                body.role = HOLDING if role == FREE else role
                body.leader = number
                if role != GOING:
                    body.blocker = mover
                    is_opposed |= body.mode == WALKING and _agreement(body, leader) < -0.5
                if nearest == NOBODY or (bodies[nearest].role == HOLDING and not is_cornered and role != HOLDING):
                    nearest = other
                if claimed > before:
                    members[count, 0], members[count, 1], members[count, 2] = other, before, claimed
                    count += 1
    return nearest, is_cornered, is_opposed


@kernel(inner=True)
def _gather_by(nearby: Nearby, claims: Floats, row: int, margin: float, but: int, found: Ints) -> int:
    claim = claims[row]
    reach = length(claim[DX], claim[DZ]) / 2 + claim[RADIUS] + margin
    count = gather(nearby, claim[X] + claim[DX] / 2, claim[Y], claim[Z] + claim[DZ] / 2, reach, but, found)
    for at in range(1, count):  # Nearest first, so that those behind make room for those in front.
        while at and _squared(nearby, found[at], claim) < _squared(nearby, found[at - 1], claim):
            found[at], found[at - 1] = found[at - 1], found[at]
            at -= 1
    return count


@kernel(inner=True)
def _squared(nearby: Nearby, disc: int, claim: Floats) -> float:
    return float((nearby.discs[disc, 0] - claim[X]) ** 2 + (nearby.discs[disc, 2] - claim[Z]) ** 2)


@kernel(inner=True)
def _agreement(body: Body, other: Body) -> float:
    return float(body.heading_x * other.heading_x + body.heading_z * other.heading_z)


@kernel(inner=True)
def _role_for(mover: Body, body: Body, claims: Floats, first: int, row: int, needs_room: bool) -> int:
    """What a body near one of a mover's claims must do. `first` is the mover's first claim."""
    off_x, off_z = body.x - mover.x, body.z - mover.z
    span = length(claims[row, DX], claims[row, DZ])
    ahead = off_x * claims[first, DX] + off_z * claims[first, DZ]
    is_beside = ahead > -0.5 * body.radius * length(claims[first, DX], claims[first, DZ])
    radius = body.radius * _ROOMY if needs_room and is_beside else body.radius - 1e-6
    is_on_it = gap_to(claims, row, body.x, body.z, radius) < 0
    if body.mode != WALKING:
        is_joined = mover.role == GOING and _is_joining(mover, body)
        return YIELDING if is_on_it and (_has_stalled(mover) or not is_joined) else FREE
    goes_along = body.heading_x * claims[row, DX] + body.heading_z * claims[row, DZ] > 0.3 * span
    goes_away = body.heading_x * off_x + body.heading_z * off_z > 0
    if mover.role == GOING and body.landing != NO_CELL and body.landing == mover.landing:
        goes_along = goes_away = body.left - body.beyond < min(mover.left - mover.beyond, body.radius)
    if goes_along and goes_away:
        return GOING if is_on_it else FREE
    if is_on_it:
        return YIELDING
    if ahead < 0 and span > 0:
        return FREE
    stride = min(body.speed * ROUND, body.left - body.beyond)
    for share in (0.5, 1.0):
        x, z = body.x + body.heading_x * stride * share, body.z + body.heading_z * stride * share
        if gap_to(claims, row, x, z, body.radius) < 0:
            return HOLDING
    return FREE


@kernel(inner=True)
def _yield(
    ground: Ground,
    bodies: Bodies,
    nearby: Nearby,
    search: Search,
    group: Group,
    claimed: int,
    number: int,
    mover: int,
    leader: int,
) -> tuple[int, int]:
    """Send a body to a refuge. Returns the new number of claims, and its role: FREE if it has nowhere to go."""
    body, obstacles = bodies[number], group.obstacles
    clearance = body.radius * _ROOMY if _is_thwarted(bodies[leader]) else body.radius - SQUEEZE
    if not is_claimed(group.claims, claimed, body.x, body.y, body.z, clearance + SQUEEZE / 2, ground.headroom):
        return claimed, HOLDING
    _set_obstacle(obstacles, 0, bodies[mover], math.inf)
    _set_obstacle(obstacles, 1, bodies[leader], math.inf)
    count = signed(2)
    for at in range(min(gather(nearby, body.x, body.y, body.z, 4 * body.radius, number, group.around), 22)):
        owner = nearby.owners[group.around[at]]
        other = bodies[owner]
        toll = _TOLL * (1 + 4 * _whim(bodies[leader], owner))
        if other.role != FREE or other.cornered > 0:
            toll = _HIGH_TOLL
        if other.leader == leader and other.role != FREE:
            toll = math.inf if other.role != HOLDING else _HIGH_TOLL if other.cornered > 0 else 2 * _TOLL
        _set_obstacle(obstacles, count, other, toll)
        count += 1
    refuge, is_found = find_refuge(ground, search, body, group.claims, claimed, clearance, obstacles, count)
    if not is_found:
        body.cornered = _REMEMBERED
        return claimed, FREE
    first = take_detour(search, body, refuge)
    return claim_way(ground, group.claims, claimed, body, search.way, first, len(search.way) - 1, math.inf), YIELDING


@kernel(inner=True)
def _set_obstacle(obstacles: Floats, row: int, body: Body, toll: float) -> None:
    obstacle = obstacles[row]
    obstacle[0], obstacle[1], obstacle[2], obstacle[3], obstacle[4] = body.x, body.y, body.z, body.radius, toll


@kernel(inner=True)
def _rank_followers(bodies: Bodies, nearby: Nearby, found: Ints, number: int) -> None:
    """Those going a leader's way rank next, so that a file gets through together."""
    leader = bodies[number]
    for at in range(gather(nearby, leader.x, leader.y, leader.z, 5 * leader.radius, number, found)):
        body = bodies[nearby.owners[found[at]]]
        if body.mode == WALKING and _agreement(body, leader) > 0.5 and body.rank > leader.rank:
            body.rank = min(body.rank, leader.rank + _NEXT_RANK)
            body.unopposed = 0.0


@kernel(inner=True)
def _hand_over(ground: Ground, bodies: Bodies, search: Search, group: Group, number: int, to: int, time: float) -> None:
    """A leader goes to the back of the queue, and the one in its way takes its rank."""
    leader, body = bodies[number], bodies[to]
    if body.mode != WALKING:
        # It has no route of its own to insist on, so it heads for the farthest place, until the leader has let it by.
        claims = group.claims
        claims[0, RADIUS] = math.inf
        claims[0, Y] = body.y
        everywhere = Ground(ground.steps, ground.lattice, ground.heights, ground.costs, math.inf)
        body.errand, _ = find_refuge(
            everywhere, search, body, claims, signed(1), body.radius, group.obstacles, signed(0)
        )
        body.errand_for = number
        body.needs_route = body.errand != NO_CELL
    body.rank = leader.rank
    body.thwarted = body.unopposed = 0.0
    leader.rank = time + ROUND
    leader.attempts += 1
    leader.thwarted = 0.0
    if leader.errand != NO_CELL:
        end_errand(leader)
