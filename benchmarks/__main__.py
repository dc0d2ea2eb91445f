"""Run the benchmarks, and write each table between its markers in the performance page."""

import argparse
import os
import platform
import re
import warnings
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from statistics import fmean, geometric_mean

from benchmarks import (
    algorithms,
    crowds,
    growth,
    interaction,
    navmesh,
    prepared,
    release,
    scan,
    search,
    startup,
    storeys,
)
from benchmarks.maps import Map, own_maps, read_maps
from benchmarks.measuring import figure, table, times
from scene.errors import SceneWarning
from scene.support.files import replacing
from scene.support.kernels import compile_from_now_on

RELEASED = "f9b04e9"
PAGE = Path(__file__).parents[1] / "docs" / "performance.md"


def _machine(maps: list[Map]) -> str:
    cpu = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", cpu.read_text()) if cpu.exists() else None
    packages = ", ".join(f"{name} {version(name)}" for name in ("numba", "nano-astar", "w9-pathfinding", "tcod"))
    return (
        f"Measured on {os.cpu_count()} cores of {named[1] if named else platform.machine()} under {platform.system()}, "
        f"with Python {platform.python_version()}, {packages}. Maps: {', '.join(item.name for item in maps)}."
    )


def _of_512(maps: list[Map], queries: int) -> algorithms.Maps:
    chosen = [item for item in maps if item.walkable.shape == (512, 512)] or maps
    return {item.name: (item.walkable, item.spread(queries)) for item in chosen}


def _algorithms(maps: list[Map]) -> str:
    measured, rows = algorithms.measure_algorithms(_of_512(maps, 12)), []
    for name in dict.fromkeys(row.algorithm for row in measured):
        own = [row for row in measured if row.algorithm == name]
        means = [
            geometric_mean(max(getattr(row, key), 1e-3) for row in own) for key in ("query_ms", "setup_ms", "expanded")
        ]
        excess = [row.excess for row in own]
        rows.append([f"`{name}`", *map(figure, means), f"{fmean(excess):.1%}", f"{max(excess):.1%}"])
    return table(["Algorithm", "Query, ms", "Set-up, ms", "Expanded", "Mean excess", "On its worst map"], rows)


def _repairs(maps: list[Map]) -> str:
    rows = [
        [row.map, *map(figure, (row.first_ms, row.repair_ms, row.astar_ms, row.repair_expanded, row.astar_expanded))]
        for row in algorithms.measure_repairs(_of_512(maps, 40))
    ]
    return table(["Map", "First plan, ms", "Repair, ms", "A*, ms", "Repair expands", "A* expands"], rows)


def _living() -> str:
    rows = [
        ["One frame of a drag, on 256² cells with 2,000 objects", f"{figure(interaction.drag_milliseconds())} ms"],
        ["200 agents there, among sliding doors", f"{times(interaction.simulation_speed())} real time"],
    ]
    return table(["Work", "Measured"], rows)


def main() -> None:
    sections: dict[str, Callable[[], str]] = {
        "machine": lambda: _machine(maps),
        "exactness": lambda: search.exactness(maps),
        "search": lambda: search.against_peers(maps, asked.page.parent / "images" / "performance.png"),
        "tables": lambda: search.costs_of_tables(maps),
        "weighted": lambda: search.weighted(maps),
        "prepared": prepared.gains,
        "algorithms": lambda: _algorithms(maps),
        "repairs": lambda: _repairs(maps),
        "physx": scan.against_physx,
        "scan": scan.growth,
        "growth": growth.with_objects,
        "recast": lambda: navmesh.against_recast(asked.bakes),
        "detour": lambda: navmesh.against_detour(asked.bakes),
        "storeys": storeys.scans,
        "stacked-search": storeys.queries,
        "release": lambda: release.against(RELEASED),
        "unity": lambda: release.opening_unity(RELEASED),
        "living": _living,
        "crowd-circle": crowds.against_rvo2,
        "crowd-growth": crowds.growth,
        "crowd-jams": crowds.getting_through,
        "startup": startup.startup,
    }
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("maps", nargs="?", type=Path, help="a folder of Moving AI maps; absent: maps of our own making")
    parser.add_argument("--bakes", type=Path, help="a folder of Unity projects with NavMeshes, to measure as well")
    parser.add_argument("--only", nargs="+", choices=sections, default=sections, help="the tables to measure")
    parser.add_argument(
        "--page", type=Path, default=PAGE, help="the page to write, with its chart in images/ beside it"
    )
    asked = parser.parse_args()
    compile_from_now_on()
    os.environ["UNWALK_COMPILE"] = "1"  # For the processes that some sections start.
    warnings.simplefilter("ignore", SceneWarning)
    maps = read_maps(asked.maps) if asked.maps else own_maps()
    page = (asked.page if asked.page.exists() else PAGE).read_text(encoding="utf-8")
    for name in asked.only:
        text = sections[name]()
        print(f"\n{name}\n{text}", flush=True)
        opening, closing = f"<!-- {name} -->", f"<!-- /{name} -->"
        page = f"{page[: page.index(opening)]}{opening}\n{text}\n{page[page.index(closing) :]}"
        with replacing(asked.page) as draft:
            draft.write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main()
