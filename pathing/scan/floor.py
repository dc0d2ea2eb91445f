"""Following the floor of a level that has no layers, where the same meshes are ground, walls, tables and roof.

Every surface that a body could stand on is found, storey under storey, and those that can be walked between are
joined into areas. The floor is the areas that touch the floor's height, so stairs and hills belong to it and tables
and roofs do not.
"""

import dataclasses
import itertools
from typing import NamedTuple

import numpy as np

from pathing.scan.cells import Footing
from pathing.scan.ledges import climbable
from pathing.scan.rules import HAIR, Rules
from pathing.scan.tiles import Patch
from pathing.search.steps import neighbour_windows
from scene import Scene
from scene.frozen import Floats, Ints
from scene.settings import Settings

_MOST_SURFACES = 512  # Under one another, in one cell.
# A storey counts if it has this share of the largest one's cells.
_LEAST_STOREY = 0.25
# Level ground that is raised above the base of the model must cover this share of it, or it is the tops of walls.
_LEAST_COVER = 0.6
# How far, in metres, the player's origin may be above or below the ground that it stands on.
_PLAYER_ABOVE, _PLAYER_BELOW = 2.0, 0.5


class _Spots(NamedTuple):
    """Places to stand, sorted by cell and from the top down."""

    cell: Ints
    height: Floats
    area: Ints


def follow_floor(level: Scene, settings: Settings, patch: Patch) -> tuple[Settings, Footing | None]:
    """Return the settings with a height in place of `floor = "auto"`, and the cells' footing.

    A level that has no floor gets the settings of a flat grid whose spheres just clear its lowest point, and None.
    """
    rules = Rules.of(settings)
    spots = _find_spots(patch, rules)
    if isinstance(settings.floor, str):
        bounds = level._index.bounds(rules.ground)
        chosen = _under_player(level, patch, rules, spots)
        chosen = _main_storey(spots, rules, bounds, patch) if chosen is None else chosen
        if chosen is None:
            assert settings.center is not None
            base = float(bounds[:, 1].min()) if len(bounds) else 0.0
            lift = HAIR if settings.agent_height else rules.radius + HAIR
            center = (settings.center[0], base + lift, settings.center[2])
            return dataclasses.replace(settings, floor=None, center=center), None
        settings = dataclasses.replace(settings, floor=chosen)
    return settings, _footing(spots, Rules.of(settings), patch.shape)


def _find_spots(patch: Patch, rules: Rules) -> _Spots:
    cells, heights = [np.empty(0, np.int64)], [np.empty(0)]
    top: Floats | float = rules.ground_below
    entered = np.zeros(patch.shape, np.int64)
    for _ in range(_MOST_SURFACES):
        surface = patch.drop(rules.ground, top)
        hit = np.isfinite(surface.height)
        if not hit.any():
            break
        # A face that looks down is floor only if its winding is careless, not if it is the underside of a slab.
        blocked = ~hit | ~rules.gentle(surface.normal_y) | ((surface.normal_y < 0) & (surface.owner == entered))
        for body in rules.bodies if not blocked.all() else ():
            patch.mark_overlaps(body, np.where(blocked, surface.height[~blocked][:1].sum(), surface.height), blocked)
        cells.append(np.flatnonzero(~blocked))
        heights.append(surface.height[~blocked])
        top, entered = surface.height - HAIR / 10, np.where(surface.normal_y > 0, surface.owner, 0)
    cell, height = np.concatenate(cells), np.concatenate(heights)
    order = np.argsort(cell, kind="stable")
    return _Spots(cell[order], height[order], _areas(patch, rules, cell[order], height[order]))


