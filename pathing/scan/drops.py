"""Finding drops and jumps: the links that the shape of the ground gives."""

import math
from collections.abc import Iterator

import numpy as np

from pathing.cells.cells import Cells
from pathing.cells.links import DROP, JUMP, Links, links_of
from pathing.cells.neighbours import DX, DZ, NO_CELL
from pathing.cells.steps import ALL_STEPS, CELL_WIDTHS
from pathing.scan.bake.agent import voxels_covering
from pathing.scan.rules import HAIR, WIDEST_CRACK, Body, Rules
from pathing.scan.walking import AT, END_Y, LENGTH, ON_LINE, START_Y, by_line, lines_for
from pathing.search.graph import Graph
from scene import Scene
from scene.bake_input import part_of
from scene.bake_parts import JUMP_AREA
from scene.physics import probes
from scene.physics.slices import FLATNESS, S0, S1, Y0, Y1, slices_along
from scene.support.arrays import Bools, Floats, Ints
from scene.support.kernels import kernel

_TINY = 1e-6  # Metres.
_WAYS = np.column_stack([DX, DZ])
_AT_ONCE = 1 << 12


def drops_and_jumps(level: Scene, rules: Rules, cells: Cells) -> list[Links]:
    """Look in each direction in which a cell has no step, and then at any angle between regions still apart.

    Unity jumps only straight out from an edge, so a bake has none of the second kind.
    """
    if not rules.ground or not (rules.max_drop > rules.max_step or rules.max_jump):
        return []
    finder = _Finder(level, rules, cells)
    links = finder.straight_on()
    return [links, *finder.askew(links)] if rules.max_jump and not rules.is_bake else [links]


