"""Reading and writing whole files, with errors that say what is wrong with them."""

import codecs
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scene.errors import SceneError
from scene.limits import MAX_FILE_BYTES

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_bytes(path: Path) -> bytes:
    """Return a file's contents. Errors give the cause; the caller adds the file's name."""
    try:
        if not path.is_file():
            raise SceneError("this is a folder, not a file" if path.is_dir() else "no such file")
        size = path.stat().st_size
        if size > MAX_FILE_BYTES:
            raise SceneError(f"the file is {size / 2**30:.2f} GiB; the limit is {MAX_FILE_BYTES >> 30} GiB")
        data = path.read_bytes()
    except OSError as error:
        raise SceneError(f"cannot be read: {error.strerror}") from None
    if not data:
        raise SceneError("the file is empty")
    if data.startswith(b"version https://git-lfs"):
        raise SceneError("this is a Git LFS pointer, not the file itself; run `git lfs pull`")
    return data


def decode(data: bytes) -> str:
    """Return the text of UTF-8, UTF-16 or UTF-32 bytes, with every line ending as a newline."""
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), "utf-8-sig")
    try:
        return data.decode(encoding).replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise SceneError(f"line {line} is not UTF-8 text; save the file as UTF-8") from None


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
