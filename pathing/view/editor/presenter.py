"""Putting an editor's state, or a simulation's, into a drawing."""

from typing import Any

import numpy as np

from pathing.audit.blockers import blockers_at, join_phrases
from pathing.grid import Grid
from pathing.routing.route import Route
from pathing.routing.transitional import Cell, inside
from pathing.simulation.simulation import Simulation
from pathing.simulation.summary import summary
from pathing.view.drawing import cell_shapes, palette
from pathing.view.drawing.drawing import Drawing
from pathing.view.drawing.parts import Part, polyline, squares
from pathing.view.editor.edits import family_of
from pathing.view.editor.state import Editor
from pathing.view.results.searches import draw_navmesh, erase_navmesh, navmeshes_of
from pathing.view.results.simulations import draw_agents, draw_patrols
from pathing.wording import position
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
        grid, simulation = editor.grid, editor.performance.simulation if editor.performance else None
        level = simulation.level if simulation else editor.level
        replayed, step = editor.replayed, editor.playhead.step if editor.playhead else None
        meshed = not (simulation or editor.playhead or editor.color_by) and navmeshes_of(editor.routes[:1])
        if restyled := self._is_new("color", editor.color_by, meshed and grid):
            drawing.set_coloring(editor.color_by)
            erase_navmesh(drawing)
        if self._is_new("grid", grid):
            drawing.set_grid(grid)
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
            drawing.set_highlight(selected, palette.SELECTED, name="selection")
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
    if reasons := blockers_at(grid, grid._inner.cells.in_column(*cell)):
        return f"{place}\nblocked: {join_phrases(reasons)}"
    words = [f"walkable, cost × {grid.cost[cell]:.3g}"]
    if route is not None and route.trace is not None:
        trace, replay = route.trace, drawing.replay
        events = replay.events_at(drawing.step) if replay else np.arange(len(trace))
        for event in events[(trace.cells[events] == cell).all(axis=1)][-1:]:
            words.append(f"G {trace.g[event]:.2f} + H {trace.h[event]:.2f} = F {trace.f[event]:.2f} m")
    return f"{place}\n{'  ·  '.join(words)}"


def _outline(grid: Grid, cell: Cell) -> Part:
    corners = squares(cell_shapes.tops(grid, np.array([cell])), grid._inner.layout.width)[0]
    return polyline(corners[[0, 1, 2, 3, 0]], palette.INK, width=2, on_top=True)
