"""NavMesh: a walkable area as triangles, made from a grid or baked by Unity."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pathing.grid import Grid
from pathing.saving.models import SUFFIXES, save_triangles
from pathing.search.polyanya.grid_meshes import surface_of
from scene import Scene
from scene.support.arrays import Floats, Ints, read_only
from scene.support.frozen import Frozen, replaced
from scene.support.words import listing

if TYPE_CHECKING:
    from pathing.search.polyanya.bake_mesh import BakeMesh


class PlacedBake(NamedTuple):
    """A bake, where it stands in the world, and what its areas are called."""

    mesh: "BakeMesh"
    origin: Floats
    turn: Floats  # (3, 3)
    areas: tuple[str, ...]  # By number.
    costs: Floats

    def to_world(self, points: Floats) -> Floats:
        return points @ self.turn.T + self.origin

    def to_own(self, points: Floats) -> Floats:
        return (points - self.origin) @ self.turn


class NavMeshInner(NamedTuple):
    """It has either a grid or a bake."""

    grid: Grid | None
    bake: PlacedBake | None
    scene: Scene | None  # Where the names of ends are looked up.
    warnings: tuple[str, ...] = ()

    @property
    def marker_width(self) -> float:
        """Metres across what is drawn on it: a cell or the agent, but enough to be seen on a large bake."""
        if self.grid is not None:
            return self.grid._inner.layout.width
        assert self.bake is not None
        data = self.bake.mesh.data
        span = float(np.ptp(data.vertices, axis=0).max()) if len(data.vertices) else 0.0
        return max(2 * data.settings.radius, data.settings.voxel, span / 100)


class NavMesh(Frozen):
    """Triangles that cover a walkable area, and face up. Make one with `build_navmesh` or `load_navmesh`."""

    vertices: Floats  # (n, 3), in the world.
    triangles: Ints  # (m, 3): rows of `vertices`.
    area: float  # Square metres, seen from above.
    _inner: NavMeshInner

    def __init__(self, grid: Grid) -> None:
        if not isinstance(grid, Grid):
            raise TypeError(f"a Grid is needed, not a {type(grid).__name__}; see build_grid")
        graph = grid._inner.graph(8, False)
        if graph.height is None:  # Only then can leaving out the storeys make it flat, which is worth that work.
            graph = graph.simplest
        line, corners = surface_of(graph)
        self._set(
            vertices=read_only(graph.in_world(line)),
            triangles=read_only(corners.reshape(-1, 3)[:, ::-1].copy()),
            area=float(np.count_nonzero(graph.cells.walkable) * graph.cells.layout.width**2),
            _inner=NavMeshInner(grid, None, grid.scene),
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the mesh as `.obj`, `.glb` or `.gltf`, so that `load_scene` and Unity put it back in its place."""
        suffix = Path(path).suffix.lower()
        if suffix not in SUFFIXES:
            raise ValueError(f"{path}: a navmesh can be saved as {listing(SUFFIXES)}, not as {suffix!r}")
        if not len(self.triangles):
            cause = "no cell is walkable" if self._inner.grid else "the bake is empty"
            raise ValueError(f"{path}: {cause}, so there are no triangles to save")
        save_triangles("NavMesh", self.vertices, self.triangles, path)

    def __repr__(self) -> str:
        return f"<NavMesh of {len(self.triangles)} triangles over {self.area:g} square metres>"


def build_navmesh(grid: Grid) -> NavMesh:
    """Triangulate a grid's walkable cells, on every storey. Routes on the result keep the grid's costs and links.

    From above, the triangles cover the cells exactly. They follow the cells' heights to within about 0.1 m.

    >>> build_navmesh(Grid.from_array([[True, True, True], [True, False, True], [True, True, True]]))
    <NavMesh of 8 triangles over 8 square metres>
    """
    return NavMesh(grid)


def navmesh_of_bake(bake: PlacedBake, scene: Scene | None, warnings: tuple[str, ...]) -> NavMesh:
    """Its triangles are the bake's detail triangles, in their order."""
    corners = bake.mesh.data.triangles
    vertices, triangles = np.unique(corners.reshape(-1, 3), axis=0, return_inverse=True)
    return replaced(
        object.__new__(NavMesh),
        vertices=read_only(bake.to_world(vertices)),
        triangles=read_only(triangles.reshape(-1, 3).astype(np.int64)),
        area=float(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, 1].sum() / 2),
        _inner=NavMeshInner(None, bake, scene, warnings),
    )
