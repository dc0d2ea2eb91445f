"""Which objects stand in each cell and across each step and link, and the graph of areas that follows from that."""

from collections import defaultdict
from collections.abc import Collection, Iterable

import numpy as np
from numpy.typing import NDArray

from pathing.audit.blockers import walls_between
from pathing.audit.erosion import eroders
from pathing.audit.explain.constraint_removal import Areas
from pathing.audit.graph_causes import node_causes
from pathing.audit.subject import Subject
from pathing.cells.cells import Cells
from pathing.cells.links import WRITTEN, Links, all_links, links_of
from pathing.cells.stack import SUNK
from pathing.cells.steps import ALL_STEPS, NO_REGION
from pathing.search.graph import Graph
from scene.shapes.solids import Solid
from scene.support.arrays import Ints

# By the default rules, eight moves reach just what four do, so steps along +X and +Z decide every route.
_ALONG = (0, 2)
FREE, FIXED = 0, -1


class Obstruction:
    """A label for each cell, step and link: FREE, FIXED when no removal frees it, or the number of a set of colliders.

    Without `terrain` only obstacles that are not also ground may go, and cells and steps are exact. With it, ground may
    go too. What lies under it is not known until it is scanned, so the labels are guesses, which `correct` improves.
    """

    def __init__(self, subject: Subject, *, terrain: bool) -> None:
        self.subject = subject
        self.terrain = terrain
        self.solids = subject.index.solids()
        self._cells = subject.cells
        self._numbers = {solid: number for number, solid in enumerate(self.solids)}
        self._sets = [0]  # By label, from FREE.
        self._label_of: dict[frozenset[int], int] = {}  # Not by their bits, whose hashes collide by the thousand.
        self._bodies = subject.rules.bodies if terrain else subject.rules.bodies[:1]
        self._obstacles = subject.index.solids(self._bodies[0].layers)
        self.cell_labels = np.zeros(len(self._cells), np.int32)
        self.step_labels = {direction: np.zeros_like(self.cell_labels) for direction in _ALONG}
        self._links = links_of([], [], 1.0)
        self.link_labels = np.zeros(0, np.int64)
        # What is left when every obstacle is gone.
        self.bare = None if terrain else subject.without(self._obstacles)
        if self.bare is not None:
            self.correct(self.bare.cells)
        self._label_cells()
        for direction in _ALONG:
            self._label_steps(direction)
        self._label_links()

    def correct(self, scanned: Cells, removed: int = -1) -> bool:
        """Mark as FIXED what removing a set should have freed, but a scan found shut. Returns whether anything was."""
        should_be_free = np.array([not bits & ~removed for bits in self._sets] + [False])
        pairs = [(self.cell_labels, ~scanned.walkable)]
        pairs += [(self.step_labels[direction], scanned.barred_towards(direction)) for direction in _ALONG]
        corrected = False
        for labels, shut in pairs:
            wrong = self._cells.of_counterparts(scanned, shut) & should_be_free[labels]
            labels[wrong] = FIXED
            corrected |= bool(wrong.any())
        # A link goes with an object that it names, and a drop or a jump may not be found after all.
        lost = ~np.isin(self._pairs(self._links), self._pairs(self._links_of(scanned)))
        lost &= should_be_free[self.link_labels]
        lost &= should_be_free[self.cell_labels[[self._links.tails, self._links.heads]]].all(axis=0)
        self.link_labels[lost] = FIXED
        return corrected or bool(lost.any())

    def bits(self, solids: Iterable[Solid]) -> int:
        return sum(1 << self._numbers[solid] for solid in set(solids))

    def areas(self, kept: int = 0) -> tuple[Areas, NDArray[np.int32]]:
        """The graph when the set `kept` must stay, and each cell's node in it, or NO_REGION."""
        cells, own = self._cells, self.cell_labels
        sets = self._sets
        usable = np.array([not bits & kept for bits in sets] + [False])  # By label; FIXED indexes the last.
        borders = np.zeros(len(cells), np.uint8)
        for direction, step in self.step_labels.items():
            differs = (own != cells.of_neighbours(own, direction, FIXED)) | ((step != FREE) & (step != own))
            borders |= differs.view(np.uint8) << direction
        apart = cells.but(walkable=usable[own], height=None, cost=None, barred=borders, links=None)
        nodes = Graph(apart, 4, False).regions
        labels = np.zeros(nodes.max() + 2, np.int64)
        labels[nodes] = own
        needs = [sets[label] for label in labels[:-1].tolist()]
        edges: set[tuple[int, int, int]] = set()
        for direction, step in self.step_labels.items():
            heads = cells.of_neighbours(nodes, direction, NO_REGION)
            crossed = (nodes != heads) & (nodes != NO_REGION) & (heads != NO_REGION) & usable[step]
            edges.update(zip(nodes[crossed].tolist(), heads[crossed].tolist(), step[crossed].tolist(), strict=True))
        edges |= {(second, first, label) for first, second, label in edges}
        tails, heads = nodes[self._links.tails], nodes[self._links.heads]
        taken = (tails != heads) & (tails != NO_REGION) & (heads != NO_REGION) & usable[self.link_labels]
        edges.update(zip(tails[taken].tolist(), heads[taken].tolist(), self.link_labels[taken].tolist(), strict=True))
        neighbours: list[list[int]] = [[] for _ in needs]
        for first, second, label in sorted(edges):
            if sets[label] & ~(needs[first] | needs[second]):  # The move needs more than its ends, so it is a node.
                neighbours[first].append(len(needs))
                neighbours.append([second])
                needs.append(sets[label])
            else:
                neighbours[first].append(second)
        return Areas(needs, neighbours), nodes

    def _label_cells(self) -> None:
        rules = self.subject.rules
        cells = np.flatnonzero(~self._cells.walkable & (self.cell_labels != FIXED))
        if len(self._obstacles) == 1 and not self.terrain:  # As in a tile map, whose cells may be millions.
            self.cell_labels[cells] = self._labels(1, [(0, self._obstacles[0])], FIXED)
            return
        feet = self._cells.centers(cells)
        bodies = list(self._bodies)
        if self.terrain and not rules.ground:
            bodies.append(bodies[0]._replace(layers=rules.forbidden))
        if rules.is_bake:
            found = eroders(self.subject, cells)
        elif rules.is_graph:
            found = [(one.row, one.solid) for one in node_causes(self.subject.tested, cells) if one.solid]
        else:
            found = [(row, solid) for body in bodies for row, solid, _ in self.subject.contacts(body, feet)]
        if self.terrain and rules.ground and not (rules.follows_floor or rules.is_graph):
            found += self._ground_of(cells, unless={row for row, _ in found})
        self.cell_labels[cells] = self._labels(len(cells), found, FIXED)

    def _label_steps(self, direction: int) -> None:
        cells, rules = self._cells, self.subject.rules
        labels = self.step_labels[direction]
        doubtful = barred = cells.barred_towards(direction)
        if rules.sweeps:  # The scan did not sweep the steps of a cell that a removal may free.
            here, there = self.cell_labels, cells.of_neighbours(self.cell_labels, direction, FIXED)
            doubtful = barred | ((here != FIXED) & (there != FIXED) & ((here != FREE) | (there != FREE)))
        tails = np.flatnonzero(doubtful & (labels != FIXED))
        heads = cells.neighbours(tails, direction)
        swept = [body for body in rules.swept if (self.terrain or body in self._bodies) and not rules.is_graph]
        found = self.subject.swept(swept, tails, heads)
        if self.terrain and rules.ground:
            found += [] if rules.is_graph else walls_between(self.subject, cells.centers(tails), cells.centers(heads))
            upper = np.where(cells.heights[tails] > cells.heights[heads], tails, heads)
            found += self._ground_of(upper, unless={row for row, _ in found} | set(np.flatnonzero(~barred[tails])))
        labels[tails] = self._labels(len(tails), found, FREE)
        labels[barred & (labels == FREE)] = FIXED

    def _label_links(self) -> None:
        """The grid's own links, and the drops and jumps that there would be with nothing in their way."""
        subject, own = self.subject, self._links_of(self._cells)
        more = own
        if subject.rules.ground and (subject.rules.max_drop or subject.rules.max_jump):
            more = self._links_of((self.bare or subject.without(self._all_but_floors())).cells)
        more = more.where((more.kind != WRITTEN) & ~np.isin(self._pairs(more), self._pairs(own)))
        self._links = all_links([own, more]) or own
        rows = np.flatnonzero(np.isin(self._pairs(self._links), self._pairs(more)))
        self.link_labels = np.full(len(self._links.tails), FREE)
        in_the_way = subject.flown(self._links.tails[rows], self._links.heads[rows])
        self.link_labels[rows] = self._labels(len(rows), in_the_way, FREE)

    def _all_but_floors(self) -> list[Solid]:
        """Rails, panes and thin walls have no cell on them from which one can step every way."""
        inner = np.flatnonzero(self.subject.grid._inner.graph().steps == ALL_STEPS)
        floors = set(self.subject.ground_under(inner)[1])
        return [solid for solid in self.subject.index.solids(self.subject.rules.layers) if solid not in floors]

    def _links_of(self, scanned: Cells) -> Links:
        """Those links of another scan that join cells of this one, by this one's numbers."""
        links = scanned.links or links_of([], [], 1.0)
        if scanned.numbered_as(self._cells):
            return links
        ends = scanned.centers(links.tails), scanned.centers(links.heads)
        tails, heads = map(self._cells.at, ends)
        rises = np.abs([self._cells.heights[tails] - ends[0][:, 1], self._cells.heights[heads] - ends[1][:, 1]])
        return links._replace(tails=tails, heads=heads).where(rises.max(axis=0) <= SUNK)

    def _pairs(self, links: Links) -> Ints:
        return links.tails * len(self._cells) + links.heads

    def _ground_of(self, cells: Ints, unless: Collection[int]) -> list[tuple[int, Solid]]:
        rows = [row for row in range(len(cells)) if row not in unless]
        _, solids = self.subject.ground_under(cells[rows])
        return [(row, solid) for row, solid in zip(rows, solids, strict=True) if solid]

    def _labels(self, count: int, found: list[tuple[int, Solid]], otherwise: int) -> Ints:
        sets: dict[int, list[int]] = defaultdict(list)
        for row, solid in found:
            sets[row].append(self._numbers[solid])
        labels = np.full(count, otherwise)
        labels[list(sets)] = [self._label(frozenset(numbers)) for numbers in sets.values()]
        return labels

    def _label(self, numbers: frozenset[int]) -> int:
        if numbers not in self._label_of:
            self._label_of[numbers] = len(self._sets)
            self._sets.append(sum(1 << number for number in numbers))
        return self._label_of[numbers]
