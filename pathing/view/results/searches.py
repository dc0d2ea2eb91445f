"""Pictures of what searches give: routes, navmeshes, flow fields and comparisons."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pathing.grid import OnGrid
from pathing.routing.compare import Comparison, Entry
from pathing.routing.flow_field import FlowField
from pathing.routing.navmesh import NavMesh, build_navmesh
from pathing.routing.route import Route
from pathing.view.drawing import cell_shapes, coloring, palette
from pathing.view.drawing.drawing import Drawing
from pathing.view.drawing.parts import arrows, plain
from pathing.view.drawing.routes import measure

_MOST_ARROWS_ACROSS = 48


def draw_routes(drawing: Drawing, routes: Sequence[Route]) -> None:
    """Draw routes with the ends that each was asked for."""
    drawing.set_routes(routes)
    ends = np.array([route._inner.grid._inner.layout.to_world(np.array(route._ends)) for route in routes])
    drawing.set_ends(*(np.insert(np.unique(ends[:, end], axis=0), 1, 0, axis=1) for end in (0, 1)))


def draw_navmesh(drawing: Drawing, mesh: NavMesh) -> None:
    """The triangles take the place of the cells, in tints that tell neighbours apart."""
    grid, count = mesh._inner.grid, len(mesh.triangles)
    drawing.set_coloring(coloring.Coloring(np.zeros(grid.shape, np.uint32)))
    corners = drawing.feet(mesh.vertices)[mesh.triangles]
    faces = plain(corners, np.arange(3 * count).reshape(-1, 3), palette.NAVMESH)
    faces.colors[:] = faces.colors * (1 - 0.12 * (np.arange(count) * 0.618 % 1)).repeat(3)[:, None]
    drawing.put("navmesh", faces, coloring.Entry(palette.NAVMESH, "navmesh"))
    sides = np.unique(np.sort(mesh.triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2), axis=1), axis=0)
    lifted = drawing.feet(mesh.vertices) + np.array([0, 2 * cell_shapes.hair(grid), 0])
    drawing.put("navmesh edges", plain(lifted, sides, palette.NAVMESH_EDGE))
    drawing.set_status(f"{drawing.summary}\n{count:,} triangles over {mesh.area:,.10g} m²")


def erase_navmesh(drawing: Drawing) -> None:
    for name in ("navmesh", "navmesh edges"):
        drawing.put(name, None)


def navmeshes_of(routes: Sequence[Route]) -> list[NavMesh]:
    """The triangles behind those of the routes that were found on a navmesh."""
    return [build_navmesh(route._inner.grid) for route in routes if route.algorithm == "navmesh"]


def draw_flow_field(drawing: Drawing, field: FlowField) -> None:
    """A heat map of the cost that is left, with an arrow on each cell, or on a lattice of them on a large grid."""
    grid = field._inner.grid
    if drawing.color_by is None:
        title, unit = ("distance to go", " m") if grid._cost is None else ("cost to go", "")
        drawing.set_coloring(coloring.heat(grid, field.cost, title, unit, endless="no route"))
    stride = math.ceil(max(grid.shape) / _MOST_ARROWS_ACROSS)
    at = np.argwhere(field.direction[::stride, ::stride].any(axis=2)) * stride
    length = 0.62 * stride * drawing.unit
    is_low = grid._height is None and stride == 1  # Otherwise it has to clear slopes and walls.
    middles = cell_shapes.tops(grid, at) + np.array([0, cell_shapes.hair(grid) if is_low else length / 3, 0])
    part = arrows(middles, field.direction[tuple(at.T)], length, palette.INK)
    if len(at) and drawing.color_by is None:
        costs = field.cost[tuple(at.T)]
        dark = costs > 0.62 * field.cost[np.isfinite(field.cost)].max()
        part.colors[dark.repeat(len(part.points) // len(at))] = 255
    drawing.put("flow arrows", part)
    starts = [route._ends[0] for route in drawing.routes]
    drawing.set_ends(*(cell_shapes.over(grid, np.reshape(ends, (-1, 2))) for ends in (starts, field.goals)))


@dataclass(frozen=True)
class Contender:
    """One panel of a comparison."""

    _inner: OnGrid
    entries: tuple[Entry, ...]  # One that ran, or all those that could not.


def contenders(comparison: Comparison) -> list[Contender]:
    """A panel for each algorithm that ran, and one that says why the others did not."""
    groups: list[tuple[Entry, ...]] = [(entry,) for entry in comparison if entry.route is not None]
    left_out = tuple(entry for entry in comparison if entry.route is None)
    return [
        Contender(OnGrid(comparison._inner.grid), group)
        for group in ([*groups, left_out] if left_out or not groups else groups)
    ]


def draw_contender(drawing: Drawing, contender: Contender) -> None:
    drawing.is_compact, drawing.title = True, "cannot run here"
    drawing.set_status("\n".join(f"{entry.algorithm} {entry.reason}" for entry in contender.entries))
    for entry in contender.entries:
        if entry.route is not None:
            draw_routes(drawing, [entry.route])
            drawing.mark_cells(f"{entry.route.expanded:,} expanded", entry.explored, palette.EXPLORED)
            drawing.title = entry.algorithm
            drawing.set_status(measure(entry.route) + (f" ({entry.excess:+.1%})" if entry.excess else ""))
