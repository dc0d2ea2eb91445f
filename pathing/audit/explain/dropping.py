"""Whether a route is missing only because the character may not drop down a ledge."""

import math

import numpy as np

from pathing.audit.subject import Subject
from pathing.routing.find_path import find_path
from pathing.wording import position


def drop_advice(subject: Subject, start: int, goal: int) -> str | None:
    """A sentence, if a route from a cell to a lower one opens once any drop is allowed."""
    cells, rules = subject.cells, subject.rules
    is_lower = cells.heights[start] - cells.heights[goal] > rules.max_step
    if not (is_lower and rules.ground and subject.grid.scene) or subject.grid.settings.method == "graph":
        return None
    falling = subject.but(max_drop=float(np.ptp(cells.heights[cells.walkable])) + 1).grid
    route = find_path(falling, cells.center(start), cells.center(goal))
    drops = [route.points[link.index : link.index + 2] for link in route.links if link.kind == "drop"]
    if not drops:
        return None
    top, foot = max(drops, key=lambda ends: ends[0, 1] - ends[1, 1])
    depth = math.ceil(round(top[1] - foot[1], 6) * 100) / 100
    return f"A character that may drop {depth:g} m (max_drop) gets there, by the ledge at {position(top)}."
