"""Following the floor of a level that has no layers, where the same meshes are ground, walls, tables and roof.

Spots that can be walked between form an area. What tells a floor from a roof, a table or the sea is that things stand
on it: it ends at walls, and they end in drops. The largest area at the floor's height is kept, with its stairs and
hills, and so are the rooms and yards that are cut off from it.
"""

import dataclasses

import numpy as np

from pathing.scan.patch import Patch
from pathing.scan.rules import HAIR, Rules
from pathing.scan.stages import Footing
from pathing.scan.surfaces import Spots, find_spots
from scene import Scene
from scene.settings import Settings
from scene.support.arrays import Bools, Floats, Ints

_LEAST_STOREY = 0.25  # As a share of the greatest.
_LEAST_WALLS = 8  # Sides of cells: as many as surround one small crate.
_LEAST_ROOM, _LEAST_WALLED = 9.0, 0.6  # Square metres, and the share of its outline. A table in a corner has half.
_MOST_COVERED = 0.3  # A level surface with more of the floor than this under or over it is another storey.
_LEAST_ROOF = 2.0  # Metres from the floor.
_LEVEL = 0.02  # Metres from cell to cell.
_PLAYER_SUNK = 0.5  # Metres that the player's origin may be under the ground that it stands on.


def follow_floor(level: Scene, settings: Settings, patch: Patch) -> tuple[Settings, Footing | None]:
    """Return the settings with a height in place of `floor = "auto"`, and the cells' footing.

    A level that has no floor gets the settings of a flat grid whose spheres just clear its lowest point, and None.
    """
    rules = Rules.of(settings)
    spots = find_spots(patch, rules)
    areas = _Areas(spots, patch.width, rules.max_step + HAIR)
    if isinstance(settings.floor, str):
        bounds = level._inner.index.bounds(rules.ground)
        if not len(spots.cell):
            height = None
        elif np.isfinite(rules.ground_below):
            height = areas.highest_storey()
        elif (height := _under_player(level, patch, spots)) is None:
            height = areas.lowest_floor(bounds)
        if height is None:
            assert settings.center is not None
            base = float(bounds[:, 1].min()) if len(bounds) else 0.0
            lift = HAIR if settings.agent_height else rules.radius + HAIR
            center = (settings.center[0], base + lift, settings.center[2])
            return dataclasses.replace(settings, floor=None, center=center), None
        settings = dataclasses.replace(settings, floor=height)
    return settings, areas.footing(Rules.of(settings).level)


def _under_player(level: Scene, patch: Patch, spots: Spots) -> float | None:
    if level.player is None:
        return None
    x, y, z = level.player
    column, row = np.abs(patch.xs - x).argmin(), np.abs(patch.zs - z).argmin()
    below = spots.height[(spots.cell == column * patch.shape[1] + row) & (spots.height <= y + _PLAYER_SUNK)]
    return float(below[0]) if len(below) else None


