"""The axes in which points are typed and shown: the scene's own, or the right-handed ones of model files.

The two differ in the sign of X. Nothing is computed in the second: a point is converted where it is read from the
user, or put into words or a file. Each conversion is its own inverse.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

# A setting of the process, like the warning filters, so that sentences made on any thread agree.
_asked = [False]


@contextmanager
def showing(*, right_handed: bool) -> Iterator[None]:
    _asked.append(right_handed)
    try:
        yield
    finally:
        _asked.pop()


def is_right_handed() -> bool:
    return _asked[-1]


def shown_point(point: Any) -> tuple[float, ...]:
    """A point, taken from the scene's axes to the user's, or back.

    >>> with showing(right_handed=True):
    ...     shown_point([1, 2, 3]), shown_span(1, 4), shown_column((0, 2), (10, 5))
    ((-1.0, 2.0, 3.0), (-4.0, -1.0), (9, 2))
    """
    x, *others = map(float, point)
    return 0.0 - x if is_right_handed() else x, *others


def shown_span(low: float, high: float) -> tuple[float, float]:
    """The least and the greatest X of something."""
    return (0.0 - high, 0.0 - low) if is_right_handed() else (low, high)


def shown_column(column: Any, shape: tuple[int, int]) -> tuple[int, int]:
    """A column of a grid of that shape. In either axes, columns are counted from the least X."""
    x, z = map(int, column)
    return shape[0] - 1 - x if is_right_handed() else x, z


def shown_face(values: Any) -> Any:
    """An [x, z] array, indexed by the columns that `shown_column` gives."""
    return values[::-1] if is_right_handed() else values
