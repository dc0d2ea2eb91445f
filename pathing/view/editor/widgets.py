"""Bars, menus, messages and the help sheet as images, each with the boxes in it that can be clicked."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from PIL import Image, ImageDraw

from pathing.view.drawing import palette
from pathing.view.render.text import length_of, shortened, wrapped, write

# In pixels at a zoom of 1.
_TEXT, _BUTTON, _PADDING, _INSET, _ICON, _GAP, _TRACK = 13, 30, 5, 9, 12, 11, 300
_FINE = 2  # Pillow's curves are jagged, so everything is drawn this many times too large.
_ACCENT, _HOT, _RULE, _DISABLED, _ERROR = palette.ROUTES[0], "#e3e9f2", "#d5dbe4", "#a9b1bd", "#b91c1c"
_FAINT = "#5b6675"

# Polygons in a unit square.
_ICONS: dict[str, list[list[tuple[float, float]]]] = {
    "play": [[(0.1, 0), (0.95, 0.5), (0.1, 1)]],
    "pause": [[(x, 0), (x + 0.3, 0), (x + 0.3, 1), (x, 1)] for x in (0.1, 0.6)],
    "stop": [[(0.08, 0.08), (0.92, 0.08), (0.92, 0.92), (0.08, 0.92)]],
    "forward": [[(0.2, 0.14), (0.36, 0), (0.86, 0.5), (0.36, 1), (0.2, 0.86), (0.56, 0.5)]],
    "last": [[(0, 0.05), (0.7, 0.5), (0, 0.95)], [(0.75, 0.05), (0.93, 0.05), (0.93, 0.95), (0.75, 0.95)]],
    "minus": [[(0.1, 0.42), (0.9, 0.42), (0.9, 0.58), (0.1, 0.58)]],
    "menu": [[(0.15, 0.68), (0.85, 0.68), (0.5, 0.3)]],
}
_ICONS |= {
    flipped: [[(1 - x, y) for x, y in shape] for shape in _ICONS[name]]
    for name, flipped in (("forward", "back"), ("last", "first"))
}
_ICONS |= {
    turned: [[(y, x) for x, y in shape] for shape in _ICONS[name]]
    for name, turned in (("forward", "down"), ("back", "up"))
}
_ICONS["plus"] = [*_ICONS["minus"], [(y, x) for x, y in _ICONS["minus"][0]]]

Box = tuple[float, float, float, float]  # Left, top, right and bottom.


class Control(NamedTuple):
    """A button; or plain words, if it has no command; or a slider, if it has a `share`."""

    label: str = ""
    command: str = ""
    icon: str = ""
    active: bool = False
    enabled: bool = True
    share: float | None = None
    widest: str = ""  # A label to keep room for, so that a bar does not jump as its label changes.


class Widget(NamedTuple):
    image: Image.Image
    boxes: Mapping[str, Box]  # By command.


@lru_cache(maxsize=16)
def bar(groups: tuple[tuple[Control, ...], ...], hot: str, room: int, zoom: float) -> Widget:
    """Groups of controls in a row, or in as many as fit within `room` pixels."""
    rows: list[list[tuple[Control, ...]]] = [[]]

    def span(row: Sequence[tuple[Control, ...]]) -> float:
        return sum(_width(control) for group in row for control in group) + _GAP * (len(row) - 1)

    for group in groups:
        if rows[-1] and (span([*rows[-1], group]) + 2 * _PADDING) * zoom > room:
            rows.append([])
        rows[-1].append(group)
    inner = max(map(span, rows))
    sheet = _Sheet(inner + 2 * _PADDING, len(rows) * _BUTTON + 2 * _PADDING, zoom)
    for number, row in enumerate(rows):
        x, y = _PADDING + (inner - span(row)) / 2, _PADDING + number * _BUTTON
        for group in row:
            if group is not row[0]:
                sheet.fill((x - _GAP / 2 - 0.5, y + 6, x - _GAP / 2 + 0.5, y + _BUTTON - 6), _RULE)
            for control in group:
                sheet.control(control, (x, y, x + _width(control), y + _BUTTON), hot)
                x += _width(control)
            x += _GAP
    return sheet.finished()


@lru_cache(maxsize=4)
def menu(controls: tuple[Control, ...], hot: str, zoom: float) -> Widget:
    """Controls in a column, or in several if they are many."""
    width = max(100, *map(_width, controls))
    rows = min(len(controls), 14)
    sheet = _Sheet(width * -(-len(controls) // rows) + 2 * _PADDING, rows * _BUTTON + 2 * _PADDING, zoom)
    for number, control in enumerate(controls):
        x, y = _PADDING + number // rows * width, _PADDING + number % rows * _BUTTON
        sheet.control(control, (x, y, x + width, y + _BUTTON), hot)
    return sheet.finished()


@lru_cache(maxsize=4)
def message(text: str, is_error: bool, room: int, zoom: float) -> Widget:
    lines = [line for row in text.splitlines() for line in wrapped(row, _TEXT, max(min(room / zoom, 900) - 32, 60))][:8]
    sheet = _Sheet(max(map(_measure, lines)) + 28, 20 * len(lines) + 14, zoom, _ERROR if is_error else palette.INK)
    for number, line in enumerate(lines):
        sheet.write(14, 17 + 20 * number, line, "white")
    return sheet.finished()


@lru_cache(maxsize=1)
def help_sheet(sections: tuple[tuple[str, tuple[tuple[str, str], ...]], ...], zoom: float) -> Widget:
    """Sections of keys and their meanings, two abreast."""
    keys, words = (max(_measure(row[at]) for _, rows in sections for row in rows) for at in (0, 1))
    column, line = keys + words + 58, 25
    heights = [(1.7 + max(len(rows) for _, rows in sections[at : at + 2])) * line for at in range(0, len(sections), 2)]
    sheet = _Sheet(2 * column + 26, sum(heights) + 22, zoom)
    for number, (title, rows) in enumerate(sections):
        x, y = 26 + number % 2 * column, 30 + sum(heights[: number // 2])
        sheet.write(x, y, title, _ACCENT, size=16)
        for key, meaning in rows:
            y += line
            sheet.fill((x, y - 8, x + _measure(key) + 12, y + 12), _HOT, 5)
            sheet.write(x + 6, y + 2, key, palette.INK)
            sheet.write(x + keys + 26, y + 2, meaning, _FAINT)
    return sheet.finished()


def short(text: str) -> str:
    """A user's name for something, cut to fit on a button."""
    return shortened(text, _TEXT, 220)


