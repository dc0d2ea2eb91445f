"""Searches against the peers. Every time is through the public functions, with the route's cells in hand."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np

from benchmarks import peers
from benchmarks.chart import draw_chart
from benchmarks.maps import Map, hilly_costs, scipy_costs
from benchmarks.measuring import figure, memory, ms, race, seconds, table, times
from benchmarks.peers import Query
from pathing import Grid, find_path, find_paths
from scene.support.arrays import Bools, Floats, Ints

QUERIES = 60
LARGE = 128 * 128


def ours(walkable: Bools, cost: Floats | None = None, *, algorithm: str = "auto", prepared: bool = False) -> Query:
    grid = Grid.from_array(walkable, cost=cost)
    grid = grid.prepare() if prepared else grid
    find_path(grid, *grid.sample(1, seed=0).repeat(2, axis=0), algorithm=algorithm)  # Its share of the set-up.
    return lambda start, goal: find_path(grid, start, goal, algorithm=algorithm).cells


def pairs_of(queries: Ints) -> list[Any]:
    return [((sx, sz), (gx, gz)) for sx, sz, gx, gz in queries.tolist()]


def contest(makers: dict[str, Callable[[], Query]], queries: Ints) -> tuple[dict[str, float], dict[str, float]]:
    """Each entrant's seconds for its set-up, and for a query on average."""
    pairs = pairs_of(queries)
    set_up = race(3, **{name: partial(seconds, make) for name, make in makers.items()})
    asks = {name: make() for name, make in makers.items()}
    totals = race(3, **{name: partial(seconds, partial(_ask_all, ask, pairs)) for name, ask in asks.items()})
    return set_up, {name: total / len(pairs) for name, total in totals.items()}


def _ask_all(ask: Query, pairs: list[Any]) -> None:
    for start, goal in pairs:
        ask(start, goal)


def _check_peers_agree(item: Map) -> None:
    asks = [make(item.walkable) for make in (ours, *peers.UNIFORM.values())]
    for pair in pairs_of(item.spread(8)):
        lengths = [np.hypot(*np.diff(ask(*pair), axis=0).T).sum() for ask in asks]
        if np.ptp(lengths) > 1e-3:
            raise AssertionError(f"on {item.name}, {pair} has lengths {lengths}")


def against_peers(maps: list[Map], chart: Path) -> str:
    rows, speedups, queries = [], {}, {}
    for item in maps:
        _check_peers_agree(item)
        makers = {name: partial(make, item.walkable) for name, make in peers.UNIFORM.items()}
        makers["astar"] = partial(ours, item.walkable, algorithm="astar")
        makers["prepared auto"] = partial(ours, item.walkable, prepared=True)
        set_up, query = contest(dict(makers), item.spread(QUERIES))
        best, label = min(query[name] for name in peers.UNIFORM), "{} ({} × {})".format(item.name, *item.walkable.shape)
        ratios = [best / query["astar"], best / query["prepared auto"]]
        rows.append([label, *(f"{ms(query[name])} ({ms(set_up[name])})" for name in makers), *map(times, ratios)])
        queries[item.name] = query
        if item.walkable.size > LARGE:
            speedups[item.name] = ratios
    if speedups:
        means = [f"**{times(geometric_mean(column))}**" for column in zip(*speedups.values(), strict=True)]
        rows.append([f"**Geometric mean of the {len(speedups)} large maps**", *[""] * len(makers), *means])
    draw_chart(queries, chart)
    return table(["Map", *makers, "astar's lead", "prepared lead"], rows)


def exactness(maps: list[Map]) -> str:
    listed, rows = [item for item in maps if item.lengths is not None], []
    for algorithm, prepared in (("auto", False), ("auto", True), ("astar", False), ("jps", False)):
        wrong = 0
        for item in listed:
            grid = Grid.from_array(item.walkable)
            routes = find_paths(grid.prepare() if prepared else grid, *np.hsplit(item.queries, 2), algorithm=algorithm)
            wrong += item.wrong(routes.length)
        rows.append([f"{'prepared ' * prepared}`{algorithm}`", f"{sum(len(item.queries) for item in listed):,}", wrong])
    if not listed:
        return "These maps list no lengths."
    corrected = ", ".join(f"{item.corrected} on {item.name}" for item in listed if item.corrected) or "none"
    counts = table(["Search", "Scenarios", "Not the shortest"], rows)
    return f"{counts}\n\nListed lengths that scipy corrected: {corrected}."


