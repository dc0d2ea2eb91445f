"""Noticing that the things in one picture are of different levels."""

from collections.abc import Sequence

from pathing.grid import Grid
from pathing.routing.mesh_route import MeshRoute
from pathing.routing.route import Route
from pathing.scan.rescan import rescan
from scene import Scene, SceneError
from scene.errors import emit, quietly

_OTHER_SCENE = "the grid is of another scene, and does not fit this one: scan it again, with build_grid or rescan"


def same_walls(one: Grid, other: Grid) -> bool:
    """Whether a route on either grid would look right among the obstacles of the other."""
    if one is other or (one.scene is not None and other.scene is not None and _is_scan_of(one, other.scene)):
        return True
    return one._inner.cells.but(cost=None).same_as(other._inner.cells.but(cost=None))


def cautions_for(level: Scene | None, grid: Grid | None, routes: Sequence[Route]) -> tuple[str, ...]:
    """What the picture must say of things that do not belong together. A stale grid is a warning too."""
    if grid is None:
        return ()
    cautions = []
    if level is not None and grid.scene is not None and not _is_scan_of(grid, level):
        emit([_OTHER_SCENE])
        cautions.append(f"Warning: {_OTHER_SCENE}")
    own = [route._inner.grid for route in routes if not isinstance(route, MeshRoute)]
    others = {other for other in set(own) if not same_walls(grid, other)}
    if count := sum(other in others for other in own):
        which = "The route was" if len(routes) == 1 else "One route was" if count == 1 else f"{count:,} routes were"
        cautions.append(f"{which} found on another grid, among other obstacles.")
    return tuple(cautions)


def _is_scan_of(grid: Grid, level: Scene) -> bool:
    assert grid.scene is not None
    if level is grid.scene or level.objects == grid.scene.objects:
        return True
    try:
        with quietly():
            return rescan(grid, level.replace(settings=grid.scene.settings))._inner.cells.same_as(grid._inner.cells)
    except SceneError:
        return False
