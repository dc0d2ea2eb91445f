"""Where a NavMesh lies, sampled at the centres of voxels, so that a saved bake and a predicted one can be compared."""

import math
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from pathing.cells.cells import Cells
from pathing.cells.layout import Layout
from pathing.scan.crossings import COLUMN, HEIGHT, NORMAL_Y, OWNER, find_crossings
from pathing.scan.patch import Patch
from pathing.search.graph import Graph
from scene import SceneError
from scene.formats.unity.navmesh_data import NavMeshData
from scene.formats.unity.navmesh_data_tile import AREAS
from scene.physics.index import Index
from scene.shapes.kinds import TRIANGLE
from scene.shapes.solids import Solid
from scene.support.arrays import Bools, Floats, Ints
from scene.support.limits import MAX_CELLS
from scene.support.threads import on_all_cores

NO_SAMPLE = -1
_LEVEL = 0.995  # The Y of a level face's normal: about six degrees.
_ROW = 1 << 31  # Columns may lie outside the grid, so they are numbered on a lattice this wide.


@dataclass(frozen=True)
class Coverage:
    """Samples, in the order of their columns."""

    keys: Ints  # See `key_of`.
    heights: Floats
    areas: Ints  # Unity's numbers.
    islands: Ints
    is_level: Bools
    is_smooth: Bools  # Whether the floor is flat there, and well within the greatest slope.

    @classmethod
    def of(cls, columns: Ints, *rest: Any) -> "Coverage":
        """From (n, 2) columns and the other fields, in any order of samples."""
        keys = key_of(columns[:, 0], columns[:, 1])
        return cls(keys, *rest).part(np.argsort(keys, kind="stable"))

    def part(self, rows: Ints) -> "Coverage":
        return Coverage(*(getattr(self, field.name)[rows] for field in fields(self)))

    def points(self, rows: Ints, layout: Layout) -> Floats:
        x, z = np.divmod(self.keys[rows] + _ROW // 2, _ROW)
        return np.insert(layout.to_world(np.column_stack([x, z - _ROW // 2])), 1, self.heights[rows], axis=1)

    def nearest(self, keys: Ints, heights: Floats) -> tuple[Ints, Floats]:
        """In each column, the sample that is nearest to a height, or NO_SAMPLE; and the metres between them."""
        found, gaps = np.full(len(keys), NO_SAMPLE), np.full(len(keys), np.inf)
        asked, rows = np.arange(len(keys)), np.searchsorted(self.keys, keys)
        while len(asked):
            is_there = self._padded_keys[rows] == keys[asked]
            asked, rows = asked[is_there], rows[is_there]
            gap = np.abs(self.heights[rows] - heights[asked])
            better = gap < gaps[asked]
            found[asked[better]], gaps[asked[better]] = rows[better], gap[better]
            rows = rows + 1
        return found, gaps

    @cached_property
    def _padded_keys(self) -> Ints:
        return np.append(self.keys, np.iinfo(np.int64).max)


def key_of(x: Ints | int, z: Ints | int) -> Ints:
    """A column's key, or what an offset adds to one."""
    return np.asarray(x, np.int64) * _ROW + z


def coverage_of_cells(cells: Cells, grade: float) -> Coverage:
    """Their costs must be their areas' numbers, plus one. `grade` is the rise in a metre of the steepest slope."""
    free = np.flatnonzero(cells.walkable)
    heights = np.where(cells.walkable, cells.heights / cells.layout.width, np.nan)
    rises = np.array([cells.of_neighbours(heights, way, np.nan)[free] - heights[free] for way in range(0, 8, 2)])
    steepness = np.nan_to_num(np.abs(rises)).max(axis=0, initial=0)
    bend = np.nan_to_num(np.abs(rises[:2] + rises[2:])).max(axis=0, initial=0)
    is_level = steepness <= math.tan(math.acos(_LEVEL))
    is_smooth = is_level | ((bend < 1e-3) & (steepness < grade / 2))
    areas = cells.costs[free].astype(np.int64) - 1
    islands = Graph(cells, 8, False).regions[free].astype(np.int64)
    return Coverage.of(cells.columns(free), cells.heights[free], areas, islands, is_level, is_smooth)


def coverage_of_bake(data: NavMeshData, layout: Layout) -> Coverage:
    """On the columns of a layout, which the bake may reach beyond."""
    if not len(data.triangles):
        return Coverage.of(
            np.empty((0, 2), np.int64), np.empty(0), *np.empty((2, 0), np.int64), *np.empty((2, 0), bool)
        )
    corners, kinds = data.triangles.reshape(-1, 3), (_islands_of(data) * AREAS + data.areas)[data.triangle_polygons]
    first, last = layout.columns_at(np.array([corners.min(axis=0), corners.max(axis=0)]))
    nx, nz = (last - first + 1).tolist()
    if nx * nz > MAX_CELLS or np.abs([first, last]).max() >= _ROW // 2:
        raise SceneError(f"the bake spans {nx:,} x {nz:,} of the scene's voxels, which is too many to compare")
    solids = {_solid_of(data.triangles[kinds == kind]): kind for kind in np.unique(kinds).tolist()}
    x, z = layout.to_world(first - 0.5).tolist()
    patch = Patch.of(Index(list(solids)), Layout((x, z), layout.width, (nx, nz)))

    def in_strip(rows: slice) -> Floats:
        crossings = np.asarray(find_crossings(patch.part((rows, slice(None))), None, math.inf))
        crossings[:, COLUMN] += rows.start * nz
        return crossings[:, [COLUMN, HEIGHT, NORMAL_Y, OWNER]]

    columns, heights, normals, owners = np.concatenate(on_all_cores(in_strip, patch.strips())).T
    spots = np.column_stack(np.divmod(columns.astype(np.int64), nz)) + first
    is_level = np.abs(normals) >= _LEVEL
    islands, areas = np.divmod(np.array([*solids.values()])[owners.astype(np.int64)], AREAS)
    return Coverage.of(spots, heights, areas, islands, is_level, is_level)


def _islands_of(data: NavMeshData) -> Ints:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    joins = coo_array((np.ones(len(data.portals.polygons), bool), data.portals.polygons.T), (len(data.areas),) * 2)
    return np.asarray(connected_components(joins, directed=False)[1], np.int64)


def _solid_of(triangles: Floats) -> Solid:
    vertices = triangles.reshape(-1, 3)
    bounds = (*vertices.min(axis=0).tolist(), *vertices.max(axis=0).tolist())
    return Solid("bake", TRIANGLE, np.arange(len(vertices), dtype=np.int32).reshape(-1, 3), bounds, vertices)