def weighted(maps: list[Map]) -> str:
    rows, leads = [], []
    for item in (item for item in maps if item.walkable.size > LARGE):
        cost, queries = hilly_costs(item.walkable.shape), item.spread(12)
        entrants: dict[str, Any] = {**peers.WEIGHTED, "auto": ours, "prepared auto": partial(ours, prepared=True)}
        set_up, query = contest({name: partial(make, item.walkable, cost) for name, make in entrants.items()}, queries)
        grid = Grid.from_array(item.walkable, cost=cost)
        kept, peak = (held / item.walkable.size for held in memory(grid.prepare))
        least = scipy_costs(item.walkable, queries, cost)
        if not np.allclose(find_paths(grid, *np.hsplit(queries, 2)).cost, least, rtol=1e-10, atol=0):
            raise AssertionError(f"on {item.name}, a prepared route is not the cheapest")
        best = min(query[name] for name in peers.WEIGHTED)
        leads.append([best / query["auto"], best / query["prepared auto"]])
        spent = [f"{ms(query[name])} ({ms(set_up[name])})" for name in entrants]
        tables = figure(set_up["prepared auto"] / best), f"{kept:.0f} ({peak:.0f})"
        rows.append([item.name, *spent, *map(times, leads[-1]), *tables])
    means = [f"**{times(geometric_mean(column))}**" for column in zip(*leads or [[1, 1]], strict=True)]
    rows.append(["**Geometric mean**", *[""] * (len(peers.WEIGHTED) + 2), *means, "", ""])
    measures = ["auto's lead", "prepared lead", "Set-up, in peer's queries", "Bytes a cell (at most)"]
    return table(["Map", *peers.WEIGHTED, "auto", "prepared auto", *measures], rows)


def costs_of_tables(maps: list[Map]) -> str:
    """What a new grid, the tables of `prepare()`, a short query and a batch cost, on the largest map."""
    item = max(maps, key=lambda item: item.walkable.size)
    walkable, pairs = item.walkable, pairs_of(item.spread(20))

    def fresh(start: peers.Cell, goal: peers.Cell) -> Any:
        return find_path(Grid.from_array(walkable), start, goal).cells

    spent = race(
        fresh=partial(seconds, partial(_ask_all, fresh, pairs)),
        fresh_peer=partial(seconds, partial(_ask_all, lambda *ends: peers.nano_astar(walkable)(*ends), pairs)),
    )
    grid = Grid.from_array(walkable)
    kept, peak = (held / walkable.size for held in memory(grid.prepare))
    fresh_ours, fresh_peer = (spent[name] / len(pairs) for name in ("fresh", "fresh_peer"))
    rows = [
        [f"A new grid and its first query, on {item.name}", f"{ms(fresh_ours)} ms; nano-astar {ms(fresh_peer)} ms"],
        ["The tables of `prepare()` there", f"{kept:.0f} bytes a cell; {peak:.0f} while they are built"],
        *_short_queries(),
        *_batches(grid, item),
    ]
    return table(["Work", "Measured"], rows)


def _short_queries() -> list[list[str]]:
    entrants = {}
    for side in (64, 4096):
        walkable, middle = np.ones((side, side), bool), side // 2
        walkable[middle + 5, middle - 1 : middle + 3] = walkable[1:4, 1:4] = False  # A wall to round, and a pen.
        walkable[2, 2] = True
        ask = ours(walkable, prepared=True)
        for kind, goal in (("ten-step", (middle + 10, middle)), ("unreachable", (2, 2))):
            entrants[f"{kind} {side}"] = partial(seconds, partial(_ask_all, ask, [((middle, middle), goal)] * 1000))
    spent = race(7, **entrants)
    return [
        [f"One {kind} query, prepared", f"{ms(spent[f'{kind} 4096'])} µs on 4096², {ms(spent[f'{kind} 64'])} µs on 64²"]
        for kind in ("ten-step", "unreachable")
    ]


def _batches(grid: Grid, item: Map) -> list[list[str]]:
    if not hasattr(os, "sched_setaffinity") or len(allowed := sorted(os.sched_getaffinity(0))) < 2:
        return [["`find_paths` on two cores", "not measured: needs Linux and two cores"]]

    def on(cores: int, queries: Ints, algorithm: str) -> float:
        os.sched_setaffinity(0, allowed[:cores])
        try:
            return seconds(lambda: find_paths(grid, *np.hsplit(queries, 2), algorithm=algorithm))
        finally:
            os.sched_setaffinity(0, allowed)

    rows = []
    for algorithm, queries in (("auto", np.tile(item.spread(2000), (5, 1))), ("astar", item.spread(200))):
        spent = race(5, one=partial(on, 1, queries, algorithm), two=partial(on, 2, queries, algorithm))
        measured = f"{ms(spent['two'])} ms on two cores, {times(spent['one'] / spent['two'])} one core"
        rows.append([f"`find_paths`, {len(queries):,} queries, prepared `{algorithm}`", measured])
    return rows
