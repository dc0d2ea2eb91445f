"""Reading the `.json` grid. It is refused wherever a game would take it for another grid than unwalk does."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pathing.cells.cells import Cells
from pathing.cells.layout import Layout, layout_of
from pathing.cells.links import KINDS
from pathing.cells.steps import legal_steps
from pathing.grid import Grid, cells_of, grid_of
from pathing.saving.entries import MOST_COST, TYPES, grid_from, settings_from
from pathing.saving.json_writer import AXES, NONE, STACK_KEYS, VERSION, default_arrays, is_open, place_keys
from pathing.saving.mirror import mirrored
from scene.errors import SceneError, located
from scene.formats.scene_file import GRID_FORMAT
from scene.settings import Settings
from scene.support import values
from scene.support.arrays import Bytes
from scene.support.axes import showing, shown_point
from scene.support.files import text_of
from scene.support.syntax import parse_json
from scene.support.words import counted

_SLACK = 1e-6  # A file may have passed through a program that keeps its numbers in 32 bits.


class _Table(dict[str, Any]):
    """A JSON object, all of whose keys that are asked for must be there."""

    def __missing__(self, key: str) -> Any:
        raise SceneError(f"the key {key!r} is missing")

    def of_type(self, key: str, kind: type, described: str) -> Any:
        if not isinstance(self[key], kind):
            raise values.wrong(key, described, self[key])
        return self[key]


def read_json(data: bytes) -> Grid:
    keys = _opened(parse_json(text_of(data)))
    right_handed = values.keyword("axes", keys["axes"], AXES) == "right-handed"
    with located("settings"):
        settings = settings_from(keys.of_type("settings", dict, "a table of keys"))
    # A right-handed file is checked as it stands, so that messages give its own numbers, and only then mirrored.
    entries = _cell_entries(keys, settings) | _stack_entries(keys, layout_of(settings).shape)
    links = [link for key in ("links", "blocked_links") for link in _links(keys, key)]
    about = {
        "settings": settings,
        "warnings": keys.of_type("warnings", list, "a list"),
        "link_names": {str(row): link["name"] for row, link in enumerate(links) if link["name"]},
        "stacked_by_default": values.flag("stacked_by_default", keys["stacked_by_default"]),
        "stepping": {"moves": _whole("moves", keys["moves"]), "cut_corners": keys["cut_corners"]},
    }
    grid = grid_from(entries | _link_entries(links), about)
    inner = grid._inner
    cells, steps = inner.cells, _numbers(keys, "steps", np.uint8, len(inner.cells))
    if [is_open(link, cells.walkable) for link in links] != [row < len(keys["links"]) for row in range(len(links))]:
        raise SceneError("links must hold just those that join two walkable cells, and blocked_links the others")
    if right_handed:
        with showing(right_handed=True):
            settings = settings_from(settings.plain() | {"center": shown_point(settings.center)})
        cells, steps = mirrored(cells, steps)
        cells = cells_of(settings, stack=cells.stack, links=cells.links, **cells.arrays)
    _check_place(keys, layout_of(settings), right_handed)
    _check_steps(cells, steps, legal_steps(cells, *inner.stepping))
    by_default = inner.stacked_by_default
    return grid_of(cells, settings, None, grid.warnings, stacked_by_default=by_default, stepping=inner.stepping)


def _opened(document: Any) -> _Table:
    if not isinstance(document, dict) or document.get("format") != GRID_FORMAT:
        raise SceneError(
            f'this is not a saved grid, which has "format": "{GRID_FORMAT}"; '
            "if it is a scene file, open it with load_scene and scan it with build_grid"
        )
    keys = _Table(document)
    version = _whole("version", keys["version"])
    if version > VERSION:
        raise SceneError(f"this grid has version {version}, which needs a newer unwalk")
    if version < 1:
        raise values.wrong("version", "1 or more", version)
    return keys


def _whole(key: str, value: Any) -> int:
    """Godot, among others, writes every number back as a float."""
    if not values.number(key, value).is_integer():
        raise values.wrong(key, "a whole number", value)
    return int(value)


def _numbers(keys: _Table, key: str, dtype: Any, count: int | None = None) -> NDArray[Any]:
    """A flat list as an array, if that type can hold each of its numbers exactly."""
    items = keys.of_type(key, list, "a list of numbers")
    if count is not None and len(items) != count:
        raise SceneError(f"{key} has {len(items):,} numbers, where {count:,} are needed")
    allowed = {int, float, bool} if dtype is np.bool_ else {int, float}
    if not allowed.issuperset(map(type, items)):
        row = next(row for row, item in enumerate(items) if type(item) not in allowed)
        raise values.wrong(f"{key}[{row}]", "a number", items[row])
    try:
        exact = np.array(items, np.float64)
    except OverflowError:
        raise SceneError(f"{key} holds a number of hundreds of digits") from None
    with np.errstate(invalid="ignore"):
        array = exact.astype(dtype)
    if (unfit := np.flatnonzero((array != exact) | np.isinf(exact))).size:
        kinds = {np.bool_: "0 or 1", np.uint8: "a whole number from 0 to 255", np.int32: "a cell's number"}
        raise values.wrong(f"{key}[{unfit[0]}]", kinds.get(dtype, "a finite number"), items[unfit[0]])
    return array


def _cell_entries(keys: _Table, settings: Settings) -> dict[str, NDArray[Any]]:
    shape = layout_of(settings).shape
    faces = math.prod(shape)
    count = faces + len(keys.of_type("hidden_faces", list, "a list of numbers"))
    arrays = {name: _numbers(keys, name, TYPES[name], count) for name in ("walkable", "height", "cost", "barred")}
    cost = arrays["cost"]
    if (unfit := np.flatnonzero((cost <= 0) & ((cost != NONE) | arrays["walkable"]))).size:
        raise values.wrong(f"cost[{unfit[0]}]", f"above 0, or {NONE} in a blocked cell", cost[unfit[0]])
    if (cost >= MOST_COST).any():
        raise values.wrong(f"cost[{cost.argmax()}]", f"under {MOST_COST:g}", cost.max())
    cost[cost == NONE] = np.inf
    for name, default in default_arrays(count, settings["center"][1]).items():
        if name in keys.of_type("unset", list, "a list") and np.array_equal(arrays[name], default):
            del arrays[name]
    entries = {name: array[:faces].reshape(shape) for name, array in arrays.items()}
    if any(keys[key] for key in STACK_KEYS):
        entries |= {f"hidden_{name}": array[faces:] for name, array in arrays.items()}
    return entries


def _stack_entries(keys: _Table, shape: tuple[int, int]) -> dict[str, NDArray[Any]]:
    if not any(keys[key] for key in STACK_KEYS):
        return {}
    irregular = _numbers(keys, "irregular", np.int32)
    return {
        "hidden_faces": _numbers(keys, "hidden_faces", np.int32),
        "void": _numbers(keys, "voids", np.bool_, math.prod(shape)).reshape(shape),
        "irregular": irregular,
        "neighbours": _numbers(keys, "neighbors", np.int32, 8 * len(irregular)).reshape(-1, 8),
    }


def _links(keys: _Table, key: str) -> Iterator[dict[str, Any]]:
    for row, item in enumerate(keys.of_type(key, list, "a list of links")):
        with located(f"{key}[{row}]"):
            if not isinstance(item, dict):
                raise values.wrong("a link", "a table of keys", item)
            link = _Table(item)
            seconds = values.number("seconds", link["seconds"])
            yield {
                "tail": _whole("tail", link["tail"]),
                "head": _whole("head", link["head"]),
                "cost": values.positive("cost", link["cost"]),
                "seconds": math.nan if seconds == NONE else seconds,
                "kind": KINDS.index(values.keyword("kind", link["kind"], KINDS)),
                "name": values.text("name", link["name"]),
            }


def _link_entries(links: list[dict[str, Any]]) -> dict[str, NDArray[Any]]:
    names = {"tail": "link_tails", "head": "link_heads"} | {key: f"link_{key}" for key in ("cost", "seconds", "kind")}
    return {name: np.array([link[key] for link in links], TYPES[name]) for key, name in names.items() if links}


def _check_place(keys: _Table, layout: Layout, right_handed: bool) -> None:
    """A game reads these keys, and unwalk reads `settings`, so the two must agree."""
    (x, _), width, (nx, _) = layout
    place = place_keys(layout) | ({"origin_x": -(x + nx * width)} if right_handed else {})
    for key, expected in place.items():
        if not math.isclose(values.number(key, keys[key]), expected, rel_tol=_SLACK, abs_tol=_SLACK * width):
            raise SceneError(f"{key} is {keys[key]}, but the settings make it {expected:.15g}")


def _check_steps(cells: Cells, given: Bytes, legal: Bytes) -> None:
    if cells.barred is not None and cells.barred.max() > 0b1111:
        raise SceneError("barred has a bit set for a direction that it does not use in these axes")
    if wrong := int(np.count_nonzero(given != legal)):
        raise SceneError(
            f"in {counted(wrong, 'cell')}, steps does not follow from walkable and barred; scan the level again"
        )
