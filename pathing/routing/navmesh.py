"""NavMesh: the walkable area of a grid as triangles, which `algorithm="navmesh"` searches."""

import os
from pathlib import Path

import numpy as np

from pathing.grid import Grid
from pathing.routing.find_path import plan_for
from pathing.search.polyanya.polyanya import mesh_of
from scene.support.arrays import Floats, Ints, read_only
from scene.support.files import replacing
from scene.support.frozen import Frozen
from scene.support.words import listing

_SUFFIXES = (".obj", ".glb", ".gltf")
_NAME = "NavMesh"


class NavMesh(Frozen):
    """Triangles that cover a grid's walkable cells exactly, and face up. Make one with `build_navmesh`."""

    vertices: Floats  # (n, 3), in the world.
    triangles: Ints  # (m, 3): rows of `vertices`.
    area: float  # Square metres.
    _grid: Grid

    def __init__(self, grid: Grid) -> None:
        mesh = mesh_of(plan_for(grid, "navmesh").graph)
        level = grid.height.flat[grid.walkable.argmax()]
        self._set(
            vertices=read_only(np.insert(grid._layout.to_world((mesh.points - 1) / 2), 1, level, axis=1)),
            triangles=read_only(mesh.corners.reshape(-1, 3)[:, ::-1].copy()),
            area=float(np.count_nonzero(grid.walkable) * grid._layout.width**2),
            _grid=grid,
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the mesh as `.obj`, `.glb` or `.gltf`, so that `load_scene` and Unity put it back in its place."""
        suffix = Path(path).suffix.lower()
        if suffix not in _SUFFIXES:
            raise ValueError(f"{path}: a navmesh can be saved as {listing(_SUFFIXES)}, not as {suffix!r}")
        if not len(self.triangles):
            raise ValueError(f"{path}: no cell is walkable, so there are no triangles to save")
        # Model files are right-handed: X is mirrored, which turns each triangle over.
        vertices, faces = self.vertices * (-1, 1, 1) + 0.0, self.triangles[:, ::-1]
        with replacing(path) as draft:
            draft.write_bytes(_obj(vertices, faces) if suffix == ".obj" else _gltf(vertices, faces, suffix))

    def __repr__(self) -> str:
        return f"<NavMesh of {len(self.triangles)} triangles over {self.area:g} square metres>"


def build_navmesh(grid: Grid) -> NavMesh:
    """Triangulate a grid's walkable area, holes and islands included. Navmesh searches on the grid reuse the work.

    Flat triangles cannot honour costs, heights, forbidden steps or `agent_radius`, so such a grid is a ValueError.

    >>> build_navmesh(Grid.from_array([[True, True, True], [True, False, True], [True, True, True]]))
    <NavMesh of 8 triangles over 8 square metres>
    """
    return NavMesh(grid)


def _obj(vertices: Floats, faces: Ints) -> bytes:
    lines = [f"o {_NAME}", *(f"v {x!r} {y!r} {z!r}" for x, y, z in vertices.tolist())]
    return "\n".join([*lines, *(f"f {a} {b} {c}" for a, b, c in (faces + 1).tolist()), ""]).encode()


def _gltf(vertices: Floats, faces: Ints, suffix: str) -> bytes:
    import trimesh
    from trimesh.exchange import gltf

    # Vertices are float32 there, so they are kept small and the node carries the offset.
    origin, model = vertices.min(axis=0), trimesh.Scene()
    model.add_geometry(
        trimesh.Trimesh(vertices - origin, faces, process=False),
        node_name=_NAME,
        geom_name=_NAME,
        transform=trimesh.transformations.translation_matrix(origin),
    )
    return gltf.export_glb(model) if suffix == ".glb" else gltf.export_gltf(model, embed_buffers=True)["model.gltf"]
