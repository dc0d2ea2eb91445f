"""Writing the `.json` grid: what an `.npz` holds, laid out for a game. `docs/grid-files.md` describes each key.

Unity's JsonUtility reads neither a list of lists nor null, and strict JSON has no infinity. So every list is flat,
every key is always there, and NONE stands for a number that is missing or infinite.
"""

import json
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pathing.cells.layout import Layout
from pathing.cells.links import KINDS, Links
from pathing.grid import Grid
from pathing.saving.entries import TYPES, entries_of
from pathing.saving.mirror import mirrored
from scene.formats.scene_file import GRID_FORMAT
from scene.support.axes import is_right_handed, shown_point
from scene.support.limits import MAX_FILE_BYTES

VERSION = 1
NONE = -1
AXES = ("left-handed", "right-handed")
# The keys of the storeys' lists, and their entries.
STACK_KEYS = {"hidden_faces": "hidden_faces", "voids": "void", "irregular": "irregular", "neighbors": "neighbours"}
_NUMBERS_AT_ONCE = 1 << 16


def write_json(grid: Grid, file: Any) -> None:
    separator = "{"
    for key, value in _document(grid).items():
        file.write(f'{separator}\n"{key}": '.encode())
        for piece in _numbers_as_text(value) if isinstance(value, np.ndarray) else [json.dumps(value, allow_nan=False)]:
            file.write(piece.encode())
            if file.tell() >= MAX_FILE_BYTES:
                raise ValueError(f"as JSON this grid is over the limit of {MAX_FILE_BYTES >> 30} GiB; save it as .npz")
        separator = ","
    file.write(b"\n}\n")


def _document(grid: Grid) -> dict[str, Any]:
    inner = grid._inner
    cells, steps = inner.cells, inner.graph(*inner.stepping).steps
    if is_right_handed():
        cells, steps = mirrored(cells, steps)
    settings: dict[str, Any] = grid.settings.plain() | {"center": shown_point(grid.settings.center)}
    if "costs" in settings:
        settings["costs"] = {layer: "inf" if cost == math.inf else cost for layer, cost in settings["costs"].items()}
    entries, arrays = entries_of(cells), default_arrays(len(cells), cells.default_height) | cells.arrays
    links = [] if cells.links is None else list(_links_as_tables(cells.links))
    return {
        "format": GRID_FORMAT,
        "version": VERSION,
        "axes": AXES[is_right_handed()],
        **place_keys(cells.layout),
        "walkable": arrays["walkable"],
        "height": arrays["height"],
        "cost": np.where(np.isinf(arrays["cost"]), NONE, arrays["cost"]),
        "steps": steps,
        **{key: entries.get(name, np.empty(0)).reshape(-1) for key, name in STACK_KEYS.items()},
        "links": [link for link in links if is_open(link, cells.walkable)],
        "blocked_links": [link for link in links if not is_open(link, cells.walkable)],
        "barred": arrays["barred"],
        "unset": [name for name in arrays if name not in cells.arrays],
        **inner.stepping._asdict(),
        "stacked_by_default": inner.stacked_by_default,
        "settings": settings,
        "warnings": grid.warnings,
    }


def place_keys(layout: Layout) -> dict[str, float]:
    (x, z), width, (nx, nz) = layout
    return {"nx": nx, "nz": nz, "cell_size": width, "origin_x": x, "origin_z": z}


def default_arrays(count: int, height: float) -> dict[str, NDArray[Any]]:
    """What is written for the arrays that a grid may lack."""
    defaults = {"height": height, "cost": 1, "barred": 0}
    return {name: np.broadcast_to(np.array(value, TYPES[name]), count) for name, value in defaults.items()}


def _links_as_tables(links: Links) -> Iterator[dict[str, Any]]:
    for tail, head, cost, seconds, kind, name in zip(*(column.tolist() for column in links), strict=True):
        seconds = NONE if math.isnan(seconds) else seconds
        yield {"tail": tail, "head": head, "cost": cost, "seconds": seconds, "kind": KINDS[kind], "name": name or ""}


def is_open(link: dict[str, Any], walkable: NDArray[Any]) -> bool:
    return bool(walkable[link["tail"]] and walkable[link["head"]])


def _numbers_as_text(array: NDArray[Any]) -> Iterator[str]:
    array = array.view(np.uint8) if array.dtype == bool else array
    yield "["
    for first in range(0, len(array), _NUMBERS_AT_ONCE):
        text = json.dumps(array[first : first + _NUMBERS_AT_ONCE].tolist(), allow_nan=False, separators=(",", ":"))
        yield "," * bool(first) + f"{text[1:-1]},".replace(".0,", ",")[:-1]
    yield "]"
