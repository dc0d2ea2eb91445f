"""Checking a route that a user made, and saying why a step of it is illegal."""

import reprlib
from collections.abc import Mapping, Set
from typing import Any

import numpy as np

from pathing.cells.neighbours import NO_CELL
from pathing.cells.steps import are_steps
from pathing.search.contract import GAVE_UP, Found
from pathing.search.graph import Graph
from pathing.search.neighbourhood import Neighbourhood, Node, as_node
from pathing.search.own.faults import SearchError
from scene.support.arrays import Ints
from scene.support.tables import unlabelled
from scene.support.values import Vector


def nodes_of(route: Any, whose: str) -> list[Node]:
    """A sequence of cells or positions, as tuples. `whose` is the route in words."""
    wanted = f"{whose} must be a list of cells from the start to the goal"
    if isinstance(route, Mapping):
        raise SearchError(f"{wanted}, not a dict. If that is came_from, follow it back from the goal, and reverse that")
    route = route if isinstance(route, list | tuple) else unlabelled(whose, route)
    if isinstance(route, str | Set) or not hasattr(route, "__iter__"):
        raise SearchError(f"{wanted}, not {reprlib.repr(route)}")
    nodes = []
    for row, item in enumerate(route):
        try:
            nodes.append(as_node(item, "item"))
        except ValueError:
            is_pair = type(route) is tuple and len(route) == 2 and isinstance(route[0], list | Mapping)
            advice = "Return the list alone" if is_pair else "A cell is two integers, and a position three numbers"
            raise SearchError(f"{wanted}, but its item {row} is {reprlib.repr(item)}. {advice}") from None
    return nodes


def checked_steps(around: Neighbourhood, nodes: list[Node], whose: str) -> Ints:
    """The cells of a route that takes only legal steps and links. Otherwise a SearchError names the first other."""
    graph, cells = around.graph, np.array([around.cell(node) for node in nodes], np.int64)
    legal = (cells != NO_CELL) & graph.cells.walkable[cells]
    if not legal[0]:
        state = "outside the grid" if cells[0] == NO_CELL else "blocked"
        raise SearchError(f"{whose} starts on {around.words_for(nodes[0])}, which is {state}")
    legal[1:] &= graph.allows(cells.clip(0))
    if legal.all():
        return cells
    row = int(legal.argmin())
    tail, head = cells[row - 1 : row + 1].tolist()
    step = f"step {row} of {whose}, from {around.words_for(nodes[row - 1])} to {around.words_for(nodes[row])}"
    error = SearchError(f"{step}, is illegal: {_why_not(graph, tail, head)}")
    error.found = graph.walked(cells[:row], 0)._replace(outcome=GAVE_UP)
    error.step = graph.cells.center(tail), _place_of(around, nodes[row], tail)
    raise error


def check_ends(around: Neighbourhood, nodes: list[Node], start: int, goal: int, whose: str) -> None:
    first, last = around.cell(nodes[0]), around.cell(nodes[-1])
    if first != start != goal and (first == goal or last == start):
        raise SearchError(f"{whose} runs backwards, from {around.words_for(nodes[0])}; reverse it")
    for verb, role, node, cell, end in (
        ("start", "start", nodes[0], first, start),
        ("end", "goal", nodes[-1], last, goal),
    ):
        if cell != end:
            at = around.words_for(around.node(end))
            raise SearchError(f"{whose} {verb}s on {around.words_for(node)}, but it must {verb} on the {role}, {at}")


def with_search(error: SearchError, searched: Found) -> SearchError:
    """The error, with what the search had done by then."""
    error.found = error.found._replace(expanded=searched.expanded, events=searched.events)
    return error


def _place_of(around: Neighbourhood, node: Node, beside: int) -> Vector:
    cells = around.cells
    if (cell := around.cell(node)) != NO_CELL:
        return cells.center(cell)
    column = node if len(node) == 2 else cells.layout.column_at(node[0], node[2])
    x, z = cells.layout.to_world(np.clip(column, -1, cells.layout.shape).astype(np.float64)).tolist()
    return x, float(cells.heights[beside]), z


def _why_not(graph: Graph, tail: int, head: int) -> str:
    cells = graph.cells
    if head == NO_CELL:
        return "it leaves the grid"
    if not cells.walkable[head]:
        return "that cell is blocked"
    if head == tail:
        return "it names one cell twice"
    if graph.allows(np.array([head, tail]))[0]:
        return "the link between them goes only the other way"
    dx, dz = np.abs(np.subtract(cells.column(head), cells.column(tail))).tolist()
    rise = float(cells.heights[head] - cells.heights[tail])
    if max(dx, dz) != 1:
        return "they are not neighbours" + (", but on two storeys" if dx == dz == 0 else "")
    if dx == dz and graph.moves == 4:
        return "it is diagonal, and moves=4"
    if are_steps(Graph(cells, 8, True).steps, cells.lattice, np.array([tail]), np.array([head]))[0]:
        return "it cuts a corner"
    if abs(rise) >= 0.01:
        return f"it goes {'up' if rise > 0 else 'down'} {abs(rise):.3g} m, and a ledge or an obstacle forbids that"
    return "a thin obstacle or a gap lies between them"
