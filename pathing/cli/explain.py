"""unwalk explain"""

from typing import Annotated

from pathing.cli.options import (
    EndOptions,
    JsonFlag,
    LevelOptions,
    ResultOptions,
    SceneArgument,
    SnapFlag,
    option,
    place,
)
from pathing.cli.output import say, say_json
from pathing.cli.progress import working


def explain(
    scene: SceneArgument,
    ends: EndOptions,
    level: LevelOptions,
    picture: ResultOptions,
    at: Annotated[str | None, option("Route", "X,Y,Z|NAME", "Explain this one cell instead of a route.")] = None,
    snap: SnapFlag = False,
    json: JsonFlag = False,
) -> bool:
    """Say why there is no route, how tight the route is, or what blocks a cell. Exits with 1 when blocked."""
    import pathing
    from pathing.audit.explain.explanation import explanation_json

    if at is not None and (ends.start or ends.goal):
        raise ValueError("--at asks about one cell, so it does not go with --from or --to")
    loaded = level.load(scene, picture.screenshot)
    start, goal = ends.required(loaded) if at is None else (None, None)
    with working("Explaining"):
        found = pathing.explain(loaded, start, goal, at=None if at is None else place("--at", at, loaded), snap=snap)
    if json:
        say_json(explanation_json(found) | {"warnings": found._inner.grid.warnings + found._inner.warnings})
    else:
        say(found)
    picture.present(found)
    return bool(found)
