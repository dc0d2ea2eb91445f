"""Reaching an object that is itself in the way. Nobody can stand inside a chest, so standing beside it will do."""

import numpy as np

from pathing.grid import Grid, scanned_scene
from pathing.routing.ends import End, is_free, locate, near_on_the_mesh, place_of
from pathing.routing.route import Route, Status
from pathing.routing.router import router_for
from pathing.routing.standing import is_table_top
from pathing.scan.rules import HAIR, Body, Rules
from pathing.search.astar import search_to_any
from pathing.search.table import Query
from scene.physics import probes
from scene.settings import is_other_method
from scene.support.arrays import Ints
from scene.support.values import Vector

_BESIDE = 1.001  # Cells beyond the character's own radius: one step back from any cell that the object blocks.
_ROUNDING = 2.0  # Voxels: how much farther than the agent's radius a bake may keep from an obstacle.


def onto_the_mesh(grid: Grid, point: Vector) -> Vector:
    """Unity takes an end that is just off its NavMesh or graph to the nearest place on it. Others leave it be."""
    if not is_other_method(grid.settings.method):
        return point
    place = locate(grid, point, "cell")
    nearest = near_on_the_mesh(grid, place)
    return point if nearest is place else grid._inner.cells.center(nearest.cell)


def ends_in_its_goal(route: Route) -> bool:
    """Whether a route may have failed only because its goal is solid: the goal's cell is inside it or on its top."""
    grid, (_, goal) = route._inner.grid, route._inner.ends
    return route.status is Status.goal_blocked or (route.status is Status.no_route and is_table_top(grid, goal.cell))


def route_beside(
    grid: Grid, start: End, name: str, *, moves: int | None = None, cut_corners: bool | None = None
) -> Route | None:
    """The cheapest route to any cell beside an object and its children, or None if there is none."""
    return route_to_any(grid, start, cells_beside(grid, name), moves=moves, cut_corners=cut_corners)


def route_to_any(
    grid: Grid, start: End, cells: Ints, *, moves: int | None = None, cut_corners: bool | None = None
) -> Route | None:
    """The cheapest route to any of some walkable cells, or None if there is none."""
    router = router_for(grid, Query("astar", moves=moves, cut_corners=cut_corners))
    place = locate(grid, start, "start")
    if not is_free(grid, place) or not len(goals := cells[router.graph.reaches(place.cell, cells)]):
        return None
    found = search_to_any(router.graph, place.cell, goals)
    return router.result(grid, (place, place_of(grid, found.cells[-1])), Status.found, found)


def cells_beside(grid: Grid, name: str) -> Ints:
    """The walkable cells that are near the object's blocking parts, on their storey, with nothing else in between."""
    level, layout, rules = scanned_scene(grid), grid._inner.layout, Rules.of(grid.settings)
    own = set(level._inner.solids_under(name))
    bodies = [body for body in rules.bodies if body.radius and body.layers]
    if rules.is_bake:  # The agent is a cylinder, and its radius is rounded up to voxels.
        walls = (*rules.bodies[0].layers, *rules.ground)
        bodies = [
            Body(
                walls, rules.radius + _ROUNDING * layout.width, rules.max_step + HAIR, rules.raised.top - rules.max_step
            )
        ]
    blocking = ((body, [solid for solid in own if level._inner.index.has(solid, body.layers)]) for body in bodies)
    body, solids = next((pair for pair in blocking if pair[1]), (None, []))
    if body is None:
        return np.empty(0, np.int64)
    bounds, reach = np.array([solid.bounds for solid in solids]), body.radius + _BESIDE * layout.width
    low, high = bounds[:, :3].min(axis=0), bounds[:, 3:].max(axis=0)
    cells = grid._inner.cells.under(low - reach, high + reach)
    cells = cells[grid._inner.cells.walkable[cells]]
    feet = grid._inner.cells.centers(cells)
    cores = feet + np.array([0, body.lift, 0])
    gaps = np.full(len(cells), np.inf)
    for row, solid, gap in probes.contacts(level._inner.index, body.layers, cores, reach, rise=body.rise):
        # A part that is wholly under the feet or over the head is on another storey, or is being stood on.
        is_level = solid.bounds[4] > feet[row, 1] + HAIR and solid.bounds[1] < feet[row, 1] + rules.raised.top
        if solid in own and (is_level or not rules.ground):
            gaps[row] = min(gaps[row], gap)
    near = gaps < np.inf
    cells, cores, gaps = cells[near], cores[near], gaps[near]
    # To see that no wall lies between, sweep a point level from each cell until it almost touches the object. It heads
    # for the nearest point of the object's bounds or, from within them, for their middle.
    ways = (cores.clip(low, high) - cores) * (1, 0, 1)
    ways = np.where(ways.any(axis=1, keepdims=True), ways, ((low + high) / 2 - cores) * (1, 0, 1))
    ways *= (0.99 * gaps / np.maximum(np.linalg.norm(ways, axis=1), 1e-12))[:, None]
    walls = tuple(layer for one in bodies for layer in one.layers)
    touched = probes.contacts(level._inner.index, walls, cores, 0.0, rise=body.rise, moves=ways)
    return np.delete(cells, [row for row, solid, _ in touched if solid not in own], axis=0)
