"""Pictures of an explanation, a check's report and a difference."""

import math
from collections import Counter
from collections.abc import Iterable

import numpy as np

from pathing.audit.check.report import Finding, Report
from pathing.audit.diff.difference import Difference
from pathing.audit.explain.explanation import Explanation, culprits_of, wider_route_of
from pathing.audit.explain.width import Spot
from pathing.cells.neighbours import NO_CELL
from pathing.view.drawing import palette
from pathing.view.drawing.cell_shapes import outline
from pathing.view.drawing.coloring import LegendLine
from pathing.view.drawing.drawing import Drawing
from pathing.view.drawing.parts import dots, merged, polyline, quads, squares
from pathing.view.drawing.routes import measure, route_line
from pathing.view.results.searches import draw_routes
from scene import Scene, SceneObject
from scene.support.arrays import Floats
from scene.support.words import listing

_MOST_LINES = 5
_MOST_SQUARES = 20_000


def draw_explanation(drawing: Drawing, found: Explanation) -> None:
    """The objects to blame, the cell in question, the tightest spot, and the route that a remedy would open."""
    grid = found._inner.grid
    if found.route is not None:
        draw_routes(drawing, [found.route])
        if found.route.status == "no_route":
            reached = grid._inner.graph().reaches(found.route._inner.ends[0].cell, slice(None))
            drawing.mark_cells("can be reached", reached, palette.ON_ROUTE)
    _highlight(drawing, grid.scene, culprits_of(found), palette.CULPRIT)
    if found._inner.cell != NO_CELL:
        drawing.subjects = grid._inner.cells.centers(np.array([found._inner.cell]))
        border = outline(grid._inner.cells, found._inner.cell)
        _pin(drawing, "cell", border, LegendLine(palette.SPOT, f"cell {found.cell}"))
    _ring(drawing, "tightest spot" if found.route is not None else "room", found.tightest, palette.TIGHT)
    if found.bottleneck and (not found.tightest or found.bottleneck.position != found.tightest.position):
        _ring(drawing, "bottleneck", found.bottleneck, palette.INK)
    remedies = (("if removed", found._inner.way if found.remove else None), ("on finer cells", found._inner.finer))
    for color, (words, route) in zip(palette.REMEDIES, remedies, strict=True):
        if route is not None and len(route._inner.cells):
            line = polyline(route_line(route), color, width=3, on_top=True)
            drawing.put(f"route {words}", line, LegendLine(color, f"route {words}"))
    if wider := wider_route_of(found):
        line = polyline(route_line(wider), palette.REMEDIES[1], width=3, on_top=True)
        words = f"route if {2 * (found.widest_radius or 0):g} m across: {measure(wider)}"
        drawing.put("route if wider", line, LegendLine(palette.REMEDIES[1], words))
    drawing.title, *lines = repr(found).splitlines()
    _set_text(drawing, lines)


def draw_report(drawing: Drawing, report: Report) -> None:
    """One level of a report: the first that fails a check. Its first failed route is explained."""
    if report._inner.grid is None or report._inner.drawn is None:
        raise ValueError("no level of this report could be opened, so there is nothing to draw")
    findings = sorted(report._inner.drawn.findings, key=lambda finding: (bool(finding), finding.outcome != "warning"))
    explained = [finding.explanation for finding in findings if finding.explanation is not None]
    if explained and explained[0]._inner.grid._inner.layout == report._inner.grid._inner.layout:
        draw_explanation(drawing, explained[0])
    if routes := [finding._inner.route for finding in findings if finding._inner.route is not None]:
        draw_routes(drawing, [*drawing.routes, *routes])  # The one that failed keeps its ends.
    for outcome, color in (("warning", palette.WARNING), ("fail", palette.CULPRIT)):
        own = [finding for finding in findings if finding.outcome == outcome]
        paths = [path for finding in own for path in finding.objects]
        paths += [path for one in explained for path in culprits_of(one) if outcome == "fail"]
        _highlight(drawing, report._inner.grid.scene, paths, color)
        places = drawing.feet([one.position for one in own if one.position is not None and one.explanation is None])
        drawing.put(f"{outcome} places", dots(places, color, 13), LegendLine(color, outcome))
    _draw_patches(drawing, findings)
    counts = Counter(finding.outcome for finding in findings)
    drawing.title = f"{findings[0].level}: " if findings else ""
    drawing.title += ", ".join(f"{count} {outcome}" for outcome, count in counts.items())
    told = [finding for finding in findings if finding.outcome not in ("pass", "skip")] or findings
    lines = [f"{finding.outcome}: {finding.name}" for finding in told]
    _set_text(drawing, [*lines[:1], *(told[0].message.splitlines() if told else ()), *lines[1:]])


