"""Prediction: what a bake of the scene would give now, before carving, and which sources lie under a patch of it."""

import dataclasses
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from pathing.audit.check.bake.coverage import Coverage, coverage_of_cells
from pathing.audit.subject import Subject
from pathing.cells.layout import layout_of
from pathing.grid import grid_of
from pathing.scan.bake.agent import VoxelAgent
from pathing.scan.bake.scan import scan_bake
from pathing.scan.fitting import fitted
from pathing.scan.rules import USUAL_SLOPE, USUAL_STEP
from scene import Scene
from scene.bake_input import GROUND, OBSTACLES
from scene.navigation import Bake
from scene.physics import probes
from scene.settings import Settings
from scene.shapes.solids import Solid
from scene.support.arrays import Floats

FLOATING = 0.9  # Metres that a bake may lie over its floor.
_SLOPE_LEEWAY = 1.0  # Degrees.


class Prediction(Subject):
    """A gap, a step, a ceiling or a slope that is just at the agent's limit may go either way in Unity.

    So a `leeway` of 1 eases the limits by one voxel and keeps every island, and -1 tightens them by as much.
    """

    def __init__(self, level: Scene, settings: Settings, bake: Bake, leeway: int) -> None:
        voxel = settings.node_radius  # A voxel is half as high as it is wide.
        settings = fitted(level, settings)
        settings = dataclasses.replace(
            settings,
            agent_radius=max(VoxelAgent.of(settings, 0.0).radius - leeway, 1e-6) * 2 * voxel,
            max_step=max(settings.get("max_step", USUAL_STEP) + leeway * voxel, 0.0),
            agent_height=max(settings["agent_height"] - leeway * voxel, voxel),
            max_slope=min(max(settings.get("max_slope", USUAL_SLOPE) + leeway * _SLOPE_LEEWAY, 0.0), 90.0),
            costs={area: number + 1.0 for number, area in enumerate(bake.areas)} or None,
            stacked=True,
            wall_cost=None,
        )
        bake = dataclasses.replace(bake, min_region_area=0.0) if leeway > 0 else bake
        _, baked = scan_bake(level, settings, layout_of(settings), bake=bake)
        super().__init__(grid_of(baked.uncarved, settings, level))

    @cached_property
    def coverage(self) -> Coverage:
        return coverage_of_cells(self.cells, self.rules.grade)

    @cached_property
    def island_areas(self) -> Floats:
        """Square metres, by region."""
        return np.bincount(self.grid._inner.graph().regions + 1)[1:].astype(np.float64) * self.cells.layout.width**2

    def floors_under(self, feet: Floats) -> tuple[Floats, list[Solid | None]]:
        """How far under each of (n, 3) points its floor lies, and which source that is. With none near, 0 and None."""
        lift = self.rules.max_step + self.cells.layout.width
        down = np.tile([0.0, -1.0, 0.0], (len(feet), 1))
        depth, _, solids = probes.cast(self.index, (GROUND, OBSTACLES), feet - down * lift, down, lift + FLOATING)
        return np.where(np.isfinite(depth), depth - lift, 0.0), solids.tolist()

    def commonest(self, solids: Iterable[Solid | None], tried: int) -> Solid | None:
        """The one found most often, if that is at a third of the points tried. The smaller wins a tie."""
        counts = Counter(solid for solid in solids if solid)
        common = [solid for solid, count in counts.items() if 3 * count >= tried]
        return min(common, key=lambda solid: (-counts[solid], plan_area(solid), self.owner(solid).path), default=None)

    def floor_of(self, feet: Floats) -> Solid | None:
        return self.commonest(self.floors_under(feet)[1], len(feet))


def plan_area(solid: Solid) -> float:
    """Of its bounds, in square metres."""
    return (solid.bounds[3] - solid.bounds[0]) * (solid.bounds[5] - solid.bounds[2])
