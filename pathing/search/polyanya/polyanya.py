"""Polyanya: the true shortest route across a mesh of triangles, at any angle.

Cui, Harabor and Grastien 2017, "Compromise-free Pathfinding on a Navigation Mesh": A* over intervals of edges, each
with a root, the last turning point, that sees all of it. Expanding an interval projects it across the next triangle.

Here an interval is kept as its two rays from the root. They pass through vertices, so every side test is exact.
A corner that comes into view is queued as a node of its own, and expands into the intervals that it hid.
"""

import math

import numpy as np

from pathing.search import theta
from pathing.search.contract import EXHAUSTED, FOUND, FULL, GAVE_UP, Found, Options
from pathing.search.graph import Graph
from pathing.search.polyanya.supercover import columns_along
from pathing.search.polyanya.triangles import WALL, Mesh, cross, following, offset, preceding, triangulate
from pathing.search.queues import heap
from pathing.search.recording import in_cell_widths, record
from pathing.search.scratch import CLOSED, COST_SO_FAR, MARK, PARENT, SCRATCH, lineage
from pathing.search.string_pulling import Legs, taut
from scene.support.arrays import Floats, Ints
from scene.support.kernels import kernel

Way = tuple[float, float]
# The columns of an interval. EDGE belongs to the triangle that it leads into.
ROOT, EDGE, RIGHT_X, RIGHT_Z, LEFT_X, LEFT_Z = range(6)
_ROOM_TO_EXPAND = 16


def mesh_of(graph: Graph) -> Mesh:
    walkable = graph.cells.face(graph.cells.walkable)
    return graph.tables.get("navmesh") or graph.tables.setdefault("navmesh", triangulate(walkable))


def search(graph: Graph, start: int, goal: int, options: Options) -> Found:
    mesh = mesh_of(graph)
    ends = tuple((2.0 * x + 1, 2.0 * z + 1) for x, z in map(graph.cells.column, (start, goal)))
    last = len(mesh.points) + 1  # The start and the goal are numbered after the vertices.

    def attempt(log: Floats | None) -> tuple[int, int, int]:
        frontier, intervals = SCRATCH.queue
        return _polyanya(mesh, ends, options.max_expanded, SCRATCH.nodes, SCRATCH.stamp, frontier, intervals, log)

    (outcome, expanded, _), events = SCRATCH.run(attempt, last + 1, options.trace)
    events = in_cell_widths(events, graph.common_cost / 2)
    if outcome != FOUND:
        return Found(outcome, expanded, events=events)
    turns = _turns(mesh.points, ends, lineage(SCRATCH.nodes, last))
    length = float(SCRATCH.nodes[last, COST_SO_FAR]) / 2
    cells = graph.cells.in_columns(columns_along(graph.cells.face(graph.steps), turns))
    line = (turns - 1) / 2
    if not graph.collides(line):
        return Found(FOUND, expanded, cells, length, length * graph.common_cost, line, events)
    # The triangles know only cells, and a collider may reach into the corner of a walkable one.
    others = taut(graph, Legs([cells])), theta.search(graph, start, goal, Options())
    return min(others, key=lambda found: found.cost)._replace(expanded=expanded, events=events, optimal=False)


@kernel(inner=True)
def _norm(x: float, z: float) -> float:
    return math.sqrt(x * x + z * z)


@kernel(inner=True)
def _between(right: Way, way: Way, left: Way) -> bool:
    return (cross(right, way) >= 0) & (cross(way, left) >= 0)


@kernel(inner=True)
def _place(points: Floats, ends: tuple[Way, ...], node: int) -> Way:
    return offset(points, node, 0.0, 0.0) if node < len(points) else ends[node - len(points)]


