"""Difference: what `diff` found, and the words for it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from pathing.grid import Grid
from pathing.routing.route import Route
from pathing.wording import describe_character, describe_failure, level_name, position
from scene.support.arrays import Bools, read_only
from scene.support.axes import shown_face
from scene.support.values import Vector
from scene.support.words import counted

_MOST_LINES = 12


@dataclass(frozen=True)
class Change:
    """An object whose edit opened or closed cells, or steps between cells."""

    object: str  # Its path in the new scene, or in the old one if it is gone.
    what: str
    opened: int
    closed: int
    steps: int
    old_object: str | None  # Its path in the old scene, which deleting a namesake can change. None if it is new.
    gone: bool


@dataclass(frozen=True)
class Area:
    """A region that was cut off or joined. `holds` has "player" and "target" if they stand in it."""

    cells: int
    position: Vector
    holds: tuple[str, ...]


class DifferenceInner(NamedTuple):
    """The new grid, a flag for each of its cells, by number, and what the masks of the face cannot show."""

    grid: Grid
    compared: Bools
    opened: Bools
    closed: Bools
    cells_opened: int  # On all storeys, and with the surfaces that have come or gone.
    cells_closed: int
    links_opened: int
    links_closed: int
    link_lines: tuple[str, ...]
    links_by_object: dict[str, int]
    warnings: tuple[str, ...]  # About the ends' heights.


@dataclass(frozen=True, eq=False, repr=False)
class Difference:
    """What an edit changed. It prints as sentences, and is true when walkability differs.

    `opened`, `closed` and `compared` are read-only masks over the cells of the `new` grid, indexed [x, z].
    With storeys they show the face, while the truth and the counts cover every storey and link.
    """

    old: Grid
    new: Grid
    compared: Bools  # Where the two grids overlap.
    opened: Bools
    closed: Bools
    # Between cells that are walkable in both, as when a thin fence or a ledge comes or goes.
    steps_opened: int
    steps_closed: int
    objects: tuple[Change, ...]
    cut_off: tuple[Area, ...]
    joined: tuple[Area, ...]
    old_route: Route | None  # None where a scene lacks an end.
    new_route: Route | None
    notes: tuple[str, ...]  # Changes to the grid's settings and to the ends.
    _inner: DifferenceInner

    def __bool__(self) -> bool:
        inner = self._inner
        moves = self.steps_opened + self.steps_closed + inner.links_opened + inner.links_closed
        return bool(inner.cells_opened or inner.cells_closed or moves)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({key: read_only(v) if isinstance(v, np.ndarray) else v for key, v in state.items()})

    def __repr__(self) -> str:
        return "\n".join(self._lines())

    def _question(self) -> str:
        old, new = level_name(self.old), level_name(self.new)
        versions = f"between two versions of {new}" if old == new else f"from {old} to {new}"
        was, now = describe_character(self.old), describe_character(self.new)
        if was == now:
            return f"What changed for {now} {versions}?"
        return f"What changed {versions}, for {was} before and {now} now?"

    def _lines(self) -> Iterator[str]:
        yield self._question()
        opened, closed = self._inner.cells_opened, self._inner.cells_closed
        if self:
            yield f"{counted(opened, 'cell')} became walkable, and {closed:,} stopped being so."
        else:
            yield f"Walkability is the same on the {counted(self._inner.compared.sum(), 'cell')} compared."
        if self.steps_opened or self.steps_closed:
            steps = counted(self.steps_opened, "step")
            yield f"{steps} between walkable cells opened, and {self.steps_closed:,} closed."
        yield from _shortened([_about_change(one, self._inner.links_by_object[one.object]) for one in self.objects])
        yield from _shortened(list(self._inner.link_lines))
        for verb, areas in (("Cut off", self.cut_off), ("Joined", self.joined)):
            yield from _shortened([_about_area(verb, area) for area in areas])
        if self.old_route is not None or self.new_route is not None:
            yield _about_routes(self.old_route, self.new_route)
        yield from self.notes


def difference_json(found: Difference) -> dict[str, Any]:
    """Cells are those of the new grid. The counts cover every storey, and the lists only the face."""
    masks = {"opened": found.opened, "closed": found.closed}
    routes = {"old_route": found.old_route, "new_route": found.new_route}
    keys = ("steps_opened", "steps_closed", "objects", "cut_off", "joined")
    return {
        "differs": bool(found),
        "compared": found._inner.compared.sum(),
        "opened": found._inner.cells_opened,
        "closed": found._inner.cells_closed,
        "links_opened": found._inner.links_opened,
        "links_closed": found._inner.links_closed,
        **{f"{key}_cells": np.argwhere(shown_face(mask)) for key, mask in masks.items()},
        **{key: getattr(found, key) for key in keys},
        **{
            key: None if route is None else {"status": route.status, "length": route.length, "cost": route.cost}
            for key, route in routes.items()
        },
        "notes": found.notes,
    }


def _shortened(lines: list[str]) -> list[str]:
    return lines if len(lines) <= _MOST_LINES else [*lines[:_MOST_LINES], f"  and {len(lines) - _MOST_LINES:,} more"]


def _about_change(change: Change, links: int) -> str:
    counts = [("opens", change.opened, "cell"), ("closes", change.closed, "cell")]
    counts += [("changes", change.steps, "step"), ("changes", links, "link")]
    effects = ", ".join(f"{verb} {counted(number, noun)}" for verb, number, noun in counts if number)
    return f"  {change.object!r} was {change.what}: {effects}"


def _about_area(verb: str, area: Area) -> str:
    holding = f", with the {' and the '.join(area.holds)}" if area.holds else ""
    return f"{verb}: {counted(area.cells, 'cell')} round {position(area.position)}{holding}"


def _about_routes(old: Route | None, new: Route | None) -> str:
    if old and new:
        route = f"The route from {position(new.points[0])} to {position(new.points[-1])}"
        before, after = f"{old.length:.2f} m", f"{new.length:.2f} m"
        if before != after:
            return f"{route} was {before} and is now {after} ({round(new.length, 2) - round(old.length, 2):+.2f} m)."
        if not np.isclose(old.cost, new.cost):
            return f"{route} is still {after}, but its cost was {old.cost:.2f} and is now {new.cost:.2f}."
        same = old.points.shape == new.points.shape and np.allclose(old.points, new.points)
        return f"{route} is the same, {after}." if same else f"{route} is still {after}, by other cells."
    if old is not None and new is not None and old.status == new.status:
        return f"There is still no route: {describe_failure(new)}."
    return f"Before, {_route_words(old, 'was')}. Now {_route_words(new, 'is')}."


def _route_words(route: Route | None, verb: str) -> str:
    if route is None:
        return f"an end of the route {verb} missing from the level"
    return (
        f"there {verb} a route of {route.length:.2f} m"
        if route
        else f"there {verb} no route: {describe_failure(route)}"
    )
