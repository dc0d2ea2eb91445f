"""Pictures of what searches give: routes, flow fields and comparisons."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pathing.cells.neighbours import DX, DZ, NO_DIRECTION
from pathing.grid import OnGrid
from pathing.routing.comparison import Comparison, note_on
from pathing.routing.ends import point_of
from pathing.routing.entry import Entry
from pathing.routing.flow_field import FlowField
from pathing.routing.mesh_route import MeshRoute
from pathing.routing.route import Route, Trace, is_by
from pathing.search.table import algorithm_for
from pathing.view.drawing import palette
from pathing.view.drawing.cell_shapes import depth_bias, tops
from pathing.view.drawing.coloring import LegendLine, heat
from pathing.view.drawing.drawing import Drawing
from pathing.view.drawing.parts import arrows
from pathing.view.drawing.route_names import names_of
from pathing.view.drawing.routes import end_cells, measure
from scene.support.arrays import Floats

_MOST_ARROWS_ACROSS = 48
_EXCESS = "A percentage is over the least cost under that search's own rules."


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
    drawing.put(
        "flow arrows", part._replace(leeway=length / 3), LegendLine(palette.NO_SWATCH, "An arrow is the next step")
    )
    drawing.set_ends([point_of(grid, end_cells(route)[0]) for route in drawing.routes], cells.centers(goals))


@dataclass(frozen=True)
class SearchPanel:
    """One of several small panels: a search with the cells that it explored, or only words."""

    _inner: OnGrid
    title: str
    lines: tuple[str, ...]
    route: Route | None = None
    trace: Trace | None = None
    note: str = ""  # For under all the panels.


def traced_panels(routes: Sequence[Route]) -> list[SearchPanel]:
    return [
        SearchPanel(OnGrid(route._inner.grid), name, (_work(route),), route, route.trace)
        for name, route in zip(names_of(routes), routes, strict=True)
    ]


def comparison_panels(comparison: Comparison) -> list[SearchPanel]:
    """A panel for each algorithm that ran. Why the others did not is said under them, or in a panel if none ran."""
    ran = {entry.algorithm: entry for entry in comparison if entry._inner.drawn is not None}
    left_out: dict[str | None, list[str]] = defaultdict(list)
    for entry in comparison:
        left_out[entry.reason] += [entry.algorithm] * (entry.algorithm not in ran)
    reasons = tuple(f"{' and '.join(names)} {reason}." for reason, names in left_out.items() if names)
    if not ran:
        return [SearchPanel(comparison._inner, "cannot run here", reasons)]
    titles = {name: name for name in ran}
    if chosen := _chosen_by_auto(ran):
        titles[chosen] += ", which auto chooses here"
        del titles["auto"]
    note = "\n".join(
        filter(
            None,
            (_EXCESS * any(entry.excess for entry in ran.values()), "Left out: " * bool(reasons) + " ".join(reasons)),
        )
    )
    return [
        SearchPanel(comparison._inner, title, _lines(ran[name]), ran[name]._inner.drawn, ran[name].trace, note)
        for name, title in titles.items()
    ]


def draw_search_panel(drawing: Drawing, panel: SearchPanel) -> None:
    drawing.is_compact = True
    drawing.title, drawing.footnote = panel.title, panel.note
    if panel.route is not None:
        query = panel.route._inner.query
        drawing.teaches = query is not None and query.is_own
        draw_routes(drawing, [panel.route])
    if panel.trace is not None:
        drawing.mark_cells("expanded", panel.trace._inner.cells[panel.trace.closed], palette.CLOSED)
        drawing.mark_costs(True)
    drawing.set_status("\n".join([*panel.lines, *drawing.remarks]))


def _chosen_by_auto(ran: dict[str, Entry]) -> str | None:
    """The entry that did just what `auto` did."""
    twins = (name for name in ("astar", "jps") if name in ran and "auto" in ran)
    return next((name for name in twins if np.array_equal(ran[name].explored, ran["auto"].explored)), None)


def _work(route: Route) -> str:
    return f"{measure(route)}  ·  {route.expanded:,} expanded"


def _lines(entry: Entry) -> tuple[str, ...]:
    query, route, best, _ = entry._inner
    assert route is not None
    lines = [_work(route), *(f"It {note}." for note in [note_on(entry)] if note)]
    if entry.excess and best and not query.is_own:  # The teacher says it of those.
        rules = "at any angle" if algorithm_for(query).any_angle else "from cell to cell"
        rules = "that cuts corners" if is_by(route, "tutorial") else rules
        lines.append(f"{entry.excess:.1%} over the best {rules}, {best:,.2f}.")
    return tuple(lines)
