"""The `tiles` shape: a map of 1 m squares, each either a wall or empty."""

from typing import Any

import numpy as np

from scene.errors import SceneError
from scene.support import values
from scene.support.arrays import Bools, Floats, read_only
from scene.support.limits import MAX_CELLS

# Touching counts as overlap, so a wall stops this many metres short of the test sphere in the next tile.
INSET = 0.01


def read_tiles(key: str, value: Any) -> Bools:
    """Return the walls, indexed [x, z], from such an array or from rows of `#` and `.` as seen from above.

    >>> read_tiles("tiles", ["#.", ".."]).tolist()
    [[False, True], [False, False]]
    """
    if isinstance(value, np.ndarray) and value.dtype == bool and value.ndim == 2:
        walls = value.copy()
    else:
        listed = value.split() if isinstance(value, str) else values.sequence(key, value)
        rows = [values.text(f"each row of {key}", row) for row in listed]
        for count, row in enumerate(rows, 1):
            if len(row) != len(rows[0]) or row.strip("#."):
                raise values.wrong(f"row {count} of {key}", f"{len(rows[0])} characters, each # or .", row)
        page = np.frombuffer("".join(rows).encode(), np.uint8).reshape(len(rows), len(rows[0]) if rows else 0)
        walls = np.ascontiguousarray((page == ord("#"))[::-1].T)
    if not 0 < walls.size <= MAX_CELLS:
        raise SceneError(f"{key} must hold from 1 to {MAX_CELLS:,} tiles, not {walls.size:,}")
    return read_only(walls)


def tile_rows(walls: Bools) -> list[str]:
    """The inverse of `read_tiles`."""
    return [row.tobytes().decode() for row in np.where(walls.T[::-1], np.uint8(ord("#")), np.uint8(ord(".")))]


def tile_boxes(walls: Bools, height: float) -> tuple[Floats, Floats]:
    """Cover the walls with inset boxes that stand on y = 0. Returns their (n, 3) centres and half sizes."""
    edges = np.diff(walls.astype(np.int8), axis=1, prepend=np.int8(0), append=np.int8(0))
    (x, z_from), z_to = np.nonzero(edges > 0), np.nonzero(edges < 0)[1]
    # Equal runs in neighbouring columns join into one box.
    order = np.lexsort((x, z_to, z_from))
    x, z_from, z_to = x[order], z_from[order], z_to[order]
    begins = np.ones(len(x), dtype=bool)
    begins[1:] = (np.diff(x) != 1) | (np.diff(z_from) != 0) | (np.diff(z_to) != 0)
    ends = np.roll(begins, -1)
    count = int(begins.sum())
    low = np.column_stack([x[begins] + INSET, np.zeros(count), z_from[begins] + INSET])
    high = np.column_stack([x[ends] + 1 - INSET, np.full(count, height), z_to[ends] - INSET])
    return (low + high) / 2, (high - low) / 2
