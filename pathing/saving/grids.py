"""Saving a grid, and loading one. `docs/grid-files.md` gives each format and its axes."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from pathing.grid import Grid
from pathing.saving.csv_table import read_table
from pathing.saving.json_reader import read_json
from pathing.saving.json_writer import write_json
from pathing.saving.npz import read_npz, write_npz
from pathing.scan.build import build_grid
from scene import load_scene
from scene.errors import SceneError, emit, located
from scene.formats.load import MAP_SUFFIXES
from scene.support.arrays import Bools
from scene.support.axes import is_right_handed, shown_face
from scene.support.files import read_bytes, replacing, text_of
from scene.support.words import counted, listing


def save_grid(grid: Grid, path: str | os.PathLike[str]) -> None:
    """Write a grid as `.npz` or, for a game, as `.json`. Both keep all but the scene.

    A `.png`, `.csv` or `.map` keeps only which cells are walkable.
    """
    suffix = Path(path).suffix.lower()
    if suffix not in _WRITERS:
        raise ValueError(f"{path}: a grid can be saved as {listing(_WRITERS)}, not as {suffix!r}")
    if suffix == ".npz" and is_right_handed():
        raise ValueError(f"{path}: an .npz is always left-handed; with --right-handed, save the grid as .json")
    with replacing(path) as draft, draft.open("wb") as file:
        _WRITERS[suffix](grid, file)
    if suffix not in (".npz", ".json") and (lost := _beyond_the_face(grid)):
        emit([f"{path} leaves out {' and '.join(lost)}; save as .npz or .json to keep storeys and links"])


def load_grid(path: str | os.PathLike[str]) -> Grid:
    """Read what `save_grid` wrote. `.png`, `.csv` and `.map` give 1 m cells from the origin."""
    suffix = Path(path).suffix.lower()
    if suffix in MAP_SUFFIXES:
        return build_grid(load_scene(path))
    with located(path):
        if suffix not in _READERS:
            raise SceneError(
                f"a grid can be loaded from {listing(_WRITERS)}, a tile map or a ROS map; open a scene with load_scene"
            )
        return _READERS[suffix](read_bytes(Path(path)))


def _beyond_the_face(grid: Grid) -> list[str]:
    """What a format with one value to a column cannot hold, in words."""
    cells, lost = grid._inner.cells, []
    if hidden := np.count_nonzero(cells.walkable[cells.face_count :]):
        lost.append(f"{counted(int(hidden), 'walkable cell')} on other storeys")
    if cells.links is not None:
        lost.append(counted(len(cells.links.tails), "one-way link"))
    return lost


def _page(grid: Grid) -> Bools:
    """As seen from above: X runs to the right, so Z runs up the page, or down it in right-handed axes."""
    rows = shown_face(grid.walkable).T
    return rows if is_right_handed() else rows[::-1]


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


_READERS = {".npz": read_npz, ".json": read_json, ".csv": _read_csv}
_WRITERS: dict[str, Callable[[Grid, Any], None]] = {
    ".npz": write_npz,
    ".json": write_json,
    ".png": _write_png,
    ".csv": _write_csv,
    ".map": _write_map,
}
