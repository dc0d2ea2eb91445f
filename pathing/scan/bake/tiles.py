"""Baking square tiles of columns, each by itself, and stitching them together."""

import math
import threading
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

import numpy as np

from pathing.cells.layout import Layout
from pathing.cells.neighbours import DX, DZ
from pathing.cells.stack import Numbers
from pathing.scan.bake.agent import VoxelAgent
from pathing.scan.bake.heightfield import FORBIDDEN, NO_SPAN, Heightfield, empty_heightfield, rasterise
from pathing.scan.bake.open_spans import OpenSpans, erode, find_neighbours, open_spans
from pathing.scan.bake.prisms import are_in_prism
from pathing.scan.crossings import COLUMN, HEIGHT, NORMAL_Y, find_crossings
from pathing.scan.patch import Patch
from pathing.scan.surfaces import NO_PARTNER, Surfaces, empty_surfaces
from scene import Scene, SceneError
from scene.bake_input import BLOCKING_VOLUMES, GROUND, OBSTACLES, VOLUMES, area_of
from scene.navigation import Bake
from scene.physics.index import Index, SolidSet
from scene.settings import Settings
from scene.shapes.kinds import CAPSULE, TRIANGLE
from scene.shapes.solids import Solid
from scene.shapes.transforms import rotation_matrix
from scene.support.arrays import Bools, Bytes, Floats, Ints
from scene.support.kernels import kernel
from scene.support.limits import MAX_CELLS
from scene.support.threads import on_all_cores
from scene.support.values import folded

