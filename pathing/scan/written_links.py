"""A scene's `[[links]]` as rows between cells, with warnings for those that will not work as written."""

import math

import numpy as np

from pathing.cells.cells import Cells
from pathing.cells.links import Links, links_of
from pathing.cells.neighbours import NO_CELL
from pathing.cells.stack import SUNK
from pathing.scan.end_heights import FAR, height_advice, height_doubt
from pathing.scan.placing import Placer
from pathing.scan.rules import Rules
from scene import Scene
from scene.bake_input import as_scanned
from scene.sections import Link, link_label
from scene.settings import Settings
from scene.support.arrays import Floats, Ints
from scene.support.values import Vector
from scene.support.words import point

_MOST_LANES = 64
_WALLED_IN = NO_CELL - 1
_ONTO_OPEN_GROUND = "move it onto open ground, clear of walls and edges"


def written_links(level: Scene, cells: Cells, settings: Settings | None = None) -> tuple[Links, list[str]]:
    """The links that are switched on and join two cells, in the order written, and the warnings about them.

    A link with a blocked end is kept, as it works again once that cell is free. A wide one has a lane for each cell.
    """
    rules = navigation = None
    if settings is not None:
        rules, navigation, level = (
            Rules.of(settings),
            level._inner.navigation_for(settings),
            as_scanned(level, settings),
        )
    rows: list[tuple[int, int, float, float, str | None]] = []
    warnings: list[str] = []
    active = list(level._inner.active_links(navigation))
    lanes = [_lanes(link, points, cells.layout.width) for _, link, points in active]
    ends = np.concatenate([np.empty((0, 2, 3)), *lanes]).reshape(-1, 3)
    pairs = iter(_cells_of(level, rules, cells, ends).reshape(-1, 2).tolist() if active else [])
    for (number, link, points), own in zip(active, lanes, strict=True):
        joined = [next(pairs) for _ in own]
        usable = [pair for pair in joined if min(pair) > NO_CELL and pair[0] != pair[1] and cells.walkable[pair].all()]
        tail, head = (usable or joined)[0]
        flaws = _why_left_out(rules, cells, points, tail, head)
        if not flaws:
            for key, place, cell in (("from", points[0], tail), ("to", points[1], head)):
                end = f"its {key!r} end, at {point(place)},"
                if not cells.walkable[cell]:
                    flaws.append(f"cannot be taken: {end} is on a blocked cell; {_ONTO_OPEN_GROUND}")
                if doubt := height_doubt(level._inner.index, rules, cells, cell, place):
                    flaws.append(f"may join the wrong floor: {end} {doubt}")
            seconds = math.nan if link.seconds is None else link.seconds
            for first, last in dict.fromkeys(map(tuple, usable or [[tail, head]])):
                cost = link.cost or math.dist(cells.center(first), cells.center(last))
                rows.append((first, last, cost, seconds, link.name))
                if link.both_ways:
                    rows.append((last, first, cost, seconds, link.name))
        warnings += [f"{link_label(link.name, number)} {flaw}" for flaw in flaws]
    tails, heads, costs, times, names = ([row[column] for row in rows] for column in range(5))
    return links_of(tails, heads, costs, seconds=times, name=names), warnings


def _lanes(link: Link, points: tuple[Vector, Vector], spacing: float) -> Floats:
    """(n, 2, 3): a link's ends, and then those of lanes beside it, from the middle outwards."""
    ends = np.array(points, np.float64)
    x, _, z = ends[1] - ends[0]
    across = np.array([z, 0, -x]) / math.hypot(x, z) if x or z else np.array([1.0, 0, 0])
    count = min(math.ceil((link.width or 0) / 2 / spacing), _MOST_LANES // 2)
    offsets = np.linspace(0, (link.width or 0) / 2, count + 1).repeat(2)[1:] * np.resize([1, -1], 2 * count + 1)
    return ends + offsets[:, None, None] * across


def _nearest_on_the_mesh(rules: Rules, cells: Cells, end: Floats, own: int) -> int:
    """Unity joins an end to the nearest place on the NavMesh in a box of the agent's radius round it."""
    reach = np.array([rules.radius + cells.layout.width, max(rules.max_step, SUNK) + cells.layout.width])[[0, 1, 0]]
    near = cells.under(end - reach, end + reach)
    offsets = cells.centers(near) - end
    allowed = cells.walkable[near] & (np.abs(offsets) <= reach).all(axis=1)
    return int(near[allowed][np.square(offsets[allowed]).sum(axis=1).argmin()]) if allowed.any() else own


def _cells_of(level: Scene, rules: Rules | None, cells: Cells, ends: Floats) -> Ints:
    """The cell of each of (n, 3) ends. Like a route's, it is never beyond a wall or under a brink."""
    own = cells.at(ends).copy()
    if rules and rules.is_bake:
        is_on = (own != NO_CELL) & cells.walkable[own] & (np.abs(cells.heights[own] - ends[:, 1]) <= SUNK)
        for row in np.flatnonzero(~is_on).tolist():
            own[row] = _nearest_on_the_mesh(rules, cells, ends[row], own[row])
        return own
    rows = np.flatnonzero((own != NO_CELL) & cells.walkable[own])
    if rules and len(rows):
        placer = Placer(level._inner.index, rules, cells)
        for row in rows[placer.are_astray(ends[rows], own[rows])]:
            cell = placer.cell_in_sight(ends[row], own[row])
            own[row] = _WALLED_IN if cell == NO_CELL else cell
    return own


def _why_left_out(rules: Rules | None, cells: Cells, points: tuple[Vector, Vector], tail: int, head: int) -> list[str]:
    start, goal = points
    causes = {
        NO_CELL: "is outside the grid; move it, or enlarge the grid's size",
        _WALLED_IN: f"is cut off from every cell near it; {_ONTO_OPEN_GROUND}",
    }
    if tail in causes or head in causes:
        return [
            f"is left out: its {key!r} end, at {point(place)}, {causes[cell]}"
            for key, place, cell in (("from", start, tail), ("to", goal, head))
            if cell in causes
        ]
    if tail == head:
        advice = height_advice(rules, cells) if abs(start[1] - goal[1]) > FAR else "move them apart"
        return [f"is left out: its ends, at {point(start)} and {point(goal)}, are in one cell; {advice}"]
    return []
