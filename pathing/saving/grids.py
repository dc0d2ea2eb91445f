"""Saving a grid, and loading one. `docs/grids.md` gives each format and its axes."""

import io
import json
import os
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from pathing.cells.layout import layout_of
from pathing.grid import Grid, cells_of, checked_costs, grid_of
from pathing.saving.csv_table import read_table
from pathing.scan.build import build_grid
from scene import load_scene
from scene.errors import SceneError, located
from scene.settings import read_settings
from scene.support.arrays import Bools
from scene.support.files import read_bytes, replacing, text_of
from scene.support.words import listing

_FORMAT = 1
_DTYPES = {"walkable": np.bool_, "height": np.float64, "cost": np.float64, "barred": np.uint8}


def save_grid(grid: Grid, path: str | os.PathLike[str]) -> None:
    """Write a grid as `.npz`, which keeps all but the scene, or its walkable cells as `.png`, `.csv` or `.map`."""
    suffix = Path(path).suffix.lower()
    if suffix not in _WRITERS:
        raise ValueError(f"{path}: a grid can be saved as {listing(_WRITERS)}, not as {suffix!r}")
    with replacing(path) as draft, draft.open("wb") as file:
        _WRITERS[suffix](grid, file)


def load_grid(path: str | os.PathLike[str]) -> Grid:
    """Read what `save_grid` wrote. Only `.npz` keeps the grid's place; the rest give 1 m cells from the origin."""
    suffix = Path(path).suffix.lower()
    if suffix in (".png", ".map"):
        return build_grid(load_scene(path))
    with located(path):
        if suffix not in _WRITERS:
            raise SceneError(f"a grid can be loaded from {listing(_WRITERS)}; open a scene with load_scene")
        data = read_bytes(Path(path))
        return _read_csv(data) if suffix == ".csv" else _read_npz(data)


def _page(grid: Grid) -> Bools:
    """As seen from above: the first row has the greatest z."""
    return grid.walkable.T[::-1]


def _write_npz(grid: Grid, file: Any) -> None:
    arrays = {name: grid._inner.cells.face(array) for name, array in grid._inner.cells.arrays.items()}
    about = {"format": _FORMAT, "settings": grid.settings.plain(), "warnings": grid.warnings}
    np.savez_compressed(file, about=json.dumps(about), **arrays)


def _write_png(grid: Grid, file: Any) -> None:
    from PIL import Image

    Image.fromarray(_page(grid) * np.uint8(255)).save(file, "PNG")


def _write_csv(grid: Grid, file: Any) -> None:
    text = np.full((grid.shape[1], 2 * grid.shape[0]), ord(","), np.uint8)
    text[:, ::2], text[:, -1] = _page(grid) + np.uint8(ord("0")), ord("\n")
    file.write(text.tobytes())


def _write_map(grid: Grid, file: Any) -> None:
    text = np.full((grid.shape[1], grid.shape[0] + 1), ord("\n"), np.uint8)
    text[:, :-1] = np.where(_page(grid), np.uint8(ord(".")), np.uint8(ord("@")))
    file.write(f"type octile\nheight {grid.shape[1]}\nwidth {grid.shape[0]}\nmap\n".encode() + text.tobytes())


def _read_csv(data: bytes) -> Grid:
    return Grid.from_array(read_table(text_of(data))[::-1].T)


def _read_npz(data: bytes) -> Grid:
    try:
        with np.load(io.BytesIO(data), allow_pickle=False) as archive:
            about = json.loads(str(archive["about"]))
            if about["format"] > _FORMAT:
                raise SceneError(f"this grid has format {about['format']}, which needs a newer unwalk")
            settings = read_settings(about["settings"])
            if settings.center is None or settings.size is None:
                raise SceneError("its settings have no center or no size")
            arrays = {name: np.ascontiguousarray(archive[name]) for name in _DTYPES if name in archive}
            warnings = tuple(map(str, about["warnings"]))
        shape = layout_of(settings).shape
        for name, array in arrays.items():
            if array.shape != shape or array.dtype != _DTYPES[name]:
                raise SceneError(f"{name} is {array.dtype} {array.shape}, not {np.dtype(_DTYPES[name])} {shape}")
        walkable = arrays.pop("walkable")
        if "height" in arrays and not np.isfinite(arrays["height"]).all():
            raise SceneError("a height is not finite")
        if "cost" in arrays:
            walkable &= np.isfinite(checked_costs(arrays["cost"], shape))
    except SceneError:
        raise
    except (ValueError, KeyError, TypeError, OSError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise SceneError(f"this is damaged, or not a grid that unwalk saved ({error})") from None
    return grid_of(cells_of(settings, walkable=walkable, **arrays), settings, None, warnings)


_WRITERS: dict[str, Callable[[Grid, Any], None]] = {
    ".npz": _write_npz,
    ".png": _write_png,
    ".csv": _write_csv,
    ".map": _write_map,
}
