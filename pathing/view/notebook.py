"""A view in a notebook's cell."""

import base64
import html
import os
import sys
from typing import Any

# Set it to anything but 0 to store only the still picture, as suits a notebook that is committed.
STILL_ONLY = "UNWALK_STILL"


def in_notebook() -> bool:
    """Whether this runs in a kernel, which IPython in a terminal is not."""
    ipython = sys.modules.get("IPython")
    return ipython is not None and getattr(ipython.get_ipython(), "kernel", None) is not None


def wants_page() -> bool:
    return os.environ.get(STILL_ONLY, "0") in ("", "0")


def display(still: bytes, page: str | None, words: str, height: int) -> None:
    """Show a page in a frame `height` pixels high, or a PNG wherever frames are not allowed."""
    from IPython import display as ipython

    encoded = base64.b64encode(still).decode()
    bundle: dict[str, Any] = {"text/plain": words, "image/png": encoded}
    if page is not None:
        # Code-hosting sites and untrusted notebooks take the HTML but strip the frame, which uncovers the picture.
        bundle["text/html"] = (
            f'<div style="position:relative;max-height:{height}px;overflow:hidden">'
            f'<iframe title="3D view" sandbox="allow-scripts" srcdoc="{html.escape(page)}" '
            f'style="display:block;width:100%;height:{height}px;border:0"></iframe>'
            f'<img alt="{html.escape(words)}" src="data:image/png;base64,{encoded}" style="max-height:{height}px">'
            "</div>"
        )
    ipython.display(bundle, raw=True)
