"""Edits to a copy of an FBX file, for what Assimp's binding refuses or does not pass on.

It refuses a whole file for one curve, loose edge or string that is not UTF-8. It drops custom properties, so a
node's `layer` travels in front of its name.
"""

import re
import struct
import zlib
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from scene.models.fbx_binary import (
    FbxRecord,
    integers_of,
    integers_value,
    read_records,
    string_of,
    string_value,
    written,
)

_AFTER_LAYER = "_$UnwalkLayer$_"
_TEXT_LAYER = re.compile(
    rb'(Model:\s*+-?\d++\s*+,\s*+"Model::)([^"]*+"(?:(?!Model:)[^"}]|"[^"\n]*+")*?'
    rb'P:\s*+"(?i:layer)"(?:\s*+,\s*+"[^"\n]*+"){3}\s*+,\s*+(?:"([^"\n]*+)"|(-?\d++)(?=\s|,)))'
)
_TEXT_CORNERS = re.compile(rb"PolygonVertexIndex:\s*+\*\d++\s*+{\s*+a:([-\d,\s]*+)}")


def edited_binary(data: bytes) -> bytes:
    try:
        root = read_records(data)
    except (ValueError, LookupError, struct.error):
        return data  # Assimp will say what is wrong.
    _to_utf8(root)
    for objects in root.all(b"Objects"):
        for geometry in objects.all(b"Geometry"):
            _keep_faces(geometry)
        _mark_layers(objects, [link for section in root.all(b"Connections") for link in section.all(b"C")])
    return written(root, data)


def edited_text(data: bytes) -> bytes:
    def faces(found: re.Match[bytes]) -> bytes:
        with suppress(ValueError, OverflowError):
            corners = np.array(found[1].replace(b",", b" ").split(), dtype=np.int32)
            if len(kept := _of_faces(corners)) < len(corners):
                return f"PolygonVertexIndex: *{len(kept)} {{\na: {','.join(map(str, kept.tolist()))}\n}}".encode()
        return found[0]

    data = _TEXT_CORNERS.sub(faces, re.sub(rb'"Line"(?=\s*{)', b'"None"', data))
    return _TEXT_LAYER.sub(lambda found: found[1] + _mark(found[3] or found[4] or b"") + found[2], data)


def layer_and_name(marked: str) -> tuple[str | None, str]:
    """Take apart the name of a node in an edited file."""
    layer, _, name = marked.rpartition(_AFTER_LAYER)
    return layer.strip() or None, name


def _mark(layer: bytes) -> bytes:
    return layer + _AFTER_LAYER.encode() if layer else b""


def _to_utf8(record: FbxRecord) -> None:
    """Put ? for each byte that is not UTF-8. Older exporters write names and texture paths in a local code page."""
    for position, value in enumerate(record.values):
        if not (text := string_of(value)).isascii():
            record.values[position] = string_value(text.decode(errors="surrogateescape").encode(errors="replace"))
    for child in record.children or ():
        _to_utf8(child)


def _keep_faces(geometry: FbxRecord) -> None:
    """Curves, loose edges and points block nothing."""
    if geometry.values[2:] == [string_value(b"Line")]:
        geometry.values[2] = string_value(b"None")  # A class that Assimp skips.
    for polygons in geometry.all(b"PolygonVertexIndex"):
        with suppress(ValueError, LookupError, struct.error, zlib.error):
            corners = integers_of(polygons.values[0])
            if len(kept := _of_faces(corners)) < len(corners):
                polygons.values = [integers_value(kept)]
                # Normals and materials are listed by polygon, and would no longer line up.
                geometry.children = [child for child in geometry.children or () if not child.name.startswith(b"Layer")]


def _of_faces(corners: NDArray[np.int32]) -> NDArray[np.int32]:
    """The corners of the polygons that have three or more. Each polygon's last is negative.

    >>> _of_faces(np.array([0, -2, 0, 1, -3, -4])).tolist()
    [0, 1, -3]
    """
    sizes = np.diff(np.flatnonzero(corners < 0), prepend=-1)
    return corners[np.repeat(sizes >= 3, sizes)] if sizes.sum() == len(corners) else corners


def _mark_layers(objects: FbxRecord, links: list[FbxRecord]) -> None:
    of_meshes = {mesh.values[0]: layer for mesh in objects.all(b"Geometry") if mesh.values and (layer := _layer(mesh))}
    inherited = {
        link.values[2]: of_meshes[link.values[1]] for link in links if link.values[2:] and link.values[1] in of_meshes
    }
    for model in objects.all(b"Model"):
        if model.values[1:] and (layer := _layer(model) or inherited.get(model.values[0], b"")):
            model.values[1] = string_value(_mark(layer) + string_of(model.values[1]))


def _layer(record: FbxRecord) -> bytes:
    """A property is its name, three more strings, and then its value."""
    for entry in (entry for table in record.all(b"Properties70") for entry in table.all(b"P")):
        if entry.values[4:] and string_of(entry.values[0]).lower() == b"layer":
            value = entry.values[4]
            return b"%d" % int.from_bytes(value[1:], "little", signed=True) if value[:1] == b"I" else string_of(value)
    return b""
