"""Mesh: triangles as Polyanya reads them. It is seen from above, and only `twins` say what joins, so it may overlap.

Coordinates are whole multiples of a `grain`, few enough that every side test is exact.
"""

import math
from typing import NamedTuple

import numpy as np

from pathing.search.link_table import grouped
from scene.support.arrays import Floats, Ints
from scene.support.kernels import kernel, signed, unsigned

WALL = -1
Way = tuple[float, float]
_NONE = np.empty(0, np.int64)


class Mesh(NamedTuple):
    """Edge `3t + i` runs from corner i of triangle t to the next, anticlockwise with X to the right and Z up.

    A node is a vertex or, after those, a site: a point within a triangle where links start or end.
    """

    points: Floats  # (nodes, 2)
    corners: Ints  # The vertex that each edge starts from.
    twins: Ints  # The same edge in the triangle across it, or WALL.
    walls: Ints  # For a vertex that routes may bend round, the wall that starts from it. WALL for any other.
    wedges: Floats  # (vertices, 4): the ways along such a vertex's two walls, if something lies between them.
    costs: Floats  # For each triangle, 1 or more. Triangles that are twins cost the same.
    homes: Ints  # (sites, 2): a site's triangle twice, or the two whose edge it lies on.
    first_sites: Ints  # For each triangle, the row of `sites` at which its own begin.
    sites: Ints
    first_links: Ints  # For each site, the row of `links` at which those from it begin.
    links: Ints  # (n, 2): the node that each leads to, and the number that it was given by.
    link_costs: Floats
    shortcuts: Floats  # (n, 3): where each link that costs less than its span arrives, and its cost.


def grain_for(extent: float) -> float:
    """The least power of two of which products are exact, in a mesh this wide.

    >>> grain_for(64)
    9.5367431640625e-07
    """
    return 2.0 ** (math.ceil(math.log2(max(extent, 1e-3))) - 26)


def mesh_of(places: Floats, twins: Ints, costs: Floats | None = None) -> Mesh:
    """A mesh with no sites, given the (edges, 2) place at which each edge starts."""
    corners, spokes = vertices_of(twins)
    points = places[spokes]
    walls, wedges = np.full(len(spokes), WALL), np.zeros((len(spokes), 4))
    _find_bends(points, corners, twins, spokes, walls, wedges)
    count = len(twins) // 3
    costs = np.ones(count) if costs is None else costs
    return Mesh(
        points, corners, twins, walls, wedges, costs,
        homes=_NONE.reshape(0, 2), first_sites=np.zeros(count + 1, np.int64), sites=_NONE,
        first_links=np.zeros(1, np.int64), links=_NONE.reshape(0, 2),
        link_costs=np.empty(0), shortcuts=np.empty((0, 3)),
    )  # fmt: skip


def with_links(mesh: Mesh, spots: Floats, homes: Ints, tails: Ints, heads: Ints, costs: Floats) -> Mesh:
    """The mesh with sites at (n, 2) spots, and one-way links between rows of those."""
    first = len(mesh.walls)
    nodes = first + np.arange(len(spots))
    on_edge = homes[:, 0] != homes[:, 1]
    triangles = np.concatenate([homes[:, 0], homes[on_edge, 1]])
    first_sites, sites = grouped(triangles, len(mesh.costs), np.concatenate([nodes, nodes[on_edge]]))
    links = np.column_stack([first + heads, np.arange(len(heads))])
    first_links, links, link_costs = grouped(tails, len(spots), links, costs)
    is_shortcut = costs * (1 + 1e-12) < np.linalg.norm(spots[heads] - spots[tails], axis=1)
    return mesh._replace(
        points=np.concatenate([mesh.points[:first], spots]),
        homes=np.ascontiguousarray(homes),
        first_sites=first_sites.astype(np.int64),
        sites=sites,
        first_links=first_links.astype(np.int64),
        links=links,
        link_costs=link_costs,
        shortcuts=np.column_stack([spots[heads], costs])[is_shortcut],
    )


def vertices_of(twins: Ints) -> tuple[Ints, Ints]:
    """The vertex that each edge starts from, and an edge from each vertex, which is a wall if it has one.

    A vertex is a fan of triangles that join, so two that only touch at a point have a vertex each.
    """
    corners, spokes = np.full(len(twins), WALL), np.empty(len(twins), np.int64)
    return corners, spokes[: _number_fans(twins, corners, spokes)]


def heads_of(edges: Ints) -> Ints:
    """`following` for an array: the edge that starts where each ends."""
    return edges - edges % 3 + (edges + 1) % 3


@kernel(inner=True)
def following(edge: int) -> int:
    return edge - 2 if unsigned(edge) % unsigned(3) == 2 else edge + 1


@kernel(inner=True)
def preceding(edge: int) -> int:
    return edge + 2 if unsigned(edge) % unsigned(3) == 0 else edge - 1


@kernel(inner=True)
def triangle_of(edge: int) -> int:
    return signed(unsigned(edge) // unsigned(3))


@kernel(inner=True)
def offset(points: Floats, vertex: int, x: float, z: float) -> Way:
    return points[unsigned(vertex), 0] - x, points[unsigned(vertex), 1] - z


@kernel(inner=True)
def cross(a: Way, b: Way) -> float:
    """Above 0 when `b` points to the left of `a`."""
    return a[0] * b[1] - a[1] * b[0]


@kernel(inner=True)
def norm(x: float, z: float) -> float:
    return math.sqrt(x * x + z * z)


@kernel(inner=True)
def side_of(points: Floats, corners: Ints, edge: int, x: float, z: float) -> float:
    """Above 0 when a point is on the inner side of an edge, and 0 when it is in line with it."""
    return cross(offset(points, corners[edge], x, z), offset(points, corners[following(edge)], x, z))


@kernel
def _number_fans(twins: Ints, corners: Ints, spokes: Ints) -> int:
    count = 0
    for from_walls in (True, False):
        for first in range(len(twins)):
            if corners[first] != WALL or (from_walls and twins[first] != WALL):
                continue
            spoke = spokes[count] = first
            while spoke != WALL and corners[spoke] == WALL:
                corners[spoke] = count
                spoke = twins[preceding(spoke)]
            count += 1
    return count


@kernel
def _find_bends(points: Floats, corners: Ints, twins: Ints, spokes: Ints, walls: Ints, wedges: Floats) -> None:
    """A route can bend only round a vertex whose fan spans more than a half turn, from wall to wall."""
    for vertex, wall in enumerate(spokes):
        if twins[wall] != WALL:
            continue
        x, z = points[vertex, 0], points[vertex, 1]
        first = last = offset(points, corners[following(wall)], x, z)
        spoke, half_turns = wall, 0
        while spoke != WALL:
            last = offset(points, corners[preceding(spoke)], x, z)
            half_turns += (cross(first, last) < 0) != (half_turns % 2 == 1)
            spoke = twins[preceding(spoke)]
        if half_turns:
            walls[vertex] = wall
        if half_turns == 1:
            wedges[vertex, 0], wedges[vertex, 1] = last
            wedges[vertex, 2], wedges[vertex, 3] = first