class _Areas:
    """Spots by area. Arrays named in the plural have an entry per area."""

    def __init__(self, spots: Spots, width: float, step: float) -> None:
        self.spots, self.step, self.cell_area = spots, step, width * width
        self.area = spots.groups()
        self.sizes, self.walls = np.bincount(self.area), np.bincount(self.area, spots.walls)
        outlines = 4 * self.sizes - 2 * np.bincount(self.area[spots.links[0]], minlength=len(self.sizes))
        self.roomy = self.sizes * self.cell_area >= _LEAST_ROOM
        self.rooms = self.roomy & (self.walls >= _LEAST_WALLED * outlines)

    def highest_storey(self) -> float:
        """Tables are left out by their size, and a staircase has too little at any one height."""
        counted = (self.roomy | (self.sizes == self.sizes.max()))[self.area]
        return self._storey(counted.astype(float), -1, enough=2 * _LEAST_ROOM / self.cell_area)

    def lowest_floor(self, bounds: Floats) -> float | None:
        """The lowest storey with many walls or, failing walls, with many cells. None if both are tops of things."""
        largest = self._storey(np.ones(len(self.area)), 0)
        walled = self._storey(self.spots.walls, 0) if self.walls.max() >= _LEAST_WALLS else largest
        return walled if self._is_floor(walled, bounds) or self._is_floor(largest, bounds) else None

    def footing(self, floor: float) -> Footing:
        spots, near = self.spots, self._near(floor)
        if not near.any():
            return np.full(spots.shape, floor), np.zeros(spots.shape, dtype=bool)
        main = self._main(near)
        footing = self._filled(self._one_storey(self.area == main, floor, main))
        apart = np.abs(spots.height - footing[0].flat[spots.cell])
        kept = self.rooms | self._mostly(apart <= self.step) | (self._mostly(near) & (self.walls > 0))
        kept |= (self.sizes >= self.sizes[main]) & (self.walls >= _LEAST_WALLS)  # The yard round a raised house.
        terrace = self.roomy & self._mostly(apart < _LEAST_ROOF)
        kept |= terrace & ((self.walls >= _LEAST_WALLS) | (self.sizes >= self.sizes[main] / 2))
        kept[main] = True
        return footing if kept.sum() == 1 else self._filled(self._one_storey(kept[self.area], floor, main))

    def _storey(self, weights: Floats | Ints, which: int, enough: float = np.inf) -> float:
        """The height of the lowest (0) or the highest (-1) band, a step either way, that has enough weight."""
        order = np.argsort(self.spots.height[weights > 0])
        heights, totals = self.spots.height[weights > 0][order], np.cumsum(np.append(0, weights[weights > 0][order]))
        first, stop = np.searchsorted(heights, heights - self.step), np.searchsorted(heights, heights + self.step)
        bands = totals[stop] - totals[first]
        band = np.flatnonzero(bands >= min(_LEAST_STOREY * bands.max(), enough))[which]
        return float(heights[(first[band] + stop[band]) // 2])

    def _is_floor(self, height: float, bounds: Floats) -> bool:
        near = self._near(height)
        main, (low, high) = self._main(near), (bounds[:, :3].min(axis=0), bounds[:, 3:].max(axis=0))
        footprint = min((high[0] - low[0]) * (high[2] - low[2]) / self.cell_area, np.prod(self.spots.shape))
        cover = self.sizes[np.unique(self.area[near])].sum() / max(footprint, 1)
        raised = self.spots.height[self.area == main].min() - low[1]
        return bool(
            self.rooms[main]
            or (raised <= self.step and (self.roomy[main] or cover >= 0.1))  # It lies at the model's base.
            or (cover >= 0.25 and high[1] - height > self.step)  # It is wide, and things rise above it.
            or (cover >= 0.6 and raised <= 1)  # It is a bare slab.
        )

    def _near(self, height: float) -> Bools:
        return np.abs(self.spots.height - height) <= self.step

    def _main(self, near: Bools) -> int:
        return int(self.area[near][self.sizes[self.area[near]].argmax()])

    def _mostly(self, holds: Bools) -> Bools:
        return np.bincount(self.area, holds) >= self.sizes / 2

    def _one_storey(self, wanted: Bools, floor: float, main: int) -> Bools:
        """At most one of the wanted spots in each cell, and no scraps of another storey where this one is blocked."""
        spots, (tails, heads) = self.spots, self.spots.links
        chosen = self._one_per_cell(wanted, floor, main)
        if chosen.sum() == wanted.sum():
            return chosen
        flat = spots.groups(np.abs(spots.height[tails] - spots.height[heads]) <= _LEVEL)
        covered = np.bincount(flat, wanted & ~chosen) > _MOST_COVERED * np.bincount(flat)
        chosen = self._one_per_cell(wanted & ~covered[flat], floor, main)
        piece = spots.groups(chosen[tails] & chosen[heads])
        size, largest = np.bincount(piece, chosen)[piece], np.zeros(len(self.sizes))
        np.maximum.at(largest, self.area, size)
        return chosen & ((size == largest[self.area]) | (np.bincount(piece, self._near(floor)) > 0)[piece])

    def _one_per_cell(self, wanted: Bools, floor: float, main: int) -> Bools:
        """The main area's before any other's, and then the nearest to the floor's height."""
        rows, chosen = np.flatnonzero(wanted), np.zeros_like(wanted)
        cell = self.spots.cell[rows]
        order = np.lexsort((np.abs(self.spots.height[rows] - floor), self.area[rows] != main, cell))
        chosen[rows[order][np.diff(cell, prepend=-1) != 0]] = True
        return chosen

    def _filled(self, chosen: Bools) -> Footing:
        """Blocked cells take the height of the floor beside them, which is where to look for what blocks them."""
        from scipy.ndimage import distance_transform_edt

        height, standing = np.zeros(self.spots.shape), np.zeros(self.spots.shape, dtype=bool)
        height.flat[self.spots.cell[chosen]], standing.flat[self.spots.cell[chosen]] = self.spots.height[chosen], True
        x, z = distance_transform_edt(~standing, return_distances=False, return_indices=True)
        return height[x, z], standing
