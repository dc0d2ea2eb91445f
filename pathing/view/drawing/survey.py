"""The scan that tells a picture with no grid where its floors and roofs are."""

from pathing.cells.cells import Cells
from pathing.scan.build import build_grid
from scene import Scene, SceneError
from scene.bake_input import as_colliders
from scene.errors import quietly


def survey_of(level: Scene) -> Cells | None:
    """The cells of a scene whose floors only a scan can tell: one with storeys, or with no layers."""
    if not as_colliders(level.settings).stacked and level.settings.floor != "auto":
        return None
    try:
        with quietly():
            return build_grid(level)._inner.cells
    except SceneError:  # Too large to scan, but it can still be looked at.
        return None
