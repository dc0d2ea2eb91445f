"""What the grid settings mean: their defaults, and the shapes that stand in for a character."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from scene.settings import Settings
from scene.support.values import folded

# How far above a surface a test begins when it must not touch that surface, in metres.
HAIR = 1e-3


class Body(NamedTuple):
    """An upright capsule over a cell, tested against some layers. With no `rise` it is a sphere."""

    layers: tuple[str, ...]
    radius: float
    lift: float  # From the cell's height to the lower sphere's centre.
    rise: float  # From there to the upper sphere's centre.


class Rules(NamedTuple):
    """Resolved settings with every default filled in. Lengths are in metres."""

    level: float  # The height of a flat grid, and of cells that have no ground.
    radius: float
    bodies: tuple[Body, ...]  # A cell is blocked when any of them overlaps its layers. The first is the character.
    sweeps: bool  # Whether the character is swept along each step as well.
    swept: tuple[Body, ...]  # A step is barred when any of them overlaps its layers on the way.
    ground: tuple[str, ...]
    ground_below: float
    follows_floor: bool
    max_slope: float  # Radians.
    max_step: float
    costs: Mapping[str, float]
    wall_cost: float
    wall_distance: float

    @classmethod
    def of(cls, settings: Settings) -> "Rules":
        assert settings.center is not None
        follows_floor = settings.floor is not None
        ground = settings.ground or (settings.unwalkable if follows_floor else ())
        max_slope, max_step = math.radians(settings.get("max_slope", 45)), settings.get("max_step", 0.4)
        bodies = _bodies(settings, ground, max_slope, max_step)
        swept = [body for body in bodies if body.radius and settings.agent_radius is not None]
        return cls(
            level=settings.floor if isinstance(settings.floor, float) else settings.center[1],
            radius=settings.body_radius,
            bodies=bodies,
            swept=(*swept, *_shins(bodies, 2 * settings.node_radius, max_slope, max_step)),
            sweeps=settings.agent_radius is not None,
            ground=ground,
            ground_below=settings.get("ground_below", math.inf),
            follows_floor=follows_floor,
            max_slope=max_slope,
            max_step=max_step,
            costs=settings.costs or {},
            wall_cost=settings.get("wall_cost", 1.0),
            wall_distance=settings.get("wall_distance", 1.5),
        )

    @property
    def layers(self) -> tuple[str, ...]:
        """Every layer that has a say in the grid."""
        return (*(layer for body in self.bodies for layer in body.layers), *self.ground, *self.costs)

    @property
    def forbidden(self) -> tuple[str, ...]:
        """The layers, folded, whose cost is infinite."""
        return tuple(folded(layer) for layer, cost in self.costs.items() if cost == math.inf)

    def gentle(self, normal_y: Any) -> Any:
        """Whether surfaces with these unit normals can be stood on, whichever way they face."""
        return abs(normal_y) >= math.cos(self.max_slope) - 1e-9


def _bodies(settings: Settings, ground: tuple[str, ...], max_slope: float, max_step: float) -> tuple[Body, ...]:
    radius, height = settings.body_radius, settings.agent_height
    lift, top = (0.0, 0.0) if height is None else (radius, height - radius)
    underfoot = set(map(folded, ground))
    obstacles = tuple(layer for layer in settings.unwalkable if folded(layer) not in underfoot)
    both = tuple(layer for layer in settings.unwalkable if folded(layer) in underfoot)
    bodies = [Body(obstacles, radius, lift, top - lift)]
    if both:
        # The ground must not block what stands on it, so here the body is held above any step or slope that can be
        # climbed, on a thin leg that finds whatever lies low over the cell.
        clear = max_step + radius / max(math.cos(max_slope), 0.5)
        clear = clear if height is None else max(min(clear, top), radius + HAIR)
        bodies += [Body(both, radius, clear, max(top - clear, 0.0)), Body(both, 0.0, HAIR, clear - HAIR)]
    if ground and settings.ground_below is not None:
        # A ray that starts inside a block passes through it, and finds ground that is buried.
        bodies.append(Body(ground, 0.0, HAIR, 0.0))
    return tuple(bodies)


def _shins(bodies: tuple[Body, ...], width: float, max_slope: float, max_step: float) -> list[Body]:
    """A point carried along each step just above `max_step`, for the fences that a raised body would pass over."""
    # Between coarse cells the ground itself bulges above the straight line, as at the top of a ramp.
    lift = max(max_step, 0.36 * width * min(math.tan(max_slope), 2)) + HAIR
    return [Body(body.layers, 0.0, lift, 0.0) for body in bodies[1:] if body.radius]
