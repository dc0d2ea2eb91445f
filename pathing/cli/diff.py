"""unwalk diff"""

from typing import Annotated

import typer

from pathing.cli.options import EndOptions, JsonFlag, LevelOptions, PictureOptions, ShowFlag, place
from pathing.cli.output import say, say_json, working


def diff(
    scenes: Annotated[list[str], typer.Argument(metavar="OLD NEW", help="Two levels, or one with --against.")],
    ends: EndOptions,
    level: LevelOptions,
    picture: PictureOptions,
    against: Annotated[
        str | None, typer.Option(metavar="REV", help="Take the old level from this git revision, such as HEAD.")
    ] = None,
    json: JsonFlag = False,
    show: ShowFlag = False,
) -> bool:
    """Say which cells an edit opened and closed, and what did it. Exits with 1 when walkability differs."""
    import pathing
    from pathing.audit.revision import load_revision
    from pathing.audit.sources import only_level_in

    if len(scenes) != (2 if against is None else 1):
        raise ValueError(
            "give two levels, as in `unwalk diff OLD NEW`, or one, as in `unwalk diff --against HEAD SCENE`"
        )
    sources = [only_level_in(scene) for scene in scenes]
    new = level.load(sources[-1])
    old = level.load(sources[0]) if against is None else load_revision(sources[0], against, level.load)
    start, goal = (text and place(flag, text, new) for flag, text in (("--from", ends.start), ("--to", ends.goal)))
    with working("Comparing"):
        found = pathing.diff(old, new, start=start, goal=goal)
    if json:
        say_json(found._plain() | {"warnings": list(dict.fromkeys(found.old.warnings + found.new.warnings))})
    else:
        say(found)
    if picture or show:
        picture.draw(found)
    return not found
