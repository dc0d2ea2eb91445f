"""This checkout against an earlier commit, in the same run. Each measures itself in a process of its own."""

import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

_ROOT = Path(__file__).parents[1]
_ROUNDS = 3
_COLLIDERS = 40_000


def against(commit: str) -> str:
    from benchmarks.measuring import ms, table, times

    with _checked_out(commit) as released:
        rounds = [[_measured_in(root) for root in (released, _ROOT)] for _ in range(_ROUNDS)]
    rows = []
    for work in rounds[0][0]:
        then, now = (min(both[side][work] for both in rounds) for side in (0, 1))
        rows.append([work, ms(then), ms(now), times(now / then)])
    return table(["Work", f"{commit}, ms", "Now, ms", "Time now"], rows)


def opening_unity(commit: str) -> str:
    from benchmarks.measuring import figure, race, table, times
    from benchmarks.unity_scenes import STYLES, make_project

    rows = []
    with _checked_out(commit) as released, tempfile.TemporaryDirectory() as folder:
        for style, title in STYLES.items():
            scene = make_project(Path(folder, style), style, _COLLIDERS)
            checksums: set[int] = set()
            then, now = (partial(_opening_seconds, root, scene, checksums) for root in (released, _ROOT))
            spent = list(race(then=then, now=now).values())
            assert len(checksums) == 1, f"the two versions read {title!r} differently"
            rows.append([title, f"{scene.stat().st_size / 1e6:.0f}", *map(figure, spent), times(spent[0] / spent[1])])
    return table(["Scene", "MB", f"{commit}, s", "Now, s", "As fast"], rows)


def _opening_seconds(root: str | Path, scene: Path, checksums: set[int]) -> float:
    opened = _measured_in(root, scene)
    checksums.add(opened["objects"])
    return opened["seconds"]


@contextmanager
def _checked_out(commit: str) -> Iterator[str]:
    archive = subprocess.run(["git", "archive", commit], cwd=_ROOT, capture_output=True, check=True).stdout
    with tempfile.TemporaryDirectory() as folder, tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
        yield folder


def _measured_in(root: str | Path, *scene: Path) -> dict[str, Any]:
    environment = os.environ | {"PYTHONPATH": str(root)}
    ran = subprocess.run([sys.executable, "-P", __file__, *scene], env=environment, stdout=subprocess.PIPE, check=True)
    return json.loads(ran.stdout)


def _open(scene: str) -> dict[str, Any]:
    """The processor time that opening a scene takes, and a checksum of its objects."""
    from pathing import load_scene

    began = time.process_time()
    level = load_scene(scene)
    spent = time.process_time() - began
    read = [(item.path, item.layer, item.shape, item.size, item.radius, item.world_position) for item in level.objects]
    return {"seconds": spent, "objects": zlib.crc32(repr(read).encode())}


def _measure() -> dict[str, float]:
    """Seconds for each piece of work, through the public functions alone, which every release has."""
    from benchmarks.measuring import race, seconds
    from pathing import Grid, Scene, SceneObject, build_grid, find_path, flow_field, rescan

    rng = np.random.default_rng(0)
    boxes = [
        SceneObject(layer="UnWalk", shape="box", position=(x, 0.5, z), size=(wide, 1, deep), rotation=(0, turn, 0))
        for x, z, wide, deep, turn in rng.uniform((-256, -256, 1, 1, 0), (256, 256, 9, 9, 90), (2000, 5))
    ]
    level = Scene(boxes, settings={"size": [512, 512]})
    on_floor = level.add(SceneObject(layer="Ground", shape="box", position=(0, -0.5, 0), size=(512, 1, 512)))
    scanned, fine = build_grid(level), build_grid(level, node_radius=0.25)
    free = np.array(scanned.walkable)

    def asking(grid: Grid, algorithm: str, count: int, positions: bool = False) -> Callable[[], float]:
        cells = np.argwhere(grid.regions == np.bincount(grid.regions[grid.walkable]).argmax())
        ends = cells[np.random.default_rng(1).integers(0, len(cells), 2 * count)]
        pairs = (grid.center_of(ends) if positions else ends).reshape(count, 2, -1).tolist()
        return lambda: seconds(lambda: [find_path(grid, *pair, algorithm=algorithm).cells for pair in pairs]) / count

    entrants: dict[str, Callable[[], float]] = {
        "`astar`": asking(Grid.from_array(free), "astar", 100),
        "`astar` with costs": asking(Grid.from_array(free, cost=1 + rng.random(free.shape)), "astar", 20),
        "`astar` on 48² cells": asking(Grid.from_array(free[:48, :48]), "astar", 2000),
        "Prepared `auto`": asking(Grid.from_array(free).prepare(), "auto", 500),
        "The same between positions, in the scene": asking(build_grid(level).prepare(), "auto", 500, positions=True),
        "`dstar`": asking(Grid.from_array(free), "dstar", 20),
        "`theta`": asking(Grid.from_array(free), "theta", 20),
        "`flow_field`": partial(seconds, partial(flow_field, scanned, scanned.sample(1, seed=0))),
        "Flat scan": partial(seconds, partial(build_grid, level)),
        "Flat scan with `agent_radius`": partial(seconds, partial(build_grid, level, agent_radius=0.4)),
        "Scan with `ground`": partial(seconds, partial(build_grid, on_floor, ground="Ground")),
        "Scan as a bare model": partial(
            seconds, partial(build_grid, on_floor, floor="auto", unwalkable=on_floor.layers)
        ),
        "`update` and `rescan` of one box, on 1024² cells": partial(
            seconds, lambda: rescan(fine, level.update(level.objects[7].path, position=(30, 0.5, 40)))
        ),
    }
    return race(6, **entrants)


if __name__ == "__main__":
    print(json.dumps(_open(sys.argv[1]) if sys.argv[1:] else _measure()))
