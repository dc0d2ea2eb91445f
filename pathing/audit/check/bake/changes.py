"""The objects behind each patch where a saved bake and its scene differ.

A prediction is never exact, least of all on rough ground. So a patch counts only if an object explains it, or if it is
larger than those that fresh bakes have.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pathing.audit.check.bake.coverage import Coverage, coverage_of_bake
from pathing.audit.check.bake.islands import split_floors
from pathing.audit.check.bake.patches import Comparison, Patch
from pathing.audit.check.bake.prediction import FLOATING, Prediction, plan_area
from pathing.audit.check.pockets import shells_round
from pathing.audit.erosion import obstacles_beside
from pathing.scan.rules import Body
from pathing.wording import position
from scene import Scene
from scene.bake_input import BLOCKING_VOLUMES, CARVERS, GROUND, LEFT_OUT, OBSTACLES, VOLUMES
from scene.formats.unity.navmesh_data import NavMeshData
from scene.navigation import Bake
from scene.settings import Settings
from scene.shapes.solids import Solid
from scene.support.arrays import Floats
from scene.support.values import Vector

_NOISE_ON_SMOOTH_GROUND, _NOISE_ON_ROUGH_GROUND = 0.4, 20.0  # Square metres.
_MOST_PROBED = 200  # Points of a patch.
_WAYS = np.array([(0, 0, 0), (1, 0, 0), (-1, 0, 0), (0, 0, 1), (0, 0, -1)])


class Place(NamedTuple):
    """A patch in the world. It prints as its size and its middle."""

    points: Floats  # (n, 3)
    area: float
    is_smooth: bool

    @property
    def few(self) -> Floats:
        return self.points[:: 1 + len(self.points) // _MOST_PROBED].copy()

    @property
    def middle(self) -> Vector:
        x, y, z = self.points[np.square(self.points - self.points.mean(axis=0)).sum(axis=1).argmin()].round(1).tolist()
        return x, y, z

    @property
    def is_beyond_noise(self) -> bool:
        return self.area > (_NOISE_ON_SMOOTH_GROUND if self.is_smooth else _NOISE_ON_ROUGH_GROUND)

    def __str__(self) -> str:
        return f"{self.area:,.1f} square metres at {position(self.middle)}"


class Change(NamedTuple):
    words: str
    place: Place
    object: str | None = None  # Its path.
    is_certain: bool = False  # Whether no source that could not be read would explain it.


class BakeComparison:
    """A saved bake, placed in the world, beside the scene."""

    def __init__(self, level: Scene, settings: Settings, bake: Bake, data: NavMeshData) -> None:
        self._bake, self._radius = bake, settings.body_radius
        self._most, self._least = (Prediction(level, settings, bake, leeway) for leeway in (1, -1))
        self._saved = coverage_of_bake(data, self._most.cells.layout)
        self._patches = Comparison(2 * settings.node_radius, settings["agent_height"]).patches
        self._small_island = 2 * self._bake.min_region_area + 1  # One near the limit may be kept or dropped.

    @property
    def has_sources(self) -> bool:
        return self._most.index.holds([GROUND, OBSTACLES])

    def changes(self) -> list[Change]:
        """The largest first."""
        saved, most, least = self._saved, self._without_low_tops(), self._least.coverage
        found = [self._only_saved(self._place(saved, patch)) for patch in self._patches(saved, most)]
        found += [self._only_predicted(self._place(least, patch)) for patch in self._patches(least, saved)]
        if self._bake.areas and len(np.union1d(saved.areas, least.areas)) > 1:
            found += map(self._other_area, self._patches(least, saved, by_area=True, margin=self._radius))
        changes = [change for change in (*found, *self._lifted()) if change] or list(self._rejoined())
        return sorted(changes, key=lambda change: -change.place.area)

    def _without_low_tops(self) -> Coverage:
        """The most that could be baked, less small islands that lie just over a level part of the saved bake.

        Such an island is the top of a low obstacle, and is near enough in height to pass for the floor that it covers.
        """
        now, predicted = self._most, self._most.coverage
        rows = np.flatnonzero(now.island_areas[predicted.islands] <= _NOISE_ON_ROUGH_GROUND)
        twins, gaps = self._saved.nearest(predicted.keys[rows], predicted.heights[rows])
        rows, twins = rows[gaps <= FLOATING], twins[gaps <= FLOATING]
        rises = predicted.heights[rows] - self._saved.heights[twins]
        is_over = (rises > now.cells.layout.width) & self._saved.is_level[twins]
        islands, count = predicted.islands[rows], len(now.island_areas)
        is_top = np.bincount(islands, is_over, count) > 0.9 * np.bincount(islands, minlength=count)
        return predicted.part(np.flatnonzero(~is_top[predicted.islands]))

    def _rejoined(self) -> Iterator[Change]:
        """Ways that have come or gone, and are too narrow or too uneven to make a patch."""
        from scipy.spatial import cKDTree

        layout, saved = self._most.cells.layout, self._saved
        cases = (
            (saved, self._most.coverage, "the bake leads to a floor that would now be cut off"),
            (self._least.coverage, saved, "the bake leaves a floor cut off that would now be joined"),
        )
        for joined, apart, words in cases:
            for main, rest in split_floors(joined, apart, layout.width):
                points = apart.points(rest, layout)
                gaps = cKDTree(apart.points(main, layout), balanced_tree=False).query(points)[0]
                edge = Place(points[gaps <= gaps.min() + 2 * self._radius], len(rest) * layout.width**2, True)
                path = self._path(self._most.floor_of(edge.few))
                yield Change(f"{words}{f', {path!r}' if path else ''}, from {position(edge.middle)} on", edge, path)

    def _place(self, coverage: Coverage, patch: Patch) -> Place:
        return Place(coverage.points(patch.rows, self._most.cells.layout), patch.area, patch.is_smooth)

    def _path(self, solid: Solid | None) -> str | None:
        return self._most.owner(solid).path if solid else None

    def _only_saved(self, place: Place) -> Change | None:
        now, feet = self._most, place.few
        depth, floors = now.floors_under(feet)
        feet[:, 1] -= depth
        spots = (feet[:, None] + _WAYS * self._radius / 2).reshape(-1, 3)
        hits = {(row // len(_WAYS), solid) for row, solid in obstacles_beside(now, spots) if solid.layer != CARVERS}
        floor = now.commonest(floors, len(feet))
        # Rough ground is often in its own way, and so is its neighbour, as a stair is in the next one's.
        doubted = set() if place.is_beyond_noise else {floor, *now.floors_under(self._round(place))[1]}
        if culprit := now.commonest((solid for _, solid in hits if solid not in doubted), len(feet)):
            # With no floor round it, the floor may be what is missing, and this only an island in the object.
            beside = self._round(place)
            beside = beside[np.abs(beside[:, 1] - place.middle[1]) < FLOATING]
            is_in_a_floor = floor not in (None, culprit) and floor in now.floors_under(beside)[1]
            verb = {OBSTACLES: "is Not Walkable, and stands on", BLOCKING_VOLUMES: "covers"}.get(
                culprit.layer, "stands on"
            )
            return Change(
                f"{self._path(culprit)!r} {verb} the bake: {place}", place, self._path(culprit), is_in_a_floor
            )
        if not place.is_beyond_noise:
            return None
        if floors.count(None) > 0.8 * len(floors):
            return Change(f"the bake has no floor under it: {place}", place)
        ground = f" of {self._path(floor)!r}" if floor else ""
        return Change(f"a part{ground} would no longer be baked: {place}", place, self._path(floor))

    def _round(self, place: Place) -> Floats:
        """Points of the present mesh beside a patch."""
        cells, reach = self._most.cells, 2 * self._radius + 0.5
        near = cells.under(place.points.min(axis=0) - reach, place.points.max(axis=0) + reach)
        near = near[cells.walkable[near] & (np.abs(cells.heights[near] - place.middle[1]) < reach + FLOATING)]
        islands = self._most.island_areas[self._most.grid._inner.graph().regions[near]]
        near = near[islands > self._small_island]
        return cells.centers(near[:: 1 + len(near) // _MOST_PROBED])

    def _only_predicted(self, place: Place) -> Change | None:
        now, feet = self._least, place.few
        island = now.island_areas[now.grid._inner.graph().regions[now.cells.at(feet[0])]]
        if not place.is_beyond_noise or island < self._small_island:
            return None
        if island < 2 * place.area + 1 and all(shells_round(now, feet[:: 1 + len(feet) // 8])):
            return None  # Whether the inside of an object is baked depends on its kind, and matters to nobody.
        if ignored := self._left_out_in(place):
            return Change(
                f"the bake has a hole round {ignored!r}, which it would now leave out: {place}", place, ignored
            )
        floor = now.floor_of(feet)
        if floor and plan_area(floor) < 4 * place.area + 16:
            return Change(f"{self._path(floor)!r} is floor that the bake lacks: {place}", place, self._path(floor))
        ground = f" on {self._path(floor)!r}" if floor else ""
        return Change(f"the bake has a hole where nothing now stands{ground}: {place}", place)

    def _left_out_in(self, place: Place) -> str | None:
        """An object that is no source, or an agent, that stands in the middle of a small hole."""
        level, low, high = self._least.level, place.points.min(axis=0), place.points.max(axis=0)
        middle, reach = (low + high) / 2, (high - low) / 4 + (0, self._least.rules.raised.top, 0)
        owners, named = level._inner.owners, level._inner.tree.named
        suspects = [
            (item.path, np.reshape(solid.bounds, (2, 3)).mean(axis=0))
            for solid, item in owners.items()
            if solid.layer in (LEFT_OUT, CARVERS) and plan_area(solid) < 4 * place.area + 4
        ]
        if place.area < _NOISE_ON_ROUGH_GROUND:
            suspects += [(agent.name, np.array(agent.position)) for agent in level.agents if agent.name in named]
        return next((path for path, spot in suspects if (np.abs(spot - middle) <= reach).all()), None)

    def _other_area(self, patch: Patch) -> Change | None:
        now, predicted = self._least, self._least.coverage
        place, row = self._place(predicted, patch), patch.rows[[len(patch.rows) // 2]]
        if not place.is_beyond_noise:
            return None
        twin = self._saved.nearest(predicted.keys[row], predicted.heights[row])[0]
        names = dict(enumerate(self._bake.areas))
        old, new = (names.get(area.item(), area.item()) for area in (self._saved.areas[twin], predicted.areas[row]))
        volumes = now.contacts(Body((VOLUMES,), now.cells.layout.width, 0.0, 0.0), place.few)
        path = self._path(now.commonest((solid for _, solid, _ in volumes), len(place.few)) or now.floor_of(place.few))
        return Change(f"the area{f' of {path!r}' if path else ''} was {old!r} and is now {new!r}: {place}", place, path)

    def _lifted(self) -> Iterator[Change]:
        """Level floors that have moved up or down as a whole, by too little to make a patch."""
        now, predicted, width = self._least, self._least.coverage, self._least.cells.layout.width
        rows = np.flatnonzero(predicted.is_level)
        rows = rows[:: 1 + len(rows) // 100_000]
        twins, gaps = self._saved.nearest(predicted.keys[rows], predicted.heights[rows])
        rows, twins = rows[gaps <= FLOATING], twins[gaps <= FLOATING]
        points, rises = predicted.points(rows, now.cells.layout), predicted.heights[rows] - self._saved.heights[twins]
        islands, count = now.grid._inner.graph().regions[now.cells.at(points)], len(now.island_areas)
        # A bake lies up to two voxels' heights over a level floor.
        is_off = ((rises > width) | (rises < -1.5 * width)) & self._saved.is_level[twins]
        samples = np.bincount(islands, minlength=count)
        is_lifted = np.bincount(islands, is_off, count) > 0.9 * samples
        is_mostly_level = (
            samples * (1 + np.count_nonzero(predicted.is_level) // 100_000) * width**2 > now.island_areas / 2
        )
        for island in np.flatnonzero(
            is_lifted & is_mostly_level & (now.island_areas > _NOISE_ON_ROUGH_GROUND)
        ).tolist():
            place = Place(points[islands == island], float(now.island_areas[island]), True)
            rise, path = float(np.median(rises[islands == island])), self._path(now.floor_of(place.few))
            offset = f"about {abs(rise):.1g} m {'over' if rise > 0 else 'under'} the bake"
            yield Change(f"{repr(path) if path else 'the floor'} lies {offset}: {place}", place, path, rise > 0)
