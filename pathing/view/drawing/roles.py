"""How each collider is drawn, so that a level is recognisable and yet nothing hides its cells."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pathing.cells.cells import Cells
from pathing.cells.neighbours import NO_CELL
from pathing.view.drawing import palette
from pathing.view.drawing.coloring import LegendLine
from pathing.view.drawing.cutaway import is_roomy
from pathing.view.drawing.parts import Indices
from pathing.view.drawing.shading import connected
from scene import SceneObject, bake_input
from scene.settings import Settings
from scene.support.arrays import Bools, Floats
from scene.support.values import folded
from scene.support.words import one_line

_NUMBER = re.compile(r"[\s_.(]*\d+\)?$")
_HEADROOM = 0.3  # Metres. Whatever is higher than this over a walkable cell is a roof.
_LEAST_ROOF = 16  # Cells. A smaller overhang, such as a tree's, hides little and looks better whole.
_GENTLE = 0.7  # The least Y of a floor's normal.
# Where a triangle is probed, as shares of its corners.
_PROBES = np.array([(2, 2, 2), (4, 1, 1), (1, 4, 1), (1, 1, 4)]) / 6


class Role(NamedTuple):
    color: str
    label: str  # For the legend. Empty for what is out of sight.
    see_through: bool = False
    sink: float = 0.0  # Metres that it is drawn below its place.


_BAKE_ROLES = {
    bake_input.GROUND: Role(palette.OBSTACLE, "baked object"),  # Its floors are told apart by the cells on them.
    bake_input.OBSTACLES: Role(palette.NOT_WALKABLE, "marked Not Walkable"),
    bake_input.CARVERS: Role(palette.CARVER, "carves"),
    bake_input.BLOCKING_VOLUMES: Role(palette.NOT_WALKABLE, "marked Not Walkable", see_through=True),
    bake_input.VOLUMES: Role(palette.VOLUME, "modifier volume", see_through=True),
    bake_input.LEFT_OUT: Role(palette.SCENERY, "not baked", see_through=True),
}


class RoleRules(NamedTuple):
    """What decides a collider's role. While it stays equal, what has been drawn stays right."""

    unwalkable: frozenset[str]
    ground: frozenset[str]
    costly: frozenset[str]
    flat_height: float | None  # The height of a flat grid; None when the cells follow the ground.
    floor: float  # In a scene with no layers, what lies wholly below this height is its floor.
    depth_bias: float
    cube_height: float
    is_ground_unmarked: bool  # Whether floors share their layers with walls, as in a bare model.
    has_storeys: bool  # If so, the cutaway shows what is under a roof, and the roof stays solid.
    is_bake: bool = False  # Whether the solids are a bake's input, on the layers of `bake_input`.
    has_cells: bool = False  # Whether they are drawn, so that ground shows only where it cannot be walked on.
    slab: tuple[float, ...] = ()  # The least and the greatest X and Z of a flat grid, if its size is known.

    @classmethod
    def of(cls, settings: Settings, depth_bias: float, cube_height: float, has_storeys: bool) -> "RoleRules":
        if settings.method == "navmesh":
            return cls(
                frozenset(), frozenset(), frozenset(), None, -np.inf, depth_bias, cube_height, True, has_storeys, True
            )
        masks = (settings.unwalkable, settings.ground or (), settings.costs or ())
        unwalkable, ground, costly = (frozenset(map(folded, mask)) for mask in masks)
        flat_height = None if ground or settings.floor is not None else (settings.center or (0, 0, 0))[1]
        if settings.method == "graph":  # Its height test often takes in every layer.
            ground -= unwalkable
        floor = settings.floor + _HEADROOM if isinstance(settings.floor, float) else -np.inf
        is_unmarked = settings.floor is not None and not ground
        rules = cls(unwalkable, ground, costly, flat_height, floor, depth_bias, cube_height, is_unmarked, has_storeys)
        if flat_height is None or settings.center is None or settings.size is None:
            return rules
        middle, half = np.array(settings.center)[::2], np.array(settings.size) / 2 + settings.node_radius / 2
        return rules._replace(slab=(*(middle - half).tolist(), *(middle + half).tolist()))

    def role(self, item: SceneObject) -> Role:
        assert item._inner.solid is not None
        layer, top = item._inner.solid.layer, item._inner.solid.bounds[4]
        if self.is_bake:
            role = _BAKE_ROLES.get(layer, _BAKE_ROLES[bake_input.GROUND])
            return role._replace(color=item.color or role.color)
        if layer in self.ground or (layer in self.unwalkable and top < self.floor):
            # Roads and rugs are often laid exactly on the ground, which is sunk a little so that they show.
            sink = 0 if layer in self.costly or top < self.floor else self.depth_bias
            is_named_by_its_cells = self.has_cells and layer in self.costly
            return Role(item.color or palette.GROUND, "" if is_named_by_its_cells else "ground", sink=sink)
        # A floor on the level of the grid would flicker against the slab, and one just above would bury the cells.
        above = np.inf if self.flat_height is None else top - self.flat_height
        is_low = above <= self.cube_height + self.depth_bias
        if layer in self.unwalkable:
            sink = above - self.depth_bias if is_low and above >= 0 else 0
            return Role(item.color or palette.OBSTACLE, "obstacle", sink=sink)
        sink = max(above + self.depth_bias, 0) if is_low else 0
        label = "" if is_low and self._is_under_the_slab(item._inner.solid.bounds) else "not an obstacle"
        return Role(item.color or palette.SCENERY, label, see_through=not is_low, sink=sink)

    def line_for(self, item: SceneObject, role: Role) -> LegendLine:
        """What the legend calls an object's colour: its role, or its name if the colour is its own."""
        if role.label == "ground":
            return LegendLine(role.color, self.as_ground(one_line(item.layer) if item.color else "ground"))
        return LegendLine(role.color, one_line(_NUMBER.sub("", item.name) or item.name) if item.color else role.label)

    def as_ground(self, name: str) -> str:
        return f"bare {name}: not walkable" if self.has_cells else name

    def _is_under_the_slab(self, bounds: Sequence[float]) -> bool:
        low_x, _, low_z, high_x, _, high_z = bounds
        return (
            bool(self.slab) and min(np.subtract((low_x, low_z, *self.slab[2:]), (*self.slab[:2], high_x, high_z))) >= 0
        )


