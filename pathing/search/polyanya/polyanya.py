"""Polyanya: the true shortest route across a mesh of triangles, at any angle.

Cui, Harabor and Grastien 2017, "Compromise-free Pathfinding on a Navigation Mesh": A* over intervals of edges, each
with a root, the last turning point, that sees all of it. Expanding an interval projects it across the next triangle.

Here an interval is kept as its two rays from the root. They pass through vertices, so every side test is exact.
A corner that comes into view is queued as a node of its own, and expands into the intervals that it hid. So is a site,
which expands along its links; where one arrives, the search sets out in all directions, as it does from the start.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from pathing.search.contract import EXHAUSTED, FOUND, FULL, GAVE_UP
from pathing.search.polyanya.mesh import WALL, Mesh, Way, cross, following, norm, offset, preceding, triangle_of
from pathing.search.queues import heap
from pathing.search.recording import record
from pathing.search.scratch import CLOSED, COST_SO_FAR, MARK, PARENT, ThreadScratch
from scene.support.arrays import Floats, Ints
from scene.support.interrupts import checkpoint
from scene.support.kernels import kernel, unsigned

# A node's other columns: the triangle and the interval in which its parent saw it, or else the link that led to it.
TRIANGLE, INTERVAL, LINK = range(3, 6)
# The columns of an interval. EDGE belongs to the triangle that it leads into, and BEFORE is the one it split from.
ROOT, EDGE, RIGHT_X, RIGHT_Z, LEFT_X, LEFT_Z, BEFORE = range(7)
NOTHING = -1
_ROOM_TO_EXPAND = 16

SCRATCH = ThreadScratch(np.dtype((np.float64, 6)))


class Ends(NamedTuple):
    """The start and the goal, which are numbered after the mesh's nodes. Neither lies on a vertex or a wall."""

    start: Way
    goal: Way
    start_in: tuple[int, int]  # As `Mesh.homes`.
    goal_in: tuple[int, int]


class _Task(NamedTuple):
    mesh: Mesh
    ends: Ends
    cap: float  # The least that a route can cost from the tail of any shortcut.
    nodes: Floats
    stamp: int
    frontier: Floats
    intervals: Floats


@kernel(inner=True)
def place_of(mesh: Mesh, ends: Ends, node: int) -> Way:
    if node < len(mesh.points):
        return offset(mesh.points, node, 0.0, 0.0)
    return ends.start if node == len(mesh.points) else ends.goal


@kernel(inner=True)
def _way_to(mesh: Mesh, edge: int, x: float, z: float) -> Way:
    """The way from a spot to where an edge starts."""
    return offset(mesh.points, mesh.corners[unsigned(edge)], x, z)


@kernel(inner=True)
def _between(right: Way, way: Way, left: Way) -> bool:
    return (cross(right, way) >= 0) & (cross(way, left) >= 0)


@kernel(inner=True)
def _estimate(a: Way, b: Way, right: Way, left: Way, goal: Way) -> float:
    """The shortest way from the origin to the goal, through the interval that two rays cut from the edge `a`-`b`."""
    edge = b[0] - a[0], b[1] - a[1]
    reach = cross(a, edge)
    short = reach - cross(goal, edge)
    if short * reach > 0:  # The goal lies on this side, so aim at its mirror image.
        push = 2 * short / (edge[0] ** 2 + edge[1] ** 2)
        goal = goal[0] + push * edge[1], goal[1] - push * edge[0]
    if _between(right, goal, left):
        return norm(goal[0], goal[1])
    ray = right if cross(right, goal) < 0 else left
    far = reach / cross(ray, edge)
    return far * norm(ray[0], ray[1]) + norm(goal[0] - far * ray[0], goal[1] - far * ray[1])


@kernel(inner=True)
def _to_go(task: _Task, x: float, z: float) -> float:
    return min(norm(task.ends.goal[0] - x, task.ends.goal[1] - z), task.cap)


@kernel(inner=True)
def _is_dead_end(mesh: Mesh, node: int, ahead: Way, link: int) -> bool:
    """Whether no taut route goes on from a node, after arriving this way or by this link."""
    site = node - len(mesh.walls)
    if site < 0:  # Straight on may lead into the wall.
        wedge = mesh.wedges[unsigned(node)]
        return (cross((wedge[0], wedge[1]), ahead) > 0) & (cross(ahead, (wedge[2], wedge[3])) > 0)
    return site < len(mesh.homes) and link == NOTHING and mesh.first_links[site] == mesh.first_links[site + 1]


