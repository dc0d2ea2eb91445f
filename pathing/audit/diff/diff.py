"""diff: what an edit did to where a character can walk."""

import os
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pathing.audit.diff.blame import NEW, OLD, Blame
from pathing.audit.diff.difference import Area, Difference, DifferenceInner
from pathing.audit.diff.revision import load_revision
from pathing.audit.diff.twins import lost_links, lost_steps, twins_of
from pathing.audit.middles import region_middles
from pathing.audit.subject import Level, Subject
from pathing.cells.links import KINDS, WRITTEN, Links
from pathing.cells.neighbours import NO_CELL
from pathing.grid import Grid
from pathing.routing.end_warnings import height_warnings
from pathing.routing.ends import End
from pathing.routing.find_path import find_path
from pathing.routing.route import Route
from pathing.wording import describe_key, extent, position
from scene import load_scene
from scene.errors import UnknownObjectError, emit
from scene.formats.folders import only_level_in
from scene.support.arrays import Ints, read_only
from scene.support.axes import shown_point
from scene.support.words import counted, listing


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
    What changed for a character 1 m across between two versions of the level?
    1 cell became walkable, and 1 stopped being so.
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
    found = _compare(Subject.of(old, settings), Subject.of(new, settings), start, goal)
    emit(found._inner.warnings)
    return found


def _compare(old: Subject, new: Subject, start: End, goal: End) -> Difference:
    sides = old, new
    compared = new.cells.counterparts(old.cells) != NO_CELL
    if not compared.any():
        raise ValueError(f"the grids do not overlap: {_extents(old.grid, new.grid)}")
    # Every mask here is indexed by the new cells.
    under = twins_of(new, old)
    was, now = old.cells.walkable[under] & (under != NO_CELL), new.cells.walkable & compared
    opened, closed, kept = now & ~was, was & ~now, was & now
    over = twins_of(old, new)
    over[under[kept]] = np.flatnonzero(kept)  # Where a centre lies on a border, the two ways could disagree.
    twins = over, under
    gone = np.flatnonzero(old.cells.walkable & (over == NO_CELL))
    gone = gone[new.cells.at(old.cells.centers(gone)) != NO_CELL]
    blame = Blame(old, new, twins)
    blame.cells("opened", OLD, under[opened], np.flatnonzero(opened))
    blame.cells("closed", NEW, np.flatnonzero(closed), under[closed])
    blame.cells("closed", NEW, over[gone], gone)
    cells_closed = int(closed.sum()) + len(gone)
    # A surface that has gone has no cell here. Its column stands for it, if it was the face or there is none now.
    emptied = new.cells.in_columns(new.cells.layout.columns_at(old.cells.centers(gone)))
    closed[emptied[(gone < old.cells.face_count) | new.void[emptied]]] = True
    closed &= ~opened
    steps, links = [], []  # Those that only the old grid has, and those that only the new one has.
    for side, (ours, theirs) in enumerate((sides, sides[::-1])):
        in_both = ours.cells.walkable & theirs.cells.walkable[twins[side]]
        lost = lost_steps(ours.cells, theirs.cells, np.where(in_both, twins[side], NO_CELL))
        blame.steps(side, *lost)
        steps.append(len(lost[0]))
        links.append(lost_links(ours.cells, theirs.cells, twins[side]))
        blame.links(side, links[side])
    routes = _route(old, start, goal), _route(new, start, goal)
    if routes == (None, None) and not (start is None and goal is None):
        find_path(new.grid, *new.ends(start, goal))  # Raises, saying which end is at fault.
    notes = tuple(_notes(old, new))
    if (not compared.all() or new.cells.face_count < old.cells.face_count) and (unseen := blame.beyond(compared)):
        notes += (f"Edited wholly outside the overlap, and so not compared: {listing(unseen)}.",)
    old_regions, new_regions = old.grid._inner.graph().regions, new.grid._inner.graph().regions
    pairs = _distinct_pairs(old_regions[under][kept], new_regions[kept])
    areas = _cut_off(new, old, pairs), _cut_off(old, new, pairs[:, ::-1])
    warnings = height_warnings(new.grid, dict(zip(("start", "goal"), new.ends(start, goal), strict=True)))
    inner = DifferenceInner(
        new.grid,
        compared=read_only(compared),
        opened=read_only(opened),
        closed=read_only(closed),
        cells_opened=int(opened.sum()),
        cells_closed=cells_closed,
        links_opened=len(links[NEW].tails),
        links_closed=len(links[OLD].tails),
        link_lines=(*_about_links(old, links[OLD], "Closed"), *_about_links(new, links[NEW], "Opened")),
        links_by_object=blame.links_by_object(),
        warnings=warnings,
    )
    masks = new.cells.face(inner.compared), new.cells.face(inner.opened), new.cells.face(inner.closed)
    changes = blame.changes()
    return Difference(old.grid, new.grid, *masks, steps[NEW], steps[OLD], changes, *areas, *routes, notes, inner)


