"""What blocks a cell: the scan's own tests, made again for a few cells and kept apart by object."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from pathing.audit.erosion import are_at_an_edge, eroders
from pathing.audit.graph_causes import node_causes
from pathing.audit.subject import Subject
from pathing.cells.neighbours import NO_CELL
from pathing.grid import Grid
from pathing.routing.ends import Place
from pathing.scan.placing import feet_of
from pathing.scan.rules import HAIR, WIDEST_CRACK, Body
from pathing.scan.walking import GAP, WALL, by_line, lines_for, walk
from scene.bake_input import BLOCKING_VOLUMES, CARVERS, OBSTACLES, area_of
from scene.physics import probes
from scene.physics.parts import TOUCH
from scene.physics.slices import FLATNESS, S0, S1, Y0, Y1, slices_along
from scene.shapes.solids import Solid
from scene.support.arrays import Floats, Ints
from scene.support.values import folded

Cause = Literal[
    "overlap", "headroom", "steep", "no_ground", "off_floor", "cost", "outside", "marked",
    "walled_in", "thin", "ledge", "gap", "near", "not_walkable", "carved", "edge", "island", "eroded"
]  # fmt: skip


@dataclass(frozen=True)
class Blocker:
    """One reason why a cell cannot be stood on, or a step taken. It prints as a phrase."""

    cause: Cause
    object: str | None = None  # Its path.
    layer: str | None = None
    # For an overlap, the metres by which the object reaches into the tested shape. None when it reaches the middle.
    # For a gap in the ground, the metres across it.
    depth: float | None = None
    slope: float | None = None  # Degrees, for steep ground.
    rise: float | None = None  # Metres up to the top of a ledge, or to what leaves no headroom.

    def __str__(self) -> str:
        named = f"{self.object!r} on layer {self.layer!r}"
        match self.cause:
            case "overlap" if self.depth is None:
                return f"{named} covers its centre"
            case "overlap":
                return f"{named} overlaps it by {self.depth:.3g} m" if self.depth else f"{named} just touches it"
            case "steep":
                return f"its ground, {named}, is too steep at {self.slope:.1f} degrees"
            case "off_floor":
                return f"its ground, {named}, cannot be walked to from the floor"
            case "thin":
                return f"{named} stands between two cells"
            case "ledge":
                return f"a ledge of {self.rise:.3g} m" + (f", up to {named}," if self.object else "") + " is too high"
            case "gap":
                return f"a gap in the ground, {self.depth:.3g} m wide, cannot be walked over"
            case "headroom":
                return f"{named} leaves only {self.rise:.3g} m of headroom"
            case "walled_in":
                return f"{named if self.object else 'a sheer drop'} parts it from every walkable cell near it"
            case "cost":
                return f"{named} has an infinite cost"
            case "near":
                return f"{named} is within the agent's radius of it"
            case "eroded":
                return f"the graph's erosion keeps it clear of {named if self.object else 'an edge'}"
            case "not_walkable":
                return f"{named} makes it Not Walkable"
            case "carved":
                return f"{named} carves it out"
        return _PHRASES[self.cause]


_PHRASES = {
    "no_ground": "it has no ground",
    "outside": "it is outside the grid",
    "edge": "an edge or a steep slope is within the agent's radius of it",
    "island": "it is on an island too small to keep, or outside the box that is baked",
    "marked": "the grid marks it so, with no object to name",
}


def blockers_at(grid: Grid, cell: int) -> tuple[Blocker, ...]:
    """Why a cell is blocked, the deepest overlap first. Empty just when it is walkable."""
    return (Blocker("outside"),) if cell == NO_CELL else blockers_of(Subject(grid), np.array([cell]))[0]


def end_blockers(subject: Subject, place: Place) -> tuple[Blocker, ...]:
    """Why an end cannot be stood on: its cell is blocked, or colliders part it from that cell and those round it."""
    if not place.walled_in:
        return blockers_at(subject.grid, place.cell)
    rules, centre = subject.rules, subject.cells.centers(np.array([place.cell]))
    foot = feet_of(subject.index, rules, np.array([place.position]), centre[:, 1], stacked=bool(subject.cells.stack))
    axis = Body(rules.bodies[0].layers, 0.0, 0.0, rules.bodies[0].top)
    walls = [solid for _, solid, _ in subject.contacts(axis, foot, centre - foot)]
    if not walls and foot[0, 1] - centre[0, 1] <= rules.max_step:
        walls = [solid for _, solid in walls_between(subject, foot, centre)]
    return tuple(_blocker(subject, "walled_in", solid) for solid in dict.fromkeys(walls)) or (Blocker("walled_in"),)


def join_phrases(phrases: Sequence[Blocker | str], most: int = 3) -> str:
    rest = len(phrases) - most
    return "; ".join(map(str, phrases[:most])) + (f"; and {rest:,} more" if rest > 0 else "")


def blockers_of(subject: Subject, cells: Ints) -> list[tuple[Blocker, ...]]:
    """`blockers_at` for cells inside the grid."""
    answers: list[tuple[Blocker, ...]] = [()] * len(cells)
    blocked = np.flatnonzero(~subject.cells.walkable[cells])
    found: list[dict[str | None, Blocker]] = [{} for _ in blocked]
    if subject.grid.scene is not None and len(blocked):
        reasons = _bake_reasons if subject.rules.is_bake else _graph_reasons if subject.graph else _reasons
        for row, blocker in reasons(subject, cells[blocked]):
            found[row].setdefault(blocker.object, blocker)
    for position, own in zip(blocked.tolist(), found, strict=True):
        answers[position] = tuple(own.values()) or (Blocker("marked"),)
    return answers


def step_blockers(subject: Subject, tails: Ints, heads: Ints) -> list[tuple[Blocker, ...]]:
    """Why one cannot walk straight between each of n pairs of walkable cells."""
    if subject.grid.scene is None or not len(tails):
        return [(Blocker("marked"),)] * len(tails)
    if subject.graph:
        return _graph_ledges(subject, tails, heads)
    found: list[dict[Blocker, None]] = [{} for _ in tails]
    by_ground = _ground_blockers(subject, tails, heads) if subject.rules.ground else {}
    for row, blocker in by_ground.items():
        found[row].update(dict.fromkeys(blocker))
    for body in subject.rules.swept:
        for row, solid in subject.swept([body], tails, heads):
            # A body that is swept up a ledge hits that ledge, which has been named already.
            if body.layers == subject.rules.bodies[0].layers or row not in by_ground:
                found[row][_blocker(subject, "thin", solid)] = None
    return [tuple(own) or (Blocker("marked"),) for own in found]


def flight_blockers(subject: Subject, tails: Ints, heads: Ints) -> list[tuple[Blocker, ...]]:
    """What is in the way of each of n drops or jumps."""
    found: list[dict[Blocker, None]] = [{} for _ in tails]
    for row, solid in subject.flown(tails, heads):
        found[row][_blocker(subject, "thin", solid)] = None
    return list(map(tuple, found))


def gap_widths(subject: Subject, starts: Floats, ends: Floats) -> list[float]:
    """Between each pair of (n, 3) points, the longest stretch with no gentle ground within a step of their heights."""
    rules, widths = subject.rules, []
    lines, spans = lines_for(rules, starts, ends)
    slices, offsets = by_line(slices_along(subject.index, rules.ground, lines), len(lines))
    for line, begin, length, *heights in spans.tolist():
        own = slices[offsets[int(line)] : offsets[int(line) + 1]]
        low, high = np.sort(own[:, [Y0, Y1]], axis=1).T
        is_near = (high >= min(heights) - rules.max_step) & (low <= max(heights) + rules.max_step)
        own = own[is_near & rules.gentle(own[:, FLATNESS])]
        firsts, lasts = (own[np.argsort(own[:, S0])][:, [S0, S1]] - begin).clip(0, length).T
        covered_to = np.maximum.accumulate(np.append(0.0, lasts))
        widths.append(round(float((np.append(firsts, length) - covered_to).max()), 6))
    return widths


def _ground_blockers(subject: Subject, tails: Ints, heads: Ints) -> dict[int, list[Blocker]]:
    """By row, what stops the scan's own walk from the lower cell of a pair to the upper."""
    cells, rules = subject.cells, subject.rules
    lower, upper = np.where(cells.heights[tails] <= cells.heights[heads], (tails, heads), (heads, tails))
    starts, ends = cells.centers(lower), cells.centers(upper)
    outcome, landing, _ = walk(subject.index, rules, starts, ends)
    rises, (_, tops) = (ends - starts)[:, 1].round(6), subject.ground_under(upper)
    is_ledge = (ends[:, 1] - landing > rules.max_step + 1e-6) | (rises > rules.greatest_rise(cells.layout.width))
    found: dict[int, list[Blocker]] = {}
    gaps = np.flatnonzero(outcome == GAP)
    for row, width in zip(gaps.tolist(), gap_widths(subject, starts[gaps], ends[gaps]), strict=True):
        if width > WIDEST_CRACK:
            found[row] = [Blocker("gap", depth=width)]
    walls = np.flatnonzero((outcome == WALL) & ~is_ledge)
    for row, solid in walls_between(subject, starts[walls], ends[walls]):
        found.setdefault(int(walls[row]), []).append(_blocker(subject, "thin", solid))
    for row in np.flatnonzero(is_ledge & (rises > rules.max_step)).tolist():
        found.setdefault(row, []).append(_blocker(subject, "ledge", tops[row], rise=float(rises[row])))
    return found


