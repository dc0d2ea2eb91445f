"""Pictures of an explanation and a difference."""

import math
from collections.abc import Iterable

import numpy as np

from pathing.audit.diff.difference import Difference
from pathing.audit.explain.explanation import Explanation, culprits_of, wider_route_of
from pathing.audit.explain.width import Spot
from pathing.cells.neighbours import NO_CELL
from pathing.routing.route import Route
from pathing.view.drawing import palette
from pathing.view.drawing.cell_shapes import outline
from pathing.view.drawing.coloring import LegendLine
from pathing.view.drawing.drawing import Drawing
from pathing.view.drawing.framing import extent_of
from pathing.view.drawing.parts import dots, merged, polyline
from pathing.view.drawing.routes import measure, route_line
from pathing.view.results.searches import draw_routes
from pathing.wording import column_name
from scene import Scene, SceneObject
from scene.support.arrays import Floats
from scene.support.words import listing

_MOST_LINES = 5
_MOST_TINTED = 0.3  # Of the grid's area.


def draw_explanation(drawing: Drawing, found: Explanation) -> None:
    """The objects to blame, the cell in question, the tightest spot, and the route that a remedy would open."""
    grid = found._inner.grid
    if found.route is not None:
        draw_routes(drawing, [found.route])
    draw_reach(drawing, found)
    items = objects_to_tint(drawing, culprits_of(found))
    drawing.set_highlight(items, palette.CULPRIT, listing((item.path for item in items), most=2))
    if found.cell and found._inner.cell != NO_CELL:
        drawing.subjects = grid._inner.cells.centers(np.array([found._inner.cell]))
        role = "where to break through: " * (found.route is not None and found.route.status == "no_route")
        border = outline(grid._inner.cells, found._inner.cell)
        pin(drawing, "cell", border, LegendLine(palette.SPOT, f"{role}cell {column_name(grid, found.cell)}"))
    _ring(drawing, "tightest spot" if found.route is not None else "room", found.tightest, palette.WARNING)
    if found.bottleneck and (not found.tightest or found.bottleneck.position != found.tightest.position):
        _ring(drawing, "bottleneck", found.bottleneck, palette.CULPRIT)
    draw_remedies(drawing, found)
    if wider := wider_route_of(found):
        words = f"route if {2 * (found.widest_radius or 0):g} m across"
        _draw_line(drawing, "route if wider", wider, LegendLine(palette.REMEDIES[1], words))
    drawing.title, *lines = repr(found).splitlines()
    set_text(drawing, lines)


def draw_reach(drawing: Drawing, found: Explanation) -> None:
    """Colour the cells that the start of a missing route leads to."""
    if found.route is not None and found.route.status == "no_route":
        reached = found._inner.grid._inner.graph().reaches(found.route._inner.ends[0].cell, slice(None))
        drawing.mark_cells("can be reached", reached, palette.OPEN)


def draw_remedies(drawing: Drawing, found: Explanation) -> None:
    remedies = {
        "if removed": (found._inner.way if found.remove else None, f"without {listing(found.remove, most=1)}"),
        "on finer cells": (found._inner.finer, "on finer cells"),
    }
    for color, (name, (route, words)) in zip(palette.REMEDIES, remedies.items(), strict=True):
        if route is not None and len(route._inner.cells):
            _draw_line(drawing, f"route {name}", route, LegendLine(color, f"route {words}"))


def _draw_line(drawing: Drawing, name: str, route: Route, entry: LegendLine) -> None:
    drawing.put(name, polyline(route_line(route), entry.color, width=3, on_top=True), entry)


def draw_difference(drawing: Drawing, change: Difference) -> None:
    """Opened and closed cells in two colours, with the edited objects as they were and as they are."""
    opened, closed = change._inner.opened, change._inner.closed
    for words, mask, color in (("opened", opened, palette.OPENED), ("closed", closed, palette.CULPRIT)):
        drawing.mark_cells(f"{np.count_nonzero(mask):,} {words}", mask, color)
    drawing.subjects = change._inner.grid._inner.cells.centers(np.flatnonzero(opened | closed))
    was = [one.old_object for one in change.objects if one.old_object is not None]
    drawing.set_highlight(_objects_named(change.old.scene, was), palette.INK, "outline: where it was", name="old")
    now = _objects_named(change.new.scene, [one.object for one in change.objects if not one.gone])
    drawing.set_highlight(now, palette.EDITED, "edited", name="new")
    if change.new_route is not None:
        draw_routes(drawing, [change.new_route])
    old = change.old_route
    if old and (change.new_route is None or not np.array_equal(old.points, change.new_route.points)):
        line = polyline(route_line(old), palette.INK, width=3, on_top=True, opacity=0.8)
        drawing.put("old route", line, LegendLine(palette.INK, f"old route: {measure(old)}"))
    drawing.title, *lines = repr(change).splitlines()
    set_text(drawing, lines)


def _objects_named(level: Scene | None, paths: Iterable[str]) -> list[SceneObject]:
    return [level[path] for path in dict.fromkeys(paths) if level is not None and path in level]


def objects_to_tint(drawing: Drawing, paths: Iterable[str]) -> list[SceneObject]:
    """Those that do not spread over much of the level. To tint a level that is one mesh would point at nothing."""
    assert drawing.grid is not None
    layout = drawing.grid._inner.layout
    most = _MOST_TINTED * math.prod(layout.shape) * layout.width**2

    def area_of(item: SceneObject) -> float:
        bounds = item._inner.solid.bounds if item._inner.solid else (0,) * 6
        return float((bounds[3] - bounds[0]) * (bounds[5] - bounds[2]))

    return [item for item in _objects_named(drawing.grid.scene, paths) if area_of(item) <= most]


def circle(middle: Floats, radius: float) -> Floats:
    turns = np.linspace(0, 2 * np.pi, 49)
    return middle + radius * np.column_stack([np.cos(turns), 0 * turns, np.sin(turns)])


def pin(drawing: Drawing, name: str, loop: Floats, entry: LegendLine, height: float | None = None) -> None:
    """A closed line with a pin in its middle, seen through whatever stands there."""
    middle = loop[:-1].mean(axis=0, keepdims=True)
    height = height or np.ptp(extent_of(drawing), axis=0).max() / 10
    head = middle + np.array([0, height, 0])
    style = {"width": 3, "on_top": True, "leeway": height}
    lines = (polyline(line, entry.color, **style) for line in (loop, np.vstack([middle, head])))
    drawing.put(name, merged(lines), entry)
    drawing.put(f"{name} head", dots(head, entry.color, 14)._replace(leeway=height))


def _ring(drawing: Drawing, words: str, spot: Spot | None, color: str) -> None:
    """The largest character that fits, as a circle round its feet."""
    if spot is None:
        return
    loop = circle(drawing.feet(spot.position), spot.clearance)
    pin(drawing, words, loop, LegendLine(color, f"{words}: fits {2 * spot.clearance:.2f} m across"))


def set_text(drawing: Drawing, lines: list[str]) -> None:
    """The first line is the status, and the rest go under the picture."""
    rest = [line.strip() for line in lines[1:]]
    if len(rest) > _MOST_LINES:
        rest[_MOST_LINES - 1 :] = [f"and {len(rest) - _MOST_LINES + 1:,} more lines"]
    drawing.set_status("".join(lines[:1]))
    drawing.footnote = "\n".join(rest)
