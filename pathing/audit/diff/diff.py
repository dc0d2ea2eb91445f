"""diff: what an edit did to where a character can walk."""

import os
from collections.abc import Iterator
from typing import Any

import numpy as np

from pathing.audit.diff.blame import NEW, OLD, Blame
from pathing.audit.diff.difference import Area, Difference, DifferenceInner
from pathing.audit.diff.revision import load_revision
from pathing.audit.subject import Level, Subject
from pathing.cells.neighbours import NO_CELL
from pathing.grid import Grid
from pathing.routing.ends import End
from pathing.routing.find_path import find_path
from pathing.routing.route import Route
from pathing.wording import extent, position
from scene import load_scene
from scene.errors import UnknownObjectError
from scene.formats.folders import only_level_in
from scene.support.arrays import Ints, read_only
from scene.support.words import listing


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
    return _compare(Subject.of(old, settings), Subject.of(new, settings), start, goal)


def _compare(old: Subject, new: Subject, start: End, goal: End) -> Difference:
    # Every array here is indexed by the new cells. `under` has the old cell at the centre of each.
    under = new.cells.counterparts(old.cells)
    compared = under != NO_CELL
    if not compared.any():
        raise ValueError(f"the grids do not overlap: {_extents(old.grid, new.grid)}")
    was, now = old.cells.walkable[under] & compared, new.cells.walkable & compared
    blame = Blame(old, new, under)
    opened, closed, kept = now & ~was, was & ~now, was & now
    blame.cells("opened", np.flatnonzero(opened))
    blame.cells("closed", np.flatnonzero(closed))
    steps = [0, 0]  # Those that are barred only in the old grid, and only in the new.
    for direction in range(4) if old.cells.layout.width == new.cells.layout.width else ():
        open_ends = kept & new.cells.of_neighbours(kept, direction, False)
        barred = old.cells.barred_towards(direction)[under], new.cells.barred_towards(direction)
        for side in (OLD, NEW):
            tails = np.flatnonzero(open_ends & barred[side] & ~barred[1 - side])
            blame.steps(side, tails, new.cells.neighbours(tails, direction))
            steps[side] += len(tails)
    routes = _route(old, start, goal), _route(new, start, goal)
    if routes == (None, None) and not (start is None and goal is None):
        find_path(new.grid, *new.ends(start, goal))  # Raises, saying which end is at fault.
    notes = tuple(_notes(old, new))
    if (not compared.all() or len(compared) < len(old.cells)) and (unseen := blame.beyond(compared)):
        notes += (f"Edited wholly outside the overlap, and so not compared: {listing(unseen)}.",)
    old_regions, new_regions = old.grid._inner.graph().regions, new.grid._inner.graph().regions
    packed = np.unique(old_regions[under][kept].astype(np.int64) << 32 | new_regions[kept])  # Quicker than by rows.
    pairs = np.column_stack(np.divmod(packed, 1 << 32))
    areas = _split_off(new, pairs), _split_off(old, pairs[:, ::-1])
    inner = DifferenceInner(new.grid, read_only(compared), read_only(opened), read_only(closed))
    masks = new.cells.face(inner.compared), new.cells.face(inner.opened), new.cells.face(inner.closed)
    changes = blame.changes()
    return Difference(old.grid, new.grid, *masks, steps[OLD], steps[NEW], changes, *areas, *routes, notes, inner)


def _split_off(subject: Subject, pairs: Ints) -> tuple[Area, ...]:
    """Where one region of the other version is several here, all of those except the player's, or else the largest.

    `pairs` holds the region there and the region here of each cell that is walkable in both, without repeats.
    """
    split = pairs[np.bincount(pairs[:, 0])[pairs[:, 0]] > 1]
    if not len(split):
        return ()
    sizes, middles = subject.region_middles()
    player, target = map(subject.region_at, subject.ends(None, None))
    whole, piece = split[np.lexsort((-sizes[split[:, 1]], split[:, 1] != player, split[:, 0]))].T
    others = sorted(set(piece[1:][whole[1:] == whole[:-1]].tolist()), key=lambda region: (-sizes[region], region))
    homes = {"player": player, "target": target}
    return tuple(
        Area(int(sizes[one]), subject.cells.center(middles[one]), tuple(name for name in homes if homes[name] == one))
        for one in others
    )


def _route(subject: Subject, start: End, goal: End) -> Route | None:
    ends = subject.ends(start, goal)
    try:
        return None if any(end is None for end in ends) else find_path(subject.grid, *ends)
    except UnknownObjectError:
        return None  # The end may be an object that only one version has.


def _extents(old: Grid, new: Grid) -> str:
    return f"the old one {extent(old)}, and the new one {extent(new)}"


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
        yield f"The grids are compared where they overlap: {_extents(old, new)}."
    for name in ("player", "target") if old.scene and new.scene else ():
        points = getattr(old.scene, name), getattr(new.scene, name)
        was, now = ("absent" if point is None else f"at {position(point)}" for point in points)
        if was != now:
            yield f"The {name} was {was} and is now {now}."
