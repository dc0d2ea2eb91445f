"""Gaps: stretches of edge where a character falls out of the level, and whether the level is otherwise enclosed."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pathing.audit.check.falls import Falls
from pathing.audit.check.traps import middle_of
from pathing.audit.subject import Subject
from pathing.cells.steps import ALL_STEPS
from pathing.scan.rules import USUAL_STEP
from pathing.search.link_table import grouped
from scene.support.arrays import Bools, Floats, Ints
from scene.support.values import Vector

_MOST_OPEN = 1 / 3  # As a share of a level's outline. A yard that lacks one of its four walls is still a yard.
_MOST_BREACHED = 0.1  # The same, for walls that have ground outside them.
_LEAST_VIEWS = 3  # Of eight directions, those in which a cell outside the walls looks straight to the void.
_LEAST_YARD = 64.0  # Square metres. Walls round less, on wider ground, are a house or a pen.
_THICKEST_WALL = 2.0  # Metres.


class VoidGap(NamedTuple):
    cells: Ints  # Those along it.
    position: Vector
    length: float  # Metres along the edge, roughly.


def gaps_of(subject: Subject, cells: Ints, places: Floats) -> Iterator[VoidGap]:
    """Merge n places, each of which belongs to a cell, into gaps. The longest comes first."""
    from scipy.sparse import coo_matrix
    from scipy.sparse.csgraph import connected_components
    from scipy.spatial import cKDTree

    if not len(cells):
        return
    width, rules = subject.cells.layout.width, subject.rules
    # Many pushes end at much the same place. Heights count for less, since an edge may climb with the ground.
    spots, spot_of = np.unique(np.rint(places * (2, 1, 2) / width), axis=0, return_inverse=True)
    pairs = cKDTree(spots).query_pairs(3 + rules.radius / width, output_type="ndarray")
    count, labels = connected_components(coo_matrix((np.ones(len(pairs)), pairs.T), (len(spots),) * 2), directed=False)
    begins, rows = grouped(labels[spot_of.ravel()], count, np.arange(len(cells)))
    gaps = []
    for own in np.split(rows, begins[1:-1]):
        along = np.unique(cells[own])
        x, y, z = places[own[middle_of(places[own])]].tolist()
        # A gap is wider than the row of cells along it, by the room that the body takes.
        gaps.append(VoidGap(along, (x, y, z), (len(along) - 1) * width + 2 * rules.radius))
    yield from sorted(gaps, key=lambda gap: -gap.length)


def unmeant_gaps(subject: Subject, reached: Bools, void: Falls, unwalled: Ints, ends: Ints) -> Iterator[VoidGap]:
    """The gaps of a level that is otherwise enclosed.

    `void` has the falls out of it, and `unwalled` the cells past which nothing stops one, whatever lies beyond.
    `ends` are the cells of the player and the target.
    """
    if not len(void.tails):
        return
    cells = subject.cells
    if np.isin(_outline(subject, reached), cells.faces_of(unwalled)).mean() <= _MOST_OPEN:
        yield from gaps_of(subject, void.tails, void.brinks)
        return
    # The ground may go on outside the walls. Then the gap is where one gets through those.
    outside = _outside(subject, reached, void.tails)
    inside = reached & ~outside
    if not inside[ends].all():
        return
    if inside.sum() < outside.sum():
        inside = _piece_with(subject, inside, ends[0])
        if not _is_the_whole_level(subject, inside, outside, ends):
            return
    steps = subject.grid._inner.graph().steps
    leads_out = [(steps >> way & 1 != 0) & cells.of_neighbours(outside, way, False) for way in range(0, 8, 2)]
    breach = np.flatnonzero(inside & np.any(leads_out, axis=0))
    if len(breach) <= _MOST_BREACHED * len(_outline(subject, inside)):
        yield from gaps_of(subject, breach, cells.centers(breach))


def _piece_with(subject: Subject, area: Bools, cell: int) -> Bools:
    """The part of an area that hangs together with one of its cells, as seen from above."""
    from scipy.ndimage import label

    x, z = subject.cells.columns(np.flatnonzero(area)).T
    plan = np.zeros(subject.cells.layout.shape, dtype=bool)
    plan[x, z] = True
    pieces = label(plan)[0]
    piece = area.copy()
    piece[area] = pieces[x, z] == pieces[tuple(subject.cells.columns(np.array([cell]))[0])]
    return piece


def _is_the_whole_level(subject: Subject, yard: Bools, outside: Bools, ends: Ints) -> bool:
    """Whether a yard holds the player, the target and all else, so that the ground round it is a mere base."""
    cells = subject.cells
    if len(np.unique(ends)) < 2 or not yard[ends].all() or yard.sum() * cells.layout.width**2 < _LEAST_YARD:
        return False
    bounds = subject.index.bounds()
    standing = bounds[bounds[:, 4] > np.median(cells.heights[outside]) + USUAL_STEP]
    things = np.vstack([standing.reshape(-1, 3), *(agent.position for agent in subject.scene.agents)])[:, ::2]
    places = cells.centers(np.flatnonzero(yard))[:, ::2]
    margin = _THICKEST_WALL + subject.rules.radius + cells.layout.width
    return bool(((things >= places.min(axis=0) - margin) & (things <= places.max(axis=0) + margin)).all())


def _outline(subject: Subject, area: Bools) -> Ints:
    """The face cell of each column of an area that is seen first from the north, south, east or west."""
    cells = subject.cells
    plan = np.zeros(cells.face_count, dtype=bool)
    plan[cells.faces_of(np.flatnonzero(area))] = True
    plan, faces = cells.face(plan), cells.face(np.arange(cells.face_count))
    seen = []
    for flags, numbers in (
        (plan, faces),
        (plan[:, ::-1], faces[:, ::-1]),
        (plan.T, faces.T),
        (plan.T[:, ::-1], faces.T[:, ::-1]),
    ):
        rows = np.flatnonzero(flags.any(axis=1))
        seen.append(numbers[rows, flags.argmax(axis=1)[rows]])
    return np.concatenate(seen)


def _outside(subject: Subject, reached: Bools, brinks: Ints) -> Bools:
    """The cells from which a straight walk leads to a brink in several directions."""
    cells, steps = subject.cells, subject.grid._inner.graph().steps
    views = np.zeros(len(cells), np.uint8)
    brinks = np.unique(brinks[steps[brinks] != ALL_STEPS])
    for way in range(8):
        walkers = brinks[steps[brinks] >> (way ^ 4) & 1 == 0]
        while len(walkers):
            views[walkers] += 1
            walkers = cells.neighbours(walkers[steps[walkers] >> way & 1 != 0], way)
    return reached & (views >= _LEAST_VIEWS)
