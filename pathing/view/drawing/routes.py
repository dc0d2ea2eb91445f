"""Routes and their ends as parts."""

import math
from collections.abc import Sequence

import numpy as np

from pathing.cells.cells import Cells
from pathing.cells.neighbours import NO_CELL
from pathing.routing.ends import Place
from pathing.routing.mesh_route import MeshRoute
from pathing.routing.route import FaultyRoute, Route
from pathing.view.drawing import palette
from pathing.view.drawing.cell_shapes import draped, has_cubes, tops
from pathing.view.drawing.coloring import LegendLine
from pathing.view.drawing.links import arcs, arcs_between, taken_arrows
from pathing.view.drawing.parts import Part, blocks, merged, polyline, ribbon
from pathing.view.drawing.route_names import names_of
from scene.support.arrays import Bools, Floats
from scene.support.words import counted

# Width and height in cells. Each route's cubes are narrower and taller than the last, so shared cells show them all.
_CUBES = ((0.9, 0.5), (0.56, 0.7), (0.3, 0.9))
_LINE_HEIGHT = 0.25
_BEAD = 0.55  # Of a cube's width, for those strung along a link.


def route_parts(
    routes: Sequence[Route], colors: Sequence[str], *, cubes: bool = True
) -> tuple[Part | None, Part | None]:
    """The routes' cubes or bands, and a line along each that shows through walls and at any distance."""
    solids, lines, taken = [], [], []
    for position, route in enumerate(routes):
        if route.length == math.inf:
            continue
        color = colors[position if len(routes) <= len(colors) else 0]  # Too many to name share one.
        line, is_aloft = _line_with_links(route)
        if isinstance(route, MeshRoute):
            width, is_stepped, opacity = route._inner.mesh._inner.marker_width, False, 1.0
        else:
            cells = route._inner.grid._inner.cells
            width, is_stepped, opacity = cells.layout.width, route._inner.line is None, 0.75 if has_cubes(cells) else 1
            taken.append(taken_arrows(cells, route._inner.links.rows))
        if is_stepped and len(routes) <= len(_CUBES) and cubes:
            across, high = _CUBES[position]
            solids.append(blocks(line[~is_aloft], across * width, high * width, color))
            bead = _BEAD * across * width
            solids.append(blocks(_spaced(line, is_aloft, 1.5 * width) - (0, bead / 2, 0), bead, bead, color))
            line[~is_aloft, 1] += high * width
        else:
            line[~is_aloft, 1] += _LINE_HEIGHT * width * (1 + position / len(routes))
            band = ribbon(line, 0.34 * width * (1 - position / len(routes) / 2), color)
            solids.append(band._replace(leeway=2 * _LINE_HEIGHT * width))
        if len(line) > 2:  # It stops short of the blocks at its ends, or it would show through them.
            inward = line[[1, -2]] - line[[0, -1]]
            line[[0, -1]] += inward * np.minimum(0.7 * width / np.linalg.norm(inward, axis=1).clip(1e-9), 1)[:, None]
        lines.append(polyline(line, color, width=3, on_top=True, opacity=opacity, leeway=width))
    return merged([*solids, *taken]), merged(lines)


def route_entries(routes: Sequence[Route], colors: Sequence[str], names: Sequence[str] = ()) -> list[LegendLine]:
    """A route that was not found has no colour, and no line either if it has a check's name: the status tells of it."""
    found = [route.length < math.inf for route in routes]
    if len(routes) > len(colors):
        return [LegendLine(colors[0], counted(sum(found), "route"))] * any(found)
    if len(routes) == 1 and not names:
        return [LegendLine(colors[0], "route")] * found[0]
    return [
        LegendLine(colors[at] if found[at] else palette.NO_SWATCH, f"{name}: {measure(routes[at])}")
        for at, name in enumerate(names or names_of(routes))
        if found[at] or not names
    ]


def measure(route: Route) -> str:
    """A route in a word or two."""
    if isinstance(route, FaultyRoute):
        return "failed" if route.step is None else "up to an illegal step"
    status = route.status.replace("_", " ")
    if route.length == math.inf:
        return status
    has_costs = route._inner.grid is not None and route._inner.grid._inner.cells.cost is not None
    cost = "" if np.isclose(route.cost, route.length) and not has_costs else f", cost {route.cost:,.2f}"
    return f"{route.length:,.2f} m{cost}" + ("" if route else f" ({status})")


def route_line(route: Route) -> Floats:
    """The route on the drawn cells, with enough points to follow the ground and the arcs of its links."""
    return _line_with_links(route)[0]


def end_cells(route: Route) -> list[Place]:
    """A route's start and goal as whole cells, wherever in them they were asked for. Each keeps its storey."""
    cells = route._inner.grid._inner.cells
    return [
        end._replace(position=None if cells.stack is None or end.cell == NO_CELL else cells.center(end.cell))
        for end in route._inner.ends
    ]


def _line_with_links(route: Route) -> tuple[Floats, Bools]:
    """The points of `route_line`, and which of them are in the air."""
    starts = np.array([link.index for link in route.links], np.int64)
    if isinstance(route, MeshRoute):
        walks = np.split(route.points, starts + 1)
        flights = arcs_between(route.points[starts], route.points[starts + 1], route._inner.mesh._inner.marker_width)
    else:
        cells, at_cells = route._inner.grid._inner.cells, route._inner.links.at_cells
        flights = arcs(cells, route._inner.cells[at_cells], route._inner.cells[at_cells + 1])
        if route._inner.line is None:
            walks = np.split(tops(cells, route._inner.cells), starts + 1)
        else:
            line = np.column_stack([route._inner.line[:, :2], route.points[:, 1]])
            walks = [_draped_line(cells, walk) for walk in np.split(line, starts + 1)]
    pieces = [walks[0], *(piece for pair in zip(flights[:, 1:-1], walks[1:], strict=True) for piece in pair)]
    return np.concatenate(pieces), np.repeat(np.arange(len(pieces)) % 2 == 1, list(map(len, pieces)))


def _spaced(line: Floats, is_aloft: Bools, apart: float) -> Floats:
    """Points at even distances along those stretches of a line that are in the air."""
    lengths = np.concatenate([[0], np.linalg.norm(np.diff(line, axis=0), axis=1).cumsum()])
    at = np.arange(0, lengths[-1], apart)
    at = at[np.interp(at, lengths, is_aloft) == 1]
    return np.column_stack([np.interp(at, lengths, axis) for axis in line.T])


def _draped_line(cells: Cells, line: Floats) -> Floats:
    """`line` has grid coordinates, and then Y."""
    if cells.height is not None and len(line) > 1:
        turns = np.cumsum([0, *np.ceil(np.abs(np.diff(line[:, :2], axis=0)).max(axis=1))])
        line = np.column_stack([np.interp(np.arange(turns[-1] + 1), turns, axis) for axis in line.T])
    return draped(cells, line[:, :2], line[:, 2])
