"""rescan: the grid for an edited scene, from tests of only the columns that the edit can reach."""

import math

from pathing.cells.cells import Cells
from pathing.cells.layout import Layout
from pathing.cells.links import WRITTEN
from pathing.grid import Grid
from pathing.scan.bake.scan import scan_bake
from pathing.scan.build import Scan, check_scene, finished, from_surfaces, scan_patch
from pathing.scan.graph.scan import scan_graph
from pathing.scan.patch import Patch, Window
from pathing.scan.rules import Rules
from pathing.scan.stages import scan_ground
from scene import Scene
from scene.settings import Settings, is_other_method
from scene.support.frozen import replaced
from scene.support.values import folded

# With more changed objects than this, one scan of everything is quicker than one for each.
_MOST_WINDOWS = 32
_CELLS_FOR_A_WINDOW = 10_000  # Setting up one more scan takes about as long as testing this many cells.


def rescan(grid: Grid, level: Scene) -> Grid:
    """Return the grid for an edited scene, equal to a full scan with `grid.settings`.

    Only the cells that the edit can reach are tested.

    >>> from pathing import Scene, SceneObject, build_grid
    >>> level = Scene([SceneObject("Crate", layer="UnWalk", shape="box", scale=0.5)])
    >>> grid = build_grid(level, size=[3, 1])
    >>> rescan(grid, level.update("Crate", position=[1, 0, 0])).walkable.tolist()
    [[True], [True], [False]]
    """
    check_scene(level)
    settings, inner, rules = grid.settings, grid._inner, Rules.of(grid.settings)
    patch, found = Patch.of(level._inner.index, inner.layout), None
    has_own_way = is_other_method(settings.method)
    windows = None if grid.scene is None or has_own_way else _changed_windows(grid.scene, level, rules, inner.layout)
    if settings.method == "navmesh":
        scan = Scan(settings, *scan_bake(level, settings, inner.layout, inner.surfaces))
    elif settings.method == "graph":
        scan = Scan(settings, *scan_graph(level, settings, inner.layout, inner.surfaces))
    elif windows == []:
        scan, links = Scan(settings, inner.cells, inner.surfaces), inner.cells.links
        found = [] if links is None else [links.where(links.kind != WRITTEN)]
    elif windows and inner.surfaces:
        surfaces = inner.surfaces
        for window in windows:
            wide, own = _with_margin(window, 1)
            surfaces = surfaces.patched(window, scan_ground(patch.part(wide), rules), own)
        scan = from_surfaces(level, settings, patch, surfaces)
    elif windows and not rules.storeys and not _was_cut(grid):
        scan = Scan(settings, _patched(inner.cells, level, settings, rules, patch, windows))
    else:
        scan = scan_patch(level, settings, patch)
    edited = finished(level, scan, stacked_by_default=inner.stacked_by_default, found=found)
    unchanged = windows == [] and edited._inner.cells.same_as(inner.cells)
    if unchanged and not any(graph.prepared for graph in list(inner.graphs.values())):
        return replaced(edited, _inner=inner)  # The same cells, so the same search tables.
    return edited


def _was_cut(grid: Grid) -> bool:
    """`Grid.below` keeps the cells of a stacked scan, which a scan with its settings need not give."""
    return grid.settings.stacked is False and grid.settings.ground_below is not None


def _patched(
    cells: Cells, level: Scene, settings: Settings, rules: Rules, patch: Patch, windows: list[Window]
) -> Cells:
    """Cells with one to a column, whose arrays can be patched as they are."""
    arrays = {name: cells.face(array).copy() for name, array in cells.arrays.items()}
    for window in windows:
        wide, own = _with_margin(window, _influence(rules, patch.width))
        part = scan_patch(level, settings, patch.part(wide)).cells
        for name, array in part.arrays.items():
            arrays[name][window] = part.face(array)[own]
    return cells.but(**arrays)


def _with_margin(window: Window, margin: int) -> tuple[Window, Window]:
    """A wider window to scan, as cells depend on their neighbours, and where the first one lies in it."""
    x, z = (slice(max(span.start - margin, 0), span.stop + margin) for span in window)
    own_x, own_z = (slice(a.start - b.start, a.stop - b.start) for a, b in zip(window, (x, z), strict=True))
    return (x, z), (own_x, own_z)


def _influence(rules: Rules, width: float) -> int:
    """How many cells away a cell's result can depend on another's."""
    if rules.wall_cost != 1:
        return math.ceil(min(rules.wall_distance / width, 1e9)) + 2
    return 1 if rules.ground or rules.sweeps else 0


def _changed_windows(old: Scene, new: Scene, rules: Rules, layout: Layout) -> list[Window] | None:
    """Round each collider that came or went, the cells whose result may differ. None when there are too many."""
    layers, ground = set(map(folded, rules.layers)), set(map(folded, rules.ground))
    changed = [solid for solid in old._inner.index.difference(new._inner.index) if solid.layer in layers]
    if len(changed) > _MOST_WINDOWS:
        return None
    windows = []
    for solid in changed:
        reach = max(rules.radius, rules.widest_kerb if solid.layer in ground else 0.0)
        reach += _influence(rules, layout.width) * layout.width
        spans = []
        for axis, (corner, count) in enumerate(zip(layout.corner, layout.shape, strict=True)):
            low, high = solid.bounds[2 * axis] - reach - corner, solid.bounds[3 + 2 * axis] + reach - corner
            spans.append(slice(max(math.floor(low / layout.width), 0), min(math.ceil(high / layout.width), count)))
        if all(span.start < span.stop for span in spans):
            windows.append((spans[0], spans[1]))
    return _merged(windows)


def _merged(windows: list[Window]) -> list[Window]:
    """Join windows wherever that adds few cells, as it does for the two places of an object that is dragged."""
    merged: list[Window] = []
    for window in windows:
        for row, other in enumerate(merged):
            x, z = (slice(min(a.start, b.start), max(a.stop, b.stop)) for a, b in zip(window, other, strict=True))
            if _area((x, z)) < _area(window) + _area(other) + _CELLS_FOR_A_WINDOW:
                merged[row] = x, z
                break
        else:
            merged.append(window)
    return merged


def _area(window: Window) -> int:
    return math.prod(span.stop - span.start for span in window)
