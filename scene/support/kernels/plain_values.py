"""Values as interpreted kernels see them: Python's numbers, and arrays whose writes can be undone.

numpy's own scalars would be slower, and would overflow where numba widens them.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

# Each write of the running kernel, as the array, the index and what was there before.
JOURNAL: list[tuple[Any, Any, Any]] = []


class Array:
    """Only what is defined here can be done to it, so no write escapes the journal."""

    __slots__ = ("array", "full_index", "item", "shape", "table")
    __bool__ = __eq__ = __ne__ = None  # type: ignore[assignment]

    def __init__(self, array: np.ndarray) -> None:
        self.array = array
        self.shape = array.shape
        self.item = array.item
        # The kind of index that may pick out one number.
        self.full_index = None if array.dtype.names else int if array.ndim == 1 else tuple
        # The quickest way to read `[row, column]`.
        is_table = array.ndim == 2 and not array.dtype.names and array.flags.aligned
        self.table: Any = array.data if is_table else self

    def __getitem__(self, index: Any) -> Any:
        if type(index) is self.full_index:
            try:
                return self.item(index)
            except (TypeError, ValueError):  # It picks out a slice or a row.
                pass
        return to_plain(self.array[index])

    def __setitem__(self, index: Any, value: Any) -> None:
        before = self[index]
        JOURNAL.append((self.array, index, before if type(before) in _NUMBERS else to_numpy(before).copy()))
        try:
            self.array[index] = value if type(value) in _NUMBERS else to_numpy(value)
        except OverflowError:  # Compiled code keeps the low bits.
            self.array[index] = np.uint64(value & (2**64 - 1)).astype(self.array.dtype)

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(self.shape[0]))

    @property
    def size(self) -> int:
        return self.array.size

    @property
    def dtype(self) -> Any:
        return self.array.dtype

    def view(self, dtype: Any) -> "Array":
        return Array(self.array.view(dtype))

    def reshape(self, *shape: Any) -> "Array":
        return Array(self.array.reshape(*shape))

    def copy(self) -> "Array":
        return Array(self.array.copy())


class Record:
    """A row of a structured array. Its fields are items and attributes alike."""

    __slots__ = ("_row",)
    _row: np.void

    def __init__(self, row: np.void) -> None:
        object.__setattr__(self, "_row", row)

    def __getitem__(self, field: str) -> Any:
        return to_plain(self._row[field])

    def __setitem__(self, field: str, value: Any) -> None:
        before = self._row[field]
        JOURNAL.append((self._row, field, before.copy() if type(before) is np.ndarray else before))
        self._row[field] = value if type(value) in _NUMBERS else to_numpy(value)

    __getattr__ = __getitem__
    __setattr__ = __setitem__


_NUMBERS = frozenset((int, float, bool))
_CONVERSIONS: dict[type, Any] = {np.ndarray: Array, np.void: Record, np.bool_: bool, np.float32: float}
_CONVERSIONS |= {np.float64: float} | {np.dtype(code).type: int for code in np.typecodes["AllInteger"]}


def to_plain(value: Any) -> Any:
    if convert := _CONVERSIONS.get(type(value)):
        return convert(value)
    if isinstance(value, tuple):
        return tuple.__new__(type(value), map(to_plain, value))
    return Array(value) if isinstance(value, np.ndarray) else value


def to_numpy(value: Any) -> Any:
    if isinstance(value, Array):
        return value.array
    if isinstance(value, Record):
        return value._row
    if isinstance(value, tuple):
        return tuple.__new__(type(value), map(to_numpy, value))
    return value


def undo_writes() -> None:
    for array, index, before in reversed(JOURNAL):
        if array.flags.writeable:  # Or else this is the write that failed.
            array[index] = before
