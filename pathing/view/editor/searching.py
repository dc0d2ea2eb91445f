"""The searches on show: their options, their routes, and what they promise."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from pathing.routing.route import FaultyRoute, Route
from pathing.routing.router import Router, router_for
from pathing.search.own.faults import SearchError
from pathing.search.table import ALGORITHMS, HEURISTICS, Query, UnsupportedError
from pathing.view.editor.edited_level import EditedLevel
from pathing.view.editor.own_functions import ARGUMENTS, BrokenFunction, OwnFunctions, label_of
from pathing.view.editor.requests import Request, requests_for

WEIGHTS = (0.0, 0.5, 1.0, 1.2, 1.5, 2.0, 3.0, 5.0, 10.0)
_ESTIMATE = ("heuristic", "weight")


class Searches:
    """`routes` are shown as given until something changes. With none, there is one, by `find_path`'s `options`."""

    def __init__(
        self, edited: EditedLevel, routes: Sequence[Route], options: Mapping[str, Any], *, watch: bool
    ) -> None:
        self.edited = edited
        self.requests = requests_for(routes) or [Request(Query(**options))]
        self.routes = tuple(routes)
        # What is wrong with the user's function, for as long as it is.
        self.error = next((route.fault for route in routes if isinstance(route, FaultyRoute)), None)
        self._own = OwnFunctions(self.query, watch=watch)
        self._interruption: str | None = None  # After Ctrl+C it is not run again unasked, or each drag would hang.
        # The heuristic and its weight outlast an algorithm that has no use for them.
        self._estimate = {key: getattr(self.query, key) for key in _ESTIMATE}
        if not routes:
            router_for(edited.grid, self.query)  # Refuses options that cannot be honoured.

    @property
    def query(self) -> Query:
        """The first route's options."""
        return self.requests[0].query

    @property
    def router(self) -> Router:
        return router_for(self.edited.grid, self.query)

    @property
    def weight(self) -> float:
        return 1.0 if self.query.weight is None else self.query.weight

    @property
    def heuristic(self) -> Any:
        """The one that was chosen, or else the one that A* takes by itself."""
        return self.query.heuristic or ("octile" if self.router.graph.moves == 8 else "manhattan")

    @property
    def promise(self) -> str:
        """What can be relied on about the first route's cost."""
        router = self.router
        if router.optimal and all(route.optimal for route in self.routes[:1] if route):
            return "Always the cheapest route"
        if self.weight > 1 and router_for(self.edited.grid, self.query._replace(weight=None)).optimal:
            return f"At most {self.weight:g} × the cheapest cost"
        if not router.algorithm.optimal:
            return "No promise of the cheapest route"
        if callable(self.query.heuristic) and self.weight <= 1:
            return "The cheapest, unless it overestimates"
        if router.options.heuristic == "manhattan" and router.graph.moves == 8:
            return "No promise: it overestimates diagonals"
        return "No promise of the cheapest route"

    def offered(self, option: str) -> dict[str, Any]:
        """What "algorithm" or "heuristic" may be, by its label."""
        own = [function for key, function in self._own.by_option.items() if key == option]
        return {label_of(choice): choice for choice in (*own, *(ALGORITHMS if option == "algorithm" else HEURISTICS))}

    def allows(self, **options: Any) -> bool:
        try:
            self._request_with(options)
        except UnsupportedError:
            return False
        return True

    def choose(self, **options: Any) -> None:
        """Change the first route's options, or raise and leave them if the algorithm cannot honour them."""
        self.requests[0] = self._request_with(options)
        self._estimate |= {key: options[key] for key in _ESTIMATE if key in options}
        if options.keys() & ARGUMENTS.keys():
            self._interruption = None

    def poll(self) -> bool:
        """Take up the user's functions anew if their files have been saved, and say whether they have."""
        if not self._own.poll():
            return False
        functions = self._own.by_option
        in_use = {option: own for option, own in functions.items() if callable(getattr(self.query, option))}
        self.requests[0] = self.requests[0].but(**in_use)
        if callable(self._estimate["heuristic"]):
            self._estimate["heuristic"] = functions["heuristic"]
        self._interruption = None
        return True

    def run(self, complain: Callable[[str], None]) -> None:
        """Find the routes on the level as it is now."""
        for number, request in enumerate(self.requests):
            try:
                router_for(self.edited.grid, request.query)
            except UnsupportedError as error:  # An edit brought costs, ledges or storeys into the grid.
                complain(f"{error}. Switched to auto")
                self.requests[number] = request.but(algorithm="auto")
        self.error = None
        self.routes = tuple(route for request in self.requests if (route := self._route(request)) is not None)

    def interrupt(self, error: SearchError) -> None:
        self.error = self._interruption = str(error)

    def _route(self, request: Request) -> Route | None:
        query = request.query
        faults = [own.error for own in (query.algorithm, query.heuristic) if isinstance(own, BrokenFunction)]
        if query.is_own and (fault := next(iter(faults), self._interruption)):
            self.error = fault
            return None
        try:
            return request.route(self.edited.grid, self.edited.level)
        except SearchError as error:
            self.error = str(error)
            if error.is_interrupt or error.is_stall:
                self.interrupt(error)
            route: Route | None = error.route
            return route

    def _request_with(self, options: Mapping[str, Any]) -> Request:
        """Options that were not asked for just now are shed, if need be, so that they shut no algorithm out."""
        request = self.requests[0].but(**self._estimate | dict(options))
        for keys in (_ESTIMATE, ("cut_corners",)):
            try:
                router_for(self.edited.grid, request.query)
            except UnsupportedError:
                request = request.but(**{key: None for key in keys if key not in options})
        router_for(self.edited.grid, request.query)
        return request
