"""GridGraph: how the A* Pathfinding Project scans a grid graph, beyond what the `[grid]` keys say."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from scene.errors import located
from scene.support import values

RAYS = ("up", "down", "both")


@dataclass(frozen=True)
class GridGraph:
    """Lengths are in metres. The graph's plane is at the height of the grid's `center`."""

    # The height test.
    from_height: float = 100.0  # How far above the plane it starts,
    below_plane: float = 0.005  # and how far under the plane it ends.
    thick_radius: float = 0.0  # Of the sphere that is cast. With 0 it is a ray.
    needs_ground: bool = True
    # The collision test.
    offset: float = 0.0  # From a node up to the centre of the lower sphere, or to the lower end of the ray.
    ray: str | None = None  # One of RAYS. It is cast in place of a body, unless `agent_radius` is set.
    hits_triggers: bool = False
    hits_back_faces: bool = False
    # Steps.
    erosion: int = 0  # Nodes.
    step_uses_slope: bool = False
    moves: int = 8
    cut_corners: bool = True
    # The file that the game loads its nodes from, and which of that file's graphs this is.
    cache: Path | None = None
    number: int = 0


def read_graph_keys(key: str, value: Any) -> dict[str, Any]:
    """A scene file's `[graph]` table: a name, and the fields of a GridGraph."""
    with located(f"[{key}]"):
        return values.table(value, _READERS)


def _count(key: str, value: Any) -> int:
    if values.not_negative(key, value) % 1:
        raise values.wrong(key, "a whole number", value)
    return int(value)


def _moves(key: str, value: Any) -> int:
    if values.number(key, value) not in (4, 8):
        raise values.wrong(key, "4 or 8", value)
    return int(value)


_READERS: dict[str, values.Reader] = {
    "name": values.text,
    "from_height": values.number,
    "below_plane": values.not_negative,
    "thick_radius": values.not_negative,
    "needs_ground": values.flag,
    "offset": values.number,
    "ray": partial(values.keyword, choices=RAYS),
    "hits_triggers": values.flag,
    "hits_back_faces": values.flag,
    "erosion": _count,
    "step_uses_slope": values.flag,
    "moves": _moves,
    "cut_corners": values.flag,
    "cache": values.text,
    "number": _count,
}
