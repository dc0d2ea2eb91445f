"""The legend, the status and the compass, as small RGBA images to lay over a view."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from pathing.view.drawing import palette
from pathing.view.drawing.coloring import LegendLine, Scale
from pathing.view.render.text import length_of, shortened, wrapped, write
from scene.support.arrays import Floats
from scene.support.axes import shown_point

# In pixels at a zoom of 1.
MARGIN, _PADDING, _LINE, _TEXT, _SWATCH, _BAR = 12, 10, 22, 14, 13, 130
_MOST_LINES, _WIDEST_ENTRY, _INDENT = 12, 380, 21
_SWATCH_EDGE = "#9aa3af"  # Or a pale colour would be lost on the white card.


def text_card(title: str, text: str, widest: int, zoom: float) -> Image.Image | None:
    """Lines of text under a title, wrapped to `widest` pixels."""
    size, pad, step = (round(length * zoom) for length in (_TEXT, _PADDING, _LINE))
    lines = [(line, True) for line in wrapped(title, size, widest - 2 * pad) if title]
    lines += [(line, False) for row in text.splitlines() for line in wrapped(row, size, widest - 2 * pad)]
    if not lines:
        return None
    if len(lines) > 3 * _MOST_LINES:
        lines[3 * _MOST_LINES - 1 :] = [("…", False)]
    card, pen = _card(max(length_of(line, size) for line, _ in lines) + 2 * pad, step * len(lines) + pad, zoom)
    for row, (line, bold) in enumerate(lines):
        write(pen, (pad, pad / 2 + step * (row + 0.5)), line, size, stroke_width=0.35 * zoom * bold)
    return card


def legend_card(entries: Sequence[LegendLine], scale: Scale | None, zoom: float) -> Image.Image | None:
    if not entries and scale is None:
        return None
    size, pad, step, swatch, bar = (round(length * zoom) for length in (_TEXT - 1, _PADDING, _LINE - 1, _SWATCH, _BAR))
    texts = [shortened(entry.text, size, _WIDEST_ENTRY * zoom) for entry in entries]
    widths = [_width_of(entry._replace(text=text), zoom) for entry, text in zip(entries, texts, strict=True)]
    widths += [bar, length_of(scale.title, size), length_of(f"{scale.low}  {scale.high}", size)] if scale else []
    inner = round(max(widths))
    card, pen = _card(inner + 2 * pad, step * (len(entries) + 2.7 * bool(scale)) + pad, zoom)
    y = (pad + step) / 2
    for entry, text in zip(entries, texts, strict=True):
        _write_entry(pen, (pad, y), entry._replace(text=text), zoom)
        y += step
    if scale:
        write(pen, (pad, y), scale.title, size)
        colors = np.tile(palette.ramp(np.linspace(0, 1, inner)), (swatch, 1, 1))
        card.paste(Image.fromarray(colors), (pad, round(y + step * 0.55)))
        write(pen, (pad, y + 1.7 * step), scale.low, size)
        write(pen, (pad + inner, y + 1.7 * step), scale.high, size, anchor="rm")
    return card


def legend_strip(
    entries: Sequence[LegendLine], scales: Sequence[Scale], note: str, width: int, zoom: float
) -> Image.Image:
    """The legend in rows across a whole picture, with a note under it."""
    size, pad, step = (round(length * zoom) for length in (_TEXT - 1, _PADDING, _LINE))
    for scale in scales:
        ends = zip((palette.RAMP[0], palette.RAMP[-1]), (scale.low, scale.high), strict=True)
        entries = [*entries, *(LegendLine(color, f"{scale.title}: {value}") for color, value in ends)]
    spots, x, y = [], float(pad), (pad + step) / 2
    for entry in entries:
        if x > pad and x + _width_of(entry, zoom) > width - pad:
            x, y = pad, y + step
        spots.append((x, y))
        x += _width_of(entry, zoom) + 2 * pad
    lines = [line for row in note.splitlines() for line in wrapped(row, size, width - 2 * pad)]
    strip = Image.new("RGBA", (width, round(y + step * len(lines) + (pad + step) / 2)), "white")
    pen = ImageDraw.Draw(strip)
    for spot, entry in zip(spots, entries, strict=True):
        _write_entry(pen, spot, entry, zoom)
    for row, line in enumerate(lines, 1):
        write(pen, (pad, y + step * row), line, size)
    return strip


def _width_of(entry: LegendLine, zoom: float) -> float:
    return _INDENT * zoom * bool(entry.color) + length_of(entry.text, round((_TEXT - 1) * zoom))


def _write_entry(pen: ImageDraw.ImageDraw, spot: tuple[float, float], entry: LegendLine, zoom: float) -> None:
    (x, y), swatch = spot, _SWATCH * zoom
    if entry.color:
        box = x, y - swatch / 2, x + swatch, y + swatch / 2
        pen.rounded_rectangle(box, 3 * zoom, entry.color, _SWATCH_EDGE, max(round(0.5 * zoom), 1))
    write(pen, (x + _INDENT * zoom * bool(entry.color), y), entry.text, round((_TEXT - 1) * zoom))


def compass(axes: Floats, zoom: float) -> Image.Image:
    """The user's X, Y and Z as seen by a camera with these `Camera.axes`."""
    axes = axes * shown_point((1, 1, 1))
    half = round(42 * zoom) * 2  # Drawn at twice the size, as Pillow's lines are jagged.
    card = Image.new("RGBA", (2 * half, 2 * half), (255, 255, 255, 0))
    pen = ImageDraw.Draw(card)
    for axis in np.argsort(axes[2]):
        # Y is short from high up and long from low down, or it would cover Z.
        tip = half + axes[:2, axis] * (1, -1) * half * (0.41 if axis == 1 and axes[2, 1] > 0.62 else 0.74)
        color = palette.AXES[axis]
        pen.line([half, half, *tip], color, round(4 * zoom))
        pen.ellipse([*(tip - 16 * zoom), *(tip + 16 * zoom)], color)
        write(pen, tuple(tip), "XYZ"[axis], round(21 * zoom), anchor="mm", fill="white")
    return card.reduce(2)


def _card(width: float, height: float, zoom: float) -> tuple[Image.Image, ImageDraw.ImageDraw]:
    card = Image.new("RGBA", (round(width), round(height)), (255, 255, 255, 0))
    pen = ImageDraw.Draw(card)
    pen.rounded_rectangle((0, 0, card.width - 1, card.height - 1), 7 * zoom, (255, 255, 255, 222))
    return card, pen
