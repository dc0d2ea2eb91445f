"""build_grid: from a scene to a grid."""

import dataclasses
from typing import Any

from pathing.cells.cells import Cells
from pathing.cells.layout import Layout, layout_of
from pathing.cells.links import Links, all_links
from pathing.grid import Grid, grid_of
from pathing.scan.bake.scan import Baked, scan_bake
from pathing.scan.diagnosis import diagnose
from pathing.scan.drops import drops_and_jumps
from pathing.scan.fitting import fitted, stray_source
from pathing.scan.floor import Areas
from pathing.scan.graph.scan import Tested, scan_graph
from pathing.scan.numbering import highest, numbered
from pathing.scan.patch import Patch
from pathing.scan.rules import HAIR, Rules
from pathing.scan.stages import scan_flat, scan_ground
from pathing.scan.surfaces import Surfaces, check_cell_count
from pathing.scan.sweep import Sweeper
from pathing.scan.wall_cost import with_wall_cost
from pathing.scan.written_links import written_links
from pathing.search.table import Stepping
from scene import Scene
from scene.bake_input import as_scanned
from scene.errors import SceneError, emit, located
from scene.graph_input import graph_of
from scene.settings import Settings


@dataclasses.dataclass(frozen=True)
class Scan:
    """What a scan found, before links."""

    settings: Settings  # With the floor's height in place of "auto".
    cells: Cells
    surfaces: Surfaces | Baked | Tested | None = None  # Kept where there are storeys, for `rescan` to patch.


def build_grid(level: Scene, **settings: Any) -> Grid:
    """Scan a scene: a cell is blocked when the sphere at its centre overlaps an object on an unwalkable layer.

    Keywords override the scene's `[grid]` keys. Whatever makes the result suspect is in `Grid.warnings`.

    >>> from pathing import Scene, SceneObject
    >>> level = Scene([SceneObject("Crate", layer="UnWalk", shape="box")])
    >>> build_grid(level, size=[3, 3]).walkable.tolist()  # Touching counts.
    [[True, False, True], [False, False, False], [True, False, True]]
    """
    check_scene(level)
    level = level._inner.settled_by([key for key, value in settings.items() if value is not None]) or level
    with located(level._inner.source), located("[grid]"):
        asked = fitted(level, level._inner.settings_with(settings) if settings else level.settings)
        is_bake = asked.method == "navmesh"
        if asked.stacked and not asked.ground and asked.floor is None and not is_bake:
            raise SceneError('stacked needs something to stand on: name its layers in ground, or set floor = "auto"')
        by_default = asked.stacked is None and (is_bake or (asked.floor == "auto" and asked.ground_below is None))
        resolved, layout = dataclasses.replace(asked, stacked=True) if by_default else asked, _layout_for(level, asked)
        if is_bake:
            scan = Scan(resolved, *scan_bake(level, resolved, layout))
        elif asked.method == "graph":
            scan = Scan(resolved, *scan_graph(level, resolved, layout))
        else:
            scan = scan_patch(level, resolved, Patch.of(level._inner.index, layout))
    grid = finished(level, scan, stacked_by_default=by_default)
    notes = level._inner.warnings_for(asked)
    emit(note for note in grid.warnings if note not in notes or note not in level.warnings)
    return grid


def _layout_for(level: Scene, settings: Settings) -> Layout:
    try:
        return layout_of(settings)
    except SceneError as error:
        if settings.method == "navmesh" and (stray := stray_source(level, settings)):
            raise SceneError(
                f"{error}; {stray!r} alone makes it this large, so --center and --size may do better"
            ) from None
        raise


def check_scene(level: object) -> None:
    if not isinstance(level, Scene):
        raise TypeError(f"a Scene is needed, not a {type(level).__name__}; see load_scene")
    level._inner.check_links()


def scan_patch(level: Scene, settings: Settings, patch: Patch) -> Scan:
    rules = Rules.of(settings)
    if rules.ground or rules.follows_floor:
        return from_surfaces(level, settings, patch, scan_ground(patch, rules))
    return Scan(settings, with_wall_cost(scan_flat(patch, rules), rules))


def from_surfaces(level: Scene, settings: Settings, patch: Patch, surfaces: Surfaces) -> Scan:
    """Choose the face, and number the cells."""
    rules = Rules.of(settings)
    if rules.follows_floor:
        areas = Areas(patch, rules, surfaces)
        floor = areas.floor_height(level) if isinstance(settings.floor, str) else settings.floor
        if floor is None:
            return scan_patch(level, _without_floor(level, settings, rules), patch)
        settings, face = dataclasses.replace(settings, floor=floor), areas.face(floor)
        del areas
    else:
        face = highest(surfaces, rules)
    assert settings.center is not None
    cells = numbered(patch.layout, settings.center[1], rules, surfaces, face)
    check_cell_count(len(cells), patch)
    cells = with_wall_cost(cells if settings.stacked else cells.flattened(), rules)
    return Scan(settings, cells, surfaces if rules.storeys else None)


def finished(level: Scene, scan: Scan, *, stacked_by_default: bool, found: list[Links] | None = None) -> Grid:
    """Add the links and the warnings. `found` gives the drops and jumps, if they are known."""
    settings, cells = scan.settings, scan.cells.but(links=None)
    if found is None:
        found = drops_and_jumps(as_scanned(level, settings), Rules.of(settings), cells)
    written, link_warnings = written_links(level, cells, settings)
    cells = cells.but(links=all_links([written, *found]))
    warnings = (*_readers_warnings(level, settings), *diagnose(level, settings, cells), *link_warnings)
    sweep = None if settings.method == "navmesh" else Sweeper(as_scanned(level, settings), settings)
    graph = graph_of(level, settings)
    stepping = Stepping(graph.moves, graph.cut_corners) if graph else None
    return grid_of(
        cells,
        settings,
        level,
        warnings,
        sweep,
        stacked_by_default=stacked_by_default,
        surfaces=scan.surfaces,
        stepping=stepping,
    )


def _without_floor(level: Scene, settings: Settings, rules: Rules) -> Settings:
    """For a level that has only walls: a flat grid whose bodies just clear its lowest point."""
    assert settings.center is not None
    bounds = level._inner.index.bounds(rules.ground)
    base = float(bounds[:, 1].min()) if len(bounds) else 0.0
    lift = HAIR if settings.agent_height else rules.radius + HAIR
    center = settings.center[0], base + lift, settings.center[2]
    return dataclasses.replace(
        settings, floor=None, center=center, stacked=settings.stacked if settings.ground else None
    )


def _readers_warnings(level: Scene, settings: Settings) -> tuple[str, ...]:
    """A guessed mask is still a guess where the scan found no floor, and so left `floor` unset."""
    if settings.floor is None and not settings.ground and settings.unwalkable == level.settings.unwalkable:
        settings = dataclasses.replace(settings, floor=level.settings.floor)
    return level._inner.warnings_for(settings)
