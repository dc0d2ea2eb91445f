"""unwalk diff"""

from typing import Annotated

import typer

from pathing.cli.options import EndOptions, JsonFlag, LevelOptions, ResultOptions, place
from pathing.cli.output import say, say_json
from pathing.cli.progress import working


def diff(
    old: Annotated[str, typer.Argument(metavar="OLD", help="The level before; with --against, the only level.")],
    ends: EndOptions,
    level: LevelOptions,
    picture: ResultOptions,
    new: Annotated[str | None, typer.Argument(metavar="NEW", help="The level after.", show_default=False)] = None,
    against: Annotated[
        str | None, typer.Option(metavar="REV", help="Take the old level from this git revision, such as HEAD.")
    ] = None,
    json: JsonFlag = False,
) -> bool:
    """Say which cells an edit opened and closed, and what did it. Exits with 1 when walkability differs."""
    import pathing
    from pathing.audit.diff.difference import difference_json
    from pathing.audit.diff.revision import load_revision
    from scene.formats.folders import only_level_in

    if (new is None) == (against is None):
        raise ValueError(
            "give two levels, as in `unwalk diff OLD NEW`, or one, as in `unwalk diff --against HEAD SCENE`"
        )
    source = only_level_in(old)
    after = level.load(source if new is None else new, picture.screenshot)
    before = (
        level.load(source, picture.screenshot) if against is None else load_revision(source, against, level.load, after)
    )
    start, goal = (text and place(flag, text, after) for flag, text in (("--from", ends.start), ("--to", ends.goal)))
    with working("Comparing"):
        found = pathing.diff(before, after, start=start, goal=goal)
    if json:
        warnings = found.old.warnings + found.new.warnings + found._inner.warnings
        say_json(difference_json(found) | {"warnings": list(dict.fromkeys(warnings))})
    else:
        say(found)
    picture.present(found)
    return not found
