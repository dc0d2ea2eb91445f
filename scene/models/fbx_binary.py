"""Binary FBX as a tree of records, which can be edited and written back."""

import struct
import zlib
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scene.support.limits import MAX_DEPTH, MAX_TRIANGLES

_START = 27
_SCALAR_BYTES = {"C": 1, "Y": 2, "I": 4, "F": 4, "D": 8, "L": 8}


@dataclass(slots=True)
class FbxRecord:
    """Each value is raw bytes: its type's letter, then its data. `children` is None if the file has no list."""

    name: bytes
    values: list[bytes]
    children: "list[FbxRecord] | None"

    def all(self, name: bytes) -> "list[FbxRecord]":
        return [child for child in self.children or () if child.name == name]


def read_records(data: bytes) -> FbxRecord:
    """Return a nameless record that holds the file's. Damage raises ValueError, LookupError or struct.error."""
    header = _header(data)

    def read_list(offset: int, limit: int, depth: int) -> list[FbxRecord]:
        records = []
        while offset < limit and (fields := header.unpack_from(data, offset))[0]:  # An empty record closes a list.
            end, count, _, name_length = fields
            offset += header.size + name_length
            name, values = data[offset - name_length : offset], []
            for _ in range(count):
                start, offset = offset, _end_of_value(data, offset)
                values.append(data[start:offset])
            if not offset <= end <= limit or depth > MAX_DEPTH:
                raise ValueError
            records.append(FbxRecord(name, values, read_list(offset, end, depth + 1) if offset < end else None))
            offset = end
        return records

    return FbxRecord(b"", [], read_list(_START, len(data), 0))


def written(root: FbxRecord, original: bytes) -> bytes:
    """The file of these records, in the version of the one that they came from."""
    header, data = _header(original), bytearray(original[:_START])

    def write_list(records: list[FbxRecord]) -> None:
        for record in records:
            start = len(data)
            data.extend(b"".join([bytes(header.size), record.name, *record.values]))
            if record.children is not None:
                write_list(record.children)
            header.pack_into(data, start, len(data), len(record.values), sum(map(len, record.values)), len(record.name))
        data.extend(bytes(header.size))

    write_list(root.children or [])
    return bytes(data) + bytes(160)  # In place of the footer, which is not read.


def string_of(value: bytes) -> bytes:
    return value[5:] if value.startswith(b"S") else b""


def string_value(text: bytes) -> bytes:
    return b"S" + struct.pack("<I", len(text)) + text


def integers_of(value: bytes) -> NDArray[np.int32]:
    """An array of 32-bit integers. One that is too long for any mesh raises ValueError."""
    kind, count, packed, _ = struct.unpack_from("<c3I", value)
    if kind != b"i" or count > 3 * MAX_TRIANGLES:
        raise ValueError
    return np.frombuffer(zlib.decompressobj().decompress(value[13:], 4 * count + 1) if packed else value[13:], "<i4")


def integers_value(integers: NDArray[np.int32]) -> bytes:
    return struct.pack("<c3I", b"i", len(integers), 0, integers.nbytes) + integers.astype("<i4").tobytes()


def _header(data: bytes) -> struct.Struct:
    return struct.Struct("<3QB" if int.from_bytes(data[23:_START], "little") >= 7500 else "<3IB")


def _end_of_value(data: bytes, offset: int) -> int:
    kind = chr(data[offset])
    if kind in _SCALAR_BYTES:
        return offset + 1 + _SCALAR_BYTES[kind]
    start = offset + (5 if kind in "SR" else 13)  # Text, raw bytes and arrays all come after their length.
    return start + int(struct.unpack_from("<I", data, start - 4)[0])
