"""Routes and their ends as parts."""

from collections.abc import Sequence

import numpy as np

from pathing.routing.ends import Place
from pathing.routing.route import Route
from pathing.view.drawing import palette
from pathing.view.drawing.cell_shapes import draped, has_cubes, tops
from pathing.view.drawing.coloring import LegendLine
from pathing.view.drawing.parts import Part, blocks, merged, polyline, ribbon
from scene.support.arrays import Floats

# Width and height in cells. Each route's cubes are narrower and taller than the last, so shared cells show them all.
_CUBES = ((0.9, 0.5), (0.56, 0.7), (0.3, 0.9))
_LINE_HEIGHT = 0.25


def color_of(position: int) -> str:
    return palette.ROUTES[position % len(palette.ROUTES)]


def route_parts(routes: Sequence[Route], *, cubes: bool = True) -> tuple[Part | None, Part | None]:
    """The routes' cubes or bands, and a line along each that shows through walls and at any distance."""
    solids, lines = [], []
    for position, route in enumerate(routes):
        if not len(route._inner.cells):
            continue
        cells = route._inner.grid._inner.cells
        color, width = color_of(position), cells.layout.width
        line = route_line(route)
        if route._inner.line is None and len(routes) <= len(_CUBES) and cubes:
            across, high = _CUBES[position]
            solids.append(blocks(line, across * width, high * width, color))
            line[:, 1] += high * width
        else:
            line[:, 1] += _LINE_HEIGHT * width * (1 + position / len(routes))
            solids.append(ribbon(line, 0.34 * width * (1 - position / len(routes) / 2), color))
        if len(line) > 2:  # It stops short of the blocks at its ends, or it would show through them.
            inward = line[[1, -2]] - line[[0, -1]]
            line[[0, -1]] += inward * np.minimum(0.7 * width / np.linalg.norm(inward, axis=1).clip(1e-9), 1)[:, None]
        lines.append(polyline(line, color, width=3, on_top=True, opacity=0.75 if has_cubes(cells) else 1))
    return merged(solids), merged(lines)


def route_entries(routes: Sequence[Route]) -> list[LegendLine]:
    if len(routes) == 1:
        return [LegendLine(color_of(0), "route")] if len(routes[0]._inner.cells) else []
    if len(routes) > len(palette.ROUTES):
        return [LegendLine(color_of(0), f"{len(routes):,} routes")]
    named = len({route.algorithm for route in routes}) > 1
    names = [route.algorithm if named else f"route {count}" for count, route in enumerate(routes, 1)]
    return [LegendLine(color_of(at), f"{names[at]}: {measure(route)}") for at, route in enumerate(routes)]


def measure(route: Route) -> str:
    """A route in a word or two."""
    status = route.status.replace("_", " ")
    if not len(route._inner.cells):
        return status
    cost = "" if np.isclose(route.cost, route.length) else f", cost {route.cost:,.2f}"
    return f"{route.length:,.2f} m{cost}" + ("" if route else f" ({status})")


def route_line(route: Route) -> Floats:
    """The route on the drawn cells, with enough points to follow the ground."""
    cells = route._inner.grid._inner.cells
    if route._inner.line is None:
        return tops(cells, route._inner.cells)
    line = np.column_stack([route._inner.line[:, :2], route.points[:, 1]])  # Grid coordinates, and then Y.
    if cells.height is not None and len(line) > 1:
        turns = np.cumsum([0, *np.ceil(np.abs(np.diff(line[:, :2], axis=0)).max(axis=1))])
        line = np.column_stack([np.interp(np.arange(turns[-1] + 1), turns, axis) for axis in line.T])
    return draped(cells, line[:, :2], line[:, 2])


def end_cells(route: Route) -> list[Place]:
    """A route's start and goal as whole cells, wherever in them they were asked for."""
    return [end._replace(position=None) for end in route._inner.ends]