@kernel(inner=True)
def _reach(task: _Task, root: int, node: int, triangle: int, interval: int, link: int) -> bool:
    """A root sees a node, or has a link to it. Returns whether this is the best way there and a route may go on."""
    mesh, entry = task.mesh, task.nodes[unsigned(node)]
    if node < len(mesh.walls) and mesh.walls[unsigned(node)] == WALL:
        return False
    x, z = place_of(mesh, task.ends, node)
    root_x, root_z = place_of(mesh, task.ends, root)
    step = mesh.costs[unsigned(triangle)] * norm(x - root_x, z - root_z) if link == NOTHING else mesh.link_costs[link]
    g = task.nodes[unsigned(root), COST_SO_FAR] + step
    if entry[MARK] >= task.stamp and (g >= entry[COST_SO_FAR] or entry[MARK] == task.stamp + CLOSED):
        return False
    entry[MARK], entry[COST_SO_FAR], entry[PARENT] = task.stamp, g, root
    entry[TRIANGLE], entry[INTERVAL], entry[LINK] = triangle, interval, link
    # The g of a dead end still serves to turn away longer routes.
    return not _is_dead_end(mesh, node, (x - root_x, z - root_z), link)


@kernel(inner=True)
def _store(intervals: Floats, row: int, root: int, edge: int, right: Way, left: Way, before: int) -> None:
    interval = intervals[unsigned(row)]
    interval[ROOT], interval[EDGE], interval[BEFORE] = root, edge, before
    interval[RIGHT_X], interval[RIGHT_Z] = right
    interval[LEFT_X], interval[LEFT_Z] = left


@kernel(inner=True)
def _to_go_across(task: _Task, root: int, leaving: int, right: Way, left: Way) -> float:
    """The least cost from a root to the goal, across the part of an edge between two rays."""
    mesh = task.mesh
    edge = mesh.twins[unsigned(leaving)]
    x, z = place_of(mesh, task.ends, root)
    a, b = _way_to(mesh, leaving, x, z), _way_to(mesh, edge, x, z)
    h = _estimate(a, b, right, left, (task.ends.goal[0] - x, task.ends.goal[1] - z))
    cost = mesh.costs[unsigned(triangle_of(edge))]
    if cost > 1 or task.cap < h:
        to_edge = cross(a, b) / norm(b[0] - a[0], b[1] - a[1])
        h = min(h, to_edge + task.cap) + (cost - 1) * to_edge
    return h


@kernel(inner=True)
def _next_spoke(mesh: Mesh, spoke: int, clockwise: bool) -> int:
    """The edge that leaves the same vertex in the next triangle round it, or WALL."""
    across = mesh.twins[unsigned(spoke if clockwise else preceding(spoke))]
    return following(across) if clockwise and across != WALL else across


