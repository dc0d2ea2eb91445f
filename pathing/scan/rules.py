"""What the grid settings mean: their defaults, and the shapes that stand in for a character."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from scene.bake_input import as_colliders
from scene.grid_graph import GridGraph
from scene.physics import probes
from scene.physics.index import Index
from scene.settings import Settings
from scene.shapes.solids import Solid
from scene.support.arrays import Bools, Floats
from scene.support.values import folded

# How far above a surface a test begins when it must not touch that surface, in metres:
HAIR = 1e-3
WIDEST_CRACK = 0.1  # Metres. A gap in the ground that is no wider is walked over.
_ANY_STEP = 1e4  # Metres.
USUAL_SLOPE, USUAL_STEP = 45.0, 0.4  # Degrees, and metres.


class Body(NamedTuple):
    """An upright capsule over a cell, tested against some layers. With no `rise` it is a sphere."""

    layers: tuple[str, ...]
    radius: float
    lift: float  # From the cell's height to the lower sphere's centre.
    rise: float  # From there to the upper sphere's centre.
    taper: float = 0.0  # If not 0, the body narrows to a point that lies this far under the lower sphere's centre.

    @property
    def top(self) -> float:
        return self.lift + self.rise + self.radius

    def touching(self, index: Index, feet: Floats, moves: Floats | None = None) -> Bools:
        """Whether it overlaps its layers on each of (n, 3) points, or on the way from there by `moves`."""
        cores = feet + np.array([0.0, self.lift, 0.0])
        return probes.touching(index, self.layers, cores, self.radius, rise=self.rise, taper=self.taper, moves=moves)

    def contacts(self, index: Index, feet: Floats, moves: Floats | None = None) -> list[tuple[int, Solid, float]]:
        """As `touching`, but each overlap by itself: its row, the solid, and its distance from the body's core."""
        cores = feet + np.array([0.0, self.lift, 0.0])
        return probes.contacts(index, self.layers, cores, self.radius, rise=self.rise, taper=self.taper, moves=moves)


