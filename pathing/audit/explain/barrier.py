"""Where the barrier between two cells is thinnest, and what it is made of there."""

import numpy as np

from pathing.audit.blockers import Blocker, blockers_of, flight_blockers, gap_widths, step_blockers
from pathing.audit.subject import Subject
from pathing.cells.links import Links, all_links, links_of
from pathing.cells.neighbours import DIRECTION_OF, NO_CELL
from pathing.cells.steps import ALL_STEPS
from pathing.grid import Grid, with_arrays
from pathing.routing.ends import place_of
from pathing.routing.find_path import find_path
from pathing.routing.route import Route
from pathing.scan.rules import WIDEST_CRACK
from scene.support.arrays import Ints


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
    same = before.numbered_as(after)
    ends = [place_of(priced, cell if same else int(after.at(np.array(before.center(cell))))) for cell in (start, goal)]
    # A diagonal would pass between blocked cells for nothing, so four moves choose the place, and eight the line.
    way = find_path(priced, *ends, moves=4)
    if not way:
        return way
    allowed = after.walkable & after.of_counterparts(before, before.walkable)
    allowed[way._inner.cells] = True
    return find_path(with_arrays(priced, walkable=allowed), *ends, cut_corners=False)


def thinnest(subject: Subject, start: int, goal: int) -> Route:
    """The way between two cells that breaks the fewest of a grid's rules. Between storeys there may be none."""
    links = all_links([*filter(None, [subject.cells.links]), *_within_columns(subject)])
    anywhere = with_arrays(subject.grid, walkable=~subject.void, cost=None, barred=None, links=links)
    return least_blocked_way(subject.grid, anywhere, start, goal)


def _within_columns(subject: Subject) -> list[Links]:
    """Links between surfaces that lie just over one another, as where a ramp that is too steep leaves the floor."""
    cells = subject.cells
    if cells.stack is None:
        return []
    surfaces = np.flatnonzero(~subject.void)
    surfaces = surfaces[np.lexsort((cells.heights[surfaces], cells.faces_of(surfaces)))]
    near = np.diff(cells.heights[surfaces]) <= subject.rules.greatest_rise(cells.layout.width)
    rows = np.flatnonzero(near & (np.diff(cells.faces_of(surfaces)) == 0))
    lower, upper = surfaces[rows], surfaces[rows + 1]
    return [links_of(lower, upper, cells.layout.width), links_of(upper, lower, cells.layout.width)]


def nearest_approach(subject: Subject, start: int, goal: int) -> tuple[int, int]:
    """The two nearest cells of which the first can be reached from the start, and the second leads to the goal."""
    from scipy.spatial import cKDTree

    cells, graph = subject.cells, subject.grid._inner.graph()
    sides = np.flatnonzero(graph.reaches(start, slice(None))), np.flatnonzero(graph.reached_from(goal, slice(None)))
    pairs = []
    for own in (0, 1):  # One of the two is on a rim, or else they lie on parallel floors, whose rims are as near.
        rim = np.append(sides[own][graph.steps[sides[own]] != ALL_STEPS], (start, goal)[own])
        tree = cKDTree(cells.centers(sides[1 - own]), balanced_tree=False)
        nearest = sides[1 - own][tree.query(cells.centers(rim))[1]]
        pairs.append(np.column_stack([nearest, rim] if own else [rim, nearest]))
    near, far = np.vstack(pairs).T
    distance = np.linalg.norm(cells.centers(far) - cells.centers(near), axis=1).round(6)
    best = np.lexsort((np.linalg.norm(cells.centers(far) - cells.center(goal), axis=1), distance))[0]
    return int(near[best]), int(far[best])


def crossing(subject: Subject, way: Route) -> tuple[int, tuple[Blocker, ...]]:
    """The first cell at which a way breaks a grid's rules, or NO_CELL, and the reasons along it, one to an object."""
    cells, graph = subject.cells, subject.grid._inner.graph()
    path = way._inner.cells if cells.numbered_as(way._inner.grid._inner.cells) else cells.at(way.points)
    by_link = np.isin(np.arange(len(path)), [link.index for link in way.links])
    # Without corner cutting a diagonal needs both ways round it, so the one along X serves to find what is at fault.
    offsets = np.diff(cells.columns(path), axis=0)
    diagonals = np.flatnonzero((np.abs(offsets) == 1).all(axis=1) & ~by_link[:-1])
    path = np.insert(path, diagonals + 1, cells.neighbours(path[diagonals], DIRECTION_OF[offsets[diagonals, 0] + 1, 1]))
    by_link = np.insert(by_link, diagonals + 1, False)[path != NO_CELL][:-1]
    path = path[path != NO_CELL]
    reasons = blockers_of(subject, path)
    free = cells.walkable[path]
    # A barred step within one region can be walked round, so it is not part of the barrier.
    barred = free[:-1] & free[1:] & ~graph.allows(path) & (np.diff(graph.regions[path]) != 0)
    for chosen, why in ((barred & ~by_link, step_blockers), (barred & by_link, flight_blockers)):
        rows = np.flatnonzero(chosen)
        for row, found in zip(rows.tolist(), why(subject, path[rows], path[rows + 1]), strict=True):
            reasons[row + 1] = found
    _measure_voids(subject, path, reasons)
    first = next((cell for cell, found in zip(path.tolist(), reasons, strict=True) if found), NO_CELL)
    return first, tuple({(one.cause, one.object): one for found in reasons for one in found}.values())


def _measure_voids(subject: Subject, path: Ints, reasons: list[tuple[Blocker, ...]]) -> None:
    """Where a way crosses cells that have no ground, add the width of that gap."""
    free = np.flatnonzero(subject.cells.walkable[path])
    for before, after in zip(free[:-1].tolist(), free[1:].tolist(), strict=True):
        if (Blocker("no_ground"),) in reasons[before:after]:
            (width,) = gap_widths(subject, *(subject.cells.centers(path[[row]]) for row in (before, after)))
            reasons[after] += (Blocker("gap", depth=width),) * (width > WIDEST_CRACK)
