"""BakeMesh: a baked NavMesh with its costs and links, made ready to search. It stays in the bake's own coordinates."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from pathing.search.link_table import grouped
from pathing.search.polyanya.bake_ends import WITHIN_REACH, Located, Plan, locate, move_within
from pathing.search.polyanya.bake_rings import rings_of_bake
from pathing.search.polyanya.mesh import WALL, Mesh, grain_for, heads_of, mesh_of, with_links
from pathing.search.polyanya.rings import triangles_of
from pathing.search.polyanya.surface import NO_POLYGON, Surface, heights_in, surface_of
from pathing.search.reach import RegionGraph
from scene.formats.unity.navmesh_data import NavMeshData
from scene.support.arrays import Bools, Floats, Ints
from scene.support.frozen import Frozen

# Metres between the places at which a wide link, or a border between two costs, is tried; and the most such places.
_LANES_APART, _MOST_LANES = 0.5, 17
_GATES_APART, _MOST_GATES = 0.5, 17


class BakeLink(NamedTuple):
    """A link, in a bake's own coordinates."""

    start: Floats
    end: Floats
    name: str | None
    kind: str
    both_ways: bool
    factor: float = 1.0  # On its length, unless it has a cost.
    cost: float | None = None
    width: float = 0.0


class Lanes(NamedTuple):
    """The one-way moves that links allow. A wide link has several, side by side."""

    links: Ints  # The number of each one's link.
    tails: Located
    heads: Located
    costs: Floats
    apart: Floats  # Metres to the next lane of the same link, or 0.


class Network(NamedTuple):
    """A mesh to search. Its first links are the lanes, and the rest are gates."""

    mesh: Mesh
    places: Floats  # (nodes, 3): the point of the surface at each.
    borders: Floats  # (gates, 2, 2): the ends of the edge that each crosses.


class _Gates(NamedTuple):
    """Points along the borders between costs, just within the triangle on either side."""

    near: Located
    far: Located
    borders: Floats


