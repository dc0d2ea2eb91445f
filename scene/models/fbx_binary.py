"""Binary FBX as a tree of records, in either byte order."""

import struct
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scene.errors import SceneError
from scene.models.fbx_records import ARRAYS, WANTED, FbxRecord, damaged
from scene.support.files import truncated
from scene.support.limits import MAX_DEPTH, MAX_FILE_BYTES

MAGIC = b"Kaydara FBX Binary"
_START = 27
_WIDE_OFFSETS = 7500  # From this version on, the numbers in a record's header take 64 bits.
# The struct code for each letter that gives a value's type.
_SCALARS = {"B": "b", "C": "b", "Z": "b", "Y": "h", "I": "i", "L": "q", "F": "f", "D": "d"}
_ELEMENTS = {"b": "b", "c": "b", "i": "i", "l": "q", "f": "f", "d": "d"}


def read_binary(data: bytes) -> tuple[int, FbxRecord]:
    """Return the file's version, and a nameless record that holds the file's own."""
    if len(data) < _START:
        raise truncated(f"it has only {len(data)} bytes")
    reader = _Reader(data)
    try:
        return reader.version, FbxRecord("", [], reader.records(_START, None, 0))
    except (struct.error, zlib.error, IndexError) as error:
        raise damaged(str(error)) from None


class _Reader:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._order = ">" if data[22] else "<"
        self.version: int = struct.unpack_from(self._order + "I", data, 23)[0]
        self._header = struct.Struct(self._order + ("3QB" if self.version >= _WIDE_OFFSETS else "3IB"))
        self._scalars = {letter: struct.Struct(self._order + code) for letter, code in _SCALARS.items()}
        self._unpacked = 0

    def records(self, offset: int, limit: int | None, depth: int) -> list[FbxRecord]:
        """The wanted records from `offset` on. An empty record closes a list, and only the top one has no `limit`."""
        if depth > MAX_DEPTH:
            raise damaged(f"its records nest more than {MAX_DEPTH} deep")
        records = []
        while limit is None or offset < limit:
            if offset + self._header.size > len(self._data):
                raise truncated(f"it has {len(self._data):,} bytes, and a record starts at {offset:,}")
            end, count, size, name_length = self._header.unpack_from(self._data, offset)
            if not end:
                break
            if limit is None and end > len(self._data):
                raise truncated(f"it has {len(self._data):,} bytes, and a record ends at {end:,}")
            start = offset + self._header.size + name_length
            if not start + size <= end <= (limit or end) or count > size:
                raise damaged(f"the record at byte {offset:,} has the wrong length")
            name = self._data[start - name_length : start].decode(errors="replace")
            if name in WANTED:
                values = self._values(name, start, start + size, count)
                records.append(FbxRecord(name, values, self.records(start + size, end, depth + 1)))
            offset = end
        return records

    def _values(self, name: str, offset: int, limit: int, count: int) -> list[Any]:
        values: list[Any] = []
        for _ in range(count):
            letter = chr(self._data[offset])
            offset += 1
            if letter in self._scalars:
                values += self._scalars[letter].unpack_from(self._data, offset)
                offset += self._scalars[letter].size
            elif letter in "SR":
                (length,) = struct.unpack_from(self._order + "I", self._data, offset)
                values.append(_text(self._data[offset + 4 : min(offset + 4 + length, limit)]))
                offset += 4 + length
            elif letter in _ELEMENTS and name in ARRAYS:
                array, offset = self._array(np.dtype(self._order + _ELEMENTS[letter]), offset)
                values.append(array)
            else:
                raise damaged(f"a value of {name} has the type {letter!r}")
            if offset > limit:
                raise damaged(f"a value of {name} runs past its record")
        return values

    def _array(self, dtype: np.dtype[Any], offset: int) -> tuple[NDArray[Any], int]:
        count, packed, length = struct.unpack_from(self._order + "3I", self._data, offset)
        end = offset + 12 + length
        size = count * dtype.itemsize
        self._unpacked += size
        if self._unpacked > MAX_FILE_BYTES:
            raise SceneError(f"its meshes unpack to {self._unpacked:,} bytes; the limit is {MAX_FILE_BYTES >> 30} GiB")
        stored = memoryview(self._data)[offset + 12 : end]
        content = zlib.decompressobj().decompress(stored, size + 1) if packed else stored
        if len(content) != size:
            raise damaged(f"an array does not hold its {count:,} numbers")
        return np.frombuffer(content, dtype), end


def _text(data: bytes) -> str:
    r"""Older exporters write names in a local code page, and each byte that is not UTF-8 becomes ?.

    >>> _text(b"Wall \xff\0\1Model")
    'Model::Wall ?'
    """
    text = data.decode(errors="surrogateescape").encode(errors="replace").decode()
    return "::".join(reversed(text.split("\0\1")))
