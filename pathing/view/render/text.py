"""Measuring, wrapping and writing text, in a font that has its characters. Sizes and widths are in pixels."""

from functools import cache, lru_cache

from PIL import ImageDraw, ImageFont

from pathing.view.drawing import palette

Font = ImageFont.FreeTypeFont

# Pillow looks for these in the system's font folders. Those that lead have Latin letters; the rest add Chinese.
_FILES = (
    *("segoeui.ttf", "Helvetica.ttc", "NotoSans-Regular.ttf", "DejaVuSans.ttf", "LiberationSans-Regular.ttf"),
    *("msyh.ttc", "simsun.ttc", "PingFang.ttc", "Hiragino Sans GB.ttc", "STHeiti Light.ttc", "Arial Unicode.ttf"),
    *("NotoSansCJK-Regular.ttc", "wqy-microhei.ttc", "wqy-zenhei.ttc", "DroidSansFallbackFull.ttf", "malgun.ttf"),
)


def write(pen: ImageDraw.ImageDraw, at: tuple[float, float], text: str, size: int, **style: object) -> None:
    font, shown = font_for(text, size)
    pen.text(at, shown, font=font, **{"fill": palette.INK, "anchor": "lm", **style})  # type: ignore[arg-type]


def length_of(text: str, size: int) -> float:
    font, shown = font_for(text, size)
    return font.getlength(shown)


def wrapped(text: str, size: int, widest: float) -> list[str]:
    lines = []
    text = text[:1000]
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


def font_for(text: str, size: int) -> tuple[Font, str]:
    """A font of `size` pixels, and the text with any character that no font has written as its escape."""
    shown = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
    special = {letter for letter in shown if not letter.isascii()}
    for file in _FILES:
        if _load(file, 16) and all(_has(file, letter) for letter in special):
            return _load(file, size) or _fallback(size), shown
    import matplotlib  # pyvista needs it, and it brings a font.

    file = f"{matplotlib.get_data_path()}/fonts/ttf/DejaVuSans.ttf"
    best = max([file, *(f for f in _FILES if _load(f, 16))], key=lambda f: sum(_has(f, letter) for letter in special))
    shown = "".join(letter if letter.isascii() or _has(best, letter) else ascii(letter)[1:-1] for letter in shown)
    return _load(best, size) or _fallback(size), shown


@cache
def _load(file: str, size: int) -> Font | None:
    try:
        return ImageFont.truetype(file, size, layout_engine=ImageFont.Layout.BASIC)
    except OSError:
        return None


def _fallback(size: int) -> Font:
    font = ImageFont.load_default(size)
    assert isinstance(font, Font)
    return font


@lru_cache(maxsize=4096)
def _has(file: str, letter: str) -> bool:
    font = _load(file, 16)
    return font is not None and bytes(font.getmask(letter)) != bytes(font.getmask("\U0010fffe"))
