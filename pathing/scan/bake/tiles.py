"""Baking tiles of columns, each by itself."""

import math
import threading
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import groupby
from operator import itemgetter

import numpy as np

from pathing.cells.layout import Layout
from pathing.scan.bake.agent import VoxelAgent
from pathing.scan.bake.heightfield import FORBIDDEN, NO_SPAN, Heightfield, empty_heightfield, rasterise
from pathing.scan.bake.open_spans import open_spans
from pathing.scan.bake.partners import Joins, join_and_erode
from pathing.scan.bake.prisms import Prism, mark_area
from pathing.scan.bake.stitching import Tile, without_border
from pathing.scan.crossings import COLUMN, HEIGHT, NORMAL_Y, find_crossings
from pathing.scan.patch import Patch
from pathing.scan.surfaces import Surfaces
from scene import Scene, SceneError
from scene.bake_input import BLOCKING_VOLUMES, GROUND, OBSTACLES, VOLUMES, area_of
from scene.navigation import Bake
from scene.physics.index import SolidSet
from scene.physics.parts import KIND, PART_COUNT, TOUCH, Pack
from scene.settings import Settings
from scene.shapes.kinds import CAPSULE, TRIANGLE
from scene.shapes.solids import Solid
from scene.shapes.transforms import rotation_matrix
from scene.support.arrays import Bools, Floats, Ints
from scene.support.limits import MAX_CELLS
from scene.support.threads import on_all_cores
from scene.support.values import folded

_Sources = list[tuple[Pack, Ints, Ints]]  # Solids, as slots of a pack, and their ranks.
_Volumes = list[tuple[Prism, int]]  # With their ranks.
_SIDE = 128  # The most columns. Smaller tiles make an edit quicker, and spend more on their borders.
_SAMPLES, _FEW_STOREYS = 4096, 8
_WIDEST_RADIUS = 256  # Voxels.
_MOST_IN_A_COLUMN = np.iinfo(np.int16).max


