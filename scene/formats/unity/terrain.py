"""TerrainData as a surface of two triangles a square."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scene.errors import SceneError
from scene.formats.unity.records import Fields, blob, entries, ref, table, vector, whole
from scene.shapes.geometry import Geometry
from scene.support.arrays import Bools
from scene.support.limits import check_triangles

_FULL_HEIGHT = 32766
Window = tuple[range, range]  # Samples along X, and along Z.


@dataclass(frozen=True, eq=False)
class TerrainData:
    heights: NDArray[np.int16]  # [z, x]
    scale: tuple[float, ...]  # Metres from sample to sample on X and Z, and of the full height on Y.
    solid: Bools | None  # [z, x]: the squares that are no hole. None if all are.
    trees: list[Fields]  # The painted ones.
    tree_prefabs: list[str]  # Their guids, by each tree's index.

    def prefab_of(self, tree: Fields) -> str:
        index = whole(tree, "index")
        return self.tree_prefabs[index] if 0 <= index < len(self.tree_prefabs) else ""

    @property
    def everywhere(self) -> Window:
        return range(len(self.heights)), range(len(self.heights))

    def under(self, low: tuple[float, float], high: tuple[float, float]) -> Window:
        """The samples that cover a rectangle, given by its least and greatest (x, z) in the terrain's own metres."""
        x, z = (
            range(max(math.floor(start / step), 0), min(math.ceil(stop / step) + 1, len(self.heights)))
            for start, stop, step in zip(low, high, self.scale[::2], strict=True)
        )
        return x, z

    def whole_surface(self) -> Geometry | None:
        check_triangles(triangles_in(self.everywhere))
        return self.surface(self.everywhere)

    def surface(self, window: Window) -> Geometry | None:
        """None if no square is left."""
        if not triangles_in(window):
            return None
        z, x = np.meshgrid(window[1], window[0], indexing="ij")
        vertices = np.stack([x, self.heights[z, x] / _FULL_HEIGHT, z], axis=-1) * self.scale
        corner = np.arange(x.size, dtype=np.int32).reshape(x.shape)
        near, right, far, across = corner[:-1, :-1], corner[:-1, 1:], corner[1:, :-1], corner[1:, 1:]
        faces = np.stack([near, far, across, near, across, right], axis=-1)
        if self.solid is not None:
            faces = faces[self.solid[z[:-1, :-1], x[:-1, :-1]]]
        return Geometry(vertices.reshape(-1, 3), faces.reshape(-1, 3)) if faces.size else None


def triangles_in(window: Window) -> int:
    return 2 * max(len(window[0]) - 1, 0) * max(len(window[1]) - 1, 0)


def read_terrain(fields: Fields) -> TerrainData:
    heightmap = table(fields, "m_Heightmap")
    side = whole(heightmap, "m_Resolution", whole(heightmap, "m_Width"))
    scale = vector(heightmap, "m_Scale")
    samples = heightmap.get("m_Heights", [])
    try:
        heights = np.frombuffer(bytes.fromhex(samples), "<i2") if isinstance(samples, str) else np.array(samples, "i2")
    except (TypeError, ValueError, OverflowError):
        heights = np.empty(0, np.int16)
    if side < 2 or heights.size != side * side or min(scale[::2]) <= 0:
        raise SceneError(f"its heightmap is not {side} × {side} samples of some size; save it again in Unity")
    heights = heights.reshape(side, side)
    # Before Unity 2018.3, X came first. A text file leaves out a version of 1.
    if "m_Width" in heightmap and whole(heightmap, "serializedVersion", 1) <= 2:
        heights = heights.T
    details = table(fields, "m_DetailDatabase")
    prefabs = [ref(prototype, "prefab").guid for prototype in entries(details, "m_TreePrototypes")]
    return TerrainData(heights, scale, _solid(heightmap, side - 1), entries(details, "m_TreeInstances"), prefabs)


def _solid(heightmap: Fields, squares: int) -> Bools | None:
    holes = blob(heightmap, "m_Holes")
    if 0 not in holes:
        return None
    if len(holes) != squares * squares:
        raise SceneError(f"its holes are not {squares} × {squares} squares; save it again in Unity")
    return np.frombuffer(holes, np.uint8).reshape(squares, squares) > 0
