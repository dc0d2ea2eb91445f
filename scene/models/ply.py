"""PLY, binary and text, with triangle strips or faces of any mix of sizes."""

import re
import struct
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scene.errors import SceneError
from scene.models.nodes import Model, Node, compact, concatenated
from scene.models.polygons import checked_indices, polygon_mesh, strip_triangles
from scene.shapes.geometry import Geometry
from scene.support.arrays import Floats, Ints
from scene.support.files import read_bytes, text_of, truncated
from scene.support.limits import check_triangles

_TEXT = "="  # A text file's numbers are turned into doubles of this machine's own byte order.
_ORDERS = {"ascii": _TEXT, "binary_little_endian": "<", "binary_big_endian": ">"}
_NAMES = "char uchar short ushort int uint float double int8 uint8 int16 uint16 int32 uint32 float32 float64"
_CODES = dict(zip(_NAMES.split(), "bBhHiIfd" * 2, strict=True))


@dataclass
class _Element:
    name: str
    count: int
    # Each property's name, the struct code of its length if it is a list, and that of its values.
    properties: list[tuple[str, str | None, str]] = field(default_factory=list)


# A property's values end to end, and how many each row has.
_Column = tuple[NDArray[Any], Ints]
_Columns = dict[tuple[str, str], _Column]  # By the names of the element and the property.


def read_ply(path: Path) -> Model:
    """Return one node, named after the file."""
    order, elements, body = _split(read_bytes(path))
    columns = _text_columns(elements, bytes(body)) if order == _TEXT else _columns(elements, body, order)[0]
    faces, strips = (
        columns.get((element, "vertex_indices")) or columns.get((element, "vertex_index"))
        for element in ("face", "tristrips")
    )
    axes = [columns[key] for key in (("vertex", axis) for axis in "xyz") if key in columns]
    if not (faces or strips) or len(axes) < 3 or any((sizes != 1).any() for _, sizes in axes):
        raise SceneError("there are no faces or no vertex positions; a point cloud has no surface to collide with")
    vertices = np.column_stack([values for values, _ in axes]).astype(np.float64)
    meshes = [faces and polygon_mesh(vertices, *faces), strips and _strips(vertices, *strips)]
    return Model([Node(path.stem, mesh=concatenated(meshes))])


def _strips(vertices: Floats, corners: NDArray[Any], lengths: Ints) -> Geometry | None:
    """A strip ends at each -1, and with its row."""
    marked = np.insert(corners.astype(np.float64), np.cumsum(lengths), -1)
    sizes = np.diff(np.flatnonzero(marked == -1), prepend=-1) - 1
    return compact(vertices, strip_triangles(checked_indices(marked[marked != -1], len(vertices)), sizes))


def ply_bytes(mesh: Geometry) -> bytes:
    """A binary PLY file that holds a mesh exactly."""
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(mesh.vertices)}"]
    header += [f"property double {axis}" for axis in "xyz"]
    header += [f"element face {len(mesh.faces)}", "property list uchar int vertex_indices", "end_header\n"]
    faces = np.empty(len(mesh.faces), [("size", "u1"), ("corners", "<i4", 3)])
    faces["size"], faces["corners"] = 3, mesh.faces
    return "\n".join(header).encode() + mesh.vertices.astype("<f8").tobytes() + faces.tobytes()


def _split(data: bytes) -> tuple[str, list[_Element], memoryview]:
    """The byte order, the elements and their data. Every property of a text file counts as a double."""
    binary = re.match(rb"ply\s+(comment.*\s+)*format binary", data)
    if not binary:
        data = text_of(data, errors="replace").lstrip().encode()
    if not data.startswith(b"ply"):
        raise SceneError("this is not a PLY file: it does not start with 'ply'")
    end = re.search(rb"\nend_header[ \t]*\r?\n", data)
    if not end:
        raise truncated("there is no 'end_header'")
    order = _TEXT
    elements: list[_Element] = []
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
    return order if binary else _TEXT, elements, memoryview(data)[end.end() :]


def _text_columns(elements: list[_Element], text: bytes) -> _Columns:
    """Each row has a line, which may go on past the properties in the header. Some files break their lines anywhere."""
    try:
        numbers = np.array(text.split(), dtype=np.float64)
    except ValueError as error:
        raise SceneError(f"the data holds something that is not a number ({str(error)[:100]})") from None
    widths = np.array([width for line in text.splitlines() if (width := len(line.split()))], dtype=np.int64)
    if (listed := _listed(elements, numbers, widths)) is not None:
        return _columns(elements, memoryview(listed.tobytes()), _TEXT)[0]
    columns, end = _columns(elements, memoryview(numbers.tobytes()), _TEXT)
    if end < numbers.nbytes:
        raise SceneError("its rows do not match the properties in its header; export it again")
    return columns


def _listed(elements: list[_Element], numbers: Floats, widths: Ints) -> Floats | None:
    """The numbers that the header's properties account for on each line, or None if lines are not rows."""
    starts = np.cumsum(widths) - widths
    used = np.zeros_like(widths)
    first = 0
    for element in (element for element in elements if element.properties):
        rows = slice(first, first + element.count)
        first += element.count
        if first > len(widths):
            return None
        for _, is_list, _ in element.properties:
            lengths = numbers.take(starts[rows] + used[rows], mode="clip") if is_list else np.zeros(1)
            if not ((lengths >= 0) & (used[rows] + lengths < widths[rows])).all():
                return None
            used[rows] += 1 + lengths.astype(np.int64)
    return numbers[np.arange(len(numbers)) < np.repeat(starts + used, widths)]


def _columns(elements: list[_Element], body: memoryview, order: str) -> tuple[_Columns, int]:
    """Each element's columns, and the offset at which the last one ends."""
    columns: _Columns = {}
    offset = 0
    for element in elements:
        if element.count and element.properties:
            try:
                found, offset = _uniform(element, body, offset, order) or _ragged(element, body, offset, order)
            except (struct.error, ValueError, OverflowError):
                raise truncated(f"it stops before the end of its {element.count:,} {element.name!r} rows") from None
            columns |= {(element.name, key[0]): column for key, column in zip(element.properties, found, strict=True)}
    return columns, offset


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
