"""Drawings as one web page that needs no server, no network and no OpenGL on the machine that writes it.

pyvista's own export is over a megabyte, asks the network for icons, and loses the legend, the upright orbit and the
scene's handedness. Since parts carry their own light, the short renderer beside this file draws the same picture.
"""

import base64
import html
import json
import zlib
from collections.abc import Sequence
from importlib import resources
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pathing.view.drawing import camera, cell_shapes, palette, replay
from pathing.view.drawing.drawing import Drawing
from pathing.view.drawing.parts import Part
from pathing.view.results.dispatch import columns_for
from scene.support.arrays import Floats

_SCRIPTS = ("gl.js", "replay.js", "page.js")
_ASPECT = 1.6


class _Store:
    """Arrays of 32-bit words, as differences down each column, which deflate to very little. Repeats are kept once."""

    def __init__(self) -> None:
        self.slots: dict[tuple[int, bytes], int] = {}

    def add(self, array: NDArray[Any], dtype: str) -> int:
        words = np.ascontiguousarray(array, dtype).view("<u4").reshape(len(array), -1 if array.size else 1)
        steps = np.diff(words, axis=0, prepend=np.zeros_like(words[:1]))
        return self.slots.setdefault((words.shape[1], steps.T.tobytes()), len(self.slots))

    def plain(self) -> dict[str, Any]:
        packed = zlib.compress(b"".join(data for _, data in self.slots))
        shapes = [(len(data) // 4 // columns, columns) for columns, data in self.slots]
        return {"shapes": shapes, "bytes": base64.b64encode(packed).decode()}


def page(drawings: Sequence[Drawing]) -> str:
    """The HTML for some panels, which share one camera."""
    first = drawings[0]
    store = _Store()
    view = first.framing(first.angles(), _ASPECT)
    origin = view.focus  # Far from the world's origin, 32-bit floats would be too coarse.
    data = {
        "panels": [_panel(drawing, origin, store) for drawing in drawings],
        "columns": columns_for(len(drawings)),
        "extent": (first.extent() - origin).tolist(),
        "angles": {"home": first.angles(), "top": camera.TOP},
        "focus": {"home": [0, 0, 0], "top": (first.framing(camera.TOP, _ASPECT).focus - origin).tolist()},
        "viewAngle": camera.VIEW_ANGLE,
        "fill": first.fill,
        "slide": {"step": camera.SLIDE_STEP, "most": camera.MOST_SLIDE},
        "colors": {name: getattr(palette, name.upper()) for name in ("sky", "horizon", "ink", "ramp", "axes")},
        "arrays": store.plain(),
    }
    folder = resources.files(__package__)
    source = folder.joinpath("page.html").read_text("utf-8")
    script = "\n".join(folder.joinpath(name).read_text("utf-8") for name in _SCRIPTS)
    title = first.scene._inner.source.name if first.scene and first.scene._inner.source else "unwalk"
    head, middle, tail = source.replace("/*SCRIPT*/", script).split("/*FILL*/")
    # With no "<" in it, nothing in a name can close the script.
    text = json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
    return (head + html.escape(title) + middle + text + tail).encode("ascii", "xmlcharrefreplace").decode()


def _panel(drawing: Drawing, origin: Floats, store: _Store) -> dict[str, Any]:
    search, step, status = drawing.replay, drawing.step, drawing.status
    parts = dict(drawing.parts)
    if search is not None:
        # The page paints the search itself, and shows the route at the last step.
        drawing.set_replay(search.route)
        parts, status = dict(drawing.parts), drawing.summary
        plain = cell_shapes.texture_of(search.cells, drawing.cell_colors().texels)
        parts["cells"] = parts["cells"]._replace(texture=plain)
        drawing.set_replay(search.route, step)
    return {
        "title": drawing.title,
        "status": status,
        "footnote": drawing.footnote,
        "legend": drawing.legend,
        "scale": drawing.scale,
        "parts": [{"name": name, **_part(part, origin, store)} for name, part in parts.items()],
        "replay": search and {"step": step, **_replay(search, origin, store)},
    }


def _part(part: Part, origin: Floats, store: _Store) -> dict[str, Any]:
    return {
        "points": store.add(part.points - origin, "<f4"),
        "indices": store.add(part.indices, "<u4"),
        "corners": part.indices.shape[1],
        "colors": store.add(np.insert(part.colors, 3, 255, axis=1), "u1"),
        "uv": None if part.uv is None else store.add(part.uv, "<f4"),
        "texture": None if part.texture is None else store.add(part.texture.ravel(), "=u4"),
        "shape": (1, 1) if part.texture is None else part.texture.shape,
        **{name: getattr(part, name) for name in ("opacity", "width", "on_top", "ruled")},
    }


def _replay(search: replay.Replay, origin: Floats, store: _Store) -> dict[str, Any]:
    events = np.column_stack([search.visited, search.trace.closed, search.towards_parents(), search.scores])
    return {
        "events": store.add(events, "<i4"),
        "middles": store.add(cell_shapes.tops(search.cells, search.visited) - origin, "<f4"),
        "route": store.add(search.route._inner.cells, "<u4"),
        "width": search.cells.layout.width,
        "room": (replay.ROOM_FOR_ARROW, replay.ROOM_FOR_F, replay.ROOM_FOR_ALL),
        "texels": [int(palette.texel(c)) for c in (palette.OPEN, palette.CLOSED, palette.CURRENT, palette.ON_ROUTE)],
        "arrow": palette.ARROW,
    }
