"""MeshRoute: a Route that was found on a NavMesh, and so has points but no cells."""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pathing.grid import Grid
from pathing.routing.route import Route, RouteLink, Status
from scene.support.arrays import Floats, read_only
from scene.support.frozen import quickly

if TYPE_CHECKING:
    from pathing.routing.navmesh import NavMesh

_NO_CELLS = read_only(np.empty((0, 2), np.int64))


class MeshRouteInner(NamedTuple):
    mesh: "NavMesh"
    ends: Floats  # (2, 3): as asked for, but on the mesh where they were found on it.

    @property
    def grid(self) -> Grid | None:
        return self.mesh._inner.grid


class MeshRoute(Route):
    _inner: MeshRouteInner  # type: ignore[assignment]

    def __init__(
        self, mesh: "NavMesh", ends: Floats, status: Status, points: Floats, links: tuple[RouteLink, ...],
        *, length: float, cost: float, optimal: bool, expanded: int,
    ) -> None:  # fmt: skip
        self._set(
            status=status, length=length, cost=cost, optimal=optimal, expanded=expanded, algorithm="navmesh",
            trace=None, cells=_NO_CELLS, points=read_only(points), links=links,
            _inner=quickly(MeshRouteInner, (mesh, ends)),
        )  # fmt: skip

    def __getstate__(self) -> dict[str, object]:
        return dict(self.__dict__)  # Its points are no cache.

    def __repr__(self) -> str:
        measures = f": {self.length:.2f} m on a navmesh, cost {self.cost:.2f}"
        return f"<Route {self.status}{measures if self.length < math.inf else ''}>"
