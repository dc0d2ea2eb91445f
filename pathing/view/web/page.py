"""Drawings as one web page that needs no server, no network and no OpenGL on the machine that writes it.

pyvista's own export is over a megabyte, asks the network for icons, and loses the legend, the upright orbit and the
scene's handedness. Since parts carry their own light, the short renderer beside this file draws the same picture.
"""

import base64
import html
import json
import zlib
from collections.abc import Callable, Sequence
from functools import partial
from importlib import resources
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pathing.view.drawing import camera, cell_shapes, palette, replay
from pathing.view.drawing.coloring import LegendLine
from pathing.view.drawing.cutaway import DIMMED, Cutaway, ceilings, describe_cut
from pathing.view.drawing.drawing import CUT_ENTRY, Drawing
from pathing.view.drawing.framing import angles_for, extent_of, framed
from pathing.view.drawing.parts import Part
from pathing.view.results.dispatch import columns_for
from pathing.view.results.film import Film
from pathing.view.results.keys import key_of, shared_out
from pathing.view.results.simulations import ROUTES_AHEAD, WAYS_AHEAD
from pathing.view.web.film_data import film_data
from scene.support.arrays import Floats
from scene.support.axes import shown_point

SCRIPTS = tuple(
    f"{name}.js" for name in ("dom", "gl", "camera", "replay", "film", "panels", "draw", "gestures", "controls", "page")
)
_ASPECT = 1.6
CUT_PARTS = ("cut faces", "cut edges")


