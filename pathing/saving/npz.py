"""The `.npz` file, which keeps all of a grid but its scene."""

import io
import json
import math
import zlib
from tokenize import TokenError
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np
from numpy.typing import NDArray

from pathing.grid import Grid
from pathing.saving.entries import TYPES, entries_of, grid_from, link_names_of
from pathing.search.table import Stepping
from scene.errors import SceneError
from scene.support.limits import MAX_CELLS

_PLAIN, _STOREYS_OR_LINKS = 1, 2  # The formats.
# The first release refuses any other key in `settings`, so the rest are saved in `more_settings`.
_FIRST_KEYS = (
    "center", "size", "node_radius", "unwalkable", "ground", "ground_below", "floor", "max_slope", "max_step",
    "agent_radius", "agent_height", "wall_cost", "wall_distance", "costs",
)  # fmt: skip
# What zipfile, numpy and json raise for damage. RuntimeError is for a ZIP flag that asks for a password or the like.
_DAMAGE = (
    ValueError, KeyError, TypeError, OSError, EOFError, RuntimeError, SyntaxError, TokenError, BadZipFile, zlib.error
)  # fmt: skip


def write_npz(grid: Grid, file: Any) -> None:
    cells, settings = grid._inner.cells, grid.settings.plain()
    entries = entries_of(cells)
    about = {
        "format": _PLAIN if cells.stack is None and cells.links is None else _STOREYS_OR_LINKS,
        "settings": {key: value for key, value in settings.items() if key in _FIRST_KEYS},
        "more_settings": {key: value for key, value in settings.items() if key not in _FIRST_KEYS},
        "warnings": grid.warnings,
        "entries": list(entries),
        "stacked_by_default": grid._inner.stacked_by_default,
    }
    if grid._inner.stepping != Stepping():
        about["stepping"] = grid._inner.stepping._asdict()
    if cells.links is not None:
        about["link_names"] = link_names_of(cells.links)
    np.savez_compressed(file, about=json.dumps(about), **entries)  # type: ignore[arg-type]


def read_npz(data: bytes) -> Grid:
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            about = json.loads(str(_array(archive, "about")))
            if about["format"] > _STOREYS_OR_LINKS:
                raise SceneError(f"this grid has format {about['format']}, which needs a newer unwalk")
            # Most entries are optional, so without the list a lost one would pass for one that was never saved.
            names = [name for name in TYPES if f"{name}.npy" in archive.namelist() or name in about.get("entries", ())]
            entries = {name: _array(archive, name) for name in names}
        return grid_from(entries, about | {"settings": {**about["settings"], **about.get("more_settings", {})}})
    except SceneError:
        raise
    except _DAMAGE as error:
        raise SceneError(f"this is damaged, or not a grid that unwalk saved ({error})") from None


def _array(archive: ZipFile, name: str) -> NDArray[Any]:
    """Its header is read first, since numpy would ask for however much memory that claims."""
    with archive.open(f"{name}.npy") as file:
        is_first_version = np.lib.format.read_magic(file) == (1, 0)
        read_header = np.lib.format.read_array_header_1_0 if is_first_version else np.lib.format.read_array_header_2_0
        shape, _, dtype = read_header(file)
        size = math.prod(shape) * dtype.itemsize
        if size != archive.getinfo(file.name).file_size - file.tell():
            raise ValueError(f"{name} is not as long as its shape, {shape}, needs")
        if size > 32 * MAX_CELLS:  # The largest entry has eight int32 neighbours to a cell.
            raise SceneError(f"{name} has shape {shape}, beyond the limit of {MAX_CELLS:,} cells")
        file.seek(0)
        return np.lib.format.read_array(file, allow_pickle=False)
