"""Black-and-white images as tile maps: a pixel is a tile, and dark ones block."""

import io
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from scene.errors import SceneError
from scene.formats.tile_maps import check_size, tile_scene
from scene.scene import Scene
from scene.support.files import read_bytes
from scene.support.limits import MAX_CELLS

# Pillow goes by content, and would hand a renamed PostScript file to Ghostscript.
_FORMATS = ("PNG", "BMP", "GIF", "JPEG", "TIFF", "WEBP", "PPM")
_MOST_GREY = 0.05  # The share of pixels that soft edges may account for.


def read_image(path: Path) -> Scene:
    """Pixels at most half as bright as the brightest are walls. Transparent ones count as white."""
    brightness = _brightness(read_bytes(path))
    darkest, white = float(brightness.min()), float(brightness.max())
    if darkest == white:
        white = max(white, 255)
    grey = np.count_nonzero((brightness > 0.25 * white) & (brightness < 0.85 * white)) / brightness.size
    note = f"{grey:.0%} of the image is neither black nor white; its pixels darker than mid-grey are the walls"
    return tile_scene(brightness <= white / 2, [note] if grey > _MOST_GREY else [])


def _brightness(data: bytes) -> NDArray[Any]:
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data), formats=_FORMATS) as image:
            check_size(*image.size)
            ImageOps.exif_transpose(image, in_place=True)
            if image.mode.startswith(("I", "F")):  # Converting would clip these to 8 bits.
                return np.nan_to_num(np.asarray(image))
            if not image.has_transparency_data:
                return np.asarray(image.convert("L"))
            paper = Image.new("RGBA", image.size, "white")
            return np.asarray(Image.alpha_composite(paper, image.convert("RGBA")).convert("L"))
    except SceneError:
        raise
    except Image.DecompressionBombError:
        raise SceneError(f"the image has too many pixels; the limit is {MAX_CELLS:,} (8192 x 8192) in all") from None
    except UnidentifiedImageError:
        raise SceneError("this is not an image, or it is truncated; save it again as PNG") from None
    except Exception as error:  # Each decoder has its own kinds.
        raise SceneError(f"the image is damaged or truncated ({error}); save it again as PNG") from None
