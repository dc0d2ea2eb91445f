"""Where the barrier between two cells is thinnest, and what it is made of there."""

import numpy as np

from pathing.audit.blockers import Blocker, blockers_of, step_blockers
from pathing.audit.subject import Subject
from pathing.cells.neighbours import DIRECTION_OF, NO_CELL
from pathing.grid import Grid, with_arrays
from pathing.routing.find_path import find_path
from pathing.routing.route import Route


def least_blocked_way(shut: Grid, opened: Grid, start: int, goal: int) -> Route:
    """The route on `opened`, between two cells of `shut`, that goes least where `shut` forbids."""
    before, after = shut._inner.cells, opened._inner.cells
    beside_barred = np.zeros(len(before), dtype=bool)
    for direction in (0, 2):
        barred = before.barred_towards(direction)
        beside_barred |= barred | before.of_neighbours(barred, direction + 4, False)
    penalty = float(sum(shut.shape))
    # A barred step is paid for at both its cells, and should still come cheaper than a blocked cell.
    cost = np.where(before.walkable, 1 + 0.4 * penalty * beside_barred, penalty)
    priced = with_arrays(opened, cost=after.of_counterparts(before, cost))
    ends = before.center(start), before.center(goal)
    # A diagonal would pass between blocked cells for nothing, so four moves choose the place, and eight the line.
    way = find_path(priced, *ends, moves=4)
    if not way:
        return way
    allowed = after.walkable & after.of_counterparts(before, before.walkable)
    allowed[way._inner.cells] = True
    return find_path(with_arrays(priced, walkable=allowed), *ends)


def thinnest(grid: Grid, start: int, goal: int) -> Route:
    """The way between two cells that breaks the fewest of a grid's rules."""
    anywhere = with_arrays(grid, walkable=np.ones(len(grid._inner.cells), dtype=bool), cost=None, barred=None)
    return least_blocked_way(grid, anywhere, start, goal)


def crossing(subject: Subject, way: Route) -> tuple[int, tuple[Blocker, ...]]:
    """The first cell at which a way breaks a grid's rules, or NO_CELL, and the reasons along it, one to an object."""
    cells, graph = subject.cells, subject.grid._inner.graph()
    path = cells.at(way.points)
    # Without corner cutting a diagonal needs both ways round it, so the one along X serves to find what is at fault.
    offsets = np.diff(cells.columns(path), axis=0)
    diagonals = np.flatnonzero((np.abs(offsets) == 1).all(axis=1))
    path = np.insert(path, diagonals + 1, cells.neighbours(path[diagonals], DIRECTION_OF[offsets[diagonals, 0] + 1, 1]))
    path = path[path != NO_CELL]
    reasons = blockers_of(subject, path)
    free = cells.walkable[path]
    # A barred step within one region can be walked round, so it is not part of the barrier.
    barred = np.flatnonzero(free[:-1] & free[1:] & ~graph.allows(path) & (np.diff(graph.regions[path]) != 0))
    for row, found in zip(barred.tolist(), step_blockers(subject, path[barred], path[barred + 1]), strict=True):
        reasons[row + 1] = found
    first = next((cell for cell, found in zip(path.tolist(), reasons, strict=True) if found), NO_CELL)
    return first, tuple({(one.cause, one.object): one for found in reasons for one in found}.values())