def walls_between(subject: Subject, starts: Floats, ends: Floats) -> list[tuple[int, Solid]]:
    """The ground that lies between a step's height and the top of the head, on each of n straight ways."""
    rules = subject.rules
    axis = Body(rules.ground, 0.0, rules.max_step, max(rules.raised.top - rules.max_step, 0.0))
    return [(row, solid) for row, solid, _ in subject.contacts(axis, starts, ends - starts)]


def _ceilings(subject: Subject, feet: Floats) -> dict[tuple[int, Solid], float]:
    """For a row and the ground that hangs low over it, the metres between. A solid that it lies inside is no such."""
    rules, index = subject.rules, subject.index
    if not rules.headroom or not rules.headroom[0].rise:
        return {}
    line = rules.headroom[0]
    rows = np.flatnonzero(line.touching(index, feet) & ~line._replace(rise=0.0).touching(index, feet))
    origins = feet[rows] + np.array([0.0, HAIR, 0.0])
    room, _, solids = probes.cast(index, line.layers, origins, np.tile([0.0, 1.0, 0.0], (len(rows), 1)), line.top)
    origins[:, 1] += np.minimum(room, line.top) + HAIR / 2
    # From inside a hollow mesh, the first face overhead looks up, and the mesh reaches down to the feet.
    tops, normals = probes.drop(index, line.layers, origins)
    is_lid = (normals > 0) & (origins[:, 1] - tops < HAIR)
    return {
        (row, solid): round(metres + HAIR, 6)
        for row, solid, metres, lid in zip(rows.tolist(), solids, room.tolist(), is_lid, strict=True)
        if solid and not (lid and solid.bounds[1] <= feet[row, 1] + HAIR)
    }


