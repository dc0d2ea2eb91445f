"""Putting an editor's state into a drawing."""

from typing import Any

import numpy as np

from pathing.audit.blockers import blockers_at, join_phrases
from pathing.cells.neighbours import NO_CELL
from pathing.grid import Grid
from pathing.routing.ends import locate
from pathing.routing.route import Route
from pathing.search.own.faults import SearchError
from pathing.simulation.simulation import Simulation
from pathing.simulation.summary import summary
from pathing.view.drawing import palette
from pathing.view.drawing.cell_shapes import outline
from pathing.view.drawing.drawing import Drawing
from pathing.view.drawing.parts import polyline
from pathing.view.editor.edits import family_of
from pathing.view.editor.state import Editor
from pathing.view.results.navmeshes import draw_navmesh, erase_navmesh, navmeshes_of
from pathing.view.results.simulations import draw_agents, draw_patrols, erase_ways
from pathing.wording import column_name, position
from scene import Scene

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
        grid = editor.grid
        simulation = editor.live.simulation if editor.live else None
        level = simulation.level if simulation else editor.level
        replayed, step = editor.replayed, editor.playhead.step if editor.playhead else None
        meshed = not (simulation or editor.playhead or editor.color_by) and navmeshes_of(editor.routes[:1])
        if restyled := self._is_new("color", editor.color_by, meshed and grid):
            drawing.set_coloring(editor.color_by)
            erase_navmesh(drawing)
        if self._is_new("grid", grid):
            drawing.set_grid(grid)
        if self._is_new("cut", editor.below):
            drawing.set_cut(editor.below)
        if restyled and meshed:
            draw_navmesh(drawing, meshed[0])
        if self._is_new("patrols", level, editor.playhead):
            draw_patrols(drawing, Scene() if editor.playhead else level)
        if self._is_new("replay", replayed, step):
            drawing.set_replay(replayed, step)
        if self._is_new("routes", editor.routes, level, editor.playhead, simulation, simulation and simulation.time):
            self._draw_routes(simulation)
        selected = family_of(level, editor.selected) if editor.selected else []
        if self._is_new("selected", selected):
            drawing.set_highlight(selected, palette.SELECTED, "selected", name="selection")
        if self._is_new("hovered", editor.hovered, grid, editor.routes, drawing.step):
            self._draw_hover(editor.hovered)
        drawing.set_status(None)
        status = summary(simulation) if simulation else drawing.status
        if editor.searches.error:  # It has a card of its own.
            status = status.replace(f"\n{editor.searches.error}", "")
        drawing.set_status(f"{status}\n{self._hover_words}".strip())

    def _is_new(self, aspect: str, *state: Any) -> bool:
        is_new, self._shown[aspect] = self._shown.get(aspect) != state, state
        return is_new

    def _draw_hover(self, cell: int | None) -> None:
        grid = self.editor.grid
        border = None if cell is None else polyline(outline(grid._inner.cells, cell), palette.INK, width=2, on_top=True)
        self.drawing.put("hover", border)
        self._hover_words = "" if cell is None else describe_hover(grid, cell, self._traced_route(), self.drawing)

    def _draw_routes(self, simulation: Simulation | None) -> None:
        editor, drawing, level = self.editor, self.drawing, self.editor.level
        if simulation:
            draw_agents(drawing, simulation)
            return
        erase_ways(drawing)
        try:
            drawing.set_routes(editor.routes)
        except SearchError as error:  # Ctrl+C, while the lesson was trying the user's heuristic on other cells.
            editor.searches.interrupt(error)
            drawing.set_routes(())
        drawing.set_agents([] if editor.playhead else [agent.position for agent in level.agents])
        starts, goals = [[end] if end else [] for end in (level.player, level.target)]
        for request in editor.searches.requests:
            for ends, end in ((starts, request.start), (goals, request.goal)):
                if end and (cell := locate(editor.grid, end).cell) != NO_CELL:
                    ends.append(editor.grid._inner.cells.center(cell))
        drawing.set_ends(starts, goals)

    def _traced_route(self) -> Route | None:
        """The first route with its trace, where one can be had."""
        editor = self.editor
        if editor.live or not editor.routes:
            return None
        route = editor.routes[0]
        # Nor is a user's function run again for a hover, since it may be slow or print.
        if route.trace is not None or editor.query.is_own or len(editor.grid._inner.cells) > _MOST_TRACED:
            return route
        if self._traced is None or self._traced[0] is not route:
            traced = editor.searches.requests[0].but(trace=True).route(editor.grid, editor.level)
            self._traced = route, route if traced is None else traced
        return self._traced[1]


def describe_hover(grid: Grid, cell: int, route: Route | None, drawing: Drawing) -> str:
    """Where a cell is, and then what it costs or what blocks it."""
    cells = grid._inner.cells
    place = f"cell {column_name(grid, cells.column(cell))} at {position(cells.center(cell))}"
    if reasons := blockers_at(grid, cell):
        return f"{place}\nblocked: {join_phrases(reasons)}"
    words = [f"walkable, cost × {cells.costs[cell]:.3g}"]
    if route is not None and route.trace is not None:
        trace, replay = route.trace, drawing.replay
        events = replay.events_at(drawing.step) if replay else np.arange(len(trace))
        for event in events[trace._inner.cells[events] == cell][-1:]:
            rest = "" if np.isnan(trace.h[event]) else f" + H {trace.h[event]:.2f} = F {trace.f[event]:.2f}"
            words.append(replay.describe_scores(int(event)) if replay else f"G {trace.g[event]:.2f}{rest} m")
    return f"{place}\n{'  ·  '.join(words)}"
