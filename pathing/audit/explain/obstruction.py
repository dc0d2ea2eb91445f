"""Which objects stand in each cell and across each step, and the graph of areas that follows from that."""

from collections import defaultdict
from collections.abc import Collection, Iterable

import numpy as np
from numpy.typing import NDArray

from pathing.audit.blockers import barred_steps, body_contacts, ground_under
from pathing.audit.explain.constraint_removal import Areas
from pathing.audit.subject import without
from pathing.cells.cells import neighbour_windows
from pathing.cells.neighbours import DX, DZ
from pathing.grid import Grid
from pathing.scan.rules import Rules
from pathing.search.graph import Graph
from scene.shapes.solids import Solid
from scene.support.arrays import Ints

# By the default rules, eight moves reach just what four do, so steps along +X and +Z decide every route.
_ALONG = (0, 2)
FREE, FIXED = 0, -1


class Obstruction:
    """A label for each cell and step: FREE, FIXED when no removal frees it, or the number of a set of colliders.

    Without `terrain` only obstacles that are not also ground may go, and the labels are exact. With it, ground may
    go too. What lies under that is not known until it is scanned, so the labels are only a hope.
    """

    def __init__(self, grid: Grid, *, terrain: bool) -> None:
        assert grid.scene is not None
        self.grid, self.level, self.rules = grid, grid.scene, Rules.of(grid.settings)
        self.terrain, self.solids = terrain, self.level._inner.index.solids()
        self._numbers = {solid: number for number, solid in enumerate(self.solids)}
        self._sets = {0: FREE}
        self._bodies = self.rules.bodies if terrain else self.rules.bodies[:1]
        self.cells = np.zeros(grid.shape, np.int32)
        self.steps = {direction: np.zeros(grid.shape, np.int32) for direction in _ALONG}
        # What is left when every obstacle is gone.
        self.bare = None if terrain else without(grid, self.level._inner.index.solids(self._bodies[0].layers))
        if self.bare is not None:
            self.fix(self.bare)
        self._label_cells()
        for direction in _ALONG:
            self._label_steps(direction)

    def fix(self, scanned: Grid, removed: int = -1) -> bool:
        """Mark as FIXED what removing a set should have freed, but a scan found shut. Returns whether anything was."""
        hoped = np.array([not bits & ~removed for bits in self._sets] + [False])
        wrong = [(self.cells, ~scanned.walkable)]
        wrong += [(self.steps[direction], barred_steps(scanned, direction)) for direction in _ALONG]
        learned = False
        for labels, shut in wrong:
            shut &= hoped[labels]
            labels[shut], learned = FIXED, learned or bool(shut.any())
        return learned

    def bits(self, solids: Iterable[Solid]) -> int:
        return sum(1 << self._numbers[solid] for solid in set(solids))

    def areas(self, kept: int = 0) -> tuple[Areas, NDArray[np.int32]]:
        """The graph when the set `kept` must stay, and each cell's node in it, or -1."""
        sets = list(self._sets)
        usable = np.array([not bits & kept for bits in sets] + [False])
        borders = np.zeros(self.cells.shape, np.uint8)
        for direction in _ALONG:
            here, there = neighbour_windows(direction)
            own, step = self.cells[here], self.steps[direction][here]
            borders[here] |= ((own != self.cells[there]) | ((step != FREE) & (step != own))).view(np.uint8) << direction
        nodes = Graph(
            self.grid._inner.cells.but(walkable=usable[self.cells], height=None, cost=None, barred=borders), 4, False
        ).regions.reshape(self.cells.shape)
        labels = np.zeros(nodes.max() + 2, np.int64)
        labels[nodes] = self.cells
        needs = [sets[label] for label in labels[:-1].tolist()]
        links: set[tuple[int, int, int]] = set()
        for direction in _ALONG:
            here, there = neighbour_windows(direction)
            tail, head, step = nodes[here], nodes[there], self.steps[direction][here]
            crossed = (tail != head) & (tail >= 0) & (head >= 0) & usable[step]
            links.update(zip(tail[crossed].tolist(), head[crossed].tolist(), step[crossed].tolist(), strict=True))
        neighbours: list[list[int]] = [[] for _ in needs]
        for first, second, label in sorted(links):
            if sets[label] & ~(needs[first] | needs[second]):  # The step needs more than its ends, so it is a node.
                neighbours[first].append(len(needs))
                neighbours.append([first])
                first = len(needs)
                needs.append(sets[label])
            neighbours[first].append(second)
            neighbours[second].append(first)
        return Areas(needs, neighbours), nodes

    def _label_cells(self) -> None:
        cells = np.argwhere(~self.grid.walkable & (self.cells != FIXED))
        obstacles = self.level._inner.index.solids(self._bodies[0].layers)
        if len(obstacles) == 1 and not self.terrain:  # As in a tile map, whose cells may be millions.
            self.cells[tuple(cells.T)] = self._labels(1, [(0, obstacles[0])], FIXED)
            return
        feet = self.grid.center_of(cells)
        bodies = list(self._bodies)
        if self.terrain and not self.rules.ground:
            forbidden = tuple(layer for layer, cost in self.rules.costs.items() if cost == np.inf)
            bodies.append(bodies[0]._replace(layers=forbidden))
        found = [(row, solid) for body in bodies for row, solid, _ in body_contacts(self.level, body, feet)]
        if self.terrain and self.rules.ground and not self.rules.follows_floor:
            found += self._ground_of(cells, unless={row for row, _ in found})
        self.cells[tuple(cells.T)] = self._labels(len(cells), found, FIXED)

    def _label_steps(self, direction: int) -> None:
        here, there = neighbour_windows(direction)
        labels, barred = self.steps[direction], barred_steps(self.grid, direction)
        doubtful = barred & (labels != FIXED)
        if self.rules.sweeps:
            least, greatest = np.minimum(self.cells[here], self.cells[there]), self.cells[here] | self.cells[there]
            doubtful[here] |= (least != FIXED) & (greatest != FREE) & (labels[here] != FIXED)
        tails = np.argwhere(doubtful)
        heads = tails + np.array([DX[direction], DZ[direction]])
        feet, ends = self.grid.center_of(tails), self.grid.center_of(heads)
        swept = [body for body in self.rules.swept if self.terrain or body in self._bodies]
        found = [(row, solid) for body in swept for row, solid, _ in body_contacts(self.level, body, feet, ends - feet)]
        if self.terrain and self.rules.ground:
            upper = np.where(feet[:, 1:2] > ends[:, 1:2], tails, heads)
            found += self._ground_of(upper, unless={row for row, _ in found} | set(np.flatnonzero(~barred[doubtful])))
        labels[doubtful] = self._labels(len(tails), found, FREE)
        labels[barred & (labels == FREE)] = FIXED

    def _ground_of(self, cells: Ints, unless: Collection[int]) -> list[tuple[int, Solid]]:
        rows = [row for row in range(len(cells)) if row not in unless]
        solids = ground_under(self.level, self.rules, self.grid.center_of(cells[rows]))[2]
        return [(row, solid) for row, solid in zip(rows, solids, strict=True) if solid]

    def _labels(self, count: int, found: list[tuple[int, Solid]], otherwise: int) -> Ints:
        sets: dict[int, int] = defaultdict(int)
        for row, solid in found:
            sets[row] |= 1 << self._numbers[solid]
        labels = np.full(count, otherwise)
        labels[list(sets)] = [self._sets.setdefault(bits, len(self._sets)) for bits in sets.values()]
        return labels
