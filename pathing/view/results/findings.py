"""Pictures of what `check` found: a level with all its findings, and one finding from close by."""

import math
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from pathing.audit.check.bake import fresh_bake
from pathing.audit.check.report import CheckedLevel, Finding, Report, rank_of, tally_of
from pathing.routing.route import Route
from pathing.view.drawing import camera, palette
from pathing.view.drawing.coloring import LegendLine
from pathing.view.drawing.cutaway import WHOLE
from pathing.view.drawing.drawing import Drawing
from pathing.view.drawing.parts import dots, merged, polyline, quads, squares
from pathing.view.results.audits import circle, draw_reach, draw_remedies, objects_to_tint, pin, set_text
from pathing.view.results.searches import draw_routes
from pathing.wording import position
from scene import SceneObject
from scene.support.arrays import Floats
from scene.support.words import listing

VERDICTS = {"error": "Not opened", "fail": "Failed", "warning": "Warning", "pass": "Passed", "skip": "Skipped"}
_MOST_SQUARES = 20_000
_MOST_ROUTE_POINTS = 100_000
_KEPT = 19  # Letters at each end of a check's name, in the legend.
# In metres, or in cells where those are wider: the longest object that is a spot, and how far round one is shown.
_SMALL, _AROUND = 4.0, 7.0
_FROM_ABOVE, _FROM_THE_SIDE = (16.0, 64.0), (16.0, 25.0)
_KINDS = {"fail": (palette.CULPRIT, "failure"), "warning": (palette.WARNING, "warning")}


class CloseUp(NamedTuple):
    """What a camera is to show: a ball, from these angles, with all above `below` cut away."""

    middle: Floats
    radius: float
    angles: tuple[float, float]
    below: float


def draw_report(drawing: Drawing, report: Report) -> None:
    """One level of a report: the first of the worst. Its first failed route is explained."""
    level = report._inner.drawn
    if level is None:
        raise ValueError("no level of this report could be opened, so there is nothing to draw")
    findings = sorted(level.findings, key=rank_of)
    explained = next((one for one in findings if one.explanation is not None), None)
    draw_level(drawing, level, explained)
    told = [finding for finding in findings if finding.outcome in _KINDS]
    for outcome, (color, _) in reversed(_KINDS.items()):
        items = _small_objects(drawing, (path for one in told if one.outcome == outcome for path in one.objects))
        drawing.set_highlight(items, color, listing((item.path for item in items), most=2), name=f"highlight {color}")
    if told and told[0].position is not None:
        drawing.subjects = _places(drawing, told[:1])
    first, *others = told or findings
    rest = [_verdict_on(one) + "".join(f": {line}" for line in one.message.splitlines()[:1]) for one in others]
    set_text(drawing, [_verdict_on(first), *first.message.splitlines(), *rest])


def _verdict_on(finding: Finding) -> str:
    """A lint is named after what is wrong. Any other name is a claim, which must not be read as the verdict."""
    is_claim = _route_of(finding) is not None or finding.name.startswith(fresh_bake.NAME)
    if finding.outcome == "pass" or (finding.outcome == "warning" and not is_claim):
        return f"{VERDICTS[finding.outcome]}: {finding.name}"
    return f"{'In doubt' if finding.outcome == 'warning' else VERDICTS[finding.outcome]}: the check “{finding.name}”"


def draw_level(drawing: Drawing, level: CheckedLevel, explained: Finding | None = None) -> None:
    """The routes under their checks' names, and a dot where each failure and each warning is."""
    routed = [one for one in level.findings if one._inner.route is not None]
    if sum(len(route.points) for one in routed if (route := _route_of(one)) is not None) > _MOST_ROUTE_POINTS:
        routed = []
    _draw_named_routes(drawing, [explained, *routed] if explained is not None and explained not in routed else routed)
    if explained is not None:
        _draw_explained(drawing, explained)
    for outcome, (color, words) in reversed(_KINDS.items()):
        places = _places(drawing, [one for one in level.findings if one.outcome == outcome])
        drawing.put(f"{outcome} places", dots(places, color, 16), LegendLine(color, words))
    _draw_patches(drawing, level.findings)
    drawing.title = f"{level.heading} {tally_of(level.findings)}"


