"""Surfaces: every place in a patch where ground faces up, storey under storey, and whether one could stand there."""

import math
import threading
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pathing.cells.layout import Layout
from pathing.cells.neighbours import DX, DZ, NO_CELL
from pathing.cells.stack import Numbers
from pathing.scan.crossings import COLUMN, HEIGHT, MISS, NORMAL_Y, OWNER, RANK, WAY_X, WAY_Z, find_crossings
from pathing.scan.overlaps import Standing, mark_overlaps
from pathing.scan.patch import Patch, Window
from pathing.scan.rules import HAIR, WIDEST_CRACK, Rules
from pathing.scan.walking import CLEAR, walk
from scene.errors import SceneError
from scene.support.arrays import Bools, Bytes, Floats, Ints
from scene.support.kernels import kernel, signed, unsigned
from scene.support.limits import MAX_CELLS
from scene.support.threads import on_all_cores

NO_PARTNER = -1
FORWARD_STEPS = np.uint8(0b1111)
_NO_ROW = -1
_MOST_IN_A_COLUMN = np.iinfo(np.int16).max
_MOST_CROSSINGS = 1 << 21  # At a time.
_FEWEST_SAMPLES, _MOST_SAMPLES = 32, 4096  # Columns, to estimate how many surfaces there are.
_CRACK = WIDEST_CRACK + 1e-6


class Surfaces(NamedTuple):
    """Arrays with an entry for each surface, by column and then from the top down. The scan's stages fill them in."""

    shape: tuple[int, int]
    first: Numbers  # Column i has the surfaces from `first[i]` up to `first[i + 1]`.
    height: Floats
    rank: NDArray[np.int32]  # Which of the layers with a cost it lies on, from 1; otherwise 0.
    footing: Bools  # Whether the ground alone lets one stand here.
    walkable: Bools  # Whether the obstacles do too.
    partner: NDArray[np.int16]  # (n, 4): its neighbour in directions 0 to 3, counted from the top of that column.
    passable: Bytes  # Bit d is set where the step to that neighbour can be taken, if both are walkable.

    @property
    def standing(self) -> Standing:
        return self.first, self.height, self.partner

    def columns(self) -> Numbers:
        return np.repeat(np.arange(len(self.first) - 1, dtype=np.int32), np.diff(self.first))

    def heads(self, direction: int) -> Numbers:
        """Each surface's neighbour in a direction from 0 to 3, or NO_CELL."""
        beside = np.roll(self.first[:-1], -int(DX[direction] * self.shape[1] + DZ[direction]))
        counts, partner = np.diff(self.first), self.partner[:, direction]
        heads: Numbers = (beside if (counts == 1).all() else beside.repeat(counts)) + partner
        heads[partner == NO_PARTNER] = NO_CELL
        return heads

    def patched(self, window: Window, part: "Surfaces", inner: Window) -> "Surfaces":
        """These surfaces, with those of a window's columns replaced by the `inner` columns of another scan."""
        begins, counts = self.first[:-1].reshape(self.shape).copy(), np.diff(self.first).reshape(self.shape)
        begins[window] = part.first[:-1].reshape(part.shape)[inner] + len(self.height)
        counts[window] = np.diff(part.first).reshape(part.shape)[inner]
        first = _offsets(counts.reshape(-1))
        rows = np.repeat(begins.reshape(-1) - first[:-1], counts.reshape(-1)) + np.arange(first[-1])
        pairs: Any = zip(self[2:], part[2:], strict=True)
        arrays = (np.concatenate(pair).take(rows, axis=0) for pair in pairs)
        return Surfaces(self.shape, first, *arrays)


def empty_surfaces(counts: Numbers) -> Surfaces:
    """Room for so many surfaces in each column of an [x, z] array."""
    first = _offsets(counts.reshape(-1))
    count = int(first[-1])
    footing, walkable = np.empty((2, count), bool)
    rank, partner, passable = np.empty(count, np.int32), np.empty((count, 4), np.int16), np.empty(count, np.uint8)
    return Surfaces(counts.shape, first, np.empty(count), rank, footing, walkable, partner, passable)


