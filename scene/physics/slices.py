"""Slicing solids with upright planes, which gives the exact profile of the ground along a line."""

import math
from functools import reduce

import numpy as np

from scene.physics.bvh import leaf_parts, next_leaf
from scene.physics.faces import face_count, face_of, unit_normal
from scene.physics.index import Index, Mask, SolidSet
from scene.physics.parts import FIRST_NODE, KIND, Pack
from scene.physics.probes import candidate_pairs
from scene.physics.rays import ray_capsule
from scene.physics.vectors import Vec, load
from scene.shapes.kinds import CAPSULE
from scene.support.arrays import Floats, Ints
from scene.support.kernels import kernel

# The columns of a line: a point and a unit heading, seen from above; and the part of its plane that is wanted,
# from BEGIN to END metres along the heading and from BOTTOM to TOP.
X, Z, HEADING_X, HEADING_Z, BEGIN, END, BOTTOM, TOP = range(8)
# The columns of a slice, which is a straight piece of some surface: its line, its two ends as metres along that
# line (S0 <= S1) and height, and the Y of the surface's unit normal, without its sign.
LINE, S0, Y0, S1, Y1, FLATNESS = range(6)
_IN_PLANE = 1e-9  # Metres.
_ARCS = 24  # Straight pieces to the top of a ball 2 m across. Larger ones get more, to stay as true.


def slices_along(index: Index, mask: Mask, lines: Floats, *, bundle: int = 1, least_flatness: float = 0.0) -> Floats:
    """The slices of all solids on the mask, in any order. They may reach beyond what was wanted.

    Each `bundle` of lines in a row lie close together, so they share their search. Steeper slices may be left out.
    """
    ends = [lines[:, [X, Z]] + lines[:, [HEADING_X, HEADING_Z]] * lines[:, [end]] for end in (BEGIN, END)]
    lows, highs = np.empty((2, len(lines), 3))
    lows[:, ::2], lows[:, 1] = np.minimum(*ends), lines[:, BOTTOM]
    highs[:, ::2], highs[:, 1] = np.maximum(*ends), lines[:, TOP]
    lows = reduce(np.minimum, (lows[first::bundle] for first in range(bundle)))
    highs = reduce(np.maximum, (highs[first::bundle] for first in range(bundle)))

    def sliced(subset: SolidSet, rows: Ints, slots: Ints) -> Floats:
        asked = subset.pack, rows, slots, lines, lows, highs, bundle, float(least_flatness)
        slices = np.empty((32 * bundle * len(rows), 6))
        count = _slice_pairs(*asked, slices)
        if count > len(slices):
            slices = np.empty((count, 6))
            _slice_pairs(*asked, slices)
        return slices[:count]

    parts = [sliced(*job) for jobs in candidate_pairs(index, mask, None, lows, highs) for job in jobs]
    return parts[0] if len(parts) == 1 else np.concatenate([np.empty((0, 6)), *parts])


@kernel(inner=True)
def _in_plane(lines: Floats, line: int, point: Vec) -> Vec:
    """A point as its metres along a line, its height, and its metres to the side.

    Rounding must not choose the side of a point in the plane, or the answer would depend on where the line begins.
    """
    x, z = point[0] - lines[line, X], point[2] - lines[line, Z]
    along_x, along_z = lines[line, HEADING_X], lines[line, HEADING_Z]
    aside = z * along_x - x * along_z
    return x * along_x + z * along_z, point[1], aside if abs(aside) > _IN_PLANE else 0.0


@kernel(inner=True)
def _add(slices: Floats, count: int, line: int, a: tuple[float, float], b: tuple[float, float], flatness: float) -> int:
    """It goes on counting when `slices` is full."""
    if count < len(slices):
        left, right = (a, b) if a[0] <= b[0] else (b, a)
        slices[count, LINE], slices[count, FLATNESS] = line, flatness
        slices[count, S0], slices[count, Y0] = left
        slices[count, S1], slices[count, Y1] = right
    return count + 1


@kernel(inner=True)
def _cut(a: Vec, b: Vec) -> tuple[float, float]:
    """Where an edge crosses the plane."""
    share = a[2] / (a[2] - b[2])
    return a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share


@kernel(inner=True)
def _slice_face(lines: Floats, line: int, face: tuple[Vec, Vec, Vec], slices: Floats, count: int) -> int:
    """An edge that runs along the line is given by both its faces. Any other corner in the plane lies to one side."""
    a, b, c = _in_plane(lines, line, face[0]), _in_plane(lines, line, face[1]), _in_plane(lines, line, face[2])
    if abs(b[2]) > max(abs(a[2]), abs(c[2])):  # Make `a` the corner that is farthest from the plane.
        a, b = b, a
    elif abs(c[2]) > abs(a[2]):
        a, c = c, a
    if max(abs(b[2]), abs(c[2])) <= _IN_PLANE < min(abs(a[2]), abs(b[0] - c[0])):
        first, second = (b[0], b[1]), (c[0], c[1])
    elif (a[2] > 0) == (b[2] > 0) == (c[2] > 0):
        return count
    else:
        if (a[2] > 0) == (b[2] > 0):  # Make `a` the corner that is alone on its side.
            a, c = c, a
        elif (a[2] > 0) == (c[2] > 0):
            a, b = b, a
        first, second = _cut(a, b), _cut(a, c)
    if max(first[0], second[0]) < lines[line, BEGIN] or min(first[0], second[0]) > lines[line, END]:
        return count
    normal = unit_normal(face[0], face[1], face[2])
    return count if normal == (0.0, 0.0, 0.0) else _add(slices, count, line, first, second, abs(normal[1]))