class _Finder:
    def __init__(self, level: Scene, rules: Rules, cells: Cells) -> None:
        self.level, self.index, self.rules, self.cells = level, level._inner.index, rules, cells
        self.graph = Graph(cells.but(links=None), 8, False)
        self.deepest = max(rules.max_drop, rules.max_step) + _TINY

    def straight_on(self) -> Links:
        """Along each ray, the first drop and every jump for which the way is clear."""
        candidates = np.hstack([np.empty((4, 0), np.int64), *self._marched()])
        tails, heads, directions, kinds = candidates[:, self._clear(candidates[0].copy(), candidates[1].copy())]
        drops = np.flatnonzero(kinds == DROP)
        kept = kinds == JUMP
        kept[drops[np.unique(tails[drops] * 8 + directions[drops], return_index=True)[1]]] = True
        return self._links(tails[kept], heads[kept], kinds[kept])

    def _marched(self) -> Iterator[Ints]:
        """March a ray from each cell in each direction in which it has no step, a column at a time.

        Yields the tails, heads, directions and kinds of the links that the ground allows.
        """
        cells, rules, steps = self.cells, self.rules, self.graph.steps
        edges = np.flatnonzero(cells.walkable & (steps != ALL_STEPS))
        edges = edges[self._generate_links(edges)] if rules.is_bake else edges
        rows, directions = np.nonzero(steps[edges, None] >> np.arange(8) & 1 == 0)
        tails, may_drop = edges[rows], np.full(len(rows), rules.max_drop > rules.max_step)
        bank = min(rules.max_drop, np.ptp(cells.height_range)) / rules.grade
        eroded = voxels_covering(rules.radius, cells.layout.width)
        for count in range(1, max(cells.layout.shape)):
            stride = cells.layout.width * CELL_WIDTHS[directions & 1]
            # How far from a brink the nearest cell that is clear of it may lie. A bake erodes by whole voxels.
            margin = (eroded + 2.5) * stride if rules.is_bake else rules.radius + 1.5 * stride
            may_drop &= count * stride <= 2 * margin + bank
            may_jump = count * stride <= rules.max_jump + _TINY
            faces = cells.in_columns(cells.columns(tails) + count * _WAYS[directions])
            going = (faces != NO_CELL) & (may_drop | may_jump)
            if not going.any():
                return
            faces, margin, span = faces[going], margin[going], count * stride[going]
            tails, directions, may_drop, may_jump = tails[going], directions[going], may_drop[going], may_jump[going]
            hidden_rows, hidden = cells.hidden_in(faces)
            rows, heads = np.append(np.arange(len(faces)), hidden_rows), np.append(faces, hidden)
            fall = cells.heights[tails[rows]] - cells.heights[heads]
            is_drop = may_drop[rows] & (fall > rules.max_step + _TINY)
            is_jump = may_jump[rows] & (steps[heads] >> (directions[rows] ^ 4) & 1 == 0)  # It lands on the far edge.
            tried = self._can_land(heads, fall) & (is_drop | is_jump)
            if not tried.any():
                continue
            rows, heads, is_drop, is_jump = rows[tried], heads[tried], is_drop[tried], is_jump[tried]
            covered, shelf, brink = self._ground_between(tails[rows], heads)
            # A drop is no way to fly over whatever lies before the brink, or at its foot.
            hugs_the_brink = (shelf <= margin[rows]) & (span[rows] - brink <= margin[rows])
            may_drop[rows[is_drop & ~(covered & hugs_the_brink)]] = False
            found = np.where(covered, is_drop & hugs_the_brink, is_jump)
            yield np.array([tails[rows], heads, directions[rows], np.where(covered, DROP, JUMP)])[:, found]

    def _generate_links(self, tails: Ints) -> Bools:
        """Whether the source under each cell of a bake lets drops and jumps start on it."""
        down = np.tile([0.0, -1.0, 0.0], (len(tails), 1))
        origins = self.cells.centers(tails) - down * self.cells.layout.width
        solids = probes.cast(self.index, self.rules.ground, origins, down, math.inf)[2]
        owners = self.level._inner.owners
        return np.array([bool(solid) and part_of(owners[solid]).generates_links for solid in solids], bool)

    def askew(self, links: Links) -> Iterator[Links]:
        """For two regions that no straight link joins, each edge cell's shortest jump from one to the other."""
        from scipy.spatial import cKDTree

        cells, regions = self.cells, self.graph.regions.astype(np.int64)
        joined = regions[links.tails] << 32 | regions[links.heads]
        edges = np.flatnonzero(cells.walkable & (self.graph.steps != ALL_STEPS))
        if regions.max(initial=0) < 1:
            return
        spots = cells.centers(edges)[:, ::2]
        tree = cKDTree(spots)
        for first in range(0, len(edges), _AT_ONCE):
            near = cKDTree(spots[first : first + _AT_ONCE])
            pairs = near.sparse_distance_matrix(tree, self.rules.max_jump + _TINY, output_type="ndarray")
            tails, heads = edges[first + pairs["i"]], edges[pairs["j"]]
            tried = (regions[tails] != regions[heads]) & self._can_land(
                heads, cells.heights[tails] - cells.heights[heads]
            )
            tried[tried] = ~np.isin(regions[tails[tried]] << 32 | regions[heads[tried]], joined, kind="sort")
            tails, heads, length = tails[tried], heads[tried], pairs["v"][tried]
            found = ~self._ground_between(tails, heads)[0]
            found[found] = self._clear(tails[found], heads[found])
            order = np.flatnonzero(found)[np.lexsort((heads[found], length[found].round(9)))]
            shortest = order[np.unique(tails[order] << 32 | regions[heads[order]], return_index=True)[1]]
            yield self._links(tails[shortest], heads[shortest], JUMP)

    def _can_land(self, heads: Ints, fall: Floats) -> Bools:
        return self.cells.walkable[heads] & (fall >= -self.rules.max_step - _TINY) & (fall <= self.deepest)

    def _ground_between(self, tails: Ints, heads: Ints) -> tuple[Bools, Floats, Floats]:
        """For each pair: `covered`, whether ground runs all the way, at most `max_step` under the lower end; `shelf`,
        the metres from the tail to the last gentle ground at the higher end's height; and `brink`, those to the last
        ground of any slope above the lower end.
        """
        found = np.empty((len(tails), 3))
        for first in range(0, len(tails), _AT_ONCE):
            rows = slice(first, first + _AT_ONCE)
            lines, spans = lines_for(self.rules, self.cells.centers(tails[rows]), self.cells.centers(heads[rows]))
            slices, offsets = by_line(slices_along(self.index, self.rules.ground, lines), len(lines))
            _survey(slices, offsets, spans, self.rules.max_step + _TINY, self.rules.least_flatness, found[rows])
        return found[:, 0] > 0, found[:, 1], found[:, 2]

    def _clear(self, tails: Ints, heads: Ints) -> Bools:
        """Whether the character can go straight across at the height of the higher end, and then straight down."""
        rules = self.rules
        starts, ends = self.cells.centers(tails), self.cells.centers(heads)
        above = ends.copy()
        starts[:, 1] = above[:, 1] = np.maximum(starts[:, 1], ends[:, 1])
        hit = Body(rules.ground, 0.0, HAIR, 0.0).touching(self.index, ends, above - ends)
        # Ground that is no obstacle may be touched, as it is by a character that walks beside it.
        slimmer = rules.raised._replace(radius=rules.radius * (1 - 1e-6))
        for body in (*(body for body in rules.bodies if body.radius), slimmer):
            for begin, end in ((starts, above), (ends, above)):
                hit[~hit] = body.touching(self.index, begin[~hit], (end - begin)[~hit])
        return ~hit

    def _links(self, tails: Ints, heads: Ints, kind: Ints | int) -> Links:
        length = np.linalg.norm(self.cells.centers(heads) - self.cells.centers(tails), axis=1)
        factor = self.rules.costs.get(JUMP_AREA, 1.0) if self.rules.is_bake else 1.0
        return links_of(tails, heads, length * factor, kind=kind).where(np.full(len(tails), factor < math.inf))


