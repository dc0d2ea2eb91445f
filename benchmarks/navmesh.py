"""NavMeshes: the scan against Recast's build, and routes on a bake against Detour's."""

import json
import math
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.measuring import figure, ms, race, seconds, table, times
from benchmarks.navmesh_tiles import Tiles, read_asset, read_detour, write_asset, write_detour
from pathing import (
    Grid,
    NavMesh,
    Scene,
    SceneError,
    SceneObject,
    build_grid,
    build_navmesh,
    find_paths,
    load_navmesh,
    load_scene,
)
from pathing.scan.bake.agent import VoxelAgent
from scene.bake_input import GROUND, OBSTACLES, as_scanned, bake_of
from scene.support.arrays import Floats
from scene.support.threads import core_count

_RECAST = Path(__file__).parent / "recast"
_OWN_BAKE = Path(__file__).parents[1] / "notebooks" / "hall" / "NavMesh.asset"
_MISSING = "Not measured: Recast and Detour need Node.js, and `npm install` in `benchmarks/recast`."
_QUERIES = 2000
_SAME_LENGTH = 1e-3  # Metres. Detour's numbers have 32 bits.


class _Peer:
    """A Node.js process, and the folder through which it is handed arrays."""

    def __init__(self, process: subprocess.Popen[str], folder: Path) -> None:
        self._process, self.folder, self.mesh = process, folder, folder / "detour.bin"

    def ask(self, job: str, **given: Any) -> Any:
        assert self._process.stdin
        assert self._process.stdout
        print(json.dumps({"job": job, "mesh": self.mesh, **given}, default=str), file=self._process.stdin, flush=True)
        if reply := self._process.stdout.readline():
            return json.loads(reply)
        raise RuntimeError(f"Node.js stopped during a {job} job; its message is above")


@contextmanager
def _peer() -> Iterator[_Peer]:
    command, pipe = ["node", str(_RECAST / "peer.mjs")], subprocess.PIPE
    with tempfile.TemporaryDirectory() as folder, subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as node:
        yield _Peer(node, Path(folder))


def _is_installed() -> bool:
    return bool(shutil.which("node")) and (_RECAST / "node_modules" / "recast-navigation").is_dir()


def against_recast(projects: Path | None) -> str:
    if not _is_installed():
        return _MISSING
    rows = []
    with _peer() as peer:
        for name, level in _levels(projects):
            build, triangles = _recast_build(peer, level)
            first = build()
            spent = race(
                2 if first > 1 else 3 if first > 0.2 else 12,
                recast=build,
                scan=partial(_first_time, level, lambda grid: grid),
                mesh=partial(_first_time, level, build_navmesh),
            )
            ours = [text for key in ("scan", "mesh") for text in (ms(spent[key]), times(spent["recast"] / spent[key]))]
            held = _share_held(build_grid(level), _loaded(peer, read_detour(peer.mesh)))
            rows.append([name, f"{triangles:,}", ms(spent["recast"]), *ours, f"{held:.1%}"])
    peer_title, own_title = "Recast (WebAssembly, 1 core), ms", f"`build_grid` ({core_count()} cores), ms"
    header = ["Level", "Triangles", peer_title, own_title, "Lead", "With `build_navmesh`, ms", "Lead", "Agreement"]
    return table(header, rows)


