"""Putting an editor's state, or a simulation's, into a drawing."""

from typing import Any

import numpy as np

from pathing.audit.blockers import blockers_at, inside
from pathing.audit.blockers import joined as joined_reasons
from pathing.ends import Cell
from pathing.grid import Grid
from pathing.route import Route
from pathing.simulation import Simulation
from pathing.simulation.report import summary
from pathing.view import cells, palette
from pathing.view.coloring import Entry
from pathing.view.drawing import Drawing
from pathing.view.editor.edits import family_of
from pathing.view.editor.state import Editor
from pathing.view.parts import Part, joined, polyline, ribbon, squares
from pathing.wording import position
from scene import Scene
from scene.frozen import Floats

SELECTED, PATROL = "#f59e0b", "#7b8798"
_MOST_RIBBONS = 24
# Beyond this many cells, recording a search just to answer a hover would be felt.
_MOST_TRACED = 256 * 256


class Presenter:
    """Hands a drawing only what has changed since the last time."""

    def __init__(self, editor: Editor, drawing: Drawing) -> None:
        self.editor, self.drawing = editor, drawing
        self._shown: dict[str, Any] = {}
        self._hover_words = ""
        self._traced: tuple[Route, Route] | None = None

    def update(self) -> None:
        editor, drawing = self.editor, self.drawing
        grid, simulation = editor.grid, editor.performance and editor.performance.simulation
        level = simulation.level if simulation else editor.level
        replayed = editor.replayed
        if self._is_new("color", editor.color_by):
            drawing.set_coloring(editor.color_by)
        if self._is_new("grid", grid):
            drawing.set_grid(grid)
        if self._is_new("patrols", level, editor.playhead):
            drawing.put("patrols", None if editor.playhead else _patrols(drawing, level), Entry(PATROL, "patrol"))
        if self._is_new("replay", replayed, replayed is not None and editor.playhead and editor.playhead.step):
            drawing.set_replay(replayed, editor.playhead and editor.playhead.step)
        if self._is_new("routes", editor.routes, level, editor.playhead, simulation, simulation and simulation.time):
            self._draw_routes(simulation)
        selected = family_of(level, editor.selected) if editor.selected else []
        if self._is_new("selected", selected):
            drawing.set_highlight(selected, SELECTED, name="selection")
        if self._is_new("hovered", editor.hovered, grid, editor.routes, drawing.step):
            cell = editor.hovered if editor.hovered and inside(grid, editor.hovered) else None
            drawing.put("hover", cell and _outline(grid, cell))
            self._hover_words = describe_hover(grid, cell, self._search(), drawing) if cell else ""
        drawing.set_status(None)
        drawing.set_status(f"{summary(simulation) if simulation else drawing.status}\n{self._hover_words}".strip())

    def _is_new(self, aspect: str, *state: Any) -> bool:
        is_new, self._shown[aspect] = self._shown.get(aspect) != state, state
        return is_new

    def _draw_routes(self, simulation: Simulation | None) -> None:
        editor, drawing, level = self.editor, self.drawing, self.editor.level
        if simulation:
            draw_agents(drawing, simulation)
            return
        drawing.put("ways", None)
        drawing.set_routes(editor.routes)
        drawing.set_agents([] if editor.playhead else [agent.position for agent in level.agents])
        starts, goals = [[end] if end else [] for end in (level.player, level.target)]
        for query in editor.queries:
            for ends, cell in ((starts, query.start), (goals, query.goal)):
                if cell and inside(editor.grid, cell):
                    ends.append(editor.grid.center_of(cell))
        drawing.set_ends(starts, goals)

    def _search(self) -> Route | None:
        """The first route with its trace, where one can be had."""
        editor = self.editor
        if editor.performance or not editor.routes:
            return None
        route = editor.routes[0]
        if route.trace is not None or editor.grid.walkable.size > _MOST_TRACED:
            return route
        if self._traced is None or self._traced[0] is not route:
            try:
                traced = editor.queries[0].but(trace=True).route(editor.grid, editor.level)
                self._traced = route, route if traced is None else traced
            except ValueError:  # Not every algorithm can be traced.
                self._traced = route, route
        return self._traced[1]


def describe_hover(grid: Grid, cell: Cell, route: Route | None, drawing: Drawing) -> str:
    """Where a cell is, and then what it costs or what blocks it."""
    place = f"cell {cell} at {position(grid.center_of(cell))}"
    if reasons := blockers_at(grid, cell):
        return f"{place}\nblocked: {joined_reasons(reasons)}"
    words = [f"walkable, cost × {grid.cost[cell]:.3g}"]
    if route is not None and route.trace is not None:
        trace, replay = route.trace, drawing.replay
        events = replay.events_at(drawing.step) if replay else np.arange(len(trace))
        for event in events[(trace.cells[events] == cell).all(axis=1)][-1:]:
            words.append(f"G {trace.g[event]:.2f} + H {trace.h[event]:.2f} = F {trace.f[event]:.2f} m")
    return f"{place}\n{'  ·  '.join(words)}"


def draw_simulation(drawing: Drawing, simulation: Simulation) -> None:
    drawing.set_grid(simulation.grid)
    drawing.put("patrols", _patrols(drawing, simulation.level), Entry(PATROL, "patrol"))
    draw_agents(drawing, simulation)
    drawing.set_status(summary(simulation))


def draw_agents(drawing: Drawing, simulation: Simulation) -> None:
    """Each agent, with the way that it has still to go. A lone player keeps its red block."""
    level, positions = simulation.level, simulation.positions
    drawing.set_routes([])
    drawing.set_ends(level.player if level.agents else positions, level.target)
    drawing.set_agents(positions if level.agents else [])
    lines = [line for line in simulation._lines_ahead() if len(line) > 1]
    ways = []
    for number, line in enumerate(lines):
        above = drawing.feet(line) + np.array([0, drawing.unit * (0.1 + 0.1 * number / len(lines)), 0])
        color = palette.ROUTES[0]
        ways.append(
            ribbon(above, 0.26 * drawing.unit, color) if len(positions) <= _MOST_RIBBONS else polyline(above, color)
        )
    drawing.put("ways", joined(ways), Entry(palette.ROUTES[0], "route"))


def _patrols(drawing: Drawing, level: Scene) -> Part | None:
    """A track on the ground under everything that patrols."""
    tracks: list[Floats] = [np.array(level.target_patrol.points)] if level.target_patrol else []
    for item in level.objects:
        if item.patrol and item._live:
            points, parent = np.array(item.patrol.points), level[item.parent]._pose if item.parent else None
            tracks.append(parent.apply(points) if parent else points)
    lift = np.array([0, 0.03 * drawing.unit, 0])
    return joined(ribbon(drawing.feet(track) + lift, 0.2 * drawing.unit, PATROL) for track in tracks)


def _outline(grid: Grid, cell: Cell) -> Part:
    corners = squares(cells.tops(grid, np.array([cell])), grid._layout.width)[0]
    return polyline(corners[[0, 1, 2, 3, 0]], palette.INK, width=2, on_top=True)
