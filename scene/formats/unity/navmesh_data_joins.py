"""Where the polygons of a baked NavMesh meet, within a tile and from one tile to the next."""

from typing import NamedTuple

import numpy as np

from scene.errors import SceneError
from scene.formats.unity.navmesh_data_tile import ON_TILE_SIDE, Tile, next_corners
from scene.support.arrays import Floats, Ints

_LEAST_OVERLAP = 0.01  # Metres.
_PLUS_X, _PLUS_Z, _MINUS_X, _MINUS_Z = 0, 2, 4, 6
# A side, the side that it meets, the step to that tile, and the axis that both run along.
_SEAMS = ((_PLUS_X, _MINUS_X, (1, 0), 2), (_PLUS_Z, _MINUS_Z, (0, 1), 0))


class Portals(NamedTuple):
    """A row for each stretch that two polygons share. Edge e runs from a polygon's corner e to its next."""

    polygons: Ints  # (n, 2)
    edges: Ints  # (n, 2): the edge of each of the two.
    spans: Floats  # (n, 2, 2): where the stretch starts and ends on each edge, from 0 to 1 and ascending.


def find_portals(tiles: list[Tile], climb: float) -> Portals:
    """Return the portals, with polygons numbered through all the tiles. Seams join within `climb` metres of height."""
    firsts = np.cumsum([0, *(len(tile.corners) for tile in tiles)]).tolist()
    placed: dict[tuple[int, int], int] = {}
    for number, tile in enumerate(tiles):
        if placed.setdefault(tile.place, number) != number:
            raise SceneError(f"two of its tiles are at {tile.place}")
    found = [Portals(np.empty((0, 2), np.int64), np.empty((0, 2), np.int64), np.empty((0, 2, 2)))]
    for tile, first in zip(tiles, firsts, strict=False):
        inner = _within(tile)
        found.append(inner._replace(polygons=inner.polygons + first))
        for side, opposite, (dx, dz), axis in _SEAMS:
            other = placed.get((tile.place[0] + dx, tile.place[1] + dz))
            if other is not None:
                seam = _across(_on_side(tile, side), _on_side(tiles[other], opposite), axis, climb)
                found.append(seam._replace(polygons=seam.polygons + np.array([first, firsts[other]])))
    return Portals(*map(np.concatenate, zip(*found, strict=True)))


def _within(tile: Tile) -> Portals:
    """Neighbours share an edge's two vertices, in opposite orders."""
    ends = next_corners(tile.corners)
    polygon, edge = np.nonzero((tile.neighbours > 0) & (tile.neighbours < ON_TILE_SIDE))
    other = tile.neighbours[polygon, edge] - 1
    same = (tile.corners[other] == ends[polygon, edge, None]) & (ends[other] == tile.corners[polygon, edge, None])
    mutual = same & (tile.neighbours[other] == polygon[:, None] + 1)
    kept = mutual.any(axis=1) & (polygon < other)
    polygons = np.stack([polygon, other], axis=1)[kept]
    edges = np.stack([edge, mutual.argmax(axis=1)], axis=1)[kept]
    return Portals(polygons, edges, np.tile([0.0, 1.0], (len(edges), 2, 1)))


class _Side(NamedTuple):
    polygons: Ints
    edges: Ints
    ends: Floats  # (n, 2, 3)


def _on_side(tile: Tile, side: int) -> _Side:
    polygon, edge = np.nonzero((tile.neighbours >= ON_TILE_SIDE) & (tile.neighbours & 0xFF == side))
    ends = np.stack([tile.corners[polygon, edge], next_corners(tile.corners)[polygon, edge]], axis=1)
    return _Side(polygon, edge, tile.vertices[ends])


def _across(near: _Side, far: _Side, axis: int, climb: float) -> Portals:
    low = np.maximum(near.ends[:, :, axis].min(axis=1)[:, None], far.ends[:, :, axis].min(axis=1))
    high = np.minimum(near.ends[:, :, axis].max(axis=1)[:, None], far.ends[:, :, axis].max(axis=1))
    here, there = np.nonzero(high - low > _LEAST_OVERLAP)
    overlap = np.stack([low[here, there], high[here, there]], axis=1)[:, None]
    ends = np.stack([near.ends[here], far.ends[there]], axis=1)  # [portal, polygon, end, axis]
    start, along = ends[:, :, :1], ends[:, :, 1:] - ends[:, :, :1]
    spans = (overlap - start[..., axis]) / along[..., axis]
    heights = start[..., 1] + spans * along[..., 1]
    rise = heights[:, 1] - heights[:, 0]
    meets = (rise.min(axis=1) <= climb) & (rise.max(axis=1) >= -climb)
    polygons = np.stack([near.polygons[here], far.polygons[there]], axis=1)
    edges = np.stack([near.edges[here], far.edges[there]], axis=1)
    return Portals(polygons[meets], edges[meets], np.sort(spans[meets], axis=2))
