"""Routes: what `find_paths` returns."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, Protocol, overload

import numpy as np
from numpy.typing import NDArray

from pathing.routing.route import Route, Status
from pathing.search.contract import NO_CELLS
from scene.support.arrays import Floats, Ints, read_only
from scene.support.frozen import Frozen


class Batch(Protocol):
    """Answers that a kernel gave together, and that become Routes only when they are asked for."""

    def column(self, name: str) -> Any:
        """Each row's status, length, cost or expanded."""

    def route(self, row: int) -> Route: ...


class Routes(Frozen, Sequence[Route]):
    """Routes in the order asked for, which also gives their measures as arrays."""

    _routes: list[Route | None]  # None until first asked for, where the batch holds the answer.
    _batch: Batch | None
    _batched: Ints  # The queries that the batch answered, in rising order.

    def __init__(self, routes: list[Route | None], batch: Batch | None = None, batched: Ints = NO_CELLS) -> None:
        self._set(_routes=routes, _batch=batch, _batched=batched)

    @overload
    def __getitem__(self, which: int) -> Route: ...
    @overload
    def __getitem__(self, which: slice) -> list[Route]: ...
    def __getitem__(self, which: int | slice) -> Route | list[Route]:
        if isinstance(which, slice):
            return [self[query] for query in range(len(self))[which]]
        route = self._routes[which]
        if route is None:
            assert self._batch
            route = self._routes[which] = self._batch.route(self._rows[which])
        return route

    def __len__(self) -> int:
        return len(self._routes)

    def __iter__(self) -> Iterator[Route]:
        return map(self.__getitem__, range(len(self)))

    @cached_property
    def status(self) -> NDArray[np.str_]:
        return self._column("status", np.array(list(Status), str).dtype)

    @cached_property
    def length(self) -> Floats:
        return self._column("length", np.float64)

    @cached_property
    def cost(self) -> Floats:
        return self._column("cost", np.float64)

    @cached_property
    def expanded(self) -> Ints:
        return self._column("expanded", np.int64)

    def table(self) -> dict[str, NDArray[Any]]:
        """The columns `status`, `length`, `cost` and `expanded`, with a row for each route, for `pandas.DataFrame`.

        >>> from pathing import Grid, find_paths
        >>> find_paths(Grid.from_array([[True] * 3]), (0, 0), [(0, 1), (0, 2)]).table()["length"].tolist()
        [1.0, 2.0]
        """
        return {name: getattr(self, name).copy() for name in ("status", "length", "cost", "expanded")}

    @cached_property
    def _rows(self) -> list[int]:
        """Each batched query's row in the batch."""
        return np.searchsorted(self._batched, np.arange(len(self))).tolist()

    def _column(self, name: str, kind: Any) -> NDArray[Any]:
        column = np.zeros(len(self), kind)
        if len(self._batched) < len(self):
            column[:] = [getattr(route, name, 0) for route in self._routes]
        if self._batch:
            column[self._batched] = self._batch.column(name)
        return read_only(column)

    def __repr__(self) -> str:
        return f"<Routes: {np.count_nonzero(self.status == Status.found)} of {len(self)} found>"
