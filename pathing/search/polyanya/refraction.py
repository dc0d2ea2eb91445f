"""Sliding a route's gates along their borders, so that it bends as light does on entering a slower medium."""

from pathing.search.polyanya.mesh import Mesh, Way, cross, following, norm, offset
from pathing.search.polyanya.polyanya import NOTHING
from scene.support.arrays import Floats, Ints
from scene.support.kernels import kernel

# The columns of a stop, a point where a route may turn. The leg to it crosses rows FROM to UNTIL of a corridor.
# BY_LANE is the lane that leads to it instead, and GATE the link by which the route leaves it for another area.
X, Y, Z, FROM, UNTIL, BY_LANE, GATE = range(7)
_MOST_PASSES = 24
_MOST_HALVINGS = 5
_OVERSHOOT = 1.5  # Two gates that are close hold each other back, and settle sooner if each goes too far.
_SETTLED = 1e-3  # Metres.
_GRAZE = 1e-5  # Metres by which a leg may miss its corridor, as a gate lies a hair to one side of its border.


@kernel(inner=True)
def _keeps_to(mesh: Mesh, corridor: Ints, stop: Floats, tail: Way, head: Way) -> bool:
    """Whether a line passes through each edge between the triangles that lead to a stop."""
    ahead = head[0] - tail[0], head[1] - tail[1]
    slack = _GRAZE * norm(ahead[0], ahead[1])
    for row in range(int(stop[FROM]), int(stop[UNTIL]) - 1):
        for edge in range(3 * corridor[row], 3 * corridor[row] + 3):
            if mesh.twins[edge] // 3 == corridor[row + 1]:
                right = offset(mesh.points, mesh.corners[edge], tail[0], tail[1])
                left = offset(mesh.points, mesh.corners[following(edge)], tail[0], tail[1])
                if cross(right, ahead) < -slack or cross(ahead, left) < -slack:
                    return False
    return True


@kernel(inner=True)
def slide_gates(mesh: Mesh, borders: Floats, corridor: Ints, stops: Floats) -> None:
    """Move each gate in turn by a step of Newton's method. `borders` has the (2, 2) ends of each gate's border."""
    for _ in range(_MOST_PASSES):
        moved = 0.0
        for row in range(1, len(stops) - 1):
            gate, onward = stops[row], stops[row + 1]
            if gate[GATE] == NOTHING or gate[BY_LANE] != NOTHING or onward[BY_LANE] != NOTHING:
                continue
            border = borders[int(gate[GATE])]
            span = norm(border[1, 0] - border[0, 0], border[1, 1] - border[0, 1])
            along = (border[1, 0] - border[0, 0]) / span, (border[1, 1] - border[0, 1]) / span
            before, after = (stops[row - 1, X], stops[row - 1, Z]), (onward[X], onward[Z])
            costs = mesh.costs[corridor[int(gate[FROM])]], mesh.costs[corridor[int(onward[FROM])]]
            now = slope = curvature = 0.0
            for (x, z), cost in ((before, costs[0]), (after, costs[1])):
                away = gate[X] - x, gate[Z] - z
                distance = max(norm(away[0], away[1]), _GRAZE)
                now += cost * distance
                slope += cost * (away[0] * along[0] + away[1] * along[1]) / distance
                curvature += cost * cross(away, along) ** 2 / distance**3
            at = (gate[X] - border[0, 0]) * along[0] + (gate[Z] - border[0, 1]) * along[1]
            step = min(max(-_OVERSHOOT * slope / max(curvature, 1e-9), -at), span - at)
            for _ in range(_MOST_HALVINGS if abs(step) > _SETTLED else 0):
                x, z = gate[X] + step * along[0], gate[Z] + step * along[1]
                then = costs[0] * norm(x - before[0], z - before[1]) + costs[1] * norm(x - after[0], z - after[1])
                if (
                    then < now
                    and _keeps_to(mesh, corridor, gate, before, (x, z))
                    and _keeps_to(mesh, corridor, onward, (x, z), after)
                ):
                    gate[X], gate[Z] = x, z
                    moved += abs(step)
                    break
                step /= 2
        if not moved:
            return
