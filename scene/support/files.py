"""Reading and writing whole files, with errors that say what is wrong with them."""

import codecs
import os
import re
import uuid
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from scene.errors import SceneError
from scene.support.limits import MAX_FILE_BYTES
from scene.support.values import folded, wrong

LFS_PULL = "`git lfs pull`"
_ENCODINGS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (rb"[^\0]\0[^\0]\0", "utf-16-le"),
    (rb"\0[^\0]\0[^\0]", "utf-16-be"),
)
Stamp = tuple[int, int, int] | None
_RECORDS: ContextVar[tuple[dict[Path, None], ...]] = ContextVar("records", default=())


@contextmanager
def recording() -> Iterator[Collection[Path]]:
    """Yield a collection that gains the absolute path of each file that this thread tries to read, in order."""
    record: dict[Path, None] = {}
    token = _RECORDS.set((*_RECORDS.get(), record))
    try:
        yield record
    finally:
        _RECORDS.reset(token)


def look_for(path: Path) -> None:
    """Tell whatever is `recording` that a file is wanted."""
    for record in _RECORDS.get():
        record[path.absolute()] = None


def stamp_of(path: Path) -> Stamp:
    """A value that changes when the file does."""
    try:
        status = path.stat()
    except (OSError, ValueError):  # The second is for a name that no file can have.
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def read_bytes(path: Path) -> bytes:
    """Return a file's contents. Errors give the cause; the caller adds the file's name."""
    look_for(path)
    try:
        if not path.is_file():
            raise SceneError("this is a folder, not a file" if path.is_dir() else "no such file")
        size = path.stat().st_size
        if size > MAX_FILE_BYTES:
            raise SceneError(f"the file has {size:,} bytes; the limit is {MAX_FILE_BYTES >> 30} GiB")
        data = path.read_bytes()
    except OSError as error:
        raise SceneError(f"cannot be read: {error.strerror}") from None
    if not data:
        raise SceneError("the file is empty")
    if data.startswith(b"version https://git-lfs"):
        raise SceneError(f"this is a Git LFS pointer, not the file itself; run {LFS_PULL}")
    return data


def decode(data: bytes, *, errors: str = "strict") -> str:
    """Return the text of UTF-8, UTF-16 or UTF-32 bytes, with every line ending as a newline."""
    encoding = next((name for start, name in _ENCODINGS if re.match(start, data)), "utf-8-sig")
    try:
        text = data.decode(encoding, errors)
    except UnicodeDecodeError as error:
        if error.end >= len(error.object) and ("end of data" in error.reason or "truncated" in error.reason):
            raise truncated("it ends in the middle of a character") from None
        line = data.count(b"\n", 0, error.start) + 1
        raise SceneError(f"line {line} is not UTF-8 text; save the file as UTF-8") from None
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def text_of(data: bytes, *, errors: str = "strict") -> str:
    """Decode a text file, and refuse one that is blank or holds a merge conflict."""
    text = decode(data, errors=errors)
    if not text or text.isspace():
        raise SceneError("the file is empty")
    if "<<<<<<<" in text and (marker := re.search("^<{7}( |$)", text, re.MULTILINE)):
        raise SceneError(f"line {line_at(text, marker.start())} starts an unresolved merge conflict; resolve it first")
    return text


def line_at(text: str, offset: int) -> int:
    """The number, from 1, of the line that holds a character."""
    return text.count("\n", 0, offset) + 1


def truncated(sign: str) -> SceneError:
    """The error for a file that stops too soon."""
    return SceneError(f"the file looks truncated: {sign}; copy or export it again")


def referenced(written: str, folder: Path) -> Path:
    """Return the file that a file in `folder` names. Windows' backslashes and loose letter case work everywhere."""
    name = written.replace("\\", "/")
    if re.match("([a-z][a-z0-9+.-]+:)?//", name, re.IGNORECASE):
        raise SceneError(f"{written!r} is a network address, and those are never opened; give a local file's path")
    if not name.strip() or re.search("[\0\ud800-\udc7f\udd00-\udfff]", name):
        raise wrong("this", "a file's path", written)
    if os.name == "nt":  # It ignores letter case itself, and takes no ".." in an extended-length path.
        return Path(os.path.normpath(folder / name))
    with suppress(OSError):  # Reading the file will say what is wrong.
        if not (folder / name).exists():
            found = folder
            for part in Path(name).parts:
                siblings = () if (found / part).exists() else found.iterdir()
                alike = [path for path in siblings if folded(path.name) == folded(part)]
                found = alike[0] if len(alike) == 1 else found / part
            return found
    return folder / name


@contextmanager
def replacing(destination: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a path beside `destination` to write to, and rename it once done, so no half file is ever left."""
    path = Path(destination).resolve()
    draft = path.with_name(f".{uuid.uuid4().hex[:12]}{path.suffix}")
    try:
        yield draft
        draft.replace(path)
    except OSError as error:
        raise type(error)(error.errno, error.strerror or str(error), os.fspath(destination)) from None
    finally:
        if draft.exists():
            draft.unlink()