def find_surfaces(patch: Patch, rules: Rules) -> Surfaces:
    """The surfaces with their `footing`. Without storeys, a column has only its highest."""
    nx, nz = patch.shape
    storeys = _mean_storeys(patch, rules) if rules.storeys and nx * nz > _FEWEST_SAMPLES * 16 else 1
    if nx * nz > _MOST_SAMPLES * 256:  # Refuse at once what is far beyond the limit.
        check_cell_count(storeys * nx * nz / 1.5, patch)
    lock, cells = threading.Lock(), nx * nz

    def in_strip(rows: slice) -> list[tuple[Numbers, Floats, Numbers, Bools]]:
        nonlocal cells
        parts = _in_patch(patch.part((rows, slice(None))), rules)
        with lock:
            cells += sum(len(height) - int(np.count_nonzero(counts)) for counts, height, *_ in parts)
            check_cell_count(cells, patch)
        return parts

    parts = [part for strip in on_all_cores(in_strip, patch.strips(storeys)) for part in strip]
    counts, height, rank, footing = map(np.concatenate, zip(*parts, strict=True))
    del parts
    if counts.max() > _MOST_IN_A_COLUMN:
        raise SceneError(f"{counts.max():,} surfaces lie over one another; the limit is {_MOST_IN_A_COLUMN:,}")
    partner, passable = np.empty((len(height), 4), np.int16), np.empty(len(height), np.uint8)
    surfaces = Surfaces(patch.shape, _offsets(counts), height, rank, footing, np.empty_like(footing), partner, passable)
    blocked = ~footing
    for body in rules.headroom:
        mark_overlaps(patch, body, surfaces.standing, blocked)
    np.logical_not(blocked, out=footing)
    return surfaces


def check_cell_count(cells: float, patch: Patch) -> None:
    if cells > MAX_CELLS:
        raise SceneError(
            f"with their storeys, {patch.shape[0]:,} x {patch.shape[1]:,} columns hold more than the limit of "
            f"{MAX_CELLS:,} surfaces; make node_radius larger, or scan only the highest with stacked = false and ground"
        )


