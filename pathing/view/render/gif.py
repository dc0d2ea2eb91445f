"""Animated pictures."""

import os
from collections.abc import Iterable

import numpy as np
from PIL import Image

from scene.support.arrays import Bytes
from scene.support.files import replacing
from scene.support.quantize import Reducer


def write_gif(frames: Iterable[Bytes], path: str | os.PathLike[str], *, fps: float = 20, hold: float = 1.0) -> None:
    """Write (height, width, 3) frames, such as screenshots, as a GIF that rests `hold` seconds and starts again."""
    if not 0 < fps <= 50:
        raise ValueError(f"fps must be above 0 and at most 50, not {fps}")
    images = [Image.fromarray(np.ascontiguousarray(frame[..., :3])) for frame in frames]
    if not images:
        raise ValueError("there are no frames to write")
    if len(sizes := {image.size for image in images}) > 1:
        raise ValueError(f"the frames differ in size: {sorted(sizes)}")
    # One palette for all, so that what stays still neither flickers nor is stored again.
    samples = [np.asarray(images[at]) for at in np.unique(np.linspace(0, len(images) - 1, 6).round().astype(int))]
    reduced = Reducer(Image.fromarray(np.vstack(samples)))
    for at, image in enumerate(images):
        images[at] = reduced(image)
    # A GIF counts in hundredths of a second, so the rounding is spread over the frames.
    durations = 10 * np.diff(np.rint(np.arange(len(images) + 1) * 100 / fps)).astype(int)
    durations[-1] += round(hold * 1000)
    with replacing(path) as draft:
        images[0].save(draft, "GIF", save_all=True, append_images=images[1:], duration=durations.tolist(), loop=0)
