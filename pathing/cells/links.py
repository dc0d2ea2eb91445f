"""Links: one-way moves between cells that need not be neighbours, such as ladders, teleports, drops and jumps."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scene.support.arrays import Floats, Ints

KINDS = ("link", "drop", "jump")
WRITTEN, DROP, JUMP = range(3)


class Links(NamedTuple):
    """A row for each link; one that goes both ways has two. A link may be taken while both its cells are walkable."""

    tails: Ints
    heads: Ints  # Never a link's own tail.
    cost: Floats  # Metres, above 0.
    seconds: Floats  # In a simulation; NaN where the agent's speed decides.
    kind: Ints  # An index into KINDS.
    name: NDArray[np.object_]  # Text, or None.

    def where(self, rows: Any) -> "Links":
        """The links that a mask or an array of rows selects."""
        return Links(*(column[rows] for column in self))


def links_of(
    tails: Any, heads: Any, cost: Any, *, seconds: Any = np.nan, kind: Any = WRITTEN, name: Any = None
) -> Links:
    """One value may stand for a whole column."""
    columns = (tails, heads, cost, seconds, kind, name)
    types = (np.int64, np.int64, np.float64, np.float64, np.int64, object)
    return Links(*(np.full(len(tails), column, dtype) for column, dtype in zip(columns, types, strict=True)))


def all_links(parts: Sequence[Links]) -> Links | None:
    """Several tables as one, sorted by tail, then head, then cost; None if there is no link in them."""
    if not any(len(part.tails) for part in parts):
        return None
    links = Links(*map(np.concatenate, zip(*parts, strict=True)))
    return links.where(np.lexsort((links.cost, links.heads, links.tails)))


def same_links(ours: Links | None, theirs: Links | None) -> bool:
    if ours is None or theirs is None:
        return ours is theirs
    return all(np.array_equal(a, b, equal_nan=a.dtype == float) for a, b in zip(ours, theirs, strict=True))
