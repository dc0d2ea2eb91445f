"""The meshes that Unity keeps itself: the built-in ones, Mesh records in a scene or an asset, and ProBuilder's."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scene.errors import SceneError
from scene.formats.unity.records import SCRIPT, Fields, Record, blob, entries, integers, table, vector, whole
from scene.shapes import primitives
from scene.shapes.geometry import Geometry

BUILT_IN_GUID = "0000000000000000e000000000000000"
_BYTES_BY_FORMAT = dict(enumerate([4, 2, 1, 1, 2, 2, 1, 1, 2, 2, 4, 4]))
_TRIANGLES, _QUADS = 0, 2
# A ProBuilder script's names for its vertices, its faces and a face's triangles: since version 4, and before it.
_PROBUILDER = (("m_Positions", "m_Faces", "m_Indexes"), ("_vertices", "_quads", "_indices"))


@cache
def built_in_mesh(key: int) -> Geometry:
    """The Cube, Cylinder, Sphere, Capsule, Plane or Quad with this id."""
    cube, cylinder, square = primitives.cube(), primitives.cylinder(), primitives.square()
    match key:
        case 10202:
            return Geometry(cube.vertices / 2, cube.faces)
        case 10206:
            return Geometry(cylinder.vertices * (0.5, 1, 0.5), cylinder.faces)
        case 10207:
            return primitives.capsule(0.5, 0)
        case 10208:
            return primitives.capsule(0.5, 0.5)
        case 10209:
            return Geometry(square.vertices * 5, square.faces)
        case 10210:
            return Geometry(square.vertices[:, [0, 2, 1]] / 2, square.faces)
    raise SceneError(f"built-in mesh {key} is not known; use a primitive collider")


@cache
def drawn_mesh(key: int) -> Geometry:
    """A built-in mesh as a bake sees it. Voxels are fine enough to tell that the Cylinder has 20 sides."""
    if key != 10206:
        return built_in_mesh(key)
    cylinder = primitives.cylinder(20)
    return Geometry(cylinder.vertices * (0.5, 1, 0.5), cylinder.faces)


def stored_mesh(fields: Fields) -> Geometry:
    """The triangles of a Mesh record, which are in the scene's coordinates already."""
    return Geometry(_positions(table(fields, "m_VertexData")), _faces(fields))


def probuilder_shape(components: list[Record]) -> tuple[list[Any], list[Any], str] | None:
    """The arguments for `probuilder_mesh`, if one of an object's components is a ProBuilder script with faces.

    A prefab holds no Mesh for such an object. The script makes one as it wakes, and gives it to the MeshCollider.
    """
    for fields in (component.fields for component in components if component.kind == SCRIPT):
        for positions, faces, indices in _PROBUILDER:
            if isinstance(fields.get(positions), list) and any(indices in face for face in entries(fields, faces)):
                return fields[positions], fields[faces], indices
    return None


def probuilder_mesh(positions: list[Any], faces: list[Any], indices: str) -> Geometry:
    corners = [corner for face in faces if isinstance(face, dict) for corner in integers(face, indices)]
    vertices = [vector({"each vertex": position}, "each vertex") for position in positions]
    return Geometry(vertices, [corners[first : first + 3] for first in range(0, len(corners), 3)])


def _positions(vertex_data: Fields) -> NDArray[np.floating]:
    count = whole(vertex_data, "m_VertexCount")
    channels = entries(vertex_data, "m_Channels")
    if count <= 0 or not channels:
        raise SceneError("the mesh is empty or compressed; turn Mesh Compression off and save it again")
    data = blob(vertex_data, "_typelessdata" if "_typelessdata" in vertex_data else "m_DataSize")
    stride = sum(
        (whole(channel, "dimension") & 15) * _BYTES_BY_FORMAT.get(whole(channel, "format"), 4)
        for channel in channels
        if whole(channel, "stream") == 0
    )
    kind = np.dtype("<f2" if whole(channels[0], "format") == 1 else "<f4")
    offset = whole(channels[0], "offset")
    if not 0 <= offset <= stride - 3 * kind.itemsize or len(data) < count * stride:
        raise SceneError(f"the mesh lacks the data of its {count:,} vertices; save it again in Unity")
    return np.ndarray((count, 3), kind, data, offset, (stride, kind.itemsize))


def _faces(fields: Fields) -> NDArray[np.int64]:
    data = blob(fields, "m_IndexBuffer")
    width = 4 if whole(fields, "m_IndexFormat") == 1 else 2
    indices = np.frombuffer(data, f"<u{width}", len(data) // width).astype(np.int64)
    faces, used = [np.empty((0, 3), np.int64)], 0
    for part in entries(fields, "m_SubMeshes") or [{}]:
        first, count = whole(part, "firstByte") // width, whole(part, "indexCount", len(indices))
        base, topology = whole(part, "baseVertex"), whole(part, "topology")
        used += count
        if min(first, count) < 0 or max(first + count, used) > len(indices) or not 0 <= base < 2**32:
            raise SceneError("the mesh lacks some of its triangles; save it again in Unity")
        corners = indices[first : first + count] + base
        if topology == _QUADS:
            faces.append(corners[: count // 4 * 4].reshape(-1, 4)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3))
        elif topology == _TRIANGLES:
            faces.append(corners[: count // 3 * 3].reshape(-1, 3))
    if not any(map(len, faces)):
        raise SceneError("the mesh has no triangles")
    return np.concatenate(faces)
