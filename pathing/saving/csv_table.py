"""Reading a table of ones and zeros, as spreadsheets and scripts save it."""

import csv
import re
from collections.abc import Iterator

import numpy as np

from scene.errors import SceneError
from scene.support.arrays import Bools
from scene.support.limits import MAX_CELLS
from scene.support.values import folded

# A file with semicolons may have decimal commas, so the comma comes late.
_SEPARATORS = ";\t|,"
_HINT = re.compile(r'"?sep=([^"\n])"?\n', re.IGNORECASE)
_WORDS = {"true": 1.0, "false": 0.0}


def read_table(text: str) -> Bools:
    """Return the cells by [row, column]. Empty rows, and empty columns at either side, are not part of the table."""
    _check_size(text)
    rows = {line: _trimmed(fields) for line, fields in _records(text) if any(fields)}
    if not rows:
        raise SceneError("the file holds no values")
    margin = min(next(column for column, field in enumerate(fields) if field) for fields in rows.values())
    top = min(rows)
    table = np.empty((len(rows), len(rows[top]) - margin), np.bool_)
    for cells, (line, fields) in zip(table, rows.items(), strict=True):
        values = fields[margin:]
        meanings = {value: _number(value) for value in dict.fromkeys(values)}
        for value, number in meanings.items():
            if number not in (0, 1):
                found = repr(value[:40]) if value else "empty"
                place = f"line {line}, column {margin + values.index(value) + 1}"
                raise SceneError(f"{place} is {found}; write 1 for a walkable cell or 0 for a blocked one")
        if len(values) != len(cells):
            raise SceneError(f"line {line} has {len(values)} values, but line {top} has {len(cells)}")
        cells[:] = [meanings[value] for value in values]
    return table


def _check_size(text: str) -> None:
    """Refuse too large a table by its first row and its count of lines, before the rest is parsed."""
    if len(text) <= MAX_CELLS:
        return
    width = next((sum(map(bool, fields)) for _, fields in _records(text) if any(fields)), 0)
    height = sum(1 for _ in re.finditer(r"\w.*", text)) - bool(_HINT.match(text))
    if width * height > MAX_CELLS:
        raise SceneError(f"the table has {width:,} × {height:,} cells; the limit is {MAX_CELLS:,}")


def _records(text: str) -> Iterator[tuple[int, list[str]]]:
    """Each record's line number and fields."""
    if hint := _HINT.match(text):
        separator, text = hint[1], text[hint.end() - 1 :]
    else:
        separator = next((mark for mark in _SEPARATORS if mark in text), " ")
    reader = csv.reader((line[0] for line in re.finditer(r".*\n|.+", text)), delimiter=separator, skipinitialspace=True)
    try:
        for fields in reader:
            yield reader.line_num, [field.strip() for field in fields]
    except csv.Error as error:
        raise SceneError(f"line {reader.line_num} cannot be read: {error}") from None


def _trimmed(fields: list[str]) -> list[str]:
    while not fields[-1]:
        fields.pop()
    return fields


def _number(field: str) -> float | None:
    if folded(field) in _WORDS:
        return _WORDS[folded(field)]
    try:
        return float(field.replace(",", "."))
    except ValueError:
        return None
