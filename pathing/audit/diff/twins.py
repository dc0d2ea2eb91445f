"""Which cell of one version of a level is which of the other, and the steps and links that only one of them has."""

import numpy as np

from pathing.audit.subject import Subject
from pathing.cells.cells import Cells
from pathing.cells.links import WRITTEN, Links, links_of
from pathing.cells.neighbours import NO_CELL
from pathing.cells.stack import SUNK
from scene.support.arrays import Ints


def twins_of(ours: Subject, theirs: Subject) -> Ints:
    """For each of our cells, theirs in the same place, or NO_CELL. Among storeys, the heights must agree."""
    own, other = ours.cells, theirs.cells
    twins = own.counterparts(other)
    if own.stack is None and other.stack is None:
        return twins
    cells = np.flatnonzero(twins != NO_CELL)
    points, heights = own.centers(cells), other.heights[twins[cells]]
    # Cells that do not line up meet a slope at different heights.
    slack = SUNK if own.layout == other.layout else ours.rules.greatest_rise(other.layout.width) + SUNK
    same = (np.abs(heights - points[:, 1]) <= slack) & ~ours.void[cells] & ~theirs.void[twins[cells]]
    # The floor under a new doorstep is no twin of the old floor; the doorstep is.
    points[:, 1] = heights
    same &= own.walkable[cells] | (own.at(points) == cells)
    twins[cells[~same]] = NO_CELL
    return twins


def lost_steps(ours: Cells, theirs: Cells, twins: Ints) -> tuple[Ints, Ints]:
    """The tails and heads of our steps that they lack. `twins` has only cells that are walkable in both."""
    lost = [np.empty((2, 0), np.int64)]
    may_differ = ours.layout.width == theirs.layout.width and (theirs.barred is not None or theirs.stack is not None)
    for direction in range(4) if may_differ else ():
        onward = ours.of_neighbours(twins, direction, NO_CELL)
        tails = np.flatnonzero((twins != NO_CELL) & (onward != NO_CELL) & ~ours.barred_towards(direction))
        is_lost = theirs.barred_towards(direction)[twins[tails]]
        if ours.stack or theirs.stack:
            is_lost |= theirs.neighbours(twins[tails], direction) != onward[tails]
        lost.append(np.array([tails[is_lost], ours.neighbours(tails[is_lost], direction)]))
    tails, heads = np.hstack(lost)
    return tails, heads


def lost_links(ours: Cells, theirs: Cells, twins: Ints) -> Links:
    """Our links that can be taken, lie within their grid, and cannot be taken there."""
    own, other = _usable(ours), _usable(theirs)
    inside = [theirs.at(ours.centers(ends)) != NO_CELL for ends in (own.tails, own.heads)]
    # Which cells a drop or a jump joins depends on how the cells lie.
    comparable = (own.kind == WRITTEN) | (ours.layout.width == theirs.layout.width)
    tails, heads = twins[own.tails], twins[own.heads]
    kept = np.isin(tails * len(theirs) + heads, other.tails * len(theirs) + other.heads) & (heads != NO_CELL)
    if ours.layout.width != theirs.layout.width:
        names = set(other.name[other.kind == WRITTEN])
        kept |= np.array([name in names for name in own.name], dtype=bool)
    return own.where(inside[0] & inside[1] & comparable & ~kept)


def _usable(cells: Cells) -> Links:
    links = cells.links or links_of([], [], 1.0)
    return links.where(cells.walkable[links.tails] & cells.walkable[links.heads])