def _draw_patches(drawing: Drawing, findings: list[Finding]) -> None:
    """Where a saved bake differs from the scene. A patch may lie inside an object, or where there are no cells."""
    parts = []
    for points, width in filter(None, (finding._inner.patch for finding in findings)):
        coarser = math.ceil(math.sqrt(len(points) / _MOST_SQUARES))
        spots = np.floor((points - points.min(axis=0)) / (coarser * width) + 1e-6)
        kept = points[np.unique(spots, axis=0, return_index=True)[1]]
        parts.append(quads(squares(kept, coarser * width), palette.SHUT, on_top=True, opacity=0.6))
    drawing.put("patches", merged(parts), LegendLine(palette.SHUT, "bake and scene differ"))


def draw_difference(drawing: Drawing, change: Difference) -> None:
    """Opened and closed cells in two colours, with the edited objects as they were and as they are."""
    opened, closed = change._inner.opened, change._inner.closed
    for words, mask, color in (("opened", opened, palette.OPENED), ("closed", closed, palette.SHUT)):
        drawing.mark_cells(f"{np.count_nonzero(mask):,} {words}", mask, color)
    drawing.subjects = change._inner.grid._inner.cells.centers(np.flatnonzero(opened | closed))
    was = [one.old_object for one in change.objects if one.old_object is not None]
    drawing.set_highlight(_objects_named(change.old.scene, was), palette.OPENED, name="old")
    now = _objects_named(change.new.scene, [one.object for one in change.objects if not one.gone])
    drawing.set_highlight(now, palette.EDITED, "edited", name="new")
    if change.new_route is not None:
        draw_routes(drawing, [change.new_route])
    old = change.old_route
    if old and (change.new_route is None or not np.array_equal(old.points, change.new_route.points)):
        line = polyline(route_line(old), palette.INK, width=2, on_top=True, opacity=0.8)
        drawing.put("old route", line, LegendLine(palette.INK, f"old route: {measure(old)}"))
    drawing.title, *lines = repr(change).splitlines()
    _set_text(drawing, lines)


def _objects_named(level: Scene | None, paths: Iterable[str]) -> list[SceneObject]:
    return [level[path] for path in dict.fromkeys(paths) if level is not None and path in level]


def _highlight(drawing: Drawing, level: Scene | None, paths: Iterable[str], color: str) -> None:
    items = _objects_named(level, paths)
    drawing.set_highlight(items, color, listing((item.path for item in items), most=2), name=f"highlight {color}")


def _pin(drawing: Drawing, name: str, loop: Floats, entry: LegendLine) -> None:
    """A closed line with a pin in its middle, seen through whatever stands there."""
    middle = loop[:-1].mean(axis=0, keepdims=True)
    height = np.ptp(drawing.extent(), axis=0).max() / 10
    head = middle + np.array([0, height, 0])
    style = {"width": 3, "on_top": True, "leeway": height}
    lines = (polyline(line, entry.color, **style) for line in (loop, np.vstack([middle, head])))
    drawing.put(name, merged(lines), entry)
    drawing.put(f"{name} head", dots(head, entry.color, 14)._replace(leeway=height))


def _ring(drawing: Drawing, words: str, spot: Spot | None, color: str) -> None:
    """The largest character that fits, as a circle round its feet."""
    if spot is None:
        return
    turns = np.linspace(0, 2 * np.pi, 49)
    middle = drawing.feet(spot.position)
    circle = middle + spot.clearance * np.column_stack([np.cos(turns), 0 * turns, np.sin(turns)])
    _pin(drawing, words, circle, LegendLine(color, f"{words}: {2 * spot.clearance:.3g} m across"))


def _set_text(drawing: Drawing, lines: list[str]) -> None:
    """The first line is the status, and the rest go under the picture."""
    rest = [line.strip() for line in lines[1:]]
    if len(rest) > _MOST_LINES:
        rest[_MOST_LINES - 1 :] = [f"and {len(rest) - _MOST_LINES + 1:,} more lines"]
    drawing.set_status("".join(lines[:1]))
    drawing.footnote = "\n".join(rest)
