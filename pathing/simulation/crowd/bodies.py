"""The record that kernels keep of each agent. Lengths are in cell widths, and column (x, z) is centred on (x, z)."""

import math
from typing import Any

import numpy as np

from pathing.cells.neighbours import NO_CELL

NOBODY = -1
STANDING, WALKING, RIDING = range(3)  # Modes: with no route, on one, and on a link.
FREE, GOING, HOLDING, YIELDING = range(4)  # Roles, which `right_of_way` hands out.
DETOUR_CELLS = 24

Body = Any
Bodies = Any  # An array of BODY.

# Each field's first value gives its type.
_FIELDS: dict[str, Any] = {
    "radius": 0.0,
    "speed": 0.0,
    "slack": 0.0,  # How far it may stray towards a wall from the centres of the cells.
    # Where it stands. On a link, that is where it will land.
    "x": 0.0,
    "y": 0.0,
    "z": 0.0,
    "cell": NO_CELL,
    # The move under way, and the velocity that steering chose.
    "dx": 0.0,
    "dy": 0.0,
    "dz": 0.0,
    "vx": 0.0,
    "vz": 0.0,
    "mode": STANDING,
    # Its route, as far as the next link, in rows of `Routes`.
    "first": 0,
    "waypoint": 0,
    "last": 0,
    "needs_route": True,
    "heading_x": 0.0,  # A unit vector towards the waypoint.
    "heading_z": 0.0,
    "landing": NO_CELL,  # The far end of that link.
    "beyond": 0.0,  # The length of the route from that link on.
    "boarded_x": 0.0,
    "boarded_y": 0.0,
    "boarded_z": 0.0,
    # Its target.
    "goal": NO_CELL,  # The target's cell.
    "routed_to": NO_CELL,  # What that was when the route was found.
    "party": 0,  # A number shared by all who have this goal.
    "quarry": NOBODY,  # The agent that is its target.
    "arrival": math.inf,
    # Its progress.
    "left": math.inf,  # The length still to go.
    "least_left": math.inf,
    "setback": 0.0,  # The farthest that it has been driven back from there.
    "milestone": math.inf,  # `left` when it last made headway.
    "stalled": 0.0,  # Seconds since then.
    "lost": 0.0,  # Seconds lost to others.
    "losing": 0.0,  # The share of the move under way that is lost.
    "blocker": NOBODY,  # Who last stood in its way.
    # Right of way.
    "rank": math.inf,  # The least goes first. Infinite unless it insists on its way.
    "unopposed": 0.0,  # Seconds for which it has insisted with nobody in its way.
    "thwarted": 0.0,  # Seconds for which it has insisted in vain.
    "attempts": 0,  # How often it has insisted in vain and handed its rank over.
    "cornered": 0.0,  # Above 0 for some seconds after it had nowhere to step aside to.
    "role": FREE,
    "leader": NOBODY,  # For whose sake it has that role.
    "last_leader": NOBODY,
    "detour_at": 0,
    "detour_last": 0,
    "errand": NO_CELL,  # Where one that stood in a dead end is heading, so as to let another in.
    "errand_for": NOBODY,
}
BODY = np.dtype([*((name, type(value)) for name, value in _FIELDS.items()), ("detour", np.int32, DETOUR_CELLS)], True)


def new_bodies(count: int) -> Bodies:
    bodies = np.zeros(count, BODY)
    reset(bodies, *_FIELDS)
    return bodies


def reset(bodies: Bodies, *names: str, rows: Any = slice(None)) -> None:
    for name in names:
        bodies[name][rows] = _FIELDS[name]
