"""Names for routes that are drawn together, made of whatever tells them apart."""

from collections.abc import Sequence

from pathing.routing.mesh_route import MeshRoute
from pathing.routing.route import Route, is_by_a_function
from pathing.search.table import Query, name_of
from pathing.wording import column_name, describe_character, level_name, position


def names_of(routes: Sequence[Route]) -> list[str]:
    """Each one's algorithm, and then those of its options, its ends and its grid in which the routes differ."""
    columns = list(zip(*map(_traits, routes), strict=True))
    telling = [column for at, column in enumerate(columns) if at == 0 or len(set(column)) > 1]
    names = [" ".join(filter(None, traits)) for traits in zip(*telling, strict=True)]
    return [f"{name}, no. {at + 1}" if names.count(name) > 1 else name for at, name in enumerate(names)]


def _traits(route: Route) -> tuple[str, ...]:
    if isinstance(route, MeshRoute):
        start, goal = map(position, route._inner.ends)
        return "navmesh", *_options(Query()), f"from {start}", f"to {goal}", "", "", ""
    grid, ends, _, line, query, _ = route._inner
    algorithm = f"your {route.algorithm}" if is_by_a_function(route) else route.algorithm
    if query is None and line is not None:
        algorithm += ", smoothed"
    start, goal = (column_name(grid, end.column) for end in ends)
    level = f"in {level_name(grid)}", f"on {grid._inner.layout.width:g} m cells", f"for {describe_character(grid)}"
    return algorithm, *_options(query or Query()), f"from {start}", f"to {goal}", *level


def _options(query: Query) -> tuple[str, ...]:
    return (
        "" if query.heuristic is None else f"by {name_of(query.heuristic)}",
        "" if query.weight in (None, 1) else f"at weight {query.weight:g}",
        "with 4 moves" * (query.moves == 4),
        "cutting corners" * bool(query.cut_corners),
    )
