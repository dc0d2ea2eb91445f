"""Lints: the usual mistakes in a level. Each test leaves out what looks alike but is usually meant."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import reduce
from typing import NamedTuple

import numpy as np

from pathing.audit.blockers import join_phrases
from pathing.audit.check.hazards import Hazards
from pathing.audit.check.pockets import pockets
from pathing.audit.check.unbaked import unbaked_colliders
from pathing.audit.subject import Subject, patrolling
from pathing.grid import Grid
from pathing.routing.route import Route
from pathing.scan.rules import Body
from pathing.wording import extent, position
from scene.formats.unlayered import walkers
from scene.notes import TRIGGERS
from scene.physics import probes
from scene.physics.index import Index, SolidSet
from scene.shapes.solids import Solid
from scene.support.arrays import Floats, Ints
from scene.support.values import Vector, folded
from scene.support.words import counted, listing

_TALL = 0.9  # Metres. Anything lower may be a kerb, a pickup or a marker.
_TOUCHING = 0.05  # Metres between the bounds of two parts of one thing.
_MOST_NAMED = 5


class Lint(NamedTuple):
    name: str
    message: str
    objects: tuple[str, ...] = ()
    position: Vector | None = None


def lints(subject: Subject, route: Route | None, hazards: Hazards) -> Iterator[Lint]:
    """`route` is the player's, if there is one."""
    if not subject.cells.walkable.any():
        return  # The scan has said so, and why.
    if not subject.rules.is_bake:  # Which has no mask to get wrong.
        yield from _off_the_grid(subject)
        yield from _idle_obstacles(subject)
        yield from _walked_through(subject, route, hazards.locks.opens) if route else ()
    elif unbaked := unbaked_colliders(subject):
        places = join_phrases([f"{one.path!r} at {position(one.position)}" for one in unbaked], _MOST_NAMED)
        message = f"{places}; make each a source of the bake, or give it a NavMeshObstacle that carves"
        paths = tuple(one.path for one in unbaked)
        yield Lint("Agents walk through a collider that the NavMesh leaves out", message, paths, unbaked[0].position)
    found = pockets(hazards)
    sized = [
        (one, f"{counted(one.cells, 'cell')} ({hazards.area(one.cells)}) at {position(one.position)}") for one in found
    ]
    hollow = [(pocket, f"{pocket.shell!r} has {size} free inside it") for pocket, size in sized if pocket.shell]
    sealed = [(pocket, size) for pocket, size in sized if not pocket.shell]
    if hollow:
        advice = 'make the collider convex or "solid" (in Unity, tick Convex)'
        shells = tuple(dict.fromkeys(str(pocket.shell) for pocket, _ in hollow))
        message = f"{join_phrases([words for _, words in hollow], _MOST_NAMED)}; {advice}"
        yield Lint("A closed mesh is hollow", message, shells, hollow[0][0].position)
    if sealed:
        origin = "the largest area" if subject.level.player is None else "the player"
        message = f"no route leads from {origin} to {join_phrases([words for _, words in sealed], _MOST_NAMED)}"
        yield Lint("An area is sealed off", message, (), sealed[0][0].position)


def _beyond_cells(grid: Grid, bounds: Floats) -> Floats:
    """How many metres each of (n, 6) bounds lies outside the outermost cell centres; not above 0 if it does not."""
    first, last = grid._inner.layout.to_world(np.array([(0, 0), np.array(grid.shape) - 1]))
    return np.maximum(bounds[:, [0, 2]] - last, first - bounds[:, [3, 5]]).max(axis=1)


def _off_the_grid(subject: Subject) -> Iterator[Lint]:
    grid = subject.grid
    solids = subject.index.solids(grid.settings.unwalkable)
    # A fence round the grid is not a miss.
    outside = _beyond_cells(grid, subject.index.bounds(grid.settings.unwalkable)) > 3 * grid._inner.layout.width
    if 2 * outside.sum() > len(solids) and not any("outside the grid" in note for note in grid.warnings):
        paths = tuple(subject.owner(solids[number]).path for number in np.flatnonzero(outside))
        message = f"{len(paths):,} of the {len(solids):,} obstacles lie outside the grid, which {extent(grid)}"
        yield Lint("The grid may miss the level", f"{message}: {listing(paths, _MOST_NAMED)}", paths)


