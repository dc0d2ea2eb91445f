"""Taking pictures down to a palette, which keeps PNG and GIF files small."""

import io
from typing import Any

import numpy as np
from PIL import Image

_COMMONEST = 60


class Reducer:
    """Reduces pictures to a palette of 255 colours, chosen from a sample picture.

    Pillow's own methods either band a gradient or lose a legend's small patches, so this keeps the commonest
    colours exactly, and spreads the rest of the palette over all the sample's colours.
    """

    def __init__(self, sample: Image.Image) -> None:
        rest = sample.convert("RGB").quantize(255 - _COMMONEST, Image.Quantize.MAXCOVERAGE, kmeans=1000)
        codes, counts = np.unique(_codes(sample), return_counts=True)
        codes = codes[np.argsort(-counts, kind="stable")]
        _, distinct = np.unique(codes & 0xFEFCFC, return_index=True)  # Or a gradient would fill the palette.
        commonest = _channels(codes[np.sort(distinct)[:_COMMONEST]])
        self._colors = np.vstack([commonest, np.reshape(rest.getpalette() or [], (-1, 3))[: 255 - _COMMONEST]])
        self._slots = np.zeros(1 << 24, np.uint8)  # For each colour met so far, its palette index plus 1.

    def __call__(self, image: Image.Image) -> Image.Image:
        codes = _codes(image)
        new = np.unique(codes[self._slots[codes] == 0])
        colors = self._colors.astype(np.float32)
        for some in np.array_split(new, len(new) // 20_000 + 1):
            distances = (colors**2).sum(axis=1) - 2 * _channels(some).astype(np.float32) @ colors.T
            self._slots[some] = distances.argmin(axis=1) + 1
        reduced = Image.fromarray(self._slots[codes] - 1)
        reduced.putpalette(self._colors.astype(np.uint8).tobytes())
        return reduced


def _codes(image: Image.Image) -> Any:
    return np.asarray(image.convert("RGBA")).view("<u4")[..., 0] & 0xFFFFFF


def _channels(codes: Any) -> Any:
    return (codes[:, None] >> np.array([0, 8, 16])) & 255


def small_png(image: Image.Image) -> bytes:
    file = io.BytesIO()
    Reducer(image)(image).save(file, "PNG", optimize=True)
    return file.getvalue()
