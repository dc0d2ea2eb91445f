"""Nooks: stretches of ground that hold a character's body, but are too narrow to have a walkable cell."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pathing.cells.neighbours import DX, DZ, NO_CELL
from scene.support.arrays import Bools, Floats, Ints

NO_NOOK = -1
_MOVES = np.column_stack([DX, np.zeros(8), DZ])
_MOST_STRIDES = 400  # From a start. A nook that goes on from there counts as open.


class Strides(NamedTuple):
    """A row for each stride that nothing stopped."""

    rows: Ints  # Among those that were tried.
    ends: Floats  # (n, 3)
    heads: Ints  # The walkable cell that it ends on, or NO_CELL.
    is_open: Bools  # Whether it ends where the body cannot be followed, as by a further fall.
    is_void: Bools  # Whether it falls out of the level there.


class Nooks(NamedTuple):
    of_starts: Ints
    exits: Ints  # (m, 2): a nook, and a cell that it leads to.
    is_closed: Bools  # For each nook, whether it leads nowhere, unless to the void.
    brinks: Floats  # For each nook, a place where one falls from it into the void, or NaN.


def explored(starts: Floats, stride: float, step: float, strode: Callable[[Floats, Floats], Strides]) -> Nooks:
    """Walk every way from (n, 3) places, as far as the first walkable cells. `strode` takes places and moves."""
    from scipy.sparse import coo_matrix
    from scipy.sparse.csgraph import connected_components

    # Places within a stride and a step of each other are one spot, which is walked on from only once.
    numbers: dict[tuple[int, ...], int] = {}

    def visit(places: Floats) -> tuple[Ints, Ints, Floats]:
        """The spot of each place; and the spots that are new, with a place in each."""
        known = len(numbers)
        keys = np.floor(places / (stride, max(step, stride), stride)).astype(np.int64).tolist()
        spots = np.array([numbers.setdefault(tuple(key), len(numbers)) for key in keys], np.int64)
        distinct, rows = np.unique(spots, return_index=True)
        return spots, distinct[distinct >= known], places[rows[distinct >= known]]

    first_spots, frontier, places = visit(starts)
    # A body that is wedged where it starts gets nowhere, but that proves nothing.
    still = strode(places, np.zeros_like(places))
    joins, exits, open_spots = [], [], [np.delete(frontier, still.rows[~still.is_open])]
    void_spots, void_places = [], []
    for _ in range(_MOST_STRIDES):
        strides = strode(np.repeat(places, len(_MOVES), axis=0), np.tile(_MOVES * stride, (len(places), 1)))
        came_from = frontier[strides.rows // len(_MOVES)]
        is_out = strides.heads != NO_CELL
        goes_on = ~(is_out | strides.is_open | strides.is_void)
        exits.append(np.column_stack([came_from, strides.heads])[is_out])
        open_spots.append(came_from[is_out | strides.is_open])
        void_spots.append(came_from[strides.is_void])
        void_places.append(strides.ends[strides.is_void])
        spots, frontier, places = visit(strides.ends[goes_on])
        joins.append(np.array([came_from[goes_on], spots]))
        if not len(frontier):
            break
    pairs = np.hstack(joins)
    count, nooks = connected_components(
        coo_matrix((np.ones(pairs.shape[1]), pairs), (len(numbers),) * 2), directed=False
    )
    ways_out = np.vstack(exits)
    ways_out[:, 0] = nooks[ways_out[:, 0]]
    is_closed = np.bincount(nooks[np.concatenate([frontier, *open_spots])], minlength=count) == 0
    brinks = np.full((count, 3), np.nan)
    brinks[nooks[np.concatenate(void_spots)]] = np.vstack(void_places)
    return Nooks(nooks[first_spots], ways_out, is_closed, brinks)