@kernel
def polyanya(
    mesh_fields: Any,
    end_fields: Any,
    max_expanded: int,
    nodes: Floats,
    stamp: int,
    frontier: Floats,
    intervals: Floats,
    log: Floats | None,
) -> tuple[int, int, int]:
    """Takes a Mesh and Ends as plain tuples, which numba recognises sooner. An event is an edge, or `~node`."""
    mesh, ends = Mesh(*mesh_fields), Ends(*end_fields)
    corners, twins = mesh.corners, mesh.twins
    start, goal = len(mesh.points), len(mesh.points) + 1
    cap = math.inf
    for shortcut in mesh.shortcuts:
        cap = min(cap, shortcut[2] + norm(ends.goal[0] - shortcut[0], ends.goal[1] - shortcut[1]))
    task = _Task(mesh, ends, cap, nodes, stamp, frontier, intervals)
    nodes[start, MARK], nodes[start, COST_SO_FAR], nodes[start, PARENT] = stamp, 0.0, NOTHING
    f = _to_go(task, ends.start[0], ends.start[1])
    size, used, expanded = heap.push(frontier, 0, f, f, float(~start)), 0, 0
    logged = record(log, 0, False, ~start, NOTHING, 0.0, f)

    # The best new entry is often the next to be expanded, so it is held back from the heap until that is known.
    held = no_entry = math.inf, 0.0, 0.0

    def push(g: float, h: float, item: int) -> None:
        nonlocal size, held
        new = g + h, h, float(item)
        worse, held = (held, new) if new[0] < held[0] else (new, held)
        if worse[0] < math.inf:
            size = heap.push(frontier, size, worse[0], worse[1], worse[2])

    def reach(root: int, node: int, triangle: int, interval: int, link: int) -> None:
        nonlocal logged
        if _reach(task, root, node, triangle, interval, link):
            x, z = place_of(mesh, ends, node)
            g, h = nodes[unsigned(node), COST_SO_FAR], _to_go(task, x, z)
            push(g, h, ~node)
            logged = record(log, logged, False, ~node, root, g, h)

    def queue(root: int, leaving: int, right: Way, left: Way, before: int) -> None:
        """Queue the part of an edge between two rays."""
        nonlocal used, logged
        edge = twins[unsigned(leaving)]
        if edge != WALL and cross(right, left) > 0:
            g, h = nodes[unsigned(root), COST_SO_FAR], _to_go_across(task, root, leaving, right, left)
            _store(intervals, used, root, edge, right, left, before)
            push(g, h, used)
            used, logged = used + 1, record(log, logged, False, edge, root, g, h)

    def look_within(root: int, x: float, z: float, triangle: int, interval: int, right: Way, left: Way) -> bool:
        """Reach the sites and the goal in a triangle, between two rays. False if the queue is full."""
        first, stop = mesh.first_sites[unsigned(triangle)], mesh.first_sites[unsigned(triangle + 1)]
        if max(size, used) + stop - first + _ROOM_TO_EXPAND > len(frontier):
            return False
        for row in range(first, stop + (triangle in ends.goal_in)):
            node = mesh.sites[row] if row < stop else goal
            node_x, node_z = place_of(mesh, ends, node)
            if _between(right, (node_x - x, node_z - z), left):
                reach(root, node, triangle, interval, NOTHING)
        return True

    anywhere = 0.0, 0.0  # Everything lies between two rays of no length.
    work = 0
    while size or held[0] < math.inf:
        work = checkpoint(work + 1)
        f, item = held[0], int(held[2])
        if size and frontier[0, heap.KEY] <= f:
            if f < math.inf:
                size = heap.push(frontier, size, f, held[1], held[2])
            f = frontier[0, heap.KEY]
            item, size = heap.pop(frontier, size)
        held = no_entry
        root = ~item if item < 0 else int(intervals[unsigned(item), ROOT])
        x, z = place_of(mesh, ends, root)
        entry = nodes[unsigned(root)]
        g, parent = entry[COST_SO_FAR], int(entry[PARENT])
        if item < 0 and (entry[MARK] == stamp + CLOSED or f > g + _to_go(task, x, z)):
            continue  # A better way to it was found meanwhile.
        if expanded == max_expanded:
            return GAVE_UP, expanded, logged
        expanded += 1

        if item >= 0:  # An interval: push it across triangles until it splits.
            interval = intervals[unsigned(item)]
            edge = int(interval[EDGE])
            logged = record(log, logged, True, edge, root, g, f - g)
            right, left = (interval[RIGHT_X], interval[RIGHT_Z]), (interval[LEFT_X], interval[LEFT_Z])
            while edge != WALL:
                if not look_within(root, x, z, triangle_of(edge), item, right, left):
                    return FULL, 0, 0
                right_edge, left_edge = following(edge), preceding(edge)
                apex = _way_to(mesh, left_edge, x, z)
                if not _between(right, apex, left):
                    edge = twins[left_edge if cross(right, apex) < 0 else right_edge]
                    continue
                reach(root, corners[unsigned(left_edge)], triangle_of(edge), item, NOTHING)
                to_right, to_left = twins[unsigned(right_edge)], twins[unsigned(left_edge)]
                if to_right != WALL and to_left != WALL:
                    queue(root, right_edge, right, apex, item)
                    queue(root, left_edge, apex, left, item)
                    break
                # Only one part goes on, so it need not wait its turn.
                edge, right, left = (to_left, apex, left) if to_right == WALL else (to_right, right, apex)
                if cross(right, left) <= 0:
                    break
                _store(intervals, used, root, edge, right, left, item)
                item, used = used, used + 1
            continue

        entry[MARK] = stamp + CLOSED
        logged = record(log, logged, True, item, parent, g, f - g)
        if root == goal:
            return FOUND, expanded, logged
        if root >= len(mesh.walls):  # The start or a site.
            homes = ends.start_in
            if root != start:
                site = root - len(mesh.walls)
                homes = mesh.homes[site, 0], mesh.homes[site, 1]
                for link in range(mesh.first_links[site], mesh.first_links[site + 1]):
                    if size + _ROOM_TO_EXPAND > len(frontier):
                        return FULL, 0, 0
                    reach(root, mesh.links[link, 0], homes[0], NOTHING, link)
                if entry[LINK] == NOTHING:
                    continue  # Walking on from here is no better than walking past.
            for side in range(3 if homes[0] == homes[1] else 6):  # It sees all of its triangles.
                edge = 3 * homes[side // 3] + side % 3
                if side % 3 == 0 and not look_within(root, x, z, triangle_of(edge), NOTHING, anywhere, anywhere):
                    return FULL, 0, 0
                reach(root, corners[edge], triangle_of(edge), NOTHING, NOTHING)
                a, b = _way_to(mesh, edge, x, z), _way_to(mesh, following(edge), x, z)
                queue(root, edge, a, b, NOTHING)
            continue

        # A corner: a taut route leaves it somewhere between straight on and a wall.
        came_from = place_of(mesh, ends, parent)
        ahead = x - came_from[0], z - came_from[1]
        first = 3 * int(entry[TRIANGLE])
        arrival = first + (corners[first + 1] == root) + 2 * (corners[first + 2] == root)
        # The wall's lean tells which way round the route turns. With no wedge it is 0, and both ways are tried.
        lean = cross((mesh.wedges[root, 2], mesh.wedges[root, 3]), ahead)
        for turn in range(1 if lean < 0 else 0, 1 if lean > 0 else 2):
            clockwise, is_taut = turn == 0, False
            spoke = _next_spoke(mesh, arrival, clockwise)
            while spoke != WALL:
                rim, next_spoke = following(spoke), preceding(spoke)
                right, left = a, b = _way_to(mesh, rim, x, z), _way_to(mesh, next_spoke, x, z)
                if not is_taut and _between(a, ahead, b):
                    right, left = (a, ahead) if clockwise else (ahead, b)
                    is_taut = True
                if is_taut:
                    if not look_within(root, x, z, triangle_of(spoke), NOTHING, anywhere, anywhere):
                        return FULL, 0, 0
                    if _between(right, a, left):
                        reach(root, corners[unsigned(rim)], triangle_of(spoke), NOTHING, NOTHING)
                    if _between(right, b, left):
                        reach(root, corners[unsigned(next_spoke)], triangle_of(spoke), NOTHING, NOTHING)
                    queue(root, rim, right, left, NOTHING)
                spoke = _next_spoke(mesh, spoke, clockwise)
    return EXHAUSTED, expanded, logged


@kernel(inner=True)
def corridor_to(mesh: Mesh, ends: Ends, nodes: Floats, intervals: Floats, node: int, corridor: Ints) -> int:
    """Write the triangles that a finished search crossed from a node's parent to the node, and return their count."""
    x, z = place_of(mesh, ends, int(nodes[node, PARENT]))
    triangle, row = int(nodes[node, TRIANGLE]), int(nodes[node, INTERVAL])
    count = 0
    while row != NOTHING:  # Push each interval again, from the last to the first.
        edge, began = int(intervals[row, EDGE]), count
        right = intervals[row, RIGHT_X], intervals[row, RIGHT_Z]
        while True:
            corridor[count] = triangle_of(edge)
            count += 1
            if triangle_of(edge) == triangle:
                break
            apex = _way_to(mesh, preceding(edge), x, z)
            edge = mesh.twins[preceding(edge) if cross(right, apex) < 0 else following(edge)]
        reverse(corridor, began, count)
        triangle, row = triangle_of(mesh.twins[int(intervals[row, EDGE])]), int(intervals[row, BEFORE])
    corridor[count] = triangle
    reverse(corridor, 0, count + 1)
    return count + 1


@kernel(inner=True)
def reverse(values: Ints, first: int, stop: int) -> None:
    for step in range((stop - first) // 2):
        values[first + step], values[stop - 1 - step] = values[stop - 1 - step], values[first + step]