@kernel(inner=True)
def _triangles_at(mesh: Mesh, spot: Way) -> tuple[int, int]:
    """The triangles on either side of the edge that a cell's centre lies on, or else the same one twice."""
    x, z = spot
    triangle = other = int(np.int64(mesh.triangle_at[int(x) // 2, int(z) // 2]))
    for edge in range(3 * triangle, 3 * triangle + 3):
        a, b = offset(mesh.points, mesh.corners[edge], x, z), offset(mesh.points, mesh.corners[following(edge)], x, z)
        if cross(a, b) == 0:
            other = mesh.twins[edge] // 3
    return triangle, other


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
        return _norm(goal[0], goal[1])
    ray = right if cross(right, goal) < 0 else left
    far = reach / cross(ray, edge)
    return far * _norm(ray[0], ray[1]) + _norm(goal[0] - far * ray[0], goal[1] - far * ray[1])


@kernel(inner=True)
def _note(
    log: Floats | None, count: int, mesh: Mesh, ends: tuple[Way, ...], closed: bool, item: int, root: int, g: float,
    f: float,
) -> int:  # fmt: skip
    """Trace an edge (0 or more) in the cell at its middle, and a node (~node) in the cell beside it."""
    if log is None:
        return count
    if item < 0:
        cell = _cell_beside(mesh, ends, ~item)
    else:
        a, b = mesh.corners[item], mesh.corners[following(item)]
        x, z = mesh.points[a, 0] + mesh.points[b, 0], mesh.points[a, 1] + mesh.points[b, 1]
        cell = int(x) // 4 * mesh.triangle_at.shape[1] + int(z) // 4
    return record(log, count, closed, cell, _cell_beside(mesh, ends, root) if root >= 0 else -1, g, f - g)


@kernel(inner=True)
def _cell_beside(mesh: Mesh, ends: tuple[Way, ...], node: int) -> int:
    x, z = _place(mesh.points, ends, node)
    if node < len(mesh.points):
        x, z = x - mesh.blocked[node, 0], z - mesh.blocked[node, 1]
    return int(x) // 2 * mesh.triangle_at.shape[1] + int(z) // 2


@kernel(inner=True)
def _see(
    mesh: Mesh, ends: tuple[Way, ...], nodes: Floats, stamp: int, frontier: Floats, log: Floats | None,
    size: int, logged: int, root: int, node: int,
) -> tuple[int, int]:  # fmt: skip
    """A root sees the goal or a vertex. Queue it, if this is the best way there and a route could bend round it."""
    is_vertex = node < len(mesh.points)
    if is_vertex and mesh.blocked[node, 0] == 0:
        return size, logged
    (x, z), (root_x, root_z) = _place(mesh.points, ends, node), _place(mesh.points, ends, root)
    g = nodes[root, COST_SO_FAR] + _norm(x - root_x, z - root_z)
    if nodes[node, MARK] >= stamp and (g >= nodes[node, COST_SO_FAR] or nodes[node, MARK] == stamp + CLOSED):
        return size, logged
    nodes[node, MARK], nodes[node, COST_SO_FAR], nodes[node, PARENT] = stamp, g, root
    if is_vertex and (x - root_x) * mesh.blocked[node, 0] * (z - root_z) * mesh.blocked[node, 1] > 0:
        return size, logged  # Straight on leads into the wall. Its g still serves to turn away longer routes.
    h = _norm(ends[1][0] - x, ends[1][1] - z)
    size = heap.push(frontier, size, g + h, h, float(~node))
    return size, _note(log, logged, mesh, ends, False, ~node, root, g, g + h)


@kernel(inner=True)
def _queue(
    mesh: Mesh, ends: tuple[Way, ...], g: float, frontier: Floats, intervals: Floats, log: Floats | None,
    counts: tuple[int, int, int], root: int, leaving: int, right: Way, left: Way,
) -> tuple[int, int, int]:  # fmt: skip
    """Queue the part of an edge between two rays. `counts` are those of the heap, the intervals and the log."""
    size, row, logged = counts
    edge = mesh.twins[leaving]
    if edge == WALL or cross(right, left) <= 0:
        return counts
    x, z = _place(mesh.points, ends, root)
    a, b = offset(mesh.points, mesh.corners[leaving], x, z), offset(mesh.points, mesh.corners[edge], x, z)
    h = _estimate(a, b, right, left, (ends[1][0] - x, ends[1][1] - z))
    intervals[row, ROOT], intervals[row, EDGE] = root, edge
    intervals[row, RIGHT_X], intervals[row, RIGHT_Z] = right
    intervals[row, LEFT_X], intervals[row, LEFT_Z] = left
    size = heap.push(frontier, size, g + h, h, float(row))
    return size, row + 1, _note(log, logged, mesh, ends, False, edge, root, g, g + h)


@kernel
def _polyanya(
    mesh: Mesh,
    ends: tuple[Way, ...],
    max_expanded: int,
    nodes: Floats,
    stamp: int,
    frontier: Floats,
    intervals: Floats,
    log: Floats | None,
) -> tuple[int, int, int]:
    points, corners, twins = mesh.points, mesh.corners, mesh.twins
    start, goal = len(points), len(points) + 1
    start_in, goal_in = _triangles_at(mesh, ends[0]), _triangles_at(mesh, ends[1])
    nodes[start, MARK], nodes[start, COST_SO_FAR], nodes[start, PARENT] = stamp, 0.0, -1
    f = _norm(ends[1][0] - ends[0][0], ends[1][1] - ends[0][1])
    size, used, expanded = heap.push(frontier, 0, f, f, float(~start)), 0, 0
    logged = _note(log, 0, mesh, ends, False, ~start, -1, 0.0, f)

    def see(root: int, node: int) -> None:
        nonlocal size, logged
        size, logged = _see(mesh, ends, nodes, stamp, frontier, log, size, logged, root, node)

    def queue(root: int, leaving: int, right: Way, left: Way) -> None:
        nonlocal size, used, logged
        size, used, logged = _queue(
            mesh, ends, nodes[root, COST_SO_FAR], frontier, intervals, log, (size, used, logged), root, leaving,
            right, left,
        )  # fmt: skip

    def is_full() -> bool:
        return max(size, used) + _ROOM_TO_EXPAND > len(frontier)

    while size:
        f = frontier[0, heap.KEY]
        item, size = heap.pop(frontier, size)
        root = ~item if item < 0 else int(intervals[item, ROOT])
        (x, z), g, parent = _place(points, ends, root), nodes[root, COST_SO_FAR], int(nodes[root, PARENT])
        if item < 0 and (nodes[root, MARK] == stamp + CLOSED or f > g + _norm(ends[1][0] - x, ends[1][1] - z)):
            continue  # A better way to it was found meanwhile.
        if expanded == max_expanded:
            return GAVE_UP, expanded, logged
        expanded += 1

        if item >= 0:  # An interval: push it across triangles until it splits.
            edge = int(intervals[item, EDGE])
            logged = _note(log, logged, mesh, ends, True, edge, root, g, f)
            right = intervals[item, RIGHT_X], intervals[item, RIGHT_Z]
            left = intervals[item, LEFT_X], intervals[item, LEFT_Z]
            while edge != WALL:
                if edge // 3 in goal_in and _between(right, (ends[1][0] - x, ends[1][1] - z), left):
                    see(root, goal)
                right_edge, left_edge = following(edge), preceding(edge)
                apex = offset(points, corners[left_edge], x, z)
                if is_full():
                    return FULL, 0, 0
                if not _between(right, apex, left):
                    edge = twins[left_edge if cross(right, apex) < 0 else right_edge]
                    continue
                see(root, corners[left_edge])
                queue(root, right_edge, right, apex)
                queue(root, left_edge, apex, left)
                break
            continue

        nodes[root, MARK] = stamp + CLOSED
        logged = _note(log, logged, mesh, ends, True, item, parent, g, f)
        if root == goal:
            return FOUND, expanded, logged
        if root == start:  # It sees all of its triangles.
            for side in range(3 if start_in[0] == start_in[1] else 6):
                edge = 3 * start_in[side // 3] + side % 3
                if edge // 3 in goal_in:
                    see(root, goal)
                see(root, corners[edge])
                queue(root, edge, offset(points, corners[edge], x, z), offset(points, corners[following(edge)], x, z))
            continue

        # A corner: a taut route leaves it somewhere between straight on and the wall.
        came_from, blocked = _place(points, ends, parent), offset(mesh.blocked, root, 0.0, 0.0)
        ahead = x - came_from[0], z - came_from[1]
        turn = cross(ahead, blocked)
        wall = (blocked[0], 0.0) if turn * blocked[0] * blocked[1] > 0 else (0.0, blocked[1])
        right, left = (ahead, wall) if turn > 0 else (wall, ahead)
        spoke = mesh.walls[root]
        while spoke != WALL:
            if is_full():
                return FULL, 0, 0
            rim, next_spoke = following(spoke), preceding(spoke)
            a, b = offset(points, corners[rim], x, z), offset(points, corners[next_spoke], x, z)
            sees_a, sees_b = _between(right, a, left), _between(right, b, left)
            if spoke // 3 in goal_in:
                see(root, goal)
            for seen, vertex in ((sees_a, corners[rim]), (sees_b, corners[next_spoke])):
                if seen:
                    see(root, vertex)
            if (sees_a or _between(a, right, b)) and (sees_b or _between(a, left, b)):
                queue(root, rim, a if sees_a else right, b if sees_b else left)
            spoke = twins[next_spoke]
    return EXHAUSTED, expanded, logged


@kernel(allocates=True)
def _turns(points: Floats, ends: tuple[Way, ...], chain: Ints) -> Floats:
    """Where a chain of nodes lies, without those that it passes straight through."""
    turns, count = np.empty((len(chain), 2)), 0
    for node in chain[: 1 if ends[0] == ends[1] else len(chain)]:
        x, z = _place(points, ends, node)
        if count > 1 and cross(offset(turns, count - 2, x, z), offset(turns, count - 1, x, z)) == 0:
            count -= 1
        turns[count, 0], turns[count, 1] = x, z
        count += 1
    return turns[:count]
