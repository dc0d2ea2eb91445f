"""Where a level plane cuts colliders: the outline, and the faces that close the cut so that walls look solid."""

from typing import NamedTuple

import numpy as np

from pathing.cells.cells import Cells
from pathing.cells.neighbours import NO_CELL
from pathing.cells.stack import SUNK
from pathing.view.drawing.parts import Indices
from pathing.view.drawing.shading import components, welded
from scene.support.arrays import Bools, Floats, Ints

_MOST_CROSSINGS = 1_000_000  # Of a side and a slab. A more intricate section gets only its outline.


class Section(NamedTuple):
    """In plan, as X and Z."""

    sides: Floats  # (n, 2, 2)
    faces: Floats  # (n, 4, 2)


NO_SECTION = Section(np.empty((0, 2, 2)), np.empty((0, 4, 2)))


def section_of(
    vertices: Floats, triangles: Indices, owners: Indices, height: float, may_be_room: Bools, cells: Cells | None
) -> Section:
    """Cut triangles, of which triangle i belongs to collider `owners[i]`.

    Only closed outlines are filled. That of a collider which `may_be_room`, as a mesh seen from inside is, stays open
    unless `cells` show that nobody walks there.
    """
    is_above = (vertices[:, 1] > height)[triangles]
    crossed = is_above.any(axis=1) & ~is_above.all(axis=1)
    if not crossed.any():
        return NO_SECTION
    points = _crossings(vertices[triangles[crossed]], is_above[crossed], height).reshape(-1, 2).round(7)
    owners = owners[crossed]
    tails, heads = welded(points, owners.repeat(2)).reshape(-1, 2).T
    outlines = components(tails, heads, len(points))
    loose_ends = np.bincount(tails, minlength=len(points)) != np.bincount(heads, minlength=len(points))
    is_closed = np.bincount(outlines, loose_ends) == 0
    kept, heads = _straightened(points, tails, heads)
    sides, owners, outlines = points[np.column_stack([tails[kept], heads])], owners[kept], outlines[tails[kept]]
    closed = np.flatnonzero(is_closed[outlines])
    faces, bounded_by = _trapezoids(sides[closed], owners[closed])
    is_room = _are_rooms(faces, outlines[closed][bounded_by], height, cells) & may_be_room[owners[closed][bounded_by]]
    return Section(sides, faces[~is_room])


def _crossings(corners: Floats, is_above: Bools, height: float) -> Floats:
    """(n, 2, 2): from where each triangle's border rises through the plane to where it comes down again."""
    rows, next_is_above = np.arange(len(corners)), np.roll(is_above, -1, axis=1)
    rising, falling = (~is_above & next_is_above).argmax(axis=1), (is_above & ~next_is_above).argmax(axis=1)
    # Always from the lower end, so that the two triangles of an edge get the very same point.
    low = corners[rows[:, None], np.column_stack([rising, (falling + 1) % 3])]
    high = corners[rows[:, None], np.column_stack([(rising + 1) % 3, falling])]
    share = (height - low[..., 1:2]) / (high - low)[..., 1:2]
    return (low + share * (high - low))[..., ::2]


def _straightened(points: Floats, tails: Ints, heads: Ints) -> tuple[Ints, Ints]:
    """Join sides that run on in a line, as those of a wall's two triangles do. Returns those left, and their heads."""
    real = np.flatnonzero(tails != heads)
    tails, heads = tails[real], heads[real]
    along = points[heads] - points[tails]
    along /= np.linalg.norm(along, axis=1, keepdims=True)
    arriving, leaving = np.zeros((2, len(points), 2))
    arriving[heads], leaving[tails] = along, along
    is_plain = (np.bincount(tails, minlength=len(points)) == 1) & (np.bincount(heads, minlength=len(points)) == 1)
    is_passed = is_plain & (np.abs(arriving - leaving).max(axis=1) < 1e-4)
    onward = np.arange(len(points))
    onward[tails[is_passed[tails]]] = heads[is_passed[tails]]
    for _ in range(len(points).bit_length()):
        onward = onward[onward]
    return real[~is_passed[tails]], onward[heads[~is_passed[tails]]]


def _trapezoids(sides: Floats, owners: Indices) -> tuple[Floats, Ints]:
    """Fill each owner's closed outlines by the nonzero winding rule, in slabs between the X of their corners.

    Returns (n, 4, 2) corners, and for each trapezoid the side that bounds it towards -Z.
    """
    borders, ranks = np.unique(np.column_stack([owners.repeat(2), sides[..., 0].ravel()]), axis=0, return_inverse=True)
    ranks = ranks.reshape(-1, 2)
    spans = np.ptp(ranks, axis=1)
    if spans.sum() > _MOST_CROSSINGS:
        spans[:] = 0
    side = np.arange(len(sides)).repeat(spans)
    slab = ranks.min(axis=1)[side] + np.arange(len(side)) - (np.cumsum(spans) - spans)[side]
    x = borders[slab[:, None] + np.array([0, 1]), 1]
    start, run = sides[side, 0], sides[side, 1] - sides[side, 0]
    z = start[:, 1:] + (x - start[:, :1]) * run[:, 1:] / run[:, :1]
    order = np.lexsort((z.sum(axis=1), slab))
    inside = np.flatnonzero(np.cumsum(np.sign(run[order, 0])))  # The sum is back at 0 after each slab.
    near, far = order[inside], order[inside + 1]
    crossings = np.stack([x, z], axis=-1)
    return np.concatenate([crossings[near], crossings[far, ::-1]], axis=1), side[near]


def _are_rooms(faces: Floats, outlines: Ints, height: float, cells: Cells | None) -> Bools:
    """For each face, whether most of what its outline encloses has a walkable cell next under it."""
    if cells is None or not len(faces):
        return np.ones(len(faces), bool)
    areas = (faces[:, 1, 0] - faces[:, 0, 0]) * (faces[:, 2:, 1] - faces[:, :2, 1]).mean(axis=1)
    open_areas = np.zeros(len(faces))
    for shares in np.array([(9, 3, 1, 3), (3, 9, 3, 1), (1, 3, 9, 3), (3, 1, 3, 9)]) / 16:
        under = cells.at(np.insert(shares @ faces, 1, height - SUNK, axis=1))
        open_areas += areas / 4 * ((under != NO_CELL) & cells.walkable[under] & (cells.heights[under] <= height))
    return (np.bincount(outlines, open_areas) > np.bincount(outlines, areas) / 2)[outlines]
