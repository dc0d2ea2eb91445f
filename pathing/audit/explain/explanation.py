"""Explanation: what `explain` found, and the words for it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from pathing.audit.blockers import Blocker, join_phrases
from pathing.audit.explain.gaps import Gap
from pathing.audit.explain.useless_links import UselessLink
from pathing.audit.explain.width import Spot
from pathing.cells.layout import Column
from pathing.cells.neighbours import NO_CELL
from pathing.grid import Grid
from pathing.routing.ends import End, locate
from pathing.routing.route import Route, Status
from pathing.scan.rules import Rules
from pathing.wording import (
    column_name,
    describe_character,
    describe_failure,
    describe_length,
    end_name,
    extent,
    level_name,
    position,
)
from scene.support.axes import shown_column
from scene.support.values import Vector
from scene.support.words import listing

_VERDICTS = {True: "Yes, ", False: "No: "}
_DETOUR = 1.25  # A route that is this many times as long as another goes another way.
# Causes that add nothing to the names of what to remove. A bake finds no ground under a wall, although it is there.
_SAID_BY_REMOVAL = ("overlap", "thin", "marked", "near", "carved", "edge", "not_walkable", "eroded", "no_ground")


class Beside(NamedTuple):
    """A goal that is a solid object, and the route to its side if there is one."""

    name: str
    route: Route | None

    def __str__(self) -> str:
        if self.route is None:
            return f"Nor can one get beside {self.name!r}; --snap asks about the nearest place to stand."
        length = f"{self.route.length:.2f} m"
        return f"One can get beside {self.name!r}, by a route of {length}, which is all that a check asks."


class ExplanationInner(NamedTuple):
    grid: Grid
    cell: int = NO_CELL  # `Explanation.cell` by number, if it is inside the grid.
    way: Route | None = None  # Through the barrier at that cell.
    finer: Route | None = None  # The route that `node_radius` finds.
    slimmer: Route | None = None  # On a NavMesh, the route of the widest agent that has one.
    reached: int = NO_CELL  # Where no way leads to `cell` even through the barrier: the nearest that can be reached.
    walled_in: Vector | None = None  # The end, if it is that and not its cell which cannot be stood on.
    links: tuple[UselessLink, ...] = ()
    drop: str | None = None  # A sentence about the drop that would open a route.
    doors: tuple[str, ...] = ()  # Sentences about keys and doors.
    beside: Beside | None = None
    is_brief: bool = False  # Whether nothing was tried that would open a route.
    warnings: tuple[str, ...] = ()  # About the ends' heights.
    wider: Route | None = None  # The route of a character of `widest_radius`.
    asked: tuple[End, ...] = ()  # The ends, or the one place, as they were given.


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """Why a cell is blocked or a route is missing, or how tight a route is. It prints as sentences.

    True when the cell is walkable, or the route was found. Objects go by their paths, and lengths are in metres.
    """

    _inner: ExplanationInner
    route: Route | None = None  # None when a cell was asked about.
    # The cell asked about, the blocked end, or where the barrier between the ends is thinnest; and what is there.
    cell: Column | None = None
    blockers: tuple[Blocker, ...] = ()
    remove: tuple[str, ...] = ()  # Objects whose removal opens a route.
    proven_smallest: bool = False
    alternatives: tuple[str, ...] = ()  # Other objects that would each do in place of a single one.
    node_radius: float | None = None  # One that finds a route which these cells miss.
    same_size_node_radius: float | None = None  # One that does so with the present radius as `agent_radius`.
    gap: Gap | None = None  # The one that they miss, or the one that stops a wider character.
    tightest: Spot | None = None  # Of the route, or the room at a walkable cell.
    widest_radius: float | None = None  # The largest `agent_radius` that still has a route between the ends.
    bottleneck: Spot | None = None  # What stops a wider one.

    def __bool__(self) -> bool:
        return not self.blockers if self.route is None else bool(self.route)

    def __repr__(self) -> str:
        return f"{self._question()}\n{_VERDICTS[bool(self)]}" + "\n".join(self._answer())

    def _question(self) -> str:
        grid = self._inner.grid
        asked = self._inner.asked or (self.route._inner.ends if self.route is not None else (self.cell,))
        places = [end_name(grid, end) for end in asked]
        action = "stand at {}" if self.route is None else "get from {} to {}"
        return f"Can {describe_character(grid)} {action.format(*places)} in {level_name(grid)}?"

    def _answer(self) -> Iterator[str]:
        if self.route is None:
            yield from self._about_cell()
            return
        yield f"by a route of {describe_length(self.route)}." if self.route else f"{describe_failure(self.route)}."
        grid = self._inner.grid
        for role, asked, end in zip(("start", "goal"), self._inner.asked, self.route._inner.ends, strict=False):
            if end.cell not in (NO_CELL, locate(grid, asked).cell):
                place = position(grid._inner.cells.center(end.cell))
                yield f"The {role} was first moved to the nearest cell that can be stood on, at {place}."
        yield from self._about_room(self.route) if self.route else self._about_barrier(self.route)
        if self._inner.beside:
            yield str(self._inner.beside)

    def _about_cell(self) -> Iterator[str]:
        grid, cell = self._inner.grid, self._inner.cell
        assert self.cell is not None
        name = f"cell {column_name(grid, self.cell)}"
        if cell == NO_CELL:
            yield f"{name} is outside the grid, which {extent(grid)}."
            return
        cost = grid._inner.cells.costs[cell]
        state = "blocked:" if self.blockers else "walkable." if cost == 1 else f"walkable, at {cost:g} times the cost."
        what = f"a place in {name}" if self._inner.walled_in else name
        yield f"{what} at {position(center_of(self))} is {state}"
        yield from (f"  {one}" for one in self.blockers)
        if (spot := self.tightest) and not spot.clearance and grid.settings.method == "navmesh":
            yield f"It lies inside {spot.object!r}. A bake sees only faces, so it leaves an island in anything large."
        elif spot:
            yield f"A character {2 * spot.clearance:.3g} m across would touch {spot.object!r} there."

    def _about_room(self, route: Route) -> Iterator[str]:
        yield from self._inner.doors
        if spot := self.tightest:
            place = f"{position(spot.position)}, {spot.clearance:.3f} m from {spot.object!r}"
            yield f"Its tightest spot is {place}, so a character {2 * spot.clearance:.3g} m across would touch it."
        radius, limit = self.widest_radius, self.bottleneck
        if radius == 0:
            yield "No character really gets through: the route crosses something thin between cells."
            yield "Give the character a radius (agent_radius) to test the way between cells too."
        elif radius == math.inf:
            yield "Nothing limits how wide a character can be."
            if self.tightest:
                yield "A large ball rides over the walls; give it a height (agent_height) to keep it upright."
        elif radius is not None and limit is None:
            yield f"A character {_size(radius)} can get there too{self._by_which_way(route)}."
            if self._inner.grid.settings.agent_height:
                yield "No wider one was tried, as it would be wider than it is tall."
        elif radius is not None and limit is not None:
            yield f"The widest character that can get there is {_size(radius)}{self._by_which_way(route)}."
            cause = _gap_words(self.gap) if self.gap else f"{limit.object!r} at {position(limit.position)}"
            yield f"A wider one is stopped by {cause}{self._where(route, limit)}."
            if self.gap and self.gap.width > 2.1 * radius:
                yield "The cells lie off the middle of that gap, so finer ones may let a wider character through."

    def _by_which_way(self, route: Route) -> str:
        """How the widest character's route differs from the one that was asked for."""
        wider = wider_route_of(self)
        if wider is None:
            return ", by the same route"
        if wider.length < _DETOUR * route.length:
            return f", by a route of {wider.length:.2f} m"
        ours, theirs = (one.points[:: 1 + len(one.points) // 500] for one in (route, wider))
        farthest = theirs[np.linalg.norm(theirs[:, None] - ours, axis=2).min(axis=1).argmax()]
        return f", but only by a detour through {position(farthest)}, which makes its route {wider.length:.2f} m long"

    def _where(self, route: Route, spot: Spot) -> str:
        """What else hems a character in at a spot that is not in a gap."""
        if self.gap:
            return ""
        grid = self._inner.grid
        start, goal = route._inner.ends
        place = locate(grid, spot.position)
        if place.cell in (start.cell, goal.cell):
            return f", where it {'starts' if place.cell == start.cell else 'ends'}"
        on_edge = any(at in (0, count - 1) for at, count in zip(place.column, grid.shape, strict=True))
        return ", on the grid's edge" if on_edge else ""

    def _about_barrier(self, route: Route) -> Iterator[str]:
        yield from self._inner.doors
        if self._inner.is_brief and self._inner.cell != NO_CELL:
            yield from [f"At {position(center_of(self))}, {join_phrases(self.blockers)}."] * bool(self.blockers)
            yield "This level has many failures; ask `unwalk explain` what would mend this one."
            return
        if self.cell is None:
            yield f"The grid {extent(self._inner.grid)}; move it (center) or enlarge it (size)."
            return
        place = position(center_of(self))
        if route.status is not Status.no_route:
            yield f"At {place}, {join_phrases(self.blockers)}."
        yield from filter(None, [self._inner.drop])
        if self._inner.slimmer:
            yield self._about_width(self._inner.slimmer)
        yield from map(str, self._inner.links)
        if self.remove:
            count = len(self.remove)
            through = f", through {place}" if route.status is Status.no_route else ""
            yield f"Removing {listing(self.remove, most=20)} opens a route{through}."
            terrain = [one for one in self.blockers if one.cause not in _SAID_BY_REMOVAL]
            if terrain and route.status is Status.no_route:
                yield f"On the way, {join_phrases(terrain)}."
            if len(self.alternatives) == 1:
                yield f"Removing {self.alternatives[0]!r} would do too."
            elif self.alternatives:
                yield f"Removing any one of these would do too: {listing(self.alternatives)}."
            if count > 1 and self.proven_smallest:
                yield f"No fewer than these {count} objects will do."
            elif count > 1:
                yield f"These {count} objects are not proven to be the fewest."
        elif self._inner.beside and route.status is Status.no_route:
            yield "The goal is on a raised top, which is cut off from the floor round it."
        else:
            if self._inner.reached != NO_CELL:
                yield from self._about_approach()
            elif route.status is Status.no_route:
                yield f"The barrier is thinnest at {place}: {join_phrases(self.blockers)}."
            if self._inner.grid.scene is not None:
                yield "No objects were found whose removal opens a route."
        if self.node_radius is not None:
            yield from self._about_gap(route)

    def _about_width(self, slimmer: Route) -> str:
        needed, fits = 2 * self._inner.grid.settings.body_radius, slimmer._inner.grid.settings.body_radius
        remedy = f"; one {_size(float(f'{fits:.3g}'))} gets through" * (fits > 1e-3)
        if self.gap is None:
            return f"The way is too narrow for the agent, which needs {needed:g} m{remedy}."
        rounding = " and room for whole voxels" * (self.gap.width >= needed)
        return f"The way is through {_gap_words(self.gap)}, and the agent needs {needed:g} m{rounding}{remedy}."

    def _about_approach(self) -> Iterator[str]:
        grid = self._inner.grid
        near, far = (grid._inner.cells.center(cell) for cell in (self._inner.reached, self._inner.cell))
        rise, rules = far[1] - near[1], Rules.of(grid.settings)
        if abs(rise) <= rules.max_step:
            place = f"between {position(near)} and {position(far)}"
            yield f"The barrier is thinnest {place}: {join_phrases(self.blockers)}."
            return
        if not any(link.blocked for link in self._inner.links):
            yield f"No stairs, ramp{' or link leads up' if rise > 0 else ', link or drop leads down'} to the goal."
        upper = next((f" on {one.object!r}" for one in self.blockers if one.cause == "ledge" and one.object), "")
        here, there = (position(near), position(far) + upper) if rise > 0 else (position(near) + upper, position(far))
        aside = math.dist(near[::2], far[::2])
        offset = f"{abs(rise):.3g} m {'higher' if rise > 0 else 'lower'}" + f" and {aside:.3g} m away" * (aside > 0)
        yield f"The nearest that one gets is {here}; the way goes on from {there}, {offset}."

    def _about_gap(self, route: Route) -> Iterator[str]:
        settings = self._inner.grid.settings
        unmeasured = "a gap on the way" if route.status is Status.no_route else "an end so near an obstacle"
        gap = _gap_words(self.gap) if self.gap else unmeasured
        radius = settings.body_radius
        yield f"These cells are too coarse for {gap}: {_cells(self.node_radius or 0)} find a route."
        if settings.agent_radius is None and self.same_size_node_radius:
            yield (
                f"That shrinks the character too; if it is kept {_size(radius)}, "
                f"{_cells(self.same_size_node_radius)} find one."
            )
        elif settings.agent_radius is None:
            yield f"That shrinks the character too; at its present size, {2 * radius:g} m across, none was found."


def answer_of(found: Explanation) -> str:
    """An explanation without its question, for a check whose name has asked it."""
    return repr(found).partition("\n")[2].removeprefix(_VERDICTS[bool(found)])


def wider_route_of(found: Explanation) -> Route | None:
    """The widest character's route, unless it is the one that was asked for."""
    route, wider = found.route, found._inner.wider
    if route is None or wider is None:
        return None
    return None if wider.points.shape == route.points.shape and np.allclose(wider.points, route.points) else wider


def center_of(found: Explanation) -> Vector | None:
    """Where an explanation's cell is, if it has one inside the grid."""
    grid, cell = found._inner.grid, found._inner.cell
    return None if cell == NO_CELL else found._inner.walled_in or grid._inner.cells.center(cell)


def culprits_of(found: Explanation) -> tuple[str, ...]:
    """The objects to point at in a picture."""
    spots = (found.tightest, found.bottleneck) if found else ()
    named = [*found.remove, *(one.object for one in found.blockers), *(spot.object for spot in spots if spot)]
    named += [one.object for link in found._inner.links for _, why in link.blocked for one in why]
    named += found.gap.objects if found.gap else ()
    return tuple(dict.fromkeys(filter(None, named)))


def explanation_json(found: Explanation) -> dict[str, Any]:
    route, center = found.route, center_of(found)
    cell_status = "outside" if center is None else "walkable" if found else "blocked"
    return {
        "status": cell_status if route is None else route.status,
        "length": None if route is None else route.length,
        "position": center,
        **{key: value for key, value in vars(found).items() if key not in ("_inner", "route")},
        "cell": found.cell and shown_column(found.cell, found._inner.grid.shape),
        "widest_length": None if found._inner.wider is None else found._inner.wider.length,
        "text": repr(found),
    }


def _size(radius: float) -> str:
    return f"{2 * radius:g} m across (agent_radius {radius:g})"


def _cells(node_radius: float) -> str:
    return f"cells {2 * node_radius:g} m wide (node_radius {node_radius:g})"


def _gap_words(gap: Gap) -> str:
    first, second = gap.objects
    sides = f"in {first!r}" if first == second else f"between {first!r} and {second!r}"
    return f"the gap of {round(gap.width, 3):g} m {sides} at {position(gap.position)}"