class Store:
    """Arrays of 32-bit words, as differences down each column, which deflate to very little. Repeats are kept once."""

    def __init__(self) -> None:
        self.slots: dict[tuple[int, bytes], int] = {}
        self.size = 0  # Bytes, before they are deflated.

    def add(self, array: NDArray[Any], dtype: str) -> int:
        words = np.ascontiguousarray(array, dtype).view("<u4").reshape(len(array), -1 if array.size else 1)
        steps = np.diff(words, axis=0, prepend=np.zeros_like(words[:1]))
        if (key := (words.shape[1], steps.T.tobytes())) not in self.slots:
            self.slots[key] = len(self.slots)
            self.size += words.nbytes
        return self.slots[key]

    def plain(self) -> dict[str, Any]:
        packed = zlib.compress(b"".join(data for _, data in self.slots))
        shapes = [(len(data) // 4 // columns, columns) for columns, data in self.slots]
        return {"shapes": shapes, "bytes": base64.b64encode(packed).decode()}


def page(drawings: Sequence[Drawing]) -> str:
    """The HTML for some panels, which share one camera."""
    level = drawings[0].scene
    title = level._inner.source.name if level and level._inner.source else "unwalk"
    return filled(template("page", SCRIPTS), title, page_data(drawings, Store()))


def page_data(
    drawings: Sequence[Drawing], store: Store, more: Callable[[Floats], dict[str, Any]] | None = None
) -> dict[str, Any]:
    """What the page's scripts read. `more` gives further keys, from the point that positions are measured from."""
    first = drawings[0]
    view = framed(first, angles_for(first), _ASPECT)
    origin = view.focus  # Far from the world's origin, 32-bit floats would be too coarse.
    shared, own_keys = shared_out([key_of(drawing, _left_out(drawing)) for drawing in drawings])
    return {
        "panels": [
            _panel(drawing, origin, store) | {"key": key._asdict()}
            for drawing, key in zip(drawings, own_keys, strict=True)
        ],
        "key": shared._asdict(),
        "cutaway": first.cutaway and _cutaway(first.cutaway, first.below),
        "columns": columns_for(len(drawings)),
        "extent": (extent_of(first) - origin).tolist(),
        "angles": {"home": angles_for(first), "top": camera.TOP},
        "focus": {"home": [0, 0, 0], "top": (framed(first, camera.TOP, _ASPECT).focus - origin).tolist()},
        "viewAngle": camera.VIEW_ANGLE,
        "compass": shown_point((1, 1, 1)),  # The sign of each axis, as the user has them.
        "fill": first.fill,
        "colors": {name: getattr(palette, name.upper()) for name in ("sky", "horizon", "ink", "ramp", "axes")},
        **(more(origin) if more else {}),
        "arrays": store.plain(),
    }


def _left_out(drawing: Drawing) -> tuple[LegendLine, ...]:
    """The page adds the cut's line to the legend itself, and a simulation that it plays has no routes."""
    is_played = drawing.simulation is not None and drawing.replay is None
    return (CUT_ENTRY, ROUTES_AHEAD, WAYS_AHEAD) if is_played else (CUT_ENTRY,)


def template(name: str, scripts: Sequence[str]) -> list[str]:
    """A page beside this file, with its style and scripts, as the three texts round its title and its data."""
    folder = resources.files(__package__)
    text = folder.joinpath("shell.html").read_text("utf-8")
    for slot, files in {"STYLE": [f"{name}.css"], "BODY": [f"{name}.html"], "SCRIPT": scripts}.items():
        text = text.replace(f"/*{slot}*/", "\n".join(folder.joinpath(one).read_text("utf-8") for one in files))
    return text.split("/*FILL*/")


def filled(texts: Sequence[str], title: str, data: dict[str, Any]) -> str:
    head, middle, tail = texts
    return (head + html.escape(title) + middle + as_json(data) + tail).encode("ascii", "xmlcharrefreplace").decode()


def as_json(data: Any) -> str:
    """With no "<" in it, nothing in a name can close the script."""
    return json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")


def _cutaway(cutaway: Cutaway, below: float) -> dict[str, Any]:
    """The page knows a cut by the number of its notch."""
    return {
        "words": [describe_cut(height) for height in cutaway.notches],
        "storeys": [cutaway.notches.index(height) for height in cutaway.storeys],
        "first": cutaway.notches.index(below),
        "dimmed": DIMMED,
        "entry": CUT_ENTRY,
    }


def _cuts(drawing: Drawing, origin: Floats, store: Store) -> list[dict[str, Any]]:
    """For each notch but the last, which is no cut, its height and the parts that close it."""
    cuts, below = [], drawing.below
    for height in drawing.cutaway.notches[:-1] if drawing.cutaway else ():
        drawing.set_cut(height)
        # Stored at a height of 0, so that the sections of upright walls repeat and are kept once.
        on_plane = np.array([origin[0], drawing.cut_plane, origin[2]])
        parts = [part_data(name, drawing.parts[name], on_plane, store) for name in CUT_PARTS if name in drawing.parts]
        cuts.append({"plane": drawing.cut_plane - origin[1], "parts": parts})
    drawing.set_cut(below)
    return cuts


def _panel(drawing: Drawing, origin: Floats, store: Store) -> dict[str, Any]:
    if drawing.simulation is not None and drawing.replay is None:
        film = Film(drawing, drawing.simulation)
        played = film_data(film, origin, store.add, partial(part_data, origin=origin, store=store))
        return _panel(film.stage, origin, store) | {"status": "", "film": played}
    search, step, status = drawing.replay, drawing.step, drawing.status
    parts = dict(drawing.parts)
    shape = drawing.shape
    if search is not None and shape is not None:
        # The page paints the search itself, and shows the route at the last step.
        drawing.set_replay(search.route)
        parts, status = dict(drawing.parts), "\n".join([drawing.summary, *drawing.remarks])
        parts["cells"] = shape.painted(drawing.cell_colors().texels)
        drawing.set_replay(search.route, step)
    return {
        "title": drawing.title,
        "status": status,
        "parts": [part_data(name, part, origin, store) for name, part in parts.items() if name not in CUT_PARTS],
        "cuts": _cuts(drawing, origin, store),
        "replay": search and shape and {"step": step, **_replay(search, shape, origin, store)},
    }


def part_data(name: str, part: Part, origin: Floats, store: Store) -> dict[str, Any]:
    return {
        "name": name,
        "points": store.add(part.points - origin, "<f4"),
        "indices": store.add(part.indices, "<u4"),
        "corners": part.indices.shape[1],
        "colors": store.add(np.insert(part.colors, 3, 255, axis=1), "u1"),
        "uv": None if part.uv is None else store.add(part.uv, "<f4"),
        "texture": None if part.texture is None else store.add(part.texture.ravel(), "=u4"),
        "ruling": part.ruling and [*(part.ruling.corner - origin[::2]), part.ruling.width],
        "shape": (1, 1) if part.texture is None else part.texture.shape,
        **{key: getattr(part, key) for key in ("opacity", "width", "on_top", "leeway")},
    }


def _replay(search: replay.Replay, shape: cell_shapes.Shape, origin: Floats, store: Store) -> dict[str, Any]:
    texels, cells = shape.texels_of(search.visited), search.cells
    spans = np.column_stack([cells.heights[search.visited], ceilings(cells)[search.visited]]) - origin[1]
    events = np.column_stack([texels, search.trace.closed, search.towards_parents(), search.scores])
    return {
        "events": store.add(events, "<i4"),
        "middles": store.add(cell_shapes.tops(search.cells, search.visited) - origin, "<f4"),
        "route": store.add(shape.texels_of(search.route._inner.cells), "<u4"),
        "spans": store.add(spans, "<f4"),
        "width": search.cells.layout.width,
        "room": (replay.ROOM_FOR_ARROW, replay.ROOM_FOR_F, replay.ROOM_FOR_ALL),
        "texels": [int(palette.texel(c)) for c in (palette.OPEN, palette.CLOSED, palette.CURRENT, palette.ON_ROUTE)],
        "arrow": palette.ARROW,
        "hint": search.zoom_hint,
        "isSole": bool(search.sole_score),
    }