def _blocker(subject: Subject, cause: Cause, solid: Solid | None, **amounts: float | None) -> Blocker:
    path, layer = (subject.owner(solid).path, subject.owner(solid).layer) if solid else (None, None)
    return Blocker(cause, path, layer, **amounts)


def _reasons(subject: Subject, cells: Ints) -> Iterator[tuple[int, Blocker]]:
    """The reasons for blocked cells, by row, the most telling first."""
    rules = subject.rules
    feet = subject.cells.centers(cells)
    overlaps = [
        (row, solid, math.inf if gap <= TOUCH else max(round(body.radius - gap, 6), 0.0))
        for body in rules.bodies
        for row, solid, gap in subject.contacts(body, feet)
    ]
    overlaps.sort(key=lambda overlap: (-overlap[2], subject.owner(overlap[1]).path))
    touched = {row for row, _, _ in overlaps}
    voids = set()
    is_surface = ~subject.void[cells] & (subject.cells.stack is not None)
    if rules.ground:
        for row, (normal_y, solid) in enumerate(zip(*subject.ground_under(cells), strict=True)):
            is_slope = is_surface[row] and solid is not None and not rules.gentle(normal_y)
            if rules.follows_floor and row in touched and not is_slope:
                continue  # A wall often has no floor under it, which is beside the point.
            if solid is None:
                voids.add(row)
                yield row, Blocker("no_ground")
            elif not rules.gentle(normal_y):
                yield row, _blocker(subject, "steep", solid, slope=math.degrees(math.acos(min(abs(normal_y), 1.0))))
            elif solid.layer in rules.forbidden:
                yield row, _blocker(subject, "cost", solid)
            elif rules.follows_floor and row not in touched:
                yield row, _blocker(subject, "off_floor", solid)
    ceilings = _ceilings(subject, feet)
    for row, solid, depth in overlaps:
        if (row, solid) in ceilings:
            yield row, _blocker(subject, "headroom", solid, rise=ceilings[row, solid])
        elif row not in voids:
            yield row, _blocker(subject, "overlap", solid, depth=None if depth == math.inf else depth)
    if not rules.ground:
        for row, solid, _ in subject.contacts(rules.bodies[0]._replace(layers=rules.forbidden), feet):
            yield row, _blocker(subject, "cost", solid)


