"""Traps: places that a character can get into, and from which it cannot get to its goal with every key in hand."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pathing.audit.keys.faults import KeyFaults
from pathing.audit.keys.progress import Goal
from pathing.search.link_table import grouped
from scene.support.arrays import Bools, Floats, Ints


class Trap(NamedTuple):
    cells: Ints
    middle: int  # One of them.
    way_in: tuple[int, int]  # The cells from which and on which it is entered.
    can_squeeze_out: bool  # Whether the body gets out by a way that the cells are too coarse for.


def traps_of(visits: KeyFaults, goal: Goal, squeezes: tuple[Ints, Ints]) -> Iterator[Trap]:
    """The traps, largest first. `squeezes` are pairs of cells between which the body walks although no step does."""
    from scipy.sparse.csgraph import connected_components

    progress, cells = visits.progress, visits.locks.opened.cells
    usable = progress.usable(visits.openable)
    is_safe = _leading_to(visits, usable, goal.regions)
    is_trap = visits.reached & ~is_safe
    if not is_trap.any():
        return
    sources, targets = progress.sources, progress.targets
    count, labels = connected_components(progress.matrix(usable & is_trap[sources] & is_trap[targets]), directed=False)
    trapped = np.flatnonzero(np.append(is_trap, False)[progress.regions])
    begins, trapped = grouped(labels[progress.regions[trapped]], count, trapped)
    entries = np.flatnonzero(usable & (visits.reached & is_safe)[sources] & is_trap[targets])
    first_entries, entries = grouped(labels[targets[entries]], count, entries)
    inside, outside = (progress.regions[ends] for ends in squeezes)
    has_a_squeeze = np.bincount(labels[inside[is_safe[outside]]], minlength=count) > 0
    entered = np.flatnonzero(np.diff(first_entries))
    for label in entered[np.argsort(-np.diff(begins)[entered], kind="stable")].tolist():
        own, move = trapped[begins[label] : begins[label + 1]], entries[first_entries[label]]
        way_in = int(progress.moves.tails[move]), int(progress.moves.heads[move])
        yield Trap(own, int(own[middle_of(cells.centers(own))]), way_in, bool(has_a_squeeze[label]))


def middle_of(points: Floats) -> int:
    """The row of the point that is nearest to the mean of them all."""
    return int(np.linalg.norm(points - points.mean(axis=0), axis=1).argmin())


def _leading_to(visits: KeyFaults, usable: Bools, regions: Ints) -> Bools:
    from scipy.sparse.csgraph import dijkstra

    return np.isfinite(dijkstra(visits.progress.matrix(usable).T, indices=regions, min_only=True, unweighted=True))
