"""A view in a notebook's cell."""

import base64
import html
import os
import sys
from typing import Any

from PIL import Image, ImageDraw

from pathing.view.drawing import palette
from pathing.view.render import text
from scene.support.quantize import small_png

# Set it to anything but 0 to store only the still picture, as suits a notebook that is committed.
STILL_ONLY = "UNWALK_STILL"
CAPTION = "This is a still picture. Run the cell for the live view."
_CAPTION_SIZE, _CAPTION_HEIGHT, _CAPTION_MARGIN = 14, 30, 10  # Pixels.
_SHORTEST, _MENUS = (
    480,
    170,
)  # Pixels: of a frame that is shrunk to fit the screen, and of what JupyterLab has round it.
# Where frames are stripped, so is this, and the picture shows.
_HIDE_STILL = "<style>iframe.unwalk + img { display: none }</style>"
# After a click, the view asks that its cell take the focus, so that the notebook's shortcuts work. That is all that
# the sandboxed frame can ask for, and only while it has the focus itself.
_TAKE_FOCUS = """<script>
window.unwalkTakeFocus ??= (event) => {
  const frame = document.activeElement;
  if (event.data !== "unwalk: take the focus" || event.source !== frame?.contentWindow) return;
  frame.blur();
  frame.closest(".jp-Cell, [tabindex]")?.focus({ preventScroll: true });
};
window.addEventListener("message", window.unwalkTakeFocus);
</script>"""


def in_notebook() -> bool:
    """Whether this runs in a kernel, which IPython in a terminal is not."""
    ipython = sys.modules.get("IPython")
    return ipython is not None and getattr(ipython.get_ipython(), "kernel", None) is not None


def wants_page() -> bool:
    return os.environ.get(STILL_ONLY, "0") in ("", "0")


def display(still: Image.Image, page: str | None, words: str, height: int, *, fits_screen: bool) -> None:
    """Show a page in a frame `height` pixels high, or a picture wherever frames are not allowed.

    With `fits_screen`, the frame is lower on a screen that could not show all of it.
    """
    from IPython import display as ipython

    encoded = base64.b64encode(small_png(_captioned(still))).decode()
    bundle: dict[str, Any] = {"text/plain": words, "image/png": encoded}
    if page is not None:
        limit = f"max-height:max({_SHORTEST}px,100vh - {_MENUS}px);" if fits_screen else ""
        # Code-hosting sites and untrusted notebooks take the HTML but strip all except the picture.
        bundle["text/html"] = (
            f'<div><iframe class="unwalk" title="3D view" sandbox="allow-scripts" srcdoc="{html.escape(page)}" '
            f'style="display:block;width:100%;height:{height}px;{limit}border:0"></iframe>'
            f'<img alt="{CAPTION} {html.escape(words)}" src="data:image/png;base64,{encoded}">'
            f"{_HIDE_STILL}{_TAKE_FOCUS}</div>"
        )
    ipython.display(bundle, raw=True)


def _captioned(still: Image.Image) -> Image.Image:
    """The caption is in the picture, since some sites show nothing else of an output."""
    width = max(still.width, round(text.length_of(CAPTION, _CAPTION_SIZE)) + 2 * _CAPTION_MARGIN)
    sheet = Image.new("RGB", (width, still.height + _CAPTION_HEIGHT), "white")
    sheet.paste(still, (0, _CAPTION_HEIGHT))
    pen = ImageDraw.Draw(sheet)
    pen.rectangle((0, 0, width, _CAPTION_HEIGHT - 1), palette.INK)
    text.write(pen, (_CAPTION_MARGIN, _CAPTION_HEIGHT / 2), CAPTION, _CAPTION_SIZE, fill="white")
    return sheet