class Baker:
    """Bakes the tiles of one layout. `level` is a twin, as `scene.bake_input` makes it."""

    def __init__(self, level: Scene, settings: Settings, layout: Layout, bake: Bake) -> None:
        self._level, self._layout, self._box = level, layout, bake
        self._agent = VoxelAgent.of(settings, bake.origin[1])
        if self._agent.radius > _WIDEST_RADIUS:
            raise SceneError(
                f"agent_radius is {self._agent.radius:,} voxels, beyond the limit of {_WIDEST_RADIUS}; "
                f"node_radius = {settings.body_radius / 6:.3g} would fit"
            )
        # A tile is baked with a border, as far as a ledge can erode, and one column more for its steps.
        self._border = self._agent.radius + 3
        # Tiles of one size share the cores evenly.
        self._sides = [math.ceil(count / math.ceil(count / _SIDE)) for count in layout.shape]
        self._ranks = {folded(area): rank for rank, area in enumerate(settings.costs or (), 1)}
        self._heights = -1e300, 1e300
        if bake.size is not None:
            middle = bake.origin[1] + bake.center[1]
            self._heights = middle - bake.size[1] / 2, middle + bake.size[1] / 2 + settings["agent_height"]

    def all_tiles(self) -> list[Tile]:
        nx, nz = self._layout.shape
        return [(x, z) for x in range(0, nx, self._sides[0]) for z in range(0, nz, self._sides[1])]

    def tiles_near(self, solids: Collection[Solid]) -> list[Tile]:
        """The tiles in whose baking any of these solids has a say."""
        found: set[Tile] = set()
        for solid in solids:
            low, high = self._layout.columns_at(np.reshape(solid.bounds, (2, 3))).tolist()
            xs, zs = (
                range(max(first - self._border - 1, 0) // side * side, min(last + self._border + 2, count), side)
                for first, last, count, side in zip(low, high, self._layout.shape, self._sides, strict=True)
            )
            found.update((x, z) for x in xs for z in zs)
        return sorted(found)

    def refuse_if_too_large(self) -> None:
        """Count the surfaces on a few coarse columns first, if the sources' bounds leave any doubt."""
        (nx, nz), index = self._layout.shape, self._level._inner.index
        most = 0.0
        for subset, wanted in index.subsets((GROUND, OBSTACLES)):
            extents = subset.bounds[:, 3::2] - subset.bounds[:, :3:2]
            columns = np.minimum(extents / self._layout.width + 2, (nx, nz)).prod(axis=1)
            most += (columns * np.minimum(subset.pack.solids[:, PART_COUNT], _FEW_STOREYS))[wanted].sum()
        if most > MAX_CELLS:
            times = min(max(math.isqrt(nx * nz // _SAMPLES), 1), nx, nz)
            sample = Patch.of(
                index, Layout(self._layout.corner, self._layout.width * times, (nx // times, nz // times))
            )
            crossings = np.asarray(find_crossings(sample, (GROUND, OBSTACLES), self._heights[1]))
            tops = crossings[(crossings[:, NORMAL_Y] > 0) & (crossings[:, HEIGHT] >= self._heights[0])]
            levels = np.column_stack([tops[:, COLUMN], np.floor(tops[:, HEIGHT] / self._layout.width / 2)])
            self._check_size(len(np.unique(levels, axis=0)) * times**2)

    def bake(self, tiles: list[Tile]) -> dict[Tile, Surfaces]:
        if not tiles:
            return {}
        boxes = np.array([self._bounds_of(tile) for tile in tiles])
        sources, volumes = self._sources_in(boxes), self._volumes_in(boxes)
        lock, surfaces = threading.Lock(), 0

        def bake_one(row: int) -> Surfaces:
            nonlocal surfaces
            baked = self._bake(tiles[row], sources[row], volumes[row])
            with lock:
                surfaces += len(baked.height) + int(np.count_nonzero(baked.first[1:] == baked.first[:-1]))
                self._check_size(surfaces, (row + 1) / len(tiles))
            return baked

        return dict(zip(tiles, on_all_cores(bake_one, range(len(tiles))), strict=True))

    def _check_size(self, surfaces: int, share: float = 1.0) -> None:
        if surfaces > MAX_CELLS:
            radius = self._layout.width / 2 * math.sqrt(surfaces / share / MAX_CELLS) * 1.1
            raise SceneError(
                f"with its storeys, the level has more than the limit of {MAX_CELLS:,} surfaces; "
                f"node_radius = {radius:.2g} would fit"
            )

    def _window(self, tile: Tile) -> tuple[tuple[float, float], tuple[int, int]]:
        """The corner and the shape of a tile with its border."""
        (x, z), (nx, nz), width, border = self._layout.corner, self._layout.shape, self._layout.width, self._border
        corner = x + (tile[0] - border) * width, z + (tile[1] - border) * width
        return corner, (min(self._sides[0], nx - tile[0]) + 2 * border, min(self._sides[1], nz - tile[1]) + 2 * border)

    def _bounds_of(self, tile: Tile) -> tuple[float, ...]:
        ((x, z), (nx, nz)), width, (bottom, top) = self._window(tile), self._layout.width, self._heights
        return x, bottom, z, x + nx * width, top, z + nz * width

    def _sources_in(self, boxes: Floats) -> list[_Sources]:
        """Spheres and capsules are baked as triangles."""
        found: list[_Sources] = [[] for _ in boxes]

        def collect(subset: SolidSet, slots: Ints, ranks: Ints) -> None:
            for sources, rows in zip(found, _meeting(boxes, subset.bounds[slots]), strict=True):
                if len(rows):
                    sources.append((subset.pack, slots[rows], ranks[rows]))

        rounded: list[Solid] = []
        for subset, slots in self._near((GROUND, OBSTACLES), boxes):
            is_round = subset.pack.solids[slots, KIND] == CAPSULE
            rounded += [subset.solids[slot] for slot in slots[is_round].tolist()]
            slots = slots[~is_round]
            collect(subset, slots, np.array([self._rank(subset.solids[slot]) for slot in slots.tolist()], np.int64))
        if rounded:
            subset = SolidSet([_in_triangles(solid) for solid in rounded], indexed=False)
            collect(subset, np.arange(len(rounded)), np.array([self._rank(solid) for solid in rounded]))
        return found

    def _volumes_in(self, boxes: Floats) -> list[_Volumes]:
        near = self._near((VOLUMES, BLOCKING_VOLUMES), boxes)
        solids = sorted((subset.solids[slot] for subset, slots in near for slot in slots.tolist()), key=self._rank)
        if not solids:
            return [[] for _ in boxes]
        # A voxel's top, which Unity tests, lies up to its own height over the face.
        volumes = [(Prism.of(solid, under=self._agent.width / 2), self._rank(solid)) for solid in solids]
        bounds = np.array([solid.bounds for solid in solids])
        return [[volumes[row] for row in rows.tolist()] for rows in _meeting(boxes, bounds)]

    def _near(self, layers: tuple[str, ...], boxes: Floats) -> Iterator[tuple[SolidSet, Ints]]:
        """The solids on some layers that meet the box round all the boxes."""
        for subset, wanted in self._level._inner.index.subsets(layers):
            low, high = boxes[:, :3].min(axis=0) - TOUCH, boxes[:, 3:].max(axis=0) + TOUCH
            meets = ((subset.bounds[:, :3] <= high) & (subset.bounds[:, 3:] >= low)).all(axis=1)
            yield subset, np.flatnonzero(wanted & meets)

    def _rank(self, solid: Solid) -> int:
        if solid.layer in (OBSTACLES, BLOCKING_VOLUMES):
            return FORBIDDEN
        return self._ranks.get(folded(area_of(self._level._inner.owners[solid])), 0) if self._ranks else 0

    def _bake(self, tile: Tile, sources: _Sources, volumes: _Volumes) -> Surfaces:
        corner, shape = self._window(tile)
        spans = open_spans(*self._rasterised(corner, shape, sources), self._agent)
        if len(spans.floor) > _MOST_IN_A_COLUMN and (most := np.diff(spans.first).max()) > _MOST_IN_A_COLUMN:
            raise SceneError(f"{most:,} surfaces lie over one another; the limit is {_MOST_IN_A_COLUMN:,}")
        if volumes:
            xs, zs = map(Layout(corner, self._layout.width, shape).centers, (0, 1))
            for prism, rank in volumes:
                mark_area(prism, rank, xs, zs, spans)
        surfaces = without_border(spans, Joins(*join_and_erode(spans, self._agent)), self._border)
        if self._box.size is not None:
            inside = _are_collected(self._layout, tile, surfaces.shape, self._box)
            if not inside.all():
                surfaces.walkable[:] &= np.repeat(inside.reshape(-1), np.diff(surfaces.first))
        return surfaces

    def _rasterised(
        self, corner: tuple[float, float], shape: tuple[int, int], sources: _Sources
    ) -> tuple[Heightfield, int]:
        capacity = 3 * math.prod(shape)
        while True:
            field, count = empty_heightfield(corner, shape, self._heights, capacity), 0
            for pack, slots, ranks in sources:
                if count != NO_SPAN:
                    count = rasterise(pack, slots, ranks, self._agent, field, count)
            if count != NO_SPAN:
                return field, count
            self._check_size(capacity // 4)
            capacity *= 3


def _meeting(boxes: Floats, bounds: Floats) -> Iterator[Ints]:
    """For each tile's box, the rows of `bounds` that meet it from above. Tiles at one x are sifted together."""
    for (low, high), strip in groupby(boxes.tolist(), itemgetter(0, 3)):
        rows = np.flatnonzero((bounds[:, 0] <= high + TOUCH) & (bounds[:, 3] >= low - TOUCH))
        nearest, farthest = bounds[rows, 2] - TOUCH, bounds[rows, 5] + TOUCH
        for box in strip:
            yield rows[(nearest <= box[5]) & (farthest >= box[2])]


def _are_collected(layout: Layout, tile: Tile, shape: tuple[int, int], bake: Bake) -> Bools:
    """[x, z]: whether each column of a tile is within the bake's box."""
    assert bake.size is not None
    turn = rotation_matrix(bake.rotation)
    xs, zs = (layout.centers(axis)[tile[axis] :][: shape[axis]] - bake.origin[2 * axis] for axis in (0, 1))
    inside = (np.abs(xs[:, None] * turn[0, i] + zs * turn[2, i] - bake.center[i]) <= bake.size[i] / 2 for i in (0, 2))
    return np.logical_and(*inside)


def _in_triangles(solid: Solid) -> Solid:
    vertices, faces = solid.triangles()
    return replace(solid, kind=TRIANGLE, parts=faces, vertices=vertices)
