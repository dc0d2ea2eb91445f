"""Model files: their meshes and nodes, before any of it becomes a scene."""

from pathlib import Path

from scene.errors import located
from scene.files import read_bytes
from scene.geometry import Geometry


def read_mesh(path: Path) -> Geometry:
    """Return all of a model file as one mesh in the scene's left-handed coordinates."""
    import trimesh

    with located(path):
        read_bytes(path)
        mesh = trimesh.load_mesh(path, process=False)
        return Geometry(mesh.vertices * (-1, 1, 1), mesh.faces[:, ::-1], path.resolve())