@kernel(inner=True)
def _slice_capsule(lines: Floats, line: int, capsules: Floats, part: int, slices: Floats, count: int) -> int:
    """Its outline is found with rays from above and from below, which lie closer together near its ends."""
    a, b = _in_plane(lines, line, load(capsules, part, 0)), _in_plane(lines, line, load(capsules, part, 3))
    radius = capsules[part, 6]
    span = abs(a[0] - b[0]) + abs(a[1] - b[1]) + 2 * radius  # From this far off, a ray starts outside.
    shadow = (a[0], 0.0, a[2]), (b[0], 0.0, b[2])
    enter = a[0] - span + ray_capsule(shadow[0], shadow[1], radius, (a[0] - span, 0.0, 0.0), (1.0, 0.0, 0.0))[0]
    leave = a[0] + span - ray_capsule(shadow[0], shadow[1], radius, (a[0] + span, 0.0, 0.0), (-1.0, 0.0, 0.0))[0]
    begin, chord = enter + 1e-7, leave - enter - 2e-7
    if not 0 < chord < math.inf:
        return count
    # Where the rays lie must not depend on how much of the line is wanted, or a rescan could differ from a scan.
    arcs = math.ceil(_ARCS * math.sqrt(max(chord / 2, 1.0)))
    first = math.floor(arcs / math.pi * math.acos(min(max(1 - 2 * (lines[line, BEGIN] - begin) / chord, -1.0), 1.0)))
    stop = math.ceil(arcs / math.pi * math.acos(min(max(1 - 2 * (lines[line, END] - begin) / chord, -1.0), 1.0)))
    for up in (1.0, -1.0):
        last, last_flatness = (begin, math.inf), 0.0
        for arc in range(first, stop + 1):
            s = begin + chord * (1 - math.cos(math.pi * arc / arcs)) / 2
            distance, normal = ray_capsule(a, b, radius, (s, a[1] + up * span, 0.0), (0.0, -up, 0.0))
            point, flatness = (s, a[1] + up * (span - distance)), abs(normal[1])
            if math.isfinite(point[1] + last[1]):
                count = _add(slices, count, line, last, point, (flatness + last_flatness) / 2)
            last, last_flatness = point, flatness
    for s in (enter, leave):  # The sides of an upright one, which no ray meets.
        if abs(a[0] - b[0]) + abs(a[2] - b[2]) < 1e-3 * abs(a[1] - b[1]):
            count = _add(slices, count, line, (s, a[1]), (s, b[1]), 0.0)
    return count


@kernel(inner=True)
def _meets_plane(lines: Floats, line: int, low: Vec, high: Vec) -> bool:
    middle = _in_plane(lines, line, ((low[0] + high[0]) / 2, 0.0, (low[2] + high[2]) / 2))
    across = (high[0] - low[0]) * abs(lines[line, HEADING_Z]) + (high[2] - low[2]) * abs(lines[line, HEADING_X])
    return abs(middle[2]) <= across / 2 + 1e-6


@kernel(inner=True)
def _slice_part(
    pack: Pack, kind: int, part: int, lines: Floats, bundle: range, least_flatness: float, slices: Floats, count: int
) -> int:
    if kind == CAPSULE:
        for line in bundle:
            count = _slice_capsule(lines, line, pack.capsules, part, slices, count)
        return count
    for number in range(face_count(kind)):
        face = face_of(pack, kind, part, number)
        if least_flatness == 0 or abs(unit_normal(face[0], face[1], face[2])[1]) >= least_flatness:
            for line in bundle:
                count = _slice_face(lines, line, face, slices, count)
    return count


@kernel
def _slice_pairs(
    pack: Pack,
    rows: Ints,
    slots: Ints,
    lines: Floats,
    lows: Floats,
    highs: Floats,
    bundle_size: int,
    least_flatness: float,
    slices: Floats,
) -> int:
    count = 0
    for pair, solid in enumerate(slots):
        row, kind = rows[pair], pack.solids[solid, KIND]
        low, high = load(lows, row, 0), load(highs, row, 0)
        bundle = range(row * bundle_size, (row + 1) * bundle_size)
        leaf = next_leaf(pack, solid, 0, low, high)
        while leaf:
            node = pack.solids[solid, FIRST_NODE] + leaf
            first, stop = leaf_parts(pack, solid, leaf)
            is_cut = False
            for line in bundle:
                is_cut = is_cut or _meets_plane(lines, line, load(pack.nodes, node, 0), load(pack.nodes, node, 3))
            for part in range(first, stop if is_cut else first):
                count = _slice_part(pack, kind, part, lines, bundle, least_flatness, slices, count)
            leaf = next_leaf(pack, solid, leaf, low, high)
    return count
