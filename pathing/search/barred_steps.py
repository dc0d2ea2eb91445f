"""Searches that see only cells, on a grid where a post, a low fence or a gap bars some steps between them."""

from pathing.search import astar
from pathing.search.contract import FOUND, Found, Options
from pathing.search.graph import Graph, Search


def minding_barred_steps(search: Search) -> Search:
    """`search`, unless its route takes a barred step. A* then answers in its place."""

    def minding(graph: Graph, start: int, goal: int, options: Options) -> Found:
        found = search(graph.unbarred, start, goal, options)
        if found.outcome == FOUND and (graph.unbarred.allows(found.cells) & ~graph.allows(found.cells)).any():
            return astar.search(graph, start, goal, options)
        return found

    return minding
