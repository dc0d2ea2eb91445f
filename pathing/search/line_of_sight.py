"""Straight lines between cell centres: whether one may be walked, what it costs, and pulling a route taut with them.

A line is clear when every step between the cells that it crosses is legal. Where it meets a corner that step is a
diagonal, so it can neither clip a blocked cell nor slip between two. It costs its length inside each cell times that
cell's cost. Over uneven cells it follows the ground, with a point on each row or column of centres that it crosses.
"""

import math

import numpy as np

from pathing.cells.steps import DIRECTION_OF
from pathing.search.contract import FOUND, Found
from pathing.search.graph import Graph, Terrain
from pathing.search.scratch import MARK, PARENT, x_and_z
from scene.support.arrays import Bools, Floats, Ints
from scene.support.kernels import kernel

# The columns of a trail, which has a row for each point: where it is, its cell, and the cell passed since the last.
X, Z, HEIGHT, CELL, PASSED = range(5)
# Sums along one line in one piece or in several differ by rounding.
ROUNDING = 1 + 1e-12
# How many hidden points in a row end the look ahead.
_MOST_MISSES = 8
_SWEEPS_AT_ONCE = 16


def pulled(graph: Graph, turns: Ints) -> Ints:
    """Drop each cell of a route whose neighbours see each other at no greater cost, until none can be dropped."""
    while True:
        spent, kept = _lay_out(graph.terrain, turns)[2], [0]
        while kept[-1] < len(turns) - 1:
            kept.append(_farthest(graph, turns, kept[-1], _in_sight(graph.terrain, turns, spent, kept[-1])))
        if len(kept) == len(turns):
            return turns
        turns = turns[kept]


def laid_out(graph: Graph, turns: Ints, expanded: int = 0, events: Floats | None = None) -> Found:
    """The result for a route that runs straight from each of some cells to the next."""
    cells, line, spent, length = _lay_out(graph.terrain, turns)
    cost = float(spent[-1]) * (graph.least_cost if graph.cost is None else 1.0)
    return Found(FOUND, expanded, cells, length, cost, line[:, :2] if graph.height is None else line, events)


def bumps(graph: Graph, starts: Ints, ends: Ints) -> Bools:
    """Whether the character's body hits a mesh between each pair of cells."""
    assert graph.sweep is not None
    lines = [laid_out(graph, pair).line for pair in np.column_stack([starts, ends])]
    tails, heads = (np.vstack([np.asarray(line)[part] for line in lines]) for part in (np.s_[:-1], np.s_[1:]))
    owners = np.repeat(np.arange(len(lines)), [len(np.asarray(line)) - 1 for line in lines])
    return np.bincount(owners[graph.sweep(tails, heads)], minlength=len(lines)) > 0


def _farthest(graph: Graph, turns: Ints, anchor: int, in_sight: Ints) -> int:
    """The last of the turns in sight that the body can get to as well, or else the one after the anchor."""
    if not graph.swept:
        return int(in_sight[-1]) if len(in_sight) else anchor + 1
    for stop in range(len(in_sight), 0, -_SWEEPS_AT_ONCE):
        tried = in_sight[max(stop - _SWEEPS_AT_ONCE, 0) : stop]
        clear = tried[~bumps(graph, np.full(len(tried), turns[anchor]), turns[tried])]
        if len(clear):
            return int(clear[-1])
    return anchor + 1


@kernel(inner=True)
def _sees(nodes: Floats, witness: float, cell: int, end: int) -> bool:
    return (nodes[np.uint64(cell), MARK] == witness) & (nodes[np.uint64(cell), PARENT] == end)


