"""How each collider is drawn, so that a level is recognisable and yet nothing hides its cells."""

from typing import NamedTuple

import numpy as np

from pathing.grid import Grid
from pathing.view.drawing import palette
from pathing.view.drawing.parts import Indices
from scene import SceneObject
from scene.settings import Settings
from scene.support.arrays import Bools, Floats
from scene.support.values import folded

_HEADROOM = 0.3  # Metres. Whatever is higher than this over a walkable cell is a roof.
_LEAST_ROOF = 16  # Cells. A smaller overhang, such as a tree's, hides little and looks better whole.
# Where a triangle is probed, as shares of its corners.
_PROBES = np.array([(2, 2, 2), (4, 1, 1), (1, 4, 1), (1, 1, 4)]) / 6


class Role(NamedTuple):
    color: str
    label: str  # For the legend.
    see_through: bool = False
    sink: float = 0.0  # Metres that it is drawn below its place.


class Casting(NamedTuple):
    """What decides a collider's role. While it stays equal, what has been drawn stays right."""

    unwalkable: frozenset[str]
    ground: frozenset[str]
    costly: frozenset[str]
    level: float | None  # The height of a flat grid; None when the cells follow the ground.
    floor: float  # In a scene with no layers, what lies wholly below this height is its floor.
    hair: float
    cube_height: float

    @classmethod
    def of(cls, settings: Settings, hair: float, cube_height: float) -> "Casting":
        masks = (settings.unwalkable, settings.ground or (), settings.costs or ())
        unwalkable, ground, costly = (frozenset(map(folded, mask)) for mask in masks)
        level = None if ground or settings.floor is not None else (settings.center or (0, 0, 0))[1]
        floor = settings.floor + _HEADROOM if isinstance(settings.floor, float) else -np.inf
        return cls(unwalkable, ground, costly, level, floor, hair, cube_height)

    def role(self, item: SceneObject) -> Role:
        assert item._inner.solid is not None
        layer, top = item._inner.solid.layer, item._inner.solid.bounds[4]
        if layer in self.ground or (layer in self.unwalkable and top < self.floor):
            # Roads and rugs are often laid exactly on the ground.
            return Role(
                item.color or palette.GROUND,
                "ground",
                sink=0 if layer in self.costly or top < self.floor else self.hair,
            )
        # A floor on the level of the grid would flicker against the slab, and one just above would bury the cells.
        low = self.level is not None and top <= self.level + self.cube_height + self.hair
        if layer in self.unwalkable:
            sink = top - self.level - self.hair if low and self.level is not None and top >= self.level else 0
            return Role(item.color or palette.OBSTACLE, "obstacle", sink=sink)
        if low and self.level is not None:
            return Role(item.color or palette.SCENERY, "not an obstacle", sink=max(top - self.level + self.hair, 0))
        return Role(item.color or palette.SCENERY, "not an obstacle", see_through=True)


def overhead(grid: Grid, corners: Floats, owners: Indices, is_mesh: Bools) -> Bools:
    """Which of (n, 3, 3) triangles roof over walkable cells. Triangle i belongs to collider `owners[i]`.

    A collider is a roof when it covers the centre of a walkable cell. One that hangs in the air is then picked
    whole. Of a mesh that stands on the ground, such as a whole house, only the triangles over the cells are.
    """
    picked, floors = np.zeros(len(corners), bool), np.full(len(is_mesh), -np.inf)
    lowest = np.minimum(np.minimum(corners[:, 0, 1], corners[:, 1, 1]), corners[:, 2, 1])
    spots = (_PROBES if len(corners) < 200_000 else _PROBES[:1]) @ corners
    cells = grid._inner.layout.columns_at(spots)
    x, z = cells[..., 0].clip(0, grid.shape[0] - 1), cells[..., 1].clip(0, grid.shape[1] - 1)
    heights, inside = grid.height[x, z], (x == cells[..., 0]) & (z == cells[..., 1])
    above, probes = np.nonzero(inside & grid.walkable[x, z] & (lowest[:, None] > heights + _HEADROOM))
    if not len(above):
        return picked
    picked[above] = True
    covers = _covers(corners[above][..., ::2], grid._inner.layout.to_world(cells[above, probes]))
    np.maximum.at(floors, owners[above[covers]], heights[above, probes][covers])
    bottoms = np.full(len(is_mesh), np.inf)
    np.minimum.at(bottoms, owners, lowest)
    flat = corners[picked][..., ::2]
    areas = np.bincount(owners[picked], np.abs(np.linalg.det(flat[:, 1:] - flat[:, :1])) / 2, len(is_mesh))
    is_house = is_mesh & (areas > _LEAST_ROOF * grid._inner.layout.width**2)
    return np.isfinite(floors)[owners] & ((bottoms > floors + _HEADROOM)[owners] | (picked & is_house[owners]))


def _covers(triangles: Floats, points: Floats) -> Bools:
    """Whether each flat (3, 2) triangle holds its point."""
    spokes = triangles - points[:, None]
    following = np.roll(spokes, -1, axis=1)
    areas = spokes[..., 0] * following[..., 1] - spokes[..., 1] * following[..., 0]
    return ((areas >= 0).all(axis=1) | (areas <= 0).all(axis=1)) & (np.abs(areas.sum(axis=1)) > 1e-12)
