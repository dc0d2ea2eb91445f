"""Writing triangles as a model file."""

import os
from pathlib import Path

from scene.support.arrays import Floats, Ints
from scene.support.files import replacing

SUFFIXES = (".obj", ".glb", ".gltf")


def save_triangles(name: str, vertices: Floats, triangles: Ints, path: str | os.PathLike[str]) -> None:
    """Write one named object, given in the scene's coordinates, in the format of one of the SUFFIXES."""
    # Model files are right-handed: X is mirrored, which turns each triangle over.
    vertices, faces = vertices * (-1, 1, 1) + 0.0, triangles[:, ::-1]
    suffix = Path(path).suffix.lower()
    with replacing(path) as draft:
        draft.write_bytes(_obj(name, vertices, faces) if suffix == ".obj" else _gltf(name, vertices, faces, suffix))


def _obj(name: str, vertices: Floats, faces: Ints) -> bytes:
    lines = [f"o {name}", *(f"v {x!r} {y!r} {z!r}" for x, y, z in vertices.tolist())]
    return "\n".join([*lines, *(f"f {a} {b} {c}" for a, b, c in (faces + 1).tolist()), ""]).encode()


def _gltf(name: str, vertices: Floats, faces: Ints, suffix: str) -> bytes:
    import trimesh
    from trimesh.exchange import gltf

    # Vertices are float32 there, so they are kept small and the node carries the offset.
    origin, model = vertices.min(axis=0), trimesh.Scene()
    model.add_geometry(
        trimesh.Trimesh(vertices - origin, faces, process=False),
        node_name=name,
        geom_name=name,
        transform=trimesh.transformations.translation_matrix(origin),
    )
    return gltf.export_glb(model) if suffix == ".glb" else gltf.export_gltf(model, embed_buffers=True)["model.gltf"]
