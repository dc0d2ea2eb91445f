"""diff: what an edit did to where a character can walk."""

import os
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pathing.audit.blockers import barred_steps
from pathing.audit.check.pockets import region_middles
from pathing.audit.diff.blame import Blame
from pathing.audit.diff.difference import Area, Difference, DifferenceInner
from pathing.audit.diff.revision import load_revision
from pathing.audit.subject import Level, Subject
from pathing.cells.cells import neighbour_windows
from pathing.grid import Grid
from pathing.routing.ends import End
from pathing.routing.find_path import find_path
from pathing.routing.route import Route
from pathing.routing.transitional import inside
from pathing.wording import extent, position
from scene import load_scene
from scene.errors import UnknownObjectError
from scene.formats.folders import only_level_in
from scene.support.arrays import Bools, Ints, read_only
from scene.support.words import listing

Window = tuple[slice, slice]


def diff(
    old: Level,
    new: Level | None = None,
    *,
    against: str | None = None,
    start: End = None,
    goal: End = None,
    **settings: Any,
) -> Difference:
    """Compare two versions of a level where their grids overlap. The result is true when walkability differs.

    Each is a Scene, a Grid or a file's path. `diff(path, against="HEAD")` compares a file with that git revision of
    it. The route runs between `start` and `goal`, or else each version's own ends. Keywords override `[grid]` keys.

    >>> from pathing import Scene, SceneObject
    >>> level = Scene([SceneObject("Crate", layer="UnWalk", shape="box", scale=0.5)])
    >>> print(diff(level, level.update("Crate", position=[1, 0, 0]), size=[3, 1]))
    1 cell opened, 1 closed
      'Crate' was moved from (0, 0, 0) to (1, 0, 0): opens 1 cell, closes 1 cell
    """
    if (new is None) == (against is None):
        raise ValueError("give either two levels, or one level and the git revision to compare it against")
    if against is not None:
        if not isinstance(old, str | os.PathLike):
            raise TypeError(f"a revision is looked up by the level's path, not by a {type(old).__name__}")
        new = load_scene(source := only_level_in(old))
        old = load_revision(source, against, present=new)
    assert new is not None
    before, after = Subject.of(old, settings), Subject.of(new, settings)
    return _compare(before.grid, after.grid, start, goal, tuple(_notes(before, after)))


def _compare(old: Grid, new: Grid, start: End, goal: End, notes: tuple[str, ...]) -> Difference:
    window, xs, zs = _overlap(old, new)
    was, now = old.walkable[np.ix_(xs, zs)], new.walkable[window]
    masks = np.zeros((3, *new.shape), dtype=bool)
    masks[0][window], masks[1][window], masks[2][window] = True, now & ~was, was & ~now

    def in_both(mask: Bools) -> tuple[Ints, Ints]:
        """The old and the new cells under a mask over the window."""
        x, z = np.nonzero(mask)
        return np.column_stack([xs[x], zs[z]]), np.column_stack([x + window[0].start, z + window[1].start])

    blame = Blame(old, new)
    blame.cells("opened", *in_both(now & ~was))
    blame.cells("closed", *in_both(was & ~now))
    steps = [0, 0]
    for direction in range(4) if old._inner.layout.width == new._inner.layout.width else ():
        here, there = neighbour_windows(direction)
        open_ends = np.zeros_like(now)
        open_ends[here] = (was & now)[here] & (was & now)[there]
        barred = barred_steps(old, direction)[np.ix_(xs, zs)], barred_steps(new, direction)[window]
        for side in (0, 1):
            tails = in_both(open_ends & barred[side] & ~barred[1 - side])
            blame.steps(side, tails, direction)
            steps[side] += len(tails[0])
    labels = old.regions[np.ix_(xs, zs)][was & now], new.regions[window][was & now]
    pairs = np.column_stack(np.divmod(np.unique(labels[0].astype(np.int64) << 32 | labels[1]), 1 << 32))
    routes = _route(old, start, goal), _route(new, start, goal)
    if routes == (None, None) and not (start is None and goal is None):
        find_path(new, *_ends(new, start, goal))  # Raises, saying which end is at fault.
    if not masks[0].all() or was.size < old.walkable.size:
        corners = new._inner.layout.to_world(np.array([(span.start, span.stop) for span in window]).T - 0.5)
        if unseen := blame.beyond(*corners):
            notes += (f"Edited wholly outside the overlap, and so not compared: {listing(unseen)}.",)
    compared, opened, closed = (read_only(mask) for mask in masks)
    areas = _pieces(new, pairs), _pieces(old, pairs[:, ::-1])
    inner = DifferenceInner(new, compared.ravel(), opened.ravel(), closed.ravel())
    return Difference(
        old, new, compared, opened, closed, steps[0], steps[1], blame.changes(), *areas, *routes, notes, inner
    )


