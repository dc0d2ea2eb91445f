"""NavMesh: the walkable area of a grid as triangles, which `algorithm="navmesh"` searches."""

import os
from pathlib import Path

import numpy as np

from pathing.grid import Grid, OnGrid
from pathing.routing.router import router_for
from pathing.saving.models import SUFFIXES, save_triangles
from pathing.search.polyanya.polyanya import mesh_of
from pathing.search.table import Query
from scene.errors import emit
from scene.support.arrays import Floats, Ints, read_only
from scene.support.frozen import Frozen
from scene.support.words import listing


class NavMesh(Frozen):
    """Triangles that cover a grid's walkable cells exactly, and face up. Make one with `build_navmesh`."""

    vertices: Floats  # (n, 3), in the world.
    triangles: Ints  # (m, 3): rows of `vertices`.
    area: float  # Square metres.
    _inner: OnGrid

    def __init__(self, grid: Grid) -> None:
        graph = router_for(grid, Query("navmesh")).searched
        mesh = mesh_of(graph)
        self._set(
            vertices=read_only(graph.in_world((mesh.points - 1) / 2)),
            triangles=read_only(mesh.corners.reshape(-1, 3)[:, ::-1].copy()),
            area=float(np.count_nonzero(grid.walkable) * graph.cells.layout.width**2),
            _inner=OnGrid(grid),
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the mesh as `.obj`, `.glb` or `.gltf`, so that `load_scene` and Unity put it back in its place."""
        suffix = Path(path).suffix.lower()
        if suffix not in SUFFIXES:
            raise ValueError(f"{path}: a navmesh can be saved as {listing(SUFFIXES)}, not as {suffix!r}")
        if not len(self.triangles):
            raise ValueError(f"{path}: no cell is walkable, so there are no triangles to save")
        save_triangles("NavMesh", self.vertices, self.triangles, path)

    def __repr__(self) -> str:
        return f"<NavMesh of {len(self.triangles)} triangles over {self.area:g} square metres>"


def build_navmesh(grid: Grid) -> NavMesh:
    """Triangulate a grid's walkable area, holes and islands included. Navmesh searches on the grid reuse the work.

    Flat triangles cannot honour costs, heights, storeys, links or `agent_radius`, so such a grid is a ValueError.
    With a warning, they leave out forbidden steps, and cover only the face of a grid that has storeys by default.

    >>> build_navmesh(Grid.from_array([[True, True, True], [True, False, True], [True, True, True]]))
    <NavMesh of 8 triangles over 8 square metres>
    """
    router = router_for(grid, Query("navmesh"))
    if router.warning:
        emit([router.warning])
    if router.overlooks_steps:
        emit(["the triangles cover whole cells, so they do not show the thin obstacles or gaps between some of them"])
    return NavMesh(grid)
