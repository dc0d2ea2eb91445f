"""Looking at what was drawn."""

import io

import numpy as np
import pytest
from PIL import Image

from pathing.view.drawing import palette
from pathing.view.drawing.camera import TOP
from pathing.view.render import opengl
from pathing.view.results.dispatch import draw, flattened


def require_opengl():
    if opengl.window_class() is None:
        pytest.skip("no OpenGL here")
    opengl.require_opengl()


def pixels_of(source):
    """The (height, width, 3) colours of a picture's file or bytes."""
    with Image.open(io.BytesIO(source) if isinstance(source, bytes) else source) as image:
        return np.array(image.convert("RGB"))


def near(pixels, color, tolerance=14):
    return np.abs(np.asarray(pixels, int) - palette.rgb(color)).max(axis=-1) <= tolerance


def middle_of(pixels, color):
    """The (column, row) about which a colour lies, which a legend's swatch is too small to move."""
    rows, columns = np.nonzero(near(pixels, color))
    assert len(rows), f"there is no {color} in the picture"
    return np.median(columns), np.median(rows)


class Camera:
    """Things on a small stage with no window, seen from above."""

    def __init__(self, *things, size=(480, 360), **options):
        require_opengl()
        from pathing.view.render.stage import Stage, new_plotter

        self.stage = Stage(new_plotter(off_screen=True, size=size), zoom=0.5)
        draw(self.stage, list(flattened(things)), **options)
        self.stage.reset_camera(TOP)
        self.shoot()

    def shoot(self):
        self.stage.plotter.render()
        self.pixels = np.array(self.stage.plotter.screenshot())
        return self.pixels

    def at(self, points):
        """The colours seen at (n, 3) scene points."""
        columns, rows = self.stage.to_pixels(points).astype(int).T
        return self.pixels[-1 - rows, columns]

    def on(self, cells):
        """The colours seen on (n, 2) cells."""
        return self.at(self.stage.feet(self.stage.grid.center_of(np.reshape(cells, (-1, 2)))))
