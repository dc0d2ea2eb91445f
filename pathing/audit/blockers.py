"""What blocks a cell: the scan's own tests, made again for a few cells and kept apart by object."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from pathing.cells.neighbours import NO_CELL
from pathing.grid import Grid
from pathing.scan.rules import HAIR, Body, Rules
from scene import Scene
from scene.physics import probes
from scene.physics.parts import TOUCH
from scene.shapes.solids import Solid
from scene.support.arrays import Bools, Floats, Ints
from scene.support.values import folded

Cause = Literal["overlap", "steep", "no_ground", "off_floor", "cost", "outside", "marked", "thin", "ledge"]


@dataclass(frozen=True)
class Blocker:
    """One reason why a cell cannot be stood on, or a step taken. It prints as a phrase."""

    cause: Cause
    object: str | None = None  # Its path.
    layer: str | None = None
    # For an overlap, the metres by which the object reaches into the tested shape. None when it reaches the middle.
    depth: float | None = None
    slope: float | None = None  # Degrees, for steep ground.
    rise: float | None = None  # Metres, for a ledge.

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
            case "cost":
                return f"{named} has an infinite cost"
        return {"no_ground": "it has no ground", "outside": "it is outside the grid"}.get(
            self.cause, "the grid marks it so, with no object to name"
        )


def blockers_at(grid: Grid, cell: int) -> tuple[Blocker, ...]:
    """Why a cell is blocked, the deepest overlap first. Empty just when it is walkable."""
    if cell == NO_CELL:
        return (Blocker("outside"),)
    return blockers_of(grid, np.array([grid._inner.cells.column(cell)]))[0]


def join_phrases(phrases: Sequence[Blocker | str], most: int = 3) -> str:
    rest = len(phrases) - most
    return "; ".join(map(str, phrases[:most])) + (f"; and {rest:,} more" if rest > 0 else "")


def blockers_of(grid: Grid, cells: Ints) -> list[tuple[Blocker, ...]]:
    """`blockers_at` for (n, 2) cells inside the grid."""
    answers: list[tuple[Blocker, ...]] = [()] * len(cells)
    blocked = np.flatnonzero(~grid.walkable[cells[:, 0], cells[:, 1]])
    found: list[dict[str | None, Blocker]] = [{} for _ in blocked]
    if grid.scene is not None and len(blocked):
        for row, blocker in _tests(grid.scene, Rules.of(grid.settings), grid.center_of(cells[blocked])):
            found[row].setdefault(blocker.object, blocker)
    for position, own in zip(blocked.tolist(), found, strict=True):
        answers[position] = tuple(own.values()) or (Blocker("marked"),)
    return answers


def barred_steps(grid: Grid, direction: int) -> Bools:
    """The cells from which the step in a direction, from 0 to 3, is barred although both its cells are walkable."""
    return np.zeros(grid.shape, dtype=bool) if grid._barred is None else grid._barred & (1 << direction) != 0


def step_blockers(grid: Grid, tails: Ints, heads: Ints) -> list[tuple[Blocker, ...]]:
    """Why each of n steps is barred, given the (n, 2) walkable cells at its two ends."""
    level, rules = grid.scene, Rules.of(grid.settings)
    if level is None or not len(tails):
        return [(Blocker("marked"),)] * len(tails)
    feet, ends = grid.center_of(tails), grid.center_of(heads)
    found: list[dict[Blocker, None]] = [{} for _ in tails]
    for body in rules.swept:
        for row, solid, _ in body_contacts(level, body, feet, ends - feet):
            found[row][Blocker("thin", level._inner.owners[solid].path, level._inner.owners[solid].layer)] = None
    upper = ground_under(level, rules, np.where(feet[:, 1:2] > ends[:, 1:2], feet, ends))[2]
    for own, top, rise in zip(found, upper, np.abs(feet - ends)[:, 1].round(6).tolist(), strict=True):
        if not own:
            path, layer = (level._inner.owners[top].path, level._inner.owners[top].layer) if top else (None, None)
            own[Blocker("ledge", path, layer, rise=rise)] = None
    return [tuple(own) for own in found]


def body_contacts(
    level: Scene, body: Body, feet: Floats, moves: Floats | None = None
) -> list[tuple[int, Solid, float]]:
    """`probes.contacts` for bodies that stand on (n, 3) points."""
    if not body.layers or not len(feet):
        return []
    cores = feet + np.array([0.0, body.lift, 0.0])
    return probes.contacts(level._inner.index, body.layers, cores, body.radius, rise=body.rise, moves=moves)


def ground_under(level: Scene, rules: Rules, feet: Floats) -> tuple[Floats, Floats, list[Solid | None]]:
    """The height, the normal's Y and the solid of the ground at each cell centre; the solid is None over a void."""
    # A blocked cell of a floor has the height of the floor beside it, so its own ground may be a step higher.
    origins = feet + np.array([0.0, rules.max_step + HAIR if rules.follows_floor else HAIR, 0.0])
    origins[:, 1] = np.minimum(origins[:, 1], rules.ground_below)
    down = np.tile([0.0, -1.0, 0.0], (len(feet), 1))
    distance, normal, solids = probes.cast(level._inner.index, rules.ground, origins, down, math.inf)
    return origins[:, 1] - distance, normal[:, 1], solids.tolist()


def _tests(level: Scene, rules: Rules, feet: Floats) -> Iterator[tuple[int, Blocker]]:
    """The reasons for blocked cells, by row, the most telling first."""

    def of(cause: Cause, solid: Solid, **amounts: float | None) -> Blocker:
        return Blocker(cause, level._inner.owners[solid].path, level._inner.owners[solid].layer, **amounts)

    overlaps = [
        (row, solid, math.inf if gap <= TOUCH else max(round(body.radius - gap, 6), 0.0))
        for body in rules.bodies
        for row, solid, gap in body_contacts(level, body, feet)
    ]
    overlaps.sort(key=lambda overlap: (-overlap[2], level._inner.owners[overlap[1]].path))
    touched = {row for row, _, _ in overlaps}
    forbidden = tuple(folded(layer) for layer, cost in rules.costs.items() if cost == math.inf)
    voids = set()
    if rules.ground:
        _, normal_y, solids = ground_under(level, rules, feet)
        for row, solid in enumerate(solids):
            if rules.follows_floor and row in touched:
                continue  # A wall often has no floor under it, which is beside the point.
            if solid is None:
                voids.add(row)
                yield row, Blocker("no_ground")
            elif not rules.gentle(normal_y[row]):
                yield row, of("steep", solid, slope=math.degrees(math.acos(min(abs(normal_y[row]), 1.0))))
            elif solid.layer in forbidden:
                yield row, of("cost", solid)
            elif rules.follows_floor:
                yield row, of("off_floor", solid)
    for row, solid, depth in overlaps:
        if row not in voids:
            yield row, of("overlap", solid, depth=None if depth == math.inf else depth)
    if not rules.ground:
        for row, solid, _ in body_contacts(level, rules.bodies[0]._replace(layers=forbidden), feet):
            yield row, of("cost", solid)
