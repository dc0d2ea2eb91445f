"""Scans: against PhysX, as they grow, after an edit, and over hills."""

import json
import shutil
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.measuring import figure, memory, ms, race, seconds, table, times
from benchmarks.scenes import make_scene
from pathing import Scene, SceneObject, build_grid, load_scene, rescan

_PHYSX = Path(__file__).parent / "physx"


def scene_of(keys: dict[str, Any]) -> Scene:
    return Scene([SceneObject(**item) for item in keys["objects"]], settings=keys["grid"])


def first_scan(level: Scene, **settings: Any) -> float:
    """Seconds to scan a scene that has no index yet."""
    fresh = Scene(level.objects, settings=level.settings)
    return seconds(lambda: build_grid(fresh, **settings))


def against_physx() -> str:
    if not shutil.which("node") or not (_PHYSX / "node_modules").is_dir():
        return "Not measured: PhysX needs Node.js, and `npm install` in `benchmarks/physx`."
    rows = []
    scenes = {"2,000 boxes": ("boxes", 512, 2000), "202,400 triangles": ("meshes", 512, 400, 200_000)}
    for name, recipe in scenes.items():
        keys = make_scene(1, *recipe)  # type: ignore[arg-type]
        level = scene_of(keys)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "scene.json"
            path.write_text(json.dumps(keys))
            mask = np.array([list(row) for row in _physx(path).split()])
            differing = int(((mask == ".") != build_grid(load_scene(path)).walkable)[mask != "?"].sum())
            spent = race(
                7,
                physx=partial(_physx_seconds, path),
                scan=partial(first_scan, level),
                whole=partial(_file_to_grid, path),
            )
        ours = [text for key in ("scan", "whole") for text in (ms(spent[key]), times(spent["physx"] / spent[key]))]
        rows.append([name, ms(spent["physx"]), *ours, differing])
    header = ["Scene", "PhysX as WebAssembly, ms", "`build_grid`, ms", "Lead", "From the JSON file, ms", "Lead"]
    return table([*header, "Cells that differ"], rows)


def _file_to_grid(path: Path) -> float:
    """With the garbage collector running, as it does for a user."""
    began = time.perf_counter()
    grid = build_grid(load_scene(path))
    spent = time.perf_counter() - began
    del grid
    return spent


def _physx(path: Path, *flags: str) -> str:
    return subprocess.run(
        ["node", _PHYSX / "overlap.mjs", path, *flags], capture_output=True, text=True, check=True
    ).stdout


def _physx_seconds(path: Path) -> float:
    spent = json.loads(_physx(path, "--time"))
    return spent["build_seconds"] + spent["query_seconds"]


def growth() -> str:
    boxes = scene_of(make_scene(1, "boxes", 512, 2000))
    few, many = (scene_of(make_scene(1, "meshes", 512, 400, count)) for count in (200_000, 2_000_000))
    rows = [
        ["Ten times the cells, from 1024²", _grown((boxes, 0.25), (boxes, 0.25 / 10**0.5))],
        ["Ten times the triangles, from 200,000", _grown((few, 0.5), (many, 0.5))],
        [
            "4096² cells, 2,000 boxes",
            f"{ms(first_scan(boxes, node_radius=1 / 16))} ms, {_peak(boxes, 1 / 16) / 2**20:.0f} MiB",
        ],
    ]
    grid = build_grid(boxes, node_radius=0.25)
    spent = race(
        9,
        first=partial(first_scan, boxes, node_radius=0.25),
        again=partial(seconds, lambda: rescan(grid, boxes.update("box7", position=[30, 0, 40]))),
    )
    measured = f"{ms(spent['again'])} ms, {times(spent['first'] / spent['again'])} as fast as a first scan"
    rows.append(["`update` and `rescan`, one of 2,000 boxes on 1024²", measured])
    for steepest in (20, 35):
        level = _terrain(steepest)
        spent = race(
            5, flat=partial(first_scan, level), ground=partial(first_scan, level, ground="UnWalk", unwalkable=[])
        )
        measured = f"{ms(spent['ground'])} ms, {times(spent['ground'] / spent['flat'])} the time of a flat scan"
        rows.append([f"512² cells on 500,000 triangles of hills up to {steepest}°", measured])
    return table(["Work", "Measured"], rows)


def _peak(level: Scene, node_radius: float) -> int:
    return memory(partial(build_grid, Scene(level.objects, settings=level.settings), node_radius=node_radius))[1]


def _grown(small: tuple[Scene, float], large: tuple[Scene, float]) -> str:
    spent = race(
        small=partial(first_scan, small[0], node_radius=small[1]),
        large=partial(first_scan, large[0], node_radius=large[1]),
    )
    return f"{times(spent['large'] / spent['small'])} the time, {figure(_peak(*large) / _peak(*small))}× the memory"


def _terrain(steepest: float) -> Scene:
    x, z = np.meshgrid(*[np.linspace(-256, 256, 501)] * 2, indexing="ij")
    y = 20 * np.tan(np.radians(steepest)) * np.sin(x / 20) * np.cos(z / 25)
    corner = np.arange(x.size).reshape(x.shape)[:-1, :-1].reshape(-1, 1, 1)
    faces = (corner + np.array([[0, 1, 502], [0, 502, 501]])).reshape(-1, 3)
    terrain = SceneObject("Hills", layer="UnWalk", vertices=np.stack([x, y, z], axis=-1).reshape(-1, 3), faces=faces)
    return Scene([terrain], settings={"size": [512, 512]})
