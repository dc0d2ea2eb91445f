"""What storeys cost: the scan's time and memory for each surface, and a query beside one on a single storey."""

from functools import partial

import numpy as np

from benchmarks.measuring import figure, memory, ms, race, seconds, table, times
from pathing import Grid, Scene, SceneObject, build_grid, find_path

_WIDTH, _STOREY = 128, 3.0
LAYERED = {"ground": "Ground", "unwalkable": "Ground", "stacked": True}
_BARE = {"floor": "auto", "unwalkable": "Ground"}


def car_park(storeys: int, *, unfolded: bool = False) -> Scene:
    """Square decks with 150 pillars and walls each, and a ramp from each to the next. Unfolded, they lie in a row."""
    rng, objects, half = np.random.default_rng(0), [], _WIDTH / 2

    def add(storey: int, position: tuple[float, ...], size: tuple[float, ...], tilt: float = 0) -> None:
        at = np.add(position, (storey * (_WIDTH + 12) * unfolded, storey * _STOREY, 0))
        objects.append(SceneObject(layer="Ground", shape="box", position=at, size=size, rotation=(0, 0, tilt)))

    for storey in range(storeys):
        add(storey, (0, -0.1, 0), (_WIDTH, 0.2, _WIDTH))
        for x, z in rng.uniform(8 - half, half - 8, (150, 2)):
            add(storey, (x, 1.4, z), (rng.choice([0.6, 8]), 2.8, rng.choice([0.6, 0.6, 8])))
        if storey + 1 < storeys:
            # Either beside the deck, between two landings, or from its edge to that of the next.
            side = half + 2 if storey % 2 else -half - 2
            x, z = (half + 6, side / 2) if unfolded else (0, side)
            add(storey, (x, _STOREY / 2 - 0.1, z), (12.4, 0.2, 4), tilt=14)
            for end, rise in () if unfolded else ((-8, 0), (8, _STOREY)):
                add(storey, (end, rise - 0.1, z), (4, 0.2, 4))
    return Scene(objects)


def scans() -> str:
    rows = []
    for name, keys in (("Ground layers", LAYERED), ("A bare model", _BARE)):
        for storeys in (5, 50):
            level = car_park(storeys)
            scan = partial(build_grid, level, **keys)
            cells = len(scan()._inner.cells)
            spent = race(scan=partial(seconds, scan))["scan"]
            each = figure(spent / cells * 1e6), figure(memory(scan)[1] / cells)
            rows.append([f"{name}, {storeys} storeys", f"{cells:,}", ms(spent), *each])
    return table(["Level", "Surfaces", "Scan, ms", "µs for each", "Peak bytes for each"], rows)


def queries() -> str:
    stacked = build_grid(car_park(8), **LAYERED)
    flat = build_grid(car_park(8, unfolded=True), **LAYERED | {"stacked": False})
    on_decks = stacked.surfaces[(np.abs(stacked.surfaces[:, ::2]) < _WIDTH / 2).all(axis=1)]
    anywhere = np.random.default_rng(0).choice(on_decks[on_decks[:, 1] % _STOREY == 0], (2000, 2))
    on_one_deck = anywhere[anywhere[:, 0, 1] == anywhere[:, 1, 1]]
    rows = []
    for name, pairs in (("On one deck", on_one_deck), ("On any decks", anywhere[:100])):
        pairs = pairs[[bool(find_path(stacked, *pair)) for pair in pairs]]
        unfolded = pairs + pairs[..., 1:2] / _STOREY * (_WIDTH + 12, 0, 0)
        asks = {"stacked": partial(_ask, stacked, pairs.tolist()), "flat": partial(_ask, flat, unfolded.tolist())}
        spent = race(5, **{kind: partial(seconds, ask) for kind, ask in asks.items()})
        ratios = spent["stacked"] / spent["flat"], asks["stacked"]() / asks["flat"]()
        rows.append([name, *(ms(total / len(pairs)) for total in spent.values()), *map(times, ratios)])
    return table(["Ends", "8 storeys, ms", "One storey, ms", "Time", "Cells expanded"], rows)


def _ask(grid: Grid, pairs: list[list[list[float]]]) -> int:
    return sum(find_path(grid, *pair).expanded for pair in pairs)
