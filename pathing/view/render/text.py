"""Measuring, wrapping and writing a line of text. Sizes and widths are in pixels."""

from PIL import ImageDraw

from pathing.view.drawing import palette
from pathing.view.render.fonts import font_for


def write(pen: ImageDraw.ImageDraw, at: tuple[float, float], text: str, size: int, **style: object) -> None:
    font, shown = font_for(text, size)
    pen.text(at, shown, font=font, **{"fill": palette.INK, "anchor": "lm", **style})  # type: ignore[arg-type]


def length_of(text: str, size: int) -> float:
    font, shown = font_for(text, size)
    return font.getlength(shown)


def wrapped(text: str, size: int, widest: float) -> list[str]:
    lines, text = [], text[:1000]
    while len(text) > 1 and (length := length_of(text, size)) > widest:
        cut = max(int(len(text) * widest / length), 1)
        while cut > 1 and length_of(text[:cut], size) > widest:
            cut -= 1
        cut = space if (space := text.rfind(" ", 0, cut + 1)) > cut // 2 else cut
        lines.append(text[:cut].rstrip(" ·"))
        text = text[cut:].lstrip(" ·")
    return [*lines, text]


def shortened(text: str, size: int, widest: float) -> str:
    first, *rest = wrapped(text, size, widest)
    return first + "…" * bool(rest)
