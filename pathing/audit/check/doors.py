"""Where one can walk at some time, in a level whose doors patrol. A character can always wait for a door."""

from collections.abc import Iterator, Mapping

import numpy as np

from pathing.audit.subject import Subject
from pathing.cells.links import Links, all_links, links_of
from pathing.cells.neighbours import NO_CELL
from pathing.cells.stack import SUNK
from pathing.grid import Grid, with_arrays
from pathing.scan.rescan import rescan
from pathing.scan.rules import HAIR
from scene import Scene
from scene.sections import Patrol, one_way_time
from scene.support.arrays import Bytes, Ints

_STOPS_PER_LEG, _MOST_STOPS = 4, 33


def through_time(subject: Subject) -> tuple[Grid, Grid]:
    """The grid as the patrols begin, and one with every cell, step and link that is open at some point of them."""
    grid, level = subject.grid, subject.scene
    unlocked = (item for item in level.objects if item._inner.live and not item.opened_by)
    patrols = {item.path: item.patrol for item in unlocked if item.patrol}
    if not patrols:
        return grid, grid
    scenes = _moments(level, patrols)
    first = moment = rescan(grid, next(scenes))
    cells = first._inner.cells
    walkable, steps = cells.walkable.copy(), first._inner.graph().steps.copy()
    cost = None if cells.cost is None else cells.cost.copy()
    links = [cells.links] if cells.links else []
    for posed in scenes:
        moment = rescan(moment, posed)
        now = moment._inner.cells
        homes = _homes(Subject(first), Subject(moment))
        free = slice(None) if homes is None else np.flatnonzero(homes != NO_CELL)
        own = free if homes is None else homes[free]
        walkable[own] |= now.walkable[free]
        if cost is not None:
            cost[own] = np.minimum(cost[own], now.costs[free])
        if homes is None:
            steps |= moment._inner.graph().steps
            links += [now.links] if now.links else []
        else:
            links += _add_moves(first, moment, homes, steps)
    return first, with_arrays(first, walkable=walkable, cost=cost, barred=~steps & np.uint8(15), links=all_links(links))


def _homes(first: Subject, moment: Subject) -> Ints | None:
    """For each walkable cell of a later moment, its cell at the first; otherwise NO_CELL. None if all numbers agree.

    A character rides on ground that moves, so a cell on that is at home where that piece of ground began.
    """
    was, now = first.cells, moment.cells
    if not first.grid.settings.stacked or (now.numbered_as(was) and np.array_equal(now.heights, was.heights)):
        return None
    cells = np.flatnonzero(now.walkable)
    points = now.centers(cells)
    homes = was.at(points)
    rows = np.flatnonzero((np.abs(was.heights[homes] - points[:, 1]) > HAIR) | first.void[homes])
    grounds = moment.ground_under(cells[rows])[1]
    owners = {solid: moment.owner(solid) for solid in grounds if solid}
    shifts = {key: np.subtract(first.level[own.path].world_position, own.world_position) for key, own in owners.items()}
    points[rows] += np.array([shifts[solid] if solid else (0, 0, 0) for solid in grounds]).reshape(-1, 3)
    homes[rows] = was.at(points[rows])
    is_there = (np.abs(was.heights[homes] - points[:, 1]) <= SUNK) & ~first.void[homes]
    found = np.full(len(now), NO_CELL)
    found[cells[is_there]] = homes[is_there]
    return found


def _add_moves(first: Grid, moment: Grid, homes: Ints, steps: Bytes) -> list[Links]:
    """Add a moment's steps to `steps`. Return its links, and as links those of its steps whose homes lie apart."""
    was, now = first._inner.cells, moment._inner.cells
    links = [now.links._replace(tails=homes[now.links.tails], heads=homes[now.links.heads])] if now.links else []
    for direction in range(4):
        cells = np.flatnonzero((moment._inner.graph().steps >> direction & 1 != 0) & (homes != NO_CELL))
        tails, heads = homes[cells], homes[now.neighbours(cells, direction)]
        is_step = was.neighbours(tails, direction) == heads
        steps[tails[is_step]] |= 1 << direction
        tails, heads = tails[~is_step & (heads != NO_CELL)], heads[~is_step & (heads != NO_CELL)]
        length = np.linalg.norm(was.centers(heads) - was.centers(tails), axis=1)
        links += [links_of(tails, heads, length), links_of(heads, tails, length)]
    return [one.where((one.tails != one.heads) & (np.minimum(one.tails, one.heads) != NO_CELL)) for one in links]


def _moments(level: Scene, patrols: Mapping[str, Patrol]) -> Iterator[Scene]:
    """The scene at each moment that is tried, from the one at which the patrols begin."""
    before: Mapping[str, float] = {}
    for shares in _shares(patrols):
        for path, share in shares.items():
            if share != before.get(path):
                points = np.array(patrols[path].points)
                at = [np.interp(share, np.linspace(0, 1, len(points)), axis) for axis in points.T]
                level = level.update(path, position=at)
        before = shares
        yield level


def _shares(patrols: Mapping[str, Patrol]) -> Iterator[dict[str, float]]:
    """For each moment, how far each object is through its points, from 0 to 1."""
    legs = max(len(patrol.points) - 1 for patrol in patrols.values())
    for share in np.linspace(0, 1, min(_STOPS_PER_LEG * legs + 1, _MOST_STOPS)).tolist():
        yield dict.fromkeys(patrols, share)
    # Doors with different periods drift apart, until one is at its first point while the other is at its last.
    periods = {path: round(one_way_time(patrol), 6) for path, patrol in patrols.items()}
    distinct = sorted(set(periods.values()))
    for end in (0, 1) if len(distinct) > 1 else ():
        for chosen in distinct:
            yield {path: end if period == chosen else 1 - end for path, period in periods.items()}