def overhead(cells: Cells, corners: Floats, owners: Indices, is_mesh: Bools) -> Bools:
    """Which of (n, 3, 3) triangles roof over walkable cells. Triangle i belongs to collider `owners[i]`.

    A collider is a roof when it covers the centre of a walkable cell. One that hangs in the air is then picked
    whole. Of a mesh that stands on the ground, such as a whole house, only the triangles over the cells are.
    """
    picked = np.zeros(len(corners), bool)
    floors = np.full(len(is_mesh), -np.inf)
    lowest = np.minimum(np.minimum(corners[:, 0, 1], corners[:, 1, 1]), corners[:, 2, 1])
    probed = cells.at((_PROBES if len(corners) < 200_000 else _PROBES[:1]) @ corners)
    is_over = (probed != NO_CELL) & cells.walkable[probed] & (lowest[:, None] > cells.heights[probed] + _HEADROOM)
    above, centers = np.nonzero(is_over)[0], cells.centers(probed[is_over])
    if not len(above):
        return picked
    picked[above] = True
    covers = _covers(corners[above][..., ::2], centers[:, ::2])
    np.maximum.at(floors, owners[above[covers]], centers[covers, 1])
    bottoms = np.full(len(is_mesh), np.inf)
    np.minimum.at(bottoms, owners, lowest)
    flat = corners[picked][..., ::2]
    areas = np.bincount(owners[picked], np.abs(np.linalg.det(flat[:, 1:] - flat[:, :1])) / 2, len(is_mesh))
    is_house = is_mesh & (areas > _LEAST_ROOF * cells.layout.width**2)
    return np.isfinite(floors)[owners] & ((bottoms > floors + _HEADROOM)[owners] | (picked & is_house[owners]))


def underfoot(cells: Cells, corners: Floats, normals: Floats, owners: Indices) -> Bools:
    """Which of (n, 3, 3) triangles are floor: part of a collider's gentle surface that is no mere top of a wall."""
    gentle = np.flatnonzero(np.abs(normals[:, 1]) > _GENTLE)
    picked = np.zeros(len(corners), bool)
    if not len(gentle):
        return picked
    probes = (_PROBES if len(gentle) < 200_000 else _PROBES[:1]) @ corners[gentle]
    probed = cells.at(probes)
    slack = _HEADROOM + cells.layout.width * np.hypot(normals[gentle, 0], normals[gentle, 2])[:, None]
    is_on = (probed != NO_CELL) & (np.abs(cells.heights[probed] - probes[..., 1]) < slack)
    is_on[is_on] = is_roomy(cells, probed[is_on]) | _is_along_a_wall(cells, probed[is_on])
    surfaces = connected(corners[gentle], owners[gentle])
    picked[gentle] = np.isin(surfaces, surfaces[is_on.any(axis=1)])
    return picked


def _is_along_a_wall(cells: Cells, which: Indices) -> Bools:
    """Whether walkable ground meets blocked ground of the same height at each cell, as it does in a corridor."""
    found = np.zeros(len(which), bool)
    for direction in range(8):
        beside = cells.neighbours(which, direction)
        is_level = (beside != NO_CELL) & (np.abs(cells.heights[beside] - cells.heights[which]) < _HEADROOM)
        found |= is_level & (cells.walkable[beside] != cells.walkable[which])
    return found


def _covers(triangles: Floats, points: Floats) -> Bools:
    """Whether each flat (3, 2) triangle holds its point."""
    spokes = triangles - points[:, None]
    following = np.roll(spokes, -1, axis=1)
    areas = spokes[..., 0] * following[..., 1] - spokes[..., 1] * following[..., 0]
    return ((areas >= 0).all(axis=1) | (areas <= 0).all(axis=1)) & (np.abs(areas.sum(axis=1)) > 1e-12)
