"""h, the estimate of the cost that is left, and how it is kept from overestimating where there are links."""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from pathing.cells.steps import DIAGONAL, STRAIGHT
from pathing.search.graph import Graph
from scene.support.arrays import Floats, Ints
from scene.support.kernels import kernel

# What each cell of the longer and of the shorter offset to the goal adds to h.
_OFFSET_COSTS = {
    "octile": (STRAIGHT, DIAGONAL - STRAIGHT),
    "manhattan": (STRAIGHT, STRAIGHT),
    "chebyshev": (STRAIGHT, 0),
    "none": (0, 0),
}
# A jump costs its straight length, which is at least this share of any heuristic's estimate for it.
_LEAST_SCALE = 0.7


class Heuristic(NamedTuple):
    """h in WHOLE_UNITS, as factors on the longer and the shorter offset to the goal, or else on the straight line."""

    longer: float = 0
    shorter: float = 0
    direct: float | None = None
    cap: float | None = None  # The most that h may be.
    fits_lanes: bool = True

    def over(self, offsets: Ints) -> Floats:
        """h for (n, 2) offsets, without the cap."""
        dx, dz = np.abs(offsets).T
        if self.direct is not None:
            return self.direct * np.hypot(dx, dz)
        return self.longer * np.maximum(dx, dz) + self.shorter * np.minimum(dx, dz)


def heuristic_for(
    graph: Graph, goal: int, name: str | None = None, weight: float = 1.0, backwards: bool = False
) -> Heuristic:
    """The named heuristic, or the tightest. It leaves out `graph.common_cost`, as kernels' costs do.

    `backwards` is for a search that takes each link from its head to its tail.
    """
    # No step is cheaper than one between the cheapest cells, which keeps h from overestimating.
    factor = graph.least_cost / graph.common_cost
    if graph.links is None or name == "none":
        return named(name, graph.moves, weight * factor)
    if (key := ("shortcuts", name, backwards)) not in graph.tables:
        graph.tables[key] = _shortcuts(graph, named(name, graph.moves, factor), backwards)
    scale, exits, costs = graph.tables[key]
    # A route that takes a shortcut pays at least for its last one, and for the way from there.
    by_shortcut = costs + named(name, graph.moves, factor * scale).over(exits - graph.cells.column(goal))
    cap = weight * float(by_shortcut.min()) if len(costs) else math.inf
    return named(name, graph.moves, weight * factor * scale)._replace(cap=cap)


@lru_cache(maxsize=64)
def named(name: str | None, moves: int, factor: float) -> Heuristic:
    tightest = "octile" if moves == 8 else "manhattan"
    name = name or tightest
    if name == "euclidean":
        return Heuristic(direct=STRAIGHT * factor, fits_lanes=False)
    longer, shorter = _OFFSET_COSTS[name]
    return Heuristic(longer * factor, shorter * factor, fits_lanes=name == "none" or (name == tightest and factor == 1))


def _shortcuts(graph: Graph, heuristic: Heuristic, backwards: bool) -> tuple[float, Ints, Floats]:
    """A scale on h that makes up for links a little cheaper than it, and the exits and costs of those far cheaper.

    A cap near the goal leaves h no use at all, which is too much to pay for an ordinary jump.
    """
    assert graph.links is not None
    spans = heuristic.over(graph.links.offsets)
    costs = graph.links.cost * (STRAIGHT / graph.common_cost)
    far_cheaper = costs < _LEAST_SCALE * spans
    a_little = (costs < spans) & ~far_cheaper
    scale = float((costs[a_little] / spans[a_little]).min(initial=1.0))
    exits = graph.links.tails if backwards else graph.links.heads
    return scale, graph.cells.columns(exits[far_cheaper]), costs[far_cheaper]


@kernel(inner=True)
def estimate(factors: tuple[Any, Any, float | None, float | None], dx: int, dz: int) -> Any:
    """h for one offset, given a Heuristic's first four fields."""
    longer, shorter, direct, cap = factors
    return _capped(_uncapped(longer, shorter, direct, dx, dz), cap)


@kernel(inner=True)
def _uncapped(longer: Any, shorter: Any, direct: float | None, dx: int, dz: int) -> Any:
    if direct is not None:
        return direct * math.sqrt(dx * dx + dz * dz)
    return longer * max(abs(dx), abs(dz)) + shorter * min(abs(dx), abs(dz))


@kernel(inner=True)
def _capped(h: Any, cap: float | None) -> Any:
    if cap is None:
        return h
    return min(h, cap)
