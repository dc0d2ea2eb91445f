"""What a first view of a drawing must hold, and from where it is best seen."""

import numpy as np

from pathing.cells.cells import Cells
from pathing.view.drawing import camera, cell_shapes
from pathing.view.drawing.drawing import Drawing
from scene import Scene
from scene.bake_input import as_colliders
from scene.support.arrays import Floats

_MOST_FRAMED = 40_000  # Points.
_HIGHEST_WALL = 0.2  # Of the grid's longer side. A mast may be cut off, or the level would be a speck.


def extent_of(drawing: Drawing) -> Floats:
    """(n, 3) points that a view of the whole should hold."""
    cells, bake, survey, others = drawing.cells, drawing.bake, drawing.survey, drawing.also_framed
    names = ("player", "target", "slab") if cells is None else ("player", "target")
    points = [drawing.parts[name].points for name in names if name in drawing.parts]
    if cells is None:
        if bake and len(bake.vertices):
            rim = 2 * drawing.unit * np.array([(-1, -0.5, -1), (1, 0, 1)])  # The floor reaches beyond its bake.
            mesh = camera.outermost(bake.vertices)
            return np.vstack([mesh, _skyline(drawing, (mesh[:, None] + rim).reshape(-1, 3)), *points, *others])
        if survey is not None and survey.walkable.any():
            return np.vstack([_outline(drawing, survey), _skyline(drawing), *others])
        return camera.scene_extent(drawing.scene or Scene(), [*points, *others])
    if drawing.replay is not None:
        return np.vstack([camera.grid_extent(cells, points, drawing.replay.visited), *others])
    is_built = drawing.has_storeys or (drawing.grid is not None and drawing.grid.settings.floor is not None)
    ground = _outline(drawing, cells) if is_built and cells.walkable.any() else camera.grid_extent(cells, points, None)
    return np.vstack([ground, _skyline(drawing, ground), *others])


def angles_for(drawing: Drawing) -> tuple[float, float]:
    if drawing.replay is not None:
        return camera.TOP
    level = drawing.scene
    usual = camera.best_angles(level, as_colliders((drawing.grid or level or Scene()).settings), extent_of(drawing))
    if drawing.has_storeys and level is not None and len(subjects := drawing.in_question()):
        raised = subjects[:: 1 + len(subjects) // 500] + np.array([0, drawing.unit / 2, 0])
        return camera.clearest_angles(level, raised, drawing.below, usual)
    return usual


def framed(drawing: Drawing, angles: tuple[float, float], aspect: float) -> camera.Camera:
    """The camera that shows the whole, in a picture `aspect` times as wide as it is high."""
    return camera.framing(extent_of(drawing), angles, aspect, drawing.fill)


def _outline(drawing: Drawing, cells: Cells) -> Floats:
    """Points round a building, which may fill little of its grid's box, and round the routes through it."""
    which = np.flatnonzero(cell_shapes.surfaces_of(cells))
    points = cells.centers(which[:: 1 + len(which) // _MOST_FRAMED])
    points[:, 1] = points[:, 1].clip(max=drawing.below)
    near = camera.grid_extent(cells, [], None)
    subjects = drawing.in_question().clip(near.min(axis=0), near.max(axis=0))
    margin = 1.5 * drawing.unit * np.array([(-1, -0.5, -1), (-1, 1.5, 1), (1, -0.5, 1), (1, 1.5, -1)])
    return camera.outermost((camera.outermost(np.vstack([points, subjects]))[:, None] + margin).reshape(-1, 3))


def _skyline(drawing: Drawing, ground: Floats | None = None) -> Floats:
    """The outermost points of the colliders, as they are cut; or of those that stand on some `ground`."""
    parts = [part.points for name, part in drawing.parts.items() if name.startswith("scenery ")]
    points = np.vstack([np.empty((0, 3)), *(own[:: 1 + len(own) // _MOST_FRAMED] for own in parts)])
    points[:, 1] = points[:, 1].clip(max=drawing.below)
    if ground is not None:
        low, high = ground.min(axis=0), ground.max(axis=0)
        high[1] += _HIGHEST_WALL * (high - low).max()
        points = points[((points >= low) & (points <= high)).all(axis=1)]
    return camera.outermost(points) if len(points) else points