def _mean_storeys(patch: Patch, rules: Rules) -> float:
    """About how many surfaces a column has, going by coarser columns."""
    (nx, nz), corner = patch.shape, patch.layout.corner
    samples = min(max(nx * nz // 256, _FEWEST_SAMPLES), _MOST_SAMPLES)
    times = min(math.isqrt(nx * nz // samples), nx, nz)
    sample = Patch.of(patch.colliders, Layout(corner, patch.width * times, (nx // times, nz // times)))
    counts = np.concatenate([part[0] for part in _in_patch(sample, rules)])
    return float(counts.mean())


def _offsets(counts: Numbers) -> Numbers:
    first = np.zeros(len(counts) + 1, np.int32)
    np.cumsum(counts, out=first[1:])
    return first


def _in_patch(patch: Patch, rules: Rules) -> list[tuple[Numbers, Floats, Numbers, Bools]]:
    """For runs of columns: how many surfaces each has, and their heights, ranks, and whether they can be stood on."""
    nx, nz = patch.shape
    most = _MOST_CROSSINGS if nx * nz > 1 else np.inf
    crossings = find_crossings(patch, rules.ground, rules.ground_below, ranked=rules.costs, within=_CRACK, most=most)
    if crossings is None:
        halves = (np.s_[: nx // 2, :], np.s_[nx // 2 :, :]) if nx > 1 else (np.s_[:, : nz // 2], np.s_[:, nz // 2 :])
        return [part for half in halves for part in _in_patch(patch.part(half), rules)]
    limits = rules.least_flatness, rules.max_step, _CRACK * max(min(rules.grade, 2.0), 1.0)
    counts, rows, height, rank, footing = _select(crossings, nx * nz, limits, rules.storeys)
    if not footing.all():
        footing[~footing] = _are_kerbs(patch, rules, crossings[rows[~footing]])
    return [(counts, height, rank, footing)]


def _are_kerbs(patch: Patch, rules: Rules, steep: Floats) -> Bools:
    """Whether each steep face gives way to gentle ground, both up and down, within the height of one step."""
    starts = patch.points(steep[:, COLUMN].astype(np.int64), steep[:, HEIGHT])
    fall = steep[:, [WAY_X, NORMAL_Y, WAY_Z]] * (1, 0, 1)
    fall *= rules.widest_kerb / np.linalg.norm(fall, axis=1, keepdims=True)
    low, high, rows = starts[:, 1].copy(), starts[:, 1].copy(), np.arange(len(steep))
    for way in (fall, -fall):
        outcome, landing, crest = walk(patch.colliders, rules, starts[rows], (starts + way)[rows], until_gentle=True)
        low[rows] = np.minimum(low[rows], landing)
        high[rows] = np.maximum(high[rows], np.maximum(landing, crest[:, 1]))
        rows = rows[(outcome == CLEAR) & (high[rows] - low[rows] <= rules.max_step + 1e-6)]
    return np.isin(np.arange(len(steep)), rows)


@kernel(inner=True)
def _precedes(crossings: Floats, a: int, b: int) -> bool:
    """The higher comes first; at one height the flatter, then the higher rank, then the one that faces up."""
    ours = crossings[a, HEIGHT], abs(crossings[a, NORMAL_Y]), crossings[a, RANK], crossings[a, NORMAL_Y]
    return ours > (crossings[b, HEIGHT], abs(crossings[b, NORMAL_Y]), crossings[b, RANK], crossings[b, NORMAL_Y])


@kernel(inner=True)
def _is_inside_out(crossings: Floats, rows: Ints, place: int, above: float) -> bool:
    """Whether a face that looks down, under one at height `above`, is the top of a slab whose winding is reversed.

    Rooms whose faces look inwards cross a column in the same order. So the larger space beside it is taken for the air.
    """
    owner, y = crossings[rows[place], OWNER], crossings[rows[place], HEIGHT]
    for other in rows[place + 1 :]:
        depth = y - crossings[other, HEIGHT]
        if depth >= above - y:
            break
        if crossings[other, OWNER] == owner and depth > HAIR and crossings[other, NORMAL_Y] > 0:
            for top in rows:
                if crossings[top, OWNER] == owner:
                    return bool(crossings[top, NORMAL_Y] < 0)
    return False


@kernel(inner=True)
def _is_underside(crossings: Floats, rows: Ints, place: int) -> bool:
    """A face that looks down is floor if its winding is careless, but not if the ray is leaving its solid there."""
    row = rows[place]
    if crossings[row, NORMAL_Y] > 0:
        return False
    depth, last_up, last_down = 0, np.inf, crossings[row, HEIGHT]
    for other in rows[:place][::-1]:  # A ray through an edge hits both its faces, which count as one.
        y = crossings[other, HEIGHT]
        if crossings[other, OWNER] != crossings[row, OWNER] or (crossings[other, MISS] and not crossings[row, MISS]):
            continue
        if crossings[other, NORMAL_Y] > 0:
            depth, last_up = depth + (abs(y - last_up) > HAIR), y
        else:
            depth, last_down = depth - (abs(y - last_down) > HAIR), y
        if depth > 0:
            return not _is_inside_out(crossings, rows, place, y)
    return False


@kernel(inner=True)
def _is_open_edge(crossings: Floats, rows: Ints, place: int, limits: tuple[float, float, float]) -> bool:
    """Whether a near miss is the edge of gentle ground, and that ground does not go on under the column."""
    least_flatness, _, same_sheet = limits
    row = rows[place]
    if not crossings[row, MISS] or abs(crossings[row, NORMAL_Y]) < least_flatness:
        return False
    for other in rows:
        if not crossings[other, MISS] and abs(crossings[other, HEIGHT] - crossings[row, HEIGHT]) <= same_sheet:
            return False
    return not _is_underside(crossings, rows, place)


@kernel(inner=True)
def _bridges_crack(crossings: Floats, rows: Ints, place: int, limits: tuple[float, float, float]) -> bool:
    """Whether a near miss is the higher edge of a crack that the column falls into."""
    if not _is_open_edge(crossings, rows, place, limits):
        return False
    row = rows[place]
    for later in range(place + 1, len(rows)):
        other = rows[later]
        if crossings[row, HEIGHT] - crossings[other, HEIGHT] > limits[1]:
            break
        along = crossings[row, WAY_X] * crossings[other, WAY_X] + crossings[row, WAY_Z] * crossings[other, WAY_Z]
        opposite = along < -0.5 * crossings[row, MISS] * crossings[other, MISS]
        narrow = crossings[row, MISS] + crossings[other, MISS] <= _CRACK
        if opposite and narrow and _is_open_edge(crossings, rows, later, limits):
            return True
    return False


@kernel(allocates=True)
def _select(
    crossings: Floats, columns: int, limits: tuple[float, float, float], storeys: bool
) -> tuple[Numbers, Ints, Floats, Numbers, Bools]:
    """How many crossings of each column are surfaces. Then, by column and from the top down, their rows, heights and
    ranks, and whether they are gentle.
    """
    counts, kept = np.empty(columns, np.int32), np.empty(len(crossings), np.int64)
    first, following = np.full(columns, _NO_ROW, np.int32), np.empty(len(crossings), np.int32)
    for row in range(len(crossings) - 1, -1, -1):  # Chain the rows of each column together.
        column = unsigned(int(crossings[unsigned(row), COLUMN]))
        following[unsigned(row)], first[column] = first[column], row
    count = _select_by_column(crossings, first, following, limits, storeys, counts, kept, np.empty_like(kept))
    height, rank, gentle = np.empty(count), np.empty(count, np.int32), np.empty(count, np.bool_)
    for surface in range(count):
        row = unsigned(kept[surface])
        height[surface], rank[surface] = crossings[row, HEIGHT], int(crossings[row, RANK])
        gentle[surface] = abs(crossings[row, NORMAL_Y]) >= limits[0]
    return counts, kept[:count], height, rank, gentle


@kernel(inner=True)
def _select_by_column(
    crossings: Floats, first: Numbers, following: Numbers, limits: tuple[float, float, float], storeys: bool,
    counts: Numbers, kept: Ints, rows: Ints,
) -> int:  # fmt: skip
    count = 0
    for column in range(len(first)):
        row = signed(first[column])
        if row != _NO_ROW and following[unsigned(row)] == _NO_ROW and not crossings[unsigned(row), MISS]:
            kept[unsigned(count)], found = row, 1  # A lone hit, as most columns have.
        else:
            size = 0
            while row != _NO_ROW:  # Insertion sort, as a column has few.
                place = size
                while place and _precedes(crossings, row, rows[place - 1]):
                    rows[place], place = rows[place - 1], place - 1
                rows[place] = row
                size += 1
                row = signed(following[row])
            found = _select_in_column(crossings, rows[:size], limits, storeys, kept[count:])
        counts[column] = found
        count += found
    return count


@kernel(inner=True)
def _select_in_column(
    crossings: Floats, rows: Ints, limits: tuple[float, float, float], storeys: bool, kept: Ints
) -> int:
    count, last = 0, np.inf
    for place, row in enumerate(rows):
        if last - crossings[row, HEIGHT] <= (limits[1] if crossings[row, MISS] else 0.0) + 2 * HAIR:
            continue  # Two surfaces this close are one.
        if crossings[row, MISS]:
            is_surface = _bridges_crack(crossings, rows, place, limits)
        else:
            is_surface = not _is_underside(crossings, rows, place)
        if is_surface:
            kept[count], last = row, crossings[row, HEIGHT]
            count += 1
            if not storeys:
                break
    return count
