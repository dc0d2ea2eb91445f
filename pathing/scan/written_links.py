"""A scene's `[[links]]` as rows between cells, with warnings for those that will not work as written."""

import math

import numpy as np

from pathing.cells.cells import Cells
from pathing.cells.links import Links, links_of
from pathing.cells.neighbours import NO_CELL
from pathing.scan.end_heights import FAR, height_advice, height_doubt
from pathing.scan.placing import Placer
from pathing.scan.rules import Rules
from scene import Scene
from scene.sections import link_label
from scene.support.arrays import Floats, Ints
from scene.support.values import Vector
from scene.support.words import point

_WALLED_IN = NO_CELL - 1
_ONTO_OPEN_GROUND = "move it onto open ground, clear of walls and edges"


def written_links(level: Scene, cells: Cells, rules: Rules | None = None) -> tuple[Links, list[str]]:
    """The links that are switched on and join two cells, in the order written, and the warnings about them.

    A link with a blocked end is kept, as it works again once that cell is free.
    """
    rows: list[tuple[int, int, float, float, str | None]] = []
    warnings: list[str] = []
    active = list(level._inner.active_links())
    ends = np.array([points for _, _, points in active], dtype=np.float64).reshape(-1, 3)
    pairs = _cells_of(level, rules, cells, ends).reshape(-1, 2).tolist() if active else []
    for (number, link, points), (tail, head) in zip(active, pairs, strict=True):
        flaws = _why_left_out(rules, cells, points, tail, head)
        if not flaws:
            for key, place, cell in (("from", points[0], tail), ("to", points[1], head)):
                end = f"its {key!r} end, at {point(place)},"
                if not cells.walkable[cell]:
                    flaws.append(f"cannot be taken: {end} is on a blocked cell; {_ONTO_OPEN_GROUND}")
                if doubt := height_doubt(level._inner.index, rules, cells, cell, place):
                    flaws.append(f"may join the wrong floor: {end} {doubt}")
            cost = link.cost or math.dist(cells.center(tail), cells.center(head))
            seconds = math.nan if link.seconds is None else link.seconds
            rows.append((tail, head, cost, seconds, link.name))
            if link.both_ways:
                rows.append((head, tail, cost, seconds, link.name))
        warnings += [f"{link_label(link.name, number)} {flaw}" for flaw in flaws]
    tails, heads, costs, times, names = ([row[column] for row in rows] for column in range(5))
    return links_of(tails, heads, costs, seconds=times, name=names), warnings


def _cells_of(level: Scene, rules: Rules | None, cells: Cells, ends: Floats) -> Ints:
    """The cell of each of (n, 3) ends. Like a route's, it is never beyond a wall or under a brink."""
    own = cells.at(ends).copy()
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
