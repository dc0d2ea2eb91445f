"""Animated pictures: a simulation or a replay as a GIF. Neither needs a display."""

import math
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from pathing.routing.route import Route
from pathing.simulation.simulation import Simulation
from pathing.view.drawing.coloring import ColorBy
from pathing.view.drawing.drawing import Drawing
from pathing.view.render.opengl import require_opengl
from pathing.view.results.dispatch import draw
from pathing.view.results.simulations import draw_run
from pathing.wording import describe_route
from scene.support.arrays import Bytes
from scene.support.files import replacing
from scene.support.quantize import Reducer

BACKDROP = "#dfe8f3"  # A GIF has too few colours for the sky's gradient.
_FPS, _MOST_FRAMES = 10, 300


def record_simulation(simulation: Simulation, seconds: float, path: str | os.PathLike[str]) -> None:
    """Record the next `seconds` in real time, or faster if they would take more than half a minute."""
    frames = min(math.ceil(seconds * _FPS), _MOST_FRAMES)

    def pose(drawing: Drawing, frame: int) -> None:
        if frame:
            simulation.step(seconds / frames)
        draw_run(drawing, simulation)
        if not frame:
            drawing.open_up(None)

    _record(pose, frames + 1, (900, 560), path, _FPS)


def record_replay(
    route: Route, path: str | os.PathLike[str], *, color_by: ColorBy = None, below: float | None = None
) -> None:
    """Record a traced route's search, from its first step to its last."""
    if route.trace is None:
        raise ValueError(f"there was no search to record: {describe_route(route)}")
    last = int(route.trace.closed.sum())
    steps = np.unique(np.linspace(0, last, 100).round().astype(int)).tolist()

    def pose(drawing: Drawing, frame: int) -> None:
        if not frame:
            draw(drawing, [route], color_by=color_by, below=below)
        drawing.set_replay(route, steps[frame])

    _record(pose, len(steps), (1100, 800), path, min(max(len(steps) / 8, 2), _FPS))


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


def _record(
    pose: Callable[[Drawing, int], None], count: int, size: tuple[int, int], path: str | os.PathLike[str], fps: float
) -> None:
    if Path(path).suffix.lower() != ".gif":
        raise ValueError(f"{path}: a recording is saved as .gif")
    if not Path(path).resolve().parent.is_dir():
        raise ValueError(f"{path}: there is no such folder")  # Said now, not after all the drawing.
    require_opengl()
    from pathing.view.render.stage import Stage, new_plotter

    stage = Stage(new_plotter(off_screen=True, size=size))
    stage.renderer.set_background(BACKDROP)

    def frames() -> Iterator[Bytes]:
        for frame in range(count):
            pose(stage, frame)
            if not frame:
                stage.reset_camera()
            stage.plotter.render()
            yield np.asarray(stage.plotter.screenshot())

    try:
        write_gif(frames(), path, fps=fps, hold=2)
    finally:
        stage.plotter.close()
