"""Which cell a position means when a collider is near: an end is never moved through one, nor onto a table."""

import math
from collections.abc import Callable

import numpy as np

from pathing.cells.layout import Column
from pathing.cells.neighbours import NO_CELL
from pathing.cells.steps import ALL_STEPS
from pathing.grid import Grid, scanned_scene
from pathing.scan.graph.heads import bodies_under, cell_beside
from pathing.scan.graph.nodes import NodeTests
from pathing.scan.graph.scan import node_tests
from pathing.scan.placing import Placer, may_be_in_a_hollow
from pathing.scan.rules import Rules
from scene.shapes.solids import Solid
from scene.support.arrays import Bools, Floats, Ints
from scene.support.values import Vector

# In cell widths: how much farther off than the nearest walkable cell one in plain sight is looked for.
_FARTHEST_LOOK = 32
_SHOULDER = 0.1  # Metres. A node that is no higher than this over a point is not on anybody's head.
_USUAL_HEIGHT = 2.0  # Metres, for a character whose height is not given.


def is_plainly_on(grid: Grid, point: Vector, cell: int, column: Column) -> bool:
    """A quick test, which most points pass, that one point is not astray from its own cell."""
    cells = grid._inner.cells
    if cells.stack is None and grid._inner.graph().steps.item(cell) == ALL_STEPS:
        return True
    (low_x, low_z), width = cells.layout.corner, cells.layout.width
    off_centre = math.hypot(point[0] - low_x - (column[0] + 0.5) * width, point[2] - low_z - (column[1] + 0.5) * width)
    return off_centre <= _leeway(grid)


def _leeway(grid: Grid) -> float:
    """How far from its cell's centre a point is surely on that cell. On a flat grid, the tested body holds it."""
    cells = grid._inner.cells
    return grid.settings.body_radius if cells.height is None else 1e-9 * cells.layout.width


def are_astray(grid: Grid, points: Floats, own: Ints) -> Bools:
    """Whether a collider or a sheer drop parts each of (n, 3) points from its own cell, where that is walkable."""
    cells, astray = grid._inner.cells, np.zeros(len(own), dtype=bool)
    if grid.scene is None or grid.settings.method == "navmesh":  # An eroded cell is clear of every wall and brink.
        return astray
    # A cell with all its steps has no wall near enough to matter.
    doubtful = grid._inner.graph().steps[own] != ALL_STEPS
    if cells.stack is not None:
        doubtful |= points[:, 1] - cells.heights[own] > cells.layout.width
    rows = np.flatnonzero(doubtful & (own != NO_CELL) & cells.walkable[own])
    rows = rows[np.hypot(*(points[rows] - cells.centers(own[rows]))[:, ::2].T) > _leeway(grid)]
    if len(rows):
        astray[rows] = placer_of(grid).are_astray(points[rows], own[rows])
    astray[list(_heads_over(grid, points, own))] = True
    return astray


def cell_off_a_head(grid: Grid, point: Floats, own: int) -> int:
    """On a graph, for a point in a character whose own node is on its head, a cell beside it. Otherwise NO_CELL."""
    for body in _heads_over(grid, point[None], np.array([own])).values():
        return cell_beside(_node_tests(grid), grid._inner.cells, point, body)
    return NO_CELL


def _heads_over(grid: Grid, points: Floats, own: Ints) -> dict[int, Solid]:
    """By row, the character's collider that a point's cell stands on, if that is over the point."""
    if grid.settings.method != "graph":
        return {}
    rows = np.flatnonzero((own != NO_CELL) & (grid._inner.cells.heights[own] > points[:, 1] + _SHOULDER))
    bodies = bodies_under(_node_tests(grid), own[rows]) if len(rows) else []
    return {row: body for row, body in zip(rows.tolist(), bodies, strict=True) if body}


def _node_tests(grid: Grid) -> NodeTests:
    assert grid.scene is not None
    return node_tests(grid.scene, grid.settings, grid._inner.layout)


def placer_of(grid: Grid) -> Placer:
    return Placer(scanned_scene(grid)._inner.index, Rules.of(grid.settings), grid._inner.cells)


def cell_to_snap_to(grid: Grid, point: Floats, *, keeps_its_side: bool) -> int:
    """The nearest walkable cell that is no table top, or NO_CELL."""
    cells, tables = grid._inner.cells, list[int]()

    def nearest(also: Callable[[Ints], Bools] | None = None) -> int:
        def allowed(some: Ints) -> Bools:
            kept = cells.walkable[some]
            if tables:
                kept &= ~np.isin(grid._inner.graph().regions[some], tables)
            if also:
                kept[kept] = also(some[kept])
            return kept

        while (found := cells.nearest(point, allowed, in_3d=bool(grid.settings.stacked))) and is_table_top(
            grid, found[0]
        ):
            tables.append(int(grid._inner.graph().regions[found[0]]))
        return found[0] if found else NO_CELL

    first = nearest()
    if first == NO_CELL or grid.scene is None or not keeps_its_side:
        return first
    in_sight, _ = placer_of(grid).sight_from(point, first)
    if in_sight(np.array([first]))[0]:
        return first
    reach = math.dist(cells.center(first)[::2], point[::2]) + _FARTHEST_LOOK * cells.layout.width

    def near_and_in_sight(some: Ints) -> Bools:
        near = np.hypot(*(cells.centers(some) - point)[:, ::2].T) <= reach
        near[near] = in_sight(some[near])
        return near

    found = nearest(near_and_in_sight)
    # With nowhere to go, a point in the bounds of a hollow mesh is taken to be inside it, as in a chest.
    is_inside = found == NO_CELL and may_be_in_a_hollow(
        scanned_scene(grid)._inner.index, Rules.of(grid.settings), point
    )
    return first if is_inside else found


def is_table_top(grid: Grid, cell: int) -> bool:
    """On a stacked grid, whether a walkable cell's region is cut off from a larger one just under it."""
    cells = grid._inner.cells
    if cells.stack is None:
        return False
    graph = grid._inner.graph()
    known = graph.tables.setdefault("table tops", {})
    region = int(graph.regions[cell])
    if region not in known:
        own = cells.centers(np.flatnonzero(graph.regions == region))
        reach = grid.settings.body_radius + 2 * cells.layout.width
        near = cells.under(own.min(axis=0) - reach, own.max(axis=0) + reach)
        under = own[:, 1].min() - cells.heights[near]
        near = near[cells.walkable[near] & (under > 0) & (under < (grid.settings.agent_height or _USUAL_HEIGHT))]
        floors = near[np.unique(graph.regions[near], return_index=True)[1]]
        larger = [floor for floor in floors if np.count_nonzero(graph.regions == graph.regions[floor]) > len(own)]
        known[region] = bool(larger) and not any(graph.reaches(floor, cell) for floor in larger)
    return known[region]
