"""Make drag.gif, doors.png and crowd.png in docs/images: `python -m docs.make_drag_gif` from the repository's root.

The drag is made by sending mouse events to the viewer's own window, drawn off screen. Only the pointer is painted on.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from pathing import Simulation, build_grid, load_scene
from pathing.view.editor.state import Editor
from pathing.view.editor.window import Window
from pathing.view.render.animation import BACKDROP, write_gif
from pathing.view.render.opengl import require_opengl
from pathing.view.render.plotter import photograph
from pathing.view.render.stage import new_plotter
from scene.support.arrays import Bytes, Floats
from scene.support.quantize import small_png

IMAGES = Path(__file__).parent / "images"
ARROW = np.array([(0, 0), (0, 17), (4.2, 13.2), (7, 19.6), (9.8, 18.4), (7, 12.2), (12.4, 12.2)]) * 1.25

# Each stroke is whether the button is down, its length in frames, and the scene points that the mouse passes.
TARGET, REST, WALL = (12.5, 1.5, 12.5), (3.5, 1.5, 0.5), (-5.5, 1.5, -6)
STROKES = [
    (False, 6, [(7, 1.5, 6), TARGET]),
    (True, 32, [TARGET, (14, 1.5, 6), (14, 1.5, -0.5), (9, 1.5, -2), REST]),
    (False, 7, [REST, WALL]),
    (True, 36, [WALL, (-8.5, 1.5, -5.5), (-9.5, 1.5, -4), (-6, 1.5, -3.5), (-3, 1.5, -5), WALL]),
    (False, 7, [WALL, REST]),
    (True, 26, [REST, (0.3, 1.5, 3), (-0.7, 1.5, 7), (2, 1.5, 8.7), (7, 1.5, 9), TARGET]),
]


def eased(pixels: Floats, frames: int) -> Floats:
    """Points along a smooth line through `pixels`, setting off and stopping gently."""
    from scipy.interpolate import CubicSpline

    return CubicSpline(np.linspace(0, 1, len(pixels)), pixels)((1 - np.cos(np.linspace(0, np.pi, frames))) / 2)


def with_pointer(picture: Bytes, pixel: Floats) -> Bytes:
    sprite = Image.new("RGBA", (120, 120), (255, 255, 255, 0))
    outline = [tuple(corner) for corner in 4 * ARROW + 8]
    ImageDraw.Draw(sprite).line([*outline, *outline[:2]], "white", 12, joint="curve")
    ImageDraw.Draw(sprite).polygon(outline, "#111827")
    image, sprite = Image.fromarray(picture), sprite.reduce(4)
    image.paste(sprite, (round(pixel[0]) - 2, image.height - round(pixel[1]) - 2), sprite)
    return np.asarray(image)


def frames() -> Iterator[Bytes]:
    plotter = new_plotter(off_screen=True, size=(1000, 620))
    window = Window(Editor(build_grid(load_scene("tutorial"))), plotter, zoom=0.82)
    window.stage.renderer.set_background(BACKDROP)
    plotter.show(auto_close=False)
    mouse = plotter.iren.interactor

    def send(event: str, pixel: Floats) -> None:
        mouse.SetEventInformation(*np.rint(pixel).astype(int))
        mouse.InvokeEvent(event)

    for is_down, count, points in STROKES:
        path = eased(window.stage.to_pixels(points), count)
        if is_down:
            send("LeftButtonPressEvent", path[0])
        for pixel in path:
            if is_down:
                send("MouseMoveEvent", pixel)
            window.tick()
            yield with_pointer(plotter.screenshot(), pixel)
        send("LeftButtonReleaseEvent", path[-1])
    plotter.close()


def save_doors() -> None:
    picture = photograph([[Simulation(load_scene("doors")).run(7)]], size=(1000, 600))
    (IMAGES / "doors.png").write_bytes(small_png(picture))


def save_crowd() -> None:
    picture = photograph([[Simulation(load_scene("crowd")).run()]], size=(1000, 600), color_by="waiting")
    (IMAGES / "crowd.png").write_bytes(small_png(picture))


if __name__ == "__main__":
    require_opengl()
    save_doors()
    save_crowd()
    write_gif(frames(), IMAGES / "drag.gif", fps=15, hold=0.8)