def against_detour(projects: Path | None) -> str:
    if not _is_installed():
        return _MISSING
    rows = []
    with _peer() as peer:
        for name, tiles in _bakes(peer, projects):
            mesh = _loaded(peer, tiles)
            write_detour(tiles, peer.mesh)
            ends = _joined_ends(mesh)
            ask = partial(peer.ask, "route", ends=ends.tolist())
            find = partial(find_paths, mesh, ends[:, 0], ends[:, 1])
            spent = race(7, detour=lambda ask=ask: ask()["seconds"], ours=partial(seconds, find))  # type: ignore[misc]
            theirs = np.array(ask()["lengths"], float)
            ours = np.array([np.linalg.norm(np.diff(route.points[:, ::2], axis=0), axis=1).sum() for route in find()])
            arrived = ~np.isnan(theirs)
            rows.append(
                [
                    name,
                    f"{sum(len(tile[2]) for tile in tiles.tiles):,}",
                    *(figure(spent[key] / len(ends) * 1e6) for key in ("detour", "ours")),
                    times(spent["detour"] / spent["ours"]),
                    f"{(ours > theirs + _SAME_LENGTH).sum()} of {arrived.sum():,}",
                    f"{theirs[arrived].sum() / ours[arrived].sum() - 1:.1%}",
                ]
            )
    peer_title, own_title = "Detour (WebAssembly, 1 core), µs", f"`find_paths` ({core_count()} cores), µs"
    return table(["Bake", "Polygons", peer_title, own_title, "Lead", "Ours longer", "Detour's excess"], rows)


def _levels(projects: Path | None) -> Iterator[tuple[str, Scene]]:
    yield from _own_levels().items()
    for path in sorted(projects.rglob("*.unity")) if projects else ():
        try:
            level = load_scene(path)
        except SceneError:
            continue
        if level.settings.method == "navmesh" and _sources(level):
            yield _short(path, projects), level


def _bakes(peer: _Peer, projects: Path | None) -> Iterator[tuple[str, Tiles]]:
    """Recast's of our own levels, the last lesson's, and those in a folder."""
    for name, level in _own_levels().items():
        _recast_build(peer, level)[0]()
        yield name, read_detour(peer.mesh)
    yield "The last lesson's hall", read_asset(_OWN_BAKE)
    for path in sorted(projects.rglob("*NavMesh*.asset")) if projects else ():
        try:
            tiles = read_asset(path)
        except SceneError:  # Such as NavMeshAreas.asset.
            continue
        if tiles.tiles:
            yield _short(path, projects), tiles


def _short(path: Path, folder: Any) -> str:
    first, *rest = path.relative_to(folder).with_suffix("").parts
    return ", ".join([first if len(first) < 30 else f"…{first[-29:]}", *rest[-1:]])


@cache
def _own_levels() -> dict[str, Scene]:
    made = {"A yard, 30 m": _clutter(30, 55), "A town, 120 m": _clutter(120, 900), "Hills, 130 m": _hills(130, 361)}
    return {name: Scene(objects, settings={"method": "navmesh"}) for name, objects in made.items()}


def _clutter(side: float, count: int) -> list[SceneObject]:
    """Boxes and pillars on a floor. Some are low enough to step on, and some high enough to walk under."""
    rng = np.random.default_rng(1)
    objects = [SceneObject("Floor", shape="plane", size=[side, side])]
    for number in range(count):
        size, (x, z) = rng.uniform([0.3, 0.2, 0.3], [4, 3, 2]), rng.uniform(2 - side / 2, side / 2 - 2, 2)
        pose = {"position": [x, size[1] / 2 + 2.5 * (rng.random() < 0.15), z], "rotation": [0, rng.uniform(0, 90), 0]}
        objects.append(SceneObject(f"Thing {number}", shape="box" if number % 4 else "cylinder", scale=size, **pose))
    return objects


def _hills(side: float, points: int) -> list[SceneObject]:
    """Here and there they are too steep to walk."""
    x, z = np.meshgrid(*[np.linspace(-side / 2, side / 2, points)] * 2, indexing="ij")
    y = 5 * np.sin(x / 9) * np.cos(z / 11) + 2 * np.sin(x / 4 + z / 7) * np.sin(z / 5)
    corner = np.arange(x.size).reshape(x.shape)[:-1, :-1].reshape(-1, 1, 1)
    faces = (corner + np.array([[0, 1, points + 1], [0, points + 1, points]])).reshape(-1, 3)
    return [SceneObject("Hills", vertices=np.stack([x, y, z], axis=-1).reshape(-1, 3), faces=faces)]