@kernel(inner=True)
def _between(slices: Floats, row: int, low: float, high: float) -> tuple[float, float]:
    """The stretch of its line along which a slice lies between two heights; with none, it ends before it begins."""
    s0, y0, s1, y1 = slices[row, S0], slices[row, Y0], slices[row, S1], slices[row, Y1]
    if max(y0, y1) < low or min(y0, y1) > high:
        return math.inf, -math.inf
    if y0 == y1:
        return s0, s1
    a, b = min(max((low - y0) / (y1 - y0), 0.0), 1.0), min(max((high - y0) / (y1 - y0), 0.0), 1.0)
    return s0 + (s1 - s0) * min(a, b), s0 + (s1 - s0) * max(a, b)


@kernel
def _survey(
    slices: Floats, offsets: Ints, spans: Floats, max_step: float, least_flatness: float, found: Floats
) -> None:
    for pair in range(len(spans)):
        line, begin, end = int(spans[pair, ON_LINE]), spans[pair, AT], spans[pair, AT] + spans[pair, LENGTH]
        low, high = (
            min(spans[pair, START_Y], spans[pair, END_Y]),
            max(spans[pair, START_Y], spans[pair, END_Y]) + max_step,
        )
        reached, before = begin, -math.inf
        while before < reached < end:
            before = reached
            for row in range(offsets[line], offsets[line + 1]):
                first, last = _between(slices, row, low - max_step, high)
                if first <= reached + WIDEST_CRACK + _TINY:
                    reached = max(reached, last)
        shelf = brink = begin
        for row in range(offsets[line], offsets[line + 1]):
            is_gentle = slices[row, FLATNESS] >= least_flatness
            first, last = _between(slices, row, low + (max_step if is_gentle else HAIR), high)
            if first <= end:
                brink = max(brink, last)
                shelf = (
                    max(shelf, last)
                    if is_gentle and _between(slices, row, high - 2 * max_step, high)[0] <= end
                    else shelf
                )
        found[pair, 0], found[pair, 1], found[pair, 2] = reached >= end - WIDEST_CRACK, shelf - begin, brink - begin
