"""Black-and-white images as tile maps: a pixel is a tile, and dark ones block."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from scene.errors import SceneError
from scene.formats.occupancy_yaml import file_describing
from scene.formats.tile_maps import check_size, tile_scene
from scene.notes import Note
from scene.scene import Scene
from scene.support.files import read_bytes
from scene.support.limits import MAX_CELLS

# Pillow goes by content, and would hand a renamed PostScript file to Ghostscript.
_FORMATS = ("PNG", "BMP", "GIF", "JPEG", "TIFF", "WEBP", "PPM")
_MOST_GREY = 0.05  # The share of pixels that soft edges may account for.
SAVED_UNKNOWN, _SAVED_FREE = 205, 254  # The greys that ROS's map_saver writes.


def read_image(path: Path, scale: float) -> Scene:
    """Pixels at most half as bright as the brightest are walls. Transparent ones count as white."""
    brightness = _brightness(read_bytes(path))
    darkest, white = float(brightness.min()), float(brightness.max())
    if darkest == white:
        white = max(white, 255)
    grey = np.count_nonzero((brightness > 0.25 * white) & (brightness < 0.85 * white)) / brightness.size
    note = f"{grey:.0%} of the image is neither black nor white; its pixels darker than mid-grey are the walls"
    notes = _if_a_robot_s_map(path, brightness) or ([note] if grey > _MOST_GREY else [])
    return tile_scene(brightness <= white / 2, scale, notes)


def _if_a_robot_s_map(path: Path, brightness: NDArray[Any]) -> list[str]:
    lost = "by itself it has neither the map's scale nor its place, and unknown space counts as free"
    if described := file_describing(path):
        return [Note(f"this image is part of a ROS map, and {lost}; open {described.name!r} instead", "unread")]
    unknown = brightness == SAVED_UNKNOWN
    if unknown.any() and (unknown | (brightness == 0) | (brightness == _SAVED_FREE)).all():
        return [Note(f"this image looks like part of a ROS map, and {lost}; open its .yaml file instead", "unread")]
    return []


def _brightness(data: bytes) -> NDArray[Any]:
    with opened(data) as image:
        ImageOps.exif_transpose(image, in_place=True)
        if image.mode.startswith(("I", "F")):  # Converting would clip these to 8 bits.
            return np.nan_to_num(np.asarray(image))
        if not image.has_transparency_data:
            return np.asarray(image.convert("L"))
        paper = Image.new("RGBA", image.size, "white")
        return np.asarray(Image.alpha_composite(paper, image.convert("RGBA")).convert("L"))


@contextmanager
def opened(data: bytes) -> Iterator[Image.Image]:
    """Yield an image that is not too large. Whatever goes wrong as it is decoded becomes a SceneError."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data), formats=_FORMATS) as image:
            check_size(*image.size)
            yield image
    except SceneError:
        raise
    except Image.DecompressionBombError:
        raise SceneError(f"the image has too many pixels; the limit is {MAX_CELLS:,} (8192 x 8192) in all") from None
    except UnidentifiedImageError:
        raise SceneError("this is not an image, or it is truncated; save it again as PNG") from None
    except Exception as error:  # Each decoder has its own kinds.
        raise SceneError(f"the image is damaged or truncated ({error}); save it again as PNG") from None
