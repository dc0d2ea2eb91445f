"""What `view` and `path` do with a baked NavMesh, in place of a scene."""

from typing import TYPE_CHECKING, Any

from pathing.cli.options import EndOptions, LevelOptions
from pathing.cli.progress import working

if TYPE_CHECKING:
    from pathing import NavMesh


def open_bake(source: str, level: LevelOptions, **unused: Any) -> "NavMesh":
    """Refuses the flags that only a scene can honour: all of `level`'s, and those of `unused` that were given."""
    from pathing import load_navmesh

    given = [name for name, value in vars(level).items() if value != getattr(LevelOptions, name)]
    given += [name for name, value in unused.items() if value is not None and value is not False]
    if given:
        flags = " or ".join(f"--{name.replace('_', '-')}" for name in given)
        raise ValueError(f"{source} is already baked, so it takes no {flags}; open its scene for that")
    with working(f"Reading {source}"):
        return load_navmesh(source)


def ends_on_bake(ends: EndOptions) -> tuple[Any, Any]:
    from pathing import Scene

    if ends.start is None or ends.goal is None:
        raise ValueError("a baked NavMesh has no player or target; give --from and --to, as X,Y,Z")
    return ends.required(Scene())