def _graph_reasons(subject: Subject, cells: Ints) -> Iterator[tuple[int, Blocker]]:
    for row, cause, solid, amounts in node_causes(subject.tested, cells):
        yield row, _blocker(subject, cause, solid, **amounts)


def _graph_ledges(subject: Subject, tails: Ints, heads: Ints) -> list[tuple[Blocker, ...]]:
    """A graph tests nothing between its nodes but their heights."""
    rises = (subject.cells.heights[heads] - subject.cells.heights[tails]).round(6)
    _, tops = subject.ground_under(np.where(rises > 0, heads, tails))
    return [
        (_blocker(subject, "ledge", top, rise=rise) if rise > subject.rules.max_step else Blocker("marked"),)
        for top, rise in zip(tops, np.abs(rises).tolist(), strict=True)
    ]


def _bake_reasons(subject: Subject, cells: Ints) -> Iterator[tuple[int, Blocker]]:
    """As `_reasons`, for a NavMesh."""
    rules, feet = subject.rules, subject.cells.centers(cells)
    found: list[tuple[int, Blocker]] = [
        (row, Blocker("no_ground")) for row in np.flatnonzero(subject.void[cells]).tolist()
    ]
    spot = Body((OBSTACLES, BLOCKING_VOLUMES), subject.cells.layout.width / 4, 0.0, 0.0)
    found += [(row, _blocker(subject, "not_walkable", solid)) for row, solid, _ in subject.contacts(spot, feet)]
    for row, (normal_y, solid) in enumerate(zip(*subject.ground_under(cells), strict=True)):
        if solid and not rules.gentle(normal_y):
            found.append(
                (row, _blocker(subject, "steep", solid, slope=math.degrees(math.acos(min(abs(normal_y), 1.0)))))
            )
        elif solid and folded(area_of(subject.owner(solid))) in rules.forbidden:
            found.append((row, _blocker(subject, "cost", solid)))
    found += [
        (row, _blocker(subject, "headroom", solid, rise=room))
        for (row, solid), room in _ceilings(subject, feet).items()
    ]
    inside = Body(rules.ground, 0.0, rules.max_step + HAIR, 0.0)
    found += [(row, _blocker(subject, "overlap", solid)) for row, solid, _ in subject.contacts(inside, feet)]
    near = sorted(eroders(subject, cells), key=lambda pair: subject.owner(pair[1]).path)
    found += [(row, _blocker(subject, "carved" if solid.layer == CARVERS else "near", solid)) for row, solid in near]
    yield from found
    rest = np.setdiff1d(np.arange(len(cells)), [row for row, _ in found])
    for row, is_edge in zip(rest.tolist(), are_at_an_edge(subject, cells[rest]), strict=True):
        yield row, Blocker("edge" if is_edge else "island")