def _distinct_pairs(firsts: NDArray[np.int32], seconds: NDArray[np.int32]) -> Ints:
    """Most pairs repeat the one before, and sorting all of them would take seconds on a large grid."""
    is_new = np.ones(len(firsts), dtype=bool)
    is_new[1:] = (firsts[1:] != firsts[:-1]) | (seconds[1:] != seconds[:-1])
    packed = np.unique(firsts[is_new].astype(np.int64) << 32 | seconds[is_new])  # Quicker than by rows.
    return np.column_stack(np.divmod(packed, 1 << 32))


def _about_links(subject: Subject, links: Links, verb: str) -> Iterator[str]:
    def span(row: int) -> str:
        start, goal = (position(subject.cells.center(ends[row])) for ends in (links.tails, links.heads))
        return f"from {start} to {goal}"

    for row in np.flatnonzero(links.kind == WRITTEN).tolist():
        name = f" {links.name[row]!r}" if links.name[row] else ""
        yield f"{verb}: the link{name} {span(row)}"
    for kind in np.unique(links.kind[links.kind != WRITTEN]).tolist():
        rows = np.flatnonzero(links.kind == kind)
        yield f"{verb}: {counted(len(rows), KINDS[kind])}, as {span(rows[len(rows) // 2])}"


def _cut_off(subject: Subject, other: Subject, pairs: Ints) -> tuple[Area, ...]:
    """The regions that could be got to in the other version and cannot here.

    That is from the player's piece of a region that has been split, or else from its largest; and, over links, from
    the player's region or else the largest. `pairs` holds the region there and the region here of each cell that is
    walkable in both, without repeats.
    """
    graph, other_graph = subject.grid._inner.graph(), other.grid._inner.graph()
    split = pairs[np.bincount(pairs[:, 0])[pairs[:, 0]] > 1]
    if not len(split) and not (other_graph.links and len(pairs)):
        return ()
    sizes, middles = region_middles(subject.grid)
    player, target = map(subject.region_at, subject.ends(None, None))
    whole, piece = split[np.lexsort((-sizes[split[:, 1]], split[:, 1] != player, split[:, 0]))].T
    lost = np.zeros(len(sizes), dtype=bool)
    for own in np.split(piece, np.flatnonzero(np.diff(whole)) + 1) if len(piece) else ():
        lost[own] |= ~graph.reaches(middles[own[0]], middles[own])
    if len(pairs) and (graph.links or other_graph.links):
        home = player if player in pairs[:, 1] else pairs[sizes[pairs[:, 1]].argmax(), 1]
        there = region_middles(other.grid)[1][pairs[:, 0]]
        for origin in there[pairs[:, 1] == home]:
            lost[pairs[other_graph.reaches(origin, there), 1]] = True
        lost &= ~graph.reaches(middles[home], middles)
    homes = {"player": player, "target": target}
    return tuple(
        Area(int(sizes[one]), subject.cells.center(middles[one]), tuple(name for name in homes if homes[name] == one))
        for one in sorted(np.flatnonzero(lost).tolist(), key=lambda region: -sizes[region])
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
            if key == "center":
                was, now = (shown_point(value) if isinstance(value, tuple) else value for value in (was, now))
            was, now = (list(value) if isinstance(value, tuple) else value for value in (was, now))
            yield f"Among the settings, {describe_key(key)} was {was} and is now {now}."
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
