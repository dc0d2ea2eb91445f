"""What the teacher has to say of a route, as parts: the illegal step, the cheapest route, the overestimated cell."""

import numpy as np

from pathing.routing.route import FaultyRoute, Route
from pathing.routing.teaching import Lesson
from pathing.view.drawing import palette
from pathing.view.drawing.cell_shapes import outline
from pathing.view.drawing.coloring import LegendLine
from pathing.view.drawing.parts import Part, arrows, merged, polyline, ribbon
from pathing.view.drawing.routes import route_line

Marks = dict[str, tuple[Part | None, LegendLine]]
# A page holds parts whose names begin with "route" back until a replay's last step.
NAMES = "route cheapest", "route cheapest line", "route illegal step", "route overestimate"
CHEAPEST, CHEAPEST_LINE, ILLEGAL, OVERESTIMATE = NAMES


def lesson_parts(route: Route, lesson: Lesson) -> Marks:
    """Each is seen through whatever stands in front of it, since an illegal step often lies inside a wall."""
    marks: Marks = {}
    if lesson == Lesson():
        return marks
    cells = route._inner.grid._inner.cells
    width = cells.layout.width
    lift = np.array([0, 0.3 * width, 0])
    if lesson.cheapest is not None:
        line = route_line(lesson.cheapest) + lift
        band = ribbon(line, 0.07 * width, palette.CHEAPEST)._replace(on_top=True, leeway=width)
        marks[CHEAPEST] = band, LegendLine(palette.CHEAPEST, "cheapest route")
        thin = polyline(line, palette.CHEAPEST, width=2, on_top=True, leeway=width)  # For when cells are small.
        marks[CHEAPEST_LINE] = thin, marks[CHEAPEST][1]
    if isinstance(route, FaultyRoute) and route.step is not None:
        tail, head = np.array(route.step) + lift
        ahead = (head - tail)[::2] if (head != tail)[::2].any() else np.array([1.0, 0.0])
        size = width * max(1, max(cells.layout.shape) / 40)
        tip = head - 0.5 * size * np.insert(ahead / np.linalg.norm(ahead), 1, 0)
        shapes = (
            arrows(tip[None], ahead[None], size, palette.CULPRIT),
            ribbon(np.array([tail, tip]), 0.14 * size, palette.CULPRIT),
        )
        arrow = merged(shapes)
        marks[ILLEGAL] = arrow and arrow._replace(on_top=True), LegendLine(palette.CULPRIT, "illegal step")
    if lesson.overestimated is not None:
        border = polyline(outline(cells, lesson.overestimated), palette.CULPRIT, width=5, on_top=True)
        marks[OVERESTIMATE] = border, LegendLine(palette.CULPRIT, "heuristic too high here")
    return marks
