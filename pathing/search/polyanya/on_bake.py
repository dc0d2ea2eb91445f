"""Many routes across a bake in one kernel, each laid over the surface. All is in the bake's own coordinates."""

import math
from typing import Any, NamedTuple

import numpy as np

from pathing.search.contract import FOUND, FULL
from pathing.search.polyanya.bake_ends import Located
from pathing.search.polyanya.bake_mesh import BakeMesh, Network
from pathing.search.polyanya.mesh import Mesh, norm
from pathing.search.polyanya.polyanya import LINK, NOTHING, SCRATCH, Ends, corridor_to, polyanya
from pathing.search.polyanya.polyline import extend
from pathing.search.polyanya.refraction import BY_LANE, FROM, GATE, UNTIL, X, Y, Z, slide_gates
from pathing.search.polyanya.surface import Point, Surface, height_in, profile
from pathing.search.scratch import COST_SO_FAR, NEXT_STAMP, PARENT
from scene.support.arrays import Bools, Floats, Ints
from scene.support.kernels import kernel
from scene.support.threads import core_count, on_all_cores

# The columns of a query's result. PLAN_COST leaves out the climbing.
# Its points are the rows from FIRST to STOP of the array that PART numbers.
OUTCOME, EXPANDED, LENGTH, COST, PLAN_COST, SEARCH_COST, PART, FIRST, STOP = range(9)
COLUMNS = 9
LANE = 3  # The column of a point, after X, Y and Z, with the lane that leads on from it, or NOTHING.
_IN_LINE, _AS_HIGH = 2e-4, 2e-5  # Metres. A bake's heights are 32-bit numbers.
_TRIANGLES_A_JOB = 400_000  # Times its queries: a few milliseconds of work.
_FEWEST_IN_A_JOB = 64  # Fewer quick queries are not worth waking a thread for.


class Paths(NamedTuple):
    results: Floats  # (queries, COLUMNS)
    points: list[Floats]  # Each (n, 4).
    optimal: Bools  # Whether no route costs less from above.


class _Ground(NamedTuple):
    """What routes are measured on."""

    surface: Surface
    owners: Ints
    costs: Floats
    lane_costs: Floats
    places: Floats
    borders: Floats


def search_many(bake: BakeMesh, starts: Located, goals: Located, max_expanded: int) -> Paths:
    """A route that costs what the optimistic network promised is the best. The rest get a realistic search too."""
    results, points = _search(bake, bake.optimistic, starts, goals, max_expanded)
    bound = results[:, SEARCH_COST] * bake.least_cost * (1 + 1e-6) + 5 * _IN_LINE
    again = np.flatnonzero((results[:, OUTCOME] == FOUND) & (results[:, PLAN_COST] > bound))
    if len(again):
        others, more = _search(bake, bake.realistic, starts.where(again), goals.where(again), max_expanded)
        others[:, PART] += len(points)
        others[:, EXPANDED] += results[again, EXPANDED]
        results[again, EXPANDED] = others[:, EXPANDED]
        is_better = others[:, PLAN_COST] < results[again, PLAN_COST]
        results[again[is_better]] = others[is_better]
        points += more
    return Paths(results, points, (results[:, OUTCOME] == FOUND) & (results[:, PLAN_COST] <= bound))


