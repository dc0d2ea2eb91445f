"""Links that would give a route, if only they went the other way or their ends were not blocked."""

from typing import NamedTuple

import numpy as np

from pathing.audit.blockers import Blocker, blockers_at, join_phrases
from pathing.audit.subject import Subject
from pathing.cells.links import KINDS, all_links
from pathing.grid import with_arrays
from pathing.routing.ends import place_of
from pathing.routing.find_path import find_path
from pathing.wording import position
from scene.support.values import Vector


class UselessLink(NamedTuple):
    """It prints as a sentence."""

    kind: str
    name: str | None
    start: Vector
    goal: Vector
    is_backwards: bool
    blocked: tuple[tuple[Vector, tuple[Blocker, ...]], ...]  # Each blocked end, and why.

    def __str__(self) -> str:
        faults = ["goes only the other way"] * self.is_backwards
        faults += [f"its end at {position(end)} is blocked: {join_phrases(why)}" for end, why in self.blocked]
        named = f"The {self.kind} {self.name!r}" if self.name else f"The {self.kind}"
        link = f"{named} from {position(self.start)} to {position(self.goal)}"
        return f"{link} is on the way, but {'it ' * self.is_backwards}{', and '.join(faults)}."


def useless_links(subject: Subject, start: int, goal: int) -> tuple[UselessLink, ...]:
    """The fewest faulty links that would, once mended, give a route between two walkable cells that have none."""
    cells, links = subject.cells, subject.cells.links
    if links is None:
        return ()
    ends = np.array([links.tails, links.heads])
    is_blocked = ~cells.walkable[ends]
    # The nearest walkable cell stands in for a blocked end.
    for cell in np.unique(ends[is_blocked]).tolist():
        ends[ends == cell] = cells.nearest(np.array(cells.center(cell)), cells.walkable.__getitem__, in_3d=True)[0]
    penalty = float(len(cells)) * cells.layout.width
    cost = penalty * is_blocked.sum(axis=0) + cells.layout.width
    rows = np.arange(len(cost)).astype(object)  # In place of names, to tell which links a route took.
    forwards = links._replace(tails=ends[0], heads=ends[1], cost=cost, name=rows)
    backwards = links._replace(tails=ends[1], heads=ends[0], cost=cost + 1.5 * penalty, name=~rows)
    apart = ends[0] != ends[1]
    mended = with_arrays(subject.grid, cost=None, links=all_links([forwards.where(apart), backwards.where(apart)]))
    route = find_path(mended, place_of(mended, start), place_of(mended, goal), algorithm="dijkstra")
    found = []
    for taken in mended._inner.cells.links.name[route._inner.links.rows] if mended._inner.cells.links else ():
        row = max(taken, ~taken)
        own = int(links.tails[row]), int(links.heads[row])
        blocked = tuple((cells.center(end), blockers_at(subject.grid, end)) for end in own if not cells.walkable[end])
        if blocked or taken < 0:
            first, last = map(cells.center, own)
            found.append(UselessLink(KINDS[links.kind[row]], links.name[row], first, last, taken < 0, blocked))
    return tuple(found)
