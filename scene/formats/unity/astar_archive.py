"""The zip in which the A* Pathfinding Project keeps its graphs' settings and, in a cache, their nodes."""

import io
import json
import re
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

import numpy as np

from scene.errors import SceneError, located
from scene.support import values
from scene.support.arrays import Bools, Floats
from scene.support.files import decode

_MOST_GRAPHS = 256  # A node has eight bits for its graph's number.
_MOST_ENTRIES = 8 * _MOST_GRAPHS
_MOST_JSON_BYTES = 1 << 18
_NODE = np.dtype([("penalty", "<u4"), ("flags", "<u4"), ("millimetres", "<i4", 3), ("links", "<u2")])
# Strings are matched only so that nothing inside them is changed.
_NOT_JSON = re.compile(r'("version"\s*:\s*)(\d[\d.]*)|\b(True|False)\b|"(?:[^"\\]|\\.)*"?', re.DOTALL)
# What zipfile raises for damage. RuntimeError is for a flag that asks for a password or the like.
_DAMAGE = (BadZipFile, zlib.error, struct.error, EOFError, OSError, RuntimeError, ValueError, OverflowError)


class SavedGraph(NamedTuple):
    number: int
    kind: str  # The name of its class, such as "GridGraph".
    version: tuple[int, int]
    keys: dict[str, Any]


class CachedNodes(NamedTuple):
    positions: Floats  # (n, 3), in the world.
    walkable: Bools


def read_graphs(data: bytes) -> list[SavedGraph]:
    """The settings of each graph. Errors give the cause; the caller adds the file's name."""
    with _opened(data) as archive:
        meta = _table(archive, "meta.json")
        kinds = values.sequence("typeNames", meta.get("typeNames"))
        if len(kinds) > _MOST_GRAPHS:
            raise SceneError(f"it lists {len(kinds):,} graphs; the limit is {_MOST_GRAPHS}")
        version = _version(meta.get("version"))
        return [
            SavedGraph(number, _class_name(kind), version, _table(archive, f"graph{number}.json"))
            for number, kind in enumerate(kinds)
            if kind not in (None, "null")
        ]


def read_nodes(data: bytes, number: int, count: int) -> CachedNodes | None:
    """The nodes of a grid graph that should have `count` of them. None if it was saved without any."""
    name = f"graph{number}_extra.binary"
    with _opened(data) as archive:
        if name not in archive.namelist():
            return None
        body = _start_of(archive, name, 4 + count * _NODE.itemsize)
    saved = int.from_bytes(body[:4], "little", signed=True)
    if saved == -1:
        return None
    if saved != count:
        raise SceneError(f"{name} has {saved:,} nodes, and the graph has {count:,}")
    if len(body) < 4 + count * _NODE.itemsize:
        raise SceneError(f"{name} is truncated")
    nodes = np.frombuffer(body, _NODE, count, offset=4)
    return CachedNodes(nodes["millimetres"] / 1000, nodes["flags"] & 1 != 0)


@contextmanager
def _opened(data: bytes) -> Iterator[ZipFile]:
    try:
        if data.count(b"PK\x01\x02") > _MOST_ENTRIES:  # Opening a zip makes an object of each entry.
            raise SceneError(f"its zip has over {_MOST_ENTRIES:,} entries")
        with ZipFile(io.BytesIO(data)) as archive:
            yield archive
    except SceneError:
        raise
    except _DAMAGE as error:
        raise SceneError(f"its zip is damaged or truncated ({str(error) or 'it ends early':.80})") from None


def _start_of(archive: ZipFile, name: str, size: int) -> bytes:
    """No more than `size` bytes are unpacked, whatever the entry claims to hold."""
    if name not in archive.namelist():
        raise SceneError(f"its zip has no {name}")
    if archive.getinfo(name).compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # zipfile does not bound the others.
        raise SceneError(f"{name} is packed in a way that Unity never uses")
    with archive.open(name) as entry:
        return entry.read(size)


def _table(archive: ZipFile, name: str) -> dict[str, Any]:
    data = _start_of(archive, name, _MOST_JSON_BYTES + 1)
    if len(data) > _MOST_JSON_BYTES:
        raise SceneError(f"{name} unpacks to over {_MOST_JSON_BYTES >> 10} KiB, which no graph's settings need")
    with located(name):
        try:
            keys = json.loads(_as_json(decode(data, errors="replace")), strict=False)
        except (ValueError, RecursionError) as error:
            raise SceneError(f"it cannot be parsed ({error!s:.80})") from None
        if not isinstance(keys, dict):
            raise values.wrong("it", "a table of keys", keys)
    return keys


def _as_json(text: str) -> str:
    """
    >>> print(_as_json('{"version": 4.2.15, "open": True, "name": "True"}'))
    {"version": "4.2.15", "open": true, "name": "True"}
    """

    def mended(found: re.Match[str]) -> str:
        return f'{found[1]}"{found[2]}"' if found[1] else found[0].lower() if found[3] else found[0]

    return _NOT_JSON.sub(mended, text)


def _class_name(kind: Any) -> str:
    return values.text("each of typeNames", kind).rpartition(".")[2]


def _version(written: Any) -> tuple[int, int]:
    found = re.match(r"(\d{1,4})\.(\d{1,4})", str(written))
    if not found:
        raise values.wrong("the version in meta.json", "like 4.2.15", written)
    return int(found[1]), int(found[2])
