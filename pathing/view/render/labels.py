"""A replay's parent arrows and F, G and H, for the cells that have room for them."""

from functools import cache

import numpy as np
from PIL import Image, ImageDraw

from pathing.view.drawing import cell_shapes, palette
from pathing.view.drawing.parts import SQUARE, Indices, Part, Texels, arrows, quads
from pathing.view.drawing.replay import ROOM_FOR_ALL, ROOM_FOR_ARROW, ROOM_FOR_F, Replay
from pathing.view.render.text import font_for
from scene.support.arrays import Floats

_GLYPHS, _GLYPH_WIDTH, _GLYPH_HEIGHT = "0123456789∞", 44, 64
_ASPECT = 0.62  # Of a digit's advance to its box's height.


def label_parts(replay: Replay, events: Indices, room: float, up: Floats) -> tuple[Part | None, Part | None]:
    """The arrows and the digits for cells that are `room` pixels across. Text is upright towards `up`, on XZ."""
    cells = replay.cells
    if room < ROOM_FOR_ARROW or not len(events):
        return None, None
    width = cells.layout.width
    middles = cell_shapes.tops(cells, replay.visited[events])
    middles[:, 1] += width * (0.02 if cells.height is None else 0.3)
    frame = np.array([(up[1], 0, -up[0]), (up[0], 0, up[1])]) * width  # Rows: along the text, and up it.
    towards = replay.towards_parents(events)
    parented = towards.any(axis=1)
    if room < ROOM_FOR_F:
        return arrows(middles[parented], towards[parented], 0.62 * width, palette.ARROW), None
    g, h = replay.scores[events].T
    f = np.where((g < 0) | (h < 0), -1, g + h)
    numbers: list[tuple[Indices, tuple[float, float], float, float]]  # Values, where, how high and how wide at most.
    if room < ROOM_FOR_ALL or replay.sole_score:
        numbers, arrow_at, arrow_length = [(f, (0, 0.14), 0.46, 0.86)], (0.0, -0.25), 0.32
    else:  # A row each, so that no two run together into one number.
        numbers = [(g, (-0.16, 0.3), 0.32, 0.56), (h, (0.16, -0.3), 0.32, 0.56), (f, (0, 0), 0.39, 0.84)]
        arrow_at, arrow_length = (0.29, 0.3), 0.25
    corners, uv = zip(*(_digits(middles, frame, *number) for number in numbers), strict=True)
    text = quads(np.concatenate(corners), palette.INK, texture=_atlas(), uv=np.concatenate(uv), smooth=True)
    return arrows(middles[parented] + arrow_at @ frame, towards[parented], arrow_length * width, palette.ARROW), text


def _digits(
    middles: Floats, frame: Floats, values: Indices, at: tuple[float, float], height: float, widest: float
) -> tuple[Floats, Floats]:
    """The corners of a quad for each digit, and where in the atlas they lie. A negative value is infinite."""
    counts = np.log10(np.maximum(values, 1)).astype(np.int64) + 1
    owner = np.arange(len(values)).repeat(counts)
    place = np.cumsum(counts)[owner] - 1 - np.arange(len(owner))
    glyph = np.where(values[owner] < 0, 10, values[owner] // 10**place % 10)
    heights = np.minimum(height, widest / (_ASPECT * counts))[owner, None, None]
    offsets = SQUARE * (_GLYPH_WIDTH / _GLYPH_HEIGHT, 1) + np.zeros((len(owner), 1, 1))
    offsets[..., 0] += (((counts[owner] - 1) / 2 - place) * _ASPECT)[:, None]
    uv = np.stack(np.broadcast_arrays(0.5 - SQUARE[:, 1], (glyph[:, None] + 0.5 + SQUARE[:, 0]) / len(_GLYPHS)), -1)
    return middles[owner, None] + (offsets * heights + at) @ frame, uv.reshape(-1, 2)


@cache
def _atlas() -> Texels:
    image = Image.new("RGBA", (_GLYPH_WIDTH * len(_GLYPHS), _GLYPH_HEIGHT), (255, 255, 255, 0))
    for slot, glyph in enumerate(_GLYPHS):
        font, _ = font_for(glyph, 60 if glyph.isdigit() else 48)
        spot = ((slot + 0.5) * _GLYPH_WIDTH, _GLYPH_HEIGHT / 2)
        ImageDraw.Draw(image).text(spot, glyph, "white", font, anchor="mm", stroke_width=1)
    return np.array(image).view(np.uint32)[..., 0]
