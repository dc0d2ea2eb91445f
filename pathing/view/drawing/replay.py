"""A search as it stood after each step, in the tutorial's terms."""

import math
from functools import cached_property

import numpy as np

from pathing.routing.route import Route
from pathing.view.drawing import palette
from pathing.view.drawing.coloring import Entry
from pathing.view.drawing.parts import Indices, Texels
from scene.support.arrays import Floats, Ints

ENTRIES = (
    Entry(palette.OPEN, "open"),
    Entry(palette.CLOSED, "closed"),
    Entry(palette.CURRENT, "just closed"),
    Entry(palette.ARROW, "to parent"),
    Entry(palette.INK, "F, under G and H"),
)
# Pixels across a cell from which it has room for its arrow, for F, and for G and H as well.
ROOM_FOR_ARROW, ROOM_FOR_F, ROOM_FOR_ALL = 11, 19, 40
_DIAGONAL_EXCESS = 1 - 1.4 / math.sqrt(2)


class Replay:
    """A route's trace in steps. Step 0 has only the start open; each later one closes a cell and opens others."""

    def __init__(self, route: Route) -> None:
        if route.trace is None:
            raise ValueError("this route has no trace to replay; find it with trace=True")
        self.route, self.trace = route, route.trace
        self.closings = np.flatnonzero(self.trace.closed)
        self.highest = route._inner.grid.height[tuple(self.trace.cells.T)].max(initial=-np.inf)
        self.steps = len(self.closings)
        self.numbers = self.trace.cells @ np.array([route._inner.grid.shape[1], 1])  # Each event's cell, as one number.

    def events_at(self, step: int) -> Indices:
        """The latest event of each cell that the search had reached."""
        end = self.closings[step] if step < self.steps else len(self.trace)
        return np.flatnonzero(self._next_events[:end] >= end)

    def paint(self, texels: Texels, step: int) -> None:
        events = self.events_at(step)
        open_, closed = palette.texel(palette.OPEN), palette.texel(palette.CLOSED)
        texels.flat[self.numbers[events]] = np.where(self.trace.closed[events], closed, open_)
        if step == self.steps and len(self.route.cells):
            texels[tuple(self.route.cells.T)] = palette.texel(palette.ON_ROUTE)
        elif step:
            texels.flat[self.numbers[self.closings[step - 1]]] = palette.texel(palette.CURRENT)

    def describe(self, step: int) -> str:
        closed = self.trace.closed[self.events_at(step)]
        return f"step {step:,} of {self.steps:,}: {len(closed) - closed.sum():,} open, {closed.sum():,} closed"

    @cached_property
    def scores(self) -> Ints:
        """(n, 2): each event's G and H, where a straight step is 10 and a diagonal one 14."""
        width = self.route._inner.grid._inner.layout.width
        g, h = self.trace.g / width, self.trace.h / width
        if self.route.algorithm != "tutorial":  # The others count a diagonal as the square root of 2.
            g, h = g - _DIAGONAL_EXCESS * self._diagonal_g(g), h - _DIAGONAL_EXCESS * self._diagonal_h(h)
        return np.rint(10 * np.nan_to_num(np.column_stack([g, h]), posinf=-0.1).clip(max=1e8)).astype(np.int64)

    @cached_property
    def _next_events(self) -> Indices:
        """For each event, the next one at the same cell, or a number beyond them all."""
        order = np.argsort(self.numbers, kind="stable")
        following = np.full(len(order), len(order))
        same = np.diff(self.numbers[order]) == 0
        following[order[:-1][same]] = order[1:][same]
        return following

    def _diagonal_g(self, g: Floats) -> Floats:
        """How much of each G was spent on diagonal steps."""
        trace, depth = self.trace, self.route._inner.grid.shape[1]
        across, along = np.abs(trace.cells - trace.parent).T
        latest: dict[int, tuple[float, float]] = {}
        shares = []
        columns = (self.numbers, trace.parent @ np.array([depth, 1]), across == along, g)
        for cell, parent, diagonal, cost in zip(*(column.tolist() for column in columns), strict=True):
            before, share = latest.get(parent, (cost, 0.0))
            shares.append(share + cost - before if diagonal and math.isfinite(cost - before) else share)
            latest[cell] = cost, shares[-1]
        return np.array(shares)

    def _diagonal_h(self, h: Floats) -> Floats:
        """How much of each H stands for diagonal steps, if it is a multiple of the octile distance to an end."""
        for end in reversed(self.route._ends):  # D* Lite searches from the goal to the start.
            apart = np.abs(self.trace.cells - end)
            diagonal = apart.min(axis=1) * math.sqrt(2)
            octile = diagonal + np.ptp(apart, axis=1)
            factor = h.sum() / max(octile.sum(), 1)
            if np.allclose(h, factor * octile, rtol=1e-4):
                return factor * diagonal
        return np.zeros(len(h))
