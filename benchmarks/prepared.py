"""What `prepare()` gains on levels that no peer can search: with heights, storeys and links."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy import ndimage

from benchmarks.maps import hilly_costs
from benchmarks.measuring import figure, memory, ms, race, seconds, table, times
from benchmarks.storeys import LAYERED, car_park
from pathing import Grid, Scene, SceneObject, build_grid, find_path, find_paths

_SIDE, _QUERIES = 512, 40


def _caves(*, costs: bool = False, hills: bool = False) -> Grid:
    rng, shape = np.random.default_rng(0), (_SIDE, _SIDE)
    walkable = ndimage.gaussian_filter(rng.normal(size=shape), 7) > -0.012
    height = ndimage.gaussian_filter(rng.normal(size=shape), 24) * 800 if hills else None
    return Grid.from_array(walkable, cost=hilly_costs(shape) if costs else None, height=height, max_slope=45)


def _town(*, both_ways: bool) -> Grid:
    """Blocks, and 60 links between random places that cost from a tenth of their length to all of it."""
    rng, half = np.random.default_rng(0), _SIDE / 2
    blocks = [
        SceneObject(layer="UnWalk", shape="box", position=(x, 0.5, z), size=(wide, 1, deep))
        for x, z, wide, deep in rng.uniform((-half, -half, 2, 2), (half, half, 36, 36), (250, 4))
    ]
    settings = {"size": [_SIDE, _SIDE]}
    bare = build_grid(Scene(blocks, settings=settings))
    ends = bare.center_of(bare.sample(120, seed=0)).reshape(-1, 2, 3)
    links = [
        {"from": tail, "to": head, "cost": np.linalg.norm(head - tail) * rng.uniform(0.1, 1), "both_ways": both_ways}
        for tail, head in ends
    ]
    return build_grid(Scene(blocks, settings=settings, links=links))


def gains() -> str:
    decks = car_park(8)
    levels: dict[str, Callable[[], Grid]] = {
        "Caves with costs": partial(_caves, costs=True),
        "Caves with hills": partial(_caves, hills=True),
        "8 storeys": partial(build_grid, decks, **LAYERED),
        "8 storeys with one-way drops": partial(build_grid, decks, **LAYERED, max_drop=4),
        "A town with 60 links": partial(_town, both_ways=True),
        "The same links, one way": partial(_town, both_ways=False),
    }
    header = ["Level", "Query, ms", "Prepared, ms", "Gain", "Gain in `find_paths`", "Fewer cells expanded"]
    return table([*header, "`prepare()`, ms", "Bytes a cell"], [[name, *_gain(make)] for name, make in levels.items()])


def _gain(make: Callable[[], Grid]) -> list[str]:
    plain, prepared = make(), make()
    ends = np.random.default_rng(0).choice(plain.surfaces, (2, 2 * _QUERIES))
    starts, goals = ends[:, find_paths(plain, *ends).status == "found"][:, :_QUERIES].tolist()
    find_path(prepared, starts[0], starts[0])
    held, _ = memory(prepared.prepare)
    before, after = (find_paths(grid, starts, goals) for grid in (plain, prepared))
    if not np.allclose(before.cost, after.cost, rtol=1e-10, atol=0):
        raise AssertionError("prepare() changed the cost of a route")

    def one_by_one(grid: Grid) -> Any:
        return [find_path(grid, *pair).cells for pair in zip(starts, goals, strict=True)]

    spent = race(
        plain=partial(seconds, partial(one_by_one, plain)),
        prepared=partial(seconds, partial(one_by_one, prepared)),
        plain_batch=partial(seconds, partial(find_paths, plain, starts, goals)),
        prepared_batch=partial(seconds, partial(find_paths, prepared, starts, goals)),
        set_up=lambda: seconds(make().prepare),
    )
    ratios = (
        spent["plain"] / spent["prepared"],
        spent["plain_batch"] / spent["prepared_batch"],
        before.expanded.sum() / after.expanded.sum(),
    )
    each = (ms(spent[name] / len(starts)) for name in ("plain", "prepared"))
    return [*each, *map(times, ratios), ms(spent["set_up"]), figure(held / len(plain._inner.cells))]
