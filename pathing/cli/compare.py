"""unwalk compare"""

from typing import TYPE_CHECKING, Annotated, Any

from pathing.cli.options import (
    EndOptions,
    JsonFlag,
    LevelOptions,
    PartialFlag,
    ResultOptions,
    SceneArgument,
    SnapFlag,
    option,
)
from pathing.cli.output import advice, remark, say, say_json, warn_of_heights, working

if TYPE_CHECKING:
    from pathing.routing.compare import Entry


def compare(
    scene: SceneArgument,
    ends: EndOptions,
    picture: ResultOptions,
    level: LevelOptions,
    algorithm: Annotated[list[str] | None, option("Route", "NAME,...", "Only these algorithms.")] = None,
    moves: Annotated[int | None, option("Route", "4|8", "Hold all to these steps.")] = None,
    cut_corners: Annotated[
        bool | None, option("Route", None, "Hold all to one rule for corners.", "--cut-corners/--no-cut-corners")
    ] = None,
    snap: SnapFlag = False,
    partial: PartialFlag = False,
    json: JsonFlag = False,
) -> bool:
    """Run every algorithm on the same query, in one table. Exits with 1 when there is no route."""
    import pathing

    grid = level.scan(scene, picture.screenshot)
    assert grid.scene
    names = [name for text in algorithm or () for name in text.split(",") if name.strip()]
    rules: dict[str, Any] = {"moves": moves, "cut_corners": cut_corners, "snap": snap, "partial": partial}
    start, goal = ends.required(grid.scene)
    with working("Searching"):
        comparison = pathing.compare(grid, start, goal, algorithms=names or None, **rules)
    warnings = grid.warnings + warn_of_heights(grid, {"start": start, "goal": goal})
    # The tutorial finds routes that are not there, so it has the last word only when it is alone.
    routes = [entry.route for entry in comparison if entry.route is not None]
    route = min(routes, key=lambda route: route.algorithm == "tutorial", default=None)
    hint = None if route is None else advice(route, rules)
    if json:
        say_json({"algorithms": [_plain(entry) for entry in comparison], "hint": hint, "warnings": warnings})
    else:
        say(comparison)
    if hint:
        (remark if json else say)(hint)
    if route is None:
        raise ValueError("none of these algorithms can run here, so there may or may not be a route")
    picture.present(comparison)
    return bool(route)


def _plain(entry: "Entry") -> dict[str, Any]:
    measures = {key: getattr(entry.route, key, None) for key in ("status", "length", "cost", "optimal", "expanded")}
    return {"algorithm": entry.algorithm, **measures, **{k: getattr(entry, k) for k in ("excess", "seconds", "reason")}}
