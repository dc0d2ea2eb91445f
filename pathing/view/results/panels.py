"""Laying several drawings out side by side."""

import math


def columns_for(count: int) -> int:
    """How many of `count` panels go in a row.

    >>> [columns_for(count) for count in (1, 2, 3, 4, 6, 8, 9)]
    [1, 2, 3, 2, 3, 4, 3]
    """
    return count if count <= 3 else 4 if count in (7, 8) else math.ceil(math.sqrt(count))


def size_for(count: int) -> tuple[int, int]:
    """The width and height, in pixels, of a picture of `count` panels."""
    rows = math.ceil(count / columns_for(count))
    return (1280, 800) if count == 1 else (1560, 640 if rows == 1 else 450 * rows if rows == 2 else 350 * rows)
