"""A glTF file's storage: the JSON or GLB container, its buffers, and the arrays in them."""

import base64
import struct
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from scene.errors import SceneError, located
from scene.support.files import read_bytes, referenced, text_of, truncated
from scene.support.limits import MAX_MAGNITUDE, MAX_TRIANGLES
from scene.support.syntax import parse_json

_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}


class GltfFile:
    """A glTF 2 file. Buffers are read when a mesh first needs them, and images never."""

    def __init__(self, path: Path) -> None:
        data = read_bytes(path)
        text, self._binary = _chunks(data) if data.startswith(b"glTF") else (data, None)
        if not data.startswith(b"glTF") and path.suffix.lower() == ".glb" and b'"asset"' not in data:
            raise SceneError("this is not a GLB file: it does not start with 'glTF'")
        # Some exporters write names in a local code page, or repeat a key, of which the last counts.
        self.keys = parse_json(text_of(text, errors="replace"), parse_float=_number)
        if not isinstance(self.keys, dict) or "asset" not in self.keys:
            raise SceneError("this is not a glTF file: it has no 'asset' key")
        if not str(self.keys["asset"].get("version", "2")).startswith("2"):
            raise SceneError(f"glTF version {self.keys['asset']['version']!r} is not read; export it as glTF 2")
        self._folder = path.parent
        self._buffers: dict[int, memoryview] = {}

    def entry(self, kind: str, index: Any) -> dict[str, Any]:
        """An item of one of the top-level lists."""
        entries = self.keys.get(kind, [])
        if type(index) is not int or not 0 <= index < len(entries):
            raise SceneError(f"index {index!r} is out of range: there are {len(entries)} {kind}")
        return entries[index]

    def count(self, accessor: Any) -> int:
        """How many rows an accessor claims, without reading them."""
        count = self.entry("accessors", accessor)["count"]
        if type(count) is not int or not 0 <= count <= 3 * MAX_TRIANGLES:
            raise SceneError(f"accessor {accessor} has a count of {count!r}; the limit is {MAX_TRIANGLES:,} triangles")
        return count

    def array(self, accessor: Any, kind: str) -> NDArray[Any]:
        """An accessor's (count, width) values. They are a view of the buffer where that is possible."""
        keys, count = self.entry("accessors", accessor), self.count(accessor)
        with located(f"accessor {accessor}"):
            if keys["type"] != kind:
                raise SceneError(f"its type is {keys['type']!r}, not {kind!r}")
            dtype, width = np.dtype(_COMPONENTS[keys["componentType"]]), _WIDTHS[kind]
            if "bufferView" not in keys and "sparse" not in keys:
                raise SceneError("it holds no data; export the model without compression")
            rows = self._rows(keys, dtype, count, width) if "bufferView" in keys else np.zeros((count, width), dtype)
            if sparse := keys.get("sparse"):
                index_type = np.dtype(_COMPONENTS[sparse["indices"]["componentType"]])
                changed = self._rows(sparse["indices"], index_type, sparse["count"], 1)[:, 0]
                rows = rows.copy()
                rows[changed] = self._rows(sparse["values"], dtype, sparse["count"], width)
            return self.scaled(accessor, rows)

    def scaled(self, accessor: Any, rows: NDArray[Any]) -> NDArray[Any]:
        """What an accessor's stored values stand for: fractions of their type's range, if it is normalized."""
        keys = self.entry("accessors", accessor)
        if not keys.get("normalized"):
            return rows
        return np.maximum(rows / np.iinfo(_COMPONENTS[keys["componentType"]]).max, -1)

    def view(self, index: Any) -> memoryview:
        """The bytes of a buffer view."""
        keys = self.entry("bufferViews", index)
        if _meshopt(keys) and not self._holds_data(keys["buffer"]):
            raise SceneError("meshopt compression is not read; export the model without it (`gltfpack` without `-c`)")
        buffer, start = self._buffer(keys["buffer"]), keys.get("byteOffset", 0)
        if not 0 <= start <= start + keys["byteLength"] <= len(buffer):
            raise truncated(f"buffer {keys['buffer']} has {len(buffer):,} bytes, too few for buffer view {index}")
        return buffer[start : start + keys["byteLength"]]

    def _holds_data(self, buffer: Any) -> bool:
        """A compressed view still names a plain buffer. That is only a placeholder unless the exporter filled it."""
        keys = self.entry("buffers", buffer)
        return "uri" in keys or (buffer == 0 and self._binary is not None and not _meshopt(keys))

    def _rows(self, keys: dict[str, Any], dtype: np.dtype[Any], count: int, width: int) -> NDArray[Any]:
        data = self.view(keys["bufferView"])
        start = keys.get("byteOffset", 0)
        row = width * dtype.itemsize
        stride = self.entry("bufferViews", keys["bufferView"]).get("byteStride") or row
        if start < 0 or stride < row or start + (count - 1) * stride + row > len(data):
            raise SceneError(f"its {count:,} rows do not fit in buffer view {keys['bufferView']}")
        return np.ndarray((count, width), dtype, data, start, (stride, dtype.itemsize))

    def _buffer(self, index: Any) -> memoryview:
        uri = self.entry("buffers", index).get("uri")
        if index not in self._buffers:
            self._buffers[index] = memoryview(self._fetch(uri))
        return self._buffers[index]

    def _fetch(self, uri: str | None) -> bytes | memoryview:
        if uri is None:
            if self._binary is None:
                raise SceneError("a buffer has no 'uri', and the file has no binary part")
            return self._binary
        if uri.startswith("data:"):
            return base64.b64decode(uri.partition(",")[2] + "==")
        with located(f"buffer {uri!r}"):
            path = referenced(unquote(uri), self._folder)
            # Not every exporter escapes a per cent sign.
            return read_bytes(path if "%" not in uri or path.exists() else referenced(uri, self._folder))


def _meshopt(keys: dict[str, Any]) -> bool:
    return any(name.endswith("meshopt_compression") for name in keys.get("extensions", ()))


def _number(text: str) -> float:
    """glTF lets an index or a count be written as 12.0 or 1.2e1."""
    number = float(text)
    return int(number) if number.is_integer() and abs(number) <= MAX_MAGNITUDE else number


def _chunks(data: bytes) -> tuple[bytes, memoryview | None]:
    """The JSON and the binary part of a GLB file."""
    if len(data) < 20:
        raise truncated(f"it has only {len(data)} bytes")
    version, length, text_length = struct.unpack_from("<3I", data, 4)
    if version != 2:
        raise SceneError(f"glTF version {version} is not read; export it as glTF 2")
    if len(data) < length:
        raise truncated(f"it has {len(data):,} of its {length:,} bytes")
    end = 20 + text_length
    return data[20:end].rstrip(b"\0"), memoryview(data)[end + 8 :] if data[end + 4 : end + 8] == b"BIN\0" else None