class Rules(NamedTuple):
    """Resolved settings with every default filled in. Lengths are in metres."""

    default_height: float  # The height of a flat grid, and of cells that have no ground.
    radius: float
    bodies: tuple[Body, ...]  # A cell is blocked when any of them overlaps its layers. The first is the character.
    headroom: tuple[Body, ...]  # Those of `bodies` that ask only whether the ground itself leaves room.
    raised: Body  # The character as the ground meets it, held clear of whatever it can climb.
    is_bake: bool  # If so, these rules only say what lies round the cells, which `scan.bake` finds by its own.
    sweeps: bool  # Whether the whole character is swept along each step, and not only its axis.
    swept: tuple[Body, ...]  # A step or a line is barred when any of them overlaps its layers on the way.
    ground: tuple[str, ...]
    ground_below: float
    follows_floor: bool
    storeys: bool  # Whether every surface of a column is looked at, and not only the highest.
    max_slope: float  # Radians.
    max_step: float
    max_drop: float
    max_jump: float
    costs: Mapping[str, float]
    wall_cost: float
    wall_distance: float
    is_graph: bool = False  # If so, `scan.graph` finds the cells.

    @classmethod
    def of(cls, settings: Settings, graph: GridGraph | None = None) -> "Rules":
        """Without its `graph`, the rules of a graph's settings only say roughly what lies round the cells."""
        if settings.method == "graph":
            return _of_a_graph(settings, graph or GridGraph())
        is_bake, settings = settings.method == "navmesh", as_colliders(settings)
        assert settings.center is not None
        follows_floor = settings.floor is not None
        storeys = follows_floor or bool(settings.stacked)
        ground = settings.ground or (settings.unwalkable if follows_floor else ())
        max_slope, max_step = math.radians(settings.get("max_slope", USUAL_SLOPE)), settings.get("max_step", USUAL_STEP)
        underfoot = set(map(folded, ground))
        character = _character(settings, tuple(name for name in settings.unwalkable if folded(name) not in underfoot))
        raised = _raised(settings, ground, max_slope, max_step)
        both = tuple(layer for layer in settings.unwalkable if folded(layer) in underfoot)
        whole = (character, raised._replace(layers=both)) if both else (character,)
        headroom = [Body(ground if storeys else both, 0.0, HAIR, raised.top - HAIR)] if storeys or both else []
        if ground and settings.ground_below is not None and not storeys:
            # A ray that starts inside a block passes through it, and finds ground that is buried.
            headroom.append(Body(ground, 0.0, HAIR, 0.0))
        foot = 0.0 if ground else character.lift - character.radius
        axis = Body(character.layers, 0.0, foot, character.top - foot)
        sweeps = settings.agent_radius is not None and not is_bake
        return cls(
            default_height=settings.floor if isinstance(settings.floor, float) else settings.center[1],
            radius=settings.body_radius,
            bodies=(*whole, *headroom),
            headroom=tuple(headroom),
            raised=raised,
            is_bake=is_bake,
            sweeps=sweeps,
            swept=whole if sweeps else (axis,),
            ground=ground,
            ground_below=settings.get("ground_below", math.inf),
            follows_floor=follows_floor,
            storeys=storeys,
            max_slope=max_slope,
            max_step=max_step,
            max_drop=settings.get("max_drop", 0.0),
            max_jump=settings.get("max_jump", 0.0),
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

    @property
    def least_flatness(self) -> float:
        """The Y of the unit normal of the steepest ground that can be stood on."""
        return math.cos(self.max_slope) - 1e-9

    @property
    def grade(self) -> float:
        """That ground's rise in a metre. It is kept from 0 and from infinity, so that it can be reckoned with."""
        return min(max(math.tan(self.max_slope), 1e-9), 1e6)

    @property
    def widest_kerb(self) -> float:
        """Seen from above, how wide a face may be that is too steep to stand on and yet no higher than a step."""
        return min(2 * self.max_step / self.grade, 4.0) + WIDEST_CRACK

    def gentle(self, normal_y: Any) -> Any:
        """Whether surfaces with these unit normals can be stood on, whichever way they face."""
        return abs(normal_y) >= self.least_flatness

    def greatest_rise(self, run: Any) -> Any:
        """How much can be climbed over a distance seen from above: the steepest slope, and then a step."""
        return run * self.grade + self.max_step + 1e-6


def _of_a_graph(settings: Settings, graph: GridGraph) -> Rules:
    """A graph has one body, which is tested against its whole mask. Its slopes and steps have no limit unless set."""
    limits = {"max_slope": settings.get("max_slope", 90.0), "max_step": settings.get("max_step", _ANY_STEP)}
    rules = Rules.of(dataclasses.replace(settings, method=None, agent_radius=None, agent_height=None, **limits))
    radius = 0.0 if graph.ray and settings.agent_radius is None else settings.body_radius
    body = Body(settings.unwalkable, radius, graph.offset, settings.agent_height or 0.0)
    upright = dataclasses.replace(settings, agent_height=max(body.top, 2 * settings.body_radius))
    return rules._replace(
        radius=max(settings.body_radius, HAIR),
        bodies=(body,),
        headroom=(),
        raised=_raised(upright, rules.ground, rules.max_slope, settings.get("max_step", 0.4)),
        swept=(Body(body.layers, 0.0, HAIR, max(body.top - HAIR, 0.0)),),
        ground_below=min(round(rules.default_height, 3) + graph.from_height, rules.ground_below),
        is_graph=True,
    )


def _character(settings: Settings, layers: tuple[str, ...]) -> Body:
    radius, height = settings.body_radius, settings.agent_height
    return Body(layers, radius, 0.0, 0.0) if height is None else Body(layers, radius, radius, height - 2 * radius)


def _raised(settings: Settings, layers: tuple[str, ...], max_slope: float, max_step: float) -> Body:
    """The ground must not block what stands on it, so the body narrows to a point just above the highest step.

    Its sides lean as the steepest slope does. A wider body therefore holds every narrower one, and never fits where
    that does not.
    """
    radius, height, tip = settings.body_radius, settings.agent_height, max_step + HAIR
    lift = tip + radius / max(math.cos(max_slope), 0.5)
    if height is None:
        return Body(layers, radius, lift, 0.0, lift - tip)
    lift = max(min(lift, height - radius), radius + HAIR)
    return Body(layers, radius, lift, max(height - radius - lift, 0.0), max(lift - tip, 0.0))
