"""Compiled kernels on disk. Whatever is wrong with the cache, the worst outcome is to compile again.

Each version of a kernel has a folder, with a file for each set of argument types. A file appears whole or not at all
and no index lists them, so processes share the cache without locks.
"""

import hashlib
import os
import re
import shutil
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs

from scene.support.files import replacing
from scene.support.kernels.definition import Definition
from scene.support.kernels.notices import say_once

_CODE = ".nbc"
_TALLY = "microseconds_interpreted.note"
_MARK = "worth_compiling.note"
_CHECKSUM_BYTES = hashlib.sha256().digest_size
_UNUSED_SECONDS = 30 * 24 * 3600
# Release 0.1.0 kept numba's own files in one folder for each version of the package.
_OUR_FOLDER = re.compile(r"kernels/(scene|pathing)\.[\w.]+-[0-9a-f]{16}|kernels-[0-9a-f]{16}")
_OUR_FILE = re.compile(r".*\.(nbc|nbi|note)(\.tmp\.\w+)?")


def is_worth_compiling(kernel: Definition) -> bool:
    """Whether an earlier run said so, or compiled it for any arguments."""
    try:
        return any(path.suffix == _CODE or path.name == _MARK for path in _folder(kernel).iterdir())
    except OSError:
        return False


def mark_worth_compiling(kernel: Definition) -> None:
    with suppress(OSError):
        _write(_folder(kernel) / _MARK, b"")


def add_seconds_interpreted(kernel: Definition, seconds: float) -> float:
    """Add to the time that all runs have spent interpreting it, and return the total."""
    path = _folder(kernel) / _TALLY
    with suppress(OSError, ValueError, OverflowError):
        seconds += int(path.read_bytes()) / 1e6
    with suppress(OSError):
        _write(path, b"%d" % (seconds * 1e6))
    return seconds


def load_code(kernel: Definition, key: str) -> bytes | None:
    """What `save_code` was given, or None if that is missing or damaged."""
    path = _code_path(kernel, key)
    try:
        data = path.read_bytes()
    except OSError:
        return None
    with suppress(OSError):
        os.utime(path)  # Not every disk notes when a file is read.
    checksum, code = data[:_CHECKSUM_BYTES], data[_CHECKSUM_BYTES:]
    return code if checksum == _checksum(path, code) else None


def save_code(kernel: Definition, key: str, code: bytes) -> None:
    path = _code_path(kernel, key)
    try:
        _write(path, _checksum(path, code) + code)
    except OSError as error:
        say_once(f"compiled kernels cannot be kept in {_home()} ({error.strerror}); set NUMBA_CACHE_DIR to move them.")


@cache
def remove_unused(home: Path) -> None:
    """Delete the kernels that no version has used for a month. It is done once, by a process that adds to the cache."""
    for folder in [*home.glob("kernels/*"), *home.glob("kernels-*")]:
        with suppress(OSError):  # Another process may be doing the same.
            if folder.is_symlink() or not _OUR_FOLDER.fullmatch(folder.relative_to(home).as_posix()):
                continue
            files = [path for path in folder.rglob("*") if not path.is_dir()]
            unused = [path for path in files if _OUR_FILE.fullmatch(path.name) and _is_unused(path)]
            if len(unused) == len(files) and (files or time.time() - folder.stat().st_mtime > _UNUSED_SECONDS):
                shutil.rmtree(folder)
            elif folder.parent != home:  # Such as the code for an older numba.
                for path in unused:
                    path.unlink()


def _is_unused(path: Path) -> bool:
    status = path.stat()
    return time.time() - max(status.st_atime, status.st_mtime) > _UNUSED_SECONDS


def _write(path: Path, data: bytes) -> None:
    with suppress(OSError):
        remove_unused(_home())
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft:
        draft.write_bytes(data)


def _checksum(path: Path, code: bytes) -> bytes:
    """It covers the name too, since the code for other arguments would crash."""
    return hashlib.sha256(f"{path.parent.name}/{path.name}".encode() + code).digest()


def _code_path(kernel: Definition, key: str) -> Path:
    return _folder(kernel) / (hashlib.sha256(key.encode()).hexdigest()[:16] + _CODE)


def _folder(kernel: Definition) -> Path:
    return _home() / "kernels" / f"{kernel.name}-{kernel.fingerprint}"


def _home() -> Path:
    return Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("unwalk", appauthor=False))
