"""Printing: results to stdout; warnings, errors and progress to stderr. Users' text is never taken as markup."""

import dataclasses
import json
import math
import re
import sys
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TextIO

if TYPE_CHECKING:
    from pathing import Grid, Route

# Control characters could move the cursor or recolour the terminal. Newlines are ours to use.
_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# The keys under which results hold a point, or a list of points.
_POINT_KEYS = ("position", "center", "points")


def printable(text: object, stream: TextIO | None = None) -> str:
    """Escape control characters, and whatever the console's encoding lacks."""
    encoding = getattr(stream or sys.stdout, "encoding", None) or "utf-8"
    shown = _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], str(text))
    return shown.encode(encoding, "backslashreplace").decode(encoding)


def say(text: object = "") -> None:
    print(printable(text), flush=True)


def remark(text: object) -> None:
    """Print something that is not the result."""
    print(printable(text, sys.stderr), file=sys.stderr, flush=True)


def say_json(value: Any) -> None:
    """Print strict JSON: arrays become lists, dataclasses objects, and infinity and NaN become null.

    Points, which are known by their keys, are taken to the user's axes.
    """
    print(json.dumps(_plain(value), allow_nan=False), flush=True)


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    if dataclasses.is_dataclass(value):
        return _plain(vars(value))
    if isinstance(value, dict):
        return {key: _shown(_plain(item)) if key in _POINT_KEYS else _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _shown(points: Any) -> Any:
    from scene.support.axes import shown_point

    if not points or not isinstance(points, list):  # Users choose some keys, such as the layers in `costs`.
        return points
    return list(map(shown_point, points)) if isinstance(points[0], list) else shown_point(points)


@contextmanager
def warnings_to_stderr() -> Iterator[None]:
    """Print each Python warning once, as a line with no source location."""
    from scene.errors import SceneWarning

    seen: set[str] = set()

    def show(message: Warning | str, *_: Any, **__: Any) -> None:
        if str(message) not in seen:
            seen.add(str(message))
            remark(f"warning: {message}")

    with warnings.catch_warnings():
        warnings.simplefilter("always", SceneWarning)
        warnings.showwarning = show
        yield


def warn_of_heights(grid: "Grid", ends: Mapping[str, Any]) -> tuple[str, ...]:
    """Warn of each end whose height the grid cannot honour. Returns those warnings."""
    from pathing.routing.end_warnings import height_warnings
    from scene.errors import emit

    emit(notes := height_warnings(grid, ends))
    return notes


def advice(route: "Route", options: Mapping[str, Any]) -> str | None:
    """Which flag would help a query, made with these `find_path` options, that found no route."""
    from pathing import Status, find_path
    from pathing.routing.mesh_route import MeshRoute

    if isinstance(route, MeshRoute):
        if route.status.endswith(("_blocked", "_outside")) and not options.get("snap"):
            return "--snap moves an end to the nearest point of the navmesh."
        return "A bare asset lacks its scene's links; open the scene for those." if route.status == "no_route" else None
    if route.status in (Status.no_route, Status.partial) and not options.get("cut_corners"):
        from pathing.routing.approach import ends_in_its_goal

        if options.get("moves") != 4 and find_path(route._inner.grid, *route._inner.ends, cut_corners=True):
            return "Only cutting corners would open a route: the way squeezes between diagonal cells (--cut-corners)."
        if not options.get("snap") and ends_in_its_goal(route):
            return "The goal is on a raised top; --snap moves it to the floor."
        if (level := route._inner.grid.scene) and any(item.opened_by for item in level.objects):
            return "Locked doors stay shut here; `unwalk explain` fetches their keys, or says what is in the way."
        return "`unwalk explain` says what is in the way."
    if route.status.endswith(("_blocked", "_outside")) and not options.get("snap"):
        return "--snap moves an end to the nearest walkable cell."
    return None