def _areas(patch: Patch, rules: Rules, cell: Ints, height: Floats) -> Ints:
    """Number the spots, so that those which can be walked between share a number."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    counts = np.bincount(cell, minlength=patch.shape[0] * patch.shape[1])
    firsts, counts = (np.cumsum(counts) - counts).reshape(patch.shape), counts.reshape(patch.shape)
    points = np.column_stack([patch.xs[cell // patch.shape[1]], height, patch.zs[cell % patch.shape[1]]])
    links = [np.empty((2, 0), np.int64)]
    for here, there in map(neighbour_windows, (0, 2)):
        for upper, other in itertools.product(range(counts.max()), repeat=2):
            both = (counts[here] > upper) & (counts[there] > other)
            pairs = np.array([firsts[here][both] + upper, firsts[there][both] + other])
            links.append(pairs[:, climbable(patch.index, rules, points[pairs[0]], points[pairs[1]])])
    tails, heads = np.hstack(links)
    graph = coo_array((np.ones(len(tails), dtype=bool), (tails, heads)), shape=(len(cell), len(cell)))
    return connected_components(graph, directed=False)[1].astype(np.int64)


def _under_player(level: Scene, patch: Patch, rules: Rules, spots: _Spots) -> float | None:
    """The height that the player stands at, unless `ground_below` is there to choose the storey."""
    if level.player is None or np.isfinite(rules.ground_below):
        return None
    x, y, z = level.player
    column, row = np.abs(patch.xs - x).argmin(), np.abs(patch.zs - z).argmin()
    below = spots.height[spots.cell == column * patch.shape[1] + row]
    below = below[(below <= y + _PLAYER_BELOW) & (below >= y - _PLAYER_ABOVE)]
    return float(below[0]) if len(below) else None


def _main_storey(spots: _Spots, rules: Rules, bounds: Floats, patch: Patch) -> float | None:
    """The height of the lowest large storey, or of the highest under `ground_below`. None if that is no floor."""
    if not len(spots.cell):
        return None
    # Areas by their middle height, where a storey is the areas within a step of one another.
    order, sizes = np.lexsort((spots.height, spots.area)), np.bincount(spots.area)
    middles = spots.height[order[np.cumsum(sizes) - (sizes + 1) // 2]]
    rising = np.argsort(middles)
    middles, sizes = middles[rising], sizes[rising]
    first, stop = (
        np.searchsorted(middles, middles - rules.max_step),
        np.searchsorted(middles, middles + rules.max_step, "right"),
    )
    totals = np.concatenate([[0], np.cumsum(sizes)])
    storeys = totals[stop] - totals[first]
    large = np.flatnonzero(storeys >= _LEAST_STOREY * storeys.max())
    pick = large[-1] if np.isfinite(rules.ground_below) else large[0]
    main = first[pick] + sizes[first[pick] : stop[pick]].argmax()
    heights = spots.height[spots.area == rising[main]]
    low, high = bounds[:, :3].min(axis=0), bounds[:, 3:].max(axis=0)
    footprint = min((high[0] - low[0]) * (high[2] - low[2]) / patch.width**2, patch.shape[0] * patch.shape[1])
    near_base = heights.min() - low[1] <= max(rules.max_step, (high[1] - low[1]) / 2)
    is_floor = near_base or storeys[pick] >= _LEAST_COVER * footprint or np.isfinite(rules.ground_below)
    return float(middles[main]) if is_floor else None


def _footing(spots: _Spots, rules: Rules, shape: tuple[int, int]) -> Footing:
    """One spot per cell from the areas that touch the floor's height: that of the largest, and nearest that height."""
    from scipy.ndimage import distance_transform_edt

    off_floor = np.abs(spots.height - rules.level)
    kept = np.flatnonzero(np.isin(spots.area, spots.area[off_floor <= rules.max_step + HAIR]))
    kept = kept[np.lexsort((off_floor[kept], -np.bincount(spots.area)[spots.area[kept]], spots.cell[kept]))]
    kept = kept[np.diff(spots.cell[kept], prepend=-1) != 0]
    height, standing = np.full(shape, rules.level), np.zeros(shape, dtype=bool)
    height.flat[spots.cell[kept]], standing.flat[spots.cell[kept]] = spots.height[kept], True
    if len(kept):
        # Blocked cells take the height of the floor beside them, which is where to look for what blocks them.
        x, z = distance_transform_edt(~standing, return_distances=False, return_indices=True)
        height = height[x, z]
    return height, standing