def _overlap(old: Grid, new: Grid) -> tuple[Window, Ints, Ints]:
    """The new cells whose centres lie on the old grid, and the old x and z under each of their columns and rows."""
    spans, under = [], []
    for axis in (0, 1):
        at = (new._inner.layout.centers(axis) - old._inner.layout.corner[axis]) / old._inner.layout.width
        shared = np.flatnonzero((at + 1e-9 >= 0) & (at + 1e-9 < old.shape[axis]))
        if not len(shared):
            raise ValueError(f"the grids do not overlap: the old one {extent(old)}, and the new one {extent(new)}")
        spans.append(slice(int(shared[0]), int(shared[-1]) + 1))
        under.append((at[shared] + 1e-9).astype(np.int64))
    return (spans[0], spans[1]), under[0], under[1]


def _pieces(grid: Grid, pairs: NDArray[np.int64]) -> tuple[Area, ...]:
    """The regions of `grid` that are one region in the other version, but for the player's or else the largest.

    `pairs` holds the region there and the region here of each cell that is walkable in both, without repeats.
    """
    split = pairs[np.bincount(pairs[:, 0])[pairs[:, 0]] > 1]
    if not len(split):
        return ()
    sizes, middles = region_middles(grid.regions)
    ends = {"player": grid.scene.player, "target": grid.scene.target} if grid.scene else {}
    homes = {name: grid.regions[cell] for name, at in ends.items() if at and inside(grid, cell := grid.cell_at(at))}
    whole, piece = split[np.lexsort((-sizes[split[:, 1]], split[:, 1] != homes.get("player", -1), split[:, 0]))].T
    others = sorted(set(piece[1:][whole[1:] == whole[:-1]].tolist()), key=lambda region: (-sizes[region], region))
    return tuple(
        Area(int(sizes[region]), grid.center_of(middles[region]), tuple(n for n, at in homes.items() if at == region))
        for region in others
    )


def _ends(grid: Grid, start: End, goal: End) -> tuple[End, End]:
    own = (grid.scene.player, grid.scene.target) if grid.scene else (None, None)
    return own[0] if start is None else start, own[1] if goal is None else goal


def _route(grid: Grid, start: End, goal: End) -> Route | None:
    ends = _ends(grid, start, goal)
    try:
        return None if any(end is None for end in ends) else find_path(grid, *ends)
    except UnknownObjectError:
        return None  # The end may be an object that only one version has.


def _notes(before: Subject, after: Subject) -> Iterator[str]:
    old, new = before.grid, after.grid
    asked = before.asked.plain(), after.asked.plain()
    for key in {**asked[0], **asked[1]}:
        was, now = (keys.get(key, "unset") for keys in asked)
        if was != now and (key not in ("center", "size") or old.settings[key] != new.settings[key]):
            was, now = (list(value) if isinstance(value, tuple) else value for value in (was, now))
            yield f"The grid's {key} was {was} and is now {now}."
    offsets = (np.array(new._inner.layout.corner) - old._inner.layout.corner) / new._inner.layout.width
    if old._inner.layout.width != new._inner.layout.width or np.abs(offsets - offsets.round()).max() > 1e-4:
        yield "The cells do not line up, so each new cell is compared with the old one under its centre."
    elif old.shape != new.shape or offsets.round().any():
        yield f"The grids are compared where they overlap: the old one {extent(old)}, and the new one {extent(new)}."
    for name in ("player", "target") if old.scene and new.scene else ():
        was, now = (
            "absent" if at is None else f"at {position(at)}" for at in (getattr(g.scene, name) for g in (old, new))
        )
        if was != now:
            yield f"The {name} was {was} and is now {now}."