def draw_finding(drawing: Drawing, finding: Finding, *, in_full: bool = True) -> CloseUp | None:
    """Mark a finding's spot and, `in_full`, its route and its small objects. None if it is about no place."""
    color = _KINDS.get(finding.outcome, (palette.SPOT,))[0]
    if in_full:
        _draw_named_routes(drawing, [finding])
        _draw_explained(drawing, finding)
        _draw_patches(drawing, [finding])
    if in_full and drawing.scene is not None and drawing.scene.objects:  # Else the colliders have been left out.
        items = _small_objects(drawing, finding.objects)
        drawing.set_ghosts(items, color, listing((item.path for item in items), most=2))
    scale = max(drawing.unit, 1.0)
    if finding.position is not None:
        (spot,) = _places(drawing, [finding])
        entry = LegendLine(color, f"the spot, {position(finding.position)}")
        pin(drawing, "spot", circle(spot, 0.9 * scale), entry, height=2 * scale)
        # One that is far over or under the level is tied to it, or it would be shown in an empty sky.
        plumb = np.vstack([spot, drawing.feet(spot)])
        if math.dist(*plumb) <= _AROUND * scale:
            return _close_up(drawing, spot[None], _AROUND * scale)
        drawing.put("plumb line", polyline(plumb, color, width=1.5, on_top=True))
        return _close_up(drawing, plumb, _AROUND * scale)._replace(angles=_FROM_THE_SIDE)
    if (route := _route_of(finding)) and in_full:
        return _close_up(drawing, route.points, _AROUND * scale)
    return None


def _route_of(finding: Finding) -> Route | None:
    """The route that was found or, for its ends, the one that was not."""
    return finding.explanation.route if finding.explanation is not None else finding._inner.route


def _draw_named_routes(drawing: Drawing, findings: Iterable[Finding]) -> None:
    named = [(route, one.name) for one in findings if (route := _route_of(one)) is not None]
    if named:
        drawing.route_colors = palette.CHECKED_ROUTES
        drawing.end_names = ("start", "goal")  # A check may run between any two places.
        names = [name if len(name) <= 2 * _KEPT else f"{name[:_KEPT]}…{name[-_KEPT:]}" for _, name in named]
        draw_routes(drawing, [route for route, _ in named], names)


def _draw_explained(drawing: Drawing, finding: Finding) -> None:
    if (found := finding.explanation) is None:
        return
    # A check for a character of another size may have cells of its own.
    if drawing.cells is not None and found._inner.grid._inner.cells.numbered_as(drawing.cells):
        draw_reach(drawing, found)
    draw_remedies(drawing, found)


def _draw_patches(drawing: Drawing, findings: Iterable[Finding]) -> None:
    """The areas that findings are about. A patch may lie inside an object, or where there are no cells."""
    parts = defaultdict(list)
    for finding in findings:
        if finding._inner.patch is None:
            continue
        points, width = finding._inner.patch
        words = "bake and scene differ" if finding.name.startswith(fresh_bake.NAME) else "area at fault"
        color = _KINDS.get(finding.outcome, (palette.SPOT,))[0]
        coarser = math.ceil(math.sqrt(len(points) / _MOST_SQUARES))
        spots = np.floor((points - points.min(axis=0)) / (coarser * width) + 1e-6)
        kept = points[np.unique(spots, axis=0, return_index=True)[1]]
        square = quads(squares(kept, coarser * width), color, on_top=True, opacity=0.6)
        parts[LegendLine(color, words)].append(square)
    drawing.put("patches", merged(part for own in parts.values() for part in own), *parts)


def _places(drawing: Drawing, findings: Sequence[Finding]) -> Floats:
    """(n, 3): where findings are. One that is near the drawn cells is put on them, and one in the air stays there."""
    points = np.array([one.position for one in findings if one.position is not None], np.float64).reshape(-1, 3)
    feet = drawing.feet(points)
    return np.where(np.abs(feet - points)[:, 1:2] <= max(drawing.unit, 1.0), feet, points)


def _small_objects(drawing: Drawing, paths: Iterable[str]) -> list[SceneObject]:
    """A long wall or a floor is no spot, so only the place on it is marked."""
    longest = _SMALL * max(drawing.unit, 1.0)
    return [
        item
        for item in objects_to_tint(drawing, paths)
        if item._inner.solid is None or np.ptp(np.reshape(item._inner.solid.bounds, (2, 3)), axis=0).max() <= longest
    ]


def _close_up(drawing: Drawing, points: Floats, least_radius: float) -> CloseUp:
    low, high = points.min(axis=0), points.max(axis=0)
    below = _cut_over(drawing, float(high[1]))
    angles = _FROM_ABOVE
    if drawing.scene is not None:
        raised = points[:: 1 + len(points) // 100] + np.array([0, drawing.unit / 2, 0])
        # With no cut it would favour a low view, which suits a whole building and not a spot.
        angles = camera.clearest_angles(drawing.scene, raised, min(below, sys.float_info.max), _FROM_ABOVE)
    return CloseUp((low + high) / 2, max(0.6 * math.dist(low, high), least_radius), angles, below)


def _cut_over(drawing: Drawing, height: float) -> float:
    """The cut that opens the storey at a height or, between storeys, the first that is well above it."""
    if drawing.cutaway is None:
        return WHOLE
    storey = drawing.cutaway.stepped(height + 0.25, up=True)
    return storey if storey <= height + 2 else next(one for one in drawing.cutaway.notches if one >= height + 1)