Tile = tuple[int, int]  # Its first column.
_SIDE = 128  # Columns. Smaller tiles make an edit quicker, and spend more on their borders.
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
        self._ranks = {folded(area): rank for rank, area in enumerate(settings.costs or (), 1)}
        self._heights = -1e300, 1e300
        if bake.size is not None:
            middle = bake.origin[1] + bake.center[1]
            self._heights = middle - bake.size[1] / 2, middle + bake.size[1] / 2 + settings["agent_height"]

    def all_tiles(self) -> list[Tile]:
        nx, nz = self._layout.shape
        return [(x, z) for x in range(0, nx, _SIDE) for z in range(0, nz, _SIDE)]

    def tiles_near(self, solids: Collection[Solid]) -> list[Tile]:
        """The tiles in whose baking any of these solids has a say."""
        found: set[Tile] = set()
        for solid in solids:
            low, high = self._layout.columns_at(np.reshape(solid.bounds, (2, 3))).tolist()
            xs, zs = (
                range(max(first - self._border - 1, 0) // _SIDE * _SIDE, min(last + self._border + 2, count), _SIDE)
                for first, last, count in zip(low, high, self._layout.shape, strict=True)
            )
            found.update((x, z) for x in xs for z in zs)
        return sorted(found)

    def refuse_if_too_large(self) -> None:
        """Count the surfaces on a few coarse columns first, if the sources' bounds leave any doubt."""
        (nx, nz), index = self._layout.shape, self._level._inner.index
        solids = index.solids((GROUND, OBSTACLES))
        extents = np.array([np.subtract(solid.bounds[3::2], solid.bounds[:3:2]) for solid in solids]).reshape(-1, 2)
        columns = np.minimum(extents / self._layout.width + 2, (nx, nz)).prod(axis=1)
        if (columns * [min(len(solid.parts), _FEW_STOREYS) for solid in solids]).sum() > MAX_CELLS:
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
        sources, volumes = self._sources_by_tile(tiles), self._volumes_by_tile(tiles)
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
        return corner, (min(_SIDE, nx - tile[0]) + 2 * border, min(_SIDE, nz - tile[1]) + 2 * border)

    def _near(self, index: Index, layers: tuple[str, ...], tiles: list[Tile]) -> Iterator[tuple[int, SolidSet, Ints]]:
        if not index.holds(layers):
            return
        corners, shapes = map(np.array, zip(*map(self._window, tiles), strict=True))
        lows = np.insert(corners, 1, self._heights[0], axis=1)
        highs = np.insert(corners + shapes * self._layout.width, 1, self._heights[1], axis=1)
        for subset, offsets, slots in index.candidates(layers, lows, highs):
            for row in np.flatnonzero(np.diff(offsets)).tolist():
                yield row, subset, slots[offsets[row] : offsets[row + 1]]

    def _sources_by_tile(self, tiles: list[Tile]) -> list[list[tuple[SolidSet, Ints, Ints]]]:
        """For each tile, its solids and their ranks. Spheres and capsules are baked as triangles."""
        found: list[list[tuple[SolidSet, Ints, Ints]]] = [[] for _ in tiles]
        ranks: dict[Solid, int] = {}

        def collect(index: Index) -> None:
            for row, subset, slots in self._near(index, (GROUND, OBSTACLES), tiles):
                solids = [subset.solids[slot] for slot in slots.tolist()]
                ranks.update((solid, self._rank(solid)) for solid in solids if solid not in ranks)
                flat = np.array([solid.kind != CAPSULE for solid in solids])
                found[row].append((subset, slots[flat].astype(np.int64), np.array([ranks[s] for s in solids])[flat]))

        collect(self._level._inner.index)
        if rounded := {_in_triangles(solid): rank for solid, rank in ranks.items() if solid.kind == CAPSULE}:
            ranks |= rounded
            collect(Index(()).edited((), list(rounded)))  # Which spares a few of them an rtree.
        return found

    def _volumes_by_tile(self, tiles: list[Tile]) -> list[list[Solid]]:
        found: list[list[Solid]] = [[] for _ in tiles]
        for row, subset, slots in self._near(self._level._inner.index, (VOLUMES, BLOCKING_VOLUMES), tiles):
            found[row] += [subset.solids[slot] for slot in slots.tolist()]
        return [sorted(volumes, key=self._rank) for volumes in found]

    def _rank(self, solid: Solid) -> int:
        if solid.layer in (OBSTACLES, BLOCKING_VOLUMES):
            return FORBIDDEN
        return self._ranks.get(folded(area_of(self._level._inner.owners[solid])), 0) if self._ranks else 0

    def _bake(self, tile: Tile, sources: list[tuple[SolidSet, Ints, Ints]], volumes: list[Solid]) -> Surfaces:
        corner, shape = self._window(tile)
        spans = open_spans(*self._rasterised(corner, shape, sources), self._agent)
        if volumes:
            self._mark(volumes, spans, _centres(spans, Layout(corner, self._layout.width, shape)))
        beside, passable = find_neighbours(spans, shape, self._agent)
        erode(spans.walkable, beside, passable, self._agent.radius)
        surfaces = _without_border(spans, beside, passable, shape, self._border)
        if self._box.size is not None and not (inside := _are_collected(self._layout, tile, self._box)).all():
            surfaces.walkable[:] &= np.repeat(inside.reshape(-1), np.diff(surfaces.first))
        return surfaces

    def _rasterised(
        self, corner: tuple[float, float], shape: tuple[int, int], sources: list[tuple[SolidSet, Ints, Ints]]
    ) -> tuple[Heightfield, int]:
        capacity = 3 * math.prod(shape)
        while True:
            field, count = empty_heightfield(corner, shape, self._heights, capacity), 0
            for subset, slots, ranks in sources:
                if count != NO_SPAN:
                    count = rasterise(subset.pack, slots, ranks, self._agent, field, count)
            if count != NO_SPAN:
                return field, count
            self._check_size(capacity // 4)
            capacity *= 3

    def _mark(self, volumes: list[Solid], spans: OpenSpans, centres: Floats) -> None:
        """A voxel's top, which Unity tests, lies up to its own height over the face."""
        for volume in volumes:
            inside = are_in_prism(volume, centres, under=self._agent.width / 2)
            if volume.layer == BLOCKING_VOLUMES:
                spans.walkable[inside] = False
            else:
                spans.rank[inside] = self._rank(volume)


def _are_collected(layout: Layout, tile: Tile, bake: Bake) -> Bools:
    """[x, z]: whether each column of a tile is within the bake's box."""
    assert bake.size is not None
    turn = rotation_matrix(bake.rotation)
    xs, zs = (layout.centers(axis)[first : first + _SIDE] - bake.origin[2 * axis] for axis, first in enumerate(tile))
    inside = (np.abs(xs[:, None] * turn[0, i] + zs * turn[2, i] - bake.center[i]) <= bake.size[i] / 2 for i in (0, 2))
    return np.logical_and(*inside)


def _in_triangles(solid: Solid) -> Solid:
    vertices, faces = solid.triangles()
    return replace(solid, kind=TRIANGLE, parts=faces, vertices=vertices)


def _centres(spans: OpenSpans, layout: Layout) -> Floats:
    columns = np.repeat(np.arange(len(spans.first) - 1), np.diff(spans.first))
    return np.insert(layout.to_world(np.column_stack(np.divmod(columns, layout.shape[1]))), 1, spans.height, axis=1)


def _without_border(
    spans: OpenSpans, beside: Numbers, passable: Bytes, shape: tuple[int, int], border: int
) -> Surfaces:
    counts = np.diff(spans.first).reshape(shape)[border:-border, border:-border]
    if counts.max() > _MOST_IN_A_COLUMN:
        raise SceneError(f"{counts.max():,} surfaces lie over one another; the limit is {_MOST_IN_A_COLUMN:,}")
    surfaces = empty_surfaces(counts)
    _copy_middle(spans, beside, passable, border, surfaces)
    return surfaces


@kernel
def _copy_middle(spans: OpenSpans, beside: Numbers, passable: Bytes, border: int, out: Surfaces) -> None:
    nx, nz = out.shape
    depth, row = nz + 2 * border, 0
    for x in range(border, border + nx):
        for column in range(x * depth + border, x * depth + border + nz):
            for span in range(spans.first[column], spans.first[column + 1]):
                out.height[row], out.rank[row] = np.rint(spans.height[span] * 1e6) / 1e6 + 0.0, spans.rank[span]
                out.footing[row] = out.walkable[row] = spans.walkable[span]
                out.passable[row] = passable[span] & 0b1111
                for direction in range(4):
                    top = spans.first[column + DX[direction] * depth + DZ[direction]]
                    other = beside[span, direction]
                    out.partner[row, direction] = NO_PARTNER if other == NO_SPAN else other - top
                row += 1


def stitched(tiles: Mapping[Tile, Surfaces], shape: tuple[int, int]) -> Surfaces:
    counts = np.empty(shape, np.int32)
    for (x, z), tile in tiles.items():
        counts[x : x + _SIDE, z : z + _SIDE] = np.diff(tile.first).reshape(tile.shape)
    whole = empty_surfaces(counts)
    on_all_cores(lambda tile: _copy_tile(tiles[tile], *tile, whole), list(tiles))
    return whole


@kernel
def _copy_tile(tile: Surfaces, first_x: int, first_z: int, whole: Surfaces) -> None:
    """Steps that would leave the grid are dropped."""
    nx, nz = whole.shape
    for x in range(tile.shape[0]):
        for z in range(tile.shape[1]):
            column = x * tile.shape[1] + z
            row = whole.first[(first_x + x) * nz + first_z + z]
            for surface in range(tile.first[column], tile.first[column + 1]):
                whole.height[row], whole.rank[row] = tile.height[surface], tile.rank[surface]
                whole.footing[row] = whole.walkable[row] = tile.walkable[surface]
                whole.passable[row] = tile.passable[surface]
                for direction in range(4):
                    whole.partner[row, direction] = tile.partner[surface, direction]
                    if not (0 <= first_x + x + DX[direction] < nx and first_z + z + DZ[direction] < nz):
                        whole.partner[row, direction] = NO_PARTNER
                        whole.passable[row] &= ~(1 << direction)
                row += 1
