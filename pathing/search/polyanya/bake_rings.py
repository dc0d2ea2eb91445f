"""A bake's polygons as rings, with each edge cut wherever its neighbour changes along a tile's side."""

import numpy as np

from pathing.search.polyanya.mesh import WALL
from pathing.search.polyanya.rings import Rings
from scene.formats.unity.navmesh_data import NavMeshData
from scene.formats.unity.navmesh_data_tile import MOST_CORNERS, next_corners
from scene.support.arrays import Bools

_SLACK = 0.004  # Metres. Two tiles round the same point differently.


def rings_of_bake(data: NavMeshData, is_open: Bools, grain: float) -> Rings:
    """Only polygons that are both open join."""
    # The bake goes round clockwise, so an edge is taken from its end to its start, and they are numbered backwards.
    starts = data.vertices[next_corners(data.corners)[:, ::-1].reshape(-1), ::2]
    along = data.vertices[data.corners[:, ::-1].reshape(-1), ::2] - starts
    slack = _SLACK / np.linalg.norm(along, axis=1).clip(1e-9)
    kept = is_open[data.portals.polygons].all(axis=1)
    edges = (MOST_CORNERS * (data.portals.polygons[kept] + 1) - 1 - data.portals.edges[kept]).reshape(-1)
    lows, highs = 1 - data.portals.spans[kept].reshape(-1, 2).T[::-1]

    # Rows 2n and 2n + 1 are the two halves of a portal. Where two claim one stretch, the first has it.
    order = np.lexsort((lows, edges))
    follows = edges[order[1:]] == edges[order[:-1]]
    clashes = order[1:][follows & (lows[order[1:]] < highs[order[:-1]] - slack[edges[order[1:]]])]
    order = order[~np.isin(order // 2, clashes // 2)]
    edges, lows, highs = edges[order], lows[order], highs[order]

    is_first = np.diff(edges, prepend=-1) != 0
    is_last = np.diff(edges, append=-1) != 0
    lows[is_first & (lows <= slack[edges])] = 0
    wall_after = np.where(is_last, 1, np.roll(lows, -1)) - highs > slack[edges]
    wall_first = np.setdiff1d(np.flatnonzero(data.corners[:, ::-1] >= 0), edges[lows == 0])
    halves = np.concatenate([order, np.full(wall_after.sum() + len(wall_first), WALL)])
    shares = np.concatenate([lows, highs[wall_after], np.zeros(len(wall_first))])
    edges = np.concatenate([edges, edges[wall_after], wall_first])

    order = np.lexsort((shares, edges))
    halves, shares, edges = halves[order], shares[order], edges[order]
    side_of_half = np.empty(2 * kept.sum() + 1, np.int64)
    side_of_half[halves] = np.arange(len(halves))
    twins = np.full(len(halves), WALL)
    twins[halves != WALL] = side_of_half[halves[halves != WALL] ^ 1]
    places = np.rint((starts[edges] + shares[:, None] * along[edges]) / grain) * grain
    return Rings(np.searchsorted(edges, MOST_CORNERS * np.arange(len(data.corners) + 1)), places, twins)
