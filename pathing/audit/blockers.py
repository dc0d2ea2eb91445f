"""What blocks a cell: the scan's own tests, made again for a few cells and kept apart by object."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from pathing.audit.subject import Subject
from pathing.cells.neighbours import NO_CELL
from pathing.grid import Grid
from scene.physics.parts import TOUCH
from scene.shapes.solids import Solid
from scene.support.arrays import Ints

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
    return (Blocker("outside"),) if cell == NO_CELL else blockers_of(Subject(grid), np.array([cell]))[0]


def join_phrases(phrases: Sequence[Blocker | str], most: int = 3) -> str:
    rest = len(phrases) - most
    return "; ".join(map(str, phrases[:most])) + (f"; and {rest:,} more" if rest > 0 else "")


def blockers_of(subject: Subject, cells: Ints) -> list[tuple[Blocker, ...]]:
    """`blockers_at` for cells inside the grid."""
    answers: list[tuple[Blocker, ...]] = [()] * len(cells)
    blocked = np.flatnonzero(~subject.cells.walkable[cells])
    found: list[dict[str | None, Blocker]] = [{} for _ in blocked]
    if subject.grid.scene is not None and len(blocked):
        for row, blocker in _reasons(subject, cells[blocked]):
            found[row].setdefault(blocker.object, blocker)
    for position, own in zip(blocked.tolist(), found, strict=True):
        answers[position] = tuple(own.values()) or (Blocker("marked"),)
    return answers


def step_blockers(subject: Subject, tails: Ints, heads: Ints) -> list[tuple[Blocker, ...]]:
    """Why each of n steps is barred, given the walkable cells at its two ends."""
    if subject.grid.scene is None or not len(tails):
        return [(Blocker("marked"),)] * len(tails)
    found: list[dict[Blocker, None]] = [{} for _ in tails]
    for row, solid in subject.swept(subject.rules.swept, tails, heads):
        found[row][_blocker(subject, "thin", solid)] = None
    rises = subject.cells.heights[heads] - subject.cells.heights[tails]
    _, upper_ground = subject.ground_under(np.where(rises < 0, tails, heads))
    return [
        tuple(own) or (_blocker(subject, "ledge", ground, rise=rise),)
        for own, ground, rise in zip(found, upper_ground, np.abs(rises).round(6).tolist(), strict=True)
    ]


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
    if rules.ground:
        for row, (normal_y, solid) in enumerate(zip(*subject.ground_under(cells), strict=True)):
            if rules.follows_floor and row in touched:
                continue  # A wall often has no floor under it, which is beside the point.
            if solid is None:
                voids.add(row)
                yield row, Blocker("no_ground")
            elif not rules.gentle(normal_y):
                yield row, _blocker(subject, "steep", solid, slope=math.degrees(math.acos(min(abs(normal_y), 1.0))))
            elif solid.layer in rules.forbidden:
                yield row, _blocker(subject, "cost", solid)
            elif rules.follows_floor:
                yield row, _blocker(subject, "off_floor", solid)
    for row, solid, depth in overlaps:
        if row not in voids:
            yield row, _blocker(subject, "overlap", solid, depth=None if depth == math.inf else depth)
    if not rules.ground:
        for row, solid, _ in subject.contacts(rules.bodies[0]._replace(layers=rules.forbidden), feet):
            yield row, _blocker(subject, "cost", solid)
