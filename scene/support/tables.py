"""Cells and positions that come in a table: a data frame, a series, a structured array or a dict of columns.

Looping over most of those gives their labels and not their rows, so each becomes a plain array first. They are
recognised by what they can do, and no table library is imported.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scene.errors import SceneError
from scene.support.words import listing

# Labels that name an axis, such as "x", "sx", "start_x", "startX", "x0" and "x (m)".
_AXIS_LABELS = (r"(?i)(?:.?|.*[\W_]|start|goal|pos)([xyz])\d*", r".*[a-z]([XYZ])\d*", r"(?i)([xyz])[\W_].*")


def unlabelled(key: str, value: Any) -> Any:
    """A table as an array of its rows, and a labelled row as a flat array. Anything else is returned as it is.

    Columns that are named after axes go by their names, and others by their order.

    >>> unlabelled("starts", {"z": [5, 6], "x": [1, 2]}).tolist()
    [[1, 5], [2, 6]]
    """
    if isinstance(value, tuple) and getattr(value, "_fields", ())[:1] == ("Index",):
        raise SceneError(f"{key}: this row begins with its table's index; use itertuples(index=False)")
    if isinstance(value, tuple) and getattr(value, "_fields", None) and all(map(_axis_of, value._fields)):  # type: ignore[attr-defined]
        value = dict(zip(value._fields, value, strict=True))  # type: ignore[attr-defined]
    if isinstance(value, tuple | list | str):
        return value
    if getattr(getattr(value, "dtype", None), "fields", None) and hasattr(
        value, "struct"
    ):  # A Polars series of records.
        value = value.struct.unnest()
    labels = _labels_of(value)
    if not labels:
        return np.asanyarray(value) if hasattr(value, "__array__") else value
    if len(set(labels)) < len(labels):
        raise SceneError(f"{key}: the columns are {listing(labels)}, so a label is used twice")
    columns = [np.asarray(value[label]) for label in labels]
    if len(columns) == 1 and columns[0].ndim:  # Of names, or of whole cells or positions.
        return columns[0]
    order = _order_of(key, [str(label).strip() for label in labels])
    if isinstance(value, Mapping) and not _axis_of(str(labels[0]).strip()):  # Its values might as well be rows.
        raise SceneError(f"{key}: a dict's keys must name axes, such as 'x' and 'z', not {listing(labels)}")
    if len({column.shape for column in columns}) > 1:
        sizes = ", ".join(f"{label!r} has {column.size}" for label, column in zip(labels, columns, strict=True))
        raise SceneError(f"{key}: the columns differ in length: {sizes}")
    return np.stack([_numbers(key, labels[at], columns[at]) for at in order], axis=-1)


def _labels_of(value: Any) -> list[Any]:
    """Those of a table's columns, or of a row's values."""
    if names := getattr(getattr(value, "dtype", None), "names", None):
        return list(names)
    for attribute in ("column_names", "columns"):  # Arrow's `columns` are the data.
        if hasattr(value, attribute):
            return list(getattr(value, attribute))
    if isinstance(value, Mapping):
        return list(value)
    if hasattr(value, "keys") and np.asarray(value).ndim == 1:
        # A series is a row if it holds numbers, and otherwise a column, whose index does not matter.
        return list(value.keys()) if all(isinstance(item, int | float | np.number) for item in value) else []
    return []


def _order_of(key: str, labels: Sequence[str]) -> list[int]:
    axes = [_axis_of(label) for label in labels]
    if len(labels) not in (2, 3) or (any(axes) and sorted(axes) not in (["x", "z"], ["x", "y"], ["x", "y", "z"])):
        raise SceneError(
            f"{key}: the columns are {listing(labels)}; select just x and z for cells, or x, y and z for positions"
        )
    if axes == ["y", "x"]:
        raise SceneError(
            f"{key}: the columns {listing(labels)} could be a cell either way round; name them x and z, "
            "where x is the first index of the grid's arrays"
        )
    return sorted(range(len(labels)), key=axes.__getitem__)


def _axis_of(label: str) -> str:
    label = re.sub(r"(?i)(?<![a-z])row$", "y", re.sub(r"(?i)(?<![a-z])col(umn)?$", "x", label))
    matches = (re.fullmatch(pattern, label) for pattern in _AXIS_LABELS)
    return next((match[1].lower() for match in matches if match), "")


def _numbers(key: str, label: Any, column: NDArray[Any]) -> NDArray[Any]:
    if column.dtype.kind in "iu" or not column.size:
        return column.astype(np.int64)  # Or signed beside unsigned would make floats.
    if column.dtype.kind == "f" and not np.isnan(column).any():
        return column
    items = column.reshape(-1).tolist()
    for row, item in enumerate(items):
        if isinstance(item, bool) or not isinstance(item, int | float | np.number) or item != item:
            raise SceneError(f"{key}: row {row} of the column {label!r} holds {item!r}, which is no number")
    return np.array(items).reshape(column.shape)