def _sources(level: Scene) -> list[Any]:
    return as_scanned(level, level.settings)._inner.index.solids([GROUND, OBSTACLES])


def _first_time(level: Scene, finish: Callable[[Grid], object]) -> float:
    """Seconds, from a scene that has neither picked out its bake's sources nor indexed them.

    Recast looks for no drops or jumps, so neither does the scan.
    """
    fresh = level._inner.but(last_twin=None)
    no_links = {key: 0 for key in ("max_drop", "max_jump") if getattr(level.settings, key)}
    return seconds(lambda: finish(build_grid(fresh, **no_links)))


def _recast_build(peer: _Peer, level: Scene) -> tuple[Callable[[], float], int]:
    """A function that has Recast build the scan's triangles with its voxels, and how many triangles there are."""
    points, faces = zip(*(solid.triangles() for solid in _sources(level)), strict=True)
    firsts = np.cumsum([0, *map(len, points)])
    vertices, triangles = np.vstack(points), np.vstack([own + at for own, at in zip(faces, firsts, strict=False)])
    files = {"vertices": peer.folder / "vertices.bin", "faces": peer.folder / "faces.bin"}
    vertices.astype("<f4").tofile(files["vertices"])
    triangles.astype("<u4").tofile(files["faces"])

    grid = build_grid(level)
    settings, layout = grid.settings, grid._inner.layout
    bake = bake_of(level, settings)
    agent = VoxelAgent.of(settings, bake.origin[1])
    (x, z), (far_x, far_z) = layout.corner, np.add(layout.corner, np.multiply(layout.shape, agent.width))
    low, high = vertices[:, 1].min() - agent.width, vertices[:, 1].max() + agent.width
    if bake.size is not None:
        middle, half = bake.origin[1] + bake.center[1], bake.size[1] / 2
        low, high = max(low, middle - half), min(high, middle + half + settings["agent_height"])
    config = {
        "cs": agent.width,
        "ch": agent.width / 2,
        "tileSize": 256,
        "maxEdgeLen": 0,
        "walkableSlopeAngle": math.degrees(math.acos(agent.least_flatness)),
        "walkableRadius": agent.radius,
        "walkableClimb": agent.climb,
        "walkableHeight": agent.height + 1,
        "minRegionArea": math.sqrt(bake.min_region_area) / agent.width,
        "bounds": [[x, low, z], [far_x, high, far_z]],
    }
    return lambda: peer.ask("build", config=config, **files)["seconds"], len(triangles)


def _loaded(peer: _Peer, tiles: Tiles) -> NavMesh:
    path = peer.folder / "NavMesh.asset"
    write_asset(tiles, path)
    return load_navmesh(path)


def _points_on(mesh: NavMesh, count: int) -> Floats:
    """Spread evenly by area."""
    rng, corners = np.random.default_rng(1), mesh.vertices[mesh.triangles]
    areas = np.abs(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, 1])
    chosen = corners[rng.choice(len(areas), count, p=areas / areas.sum())]
    return np.einsum("nc,ncx->nx", rng.dirichlet([1, 1, 1], count), chosen)


def _joined_ends(mesh: NavMesh) -> Floats:
    """(n, 2, 3): pairs that a route joins. Between others Detour searches a whole island, and we do not search."""
    ends = _points_on(mesh, 20 * _QUERIES).reshape(-1, 2, 3)
    return ends[find_paths(mesh, ends[:, 0], ends[:, 1], max_expanded=1).status != "no_route"][:_QUERIES]


def _share_held(grid: Grid, mesh: NavMesh) -> float:
    """The share of points on a mesh that are over a walkable cell of the grid."""
    cells = grid._inner.cells
    return float(cells.walkable[cells.at_clamped(_points_on(mesh, 5000))].mean())