class BakeMesh(Frozen):
    """`costs` has a factor for each polygon. One that is infinite shuts it."""

    data: NavMeshData
    costs: Floats
    links: tuple[BakeLink, ...]
    owners: Ints  # Each searched triangle's polygon.
    plan: Plan
    surface: Surface
    is_solid: Bools  # Whether each polygon has room to stand on,
    is_open: Bools  # and also a cost.
    least_cost: float
    lanes: Lanes
    _twins: Ints
    _is_roomy: Bools

    def __init__(self, data: NavMeshData, costs: Floats, links: Sequence[BakeLink]) -> None:
        polygons = len(data.corners)
        grain = grain_for(np.ptp(data.vertices[:, ::2], axis=0).max() if polygons else 1)
        points, corners, twins, owners, _ = triangles_of(rings_of_bake(data, costs < math.inf, grain))
        a, b, c = points[corners].reshape(-1, 3, 2).transpose(1, 0, 2)
        areas = (b - a)[:, 0] * (c - a)[:, 1] - (b - a)[:, 1] * (c - a)[:, 0]
        is_roomy = areas > 4 * grain * sum(np.linalg.norm(side, axis=1) for side in (b - a, c - b, a - c))
        roomy = np.flatnonzero(is_roomy)
        firsts, roomy = grouped(owners[roomy], polygons, roomy)
        self._set(data=data, costs=costs, links=tuple(links), owners=owners, _twins=twins, _is_roomy=is_roomy)
        self._set(plan=Plan(points, corners, firsts.astype(np.int64), roomy, grain))
        self._set(surface=surface_of(data.triangles, data.triangle_polygons, polygons))
        is_solid = np.diff(firsts) > 0
        self._set(is_solid=is_solid, is_open=is_solid & (costs < math.inf))
        self._set(least_cost=float(costs[self.is_open].min()) if self.is_open.any() else 1.0)
        self._set(lanes=self._lanes())

    @cached_property
    def optimistic(self) -> Network:
        """No route costs less than here, where all ground is the cheapest and a lane as good as any beside it."""
        lanes = self.lanes
        mesh = mesh_of(self.plan.points[self.plan.corners], self._twins)
        costs = (lanes.costs / self.least_cost - lanes.apart).clip(0)
        return self._network(mesh, costs, self._gates(np.empty(0, np.int64)))

    @cached_property
    def realistic(self) -> Network:
        """Each area has its own cost, and is walled in but for gates: short links across its border."""
        costs = np.where(self.costs < math.inf, self.costs / self.least_cost, 1)[self.owners]
        edges = np.flatnonzero(self._twins != WALL)
        border = edges[costs[edges // 3] != costs[self._twins[edges] // 3]]
        twins = self._twins.copy()
        twins[border] = WALL
        mesh = mesh_of(self.plan.points[self.plan.corners], twins, costs)
        gates = self._gates(border[border < self._twins[border]])
        return self._network(mesh, self.lanes.costs / self.least_cost, gates)

    @cached_property
    def islands(self) -> Ints:
        """For each polygon, a number that it shares with those that it is joined to without links."""
        edges = np.flatnonzero(self._twins != WALL)
        pairs = self.owners[edges // 3], self.owners[self._twins[edges] // 3]
        joined = coo_array((np.ones(len(edges), bool), pairs), shape=(len(self.costs),) * 2)
        return connected_components(joined, directed=False)[1].astype(np.int64)

    def reached_from(self, island: int) -> Bools:
        """Whether a route leads from an island to each."""
        return self._island_graph.reached(island)

    @cached_property
    def _island_graph(self) -> RegionGraph:
        return RegionGraph(self.islands.astype(np.int32), self.lanes.tails.polygons, self.lanes.heads.polygons)

    def _lanes(self) -> Lanes:
        links = self.links
        ends = np.array([(link.start, link.end) for link in links]).reshape(-1, 2, 3)
        widths = np.array([link.width for link in links], np.float64)
        counts = (1 + 2 * np.ceil(widths / _LANES_APART / 2)).clip(max=_MOST_LANES).astype(np.int64)
        numbers, shares = _spread(counts)
        across = np.cross(ends[:, 1] - ends[:, 0], (0, 1, 0))
        across[np.linalg.norm(across, axis=1) < 1e-9] = 1, 0, 0
        across *= (widths / np.linalg.norm(across, axis=1))[:, None]
        wanted = ends[numbers] + ((shares - 0.5)[:, None] * across[numbers])[:, None]

        agent = self.data.settings
        bounds = max(agent.climb, agent.height / 2) + agent.radius, agent.radius + agent.voxel
        found = locate(self.surface, self.plan, self.is_open, wanted.reshape(-1, 3), WITHIN_REACH, *bounds)
        lengths = np.linalg.norm(found.points[1::2] - found.points[::2], axis=1)
        fixed = np.array([math.nan if link.cost is None else link.cost for link in links])[numbers]
        factors = np.array([link.factor for link in links])[numbers]
        is_usable = (found.polygons.reshape(-1, 2) != NO_POLYGON).all(axis=1) & (factors < math.inf) & ~np.isinf(fixed)
        forwards = np.flatnonzero(is_usable)
        backwards = forwards[np.array([link.both_ways for link in links], bool)[numbers[forwards]]]
        rows = np.concatenate([forwards, backwards])
        tails = np.concatenate([2 * forwards, 2 * backwards + 1])
        costs = np.where(np.isnan(fixed[rows]), lengths[rows] * factors[rows], fixed[rows])
        apart = (widths / (counts - 1).clip(1))[numbers[rows]]
        return Lanes(numbers[rows], found.where(tails), found.where(tails ^ 1), costs, apart)

    def _gates(self, edges: Ints) -> _Gates:
        points, corners = self.plan.points, self.plan.corners
        edges = edges[self._is_roomy[edges // 3] & self._is_roomy[self._twins[edges] // 3]]
        starts = points[corners[edges]]
        along = points[corners[heads_of(edges)]] - starts
        counts = (1 + np.ceil(np.linalg.norm(along, axis=1) / _GATES_APART)).clip(max=_MOST_GATES).astype(np.int64)
        rows, shares = _spread(counts)

        def within(triangles: Ints) -> Located:
            spots = starts[rows] + shares[:, None] * along[rows]
            move_within(tuple(self.plan), triangles, spots)
            return Located(self.owners[triangles], self._on_surface(triangles, spots), triangles, spots)

        borders = np.stack([starts, starts + along], axis=1)[rows]
        return _Gates(within(edges[rows] // 3), within(self._twins[edges[rows]] // 3), borders)

    def _network(self, mesh: Mesh, lane_costs: Floats, gates: _Gates) -> Network:
        ends = [self.lanes.tails, self.lanes.heads, gates.near, gates.far]
        sites = Located(*map(np.concatenate, zip(*ends, strict=True)))
        lanes = np.arange(len(lane_costs))
        near, far = np.arange(2 * len(lanes), len(sites.spots)).reshape(2, -1)
        tails, heads = np.concatenate([lanes, near, far]), np.concatenate([lanes + len(lanes), far, near])
        costs = np.linalg.norm(sites.spots[heads] - sites.spots[tails], axis=1)
        costs[: len(lanes)] = lane_costs
        # The two ways of a link share their sites, which halves what a search has to look at.
        _, kept, site_of = np.unique(
            np.column_stack([sites.spots, sites.triangles]), axis=0, return_index=True, return_inverse=True
        )
        sites = sites.where(kept)
        homes = np.column_stack([sites.triangles, sites.triangles])
        triangle_at = np.empty(len(mesh.walls), np.int64)
        triangle_at[mesh.corners] = np.arange(len(mesh.corners)) // 3
        places = np.vstack([self._on_surface(triangle_at, mesh.points), sites.points])
        linked = with_links(mesh, sites.spots, homes, site_of[tails], site_of[heads], costs)
        return Network(linked, places, np.concatenate([gates.borders, gates.borders]))

    def _on_surface(self, triangles: Ints, spots: Floats) -> Floats:
        heights = np.zeros(len(spots))
        heights_in(tuple(self.surface), self.owners[triangles], spots, heights)
        return np.insert(spots, 1, heights, axis=1)


def _spread(counts: Ints) -> tuple[Ints, Floats]:
    """Each row's number `counts` times, with shares that run evenly from 0 to 1. A single one is a half.

    >>> [column.tolist() for column in _spread(np.array([1, 3]))]
    [[0, 1, 1, 1], [0.5, 0.0, 0.5, 1.0]]
    """
    rows = np.repeat(np.arange(len(counts)), counts)
    places = np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows]
    return rows, np.where(counts[rows] > 1, places / (counts[rows] - 1).clip(1), 0.5)