@lru_cache(maxsize=256)
def _measure(text: str) -> float:
    return length_of(text, _TEXT * _FINE) / _FINE


def _width(control: Control) -> float:
    if control.share is not None:
        return _TRACK
    words = max(_measure(control.label), _measure(control.widest))
    return 2 * _INSET + words + (_ICON + 5 * bool(words) if control.icon else 0)


class _Sheet:
    """A rounded card to draw on, in pixels at a zoom of 1."""

    def __init__(self, width: float, height: float, zoom: float, color: str = "white") -> None:
        self._zoom, self._scale = zoom, zoom * _FINE
        self._boxes: dict[str, Box] = {}
        size = round(width * zoom) * _FINE, round(height * zoom) * _FINE
        self._image = Image.new("RGBA", size, (255, 255, 255, 0))
        self._pen = ImageDraw.Draw(self._image)
        outline = _RULE if color == "white" else color
        self._pen.rounded_rectangle((0, 0, size[0] - 1, size[1] - 1), 10 * self._scale, color, outline, _FINE)

    def fill(self, box: Box, color: str, radius: float = 0) -> None:
        self._pen.rounded_rectangle([round(edge * self._scale) for edge in box], radius * self._scale, color)

    def write(self, x: float, y: float, text: str, color: str, size: int = _TEXT) -> None:
        write(self._pen, (x * self._scale, y * self._scale), text, round(size * self._scale), fill=color)

    def control(self, control: Control, box: Box, hot: str) -> None:
        left, top, right, bottom = box
        middle = (top + bottom) / 2
        if control.share is not None:
            left, right = left + _INSET, right - _INSET
            knob = left + (right - left) * control.share
            self.fill((left, middle - 2, right, middle + 2), _RULE, 2)
            self.fill((left, middle - 2, knob, middle + 2), _ACCENT, 2)
            self.fill((knob - 7, middle - 7, knob + 7, middle + 7), _ACCENT, 7)
        elif control.active or (control.enabled and control.command and control.command == hot):
            self.fill((left + 1, top, right - 1, bottom), _ACCENT if control.active else _HOT, 7)
        if control.command:
            self._boxes[control.command] = left * self._zoom, top * self._zoom, right * self._zoom, bottom * self._zoom
        ink = palette.INK if control.command else _FAINT
        ink = "white" if control.active else ink if control.enabled else _DISABLED
        trails = control.icon == "menu"
        x = right - _INSET - _ICON if trails else left + _INSET
        for shape in _ICONS.get(control.icon, ()):
            corners = [((x + u * _ICON) * self._scale, (middle + (v - 0.5) * _ICON) * self._scale) for u, v in shape]
            self._pen.polygon(corners, ink)
        self.write(left + _INSET + (_ICON + 5) * (bool(control.icon) and not trails), middle, control.label, ink)

    def finished(self) -> Widget:
        return Widget(self._image.reduce(_FINE), self._boxes)
