"""PLY, binary and text, with faces of any mix of sizes."""

import re
import struct
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scene.errors import SceneError
from scene.models.nodes import Model, Node, compact
from scene.models.polygons import triangulate
from scene.shapes.geometry import Geometry
from scene.support.files import read_bytes, text_of, truncated
from scene.support.limits import check_triangles

_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
_NAMES = "char uchar short ushort int uint float double int8 uint8 int16 uint16 int32 uint32 float32 float64"
_CODES = dict(zip(_NAMES.split(), "bBhHiIfd" * 2, strict=True))


@dataclass
class _Element:
    name: str
    count: int
    # Each property's name, the struct code of its length if it is a list, and that of its values.
    properties: list[tuple[str, str | None, str]] = field(default_factory=list)


# A property's values end to end, and how many each row has.
_Column = tuple[NDArray[Any], NDArray[np.int64]]


def read_ply(path: Path) -> Model:
    """Return one node, named after the file."""
    order, elements, body = _split(read_bytes(path))
    columns: dict[tuple[str, str], _Column] = {}
    offset = 0
    for element in elements:
        if element.count and element.properties:
            try:
                found, offset = _uniform(element, body, offset, order) or _ragged(element, body, offset, order)
            except (struct.error, ValueError, OverflowError):
                raise truncated(f"it stops before the end of its {element.count:,} {element.name!r} rows") from None
            columns |= {(element.name, key[0]): column for key, column in zip(element.properties, found, strict=True)}
    faces = columns.get(("face", "vertex_indices")) or columns.get(("face", "vertex_index"))
    axes = [columns[key] for key in (("vertex", axis) for axis in "xyz") if key in columns]
    if faces is None or len(axes) < 3 or any((sizes != 1).any() for _, sizes in axes):
        raise SceneError("there are no faces or no vertex positions; a point cloud has no surface to collide with")
    vertices = np.column_stack([values for values, _ in axes]).astype(np.float64)
    corners, sizes = faces[0][np.repeat(faces[1] >= 3, faces[1])], faces[1][faces[1] >= 3]
    out_of_range = corners[~((corners >= 0) & (corners < len(vertices)))]
    if out_of_range.size:
        raise SceneError(f"face index {out_of_range[0]:g} is out of range: there are {len(vertices)} vertices")
    return Model([Node(path.stem, mesh=compact(vertices, triangulate(vertices, corners.astype(np.int64), sizes)))])


def ply_bytes(mesh: Geometry) -> bytes:
    """A binary PLY file that holds a mesh exactly."""
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(mesh.vertices)}"]
    header += [f"property double {axis}" for axis in "xyz"]
    header += [f"element face {len(mesh.faces)}", "property list uchar int vertex_indices", "end_header\n"]
    faces = np.empty(len(mesh.faces), [("size", "u1"), ("corners", "<i4", 3)])
    faces["size"], faces["corners"] = 3, mesh.faces
    return "\n".join(header).encode() + mesh.vertices.astype("<f8").tobytes() + faces.tobytes()


def _split(data: bytes) -> tuple[str, list[_Element], memoryview]:
    """The byte order, the elements and their data. A text file's numbers are handed on as binary doubles."""
    binary = re.match(rb"ply\s+(comment.*\s+)*format binary", data)
    if not binary:
        data = text_of(data, errors="replace").lstrip().encode()
    if not data.startswith(b"ply"):
        raise SceneError("this is not a PLY file: it does not start with 'ply'")
    end = re.search(rb"\nend_header[ \t]*\r?\n", data)
    if not end:
        raise truncated("there is no 'end_header'")
    order, elements = "=", list[_Element]()
    codes = _CODES if binary else dict.fromkeys(_CODES, "d")
    for number, line in enumerate(data[: end.start()].decode(errors="replace").split("\n"), 1):
        try:
            match line.split():
                case ["format", kind, *_]:
                    order = _ORDERS[kind]
                case ["element", name, count] if count.isdecimal():
                    elements.append(_Element(name, int(count)))
                case ["property", "list", length, kind, name]:
                    elements[-1].properties.append((name, codes[length], codes[kind]))
                case ["property", kind, name]:
                    elements[-1].properties.append((name, None, codes[kind]))
                case ["element" | "property", *_]:
                    raise ValueError
        except (LookupError, ValueError):
            raise SceneError(f"line {number}: {line.strip()[:60]!r} is not a valid header line") from None
    check_triangles(sum(element.count for element in elements if element.name == "face"))
    if binary:
        return order, elements, memoryview(data)[end.end() :]
    try:
        return "=", elements, memoryview(np.array(data[end.end() :].split(), dtype=np.float64).tobytes())
    except ValueError as error:
        raise SceneError(f"the data holds something that is not a number ({str(error)[:100]})") from None


def _uniform(element: _Element, body: memoryview, offset: int, order: str) -> tuple[list[_Column], int] | None:
    """Read all rows at once, if each list in them is as long as in the first."""
    first, end = _ragged(_Element(element.name, 1, element.properties), body, offset, order)
    stride = end - offset
    if offset + stride * element.count > len(body):
        return None
    columns, start = [], offset
    for (_, length_code, code), (values, _) in zip(element.properties, first, strict=True):
        if length_code:
            if (np.ndarray(element.count, order + length_code, body, start, (stride,)) != len(values)).any():
                return None
            start += struct.calcsize(length_code)
        size = struct.calcsize(code)
        rows = np.ndarray((element.count, len(values)), order + code, body, start, (stride, size))
        columns.append((rows.ravel(), np.full(element.count, len(values))))
        start += size * len(values)
    return columns, offset + stride * element.count


def _ragged(element: _Element, body: memoryview, offset: int, order: str) -> tuple[list[_Column], int]:
    if element.count > len(body):
        raise ValueError
    columns: list[tuple[list[float], list[int]]] = [([], []) for _ in element.properties]
    for _ in range(element.count):
        for (_, length_code, code), (values, sizes) in zip(element.properties, columns, strict=True):
            length = 1
            if length_code:
                length = int(struct.unpack_from(order + length_code, body, offset)[0])
                offset += struct.calcsize(length_code)
            values += struct.unpack_from(f"{order}{length}{code}", body, offset)
            sizes.append(length)
            offset += length * struct.calcsize(code)
    return [(np.array(values), np.array(sizes)) for values, sizes in columns], offset