@kernel(inner=True)
def along(
    terrain: Terrain, start: int, end: int, trail: Floats | None, nodes: Floats | None, witness: float
) -> tuple[float, float]:
    """The length and the cost of the line between two cells, both infinite if it is not clear.

    With a `trail`, the line is taken as clear, and a row is written for each point after the first.
    On a plain graph, a search may pass its `nodes` and the mark of those known to see their parent. Once the line runs
    between two neighbours that both see its end, the rest is clear: no blocked cell fits between their lines.
    """
    steps, depth, cost, height = terrain
    (start_x, start_z), (end_x, end_z) = x_and_z(start, depth), x_and_z(end, depth)
    dx, dz = end_x - start_x, end_z - start_z
    sign_x, sign_z = (-1 if dx < 0 else 1), (-1 if dz < 0 else 1)
    diagonal = DIRECTION_OF[sign_x + 1, sign_z + 1]
    # Each piece goes one cell along the major axis, and the line drifts along the minor one.
    pieces, drift, major, minor = abs(dx), abs(dz), DIRECTION_OF[sign_x + 1, 1], DIRECTION_OF[1, sign_z + 1]
    forward, sideways = sign_x * depth, sign_z
    if drift > pieces:
        pieces, drift, major, minor, forward, sideways = drift, pieces, minor, major, sideways, forward
    if pieces == 0:
        return 0.0, 0.0
    flat = math.sqrt(dx * dx + dz * dz)
    run, y = flat / pieces, height[start] if len(height) else 0.0
    cell, length, total = start, 0.0, 0.0
    off_centre = 0  # Along the minor axis, in units of which `pieces` make half a cell.
    for piece in range(pieces):
        last, passed, room = cell, -1, pieces - off_centre
        legal = np.int64(steps[np.uint64(last)])
        cell, off_centre = cell + forward, off_centre + 2 * drift
        if off_centre <= pieces:
            clear = legal >> major
        else:
            cell, off_centre = cell + sideways, off_centre - 2 * pieces
            if room == drift:
                clear = legal >> diagonal
            elif room < drift:
                passed = last + sideways
                clear = legal >> minor & steps[np.uint64(passed)] >> major
            else:
                passed = last + forward
                clear = legal >> major & steps[np.uint64(passed)] >> minor
        if trail is None and not clear & 1:
            return math.inf, math.inf
        alongside = cell + np.sign(off_centre) * sideways
        if nodes is not None and witness and _sees(nodes, witness, cell, end) & _sees(nodes, witness, alongside, end):
            break

        step = run
        if len(height):
            last_y, y = y, height[cell]
            # Lean towards the height of the cell alongside, unless that is a wall or lies over a ledge.
            if off_centre and steps[cell] >> (minor if off_centre > 0 else minor ^ 4) & 1:
                y += (height[alongside] - y) * abs(off_centre) / (2 * pieces)
            step = math.sqrt(run * run + (y - last_y) ** 2)
            length += step
        if len(cost):
            mean = (cost[last] + cost[cell]) / 2
            if passed >= 0:  # Its share comes out of the half of the cell that it lies beside.
                share, beside = abs(room - drift) / (2 * drift), last if room < drift else cell
                mean = share * cost[passed] + (0.5 - share) * cost[beside] + cost[last + cell - beside] / 2
            total += step * mean
        if trail is not None:
            trail[piece, X], trail[piece, Z] = start_x + dx * (piece + 1) / pieces, start_z + dz * (piece + 1) / pieces
            trail[piece, HEIGHT], trail[piece, CELL], trail[piece, PASSED] = y, cell, passed
    length = length if len(height) else flat
    return length, total if len(cost) else length


@kernel(allocates=True)
def _lay_out(terrain: Terrain, turns: Ints) -> tuple[Ints, Floats, Floats, float]:
    """The cells crossed, the (m, 3) points where the line turns or its slope changes, costs by turn, and the length."""
    _, depth, _, height = terrain
    ends = np.empty(len(turns), np.int64)  # The row of the trail at each turn.
    ends[0] = 0
    for turn in range(1, len(turns)):
        (x, z), (last_x, last_z) = divmod(turns[turn], depth), divmod(turns[turn - 1], depth)
        ends[turn] = ends[turn - 1] + max(abs(x - last_x), abs(z - last_z))
    trail, spent, length = np.empty((ends[-1] + 1, 5)), np.empty(len(turns)), 0.0
    trail[0, X], trail[0, Z] = divmod(turns[0], depth)
    trail[0, HEIGHT], trail[0, CELL], trail[0, PASSED] = height[turns[0]] if len(height) else 0.0, turns[0], -1
    spent[0] = 0.0
    for turn in range(1, len(turns)):
        part, cost = along(terrain, turns[turn - 1], turns[turn], trail[ends[turn - 1] + 1 :], None, 0.0)
        length, spent[turn] = length + part, spent[turn - 1] + cost

    cells, line = np.empty((2 * len(trail), 2), np.int64), np.empty((len(trail), 3))
    crossed = points = turn = 0
    for row in range(len(trail)):
        for cell in (trail[row, PASSED], trail[row, CELL]):
            if cell >= 0:
                cells[crossed, 0], cells[crossed, 1] = divmod(int(cell), depth)
                crossed += 1
        turning = row == ends[turn]
        if turning or abs(trail[row - 1, HEIGHT] + trail[row + 1, HEIGHT] - 2 * trail[row, HEIGHT]) > 1e-7:
            line[points, X], line[points, Z], line[points, HEIGHT] = trail[row, X], trail[row, Z], trail[row, HEIGHT]
            points, turn = points + 1, turn + turning
    return cells[:crossed], line[:points], spent, length


@kernel(allocates=True)
def _in_sight(terrain: Terrain, turns: Ints, spent: Floats, anchor: int) -> Ints:
    """Later turns, in order, to which a clear line from the anchor is no dearer. Long views are taken in strides."""
    found, count = np.empty(len(turns) - anchor, np.int64), 0
    turn, streak, misses = anchor + 1, 0, 0
    while turn < len(turns) - 1 and misses < _MOST_MISSES:
        stride = min(1 + streak // 16, len(turns) - 1 - turn)
        cost = along(terrain, turns[anchor], turns[turn + stride], None, None, 0.0)[1]
        if spent[anchor] + cost <= spent[turn + stride] * ROUNDING:
            turn, streak, misses = turn + stride, streak + stride, 0
            found[count], count = turn, count + 1
        elif stride > 1:
            streak = 0
        else:
            turn, streak, misses = turn + 1, 0, misses + 1
    return found[:count]
