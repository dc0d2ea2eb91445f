"""A grid's cells as they are numbered in right-handed axes, where X runs the other way."""

import numpy as np

from pathing.cells.cells import Cells
from pathing.cells.layout import Layout
from pathing.cells.links import all_links
from pathing.cells.neighbours import DIRECTION_OF, DX, DZ, NO_CELL, REGULAR
from pathing.cells.stack import Stack
from scene.support.arrays import Bytes, Ints, read_only

_DIRECTIONS = DIRECTION_OF[1 - DX, 1 + DZ]  # What each direction becomes.
# What each byte with a bit for each direction becomes.
_BITS = ((np.arange(256)[:, None] >> np.arange(8) & 1) << _DIRECTIONS).sum(axis=1).astype(np.uint8)


def mirrored(cells: Cells, steps: Bytes) -> tuple[Cells, Bytes]:
    """The cells and their legal steps, with X negated. Doing that twice gives them back.

    The bits of `barred` turn with their directions, so what is mirrored once is for a file, and not for searching.
    """
    (x, z), width, (nx, nz) = cells.layout
    faces = np.arange(nx * nz).reshape(nx, nz)[::-1].reshape(-1)
    hidden = faces[cells.stack.hidden] if cells.stack else faces[:0]
    old = np.concatenate([faces, nx * nz + np.argsort(hidden, kind="stable")])  # Each cell's old number, by its new.
    new = np.empty_like(old)
    new[old] = np.arange(len(old))
    arrays = {name: array[old] for name, array in cells.arrays.items()}
    if "barred" in arrays:
        arrays["barred"] = _BITS[arrays["barred"]]
    stack = cells.stack and _stack(cells.stack, np.sort(hidden), old, new)
    links = cells.links
    if links is not None:
        links = all_links([links._replace(tails=new[links.tails], heads=new[links.heads])])
    layout = Layout((0.0 - (x + nx * width), z), width, (nx, nz))
    return Cells(layout, cells.default_height, stack=stack, links=links, **arrays), _BITS[steps[old]]


def _stack(stack: Stack, hidden: Ints, old: Ints, new: Ints) -> Stack:
    rows = stack.rows[old]
    irregular = rows != REGULAR
    table = stack.table[rows[irregular]][:, _DIRECTIONS]
    table = np.ascontiguousarray(np.where(table == NO_CELL, NO_CELL, new[table]), np.int32)
    rows[irregular] = np.arange(len(table))
    return Stack(*map(read_only, (hidden.astype(np.int32), rows, table, stack.void[old[: len(stack.void)]])))
