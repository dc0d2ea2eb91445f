"""Locks: a level with all its doors open, and which doors each step or link of that one needs.

Two scans are enough for any number of doors. A set of doors is an int, with a bit for each.
A key that is carried off goes with its doors, so whatever it blocks needs those.
"""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pathing.audit.bit_sets import members
from pathing.audit.subject import Subject, flights
from pathing.cells.links import WRITTEN, all_links
from pathing.cells.neighbours import NO_CELL
from pathing.cells.stack import SUNK
from pathing.grid import Grid, with_arrays
from pathing.routing.approach import cells_beside, onto_the_mesh
from pathing.routing.end_warnings import height_warnings
from pathing.routing.ends import is_free, locate, snapped
from pathing.scan.end_heights import FAR
from pathing.scan.rescan import rescan
from pathing.scan.rules import HAIR
from scene.keys import keys_of_doors
from scene.physics import probes
from scene.physics.index import Index
from scene.shapes.solids import Solid
from scene.support.arrays import Floats, Ints
from scene.support.values import Vector

Needs = NDArray[np.object_]  # A set of doors for each row.
_ARMS_LENGTH = 1.5  # Metres beyond the character's radius, from which it picks up a key.
_STOOP = 1.0  # Metres under its feet, from which it does so.
_LARGEST_CARRIED = 1.5  # Metres each way. A larger key, such as a winch, stays where it is.
_ROUNDING = 3  # Cells: how much farther than the character's radius a door can change a grid.


def doors_in(subject: Subject) -> dict[str, str]:
    """The path of each active door's key, by the door's path."""
    level = subject.grid.scene
    keys = keys_of_doors(level.objects, level._inner.tree) if level else {}
    return {door: key for door, key in keys.items() if subject.scene[door]._inner.live}