def _idle_obstacles(subject: Subject) -> Iterator[Lint]:
    """Obstacles within the grid that stop nobody, unless they are part of something that does, as a roof is."""
    cells, rules = subject.cells, subject.rules
    body = rules.bodies[0]
    count = len(subject.index.bounds(body.layers))
    if not count or (count == 1 and not (rules.ground or rules.costs or cells.walkable.all())):
        return
    beside_free = reduce(np.logical_or, (cells.of_neighbours(cells.walkable, way, False) for way in range(8)))
    rim = cells.centers(np.flatnonzero((beside_free | rules.is_graph) & ~cells.walkable))
    busy = {solid for _, solid, _ in subject.contacts(body, rim)} | set(patrolling(subject.level))
    for direction in range(4) if rules.sweeps else ():
        tails = np.flatnonzero(cells.barred_towards(direction))
        busy |= {solid for _, solid in subject.swept([body], tails, cells.neighbours(tails, direction))}
    idle = [solid for solid in subject.index.solids(body.layers) if solid not in busy]
    if not idle:
        return
    bounds = np.array([solid.bounds for solid in idle])
    # Whatever is above or below a blocked cell is excused, and so is whatever touches an excused obstacle.
    bottom = bounds[:, 1].min()
    columns = np.column_stack([rim[:, 0], np.full(len(rim), bottom), rim[:, 2]])
    over = probes.contacts(Index(idle), None, columns, body.radius, rise=bounds[:, 4].max() - bottom)
    attached = {solid for _, solid, _ in over}
    excused = np.array([solid in attached for solid in idle])
    things = _things(idle)
    excused = np.isin(things, things[excused])
    middles = (bounds[:, :3] + bounds[:, 3:]) / 2
    under = cells.at_clamped(middles)
    excused |= (_beyond_cells(subject.grid, bounds) > 0) | ~cells.walkable[under] | (bounds[:, 1] > rules.ground_below)
    rise = bounds[:, [1, 4]] - cells.heights[under][:, None] - body.lift
    above, below = rise[:, 0] > body.rise + body.radius, rise[:, 1] < -body.radius
    if rules.ground:
        excused |= below  # It may be on a storey under this one.
    paths, phrases = [], []
    for number in np.flatnonzero(~excused).tolist():
        why = "floats above" if above[number] else "lies below" if below[number] else "slips between"
        paths.append(subject.owner(idle[number]).path)
        phrases.append(f"{paths[-1]!r} at {position(middles[number])} {why} the shapes that are tested")
    if paths:
        first = tuple(middles[~excused][0].tolist())
        yield Lint("An obstacle blocks no cell", join_phrases(phrases, _MOST_NAMED), tuple(paths), first)


def _things(solids: list[Solid]) -> Ints:
    """A label for each solid, which it shares with those whose bounds touch its own."""
    from scipy.sparse import coo_matrix
    from scipy.sparse.csgraph import connected_components

    parts = SolidSet(solids, indexed=True)
    pairs = parts.meeting(parts.bounds[:, :3] - _TOUCHING, parts.bounds[:, 3:] + _TOUCHING)
    touching = coo_matrix((np.ones(len(pairs[0])), pairs), (len(solids), len(solids)))
    return connected_components(touching, directed=False)[1]


def _walked_through(subject: Subject, route: Route, keys: Iterable[str]) -> Iterator[Lint]:
    """Tall colliders that the grid ignores, other than the floor, the characters, keys and what stands at the ends."""
    level, rules = subject.level, subject.rules
    used = set(map(folded, rules.layers))
    layers = tuple(layer for layer in level.layers if folded(layer) not in used)
    if rules.is_graph:  # It ignores triggers on purpose.
        layers = tuple(layer for layer in layers if not layer.endswith(TRIGGERS))
    feet = route.points.copy()
    if not layers or len(feet) < 2:
        return
    # A flat grid often runs through its floor, so the body stands on whatever most of the route lies in.
    down = np.tile([0.0, -1.0, 0.0], (len(feet), 1))
    drops = probes.cast(subject.index, layers, feet - down * _TALL, down, _TALL)[0]
    feet[:, 1] += max(_TALL - float(np.median(drops)), 0.0)
    thin_body = Body(layers, rules.radius / 8, rules.max_step + rules.radius / 8 + 0.01, _TALL)
    crossed: dict[Solid, int] = {}
    linked = [link.index for link in route.links]
    for row, solid, _ in subject.contacts(thin_body, feet[:-1], np.diff(feet, axis=0)):
        if row not in linked:
            crossed[solid] = min(row, crossed.get(solid, row))
    # A ladder or a lift's cabin stands at the end of its link.
    ends = feet[[0, -1, *linked, *(row + 1 for row in linked)]]
    spared = {solid for _, solid, _ in subject.contacts(thin_body._replace(radius=rules.radius), ends)}
    spared |= {level.objects[member]._inner.solid for member in walkers(level)}  # type: ignore[misc]
    spared |= {solid for key in keys for solid in level._inner.solids_under(key)}
    # Hills under a flat grid are floor too: they lie under or over most of the way.
    points_over = Counter(solid for _, solid, _ in subject.contacts(Body(layers, 1e-6, -1e3, 2e3), feet))
    found = [
        (subject.owner(solid), row)
        for solid, row in sorted(crossed.items(), key=lambda pair: (pair[1], subject.owner(pair[0]).path))
        if solid not in spared and solid.bounds[4] - solid.bounds[1] >= _TALL and points_over[solid] < 0.9 * len(feet)
    ]
    if found:
        phrases = [f"{item.path!r} on layer {item.layer!r}, at {position(route.points[row])}" for item, row in found]
        mask = listing(rules.bodies[0].layers or subject.grid.settings.unwalkable)
        message = f"{join_phrases(phrases, _MOST_NAMED)}; the mask has {mask}"
        paths, place = tuple(item.path for item, _ in found), tuple(route.points[found[0][1]].tolist())
        yield Lint("The route walks through an object that is off the mask", message, paths, place)
