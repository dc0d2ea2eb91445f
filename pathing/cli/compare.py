"""unwalk compare"""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from pathing.cli.options import (
    EndOptions,
    HeuristicOption,
    JsonFlag,
    LevelOptions,
    PartialFlag,
    ResultOptions,
    SnapFlag,
    WeightOption,
    option,
)
from pathing.cli.output import advice, remark, say, say_json, warn_of_heights
from pathing.cli.progress import working
from pathing.cli.trials import try_on_small_grids

if TYPE_CHECKING:
    from pathing.routing.entry import Entry


def compare(
    ends: EndOptions,
    picture: ResultOptions,
    level: LevelOptions,
    scene: Annotated[str | None, typer.Argument(metavar="SCENE", help="A level, unless --trials is given.")] = None,
    algorithm: Annotated[
        list[str] | None, option("Route", "NAME,...", "Only these algorithms, or FILE.py:FUNCTION.")
    ] = None,
    moves: Annotated[int | None, option("Route", "4|8", "Hold all to these steps.")] = None,
    cut_corners: Annotated[
        bool | None, option("Route", None, "Hold all to one rule for corners.", "--cut-corners/--no-cut-corners")
    ] = None,
    snap: SnapFlag = False,
    partial: PartialFlag = False,
    heuristic: HeuristicOption = None,
    weight: WeightOption = None,
    trials: Annotated[int | None, option("Route", "N", "Try your own code on this many small random grids.")] = None,
    seed: Annotated[int | None, option("Route", "N", "Which random grids --trials makes.")] = None,
    json: JsonFlag = False,
) -> bool:
    """Run every algorithm on the same query, in one table. Exits with 1 when there is no route, or a trial fails."""
    import pathing
    from pathing.routing.route import is_by, is_by_a_function
    from pathing.search.own.loading import HEURISTIC_ARGUMENTS, SEARCH_ARGUMENTS, named_function
    from scene.support.axes import is_right_handed

    if (scene is None) == (trials is None) or (seed is not None and trials is None):
        raise ValueError("compare takes either a SCENE or --trials, which makes its own grids by --seed")
    names = dict.fromkeys(name for text in algorithm or () for name in text.split(",") if name.strip())
    algorithms = [named_function(name, SEARCH_ARGUMENTS) for name in names]
    rules: dict[str, Any] = {"moves": moves, "cut_corners": cut_corners, "weight": weight}
    rules["heuristic"] = named_function(heuristic, HEURISTIC_ARGUMENTS)
    if trials is not None:
        if ends != EndOptions() or level.settings() or snap or partial or is_right_handed():
            raise ValueError("--trials makes its own grids and ends, so it takes no flags for those")
        return try_on_small_grids(algorithms, rules, trials, seed or 0, picture, json)
    assert scene is not None
    rules |= {"snap": snap, "partial": partial}
    grid = level.scan(scene, picture.screenshot)
    assert grid.scene
    start, goal = ends.required(grid.scene)
    with working("Searching"):
        comparison = pathing.compare(grid, start, goal, algorithms=algorithms or None, **rules)
    warnings = grid.warnings + warn_of_heights(grid, {"start": start, "goal": goal})
    # The tutorial finds routes that are not there, and a user's search may miss one, so others speak first.
    routes = [entry.route for entry in comparison if entry.route is not None]
    route = min(routes, key=lambda route: is_by(route, "tutorial") or is_by_a_function(route), default=None)
    hint = None if route is None else advice(route, rules)
    if json:
        say_json({"algorithms": [_plain(entry) for entry in comparison], "hint": hint, "warnings": warnings})
    else:
        say(comparison)
    if hint:
        (remark if json else say)(hint)
    failed = [entry.algorithm for entry in comparison if entry.route is None and entry._inner.drawn is not None]
    if route is None and not failed:
        raise ValueError("none of these algorithms can run here, so there may or may not be a route")
    picture.present(comparison)
    if failed:
        raise ValueError(f"{', '.join(failed)} failed")
    return bool(route)


def _plain(entry: "Entry") -> dict[str, Any]:
    from pathing.routing.comparison import lesson_of

    measures = {key: getattr(entry.route, key, None) for key in ("status", "length", "cost", "optimal", "expanded")}
    measures |= {key: getattr(entry, key) for key in ("excess", "seconds", "reason")}
    return {"algorithm": entry.algorithm, **measures, **({"hint": hint} if (hint := lesson_of(entry)) else {})}