def _job_size(mesh: Mesh, queries: int) -> int:
    """How many queries a job has, so that it is short and each core gets as many jobs."""
    most = max(_TRIANGLES_A_JOB // (300 + len(mesh.costs) + 10 * len(mesh.homes)), 1)
    jobs = core_count() * max(math.ceil(queries / most / core_count()), 1)
    return max(math.ceil(queries / jobs), min(most, _FEWEST_IN_A_JOB))


def _search(
    bake: BakeMesh, network: Network, starts: Located, goals: Located, most: int
) -> tuple[Floats, list[Floats]]:
    mesh, count = network.mesh, len(starts.spots)
    ground = tuple(bake.surface), bake.owners, bake.costs, bake.lanes.costs, network.places, network.borders
    results = np.zeros((count, COLUMNS))
    size = _job_size(mesh, count)

    def answer(first: int) -> Floats:
        stop = min(first + size, count)
        results[first:stop, PART] = first // size
        stops = np.empty((len(mesh.points) + 2, 7))
        hits = np.empty((3 * len(bake.surface.owners), 2))
        points, used = np.empty((64 * (stop - first), 4)), 0
        while first < stop:
            corridor = np.empty(len(mesh.costs) + 4 * len(points), np.int64)
            SCRATCH.begin(len(stops))
            stamp = SCRATCH.stamp
            SCRATCH.stamp += NEXT_STAMP * (stop - first)
            frontier, intervals = SCRATCH.queue
            first, used, is_queue_full = _answer(
                tuple(mesh), ground, tuple(starts), tuple(goals), first, stop, most,
                SCRATCH.nodes, stamp, frontier, intervals, stops, corridor, hits, points, used, results,
            )  # fmt: skip
            if is_queue_full:
                SCRATCH.grow()
            elif first < stop:
                points = np.concatenate([points, np.empty_like(points)])
        return points[:used].copy()  # The room to spare is freed for the next job.

    return results, on_all_cores(answer, range(0, count, size))


@kernel(inner=True)
def _add(points: Floats, leg: int, count: int, tail: Point, head: Point, cost: float, result: Floats) -> int:
    """Walk to a point over ground of one cost. `leg` is the row where the walk began. Returns the new count."""
    run = norm(head[0] - tail[0], head[2] - tail[2])
    length = norm(run, head[1] - tail[1])
    result[LENGTH] += length
    result[COST] += cost * length
    result[PLAN_COST] += cost * run
    count = extend(points, leg, count, head, _IN_LINE)
    points[count - 1, LANE] = NOTHING
    return count


@kernel(inner=True)
def _goes_on_level(ground: _Ground, corridor: Ints, height: float, last_height: float) -> bool:
    """Whether a corridor's first polygon is level at a height, and what follows it is as high and costs the same.

    Then it does not matter where a route leaves it. After the last polygon comes `last_height`.
    """
    polygon, levels = ground.owners[corridor[0]], ground.surface.levels
    if not abs(levels[polygon] - height) <= _AS_HIGH:
        return False
    for triangle in corridor:
        other = ground.owners[triangle]
        if other != polygon:
            return abs(levels[other] - height) <= _AS_HIGH and ground.costs[other] == ground.costs[polygon]
    return abs(last_height - height) <= _AS_HIGH


@kernel(inner=True)
def _drape(
    ground: _Ground, corridor: Ints, hits: Floats, tail: Point, head: Point, points: Floats, leg: int, count: int,
    result: Floats,
) -> int:  # fmt: skip
    """Walk a straight line through a corridor of triangles. Returns the new count of points, or NOTHING if too many."""
    run = norm(head[0] - tail[0], head[2] - tail[2])
    if run == 0:
        return count
    along = (head[0] - tail[0]) / run, (head[2] - tail[2]) / run
    last, done, polygon = tail, 0.0, NOTHING
    for place, triangle in enumerate(corridor):
        if ground.owners[triangle] == polygon:
            continue
        polygon = ground.owners[triangle]
        if _goes_on_level(ground, corridor[place:], last[1], head[1]):
            continue
        met = profile(ground.surface, polygon, tail, along, hits)
        if count + met + 2 > len(points):
            return NOTHING
        for row in range(met):
            distance = hits[row, 0]
            if distance >= run - _IN_LINE:
                return _add(points, leg, count, last, head, ground.costs[polygon], result)
            if distance > done + _IN_LINE:
                point = tail[0] + distance * along[0], hits[row, 1], tail[2] + distance * along[1]
                count = _add(points, leg, count, last, point, ground.costs[polygon], result)
                last, done = point, distance
    return _add(points, leg, count, last, head, ground.costs[polygon], result)


@kernel(inner=True)
def _point(points: Floats, row: int) -> Point:
    return points[row, 0], points[row, 1], points[row, 2]


@kernel(inner=True)
def _stops_of(
    mesh: Mesh, ends: Ends, ground: _Ground, nodes: Floats, intervals: Floats, stops: Floats, corridor: Ints
) -> int:
    """Fill the last rows of `stops` from a finished search, all but the points of its two ends.

    Returns the first of those rows, or NOTHING if the corridor is too short.
    """
    node, row = len(mesh.points) + 1, len(stops)
    crossed, gate = 0, NOTHING
    while node != len(mesh.points):
        link = int(nodes[node, LINK])
        number = NOTHING if link == NOTHING else mesh.links[link, 1]
        if number >= len(ground.lane_costs):  # A gate's two sides are one stop.
            gate = number - len(ground.lane_costs)
        elif crossed + len(mesh.costs) > len(corridor):
            return NOTHING
        else:
            row -= 1
            stop = stops[row]
            if node < len(mesh.points):
                stop[X], stop[Y], stop[Z] = _point(ground.places, node)
            stop[FROM], stop[BY_LANE], stop[GATE] = crossed, number, gate
            if link == NOTHING:
                crossed += corridor_to(mesh, ends, nodes, intervals, node, corridor[crossed:])
            stop[UNTIL], gate = crossed, NOTHING
        node = int(nodes[node, PARENT])
    return row - 1


@kernel
def _answer(
    mesh_fields: Any, ground_fields: Any, start_fields: Any, goal_fields: Any, first: int, stop: int,
    max_expanded: int, nodes: Floats, stamp: int, frontier: Floats, intervals: Floats, stops: Floats, corridor: Ints,
    hits: Floats, points: Floats, used: int, results: Floats,
) -> tuple[int, int, bool]:  # fmt: skip
    """Answer queries until memory runs short. Returns the next query, the points used and whether the queue is full."""
    mesh, starts, goals = Mesh(*mesh_fields), Located(*start_fields), Located(*goal_fields)
    ground = _Ground(Surface(*ground_fields[0]), *ground_fields[1:])
    goal = len(mesh.points) + 1
    for query in range(first, stop):
        start_in, goal_in = starts.triangles[query], goals.triangles[query]
        spots = (starts.spots[query, 0], starts.spots[query, 1]), (goals.spots[query, 0], goals.spots[query, 1])
        end_fields = spots[0], spots[1], (start_in, start_in), (goal_in, goal_in)
        stamp += NEXT_STAMP
        outcome, expanded, _ = polyanya(mesh_fields, end_fields, max_expanded, nodes, stamp, frontier, intervals, None)
        if outcome == FULL or used + 2 > len(points):
            return query, used, outcome == FULL
        result = results[query]
        result[OUTCOME], result[EXPANDED], result[FIRST], result[STOP] = outcome, expanded, used, used
        result[LENGTH] = result[COST] = result[PLAN_COST] = 0.0 if outcome == FOUND else math.inf
        if outcome != FOUND:
            continue
        result[SEARCH_COST] = nodes[goal, COST_SO_FAR]

        first_stop = _stops_of(mesh, Ends(*end_fields), ground, nodes, intervals, stops, corridor)
        if first_stop == NOTHING:
            return query, used, False
        stops[first_stop, X], stops[first_stop, Y], stops[first_stop, Z] = tail = _point(starts.points, query)
        stops[-1, X], stops[-1, Y], stops[-1, Z] = _point(goals.points, query)
        slide_gates(mesh, ground.borders, corridor, stops[first_stop:])

        leg = used
        count = _add(points, leg, used, tail, tail, 0.0, result)
        for here in stops[first_stop + 1 :]:
            lane, crossed = int(here[BY_LANE]), corridor[int(here[FROM]) : int(here[UNTIL])]
            if here[GATE] != NOTHING and lane == NOTHING:
                here[Y] = height_in(ground.surface, ground.owners[crossed[-1]], here[X], here[Z])
            head = here[X], here[Y], here[Z]
            if lane == NOTHING:
                count = _drape(ground, crossed, hits, tail, head, points, leg, count, result)
            else:
                points[count - 1, LANE], leg = lane, count
                count = _add(points, leg, count, tail, head, 0.0, result)
                result[COST] += ground.lane_costs[lane]
                result[PLAN_COST] += ground.lane_costs[lane]
            if count == NOTHING or count + 2 > len(points):
                return query, used, False
            tail = head
        used = result[STOP] = count
    return stop, used, False
