"""Opening a model file, as nodes or as one mesh. Readers give the cause of an error; callers add the file's name."""

import hashlib
from pathlib import Path
from pkgutil import resolve_name
from weakref import WeakValueDictionary

import numpy as np

from scene.errors import SceneError, located
from scene.models.nodes import MIRROR, Model, concatenated, transformed
from scene.shapes.geometry import Geometry
from scene.support.files import read_bytes
from scene.support.frozen import replaced

READERS = {
    ".gltf": "scene.models.gltf:read_gltf",
    ".glb": "scene.models.gltf:read_gltf",
    ".obj": "scene.models.obj:read_obj",
    ".fbx": "scene.models.fbx:read_fbx",
    ".dae": "scene.models.collada:read_collada",
    ".blend": "scene.models.blend:read_blend",
    ".stl": "scene.models.stl:read_stl",
    ".ply": "scene.models.ply:read_ply",
}
_OTHER_TOOLS = (".max", ".ma", ".mb", ".c4d", ".skp", ".3ds", ".usd", ".usdz", ".step", ".stp", ".3mf")

# Meshes in use, by file and fingerprint, so that a file which has changed is never served stale.
_MESHES: WeakValueDictionary[tuple[Path, str], Geometry] = WeakValueDictionary()


def read_model(path: Path, **options: object) -> Model:
    """Return the nodes of a model file of any format, at least one with a mesh. `options` are its reader's."""
    if path.suffix.lower() not in READERS:
        raise unknown_format(path, list(READERS))
    with np.errstate(all="ignore"):  # What is not finite is refused by name further on.
        model: Model = resolve_name(READERS[path.suffix.lower()])(path, **options)
    if not any(node.mesh for node in model.nodes):
        raise SceneError("; ".join(["the model has no triangles", *model.notes]))
    return model


def read_mesh(path: Path) -> tuple[Geometry, list[str]]:
    """All of a model file as one left-handed mesh, which its users share, and warnings about what was left out."""
    with located(path), np.errstate(all="ignore"):
        model = read_model(path)
        placed = zip(model.nodes, model.world_matrices(), strict=True)
        mesh = concatenated(transformed(node.mesh, MIRROR @ matrix) for node, matrix in placed if node.mesh)
    assert mesh
    shared = _MESHES.setdefault((path.resolve(), fingerprint(mesh)), replaced(mesh, source=path.resolve()))
    return shared, [f"{path.name}: {note}" for note in model.notes]


def fingerprint(mesh: Geometry) -> str:
    """Sixteen hexadecimal digits that differ between meshes."""
    return hashlib.sha256((mesh.vertices + 0.0).tobytes() + mesh.faces.tobytes()).hexdigest()[:16]


def unknown_format(path: Path, known: list[str]) -> SceneError:
    """Say what a file that has no reader is, and what to do. If it cannot even be opened, that is raised instead."""
    suffix = path.suffix.lower()
    if read_bytes(path).startswith(b"BLENDER") or suffix.startswith(".blend"):
        return SceneError("this is a Blender project; to open it, copy it to a name that ends in .blend")
    if suffix in _OTHER_TOOLS:
        return SceneError(f"{suffix} models are not read; export it as GLB, FBX or OBJ")
    return SceneError(f"its name does not end in an extension that is read: {' '.join(known)}")
