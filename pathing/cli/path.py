"""unwalk path"""

from pathing.cli.bakes import ends_on_bake, open_bake
from pathing.cli.options import EndOptions, JsonFlag, LevelOptions, SceneArgument, SearchOptions
from pathing.cli.output import advice, remark, say, say_json, warn_of_heights
from pathing.cli.progress import working


def path(
    scene: SceneArgument, ends: EndOptions, search: SearchOptions, level: LevelOptions, json: JsonFlag = False
) -> bool:
    """Find the route from the player to the target. Exits with 1 when there is none."""
    from pathing.routing.teaching import lesson_from
    from pathing.wording import describe_route, describe_turns
    from scene.formats.load import is_bake
    from scene.support.axes import shown_column

    if is_bake(scene):
        start, goal = ends_on_bake(ends)
        mesh = open_bake(scene, level)
        route, warnings = search.find(mesh, start, goal), mesh._inner.warnings
    else:
        grid = level.scan(scene)
        assert grid.scene
        start, goal = ends.required(grid.scene)
        route = search.find(grid, start, goal)
        warnings = grid.warnings + warn_of_heights(grid, {"start": start, "goal": goal})
    with working("Searching"):
        hint = "\n".join(lesson_from(route).sentences) or advice(route, vars(search))
    if json:
        keys = ("status", "length", "cost", "cells", "points", "links", "expanded", "optimal", "algorithm")
        cells = [shown_column(cell, route._inner.grid.shape) for cell in route.cells]
        say_json({key: getattr(route, key) for key in keys} | {"cells": cells, "hint": hint, "warnings": warnings})
    else:
        say(describe_route(route))
        if len(route.points):
            say(describe_turns(route))
    if hint:
        (remark if json else say)(hint)
    return bool(route)
