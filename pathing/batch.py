"""find_paths: many queries on one grid, on all cores."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from pathing.ends import End
from pathing.find import plan_for, route_by
from pathing.grid import Grid
from pathing.route import Route
from scene.frozen import Floats, Frozen, Ints, read_only
from scene.threads import on_all_cores


class Routes(Frozen, Sequence[Route]):
    """Routes in the order asked for, which also gives their measures as arrays."""

    _routes: tuple[Route, ...]

    def __init__(self, routes: Sequence[Route]) -> None:
        self._set(_routes=tuple(routes))

    @overload
    def __getitem__(self, which: int) -> Route: ...
    @overload
    def __getitem__(self, which: slice) -> "Routes": ...
    def __getitem__(self, which: int | slice) -> "Route | Routes":
        return Routes(self._routes[which]) if isinstance(which, slice) else self._routes[which]

    def __len__(self) -> int:
        return len(self._routes)

    def __iter__(self) -> Iterator[Route]:
        return iter(self._routes)

    @cached_property
    def status(self) -> NDArray[np.str_]:
        return read_only(np.array([route.status.value for route in self], dtype=str))

    @cached_property
    def length(self) -> Floats:
        return read_only(np.array([route.length for route in self], dtype=np.float64))

    @cached_property
    def cost(self) -> Floats:
        return read_only(np.array([route.cost for route in self], dtype=np.float64))

    @cached_property
    def expanded(self) -> Ints:
        return read_only(np.array([route.expanded for route in self], dtype=np.int64))

    def __repr__(self) -> str:
        return f"<Routes: {sum(map(bool, self))} of {len(self)} found>"


def find_paths(
    grid: Grid,
    starts: Any,
    goals: Any,
    *,
    algorithm: str = "auto",
    moves: int | None = None,
    cut_corners: bool | None = None,
    snap: bool = False,
    partial: bool = False,
    heuristic: str | None = None,
    weight: float | None = None,
    max_expanded: int | None = None,
    trace: bool = False,
) -> Routes:
    """Return what `find_path` would for each pair of ends, in order.

    `starts` and `goals` are lists of ends, (n, 2) cells or (n, 3) positions. A single end serves every query.

    >>> grid = Grid.from_array([[True, True, False, True]])
    >>> find_paths(grid, (0, 0), [(0, 1), (0, 3)]).status.tolist()
    ['found', 'no_route']
    """
    plan = plan_for(grid, algorithm, moves, cut_corners, heuristic, weight, max_expanded, trace)
    pairs = _paired(starts, goals)
    jobs = [pairs[first : first + 4] for first in range(0, len(pairs), 4)]
    done = on_all_cores(lambda job: [route_by(plan, grid, *pair, snap, partial) for pair in job], jobs)
    return Routes([route for routes in done for route in routes])


def _paired(starts: Any, goals: Any) -> list[tuple[End, End]]:
    many_starts, many_goals = _as_list(starts), _as_list(goals)
    if many_starts is None:
        return [(starts, goal) for goal in ([goals] if many_goals is None else many_goals)]
    if many_goals is None:
        return [(start, goals) for start in many_starts]
    if len(many_starts) != len(many_goals):
        raise ValueError(f"there are {len(many_starts)} starts but {len(many_goals)} goals")
    return list(zip(many_starts, many_goals, strict=True))


def _as_list(ends: Any) -> list[End] | None:
    """The ends one by one, or None if this is a single end."""
    if isinstance(ends, str | dict) or not hasattr(ends, "__iter__"):
        return None
    items = ends.tolist() if isinstance(ends, np.ndarray) else list(ends)
    return None if items and isinstance(items[0], int | float | np.number) else items
