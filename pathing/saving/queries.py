"""load_queries: the starts, goals and shortest lengths in a Moving AI `.scen` file."""

import os
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scene.errors import SceneError, located
from scene.formats.tile_maps import moving_ai_header
from scene.support import values
from scene.support.arrays import Floats, Ints, read_only
from scene.support.files import read_bytes, text_of, truncated

_FIELDS = ("bucket", "map", "width", "height", "start x", "start y", "goal x", "goal y", "length")
_VERSION = re.compile(r'[\s,;"]*version[\s,;"]+([^\s;"]*?)[\s,;"]*', re.IGNORECASE)
_WHOLE = re.compile(r"([0-9]{1,9})(?:[.,]0*)?")
_LENGTH = re.compile(r"[0-9]+([.,][0-9]*)?(e[-+]?[0-9]{1,2})?|inf", re.IGNORECASE)


class Queries(NamedTuple):
    """A benchmark's queries, in the file's order."""

    starts: Ints  # (n, 2) cells.
    goals: Ints
    lengths: Floats  # The shortest, in cell widths, as listed: with eight moves and no corner cutting.


class _Row(NamedTuple):
    line: int
    map: tuple[str, int, int]  # Its name, width and height.
    ends: list[int]
    length: float


def load_queries(path: str | os.PathLike[str]) -> Queries:
    """Read a Moving AI `.scen` file as `starts`, `goals` and `lengths`, for the grid that its `.map` file loads as.

    The file's y runs down the page, and is turned into our z. A file that cannot be used raises SceneError.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = pathlib.Path(folder, "a.scen").write_text("version 1\\n0 a.map 5 3 0 0 4 0 4\\n")
    ...     starts, goals, lengths = load_queries(f"{folder}/a.scen")
    >>> starts.tolist(), goals.tolist(), lengths.tolist()
    ([[0, 2]], [[4, 2]], [4.0])
    """
    if not isinstance(path, str | os.PathLike):
        raise values.wrong("path", "a file's path", path)
    with located(os.fspath(path)):
        file = Path(os.path.expanduser(path))  # noqa: PTH111 (Path's own raises for a name such as "~old.scen")
        rows = _rows(text_of(read_bytes(file), errors="replace"))
        _check_map(rows, file)
    ends = np.array([row.ends for row in rows], np.int64)
    ends[:, 1::2] = rows[0].map[2] - 1 - ends[:, 1::2]
    lengths = np.array([row.length for row in rows])
    return Queries(read_only(ends[:, :2].copy()), read_only(ends[:, 2:].copy()), read_only(lengths))


def _rows(text: str) -> list[_Row]:
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if re.match(r'[\s,;"]*[^\s,;"#]', line)]
    version = _VERSION.fullmatch(lines[0][1]) if lines else None
    if version and not re.fullmatch("1([.,]0*)?", version[1]):
        raise SceneError(f"this has version {version[1]!r}, and only version 1 can be read")
    if not version and not (lines and len(_fields(lines[0][1])) >= len(_FIELDS)):
        raise SceneError("this is not a Moving AI scenario file: it must start with the line 'version 1'")
    rows = []
    for number, line in lines[bool(version) :]:
        fields = _fields(line)
        if len(fields) < len(_FIELDS) and number == lines[-1][0]:
            raise truncated(f"line {number} has {len(fields)} of its {len(_FIELDS)} fields")
        with located(f"line {number}"):
            rows.append(_row(number, fields))
    if not rows:
        raise truncated("it has no queries")
    return rows


def _fields(line: str) -> list[str]:
    """Commas part the fields only where nothing else does, since elsewhere one is a decimal mark."""
    return re.findall(r'[^\s;",]+' if line.count(",") >= len(_FIELDS) - 1 and ";" not in line else r'[^\s;"]+', line)


def _row(line: int, fields: list[str]) -> _Row:
    # Counted from the end, as the map's name may hold spaces. If it ends in a number, that is a field too many.
    name = " ".join(fields[1:-7])
    if not name or (len(fields) > len(_FIELDS) and _WHOLE.fullmatch(fields[-8])):
        raise SceneError(f"there are {len(fields)} fields, and a query has {len(_FIELDS)}: {', '.join(_FIELDS)}")
    width, height, *ends = map(_whole, _FIELDS[2:-1], fields[-7:-1])
    for role, (x, y) in (("start", ends[:2]), ("goal", ends[2:])):
        if x >= width or y >= height:
            raise SceneError(f"the {role} ({x}, {y}) is outside the map of {width} x {height}")
    if not _LENGTH.fullmatch(fields[-1]):
        raise values.wrong("the length", "a number from 0", fields[-1])
    return _Row(line, (name, width, height), ends, float(fields[-1].replace(",", ".")))


def _whole(key: str, field: str) -> int:
    if not (match := _WHOLE.fullmatch(field)):
        raise values.wrong(f"the {key}", "a whole number from 0", field)
    return int(match[1])


def _check_map(rows: list[_Row], path: Path) -> None:
    """The queries must all be for one map, of the size that the `.map` beside them has, if there is one."""
    name, width, height = rows[0].map
    if other := next((row for row in rows if row.map != rows[0].map), None):
        described = ["{!r}, of {} x {}".format(*row.map) for row in (other, rows[0])]
        raise SceneError(f"line {other.line} is for {described[0]}, but line {rows[0].line} is for {described[1]}")
    beside = path.with_name(f"{path.stem.removesuffix('.map')}.map")
    try:
        size = moving_ai_header(text_of(read_bytes(beside)))[:2]
    except SceneError:  # The queries can be used without it.
        return
    if size != (width, height):
        raise SceneError(
            f"its queries are for {name!r}, of {width} x {height}, but {beside.name} is {size[0]} x {size[1]}"
        )
