"""Saving a grid, and loading one. `docs/grids.md` gives each format and its axes."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from pathing.grid import Grid
from pathing.saving.csv_table import read_table
from pathing.saving.npz import read_npz, write_npz
from pathing.scan.build import build_grid
from scene import load_scene
from scene.errors import SceneError, emit, located
from scene.formats.load import MAP_SUFFIXES
from scene.support.arrays import Bools
from scene.support.files import read_bytes, replacing, text_of
from scene.support.words import counted, listing


def save_grid(grid: Grid, path: str | os.PathLike[str]) -> None:
    """Write a grid as `.npz`, which keeps all but the scene, or its walkable cells as `.png`, `.csv` or `.map`."""
    suffix = Path(path).suffix.lower()
    if suffix not in _WRITERS:
        raise ValueError(f"{path}: a grid can be saved as {listing(_WRITERS)}, not as {suffix!r}")
    with replacing(path) as draft, draft.open("wb") as file:
        _WRITERS[suffix](grid, file)
    if suffix != ".npz" and (lost := _beyond_the_face(grid)):
        emit([f"{path} leaves out {' and '.join(lost)}; save as .npz to keep storeys and links"])


def load_grid(path: str | os.PathLike[str]) -> Grid:
    """Read what `save_grid` wrote. Only `.npz` keeps the grid's place; the rest give 1 m cells from the origin."""
    suffix = Path(path).suffix.lower()
    if suffix in MAP_SUFFIXES:
        return build_grid(load_scene(path))
    with located(path):
        if suffix not in _WRITERS:
            raise SceneError(
                f"a grid can be loaded from {listing(_WRITERS)}, a tile map or a ROS map; open a scene with load_scene"
            )
        data = read_bytes(Path(path))
        return _read_csv(data) if suffix == ".csv" else read_npz(data)


def _beyond_the_face(grid: Grid) -> list[str]:
    """What a format with one value to a column cannot hold, in words."""
    cells, lost = grid._inner.cells, []
    if hidden := np.count_nonzero(cells.walkable[cells.face_count :]):
        lost.append(f"{counted(int(hidden), 'walkable cell')} on other storeys")
    if cells.links is not None:
        lost.append(counted(len(cells.links.tails), "one-way link"))
    return lost


def _page(grid: Grid) -> Bools:
    """As seen from above: the first row has the greatest z."""
    return grid.walkable.T[::-1]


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


_WRITERS: dict[str, Callable[[Grid, Any], None]] = {
    ".npz": write_npz,
    ".png": _write_png,
    ".csv": _write_csv,
    ".map": _write_map,
}
