"""Pictures of what searches give: routes, flow fields and comparisons."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pathing.cells.neighbours import DX, DZ, NO_DIRECTION
from pathing.grid import OnGrid
from pathing.routing.compare import Comparison, Entry
from pathing.routing.ends import point_of
from pathing.routing.flow_field import FlowField
from pathing.routing.mesh_route import MeshRoute
from pathing.routing.route import Route
from pathing.view.drawing import palette
from pathing.view.drawing.cell_shapes import depth_bias, tops
from pathing.view.drawing.coloring import heat
from pathing.view.drawing.drawing import Drawing
from pathing.view.drawing.parts import arrows
from pathing.view.drawing.routes import end_cells, measure
from scene.support.arrays import Floats

_MOST_ARROWS_ACROSS = 48


def draw_routes(drawing: Drawing, routes: Sequence[Route], names: Sequence[str] = ()) -> None:
    """Draw routes with the ends that each was asked for, and under their names if they have any."""
    drawing.route_names = tuple(names)
    drawing.set_routes(routes)
    ends = np.array([_ends_of(route) for route in routes])
    drawing.set_ends(np.unique(ends[:, 0], axis=0), np.unique(ends[:, 1], axis=0))


def _ends_of(route: Route) -> Floats:
    if isinstance(route, MeshRoute):
        return route._inner.ends
    return np.array([point_of(route._inner.grid, end) for end in end_cells(route)])


def draw_flow_field(drawing: Drawing, field: FlowField) -> None:
    """A heat map of the cost that is left, with an arrow on each cell, or on a lattice of them on a large grid."""
    grid, _, goals, cost, directions, _ = field._inner
    cells = grid._inner.cells
    if drawing.color_by is None:
        title, unit = ("distance to go", " m") if cells.cost is None else ("cost to go", "")
        drawing.set_coloring(heat(cells, cost, title, unit, endless="no route"))
    stride = math.ceil(max(grid.shape) / _MOST_ARROWS_ACROSS)
    at = cells.spaced(stride)
    at = at[directions[at] != NO_DIRECTION]
    length = 0.62 * stride * drawing.unit
    is_low = cells.height is None and stride == 1  # Otherwise it has to clear slopes and walls.
    middles = tops(cells, at) + np.array([0, depth_bias(cells) if is_low else length / 3, 0])
    part = arrows(middles, np.column_stack([DX, DZ])[directions[at]], length, palette.INK)
    if len(at) and drawing.color_by is None:
        dark = cost[at] > 0.62 * cost[np.isfinite(cost)].max()
        part.colors[dark.repeat(len(part.points) // len(at))] = 255
    drawing.put("flow arrows", part._replace(leeway=length / 3))
    drawing.set_ends([point_of(grid, end_cells(route)[0]) for route in drawing.routes], cells.centers(goals))


@dataclass(frozen=True)
class ComparisonPanel:
    """One panel of a comparison."""

    _inner: OnGrid
    entries: tuple[Entry, ...]  # One that ran, or all those that could not.


def comparison_panels(comparison: Comparison) -> list[ComparisonPanel]:
    """A panel for each algorithm that ran, and one that says why the others did not."""
    groups: list[tuple[Entry, ...]] = [(entry,) for entry in comparison if entry._inner.drawn is not None]
    left_out = tuple(entry for entry in comparison if entry._inner.drawn is None)
    if left_out or not groups:
        groups.append(left_out)
    return [ComparisonPanel(comparison._inner, group) for group in groups]


def draw_comparison_panel(drawing: Drawing, panel: ComparisonPanel) -> None:
    drawing.is_compact = True
    drawing.title = "cannot run here"
    drawing.set_status("\n".join(f"{entry.algorithm} {entry.reason}" for entry in panel.entries))
    for entry in panel.entries:
        if (route := entry._inner.drawn) is not None:
            drawing.teaches = entry._inner.query.is_own
            draw_routes(drawing, [route])
            closed = entry.trace._inner.cells[entry.trace.closed] if entry.trace else np.empty(0, np.int64)
            drawing.mark_cells(f"{route.expanded:,} expanded", closed, palette.EXPLORED)
            drawing.title = entry.algorithm
            words = measure(route) + (f" ({entry.excess:+.1%})" if entry.excess else "")
            drawing.set_status("\n".join([words, *drawing.lesson.sentences]))
