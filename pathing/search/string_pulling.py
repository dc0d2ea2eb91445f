"""Pulling a route taut: dropping the turns that a line of sight can skip, where the character's body fits too."""

import numpy as np

from pathing.cells.neighbours import NO_CELL
from pathing.cells.steps import Terrain
from pathing.search.contract import FOUND, Found
from pathing.search.graph import Graph
from pathing.search.line_of_sight import CELL, HEIGHT, PASSED, ROUNDING, measure_line, trail_through
from scene.support.arrays import Bools, Floats, Ints
from scene.support.kernels import kernel

# How many hidden points in a row end the look ahead.
_MOST_MISSES = 8
_SWEEPS_AT_ONCE = 16


def pulled(graph: Graph, turns: Ints) -> Ints:
    """Drop each cell of a route whose neighbours see each other at no greater cost, until none can be dropped."""
    while True:
        _, _, spent, _ = trail_through(graph.terrain, turns)
        kept = [0]
        while kept[-1] < len(turns) - 1:
            kept.append(_farthest(graph, turns, kept[-1], _in_sight(graph.terrain, turns, spent, kept[-1])))
        if len(kept) == len(turns):
            return turns
        turns = turns[kept]


def laid_out(graph: Graph, turns: Ints, expanded: int = 0, events: Floats | None = None) -> Found:
    """The result for a route that runs straight from each of some cells to the next."""
    trail, rows, spent, length = trail_through(graph.terrain, turns)
    cells = trail[:, [PASSED, CELL]].reshape(-1).astype(np.int64)
    if graph.height is None:
        line = trail[rows, :HEIGHT]
    else:
        bends = np.zeros(len(trail), dtype=bool)
        bends[1:-1] = np.abs(np.diff(trail[:, HEIGHT], 2)) > 1e-7
        bends[rows] = True
        line = trail[bends, : HEIGHT + 1]
    return Found(FOUND, expanded, cells[cells != NO_CELL], length, float(spent[-1]) * graph.common_cost, line, events)


def collides(graph: Graph, starts: Ints, ends: Ints) -> Bools:
    """Whether the character's body hits a collider on the line between each pair of cells."""
    assert graph.sweep is not None
    lines = [np.asarray(laid_out(graph, pair).line) for pair in np.column_stack([starts, ends])]
    tails = graph.in_world(np.vstack([line[:-1] for line in lines]))
    heads = graph.in_world(np.vstack([line[1:] for line in lines]))
    owners = np.repeat(np.arange(len(lines)), [len(line) - 1 for line in lines])
    return np.bincount(owners[graph.sweep(tails, heads)], minlength=len(lines)) > 0


def _farthest(graph: Graph, turns: Ints, anchor: int, in_sight: Ints) -> int:
    """The last of the turns in sight that the body can get to as well, or else the one after the anchor."""
    if not graph.swept:
        return int(in_sight[-1]) if len(in_sight) else anchor + 1
    for stop in range(len(in_sight), 0, -_SWEEPS_AT_ONCE):
        tried = in_sight[max(stop - _SWEEPS_AT_ONCE, 0) : stop]
        clear = tried[~collides(graph, np.full(len(tried), turns[anchor]), turns[tried])]
        if len(clear):
            return int(clear[-1])
    return anchor + 1


@kernel(allocates=True)
def _in_sight(terrain: Terrain, turns: Ints, spent: Floats, anchor: int) -> Ints:
    """Later turns, in order, to which a clear line from the anchor is no dearer. Long views are taken in strides."""
    found = np.empty(len(turns) - anchor, np.int64)
    count = streak = misses = 0
    turn = anchor + 1
    while turn < len(turns) - 1 and misses < _MOST_MISSES:
        stride = min(1 + streak // 16, len(turns) - 1 - turn)
        _, cost = measure_line(terrain, turns[anchor], turns[turn + stride], None)
        if spent[anchor] + cost <= spent[turn + stride] * ROUNDING:
            turn, streak, misses = turn + stride, streak + stride, 0
            found[count] = turn
            count += 1
        elif stride > 1:
            streak = 0
        else:
            turn, streak, misses = turn + 1, 0, misses + 1
    return found[:count]
