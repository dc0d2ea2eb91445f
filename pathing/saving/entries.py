"""A grid as the named arrays of a saved file, and back. `docs/grid-files.md` describes each entry.

Kernels index with these numbers unchecked, so reading refuses whatever a scan could not have made.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pathing.cells.cells import Cells
from pathing.cells.given_arrays import checked_costs
from pathing.cells.layout import layout_of
from pathing.cells.links import KINDS, Links, all_links, links_of
from pathing.cells.neighbours import DX, DZ, NO_CELL, REGULAR
from pathing.cells.stack import Stack
from pathing.grid import Grid, cells_of, grid_of
from pathing.search.table import Stepping
from scene.errors import SceneError
from scene.settings import Settings, read_settings
from scene.support.arrays import read_only
from scene.support.limits import MAX_CELLS

Entries = Mapping[str, NDArray[Any]]

_CELL_TYPES = {"walkable": np.bool_, "height": np.float64, "cost": np.float64, "barred": np.uint8}
_LINK_TYPES = {"tails": np.int64, "heads": np.int64, "cost": np.float64, "seconds": np.float64, "kind": np.int64}
_STACK_TYPES = {"hidden_faces": np.int32, "void": np.bool_, "irregular": np.int32, "neighbours": np.int32}
TYPES = {
    **_CELL_TYPES,
    **{f"hidden_{name}": dtype for name, dtype in _CELL_TYPES.items()},
    **_STACK_TYPES,
    **{f"link_{name}": dtype for name, dtype in _LINK_TYPES.items()},
}
# Sums of costs must stay finite.
MOST_COST = 1e100


def entries_of(cells: Cells) -> dict[str, NDArray[Any]]:
    entries = {name: cells.face(array) for name, array in cells.arrays.items()}
    if (stack := cells.stack) is not None:
        irregular = np.flatnonzero(stack.rows != REGULAR).astype(np.int32)
        entries |= {f"hidden_{name}": array[cells.face_count :] for name, array in cells.arrays.items()}
        entries |= {"hidden_faces": stack.hidden, "void": cells.face(stack.void)}
        entries |= {"irregular": irregular, "neighbours": stack.table[stack.rows[irregular]]}
    if cells.links is not None:
        entries |= {f"link_{name}": getattr(cells.links, name) for name in _LINK_TYPES}
    return entries


def link_names_of(links: Links) -> dict[str, str]:
    """The names by row, as JSON can hold them. Most links, being drops and jumps, have none."""
    return {str(row): name for row, name in enumerate(links.name) if name is not None}


def settings_from(keys: Any) -> Settings:
    settings = read_settings(keys)
    if settings.center is None or settings.size is None:
        raise SceneError("its settings have no center or no size")
    return settings


def grid_from(entries: Entries, about: Mapping[str, Any]) -> Grid:
    """`about` holds what is no array: `settings`, `warnings` and, if the grid has them, the others read here."""
    settings = settings_from(about["settings"])
    cells = _cells(entries, settings, about.get("link_names", {}))
    stepping = Stepping(**about.get("stepping", {}))
    if stepping.moves not in (4, 8) or not isinstance(stepping.cut_corners, bool):
        raise SceneError(f"its stepping is {about['stepping']}")
    warnings, by_default = tuple(map(str, about["warnings"])), about.get("stacked_by_default") is True
    return grid_of(cells, settings, None, warnings, stacked_by_default=by_default, stepping=stepping)


def _cells(entries: Entries, settings: Settings, link_names: Any) -> Cells:
    shape = layout_of(settings).shape
    arrays = {name: _entry(entries, name, shape) for name in _CELL_TYPES if name in entries or name == "walkable"}
    if "cost" in arrays:
        checked_costs(arrays["cost"], shape)
    stack = None
    if any(name in _STACK_TYPES or name.startswith("hidden_") for name in entries):
        stack = _stack(entries, shape)
        arrays = _with_hidden(arrays, entries, len(stack.hidden))
    if "height" in arrays:
        _require(np.isfinite(arrays["height"]), "a height is not finite")
    if "cost" in arrays:
        arrays["walkable"] = arrays["walkable"] & np.isfinite(arrays["cost"])
    has_links = any(name.startswith("link_") for name in entries)
    links = _links(entries, link_names, arrays["walkable"].size) if has_links else None
    cells = cells_of(settings, stack=stack, links=links, **arrays)
    if stack is not None:
        _require(~(stack.void & cells.walkable[: cells.face_count]), "a void cell is walkable")
        _check_neighbours(cells, stack)
    return cells


def _entry(entries: Entries, name: str, shape: tuple[int, ...] | None = None) -> NDArray[Any]:
    """An entry of the right type and shape. With no shape given, it is a list of any length."""
    if name not in entries:
        raise SceneError(f"the entry {name!r} is missing")
    array = entries[name]
    shape = shape or (array.size,)
    if array.shape != shape or array.dtype != TYPES[name]:
        raise SceneError(f"{name} is {array.dtype} {array.shape}, not {np.dtype(TYPES[name])} {shape}")
    # A damaged boolean may be any byte, which kernels would shift into other bits.
    return np.ascontiguousarray(array.view(np.uint8) != 0 if array.dtype == bool else array)


def _require(holds: Any, flaw: str) -> None:
    if not np.all(holds):
        raise SceneError(flaw)


def _check_range(name: str, numbers: NDArray[Any], least: int, stop: int) -> None:
    outside = numbers[(numbers < least) | (numbers >= stop)]
    if len(outside):
        raise SceneError(f"{name} holds {outside[0]}, which is not from {least} to {stop - 1}")


def _with_hidden(face: Entries, entries: Entries, count: int) -> dict[str, NDArray[Any]]:
    names = [name for name in _CELL_TYPES if name in face or f"hidden_{name}" in entries]
    hidden = {name: _entry(entries, f"hidden_{name}", (count,)) for name in names}
    if missing := hidden.keys() - face.keys():
        raise SceneError(f"the entry {min(missing)!r} is missing")
    if (cost := hidden.get("cost")) is not None:
        _require((cost > 0) & ((cost < MOST_COST) | (cost == np.inf)), "a hidden cell's cost is not a number above 0")
    return {name: np.concatenate([face[name].reshape(-1), hidden[name]]) for name in names}


def _stack(entries: Entries, shape: tuple[int, int]) -> Stack:
    hidden, irregular = _entry(entries, "hidden_faces"), _entry(entries, "irregular")
    faces = shape[0] * shape[1]
    count = faces + len(hidden)
    _require(count <= MAX_CELLS, f"it has {count:,} cells on all its storeys, beyond the limit of {MAX_CELLS:,}")
    table = _entry(entries, "neighbours", (len(irregular), 8))
    _check_range("hidden_faces", hidden, 0, faces)
    _check_range("irregular", irregular, 0, count)
    _check_range("neighbours", table, NO_CELL, count)
    _require(np.diff(hidden) >= 0, "hidden_faces is not in rising order")
    _require(np.diff(irregular) > 0, "irregular is not in rising order")
    rows = np.full(count, REGULAR, np.int32)
    rows[irregular] = np.arange(len(irregular))
    _require(rows[faces:] != REGULAR, "a hidden cell has no row of neighbours")
    return Stack(*map(read_only, (hidden, rows, table, _entry(entries, "void", shape).reshape(-1))))


def _check_neighbours(cells: Cells, stack: Stack) -> None:
    irregular = np.flatnonzero(stack.rows != REGULAR)
    columns = cells.columns(irregular)
    for direction in range(8):
        others = stack.table[:, direction].astype(np.int64)
        beside = cells.in_columns(columns + np.array([DX[direction], DZ[direction]]))
        joined = others != NO_CELL
        _require(cells.faces_of(others[joined]) == beside[joined], "a cell's neighbour is not in the next column")
        mutual = cells.neighbours(others[joined], direction ^ 4) == irregular[joined]
        # A regular cell takes the face cell beside it for its neighbour, so that one must agree.
        claimed = (irregular < cells.face_count) & (beside != NO_CELL) & (stack.rows[beside] == REGULAR)
        _require(mutual.all() and (others == beside)[claimed].all(), "two cells disagree on being neighbours")


def _links(entries: Entries, names: Any, cell_count: int) -> Links | None:
    count = len(_entry(entries, "link_tails"))
    links = links_of(**{name: _entry(entries, f"link_{name}", (count,)) for name in _LINK_TYPES})
    _check_range("link_tails", links.tails, 0, cell_count)
    _check_range("link_heads", links.heads, 0, cell_count)
    _check_range("link_kind", links.kind, 0, len(KINDS))
    _require(links.tails != links.heads, "a link ends where it starts")
    _require((links.cost > 0) & (links.cost < MOST_COST), "a link's cost is not a finite number above 0")
    _require(~((links.seconds < 0) | np.isinf(links.seconds)), "a link's seconds are negative or infinite")
    _require(isinstance(names, dict), "link_names is not a table")
    for row, name in names.items():
        if not (row.isdecimal() and int(row) < count and isinstance(name, str)):
            raise SceneError("link_names does not match the links")
        links.name[int(row)] = name
    return all_links([links])
