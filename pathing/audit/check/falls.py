"""Where a character ends up when it walks on past the edge of the walkable cells.

From each cell with a missing step, its body is pushed that way in short strides. It follows the ground, slides down
what is too steep, and falls wherever the whole of it clears the way down. Only colliders stop it, so this holds however
far the cells keep from a brink. Where it lands on ground that has no cell, it walks about in search of one.
"""

import math
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from pathing.audit.check.nooks import NO_NOOK, Strides, explored
from pathing.audit.subject import Subject, patrolling
from pathing.cells.neighbours import DX, DZ, NO_CELL
from pathing.cells.steps import ALL_STEPS
from pathing.scan.rules import HAIR, USUAL_STEP, WIDEST_CRACK, Body
from scene.physics import probes
from scene.support.arrays import Bools, Floats, Ints
from scene.support.values import folded

# How a push ends.
STOPPED = 0  # Against something.
WALKED = 1  # On a cell, without a fall.
STEPPED = 2  # The same, over an obstacle that is no higher than a step.
LANDED = 3  # On a cell, after a fall.
STUCK = 4  # After a fall, in a nook that has no cell and no way out.
LOST = 5  # After a fall, where there is no cell and the body cannot be followed.
VOID = 6
OFF_GRID = 7  # On ground that goes on beyond the grid.
STRAYED = 8  # Against something, far out on a low obstacle, where it could turn and go anywhere.
_UP = np.array([0.0, 1.0, 0.0])
_WAYS = np.column_stack([DX, np.zeros(8), DZ]) / np.hypot(DX, DZ)[:, None]
_MOST_LANES = 4  # Pushes side by side from one cell, for a body that is narrower than the cells.
_TURNS = np.radians([0.0, -15.0, 15.0])
_AT_ONCE = 1 << 16


class Falls(NamedTuple):
    """A row for each push that was not stopped."""

    tails: Ints
    heads: Ints  # The cell that it ends on, or NO_CELL.
    outcomes: Ints
    brinks: Floats  # (n, 3): where it last stood before its first fall.
    ends: Floats  # (n, 3)
    depths: Floats  # Metres: the deepest of its falls, short of the void.
    nooks: Ints  # A number that those share which are stuck in the same place, or NO_NOOK.

    def where(self, rows: Bools | Ints) -> "Falls":
        return Falls(*(column[rows] for column in self))  # type: ignore[arg-type]


def falls_of(subject: Subject) -> Falls:
    """Push from every edge of a grid. One that has no ground has nothing to fall from, and so no rows."""
    pusher = _Pusher(subject)
    tails, directions = pusher.edges()
    batches = (slice(first, first + _AT_ONCE) for first in range(0, max(len(tails), 1), _AT_ONCE))
    parts = [part for rows in batches for part in pusher.tried(tails[rows], directions[rows])]
    return pusher.followed(_joined(parts))


def _joined(parts: list[Falls]) -> Falls:
    return Falls(*map(np.concatenate, zip(*parts, strict=True)))


