"""How the time of loading, editing and auditing grows with the number of objects."""

import json
import math
import tempfile
import time
from collections.abc import Callable
from functools import partial, reduce
from pathlib import Path
from typing import Any

from benchmarks.measuring import ms, race, table, times
from pathing import Scene, SceneObject, build_grid, check, diff, explain, load_scene

Work = Callable[[], object]
_FEW, _MANY = 200, 2000
_SPACING = 6  # Metres between crates.


def _places(count: int, shift: float = 0) -> list[tuple[float, float, float]]:
    side = math.isqrt(count)
    return [(n % side * _SPACING + shift, 0, n // side * _SPACING + shift) for n in range(count)]


def _crates(count: int, shift: float = 0, layer: str = "UnWalk") -> list[SceneObject]:
    places = enumerate(_places(count, shift))
    return [SceneObject(f"Crate {n}", layer=layer.format(n), shape="box", position=place) for n, place in places]


def _level(objects: list[SceneObject], **keys: Any) -> Scene:
    return Scene(objects, player=(3, 0, 3), target=(9, 0, 3), **keys)


def _adding(count: int, folder: Path) -> Work:
    crates = _crates(count)

    def work() -> None:
        level = Scene()
        for crate in crates:
            level = level.add(crate)

    return work


def _editing_each(edit: Callable[[Scene, str], Scene], count: int, folder: Path) -> Work:
    """Every tenth object in turn."""
    return partial(reduce, edit, [f"Crate {n}" for n in range(0, count, 10)], Scene(_crates(count)))


def _renamed(level: Scene, name: str) -> Scene:
    return level.update(name, name=f"Old {name}")


def _layers_by_name(count: int, folder: Path) -> Work:
    names = [f"Crate {n}" for n in range(count)]
    path = folder / f"{count}.json"
    path.write_text(json.dumps({"objects": [{"name": n, "shape": "box"} for n in names], "layers": {"UnWalk": names}}))
    return partial(load_scene, path)


def _many_layers(count: int, folder: Path) -> Work:
    mask = [f"Layer {n}" for n in range(0, count, 2)]
    return partial(build_grid, _level(_crates(count, layer="Layer {}")), unwalkable=mask)


def _many_costs(count: int, folder: Path) -> Work:
    costs = {f"Layer {n}": 2 for n in range(count)}
    return partial(build_grid, _level(_crates(count, layer="Layer {}")), ground=list(costs), costs=costs)


def _many_checks(count: int, folder: Path) -> Work:
    checks = [{"from": place, "to": f"Crate {n}"} for n, place in enumerate(_places(count, 2)) if n % 10 == 0]
    return partial(check, _level(_crates(count), checks=checks))


def _hidden_coins(count: int, folder: Path) -> Work:
    coins = [SceneObject(f"Coin {n}", position=place) for n, place in enumerate(_places(count)[::20])]
    return partial(check, _level(_crates(count) + coins, checks=[{"to": "Coin*"}]))


def _agents_and_links(count: int, folder: Path) -> Work:
    places = _places(count, 2)[::10]
    links = [{"from": (x, y, z), "to": (x + 2, y, z)} for x, y, z in places]
    return partial(check, _level(_crates(count), agents=[{"position": place} for place in places], links=links))


def _behind_a_wall(count: int, folder: Path) -> Work:
    wall = SceneObject("Wall", layer="UnWalk", shape="box", position=(4.8, 0, 0), size=(0.2, 1, 1000))
    side = math.sqrt(count) * _SPACING
    grid = build_grid(_level([*_crates(count), wall]), center=(side / 2, 0, side / 2), size=(side, side))
    return partial(explain, grid)


def _all_moved(count: int, folder: Path) -> Work:
    return partial(diff, _level(_crates(count)), _level(_crates(count, 1)))


_WORKS: dict[str, Callable[[int, Path], Work]] = {
    "`Scene.add`, one by one": _adding,
    "Renaming every tenth, one by one": partial(_editing_each, _renamed),
    "Removing every tenth, one by one": partial(_editing_each, Scene.remove),
    "A file that names each object in `[layers]`": _layers_by_name,
    "A scan with a layer for each object": _many_layers,
    "The same as ground, with a cost for each": _many_costs,
    "`check`, with a check for every tenth object": _many_checks,
    "`check`, with a failure for every twentieth": _hidden_coins,
    "`check`, with an agent and a link for every tenth": _agents_and_links,
    "`explain`": _behind_a_wall,
    "`diff`, with every object moved": _all_moved,
}


def _processor_seconds(work: Work) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def with_objects() -> str:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, prepare in _WORKS.items():
            few, many = (partial(_processor_seconds, prepare(count, Path(folder))) for count in (_FEW, _MANY))
            spent = race(few=few, many=many)
            rows.append([name, ms(spent["few"]), ms(spent["many"]), times(spent["many"] / spent["few"])])
    return table(["Work", f"{_FEW} objects, ms", f"{_MANY:,} objects, ms", "Growth"], rows)
