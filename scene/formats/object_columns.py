"""A shortcut for scene files with many objects: those that have the same shape and keys are read a key at a time."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np

from scene.errors import SceneError
from scene.objects import READERS, SceneObject, read_size
from scene.support import values
from scene.support.frozen import set_fields
from scene.support.limits import MAX_MAGNITUDE

_FEWEST = 8  # Fewer objects are quicker to read one by one.
_TRIPLES = {"position", "rotation", "scale", "center", "size"}
# These become attributes as they are read, and reading them opens no file and warns of nothing.
_SIMPLE_KEYS = _TRIPLES | {"name", "layer", "shape", "color", "active", "parent", "radius", "height", "direction"}


def read_in_columns(tables: Sequence[Any]) -> list[SceneObject | None]:
    """`SceneObject(**table)` for each, or None where that is left to the caller, who then also finds any error."""
    alike = defaultdict(list)
    for row, table in enumerate(tables):
        if type(table) is dict and type(shape := table.get("shape", "")) is str:
            alike[shape, tuple(table)].append(row)
    objects: list[SceneObject | None] = [None] * len(tables)
    for (_, keys), rows in alike.items():
        if len(rows) >= _FEWEST and keys and _SIMPLE_KEYS.issuperset(keys):
            with suppress(SceneError):
                for row, item in zip(rows, _read_alike([tables[row] for row in rows]), strict=True):
                    objects[row] = item
    return objects


def _read_alike(tables: list[dict[str, Any]]) -> list[SceneObject]:
    first = SceneObject(**tables[0])  # It checks that the keys suit the shape, and has the defaults.
    written = zip(tables[0], zip(*map(dict.values, tables), strict=True), strict=True)
    columns = {key: _read_column(key, column, first.shape) for key, column in written}
    if "name" in columns:
        columns["path"] = columns["name"]
    rows = [vars(first).copy() for _ in tables]
    for key, column in columns.items():
        for fields, value in zip(rows, column, strict=True):
            fields[key] = value
    objects = [object.__new__(SceneObject) for _ in rows]
    for item, fields in zip(objects, rows, strict=True):
        set_fields(item, fields)
    return objects


def _read_column(key: str, column: Sequence[Any], shape: str | None) -> Sequence[Any]:
    kinds = set(map(type, column))
    if key == "size":
        triples = _plain_triples(column, least=0) if kinds == {list} and shape == "box" else None
        return triples or [read_size(value, shape) for value in column]
    if kinds == {list} and key in _TRIPLES and (triples := _plain_triples(column, least=-MAX_MAGNITUDE)):
        return triples
    if kinds == {str}:
        if READERS[key] is values.text:
            return column
        read = {text: READERS[key](key, text) for text in set(column)}
        return list(map(read.__getitem__, column))
    return [READERS[key](key, value) for value in column]


def _plain_triples(column: Sequence[list[Any]], least: float) -> list[values.Vector] | None:
    """Each list as a tuple of floats, if they all hold three ordinary numbers."""
    if set(map(len, column)) != {3}:
        return None
    numbers = list(chain.from_iterable(column))
    if not set(map(type, numbers)) <= {int, float}:
        return None
    try:
        array = np.array(numbers, np.float64)
    except OverflowError:
        return None
    if not (array.min() >= least and array.max() < MAX_MAGNITUDE):
        return None
    return list(zip(*array.reshape(-1, 3).T.tolist(), strict=True))
