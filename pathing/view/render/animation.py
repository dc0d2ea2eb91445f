"""Recording a simulation or a replay as a GIF. Neither needs a display."""

import math
import os
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from pathing.routing.route import Route
from pathing.simulation.simulation import Simulation
from pathing.view.drawing.drawing import Drawing
from pathing.view.render.gif import write_gif
from pathing.view.render.opengl import require_opengl
from pathing.view.results.dispatch import draw
from pathing.view.results.simulations import draw_simulation
from pathing.wording import describe_route
from scene.support.arrays import Bytes

BACKDROP = "#dfe8f3"  # A GIF has too few colours for the sky's gradient.
_FPS, _MOST_FRAMES = 10, 300


def record_simulation(simulation: Simulation, seconds: float, path: str | os.PathLike[str]) -> None:
    """Film the next `seconds` in real time, or faster if they would take more than half a minute."""
    frames = min(math.ceil(seconds * _FPS), _MOST_FRAMES)

    def pose(drawing: Drawing, frame: int) -> None:
        if frame:
            simulation.step(seconds / frames)
        draw_simulation(drawing, simulation)

    _record(pose, frames + 1, (900, 560), path, _FPS)


def record_replay(route: Route, path: str | os.PathLike[str], *, color_by: str | None = None) -> None:
    """Film a traced route's search, from its first step to its last."""
    if route.trace is None:
        raise ValueError(f"there was no search to record: {describe_route(route)}")
    last = int(route.trace.closed.sum())
    steps = np.unique(np.linspace(0, last, 100).round().astype(int)).tolist()

    def pose(drawing: Drawing, frame: int) -> None:
        if not frame:
            draw(drawing, [route], color_by=color_by)
        drawing.set_replay(route, steps[frame])

    _record(pose, len(steps), (1100, 800), path, min(max(len(steps) / 8, 2), _FPS))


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
