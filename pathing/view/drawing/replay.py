"""A search as it stood after each step, in the tutorial's terms."""

import math
from functools import cached_property

import numpy as np

from pathing.cells.neighbours import NO_CELL
from pathing.routing.route import Route, is_by
from pathing.view.drawing import palette
from pathing.view.drawing.coloring import LegendLine
from pathing.view.drawing.parts import Indices, Texels
from scene.support.arrays import Floats, Ints

ENTRIES = (
    LegendLine(palette.OPEN, "open: waiting"),
    LegendLine(palette.CLOSED, "closed: explored"),
    LegendLine(palette.CURRENT, "just closed"),
)
_SCORES = {
    None: ("G, top left: the cost so far", "H, bottom right: the guess to go", "F, middle: G + H"),
    "G": ("Number: G, the cost the way it came",),
    "H": ("Number: H, the guess to go",),
}
# Pixels across a cell from which it has room for its arrow, for F, and for G and H as well.
ROOM_FOR_ARROW, ROOM_FOR_F, ROOM_FOR_ALL = 11, 17, 25
_DIAGONAL_EXCESS = 1 - 1.4 / math.sqrt(2)


class Replay:
    """A route's trace in steps. Step 0 has only the start open; each later one closes a cell and opens others."""

    def __init__(self, route: Route) -> None:
        if route.trace is None:
            raise ValueError("this route has no trace to replay; find it with trace=True")
        self.route, self.trace = route, route.trace
        self.cells = route._inner.grid._inner.cells
        self.visited, self._parents = self.trace._inner  # Each event's cell, and that cell's parent.
        self.closings = np.flatnonzero(self.trace.closed)
        self.steps = len(self.closings)
        self.highest = self.cells.heights[self.visited].max(initial=-np.inf)
        # Its only score, if it does not add G and H. A user's search keeps its own scores to itself.
        has_no_h = is_by(route, "bfs") or bool(np.isnan(self.trace.h).any())
        self.sole_score = "H" if is_by(route, "greedy") else "G" if has_no_h else None
        self.zoom_hint = f"Zoom in to read {self.sole_score or 'G, H and F'}"
        self.key = self.key_for(math.inf)

    def key_for(self, room: float, *, can_zoom: bool = True) -> list[LegendLine]:
        """Lines of the legend for what is written in cells that are `room` pixels across."""
        has_all = room >= (ROOM_FOR_F if self.sole_score else ROOM_FOR_ALL)
        scores = _SCORES[self.sole_score] if has_all else ("F: the cost so far, plus the guess to go",)
        lines = [*scores, "In tenths of a cell: a diagonal is 14"] * (room >= ROOM_FOR_F)
        lines += ["→ points to the parent"] * (room >= ROOM_FOR_ARROW)
        lines += [self.zoom_hint] * (can_zoom and not has_all)
        return [LegendLine(palette.NO_SWATCH, line) for line in lines]

    def events_at(self, step: int) -> Indices:
        """The latest event of each cell that the search had reached."""
        end = self.closings[step] if step < self.steps else len(self.trace)
        return np.flatnonzero(self._next_events[:end] >= end)

    def paint(self, texels: Texels, step: int) -> None:
        events = self.events_at(step)
        open_, closed = palette.texel(palette.OPEN), palette.texel(palette.CLOSED)
        texels[self.visited[events]] = np.where(self.trace.closed[events], closed, open_)
        if step == self.steps and len(self.route._inner.cells):
            texels[self.route._inner.cells] = palette.texel(palette.ON_ROUTE)
        elif step:
            texels[self.visited[self.closings[step - 1]]] = palette.texel(palette.CURRENT)

    def describe_scores(self, event: int) -> str:
        """The numbers that are written in an event's cell, and what they come to in metres."""
        g, h = ("∞" if score < 0 else score for score in self.scores[event].tolist())
        if self.sole_score:
            score, metres = (g, self.trace.g) if self.sole_score == "G" else (h, self.trace.h)
            return f"{self.sole_score} {score}, or {metres[event]:.2f} m"
        return f"G {g} + H {h} = F {'∞' if '∞' in (g, h) else self.scores[event].sum()}, or {self.trace.f[event]:.2f} m"

    def towards_parents(self, events: Indices | slice = slice(None)) -> Ints:
        """(n, 2): columns along X and Z from each event's cell to its parent; zero where it has none."""
        own, parents = self.visited[events], self._parents[events]
        return self.cells.columns(np.where(parents == NO_CELL, own, parents)) - self.cells.columns(own)

    def describe(self, step: int) -> str:
        closed = self.trace.closed[self.events_at(step)]
        return f"step {step:,} of {self.steps:,}: {len(closed) - closed.sum():,} open, {closed.sum():,} closed"

    @cached_property
    def scores(self) -> Ints:
        """(n, 2): each event's G and H, where a straight step is 10 and a diagonal one 14. One that is unused is 0."""
        width = self.cells.layout.width
        g, h = self.trace.g / width, np.nan_to_num(self.trace.h / width, posinf=np.inf).clip(0)
        if not is_by(self.route, "tutorial"):  # The others count a diagonal as the square root of 2.
            g, h = g - _DIAGONAL_EXCESS * self._diagonal_g(g), h - _DIAGONAL_EXCESS * self._diagonal_h(h)
        g, h = (np.zeros_like(g) if self.sole_score == "H" else g), (np.zeros_like(h) if self.sole_score == "G" else h)
        return np.rint(10 * np.nan_to_num(np.column_stack([g, h]), posinf=-0.1).clip(max=1e8)).astype(np.int64)

    @cached_property
    def _next_events(self) -> Indices:
        """For each event, the next one at the same cell, or a number beyond them all."""
        order = np.argsort(self.visited, kind="stable")
        following = np.full(len(order), len(order))
        same = np.diff(self.visited[order]) == 0
        following[order[:-1][same]] = order[1:][same]
        return following

    def _diagonal_g(self, g: Floats) -> Floats:
        """How much of each G was spent on diagonal steps."""
        across, along = np.abs(self.towards_parents()).T
        latest: dict[int, tuple[float, float]] = {}
        shares = []
        fields = (self.visited, self._parents, across == along, g)
        for cell, parent, diagonal, cost in zip(*(field.tolist() for field in fields), strict=True):
            before, share = latest.get(parent, (cost, 0.0))
            shares.append(share + cost - before if diagonal and math.isfinite(cost - before) else share)
            latest[cell] = cost, shares[-1]
        return np.array(shares)

    def _diagonal_h(self, h: Floats) -> Floats:
        """How much of each H stands for diagonal steps, if it is a multiple of the octile distance to an end."""
        for end in reversed(self.route._inner.ends):  # D* Lite searches from the goal to the start.
            apart = np.abs(self.cells.columns(self.visited) - end.column)
            diagonal = apart.min(axis=1) * math.sqrt(2)
            octile = diagonal + np.ptp(apart, axis=1)
            factor = h.sum() / max(octile.sum(), 1)
            if np.allclose(h, factor * octile, rtol=1e-4):
                return factor * diagonal
        return np.zeros(len(h))
