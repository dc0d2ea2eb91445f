"""Unity's binary editor files, through UnityPy."""

import struct
from typing import Any

from scene.errors import SceneError
from scene.formats.unity.records import FIELDS, PREFAB_LINKS, SCRIPT, Document, Ref, record_of

_VERSIONS = range(9, 64)
_LARGE_FILES = 22  # From this version on, sizes take 64 bits and come later in the header.


def is_binary(data: bytes) -> bool:
    return len(data) >= 48 and struct.unpack_from(">I", data, 8)[0] in _VERSIONS


def read_binary(data: bytes) -> Document:
    """Return the records of a binary scene, prefab or asset, with the field names of the text form."""
    size, version = struct.unpack_from(">II", data, 4)
    if version >= _LARGE_FILES:
        (size,) = struct.unpack_from(">Q", data, 24)
    if len(data) < size:
        raise SceneError(f"the file is truncated: it has {len(data):,} of its {size:,} bytes; copy it again")
    try:
        from UnityPy.files import SerializedFile
        from UnityPy.streams import EndianBinaryReader
    except ImportError:
        raise SceneError("this is a binary Unity file, which needs UnityPy; run `pip install UnityPy`") from None
    try:
        return _records(SerializedFile(EndianBinaryReader(data)))
    except Exception as error:  # UnityPy has no error of its own for a bad file.
        raise SceneError(f"this binary Unity file is damaged ({error!r:.80}); save it again in Unity") from None


def _records(file: Any) -> Document:
    # A guid is stored with the two hex digits of each byte swapped.
    guids = ["", *(bytes(external.guid)[::-1].hex()[::-1] for external in file.externals)]
    document, broken = Document(), 0
    for key, item in file.objects.items():
        if item.class_id not in FIELDS:
            continue
        try:
            tree = item.read_typetree()
        except Exception:
            if item.class_id != SCRIPT:
                raise
            broken += 1
            continue
        wanted = FIELDS[item.class_id]
        names = tree if wanted is None else [name for name in wanted + PREFAB_LINKS if name in tree]
        document.records[key] = record_of(item.class_id, {name: _with_refs(tree[name], guids) for name in names})
    if broken:
        document.notes.append(f"{broken} scripts could not be parsed, so their fields are not used")
    return document


def _with_refs(value: Any, guids: list[str]) -> Any:
    if isinstance(value, dict):
        if "m_PathID" in value:
            return Ref(int(value["m_PathID"]), guids[value["m_FileID"]])
        return {name: _with_refs(item, guids) for name, item in value.items()}
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return [_with_refs(item, guids) for item in value]
    return value
