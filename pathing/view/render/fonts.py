"""Finding a font that has a text's characters, since a missing one is drawn as an empty box."""

from functools import cache, lru_cache

from PIL import ImageFont

Font = ImageFont.FreeTypeFont

# Pillow looks for these in the system's font folders. Those that lead have Latin letters; the rest add Chinese.
_FILES = (
    *("segoeui.ttf", "Helvetica.ttc", "NotoSans-Regular.ttf", "DejaVuSans.ttf", "LiberationSans-Regular.ttf"),
    *("msyh.ttc", "simsun.ttc", "PingFang.ttc", "Hiragino Sans GB.ttc", "STHeiti Light.ttc", "Arial Unicode.ttf"),
    *("NotoSansCJK-Regular.ttc", "wqy-microhei.ttc", "wqy-zenhei.ttc", "DroidSansFallbackFull.ttf", "malgun.ttf"),
)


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
