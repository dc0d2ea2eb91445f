"""Unity's binary editor files, through UnityPy in a process of its own, as a damaged file can abort it."""

import marshal
import struct
import subprocess
import sys
import threading
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from scene.errors import SceneError
from scene.formats.unity.records import FIELDS, PREFAB_LINKS, SCRIPT, Ref, UnityFile, record_of

_VERSIONS = range(9, 64)
_LARGE_FILES = 22  # From this version on, sizes take 64 bits and come later in the header.
_WANTED = {kind: names and names + PREFAB_LINKS for kind, names in FIELDS.items()}


def is_binary(data: bytes) -> bool:
    return len(data) >= 48 and struct.unpack_from(">I", data, 8)[0] in _VERSIONS


class BinaryReader:
    """One process serves all of a project's files, since UnityPy is slow to import. `close` ends it."""

    def __init__(self) -> None:
        self._worker: subprocess.Popen[bytes] | None = None

    def read(self, data: bytes) -> UnityFile:
        """Return the records of a binary scene, prefab or asset, with the field names of the text form."""
        size, version = struct.unpack_from(">II", data, 4)
        if version >= _LARGE_FILES:
            (size,) = struct.unpack_from(">Q", data, 24)
        if len(data) < size:
            raise SceneError(f"the file is truncated: it has {len(data):,} of its {size:,} bytes; copy it again")
        if not _installed():
            raise SceneError("this is a binary Unity file, which needs UnityPy; run `pip install UnityPy`")
        parsed = self._ask(data)
        if isinstance(parsed, str):
            raise _damaged(parsed)
        try:
            return _document(*parsed)
        except SceneError:
            raise
        except (LookupError, TypeError, ValueError, OverflowError, RecursionError):
            raise _damaged("a reference in it leads nowhere") from None

    def close(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            with suppress(OSError), worker:  # Leaving closes its pipes and waits for it.
                worker.kill()

    def _ask(self, data: bytes) -> Any:
        command: list[str | Path] = [sys.executable, "-P", Path(__file__).with_name("unitypy_worker.py")]
        pipe = subprocess.PIPE
        worker = self._worker or subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        self._worker = worker
        assert worker.stdin and worker.stdout
        watchdog = threading.Timer(60 + len(data) // 500_000, worker.kill)
        watchdog.start()
        try:
            marshal.dump((data, _WANTED), worker.stdin)
            worker.stdin.flush()
            return marshal.load(worker.stdout)
        except (OSError, EOFError, ValueError):
            self.close()
            return "UnityPy crashed or gave up"
        finally:
            watchdog.cancel()


def _installed() -> bool:
    try:
        return find_spec("UnityPy") is not None
    except ImportError:
        return False


def _damaged(sign: str) -> SceneError:
    return SceneError(f"this binary Unity file cannot be read ({sign:.80}); save it again in Unity")


def _document(externals: list[bytes], objects: list[tuple[int, int, Any]]) -> UnityFile:
    guids = ["", *(guid[::-1].hex()[::-1] for guid in externals)]  # Each byte has its two hex digits swapped.
    document = UnityFile()
    for key, kind, fields in objects:
        if fields is not None:
            document.records[key] = record_of(kind, {name: _with_refs(item, guids) for name, item in fields.items()})
    broken = [kind for _, kind, fields in objects if fields is None]
    if set(broken) - {SCRIPT}:
        raise _damaged(f"{len(broken)} of its objects are damaged")
    if broken:
        document.notes.append(f"{len(broken)} scripts could not be parsed, so their fields are not used")
    return document


def _with_refs(value: Any, guids: list[str]) -> Any:
    if isinstance(value, dict):
        if "m_PathID" in value:
            return Ref(int(value["m_PathID"]), guids[value["m_FileID"]])
        return {name: _with_refs(item, guids) for name, item in value.items()}
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return [_with_refs(item, guids) for item in value]
    return value
