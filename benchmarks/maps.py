"""The maps and queries to search: a folder of Moving AI maps, or some of our own making."""

import itertools
import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.csgraph import dijkstra

from pathing import Grid, find_paths, load_grid, load_queries
from scene.support.arrays import Bools, Floats, Ints


class Map(NamedTuple):
    name: str
    walkable: Bools
    queries: Ints  # (n, 4): start x, start z, goal x, goal z.
    lengths: Floats | None = None  # The shortest, where a scenario file lists them.
    corrected: int = 0  # How many of those the file had wrong.

    def spread(self, count: int) -> Ints:
        """Queries with a route, evenly spaced from the shortest to the longest."""
        lengths = np.hypot(*(self.queries[:, :2] - self.queries[:, 2:]).T) if self.lengths is None else self.lengths
        order = np.argsort(lengths, kind="stable")[: np.isfinite(lengths).sum()]
        return self.queries[order[np.linspace(0, len(order) - 1, min(count, len(order))).astype(int)]]

    def wrong(self, found: Floats) -> int:
        """How many lengths differ from those listed by more than the listing's rounding."""
        assert self.lengths is not None
        return int(_differ(found, self.lengths).sum())


def read_maps(folder: Path) -> list[Map]:
    """Each `NAME.map`, with the queries of `NAME.map.scen` where that file exists."""
    maps = []
    for path in sorted(folder.glob("*.map"), key=lambda path: path.name.lower()):
        walkable, scenarios = load_grid(path).walkable, Path(f"{path}.scen")
        if not scenarios.exists():
            maps.append(with_random_queries(path.stem, walkable))
            continue
        starts, goals, lengths = load_queries(scenarios)
        maps.append(_with_true_lengths(path.stem, walkable, np.hstack([starts, goals]), lengths))
    if not maps:
        raise SystemExit(f"{folder} holds no .map file")
    return maps


def _with_true_lengths(name: str, walkable: Bools, queries: Ints, listed: Floats) -> Map:
    """Some published lengths are wrong. Where ours differs from one, scipy's decides."""
    ours = find_paths(Grid.from_array(walkable), *np.hsplit(queries, 2)).length
    disputed = _differ(ours, listed)
    lengths = listed.copy()
    if disputed.any():
        lengths[disputed] = scipy_costs(walkable, queries[disputed])
    return Map(name, walkable, queries, lengths, corrected=int(_differ(lengths, listed).sum()))


def _differ(found: Floats, listed: Floats) -> Bools:
    """The files round some lengths to two decimals, and others to six digits."""
    return ~np.isclose(found, listed, rtol=6e-6, atol=0.00501)


def scipy_costs(walkable: Bools, queries: Ints, cost: Floats | None = None) -> list[float]:
    """The least costs with eight moves and no corner cutting, by code that shares nothing with unwalk's."""
    free = np.pad(walkable, 1)  # A blocked border, so that every walkable cell has eight neighbours.
    factor = np.ones(free.shape) if cost is None else np.pad(cost, 1)
    number = np.arange(free.size).reshape(free.shape)
    x, z = np.nonzero(free)
    tails, heads, lengths = [], [], []
    for dx, dz in itertools.product((-1, 0, 1), repeat=2):
        if dx or dz:
            legal = free[x + dx, z + dz] & free[x + dx, z] & free[x, z + dz]
            tails.append(number[x, z][legal])
            heads.append(number[x + dx, z + dz][legal])
            lengths.append(math.hypot(dx, dz) * (factor[x, z] + factor[x + dx, z + dz])[legal] / 2)
    steps = (np.concatenate(tails), np.concatenate(heads))
    graph = sparse.csr_array((np.concatenate(lengths), steps), shape=(free.size, free.size))
    return [
        dijkstra(graph, indices=number[sx, sz])[number[gx, gz]] if free[sx, sz] else math.inf
        for sx, sz, gx, gz in queries + 1
    ]


def with_random_queries(name: str, walkable: Bools, count: int = 200) -> Map:
    regions = Grid.from_array(walkable).regions
    largest = Grid.from_array(regions == np.bincount(regions[walkable]).argmax())
    return Map(name, walkable, largest.sample(2 * count, seed=0).reshape(count, 4))


def own_maps() -> list[Map]:
    rng = np.random.default_rng(0)
    pages = {
        "small": _blocks(rng, 48, 12, 6),
        "caves": ndimage.gaussian_filter(rng.normal(size=(512, 512)), 7) > -0.012,
        "rooms": _rooms(rng, 512, 16),
        "noise": rng.random((512, 512)) > 0.2,
        "town": _blocks(rng, 1024, 900, 36),
    }
    return [with_random_queries(name, walkable) for name, walkable in pages.items()]


def hilly_costs(shape: tuple[int, ...]) -> Floats:
    """Smooth patches of whole-number cost factors from 1 to 5."""
    field = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=shape), math.sqrt(shape[0]) / 2)
    return np.rint(np.interp(field, (field.min(), field.max()), (1, 5)))


def _blocks(rng: np.random.Generator, side: int, count: int, widest: int) -> Bools:
    walkable = np.ones((side, side), bool)
    for (x, z), (width, depth) in zip(
        rng.integers(0, side, (count, 2)), rng.integers(2, widest, (count, 2)), strict=True
    ):
        walkable[x : x + width, z : z + depth] = False
    return walkable


def _rooms(rng: np.random.Generator, side: int, room: int) -> Bools:
    walkable = np.ones((side, side), bool)
    walkable[::room] = walkable[:, ::room] = False
    for x in range(0, side, room):
        for z in range(0, side, room):
            walkable[x, z + rng.integers(1, room)] = rng.random() < 0.8
            walkable[x + rng.integers(1, room), z] = rng.random() < 0.8
    return walkable