class _Pusher:
    def __init__(self, subject: Subject) -> None:
        rules = self.rules = subject.rules
        self.subject, self.cells, self.width = subject, subject.cells, subject.cells.layout.width
        # What patrols can be stood on, but is not always there to stop anyone.
        moving = patrolling(subject.level)
        self.index = subject.index.edited(moving, ()) if moving else subject.index
        self.layers = (*rules.ground, *rules.bodies[0].layers, *rules.forbidden)
        self.step = subject.grid.settings.get("max_step", USUAL_STEP)
        self.radius = max(rules.radius, WIDEST_CRACK / 2 + HAIR)
        self.falling = _slimmed(rules.raised._replace(layers=self.layers, radius=self.radius))
        self.axis = Body(self.layers, 0.0, self.step + HAIR, max(rules.raised.top - self.step - HAIR, 0.0))
        self.character = _slimmed(rules.bodies[0])
        lift = self.step + HAIR + self.character.radius
        self.stepping = self.character._replace(
            lift=lift, rise=max(self.character.top - self.character.radius - lift, 0.0)
        )
        self.sole = Body(self.character.layers, HAIR, 0.0, 0.0)
        self.flank = self.axis._replace(layers=self.character.layers)
        self.bodies = [
            _slimmed(body) for body in (*rules.bodies[1:], self.axis) if body.layers and body not in rules.headroom
        ]
        self.bodies += [Body(rules.forbidden, 0.0, 0.0, rules.raised.top)] * bool(rules.forbidden)
        # Cells may lie right against ground that is no obstacle. The body meets that once it has got clear of it.
        firm = {folded(layer) for body in rules.bodies if body.radius for layer in body.layers}
        self.against_ground = self.falling._replace(
            layers=tuple(one for one in rules.ground if folded(one) not in firm)
        )
        self.stride = max(self.radius / 2, self.width / 8)
        self.reach = 2 * self.radius + 3 * self.width  # From the last cell to where the body is past the brink.
        self.bottom = subject.index.bounds(self.layers)[:, 1].min(initial=math.inf) - rules.raised.top - 1

    def edges(self) -> tuple[Ints, Ints]:
        """Each cell, with each direction in which it has no step."""
        cells, steps = self.cells, self.subject.grid._inner.graph().steps
        stands = cells.walkable & bool(self.rules.ground)
        if self.rules.is_graph:  # Whose nodes may be walkable with no ground under them.
            nodes = np.flatnonzero(stands)
            stands[nodes] = np.isfinite(self._ground(cells.centers(nodes))[0])
            onto_ground = [cells.of_neighbours(stands.view(np.uint8), way, 0) << way for way in range(8)]
            steps = steps & np.bitwise_or.reduce(onto_ground)
        edges = np.flatnonzero(stands & (steps != ALL_STEPS))
        rows, directions = np.nonzero(steps[edges, None] >> np.arange(8) & 1 == 0)
        return edges[rows], directions

    def tried(self, tails: Ints, directions: Ints) -> tuple[Falls, Falls]:
        """Push straight on, and then with better aim wherever only the body's width kept it from a fall."""
        lanes = min(math.ceil(self.width / (2 * self.radius) - 1e-6), _MOST_LANES)
        asides = np.tile(((np.arange(lanes) + 0.5) / lanes - 0.5) * self.width, len(tails))
        tails, directions = np.repeat(tails, lanes), np.repeat(directions, lanes)
        ways = _WAYS[directions]
        first = self._pushed(tails, ways, asides)
        # A push next to one that fell would only find the same brink.
        fell = np.isin(first.outcomes, (LANDED, VOID))
        covered = [8 * tails[fell] + (directions[fell] + turn) % 8 for turn in (-1, 1)]
        stopped = np.flatnonzero((first.outcomes == STOPPED) & ~np.isin(8 * tails + directions, covered))
        rows = stopped[self._sees_a_drop(first.ends[stopped], ways[stopped])]
        count = min(math.ceil(4 * self.width / lanes / self.radius - 1e-6), 4)
        aims = np.array(list(product(np.linspace(-0.5, 0.5, 2 * count + 1) * self.width / lanes, _TURNS)))
        shifts, turns = np.tile(aims, (len(rows), 1)).T
        rows = np.repeat(rows, len(aims))
        turned = ways[rows] * np.cos(turns)[:, None] + _across(ways[rows]) * np.sin(turns)[:, None]
        second = self._pushed(tails[rows], turned, asides[rows] + shifts)
        return first.where(first.outcomes != STOPPED), second.where(np.isin(second.outcomes, (LANDED, LOST, VOID)))

    def followed(self, falls: Falls) -> Falls:
        """Walk on from where bodies are lost. Each then has a row for every region that it gets to, or is stuck."""
        lost = np.flatnonzero(falls.outcomes == LOST)
        if not len(lost):
            return falls
        nooks, exits, is_closed, brinks = explored(falls.ends[lost], self.stride / 2, self.step, self._strode)
        is_stuck = is_closed[nooks]
        falls.outcomes[lost[is_stuck]] = STUCK
        falls.nooks[lost[is_stuck]] = nooks[is_stuck]
        regions = self.subject.grid._inner.graph().regions
        exits = exits[np.unique(np.column_stack([exits[:, 0], regions[exits[:, 1]]]), axis=0, return_index=True)[1]]
        firsts, lasts = np.searchsorted(exits[:, 0], [nooks, nooks + 1])
        counts = lasts - firsts
        own_exits = np.arange(counts.sum()) + np.repeat(lasts - counts.cumsum(), counts)
        landed = falls.where(np.repeat(lost, counts))
        landed.heads[:] = exits[own_exits, 1]
        landed.outcomes[:] = LANDED
        # One row for each region that it is entered from, since a gap is measured by its rows' cells.
        ways_in = np.unique(np.column_stack([nooks, regions[falls.tails[lost]]]), axis=0, return_index=True)[1]
        ways_in = ways_in[np.isfinite(brinks[nooks[ways_in], 0])]
        void = falls.where(lost[ways_in])
        void.brinks[:] = brinks[nooks[ways_in]]
        void.outcomes[:] = VOID
        return _joined([falls.where(np.delete(np.arange(len(falls.tails)), lost[counts > 0])), landed, void])

    def _strode(self, feet: Floats, moves: Floats) -> Strides:
        """Take one stride from each place, along ground that stays where it is."""
        feet, count = feet.copy(), len(feet)
        rows = self._moved(feet, np.arange(count), moves, np.zeros(count, dtype=bool))[0]
        ends = feet[rows]
        depths, normals = self._ground(ends)
        lift, down = self.step + HAIR, np.tile(-_UP, (len(ends), 1))
        to_firm_ground = probes.cast(self.index, self.rules.ground, ends + _UP * lift, down, math.inf)[0] - lift
        is_level = depths <= lift
        # Over a brink it goes on at the same height, until the whole of it clears the way down.
        drops = np.zeros(len(rows), dtype=bool)
        drops[~is_level] = self._lowered(
            ends.copy(), np.flatnonzero(~is_level), depths[~is_level], np.ones((~is_level).sum())
        )
        is_void = drops & np.isinf(depths)
        is_open = np.where(
            is_level, (to_firm_ground > depths + HAIR) | (self.cells.at(ends) == NO_CELL), drops & ~is_void
        )
        # A steep face is no foothold, so the next step is measured from where the body last stood.
        stands = is_level & self.rules.gentle(normals[:, 1])
        ends[stands, 1] -= depths[stands]
        heads = np.full(len(rows), NO_CELL)
        heads[stands] = self._cells_under(ends[stands], normals[stands])
        is_open |= self._link_starts.query(ends)[0] <= self.reach
        return Strides(rows, ends, heads, is_open, is_void)

    @cached_property
    def _link_starts(self) -> Any:
        """A tree of where links begin. The grid drops one that begins on no cell, but a player could take it."""
        from scipy.spatial import cKDTree

        links = self.subject.scene._inner.active_links()
        return cKDTree(np.reshape([end for _, link, ends in links for end in ends[: 1 + link.both_ways]], (-1, 3)))

    def _sees_a_drop(self, feet: Floats, ways: Floats) -> Bools:
        """Whether a body with no width could go on from each place until it had nothing to stand on."""
        sees = np.zeros(len(feet), dtype=bool)
        rows = np.arange(len(feet))
        for distance in (2 * self.radius, self.reach):
            rows = rows[~self._touching(self.axis, feet[rows], ways[rows] * distance)]
            sees[rows] |= self._ground(feet[rows] + ways[rows] * distance)[0] > self.step + distance * self.rules.grade
        return sees

    def _pushed(self, tails: Ints, ways: Floats, asides: Floats) -> Falls:
        """Push each body from `asides` metres beside its cell's centre, until it is stopped or has got somewhere."""
        count, feet, ways = len(tails), self.cells.centers(tails), ways.copy()
        heads, nooks = np.full(count, NO_CELL), np.full(count, NO_NOOK)
        found = Falls(tails, heads, np.full(count, STOPPED), feet.copy(), feet, np.zeros(count), nooks)
        is_cramped = self._touching(self.against_ground, feet)
        left = np.full(count, self.reach)
        stood = feet[:, 1].copy()  # The height at which it last stood,
        slid = stood - self.step  # and that of the lowest steep ground since.
        strides = np.full(count, self.stride)
        has_hung = np.zeros(count, dtype=bool)
        has_stepped = np.zeros(count, dtype=bool)
        has_sunk = np.zeros(count, dtype=bool)
        has_strayed = np.zeros(count, dtype=bool)
        rows = np.flatnonzero(asides)
        moved = self._moved(feet, rows, _across(ways[rows]) * asides[rows, None], is_cramped)[0]
        live = np.concatenate([np.flatnonzero(asides == 0), moved])
        while len(live):
            live, steps_over = self._moved(feet, live, ways[live] * strides[live, None], is_cramped)
            has_stepped[live] |= steps_over
            left[live] -= strides[live]
            depths, normals = self._ground(feet[live])
            is_steep = np.isfinite(depths) & ~self.rules.gentle(normals[:, 1])
            grounds = feet[live, 1] - depths
            is_down = self._lowered(feet, live, depths, np.where(is_steep, normals[:, 1], 1.0))
            # Once well over a brink it edges on, so as not to miss a hole that it only just fits.
            hangs = ~is_down & ~is_steep
            strides[live] = np.where(hangs & has_hung[live], self.stride / 3, self.stride)
            has_hung[live] = hangs

            slides = is_steep & (grounds < slid[live] - HAIR)
            rows, downhill = live[slides], normals[slides] * (1, 0, 1)
            ways[rows] = downhill / np.linalg.norm(downhill, axis=1, keepdims=True)
            slid[rows], left[rows] = grounds[slides], self.reach

            is_void = is_down & np.isinf(depths)
            found.outcomes[live[is_void]] = VOID

            stands = is_down & ~is_void & ~is_steep
            rows, fall = live[stands], stood[live[stands]] - grounds[stands]
            has_fallen = fall > self.step + HAIR
            found.depths[rows] = np.maximum(found.depths[rows], fall * has_fallen)
            left[rows[has_fallen]] = self.reach
            stood[rows] = grounds[stands]
            slid[rows] = stood[rows] - self.step
            fallen = rows[(found.depths[rows] > 0) & ~has_sunk[rows]]
            has_sunk[fallen] = self._fits(feet[fallen], found.depths[fallen])
            level = rows[found.depths[rows] == 0]
            found.brinks[level] = feet[level]
            heads = self._cells_under(feet[rows], normals[stands])
            found.heads[rows] = np.where(heads == tails[rows], NO_CELL, heads)

            # A low obstacle is crossed however wide it is, as long as that is within the grid.
            rows = level[(left[level] <= 0) & (self.cells.at(feet[level]) != NO_CELL)]
            rows = rows[self._touching(self.sole, feet[rows])]
            has_stepped[rows] = has_strayed[rows] = True
            left[rows] = self.reach
            live = live[~is_void & (found.heads[live] == NO_CELL) & (left[live] > 0)]
        self._settle(found, has_sunk, is_spent=(left <= 0) & (feet[:, 1] == stood))
        found.outcomes[has_stepped & (found.outcomes == WALKED)] = STEPPED
        rows = np.flatnonzero(has_strayed & (found.outcomes == STOPPED))
        found.outcomes[rows[self._cells_near(found.ends[rows]) == NO_CELL]] = STRAYED
        return found

    def _fits(self, feet: Floats, depths: Floats) -> Bools:
        """Whether whole bodies are down. Their narrow feet may dip into a hole that is too small for the rest."""
        fits = depths > self.falling.lift
        ball = Body(self.layers, self.falling.radius, self.radius + HAIR, 0.0)
        fits[~fits] = ~self._touching(ball, feet[~fits])
        return fits

    def _settle(self, found: Falls, has_sunk: Bools, is_spent: Bools) -> None:
        """Fill in the outcomes. A body that has fallen beside the cells may turn to reach one."""
        has_fallen = (found.depths > 0) & (found.outcomes != VOID)
        rows = np.flatnonzero(has_fallen & (found.heads == NO_CELL))
        found.heads[rows] = self._cells_near(found.ends[rows])
        found.outcomes[is_spent & (self.cells.at(found.ends) == NO_CELL) & (found.outcomes != VOID)] = OFF_GRID
        found.outcomes[has_fallen & has_sunk] = LOST
        is_on_a_cell = found.heads != NO_CELL
        found.outcomes[is_on_a_cell] = np.where(has_fallen[is_on_a_cell], LANDED, WALKED)

    def _cells_near(self, feet: Floats) -> Ints:
        """A walkable cell that is a short straight walk from each place, or NO_CELL."""
        cells = np.full(len(feet), NO_CELL)
        for distance in np.arange(self.width, self.radius + 2 * self.width, self.width):
            rows = np.flatnonzero(cells == NO_CELL)
            places = (feet[rows, None] + _WAYS * distance).reshape(-1, 3)
            rows = np.repeat(rows, len(_WAYS))
            found = self._cells_under(places, np.tile(_UP, (len(rows), 1)), feet[rows])
            cells[rows[found != NO_CELL]] = found[found != NO_CELL]
        return cells

    def _moved(self, feet: Floats, rows: Ints, moves: Floats, is_cramped: Bools) -> tuple[Ints, Bools]:
        """Move those bodies whose way is clear. Returns their rows, and whether each had to step over something."""
        for body in self.bodies:
            is_clear = ~self._touching(body, feet[rows], moves)
            rows, moves = rows[is_clear], moves[is_clear]
        steps_over = self._touching(self.character, feet[rows], moves)
        is_clear = ~steps_over
        is_clear[steps_over] = self._clears_a_step(feet[rows[steps_over]], moves[steps_over])
        rows, moves, steps_over = rows[is_clear], moves[is_clear], steps_over[is_clear]
        touches = self._touching(self.against_ground, feet[rows], moves)
        is_cramped[rows] &= touches
        is_clear = ~touches | is_cramped[rows]
        feet[rows[is_clear]] += moves[is_clear]
        return rows[is_clear], steps_over[is_clear]

    def _clears_a_step(self, feet: Floats, moves: Floats) -> Bools:
        """Whether nothing higher than a step is in the way. The flanks meet low walls that a round foot misses."""
        aside = _across(moves) * self.character.radius / np.maximum(np.linalg.norm(moves, axis=1, keepdims=True), HAIR)
        is_clear = np.ones(len(feet), dtype=bool)
        for body, starts in ((self.stepping, feet), (self.flank, feet + aside), (self.flank, feet - aside)):
            is_clear[is_clear] = ~self._touching(body, starts[is_clear], moves[is_clear])
        return is_clear

    def _lowered(self, feet: Floats, rows: Ints, depths: Floats, flatness: Floats) -> Bools:
        """Let bodies down to the ground, or as near to a steep face as they fit. Returns whose way was clear."""
        clearance = np.maximum(self.radius / np.maximum(flatness, 1e-3) - self.falling.lift + HAIR, 0.0)
        is_steep = flatness < 1
        drops = np.where(is_steep, np.maximum(depths - clearance, 0.0), np.minimum(depths, feet[rows, 1] - self.bottom))
        is_clear = np.ones(len(rows), dtype=bool)
        far = drops > np.where(is_steep, 0.0, self.step)
        is_clear[far] = ~self._touching(self.falling, feet[rows[far]], -_UP * drops[far, None])
        feet[rows[is_clear], 1] -= drops[is_clear]
        return is_clear

    def _touching(self, body: Body, feet: Floats, moves: Floats | None = None) -> Bools:
        return body.touching(self.index, feet, moves) if body.layers and len(feet) else np.zeros(len(feet), dtype=bool)

    def _ground(self, feet: Floats) -> tuple[Floats, Floats]:
        """How far under each place the next surface is, which may be a step above it or infinitely far; its normal."""
        lift = self.step + HAIR
        down = np.tile(-_UP, (len(feet), 1))
        distances, normals, _ = probes.cast(self.subject.index, self.layers, feet + _UP * lift, down, math.inf)
        return distances - lift, normals

    def _cells_under(self, feet: Floats, normals: Floats, seen_from: Floats | None = None) -> Ints:
        """The walkable cell that each place on the ground belongs to, with nothing in between, or NO_CELL."""
        middles = np.insert(self.cells.layout.to_world(self.cells.layout.columns_at(feet)), 1, feet[:, 1], axis=1)
        middles[:, 1] -= ((middles - feet) * normals).sum(axis=1) / np.maximum(normals[:, 1], 0.1)
        cells = self.cells.at(middles)
        is_there = (cells != NO_CELL) & self.cells.walkable[cells]
        is_there &= np.abs(self.cells.heights[cells] - middles[:, 1]) <= self.step
        origins = (feet if seen_from is None else seen_from)[is_there]
        is_there[is_there] = ~self._touching(self.axis, origins, self.cells.centers(cells[is_there]) - origins)
        return np.where(is_there, cells, NO_CELL)


def _slimmed(body: Body) -> Body:
    """A body that may graze a wall, as one does that has fallen down its face."""
    return body._replace(radius=body.radius * (1 - 1e-6))


def _across(ways: Floats) -> Floats:
    return np.cross(ways, _UP)
