"""Pulling a route taut: dropping the turns that a line of sight can skip, where no collider is in the way.

A line never takes a link, so a route that does is pulled leg by leg.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pathing.cells.steps import GraphArrays
from pathing.search.contract import FOUND, NO_CELLS, Found
from pathing.search.graph import Graph
from pathing.search.line_of_sight import HEIGHT, ROUNDING, measure_line, outline, trail_through
from scene.support.arrays import Bools, Floats, Ints
from scene.support.interrupts import checkpoint
from scene.support.kernels import kernel

# How many hidden points in a row end the look ahead.
_MOST_MISSES = 8
_SWEEPS_AT_ONCE = 16
_USUAL_LINE = 256  # In cells, for counting work.


class Legs(NamedTuple):
    """A route as the turns of each of its legs, and the rows of `cells.links` that lead from one leg to the next."""

    turns: list[Ints]
    links: Ints = NO_CELLS


def legs_of(turns: Ints, rows: Ints, starts: Ints) -> Legs:
    """Cut some turns at the links that start at some of them."""
    return Legs(np.split(turns, starts + 1) if len(rows) else [turns], rows)


def taut(graph: Graph, legs: Legs, *spares: Callable[[], Legs]) -> Found:
    """The cheapest route that pulling makes of some legs or, if their lines hit colliders, of any of the spares.

    Unless steps were swept, colliders are seldom in the way, so they are at first left out and asked about once.
    """
    if not graph.swept:
        hoped = _pulled(graph, legs, sweeps=False)
        if graph.sweep is None or not _collides(graph, _lines(hoped.turns)).any():
            return _route_of(graph, hoped)
    tried = [legs]
    if (hit := _collides(graph, _lines(legs.turns))).any():
        tried = [_in_steps(graph, legs, hit), *(spare() for spare in spares)]
    return min((_route_of(graph, _pulled(graph, each, sweeps=True)) for each in tried), key=lambda found: found.cost)


def _route_of(graph: Graph, legs: Legs) -> Found:
    return graph.joined([laid_out(graph, turns) for turns in legs.turns], legs.links)


def _in_steps(graph: Graph, legs: Legs, hit: Bools) -> Legs:
    """The same legs, with a turn on every cell of each line that was hit."""
    hits, stepped = iter(hit), []
    for turns in legs.turns:
        parts = [laid_out(graph, pair).cells if next(hits) else pair for pair in _lines([turns])]
        stepped.append(np.concatenate([turns[:1], *(part[1:] for part in parts)]))
    return Legs(stepped, legs.links)


def _pulled(graph: Graph, legs: Legs, *, sweeps: bool) -> Legs:
    return Legs([_pulled_leg(graph, turns, sweeps) for turns in legs.turns], legs.links)


def _pulled_leg(graph: Graph, turns: Ints, sweeps: bool) -> Ints:
    """Drop each cell of a leg whose neighbours see each other at no greater cost, until none can be dropped."""
    while len(turns) > 2:
        _, _, spent, _ = trail_through(graph.arrays, turns)
        kept = [0]
        while kept[-1] < len(turns) - 1:
            in_sight = _in_sight(graph.arrays, turns, spent, kept[-1])
            if sweeps:
                in_sight = _last_clear(graph, turns, kept[-1], in_sight)
            kept.append(int(in_sight[-1]) if len(in_sight) else kept[-1] + 1)
        if len(kept) == len(turns):
            break
        turns = turns[kept]
    return turns


def laid_out(graph: Graph, turns: Ints) -> Found:
    """The result for a route that runs straight from each of some cells to the next."""
    trail, rows, spent, length = trail_through(graph.arrays, turns)
    cells, line = outline(trail, rows)
    cost = float(spent[-1]) * graph.common_cost
    return Found(FOUND, 0, cells, length, cost, line[:, :HEIGHT] if graph.height is None else line)


def _lines(legs: list[Ints]) -> Ints:
    """The (n, 2) cells at the ends of each line of some legs."""
    return np.concatenate([np.column_stack([leg[:-1], leg[1:]]) for leg in legs])


def _collides(graph: Graph, pairs: Ints) -> Bools:
    """Whether each line, given as a pair of cells, hits a collider. A single step is the scan's to judge."""
    assert graph.sweep is not None
    spans = np.abs(graph.cells.columns(pairs[:, 0].copy()) - graph.cells.columns(pairs[:, 1].copy())).max(axis=1)
    long = np.flatnonzero(spans > 1)
    hit = np.zeros(len(pairs), dtype=bool)
    if len(long) and graph.height is None:
        hit[long] = graph.sweep(graph.cells.centers(pairs[long, 0]), graph.cells.centers(pairs[long, 1]))
    elif len(long):
        lines = [np.asarray(laid_out(graph, pair).line) for pair in pairs[long]]
        tails = graph.in_world(np.vstack([line[:-1] for line in lines]))
        heads = graph.in_world(np.vstack([line[1:] for line in lines]))
        owners = np.repeat(long, [len(line) - 1 for line in lines])
        hit[owners[graph.sweep(tails, heads)]] = True
    return hit


def _last_clear(graph: Graph, turns: Ints, anchor: int, in_sight: Ints) -> Ints:
    """Some of the turns in sight to which no collider is in the way, ending with the last such turn."""
    for stop in range(len(in_sight), 0, -_SWEEPS_AT_ONCE):
        tried = in_sight[max(stop - _SWEEPS_AT_ONCE, 0) : stop]
        clear = tried[~_collides(graph, np.column_stack([np.full(len(tried), turns[anchor]), turns[tried]]))]
        if len(clear):
            return clear
    return NO_CELLS


@kernel(allocates=True)
def _in_sight(arrays: GraphArrays, turns: Ints, spent: Floats, anchor: int) -> Ints:
    """Later turns, in order, to which a clear line from the anchor is no dearer. Long views are taken in strides."""
    found = np.empty(len(turns) - anchor, np.int64)
    count = streak = misses = work = 0
    turn = anchor + 1
    while turn < len(turns) - 1 and misses < _MOST_MISSES:
        stride = min(1 + streak // 16, len(turns) - 1 - turn)
        _, cost = measure_line(arrays, turns[anchor], turns[turn + stride], None)
        work = checkpoint(work + _USUAL_LINE)
        if spent[anchor] + cost <= spent[turn + stride] * ROUNDING:
            turn, streak, misses = turn + stride, streak + stride, 0
            found[count] = turn
            count += 1
        elif stride > 1:
            streak = 0
        else:
            turn, streak, misses = turn + 1, 0, misses + 1
    return found[:count]
