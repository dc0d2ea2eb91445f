"""Searches that see only cells, on a grid where a post, a low fence or a gap bars some steps between them."""

from pathing.search import astar, theta
from pathing.search.contract import FOUND, Found, Options
from pathing.search.graph import Graph, Search


def minding_barred_steps(search: Search, *, any_angle: bool) -> Search:
    """`search`, unless its route takes a barred step. A* or Theta* then answers in its place."""

    def minding(graph: Graph, start: int, goal: int, options: Options) -> Found:
        found = search(graph.unbarred, start, goal, options)
        if found.outcome != FOUND or not _is_stopped(graph, found):
            return found
        if any_angle:
            return theta.search(graph, start, goal, options)._replace(optimal=False)
        return astar.search(graph, start, goal, options)

    return minding


def _is_stopped(graph: Graph, found: Found) -> bool:
    if found.line is not None and len(found.line) > 1 and graph.sweep:
        return graph.collides(found.line)
    return bool((graph.unbarred.allows(found.cells) & ~graph.allows(found.cells)).any())
