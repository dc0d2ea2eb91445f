"""Where the barrier between two cells is thinnest, and what it is made of there."""

import numpy as np

from pathing.audit.blockers import Blocker, barred_steps, blockers_of, step_blockers
from pathing.cells.cells import neighbour_windows
from pathing.grid import Grid, with_arrays
from pathing.routing.find_path import find_path
from pathing.routing.route import Route
from pathing.routing.transitional import Cell
from scene.support.arrays import Bools


def breach(shut: Grid, opened: Grid, start: Cell, goal: Cell) -> Route:
    """The route on `opened` that goes least where `shut` forbids."""
    dear = float(sum(shut.shape))
    # A barred step is paid for at both its cells, and should still come cheaper than a blocked cell.
    priced = with_arrays(opened, cost=np.where(shut.walkable, 1 + 0.4 * dear * _beside_barred(shut), dear))
    # A diagonal would slip between blocked cells for nothing, so four moves choose the place, and eight the line.
    way = find_path(priced, start, goal, moves=4)
    if not way:
        return way
    allowed = shut.walkable & opened.walkable
    allowed[tuple(way.cells.T)] = True
    return find_path(with_arrays(priced, walkable=allowed), start, goal)


def crossing(grid: Grid, way: Route) -> tuple[Cell | None, tuple[Blocker, ...]]:
    """The first cell at which a way breaks a grid's rules, and the reasons all along it, one for each object."""
    # Without corner cutting a diagonal needs both ways round it, so one of those serves to find what is at fault.
    corners = np.column_stack([way.cells[1:, 0], way.cells[:-1, 1]])
    cells = np.insert(way.cells, np.arange(1, len(way.cells)), corners, axis=0)
    cells = cells[np.append(True, np.diff(cells, axis=0).any(axis=1))]
    regions = grid.regions[tuple(cells.T)]
    reasons = blockers_of(grid, cells)
    parted = np.flatnonzero((regions[1:] != regions[:-1]) & (np.minimum(regions[1:], regions[:-1]) >= 0))
    for row, found in zip(parted.tolist(), step_blockers(grid, cells[parted], cells[parted + 1]), strict=True):
        reasons[row + 1] = found
    first = next((tuple(cells[row].tolist()) for row, found in enumerate(reasons) if found), None)
    return first, tuple({(one.cause, one.object): one for found in reasons for one in found}.values())


def thinnest(grid: Grid, start: Cell, goal: Cell) -> Route:
    """The way between two cells that breaks the fewest of a grid's rules."""
    anywhere = with_arrays(grid, walkable=np.ones(grid.shape, dtype=bool), cost=None, barred=None)
    return breach(grid, anywhere, start, goal)


def _beside_barred(grid: Grid) -> Bools:
    beside = np.zeros(grid.shape, dtype=bool)
    for direction in (0, 2):
        here, there = neighbour_windows(direction)
        barred = barred_steps(grid, direction)[here]
        beside[here] |= barred
        beside[there] |= barred
    return beside