class Locks:
    """Cells go by their numbers in `opened`. With no doors, that is the grid as it is.

    `shut` is the grid to take for the subject's own, and `widened` makes the like of it for another scan.
    """

    def __init__(
        self, subject: Subject, shut: Grid | None = None, widened: Callable[[Subject], Grid] | None = None
    ) -> None:
        self.subject = subject
        self.shut = shut or subject.grid
        self.key_of = doors_in(subject)
        self.doors = list(self.key_of)
        self.every_door = (1 << len(self.doors)) - 1
        self.opens: dict[str, int] = {}  # By key.
        for number, key in enumerate(self.key_of.values()):
            self.opens[key] = self.opens.get(key, 0) | 1 << number
        self._widened = widened or (lambda scanned: scanned.grid)
        self._scans = {0: subject}

    @cached_property
    def opened(self) -> Subject:
        return Subject(self._widened(self.scan_without(self.every_door)) if self.doors else self.shut)

    def names(self, doors: int) -> list[str]:
        return [self.doors[number] for number in members(doors)]

    def scan_without(self, doors: int) -> Subject:
        """The level scanned without some doors, the keys to them that are carried off, and the children of both."""
        if doors not in self._scans:
            level, paths = self.subject.scene, self.names(doors)
            paths += [key for key in self._carried if self.opens[key] & doors]
            tree = level._inner.tree
            # A link still works when the door that it names is open.
            level, _ = level._inner.detached_from({member for path in paths for member in tree.family(tree.find(path))})
            for path in paths:
                level = level.update(path, active=False)
            self._scans[doors] = Subject(rescan(self.subject.grid, level), self.subject.asked)
        return self._scans[doors]

    def grid_with(self, doors: int) -> Grid:
        """The cells of `opened`, with only those steps and links that need no other doors than these."""
        grid, cells = self.opened.grid, self.opened.cells
        if doors == self.every_door:
            return grid
        tails, directions, needs = self.steps
        barred = np.zeros(len(cells), np.uint8) if cells.barred is None else cells.barred.copy()
        is_shut = needs & ~doors != 0
        np.bitwise_or.at(barred, tails[is_shut], (1 << directions[is_shut]).astype(np.uint8))
        links = cells.links and all_links([cells.links.where(self.link_needs & ~doors == 0)])
        return with_arrays(grid, barred=barred, links=links)

    @cached_property
    def steps(self) -> tuple[Ints, Ints, Needs]:
        """The steps that doors bar: their tails, their directions from 0 to 3, and their needs."""
        cells, reach = self.opened.cells, self._reach + self.opened.cells.layout.width
        near = [cells.under(bounds[:3] - reach, bounds[3:] + reach) for bounds in self._index.bounds()]
        tails = np.unique(np.concatenate([np.empty(0, np.int64), *near]))
        twins = self._in_shut(tails)
        kept = np.where(twins == NO_CELL, 0, self.shut._inner.graph().steps[twins])
        lost = self.opened.grid._inner.graph().steps[tails] & ~kept
        rows, directions = np.nonzero(lost[:, None] >> np.arange(4) & 1)
        feet = cells.centers(tails[rows])
        moves = cells.centers(cells.neighbours(tails[rows], directions)) - feet
        return tails[rows], directions, self._doors_at(feet, moves, self._reach)

    @cached_property
    def link_needs(self) -> Needs:
        links = self.opened.cells.links
        if links is None:
            return np.zeros(0, object)
        needs = self._cell_needs(links.tails) | self._cell_needs(links.heads)
        flown = np.flatnonzero(links.kind != WRITTEN)
        needs[flown] |= self.fall_needs(links.tails[flown], self.opened.cells.centers(links.heads[flown]))
        return needs

    def fall_needs(self, tails: Ints, ends: Floats, heads: Ints | None = None) -> Needs:
        """The doors in the way of drops from cells to (n, 3) places, which may be on the cells `heads`."""
        feet, moves = flights(self.opened.cells.centers(tails), ends)
        across, down = self._doors_at(feet, moves, self.opened.rules.radius - HAIR).reshape(2, -1)
        needs: Needs = across | down
        return needs if heads is None else needs | self._cell_needs(heads)

    def start_at(self, point: Vector) -> int:
        """The cell on which one starts from a place, or NO_CELL if nobody can stand there while the doors are shut."""
        place = locate(self.shut, onto_the_mesh(self.shut, point))
        cells = self._in_opened(np.array([place.cell] * is_free(self.shut, place), np.int64))
        return int(cells[0]) if len(cells) else NO_CELL

    def cells_of(self, point: Vector, path: str | None = None) -> Ints:
        """The cells from which a place is reached, or the object at it."""
        grid = self.opened.grid
        place = locate(grid, onto_the_mesh(grid, point))
        own = np.array([place.cell] * is_free(grid, place), np.int64)
        if path is None:
            return own
        beside = self._in_opened(cells_beside(self.shut, path))
        return np.union1d(own, beside if len(beside) or not self.doors else cells_beside(grid, path))

    @cached_property
    def key_cells(self) -> dict[str, Ints]:
        """The cells from which each key is picked up."""
        return {key: self._cells_of_key(key) for key in self.opens}

    def _cells_of_key(self, key: str) -> Ints:
        level = self.subject.scene
        point = level._inner.place_of(key)
        if not level[key]._inner.live or height_warnings(self.shut, {"key": key}):
            return np.empty(0, np.int64)
        if len(beside := self._in_opened(cells_beside(self.shut, key))):
            return beside
        # A lever beside its door is pulled from where one can stand while that is shut. A key in a chest is not.
        own = set(self.subject.level._inner.solids_under(key))
        is_inside = any(solid not in own for _, solid, _ in probes.contacts(self._index, None, np.array([point]), 0.0))
        grid = self.opened.grid if is_inside else self.shut
        nearest = snapped(grid, locate(grid, point))
        if not is_free(grid, nearest):
            return np.empty(0, np.int64)
        cells = np.array([nearest.cell] * self._is_in_reach(key, grid._inner.cells.center(nearest.cell)), np.int64)
        return cells if is_inside else self._in_opened(cells)

    @property
    def arms_reach(self) -> float:
        """From how far a key is picked up, as seen from above."""
        return self.opened.rules.radius + max(_ARMS_LENGTH, self.opened.cells.layout.width)

    def _is_in_reach(self, key: str, feet: Vector) -> bool:
        rules, point = self.subject.rules, self.subject.scene._inner.place_of(key)
        distance = math.dist(feet[::2], point[::2])
        heights = [point[1], *(y for solid in self.subject.scene._inner.solids_under(key) for y in solid.bounds[1::3])]
        up = max(FAR, rules.raised.top)
        down = _STOOP if rules.ground else up
        if point[1] == 0 and distance < self.opened.cells.layout.width:
            down = math.inf  # People write 0 when they do not know how high the ground is.
        return distance <= self.arms_reach and min(heights) - feet[1] <= up and feet[1] - max(heights) <= down

    @cached_property
    def _carried(self) -> list[str]:
        """The keys that may block until they are reached, and are then gone."""
        return [key for key in self.opens if self._is_carried(key)]

    def _is_carried(self, key: str) -> bool:
        subject, tree = self.subject, self.subject.scene._inner.tree
        own = self._scanned_solids.intersection(subject.level._inner.solids_under(key))
        if not own or any(tree.paths[member] in self.key_of for member in tree.family(tree.find(key))):
            return False
        bounds = np.array([solid.bounds for solid in own])
        low, high = bounds[:, :3].min(axis=0), bounds[:, 3:].max(axis=0)
        if (high - low).max() > _LARGEST_CARRIED:
            return False
        # One that is stood on, as a pressure plate is, may be all the floor that there is.
        cells = subject.cells.under(low, high)
        cells = cells[subject.cells.walkable[cells]]
        return not (subject.rules.ground and len(cells)) or own.isdisjoint(subject.ground_under(cells)[1])

    @cached_property
    def _scanned_solids(self) -> set[Solid]:
        return set(self.subject.index.solids(self.subject.rules.layers))

    @cached_property
    def _bits(self) -> dict[Any, int]:
        """The door that each collider is part of. Of doors within doors, that is the innermost. A key has its own."""
        level, tree = self.subject.level, self.subject.scene._inner.tree
        by_path: dict[str, int] = {}
        for key in self._carried:
            by_path |= {tree.paths[member]: self.opens[key] for member in tree.family(tree.find(key))}
        for number, door in sorted(enumerate(self.doors), key=lambda pair: len(pair[1])):
            by_path |= {tree.paths[member]: 1 << number for member in tree.family(tree.find(door))}
        solids = self.subject.index.solids(self.subject.rules.layers) if self.doors else []
        return {solid: by_path[path] for solid in solids if (path := level._inner.owners[solid].path) in by_path}

    @cached_property
    def _index(self) -> Index:
        return Index(list(self._bits))

    @property
    def _reach(self) -> float:
        return self.opened.rules.radius + _ROUNDING * self.opened.cells.layout.width

    def _doors_at(self, feet: Floats, moves: Floats | None, reach: float) -> Needs:
        """The doors that the character touches on each of n moves, or else the nearest that is within `reach`."""
        needs, rules = np.zeros(len(feet), object), self.opened.rules
        if not self._bits or not len(feet):
            return needs
        body = rules.bodies[0]
        rise = max(rules.raised.top - rules.radius - body.lift, 0.0) if rules.ground else body.rise
        contacts = body._replace(layers=self.subject.rules.layers, radius=max(reach, 0.0), rise=rise).contacts(
            self._index, feet, moves
        )
        nearest = np.full(len(feet), math.inf)
        for row, _, gap in contacts:
            nearest[row] = min(nearest[row], gap)
        for row, solid, gap in contacts:
            if gap <= max(rules.radius, nearest[row]) + 1e-9:
                needs[row] |= self._bits[solid]
        return needs

    def _cell_needs(self, cells: Ints) -> Needs:
        needs = np.zeros(len(cells), object)
        if self.doors:
            rows = np.flatnonzero(self._in_shut(cells) == NO_CELL)
            needs[rows] = self._doors_at(self.opened.cells.centers(cells[rows]), None, self._reach)
        return needs

    def _in_shut(self, cells: Ints) -> Ints:
        return _twins(cells, self.opened.grid, self.shut)

    def _in_opened(self, cells: Ints) -> Ints:
        twins = _twins(cells, self.shut, self.opened.grid)
        return twins[twins != NO_CELL]


def _twins(cells: Ints, own: Grid, other: Grid) -> Ints:
    """The walkable cell of another scan that is the same surface as each of these, or NO_CELL."""
    points, theirs = own._inner.cells.centers(cells), other._inner.cells
    twins = theirs.at(points)
    return np.where(theirs.walkable[twins] & (np.abs(theirs.heights[twins] - points[:, 1]) <= SUNK), twins, NO_CELL)
