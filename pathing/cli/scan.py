"""unwalk scan"""

from pathlib import Path
from typing import Annotated

import typer

from pathing.cli.options import JsonFlag, LevelOptions, SceneArgument
from pathing.cli.output import remark, say, say_json
from pathing.cli.progress import working


def scan(
    scene: SceneArgument,
    level: LevelOptions,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", metavar="FILE", help="Save as .json, .npz, .png, .csv or .map.")
    ] = None,
    json: JsonFlag = False,
) -> None:
    """Build the grid and sum it up."""
    from pathing import save_grid
    from pathing.cells.links import KINDS
    from pathing.wording import blocked_count, describe_grid

    grid = level.scan(scene, out)
    if out:
        with working(f"Saving {out}"):
            save_grid(grid, out)
    if json:
        summary = {"cells": grid.shape, "blocked": blocked_count(grid), "warnings": grid.warnings}
        cells = grid._inner.cells
        kinds = [] if cells.links is None else cells.links.kind.tolist()
        links = {kind: kinds.count(number) for number, kind in enumerate(KINDS)}
        say_json(summary | {"surfaces": cells.walkable.sum(), "links": links, "settings": grid.settings.plain()})
    else:
        say(describe_grid(grid))
    if out:
        remark(f"saved {out}")
