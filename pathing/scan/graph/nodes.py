"""The tests that each node of a graph gets by itself: its height, its slope, and what collides with it."""

import math
from typing import NamedTuple

import numpy as np

from pathing.cells.layout import Layout
from pathing.scan.graph.casts import DOWN, UP, Hits, cast
from pathing.scan.rules import Rules
from scene import Scene
from scene.grid_graph import GridGraph
from scene.shapes.solids import Solid
from scene.support.arrays import Bools, Floats, Ints
from scene.support.values import folded

_BATCH = 1 << 17  # Nodes. Bounds the memory that their tests take.


class Nodes(NamedTuple):
    """What the tests found, before erosion. Each array has a row for each cell."""

    free: Bools
    height: Floats
    normal: Floats  # (n, 3). Zero where no ground was met.
    cost: Floats


class NodeTests(NamedTuple):
    level: Scene  # As it is scanned.
    rules: Rules
    graph: GridGraph
    layout: Layout

    def everywhere(self) -> Nodes:
        count = math.prod(self.layout.shape)
        nodes = Nodes(np.empty(count, dtype=bool), np.empty(count), np.empty((count, 3)), np.empty(count))
        return self._filled(nodes, np.arange(count))

    def again(self, old: Nodes, cells: Ints) -> Nodes:
        """A copy in which some cells have been tested anew."""
        return self._filled(Nodes(old.free.copy(), old.height.copy(), old.normal.copy(), old.cost.copy()), cells)

    def _filled(self, nodes: Nodes, cells: Ints) -> Nodes:
        for first in range(0, len(cells), _BATCH):
            batch = cells[first : first + _BATCH]
            for array, found in zip(nodes, self._of(batch), strict=True):
                array[batch] = found
        return nodes

    def _of(self, cells: Ints) -> Nodes:
        feet, ground = self.placed(cells)
        cost = np.ones(len(cells))
        if costs := {folded(layer): factor for layer, factor in self.rules.costs.items()}:
            cost[ground.met] = [costs.get(solid.layer, 1.0) for solid in ground.solids[ground.met]]
        free = ~self.groundless(ground) & ~self.steep(ground) & np.isfinite(cost)
        free[free] = ~self._collide(feet[free])
        return Nodes(free, feet[:, 1], ground.normals, cost)

    def placed(self, cells: Ints) -> tuple[Floats, Hits]:
        """The (n, 3) positions of nodes, in whole millimetres as the graph keeps them, and the ground under each."""
        rules, graph = self.rules, self.graph
        columns = np.column_stack(np.divmod(cells, self.layout.shape[1]))
        feet = np.insert(self.layout.to_world(columns), 1, rules.default_height, axis=1).round(3)
        tops = feet.copy()
        tops[:, 1] = rules.ground_below
        reach = rules.ground_below - round(rules.default_height, 3) + graph.below_plane
        ground = cast(
            self.level, rules.ground, tops, DOWN, reach, radius=graph.thick_radius, back_faces=graph.hits_back_faces
        )
        feet[ground.met, 1] = ground.heights[ground.met].round(3) + 0.0
        return feet, ground

    def groundless(self, ground: Hits) -> Bools:
        return ~ground.met & (self.graph.needs_ground and bool(self.rules.ground))

    def steep(self, ground: Hits) -> Bools:
        return ground.met & ~self.rules.gentle(ground.normals[:, 1])

    def collisions(self, feet: Floats) -> list[tuple[int, Solid, float]]:
        """For nodes at (n, 3) positions, each collider that blocks one: its row, and its distance from the axis."""
        if self.rules.bodies[0].radius:
            return self.rules.bodies[0].contacts(self.level._inner.index, feet)
        return [(row, hits.solids[row], 0.0) for hits in self._rays(feet) for row in np.flatnonzero(hits.met).tolist()]

    def _collide(self, feet: Floats) -> Bools:
        body, index = self.rules.bodies[0], self.level._inner.index
        if not index.holds(body.layers):
            return np.zeros(len(feet), dtype=bool)
        return body.touching(index, feet) if body.radius else np.any([hits.met for hits in self._rays(feet)], axis=0)

    def _rays(self, feet: Floats) -> list[Hits]:
        body, graph = self.rules.bodies[0], self.graph
        starts = {"up": (body.lift, UP), "down": (body.lift + body.rise, DOWN)}
        return [
            cast(
                self.level, body.layers, feet + np.array([0, lift, 0]), way, body.rise, back_faces=graph.hits_back_faces
            )
            for name, (lift, way) in starts.items()
            if graph.ray in (name, "both")
        ]
