"""unwalk convert"""

from pathlib import Path
from typing import Annotated

import typer

from pathing.cli.options import LevelOptions, SceneArgument
from pathing.cli.output import say
from pathing.cli.progress import working


def convert(
    scene: SceneArgument,
    out: Annotated[Path, typer.Argument(metavar="OUT.toml", help="The scene file to write, .toml or .json.")],
    level: LevelOptions,
) -> None:
    """Write any readable file as a scene file, with the grid flags as its settings."""
    from pathing import save_scene
    from scene.support.axes import is_right_handed

    if is_right_handed():
        raise ValueError("a scene file is always left-handed, so convert takes no --right-handed")
    loaded = level.load(scene, out)
    with working(f"Saving {out}"):
        save_scene(loaded, out)
    say(f"saved {out}: {len(loaded.objects):,} objects")
