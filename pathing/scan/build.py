"""From a scene to a grid: the first scan, and rescans after edits."""

import math
from typing import Any

from pathing.cells.cells import Cells
from pathing.cells.layout import Layout, layout_of
from pathing.grid import Grid, cells_of, grid_of
from pathing.scan.diagnosis import diagnose
from pathing.scan.fitting import fitted
from pathing.scan.floor import follow_floor
from pathing.scan.patch import Patch, Window
from pathing.scan.rules import Rules
from pathing.scan.stages import influence, scan_cells
from pathing.scan.sweep import Sweeper
from scene import Scene
from scene.errors import emit, located
from scene.settings import Settings
from scene.support.frozen import replaced
from scene.support.values import folded

# With more changed objects than this, one scan of everything is quicker than one for each.
_MOST_WINDOWS = 32


def build_grid(level: Scene, **settings: Any) -> Grid:
    """Scan a scene: a cell is blocked when the sphere at its centre overlaps an object on an unwalkable layer.

    Keywords override the scene's `[grid]` keys. Whatever makes the result suspect is in `Grid.warnings`.

    >>> from pathing import Scene, SceneObject
    >>> level = Scene([SceneObject("Crate", layer="UnWalk", shape="box")])
    >>> build_grid(level, size=[3, 3]).walkable.tolist()  # Touching counts.
    [[True, False, True], [False, False, False], [True, False, True]]
    """
    _check_scene(level)
    level = level._inner.settled_by([key for key, value in settings.items() if value is not None]) or level
    with located(level._inner.source), located("[grid]"):
        resolved = fitted(level, level._inner.settings_with(settings) if settings else level.settings)
        layout = layout_of(resolved)
    notes = level._inner.warnings_for(resolved)
    cells, resolved = _scan_all(level, resolved, layout)
    grid = _scanned(level, resolved, cells)
    emit(note for note in grid.warnings if note not in notes or note not in level.warnings)
    return grid


def rescan(grid: Grid, level: Scene) -> Grid:
    """Return the grid for an edited scene, equal to a full scan with `grid.settings`.

    Only the cells that the edit can reach are tested, unless the grid follows a floor, which any edit can reshape.

    >>> from pathing import Scene, SceneObject
    >>> level = Scene([SceneObject("Crate", layer="UnWalk", shape="box", scale=0.5)])
    >>> grid = build_grid(level, size=[3, 1])
    >>> rescan(grid, level.update("Crate", position=[1, 0, 0])).walkable.tolist()
    [[True], [True], [False]]
    """
    _check_scene(level)
    settings, cells, layout = grid.settings, grid._inner.cells, grid._inner.layout
    rules = Rules.of(settings)
    windows = None if grid.scene is None else _changed_windows(grid.scene, level, rules, layout)
    if windows is None or (windows and settings.floor is not None):
        cells, settings = _scan_all(level, settings, layout)
    elif windows:
        arrays = {name: cells.face(array).copy() for name, array in cells.arrays.items()}
        for window in windows:
            _scan_into(arrays, level, rules, layout, window)
        cells = cells.but(**arrays)
    edited = _scanned(level, settings, cells)
    if windows == [] and not any(graph.prepared for graph in list(grid._inner.graphs.values())):
        return replaced(edited, _inner=grid._inner)  # The same cells, so the same search tables.
    return edited


def _scanned(level: Scene, settings: Settings, cells: Cells) -> Grid:
    warnings = level._inner.warnings_for(settings) + diagnose(level, settings, cells)
    return grid_of(cells, settings, level, warnings, Sweeper(level, Rules.of(settings).bodies))


def _check_scene(level: object) -> None:
    if not isinstance(level, Scene):
        raise TypeError(f"a Scene is needed, not a {type(level).__name__}; see load_scene")
    level._inner.check_links()


def _scan_all(level: Scene, settings: Settings, layout: Layout) -> tuple[Cells, Settings]:
    patch, footing = Patch(level._inner.index, layout), None
    if settings.floor is not None:
        settings, footing = follow_floor(level, settings, patch)
    return cells_of(settings, **scan_cells(patch, Rules.of(settings), footing)), settings


def _changed_windows(old: Scene, new: Scene, rules: Rules, layout: Layout) -> list[Window] | None:
    """Round each collider that came or went, the cells whose result may differ. None when there are too many."""
    layers = set(map(folded, rules.layers))
    changed = [solid for solid in old._inner.index.difference(new._inner.index) if solid.layer in layers]
    if len(changed) > _MOST_WINDOWS:
        return None
    reach = rules.radius + influence(rules, layout.width) * layout.width
    windows = []
    for solid in changed:
        spans = []
        for axis, (corner, count) in enumerate(zip(layout.corner, layout.shape, strict=True)):
            low, high = solid.bounds[2 * axis] - reach - corner, solid.bounds[3 + 2 * axis] + reach - corner
            spans.append(slice(max(math.floor(low / layout.width), 0), min(math.ceil(high / layout.width), count)))
        if all(span.start < span.stop for span in spans):
            windows.append((spans[0], spans[1]))
    return _joined(windows)


def _joined(windows: list[Window]) -> list[Window]:
    """One window round them all if that adds few cells, as when an object is dragged."""
    if len(windows) < 2:
        return windows
    x, z = (slice(min(w[axis].start for w in windows), max(w[axis].stop for w in windows)) for axis in (0, 1))
    area = [(wx.stop - wx.start) * (wz.stop - wz.start) for wx, wz in [(x, z), *windows]]
    return [(x, z)] if area[0] < sum(area[1:]) + 10_000 else windows


def _scan_into(arrays: dict[str, Any], level: Scene, rules: Rules, layout: Layout, window: Window) -> None:
    """Scan a window with a margin, as its cells depend on their neighbours, and keep only the window."""
    margin = influence(rules, layout.width)
    x, z = (slice(max(span.start - margin, 0), span.stop + margin) for span in window)
    inner = tuple(
        slice(own.start - wide.start, own.stop - wide.start) for own, wide in zip(window, (x, z), strict=True)
    )
    scanned = scan_cells(Patch(level._inner.index, layout, (x, z)), rules)
    for name, whole in arrays.items():
        whole[window] = scanned[name][inner]
